//! Bertsekas's auction: a near-optimal assignment of a block of units, in steps that can pause.

use fearless_simd::{Level, dispatch};
use glam::Vec2;
use serde::{Deserialize, Serialize};

const NOBODY: u32 = u32::MAX;
/// Each phase bids in steps this many times finer than the last.
const PHASE_RATIO: f32 = 6.0;
/// The result is within this share of the least cost.
const TOLERANCE: f32 = 0.02;
const LANES: usize = 8;

/// Units bid for places until each holds one that is within `step` of its best at the going prices.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Auction {
    units: Vec<Vec2>,
    /// The places' x, y and price in runs that the compiler vectorises, padded with unaffordable ones.
    places: Vec<[[f32; LANES]; 3]>,
    owners: Vec<u32>,
    bidders: Vec<u32>,
    step: f32,
    finest_step: f32,
}

impl Auction {
    /// Starts from the pairs of a first guess.
    pub fn new(pairs: impl Iterator<Item = (Vec2, Vec2)> + Clone) -> Self {
        // Moving either side as a whole changes no choice, and centred numbers keep their precision.
        let from = crate::math::centroid(pairs.clone().map(|pair| pair.0));
        let to = crate::math::centroid(pairs.clone().map(|pair| pair.1));
        let (units, spots): (Vec<Vec2>, Vec<Vec2>) = pairs.map(|(unit, place)| (unit - from, place - to)).unzip();
        let mut places = vec![[[0.0; LANES], [0.0; LANES], [f32::INFINITY; LANES]]; spots.len().div_ceil(LANES)];
        for (i, spot) in spots.iter().enumerate() {
            (0..3).for_each(|field| places[i / LANES][field][i % LANES] = spot.extend(0.0)[field]);
        }
        let mean_cost =
            units.iter().zip(&spots).map(|(unit, spot)| unit.distance_squared(*spot)).sum::<f32>() / units.len() as f32;
        let owners = (0..units.len() as u32).collect();
        Self {
            units,
            places,
            owners,
            bidders: Vec::new(),
            step: mean_cost * PHASE_RATIO / 3.0,
            finest_step: 1e-3 + mean_cost * 1e-3,
        }
    }

    /// Bids until `budget` pairs have been priced. Once it is over, returns the unit that takes each place.
    pub fn run(&mut self, simd: Level, budget: &mut usize) -> Option<&[u32]> {
        // The same arithmetic, compiled for wider vectors.
        let is_over = dispatch!(simd, _ => self.bid_until_over(budget));
        is_over.then_some(&self.owners)
    }

    #[inline(always)]
    fn bid_until_over(&mut self, budget: &mut usize) -> bool {
        while *budget > 0 {
            if let Some(bidder) = self.bidders.pop() {
                self.bid(bidder);
                *budget = budget.saturating_sub(self.units.len() + 4 * LANES);
                continue;
            }
            let cost = |(place, &unit): (usize, &u32)| {
                let [x, y, _] = self.places[place / LANES].map(|field| field[place % LANES]);
                self.units[unit as usize].distance_squared(Vec2::new(x, y))
            };
            let mean_cost = self.owners.iter().enumerate().map(cost).sum::<f32>() / self.units.len() as f32;
            if self.units.len() < 2
                || !self.step.is_finite()
                || self.step <= self.finest_step.max(mean_cost * TOLERANCE) * 1.001
            {
                return true;
            }
            self.step = (self.step / PHASE_RATIO).max(mean_cost * TOLERANCE * 0.7);
            self.owners.fill(NOBODY);
            self.bidders.extend(0..self.units.len() as u32);
        }
        false
    }

    #[inline(always)]
    fn bid(&mut self, bidder: u32) {
        let unit = self.units[bidder as usize];
        let mut best = [f32::MAX; LANES];
        let mut second = [f32::MAX; LANES];
        let mut run_of_best = [0u32; LANES];
        for (run, [x, y, price]) in (0..).zip(&self.places) {
            for lane in 0..LANES {
                let cost =
                    (x[lane] - unit.x) * (x[lane] - unit.x) + (y[lane] - unit.y) * (y[lane] - unit.y) + price[lane];
                let loser = if cost < best[lane] { best[lane] } else { cost };
                second[lane] = if loser < second[lane] { loser } else { second[lane] };
                run_of_best[lane] = if cost < best[lane] { run } else { run_of_best[lane] };
                best[lane] = if cost < best[lane] { cost } else { best[lane] };
            }
        }
        let lane = (1..LANES).fold(0, |least, lane| if best[lane] < best[least] { lane } else { least });
        let runner_up =
            (0..LANES).map(|other| if other == lane { second[other] } else { best[other] }).fold(f32::MAX, f32::min);
        let price = &mut self.places[run_of_best[lane] as usize][2][lane];
        *price = (*price + (runner_up - best[lane]) + self.step).max(price.next_up());
        let outbid = std::mem::replace(&mut self.owners[run_of_best[lane] as usize * LANES + lane], bidder);
        self.bidders.extend((outbid != NOBODY).then_some(outbid));
    }
}
