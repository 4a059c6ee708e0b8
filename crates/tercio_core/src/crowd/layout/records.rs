//! An agent packed into two records of eight floats, which turn into SIMD lanes. A *passive* one is never moved.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use crate::crowd::{Agent, Motion};
use crate::map::Grid;

/// How many classes the six bits of an [`Intent`] tell apart.
pub(crate) const CLASSES: usize = 64;
pub(in crate::crowd) const IDLE: u32 = 1 << 31;
pub(in crate::crowd) const LONER: u32 = 1 << 30;
pub(in crate::crowd) const NEIGHBOR_COUNT: u32 = 0xFF;
/// One of these bits is set if the interval is more than a step.
pub(in crate::crowd) const LONG_INTERVAL: u32 = 0xFE00;
pub(in crate::crowd) const PASSIVE: u32 = 1 << 16;
pub(in crate::crowd) const QUEUEING: u32 = 1 << 17;
/// Asleep or retreating, which its neighbours may have to act on.
pub(in crate::crowd) const NOTABLE: u32 = 1 << 29;
pub(in crate::crowd) const SQUAD: u32 = NOTABLE - 1;

/// What neighbours read: x, y, velocity, radius, mobility, then the bits of squad and flags and of the course.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(in crate::crowd) struct Body(pub [f32; 8]);

/// What only the agent reads: preferred velocity, top speed, neighbour distance, horizon, personal space,
/// insistence, then the bits of neighbour count, interval, flags, class and side.
#[derive(Debug, Clone, Copy)]
#[repr(align(32))]
pub(in crate::crowd) struct Intent(pub [f32; 8]);

/// The x and y of a centre, a radius and a mobility. It is an array so that the solver can store it from its lanes.
pub(in crate::crowd) type Disc = [f32; 4];

#[rustfmt::skip]
impl Body {
    #[inline]
    pub fn of(agent: &Agent, passive: bool) -> Self {
        let Agent { position, velocity, radius, mobility, .. } = *agent;
        let flags = bit(NOTABLE, passive | agent.retreating) | bit(LONER, agent.loner) | bit(IDLE, agent.idle);
        let squad = f32::from_bits(agent.squad & SQUAD | flags);
        Self([position.x, position.y, velocity.x, velocity.y, radius, mobility, squad, course_bits(agent.course)])
    }
    #[inline]
    pub fn with(&self, motion: &Motion) -> Self {
        let Motion { position, velocity, course, squad, .. } = *motion;
        let [.., radius, mobility, flags, _] = self.0;
        let squad = f32::from_bits(squad & SQUAD | flags.to_bits() & !SQUAD);
        Self([position.x, position.y, velocity.x, velocity.y, radius, mobility, squad, course_bits(course)])
    }
    pub fn position(&self) -> Vec2 { Vec2::new(self.0[0], self.0[1]) }
    pub fn velocity(&self) -> Vec2 { Vec2::new(self.0[2], self.0[3]) }
    pub fn radius(&self) -> f32 { self.0[4] }
    pub fn mobility(&self) -> f32 { self.0[5] }
    pub fn squad(&self) -> u32 { self.0[6].to_bits() & SQUAD }
    pub fn has(&self, flag: u32) -> bool { self.0[6].to_bits() & flag != 0 }
}

#[rustfmt::skip]
impl Intent {
    #[inline]
    pub fn of(agent: &Agent, passive: bool) -> Self {
        let counts = u32::from(agent.max_neighbors) | u32::from(agent.interval) << 8;
        let kinds = u32::from(agent.team) << 24 | u32::from(agent.class) << 18;
        let flags = f32::from_bits(counts | kinds | bit(PASSIVE, passive) | bit(QUEUEING, agent.queueing));
        let Agent { preferred, max_speed, neighbor_distance, time_horizon, personal_space, insistence, .. } = *agent;
        Self([preferred.x, preferred.y, max_speed, neighbor_distance, time_horizon, personal_space, insistence, flags])
    }
    #[inline]
    pub fn with(&self, motion: &Motion) -> Self {
        let Motion { preferred, max_speed, insistence, .. } = *motion;
        let [.., neighbor_distance, time_horizon, personal_space, _, flags] = self.0;
        Self([preferred.x, preferred.y, max_speed, neighbor_distance, time_horizon, personal_space, insistence, flags])
    }
    pub fn preferred(&self) -> Vec2 { Vec2::new(self.0[0], self.0[1]) }
    pub fn max_speed(&self) -> f32 { self.0[2] }
    pub fn neighbor_distance(&self) -> f32 { self.0[3] }
    pub fn max_neighbors(&self) -> u8 { self.0[7].to_bits() as u8 }
    pub fn interval(&self) -> u8 { ((self.0[7].to_bits() >> 8) as u8).max(1) }
    pub fn team(&self) -> u8 { (self.0[7].to_bits() >> 24) as u8 }
    /// Its own of some grids. They go by class unless there is only one, and by team too if there are more than classes.
    pub fn walls<'a>(&self, grids: &[&'a Grid]) -> &'a Grid {
        let team_and_class = (self.0[7].to_bits() >> 18) as usize;
        let index = if grids.len() > CLASSES { team_and_class } else { team_and_class % CLASSES };
        grids[index.min(grids.len() - 1)]
    }
    /// Sleepers and padding are never moved.
    pub fn is_passive(&self) -> bool { self.0[7].to_bits() & PASSIVE != 0 }
}

#[inline]
fn course_bits([east, south]: [i16; 2]) -> f32 {
    f32::from_bits(u32::from(east as u16) | u32::from(south as u16) << 16)
}

#[inline]
fn bit(flag: u32, is_set: bool) -> u32 {
    flag * u32::from(is_set)
}
