//! How long ticks and their stages take. Nothing in the simulation reads this.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;

use crate::Stage;

/// How long ticks have taken, by the clock on the wall.
#[derive(Resource, Debug, Default)]
pub struct StageTimes {
    /// Each stage of the last tick, in the order of [`Stage::ALL`].
    pub latest: [Duration; Stage::ALL.len()],
    /// Each stage, summed over all ticks.
    pub total: [Duration; Stage::ALL.len()],
    /// How many ticks took each number of microseconds, to three digits.
    pub ticks_by_micros: BTreeMap<u128, u32>,
    /// How long frames have waited for ticks, a game's own systems included.
    pub ticking: Duration,
    began: Option<Instant>,
}

impl StageTimes {
    pub(crate) fn begin_stage(&mut self) {
        self.began = Some(Instant::now());
    }

    pub(crate) fn finish_stage(&mut self, stage: Stage) {
        let index = stage as usize;
        self.latest[index] = self.began.take().map_or(Duration::ZERO, |began| began.elapsed());
        self.total[index] += self.latest[index];
        if index + 1 == Stage::ALL.len() {
            let micros = self.latest.iter().sum::<Duration>().as_micros().max(1);
            let rounded = micros.next_multiple_of(10u128.pow(micros.ilog10().saturating_sub(2)));
            *self.ticks_by_micros.entry(rounded).or_default() += 1;
        }
    }
}
