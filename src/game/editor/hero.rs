//! The keys that steer one unit, and the gem that shows which.

use std::sync::Arc;

use bevy::prelude::*;

use crate::game::MapUnits;
use crate::game::camera::Rig;
use crate::game::command::player_order::{OrderKind, PlayerOrder};
use crate::game::draw::{Canvas, Instance, Mark, Shape};
use crate::game::input::{Action, InputState};
use crate::game::selection::list::Selection;
use crate::game::view::sight::{Sight, body_height, level};
use crate::sim::{Battlefield, Task};

/// The group that the hero keys steer, unless one unit is selected.
const HERO_GROUP: &str = "hero";
const GOLD: [u8; 3] = [255, 206, 40];
/// The gem is at least so many metres, and so many pixels, from its middle to its rim.
const GEM_METRES: f32 = 0.3;
const GEM_PIXELS: f32 = 9.0;

pub(super) fn steer_hero(
    input: Res<InputState>,
    sight: Sight,
    rig: Option<ResMut<Rig>>,
    (units, selection, battlefield): (MapUnits, Res<Selection>, Res<Battlefield>),
    mut commands: Commands,
    mut steered: Local<Option<(Entity, Vec2)>>,
) {
    let direction =
        sight.view().map_or(Vec2::ZERO, |view| view.along_ground(input.direction(Action::Hero)).normalize_or_zero());
    if direction == Vec2::ZERO {
        if let Some((hero, _)) = steered.take() {
            commands.queue(PlayerOrder::new([hero], OrderKind::Task(Task::Stop)));
        }
        return;
    }
    let heroes = units.state().groups().find(HERO_GROUP);
    let named = || units.selectable().find(|(_, unit)| Some(unit.group) == heroes).map(|(entity, _)| entity);
    let selected = selection.units();
    let hero =
        steered.map(|(hero, _)| hero).or(selected.first().copied().filter(|_| selected.len() == 1)).or_else(named);
    let Some(hero) = hero.or(selected.first().copied()) else { return };
    if steered.is_none_or(|(_, last)| last.distance(direction) > 0.05) {
        let [origin, ahead] = [Vec2::ZERO, direction].map(|point| battlefield.frame().point_to_world(point));
        commands.queue(PlayerOrder::new([hero], OrderKind::Task(Task::Drive((ahead - origin).normalize_or_zero()))));
        *steered = Some((hero, direction));
    }
    // The camera follows once the hero nears the edge of the view.
    if let Some((mut rig, unit)) = rig.zip(units.get(hero)) {
        rig.focus = unit.body.position().move_towards(rig.focus, 0.2 * rig.distance);
    }
}

fn gem() -> Shape {
    let mut gem = Shape::default();
    let rim = [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z];
    for &[a, b] in rim.array_windows() {
        gem.face(&[a, b, Vec3::Y], GOLD);
        gem.face(&[b, a, 2.0 * Vec3::NEG_Y], GOLD);
    }
    gem.vertices.iter_mut().for_each(|vertex| vertex.finish.glow = u8::MAX / 2);
    gem
}

/// The hero must be found at a glance in a crowd, from any height.
pub(super) fn mark_hero(
    (sight, units, time): (Sight, MapUnits, Res<Time<Real>>),
    mut canvas: ResMut<Canvas>,
    mut shape: Local<Option<[Arc<Shape>; 1]>>,
) {
    let Some((view, heroes)) = sight.view().zip(units.state().groups().find(HERO_GROUP)) else { return };
    let Some((_, hero)) = units.selectable().find(|(_, unit)| unit.group == heroes) else { return };
    let at = units.drawn(hero);
    let head = level(at).with_y(units.state().height_of(hero, at) + body_height(hero.settings.radius));
    let Some((_, scale)) = view.project(head) else { return };
    let size = GEM_METRES.max(GEM_PIXELS / scale);
    let seconds = time.elapsed_secs_wrapped();
    let hovering = head + Vec3::Y * (0.8 + size * (2.4 + 0.3 * (3.0 * seconds).sin()));
    let gem = shape.get_or_insert_with(|| [gem().into()]);
    canvas.draw(gem, &[], [Instance::rigid(hovering, Quat::from_rotation_y(seconds), size)]);
    let [red, green, blue] = GOLD;
    canvas.marks.push(Mark::ring(at, 2.0 * hero.settings.radius, 0.5 * size, [red, green, blue, 230]));
}
