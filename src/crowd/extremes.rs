//! The extremes of a crowd, which decide how much work a step needs.

use super::agent::{NEGLIGIBLE_SHARE, is_unstoppable};
use super::records::Packed;

#[derive(Debug, Clone, Copy)]
pub(super) struct Extremes {
    pub most_neighbors: u8,
    pub least_radius: f32,
    pub greatest_radius: f32,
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
            any_unstoppable: false,
            any_side: false,
        }
    }
}

impl Extremes {
    #[inline]
    pub fn of(agents: &[Packed]) -> Self {
        // Unlike `min`, this is one instruction.
        let lesser = |a: f32, b: f32| if a < b { a } else { b };
        let mut found = Self::default();
        let mut least_mobility = f32::MAX;
        let mut sides = 0;
        for Packed { body, intent } in agents {
            found.most_neighbors = found.most_neighbors.max(intent.max_neighbors());
            found.least_radius = lesser(body.radius(), found.least_radius);
            if body.radius() > found.greatest_radius {
                found.greatest_radius = body.radius();
            }
            least_mobility = lesser(body.mobility(), least_mobility);
            sides |= intent.side();
        }
        found.any_side = sides > 0;
        found.any_unstoppable = least_mobility < NEGLIGIBLE_SHARE
            && agents.iter().any(|Packed { body, .. }| is_unstoppable(body.mobility(), body.velocity()));
        found
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            most_neighbors: self.most_neighbors.max(other.most_neighbors),
            least_radius: self.least_radius.min(other.least_radius),
            greatest_radius: self.greatest_radius.max(other.greatest_radius),
            any_unstoppable: self.any_unstoppable | other.any_unstoppable,
            any_side: self.any_side | other.any_side,
        }
    }
}
