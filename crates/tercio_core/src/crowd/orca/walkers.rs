//! The agents of one vector, and how a chosen velocity moves them.

use fearless_simd::prelude::*;

use super::encounter::Bodies;
use super::half_planes::Outlook;
use crate::crowd::STEP_SECONDS;
use crate::crowd::lanes::simd::{Vec2s, greater};
use crate::crowd::lanes::transpose::gather;
use crate::crowd::layout::records::{LONG_INTERVAL, NEIGHBOR_COUNT, PASSIVE, QUEUEING};
use crate::crowd::layout::slots::Layout;

/// Metres a second squared, unless the agent needs more to reach its top speed in `SECONDS_TO_TOP_SPEED`.
const MAX_ACCELERATION: f32 = 10.0;
const SECONDS_TO_TOP_SPEED: f32 = 0.4;
/// In a queue an agent slows down this many times as hard.
const BRAKING_FACTOR: f32 = 2.0;

/// A body and an [`Intent`](crate::crowd::layout::records::Intent) in each lane.
pub(in crate::crowd) struct Walkers<S: Simd> {
    pub first_slot: usize,
    pub bodies: Bodies<S>,
    pub outlook: Outlook<S>,
    pub preferred: Vec2s<S>,
    pub max_speed: S::f32s,
    pub neighbor_distance: S::f32s,
    pub max_neighbors: S::i32s,
    pub insistence: S::f32s,
    /// The lanes that are neither sleepers nor padding.
    pub active: S::mask32s,
    /// Those that solve avoidance in this step.
    pub due: S::mask32s,
    pub queueing: S::mask32s,
}

impl<S: Simd> Walkers<S> {
    /// Those from a slot on, in the step with a given number.
    #[inline(always)]
    pub fn new(simd: S, layout: &Layout, first_slot: usize, step: u32) -> Self {
        let bodies = &layout.bodies[first_slot..][..S::f32s::LEN];
        let intents = &layout.intents[first_slot..][..S::f32s::LEN];
        let [x, y, max_speed, neighbor_distance, horizon, personal_space, insistence, flags] =
            gather(simd, |lane| &intents[lane].0);
        let flags = flags.to_bits();
        let mut due = S::mask32s::splat(simd, true);
        if (flags & LONG_INTERVAL).simd_ne(0).any_true() {
            // Turns go by row, so a background crowd skips whole vectors.
            let turn = step.wrapping_add(layout.rows.row_of_slot(first_slot) as u32);
            let wait =
                |lane: usize| if intents[lane].is_passive() { 1 } else { turn % u32::from(intents[lane].interval()) };
            due = S::u32s::from_fn(simd, wait).simd_eq(0);
        }
        Self {
            first_slot,
            bodies: Bodies::new(gather(simd, |lane| &bodies[lane].0)),
            outlook: Outlook { inverse_horizon: S::f32s::splat(simd, 1.0) / horizon, personal_space },
            preferred: Vec2s { x, y },
            max_speed,
            neighbor_distance,
            max_neighbors: (flags & NEIGHBOR_COUNT).bitcast(),
            insistence,
            active: (flags & PASSIVE).simd_eq(0),
            due,
            queueing: (flags & QUEUEING).simd_ne(0),
        }
    }

    /// The fields of each lane's [`Disc`](crate::crowd::layout::records::Disc), once insistence and acceleration have had their say.
    #[inline(always)]
    pub fn moved(&self, chosen: Vec2s<S>) -> [S::f32s; 4] {
        let simd = self.max_speed.token();
        let Bodies { position, velocity, radius, mobility, .. } = self.bodies;
        let change = chosen + (self.preferred - chosen) * self.insistence - velocity;
        let acceleration = self.max_speed * (1.0 / SECONDS_TO_TOP_SPEED);
        let limit = greater::<S>(acceleration, S::f32s::splat(simd, MAX_ACCELERATION)) * STEP_SECONDS;
        let brakes = self.queueing & chosen.dot(chosen).simd_lt(velocity.dot(velocity));
        let limit = brakes.select(limit * BRAKING_FACTOR, limit);
        let velocity = velocity + change * (limit / greater::<S>(change.dot(change).sqrt(), limit));
        let moved = Vec2s::select(self.active, position + velocity * S::f32s::splat(simd, STEP_SECONDS), position);
        [moved.x, moved.y, radius, self.active.select(mobility, S::f32s::splat(simd, 0.0))]
    }
}
