//! What the orders stage reads and writes.

use glam::Vec2;

use crate::engine::state::{
    Access, Affected, Assignment, Body, Condition, Driver, Event, GroupIndex, News, OrderId, Orders, PathFollower,
    Place, RegimentId, Roster, Seed, SettingsColumn, Sleep, State, Steering, Traffic, UnitId, Watched, WorldMap,
};
use crate::map::CellRect;

pub(crate) struct OrdersStage<'a> {
    pub orders: &'a mut Orders,
    pub assignments: &'a mut Watched<Assignment>,
    pub map: &'a mut WorldMap,
    /// Only the methods here touch it, and those that write a unit wake it.
    sleep: &'a mut Sleep,
    pub events: &'a mut Vec<Event>,
    pub tick: u32,
    pub seed: Seed,
    pub roster: &'a Roster,
    pub groups: &'a [GroupIndex],
    pub regiments: &'a [RegimentId],
    pub settings: &'a SettingsColumn,
    pub bodies: &'a [Body],
    pub conditions: &'a [Condition],
    pub affected: &'a Affected,
    // What the later stages found in the last tick.
    pub followers: &'a [PathFollower],
    pub traffic: &'a Traffic,
    pub steering: &'a [Steering],
    pub drivers: &'a [Option<Box<Driver>>],
    pub trades: &'a [[UnitId; 2]],
    pub arrivals: &'a [UnitId],
}

impl<'a> OrdersStage<'a> {
    pub fn new(state: &'a mut State, events: &'a mut Vec<Event>) -> Self {
        Self {
            orders: &mut state.orders,
            assignments: &mut state.units.assignments,
            map: &mut state.map,
            sleep: &mut state.units.sleep,
            events,
            tick: state.tick,
            seed: state.seed,
            roster: &state.units.roster,
            groups: &state.units.groups,
            regiments: &state.units.regiments,
            settings: &state.units.settings,
            bodies: &state.units.bodies,
            conditions: &state.units.conditions,
            affected: &state.units.affected,
            followers: &state.units.followers,
            traffic: &state.traffic,
            steering: &state.units.steering,
            drivers: &state.units.drivers,
            trades: &state.trades,
            arrivals: &state.arrivals,
        }
    }

    /// Where a unit's next walk begins: where it is, or at the end of the link that it is on.
    pub(super) fn footing(&self, row: usize) -> Vec2 {
        let ride =
            if self.conditions[row].is_restrained() { self.affected.rides.get(&self.roster.id(row)) } else { None };
        ride.map_or(self.bodies[row].position, |ride| ride.to)
    }

    /// Whether a unit is in a wall, or in a gap that is too narrow for it.
    pub(super) fn is_buried(&self, row: usize) -> bool {
        self.map.view(&self.settings[row]).is_buried_at(self.footing(row))
    }

    /// Wakes a unit and sends it to a place.
    pub(super) fn send(&mut self, row: usize, place: Place) {
        self.wake(row);
        self.assignments[row].send_to(place);
    }

    /// Has a unit that was only told to stand do so where it is, and not look for its old place again.
    pub(super) fn stand_here(&mut self, row: usize) {
        let position = self.bodies[row].position;
        let Assignment { order, place, .. } = self.assignments[row];
        self.send(row, Place { ideal: position, spot: position, access: Access::Anywhere, ..place });
        self.orders[order].area = self.orders[order].area.union(CellRect::of_cell(position.as_ivec2()));
    }

    /// Gives a unit a place that is as good as the one it has, so that it keeps its way and its progress.
    pub(super) fn swap_place(&mut self, row: usize, place: Place) {
        self.wake(row);
        self.assignments[row].place = place;
    }

    /// Sets the way that a unit turns once it stands.
    pub(super) fn turn(&mut self, row: usize, direction: Option<Vec2>) {
        self.assignments[row].facing = direction;
        if self.is_asleep(row) && direction.is_some_and(|way| !self.bodies[row].nearly_faces(way)) {
            self.wake(row);
        }
    }

    /// Sets whether friends are approaching a unit.
    pub(super) fn set_followed(&mut self, row: usize, is_followed: bool) {
        if self.assignments[row].is_followed != is_followed {
            self.assignments[row].is_followed = is_followed;
            self.wake(row);
        }
    }

    /// Sets whether the members of an order stand firm.
    pub(super) fn set_holding(&mut self, id: OrderId, holds: bool) {
        if std::mem::replace(&mut self.orders[id].policy.holds, holds) != holds {
            self.wake_members(id);
        }
    }

    pub(super) fn wake(&mut self, row: usize) {
        self.sleep.wake(row, self.roster.id(row));
    }

    fn wake_members(&mut self, id: OrderId) {
        self.roster.rows(&self.orders[id].members).for_each(|row| self.sleep.wake(row, self.roster.id(row)));
    }

    /// Sets whether the target of an approach is a friend.
    pub(super) fn set_escorting(&mut self, id: OrderId, escorts: bool) {
        if std::mem::replace(&mut self.orders[id].policy.escorts, escorts) != escorts {
            self.wake_members(id);
        }
    }

    pub(super) fn is_asleep(&self, row: usize) -> bool {
        self.sleep.is_asleep(row)
    }

    /// The units that have fallen asleep, woken or gone since the last time.
    pub(super) fn take_sleep_news(&mut self) -> Vec<UnitId> {
        std::mem::take(&mut self.sleep.news_for_map)
    }

    /// Tells the game of one unit, unless that is what it last heard.
    pub(super) fn report(&mut self, row: usize, news: News) {
        let assignment = &mut self.assignments[row];
        if assignment.news.replace(news) != Some(news)
            && let Some(command) = self.orders[assignment.order].command
        {
            self.events.push(Event::Unit(self.roster.id(row), command, news));
        }
    }

    /// Sets an order's pace to the speed of its slowest member.
    pub(super) fn update_pace(&mut self, id: OrderId) {
        let order = &mut self.orders[id];
        order.pace = self.roster.rows(&order.members).map(|row| self.settings[row].speed).fold(f32::MAX, f32::min);
    }

    pub(super) fn has_settled(&self, row: usize) -> bool {
        self.steering[row].has_settled(&self.assignments[row])
    }

    pub(super) fn ticks_stuck(&self, row: usize) -> u32 {
        self.steering[row].ticks_stuck(&self.assignments[row])
    }
}
