//! What orders look like on the ground: ghost places before, a marker at the click, and the queue after.

use bevy::prelude::*;

use super::commander::Ordered;
use super::draw::{Canvas, Mark};
use super::formations::{Formations, shortened_to_fit, typical_radius};
use super::input::{Action, InputState, Tool};
use super::order_gesture::plan_of_gesture;
use super::selection::Selection;
use super::view::{Sight, View};
use super::{GameSystems, MapUnits, add_once};
use crate::engine::Progress;
use crate::math;
use crate::sim::{Battlefield, Move, Task};

const GHOST: [u8; 4] = [255, 255, 255, 150];
const MARKER: [u8; 4] = [255, 232, 110, 255];
const ROUTE: [u8; 4] = [255, 232, 110, 150];
const MARKER_SECONDS: f32 = 1.2;
const MAX_GHOSTS: usize = 20_000;
const MAX_ROUTES: usize = 32;

pub(super) struct OrderMarksPlugin;

impl Plugin for OrderMarksPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, super::draw::DrawPlugin);
        app.init_resource::<Marker>()
            .add_systems(Update, (draw_ghosts, draw_marker, draw_queues).in_set(GameSystems::Draw));
        app.add_observer(|ordered: On<Ordered>, mut marker: ResMut<Marker>| {
            *marker = Marker { at: ordered.0, seconds_left: MARKER_SECONDS }
        });
    }
}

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
    let Some(view) = sight.view().filter(|_| marker.seconds_left > 0.0) else { return };
    let left = marker.seconds_left / MARKER_SECONDS;
    let size = pixels_at(&view, marker.at, 26.0);
    canvas.marks.push(Mark::ring(marker.at, size * (0.3 + 0.7 * left * left), size * 0.14, MARKER));
    marker.seconds_left -= time.delta_secs().min(0.2);
}

fn draw_ghosts(
    (sight, input, battlefield): (Sight, Res<InputState>, Res<Battlefield>),
    (selection, formations): (Res<Selection>, Res<Formations>),
    units: MapUnits,
    mut canvas: ResMut<Canvas>,
    mut cached: Local<Option<(Move, usize, Vec<Vec2>)>>,
) {
    let gesture = input.gesture.as_ref().filter(|gesture| {
        gesture.action == Action::Order && gesture.tool == Tool::Select || gesture.uses(Tool::Patrol)
    });
    let plan = gesture.and_then(|gesture| plan_of_gesture(gesture, &sight, formations.current(), &battlefield));
    let Some((plan, view)) = plan.zip(sight.view()).filter(|_| !selection.units().is_empty()) else {
        *cached = None;
        return;
    };
    let selected = || units.each(selection.units());
    let count = selection.units().len();
    let Some(radius) = typical_radius(selected()) else { return };
    let plan = shortened_to_fit(plan, count, radius, battlefield.grid().size());
    let travel = (plan.to - math::centroid(selected().map(|unit| unit.body.position))).normalize_or(Vec2::NEG_Y);
    let facing = plan.facing.map_or(travel, math::bearing_to_direction);
    // Sampling a picture is slow, so the places are kept upright at the origin and only moved each frame.
    let shape = Move { to: Vec2::ZERO, facing: None, ..plan.clone() };
    cached.take_if(|(known, known_count, _)| (&*known, *known_count) != (&shape, count));
    let (.., places) =
        cached.get_or_insert_with(|| (shape.clone(), count, shape.places(Vec2::NEG_Y, count, radius).points));
    let turn = math::rotation_between(Vec2::NEG_Y, facing);
    let size = radius.max(pixels_at(&view, plan.to, 1.5));
    let ghosts = places
        .iter()
        .step_by(count / MAX_GHOSTS + 1)
        .map(|&place| Mark::ring(plan.to + turn.rotate(place), size, size, GHOST));
    canvas.marks.extend(ghosts);
    let front = places.iter().map(|place| -place.y).fold(0.0, f32::max);
    let arm = pixels_at(&view, plan.to, 22.0);
    let tip = plan.to + facing * (front + 1.6 * arm);
    canvas.marks.extend(
        [-1.0, 1.0].map(|side| Mark::line(tip, tip + (facing.perp() * side - facing) * arm * 0.7, arm * 0.16, MARKER)),
    );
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
        let (_, sum, count) = parties.entry(unit.assignment.order).or_insert((unit.id, Vec2::ZERO, 0.0));
        *sum += unit.body.position;
        *count += 1.0;
    }
    let orders = &units.state().orders;
    for (order, (member, sum, count)) in parties.into_iter().take(MAX_ROUTES) {
        let present =
            Some(&orders[order]).filter(|order| order.progress == Progress::UnderWay).map(|order| &order.task);
        let queued = orders
            .queued
            .iter()
            .filter(|queued| queued.units.binary_search(&member).is_ok())
            .map(|queued| &queued.task);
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
