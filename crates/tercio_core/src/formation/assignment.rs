//! Who takes which place. A low sum of squared distances means that straight walks do not collide.

use fearless_simd::Level;
use glam::Vec2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::auction::Auction;

/// Up to this many units are one auction. More are refined in blocks of neighbours.
const WHOLE: usize = 1500;
const BLOCK: usize = 64;
/// About how often an auction prices each pair before it ends.
pub(crate) const PRICINGS_PER_PAIR: usize = 30;
/// Each round cuts the blocks along other axes, so it mends the seams of the last.
const BLOCK_ROUNDS: [Vec2; 2] = [Vec2::new(0.8, 0.6), Vec2::new(0.96, -0.28)];
/// Cuts are tilted a little, so that they split the ranks of two lattices alike.
const TILT: Vec2 = Vec2::new(0.9995, 0.0313);

/// The index of each unit's place. Up to 1,500 units, the sum of squared distances is within about 2% of the least.
///
/// # Panics
/// If there are not as many places as units.
pub fn assign(units: &[Vec2], places: &[Vec2]) -> Vec<u32> {
    assert_eq!(units.len(), places.len(), "there must be one place for each unit");
    let mut assignment = Matching::new(quick_match(units, places), units.to_vec(), places.to_vec());
    while !assignment.refine(Level::new(), usize::MAX) {}
    assignment.place_of_unit
}

/// An assignment that is usable at once and improves on a budget.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Matching {
    units: Vec<Vec2>,
    places: Vec<Vec2>,
    place_of_unit: Vec<u32>,
    /// The axes of the rounds to come, with the next one last.
    rounds: Vec<Vec2>,
    /// The units that this round has yet to refine, with the current block last.
    waiting: Vec<u32>,
    /// That of the whole, while it is paused.
    auction: Option<Auction>,
}

impl Matching {
    /// `place_of_unit` is the first guess.
    pub fn new(place_of_unit: Vec<u32>, units: Vec<Vec2>, places: Vec<Vec2>) -> Self {
        let rounds = BLOCK_ROUNDS[..if units.len() <= WHOLE { 1 } else { 2 }].iter().rev().copied().collect();
        Self { units, places, place_of_unit, rounds, waiting: Vec::new(), auction: None }
    }

    pub fn place_of_unit(&self) -> &[u32] {
        &self.place_of_unit
    }

    /// Prices about `budget` pairs, and tells whether the assignment is final.
    pub fn refine(&mut self, simd: Level, mut budget: usize) -> bool {
        let is_whole = self.units.len() <= WHOLE;
        loop {
            if self.waiting.is_empty() {
                let Some(axis) = self.rounds.pop() else { return true };
                if self.units.is_empty() {
                    return true;
                }
                let mut tagged = tag(&self.units, axis);
                cut_into_blocks(&mut tagged, if is_whole { WHOLE } else { BLOCK });
                self.waiting = tagged.iter().rev().map(|&(_, unit)| unit).collect();
                if !is_whole {
                    // Cutting a great army up is enough work for one call.
                    return false;
                }
            }
            if budget == 0 {
                return false;
            }
            if is_whole { self.refine_whole(simd, &mut budget) } else { self.refine_blocks(simd, &mut budget) }
        }
    }

    /// Goes on with the one auction, which may take several budgets.
    fn refine_whole(&mut self, simd: Level, budget: &mut usize) {
        let mut auction = self.auction.take().unwrap_or_else(|| Auction::new(self.pairs(&self.waiting)));
        let Some(owners) = auction.run(simd, budget) else {
            self.auction = Some(auction);
            return;
        };
        let moves = self.moves(&self.waiting, owners);
        self.make_moves(moves);
        self.waiting.clear();
    }

    /// Refines about as many blocks as the budget is enough for. They share no unit, so they run in parallel.
    fn refine_blocks(&mut self, simd: Level, budget: &mut usize) {
        let count = (*budget / (PRICINGS_PER_PAIR * BLOCK * BLOCK)).max(1);
        let blocks = self.waiting.par_rchunks(BLOCK).take(count).with_max_len(1);
        let refine = |block: &[u32]| {
            let mut unspent = usize::MAX;
            let mut auction = Auction::new(self.pairs(block));
            let moves = auction.run(simd, &mut unspent).map(|owners| self.moves(block, owners));
            (moves.unwrap_or_default(), usize::MAX - unspent)
        };
        let results: Vec<_> = blocks.map(refine).collect();
        self.waiting.truncate(self.waiting.len().saturating_sub(results.len() * BLOCK));
        for (moves, spent) in results {
            self.make_moves(moves);
            *budget = budget.saturating_sub(spent);
        }
    }

    /// Where some units are, and the places that they hold.
    fn pairs(&self, block: &[u32]) -> impl Iterator<Item = (Vec2, Vec2)> + Clone {
        block.iter().map(|&unit| self.pair(unit, self.place_of_unit[unit as usize]))
    }

