//! A battle of two over a network, with the stock controls.
//!
//! Run it as `host 127.0.0.1:7400` in one terminal, and as `join 127.0.0.1:7400` in another.

use bevy::prelude::*;
use tercio::battle::{Arm, BattlePlugin};
use tercio::game::PanelPlugin;
use tercio::network::{Network, NetworkPlugin, Status};
use tercio::prelude::*;

const TEAMS: [u8; 2] = [1, 2];

fn main() -> Result {
    let network = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [role, address] if role == "host" => Network::host(address, TEAMS)?,
        [role, address] if role == "join" => Network::join(address, TEAMS)?,
        _ => return Err("say `host ADDRESS:PORT` or `join ADDRESS:PORT`".into()),
    };
    App::new()
        .add_plugins((DefaultPlugins, TercioPlugins, BattlePlugin, NetworkPlugin))
        .add_plugins(GamePlugins.build().disable::<PanelPlugin>())
        .insert_resource(Battlefield::new(Grid::from_fn(80, 60, |cell| cell.x == 40 && cell.y % 20 > 9)?))
        .insert_resource(network)
        .add_systems(Startup, raise_armies)
        .add_systems(Update, show_status)
        .run();
    Ok(())
}

/// Both ends set up the same game, in the same order.
fn raise_armies(mut commands: Commands) {
    for (team, x) in TEAMS.into_iter().zip([12.0, 58.0]) {
        for man in 0..100_u8 {
            let place = Transform::from_xyz(x + 1.2 * f32::from(man % 10), 0.0, 24.0 + 1.2 * f32::from(man / 10));
            commands.spawn((Unit::default().with_team(team), Arm::Pike.usual_arms(), place));
        }
    }
}

fn show_status(network: Res<Network>, mut window: Single<&mut Window>) {
    window.title = match network.status() {
        Status::Waiting => "Waiting for the other player".into(),
        Status::Playing => format!("Team {}, ping {:?}", network.team(), network.ping().unwrap_or_default()),
        Status::Ended(why) => why.to_string(),
    };
}
