//! Pushes apart the agents that overlap after moving, walls last.
//!
//! Pairs are relaxed one after another, which converges quickly but depends on their order. So the slots are cut
//! into bands of a fixed size: bands run in parallel, then the pairs that straddle two, whatever the thread count.

use glam::Vec2;
use rayon::prelude::*;

use super::push::{Pair, Schedule, centre, move_to, separate};
use crate::cache::prefetch_run;
use crate::crowd::agent::longest_step;
use crate::crowd::lanes::simd::{SimdLevel, set_bits};
use crate::crowd::layout::lists::JOB_BLOCKS;
use crate::crowd::layout::records::{Disc, IDLE};
use crate::crowd::layout::rows::BLOCK;
use crate::crowd::layout::slots::Layout;
use crate::crowd::orca::solve::Moves;
use crate::crowd::orca::solved::Solved;
use crate::map::Grid;

const JOB_SLOTS: usize = JOB_BLOCKS * BLOCK;
const BAND_SLOTS: usize = 4 * JOB_SLOTS;
const MAX_ROUNDS: usize = 8;
/// A band is done when no overlap is deeper than this.
const TOLERANCE: f32 = 0.01;
/// Pairs further apart than this after moving cannot be pushed together.
const WATCHED_GAP: f32 = 0.04;

/// A wall near a disc, as the half-plane `normal · centre ≥ offset`.
#[derive(Debug, Clone, Copy)]
struct Fence {
    disc: u32,
    normal: Vec2,
    offset: f32,
}

/// Of two enemies, the one that stands less firmly is moved: a walker, then one that is idle, and never a sleeper.
#[inline]
fn moved_if_enemies(layout: &Layout, slots: [usize; 2]) -> Option<[bool; 2]> {
    if layout.teams.is_empty() || !layout.alliances.are_enemies(layout.teams[slots[0]], layout.teams[slots[1]]) {
        return None;
    }
    let [first, second] = slots.map(|slot| (layout.intents[slot].is_passive(), layout.bodies[slot].has(IDLE)));
    Some([first <= second, second <= first])
}

#[derive(Debug, Default)]
struct Band {
    /// Pairs and fences index the band's own discs.
    pairs: Vec<[u32; 2]>,
    schedule: Schedule,
    enemies: Vec<Pair>,
    fences: Vec<Fence>,
    /// These are slots of the whole crowd.
    straddling: Vec<Pair>,
    bumped: Vec<u32>,
    unsettled: bool,
}

#[derive(Debug, Default)]
pub(in crate::crowd) struct Contacts {
    pub moves: Moves,
    bands: Vec<Band>,
}

impl Contacts {
    #[inline]
    pub fn position(&self, slot: usize) -> Vec2 {
        centre(&self.moves.discs[slot])
    }

    pub fn bumped(&self) -> impl Iterator<Item = usize> {
        self.bands.iter().flat_map(|band| &band.bumped).map(|&slot| slot as usize)
    }

    pub fn advance(&mut self, simd: SimdLevel, layout: &Layout, solved: &Solved, grids: &[&Grid]) {
        self.bands.resize_with(self.moves.discs.len().div_ceil(BAND_SLOTS), Band::default);
        self.bands.par_iter_mut().with_max_len(1).enumerate().for_each(|(index, band)| {
            band.find_fences(index * BAND_SLOTS, layout, solved, grids);
            band.find_pairs(index * BAND_SLOTS, &self.moves, layout);
        });
        for _ in 0..MAX_ROUNDS {
            for index in 0..self.bands.len() {
                for pair in 0..self.bands[index].straddling.len() {
                    let pair = self.bands[index].straddling[pair];
                    if separate(&mut self.moves.discs, pair) > TOLERANCE {
                        pair.discs.iter().for_each(|&slot| self.bands[slot as usize / BAND_SLOTS].unsettled = true);
                    }
                }
            }
            if !self.bands.iter().any(|band| band.unsettled) {
                break;
            }
            self.each_band(|band, _, discs| band.relax(simd, discs));
        }
        self.each_band(|_, first, discs| {
            let blocks = discs.as_chunks_mut::<BLOCK>().0.iter_mut().zip(layout.positions[first..].as_chunks().0);
            for ((discs, starts), max_speeds) in blocks.zip(&solved.max_speeds[first / BLOCK..]) {
                limit_steps(discs, starts, max_speeds);
            }
            for slot in slots_near_walls(first, solved) {
                let from = layout.positions[slot];
                let disc = &mut discs[slot - first];
                let grid = layout.intents[slot].walls(grids);
                let entered_wall = grid.is_solid_at(centre(disc)) && !grid.is_solid_at(from);
                let radius = layout.bodies[slot].radius();
                move_to(disc, grid.push_out(if entered_wall { from } else { centre(disc) }, radius));
            }
        });
    }

