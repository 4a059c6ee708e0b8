//! Runs ORCA block by block: gathers neighbours into lanes, builds the planes, solves and integrates.

use std::sync::Mutex;

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;

use super::linear_program::Plane;
use super::neighborhood::{Neighborhood, Touching};
use super::programs::Programs;
use super::reference;
use super::senses;
use super::solved::{Solved, SolvedStretch};
use super::walkers::Walkers;
use crate::cache::prefetch_run;
use crate::crowd::agent::WALL_HORIZON_SECONDS;
use crate::crowd::lanes::simd::{GROUP_VECTORS, SimdLevel, Vec2s, set_bits};
use crate::crowd::lanes::transpose::store_by_lane;
use crate::crowd::layout::buffers;
use crate::crowd::layout::lists::{JOB_BLOCKS, Keys, ListLengths, Lists, SLOT_MASK, USUAL_NEIGHBORS};
use crate::crowd::layout::records::Disc;
use crate::crowd::layout::rows::BLOCK;
use crate::crowd::layout::slots::Layout;
use crate::map::Grid;

/// Metres that cover the rounding of a coordinate.
const ROUNDING: f32 = 0.01;
/// Records and lists are prefetched so many slots before they are read.
const SLOTS_AHEAD: usize = 32;

/// Where the solver has moved everyone, for the contacts to correct.
#[derive(Debug, Default)]
pub(in crate::crowd) struct Moves {
    /// By slot.
    pub discs: Vec<Disc>,
    /// For each job, the pairs of slots that may have come to touch. The first of a pair is the job's own.
    pub meetings: Vec<Vec<[u32; 2]>>,
}

/// What one thread reuses from job to job.
struct Workspace<S: Simd> {
    neighborhood: Neighborhood<S>,
    programs: Programs<S>,
    /// The agents of the programs.
    group: Vec<Walkers<S>>,
    /// For each block of the job.
    touching: Vec<Touching>,
}

impl<S: Simd> Workspace<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self {
            neighborhood: Neighborhood::empty(simd),
            programs: Programs::new(),
            group: Vec::with_capacity(GROUP_VECTORS),
            touching: Vec::with_capacity(JOB_BLOCKS),
        }
    }
}

/// What the solver reads.
pub(in crate::crowd) struct Step<'a> {
    pub simd: SimdLevel,
    pub layout: &'a Layout,
    pub ranks: ListLengths,
    pub grids: &'a [&'a Grid],
    pub number: u32,
}

