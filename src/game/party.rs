//! Divides some units into the parties that each get one order: a regiment, part of one, or all who make a picture.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;

use super::fitting::Army;
use super::formations::Entry;
use super::regiments::{RegimentId, Regiments};
use crate::engine::{Order, Progress, State, UnitView};
use crate::formation::{Formation, Shape};
use crate::math;
use crate::sim::UnitId;

#[derive(Debug, Clone)]
pub(crate) struct Party {
    pub regiments: Vec<RegimentId>,
    /// By number. There is at least one.
    pub units: Vec<UnitId>,
    pub entry: Entry,
    pub army: Army,
    /// Where it is, where its present order leads, and where the last in its queue does.
    pub centre: Vec2,
    pub destination: Vec2,
    pub last_stop: Vec2,
    pub facing: Vec2,
}

impl Party {
    /// `None` if there are no units.
    pub fn new(state: &State, regiments: &Regiments, mut units: Vec<UnitId>, entry: Entry) -> Option<Self> {
        units.sort_unstable();
        let views: Vec<UnitView> = units.iter().filter_map(|&id| state.units.get(id)).collect();
        let first = views.first()?;
        let (min, max) = math::bounds(views.iter().map(|unit| unit.body.position));
        let is_theirs = |order: &&Order| {
            order.members.len() == views.len()
                && views.iter().all(|unit| unit.assignment.order == first.assignment.order)
        };
        let order = Some(&state.orders[first.assignment.order]).filter(is_theirs);
        let goal = order.and_then(|order| Some(order.task.plan()?.to + order.shift));
        // Keeping the centre of their last order, when it is as good, stops a formation creeping with each change.
        let is_there = |&goal: &Vec2| {
            order.is_some_and(|order| order.progress > Progress::UnderWay && !order.cut_off)
                || Rect { min, max }.inflate(1.0).contains(goal)
        };
        let centre = goal.filter(is_there).unwrap_or(min.midpoint(max));
        let queued = state.orders.queued.iter().rev().filter(|queued| queued.units.binary_search(&first.id).is_ok());
        let heading = || math::centroid(views.iter().map(|unit| unit.body.heading)).normalize_or(Vec2::NEG_Y);
        let squares: f64 = views.iter().map(|unit| f64::from(unit.settings.radius).powi(2)).sum();
        let radius = (squares / views.len() as f64).sqrt() as f32;
        Some(Self {
            regiments: BTreeSet::from_iter(units.iter().filter_map(|&id| regiments.of(id))).into_iter().collect(),
            entry,
            army: Army { count: views.len(), radius, map_size: state.map.grid().size().as_vec2() },
            centre,
            destination: goal.unwrap_or(centre),
            last_stop: queued
                .filter_map(|queued| queued.task.plan())
                .map(|plan| plan.to)
                .chain(goal)
                .next()
                .unwrap_or(centre),
            facing: order.and_then(|order| order.facing).unwrap_or_else(heading),
            units,
        })
    }
}

/// A party for each regiment, in its own shape. The largest comes first.
pub(crate) fn by_regiment(state: &State, regiments: &Regiments, units: &[UnitId]) -> Vec<Party> {
    divide(state, regiments, units, false)
}

/// Like [`by_regiment`], but regiments that make a picture stay together in it, if all of them are there.
pub(crate) fn keeping_pictures(state: &State, regiments: &Regiments, units: &[UnitId]) -> Vec<Party> {
    divide(state, regiments, units, true)
}

fn divide(state: &State, regiments: &Regiments, units: &[UnitId], keeps_pictures: bool) -> Vec<Party> {
    let mut members = BTreeMap::<Option<RegimentId>, Vec<UnitId>>::new();
    units.iter().for_each(|&unit| members.entry(regiments.of(unit)).or_default().push(unit));
    let mut lots = BTreeMap::<Option<RegimentId>, (Entry, Vec<UnitId>)>::new();
    for (&id, units) in &members {
        let regiment = id.map(|id| regiments.get(id));
        let picture = regiment.filter(|_| keeps_pictures).and_then(|own| {
            let entry = own.picture.clone()?;
            let fellows =
                || regiments.iter().filter(|(_, other)| other.array == own.array && other.picture == own.picture);
            let is_whole = fellows().all(|(fellow, _)| members.contains_key(&Some(fellow)));
            is_whole.then(|| (fellows().next().map(|(first, _)| first), entry))
        });
        let shape = || regiment.and_then(|own| own.shape.clone()).unwrap_or_else(|| present_shape(state, units[0]));
        let (leader, entry) = picture.unwrap_or_else(|| (id, shape()));
        lots.entry(leader).or_insert((entry, Vec::new())).1.extend(units);
    }
    let mut parties: Vec<Party> =
        lots.into_values().filter_map(|(entry, units)| Party::new(state, regiments, units, entry)).collect();
    parties.sort_by_key(|party| std::cmp::Reverse(party.units.len()));
    parties
}

/// The shape that a script or a game has given a unit.
fn present_shape(state: &State, unit: UnitId) -> Entry {
    let plan = state.units.get(unit).and_then(|unit| state.orders[unit.assignment.order].task.plan());
    match plan.map(|plan| &plan.formation) {
        Some(&Formation::Shape(shape)) if shape != Shape::Tercio => Entry::of_shape(shape),
        _ => Entry::of_shape(Shape::Square),
    }
}

/// Those of some units that are of the commonest class. Boats and hawks would only leave holes in a picture.
pub(crate) fn main_body(state: &State, mut units: Vec<UnitId>) -> Vec<UnitId> {
    let class_of = |&id: &UnitId| state.units.get(id).map(|unit| unit.settings.class);
    let mut heads = BTreeMap::<Option<u8>, usize>::new();
    units.iter().for_each(|unit| *heads.entry(class_of(unit)).or_default() += 1);
    let commonest = heads.into_iter().max_by_key(|&(_, heads)| heads).and_then(|(class, _)| class);
    units.retain(|unit| class_of(unit) == commonest);
    units
}
