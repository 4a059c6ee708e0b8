//! Overlays that show why units do what they do.

use bevy::prelude::*;

use crate::engine::UnitView;
use crate::game::command::marks::pixels_at;
use crate::game::draw::{Canvas, Mark};
use crate::game::selection::list::Selection;
use crate::game::view::sight::{Sight, View};
use crate::game::{GameSystems, MapUnits, add_once};
use crate::map::CellRect;
use crate::sim::Battlefield;

/// Overlays thin out to about this many units and cells.
const MAX_UNITS: usize = 1500;
const MAX_ROUTES: usize = 60;
const MAX_CELLS: i32 = 30_000;
const ROUTE_METRES: f32 = 400.0;
const ARROW_SECONDS: f32 = 0.4;
/// The cost field's colours repeat every so many metres, so that they read as contours.
const CONTOUR_METRES: f32 = 24.0;

/// Draws the overlays that [`Overlays`] switches on.
#[derive(Debug, Default)]
pub struct OverlaysPlugin;

impl Plugin for OverlaysPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, crate::game::draw::DrawPlugin);
        app.init_resource::<Overlays>().init_resource::<Selection>();
        let any = |overlays: Res<Overlays>| *overlays != Overlays::default();
        app.add_systems(Update, (draw_cells, draw_units).chain().run_if(any).in_set(GameSystems::Draw));
    }
}

/// Which overlays are drawn. They show the selection, or all units in view if there is none.
#[derive(Resource, Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overlays {
    /// The routes that units mean to take.
    pub paths: bool,
    /// D* Lite's cost field, with its open list in white and the cells of the last repair in magenta.
    pub search: bool,
    /// The distance to the nearest obstacle.
    pub clearance: bool,
    /// What the selected class can cross: closed ground in red, slow in orange and quick in green.
    pub ground: bool,
    /// Actual velocities in white and preferred ones in orange.
    pub velocities: bool,
    /// A line to each neighbour that a unit avoids.
    pub neighbors: bool,
    /// The cells that the crowd is sorted into.
    pub neighbor_grid: bool,
    /// Each unit's place.
    pub places: bool,
    /// A plot of one selected unit's velocity space, in the panel.
    pub velocity_space: bool,
}

fn hue(share: f32, alpha: u8) -> [u8; 4] {
    let [red, green, blue] = Color::hsl(share * 360.0, 0.85, 0.55).to_srgba().to_u8_array_no_alpha();
    [red, green, blue, alpha]
}

/// `None` for ground that is about plain.
fn color_of_share(share: f32) -> Option<[u8; 4]> {
    let strength = (200.0 * share.log2().abs()).min(190.0) as u8;
    match share {
        0.0 => Some([220, 30, 40, 150]),
        ..0.95 => Some([255, 150, 20, strength]),
        1.05.. => Some([40, 255, 140, strength]),
        _ => None,
    }
}

fn visible_cells(view: &View, battlefield: &Battlefield) -> CellRect {
    view.cells().intersection(battlefield.grid().bounds())
}

