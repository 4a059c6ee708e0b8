//! The keys that steer one unit.

use bevy::prelude::*;

use crate::game::MapUnits;
use crate::game::camera::Rig;
use crate::game::command::player_order::{OrderKind, PlayerOrder};
use crate::game::input::{Action, InputState};
use crate::game::selection::list::Selection;
use crate::game::view::sight::Sight;
use crate::sim::{Battlefield, Task};

/// The group that the hero keys steer, unless one unit is selected.
const HERO_GROUP: &str = "hero";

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
