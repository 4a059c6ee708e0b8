//! What the paths stage reads and writes.

use std::sync::Arc;

use glam::Vec2;

use crate::engine::state::{
    Assignment, Body, Condition, MarchId, Orders, Passage, PathFollower, Roster, SettingsColumn, Sleep, State,
    Steering, Traffic, UnitId, Watched, WorldMap,
};
use crate::path::Route;

/// Search nodes for one tick. It counts nodes, so every machine stops at the same one.
pub(super) const NODES_PER_TICK: usize = 48_000;
/// After walls have cut its way this often, a unit or a formation keeps to its detour even if a way opens again.
pub(super) const MAX_CUTS: u8 = 2;

pub(crate) struct PathsStage<'a> {
    pub followers: &'a mut Watched<PathFollower>,
    /// Those of the [`Watched`] assignments.
    pub assignment_due_ticks: &'a mut [u32],
    pub routes: &'a mut [Option<Arc<Route>>],
    pub passages: &'a mut [Option<Box<Passage>>],
    pub traffic: &'a mut Traffic,
    pub seen: Seen<'a>,
}

/// What it only reads.
#[derive(Clone, Copy)]
pub(crate) struct Seen<'a> {
    pub tick: u32,
    pub map: &'a WorldMap,
    pub orders: &'a Orders,
    pub roster: &'a Roster,
    pub sleep: &'a Sleep,
    pub settings: &'a SettingsColumn,
    pub assignments: &'a [Assignment],
    pub bodies: &'a [Body],
    pub conditions: &'a [Condition],
    pub steering: &'a [Steering],
    pub trades: &'a [[UnitId; 2]],
}

impl<'a> PathsStage<'a> {
    pub fn new(state: &'a mut State) -> Self {
        let (assignments, assignment_due_ticks) = state.units.assignments.watch();
        let seen = Seen {
            tick: state.tick,
            map: &state.map,
            orders: &state.orders,
            roster: &state.units.roster,
            sleep: &state.units.sleep,
            settings: &state.units.settings,
            assignments,
            bodies: &state.units.bodies,
            conditions: &state.units.conditions,
            steering: &state.units.steering,
            trades: &state.trades,
        };
        Self {
            followers: &mut state.units.followers,
            assignment_due_ticks,
            routes: &mut state.units.routes,
            passages: &mut state.units.passages,
            traffic: &mut state.traffic,
            seen,
        }
    }
}

impl<'a> Seen<'a> {
    pub(super) fn members(&self, id: MarchId) -> &'a [UnitId] {
        self.orders[id.order].part(id.part)
    }

    pub(super) fn has_settled(&self, row: usize) -> bool {
        self.steering[row].has_settled(&self.assignments[row])
    }
}

/// The end of the link that the unit in a row is bound for.
#[inline]
pub(super) fn entry_for(seen: &Seen, passages: &[Option<Box<Passage>>], row: usize) -> Option<Vec2> {
    if seen.map.links.is_empty() { None } else { Some(passages[row].as_ref()?.hop?.entry) }
}
