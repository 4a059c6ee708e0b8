//! From a state to its description.

use std::collections::BTreeMap;

use super::description::{Description, Details, GivenOrder, Member, Muster, Tune, by_value, is_off_place};
use crate::engine::state::{
    Approach, Order, OrderId, Regiment, Rework, Runs, State, Task, Told, UnitId, UnitRecord, UnitView,
};

impl Description {
    /// Describes a state from between two ticks.
    pub fn of(state: &State) -> Self {
        let walls = &state.map.walls;
        let mut records: Vec<(UnitId, UnitRecord)> = state.units.disabled.clone().into_iter().collect();
        records.extend(state.units.roster.by_row().iter().filter_map(|&id| Some((id, state.units.record(id)?))));
        records.sort_unstable_by_key(|&(id, _)| id);
        let ticks_left = |tick: u32| tick.saturating_sub(state.tick).max(1);
        Self {
            seed: state.seed.0,
            walls: walls.lasting(),
            terrain: (*state.map.terrain).clone(),
            temporary_walls: walls.temporary().map(|(tick, rect)| (rect, ticks_left(tick))).collect(),
            obstacles: walls.obstacles.clone(),
            gates: walls.gates.clone(),
            links: state.links().cloned().collect(),
            alliances: state.alliances().to_vec(),
            groups: groups(state, &records),
            tunes: tunes(state, &records),
            orders: orders(state),
            details: details(state, &records),
        }
    }
}

fn groups(state: &State, records: &[(UnitId, UnitRecord)]) -> Vec<Muster> {
    let mut groups: Vec<_> =
        state.groups.as_slice().iter().map(|group| Muster { group: group.clone(), members: Vec::new() }).collect();
    for (id, UnitRecord { group, body, .. }) in records {
        groups[group.0 as usize].members.push(Member::new(*id, state.map.clamp(body.position), body.heading));
    }
    groups
}

fn tunes(state: &State, records: &[(UnitId, UnitRecord)]) -> Vec<Tune> {
    let mut tunes = BTreeMap::<Vec<(&str, u32)>, Tune>::new();
    for (id, record) in records {
        let settings = record.settings.changes_from(&state.groups.at(record.group).unit_numbered(*id, state.seed));
        if !settings.is_empty() {
            let key = settings.iter().map(|(setting, value)| (setting.key(), value.to_bits())).collect();
            tunes.entry(key).or_insert(Tune { units: Default::default(), settings }).units.push([id.0; 2]);
        }
    }
    tunes.into_values().collect()
}

fn orders(state: &State) -> Vec<GivenOrder> {
    let mut by_age: Vec<_> = state.orders.iter().collect();
    by_age.sort_by_key(|(_, order)| order.serial);
    let present = by_age.into_iter().map(|(id, order)| present_order(state, id, order));
    let queued = state.orders.queued.all().iter().cloned().map(|mut queued| {
        queued.retain(|id| state.units.roster.row(id).is_some());
        GivenOrder {
            units: queued.units.into_iter().collect(),
            task: queued.task,
            is_queued: true,
            is_put_aside: queued.is_put_aside,
            command: Some(queued.command),
        }
    });
    let mut orders: Vec<GivenOrder> = present.chain(queued).filter(|order| !order.units.is_empty()).collect();
    for order in &mut orders {
        // The map may have been changed for a smaller one since the order was given.
        if let Task::Approach(Approach { target, .. }) = &mut order.task {
            *target = target.on_map(state.map.grid().bounds());
        }
    }
    orders
}

fn present_order(state: &State, id: OrderId, order: &Order) -> GivenOrder {
    let mut members = order.members.clone();
    let mut task = order.task.clone();
    task.retain(&mut members, |member| state.units.get(member).is_some_and(|unit| unit.assignment.order == id));
    let units = members.iter().copied().collect();
    let mut given = GivenOrder { units, task, is_queued: false, is_put_aside: false, command: order.command };
    if order.rework < Rework::Shape {
        let places = state.units.roster.rows(&members).map(|row| state.units.assignments[row].place.ideal);
        given.keep_layout(order.facing, places);
    }
    given
}

fn details(state: &State, records: &[(UnitId, UnitRecord)]) -> Details {
    let units = || records.iter().filter_map(|&(id, _)| state.units.get(id));
    let policy = |unit: &UnitView| state.orders[unit.assignment.order].policy;
    let standing = || units().filter(|unit| policy(unit).stands);
    let is_away = |unit: &UnitView| {
        let place = &unit.assignment.place;
        !place.is_loose() && is_off_place(unit.body.position, place.spot)
    };
    // An approach turns its units by itself.
    let turned = units().filter(|unit| policy(unit).approach.is_none() || unit.assignment.steered.is_some());
    let affected = state.units.affected.spells.keys();
    let busy_links = state.map.links.iter().filter(|open| open.free_tick > state.tick);
    Details {
        tick: state.tick,
        next_unit: state.units.roster.next_id().0,
        next_obstacle: state.map.walls.next_obstacle,
        effects: affected
            .flat_map(|&id| state.effects_on(id).map(move |(effect, ticks)| (id, effect, ticks)))
            .collect(),
        rides: state.units.affected.rides.clone().into_iter().collect(),
        busy_links: busy_links.map(|open| (open.link.name.clone(), open.free_tick - state.tick)).collect(),
        regiments: regiments(state, records),
        disabled: state.units.disabled.keys().copied().collect(),
        told: by_value(units().map(|unit| (unit.assignment.told, unit.id)).filter(|&(told, _)| told != Told::Nothing)),
        news: by_value(units().filter_map(|unit| Some((unit.assignment.news?, unit.id)))),
        facing: turned.filter_map(|unit| Some((unit.id, unit.assignment.facing?))).collect(),
        steered: units().filter_map(|unit| Some((unit.id, unit.assignment.steered?))).collect(),
        returning: standing().filter(is_away).map(|unit| (unit.id, unit.assignment.place.spot)).collect(),
        tints: by_value(standing().filter_map(|unit| Some((unit.assignment.place.tint?, unit.id)))),
    }
}

fn regiments(state: &State, records: &[(UnitId, UnitRecord)]) -> Vec<(Regiment, Runs)> {
    let mut rolls: Vec<_> = state.regiments().iter().map(|regiment| (regiment.clone(), Runs::default())).collect();
    for (id, record) in records {
        let (regiment, members) = &mut rolls[record.regiment.0 as usize];
        if regiment.name != state.groups.at(record.group).name {
            members.push([id.0; 2]);
        }
    }
    rolls
}
