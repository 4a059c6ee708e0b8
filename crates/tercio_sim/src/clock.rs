//! How many ticks are due.

use bevy::prelude::*;

use tercio_core::crowd::STEP_SECONDS;

/// Keeps the count finite at an endless speed.
const MAX_OWED_TICKS: f32 = 1e6;

/// The simulation's time. Commands are applied while it is paused too.
#[derive(Resource, Reflect, Debug, Clone)]
#[reflect(Resource, Default)]
pub struct Clock {
    /// Whether time stands still.
    pub paused: bool,
    /// Simulated seconds for each second of Bevy's virtual time.
    pub speed: f32,
    pub(crate) tick: u32,
    limit: Option<u32>,
    /// The ticks that the passing of time calls for, and those that [`Clock::step`] does.
    owed_ticks: f32,
    owed_steps: u32,
    /// Whether [`run_tick`](crate::run_tick) is at work, and will count the tick once all its systems have run.
    pub(crate) in_tick: bool,
    /// While a game runs the ticks itself, the time that frames show, in ticks.
    shown_ticks: Option<f64>,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            paused: false,
            speed: 1.0,
            tick: 0,
            limit: None,
            owed_ticks: 0.0,
            owed_steps: 0,
            in_tick: false,
            shown_ticks: None,
        }
    }
}

impl Clock {
    /// How many ticks have run. During a tick, this is its number.
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// How far the frame is from the last tick to the next, from 0 to 1.
    pub fn overstep(&self) -> f32 {
        match self.shown_ticks {
            Some(shown) => (shown + 1.0 - f64::from(self.tick)).clamp(0.0, 1.0) as f32,
            None => self.owed_ticks.min(1.0),
        }
    }

    /// Runs one more tick, even while paused: in the next frame, or as soon as there is time for it.
    pub fn step(&mut self) {
        self.owed_steps = self.owed_steps.saturating_add(1);
    }

    /// Has the clock wait once [`Clock::tick`] reaches a number, as a game must until it has every player's commands.
    pub fn set_limit(&mut self, tick: Option<u32>) {
        self.limit = tick;
    }

    /// What [`Clock::set_limit`] last set.
    pub fn limit(&self) -> Option<u32> {
        self.limit
    }

    /// Whether it has run as many ticks as its limit allows.
    pub fn is_at_limit(&self) -> bool {
        self.limit.is_some_and(|limit| self.tick >= limit)
    }

    /// Notes that the game is about to run a tick itself, so that frames glide after it though no time is owed.
    pub(crate) fn follow_the_game(&mut self) {
        self.shown_ticks.get_or_insert(self.tick.into());
    }

    /// Moves the time that frames show on. Keeping it within the last tick brings it into step with the game's ticks.
    pub(crate) fn glide(&mut self, seconds: f32) {
        let latest = f64::from(self.tick);
        if let Some(shown) = &mut self.shown_ticks {
            *shown = (*shown + f64::from(seconds * self.speed / STEP_SECONDS).max(0.0)).clamp(latest - 1.0, latest);
        }
    }

    pub(crate) fn pass_time(&mut self, seconds: f32) {
        if !self.paused {
            self.shown_ticks = None;
            self.owed_ticks = (self.owed_ticks + (seconds * self.speed / STEP_SECONDS).max(0.0)).min(MAX_OWED_TICKS);
        }
    }

    /// Passes some seconds, and counts the ticks that fall in them as paid.
    pub(crate) fn take_ticks_in(&mut self, seconds: f32) -> u32 {
        self.shown_ticks = None;
        let owed = self.owed_ticks + seconds * crate::TICKS_PER_SECOND as f32;
        self.owed_ticks = owed.fract();
        owed as u32
    }

    /// Tells whether a tick is due, and counts it as paid.
    pub(crate) fn take_tick(&mut self) -> bool {
        match () {
            () if self.is_at_limit() => return false,
            () if self.owed_steps > 0 => self.owed_steps -= 1,
            () if self.owed_ticks >= 1.0 && !self.paused => self.owed_ticks -= 1.0,
            () => return false,
        }
        true
    }

    /// Lets go of the time that this frame could not use, so that a slow machine slows down instead of freezing.
    pub(crate) fn drop_arrears(&mut self) {
        self.owed_ticks =
            if self.is_at_limit() || self.paused { self.owed_ticks.min(1.0) } else { self.owed_ticks % 1.0 };
    }
}
