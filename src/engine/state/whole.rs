//! The whole state of a game, as one value.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Groups, Orders, Seed, Traffic, UnitId, UnitStore, WorldMap};
use crate::crowd::Basis;
use crate::map::{Grid, Terrain};

/// Two equal states go on to the same bits, and are written as the same bytes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct State {
    /// How many ticks have run.
    pub tick: u32,
    pub seed: Seed,
    pub groups: Groups,
    pub map: WorldMap,
    pub units: UnitStore,
    pub orders: Orders,
    pub traffic: Traffic,
    /// The mates that the crowd stage found would do better to swap places, for the next tick's orders stage.
    pub trades: Vec<[UnitId; 2]>,
    /// The units that the steering stage found had just reached their places, likewise.
    pub arrivals: Vec<UnitId>,
    /// What the neighbour lists were made from, on the ground and in the air, if they will serve the next tick too.
    pub search_bases: [Option<Arc<Basis>>; 2],
}

impl State {
    pub fn new(walls: Arc<Grid>, terrain: Arc<Terrain>) -> Self {
        Self {
            tick: 0,
            seed: Seed::default(),
            groups: Groups::default(),
            map: WorldMap::new(walls, terrain),
            units: UnitStore::default(),
            orders: Orders::default(),
            traffic: Traffic::default(),
            trades: Vec::new(),
            arrivals: Vec::new(),
            search_bases: [None, None],
        }
    }

    /// A hash of every bit of it.
    pub fn checksum(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&postcard::to_allocvec(self).expect("the state is plain data"))
    }
}
