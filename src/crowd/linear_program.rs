//! ORCA's linear program under masks. It finds the same optimum as [`reference`](super::reference).
//!
//! Taking planes in their given order would stop at nearly every one, because some lane always violates it. So each
//! lane takes the plane that it violates most, and a few rounds settle them all.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::neighbors::RANKS;
use super::simd::{GROUP_VECTORS, Vec2s, first_bits, greater, set_bits};

/// Planes that cross at less than this sine count as parallel.
pub(super) const PARALLEL: f32 = 1e-5;
/// The offset of a plane that every velocity satisfies.
const SLACK: f32 = -1e6;
/// A violation of less than this many metres a second is rounding.
const NEGLIGIBLE: f32 = 1e-5;
const MAX_WALLS: usize = 3;
/// The most planes that one agent has.
const MAX_PLANES: usize = MAX_WALLS + RANKS;

/// The velocities `v` with `normal · v ≥ offset`.
#[derive(Clone, Copy)]
pub(super) struct Plane<S: Simd> {
    pub normal: Vec2s<S>,
    pub offset: S::f32s,
}

impl<S: Simd> Plane<S> {
    #[inline(always)]
    pub fn slack(simd: S) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        Self { normal: Vec2s { x: zero, y: zero }, offset: S::f32s::splat(simd, SLACK) }
    }

    /// Lanes without a plane get a slack one, so the solver needs no mask for them.
    #[inline(always)]
    pub fn only_in(self, lanes: S::mask32s) -> Self {
        Self::select(lanes, self, Self::slack(self.offset.token()))
    }

    #[inline(always)]
    fn select(mask: S::mask32s, yes: Self, no: Self) -> Self {
        Self { normal: Vec2s::select(mask, yes.normal, no.normal), offset: mask.select(yes.offset, no.offset) }
    }

    /// The velocities that violate `other` no more than this plane.
    #[inline(always)]
    fn bisector(&self, other: &Self) -> Self {
        let normal = other.normal - self.normal;
        let length = normal.dot(normal).sqrt();
        let scale = S::f32s::splat(length.token(), 1.0) / length;
        Self { normal: normal * scale, offset: (other.offset - self.offset) * scale }.only_in(length.simd_gt(PARALLEL))
    }

    #[inline(always)]
    fn violation(&self, velocity: Vec2s<S>) -> S::f32s {
        self.offset - self.normal.dot(velocity)
    }
}

/// The linear program of each lane of one vector.
struct Program<S: Simd> {
    /// Its parts of [`Programs::planes`].
    walls: Range<usize>,
    others: Range<usize>,
    preferred: Vec2s<S>,
    max_speed: S::f32s,
    velocity: Vec2s<S>,
    feasible: S::mask32s,
    /// The lanes that violate the plane that they took last.
    violated: S::mask32s,
}

