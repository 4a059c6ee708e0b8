//! The column of the units' bodies, with the indices of where they are.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::index::UnitIndex;
use super::{Body, Roster, SettingsColumn};

/// An index is built when it is first asked for, and any write to the column drops it.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Bodies {
    rows: Vec<Body>,
    #[serde(skip)]
    index: OnceLock<UnitIndex>,
    #[serde(skip)]
    index_by_team: OnceLock<Vec<(u8, UnitIndex)>>,
}

impl Bodies {
    #[inline]
    pub fn index(&self, roster: &Roster) -> &UnitIndex {
        self.index.get_or_init(|| {
            let entries = self.rows.iter().zip(roster.by_row()).map(|(body, &id)| (body.position, id));
            UnitIndex::new(&entries.collect::<Vec<_>>())
        })
    }

    #[inline]
    pub fn index_by_team(&self, roster: &Roster, settings: &SettingsColumn) -> &[(u8, UnitIndex)] {
        self.index_by_team.get_or_init(|| {
            let mut members = vec![Vec::new(); 1 << u8::BITS];
            for (row, unit) in settings.iter().enumerate() {
                members[usize::from(unit.team)].push((self.rows[row].position, roster.id(row)));
            }
            let teams = (0..=u8::MAX).zip(members).filter(|(_, units)| !units.is_empty());
            teams.map(|(team, units)| (team, UnitIndex::new(&units))).collect()
        })
    }

    #[inline]
    pub(super) fn forget_indices(&mut self) {
        self.index.take();
        self.index_by_team.take();
    }
}

impl Clone for Bodies {
    fn clone(&self) -> Self {
        Self { rows: self.rows.clone(), ..Self::default() }
    }
}

impl Deref for Bodies {
    type Target = Vec<Body>;

    #[inline]
    fn deref(&self) -> &Vec<Body> {
        &self.rows
    }
}

impl DerefMut for Bodies {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<Body> {
        self.forget_indices();
        &mut self.rows
    }
}
