//! Sums up each lane's neighbours into its [`Surroundings`], for the steering that comes before the next step.

use fearless_simd::prelude::*;

use super::encounter::{Bodies, Encounter};
use crate::crowd::Surroundings;
use crate::crowd::agent::NEGLIGIBLE_SHARE;
use crate::crowd::lanes::simd::Vec2s;
use crate::crowd::layout::records::{IDLE, NOTABLE};

/// Surroundings change slowly, so they are sensed once in this many steps.
pub(crate) const SENSING_STEPS: u32 = 3;
/// Someone is close within this many metres of an agent's edge, or so many of its radii if that is more.
const CLOSE_GAP: f32 = 1.5;
const CLOSE_RADII: f32 = 3.75;
/// The cosine between two courses below which they are head-on.
const HEAD_ON: f32 = -0.7;

/// One lane's oncoming distance, negated if it needs a look.
pub(in crate::crowd) type Sensed = f32;

pub(in crate::crowd) fn are_due(step: u32) -> bool {
    step.is_multiple_of(SENSING_STEPS)
}

pub(in crate::crowd) fn read(distance: Sensed) -> Surroundings {
    Surroundings { oncoming_distance: distance.abs(), needs_a_look: distance < 0.0 }
}

pub(in crate::crowd) struct Senses<S: Simd> {
    course: Vec2s<S>,
    oncoming: S::f32s,
    needs_a_look: S::mask32s,
}

impl<S: Simd> Senses<S> {
    #[inline(always)]
    pub fn new(simd: S, me: &Bodies<S>) -> Self {
        let oncoming = S::f32s::splat(simd, f32::MAX);
        Self { course: me.course, oncoming, needs_a_look: S::mask32s::splat(simd, false) }
    }

    #[inline(always)]
    pub fn notice(&mut self, me: &Bodies<S>, other: &Encounter<S>, present: S::mask32s) {
        let Encounter { offset, distance_squared, width, .. } = *other;
        let ahead = offset.dot(self.course);
        let aside = self.course.cross(offset);
        let moving = present & (other.squad & IDLE).simd_eq(0);
        let mate = me.is_mate_of(other);
        // Someone already passing on the right is left alone, and the unstoppable swerve only for each other.
        let in_path = ahead.simd_gt(0.0) & (aside + width * 0.5).abs().simd_lt(width);
        let heeded = me.mobility.simd_ge(NEGLIGIBLE_SHARE) | other.mobility.simd_lt(NEGLIGIBLE_SHARE);
        let head_on = moving & !mate & in_path & heeded & other.course.dot(self.course).simd_lt(HEAD_ON);
        self.oncoming = (head_on & ahead.simd_lt(self.oncoming)).select(ahead, self.oncoming);

        let close = width + (me.radius * CLOSE_RADII).max(CLOSE_GAP);
        let notable = (other.squad & NOTABLE | me.squad & !other.squad & IDLE).simd_ne(0);
        self.needs_a_look |= present & notable & distance_squared.simd_lt(close * close);
    }

    #[inline(always)]
    pub fn store(&self, lanes: &mut [Sensed]) {
        let distance = self.needs_a_look.select(-self.oncoming, self.oncoming);
        distance.store_slice(lanes);
    }
}
