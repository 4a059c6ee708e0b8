//! What the crowd knows about one disc, and the constants that the kernel and the reference share.

use glam::Vec2;

/// The length of one step, and of one tick of the simulation.
pub const STEP_SECONDS: f32 = 1.0 / 30.0;
/// The most agents in one crowd.
pub const MAX_AGENTS: usize = 1_000_000;
/// The ceiling on [`Agent::max_neighbors`].
pub const MAX_NEIGHBORS: u8 = 16;

/// Pushes included, no agent moves faster than this share of its top speed.
const MAX_OVERSPEED: f32 = 1.2;
/// Shares of the time horizon. Short ones let a formation pack tightly and let others walk up to a bystander.
pub(super) const MATE_HORIZON_SHARE: f32 = 0.25;
pub(super) const IDLE_HORIZON_SHARE: f32 = 0.3;
pub(super) const WALL_HORIZON_SECONDS: f32 = 0.15;
/// An agent whose share of the avoiding is less than this keeps its course.
pub(crate) const NEGLIGIBLE_SHARE: f32 = 0.01;
/// Discs that overlap count as just this far apart: they come no closer, and the contact phase parts them.
pub(super) const TOUCHING: f32 = 0.999;
/// A course's two components are stored as 16-bit multiples of this.
pub(super) const COURSE_UNIT: f32 = 1.0 / 32_000.0;

/// Of two agents that go the same way, the one behind does this many times as much of the avoiding.
pub(super) const FOLLOWER_SHARE: f32 = 200.0;
/// That holds between agents whose mobilities are within this ratio, which is less than a step of priority.
pub(super) const EQUAL_RATIO: f32 = 1.4;
/// The cosine between two courses above which they go the same way, or cross.
pub(super) const SAME_WAY: f32 = -0.7;

/// The most metres that an agent moves in a step.
#[inline]
pub(super) fn longest_step(max_speed: f32) -> f32 {
    max_speed * (MAX_OVERSPEED * STEP_SECONDS)
}

#[inline]
pub(super) fn is_unstoppable(mobility: f32, velocity: Vec2) -> bool {
    mobility < NEGLIGIBLE_SHARE && velocity != Vec2::ZERO
}

/// One disc in a [`Crowd`](crate::crowd::Crowd). Lengths are metres and times are seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    /// Unique in the crowd. It breaks every tie.
    pub id: u32,
    /// The disc's centre.
    pub position: Vec2,
    /// How it moved in the last step.
    pub velocity: Vec2,
    /// The velocity that it would take if it were alone.
    pub preferred: Vec2,
    /// The disc's radius.
    pub radius: f32,
    /// Its top speed. Pushes can add a fifth.
    pub max_speed: f32,
    /// How far away it notices others.
    pub neighbor_distance: f32,
    /// How many of the nearest it avoids, up to [`MAX_NEIGHBORS`].
    pub max_neighbors: u8,
    /// How far ahead it avoids strangers.
    pub time_horizon: f32,
    /// The gap that it tries to keep from strangers.
    pub personal_space: f32,
    /// Two agents share avoiding and pushing in proportion to this. At 0 it never gives way.
    pub mobility: f32,
    /// The share of the preferred velocity that is blended back into ORCA's choice, to push through a jam.
    pub insistence: f32,
    /// It solves avoidance once in this many steps, and coasts in between.
    pub interval: u8,
    /// Agents of one squad below 2²⁹ march close together, unless they are loners.
    pub squad: u32,
    /// It treats everyone as a stranger.
    pub loner: bool,
    /// It has nowhere to go, so others walk right up to it.
    pub idle: bool,
    /// Between different teams above 0 mobility does not count: one that moves avoids one that is idle, and never
    /// pushes it.
    pub(crate) team: u8,
    /// Which walls it collides with, where there are several grids of them. It is under 64.
    pub(crate) class: u8,
    /// Shown to its neighbours; the crowd does not read it.
    pub(crate) retreating: bool,
    /// It follows whoever is in front instead of edging past.
    pub(crate) queueing: bool,
    /// Where it is bound before any swerving, or zero if it claims no right of way. See [`Agent::pack_course`].
    pub(crate) course: [i16; 2],
}

impl Agent {
    /// What an empty slot holds: someone too far away to be a neighbour.
    pub(super) const NOBODY: Self = Self::new(0, Vec2::splat(-1e4));

    /// A loner of a soldier's size, standing still.
    pub const fn new(id: u32, position: Vec2) -> Self {
        Self {
            id,
            position,
            velocity: Vec2::ZERO,
            preferred: Vec2::ZERO,
            radius: 0.4,
            max_speed: 4.0,
            neighbor_distance: 5.0,
            max_neighbors: 10,
            time_horizon: 1.0,
            personal_space: 0.0,
            mobility: 1.0,
            insistence: 0.0,
            interval: 1,
            squad: 0,
            loner: true,
            idle: false,
            team: 0,
            class: 0,
            retreating: false,
            queueing: false,
            course: [0; 2],
        }
    }

    #[inline]
    pub(crate) fn pack_course(direction: Vec2) -> [i16; 2] {
        // Floats this great are whole, so the sum's low bits are the rounded number. A cast takes far longer.
        const WHOLE: f32 = (3 << 22) as f32;
        let sums = direction * (1.0 / COURSE_UNIT) + WHOLE;
        [sums.x.to_bits() as i16, sums.y.to_bits() as i16]
    }
}

/// What one agent can see of another.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Neighbor {
    pub id: u32,
    pub position: Vec2,
    pub preferred: Vec2,
    pub radius: f32,
    pub mobility: f32,
    pub squad: u32,
    pub team: u8,
    pub asleep: bool,
    pub retreating: bool,
}

/// What an agent noticed of all its neighbours together. The kernel has them in its lanes anyway.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Surroundings {
    /// How far ahead the nearest stranger is that comes head-on.
    pub oncoming_distance: f32,
    /// Someone close by is asleep or retreating, or it is idle and someone close by is not.
    pub needs_a_look: bool,
}
