//! When ticks run, on which threads, and how long their stages take.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings, SingleThreadedExecutor};
use bevy::prelude::*;

use super::{Stage, Tick, apply_commands};
use crate::crowd::STEP_SECONDS;
use crate::files::{Context, Result};

/// How many ticks make a simulated second.
pub const TICKS_PER_SECOND: u32 = 30;
/// No frame starts another tick after this long, so a slow machine slows down instead of freezing.
const MAX_TICKING_PER_FRAME: Duration = Duration::from_millis(50);

const MAX_OWED_TICKS: f32 = 1e6;

/// The nearest tick to a time.
pub(crate) fn ticks_in(seconds: f64) -> u32 {
    (seconds * f64::from(TICKS_PER_SECOND)).round() as u32
}

pub(crate) fn seconds_of(ticks: u32) -> f64 {
    f64::from(ticks) / f64::from(TICKS_PER_SECOND)
}

/// The simulation's time. Commands are applied while it is paused too.
#[derive(Resource, Debug, Clone)]
pub struct Clock {
    /// Whether time stands still.
    pub paused: bool,
    /// Simulated seconds for each second of Bevy's virtual time.
    pub speed: f32,
    /// The clock stops at this tick.
    pub(crate) last_tick: u32,
    tick: u32,
    owed_ticks: f32,
}

impl Default for Clock {
    fn default() -> Self {
        Self { paused: false, speed: 1.0, last_tick: u32::MAX, tick: 0, owed_ticks: 0.0 }
    }
}

impl Clock {
    /// How many ticks have run.
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// How far the frame is from the last tick to the next, from 0 to 1.
    pub fn overstep(&self) -> f32 {
        self.owed_ticks.min(1.0)
    }

    /// Runs one more tick in the next frame, even while paused.
    pub fn step(&mut self) {
        self.owed_ticks += 1.0;
    }

    pub(super) fn rewind(&mut self) {
        self.last_tick = self.last_tick.saturating_sub(self.tick);
        (self.tick, self.owed_ticks) = (0, 0.0);
    }

    /// True once in every `period` ticks, at a moment that depends on `key`, to spread periodic work.
    pub(crate) fn is_turn_of(&self, key: u32, period: u32) -> bool {
        self.tick.wrapping_add(key).is_multiple_of(period)
    }
}

/// The threads that ticks run on. Without this resource they use rayon's global pool.
#[derive(Resource, Clone)]
pub(crate) struct Workers(Arc<rayon::ThreadPool>);

impl Workers {
    pub fn new(threads: Option<usize>) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
        Ok(Self(Arc::new(pool.within("cannot start the threads")?)))
    }

    /// Runs a whole job on the pool, so that each parallel loop in it starts without waking a thread.
    pub fn install<T: Send>(workers: Option<&Self>, job: impl FnOnce() -> T + Send) -> T {
        match workers {
            Some(Self(pool)) => pool.install(job),
            None => rayon::scope(|_| job()),
        }
    }

    pub fn run<T: Send>(world: &mut World, job: impl FnOnce(&mut World) -> T + Send) -> T {
        Self::install(world.get_resource().cloned().as_ref(), || job(world))
    }
}

/// Wall-clock times. Nothing in the simulation reads them.
#[derive(Resource, Debug, Default)]
pub(crate) struct StageTimes {
    pub latest: [Duration; Stage::ALL.len()],
    pub total: [Duration; Stage::ALL.len()],
    /// How many ticks took each number of microseconds, to three digits.
    pub ticks_by_micros: std::collections::BTreeMap<u128, u32>,
    /// How long frames have waited for ticks, the hand-over to the pool included.
    pub ticking: Duration,
    lap: Option<Instant>,
}

impl StageTimes {
    fn finish_stage(&mut self, stage: usize) {
        self.latest[stage] = self.lap.replace(Instant::now()).map_or(Duration::ZERO, |start| start.elapsed());
        self.total[stage] += self.latest[stage];
    }
}

pub(super) struct ClockPlugin;

impl Plugin for ClockPlugin {
    fn build(&self, app: &mut App) {
        let mut tick = Schedule::new(Tick);
        // The stages are a chain that is parallel inside, on rayon, so Bevy's own pool stays idle meanwhile.
        tick.set_executor(SingleThreadedExecutor::new());
        tick.set_build_settings(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() });
        tick.configure_sets((Stage::Orders, Stage::Paths, Stage::Steering, Stage::Crowd).chain());
        for (index, (stage, _)) in Stage::ALL.into_iter().enumerate() {
            let lap = (move |mut times: ResMut<StageTimes>| times.finish_stage(index)).after(stage);
            tick.add_systems(match Stage::ALL.get(index + 1) {
                Some(&(next, _)) => lap.before(next),
                None => lap,
            });
        }
        app.add_schedule(tick).init_resource::<Clock>().init_resource::<StageTimes>();
        app.add_systems(RunFixedMainLoop, keep_time.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop));
    }
}

fn keep_time(world: &mut World) {
    let elapsed = world.get_resource::<Time<Virtual>>().map_or(0.0, Time::delta_secs);
    let mut clock = world.resource_mut::<Clock>();
    if !clock.paused {
        clock.owed_ticks += (elapsed * clock.speed / STEP_SECONDS).max(0.0);
        clock.owed_ticks = clock.owed_ticks.min(MAX_OWED_TICKS);
    }
    let began = Instant::now();
    apply_commands(world);
    loop {
        let mut clock = world.resource_mut::<Clock>();
        if clock.owed_ticks < 1.0 {
            return;
        }
        clock.owed_ticks -= 1.0;
        let running = clock.tick < clock.last_tick;
        if running {
            let handed_over = Instant::now();
            run_tick(world);
            world.resource_mut::<StageTimes>().ticking += handed_over.elapsed();
        }
        if !running || began.elapsed() > MAX_TICKING_PER_FRAME {
            world.resource_mut::<Clock>().owed_ticks %= 1.0;
        }
    }
}

pub(crate) fn run_tick(world: &mut World) {
    Workers::run(world, |world| {
        world.resource_mut::<StageTimes>().lap = Some(Instant::now());
        world.run_schedule(Tick);
        world.resource_mut::<Clock>().tick += 1;
        let mut times = world.resource_mut::<StageTimes>();
        let micros = times.latest.iter().sum::<Duration>().as_micros().max(1);
        *times
            .ticks_by_micros
            .entry(micros.next_multiple_of(10u128.pow(micros.ilog10().saturating_sub(2))))
            .or_default() += 1;
    });
}
