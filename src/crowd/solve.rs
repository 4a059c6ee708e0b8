//! Runs ORCA block by block: gathers neighbours into lanes, builds the planes, solves and integrates.

use fearless_simd::{dispatch, prelude::*};
use glam::Vec2;
use rayon::prelude::*;

use super::half_planes::{self, Bodies, Outlook};
use super::layout::{BLOCK, Layout, NOTABLE};
use super::linear_program::{self, Plane};
use super::neighbors::{NOBODY, Nearest, RANKS, SLOT_MASK};
use super::senses::{self, Sensed, Senses};
use super::simd::{Records, SimdLevel, Vec2s, greater};
use super::{STEP_SECONDS, reference};
use crate::map::Grid;

/// Metres a second squared, unless the agent needs more to reach its top speed in `SECONDS_TO_TOP_SPEED`.
const MAX_ACCELERATION: f32 = 10.0;
const SECONDS_TO_TOP_SPEED: f32 = 0.4;
const MAX_WALLS: usize = 3;
/// Blocks in one job for the thread pool, which share one [`Scratch`].
const JOB_BLOCKS: usize = 16;

/// What ORCA found for one block.
#[derive(Debug, Clone, Default)]
pub(super) struct Solved {
    velocity_x: [f32; BLOCK],
    velocity_y: [f32; BLOCK],
    /// Where that takes each agent, with its insistence and within its acceleration.
    moved_x: [f32; BLOCK],
    moved_y: [f32; BLOCK],
    /// For each rank, a bit for each lane whose neighbour of that rank it may touch in this step.
    pub touching: [u16; RANKS],
    pub sensed: [Sensed; BLOCK],
}

impl Solved {
    #[inline]
    pub fn moved(&self, lane: usize) -> Vec2 {
        Vec2::new(self.moved_x[lane], self.moved_y[lane])
    }

    #[inline]
    pub fn velocity(&self, lane: usize) -> Vec2 {
        Vec2::new(self.velocity_x[lane], self.velocity_y[lane])
    }
}

struct Scratch<S: Simd> {
    others: [Records; RANKS],
    planes: [Plane<S>; MAX_WALLS + RANKS],
    bisectors: [Plane<S>; MAX_WALLS + RANKS],
}

struct Step<'a> {
    layout: &'a Layout,
    grid: &'a Grid,
    number: u32,
}

pub(super) fn solve(
    simd: SimdLevel,
    layout: &Layout,
    nearest: &[Nearest],
    grid: &Grid,
    number: u32,
    solved: &mut Vec<Solved>,
) {
    solved.resize(nearest.len(), Solved::default());
    let step = Step { layout, grid, number };
    solved.par_chunks_mut(JOB_BLOCKS).zip(nearest.par_chunks(JOB_BLOCKS)).enumerate().for_each(
        |(job, (solved, nearest))| {
            dispatch!(simd.level, simd => step.solve_blocks(simd, job * JOB_BLOCKS, nearest, solved));
        },
    );
}