    fn pair(&self, unit: u32, place: u32) -> (Vec2, Vec2) {
        (self.units[unit as usize], self.places[place as usize])
    }

    /// Each unit of a block with the place that it won at auction. There are none if that would be no better.
    fn moves(&self, block: &[u32], owners: &[u32]) -> Vec<(u32, u32)> {
        let held = block.iter().map(|&unit| self.place_of_unit[unit as usize]);
        let won = owners.iter().map(|&owner| block[owner as usize]).zip(held);
        let cost = |(unit, place): (Vec2, Vec2)| unit.as_dvec2().distance_squared(place.as_dvec2());
        let new_cost: f64 = won.clone().map(|(unit, place)| cost(self.pair(unit, place))).sum();
        if new_cost < self.pairs(block).map(cost).sum() { won.collect() } else { Vec::new() }
    }

    fn make_moves(&mut self, moves: Vec<(u32, u32)>) {
        moves.into_iter().for_each(|(unit, place)| self.place_of_unit[unit as usize] = place);
    }
}

type Tagged = (Vec2, u32);

fn tag(points: &[Vec2], rotation: Vec2) -> Vec<Tagged> {
    points.iter().map(|&point| rotation.rotate(point)).zip(0..).collect()
}

fn extent(points: &[Tagged]) -> Vec2 {
    let (min, max) = crate::math::bounds(points.iter().step_by((points.len() / 64) | 1).map(|point| point.0));
    max - min
}

/// Orders by [`f32::total_cmp`] and then by tag, in one comparison without a branch.
#[inline]
fn sort_key(coordinate: f32, tag: u32) -> i64 {
    let bits = coordinate.to_bits() as i32;
    i64::from(bits ^ (bits >> 31 & i32::MAX)) << 32 | i64::from(tag)
}

/// Splits points across their longer side, with `first` of them in the first part.
fn split(points: &mut [Tagged], extent: Vec2, first: usize) -> (&mut [Tagged], &mut [Tagged]) {
    if extent.y > extent.x {
        points.select_nth_unstable_by_key(first, |&(point, tag)| sort_key(point.y, tag));
    } else {
        points.select_nth_unstable_by_key(first, |&(point, tag)| sort_key(point.x, tag));
    }
    points.split_at_mut(first)
}

fn cut_into_blocks(points: &mut [Tagged], block_len: usize) {
    if points.len() > block_len {
        let (first, second) = split(points, extent(points), (points.len() / 2).next_multiple_of(block_len));
        rayon::join(|| cut_into_blocks(first, block_len), || cut_into_blocks(second, block_len));
    }
}

/// A rougher [`assign`] in O(n log n): halve both sides along the same axis, and match half to half.
pub fn quick_match(units: &[Vec2], places: &[Vec2]) -> Vec<u32> {
    fn halve(units: &mut [Tagged], places: &mut [Tagged]) {
        if units.len() < 2 {
            return;
        }
        let of_places = extent(places);
        let extent = extent(units) * of_places + of_places * 1e-3;
        let half = units.len() / 2;
        if half > 1024 {
            let ((units_a, units_b), (places_a, places_b)) =
                rayon::join(|| split(units, extent, half), || split(places, extent, half));
            rayon::join(|| halve(units_a, places_a), || halve(units_b, places_b));
        } else {
            let (units_a, units_b) = split(units, extent, half);
            let (places_a, places_b) = split(places, extent, half);
            halve(units_a, places_a);
            halve(units_b, places_b);
        }
    }
    let mut units = tag(units, TILT);
    let mut places = tag(places, TILT);
    halve(&mut units, &mut places);
    let mut place_of_unit = vec![0; units.len()];
    units.iter().zip(places).for_each(|(unit, place)| place_of_unit[unit.1 as usize] = place.1);
    place_of_unit
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A lattice of `count` points that is turned by some radians.
    fn lattice(count: usize, radians: f32) -> Vec<Vec2> {
        let point = |index: usize| Vec2::new((index % 50) as f32, (index / 50) as f32);
        (0..count).map(|index| Vec2::from_angle(radians).rotate(point(index))).collect()
    }

    #[test]
    fn the_final_match_does_not_depend_on_the_budget() {
        // One auction, and blocks of which the last is short.
        for count in [200, WHOLE + 7] {
            let (units, places) = (lattice(count, 0.0), lattice(count, 0.7));
            let first_guess = quick_match(&units, &places);
            let at_once = assign(&units, &places);
            assert_ne!(at_once, first_guess);
            for budget in [5_000, 700_000] {
                let mut matching = Matching::new(first_guess.clone(), units.clone(), places.clone());
                while !matching.refine(Level::new(), budget) {}
                assert_eq!(matching.place_of_unit(), at_once, "{count} units on a budget of {budget}");
            }
        }
    }
}
