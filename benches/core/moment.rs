//! A game that can be run again and again from one tick, and how long its stages take.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{Checkpoint, Stage, StageTimes, TICKS_PER_SECOND};

use crate::bench::timed;

/// Two seconds, which is the longest period of any work that is spread over ticks.
const TIMED_TICKS: u32 = 2 * TICKS_PER_SECOND;

/// The time of each stage, in the order of [`Stage::ALL`].
pub type Stages = [Duration; Stage::ALL.len()];

pub struct Moment(RefCell<Simulation>, pub Checkpoint);

impl Moment {
    /// So many seconds into a scenario.
    pub fn new(scenario: &Scenario, seconds: u32, threads: usize) -> Self {
        let started = Simulation::new(scenario).and_then(|simulation| simulation.with_threads(threads));
        let mut simulation = started.expect("the scenario is valid");
        simulation.run(seconds * TICKS_PER_SECOND).expect("no command is refused");
        let checkpoint = Checkpoint::capture(simulation.world_mut());
        Self(simulation.into(), checkpoint)
    }

    pub fn time<T>(&self, work: impl FnOnce(&mut Simulation) -> T) -> Duration {
        let mut simulation = self.0.borrow_mut();
        self.1.restore(simulation.world_mut());
        timed(|| work(&mut simulation))
    }

    /// Returns how long that took.
    pub fn save(&self, path: &Path) -> Duration {
        self.time(|simulation| Scenario::exact_save(simulation.world_mut(), "bench").save(path).expect("it is saved"))
    }

    pub fn stages(&self) -> Stages {
        let mut simulation = self.0.borrow_mut();
        self.1.restore(simulation.world_mut());
        mean_stages(&mut simulation, TIMED_TICKS)
    }

    pub fn tick(&self) -> Duration {
        self.stages().iter().sum()
    }
}

/// Runs some ticks, and gives the mean of each stage.
pub fn mean_stages(simulation: &mut Simulation, ticks: u32) -> Stages {
    let totals = |simulation: &Simulation| simulation.world().resource::<StageTimes>().total;
    let before = totals(simulation);
    simulation.run(ticks).expect("no command is refused");
    let after = totals(simulation);
    std::array::from_fn(|stage| (after[stage] - before[stage]) / ticks)
}

/// A file in `target/tmp`.
pub fn output(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}
