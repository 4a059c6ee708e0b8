//! All the units, as columns with one row for each.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Activity, Assignment, Body, Evictions, GroupIndex, OrderId, PathFollower, Roster, SettingsColumn, Sleep, Steering,
    SteeringColumns, Surroundings, Tracking, Unit, UnitId, Watched,
};
use crate::path::Route;

/// All that a unit has before it gets an order, and all that it keeps while it is out of the game.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct UnitRecord {
    pub group: GroupIndex,
    pub settings: Unit,
    pub body: Body,
}

/// Rows are kept roughly in the crowd's spatial order, so that neighbours are near each other in memory.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct UnitStore {
    pub roster: Roster,
    pub groups: Vec<GroupIndex>,
    pub settings: SettingsColumn,
    pub assignments: Watched<Assignment>,
    pub followers: Watched<PathFollower>,
    pub routes: Vec<Option<Arc<Route>>>,
    pub steering: SteeringColumns,
    pub bodies: Vec<Body>,
    pub surroundings: Vec<Surroundings>,
    pub sleep: Sleep,
    /// The units that are out of the game for now. They have no row.
    pub suspended: BTreeMap<UnitId, UnitRecord>,
}

/// Does the same to every column.
macro_rules! each_column {
    ($store:ident, $column:ident => $work:expr) => {
        each_column!($store, $column => $work; groups, settings, assignments, followers, routes, bodies, surroundings);
        let columns = &mut $store.steering;
        each_column!(columns, $column => $work; steering, tracking);
        let $column = &mut $store.sleep.activities;
        $work;
    };
    ($store:ident, $column:ident => $work:expr; $($name:ident),+) => {
        $(let $column = &mut $store.$name; $work;)+
    };
}

impl UnitStore {
    /// Adds a unit that stands where it is, under an order.
    pub fn push(&mut self, id: UnitId, record: UnitRecord, order: OrderId) {
        self.roster.push(id);
        self.groups.push(record.group);
        self.settings.push(record.settings);
        self.assignments.push(Assignment::standing(order, record.body.position));
        self.followers.push(PathFollower::default());
        self.routes.push(None);
        self.steering.steering.push(Steering::default());
        self.steering.tracking.push(Tracking::new(Evictions::default()));
        self.bodies.push(record.body);
        self.surroundings.push(Surroundings::default());
        self.sleep.activities.push(Activity::Alert);
    }

    /// Makes room for exactly so many more, since doubling a million rows wastes much memory.
    pub fn reserve(&mut self, more: usize) {
        if more > self.roster.len() {
            each_column!(self, column => column.reserve_exact(more));
        }
    }

    pub fn swap_remove(&mut self, row: usize) {
        self.sleep.wake(row, self.roster.id(row));
        self.roster.swap_remove(row);
        each_column!(self, column => column.swap_remove(row));
    }

    /// Takes the old row of each new one. It works in place, since fresh memory is slow to touch.
    pub fn reorder(&mut self, old_rows: &[u32]) {
        fn permute<T>(column: &mut [T], swaps: &[u32]) {
            swaps.iter().enumerate().for_each(|(row, &other)| column.swap(row, other as usize));
        }
        let ((), swaps) = rayon::join(|| self.roster.reorder(old_rows), || swaps_for(old_rows));
        let swaps = &swaps[..];
        rayon::scope(|scope| {
            each_column!(self, column => scope.spawn(move |_| permute(column.as_mut_slice(), swaps)));
        });
        self.settings.compact();
    }

    /// A unit that is in the game or suspended.
    pub fn record(&self, id: UnitId) -> Option<UnitRecord> {
        let of_row =
            |row: usize| UnitRecord { group: self.groups[row], settings: self.settings[row], body: self.bodies[row] };
        self.roster.row(id).map(of_row).or_else(|| self.suspended.get(&id).copied())
    }

    #[inline(always)]
    pub fn view(&self, row: usize) -> UnitView<'_> {
        self.views()(row)
    }

    /// [`UnitStore::view`] for a loop. The columns are cut to one length, so each row is checked only once.
    #[inline(always)]
    pub fn views<'a>(&'a self) -> impl Fn(usize) -> UnitView<'a> + Copy {
        let ids = self.roster.by_row();
        let groups = &self.groups[..ids.len()];
        let bodies = &self.bodies[..ids.len()];
        let assignments = &self.assignments[..ids.len()];
        let followers = &self.followers[..ids.len()];
        let steering = &self.steering[..ids.len()];
        let surroundings = &self.surroundings[..ids.len()];
        #[inline(always)]
        move |row| UnitView {
            id: ids[row],
            row,
            group: groups[row],
            settings: &self.settings[row],
            body: &bodies[row],
            assignment: &assignments[row],
            follower: &followers[row],
            steering: &steering[row],
            surroundings: &surroundings[row],
        }
    }

    pub fn get(&self, id: UnitId) -> Option<UnitView<'_>> {
        self.roster.row(id).map(|row| self.view(row))
    }
}

/// For each row in turn, the row to swap it with, so that each ends up with what was in its old row.
fn swaps_for(old_rows: &[u32]) -> Vec<u32> {
    let mut now_in: Vec<u32> = (0..old_rows.len() as u32).collect();
    let mut came_from = now_in.clone();
    let swap = |(row, &old): (usize, &u32)| {
        let other = now_in[old as usize];
        let displaced = came_from[row];
        came_from[other as usize] = displaced;
        now_in[displaced as usize] = other;
        other
    };
    old_rows.iter().enumerate().map(swap).collect()
}

/// One row of the columns that most readers need.
#[derive(Debug, Clone, Copy)]
pub(crate) struct UnitView<'a> {
    pub id: UnitId,
    pub row: usize,
    pub group: GroupIndex,
    pub settings: &'a Unit,
    pub body: &'a Body,
    pub assignment: &'a Assignment,
    pub follower: &'a PathFollower,
    pub steering: &'a Steering,
    pub surroundings: &'a Surroundings,
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    #[test]
    fn reordering_keeps_each_unit_whole() {
        let mut units = UnitStore::default();
        for number in 0..7 {
            let body = Body::at(Vec2::splat(number as f32), Vec2::X);
            let record = UnitRecord { group: GroupIndex(number), settings: Unit::DEFAULT, body };
            units.push(UnitId(number), record, OrderId(0));
        }
        // Cycles of four, two and one.
        let old_rows = [2, 5, 6, 3, 0, 1, 4];
        units.reorder(&old_rows);
        for (row, number) in old_rows.into_iter().enumerate() {
            let unit = units.get(UnitId(number)).unwrap();
            assert_eq!((unit.row, unit.group.0, unit.body.position.x), (row, number, number as f32));
        }
    }
}
