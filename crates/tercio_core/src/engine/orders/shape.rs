//! Draws an order's formation: an ideal place for each member, who may trade with whom, and who marches together.

use std::sync::Arc;

use glam::Vec2;

use super::OrdersStage;
use super::members::{Members, lots, lots_of_all, size_step};
use super::target::Outline;
use crate::engine::state::{Drawing, Move, Order, OrderId, Place, Rework, Role, Shaping, Traveller};
use crate::formation::{self, Formation, Places, Shape, quick_match};
use crate::head_counts::GREAT_FORMATION_UNITS;
use crate::math;

/// A move shorter than this many metres has no direction of travel to face.
const LEAST_TRAVEL: f32 = 1.0;
/// Parts of an array stand apart if there are over this many metres between them, and over so many radii.
const APART_METRES: f32 = 2.5;
const APART_RADII: f32 = 4.0;
/// In a packed tercio, a unit that is over this many times the usual size is horse, and stands on a wing.
const HORSE_FACTOR: f32 = 1.3;

pub(super) fn is_great_formation(order: &Order) -> bool {
    order.members.len() > GREAT_FORMATION_UNITS && order.task.plan().is_some()
}

/// Whether an order has to wait for [`prepare_great_shapes`] before it can be laid out.
pub(super) fn is_unprepared(order: &Order) -> bool {
    let is_ready = matches!(order.shaping, Shaping::Matched(_) | Shaping::Outdated);
    order.rework == Rework::Shape && is_great_formation(order) && !is_ready
}

/// Takes the shape of each great army one step further, and returns their orders.
pub(super) fn prepare_great_shapes(stage: &mut OrdersStage) -> Vec<OrderId> {
    let unprepared = stage.orders.eventful_where(is_unprepared);
    for &id in &unprepared {
        stage.orders[id].shaping = match std::mem::take(&mut stage.orders[id].shaping) {
            Shaping::Idle => Shaping::Due,
            Shaping::Drawn(mut drawing) => {
                let members = Members::without_places(stage, id);
                match_roles(&stage.orders[id], &members, Arc::make_mut(&mut drawing));
                Shaping::Matched(drawing)
            }
            _ => {
                let members = Members::without_places(stage, id);
                draw(stage, &members).map_or(Shaping::Outdated, |drawing| Shaping::Drawn(Arc::new(drawing)))
            }
        };
    }
    unprepared
}

pub(super) fn draw_shape(stage: &mut OrdersStage, members: &mut Members) {
    let order = &stage.orders[members.order];
    if let Some(outline) = order.policy.approach.and_then(|approach| Outline::of(stage, approach.target)) {
        // Each would go right up to the target, but keeps the ground that it is on if that is in range.
        for (place, &position) in members.places.iter_mut().zip(&members.positions) {
            *place = Place { ideal: outline.nearest(position), ..Place::at(position) };
        }
    }
    let drawing = match std::mem::take(&mut stage.orders[members.order].shaping) {
        Shaping::Matched(drawing) => drawing,
        _ => {
            let Some(mut drawing) = draw(stage, members) else { return };
            match_roles(&stage.orders[members.order], members, &mut drawing);
            Arc::new(drawing)
        }
    };
    take_places(stage, members, &drawing);
    divide(stage, members, &drawing.parts);
}

/// `None` if the order has no formation.
fn draw(stage: &OrdersStage, members: &Members) -> Option<Drawing> {
    let plan = stage.orders[members.order].task.plan()?;
    let listed = match &plan.formation {
        Formation::Places(points) if points.len() == members.rows.len() => Some(points),
        _ => None,
    };
    let clusters = listed.map_or(Vec::new(), |points| {
        formation::clusters(points, APART_METRES.max(APART_RADII * stage.orders[members.order].greatest_radius))
    });
    let layer_of = |index: usize| Traveller::from(&stage.settings[members.rows[index]]).layer;
    let parts = lots_of_all(members.rows.len(), |index| (clusters.get(index), layer_of(index)));
    let parts: Vec<Vec<usize>> = parts.into_values().collect();
    let (Places { points, colors }, roles) = match listed {
        Some(points) => as_listed(stage, members, points, &parts),
        None => by_rank(stage, members, plan),
    };
    Some(Drawing { points, colors, facing: facing_of(stage, members, plan), roles, parts })
}

fn match_roles(order: &Order, members: &Members, drawing: &mut Drawing) {
    let Some(plan) = order.task.plan() else { return };
    for role in &mut drawing.roles {
        let from: Vec<Vec2> = role.members.iter().map(|&index| members.positions[index]).collect();
        let to: Vec<Vec2> =
            role.places.iter().map(|&place| plan.on_map(drawing.facing, drawing.points[place])).collect();
        role.places = quick_match(&from, &to).into_iter().map(|pick| role.places[pick as usize]).collect();
    }
}