impl Step<'_> {
    /// Solves every block. `prepare` first gets the number and the lists of each job.
    pub fn solve(
        &self,
        lists: &mut Lists,
        solved: &mut Solved,
        Moves { discs, meetings }: &mut Moves,
        prepare: impl Fn(usize, &mut [Keys]) + Sync,
    ) {
        buffers::resize(discs, self.layout.bodies.len(), Disc::default());
        solved.resize(discs.len() / BLOCK);
        meetings.resize_with(discs.len().div_ceil(JOB_BLOCKS * BLOCK), Vec::new);
        let threads = rayon::current_num_threads().min(meetings.len());
        let jobs = lists.jobs_in_turn().zip(solved.jobs()).zip(discs.chunks_mut(JOB_BLOCKS * BLOCK)).zip(meetings);
        let jobs = Mutex::new(jobs.enumerate());
        let next_job = || jobs.lock().ok()?.next();
        // Each thread takes job after job, so that it sets up its workspace only once.
        (0..threads).into_par_iter().for_each(|_| {
            dispatch!(self.simd.level, simd => {
                let mut workspace = Workspace::new(simd);
                while let Some((job, (((keys, solved), discs), meetings))) = next_job() {
                    prepare(job, keys);
                    let start = job * JOB_BLOCKS * BLOCK;
                    self.solve_groups(simd, &mut workspace, start, keys, solved, discs);
                    self.list_meetings(start, keys, &workspace.touching, meetings);
                }
            });
        });
    }

    /// Done here, the lists are still in the cache.
    #[inline(never)]
    fn list_meetings(&self, start: usize, keys: &[Keys], touching: &[Touching], meetings: &mut Vec<[u32; 2]>) {
        meetings.clear();
        let blocks = keys.chunks(self.ranks.all).zip(touching);
        for (first_slot, (ranks, touching)) in (start as u32..).step_by(BLOCK).zip(blocks) {
            touching.each(|rank, lane| meetings.push([first_slot + lane as u32, ranks[rank].0[lane] & SLOT_MASK]));
        }
    }

    /// The slices begin at slot `start`.
    #[inline(always)]
    fn solve_groups<S: Simd>(
        &self,
        simd: S,
        Workspace { neighborhood, programs, group, touching }: &mut Workspace<S>,
        start: usize,
        keys: &[Keys],
        solved: SolvedStretch,
        discs: &mut [Disc],
    ) {
        let lanes = S::f32s::LEN;
        let end = start + discs.len();
        let row_slots = self.layout.rows.slots_in_row_of(start);
        solved.near_wall.fill(0);
        touching.clear();
        touching.resize(discs.len() / BLOCK, Touching::default());
        for first_slot in (start..end).step_by(GROUP_VECTORS * lanes) {
            let vectors = (first_slot..end).step_by(lanes).take(GROUP_VECTORS);
            let free_distances = self.free_distances(vectors.clone().map(|slot| slot + lanes / 2));
            group.clear();
            programs.clear();
            for (slot, free) in vectors.zip(free_distances) {
                let block = (slot - start) / BLOCK;
                let later = slot + SLOTS_AHEAD;
                self.prefetch_records(later, lanes, row_slots);
                prefetch_run(keys, (later - start) * self.ranks.all / BLOCK, USUAL_NEIGHBORS * lanes / BLOCK);
                prefetch_run(discs, later - start + GROUP_VECTORS * lanes, lanes);
                let me = group.push_mut(Walkers::new(simd, self.layout, slot, self.number));
                let lists = &keys[block * self.ranks.all..][..self.ranks.all];
                neighborhood.load(me, self.layout, lists, self.ranks.ordinary);
                neighborhood.sift(me, &mut touching[block]);
                let near_wall = self.lanes_near_a_wall(me, free);
                solved.near_wall[block] |= near_wall << (slot % BLOCK);
                if senses::are_due(self.number) {
                    neighborhood.sense(&me.bodies, &mut solved.sensed[block][slot % BLOCK..][..lanes]);
                }
                self.add_program(me, neighborhood, near_wall, programs);
            }
            programs.solve(simd);
            for (index, me) in group.iter().enumerate() {
                let velocity = Vec2s::select(me.due, programs.velocity(index), me.bodies.velocity);
                let block = (me.first_slot - start) / BLOCK;
                let first_lane = me.first_slot % BLOCK;
                let [x, y] = &mut solved.velocities[block];
                velocity.x.store_slice(&mut x[first_lane..][..lanes]);
                velocity.y.store_slice(&mut y[first_lane..][..lanes]);
                me.max_speed.store_slice(&mut solved.max_speeds[block][first_lane..][..lanes]);
                store_by_lane::<S>(me.moved(velocity), &mut discs[me.first_slot - start..]);
            }
        }
    }

    /// Asks for the intents of so many slots, and for the bodies of their neighbours in the next two rows. Those of
    /// their own row were asked for by the rows before.
    #[inline(always)]
    fn prefetch_records(&self, first_slot: usize, count: usize, row_slots: usize) {
        prefetch_run(&self.layout.intents, first_slot, count);
        prefetch_run(&self.layout.bodies, first_slot + row_slots, count);
        prefetch_run(&self.layout.bodies, first_slot + 2 * row_slots, count);
    }

    /// How far the agents in some slots are from any wall. In a loop of their own the cache misses overlap.
    #[inline]
    fn free_distances(&self, slots: impl Iterator<Item = usize>) -> [f32; GROUP_VECTORS] {
        let mut distances = [0.0; GROUP_VECTORS];
        if let [grid] = self.grids {
            for (distance, slot) in distances.iter_mut().zip(slots) {
                *distance = grid.free_distance(self.layout.positions[slot]);
            }
        }
        distances
    }

    /// Sets up the linear program of one vector. `near_wall` has a bit for each lane.
    #[inline(always)]
    fn add_program<S: Simd>(
        &self,
        me: &mut Walkers<S>,
        neighborhood: &mut Neighborhood<S>,
        near_wall: u16,
        programs: &mut Programs<S>,
    ) {
        let simd = me.max_speed.token();
        me.insistence = neighborhood.insistence(me);
        me.preferred = neighborhood.preferred(me);
        let planes = programs.room_for_planes(simd);
        let walls = self.write_wall_planes(simd, me.first_slot, near_wall & me.due.to_bitmask() as u16, planes);
        let others = neighborhood.write_planes(me, self.layout, &mut planes[walls..]);
        programs.add(walls, others, me.preferred, me.max_speed);
    }

    /// The lanes stand close together, so in the open the middle one's `free` metres to any wall clear them all.
    #[inline(always)]
    fn lanes_near_a_wall<S: Simd>(&self, me: &Walkers<S>, free: f32) -> u16 {
        let position = me.bodies.position;
        let reach = me.bodies.radius + me.max_speed * WALL_HORIZON_SECONDS;
        let middle = position.get(S::f32s::LEN / 2);
        let east = (position.x - middle.x).abs();
        let south = (position.y - middle.y).abs();
        let unsure = me.active & !(east + south + reach).simd_lt(free - ROUNDING);
        let walls = |lane: usize| self.layout.intents[me.first_slot + lane].walls(self.grids);
        set_bits(unsure.to_bitmask())
            .filter(|&lane| walls(lane).free_distance(position.get(lane)) < reach[lane])
            .fold(0, |near, lane| near | 1 << lane)
    }

    /// Few agents are near a wall, so these planes are built one lane at a time. Returns how many there are.
    #[inline(always)]
    fn write_wall_planes<S: Simd>(&self, simd: S, first_slot: usize, lanes: u16, planes: &mut [Plane<S>]) -> usize {
        let mut count = 0;
        for lane in set_bits(lanes) {
            let body = &self.layout.bodies[first_slot + lane];
            let intent = &self.layout.intents[first_slot + lane];
            let reach = reference::wall_reach(body.radius(), intent.max_speed());
            for (i, wall) in intent.walls(self.grids).walls_near(body.position(), reach).enumerate() {
                if i == count {
                    planes[i] = Plane::slack(simd);
                    count += 1;
                }
                let plane = reference::against_wall(wall, body.radius());
                planes[i].normal.set(lane, plane.normal);
                planes[i].offset[lane] = plane.offset;
            }
        }
        count
    }
}
