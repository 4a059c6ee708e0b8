//! Which layer each kind of unit plans on.
//!
//! A layer takes memory, and time at every edit. So in a game of many teams and classes, those who have met no enemy
//! plan on the *common* layer of their class, which is that of team 0.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::layer::{Land, Layer, LayerKey};
use crate::map::{Footprint, Level};

/// While there are fewer layers than this, each new key gets one at once.
const FEW_LAYERS: usize = 8;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Layers {
    layers: Vec<Layer>,
    /// The keys in use that have no layer of their own.
    sharers: BTreeSet<LayerKey>,
}

impl Layers {
    #[inline]
    pub fn of(&self, key: LayerKey) -> &Layer {
        self.own(key).or_else(|| self.own(key.common())).expect("the map is prepared for every unit")
    }

    #[inline]
    fn own(&self, key: LayerKey) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.key == key)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Layer> {
        self.layers.iter_mut()
    }

    /// Each key in use on a level, with the layer that it plans on.
    pub fn on_level(&self, level: Level) -> impl Iterator<Item = (LayerKey, &Layer)> {
        let owners = self.layers.iter().map(|layer| (layer.key, layer));
        let sharers = self.sharers.iter().map(|&key| (key, self.of(key)));
        owners.chain(sharers).filter(move |(_, layer)| layer.level == level)
    }

    pub fn sharers(&self) -> &BTreeSet<LayerKey> {
        &self.sharers
    }

    pub fn is_prepared(&self, key: LayerKey, footprint: Footprint) -> bool {
        (self.own(key).is_some() || self.sharers.contains(&key)) && self.of(key).nav.is_prepared(footprint)
    }

    pub fn prepare(&mut self, key: LayerKey, footprint: Footprint, land: Land) {
        if self.own(key).is_none() && !self.sharers.contains(&key) {
            if self.layers.len() < FEW_LAYERS || !may_share(key, land) {
                self.add(key, land);
            } else {
                self.sharers.insert(key);
            }
        }
        if self.sharers.contains(&key) {
            return self.prepare(key.common(), footprint, land);
        }
        self.iter_mut().filter(|layer| layer.key == key).for_each(|layer| layer.prepare(footprint, land));
    }

    /// Gives a key a layer of its own. Only the first of a class is made from nothing.
    pub fn add(&mut self, key: LayerKey, land: Land) {
        let alike = self.own(key.common()).or_else(|| self.layers.iter().find(|layer| layer.key.class == key.class));
        let mut layer = alike.map_or_else(|| Layer::new(key, land), |alike| alike.for_key(key, land));
        layer.refresh(land);
        layer.place_links(land);
        self.layers.push(layer);
        self.sharers.remove(&key);
    }

    /// The sharers that a gate sets apart from team 0.
    pub fn parted_by_gates(&self, land: Land) -> Vec<LayerKey> {
        self.sharers.iter().copied().filter(|&key| !may_share(key, land)).collect()
    }

    /// Has one of the idle keys share again, if there are more than a few layers.
    pub fn drop_one(&mut self, is_idle: impl Fn(LayerKey) -> bool, land: Land) {
        let is_spare = |layer: &Layer| is_idle(layer.key) && may_share(layer.key, land);
        let Some(index) = self.layers.iter().skip(FEW_LAYERS).position(is_spare) else { return };
        let dropped = self.layers.remove(FEW_LAYERS + index);
        self.sharers.insert(dropped.key);
        dropped.nav.footprints().for_each(|footprint| self.prepare(dropped.key, footprint, land));
    }
}

/// One that confronts would plan round those who hold, and so never meet them.
fn may_share(key: LayerKey, Land { walls, alliances, .. }: Land) -> bool {
    key != key.common()
        && !key.confronts
        && [0, key.team].iter().all(|&team| walls.gates_open_to(team, alliances).is_empty())
}
