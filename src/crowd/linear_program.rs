//! ORCA's linear program under masks. It finds the same optimum as [`reference`](super::reference).
//!
//! Taking planes in their given order would stop at nearly every one, because some lane always violates it. So each
//! lane takes the plane that it violates most, and a few rounds settle them all.

use fearless_simd::prelude::*;

use super::neighbors::RANKS;
use super::simd::{Vec2s, greater};

/// Planes that cross at less than this sine count as parallel.
pub(super) const PARALLEL: f32 = 1e-5;
/// The offset of a plane that every velocity satisfies.
const SLACK: f32 = -1e6;
/// A violation of less than this many metres a second is rounding.
const NEGLIGIBLE: f32 = 1e-5;
const MAX_WALLS: usize = 3;
/// The most planes that one agent has.
pub(super) const MAX_PLANES: usize = MAX_WALLS + RANKS;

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

/// Room for the planes that have been taken so far, and for their bisectors.
pub(super) struct Workspace<S: Simd> {
    taken: [Plane<S>; MAX_PLANES],
    bisectors: [Plane<S>; MAX_PLANES],
}

impl<S: Simd> Workspace<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { taken: [Plane::slack(simd); MAX_PLANES], bisectors: [Plane::slack(simd); MAX_PLANES] }
    }

    /// The allowed velocity nearest to `preferred`. If there is none, the one that keeps to the `walls` and
    /// violates the `others` least.
    #[inline(always)]
    pub fn solve(
        &mut self,
        walls: &[Plane<S>],
        others: &[Plane<S>],
        preferred: Vec2s<S>,
        max_speed: S::f32s,
    ) -> Vec2s<S> {
        let simd = max_speed.token();
        let speed = preferred.dot(preferred).sqrt();
        let start = Vec2s::select(speed.simd_gt(max_speed), preferred * (max_speed / speed), preferred);
        let everyone = S::mask32s::splat(simd, true);
        let (mut velocity, mut feasible) = optimise::<S, false>(walls, preferred, start, max_speed, everyone);
        self.taken[..walls.len()].copy_from_slice(walls);
        for round in 0..RANKS {
            let (plane, violation) = most_violated(others, velocity);
            let violated = feasible & violation.simd_gt(NEGLIGIBLE);
            if !violated.any_true() {
                break;
            }
            let count = walls.len() + round;
            let (best, fails) = best_on_edge::<S, false>(&plane, &self.taken[..count], preferred, max_speed);
            self.taken[count] = plane;
            velocity = Vec2s::select(violated & !fails, best, velocity);
            feasible &= !(violated & fails);
        }
        if feasible.all_true() { velocity } else { self.violate_least(walls, others, velocity, max_speed, !feasible) }
    }

    /// Minimises the worst violation of the `others`, in the `open` lanes.
    #[inline(always)]
    fn violate_least(
        &mut self,
        walls: &[Plane<S>],
        others: &[Plane<S>],
        mut velocity: Vec2s<S>,
        max_speed: S::f32s,
        mut open: S::mask32s,
    ) -> Vec2s<S> {
        let mut worst = S::f32s::splat(max_speed.token(), 0.0);
        self.bisectors[..walls.len()].copy_from_slice(walls);
        for round in 0..RANKS {
            let (plane, violation) = most_violated(others, velocity);
            open &= violation.simd_gt(worst + NEGLIGIBLE);
            if !open.any_true() {
                break;
            }
            // Violate this plane as little as possible, among velocities that violate no earlier one more.
            for (bisector, earlier) in self.bisectors[walls.len()..].iter_mut().zip(&self.taken[..round]) {
                *bisector = plane.bisector(earlier);
            }
            let limits = &self.bisectors[..walls.len() + round];
            let (best, found) = optimise::<S, true>(limits, plane.normal, plane.normal * max_speed, max_speed, open);
            self.taken[round] = plane;
            velocity = Vec2s::select(found, best, velocity);
            open = found;
            worst = plane.violation(velocity);
        }
        velocity
    }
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
            let (best, fails) = best_on_edge::<S, FARTHEST>(plane, &planes[..i], target, max_speed);
            velocity = Vec2s::select(violated & !fails, best, velocity);
            feasible &= !(violated & fails);
        }
    }
    (velocity, feasible)
}

/// The velocity on a plane's edge that is nearest to `target`, within the speed and the `limits`, and the lanes that
/// have none. With `FARTHEST`, `target` is a direction to go as far as possible in.
#[inline(always)]
fn best_on_edge<S: Simd, const FARTHEST: bool>(
    plane: &Plane<S>,
    limits: &[Plane<S>],
    target: Vec2s<S>,
    max_speed: S::f32s,
) -> (Vec2s<S>, S::mask32s) {
    let zero = S::f32s::splat(max_speed.token(), 0.0);
    let foot = plane.normal * plane.offset;
    let along = plane.normal.perp();
    let chord_squared = max_speed * max_speed - plane.offset * plane.offset;
    let mut fails = chord_squared.simd_lt(zero);
    let mut high = greater::<S>(chord_squared, zero).sqrt();
    let mut low = -high;
    for limit in limits {
        let slope = limit.normal.dot(along);
        let shortfall = limit.violation(foot);
        let crossing = shortfall / slope;
        low = (slope.simd_gt(PARALLEL) & crossing.simd_gt(low)).select(crossing, low);
        high = (slope.simd_lt(-PARALLEL) & crossing.simd_lt(high)).select(crossing, high);
        fails |= slope.abs().simd_le(PARALLEL) & shortfall.simd_gt(zero);
    }
    let aim = target.dot(along);
    let best = if FARTHEST {
        aim.simd_gt(zero).select(high, low)
    } else {
        aim.simd_lt(low).select(low, aim.simd_gt(high).select(high, aim))
    };
    (foot + along * best, fails | low.simd_gt(high))
}
