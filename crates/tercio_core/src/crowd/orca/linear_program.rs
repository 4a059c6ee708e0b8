//! The steps of ORCA's linear program, under masks, for the lanes of one vector.

use fearless_simd::prelude::*;

use crate::crowd::lanes::simd::{Vec2s, greater};
use crate::crowd::layout::lists::RANKS;

/// Planes that cross at less than this sine count as parallel.
pub(in crate::crowd) const PARALLEL: f32 = 1e-5;
/// The offset of a plane that every velocity satisfies.
const SLACK: f32 = -1e6;
/// A violation of less than this many metres a second is rounding.
pub(in crate::crowd) const NEGLIGIBLE: f32 = 1e-5;
pub(in crate::crowd) const MAX_WALLS: usize = 3;
/// The most planes that one agent has.
pub(in crate::crowd) const MAX_PLANES: usize = MAX_WALLS + RANKS;

/// The velocities `v` with `normal · v ≥ offset`.
#[derive(Clone, Copy)]
pub(in crate::crowd) struct Plane<S: Simd> {
    pub normal: Vec2s<S>,
    pub offset: S::f32s,
}

impl<S: Simd> Plane<S> {
    #[inline(always)]
    pub fn slack(simd: S) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        Self { normal: Vec2s { x: zero, y: zero }, offset: S::f32s::splat(simd, SLACK) }
    }

    /// Lanes without a plane get a slack one, so the solver needs no mask for them. No normal may be longer than 1.
    #[inline(always)]
    pub fn only_in(self, lanes: S::mask32s) -> Self {
        Self { offset: lanes.select(self.offset, S::f32s::splat(self.offset.token(), SLACK)), ..self }
    }

    /// The velocities that violate `other` no more than this plane.
    #[inline(always)]
    fn bisector(&self, other: &Self) -> Self {
        let normal = other.normal - self.normal;
        let length = normal.dot(normal).sqrt();
        let scale = S::f32s::splat(length.token(), 1.0) / length.max(PARALLEL);
        Self { normal: normal * scale, offset: (other.offset - self.offset) * scale }.only_in(length.simd_gt(PARALLEL))
    }

    #[inline(always)]
    fn violation(&self, velocity: Vec2s<S>) -> S::f32s {
        self.offset - self.normal.dot(velocity)
    }
}

/// Minimises the worst violation of the `others`.
#[inline(always)]
pub(in crate::crowd) fn violate_least<S: Simd>(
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
pub(in crate::crowd) fn most_violated<S: Simd>(planes: &[Plane<S>], velocity: Vec2s<S>) -> (Plane<S>, S::f32s) {
    let Plane { mut normal, offset: mut greatest } = Plane::slack(velocity.x.token());
    for plane in planes {
        let violation = plane.violation(velocity);
        normal = Vec2s::select(violation.simd_gt(greatest), plane.normal, normal);
        // Only a positive one is used, so the sign of a zero does not matter.
        greatest = violation.max(greatest);
    }
    (Plane { normal, offset: greatest + normal.dot(velocity) }, greatest)
}

/// Adds planes in their order, moving the optimum onto each that it violates. Also returns the lanes that stayed
/// feasible.
#[inline(always)]
pub(in crate::crowd) fn optimise<S: Simd, const FARTHEST: bool>(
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
pub(in crate::crowd) struct Edge<S: Simd> {
    /// Its point nearest to zero, which `low` and `high` are measured from.
    foot: Vec2s<S>,
    along: Vec2s<S>,
    low: S::f32s,
    high: S::f32s,
    fails: S::mask32s,
}

impl<S: Simd> Edge<S> {
    #[inline(always)]
    pub fn of(plane: &Plane<S>, max_speed: S::f32s) -> Self {
        let chord_squared = max_speed * max_speed - plane.offset * plane.offset;
        let high = greater::<S>(chord_squared, S::f32s::splat(max_speed.token(), 0.0)).sqrt();
        let fails = chord_squared.simd_lt(0.0);
        Self { foot: plane.normal * plane.offset, along: plane.normal.perp(), low: -high, high, fails }
    }

    /// Keeps what another plane allows.
    #[inline(always)]
    pub fn limit(&mut self, plane: &Plane<S>) {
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
    pub fn best<const FARTHEST: bool>(&self, target: Vec2s<S>) -> (Vec2s<S>, S::mask32s) {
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
