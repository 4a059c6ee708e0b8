//! Solves the linear programs of a group of vectors together. It finds the same optimum as
//! [`reference`](super::reference).
//!
//! Taking planes in their given order would stop at nearly every one, because some lane always violates it. So each
//! lane takes the plane that it violates most, and a few rounds settle them all. A round goes through the whole group,
//! so the processor has other vectors to work on while one waits for a division.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::linear_program::{Edge, MAX_PLANES, MAX_WALLS, NEGLIGIBLE, Plane, most_violated, optimise, violate_least};
use crate::crowd::lanes::simd::{GROUP_VECTORS, Vec2s, first_bits, set_bits};
use crate::crowd::layout::lists::RANKS;

/// The linear program of each lane of one vector.
struct Program<S: Simd> {
    /// Its parts of [`Programs::planes`].
    walls: Range<usize>,
    others: Range<usize>,
    preferred: Vec2s<S>,
    max_speed: S::f32s,
    velocity: Vec2s<S>,
    /// A copy from the start of the round. Choosing between `velocity` itself and a better one would become a masked
    /// store, which is slow on AMD's processors.
    velocity_before: Vec2s<S>,
    feasible: S::mask32s,
    /// The lanes that violate the plane that they took last.
    violated: S::mask32s,
}

/// The programs of one group of vectors.
pub(in crate::crowd) struct Programs<S: Simd> {
    programs: Vec<Program<S>>,
    /// Those of each program in turn: first its walls, then the others.
    planes: Vec<Plane<S>>,
    /// For each round, the plane that each program took.
    taken: Vec<[Plane<S>; GROUP_VECTORS]>,
    /// The program and lane of each agent that has no allowed velocity.
    infeasible: Vec<(usize, usize)>,
}

impl<S: Simd> Programs<S> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            programs: Vec::with_capacity(GROUP_VECTORS),
            planes: Vec::with_capacity(GROUP_VECTORS * MAX_PLANES),
            taken: Vec::with_capacity(RANKS),
            infeasible: Vec::with_capacity(GROUP_VECTORS * S::f32s::LEN),
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.programs.clear();
    }

    #[inline(always)]
    fn planes_in_use(&self) -> usize {
        self.programs.last().map_or(0, |program| program.others.end)
    }

    /// Where the planes of the next program go, those of walls first.
    #[inline(always)]
    pub fn room_for_planes(&mut self, simd: S) -> &mut [Plane<S>] {
        let first = self.planes_in_use();
        if self.planes.len() < first + MAX_PLANES {
            self.planes.resize(first + MAX_PLANES, Plane::slack(simd));
        }
        &mut self.planes[first..]
    }

    /// Makes a program of so many planes in the [room](Programs::room_for_planes).
    #[inline(always)]
    pub fn add(&mut self, walls: usize, others: usize, preferred: Vec2s<S>, max_speed: S::f32s) {
        let first = self.planes_in_use();
        let speed = preferred.dot(preferred).sqrt();
        let start = Vec2s::select(speed.simd_gt(max_speed), preferred * (max_speed / speed), preferred);
        let everyone = S::mask32s::splat(max_speed.token(), true);
        let others = first + walls..first + walls + others;
        let walls = first..first + walls;
        let (velocity, feasible) =
            optimise::<S, false>(&self.planes[walls.clone()], preferred, start, max_speed, everyone);
        self.programs.push(Program {
            walls,
            others,
            preferred,
            max_speed,
            velocity,
            velocity_before: velocity,
            feasible,
            violated: feasible,
        });
    }

    /// After [`Programs::solve`], the allowed velocity nearest to the preferred one. If there is none, the one that
    /// keeps to the walls and violates the others least.
    #[inline(always)]
    pub fn velocity(&self, program: usize) -> Vec2s<S> {
        self.programs[program].velocity
    }

    #[inline(always)]
    pub fn solve(&mut self, simd: S) {
        let mut open = first_bits(self.programs.len());
        for round in 0..RANKS {
            if round == self.taken.len() {
                self.taken.push([Plane::slack(simd); GROUP_VECTORS]);
            }
            for index in set_bits(open) {
                let program = &mut self.programs[index];
                let (plane, violation) = most_violated(&self.planes[program.others.clone()], program.velocity);
                self.taken[round][index] = plane;
                program.velocity_before = program.velocity;
                program.violated = program.feasible & violation.simd_gt(NEGLIGIBLE);
                open ^= u16::from(!program.violated.any_true()) << index;
            }
            if open == 0 {
                break;
            }
            for index in set_bits(open) {
                let program = &mut self.programs[index];
                let mut edge = Edge::of(&self.taken[round][index], program.max_speed);
                for wall in &self.planes[program.walls.clone()] {
                    edge.limit(wall);
                }
                for earlier in &self.taken[..round] {
                    edge.limit(&earlier[index]);
                }
                let (best, fails) = edge.best::<false>(program.preferred);
                program.velocity = Vec2s::select(program.violated & !fails, best, program.velocity_before);
                program.feasible &= !(program.violated & fails);
            }
        }
        self.solve_infeasible(simd);
    }

    /// Few lanes have no allowed velocity, so they are collected into vectors of their own.
    #[inline(always)]
    fn solve_infeasible(&mut self, simd: S) {
        self.infeasible.clear();
        for (index, program) in self.programs.iter().enumerate() {
            self.infeasible.extend(set_bits((!program.feasible).to_bitmask()).map(|lane| (index, lane)));
        }
        for agents in self.infeasible.chunks(S::f32s::LEN) {
            let mut walls = [Plane::slack(simd); MAX_WALLS];
            let mut others = [Plane::slack(simd); RANKS];
            let (mut wall_count, mut other_count) = (0, 0);
            let mut max_speed = S::f32s::splat(simd, 0.0);
            let mut velocity = Vec2s::<S> { x: max_speed, y: max_speed };
            for (to, &(index, from)) in agents.iter().enumerate() {
                let program = &self.programs[index];
                copy_lane(&self.planes[program.walls.clone()], from, &mut walls, to);
                copy_lane(&self.planes[program.others.clone()], from, &mut others, to);
                wall_count = wall_count.max(program.walls.len());
                other_count = other_count.max(program.others.len());
                max_speed[to] = program.max_speed[from];
                velocity.set(to, program.velocity.get(from));
            }
            let best = violate_least(&walls[..wall_count], &others[..other_count], velocity, max_speed);
            for (from, &(index, to)) in agents.iter().enumerate() {
                self.programs[index].velocity.set(to, best.get(from));
            }
        }
    }
}

#[inline(always)]
fn copy_lane<S: Simd>(planes: &[Plane<S>], from: usize, copies: &mut [Plane<S>], to: usize) {
    for (plane, copy) in planes.iter().zip(copies) {
        copy.normal.set(to, plane.normal.get(from));
        copy.offset[to] = plane.offset[from];
    }
}
