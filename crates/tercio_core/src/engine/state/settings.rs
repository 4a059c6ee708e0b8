//! The column of the units' settings. Units that are alike share one entry, which leaves the cache to what differs.

use std::ops::Index;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Setting, Unit};

/// So many of the newest entries are looked through for a match. An army has few kinds of unit.
const MAX_COMPARED: usize = 16;

/// Who shares with whom changes no result, and is not saved.
#[derive(Debug, Clone, Default)]
pub(crate) struct SettingsColumn {
    entry_of_row: Vec<u32>,
    entries: Vec<Unit>,
}

impl SettingsColumn {
    /// Rows with the same number have the same settings.
    #[inline]
    pub fn entry(&self, row: usize) -> u32 {
        self.entry_of_row[row]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Unit> {
        self.entry_of_row.iter().map(|&entry| &self.entries[entry as usize])
    }

    /// It may also hold for settings that no row has any longer.
    pub fn any(&self, test: impl Fn(&Unit) -> bool) -> bool {
        self.entries.iter().any(test)
    }

    /// No unit is larger.
    pub fn greatest_radius(&self) -> f32 {
        self.entries.iter().map(|unit| unit.radius).fold(0.0, f32::max)
    }

    pub(super) fn set(&mut self, row: usize, settings: Unit) {
        self.entry_of_row[row] = self.entry_for(settings);
    }

    pub(super) fn push(&mut self, settings: Unit) {
        let entry = self.entry_for(settings);
        self.entry_of_row.push(entry);
    }

    pub(super) fn reserve_exact(&mut self, more: usize) {
        self.entry_of_row.reserve_exact(more);
    }

    pub(super) fn swap_remove(&mut self, row: usize) {
        self.entry_of_row.swap_remove(row);
    }

    /// To reorder the rows.
    pub(super) fn as_mut_slice(&mut self) -> &mut [u32] {
        &mut self.entry_of_row
    }

    /// Drops the entries that no row has, and puts the rest in the order of the rows, which the cache can follow.
    pub(super) fn compact(&mut self) {
        let old = std::mem::take(&mut self.entries);
        let mut renumbered = vec![None; old.len()];
        for entry in &mut self.entry_of_row {
            *entry = *renumbered[*entry as usize].get_or_insert_with(|| {
                self.entries.push(old[*entry as usize]);
                self.entries.len() as u32 - 1
            });
        }
    }

    fn entry_for(&mut self, settings: Unit) -> u32 {
        // To `==`, a zero of either sign is the same. To a checksum it is not.
        let has_same_bits =
            |known: &Unit| Setting::ALL.iter().all(|&one| known.get(one).to_bits() == settings.get(one).to_bits());
        let mut newest = self.entries.iter().enumerate().rev().take(MAX_COMPARED);
        if let Some((entry, _)) = newest.find(|&(_, known)| *known == settings && has_same_bits(known)) {
            return entry as u32;
        }
        if self.entries.len() > 2 * self.entry_of_row.len() + MAX_COMPARED {
            self.compact();
        }
        self.entries.push(settings);
        self.entries.len() as u32 - 1
    }
}

impl Index<usize> for SettingsColumn {
    type Output = Unit;

    #[inline]
    fn index(&self, row: usize) -> &Unit {
        &self.entries[self.entry_of_row[row] as usize]
    }
}

impl Serialize for SettingsColumn {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for SettingsColumn {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut column = Self::default();
        Vec::deserialize(deserializer)?.into_iter().for_each(|settings| column.push(settings));
        Ok(column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_bits_are_shared() {
        let mut column = SettingsColumn::default();
        let knight = Unit::DEFAULT.with_radius(0.8);
        for settings in [Unit::DEFAULT, knight, Unit::DEFAULT, Unit::DEFAULT.with_personal_space(-0.0)] {
            column.push(settings);
        }
        assert_eq!(column.entry(0), column.entry(2));
        assert_eq!(column[1], knight);
        assert!(column[3].personal_space.is_sign_negative());
    }

    #[test]
    fn endless_changes_take_no_more_room_and_leave_other_rows_alone() {
        let mut column = SettingsColumn::default();
        let walker = |speed: u16| Unit::DEFAULT.with_speed(speed.into());
        (1..=3).for_each(|speed| column.push(walker(speed)));
        (4..=1000).for_each(|speed| column.set(1, walker(speed)));
        assert!(column.iter().copied().eq([1, 1000, 3].map(walker)));
        assert!(column.entries.len() < 2 * MAX_COMPARED);
    }
}
