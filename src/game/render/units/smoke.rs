//! Powder smoke: a puff for each shot, which swells, drifts and shrinks away.

use std::sync::Arc;

use bevy::prelude::*;

use crate::battle::{Battle, Struck};
use crate::game::draw::{Canvas, Instance, Shape};
use crate::game::view::sight::level;
use crate::game::{GameSystems, MapUnits};
use crate::sim::TICKS_PER_SECOND;

const MAX_PUFFS: usize = 2500;
const LIFE_SECONDS: f32 = 2.2;
const RADIUS: f32 = 0.55;
/// From the musketeer's feet to the muzzle, along the shot and up.
const MUZZLE: Vec2 = Vec2::new(1.5, 1.45);
/// Metres a second.
const DRIFT: Vec3 = Vec3::new(0.35, 0.55, -0.15);
const WHITE: [u8; 3] = [250, 248, 242];

struct Puff {
    at: Vec3,
    tick: f32,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, draw_smoke.run_if(resource_exists::<Battle>).in_set(GameSystems::Draw));
}

fn octahedron() -> Shape {
    let mut shape = Shape::default();
    for corner in 0..8 {
        let sign = Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { 1.0 } else { -1.0 }));
        let mut corners = Vec3::AXES.map(|axis| axis * sign);
        if sign.element_product() < 0.0 {
            corners.reverse();
        }
        shape.face(&corners, WHITE);
    }
    shape
}

fn draw_smoke(
    (units, battle): (MapUnits, Res<Battle>),
    mut blows: MessageReader<Struck>,
    mut canvas: ResMut<Canvas>,
    (mut puffs, mut shape): (Local<Vec<Puff>>, Local<Option<[Arc<Shape>; 1]>>),
) {
    let state = units.state();
    let now = units.clock.tick() as f32 + units.clock.overstep();
    let age = |puff: &Puff| (now - puff.tick) / TICKS_PER_SECOND as f32 / LIFE_SECONDS;
    puffs.retain(|puff| (0.0..1.0).contains(&age(puff)));
    for shot in blows.read().filter(|blow| battle.arms(blow.unit).is_some_and(|arms| arms.shoots())) {
        let Some(from) = state.unit(shot.unit).filter(|_| puffs.len() < MAX_PUFFS).map(|unit| unit.body) else {
            continue;
        };
        let way = state
            .unit(shot.target)
            .map_or(from.heading(), |target| (target.body.position() - from.position()).normalize_or_zero());
        let height = state.terrain().surface_at(from.position()) + MUZZLE.y;
        puffs.push(Puff { at: level(from.position() + way * MUZZLE.x).with_y(height), tick: now });
    }
    let instance = |puff: &Puff| {
        let age = age(puff);
        let turn = Quat::from_euler(EulerRot::YXZ, 7.0 * puff.at.x + age, 5.0 * puff.at.z, 0.0);
        Instance::rigid(puff.at + DRIFT * age * LIFE_SECONDS, turn, RADIUS * 2.6 * (age + 0.02).sqrt() * (1.0 - age))
    };
    canvas.draw(shape.get_or_insert_with(|| [octahedron().into()]), &[], puffs.iter().map(instance));
}
