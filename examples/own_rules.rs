//! A game with its own health, attack-move, stun and knockback. Select your squad, press `A`, and click beyond the
//! enemy. Hammers throw those they hit, and shields stun them. All of it rolls back, with no code for that.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tercio::battle::ATTACK;
use tercio::prelude::*;
use tercio::sim::{GameRules, SavedStateApp, Tick, UnitControl, UnitId};

const PLAYER: u8 = 1;
const RAIDERS: u8 = 2;
const SIGHT_METRES: f32 = 9.0;
const REACH_METRES: f32 = 0.5;
const RELOAD_SECONDS: f32 = 1.2;
const STUN_SECONDS: f32 = 0.8;
const KNOCKBACK_METRES: f32 = 2.5;
const KNOCKBACK_SECONDS: f32 = 0.25;

/// The blows that a unit can still take.
#[derive(Component, Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Health(pub u32);

#[derive(Component, Serialize, Deserialize)]
struct Weapon {
    kind: Kind,
    seconds_to_ready: f32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Kind {
    Hammer,
    Shield,
}

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, TercioPlugins, GamePlugins, rules))
        .insert_resource(PlayerTeam(PLAYER))
        .run();
}

/// The whole game, which needs no window.
pub fn rules(app: &mut App) {
    let field = Grid::new(80, 50).expect("the size is within the limits");
    app.insert_resource(Battlefield::new(field).centred())
        .add_saved_component::<Health>("health")
        .add_saved_component::<Weapon>("weapon")
        .add_systems(Startup, muster)
        .add_systems(Tick, (engage, strike, bury).chain().in_set(GameRules));
}

fn muster(mut commands: Commands, mut queue: ResMut<CommandQueue>) {
    let mut squad = |team: u8, count: u8, west: f32| -> Vec<Entity> {
        let soldier = |index: u8| {
            let kind = if index.is_multiple_of(2) { Kind::Hammer } else { Kind::Shield };
            let place = Transform::from_xyz(west + 1.2 * f32::from(index / 6), 0.0, 1.2 * f32::from(index % 6) - 3.0);
            (Unit::default().with_team(team), Health(5), Weapon { kind, seconds_to_ready: 0.0 }, place)
        };
        (0..count).map(|index| commands.spawn(soldier(index)).id()).collect()
    };
    squad(PLAYER, 24, -22.0);
    let raiders = squad(RAIDERS, 18, 24.0);
    queue.send(UnitCommand::order(raiders, UnitMove::to(Vec2::new(8.0, 0.0)).tagged(ATTACK)));
}

/// Attack-move. Once the enemy is dead, the order that was interrupted goes on by itself.
fn engage(query: UnitQuery, bodies: Query<&Body>, mut queue: ResMut<CommandQueue>) {
    for unit in query.units() {
        let is_looking = query.tag(unit) == Some(ATTACK) || query.activity(unit) == Some(Activity::Idle);
        if is_looking
            && query.target(unit).is_none()
            && let Some(enemy) = query.nearest_enemy(unit, SIGHT_METRES)
            && bodies.get(enemy).is_ok_and(|body| query.is_way_clear(unit, body.position()))
        {
            queue.send(UnitCommand::interrupt(unit, Approach::to(enemy).within(REACH_METRES)));
        }
    }
}

fn strike(
    (query, time): (UnitQuery, Res<Time>),
    mut fighters: Query<(Entity, &Unit, &Body, &mut Weapon)>,
    mut victims: Query<(&UnitId, &Unit, &mut Health)>,
    mut control: UnitControl,
) {
    let mut fighters = fighters.iter_many_mut(query.units());
    while let Some((entity, unit, body, mut weapon)) = fighters.fetch_next() {
        weapon.seconds_to_ready = (weapon.seconds_to_ready - time.delta_secs()).max(0.0);
        // One who is stunned or in the air is not `InRange`.
        if weapon.seconds_to_ready > 0.0 || query.activity(entity) != Some(Activity::InRange) {
            continue;
        }
        let Some((&victim, other, mut health)) = query.target(entity).and_then(|it| victims.get_mut(it).ok()) else {
            continue;
        };
        // A right click on a friend has a target too.
        if !query.are_enemies(unit.team, other.team) {
            continue;
        }
        weapon.seconds_to_ready = RELOAD_SECONDS;
        health.0 = health.0.saturating_sub(1);
        let throw = body.heading() * KNOCKBACK_METRES / KNOCKBACK_SECONDS;
        match weapon.kind {
            Kind::Hammer => control.push(victim, throw, KNOCKBACK_SECONDS),
            Kind::Shield => control.freeze(victim, STUN_SECONDS),
        }
    }
}

fn bury(units: Query<(&UnitId, &Health)>, mut control: UnitControl) {
    for (&unit, _) in units.iter().filter(|(_, health)| health.0 == 0) {
        control.remove(unit);
    }
}
