//! Links, drawn as ladders, rope ferries and rings of stones.

use std::f32::consts::TAU;
use std::sync::Arc;

use bevy::prelude::*;

use super::masonry::{STONE, TIMBER};
use crate::engine::State;
use crate::game::draw::{Canvas, Instance, Shape};
use crate::game::view::links::{Look, arch_of};
use crate::game::view::sight::level;
use crate::sim::{Link, Simulator, TerrainChanged, UnitQuery, WallsChanged};

const ASH: [u8; 3] = [214, 172, 104];
const ROPE: [u8; 3] = [206, 190, 150];
const GLOW: [u8; 3] = [150, 110, 255];
/// In metres.
const LADDER_WIDTH: f32 = 0.8;
const RUNG_SPACING: f32 = 0.45;
const POST_HEIGHT: f32 = 2.2;
const RING_RADIUS: f32 = 1.5;
const RING_STONES: u8 = 7;

pub(super) fn draw_links(
    (simulator, query): (Res<Simulator>, UnitQuery),
    (mut walls, mut ground): (MessageReader<WallsChanged>, MessageReader<TerrainChanged>),
    mut drawn: Local<(Vec<Link>, [Arc<Shape>; 1])>,
    mut canvas: ResMut<Canvas>,
) {
    let state = simulator.state();
    let links = || state.links().filter(|link| query.link(&link.name).is_none());
    let has_map_changed = walls.read().count() + ground.read().count() > 0;
    if has_map_changed || !links().eq(&drawn.0) {
        let mut shape = Shape::default();
        links().for_each(|link| build(&mut shape, state, link));
        *drawn = (links().cloned().collect(), [shape.into()]);
    }
    canvas.draw(&drawn.1, &drawn.1, [Instance::rigid(Vec3::ZERO, Quat::IDENTITY, 1.0)]);
}

fn build(shape: &mut Shape, state: &State, link: &Link) {
    let [from, to] = [link.from, link.to].map(|end| level(end).with_y(state.terrain().height_for(0, end)));
    let across = level((link.to - link.from).normalize_or(Vec2::X).perp()) * LADDER_WIDTH / 2.0;
    match Look::of(link.from, link.to, link.seconds) {
        Look::Ladder => {
            let middle = from.midpoint(to) + Vec3::Y * arch_of(state, link.from, link.to);
            [from, to].into_iter().for_each(|end| ladder(shape, end, middle, across));
        }
        Look::Ferry => {
            let [first, second] = [from, to].map(|end| end + 2.0 * across + Vec3::Y * POST_HEIGHT);
            shape.beam(first, second, 0.08, ROPE);
            [first, second].into_iter().for_each(|top| shape.beam(top - Vec3::Y * POST_HEIGHT, top, 0.3, TIMBER));
        }
        Look::Portal => [from, to].into_iter().for_each(|end| ring(shape, end)),
    }
}

fn ladder(shape: &mut Shape, foot: Vec3, top: Vec3, across: Vec3) {
    for side in [across, -across] {
        shape.beam(foot + side, top + side, 0.14, ASH);
    }
    let rungs = (foot.distance(top) / RUNG_SPACING).ceil();
    for middle in (0..rungs as u32).map(|rung| foot.lerp(top, (rung as f32 + 0.5) / rungs)) {
        shape.beam(middle - across, middle + across, 0.1, ASH);
    }
}

fn ring(shape: &mut Shape, middle: Vec3) {
    shape.cone(middle, 0.85 * RING_RADIUS, 0.15, 2 * RING_STONES, GLOW);
    for stone in 0..RING_STONES {
        let foot = middle + level(Vec2::from_angle(TAU * f32::from(stone) / f32::from(RING_STONES))) * RING_RADIUS;
        shape.cone(foot, 0.25, 1.3, 4, STONE);
    }
}