impl Step<'_> {
    #[inline(always)]
    fn solve_blocks<S: Simd>(&self, simd: S, first_block: usize, nearest: &[Nearest], solved: &mut [Solved]) {
        let planes = [Plane::slack(simd); MAX_WALLS + RANKS];
        let mut scratch = Scratch { others: [Records::EMPTY; RANKS], planes, bisectors: planes };
        for (block, (nearest, solved)) in (first_block..).zip(nearest.iter().zip(solved)) {
            solved.touching = [0; RANKS];
            for lane in (0..BLOCK).step_by(S::f32s::LEN) {
                self.solve_vector(simd, block * BLOCK + lane, nearest, solved, &mut scratch);
            }
        }
    }

    #[inline(always)]
    fn solve_vector<S: Simd>(
        &self,
        simd: S,
        first: usize,
        nearest: &Nearest,
        solved: &mut Solved,
        scratch: &mut Scratch<S>,
    ) {
        let lanes = first % BLOCK..first % BLOCK + S::f32s::LEN;
        let (bodies, intents) =
            (&self.layout.bodies[first..][..lanes.len()], &self.layout.intents[first..][..lanes.len()]);
        if intents.iter().all(|intent| intent.is_passive()) {
            return;
        }
        let ranks = nearest.ordinary_ranks + nearest.giant_ranks;
        // All the copies come first, so that they have reached the cache when the wide loads need them.
        let last = self.layout.bodies.len() - 1;
        for (records, keys) in scratch.others.iter_mut().zip(&nearest.keys[..ranks]) {
            for (record, key) in records.0.iter_mut().zip(&keys[lanes.clone()]) {
                *record = self.layout.bodies[((key & SLOT_MASK) as usize).min(last)].0;
            }
        }
        let me = Bodies::<S>::new(Records::gather::<S>(|lane| bodies[lane].0).transpose(simd));
        let [x, y, max_speed, range, horizon, personal_space, insistence, flags] =
            Records::gather::<S>(|lane| intents[lane].0).transpose(simd);
        let outlook = Outlook { inverse_horizon: S::f32s::splat(simd, 1.0) / horizon, personal_space };
        // Turns go by row, so a background crowd skips whole vectors.
        let turn = self.number.wrapping_add(self.layout.row_of_slot(first) as u32);
        let mut due = S::mask32s::splat(simd, true);
        if (flags.to_bits() & 0xFE00).simd_ne(0).any_true() {
            let wait =
                |lane: usize| if intents[lane].is_passive() { 1 } else { turn % u32::from(intents[lane].interval()) };
            due = S::u32s::from_fn(simd, wait).simd_eq(0);
        }

        let walls = if due.any_true() { self.wall_planes(simd, first, &mut scratch.planes) } else { 0 };
        let slots = S::u32s::from_fn(simd, |lane| (first + lane) as u32);
        let (mut count, mut senses) = (walls, Senses::new(simd, &me));
        for rank in 0..ranks {
            let keys = S::u32s::from_slice(simd, &nearest.keys[rank][lanes.clone()]);
            let present = keys.simd_ne(NOBODY);
            if !present.any_true() {
                continue;
            }
            let other = Bodies::new(scratch.others[rank].transpose(simd));
            let mut touching = present & me.may_touch(&other);
            if rank < nearest.ordinary_ranks {
                // Waking equals list each other, so one of them leaves the pair to the other.
                touching &= (keys & SLOT_MASK).simd_gt(slots)
                    | (other.team & NOTABLE).simd_ne(0)
                    | other.radius.simd_gt(me.radius);
            }
            solved.touching[rank] |= (touching.to_bitmask() as u16) << lanes.start;
            if senses::are_due(self.number) {
                senses.notice(&me, &other, present);
            }
            let mut heeded = present & due;
            if rank < nearest.ordinary_ranks {
                let offset = other.position - me.position;
                heeded &= (flags.to_bits() & 0xFF).simd_gt(rank as u32) & offset.dot(offset).simd_lt(range * range);
            }
            if heeded.any_true() {
                scratch.planes[count] = half_planes::between(&me, &outlook, &other, heeded);
                count += 1;
            }
        }
        if senses::are_due(self.number) {
            senses.store(&mut solved.sensed[lanes.clone()]);
        }
        let chosen =
            linear_program::solve(&scratch.planes[..count], walls, Vec2s { x, y }, max_speed, &mut scratch.bisectors);
        let velocity = Vec2s::select(due, chosen, me.velocity);
        velocity.x.store_slice(&mut solved.velocity_x[lanes.clone()]);
        velocity.y.store_slice(&mut solved.velocity_y[lanes.clone()]);

        let change = velocity + (Vec2s { x, y } - velocity) * insistence - me.velocity;
        let limit = greater::<S>(max_speed * (1.0 / SECONDS_TO_TOP_SPEED), S::f32s::splat(simd, MAX_ACCELERATION))
            * STEP_SECONDS;
        let velocity = me.velocity + change * (limit / greater::<S>(change.dot(change).sqrt(), limit));
        (me.position.x + velocity.x * STEP_SECONDS).store_slice(&mut solved.moved_x[lanes.clone()]);
        (me.position.y + velocity.y * STEP_SECONDS).store_slice(&mut solved.moved_y[lanes]);
    }

    /// Few agents are near a wall, so these planes are built one lane at a time. Returns how many there are.
    #[inline(always)]
    fn wall_planes<S: Simd>(&self, simd: S, first: usize, planes: &mut [Plane<S>]) -> usize {
        let mut count = 0;
        for lane in 0..S::f32s::LEN {
            let (body, intent) = (&self.layout.bodies[first + lane], &self.layout.intents[first + lane]);
            let reach = reference::wall_reach(body.radius(), intent.max_speed());
            if intent.is_passive() || self.grid.free_distance(body.position()) >= reach {
                continue;
            }
            for (i, wall) in self.grid.walls_near(body.position(), reach).enumerate() {
                if i == count {
                    (planes[i], count) = (Plane::slack(simd), count + 1);
                }
                let plane = reference::against_wall(wall, body.radius());
                (planes[i].normal.x[lane], planes[i].normal.y[lane]) = plane.normal.into();
                planes[i].offset[lane] = plane.offset;
            }
        }
        count
    }
}
