//! Putting units into the formation that the player has just picked or changed.

use bevy::prelude::*;

use super::commander::Commander;
use super::formations::{Formations, shortened_to_fit, typical_radius};
use super::view::{Sight, View};
use crate::engine::{Order, Progress, State, UnitView};
use crate::math;
use crate::sim::{Command, GroupIndex};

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
        _ = world.run_system_cached_with(reform, self);
    }
}

fn reform(In(how): In<Reform>, sight: Sight, formations: Res<Formations>, mut commander: Commander) {
    let mut chosen: Vec<(Entity, UnitView)> = match commander.selection.units() {
        [] => commander.units.selectable().collect(),
        selected => selected.iter().filter_map(|&entity| Some((entity, commander.units.get(entity)?))).collect(),
    };
    chosen.sort_unstable_by_key(|(_, unit)| unit.id);
    let (mut units, views): (Vec<Entity>, Vec<UnitView>) = chosen.into_iter().unzip();
    let Some(stance) = Stance::of(commander.units.state(), &views, how) else { return };
    let map_size = commander.units.state().map.grid().size();
    let count = match formations.current().places(units.len(), stance.radius, map_size) {
        Ok(places) => places.points.len(),
        Err(error) => return commander.notices.post(error),
    };
    let plan = formations.current().plan(stance.centre, sight.view().as_ref().map_or(Vec2::NEG_Y, View::up));
    let plan = shortened_to_fit(plan, count, stance.radius, map_size);
    let facing = plan.facing.unwrap_or(math::direction_to_bearing(stance.facing));
    let plan = plan.facing(facing);
    if count != units.len() {
        commander.notices.post("Units were added or removed, because this picture has Fit the army on.");
    }
    if count > units.len() {
        let group = commander.units.state().groups.at(stance.group).name.clone();
        return commander.recruit(group, (count - units.len()) as u32, stance.centre, Some((units, plan)));
    }
    if count < units.len() {
        commander.send(Command::Remove(units.split_off(count).into()));
    }
    commander.order(units, plan.into(), false);
}

/// What some units keep when they change formation.
struct Stance {
    centre: Vec2,
    facing: Vec2,
    radius: f32,
    /// The group that recruits join.
    group: GroupIndex,
}

impl Stance {
    fn of(state: &State, units: &[UnitView], how: Reform) -> Option<Self> {
        let first = units.first()?;
        let (min, max) = math::bounds(units.iter().map(|unit| unit.body.position));
        let is_whole = |order: &&Order| {
            order.members.len() == units.len()
                && units.iter().all(|unit| unit.assignment.order == first.assignment.order)
        };
        let order = Some(&state.orders[first.assignment.order]).filter(is_whole);
        // Keeping the centre of their last order, when it is as good, stops a formation creeping with each change.
        let kept_centre = order.and_then(|order| {
            let centre = order.task.plan()?.to;
            let is_there = order.progress > Progress::UnderWay || Rect { min, max }.inflate(1.0).contains(centre);
            (is_there || how == Reform::WhereTheyGo).then_some(centre)
        });
        let heading = || math::centroid(units.iter().map(|unit| unit.body.heading)).normalize_or(Vec2::NEG_Y);
        Some(Self {
            centre: kept_centre.unwrap_or((min + max) / 2.0),
            facing: order.and_then(|order| order.facing).unwrap_or_else(heading),
            radius: typical_radius(units.iter().copied())?,
            group: first.group,
        })
    }
}
