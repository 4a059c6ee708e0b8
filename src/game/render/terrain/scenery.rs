//! A wood round the map and tufts on it. They are placed by position, so nothing is stored.

use std::sync::Arc;

use bevy::prelude::*;

use crate::game::GameSystems;
use crate::game::draw::{Canvas, Instance, Quality, Shape};
use crate::game::view::sight::{Sight, View};
use crate::map::CellRect;
use crate::math::chance;
use crate::sim::Battlefield;

const TREE_PLOT: i32 = 5;
const WOOD_DEPTH: i32 = 30;
const TUFT_PLOT: i32 = 2;
/// Pixels a metre below which each is left out. For tufts it is before [`Quality::detail`].
const TREE_SCALE: f32 = 1.5;
const TUFT_SCALE: f32 = 22.0;
/// Nothing grows on ground that is steeper than this.
const MAX_RISE: f32 = 0.6;
const MAX_PLOTS: i32 = 40_000;

pub(super) struct SceneryPlugin;

impl Plugin for SceneryPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Props>().add_systems(Update, draw_scenery.in_set(GameSystems::Draw));
    }
}

#[derive(Resource)]
struct Props {
    tree: [Arc<Shape>; 1],
    /// Two of grass, two of flowers and a stone.
    tufts: [[Arc<Shape>; 1]; 5],
}

impl Default for Props {
    fn default() -> Self {
        let mut tree = Shape::default();
        tree.cone(Vec3::ZERO, 0.35, 3.0, 4, [96, 68, 46]);
        for (base, radius, color) in [(1.0, 2.0, [52, 104, 62]), (2.5, 1.5, [62, 120, 66]), (3.9, 1.0, [78, 136, 72])] {
            tree.cone(Vec3::Y * base, radius, 1.5 * radius + 0.4, 6, color);
        }
        let tuft = |blade: [u8; 3], bloom: Option<[u8; 3]>| {
            let mut tuft = Shape::default();
            for (x, z, height) in [(0.0, 0.0, 0.3), (0.1, 0.06, 0.2), (-0.07, 0.1, 0.24)] {
                tuft.cone(Vec3::new(x, 0.0, z), 0.05, height, 3, blade);
                if let Some(color) = bloom {
                    tuft.cone(Vec3::new(x, height - 0.05, z), 0.06, 0.04, 4, color);
                }
            }
            tuft
        };
        let mut stone = Shape::default();
        stone.block(
            Vec3::new(-0.16, 0.0, -0.11),
            Vec3::new(0.16, 0.1, 0.11),
            Vec2::splat(0.06),
            [176, 172, 160],
            [190, 186, 176],
        );
        let green = [128, 176, 84];
        let pale = [176, 196, 104];
        let tufts = [
            tuft(green, None),
            tuft(pale, None),
            tuft(green, Some([255, 250, 235])),
            tuft(green, Some([255, 214, 80])),
            stone,
        ];
        Self { tree: [tree.into()], tufts: tufts.map(|tuft| [tuft.into()]) }
    }
}

/// A prop for each plot of `area` outside `hole` that is large enough on screen, with a number from 0 to 1.
fn scatter(
    view: &View,
    area: CellRect,
    hole: CellRect,
    plot: i32,
    least_scale: f32,
) -> impl Iterator<Item = (f32, Instance)> {
    let plots = Some(area.blocks(plot)).filter(|plots| !area.is_empty() && plots.size().element_product() < MAX_PLOTS);
    plots.into_iter().flat_map(CellRect::cells).filter(move |&at| !hole.contains(at * plot)).filter_map(move |at| {
        let draw = |purpose| chance(&[at.x as u64, at.y as u64, purpose]);
        let position = view.lift((at.as_vec2() + Vec2::new(draw(0), draw(1))) * plot as f32);
        view.sees(position, 1.5 * plot as f32).filter(|&scale| scale > least_scale)?;
        Some((draw(2), Instance::rigid(position, Quat::from_rotation_y(6.3 * draw(3)), 0.7 + 0.6 * draw(4))))
    })
}

fn draw_scenery(
    sight: Sight,
    battlefield: Res<Battlefield>,
    quality: Res<Quality>,
    props: Res<Props>,
    mut canvas: ResMut<Canvas>,
) {
    let Some(view) = sight.view() else { return };
    let map = battlefield.grid().bounds();
    let seen = view.cells().grown(8);
    let cell = |instance: &Instance| Vec3::from(instance.position).xz().floor().as_ivec2();
    let trees = scatter(&view, seen.intersection(map.grown(WOOD_DEPTH)), map.grown(-TREE_PLOT), TREE_PLOT, TREE_SCALE);
    let trees = trees.filter(|(draw, tree)| {
        !map.grown(2).contains(cell(tree)) && map.grown((1.5 * draw * WOOD_DEPTH as f32) as i32).contains(cell(tree))
    });
    let terrain = battlefield.terrain();
    let is_meadow = |prop: &Instance| {
        let cell = cell(prop).clamp(IVec2::ZERO, map.max - 1);
        terrain.is_plain() || terrain.is_kind(cell, "grass") && terrain.gradient(cell.as_vec2()).length() < MAX_RISE
    };
    let trees = trees.filter(|(_, tree)| is_meadow(tree));
    canvas.draw(&props.tree, &props.tree, trees.map(|(_, tree)| tree));

    let height = view.eye().y - view.lift(view.eye().xz()).y;
    let reach = ((50.0 * quality.detail()).powi(2) - height.powi(2)).max(0.0).sqrt();
    let near = CellRect::of_cell(view.eye().xz().as_ivec2()).grown(reach as i32);
    let tufts: Vec<_> = scatter(&view, seen.intersection(near), default(), TUFT_PLOT, TUFT_SCALE / quality.detail())
        .filter(|(_, tuft)| !battlefield.grid().is_solid(cell(tuft)) && is_meadow(tuft))
        .collect();
    for (shape, shares) in props.tufts.iter().zip([0.0..0.3, 0.3..0.5, 0.5..0.56, 0.56..0.61, 0.61..0.65]) {
        canvas.draw(shape, &[], tufts.iter().filter(|(draw, _)| shares.contains(draw)).map(|(_, tuft)| *tuft));
    }
}
