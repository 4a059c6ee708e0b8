//! A scenario running with no window and no clock.

use bevy::prelude::*;

use super::{Scenario, ScriptPlugin, Summary};
use crate::battle::BattlePlugin;
use crate::crowd::SimdLevel;
use crate::files::{Context, Result};
use crate::sim::{
    self, Battlefield, Body, Clock, Command, CommandQueue, CommandRefused, Simulator, TercioPlugins, UnitId, Workers,
};

/// The same plugins as in a game, ticked by hand.
#[derive(Debug)]
pub struct Simulation {
    app: App,
}

impl Simulation {
    /// Sets up a scenario's start. Fails if a group does not fit.
    pub fn new(scenario: &Scenario) -> Result<Self> {
        let mut app = App::new();
        // The scenario brings its own map; this spares building the default one.
        app.insert_resource(Battlefield::new(crate::map::Grid::new(1, 1)?)).add_plugins((
            TercioPlugins,
            BattlePlugin,
            ScriptPlugin,
        ));
        scenario.start(app.world_mut())?;
        app.world_mut()
            .schedule_scope(sim::Tick, |world, schedule| schedule.initialize(world).map(drop))
            .within("the tick")?;
        Ok(Self { app })
    }

    /// Runs ticks on this many threads of their own, instead of rayon's global pool. The results are the same.
    pub fn with_threads(mut self, threads: usize) -> Result<Self> {
        self.app.insert_resource(Workers::new(Some(threads))?);
        Ok(self)
    }

    /// Forces an instruction set. The results are the same.
    #[must_use]
    pub fn with_simd(mut self, level: SimdLevel) -> Self {
        self.app.world_mut().resource_mut::<Simulator>().use_simd(level);
        self
    }

    /// Queues a command for the next tick.
    pub fn send(&mut self, command: Command) {
        self.app.world_mut().resource_mut::<CommandQueue>().send(command);
    }

    /// Runs one tick. Fails if a command was refused in it.
    pub fn tick(&mut self) -> Result<()> {
        self.run(1)
    }

    /// Runs some ticks, and stops early with an error if a command is refused.
    pub fn run(&mut self, ticks: u32) -> Result<()> {
        let world = self.app.world_mut();
        // No system here is tied to the main thread, so the whole run stays on the pool and no stage waits for it.
        Workers::run(world, |world| {
            (0..ticks).try_for_each(|_| {
                let time = crate::engine::seconds_of(world.resource::<Clock>().tick());
                sim::run_tick(world);
                let refusal = world.resource_mut::<Messages<CommandRefused>>().drain().next();
                refusal.map_or(Ok(()), |refusal| Err(refusal.error).within(format!("at {time:.2} s")))
            })
        })?;
        world.run_schedule(First);
        Ok(())
    }

    /// How many ticks have run.
    pub fn ticks(&self) -> u32 {
        self.world().resource::<Clock>().tick()
    }

    /// Every unit, by number.
    pub fn bodies(&self) -> impl Iterator<Item = (UnitId, &Body)> {
        Simulator::state_of(self.world()).units().map(|unit| (unit.id, unit.body))
    }

    /// The corners of the way that a unit means to go, as far as it is known. Empty if there is no such unit.
    pub fn route_of(&mut self, unit: UnitId) -> Vec<Vec2> {
        let state = Simulator::state_of(self.world());
        let longest = state.grid().size().element_product() as f32;
        state.unit(unit).map_or(Vec::new(), |unit| state.route_ahead(unit, longest))
    }

    /// The figures of the run so far.
    pub fn summary(&self) -> Summary {
        Summary::of(self.world())
    }

    /// The ECS world, with its [`Battlefield`] and the messages of the last run.
    pub fn world(&self) -> &World {
        self.app.world()
    }

    /// The same, for [`Scenario::exact_save`] and [`Checkpoint`](sim::Checkpoint)s.
    pub fn world_mut(&mut self) -> &mut World {
        self.app.world_mut()
    }
}
