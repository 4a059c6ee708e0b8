//! Pushes apart the agents that overlap after moving, walls last.
//!
//! Pairs are relaxed one after another, which converges quickly but depends on their order. So the slots are cut
//! into bands of a fixed size: bands run in parallel, then the pairs that straddle two, whatever the thread count.

use glam::Vec2;
use rayon::prelude::*;

use super::STEP_SECONDS;
use super::layout::{BLOCK, Layout};
use super::neighbors::{Nearest, SLOT_MASK};
use super::solve::Solved;
use crate::map::Grid;

const BAND_SLOTS: usize = 4096;
const MAX_ROUNDS: usize = 8;
/// Pushes included, no agent moves faster than this share of its top speed.
const MAX_OVERSPEED: f32 = 1.2;
/// A band is done when no overlap is deeper than this.
const TOLERANCE: f32 = 0.01;
/// Pairs further apart than this after moving cannot be pushed together.
const WATCHED_GAP: f32 = 0.04;

#[derive(Debug, Clone, Copy, Default)]
struct Disc {
    centre: Vec2,
    radius: f32,
    mobility: f32,
}

/// A wall near a disc, as the half-plane `normal · centre ≥ offset`.
#[derive(Debug, Clone, Copy)]
struct Fence {
    disc: u32,
    normal: Vec2,
    offset: f32,
}

#[derive(Debug, Default)]
struct Band {
    /// Pairs and fences index the band's own discs.
    pairs: Vec<[u32; 2]>,
    fences: Vec<Fence>,
    /// These are slots of the whole crowd.
    straddling: Vec<[u32; 2]>,
    bumped: Vec<u32>,
    unsettled: bool,
}

#[derive(Debug, Default)]
pub(super) struct Contacts {
    discs: Vec<Disc>,
    bands: Vec<Band>,
}

impl Contacts {
    #[inline]
    pub fn position(&self, slot: usize) -> Vec2 {
        self.discs[slot].centre
    }

    pub fn bumped(&self) -> impl Iterator<Item = usize> {
        self.bands.iter().flat_map(|band| &band.bumped).map(|&slot| slot as usize)
    }

    pub fn advance(&mut self, layout: &Layout, nearest: &[Nearest], solved: &[Solved], grid: &Grid) {
        self.discs.resize(layout.bodies.len(), Disc::default());
        self.bands.resize_with(self.discs.len().div_ceil(BAND_SLOTS), Band::default);
        self.each_band(|band, first, discs| band.take_moves(first, discs, layout, solved, grid));
        self.bands.par_iter_mut().enumerate().for_each(|(index, band)| {
            band.find_pairs(index * BAND_SLOTS, &self.discs, layout, nearest, solved);
        });
        for _ in 0..MAX_ROUNDS {
            for index in 0..self.bands.len() {
                for pair in 0..self.bands[index].straddling.len() {
                    let pair = self.bands[index].straddling[pair];
                    if separate(&mut self.discs, pair) > TOLERANCE {
                        pair.iter().for_each(|&slot| self.bands[slot as usize / BAND_SLOTS].unsettled = true);
                    }
                }
            }
            if !self.bands.iter().any(|band| band.unsettled) {
                break;
            }
            self.each_band(|band, _, discs| band.relax(discs));
        }
        self.each_band(|_, first, discs| {
            for (slot, disc) in (first..).zip(discs).filter(|&(slot, _)| !layout.intents[slot].is_passive()) {
                let (from, limit) =
                    (layout.positions[slot], layout.intents[slot].max_speed() * MAX_OVERSPEED * STEP_SECONDS);
                if disc.centre.distance_squared(from) > limit * limit {
                    disc.centre = from.move_towards(disc.centre, limit);
                }
                if grid.free_distance(disc.centre) < disc.radius {
                    let entered_wall = grid.is_solid_at(disc.centre) && !grid.is_solid_at(from);
                    disc.centre = grid.push_out(if entered_wall { from } else { disc.centre }, disc.radius);
                }
            }
        });
    }

