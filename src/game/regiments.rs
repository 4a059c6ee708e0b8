//! Regiments: the bodies that the player commands. Each starts as one group, and is merged and split at will.
//!
//! The simulation knows nothing of them. It only gets an order for each.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::formations::Entry;
use super::selected::Selection;
use super::{GameSystems, MapUnits};
use crate::engine::{State, UnitView};
use crate::sim::{Restarted, UnitId};

pub(super) struct RegimentListPlugin;

impl Plugin for RegimentListPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Regiments>().init_resource::<Selection>();
        app.add_systems(Update, count_heads.before(GameSystems::Input));
        app.add_observer(|_: On<Restarted>, mut regiments: ResMut<Regiments>| *regiments = default());
    }
}

/// A regiment's place in the list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RegimentId(usize);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Regiment {
    pub name: String,
    /// Its own shape, width and spacing, once the player has given it any order.
    pub shape: Option<Entry>,
    /// The picture or tercio that it stands in, with all others that have the same `array`.
    pub picture: Option<Entry>,
    /// Regiments that were last ordered together have the same number here.
    pub array: u32,
    /// Those that it lost before the game was saved.
    pub earlier_losses: usize,
    #[serde(skip)]
    pub tally: Tally,
}

/// A regiment as it stood at the start of the frame.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tally {
    pub heads: usize,
    pub selected: usize,
    /// Members that are no longer in the game.
    pub losses: usize,
    pub centre: Vec2,
    /// The member nearest to the centre, who speaks for them all.
    pub ensign: Option<UnitId>,
    /// The square of that member's distance from the centre of the frame before.
    ensign_offset: f32,
}

impl Tally {
    fn count(&mut self, unit: UnitId, position: Vec2, last_centre: Vec2) {
        let offset = position.distance_squared(last_centre);
        if self.ensign.is_none() || offset < self.ensign_offset {
            self.ensign = Some(unit);
            self.ensign_offset = offset;
        }
        self.heads += 1;
        self.centre += (position - self.centre) / self.heads as f32;
    }
}

#[derive(Resource, Debug, Clone, Default)]
pub(crate) struct Regiments {
    list: Vec<Regiment>,
    /// By unit number.
    of_unit: Vec<Option<RegimentId>>,
    /// Where new units of a group and team go.
    homes: BTreeMap<(u32, u8), RegimentId>,
}

impl Regiments {
    /// Those that have members.
    pub fn iter(&self) -> impl Iterator<Item = (RegimentId, &Regiment)> {
        (0..).map(RegimentId).zip(&self.list).filter(|(_, regiment)| regiment.tally.heads > 0)
    }

    pub fn get(&self, id: RegimentId) -> &Regiment {
        &self.list[id.0]
    }

    pub fn get_mut(&mut self, id: RegimentId) -> &mut Regiment {
        &mut self.list[id.0]
    }

    pub fn of(&self, unit: UnitId) -> Option<RegimentId> {
        *self.of_unit.get(unit.0 as usize)?
    }

    /// By number.
    pub fn members(&self, id: RegimentId, state: &State) -> impl Iterator<Item = UnitId> {
        state.units.roster.ids().filter(move |&unit| self.of(unit) == Some(id))
    }

    pub fn add(&mut self, regiment: Regiment) -> RegimentId {
        self.list.push(regiment);
        RegimentId(self.list.len() - 1)
    }

    pub fn transfer(&mut self, unit: UnitId, to: RegimentId) {
        let index = unit.0 as usize;
        if index >= self.of_unit.len() {
            self.of_unit.resize(index + 1, None);
        }
        self.of_unit[index] = Some(to);
    }

    /// A name with a number after it that no regiment has.
    pub fn unused_name(&self, stem: &str) -> String {
        let is_unused = |name: &String| self.list.iter().all(|regiment| regiment.name != *name);
        (2..).map(|number| format!("{stem} {number}")).find(is_unused).unwrap_or_default()
    }

    /// A number for [`Regiment::array`] that none has.
    pub fn next_array(&self) -> u32 {
        self.list.iter().map(|regiment| regiment.array).max().unwrap_or(0).wrapping_add(1)
    }

    /// A unit's regiment. One that has none joins that of its group.
    pub fn enrol(&mut self, unit: UnitView, state: &State) -> RegimentId {
        self.of(unit.id).unwrap_or_else(|| {
            let key = (unit.group.0, unit.settings.team);
            let home =
                self.homes.get(&key).copied().unwrap_or_else(|| {
                    self.add(Regiment { name: state.groups.at(unit.group).name.clone(), ..default() })
                });
            self.homes.insert(key, home);
            self.transfer(unit.id, home);
            home
        })
    }
}

fn count_heads(units: MapUnits, selection: Res<Selection>, mut regiments: ResMut<Regiments>) {
    let mut tallies = vec![Tally::default(); regiments.list.len()];
    let mut newcomers = Vec::new();
    for (_, unit) in units.selectable() {
        match regiments.of(unit.id) {
            Some(id) => tallies[id.0].count(unit.id, units.drawn(unit), regiments.get(id).tally.centre),
            None => newcomers.push(unit),
        }
    }
    // By number, so that the cards are always in the same order.
    newcomers.sort_unstable_by_key(|unit| unit.id);
    for unit in newcomers {
        let id = regiments.enrol(unit, units.state());
        tallies.resize(regiments.list.len(), default());
        tallies[id.0].count(unit.id, units.drawn(unit), regiments.get(id).tally.centre);
    }
    let is_gone = |&(unit, _): &(UnitId, _)| units.state().units.roster.row(unit).is_none();
    let enrolled = (0..units.state().units.roster.next_id().0).map(UnitId).zip(&regiments.of_unit);
    enrolled.filter(is_gone).filter_map(|(_, id)| *id).for_each(|id| tallies[id.0].losses += 1);
    tallies.iter_mut().zip(&regiments.list).for_each(|(tally, regiment)| tally.losses += regiment.earlier_losses);
    for id in units.each(selection.units()).filter_map(|unit| regiments.of(unit.id)) {
        tallies[id.0].selected += 1;
    }
    regiments.list.iter_mut().zip(tallies).for_each(|(regiment, tally)| regiment.tally = tally);
}