    fn each_band(&mut self, work: impl Fn(&mut Band, usize, &mut [Disc]) + Sync) {
        let bands = self.bands.par_iter_mut().zip(self.moves.discs.par_chunks_mut(BAND_SLOTS));
        bands.with_max_len(1).enumerate().for_each(|(index, (band, discs))| work(band, index * BAND_SLOTS, discs));
    }
}

/// Draws back those that were pushed too far.
#[inline]
fn limit_steps(discs: &mut [Disc; BLOCK], starts: &[Vec2; BLOCK], max_speeds: &[f32; BLOCK]) {
    let is_too_far =
        |lane: usize| centre(&discs[lane]).distance_squared(starts[lane]) > longest_step(max_speeds[lane]).powi(2);
    let lanes = (0..BLOCK).fold(0u16, |lanes, lane| lanes | u16::from(is_too_far(lane)) << lane);
    for lane in set_bits(lanes) {
        let limited = starts[lane].move_towards(centre(&discs[lane]), longest_step(max_speeds[lane]));
        move_to(&mut discs[lane], limited);
    }
}

/// Those of the band that begins at a slot.
fn slots_near_walls(first: usize, solved: &Solved) -> impl Iterator<Item = usize> {
    let blocks = (first..first + BAND_SLOTS).step_by(BLOCK).zip(&solved.near_wall[first / BLOCK..]);
    blocks.flat_map(|(first_slot, &lanes)| set_bits(lanes).map(move |lane| first_slot + lane))
}

impl Band {
    fn find_fences(&mut self, first: usize, layout: &Layout, solved: &Solved, grids: &[&Grid]) {
        self.fences.clear();
        for slot in slots_near_walls(first, solved) {
            let body = &layout.bodies[slot];
            let reach = body.radius() + longest_step(layout.intents[slot].max_speed());
            let grid = layout.intents[slot].walls(grids);
            self.fences.extend(grid.walls_near(body.position(), reach).map(|wall| Fence {
                disc: (slot - first) as u32,
                normal: wall.normal,
                offset: wall.normal.dot(body.position()) + body.radius() - wall.distance,
            }));
        }
    }

    fn find_pairs(&mut self, first: usize, Moves { discs, meetings }: &Moves, layout: &Layout) {
        self.pairs.clear();
        self.enemies.clear();
        self.straddling.clear();
        self.bumped.clear();
        prefetch_run(discs, first, BAND_SLOTS.min(discs.len() - first));
        for pair in meetings.iter().skip(first / JOB_SLOTS).take(BAND_SLOTS / JOB_SLOTS).flatten() {
            let [slot, other] = pair.map(|slot| slot as usize);
            let a @ [.., radius, _] = discs[slot];
            let b @ [.., other_radius, other_mobility] = discs[other];
            let distance_squared = centre(&a).distance_squared(centre(&b));
            let width = radius + other_radius;
            if distance_squared > (width + WATCHED_GAP).powi(2) {
                continue;
            }
            let moved = moved_if_enemies(layout, [slot, other]);
            if other_mobility == 0.0
                && moved.is_none()
                && layout.intents[other].is_passive()
                && distance_squared < (width - 0.002).powi(2)
            {
                self.bumped.push(other as u32);
            }
            if other / BAND_SLOTS == first / BAND_SLOTS {
                let discs = [slot - first, other - first].map(|index| index as u32);
                if moved.is_some() { self.enemies.push(Pair { discs, moved }) } else { self.pairs.push(discs) }
            } else {
                self.straddling.push(Pair { discs: [slot as u32, other as u32], moved });
            }
        }
        self.schedule.plan(&self.pairs, BAND_SLOTS);
        self.unsettled = !(self.pairs.is_empty() && self.enemies.is_empty());
    }

    fn relax(&mut self, simd: SimdLevel, discs: &mut [Disc]) {
        if !self.unsettled {
            return;
        }
        let mut deepest = self.schedule.separate_all(simd, discs);
        for &pair in &self.enemies {
            deepest = separate(discs, pair).max(deepest);
        }
        for fence in &self.fences {
            let disc = &mut discs[fence.disc as usize];
            let depth = (fence.offset - fence.normal.dot(centre(disc))).max(0.0);
            move_to(disc, centre(disc) + fence.normal * depth);
            deepest = deepest.max(depth);
        }
        self.unsettled = deepest > TOLERANCE;
    }
}