fn take_places(stage: &mut OrdersStage, members: &mut Members, drawing: &Drawing) {
    let order = &mut stage.orders[members.order];
    order.facing = Some(drawing.facing);
    order.has_gaps = false;
    let Some(plan) = order.task.plan() else { return };
    for (number, role) in (0..).zip(&drawing.roles) {
        for (&index, &place) in role.members.iter().zip(&role.places) {
            let tint = if plan.tint { drawing.colors.get(place).copied() } else { None };
            members.places[index] = Place { tint, ..Place::at(plan.on_map(drawing.facing, drawing.points[place])) };
            stage.assignments[members.rows[index]].role = number;
        }
    }
}

fn facing_of(stage: &OrdersStage, members: &Members, plan: &Move) -> Vec2 {
    let travel = plan.to - math::centroid(members.positions.iter().copied());
    let heading = || math::centroid(members.rows.iter().map(|&row| stage.bodies[row].heading));
    let natural = || if travel.length() > LEAST_TRAVEL { travel } else { heading() }.normalize_or(Vec2::NEG_Y);
    plan.facing.map(math::bearing_to_direction).or(stage.orders[members.order].facing).unwrap_or_else(natural)
}

/// Each member has a place of its own, which only its like in the same part may take.
fn as_listed(stage: &OrdersStage, members: &Members, points: &[Vec2], parts: &[Vec<usize>]) -> (Places, Vec<Role>) {
    let kind = |index: usize| {
        let row = members.rows[index];
        (stage.groups[row].0, stage.settings[row].rank, size_step(stage.settings[row].radius))
    };
    let roles = parts.iter().flat_map(|part| lots(part.iter().copied(), kind));
    let places = Places { points: points.to_vec(), ..Places::default() };
    (places, roles.map(|members| Role { places: members.clone(), members }).collect())
}

/// Lower ranks stand in front. Within a rank those who take one way stand together, and packed ones by size.
fn by_rank(stage: &OrdersStage, members: &Members, plan: &Move) -> (Places, Vec<Role>) {
    let order = &stage.orders[members.order];
    let settings = |index: usize| &stage.settings[members.rows[index]];
    let count = members.rows.len();
    let is_tercio = plan.formation == Shape::Tercio.into();
    let median_radius = || {
        let mut radii: Vec<f32> = (0..count).map(|index| settings(index).radius).collect();
        *radii.select_nth_unstable_by((count - 1) / 2, f32::total_cmp).1
    };
    let greatest_foot = if is_tercio && plan.pack { HORSE_FACTOR * median_radius() } else { f32::MAX };
    let is_horse = |index: usize| settings(index).radius > greatest_foot;
    let roles = lots_of_all(count, |index| {
        let unit = settings(index);
        (is_horse(index), unit.rank, Traveller::from(unit).layer, plan.pack.then(|| size_step(unit.radius)))
    });
    let roles: Vec<Vec<usize>> = roles.into_values().collect();
    let packed = || {
        let greatest = |role: &[usize]| role.iter().map(|&index| settings(index).radius).fold(0.0, f32::max);
        let radii: Vec<f32> = roles.iter().flat_map(|role| std::iter::repeat_n(greatest(role), role.len())).collect();
        formation::pack(&plan.formation, &radii, plan.spacing_for(order.spaced_radius))
    };
    let is_behind = |index: usize| settings(index).rank != settings(roles[0][0]).rank;
    let is_tercio = is_tercio && (0..count).any(|index| is_behind(index) || is_horse(index));
    let (places, in_turn) = match (plan.pack && roles.len() > 1 && !is_tercio).then(packed).flatten() {
        Some(places) => (places, (0..count).collect()),
        None if is_tercio => {
            let foot = || (0..count).filter(|&index| !is_horse(index));
            let in_block = foot().filter(|&index| !is_behind(index)).count();
            let foot_radius = foot().map(|index| settings(index).radius).fold(0.0, f32::max);
            let spacing = plan.spacing_for(foot_radius);
            let mut points = if in_block < foot().count() {
                formation::tercio(foot().count(), in_block, spacing)
            } else {
                plan.formation.places(in_block, spacing).points
            };
            points.extend(formation::wings(
                &points,
                count - points.len(),
                spacing * order.greatest_radius / foot_radius,
            ));
            (Places { points, ..Places::default() }, (0..count).collect())
        }
        None => {
            let places = plan.formation.places(count, plan.spacing_for(order.greatest_radius));
            let in_turn = if roles.len() > 1 { formation::front_to_back(&places.points) } else { (0..count).collect() };
            (places, in_turn)
        }
    };
    let mut in_turn = in_turn.into_iter();
    let share = |members: Vec<usize>| Role { places: in_turn.by_ref().take(members.len()).collect(), members };
    (places, roles.into_iter().map(share).collect())
}

fn divide(stage: &mut OrdersStage, members: &Members, parts: &[Vec<usize>]) {
    // Everyone joins an order in its first part.
    if parts.len() == 1 && stage.orders[members.order].parts.is_empty() {
        return;
    }
    for (part, indices) in (0..).zip(parts) {
        indices.iter().for_each(|&index| stage.assignments[members.rows[index]].part = part);
    }
    let order = &mut stage.orders[members.order];
    let ids = |part: &Vec<usize>| part.iter().map(|&index| order.members[index]).collect();
    order.parts = if parts.len() > 1 { parts.iter().map(ids).collect() } else { Vec::new() };
}
