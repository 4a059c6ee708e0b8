//! All the units, as columns with one row for each.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{
    Affected, Alertness, Assignment, Bodies, Body, Condition, Driver, GroupIndex, OrderId, Passage, PathFollower,
    RegimentId, Roster, SettingsColumn, Sidestep, Sleep, Steering, Surroundings, Unit, UnitId, UnitView, Watched,
    WorldMap,
};
use crate::map::Hop;
use crate::path::Route;

/// All that a unit has before it gets an order, and all that it keeps while it is out of the game.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UnitRecord {
    /// Its group.
    pub group: GroupIndex,
    /// Its regiment.
    pub regiment: RegimentId,
    /// Its settings.
    pub settings: Unit,
    /// Where it is.
    pub body: Body,
}

/// Rows are kept roughly in the crowd's spatial order, so that neighbours are near each other in memory.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct UnitStore {
    pub roster: Roster,
    pub groups: Vec<GroupIndex>,
    pub regiments: Vec<RegimentId>,
    pub settings: SettingsColumn,
    pub assignments: Watched<Assignment>,
    pub followers: Watched<PathFollower>,
    pub routes: Vec<Option<Arc<Route>>>,
    pub steering: Vec<Steering>,
    pub bodies: Bodies,
    pub surroundings: Vec<Surroundings>,
    pub drivers: Vec<Option<Box<Driver>>>,
    pub passages: Vec<Option<Box<Passage>>>,
    /// It follows from `affected`, through [`UnitStore::take_in_effects`].
    pub conditions: Vec<Condition>,
    pub sleep: Sleep,
    pub affected: Affected,
    /// The units that are out of the game for now. They have no row.
    pub disabled: BTreeMap<UnitId, UnitRecord>,
    /// The units in the game, by their groups' indices. It is built when it is first asked for.
    #[serde(skip)]
    by_group: OnceLock<BTreeMap<u32, Vec<UnitId>>>,
}

/// Does the same to every column.
macro_rules! each_column {
    ($store:ident, $column:ident => $work:expr) => {
        each_column!($store, $column => $work; groups, regiments, settings, assignments, followers, routes);
        each_column!($store, $column => $work; steering, bodies, surroundings, drivers, passages, conditions);
        let $column = &mut $store.sleep.alertness;
        $work;
    };
    ($store:ident, $column:ident => $work:expr; $($name:ident),+) => {
        $(let $column = &mut $store.$name; $work;)+
    };
}

impl UnitStore {
    /// Adds a unit that stands where it is, under an order.
    pub fn push(&mut self, id: UnitId, mut record: UnitRecord, order: OrderId, map: &mut WorldMap) {
        record.body.position = map.clamp(record.body.position);
        map.prepare(&record.settings);
        self.roster.push(id);
        self.groups.push(record.group);
        if let Some(by_group) = self.by_group.get_mut() {
            by_group.entry(record.group.0).or_default().push(id);
        }
        self.regiments.push(record.regiment);
        self.settings.push(record.settings);
        self.assignments.push(Assignment::standing(order, record.body.position));
        self.followers.push(PathFollower::default());
        self.routes.push(None);
        self.steering.push(Steering::default());
        self.bodies.push(record.body);
        self.surroundings.push(Surroundings::default());
        self.drivers.push(None);
        self.passages.push(None);
        self.conditions.push(Condition::NORMAL);
        self.sleep.alertness.push(Alertness::Alert);
    }

    /// Gives a unit other settings.
    pub fn set_settings(&mut self, row: usize, settings: Unit, map: &mut WorldMap) {
        map.prepare(&settings);
        self.settings.set(row, settings);
        self.drivers[row] = None;
        self.passages[row] = None;
        self.bodies.forget_indices();
        self.wake(row);
    }

    /// Lifts a unit and drops it at a point, from where it finds its way afresh.
    pub fn drop_at(&mut self, row: usize, point: Vec2, map: &mut WorldMap) {
        map.prepare(&self.settings[row]);
        self.bodies[row] = Body::at(map.clamp(point), self.bodies[row].heading);
        self.surroundings[row] = Surroundings::default();
        self.set_out_afresh(row);
    }

    /// Has a unit forget its way, and look for another to the same place.
    pub fn set_out_afresh(&mut self, row: usize) {
        let place = self.assignments[row].place;
        self.assignments[row].send_to(place);
        self.followers[row] = PathFollower::default();
        self.routes[row] = None;
        self.drivers[row] = None;
        self.passages[row] = None;
        self.wake(row);
    }

