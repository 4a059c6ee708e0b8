//! Putting units into the formation that the player has just picked or changed.

use bevy::prelude::*;

use super::Notices;
use super::commander::{recruit, release};
use super::formations::{Formations, shortened_to_fit};
use super::selection::Selection;
use super::view::{Sight, View};
use crate::files::Result;
use crate::math;
use crate::sim::orders::{Duty, Order, Orders, Progress};
use crate::sim::{self, Battlefield, Body, Command, GroupIndex, Groups, Roster, Unit, UnitId, Units};

/// Puts the selection, or everyone if there is none, into the current formation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reform {
    WhereTheyStand,
    /// A march that is under way goes on.
    WhereTheyGo,
}

impl bevy::ecs::system::Command for Reform {
    type Out = ();

    fn apply(self, world: &mut World) {
        if let Err(error) = reform(world, self) {
            world.resource_mut::<Notices>().post(error);
        }
    }
}

fn reform(world: &mut World, how: Reform) -> Result<()> {
    sim::apply_commands(world);
    let mut ids = chosen_units(world);
    let Some(stance) = Stance::of(world, &ids, how) else { return Ok(()) };
    let entry = world.resource::<Formations>().current().clone();
    let map_size = world.resource::<Battlefield>().grid().size();
    let places = entry.places(ids.len(), stance.radius, map_size)?;
    resize(world, &mut ids, places.points.len(), &stance)?;
    release(world, &ids);
    let up = world.run_system_cached(|sight: Sight| sight.view().as_ref().map(View::up)).ok().flatten();
    let plan = entry.plan(stance.centre, up.unwrap_or(Vec2::NEG_Y));
    let plan = shortened_to_fit(plan, ids.len(), stance.radius, map_size);
    let facing = plan.facing.unwrap_or(math::direction_to_bearing(stance.facing));
    sim::apply_command(world, Command::order(ids, plan.facing(facing)))
}

/// The selection by number, or everyone.
fn chosen_units(world: &World) -> Vec<UnitId> {
    let mut ids: Vec<UnitId> = match world.resource::<Selection>().units() {
        [] => world.resource::<Roster>().ids().collect(),
        selected => selected.iter().filter_map(|&entity| world.get(entity).copied()).collect(),
    };
    ids.sort_unstable();
    ids
}

/// What some units keep when they change formation.
struct Stance {
    centre: Vec2,
    facing: Vec2,
    /// The largest unit's.
    radius: f32,
    /// The group that recruits join.
    group: GroupIndex,
}

impl Stance {
    fn of(world: &World, ids: &[UnitId], how: Reform) -> Option<Self> {
        let read = |&id: &UnitId| {
            let entity = world.get_entity(world.resource::<Roster>().entity(id)?).ok()?;
            entity.get_components::<(&Body, &Unit, &Duty, &GroupIndex)>().ok()
        };
        let units: Vec<_> = ids.iter().filter_map(read).collect();
        let &(_, _, duty, &group) = units.first()?;
        let (min, max) = math::bounds(units.iter().map(|(body, ..)| body.position));
        let is_whole = |order: &&Order| {
            order.members.len() == units.len() && units.iter().all(|(_, _, other, _)| other.order == duty.order)
        };
        let order = Some(&world.resource::<Orders>()[duty.order]).filter(is_whole);
        // Keeping the centre of their last order, when it is as good, stops a formation creeping with each change.
        let kept_centre = order.and_then(|order| {
            let centre = order.plan()?.to;
            let is_there = order.progress > Progress::UnderWay || Rect { min, max }.inflate(1.0).contains(centre);
            (is_there || how == Reform::WhereTheyGo).then_some(centre)
        });
        let heading = || math::centroid(units.iter().map(|(body, ..)| body.heading)).normalize_or(Vec2::NEG_Y);
        Some(Self {
            centre: kept_centre.unwrap_or((min + max) / 2.0),
            facing: order.and_then(|order| order.facing).unwrap_or_else(heading),
            radius: units.iter().map(|(_, unit, ..)| unit.radius).fold(0.0, f32::max),
            group,
        })
    }
}

/// Adds or removes units until there are `count`. A selection follows.
fn resize(world: &mut World, ids: &mut Vec<UnitId>, count: usize, stance: &Stance) -> Result<()> {
    if count != ids.len() {
        world.resource_mut::<Notices>().post("Units were added or removed, because this picture has Fit the army on.");
    }
    if count > ids.len() {
        let group = world.resource::<Groups>().at(stance.group).name.clone();
        ids.extend(recruit(world, group, (count - ids.len()) as u32, stance.centre)?);
    } else if count < ids.len() {
        sim::apply_command(world, Command::Remove(Units::Ids(ids.split_off(count))))?;
    }
    if !world.resource::<Selection>().units().is_empty() {
        let entities: Vec<Entity> = ids.iter().filter_map(|&id| world.resource::<Roster>().entity(id)).collect();
        world.resource_mut::<Selection>().set(entities);
    }
    Ok(())
}
