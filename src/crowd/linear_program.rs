//! ORCA's linear program under masks. [`reference`](super::reference) has the same steps for one agent.

use fearless_simd::prelude::*;

use super::simd::{Vec2s, greater};

/// Planes that cross at less than this sine count as parallel.
pub(super) const PARALLEL: f32 = 1e-5;
/// The offset of a plane that every velocity satisfies.
const SLACK: f32 = -1e6;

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
        let slack = Self::slack(self.offset.token());
        Self {
            normal: Vec2s::select(lanes, self.normal, slack.normal),
            offset: lanes.select(self.offset, slack.offset),
        }
    }

    #[inline(always)]
    fn violation(&self, velocity: Vec2s<S>) -> S::f32s {
        self.offset - self.normal.dot(velocity)
    }
}

/// The allowed velocity nearest to `preferred`. If there is none, the one that keeps to the first `hard` planes
/// and violates the rest least. `scratch` is as long as `planes`.
#[inline(always)]
pub(super) fn solve<S: Simd>(
    planes: &[Plane<S>],
    hard: usize,
    preferred: Vec2s<S>,
    max_speed: S::f32s,
    scratch: &mut [Plane<S>],
) -> Vec2s<S> {
    let simd = max_speed.token();
    let speed = preferred.dot(preferred).sqrt();
    let start = Vec2s::select(speed.simd_gt(max_speed), preferred * (max_speed / speed), preferred);
    let (mut velocity, feasible) =
        optimise::<S, false>(planes, preferred, start, max_speed, S::mask32s::splat(simd, true));
    if feasible.all_true() {
        return velocity;
    }
    scratch[..hard].copy_from_slice(&planes[..hard]);
    let mut worst = S::f32s::splat(simd, 0.0);
    for (i, plane) in planes.iter().enumerate().skip(hard) {
        let lanes = !feasible & plane.violation(velocity).simd_gt(worst);
        if !lanes.any_true() {
            continue;
        }
        for (bisector, earlier) in scratch[hard..i].iter_mut().zip(&planes[hard..i]) {
            let normal = earlier.normal - plane.normal;
            let length = normal.dot(normal).sqrt();
            let scale = S::f32s::splat(simd, 1.0) / length;
            *bisector = Plane { normal: normal * scale, offset: (earlier.offset - plane.offset) * scale }
                .only_in(length.simd_gt(PARALLEL));
        }
        let (best, found) =
            optimise::<S, true>(&scratch[..i], plane.normal, plane.normal * max_speed, max_speed, lanes);
        velocity = Vec2s::select(found, best, velocity);
        worst = lanes.select(plane.violation(velocity), worst);
    }
    velocity
}

/// Adds planes one at a time, moving the optimum onto each that it violates. Also returns the lanes that stayed
/// feasible. With `FARTHEST`, `target` is a direction to go as far as possible in.
#[inline(always)]
fn optimise<S: Simd, const FARTHEST: bool>(
    planes: &[Plane<S>],
    target: Vec2s<S>,
    mut velocity: Vec2s<S>,
    max_speed: S::f32s,
    mut feasible: S::mask32s,
) -> (Vec2s<S>, S::mask32s) {
    let zero = S::f32s::splat(max_speed.token(), 0.0);
    for (i, plane) in planes.iter().enumerate() {
        let violated = feasible & plane.violation(velocity).simd_gt(zero);
        if !violated.any_true() {
            continue;
        }
        let (foot, along) = (plane.normal * plane.offset, plane.normal.perp());
        let chord_squared = max_speed * max_speed - plane.offset * plane.offset;
        let mut fails = chord_squared.simd_lt(zero);
        let mut high = greater::<S>(chord_squared, zero).sqrt();
        let mut low = -high;
        for earlier in &planes[..i] {
            let (slope, shortfall) = (earlier.normal.dot(along), earlier.violation(foot));
            let crossing = shortfall / slope;
            low = (slope.simd_gt(PARALLEL) & crossing.simd_gt(low)).select(crossing, low);
            high = (slope.simd_lt(-PARALLEL) & crossing.simd_lt(high)).select(crossing, high);
            fails |= slope.abs().simd_le(PARALLEL) & shortfall.simd_gt(zero);
        }
        fails |= low.simd_gt(high);
        let aim = target.dot(along);
        let best = if FARTHEST {
            aim.simd_gt(zero).select(high, low)
        } else {
            aim.simd_lt(low).select(low, aim.simd_gt(high).select(high, aim))
        };
        velocity = Vec2s::select(violated & !fails, foot + along * best, velocity);
        feasible &= !(violated & fails);
    }
    (velocity, feasible)
}
