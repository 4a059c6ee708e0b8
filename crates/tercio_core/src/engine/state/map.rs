//! The map of a running game: its walls, and the views of it that paths are planned on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::layer::Land;
use super::layers::Layers;
use super::{Blocker, Condition, Firmness, LayerKey, OpenLink, Traveller, Unit, UnitId, Walls};
use crate::crowd::{Alliances, CLASSES};
use crate::map::{CellRect, Footprint, Grid, Level, MapView, Terrain, Viewer};

/// Points on the map keep this many metres from its east and south edges, which belong to no cell.
const EDGE_GAP: f32 = 1e-3;

/// What has changed in an [`Edit`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Cause {
    /// Walls, ground or links.
    Walls,
    /// Units that everyone goes round.
    Immovables,
    /// Units of one team, which only its enemies go round.
    Team(u8),
    /// A team has got a layer of its own.
    LayerOf(u8),
}

/// A change to where units can go.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Edit {
    pub rect: CellRect,
    /// It may have opened a way, and not only closed one.
    pub opens: bool,
    cause: Cause,
}

impl Edit {
    /// Whether walls or ground changed, and not only the units that paths go round.
    pub fn is_of_walls(&self) -> bool {
        self.cause == Cause::Walls
    }

    /// Whether it changes the map that a team plans on.
    pub fn concerns(&self, team: u8, alliances: &Alliances) -> bool {
        match self.cause {
            Cause::Walls | Cause::Immovables => true,
            Cause::Team(other) => alliances.are_enemies(other, team),
            Cause::LayerOf(owner) => owner == team,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct WorldMap {
    pub walls: Walls,
    pub terrain: Arc<Terrain>,
    /// Change them through [`WorldMap::change_alliances`].
    pub alliances: Alliances,
    /// A change to them is an edit at both ends.
    pub links: Vec<OpenLink>,
    layers: Layers,
    blockers: BTreeMap<UnitId, Blocker>,
    /// The edits that the layers have yet to take in.
    pending: Vec<Edit>,
    /// The edits that the stages of this tick have to act on, and whether regions may have split or merged.
    pub edits: Vec<Edit>,
    pub rejoined: bool,
}

impl WorldMap {
    pub fn new(grid: Arc<Grid>, terrain: Arc<Terrain>) -> Self {
        Self {
            walls: Walls::new(grid),
            terrain,
            alliances: Alliances::default(),
            links: Vec::new(),
            layers: Layers::default(),
            blockers: BTreeMap::new(),
            pending: Vec::new(),
            edits: Vec::new(),
            rejoined: false,
        }
    }

    pub fn grid(&self) -> &Grid {
        &self.walls.grid
    }

    /// Must come before any view for such a traveller.
    pub fn prepare(&mut self, traveller: impl Into<Traveller>) {
        let Traveller { layer: key, radius } = traveller.into();
        let (layers, land) = self.layers_and_land();
        layers.prepare(key, Footprint::of_radius(radius), land);
    }

    pub fn is_prepared(&self, Traveller { layer: key, radius }: Traveller) -> bool {
        self.layers.is_prepared(key, Footprint::of_radius(radius))
    }

    fn layers_and_land(&mut self) -> (&mut Layers, Land<'_>) {
        let Self { walls, terrain, alliances, links, blockers, layers, .. } = self;
        (layers, Land { walls, terrain, alliances, links, blockers })
    }

    /// The keys that plan on the common layer of their class.
    pub fn sharers(&self) -> &BTreeSet<LayerKey> {
        self.layers.sharers()
    }

    pub fn blockers(&self) -> impl Iterator<Item = &Blocker> {
        self.blockers.values()
    }

    /// Whether the common layer is wrong about a blocker, for a key.
    pub fn sets_apart(&self, blocker: &Blocker, key: LayerKey) -> bool {
        let blocks = |key| blocker.blocks(key, &self.terrain, &self.alliances);
        blocks(key) != blocks(key.common())
    }

    /// Gives a sharer a layer of its own, in place of that of an idle key if there is one.
    pub fn give_own_layer(&mut self, key: LayerKey, is_idle: impl Fn(LayerKey) -> bool) {
        let (layers, land) = self.layers_and_land();
        layers.drop_one(is_idle, land);
        layers.add(key, land);
        let news = self.blockers().filter(|blocker| self.sets_apart(blocker, key));
        let edit = |blocker: &Blocker| Edit { rect: blocker.area(), opens: false, cause: Cause::LayerOf(key.team) };
        self.pending.extend(news.map(edit).collect::<Vec<_>>());
        self.rejoined = true;
    }

    #[inline]
    pub fn view(&self, traveller: impl Into<Traveller>) -> MapView<'_> {
        let Traveller { layer: key, radius } = traveller.into();
        self.layers.of(key).view(&self.walls, radius)
    }

    pub fn viewer(&self, unit: &Unit) -> Viewer {
        (unit.class, self.layers.of(Traveller::from(unit).layer).passes_gates.then_some(unit.team))
    }

    #[inline]
    pub fn level(&self, class: u8) -> Level {
        self.terrain.class(class).level()
    }

    #[inline]
    pub fn flies(&self, class: u8) -> bool {
        self.terrain.class(class).flies
    }

    #[inline]
    pub fn are_enemies(&self, a: &Unit, b: &Unit) -> bool {
        self.alliances.are_enemies(a.team, b.team)
    }

    /// Whether units on two layers take turns and sides with each other.
    pub fn share_the_way(&self, a: LayerKey, b: LayerKey) -> bool {
        self.level(a.class) == self.level(b.class) && !self.alliances.are_enemies(a.team, b.team)
    }

    /// The metres a second that a unit can make at a point.
    #[inline]
    pub fn top_speed(&self, unit: &Unit, condition: Condition, point: Vec2) -> f32 {
        condition.top_speed(unit, self.ground_share(unit, point))
    }

    /// The share of its speed that the ground leaves a unit at a point.
    #[inline]
    pub fn ground_share(&self, unit: &Unit, point: Vec2) -> f32 {
        if unit.class == 0 { 1.0 } else { self.share_of_class(unit, point) }
    }

    /// Out of line, so that the loops over all units stay small on a map with no classes.
    #[inline(never)]
    fn share_of_class(&self, unit: &Unit, point: Vec2) -> f32 {
        self.view(unit).nav.share_at(point)
    }

    /// What the units on a level collide with, in the order that the crowd takes.
    pub fn walls_on(&self, level: Level) -> Vec<&Grid> {
        let keys = || self.layers.on_level(level);
        if keys().any(|(_, layer)| layer.passes_gates) {
            // Two teams' worth is what tells the crowd that they go by team.
            let teams = keys().map(|(key, _)| usize::from(key.team) + 1).fold(2, usize::max);
            let mut grids = vec![self.grid(); teams * CLASSES];
            for (key, closed) in keys().filter_map(|(key, layer)| Some((key, layer.closed.as_deref()?))) {
                grids[usize::from(key.team) * CLASSES + usize::from(key.class)] = closed;
            }
            return grids;
        }
        let layers = || keys().map(|(_, layer)| layer);
        let walls_of = |class: u8| layers().find(|layer| layer.key.class == class)?.closed.as_deref();
        let last = layers().map(|layer| layer.key.class).max().unwrap_or(0);
        let is_alike =
            layers().all(|layer| layer.key.class == last || layer.closed.is_none() && walls_of(last).is_none());
        (if is_alike { last } else { 0 }..=last).map(|class| walls_of(class).unwrap_or(&self.walls.grid)).collect()
    }

    /// The nearest point on the map.
    pub fn clamp(&self, point: Vec2) -> Vec2 {
        point.max(Vec2::ZERO).min(self.grid().size().as_vec2() - EDGE_GAP)
    }

    /// Notes that the walls or ground in a rectangle have been changed.
    pub fn note_wall_edit(&mut self, rect: CellRect, opens: bool) {
        self.layers.iter_mut().for_each(|layer| layer.mark_stale(rect));
        self.pending.push(Edit { rect, opens, cause: Cause::Walls });
    }

    /// Who goes round whom changes with them, and so does who may pass the gates.
    pub fn change_alliances(&mut self, change: impl FnOnce(&mut Alliances)) {
        let blockers: Vec<Blocker> = self.blockers.values().copied().collect();
        blockers.iter().for_each(|blocker| self.count_blocker(blocker, -1));
        change(&mut self.alliances);
        blockers.iter().for_each(|blocker| self.count_blocker(blocker, 1));
        // Those who were enemies when an edit was noted must still hear of it.
        for edit in self.pending.iter_mut().filter(|edit| !edit.is_of_walls()) {
            edit.cause = Cause::Immovables;
        }
        let gates = self.walls.gates.keys().flat_map(|id| &self.walls.obstacles[id]);
        for gate in gates.copied().collect::<Vec<_>>() {
            self.note_wall_edit(gate, true);
            self.note_wall_edit(gate, false);
        }
    }

    /// Makes paths go round a unit, or no longer.
    pub fn set_blocker(&mut self, id: UnitId, blocker: Option<Blocker>) {
        let old = match blocker {
            Some(blocker) => self.blockers.insert(id, blocker),
            None => self.blockers.remove(&id),
        };
        if old != blocker {
            old.iter().for_each(|old| self.count_blocker(old, -1));
            blocker.iter().for_each(|blocker| self.count_blocker(blocker, 1));
        }
    }

    fn count_blocker(&mut self, blocker: &Blocker, change: i16) {
        let (layers, land) = self.layers_and_land();
        let mut blocks_any = false;
        for layer in layers.iter_mut() {
            blocks_any |= layer.count_blocker(blocker, land, change);
        }
        if blocks_any {
            let cause = if blocker.firmness == Firmness::Enemies {
                Cause::Team(blocker.unit.layer.team)
            } else {
                Cause::Immovables
            };
            self.pending.push(Edit { rect: blocker.area(), opens: change < 0, cause });
        }
    }

    /// Brings the layers up to date.
    pub fn refresh(&mut self) {
        if self.pending.is_empty() {
            return;
        }
        let (layers, land) = self.layers_and_land();
        for key in layers.parted_by_gates(land) {
            self.give_own_layer(key, |_| false);
        }
        let (layers, land) = self.layers_and_land();
        let mut rejoined = false;
        for layer in layers.iter_mut() {
            rejoined |= layer.refresh(land);
            rejoined |= layer.place_links(land);
        }
        self.rejoined |= rejoined;
        self.pending.sort_by_key(|edit| (edit.opens, edit.cause));
        for alike in self.pending.chunk_by(|a, b| (a.opens, a.cause) == (b.opens, b.cause)) {
            let rects = CellRect::merge_neighbors(alike.iter().map(|edit| edit.rect));
            self.edits.extend(rects.into_iter().map(|rect| Edit { rect, ..alike[0] }));
        }
        self.pending.clear();
    }

    pub fn forget_edits(&mut self) {
        self.edits.clear();
        self.rejoined = false;
    }
}
