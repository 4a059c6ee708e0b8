//! From a description to a state. Its units start from a standstill, and find their places and ways afresh.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::description::{Description, Details, GivenOrder, Member};
use crate::engine::orders::{self, OrdersStage};
use crate::engine::spawning::enter;
use crate::engine::state::{
    Assignment, Body, CommandId, GroupIndex, Groups, Link, OpenLink, Place, QueuedOrder, RegimentId, Regiments, Seed,
    State, Task, UnitId, UnitRecord,
};
use crate::math;

impl Description {
    /// The state that it describes, with its units at a standstill.
    ///
    /// It must have passed its [check](Description::check). Units that it names but does not have are passed over.
    pub fn rebuild(&self) -> State {
        let mut state = State::empty(self.walls.clone(), Arc::new(self.terrain.clone()));
        state.tick = self.details.tick;
        state.seed = Seed(self.seed);
        state.groups = Groups::of(self.groups.iter().map(|muster| muster.group.clone()));
        state.regiments =
            Regiments::from(self.details.regiments.iter().map(|(regiment, _)| regiment.clone()).collect::<Vec<_>>());
        self.raise_walls(&mut state);
        self.open_links(&mut state);
        self.alliances.iter().for_each(|teams| state.map.alliances.form(teams));
        self.add_units(&mut state);
        add_effects(&mut state, &self.details);
        self.orders.iter().for_each(|order| give(&mut state, order));
        add_details(&mut state, &self.details);
        state
    }

    fn raise_walls(&self, state: &mut State) {
        let walls = &mut state.map.walls;
        let bounds = walls.grid.bounds();
        for &(rect, ticks) in &self.temporary_walls {
            walls.block_until(rect.intersection(bounds), state.tick.saturating_add(ticks.max(1)));
        }
        for (&id, cells) in self.obstacles.iter().filter(|(_, cells)| !cells.is_empty()) {
            let open_to = self.gates.get(&id).map_or(&[][..], Vec::as_slice);
            walls.add_obstacle(id, cells.iter().map(|rect| rect.intersection(bounds)).collect(), open_to);
        }
        walls.next_obstacle = walls.next_obstacle.max(self.details.next_obstacle);
    }

    fn open_links(&self, state: &mut State) {
        let open = |link: &Link| {
            let busy = self.details.busy_links.iter().find(|(name, _)| *name == link.name);
            OpenLink { link: link.clone(), free_tick: busy.map_or(0, |&(_, ticks)| state.tick.saturating_add(ticks)) }
        };
        state.map.links = self.links.iter().map(open).collect();
    }

    fn add_units(&self, state: &mut State) {
        let mut records = BTreeMap::<UnitId, UnitRecord>::new();
        for (group, muster) in (0..).map(GroupIndex).zip(&self.groups) {
            records.extend(muster.members.iter().map(|&Member(id, position, heading)| {
                let body = Body::at(state.map.clamp(position), math::bearing_to_direction(heading));
                (
                    id,
                    UnitRecord {
                        group,
                        regiment: RegimentId(0),
                        settings: muster.group.unit_numbered(id, state.seed),
                        body,
                    },
                )
            }));
        }
        for tune in &self.tunes {
            for &[first, last] in tune.units.as_slice() {
                let tuned = records.range_mut(UnitId(first)..=UnitId(last));
                tuned.for_each(|(_, record)| record.settings = record.settings.with_all(&tune.settings));
            }
        }
        self.enrol(&mut records, &mut state.regiments);
        let next = records.last_key_value().map_or(0, |(id, _)| id.0 + 1).max(self.details.next_unit);
        state.units.roster.use_up_to(UnitId(next));
        state.units.disabled = records.extract_if(.., |&id, _| self.details.disabled.contains(id)).collect();
        enter(state, records.keys().copied().collect(), records.into_values(), Task::Stop);
    }

    /// A unit is in its team's regiment of the name that lists it, or else of its group's name.
    fn enrol(&self, records: &mut BTreeMap<UnitId, UnitRecord>, regiments: &mut Regiments) {
        let mut listed = BTreeMap::<UnitId, &str>::new();
        for (regiment, members) in &self.details.regiments {
            let ids = members.as_slice().iter().flat_map(|&[first, last]| records.range(UnitId(first)..=UnitId(last)));
            listed.extend(ids.map(|(&id, _)| (id, regiment.name.as_str())));
        }
        let mut known = BTreeMap::<(&str, u8), RegimentId>::new();
        for (id, record) in records {
            let name = listed.get(id).copied().unwrap_or(&self.groups[record.group.0 as usize].group.name);
            let team = record.settings.team;
            record.regiment = *known.entry((name, team)).or_insert_with(|| regiments.find_or_add(name, team));
        }
    }
}

fn give(state: &mut State, order: &GivenOrder) {
    let mut units: Vec<UnitId> = order.units.below(state.units.roster.next_id()).collect();
    let mut task = order.task.clone();
    if let Task::Targets(targets) = &mut task {
        targets.truncate(units.len());
    }
    task.retain(&mut units, |id| state.units.roster.row(id).is_some());
    if order.is_queued {
        let command = order.command.unwrap_or(CommandId(0));
        state.orders.queued.push(QueuedOrder { units, task, command, is_put_aside: order.is_put_aside });
    } else {
        orders::begin(&mut OrdersStage::new(state, &mut Vec::new()), units, task, order.command);
    }
}

fn add_effects(state: &mut State, details: &Details) {
    for (id, ride) in &details.rides {
        if let Some(row) = state.units.roster.row(*id) {
            state.units.affected.rides.insert(*id, ride.clone());
            state.units.take_in_effects(row);
        }
    }
    details.effects.iter().for_each(|&(id, effect, ticks)| state.cast(id, effect, ticks));
}

fn add_details(state: &mut State, details: &Details) {
    let next = state.units.roster.next_id();
    let mut change = |id: UnitId, edit: &dyn Fn(&mut Assignment)| {
        if let Some(row) = state.units.roster.row(id) {
            edit(&mut state.units.assignments[row]);
        }
    };
    for (told, units) in &details.told {
        units.below(next).for_each(|id| change(id, &|unit| unit.told = *told));
    }
    for (news, units) in &details.news {
        units.below(next).for_each(|id| change(id, &|unit| unit.news = Some(*news)));
    }
    for &(id, facing) in &details.facing {
        change(id, &|unit| unit.facing = Some(facing));
    }
    for &(id, way) in &details.steered {
        change(id, &|unit| unit.steered = Some(way));
    }
    for &(id, place) in &details.returning {
        change(id, &|unit| unit.place = Place::at(state.map.clamp(place)));
    }
    for (tint, units) in &details.tints {
        units.below(next).for_each(|id| change(id, &|unit| unit.place.tint = Some(*tint)));
    }
}