fn draw_cells(
    (sight, overlays, selection): (Sight, Res<Overlays>, Res<Selection>),
    battlefield: Res<Battlefield>,
    units: MapUnits,
    mut canvas: ResMut<Canvas>,
) {
    let Some(view) = sight.view() else { return };
    let area = visible_cells(&view, &battlefield);
    let side = (area.size().max(IVec2::ZERO).element_product() / MAX_CELLS).isqrt() + 1;
    let cells = || area.blocks(side).cells().map(|block| block * side).filter(|&cell| area.contains(cell));
    let square = |cell: IVec2, side: i32, color| Mark::rect(cell.as_vec2(), (cell + side).as_vec2(), color);
    let viewer = units.each(selection.units()).chain(units.all().map(|(_, unit)| unit)).next();
    let state = units.state();
    if overlays.ground
        && let Some(viewer) = viewer
    {
        let share = |cell| state.going_for(viewer, cell);
        canvas.marks.extend(cells().filter_map(|cell| Some(square(cell, side, color_of_share(share(cell))?))));
    }
    if overlays.clearance {
        let grid = viewer.map_or(battlefield.grid(), |viewer| state.blocked_for(viewer));
        let margins = cells().map(|cell| (cell, grid.margin(cell))).filter(|(_, margin)| *margin < 8);
        canvas
            .marks
            .extend(margins.map(|(cell, margin)| square(cell, side, hue(f32::from(margin) / 14.0, 150 - 16 * margin))));
    }
    if overlays.search
        && let Some(search) = state.search(units.each(selection.units()).next())
    {
        canvas.marks.extend(cells().filter_map(|cell| {
            let (metres, open) = search.at(cell)?;
            Some(square(
                cell,
                side,
                if open { [255, 255, 255, 210] } else { hue((metres / CONTOUR_METRES).fract() * 0.25 + 0.45, 130) },
            ))
        }));
        canvas.marks.extend(
            search.repaired().iter().map(|&cell| Mark::ring(cell.as_vec2() + 0.5, 0.3, 0.3, [255, 40, 220, 200])),
        );
    }
    if overlays.neighbor_grid {
        let min = area.min.as_vec2();
        let max = area.max.as_vec2();
        let cell = crate::crowd::SORTING_CELL;
        let width = pixels_at(&view, (min + max) / 2.0, 1.0);
        for axis in (0..2).filter(|&axis| cell[axis] > 4.0 * width) {
            for line in (min[axis] / cell[axis]) as u32..=(max[axis] / cell[axis]) as u32 {
                let [from, to] =
                    [min, max].map(|end| Vec2::select(BVec2::new(axis == 0, axis == 1), cell * line as f32, end));
                canvas.marks.push(Mark::line(from, to, width, [255, 255, 255, [50, 130][axis]]));
            }
        }
    }
}

fn draw_units(
    sight: Sight,
    overlays: Res<Overlays>,
    selection: Res<Selection>,
    units: MapUnits,
    mut canvas: ResMut<Canvas>,
) {
    let Some(view) = sight.view() else { return };
    let shown: Vec<UnitView> = if selection.units().is_empty() {
        units
            .all()
            .map(|(_, unit)| unit)
            .filter(|unit| view.sees(view.lift(unit.body.position()), 2.0).is_some())
            .collect()
    } else {
        units.each(selection.units()).collect()
    };
    let sample = |most: usize| shown.iter().step_by(shown.len() / most + 1).copied();
    for unit in sample(MAX_ROUTES).filter(|unit| overlays.paths && !unit.has_settled()) {
        let route = units.state().route_ahead(unit, ROUTE_METRES);
        let width = pixels_at(&view, units.drawn(unit), 1.3);
        canvas.marks.extend(route.windows(2).map(|leg| Mark::line(leg[0], leg[1], width, [255, 240, 120, 200])));
    }
    for unit in sample(MAX_UNITS) {
        let at = units.drawn(unit);
        let radius = unit.settings.radius;
        let width = pixels_at(&view, at, 1.3);
        if overlays.places {
            canvas.marks.push(Mark::ring(unit.goal(), radius, width.max(0.25 * radius), [120, 230, 255, 220]));
        }
        if overlays.neighbors {
            let others = units.simulator.avoided_by(unit);
            canvas
                .marks
                .extend(others.map(|other| Mark::line(at, units.drawn(other), 0.7 * width, [255, 130, 240, 110])));
        }
        if overlays.velocities && !units.state().is_asleep(unit) {
            let arrows = [(unit.preferred_velocity(), [255, 150, 30, 255]), (unit.body.velocity(), [255; 4])];
            canvas.marks.extend(
                arrows.map(|(velocity, color)| Mark::line(at, at + velocity * ARROW_SECONDS, 1.4 * width, color)),
            );
        }
    }
}
