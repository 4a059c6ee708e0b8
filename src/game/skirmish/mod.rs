//! Setting up a skirmish. The armies have no arms yet, and go at once wherever they are sent.

mod levy;
mod muster;
mod terms;

use bevy::prelude::*;

pub(crate) use levy::{Levy, spent};
pub(crate) use muster::Muster;
pub(crate) use terms::{Mission, SIDES, Terms};

use crate::game::command::player_order::{OrderKind, PlayerOrder};
use crate::game::input::{Gesture, Tool};
use crate::game::selection::finder::Finder;
use crate::game::view::players_units::PlayerTeam;
use crate::game::view::sight::Sight;
use crate::game::{GameSystems, MapUnits};
use crate::sim::{Command, CommandQueue, Task};

/// A unit walks to a place that is within this many metres, and is lifted to any other.
const WALK_METRES: f32 = 1.5;

pub(super) fn plugin(app: &mut App) {
    app.add_observer(muster::charge_for_recruits).add_observer(only_deploy).add_observer(change_sides);
    app.add_systems(Update, lift_to_places.run_if(resource_exists::<Terms>).in_set(GameSystems::Respond));
}

fn only_deploy(mut order: On<PlayerOrder>, _: If<Res<Terms>>) {
    if matches!(order.kind, OrderKind::Attack | OrderKind::AttackMove | OrderKind::Follow | OrderKind::Patrol) {
        order.kind = OrderKind::Move;
    }
}

/// A click on a regiment of the other side takes that side, so that it can be moved.
fn change_sides(
    gesture: On<Gesture>,
    (_, side): (If<Res<Terms>>, If<Res<PlayerTeam>>),
    (sight, finder): (Sight, Finder),
    mut commands: Commands,
) {
    let Some(view) = sight.view().filter(|_| gesture.uses(Tool::Select) && gesture.is_click()) else { return };
    let clicked = finder.clicked(&view, gesture.from(), &default()).and_then(|entity| finder.units.get(entity));
    if let Some(team) = clicked.map(|unit| unit.settings.team).filter(|team| *team != side.0.0 && SIDES.contains(team))
    {
        commands.insert_resource(PlayerTeam(team));
        commands.trigger(gesture.clone());
    }
}

fn lift_to_places(units: MapUnits, mut queue: ResMut<CommandQueue>) {
    let state = units.state();
    for unit in state.units().filter(|&unit| matches!(state.order_of(unit).task(), Task::Move(_))) {
        if unit.goal().distance(unit.body.position()) > WALK_METRES && !unit.is_held_up() {
            queue.send(Command::Place { unit: vec![unit.id].into(), to: unit.goal() });
        }
    }
}
