//! Named groups of units, as scenarios declare them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Model, Setting, Unit, UnitId};
use crate::error::{Result, ensure};
use crate::math::chance;

const MAX_VARIATION: f32 = 0.9;

/// The key of every seeded choice.
#[derive(Debug, Default, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Seed(pub u64);

/// A kind of unit that commands can spawn by name.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// What commands call it.
    pub name: String,
    /// The settings of its units.
    pub unit: Unit,
    /// Each unit's radius, speed and horizon differ from `unit`'s by up to this share, which is at most 0.9.
    pub variation: f32,
    /// Unset, it goes by the units' class and size.
    pub model: Option<Model>,
    /// In sRGB. Unset, it goes by team.
    pub color: Option<[u8; 3]>,
}

impl Group {
    /// A group of units that are all alike.
    pub fn new(name: impl Into<String>, unit: Unit) -> Self {
        Self { name: name.into(), unit, ..Self::default() }
    }

    /// Fails for a [variation](Group::variation) that is out of range.
    pub fn check_variation(share: f32) -> Result<()> {
        ensure!((0.0..=MAX_VARIATION).contains(&share), "`variation` must be from 0 to {MAX_VARIATION}");
        Ok(())
    }

    pub(crate) fn unit_numbered(&self, id: UnitId, seed: Seed) -> Unit {
        let varied = [Setting::Radius, Setting::Speed, Setting::TimeHorizon].map(|setting| {
            let draw = 2.0 * chance(&[seed.0, id.0.into(), setting as u64]) - 1.0;
            (setting, self.unit.get(setting) * (1.0 + self.variation * draw))
        });
        self.unit.with_all(&varied)
    }

    pub(crate) fn largest_unit(&self) -> Unit {
        self.unit.with(Setting::Radius, self.unit.radius * (1.0 + self.variation))
    }
}

/// A group's place in [`Groups`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct GroupIndex(pub u32);

/// The groups of a game, in the order in which they were added.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(from = "List", into = "List")]
pub struct Groups {
    groups: Vec<Group>,
    by_name: BTreeMap<String, GroupIndex>,
}

/// The groups as a save has them.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Groups")]
struct List(Vec<Group>);

impl From<List> for Groups {
    fn from(List(groups): List) -> Self {
        Self::of(groups)
    }
}

impl From<Groups> for List {
    fn from(groups: Groups) -> Self {
        Self(groups.groups)
    }
}

impl Groups {
    pub(crate) fn of(groups: impl IntoIterator<Item = Group>) -> Self {
        let mut all = Self::default();
        groups.into_iter().for_each(|group| _ = all.push(group));
        all
    }

    pub(crate) fn push(&mut self, group: Group) -> GroupIndex {
        let index = GroupIndex(self.groups.len() as u32);
        self.by_name.entry(group.name.clone()).or_insert(index);
        self.groups.push(group);
        index
    }

    /// The group with a name.
    pub fn find(&self, name: &str) -> Option<GroupIndex> {
        self.by_name.get(name).copied()
    }

    /// The group at an index. It panics for one that is not from this game.
    #[inline]
    pub fn at(&self, index: GroupIndex) -> &Group {
        &self.groups[index.0 as usize]
    }

    /// All of them, by index.
    pub fn as_slice(&self) -> &[Group] {
        &self.groups
    }

    pub(crate) fn find_or_add(&mut self, name: &str) -> GroupIndex {
        self.find(name).unwrap_or_else(|| self.push(Group { name: name.into(), ..Group::default() }))
    }
}
