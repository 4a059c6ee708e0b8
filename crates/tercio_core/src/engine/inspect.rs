//! Why units do what they do, for a game's overlays.

use glam::IVec2;

use super::movement::agent_of;
use super::state::{State, UnitView};
use crate::crowd::Agent;
use crate::path::FlowField;

/// A look into the D* Lite search that a formation finds its way by.
#[derive(Debug, Clone, Copy)]
pub struct SearchView<'a>(&'a FlowField);

impl<'a> SearchView<'a> {
    /// The metres from a cell to the goal, and whether it is on the open list. `None` if the search has not got there.
    pub fn at(self, cell: IVec2) -> Option<(f32, bool)> {
        self.0.inspect(cell)
    }

    /// The cells that its last repair changed.
    pub fn repaired(self) -> &'a [IVec2] {
        self.0.touched()
    }
}

impl State {
    /// The search of a unit's formation, or with no unit that of any formation. `None` if there has been no need for one.
    pub fn search(&self, unit: Option<UnitView>) -> Option<SearchView<'_>> {
        let chosen = unit.map(|unit| unit.assignment.march());
        let marches = self.traffic.marches.iter().filter(|&(&id, _)| chosen.is_none_or(|chosen| chosen == id));
        marches.map(|(_, march)| &*march.search).find(|search| search.inspect(search.hub()).is_some()).map(SearchView)
    }

    /// A unit as the crowd sees it.
    pub fn agent(&self, unit: UnitView) -> Agent {
        agent_of(self, unit)
    }

    /// Whether a unit is at rest and out of the crowd's step, until something disturbs it.
    pub fn is_asleep(&self, unit: UnitView) -> bool {
        self.units.sleep.is_asleep(unit.row)
    }
}