    fn each_band(&mut self, work: impl Fn(&mut Band, usize, &mut [Disc]) + Sync) {
        let bands = self.bands.par_iter_mut().zip(self.discs.par_chunks_mut(BAND_SLOTS));
        bands.enumerate().for_each(|(index, (band, discs))| work(band, index * BAND_SLOTS, discs));
    }
}

impl Band {
    fn take_moves(&mut self, first: usize, discs: &mut [Disc], layout: &Layout, solved: &[Solved], grid: &Grid) {
        self.fences.clear();
        for (slot, disc) in (first..).zip(discs) {
            let (body, intent) = (&layout.bodies[slot], &layout.intents[slot]);
            *disc = Disc { centre: body.position(), radius: body.radius(), mobility: 0.0 };
            if intent.is_passive() {
                continue;
            }
            (disc.centre, disc.mobility) = (solved[slot / BLOCK].moved(slot % BLOCK), body.mobility());
            let reach = disc.radius + intent.max_speed() * MAX_OVERSPEED * STEP_SECONDS;
            if grid.free_distance(body.position()) < reach {
                self.fences.extend(grid.walls_near(body.position(), reach).map(|wall| Fence {
                    disc: (slot - first) as u32,
                    normal: wall.normal,
                    offset: wall.normal.dot(body.position()) + body.radius() - wall.distance,
                }));
            }
        }
    }

    fn find_pairs(&mut self, first: usize, discs: &[Disc], layout: &Layout, nearest: &[Nearest], solved: &[Solved]) {
        self.pairs.clear();
        self.straddling.clear();
        self.bumped.clear();
        for block in first / BLOCK..solved.len().min((first + BAND_SLOTS) / BLOCK) {
            for (rank, mut lanes) in solved[block].touching.into_iter().enumerate() {
                while lanes != 0 {
                    let lane = lanes.trailing_zeros() as usize;
                    lanes &= lanes - 1;
                    let (slot, other) = (block * BLOCK + lane, (nearest[block].keys[rank][lane] & SLOT_MASK) as usize);
                    let (a, b) = (discs[slot], discs[other]);
                    let distance_squared = a.centre.distance_squared(b.centre);
                    if distance_squared > (a.radius + b.radius + WATCHED_GAP).powi(2) {
                        continue;
                    }
                    if b.mobility == 0.0
                        && layout.intents[other].is_passive()
                        && distance_squared < (a.radius + b.radius - 0.002).powi(2)
                    {
                        self.bumped.push(other as u32);
                    }
                    if other / BAND_SLOTS == first / BAND_SLOTS {
                        self.pairs.push([slot - first, other - first].map(|index| index as u32));
                    } else {
                        self.straddling.push([slot as u32, other as u32]);
                    }
                }
            }
        }
        self.unsettled = !self.pairs.is_empty();
    }

    fn relax(&mut self, discs: &mut [Disc]) {
        if !self.unsettled {
            return;
        }
        let mut deepest = 0.0;
        for &pair in &self.pairs {
            let depth = separate(discs, pair);
            deepest = if depth > deepest { depth } else { deepest };
        }
        for fence in &self.fences {
            let disc = &mut discs[fence.disc as usize];
            let depth = (fence.offset - fence.normal.dot(disc.centre)).max(0.0);
            disc.centre += fence.normal * depth;
            deepest = deepest.max(depth);
        }
        self.unsettled = deepest > TOLERANCE;
    }
}

/// Pushes two discs apart by their mobilities, and returns how deep they overlapped.
#[inline]
fn separate(discs: &mut [Disc], [first, second]: [u32; 2]) -> f32 {
    let (a, b) = (discs[first as usize], discs[second as usize]);
    let mut offset = b.centre - a.centre;
    if offset == Vec2::ZERO {
        offset = crate::math::rotation((first + 7 * second) as f32) * 1e-3;
    }
    let distance = offset.length();
    let depth = a.radius + b.radius - distance;
    let depth = if depth > 0.0 { depth } else { 0.0 };
    let push = offset * (depth / (distance * (a.mobility + b.mobility) + 1e-12));
    discs[first as usize].centre = a.centre - push * a.mobility;
    discs[second as usize].centre = b.centre + push * b.mobility;
    depth
}
