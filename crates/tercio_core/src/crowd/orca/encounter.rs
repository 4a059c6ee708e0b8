//! Two agents in each lane: how one sees the other, and who must give way.

use fearless_simd::prelude::*;

use crate::crowd::agent::{COURSE_UNIT, EQUAL_RATIO, FOLLOWER_SHARE, SAME_WAY, STEP_SECONDS};
use crate::crowd::lanes::simd::Vec2s;
use crate::crowd::layout::records::{IDLE, LONER, SQUAD};

/// Agents with a gap under this may touch by the end of the step, even if they are not closing now.
const CONTACT_MARGIN: f32 = 0.06;
/// An agent is squeezed if it overlaps another by this share of their radii.
const SQUEEZE_SHARE: f32 = 0.01;
/// In a queue an agent closes to this many metres behind another, over about this many seconds.
const QUEUE_GAP: f32 = 0.02;
const QUEUE_SECONDS: f32 = 0.45;

/// A [`Body`](crate::crowd::layout::records::Body) in each lane.
#[derive(Clone, Copy)]
pub(in crate::crowd) struct Bodies<S: Simd> {
    pub position: Vec2s<S>,
    pub velocity: Vec2s<S>,
    pub radius: S::f32s,
    pub mobility: S::f32s,
    pub squad: S::u32s,
    pub course: Vec2s<S>,
}

impl<S: Simd> Bodies<S> {
    #[inline(always)]
    pub fn new([x, y, vx, vy, radius, mobility, squad, course]: [S::f32s; 8]) -> Self {
        let [east, south]: [S::i32s; 2] = [(course.to_bits() << 16).bitcast(), course.to_bits().bitcast()];
        Self {
            position: Vec2s { x, y },
            velocity: Vec2s { x: vx, y: vy },
            radius,
            mobility,
            squad: squad.to_bits(),
            course: Vec2s {
                x: east.to_float::<S::f32s>() * (COURSE_UNIT / 65_536.0),
                y: (south >> 16).to_float::<S::f32s>() * COURSE_UNIT,
            },
        }
    }

    #[inline(always)]
    pub fn meet(&self, other: &Self) -> Encounter<S> {
        let offset = other.position - self.position;
        let closing = self.velocity - other.velocity;
        Encounter {
            offset,
            distance_squared: offset.dot(offset),
            closing,
            approach: offset.dot(closing),
            width: self.radius + other.radius,
            mobility: other.mobility,
            squad: other.squad,
            course: other.course,
        }
    }

    /// Positive where the other is in front, and negative where it is behind.
    #[inline(always)]
    fn lead_of(&self, other: &Encounter<S>) -> S::f32s {
        other.offset.dot(self.course + other.course)
    }

    /// How much of the avoiding falls to each lane. Of two equals on the same way, the one in front goes first.
    #[inline(always)]
    pub fn share_against(&self, other: &Encounter<S>) -> S::f32s {
        let lead = self.lead_of(other);
        let alignment = self.course.dot(other.course);
        let same_way = alignment.simd_gt(SAME_WAY) & alignment.simd_ne(0.0) & lead.simd_ne(0.0);
        let equals = other.mobility.simd_gt(self.mobility * (1.0 / EQUAL_RATIO))
            & other.mobility.simd_lt(self.mobility * EQUAL_RATIO);
        let changed = lead.simd_gt(0.0).select(self.mobility * FOLLOWER_SHARE, self.mobility * (1.0 / FOLLOWER_SHARE));
        let mobility = (equals & same_way).select(changed, self.mobility);
        mobility / (mobility + other.mobility)
    }

    /// One that is on the move does all the avoiding of one that is idle. Otherwise they share it.
    #[inline(always)]
    pub fn share_against_enemy(&self, other: &Encounter<S>) -> S::f32s {
        let half = S::f32s::splat(self.radius.token(), 0.5);
        let share = (other.squad & IDLE).simd_ne(0).select(half + half, half);
        (self.squad & IDLE).simd_ne(0).select(share - half, share)
    }

    /// The speed at which each lane can follow another agent who is in its line, or no limit.
    #[inline(always)]
    pub fn following_speed(&self, other: &Encounter<S>) -> S::f32s {
        let aside = self.course.cross(other.offset);
        let half_chord_squared = other.width * other.width - aside * aside;
        let ahead = other.offset.dot(self.course);
        let is_in_line = half_chord_squared.simd_gt(0.0)
            & ahead.simd_gt(0.0)
            & self.lead_of(other).simd_gt(0.0)
            & self.course.dot(other.course).simd_gt(0.0);
        let free = ahead - half_chord_squared.sqrt();
        let speed = (self.velocity - other.closing).dot(self.course) + (free - QUEUE_GAP) * (1.0 / QUEUE_SECONDS);
        is_in_line.select(speed, S::f32s::splat(speed.token(), f32::MAX))
    }

    #[inline(always)]
    pub fn is_mate_of(&self, other: &Encounter<S>) -> S::mask32s {
        // A loner's flag moves to a bit that the other's never has.
        (other.squad & (SQUAD | LONER)).simd_eq(self.squad & SQUAD | (self.squad & LONER) << 1)
    }
}

/// Another agent, as each lane sees it.
#[derive(Clone, Copy)]
pub(in crate::crowd) struct Encounter<S: Simd> {
    pub offset: Vec2s<S>,
    pub distance_squared: S::f32s,
    /// The lane's own velocity less the other's.
    pub closing: Vec2s<S>,
    /// The speed at which they near each other, times their distance.
    pub approach: S::f32s,
    /// The two radii together.
    pub width: S::f32s,
    /// These are the other's own.
    pub mobility: S::f32s,
    pub squad: S::u32s,
    pub course: Vec2s<S>,
}

impl<S: Simd> Encounter<S> {
    #[inline(always)]
    pub fn may_touch(&self) -> S::mask32s {
        let reach = self.width + CONTACT_MARGIN;
        // In one step the squared distance falls by no more than this.
        (self.distance_squared - self.approach.max(0.0) * (2.0 * STEP_SECONDS)).simd_lt(reach * reach)
    }

    #[inline(always)]
    pub fn is_squeezing(&self) -> S::mask32s {
        let least = self.width * (1.0 - SQUEEZE_SHARE);
        self.distance_squared.simd_lt(least * least)
    }
}
