//! Runs ORCA block by block: gathers neighbours into lanes, builds the planes, solves and integrates.

use fearless_simd::{dispatch, prelude::*};
use glam::Vec2;
use rayon::prelude::*;

use super::agent::WALL_HORIZON_SECONDS;
use super::half_planes::{Bodies, Encounter, Outlook};
use super::layout::Layout;
use super::linear_program::{MAX_PLANES, Plane, Workspace};
use super::neighbors::{NOBODY, Nearest, RANKS, SLOT_MASK};
use super::records::{Disc, NOTABLE, PASSIVE, QUEUEING};
use super::rows::BLOCK;
use super::senses::{self, Sensed, Senses};
use super::simd::{SimdLevel, Vec2s, greater, lesser, set_bits};
use super::transpose::{gather, store_by_lane};
use super::{STEP_SECONDS, reference};
use crate::map::Grid;

/// Metres a second squared, unless the agent needs more to reach its top speed in `SECONDS_TO_TOP_SPEED`.
const MAX_ACCELERATION: f32 = 10.0;
const SECONDS_TO_TOP_SPEED: f32 = 0.4;
/// In a queue an agent slows down this many times as hard.
const BRAKING_FACTOR: f32 = 2.0;
/// Metres that cover the rounding of a coordinate.
const ROUNDING: f32 = 0.01;
/// Blocks in one job for the thread pool, which share one [`Scratch`].
const JOB_BLOCKS: usize = 16;

/// What ORCA found for one block.
#[derive(Debug, Clone, Default)]
pub(super) struct Solved {
    velocity_x: [f32; BLOCK],
    velocity_y: [f32; BLOCK],
    /// A bit for each lane that may come to touch a wall in this step.
    pub near_wall: u16,
    /// For each rank, a bit for each lane whose neighbour of that rank it may touch in this step.
    pub touching: [u16; RANKS],
    pub sensed: [Sensed; BLOCK],
}

impl Solved {
    #[inline]
    pub fn velocity(&self, lane: usize) -> Vec2 {
        Vec2::new(self.velocity_x[lane], self.velocity_y[lane])
    }
}

struct Scratch<S: Simd> {
    encounters: [Encounter<S>; RANKS],
    planes: [Plane<S>; MAX_PLANES],
    program: Workspace<S>,
}

struct Step<'a> {
    layout: &'a Layout,
    grids: &'a [&'a Grid],
    number: u32,
}

pub(super) fn solve(
    simd: SimdLevel,
    layout: &Layout,
    nearest: &[Nearest],
    grids: &[&Grid],
    number: u32,
    solved: &mut Vec<Solved>,
    discs: &mut Vec<Disc>,
) {
    discs.resize(layout.bodies.len(), Disc::default());
    solved.resize(nearest.len(), Solved::default());
    let step = Step { layout, grids, number };
    let jobs = (
        nearest.par_chunks(JOB_BLOCKS),
        solved.par_chunks_mut(JOB_BLOCKS),
        discs.as_chunks_mut().0.par_chunks_mut(JOB_BLOCKS),
    );
    jobs.into_par_iter().enumerate().for_each(|(job, (nearest, solved, discs))| {
        dispatch!(simd.level, simd => step.solve_blocks(simd, job * JOB_BLOCKS, nearest, solved, discs));
    });
}

