//! A task as the stages read it. This is the only place in the engine that tells all the tasks apart.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Approach, Task};

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Policy {
    /// Its members walk close together and trade places.
    pub mates: bool,
    /// They go no faster than the slowest of them.
    pub keeps_pace: bool,
    /// They stay about where they are, and others find room round them.
    pub stands: bool,
    /// Once they stand they are never pushed.
    pub holds: bool,
    /// Each has a place to end up in, which nobody else may take.
    pub claims_places: bool,
    /// A queued order waits until they are nearly there.
    pub delays_queue: bool,
    /// The game is told when they arrive, or cannot.
    pub announces: bool,
    /// It goes on until another replaces it.
    pub is_endless: bool,
    /// Their target is a friend. They make way for it, and so for anyone, even if they do not yield otherwise.
    pub escorts: bool,
    /// They walk this way, at this share of their speed, and have no place at all.
    pub drive: Option<Vec2>,
    /// Their places are round a target. They claim them only while it stands still.
    pub approach: Option<Approach>,
}

impl Policy {
    pub fn of(task: &Task) -> Self {
        let none = Self::default();
        let travels = Self { claims_places: true, delays_queue: true, ..none };
        let stands = Self { claims_places: true, stands: true, ..none };
        match task {
            Task::Move(plan) => Self { mates: true, keeps_pace: !plan.own_pace, announces: true, ..travels },
            Task::Patrol(plan, _) => Self { mates: true, keeps_pace: !plan.own_pace, is_endless: true, ..travels },
            Task::Targets(_) => Self { announces: true, ..travels },
            Task::Stop => Self { mates: true, ..stands },
            Task::Hold => Self { holds: true, ..stands },
            Task::Approach(approach) => Self { approach: Some(*approach), mates: true, delays_queue: true, ..none },
            Task::Wander { .. } => Self { is_endless: true, ..none },
            Task::Drive(direction) => Self { drive: Some(direction.clamp_length_max(1.0)), is_endless: true, ..none },
        }
    }
}
