//! What regiments cost.

use crate::battle::Arm;
use crate::engine::State;
use crate::scenario::model_of;
use crate::sim::Group;

/// The regiments of an arm, as a skirmish has them.
pub(crate) struct Levy {
    pub name: &'static str,
    /// For each man.
    pub points: u32,
    /// The usual size of a regiment.
    pub men: u32,
    pub speed: f32,
    pub virtue: &'static str,
}

impl Levy {
    pub fn of(arm: Arm) -> Self {
        let (name, points, men, speed, virtue) = match arm {
            Arm::Pike => ("pikes", 1, 196, 3.2, "They stop horse from the front. Muskets wear them down."),
            Arm::Shot => ("muskets", 2, 100, 3.4, "They wear down pikes from afar. Horse rides them down."),
            Arm::Horse => ("horse", 4, 49, 7.0, "It rides down muskets, and any flank. The front of pikes stops it."),
        };
        Self { name, points, men, speed, virtue }
    }
}

pub(super) fn arm_of(group: &Group) -> Option<Arm> {
    Arm::ALL.into_iter().find(|&arm| group.model == Some(model_of(arm)))
}

/// The points that a team's army has cost.
pub(crate) fn spent(state: &State, team: u8) -> u32 {
    let own = state.units().filter(|unit| unit.settings.team == team);
    own.filter_map(|unit| arm_of(state.groups().at(unit.group))).map(|arm| Levy::of(arm).points).sum()
}