impl Step<'_> {
    #[inline(always)]
    fn solve_blocks<S: Simd>(
        &self,
        simd: S,
        first_block: usize,
        nearest: &[Nearest],
        solved: &mut [Solved],
        discs: &mut [[Disc; BLOCK]],
    ) {
        let planes = [Plane::slack(simd); MAX_PLANES];
        let mut scratch = Scratch { encounters: [Encounter::none(simd); RANKS], planes, program: Workspace::new(simd) };
        for (block, ((nearest, solved), discs)) in (first_block..).zip(nearest.iter().zip(solved).zip(discs)) {
            solved.touching = [0; RANKS];
            solved.near_wall = 0;
            for lane in (0..BLOCK).step_by(S::f32s::LEN) {
                let moved = self.solve_vector(simd, block * BLOCK + lane, nearest, solved, &mut scratch);
                store_by_lane::<S>(moved, &mut discs[lane..]);
            }
        }
    }

    /// Returns the fields of each lane's [`Disc`]: where its choice, its insistence and its acceleration take it.
    #[inline(always)]
    fn solve_vector<S: Simd>(
        &self,
        simd: S,
        first: usize,
        nearest: &Nearest,
        solved: &mut Solved,
        scratch: &mut Scratch<S>,
    ) -> [S::f32s; 4] {
        let lanes = first % BLOCK..first % BLOCK + S::f32s::LEN;
        let bodies = &self.layout.bodies[first..][..lanes.len()];
        let intents = &self.layout.intents[first..][..lanes.len()];
        let me = Bodies::<S>::new(gather(simd, |lane| &bodies[lane].0));
        let [x, y, max_speed, range, horizon, personal_space, mut insistence, flags] =
            gather(simd, |lane| &intents[lane].0);
        let active = (flags.to_bits() & PASSIVE).simd_eq(0);
        let zero = S::f32s::splat(simd, 0.0);
        if !active.any_true() {
            return [me.position.x, me.position.y, me.radius, zero];
        }
        let ranks = nearest.ordinary_ranks + nearest.large_ranks;
        let everyone = &self.layout.bodies[..];
        let last = everyone.len() - 1;
        let outlook = Outlook { inverse_horizon: S::f32s::splat(simd, 1.0) / horizon, personal_space };
        // Turns go by row, so a background crowd skips whole vectors.
        let turn = self.number.wrapping_add(self.layout.rows.row_of_slot(first) as u32);
        let mut due = S::mask32s::splat(simd, true);
        if (flags.to_bits() & 0xFE00).simd_ne(0).any_true() {
            let wait =
                |lane: usize| if intents[lane].is_passive() { 1 } else { turn % u32::from(intents[lane].interval()) };
            due = S::u32s::from_fn(simd, wait).simd_eq(0);
        }

        let near_wall = self.lanes_near_a_wall(first, &me, max_speed, active);
        solved.near_wall |= near_wall << lanes.start;
        let walls = self.wall_planes(simd, first, near_wall & due.to_bitmask() as u16, &mut scratch.planes);
        let slots = S::u32s::from_fn(simd, |lane| (first + lane) as u32);
        let mut count = 0;
        let mut senses = Senses::new(simd, &me);
        let queues = (flags.to_bits() & QUEUEING).simd_ne(0);
        let mut speed_limit = max_speed;
        for rank in 0..ranks {
            let own_keys = &nearest.keys[rank][lanes.clone()];
            let keys = S::u32s::from_slice(simd, own_keys);
            let present = keys.simd_ne(NOBODY);
            if !present.any_true() {
                continue;
            }
            let other =
                Bodies::new(gather(simd, |lane| &everyone[((own_keys[lane] & SLOT_MASK) as usize).min(last)].0));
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
            if rank == 0 {
                // One who is squeezed already stops insisting, so pressure does not build through a deep crowd.
                insistence = (present & me.is_squeezed_by(&other)).select(zero, insistence);
            }
            if queues.any_true() {
                speed_limit =
                    (queues & present).select(lesser::<S>(speed_limit, me.following_speed(&other)), speed_limit);
            }
            let mut heeded = present & due;
            if rank < nearest.ordinary_ranks {
                let offset = other.position - me.position;
                heeded &= (flags.to_bits() & 0xFF).simd_gt(rank as u32) & offset.dot(offset).simd_lt(range * range);
            }
            if heeded.any_true() {
                let enemies = self.enemies(simd, first, keys);
                scratch.encounters[count] = Encounter::new(&me, &outlook, &other, heeded, enemies);
                count += 1;
            }
        }
        if senses::are_due(self.number) {
            senses.store(&mut solved.sensed[lanes.clone()]);
        }
        let (walls, others) = scratch.planes[..walls + count].split_at_mut(walls);
        for (plane, encounter) in others.iter_mut().zip(&scratch.encounters) {
            *plane = encounter.plane(me.velocity);
        }
        let mut preferred = Vec2s::<S> { x, y };
        if queues.any_true() {
            let speed = preferred.dot(preferred).sqrt();
            let allowed = greater::<S>(speed_limit, zero);
            preferred = Vec2s::select(queues & speed.simd_gt(allowed), preferred * (allowed / speed), preferred);
        }
        let chosen = scratch.program.solve(walls, others, preferred, max_speed);
        let velocity = Vec2s::select(due, chosen, me.velocity);
        velocity.x.store_slice(&mut solved.velocity_x[lanes.clone()]);
        velocity.y.store_slice(&mut solved.velocity_y[lanes.clone()]);

        let change = velocity + (preferred - velocity) * insistence - me.velocity;
        let limit = greater::<S>(max_speed * (1.0 / SECONDS_TO_TOP_SPEED), S::f32s::splat(simd, MAX_ACCELERATION))
            * STEP_SECONDS;
        let brakes = queues & velocity.dot(velocity).simd_lt(me.velocity.dot(me.velocity));
        let limit = brakes.select(limit * BRAKING_FACTOR, limit);
        let velocity = me.velocity + change * (limit / greater::<S>(change.dot(change).sqrt(), limit));
        let moved = Vec2s::select(active, me.position + velocity * S::f32s::splat(simd, STEP_SECONDS), me.position);
        [moved.x, moved.y, me.radius, active.select(me.mobility, zero)]
    }

    /// The lanes whose neighbour with a key is an enemy, if there are sides at all.
    #[inline(always)]
    fn enemies<S: Simd>(&self, simd: S, first: usize, keys: S::u32s) -> Option<S::mask32s> {
        let sides = &self.layout.sides;
        let last = sides.len().checked_sub(1)?;
        let slots = (keys & SLOT_MASK).min(last as u32);
        let mine = S::u32s::from_fn(simd, |lane| sides[first + lane].into());
        let theirs = S::u32s::from_fn(simd, |lane| sides[slots[lane] as usize].into());
        Some(mine.simd_ne(theirs) & mine.min(theirs).simd_gt(0))
    }

    /// The lanes stand close together, so in the open one look at the map clears them all.
    #[inline(always)]
    fn lanes_near_a_wall<S: Simd>(&self, first: usize, me: &Bodies<S>, max_speed: S::f32s, active: S::mask32s) -> u16 {
        let xs = me.position.x;
        let ys = me.position.y;
        let reach = me.radius + max_speed * WALL_HORIZON_SECONDS;
        let xs = xs.as_slice();
        let ys = ys.as_slice();
        let reaches = reach.as_slice();
        let middle = Vec2::new(xs[S::f32s::LEN / 2], ys[S::f32s::LEN / 2]);
        let east = (me.position.x - middle.x).abs();
        let south = (me.position.y - middle.y).abs();
        let free = if let [grid] = self.grids { grid.free_distance(middle) } else { 0.0 };
        let unsure = active & !(east + south + reach).simd_lt(free - ROUNDING);
        let walls = |lane: usize| self.layout.intents[first + lane].walls(self.grids);
        set_bits(unsure.to_bitmask() as u16)
            .filter(|&lane| walls(lane).free_distance(Vec2::new(xs[lane], ys[lane])) < reaches[lane])
            .fold(0, |near, lane| near | 1 << lane)
    }

    /// Few agents are near a wall, so these planes are built one lane at a time. Returns how many there are.
    #[inline(always)]
    fn wall_planes<S: Simd>(&self, simd: S, first: usize, lanes: u16, planes: &mut [Plane<S>]) -> usize {
        let mut count = 0;
        for lane in set_bits(lanes) {
            let body = &self.layout.bodies[first + lane];
            let intent = &self.layout.intents[first + lane];
            let reach = reference::wall_reach(body.radius(), intent.max_speed());
            for (i, wall) in intent.walls(self.grids).walls_near(body.position(), reach).enumerate() {
                if i == count {
                    planes[i] = Plane::slack(simd);
                    count += 1;
                }
                let plane = reference::against_wall(wall, body.radius());
                (planes[i].normal.x[lane], planes[i].normal.y[lane]) = plane.normal.into();
                planes[i].offset[lane] = plane.offset;
            }
        }
        count
    }
}
