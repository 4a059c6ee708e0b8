//! A gate is an arch with a portcullis, which rises when someone who may pass comes near.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;

use super::masonry::{PAVING, STONE, TIMBER};
use crate::engine::State;
use crate::game::draw::{Canvas, Instance, Shape};
use crate::game::view::sight::level;
use crate::map::{CellRect, SIDES};
use crate::sim::{ObstacleId, Simulator, TerrainChanged, UnitQuery, WallsChanged};

/// In metres.
const ARCH_HEIGHT: f32 = 2.9;
const TOP_HEIGHT: f32 = 4.0;
const BAR_WIDTH: f32 = 0.12;
const OPENING_DISTANCE: f32 = 4.0;
const BARS_PER_CELL: u32 = 3;
/// The portcullis rises by this share of the arch, in so many seconds.
const RISE_SHARE: f32 = 0.8;
const RISE_SECONDS: f32 = 0.5;

pub(super) struct Gatehouse {
    arch: [Arc<Shape>; 1],
    portcullis: [Arc<Shape>; 1],
    area: CellRect,
    /// From 0, when it is shut, to 1.
    openness: f32,
}

impl Gatehouse {
    fn build(state: &State, rects: &[CellRect]) -> Self {
        let area = rects.iter().copied().reduce(CellRect::union).unwrap_or_default();
        let cells = || rects.iter().flat_map(|rect| rect.cells());
        let floor = cells().map(|cell| state.terrain().surface_at(cell.as_vec2() + 0.5)).fold(f32::MAX, f32::min);
        let at = |point: Vec2, height: f32| level(point).with_y(floor + height);
        let [mut arch, mut portcullis] = [Shape::default(), Shape::default()];
        for cell in cells() {
            let corner = cell.as_vec2();
            arch.block(at(corner, ARCH_HEIGHT), at(corner + 1.0, TOP_HEIGHT), Vec2::ZERO, STONE, PAVING);
            for side in SIDES.into_iter().filter(|&side| !state.grid().is_solid(cell + side)) {
                let face = corner + 0.5 + side.as_vec2() * (0.5 - 2.0 * BAR_WIDTH);
                let along = side.as_vec2().perp().abs();
                if (cell.x + cell.y) % 2 == 0 {
                    let half = along * 0.5 + side.as_vec2().abs() * 0.2;
                    arch.cuboid(at(face - half, TOP_HEIGHT), at(face + half, TOP_HEIGHT + 0.45), STONE);
                }
                for bar in 0..BARS_PER_CELL {
                    let middle = face + along * ((bar as f32 + 0.5) / BARS_PER_CELL as f32 - 0.5);
                    portcullis.cuboid(
                        at(middle - BAR_WIDTH / 2.0, 0.0),
                        at(middle + BAR_WIDTH / 2.0, ARCH_HEIGHT),
                        TIMBER,
                    );
                    let rail = (bar as f32 + 0.4) / BARS_PER_CELL as f32 * ARCH_HEIGHT;
                    let half = along * 0.5 + BAR_WIDTH / 2.0;
                    portcullis.cuboid(at(face - half, rail), at(face + half, rail + BAR_WIDTH), TIMBER);
                }
            }
        }
        Self { arch: [arch.into()], portcullis: [portcullis.into()], area, openness: 0.0 }
    }

    fn is_wanted_open(&self, state: &State, open_to: &[u8]) -> bool {
        let middle = (self.area.min + self.area.max).as_vec2() / 2.0;
        let radius = self.area.size().as_vec2().length() / 2.0 + OPENING_DISTANCE;
        let are_allies = |team: u8, other: u8| {
            team == other || state.alliances().iter().any(|teams| teams.contains(&team) && teams.contains(&other))
        };
        let passes = |id| {
            let Some(unit) = state.unit(id) else { return false };
            let is_inside = self.area.contains(unit.body.position().as_ivec2());
            let may_pass = open_to.iter().any(|&team| are_allies(team, unit.settings.team));
            may_pass && (is_inside || !unit.has_settled()) && !state.terrain().class(unit.settings.class).flies
        };
        state.within(middle, radius).any(passes)
    }
}

pub(super) fn draw_gates(
    (simulator, query, time): (Res<Simulator>, UnitQuery, Res<Time>),
    (mut walls, mut ground): (MessageReader<WallsChanged>, MessageReader<TerrainChanged>),
    mut houses: Local<BTreeMap<ObstacleId, Gatehouse>>,
    mut canvas: ResMut<Canvas>,
) {
    let state = simulator.state();
    for rect in walls.read().map(|change| change.rect).chain(ground.read().map(|change| change.rect)) {
        houses.retain(|_, house| !house.area.grown(1).overlaps(rect));
    }
    for (&id, open_to) in state.walls().gates().iter().filter(|&(&id, _)| query.building(id).is_none()) {
        let house = houses.entry(id).or_insert_with(|| Gatehouse::build(state, &state.walls().obstacles()[&id]));
        let way = if house.is_wanted_open(state, open_to) { 1.0 } else { -1.0 };
        house.openness = (house.openness + way * time.delta_secs() / RISE_SECONDS).clamp(0.0, 1.0);
        let raised = |metres: f32| [Instance::rigid(Vec3::Y * metres, Quat::IDENTITY, 1.0)];
        canvas.draw(&house.arch, &house.arch, raised(0.0));
        canvas.draw(&house.portcullis, &[], raised(house.openness * RISE_SHARE * ARCH_HEIGHT));
    }
}
