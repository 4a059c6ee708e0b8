//! Named groups of units, as scenarios declare them.

use serde::{Deserialize, Serialize};

use super::{Setting, Unit, UnitId};
use crate::files::{Result, ensure};
use crate::math::chance;

const MAX_VARIATION: f32 = 0.9;

/// The key of every seeded choice.
#[derive(Debug, Default, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Seed(pub u64);

/// Which built-in model draws a group. The simulation only carries it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Model {
    /// A soldier on foot.
    Soldier,
    /// Someone with no weapon.
    Townsperson,
    /// A cart, which leans with the ground.
    Cart,
    /// A boat.
    Boat,
    /// A hawk.
    Flyer,
    /// A soldier with a musket.
    Musketeer,
    /// A soldier on a horse.
    Rider,
}

impl Model {
    pub(crate) const ALL: [(Self, &str); 7] = [
        (Self::Soldier, "soldier"),
        (Self::Townsperson, "townsperson"),
        (Self::Cart, "cart"),
        (Self::Boat, "boat"),
        (Self::Flyer, "flyer"),
        (Self::Musketeer, "musketeer"),
        (Self::Rider, "rider"),
    ];
}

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

    pub(crate) fn check_variation(share: f32) -> Result<()> {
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

/// A unit's place in [`Groups`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GroupIndex(pub u32);

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub(crate) struct Groups(pub Vec<Group>);

impl Groups {
    pub fn find(&self, name: &str) -> Option<GroupIndex> {
        self.0.iter().position(|group| group.name == name).map(|index| GroupIndex(index as u32))
    }

    pub fn find_or_add(&mut self, name: &str) -> GroupIndex {
        self.find(name).unwrap_or_else(|| {
            self.0.push(Group { name: name.into(), ..Group::default() });
            GroupIndex(self.0.len() as u32 - 1)
        })
    }

    /// A group's own sRGB colour, or that of a team above 0, or the next colour.
    pub fn color(&self, index: GroupIndex, team: u8) -> [u8; 3] {
        const TEAMS: [[u8; 3]; 6] =
            [[44, 98, 214], [210, 52, 44], [240, 186, 40], [142, 68, 190], [24, 170, 170], [236, 122, 36]];
        self.at(index).color.unwrap_or(TEAMS[team.checked_sub(1).map_or(index.0 as usize, usize::from) % TEAMS.len()])
    }

    pub fn at(&self, index: GroupIndex) -> &Group {
        &self.0[index.0 as usize]
    }
}
