//! ORCA's half-planes, one agent to a lane. [`reference::between`](super::reference::between) explains the geometry.

use fearless_simd::prelude::*;

use super::agent::{
    COURSE_UNIT, EQUAL_RATIO, FOLLOWER_SHARE, IDLE_HORIZON_SHARE, MATE_HORIZON_SHARE, NEGLIGIBLE_SHARE, SAME_WAY,
    STEP_SECONDS, TOUCHING,
};
use super::linear_program::Plane;
use super::records::{IDLE, LONER, TEAM};
use super::simd::{Vec2s, lesser};

/// Agents with a gap under this may touch by the end of the step, even if they are not closing now.
const CONTACT_MARGIN: f32 = 0.06;
/// An agent is squeezed if it overlaps another by this share of their radii.
const SQUEEZE_SHARE: f32 = 0.01;
/// In a queue an agent closes to this many metres behind another, over about this many seconds.
const QUEUE_GAP: f32 = 0.02;
const QUEUE_SECONDS: f32 = 0.45;

/// A [`Body`](super::records::Body) in each lane.
#[derive(Clone, Copy)]
pub(super) struct Bodies<S: Simd> {
    pub position: Vec2s<S>,
    pub velocity: Vec2s<S>,
    pub radius: S::f32s,
    pub mobility: S::f32s,
    pub team: S::u32s,
    pub course: Vec2s<S>,
}

impl<S: Simd> Bodies<S> {
    #[inline(always)]
    pub fn new([x, y, vx, vy, radius, mobility, team, course]: [S::f32s; 8]) -> Self {
        let [east, south]: [S::i32s; 2] = [(course.to_bits() << 16).bitcast(), course.to_bits().bitcast()];
        Self {
            position: Vec2s { x, y },
            velocity: Vec2s { x: vx, y: vy },
            radius,
            mobility,
            team: team.to_bits(),
            course: Vec2s {
                x: (east >> 16).to_float::<S::f32s>() * COURSE_UNIT,
                y: (south >> 16).to_float::<S::f32s>() * COURSE_UNIT,
            },
        }
    }

    /// Positive where the other is in front on the same way, negative where it is behind, and else zero.
    #[inline(always)]
    fn lead_of(&self, other: &Self) -> S::f32s {
        let lead = (other.position - self.position).dot(self.course + other.course);
        let alignment = self.course.dot(other.course);
        (alignment.simd_gt(SAME_WAY) & alignment.simd_ne(0.0)).select(lead, S::f32s::splat(lead.token(), 0.0))
    }

    /// Each lane's mobility towards another agent. Of two equals, the one in front goes first.
    #[inline(always)]
    fn mobility_towards(&self, other: &Self) -> S::f32s {
        let lead = self.lead_of(other);
        let equals =
            self.mobility.simd_lt(other.mobility * EQUAL_RATIO) & other.mobility.simd_lt(self.mobility * EQUAL_RATIO);
        let changed = lead.simd_gt(0.0).select(self.mobility * FOLLOWER_SHARE, self.mobility * (1.0 / FOLLOWER_SHARE));
        (equals & lead.simd_ne(0.0)).select(changed, self.mobility)
    }

    /// One that is on the move does all the avoiding of one that is idle. Otherwise they share it.
    #[inline(always)]
    fn share_against_enemy(&self, other: &Self) -> S::f32s {
        let half = S::f32s::splat(self.radius.token(), 0.5);
        let share = (other.team & IDLE).simd_ne(0).select(half + half, half);
        (self.team & IDLE).simd_ne(0).select(share - half, share)
    }

    /// The speed at which each lane can follow another agent who is in its line, or no limit.
    #[inline(always)]
    pub fn following_speed(&self, other: &Self) -> S::f32s {
        let offset = other.position - self.position;
        let width = self.radius + other.radius;
        let aside = offset.dot(self.course.perp());
        let half_chord_squared = width * width - aside * aside;
        let ahead = offset.dot(self.course);
        let is_in_line = half_chord_squared.simd_gt(0.0)
            & ahead.simd_gt(0.0)
            & self.lead_of(other).simd_gt(0.0)
            & self.course.dot(other.course).simd_gt(0.0);
        let free = ahead - half_chord_squared.sqrt();
        let speed = other.velocity.dot(self.course) + (free - QUEUE_GAP) * (1.0 / QUEUE_SECONDS);
        is_in_line.select(speed, S::f32s::splat(speed.token(), f32::MAX))
    }

