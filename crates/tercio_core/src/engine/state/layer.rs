//! The map that the units of one team and class plan on: the walls, the ground, and the units that will not move for
//! them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::{OpenLink, Unit, UnitId, Walls};
use crate::crowd::Alliances;
use crate::map::{CellRect, Footprint, Grid, Hop, Level, MapView, NavGrid, SparseGrid, Terrain};

/// A unit blocks the cells that it reaches more than this many metres into.
const GRAZE: f32 = 0.01;

/// Units with the same key plan on the same [`Layer`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct LayerKey {
    pub team: u8,
    pub class: u8,
    /// They are vehicles, for which parked ones make way.
    pub drives: bool,
    /// They march at enemies who stand in their way, and not round them.
    pub confronts: bool,
}

impl LayerKey {
    /// That of the same units if they had no enemies.
    pub fn common(self) -> Self {
        Self { team: 0, confronts: false, ..self }
    }
}

/// All of a unit that decides where it can go.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Traveller {
    pub layer: LayerKey,
    pub radius: f32,
}

impl From<&Unit> for Traveller {
    #[inline]
    fn from(unit: &Unit) -> Self {
        let layer = LayerKey { team: unit.team, class: unit.class, drives: unit.is_vehicle(), confronts: false };
        Self { layer, radius: unit.radius }
    }
}

impl Traveller {
    pub fn confronting(self) -> Self {
        Self { layer: LayerKey { confronts: true, ..self.layer }, ..self }
    }

    /// Travellers for which this is equal can use the same ways.
    pub fn kind(self) -> (Footprint, LayerKey) {
        (Footprint::of_radius(self.radius), self.layer)
    }
}

/// Whom a unit at rest does not move for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Firmness {
    Enemies,
    /// It is a parked vehicle.
    EnemiesAndWalkers,
    Everyone,
}

/// A unit at rest that some others must go round.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blocker {
    pub centre: Vec2,
    pub unit: Traveller,
    pub firmness: Firmness,
}

impl Blocker {
    pub fn area(&self) -> CellRect {
        CellRect::covering((self.centre - self.unit.radius, self.centre + self.unit.radius))
    }

    /// Whether the units with a key go round it.
    pub fn blocks(&self, key: LayerKey, terrain: &Terrain, alliances: &Alliances) -> bool {
        let LayerKey { team, class, .. } = self.unit.layer;
        let stays = match self.firmness {
            _ if alliances.are_enemies(key.team, team) => !key.confronts,
            Firmness::Enemies => false,
            Firmness::EnemiesAndWalkers => !key.drives,
            Firmness::Everyone => true,
        };
        stays && terrain.class(class).level() == terrain.class(key.class).level()
    }
}

/// What every layer is made from.
#[derive(Clone, Copy)]
pub(super) struct Land<'a> {
    pub walls: &'a Walls,
    pub terrain: &'a Terrain,
    pub alliances: &'a Alliances,
    pub links: &'a [OpenLink],
    pub blockers: &'a BTreeMap<UnitId, Blocker>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Layer {
    pub key: LayerKey,
    pub level: Level,
    /// Whether a gate is open to it, or has been.
    pub passes_gates: bool,
    /// What is closed to it, unless that is just the walls.
    pub closed: Option<Arc<Grid>>,
    pub nav: Arc<NavGrid>,
    blockers_on_cell: SparseGrid<u16>,
    /// Where the ground or walls, and where anything, has changed since it was last brought up to date.
    stale_ground: Vec<CellRect>,
    stale: Vec<CellRect>,
}

impl Layer {
    /// It must be refreshed before it is used.
    pub fn new(key: LayerKey, land @ Land { walls, terrain, alliances, .. }: Land) -> Self {
        let gates = walls.gates_open_to(key.team, alliances);
        let walls = &*walls.grid;
        let class = terrain.class(key.class);
        let sky = class.flies.then(|| Arc::new(walls.cleared()));
        let nav = Arc::new(NavGrid::for_class(sky.as_deref().unwrap_or(walls).clone(), class));
        let mut layer = Self {
            key,
            level: class.level(),
            passes_gates: false,
            closed: sky,
            nav,
            blockers_on_cell: SparseGrid::default(),
            stale_ground: Vec::new(),
            stale: Vec::new(),
        };
        if layer.minds_the_ground(terrain) {
            layer.mark_stale(walls.bounds());
        }
        gates.into_iter().for_each(|gate| layer.mark_stale(gate));
        land.blockers.values().for_each(|blocker| _ = layer.count_blocker(blocker, land, 1));
        layer
    }

