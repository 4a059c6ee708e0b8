//! A whole game: drag a box round the soldiers and right-click behind the wall.

use bevy::prelude::*;
use tercio::prelude::*;

fn main() -> Result<(), tercio::Error> {
    let mut grid = Grid::new(64, 64)?;
    grid.set_solid(CellRect::new(20, 26, 24, 2), true);
    App::new()
        .add_plugins((DefaultPlugins, TercioPlugins, GamePlugins))
        .insert_resource(Battlefield::new(grid))
        .add_systems(Startup, muster)
        .add_systems(Update, cheer)
        .run();
    Ok(())
}

fn muster(mut commands: Commands) {
    for i in 0..100 {
        let (file, rank) = ((i % 10) as f32, (i / 10) as f32);
        commands.spawn((Unit::default(), Transform::from_xyz(26.6 + 1.2 * file, 0.0, 33.0 + 1.2 * rank)));
    }
}

fn cheer(mut arrivals: MessageReader<Arrived>) {
    for arrived in arrivals.read() {
        info!("{} units are in place", arrived.units.len());
    }
}
