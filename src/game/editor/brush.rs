//! What a stroke of a tool covers.

use std::f32::consts::FRAC_PI_4;

use bevy::prelude::*;

use crate::game::input::Tool;
use crate::game::view::sight::{Sight, View};
use crate::looks::BuiltInModels;
use crate::map::CellRect;
use crate::sim::Model;

/// A stroke works on the heights at points this many radii apart.
const DAB_SPACING: f32 = 0.5;
/// A wall gets a corner where the hand strays from a straight line by this many pixels.
const CORNER_PIXELS: f32 = 24.0;
/// A stretch of wall within this many radians of a side or a diagonal of the map snaps to that.
const SNAP_RADIANS: f32 = 0.2;
/// The least width of a gate, and that of a bridge.
const GATE_CELLS: i32 = 5;
const BRIDGE_CELLS: i32 = 6;

#[derive(Resource, Debug)]
pub(crate) struct ToolSettings {
    pub brush_cells: i32,
    pub obstacle_seconds: f32,
    pub recruits: u32,
    pub recruit_kind: Model,
    pub recruit_color: [u8; 3],
    /// What the paint tool lays, and the radius of all the tools for the ground.
    pub ground: String,
    pub ground_radius: f32,
}

impl Default for ToolSettings {
    fn default() -> Self {
        Self {
            brush_cells: 2,
            obstacle_seconds: 10.0,
            recruits: 25,
            recruit_kind: Model::Soldier,
            recruit_color: [210, 52, 44],
            ground: "road".into(),
            ground_radius: 6.0,
        }
    }
}

/// The cells that a tool covers along some pixels, as few rectangles as is easy.
pub(in crate::game) fn painted(
    tool: Tool,
    trail: &[Vec2],
    is_freehand: bool,
    settings: &ToolSettings,
    sight: &Sight,
) -> Vec<CellRect> {
    let Some(view) = sight.view() else { return Vec::new() };
    let (trail, side) = match tool {
        Tool::Wall => (trail, settings.brush_cells),
        Tool::Gate => (trail, settings.brush_cells.max(GATE_CELLS)),
        Tool::Bridge => (trail, BRIDGE_CELLS),
        Tool::Demolish => (trail, settings.brush_cells + 2),
        Tool::Paint => (trail, settings.ground_radius as i32),
        Tool::Obstacle => (&trail[trail.len() - 1..], settings.brush_cells + 2),
        _ => return Vec::new(),
    };
    let is_on_walls = matches!(tool, Tool::Demolish | Tool::Gate);
    let locate = |&pixel: &Vec2| if is_on_walls { sight.pick(pixel).unwrap_or_default() } else { view.ground(pixel) };
    let points: Vec<Vec2> = if tool == Tool::Wall && !is_freehand {
        snapped(corners(trail).iter().map(locate))
    } else if matches!(tool, Tool::Gate | Tool::Bridge) {
        snapped([trail[0], trail[trail.len() - 1]].iter().map(locate))
    } else {
        trail.iter().take(1).chain(trail).map(locate).collect()
    };
    let mut rects: Vec<CellRect> = Vec::new();
    for leg in points.windows(2) {
        let steps = (2.0 * leg[0].distance(leg[1])).ceil().max(1.0);
        for step in 0..=steps as u32 {
            let corner = (leg[0].lerp(leg[1], step as f32 / steps) - side as f32 / 2.0).round().as_ivec2();
            let dab = CellRect::new(corner.x, corner.y, side, side);
            match rects.last_mut() {
                Some(last) if last.union(dab).size().min_element() == side => *last = last.union(dab),
                _ => rects.push(dab),
            }
        }
    }
    rects
}

/// The middles of the circles that a tool for heights works on along some pixels.
pub(in crate::game) fn dabs(tool: Tool, trail: &[Vec2], radius: f32, view: &View) -> Vec<Vec2> {
    let mut dabs: Vec<Vec2> = Vec::new();
    if matches!(tool, Tool::Raise | Tool::Lower | Tool::Smooth) {
        for &pixel in trail.iter() {
            let point = view.ground(pixel);
            dabs.extend(dabs.is_empty().then_some(point));
            while let Some(&last) = dabs.last().filter(|last| last.distance(point) >= DAB_SPACING * radius) {
                dabs.push(last.move_towards(point, DAB_SPACING * radius));
            }
        }
    }
    dabs
}

/// The ends of a trail and its corners, by the method of Ramer, Douglas and Peucker.
fn corners(trail: &[Vec2]) -> Vec<Vec2> {
    let [first, last] = [trail[0], trail[trail.len() - 1]];
    let off_the_chord = |&index: &usize| Segment2d::new(first, last).closest_point(trail[index]).distance(trail[index]);
    let furthest = (0..trail.len()).max_by(|a, b| off_the_chord(a).total_cmp(&off_the_chord(b)));
    match furthest.filter(|index| off_the_chord(index) > CORNER_PIXELS) {
        Some(corner) => [&corners(&trail[..=corner])[..], &corners(&trail[corner..])[1..]].concat(),
        None => vec![first, last],
    }
}

fn snapped(points: impl Iterator<Item = Vec2>) -> Vec<Vec2> {
    let mut snapped: Vec<Vec2> = Vec::new();
    for point in points {
        let from = snapped.last().copied().unwrap_or(point.round());
        let leg = point - from;
        let way = Vec2::from_angle((leg.to_angle() / FRAC_PI_4).round() * FRAC_PI_4);
        let is_near = way.dot(leg) >= SNAP_RADIANS.cos() * leg.length();
        snapped.push((from + if is_near { leg.project_onto_normalized(way) } else { leg }).round());
    }
    snapped
}
