//! Units coming into the game and leaving it.

use std::collections::BTreeMap;

use glam::Vec2;

use super::Engine;
use super::orders::{self, OrdersStage};
use super::state::{
    Body, GroupIndex, MAX_NUMBERS, Move, OrderId, Progress, Rework, State, Task, Told, Unit, UnitId, UnitRecord,
};
use crate::crowd::MAX_AGENTS;
use crate::error::{Result, ensure};
use crate::formation::{Claims, Formation, FreeGround, Vicinity};
use crate::map::CellRect;
use crate::math;

impl Engine {
    /// Adds units that stand exactly where they are put, each with a heading.
    pub(super) fn spawn_exactly(&mut self, group: &str, poses: &[(Vec2, Vec2)]) -> Result<Vec<UnitId>> {
        self.check_count(poses.len())?;
        let group = self.state.groups.find_or_add(group);
        let ids = self.spawn(group, poses, Task::Stop);
        let placed = ids.iter().zip(poses).map(|(&id, &(position, _))| (id, position));
        self.warn_off_map(placed.filter(|&(_, position)| self.is_off_map(position)).collect::<Vec<_>>());
        Ok(ids)
    }

    /// Adds units in a square. They join their group's formation if it has one.
    pub(super) fn spawn_square(&mut self, name: &str, count: usize, at: Vec2) -> Result<Vec<UnitId>> {
        self.check_count(count)?;
        let groups = &self.state.groups;
        let largest = groups.find(name).map_or(Unit::default(), |group| groups.at(group).largest_unit());
        let positions = free_square(&mut self.state, count, at, &largest);
        ensure!(
            positions.len() == count,
            "group `{name}` does not fit: there is room for {} of {count} units",
            positions.len()
        );
        let group = self.state.groups.find_or_add(name);
        let formation = formation_of_group(&self.state, group);
        let poses: Vec<_> = positions.into_iter().map(|position| (position, Vec2::NEG_Y)).collect();
        let ids = self.spawn(group, &poses, Move::to(at).facing(0.0).into());
        if let Some(formation) = formation {
            orders::join(&mut OrdersStage::new(&mut self.state, &mut self.events), formation, &ids);
        }
        if self.is_off_map(at) {
            self.warn_off_map(ids.iter().map(|&id| (id, at)));
        }
        Ok(ids)
    }

    /// Removes units for good. Their formations close up.
    pub(super) fn remove(&mut self, ids: &[UnitId]) {
        self.count_losses(ids);
        self.take_out(ids, true);
    }

    /// Removes units that a game's rules have killed. Their places stay empty, and a recording does not keep this.
    pub fn remove_leaving_gaps(&mut self, ids: &[UnitId]) {
        self.count_losses(ids);
        self.take_out(ids, false);
    }

    /// Like [`Engine::remove_leaving_gaps`], but the files behind them step up, so that a formation keeps its front.
    pub fn remove_closing_ranks(&mut self, ids: &[UnitId]) {
        let mut ids = ids.to_vec();
        ids.sort_unstable();
        ids.dedup();
        orders::close_ranks(&mut self.orders_stage(), &ids);
        self.remove_leaving_gaps(&ids);
    }

    fn count_losses(&mut self, ids: &[UnitId]) {
        for record in ids.iter().filter_map(|&id| self.state.units.record(id)) {
            let losses = &mut self.state.regiments.at_mut(record.regiment).losses;
            *losses = losses.saturating_add(1);
        }
    }

    fn take_out(&mut self, ids: &[UnitId], closes_up: bool) {
        let State { units, orders, .. } = &mut self.state;
        for &id in ids {
            units.disabled.remove(&id);
            let Some(row) = units.roster.row(id) else { continue };
            let order = units.assignments[row].order;
            units.swap_remove(row);
            orders.thinned.push(order);
            if closes_up && orders[order].task.plan().is_some_and(Move::closes_up) {
                orders[order].request(Rework::Shape);
            }
        }
    }

    /// Takes a unit out of the game and its orders until it is enabled. It keeps its number.
    pub(super) fn disable(&mut self, id: UnitId) {
        let Some(mut record) = self.state.units.record(id) else { return };
        // It must not come back in the wall that a ladder leads over.
        record.body.position = self.end_ride(id).map_or(record.body.position, |ride| ride.to);
        self.take_out(&[id], true);
        self.state.orders.queued.take_out(&[id], |_| true);
        let body = Body::at(record.body.position, record.body.heading);
        self.state.units.disabled.insert(id, UnitRecord { body, ..record });
    }

    /// Has a disabled unit stand where it was.
    pub(super) fn enable(&mut self, id: UnitId) {
        if let Some(record) = self.state.units.disabled.remove(&id) {
            enter(&mut self.state, vec![id], [record].into_iter(), Task::Stop);
        }
    }

