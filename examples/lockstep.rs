//! Rollback networking with `ggrs`. Its test session takes the game back seven ticks in every frame, plays them again,
//! and compares checksums. A `P2PSession` makes the same three requests.
//!
//! For plain lockstep no rollback is needed: stamp each player's commands with `CommandQueue::send_for`, and let
//! `Clock::set_limit` hold the game at the first tick for which someone's commands are missing.

use bevy::prelude::*;
use ggrs::{Config, GgrsRequest, PredictRepeatLast, SessionBuilder};
use tercio::prelude::*;
use tercio::sim::{self, Checkpoint, Clock};

const ARMIES: [&str; 2] = ["blue", "red"];

/// What one player does in one tick: a click on a cell, or nothing.
type Click = Option<[u8; 2]>;

struct Game;

impl Config for Game {
    type Input = Click;
    type InputPredictor = PredictRepeatLast;
    type State = Checkpoint;
    type Address = ();
}

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TercioPlugins));
    let world = app.world_mut();
    // The session decides when ticks run. Frames would still glide from each to the next.
    world.resource_mut::<Clock>().paused = true;
    sim::reset(world, Grid::from_fn(100, 100, |cell| cell.x == 50 && !(48..52).contains(&cell.y))?);
    for (army, x) in ARMIES.into_iter().zip([20.0, 80.0]) {
        let spawn = UnitCommand::Spawn { group: army.into(), count: 100, at: Vec2::new(x, 50.0) };
        world.resource_mut::<CommandQueue>().send(spawn);
    }

    let mut session = SessionBuilder::<Game>::new().with_check_distance(7).start_synctest_session()?;
    for frame in 0..600 {
        session.add_local_input(0, (frame == 10).then_some([80, 30]))?;
        session.add_local_input(1, (frame == 40).then_some([20, 70]))?;
        for request in session.advance_frame()? {
            serve(world, request);
        }
    }
    println!(
        "{} ticks, each played eight times, end in {:016x}",
        world.resource::<Clock>().tick(),
        sim::checksum(world)
    );
    Ok(())
}

fn serve(world: &mut World, request: GgrsRequest<Game>) {
    match request {
        // The checkpoint has a game's own resources too, if they were added with `init_saved_state`.
        GgrsRequest::SaveGameState { cell, frame } => {
            let checkpoint = Checkpoint::capture(world);
            let checksum = checkpoint.checksum();
            cell.save(frame, Some(checkpoint), Some(checksum.into()));
        }
        GgrsRequest::LoadGameState { cell, .. } => cell.load().expect("it was saved").restore(world),
        GgrsRequest::AdvanceFrame { inputs } => {
            for (army, (click, _)) in ARMIES.into_iter().zip(inputs) {
                if let Some(cell) = click {
                    let order =
                        UnitCommand::order(Units::Groups(vec![army.into()]), UnitMove::to(cell.map(f32::from).into()));
                    world.resource_mut::<CommandQueue>().send(order);
                }
            }
            sim::run_tick(world);
        }
    }
}
