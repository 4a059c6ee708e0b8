//! Which units need no steering: those at rest, and those that only walk on. A sleeper costs nothing and cannot tremble.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::UnitId;

/// How closely a unit is looked after.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Alertness {
    Alert,
    Asleep,
    /// It keeps its steering for a tick or two, and has the [plain](super::Stance::PLAIN) stance meanwhile.
    Cruising,
}

impl Alertness {
    #[inline]
    pub fn is_asleep(self) -> bool {
        self == Self::Asleep
    }
}

/// The one column that every stage writes: steering puts units to sleep or lets them cruise, and any stage may wake one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sleep {
    pub(super) alertness: Vec<Alertness>,
    /// The units that have fallen asleep, woken or gone since the crowd, and the map, last heard.
    pub news_for_crowd: Vec<UnitId>,
    pub news_for_map: Vec<UnitId>,
}

impl Sleep {
    #[inline]
    pub fn is_asleep(&self, row: usize) -> bool {
        self.alertness[row].is_asleep()
    }

    #[inline]
    pub fn is_cruising(&self, row: usize) -> bool {
        self.alertness[row] == Alertness::Cruising
    }

    #[inline]
    pub fn of_rows(&self, rows: Range<usize>) -> &[Alertness] {
        &self.alertness[rows]
    }

    /// The rows in stretches of one length. These send no news, so nobody may fall asleep or wake through them.
    pub fn stretches(&mut self, length: usize) -> impl IndexedParallelIterator<Item = &mut [Alertness]> {
        self.alertness.par_chunks_mut(length)
    }

    /// How many are not asleep.
    pub fn count_awake(&self) -> usize {
        self.alertness.chunks(RUN).map(|run| run.len() - sleepers_in(run)).sum()
    }

    /// Appends the rows that are not asleep to a list. Most runs of rows are all awake or all asleep.
    pub fn list_awake_rows(&self, rows: &mut Vec<u32>) {
        for (first, run) in (0..).step_by(RUN).zip(self.alertness.chunks(RUN)) {
            let all = first..first + run.len() as u32;
            match sleepers_in(run) {
                0 => rows.extend(all),
                sleepers if sleepers == run.len() => {}
                _ => rows.extend(all.zip(run).filter(|(_, alertness)| !alertness.is_asleep()).map(|(row, _)| row)),
            }
        }
    }

    /// Ends a sleep or a cruise.
    pub fn wake(&mut self, row: usize, id: UnitId) {
        self.set(row, id, Alertness::Alert);
    }

    pub fn put_to_sleep(&mut self, row: usize, id: UnitId) {
        self.set(row, id, Alertness::Asleep);
    }

    fn set(&mut self, row: usize, id: UnitId, alertness: Alertness) {
        if std::mem::replace(&mut self.alertness[row], alertness).is_asleep() != alertness.is_asleep() {
            self.news_for_crowd.push(id);
            self.news_for_map.push(id);
        }
    }
}

/// So many rows are counted in one byte, which becomes vector code.
const RUN: usize = 64;

#[inline]
fn sleepers_in(run: &[Alertness]) -> usize {
    run.iter().map(|alertness| u8::from(alertness.is_asleep())).sum::<u8>().into()
}