    fn check_count(&self, count: usize) -> Result<()> {
        let total = self.state.units.roster.len() + self.state.units.disabled.len() + count;
        ensure!(total <= MAX_AGENTS, "{total} units are over the limit of 1,000,000");
        let numbers = self.state.units.roster.next_id().0 as usize + count;
        ensure!(numbers <= MAX_NUMBERS as usize, "this game has used up its limit of 100,000,000 numbers for units");
        Ok(())
    }

    fn spawn(&mut self, group: GroupIndex, poses: &[(Vec2, Vec2)], task: Task) -> Vec<UnitId> {
        let first = self.state.units.roster.next_id().0;
        let ids: Vec<UnitId> = (first..first + poses.len() as u32).map(UnitId).collect();
        let template = self.state.groups.at(group).clone();
        let seed = self.state.seed;
        let alike = (template.variation == 0.0).then(|| template.unit_numbered(UnitId(first), seed));
        if ids.is_empty() {
            return ids;
        }
        let regiment = self.state.regiments.find_or_add(&template.name, template.unit.team);
        let records = (first..).zip(poses).map(|(number, &(position, heading))| UnitRecord {
            group,
            regiment,
            settings: alike.unwrap_or_else(|| template.unit_numbered(UnitId(number), seed)),
            body: Body::at(position, heading),
        });
        enter(&mut self.state, ids.clone(), records, task);
        ids
    }
}

/// Puts units on the map, under a new order whose places are where they stand.
pub(super) fn enter(state: &mut State, ids: Vec<UnitId>, records: impl Iterator<Item = UnitRecord>, task: Task) {
    if ids.is_empty() {
        return;
    }
    let first_row = state.units.roster.len();
    state.units.reserve(ids.len());
    let order = state.orders.open(ids.clone(), task);
    for (id, record) in ids.into_iter().zip(records) {
        state.units.push(id, record, order, &mut state.map);
    }
    let order = &mut state.orders[order];
    order.area = CellRect::covering(math::bounds(state.units.bodies[first_row..].iter().map(Body::position)));
    order.greatest_radius =
        (first_row..state.units.roster.len()).map(|row| state.units.settings[row].radius).fold(0.0, f32::max);
    order.spaced_radius = order.greatest_radius;
    if order.task.plan().is_some() {
        order.rework = Rework::None;
        order.progress = Progress::AtRest;
        // Nobody sent them, so their standing there is no news.
        (first_row..state.units.roster.len()).for_each(|row| state.units.assignments[row].told = Told::Arrived);
    }
}

/// A square moved off walls and other units. It is short of `count` if there is no more room.
fn free_square(state: &mut State, count: usize, at: Vec2, largest: &Unit) -> Vec<Vec2> {
    let spacing = Move::to(at).spacing_for(largest.radius);
    let mut places: Vec<Vec2> =
        Formation::default().places(count, spacing).points.iter().map(|place| at + *place).collect();
    let mut claims = Claims::new(count + state.units.roster.len());
    for unit in (0..state.units.roster.len()).map(|row| state.units.view(row)) {
        claims.claim(unit.body.position, unit.settings.radius, state.map.level(unit.settings.class));
        if unit.assignment.place.spot != unit.body.position {
            claims.claim(unit.assignment.place.spot, unit.settings.radius, state.map.level(unit.settings.class));
        }
    }
    state.map.prepare(largest);
    state.map.refresh();
    let map = state.map.view(largest);
    let at = state.map.clamp(at);
    let mut ground = FreeGround { stride: Vec2::X * spacing, ..FreeGround::new(map, map.region_at(at)) };
    let size = ground.compact_size(count);
    let vicinity = Vicinity::new(map, ground.nearest_reachable(at).unwrap_or(at), 2.0 * size, size);
    let refused = ground.claim_free(&places, |place| vicinity.contains(place), &mut claims);
    let mut homeless = ground.relocate(&mut places, &refused, &vicinity, &mut claims);
    // Where one yard is too small for them all, the rest stand in the nearest others.
    ground.region = None;
    while let Some(elsewhere) = ground.nearest_free(at, &claims)
        && !homeless.is_empty()
    {
        let before = homeless.len();
        homeless = ground.relocate(&mut places, &homeless, &Vicinity::new(map, elsewhere, size, size), &mut claims);
        if homeless.len() == before {
            break;
        }
    }
    places.truncate(count - homeless.len());
    places
}

/// The formation that holds most of a group's units.
fn formation_of_group(state: &State, group: GroupIndex) -> Option<OrderId> {
    let mut heads = BTreeMap::<OrderId, u32>::new();
    for row in state.units.roster.rows(state.units.in_group(group)) {
        *heads.entry(state.units.assignments[row].order).or_default() += 1;
    }
    let formations = heads.into_iter().filter(|&(order, _)| state.orders[order].task.plan().is_some());
    formations.max_by_key(|&(_, heads)| heads).map(|(order, _)| order)
}
