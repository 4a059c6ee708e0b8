//! An army with no Bevy, as a server or another engine would run it: commands in, ticks, views out, and a save.

use tercio_core::engine::{Aim, Command, Deployment, Drill, Engine, Event, State, Units, seconds_of};
use tercio_core::formation::Shape;
use tercio_core::glam::Vec2;
use tercio_core::map::{CellRect, Grid};

fn main() -> Result<(), tercio_core::Error> {
    let mut engine = Engine::new(Grid::new(160, 120)?);
    for (name, y) in [("pikes", 40.0), ("shot", 80.0)] {
        engine.apply(Command::Spawn { group: name.into(), count: 300, at: Vec2::new(25.0, y) })?;
    }
    engine.apply(Command::Block { rect: CellRect::new(70, 30, 3, 60), lasts: None })?;
    engine.apply(Command::Drill { units: Units::Regiments(vec!["pikes".into()]), drill: Drill::of(Shape::Wedge) })?;
    engine.apply(Command::deploy(
        Units::All,
        Deployment::from(Aim::Point { to: Vec2::new(125.0, 60.0), facing: None }),
    ))?;

    // Half way there the game is saved, and another engine goes on from the bytes.
    (0..300).for_each(|_| engine.tick());
    let bytes = engine.state().to_bytes();
    println!("saved in {} bytes", bytes.len());
    let mut engine = Engine::from(State::from_bytes(&bytes)?);

    for _ in 0..1800 {
        engine.tick();
        for event in engine.take_events() {
            if let Event::Arrived(units) = event {
                println!("{} units have arrived after {:.1} s", units.len(), seconds_of(engine.state().tick()));
            }
        }
    }
    let state = engine.state();
    println!(
        "{} of {} stand in their places",
        state.units().filter(|unit| unit.has_arrived()).count(),
        state.unit_count()
    );
    Ok(())
}
