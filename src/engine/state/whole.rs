//! The whole state of a game, as one value.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Groups, OrderId, Orders, Seed, Shaping, Traffic, UnitId, UnitStore, WorldMap};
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
    /// It is written in the [`Appendix`].
    #[serde(skip)]
    pub search_bases: [Option<Arc<Basis>>; 2],
}

/// The parts of a state that are written after all the rest, so that a save without them still opens exactly.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Appendix {
    search_bases: [Option<Arc<Basis>>; 2],
    shapings: Vec<(OrderId, Shaping)>,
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

    pub fn appendix(&self) -> Appendix {
        let shaping = self.orders.iter().filter(|(_, order)| order.shaping.is_under_way());
        let shapings = shaping.map(|(id, order)| (id, order.shaping.clone())).collect();
        Appendix { search_bases: self.search_bases.clone(), shapings }
    }

    /// Completes a state that has just been read.
    pub fn append(&mut self, appendix: Appendix) {
        self.search_bases = appendix.search_bases;
        for (id, shaping) in appendix.shapings {
            self.orders[id].shaping = shaping;
        }
    }

    /// A hash of every bit of it.
    pub fn checksum(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&postcard::to_allocvec(&(self, self.appendix())).expect("the state is plain data"))
    }
}
