//! ORCA's half-planes, one agent to a lane. [`reference::between`](super::reference::between) explains the geometry.

use fearless_simd::prelude::*;

use super::agent::{COURSE_UNIT, IDLE_HORIZON_SHARE, MATE_HORIZON_SHARE, NEGLIGIBLE_SHARE, STEP_SECONDS, TOUCHING};
use super::linear_program::Plane;
use super::records::{IDLE, LONER, TEAM};
use super::simd::{Vec2s, lesser};

/// Agents with a gap under this may touch by the end of the step, even if they are not closing now.
const CONTACT_MARGIN: f32 = 0.06;

/// A [`Body`](super::records::Body) in each lane.
#[derive(Clone, Copy)]
pub(super) struct Bodies<S: Simd> {
    pub position: Vec2s<S>,
    pub velocity: Vec2s<S>,
    pub radius: S::f32s,
    pub mobility: S::f32s,
    pub team: S::u32s,
    course: S::u32s,
}

impl<S: Simd> Bodies<S> {
    #[inline(always)]
    pub fn new([x, y, vx, vy, radius, mobility, team, course]: [S::f32s; 8]) -> Self {
        Self {
            position: Vec2s { x, y },
            velocity: Vec2s { x: vx, y: vy },
            radius,
            mobility,
            team: team.to_bits(),
            course: course.to_bits(),
        }
    }

    #[inline(always)]
    pub fn course(&self) -> Vec2s<S> {
        let [x, y]: [S::i32s; 2] = [(self.course << 16).bitcast(), self.course.bitcast()];
        Vec2s { x: (x >> 16).to_float::<S::f32s>() * COURSE_UNIT, y: (y >> 16).to_float::<S::f32s>() * COURSE_UNIT }
    }

    #[inline(always)]
    pub fn is_mate_of(&self, other: &Self) -> S::mask32s {
        ((self.team ^ other.team) & TEAM | (self.team | other.team) & LONER).simd_eq(0)
    }

    #[inline(always)]
    pub fn may_touch(&self, other: &Self) -> S::mask32s {
        let (offset, closing) = (other.position - self.position, self.velocity - other.velocity);
        let reach = self.radius + other.radius + CONTACT_MARGIN;
        let ahead = offset - closing * S::f32s::splat(reach.token(), STEP_SECONDS);
        lesser::<S>(offset.dot(offset), ahead.dot(ahead)).simd_lt(reach * reach)
    }
}

/// How each lane's agent looks at others.
pub(super) struct Outlook<S: Simd> {
    pub inverse_horizon: S::f32s,
    pub personal_space: S::f32s,
}

/// The velocities that keep `me` clear of `other`, in the lanes that `heeded` marks.
#[inline(always)]
pub(super) fn between<S: Simd>(
    me: &Bodies<S>,
    outlook: &Outlook<S>,
    other: &Bodies<S>,
    heeded: S::mask32s,
) -> Plane<S> {
    let simd = me.radius.token();
    let (offset, closing) = (other.position - me.position, me.velocity - other.velocity);
    let distance_squared = offset.dot(offset);
    let mates = me.is_mate_of(other);
    let either_idle = ((me.team | other.team) & IDLE).simd_ne(0);
    let inverse_horizon = outlook.inverse_horizon;
    let towards_stranger = either_idle.select(inverse_horizon * (1.0 / IDLE_HORIZON_SHARE), inverse_horizon);
    let inverse_horizon = mates.select(inverse_horizon * (1.0 / MATE_HORIZON_SHARE), towards_stranger);
    let bodies = me.radius + other.radius;
    let radius = lesser::<S>(mates.select(bodies, bodies + outlook.personal_space), distance_squared.sqrt() * TOUCHING);

    let from_cap = closing - offset * inverse_horizon;
    let (along, from_cap_squared) = (from_cap.dot(offset), from_cap.dot(from_cap));
    let on_cap = along.simd_lt(0.0) & (along * along).simd_gt(radius * radius * from_cap_squared);
    // One square root and one division serve whichever case each lane is in.
    let root = on_cap.select(from_cap_squared, distance_squared - radius * radius).sqrt();
    let leg = offset.perp().dot(from_cap).simd_gt(0.0).select(root, -root);
    let outwards = Vec2s::select(on_cap, from_cap, offset.perp() * leg - offset * radius);
    let normal = outwards * (S::f32s::splat(simd, 1.0) / on_cap.select(root, distance_squared));
    let depth = on_cap.select(radius * inverse_horizon - root, -closing.dot(normal));

    let share = me.mobility / (me.mobility + other.mobility);
    let applies = heeded & share.simd_ge(NEGLIGIBLE_SHARE) & distance_squared.simd_gt(1e-8);
    Plane { normal, offset: normal.dot(me.velocity) + share * depth }.only_in(applies)
}