    /// Brings a unit's condition in line with its effects and its ride.
    pub fn take_in_effects(&mut self, row: usize) {
        let condition = self.affected.condition_of(self.roster.id(row));
        if std::mem::replace(&mut self.conditions[row], condition) != condition {
            self.wake(row);
        }
        if condition.is_restrained() {
            self.drivers[row] = None;
        }
    }

    /// The hop that a unit is on its way to.
    #[inline]
    pub fn hop_of(&self, row: usize) -> Option<&Hop> {
        self.passages[row].as_ref()?.hop.as_ref()
    }

    /// Where a unit's walk ends: at its spot, or at the next link on its way there.
    #[inline]
    pub fn end_of_walk(&self, row: usize) -> Vec2 {
        self.hop_of(row).map_or(self.assignments[row].place.spot, |hop| hop.entry)
    }

    /// Has a unit step out of another's way.
    pub fn step_aside(&mut self, row: usize, sidestep: Sidestep) {
        self.surroundings[row].sidestep = sidestep;
        self.wake(row);
    }

    /// For a unit that something outside its own columns disturbs, such as a shove or a new wall.
    pub fn wake(&mut self, row: usize) {
        self.sleep.wake(row, self.roster.id(row));
    }

    /// Makes room for exactly so many more, since doubling a million rows wastes much memory.
    pub fn reserve(&mut self, more: usize) {
        if more > self.roster.len() {
            each_column!(self, column => column.reserve_exact(more));
        }
    }

    pub fn swap_remove(&mut self, row: usize) {
        self.wake(row);
        self.affected.spells.remove(&self.roster.id(row));
        self.affected.rides.remove(&self.roster.id(row));
        self.roster.swap_remove(row);
        self.by_group.take();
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

    /// Whether each column has one row for each unit, and each unit's number leads back to its row.
    pub fn is_whole(&self) -> bool {
        let lengths = [
            self.groups.len(),
            self.regiments.len(),
            self.settings.iter().len(),
            self.assignments.len(),
            self.followers.len(),
            self.routes.len(),
            self.steering.len(),
            self.bodies.len(),
            self.surroundings.len(),
            self.drivers.len(),
            self.passages.len(),
            self.conditions.len(),
            self.sleep.alertness.len(),
        ];
        let mut rows = self.roster.by_row().iter().enumerate();
        lengths.iter().all(|&length| length == self.roster.len())
            && rows.all(|(row, &id)| self.roster.row(id) == Some(row))
    }

    /// A group's units that are in the game, in no set order.
    pub fn in_group(&self, group: GroupIndex) -> &[UnitId] {
        let by_group = self.by_group.get_or_init(|| {
            let mut by_group = BTreeMap::<u32, Vec<UnitId>>::new();
            for (group, &id) in self.groups.iter().zip(self.roster.by_row()) {
                by_group.entry(group.0).or_default().push(id);
            }
            by_group
        });
        by_group.get(&group.0).map_or(&[], Vec::as_slice)
    }

    /// The regiment of a unit that is in the game or disabled, to change it.
    pub fn regiment_mut(&mut self, id: UnitId) -> Option<&mut RegimentId> {
        match self.roster.row(id) {
            Some(row) => Some(&mut self.regiments[row]),
            None => self.disabled.get_mut(&id).map(|record| &mut record.regiment),
        }
    }

    /// A unit that is in the game or disabled.
    pub fn record(&self, id: UnitId) -> Option<UnitRecord> {
        let of_row = |row: usize| UnitRecord {
            group: self.groups[row],
            regiment: self.regiments[row],
            settings: self.settings[row],
            body: self.bodies[row],
        };
        self.roster.row(id).map(of_row).or_else(|| self.disabled.get(&id).copied())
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
        let conditions = &self.conditions[..ids.len()];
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
            condition: &conditions[row],
        }
    }

    #[inline]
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::{Grid, Terrain};

    #[test]
    fn reordering_keeps_each_unit_whole() {
        let mut units = UnitStore::default();
        let grid = Grid::new(8, 8).unwrap();
        let mut map = WorldMap::new(Arc::new(grid.clone()), Arc::new(Terrain::flat(&grid)));
        for number in 0..7 {
            let body = Body::at(Vec2::splat(number as f32), Vec2::X);
            let record =
                UnitRecord { group: GroupIndex(number), regiment: RegimentId(0), settings: Unit::DEFAULT, body };
            units.push(UnitId(number), record, OrderId(0), &mut map);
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
