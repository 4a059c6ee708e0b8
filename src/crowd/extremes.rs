//! The extremes of a crowd, which decide how much work a step needs.

use super::Agent;
use super::agent::is_unstoppable;

#[derive(Debug, Clone, Copy)]
pub(super) struct Extremes {
    pub most_neighbors: u8,
    pub least_radius: f32,
    pub greatest_radius: f32,
    pub greatest_speed: f32,
    pub least_mobility: f32,
    pub any_unstoppable: bool,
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
            any_unstoppable: false,
            any_side: false,
        }
    }
}

impl Extremes {
    #[inline(always)]
    pub fn add(&mut self, agent: &Agent) {
        // Nearly every agent is within those before it, and comparing costs less than storing.
        let is_within = agent.max_neighbors <= self.most_neighbors
            && agent.radius >= self.least_radius
            && agent.radius <= self.greatest_radius
            && agent.max_speed <= self.greatest_speed
            && agent.mobility >= self.least_mobility
            && !is_unstoppable(agent.mobility, agent.velocity)
            && (agent.side == 0 || self.any_side);
        if !is_within {
            std::hint::cold_path();
            *self = self.with(Self::of(agent));
        }
    }

    #[inline(always)]
    fn of(agent: &Agent) -> Self {
        Self {
            most_neighbors: agent.max_neighbors,
            least_radius: agent.radius,
            greatest_radius: agent.radius,
            greatest_speed: agent.max_speed,
            least_mobility: agent.mobility,
            any_unstoppable: is_unstoppable(agent.mobility, agent.velocity),
            any_side: agent.side > 0,
        }
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            most_neighbors: self.most_neighbors.max(other.most_neighbors),
            least_radius: self.least_radius.min(other.least_radius),
            greatest_radius: self.greatest_radius.max(other.greatest_radius),
            greatest_speed: self.greatest_speed.max(other.greatest_speed),
            least_mobility: self.least_mobility.min(other.least_mobility),
            any_unstoppable: self.any_unstoppable | other.any_unstoppable,
            any_side: self.any_side | other.any_side,
        }
    }
}
