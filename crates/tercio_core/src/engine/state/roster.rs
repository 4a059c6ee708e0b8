//! Which unit is in which row of the columns.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A unit's number, given in the order in which units appear and never used again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct UnitId(pub u32);

/// A regiment's place in [`State::regiments`](super::State::regiments). It is never used again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RegimentId(pub u32);

/// No unit of a game has this number or a higher one. Tables that go by number could otherwise fill the memory.
pub const MAX_NUMBERS: u32 = 100_000_000;

const NO_ROW: u32 = u32::MAX;

/// Rows are reordered between ticks, so anything that lasts longer than a stage refers to units by number.
#[derive(Debug, Clone, Default)]
pub(crate) struct Roster {
    /// By row.
    ids: Vec<UnitId>,
    /// By number.
    rows: Vec<u32>,
}

impl Roster {
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// The number that the next new unit gets.
    pub fn next_id(&self) -> UnitId {
        UnitId(self.rows.len() as u32)
    }

    #[inline]
    pub fn id(&self, row: usize) -> UnitId {
        self.ids[row]
    }

    #[inline]
    pub fn by_row(&self) -> &[UnitId] {
        &self.ids
    }

    /// `None` if the unit is gone or disabled.
    #[inline]
    pub fn row(&self, id: UnitId) -> Option<usize> {
        self.rows.get(id.0 as usize).filter(|&&row| row != NO_ROW).map(|&row| row as usize)
    }

    /// The rows of those of some units that are in the game.
    pub fn rows<'a>(&'a self, ids: &'a [UnitId]) -> impl Iterator<Item = usize> + Clone {
        ids.iter().filter_map(|&id| self.row(id))
    }

    /// Every unit, in the order of their numbers.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = UnitId> {
        (0..self.rows.len() as u32).map(UnitId).filter(|&id| self.row(id).is_some())
    }

    /// Counts all the numbers under one as given out.
    pub fn use_up_to(&mut self, next: UnitId) {
        self.rows.resize(self.rows.len().max(next.0 as usize), NO_ROW);
    }

    pub(super) fn push(&mut self, id: UnitId) {
        self.use_up_to(UnitId(id.0 + 1));
        self.rows[id.0 as usize] = self.ids.len() as u32;
        self.ids.push(id);
    }

    pub(super) fn swap_remove(&mut self, row: usize) {
        let last = self.ids[self.ids.len() - 1];
        self.rows[last.0 as usize] = row as u32;
        let removed = self.ids.swap_remove(row);
        self.rows[removed.0 as usize] = NO_ROW;
    }

    /// Takes the old row of each new one.
    pub(super) fn reorder(&mut self, old_rows: &[u32]) {
        self.ids = old_rows.iter().map(|&row| self.ids[row as usize]).collect();
        for (row, id) in (0..).zip(&self.ids) {
            self.rows[id.0 as usize] = row;
        }
    }
}

/// The table by number is not written, since it grows with all the units that have come and gone.
impl Serialize for Roster {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.ids, self.next_id()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Roster {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (ids, next) = <(Vec<UnitId>, UnitId)>::deserialize(deserializer)?;
        let mut roster = Self::default();
        roster.use_up_to(next);
        ids.into_iter().for_each(|id| roster.push(id));
        Ok(roster)
    }
}
