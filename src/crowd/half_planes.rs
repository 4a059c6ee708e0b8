//! ORCA's half-planes, one agent to a lane. [`reference::between`](super::reference::between) explains the geometry.

use fearless_simd::prelude::*;

use super::agent::{
    COURSE_UNIT, EQUAL_RATIO, FOLLOWER_SHARE, IDLE_HORIZON_SHARE, MATE_HORIZON_SHARE, SAME_WAY, STEP_SECONDS, TOUCHING,
};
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

    /// Positive where the other, who is at `offset`, is in front on the same way, negative where it is behind, and else
    /// zero.
    #[inline(always)]
    fn lead_of(&self, other: &Self, offset: Vec2s<S>) -> S::f32s {
        let lead = offset.dot(self.course + other.course);
        let alignment = self.course.dot(other.course);
        (alignment.simd_gt(SAME_WAY) & alignment.simd_ne(0.0)).select(lead, S::f32s::splat(lead.token(), 0.0))
    }

    /// Each lane's mobility towards another agent. Of two equals, the one in front goes first.
    #[inline(always)]
    pub fn mobility_towards(&self, other: &Self, offset: Vec2s<S>) -> S::f32s {
        let lead = self.lead_of(other, offset);
        let equals =
            self.mobility.simd_lt(other.mobility * EQUAL_RATIO) & other.mobility.simd_lt(self.mobility * EQUAL_RATIO);
        let changed = lead.simd_gt(0.0).select(self.mobility * FOLLOWER_SHARE, self.mobility * (1.0 / FOLLOWER_SHARE));
        (equals & lead.simd_ne(0.0)).select(changed, self.mobility)
    }

    /// One that is on the move does all the avoiding of one that is idle. Otherwise they share it.
    #[inline(always)]
    pub fn share_against_enemy(&self, other: &Self) -> S::f32s {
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
            & self.lead_of(other, offset).simd_gt(0.0)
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
}

/// How each lane's agent looks at others.
#[derive(Clone, Copy)]
pub(super) struct Outlook<S: Simd> {
    pub inverse_horizon: S::f32s,
    pub personal_space: S::f32s,
}

/// Where another agent is and how it moves, as seen from each lane.
#[derive(Clone, Copy)]
pub(super) struct Encounter<S: Simd> {
    pub offset: Vec2s<S>,
    pub distance_squared: S::f32s,
    closing: Vec2s<S>,
    /// The two radii together.
    pub width: S::f32s,
}

impl<S: Simd> Encounter<S> {
    #[inline(always)]
    pub fn new(me: &Bodies<S>, other: &Bodies<S>) -> Self {
        let offset = other.position - me.position;
        let closing = me.velocity - other.velocity;
        Self { offset, distance_squared: offset.dot(offset), closing, width: me.radius + other.radius }
    }

    #[inline(always)]
    pub fn may_touch(&self) -> S::mask32s {
        let reach = self.width + CONTACT_MARGIN;
        let ahead = self.offset - self.closing * S::f32s::splat(reach.token(), STEP_SECONDS);
        self.distance_squared.simd_lt(reach * reach) | ahead.dot(ahead).simd_lt(reach * reach)
    }
}

/// The relative velocities that lead to a collision within the horizon: a cone with a round cap.
#[derive(Clone, Copy)]
pub(super) struct Cone<S: Simd> {
    radius: S::f32s,
    inverse_horizon: S::f32s,
}

impl<S: Simd> Cone<S> {
    #[inline(always)]
    pub fn new(me: &Bodies<S>, outlook: &Outlook<S>, other: &Bodies<S>, encounter: &Encounter<S>) -> Self {
        let mates = me.is_mate_of(other);
        let either_idle = ((me.team | other.team) & IDLE).simd_ne(0);
        let inverse_horizon = outlook.inverse_horizon;
        let towards_stranger = either_idle.select(inverse_horizon * (1.0 / IDLE_HORIZON_SHARE), inverse_horizon);
        let inverse_horizon = mates.select(inverse_horizon * (1.0 / MATE_HORIZON_SHARE), towards_stranger);
        let radius = mates.select(encounter.width, encounter.width + outlook.personal_space);
        Self { radius: lesser::<S>(radius, encounter.distance_squared.sqrt() * TOUCHING), inverse_horizon }
    }

    #[inline(always)]
    pub fn nearest_side(&self, encounter: &Encounter<S>) -> Side<S> {
        let Self { radius, inverse_horizon } = *self;
        let Encounter { offset, distance_squared, closing, .. } = *encounter;
        let from_cap = closing - offset * inverse_horizon;
        let along = from_cap.dot(offset);
        let from_cap_squared = from_cap.dot(from_cap);
        let is_cap = along.simd_lt(0.0) & (along * along).simd_gt(radius * radius * from_cap_squared);
        // One square root and one division serve whichever case each lane is in.
        let length_squared = is_cap.select(from_cap_squared, distance_squared - radius * radius);
        Side { from_cap, is_cap, is_left: offset.perp().dot(from_cap).simd_ge(0.0), length_squared }
    }

    /// The way out of the cone through a side, whose length is `root`.
    #[inline(always)]
    pub fn normal(&self, encounter: &Encounter<S>, side: &Side<S>, root: S::f32s) -> Vec2s<S> {
        let Side { from_cap, is_cap, is_left, .. } = *side;
        let offset = encounter.offset;
        let leg = is_left.select(root, -root);
        let outwards = Vec2s::select(is_cap, from_cap, offset.perp() * leg - offset * self.radius);
        outwards * (S::f32s::splat(root.token(), 1.0) / is_cap.select(root, encounter.distance_squared))
    }

    /// How far the relative velocity must move along the `normal` to leave the cone.
    #[inline(always)]
    pub fn depth(&self, encounter: &Encounter<S>, side: &Side<S>, root: S::f32s, normal: Vec2s<S>) -> S::f32s {
        side.is_cap.select(self.radius * self.inverse_horizon - root, -encounter.closing.dot(normal))
    }
}

/// The part of a cone's outline that is nearest to the relative velocity: its cap or one of its legs.
#[derive(Clone, Copy)]
pub(super) struct Side<S: Simd> {
    from_cap: Vec2s<S>,
    is_cap: S::mask32s,
    is_left: S::mask32s,
    /// That of `from_cap`, or that of a leg.
    pub length_squared: S::f32s,
}
