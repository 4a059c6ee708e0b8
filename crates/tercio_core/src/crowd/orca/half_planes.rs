//! ORCA's half-planes, one agent to a lane. [`reference::between`](super::reference::between) explains the geometry.

use fearless_simd::prelude::*;

use super::encounter::{Bodies, Encounter};
use crate::crowd::agent::{IDLE_HORIZON_SHARE, MATE_HORIZON_SHARE, TOUCHING};
use crate::crowd::lanes::simd::Vec2s;
use crate::crowd::layout::records::IDLE;

/// So many square metres a second tip a meeting that is dead ahead to the right.
const TIE_BREAK: f32 = 1e-7;

/// How each lane's agent looks at others.
#[derive(Clone, Copy)]
pub(in crate::crowd) struct Outlook<S: Simd> {
    pub inverse_horizon: S::f32s,
    pub personal_space: S::f32s,
}

/// The relative velocities that lead to a collision within the horizon: a cone with a round cap.
#[derive(Clone, Copy)]
pub(in crate::crowd) struct Cone<S: Simd> {
    radius: S::f32s,
    inverse_horizon: S::f32s,
}

impl<S: Simd> Cone<S> {
    #[inline(always)]
    pub fn new(me: &Bodies<S>, outlook: &Outlook<S>, other: &Encounter<S>) -> Self {
        let mates = me.is_mate_of(other);
        let either_idle = ((me.squad | other.squad) & IDLE).simd_ne(0);
        let inverse_horizon = outlook.inverse_horizon;
        let towards_stranger = either_idle.select(inverse_horizon * (1.0 / IDLE_HORIZON_SHARE), inverse_horizon);
        let inverse_horizon = mates.select(inverse_horizon * (1.0 / MATE_HORIZON_SHARE), towards_stranger);
        let space = mates.select(S::f32s::splat(other.width.token(), 0.0), outlook.personal_space);
        Self { radius: (other.width + space).min(other.distance_squared.sqrt() * TOUCHING), inverse_horizon }
    }

    /// The shortest way out of the cone for the relative velocity. It is of any length, and zero if there is none.
    ///
    /// It leads straight out from the cap's centre, but never turns further from the other agent than a leg's normal.
    /// So one `max` does for the two cases of the reference.
    #[inline(always)]
    pub fn way_out(&self, other: &Encounter<S>) -> Vec2s<S> {
        let Encounter { offset, distance_squared, closing, approach, .. } = *other;
        let leg = (distance_squared - self.radius * self.radius).sqrt();
        let back = distance_squared * self.inverse_horizon - approach;
        let aside = offset.cross(closing) + TIE_BREAK;
        let back = (back * leg).max(aside.abs() * self.radius);
        offset.perp() * (aside * leg) - offset * back
    }

    /// How far the relative velocity must move along the unit `normal` of that way to leave the cone.
    #[inline(always)]
    pub fn depth(&self, other: &Encounter<S>, normal: Vec2s<S>) -> S::f32s {
        (self.radius + normal.dot(other.offset)) * self.inverse_horizon - normal.dot(other.closing)
    }
}
