//! A show: formations in turn, each held for a while. Playing it makes it the script, so it saves as any scenario does.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::reform::{cast, granted_subjects};
use super::undo::PlayerActs;
use crate::engine::ticks_in;
use crate::formation::quick_match;
use crate::game::MapUnits;
use crate::game::formations::list::Entry;
use crate::game::selection::list::Selection;
use crate::game::view::shared::Shared;
use crate::game::view::sight::{Sight, View};
use crate::math;
use crate::scenario::{Script, Scripted};
use crate::sim::Command;

pub(crate) const MAX_HOLD_SECONDS: f32 = 600.0;
/// In a crowd a walk takes this many times as long, and so many seconds more to settle.
const CROWD_DELAY: f32 = 1.2;
const SETTLING_SECONDS: f32 = 1.5;

#[derive(Resource, Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Show {
    pub steps: Vec<Step>,
    pub loops: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Step {
    pub formation: Entry,
    /// From when it has formed.
    pub hold_seconds: f32,
}

/// About how long units take to form up, if the longest walk among them takes so many seconds.
pub(crate) fn seconds_to_form(longest_walk_seconds: f32) -> f32 {
    CROWD_DELAY * longest_walk_seconds + SETTLING_SECONDS
}

fn longest_walk(from: &[Vec2], to: &[Vec2]) -> f32 {
    from.iter().zip(quick_match(from, to)).map(|(start, pick)| start.distance(to[pick as usize])).fold(0.0, f32::max)
}

/// Has the selection, or everyone, begin the show. Tells whether there was a show and anyone to play it.
pub(crate) fn play(world: &mut World) -> bool {
    // A script at one end only would part the two games.
    if world.contains_resource::<Shared>() {
        return false;
    }
    if world.resource::<Show>().steps.is_empty() {
        return false;
    }
    let subjects = granted_subjects(world);
    let Ok(Some(script)) = world.run_system_cached_with(script_of_show, subjects) else { return false };
    world.trigger(PlayerActs);
    world.flush();
    world.insert_resource(script);
    true
}

fn script_of_show(
    In(subjects): In<Vec<Entity>>,
    (units, sight): (MapUnits, Sight),
    (show, selection): (Res<Show>, Res<Selection>),
) -> Option<Script> {
    let party = cast(units.state(), units.numbers(&subjects), &selection, &show.steps.first()?.formation)?;
    let up = sight.view().as_ref().map_or(Vec2::NEG_Y, View::up);
    let members = || party.units.iter().filter_map(|&id| units.state().unit(id));
    let speed = members().map(|unit| unit.settings.speed).fold(f32::MAX, f32::min);
    let stage = |step: &Step| {
        let mut party = party.clone();
        party.drill = step.formation.drill();
        party.facing = up;
        let posting = party.reformed(math::direction_to_bearing(up));
        let places = posting.plan.places(posting.facing, posting.party.army.count, posting.party.army.radius);
        (posting.plan, places.points)
    };
    let staged: Vec<_> = show.steps.iter().map(stage).collect();
    let start: Vec<Vec2> = members().map(|unit| unit.body.position()).collect();
    let mut events = Vec::new();
    let mut seconds = 0.0;
    for (index, (step, (plan, places))) in show.steps.iter().zip(&staged).enumerate() {
        events.push((ticks_in(seconds), Command::order(party.units.clone(), plan.clone())));
        let before = &staged[(index + staged.len() - 1) % staged.len()].1;
        let origins = [(index == 0).then_some(&start), (index > 0 || show.loops).then_some(before)];
        let metres = origins.into_iter().flatten().map(|origin| longest_walk(origin, places)).fold(0.0, f32::max);
        seconds += f64::from(seconds_to_form(metres / speed) + step.hold_seconds.clamp(0.0, MAX_HOLD_SECONDS));
    }
    Some(Script::new(events, ticks_in(seconds), units.state().tick()).looping(show.loops))
}

/// Points that span all the formations that a script has yet to order.
pub(crate) fn ground_of_script(world: &World) -> Vec<Vec2> {
    let script = world.get_resource::<Script>().map_or(Vec::new(), |script| script.remaining(world));
    let span = |event: Scripted| {
        let Command::Order { units, task, .. } = event.command else { return None };
        let ids: Vec<_> = crate::sim::Simulator::state_of(world).list(&units).ok()?.into_iter().flatten().collect();
        let radius = crate::sim::Simulator::state_of(world).unit(*ids.first()?)?.settings.radius;
        let plan = task.plan()?;
        let (min, max) =
            math::bounds(plan.places(math::bearing_to_direction(plan.facing.unwrap_or(0.0)), ids.len(), radius).points);
        Some([min, max])
    };
    script.into_iter().filter_map(span).flatten().collect()
}