/// The programs of one group of vectors.
pub(super) struct Programs<S: Simd> {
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
        self.programs.push(Program { walls, others, preferred, max_speed, velocity, feasible, violated: feasible });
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
                program.velocity = Vec2s::select(program.violated & !fails, best, program.velocity);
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

/// Minimises the worst violation of the `others`.
#[inline(always)]
fn violate_least<S: Simd>(
    walls: &[Plane<S>],
    others: &[Plane<S>],
    mut velocity: Vec2s<S>,
    max_speed: S::f32s,
) -> Vec2s<S> {
    let simd = max_speed.token();
    let mut open = S::mask32s::splat(simd, true);
    let mut worst = S::f32s::splat(simd, 0.0);
    let mut taken = [Plane::slack(simd); RANKS];
    let mut limits = [Plane::slack(simd); MAX_PLANES];
    limits[..walls.len()].copy_from_slice(walls);
    for round in 0..RANKS {
        let (plane, violation) = most_violated(others, velocity);
        open &= violation.simd_gt(worst + NEGLIGIBLE);
        if !open.any_true() {
            break;
        }
        // Violate this plane as little as possible, among velocities that violate no earlier one more.
        for (bisector, earlier) in limits[walls.len()..].iter_mut().zip(&taken[..round]) {
            *bisector = plane.bisector(earlier);
        }
        let limits = &limits[..walls.len() + round];
        let (best, found) = optimise::<S, true>(limits, plane.normal, plane.normal * max_speed, max_speed, open);
        taken[round] = plane;
        velocity = Vec2s::select(found, best, velocity);
        open = found;
        worst = plane.violation(velocity);
    }
    velocity
}

/// Each lane's most violated plane, the first of equals, and its violation.
#[inline(always)]
fn most_violated<S: Simd>(planes: &[Plane<S>], velocity: Vec2s<S>) -> (Plane<S>, S::f32s) {
    let mut found = Plane::slack(velocity.x.token());
    let mut greatest = found.offset;
    for plane in planes {
        let violation = plane.violation(velocity);
        let is_greater = violation.simd_gt(greatest);
        found = Plane::select(is_greater, *plane, found);
        // It is only ever compared, so the sign of a zero does not matter.
        greatest = violation.max(greatest);
    }
    (found, greatest)
}

/// Adds planes in their order, moving the optimum onto each that it violates. Also returns the lanes that stayed
/// feasible.
#[inline(always)]
fn optimise<S: Simd, const FARTHEST: bool>(
    planes: &[Plane<S>],
    target: Vec2s<S>,
    mut velocity: Vec2s<S>,
    max_speed: S::f32s,
    mut feasible: S::mask32s,
) -> (Vec2s<S>, S::mask32s) {
    for (i, plane) in planes.iter().enumerate() {
        let violated = feasible & plane.violation(velocity).simd_gt(0.0);
        if violated.any_true() {
            let mut edge = Edge::of(plane, max_speed);
            for earlier in &planes[..i] {
                edge.limit(earlier);
            }
            let (best, fails) = edge.best::<FARTHEST>(target);
            velocity = Vec2s::select(violated & !fails, best, velocity);
            feasible &= !(violated & fails);
        }
    }
    (velocity, feasible)
}

/// The stretch of a plane's edge that is still allowed.
struct Edge<S: Simd> {
    /// Its point nearest to zero, which `low` and `high` are measured from.
    foot: Vec2s<S>,
    along: Vec2s<S>,
    low: S::f32s,
    high: S::f32s,
    fails: S::mask32s,
}

impl<S: Simd> Edge<S> {
    #[inline(always)]
    fn of(plane: &Plane<S>, max_speed: S::f32s) -> Self {
        let chord_squared = max_speed * max_speed - plane.offset * plane.offset;
        let high = greater::<S>(chord_squared, S::f32s::splat(max_speed.token(), 0.0)).sqrt();
        let fails = chord_squared.simd_lt(0.0);
        Self { foot: plane.normal * plane.offset, along: plane.normal.perp(), low: -high, high, fails }
    }

    /// Keeps what another plane allows.
    #[inline(always)]
    fn limit(&mut self, plane: &Plane<S>) {
        let slope = plane.normal.dot(self.along);
        let shortfall = plane.violation(self.foot);
        let crossing = shortfall / slope;
        self.low = (slope.simd_gt(PARALLEL) & crossing.simd_gt(self.low)).select(crossing, self.low);
        self.high = (slope.simd_lt(-PARALLEL) & crossing.simd_lt(self.high)).select(crossing, self.high);
        self.fails |= slope.abs().simd_le(PARALLEL) & shortfall.simd_gt(0.0);
    }

    /// The velocity nearest to `target`, and the lanes that have none. With `FARTHEST`, `target` is a direction to go
    /// as far as possible in.
    #[inline(always)]
    fn best<const FARTHEST: bool>(&self, target: Vec2s<S>) -> (Vec2s<S>, S::mask32s) {
        let Self { foot, along, low, high, fails } = *self;
        let aim = target.dot(along);
        let best = if FARTHEST {
            aim.simd_gt(0.0).select(high, low)
        } else {
            aim.simd_lt(low).select(low, aim.simd_gt(high).select(high, aim))
        };
        (foot + along * best, fails | low.simd_gt(high))
    }
}
