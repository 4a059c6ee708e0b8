//! What orders look like on the ground: ghost places before, a marker at the click, and the queue after.

use bevy::prelude::*;

use super::intent::Intent;
use crate::engine::State;
use crate::game::draw::{Canvas, Mark};
use crate::game::input::{Action, InputState};
use crate::game::selection::finder::Finder;
use crate::game::selection::list::Selection;
use crate::game::view::sight::{Sight, View};
use crate::game::{GameSystems, MapUnits, add_once};
use crate::sim::{Command, Deployment, Task, UnitId};

const GHOST: [u8; 4] = [255, 255, 255, 150];
const MARKER: [u8; 4] = [255, 232, 110, 255];
const ROUTE: [u8; 4] = [255, 232, 110, 150];
const MARKER_SECONDS: f32 = 1.2;
const MAX_GHOSTS: usize = 20_000;
const MAX_ROUTES: usize = 32;
/// While the pointer moves, the ghosts of this many units are worked out again each second.
const GHOSTS_PER_SECOND: f32 = 100_000.0;

pub(in crate::game) struct OrderMarksPlugin;

impl Plugin for OrderMarksPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, crate::game::draw::DrawPlugin);
        app.init_resource::<Marker>()
            .init_resource::<Ghosts>()
            .add_systems(Update, (draw_ghosts, draw_marker, draw_queues).in_set(GameSystems::Draw));
        app.add_observer(|ordered: On<Ordered>, mut marker: ResMut<Marker>| {
            *marker = Marker { at: ordered.0, seconds_left: MARKER_SECONDS }
        });
    }
}

/// The player has sent units to a point.
#[derive(Event, Debug, Clone, Copy)]
pub(crate) struct Ordered(pub Vec2);

#[derive(Resource, Default)]
struct Marker {
    at: Vec2,
    seconds_left: f32,
}

/// The metres that some pixels span at a point, so that marks read at any zoom.
pub(crate) fn pixels_at(view: &View, point: Vec2, pixels: f32) -> f32 {
    view.project(view.lift(point)).map_or(0.1, |(_, scale)| pixels / scale)
}

fn draw_marker(time: Res<Time<Real>>, sight: Sight, mut marker: ResMut<Marker>, mut canvas: ResMut<Canvas>) {
    if marker.seconds_left <= 0.0 {
        return;
    }
    let Some(view) = sight.view() else { return };
    let left = marker.seconds_left / MARKER_SECONDS;
    let size = pixels_at(&view, marker.at, 26.0);
    canvas.marks.push(Mark::ring(marker.at, size * (0.3 + 0.7 * left * left), size * 0.14, MARKER));
    marker.seconds_left -= time.delta_secs().min(0.2);
}

/// Where the selection would stand if the gesture ended now.
#[derive(Resource, Default)]
pub(in crate::game) struct Ghosts {
    intent: Option<Intent>,
    seconds_since: f32,
    /// Each spot, with its unit's radius and the colour that a picture gives it.
    pub places: Vec<(Vec2, f32, Option<[u8; 3]>)>,
    /// The middle of each party's front, and its facing.
    fronts: Vec<(Vec2, Vec2)>,
}

impl Ghosts {
    /// The simulation itself chooses the places, on a copy of its state, so walls and other units count as they will.
    fn of(intent: Intent, state: &State, units: &[UnitId], queued: bool, up: Vec2) -> Self {
        let Some(mut deployment) = intent.aim(state).map(Deployment::from) else { return default() };
        deployment.up = crate::math::direction_to_bearing(up);
        let mut postings = state.postings(units, &deployment, queued);
        if queued {
            for posting in &mut postings {
                posting.plan.facing = Some(crate::math::direction_to_bearing(posting.facing));
            }
        }
        let orders = postings.iter().map(|posting| Command::order(posting.party.units.clone(), posting.plan.clone()));
        let Ok(after) = state.preview(orders) else { return Self { intent: Some(intent), ..default() } };
        let shown = postings.iter().flat_map(|posting| &posting.party.units).step_by((units.len() / MAX_GHOSTS) | 1);
        let places = shown.filter_map(|&id| after.unit(id));
        let fronts = postings.iter().filter_map(|posting| {
            let order = after.order_of(after.unit(posting.party.units[0])?);
            let facing = order.facing()?;
            Some((order.centre()? + facing * posting.size.y / 2.0, facing))
        });
        Self {
            seconds_since: 0.0,
            places: places.map(|unit| (unit.goal(), unit.settings.radius, unit.tint())).collect(),
            fronts: fronts.collect(),
            intent: Some(intent),
        }
    }
}

