//! A 2D game in pixels. Drag a box round your squad and right-click. Each unit fights the nearest enemy that it
//! notices, and the raiders notice you from further off.

use bevy::prelude::*;
use tercio::game::{CameraPlugin, PanelPlugin, ToolsPlugin};
use tercio::prelude::*;
use tercio::sim::{Stage, Tick};

const CELL_PIXELS: f32 = 20.0;
const PLAYER: u8 = 1;
const RAIDERS: u8 = 2;
/// The pixels within which each team notices an enemy.
const SIGHT: [f32; 2] = [120.0, 330.0];
const DAMAGE_PER_SECOND: f32 = 0.25;

#[derive(Component)]
struct Health(f32);

fn main() -> Result<(), tercio::Error> {
    let mut grid = Grid::new(64, 36)?;
    grid.set_solid(CellRect::new(31, 0, 2, 13), true);
    grid.set_solid(CellRect::new(31, 20, 2, 11), true);
    let game = GamePlugins.build().disable::<CameraPlugin>().disable::<PanelPlugin>().disable::<ToolsPlugin>();
    App::new()
        .add_plugins((DefaultPlugins, TercioPlugins, game))
        .insert_resource(Battlefield::new(grid).with_plane(Plane::XY).with_cell_size(CELL_PIXELS).centred())
        .add_systems(Startup, deploy)
        .add_systems(Tick, (engage, strike).after(Stage::Crowd))
        .run();
    Ok(())
}

fn deploy(mut commands: Commands) {
    commands.spawn((CommandCamera, Camera2d, Msaa::Off));
    for (team, count, corner) in [(PLAYER, 60, Vec2::new(-520.0, -110.0)), (RAIDERS, 40, Vec2::new(330.0, -110.0))] {
        let unit = Unit::default().with_radius(8.0).with_speed(90.0).with_team(team);
        for i in 0..count {
            let place = corner + 24.0 * Vec2::new((i / 10) as f32, (i % 10) as f32);
            let mut entity = commands.spawn((unit, Health(1.0), Transform::from_translation(place.extend(0.0))));
            entity.insert_if(Selectable, || team == PLAYER);
        }
    }
}

/// Sends each unit that has nothing to hit after the nearest enemy. The player's moves are left alone.
fn engage(units: Query<(Entity, &Unit)>, query: UnitQuery, mut queue: ResMut<CommandQueue>) {
    for (entity, unit) in units.iter_many(query.units()) {
        let is_free = match query.activity(entity) {
            Some(Activity::InRange) => false,
            activity => activity == Some(Activity::Idle) || query.target(entity).is_some(),
        };
        if is_free && let Some(enemy) = query.nearest_enemy(entity, SIGHT[usize::from(unit.team - 1)]) {
            queue.send(UnitCommand::order(entity, Approach::to(enemy).within(10.0)));
        }
    }
}

fn strike(query: UnitQuery, mut healths: Query<&mut Health>, time: Res<Time>, mut commands: Commands) {
    let fighting = query.units().filter(|&unit| query.activity(unit) == Some(Activity::InRange));
    for enemy in fighting.filter_map(|unit| query.target(unit)) {
        let Ok(mut health) = healths.get_mut(enemy) else { continue };
        health.0 -= DAMAGE_PER_SECOND * time.delta_secs();
        if health.0 <= 0.0 {
            commands.entity(enemy).try_despawn();
        }
    }
}
