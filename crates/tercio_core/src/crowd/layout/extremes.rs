//! The extremes of a crowd, which decide how much work a step needs.

use crate::crowd::Agent;
use crate::math;

#[derive(Debug, Clone, Copy)]
pub(in crate::crowd) struct Extremes {
    pub most_neighbors: u8,
    pub least_radius: f32,
    pub greatest_radius: f32,
    pub greatest_speed: f32,
    pub least_mobility: f32,
    pub any_side: bool,
}

impl Default for Extremes {
    /// Those of nobody.
    fn default() -> Self {
        Self {
            most_neighbors: 0,
            least_radius: f32::MAX,
            greatest_radius: 0.0,
            greatest_speed: 0.0,
            least_mobility: f32::MAX,
            any_side: false,
        }
    }
}

impl Extremes {
    #[inline(always)]
    pub fn add(&mut self, agent: &Agent) {
        *self = self.with(Self::of(agent));
    }

    #[inline(always)]
    fn of(agent: &Agent) -> Self {
        Self {
            most_neighbors: agent.max_neighbors,
            least_radius: agent.radius,
            greatest_radius: agent.radius,
            greatest_speed: agent.max_speed,
            least_mobility: agent.mobility,
            any_side: agent.team > 0,
        }
    }

    #[inline(always)]
    pub fn with(self, other: Self) -> Self {
        Self {
            most_neighbors: self.most_neighbors.max(other.most_neighbors),
            least_radius: math::lesser(self.least_radius, other.least_radius),
            greatest_radius: math::greater(self.greatest_radius, other.greatest_radius),
            greatest_speed: math::greater(self.greatest_speed, other.greatest_speed),
            least_mobility: math::lesser(self.least_mobility, other.least_mobility),
            any_side: self.any_side | other.any_side,
        }
    }
}