fn draw_ghosts(
    (sight, finder, input, time): (Sight, Finder, Res<InputState>, Res<Time<Real>>),
    selection: Res<Selection>,
    mut ghosts: ResMut<Ghosts>,
    mut canvas: ResMut<Canvas>,
) {
    let intent = input.gesture.as_ref().and_then(|gesture| Intent::of(gesture, &sight, &finder, &selection));
    let Some(((intent, _), view)) = intent.zip(sight.view()).filter(|_| !selection.units().is_empty()) else {
        *ghosts = default();
        return;
    };
    let state = finder.units.state();
    if let Intent::Follow(other) | Intent::Attack(other) = intent
        && intent.aim(state).is_none()
    {
        let ring = |at: Vec2| Mark::ring(at, pixels_at(&view, at, 14.0), pixels_at(&view, at, 3.0), MARKER);
        return canvas.marks.extend(state.unit(other).map(|other| ring(finder.units.drawn(other))));
    }
    ghosts.seconds_since += time.delta_secs();
    let is_due = ghosts.seconds_since * GHOSTS_PER_SECOND >= state.unit_count() as f32;
    if ghosts.intent.as_ref().is_none_or(|known| *known != intent && is_due) {
        let units = finder.units.numbers(selection.units());
        *ghosts = Ghosts::of(intent, state, &units, input.holds(Action::Add), view.up());
    }
    let pixel = pixels_at(&view, ghosts.fronts.first().map_or(Vec2::ZERO, |&(front, _)| front), 1.0);
    canvas.marks.extend(ghosts.places.iter().map(|&(spot, radius, tint)| {
        let size = radius.max(1.5 * pixel);
        Mark::ring(spot, size, size, tint.map_or(GHOST, |[red, green, blue]| [red, green, blue, 220]))
            .raised(state.terrain().height_for(0, spot) - state.terrain().surface_at(spot))
    }));
    for &(front, facing) in &ghosts.fronts {
        let tip = front + facing * 26.0 * pixel;
        let arm =
            |side: f32| Mark::line(tip, tip + (facing.perp() * side - facing) * 15.0 * pixel, 3.5 * pixel, MARKER);
        canvas.marks.extend([-1.0, 1.0].map(arm));
    }
}

/// The points that a task leads through.
fn stops(task: &Task) -> Vec<Vec2> {
    match task {
        Task::Move(plan) => vec![plan.to],
        Task::Patrol(plan, further) => [&[plan.to], &further[..], &[plan.to]].concat(),
        _ => Vec::new(),
    }
}

fn draw_queues(sight: Sight, selection: Res<Selection>, units: MapUnits, mut canvas: ResMut<Canvas>) {
    let Some(view) = sight.view() else { return };
    let mut parties = std::collections::BTreeMap::new();
    let sample = selection.units().iter().step_by(selection.units().len() / 2000 + 1);
    for unit in sample.filter_map(|&entity| units.get(entity)) {
        let (_, sum, count) = parties.entry(unit.order_id()).or_insert((unit, Vec2::ZERO, 0.0));
        *sum += unit.body.position();
        *count += 1.0;
    }
    let state = units.state();
    for (member, sum, count) in parties.into_values().take(MAX_ROUTES) {
        let order = state.order_of(member);
        let present = order.is_under_way().then(|| order.task());
        let queued = state.queued_for(member.id);
        let mut from = sum / count;
        for to in present.into_iter().chain(queued).flat_map(stops) {
            let pixel = pixels_at(&view, to, 1.0);
            canvas
                .marks
                .extend([Mark::line(from, to, 1.5 * pixel, ROUTE), Mark::ring(to, 8.0 * pixel, 3.0 * pixel, MARKER)]);
            from = to;
        }
    }
}
