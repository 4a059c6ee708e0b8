//! The map as units of one class and each size see it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, Vec2};
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{CellRect, Class, Footprint, Grid, Hop, PLAIN, Paces, Regions, Terrain, WallBits, weight_of};

/// Rows of cells in one job for the thread pool.
const JOB_ROWS: usize = 64;

/// A grid with what its ground costs one class, and its regions for each size of unit in use.
#[derive(Debug, Clone)]
pub(crate) struct NavGrid {
    grid: Grid,
    /// `None` while all open ground is plain. Clones share it until the ground changes.
    paces: Option<Arc<Paces>>,
    /// No ground that the class could meet weighs less.
    least_weight: u16,
    regions: BTreeMap<Footprint, Regions>,
    bits: BTreeMap<Footprint, WallBits>,
}

impl NavGrid {
    pub fn new(grid: Grid) -> Self {
        Self { grid, paces: None, least_weight: PLAIN, regions: BTreeMap::new(), bits: BTreeMap::new() }
    }

    /// For a class, which has yet to be told of the ground by [`NavGrid::paint_ground`].
    pub fn for_class(grid: Grid, class: &Class) -> Self {
        Self { least_weight: weight_of(class.greatest_share()), ..Self::new(grid) }
    }

    pub fn paces(&self) -> Option<&Paces> {
        self.paces.as_deref()
    }

    pub fn least_weight(&self) -> u16 {
        self.least_weight
    }

    #[inline]
    pub fn weight(&self, cell: IVec2) -> u16 {
        self.paces.as_ref().map_or(PLAIN, |paces| paces.weight(cell))
    }

    /// The share of its speed that a unit makes at a point.
    #[inline]
    pub fn share_at(&self, point: Vec2) -> f32 {
        self.paces.as_ref().map_or(1.0, |paces| f32::from(PLAIN) / f32::from(paces.weight(point.as_ivec2())))
    }

    /// The metres of plain ground that take as long as a straight line, walls aside. Every shortcut asks this.
    #[inline]
    pub fn travel(&self, from: Vec2, to: Vec2) -> f32 {
        self.paces.as_ref().map_or_else(|| from.distance(to), |paces| paces.along(from, to))
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Must come before any question about this size.
    pub fn prepare(&mut self, footprint: Footprint) {
        self.regions.entry(footprint).or_insert_with(|| Regions::new(&self.grid, self.paces.as_deref(), footprint));
        self.bits.entry(footprint).or_insert_with(|| WallBits::new(&self.grid, footprint));
    }

    pub fn wall_bits(&self, footprint: Footprint) -> &WallBits {
        &self.bits[&footprint]
    }

    /// [`Grid::is_clear`], for a long line among walls. The bits settle all but those that graze one.
    pub fn is_clear(&self, footprint: Footprint, from: Vec2, to: Vec2, radius: f32) -> bool {
        let bits = self.wall_bits(footprint);
        let crosses_a_wall = || footprint.cells() == 1 && !bits.is_clear(from, to, 0.0);
        self.grid.is_surely_clear(from, to, radius)
            || bits.is_clear(from, to, radius)
            || !crosses_a_wall() && self.grid.is_clear(from, to, radius)
    }

    pub fn regions(&self, footprint: Footprint) -> &Regions {
        &self.regions[&footprint]
    }

    /// The sizes that have been prepared.
    pub fn footprints(&self) -> impl Iterator<Item = Footprint> {
        self.regions.keys().copied()
    }

    /// Tells whether they lead anywhere else than before.
    pub fn set_hops(&mut self, footprint: Footprint, hops: Vec<Hop>) -> bool {
        self.regions.get_mut(&footprint).is_some_and(|regions| regions.set_hops(hops))
    }

    pub fn is_prepared(&self, footprint: Footprint) -> bool {
        self.regions.contains_key(&footprint)
    }

    /// Edits the grid, and tells whether regions may have split or merged.
    pub fn paint(&mut self, rects: &[CellRect], solid: impl Fn(IVec2) -> bool) -> bool {
        let rects: Vec<CellRect> = rects.iter().map(|rect| rect.intersection(self.grid.bounds())).collect();
        for &rect in &rects {
            self.grid.paint(rect, &solid);
        }
        for bits in self.bits.values_mut() {
            rects.iter().for_each(|&rect| bits.update(&self.grid, rect));
        }
        let mut rejoined = false;
        for regions in self.regions.values_mut() {
            rejoined |= regions.update(&self.grid, self.paces.as_deref(), &rects);
        }
        rejoined
    }

    /// Takes in the ground of a rectangle on the map. It closes the cells of `closed` that are walls or that
    /// the class cannot cross, and opens the rest. [`NavGrid::paint`] must follow.
    pub fn paint_ground(
        &mut self,
        rect: CellRect,
        terrain: &Terrain,
        class: u8,
        is_wall: impl Fn(IVec2) -> bool,
        closed: &mut Grid,
    ) {
        let share = terrain.shares(class);
        let rows = (rect.min.y..rect.max.y).into_par_iter().with_min_len(JOB_ROWS);
        let share = &share;
        let shares: Vec<f32> =
            rows.flat_map_iter(|y| (rect.min.x..rect.max.x).map(move |x| share(IVec2::new(x, y)))).collect();
        let mut in_turn = shares.iter();
        closed.paint(rect, |cell| in_turn.next() == Some(&0.0) || is_wall(cell));
        if terrain.class(class).has_paces() {
            let paces = Arc::make_mut(self.paces.get_or_insert_with(|| Paces::plain(closed.size()).into()));
            paces.paint(rect, &shares, |cell| !closed.is_solid(cell));
        }
    }

    /// The nearest node that a disc can reach in a straight line past `walls`, which may lack this grid's obstacles.
    pub fn node_near(&self, walls: &Grid, centre: Vec2, footprint: Footprint, radius: f32) -> Option<IVec2> {
        let point = footprint.to_node_space(centre);
        let nearest = point.as_ivec2();
        if footprint.fits(&self.grid, nearest) {
            return Some(nearest);
        }
        self.grid.nearest_cell(point, 2 + footprint.cells() / 2, |node| {
            footprint.fits(&self.grid, node) && walls.is_clear(centre, footprint.centre(node), radius)
        })
    }
}

/// The regions are not written, since they follow from the rest.
impl Serialize for NavGrid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let hops: Vec<_> = self.regions.iter().map(|(footprint, regions)| (footprint, regions.hops())).collect();
        (&self.grid, &self.paces, self.least_weight, hops).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for NavGrid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (grid, paces, least_weight, hops) =
            <(Grid, Option<Arc<Paces>>, u16, Vec<(Footprint, Vec<Hop>)>)>::deserialize(deserializer)?;
        let mut map = Self { paces, least_weight, ..Self::new(grid) };
        for (footprint, hops) in hops {
            map.prepare(footprint);
            map.set_hops(footprint, hops);
        }
        Ok(map)
    }
}