    #[inline(always)]
    pub fn is_mate_of(&self, other: &Self) -> S::mask32s {
        ((self.team ^ other.team) & TEAM | (self.team | other.team) & LONER).simd_eq(0)
    }

    #[inline(always)]
    pub fn is_squeezed_by(&self, other: &Self) -> S::mask32s {
        let offset = other.position - self.position;
        let least = (self.radius + other.radius) * (1.0 - SQUEEZE_SHARE);
        offset.dot(offset).simd_lt(least * least)
    }

    #[inline(always)]
    pub fn may_touch(&self, other: &Self) -> S::mask32s {
        let offset = other.position - self.position;
        let closing = self.velocity - other.velocity;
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

/// What decides one half-plane.
///
/// A plane is a long chain of roots and divisions. The processor overlaps several such chains only in a short loop, so
/// all of a vector's encounters are collected first.
#[derive(Clone, Copy)]
pub(super) struct Encounter<S: Simd> {
    offset: Vec2s<S>,
    closing: Vec2s<S>,
    radius: S::f32s,
    inverse_horizon: S::f32s,
    /// How much of the avoiding falls to the lane's own agent. It is zero where the other is not heeded.
    share: S::f32s,
}

impl<S: Simd> Encounter<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        let offset = Vec2s { x: zero, y: zero };
        Self { offset, closing: offset, radius: zero, inverse_horizon: zero, share: zero }
    }

    /// `me` meets `other` in the lanes that `heeded` marks. `enemies` marks lanes too.
    #[inline(always)]
    pub fn new(
        me: &Bodies<S>,
        outlook: &Outlook<S>,
        other: &Bodies<S>,
        heeded: S::mask32s,
        enemies: Option<S::mask32s>,
    ) -> Self {
        let offset = other.position - me.position;
        let distance_squared = offset.dot(offset);
        let mates = me.is_mate_of(other);
        let either_idle = ((me.team | other.team) & IDLE).simd_ne(0);
        let inverse_horizon = outlook.inverse_horizon;
        let towards_stranger = either_idle.select(inverse_horizon * (1.0 / IDLE_HORIZON_SHARE), inverse_horizon);
        let inverse_horizon = mates.select(inverse_horizon * (1.0 / MATE_HORIZON_SHARE), towards_stranger);
        let bodies = me.radius + other.radius;
        let radius = mates.select(bodies, bodies + outlook.personal_space);
        let radius = lesser::<S>(radius, distance_squared.sqrt() * TOUCHING);

        let mobility = me.mobility_towards(other);
        let mut share = mobility / (mobility + other.mobility);
        if let Some(enemies) = enemies {
            share = enemies.select(me.share_against_enemy(other), share);
        }
        let share = (heeded & distance_squared.simd_gt(1e-8)).select(share, S::f32s::splat(share.token(), 0.0));
        Self { offset, closing: me.velocity - other.velocity, radius, inverse_horizon, share }
    }

    /// The velocities that keep an agent, which now has `velocity`, clear of the other.
    #[inline(always)]
    pub fn plane(&self, velocity: Vec2s<S>) -> Plane<S> {
        let Self { offset, closing, radius, inverse_horizon, share } = *self;
        let distance_squared = offset.dot(offset);
        let from_cap = closing - offset * inverse_horizon;
        let along = from_cap.dot(offset);
        let from_cap_squared = from_cap.dot(from_cap);
        let on_cap = along.simd_lt(0.0) & (along * along).simd_gt(radius * radius * from_cap_squared);
        // One square root and one division serve whichever case each lane is in.
        let root = on_cap.select(from_cap_squared, distance_squared - radius * radius).sqrt();
        let leg = offset.perp().dot(from_cap).simd_ge(0.0).select(root, -root);
        let outwards = Vec2s::select(on_cap, from_cap, offset.perp() * leg - offset * radius);
        let normal = outwards * (S::f32s::splat(root.token(), 1.0) / on_cap.select(root, distance_squared));
        let depth = on_cap.select(radius * inverse_horizon - root, -closing.dot(normal));
        Plane { normal, offset: normal.dot(velocity) + share * depth }.only_in(share.simd_ge(NEGLIGIBLE_SHARE))
    }
}
