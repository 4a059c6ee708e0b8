//! The whole state of a game, as one value.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Group, Groups, Orders, Regiments, Seed, Traffic, UnitId, UnitStore, WorldMap};
use crate::crowd::LastSearch;
use crate::error::{Result, ensure};
use crate::map::{Grid, Level, Terrain};

/// The whole of a game between two ticks, to read, clone and save. Lengths are in cells.
///
/// Two equal states go on to the same bits, and are written as the same bytes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct State {
    /// How many ticks have run.
    pub(crate) tick: u32,
    pub(crate) seed: Seed,
    pub(crate) groups: Groups,
    pub(crate) regiments: Regiments,
    pub(crate) map: WorldMap,
    pub(crate) units: UnitStore,
    pub(crate) orders: Orders,
    pub(crate) traffic: Traffic,
    /// The mates that the crowd stage found would do better to swap places, for the next tick's orders stage.
    pub(crate) trades: Vec<[UnitId; 2]>,
    /// The units that the steering stage found had just reached their places, for the next tick's orders stage.
    pub(crate) arrivals: Vec<UnitId>,
    /// What the neighbour lists were made from, on each level, if they will serve the next tick too.
    pub(crate) last_searches: [Option<Arc<LastSearch>>; Level::ALL.len()],
}

impl State {
    /// A game at tick 0 with no units yet. `seed` is the key of every random choice. Fails if the terrain is for a map
    /// of another size, or two groups have one name.
    pub fn new(walls: Arc<Grid>, terrain: Arc<Terrain>, seed: u64, groups: Vec<Group>) -> Result<Self> {
        terrain.check_fit(&walls)?;
        let mut state = Self { seed: Seed(seed), ..Self::empty(walls, terrain) };
        groups.into_iter().try_for_each(|group| state.add_group(group))?;
        Ok(state)
    }

    pub(crate) fn add_group(&mut self, group: Group) -> Result<()> {
        ensure!(self.groups.find(&group.name).is_none(), "two groups are named `{}`", group.name);
        self.map.terrain.check_class(group.unit.class)?;
        self.groups.push(group);
        Ok(())
    }

    pub(crate) fn empty(walls: Arc<Grid>, terrain: Arc<Terrain>) -> Self {
        Self {
            tick: 0,
            seed: Seed::default(),
            groups: Groups::default(),
            regiments: Regiments::default(),
            map: WorldMap::new(walls, terrain),
            units: UnitStore::default(),
            orders: Orders::default(),
            traffic: Traffic::default(),
            trades: Vec::new(),
            arrivals: Vec::new(),
            last_searches: Default::default(),
        }
    }

    /// A hash of every bit of it.
    pub fn checksum(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&postcard::to_allocvec(self).expect("the state is plain data"))
    }
}