    /// Like [`Layer::new`] for a key of the same class. It shares this one's grids until they differ.
    pub fn for_key(&self, key: LayerKey, Land { walls, terrain, alliances, blockers, .. }: Land) -> Self {
        let closed = self.closed.clone().filter(|_| self.level == Level::Air || self.minds_the_ground(terrain));
        let mut layer = Self { key, passes_gates: false, closed, ..self.clone() };
        walls.gates.keys().flat_map(|id| &walls.obstacles[id]).for_each(|&gate| layer.mark_stale(gate));
        for blocker in blockers.values() {
            let [before, after] = [self.key, key].map(|key| i16::from(blocker.blocks(key, terrain, alliances)));
            if before != after {
                layer.count_cells(blocker, after - before);
            }
        }
        layer
    }

    pub fn prepare(&mut self, footprint: Footprint, land: Land) {
        if !self.nav.is_prepared(footprint) {
            Arc::make_mut(&mut self.nav).prepare(footprint);
            self.place_links(land);
        }
    }

    fn minds_the_ground(&self, terrain: &Terrain) -> bool {
        self.level != Level::Air && (!terrain.is_plain() || terrain.share(self.key.class, IVec2::ZERO) != 1.0)
    }

    /// Adds or takes away a blocker, and tells whether it is one on this layer.
    pub fn count_blocker(&mut self, blocker: &Blocker, Land { terrain, alliances, .. }: Land, change: i16) -> bool {
        let blocks = blocker.blocks(self.key, terrain, alliances);
        if blocks {
            self.count_cells(blocker, change);
        }
        blocks
    }

    fn count_cells(&mut self, blocker: &Blocker, change: i16) {
        let distance = |cell: IVec2| CellRect::of_cell(cell).nearest_point(blocker.centre).distance(blocker.centre);
        for cell in blocker.area().cells().filter(|&cell| distance(cell) < blocker.unit.radius - GRAZE) {
            self.blockers_on_cell.set(cell, self.blockers_on_cell.get(cell).saturating_add_signed(change));
        }
        self.stale.push(blocker.area());
    }

    /// Notes that the walls or the ground have changed.
    pub fn mark_stale(&mut self, rect: CellRect) {
        if self.level != Level::Air {
            self.stale_ground.push(rect);
            self.stale.push(rect);
        }
    }

    /// Brings it up to date, and tells whether its regions may have split or merged.
    pub fn refresh(&mut self, land: Land) -> bool {
        if self.stale.is_empty() {
            return false;
        }
        if !self.stale_ground.is_empty() {
            self.refresh_ground(land);
        }
        let closed = self.closed.as_deref().unwrap_or(&land.walls.grid);
        let rects = CellRect::merge_neighbors(self.stale.drain(..));
        Arc::make_mut(&mut self.nav).paint(&rects, |cell| closed.is_solid(cell) || self.blockers_on_cell.get(cell) > 0)
    }

    fn refresh_ground(&mut self, Land { walls, terrain, alliances, .. }: Land) {
        let stale = std::mem::take(&mut self.stale_ground);
        let gates = walls.gates_open_to(self.key.team, alliances);
        self.passes_gates |= !gates.is_empty();
        let minds_the_ground = self.minds_the_ground(terrain);
        if !minds_the_ground && !self.passes_gates {
            return;
        }
        let closed = Arc::make_mut(self.closed.get_or_insert_with(|| walls.grid.clone()));
        let is_wall = |cell| walls.stops(cell, &gates);
        for rect in CellRect::merge_neighbors(stale.into_iter()) {
            if minds_the_ground {
                Arc::make_mut(&mut self.nav).paint_ground(rect, terrain, self.key.class, is_wall, closed);
            } else {
                closed.paint(rect, is_wall);
            }
        }
    }

    #[inline]
    pub fn view<'a>(&'a self, walls: &'a Walls, radius: f32) -> MapView<'a> {
        MapView { walls: self.closed.as_ref().unwrap_or(&walls.grid), nav: &self.nav, radius, level: self.level }
    }

    /// Finds the ends of the links for each size of unit, and tells whether they lead anywhere else than before.
    pub fn place_links(&mut self, Land { links, walls, .. }: Land) -> bool {
        let mut rejoined = false;
        for footprint in self.nav.footprints().collect::<Vec<_>>() {
            let map = self.view(walls, footprint.cells() as f32 / 2.0);
            let mut hops = Vec::new();
            for (index, OpenLink { link, .. }) in (0..).zip(links).filter(|(_, open)| open.link.is_for(self.key.class))
            {
                let Some((near, far)) = map.landing_at(link.from).zip(map.landing_at(link.to)) else { continue };
                let hop = |(entry_node, entry), (exit_node, exit)| Hop {
                    link: index,
                    entry,
                    exit,
                    entry_node,
                    exit_node,
                    seconds: link.seconds,
                };
                hops.push(hop(near, far));
                hops.extend((!link.one_way).then(|| hop(far, near)));
            }
            if hops != map.regions().hops() {
                rejoined |= Arc::make_mut(&mut self.nav).set_hops(footprint, hops);
            }
        }
        rejoined
    }
}
