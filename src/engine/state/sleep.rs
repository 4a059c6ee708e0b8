//! Which units are at rest. A sleeper costs nothing and cannot tremble.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::UnitId;

/// The one column that every stage writes: steering puts units to sleep, and any stage may wake one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sleep {
    pub(super) asleep: Vec<bool>,
    /// The units that have fallen asleep, woken or gone since the crowd, and the map, last heard.
    pub news_for_crowd: Vec<UnitId>,
    pub news_for_map: Vec<UnitId>,
}

impl Sleep {
    #[inline]
    pub fn is_asleep(&self, row: usize) -> bool {
        self.asleep[row]
    }

    /// Whether each is asleep.
    #[inline]
    pub fn of_rows(&self, rows: Range<usize>) -> &[bool] {
        &self.asleep[rows]
    }

    pub fn awake_rows(&self) -> impl Iterator<Item = usize> {
        self.asleep.iter().enumerate().filter(|(_, asleep)| !**asleep).map(|(row, _)| row)
    }

    /// Appends [`Sleep::awake_rows`] to a list. Most runs of rows are all awake or all asleep.
    pub fn list_awake_rows(&self, rows: &mut Vec<u32>) {
        const RUN: usize = 64;
        for (first, run) in (0..).step_by(RUN).zip(self.asleep.chunks(RUN)) {
            let all = first..first + run.len() as u32;
            match run.iter().map(|&asleep| u8::from(asleep)).sum::<u8>() {
                0 => rows.extend(all),
                sleepers if usize::from(sleepers) == run.len() => {}
                _ => rows.extend(all.zip(run).filter(|(_, asleep)| !**asleep).map(|(row, _)| row)),
            }
        }
    }

    pub fn wake(&mut self, row: usize, id: UnitId) {
        self.set(row, id, false);
    }

    pub fn put_to_sleep(&mut self, row: usize, id: UnitId) {
        self.set(row, id, true);
    }

    fn set(&mut self, row: usize, id: UnitId, asleep: bool) {
        if std::mem::replace(&mut self.asleep[row], asleep) != asleep {
            self.news_for_crowd.push(id);
            self.news_for_map.push(id);
        }
    }
}
