//! The lie of the land: heights, water and kinds of ground, and the classes that move over them.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::class::{BRIDGE, GRASS, WATER, find_named, is_same_name};
use super::heights::MAX_HEIGHT;
use super::reshaped::Reshaped;
use super::{CellRect, Class, Grid, Heights, Level};
use crate::error::{Result, ensure};

/// With the default, the crowd has six bits for them.
const MAX_CLASSES: usize = 63;
/// A cell's kind is one byte, and 0 is for one that was never painted.
const MAX_KINDS: usize = 255;
/// Units that fly keep this many cells above the ground.
const FLYING_HEIGHT: f32 = 6.0;
/// The deck of a `bridge` is this many cells above the water, where the ground is no higher.
const DECK_HEIGHT: f32 = 2.5;
/// Eyes are this many cells above the ground, which is looked at in steps of so many.
const EYE_HEIGHT: f32 = 1.6;
const VIEW_STEP: f32 = 2.0;
/// Smoothing takes the mean of heights this share of its radius apart.
const SMOOTHING_SHARE: f32 = 0.3;

/// Heights, water and kinds of ground for a map, all in cells, and the classes of unit that move over it.
///
/// ```
/// use tercio_core::map::{CellRect, Class, Grid, Heights, Terrain};
///
/// let walls = Grid::new(64, 64)?;
/// let slope = Heights::from_fn(walls.size(), |point| 0.1 * point.x)?;
/// let mut terrain = Terrain::flat(&walls).with_heights(slope).with_water_level(1.0)?;
/// terrain.paint(CellRect::new(0, 30, 64, 4), "road")?;
/// let wheels = terrain.add_class(Class::new("wheels").with_speed("road", 2.0))?;
/// assert_eq!(terrain.share(wheels, [3, 31].into()), 2.0);
/// assert_eq!(terrain.share(wheels, [3, 10].into()), 0.0);
/// # Ok::<(), tercio_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Terrain {
    size: IVec2,
    /// As it was made. Edits leave these alone.
    heights: Option<Arc<Heights>>,
    #[serde(default)]
    reshaped: Reshaped,
    water_level: Option<f32>,
    /// For each cell, its place in `kinds` plus one, or 0. It is empty until something is painted.
    painted: Arc<Vec<u8>>,
    kinds: Vec<String>,
    /// The first is that of units with none.
    classes: Vec<Class>,
}

impl Terrain {
    /// Level grass the size of a map.
    pub fn flat(map: &Grid) -> Self {
        Self::of_size(map.size())
    }

    pub(crate) fn of_size(size: IVec2) -> Self {
        Self {
            size,
            heights: None,
            reshaped: Reshaped::default(),
            water_level: None,
            painted: Arc::default(),
            kinds: Vec::new(),
            classes: vec![Class::new("")],
        }
    }

    /// Stretches heights over the map.
    #[must_use]
    pub fn with_heights(self, heights: Heights) -> Self {
        Self { heights: Some(Arc::new(heights)), reshaped: Reshaped::default(), ..self }
    }

    /// Makes the cells that are lower than a level `water`. Fails if it is not a height.
    pub fn with_water_level(self, level: f32) -> Result<Self> {
        ensure!(level.abs() <= MAX_HEIGHT, "`water_level` must be from -{MAX_HEIGHT} to {MAX_HEIGHT}, not {level}");
        Ok(Self { water_level: Some(level), ..self })
    }

    /// Adds a class, and returns the number for a unit's `class`. Fails if its name is taken or a value is out of range.
    pub fn add_class(&mut self, class: Class) -> Result<u8> {
        class.check()?;
        ensure!(!class.name.is_empty(), "a class needs a name");
        ensure!(self.classes.iter().all(|known| known.name != class.name), "two classes are named `{}`", class.name);
        ensure!(self.classes.len() <= MAX_CLASSES, "there are over {MAX_CLASSES} classes");
        self.classes.push(class);
        Ok(self.classes.len() as u8 - 1)
    }

    /// The number of the class with a name, in any letter case. That of units with no class is 0, and its name is empty.
    pub fn class_named(&self, name: &str) -> Option<u8> {
        find_named(self.classes.iter().map(|class| class.name.as_str()), name).map(|index| index as u8)
    }

    /// Fails if it is for a map of another size.
    pub fn check_fit(&self, map: &Grid) -> Result<()> {
        let [own, other] = [self.size, map.size()];
        ensure!(own == other, "the terrain has {} × {} cells, and the map {} × {}", own.x, own.y, other.x, other.y);
        Ok(())
    }

    pub(crate) fn check_class(&self, number: u8) -> Result<()> {
        let count = self.classes.len() - 1;
        ensure!(usize::from(number) <= count, "there is no class {number}: the terrain has {count}, numbered from 1");
        Ok(())
    }

    /// The class with a number, or the default if there is none.
    #[inline]
    pub fn class(&self, number: u8) -> &Class {
        self.classes.get(usize::from(number)).unwrap_or(&self.classes[0])
    }

    /// Width and height in cells.
    pub fn size(&self) -> IVec2 {
        self.size
    }

    /// Gives cells a kind of ground, which is any name in any letter case. A `road` or a `bridge` crosses water. Fails
    /// at over 255 kinds.
    pub fn paint(&mut self, rect: CellRect, kind: &str) -> Result<()> {
        ensure!(!kind.trim().is_empty(), "`kind` must be a name");
        let index = self.kinds.iter().position(|known| known == kind).unwrap_or(self.kinds.len());
        ensure!(index < MAX_KINDS, "`{kind}` is over the limit of {MAX_KINDS} kinds of ground");
        if index == self.kinds.len() {
            self.kinds.push(kind.into());
        }
        self.fill(rect, index as u8 + 1);
        Ok(())
    }

    /// Takes the paint off some cells, and returns them.
    pub(crate) fn unpaint(&mut self, rect: CellRect) -> CellRect {
        self.fill(rect, 0);
        rect
    }

    fn fill(&mut self, rect: CellRect, paint: u8) {
        let CellRect { min, max } = rect.intersection(self.bounds());
        let painted = Arc::make_mut(&mut self.painted);
        painted.resize(self.size.element_product() as usize, 0);
        if min.x < max.x {
            for y in min.y..max.y {
                painted[(y * self.size.x + min.x) as usize..(y * self.size.x + max.x) as usize].fill(paint);
            }
        }
    }

    /// The height of the ground at a point, under any water.
    #[inline]
    pub fn height_at(&self, point: Vec2) -> f32 {
        self.reshaped.at(point, self.size).unwrap_or_else(|| first_height(self.heights(), point, self.size))
    }

    /// The height of the ground at a point, or of the water if that is higher.
    #[inline]
    pub fn surface_at(&self, point: Vec2) -> f32 {
        self.height_at(point).max(self.water_level.unwrap_or(f32::MIN))
    }

    /// The height of a unit of a class at a point: on the surface, above it if it flies, or on a bridge's deck.
    #[inline]
    pub fn height_for(&self, class: u8, point: Vec2) -> f32 {
        let surface = self.surface_at(point);
        match self.class(class).level() {
            Level::Air => surface + FLYING_HEIGHT,
            Level::Water => surface,
            Level::Ground => match self.deck_height() {
                Some(deck) if deck > surface && self.is_bridge(point.as_ivec2()) => deck,
                _ => surface,
            },
        }
    }

    /// The height of the deck of every `bridge`, if there is water.
    #[inline]
    pub fn deck_height(&self) -> Option<f32> {
        self.water_level.map(|level| level + DECK_HEIGHT)
    }

    /// Whether a cell has been painted as a `bridge`.
    #[inline]
    pub fn is_bridge(&self, cell: IVec2) -> bool {
        self.painted_kind(cell).is_some_and(|kind| kind.trim().eq_ignore_ascii_case(BRIDGE))
    }

    /// The kind of a cell's ground, spelt as it was painted.
    pub fn kind_at(&self, cell: IVec2) -> &str {
        self.painted_kind(cell).unwrap_or_else(|| if self.lie_of(cell).is_flooded { WATER } else { GRASS })
    }

    /// Whether a cell's ground is of a kind, in any letter case.
    pub fn is_kind(&self, cell: IVec2, kind: &str) -> bool {
        is_same_name(self.kind_at(cell), kind)
    }

    /// The share of its speed that a class makes on a cell, walls aside. It is 0 where the ground is closed to it.
    pub fn share(&self, class: u8, cell: IVec2) -> f32 {
        self.shares(class)(cell)
    }

    /// [`Terrain::share`] for many cells.
    pub fn shares(&self, class: u8) -> impl Fn(IVec2) -> f32 + Sync {
        let class = self.class(class);
        let by_kind: Vec<f32> = self.kinds.iter().map(|kind| class.share_on(kind)).collect();
        let passes_under: Vec<bool> = self.kinds.iter().map(|kind| class.passes_under(kind)).collect();
        let [on_water, on_grass] = [WATER, GRASS].map(|kind| class.share_on(kind));
        let max_rise = libm::tan(f64::from(class.max_slope).to_radians()) as f32;
        move |cell| {
            let Lie { height, rise, is_flooded } = self.lie_of(cell);
            let natural = if is_flooded { on_water } else { on_grass };
            let painted = self.painted_index(cell).filter(|&index| !passes_under[index]);
            let is_on_deck = || self.deck_height().is_some_and(|deck| height < deck) && self.is_bridge(cell);
            match painted.map_or(natural, |index| by_kind[index]) {
                _ if class.flies => 1.0,
                share if rise > 0.0 && is_on_deck() => share,
                _ if rise > max_rise => 0.0,
                share => share / (1.0 + class.slope_drag * rise),
            }
        }
    }

    /// Whether no hill stands between the eyes of two people at some points.
    pub fn is_in_view(&self, from: Vec2, to: Vec2) -> bool {
        let steps = (from.distance(to) / VIEW_STEP) as u32;
        if self.is_level() || steps < 2 {
            return true;
        }
        let [low, high] = [from, to].map(|point| self.surface_at(point) + EYE_HEIGHT);
        let mut shares = (1..steps).map(|step| step as f32 / steps as f32);
        shares.all(|share| self.height_at(from + (to - from) * share) <= low + (high - low) * share)
    }

    /// Whether it is all level grass.
    pub fn is_plain(&self) -> bool {
        self.is_level() && self.water_level.is_none() && self.painted.is_empty()
    }

    /// All its cells.
    pub fn bounds(&self) -> CellRect {
        CellRect { min: IVec2::ZERO, max: self.size }
    }

    /// Whether it has no hills.
    pub fn is_level(&self) -> bool {
        self.heights.is_none() && self.reshaped.is_empty()
    }

    /// The heights that it was made with, under any [patches](Terrain::patches).
    #[inline]
    pub fn heights(&self) -> Option<&Heights> {
        self.heights.as_deref()
    }

    /// The same with the first heights of another, and its own patches.
    pub(crate) fn on_heights_of(&self, other: &Self) -> Self {
        Self { heights: other.heights.clone(), ..self.clone() }
    }

    /// The ground that has been reshaped, as the north-west corner of each patch and the heights of its corners.
    pub fn patches(&self) -> impl Iterator<Item = (IVec2, Heights)> {
        let has_moved = |corner: Vec2| self.height_at(corner) != first_height(self.heights(), corner, self.size);
        let areas = self.reshaped.areas(self.size);
        areas.filter(move |area| area.corners().any(|corner| has_moved(corner.as_vec2()))).filter_map(|area| {
            let heights = Heights::from_fn(area.size(), |corner| self.height_at(area.min.as_vec2() + corner));
            Some((area.min, heights.ok()?))
        })
    }

    /// Lays one of the [patches](Terrain::patches) again.
    pub fn lay_patch(&mut self, corner: IVec2, heights: &Heights) -> Result<()> {
        let cells = CellRect { min: corner, max: corner.saturating_add(heights.size() - 1) };
        self.set_heights(cells, heights.samples()).map(drop)
    }

    /// The height below which the ground is water, if it has one.
    pub fn water_level(&self) -> Option<f32> {
        self.water_level
    }

    /// A height that the surface is nowhere below.
    pub fn floor(&self) -> f32 {
        let first = self.heights().map_or(0.0, Heights::lowest);
        first.min(self.reshaped.lowest().unwrap_or(first)).max(self.water_level.unwrap_or(f32::MIN))
    }

    /// How much the surface rises in a cell eastwards and southwards from a point.
    pub fn gradient(&self, point: Vec2) -> Vec2 {
        Vec2::AXES.map(|axis| self.surface_at(point + axis / 2.0) - self.surface_at(point - axis / 2.0)).into()
    }

    /// Every class, by number.
    pub fn classes(&self) -> &[Class] {
        &self.classes
    }

    /// The kinds that have been painted, in the order in which they first were.
    pub fn kinds(&self) -> &[String] {
        &self.kinds
    }

    /// Each kind that has been painted, with the cells that still have it.
    pub fn painted_rects(&self) -> impl Iterator<Item = (&str, Vec<CellRect>)> {
        let cells_of = |index| self.bounds().rects_where(|cell| self.painted_index(cell) == Some(index));
        self.kinds.iter().enumerate().map(move |(index, kind)| (kind.as_str(), cells_of(index)))
    }

    /// The kind of ground that a cell has been painted with, if any.
    pub fn painted_kind(&self, cell: IVec2) -> Option<&str> {
        self.painted_index(cell).map(|index| self.kinds[index].as_str())
    }

    /// Raises the ground round a point, most in the middle. Returns the cells that may have changed.
    pub(crate) fn raise(&mut self, centre: Vec2, radius: f32, by: f32) -> CellRect {
        self.reshape(centre, radius, |terrain, corner| terrain.height_at(corner) + by)
    }

    /// Evens the ground out round a point. Returns the cells that may have changed.
    pub(crate) fn smooth(&mut self, centre: Vec2, radius: f32) -> CellRect {
        let step = (SMOOTHING_SHARE * radius).max(1.0);
        self.reshape(centre, radius, |terrain, corner| {
            let around = CellRect::of_cell(IVec2::ZERO).grown(1).cells();
            around.map(|offset| terrain.height_at(corner + offset.as_vec2() * step)).sum::<f32>() / 9.0
        })
    }

    /// Moves each corner in a circle towards a height: all the way in the middle, and not at all at the rim.
    fn reshape(&mut self, centre: Vec2, radius: f32, wanted: impl Fn(&Self, Vec2) -> f32) -> CellRect {
        let changed = CellRect::covering((centre - radius, centre + radius));
        let corners = changed.intersection(CellRect { min: IVec2::ZERO, max: self.size + 1 });
        let moved = |corner: IVec2| {
            let nearness = (1.0 - corner.as_vec2().distance_squared(centre) / (radius * radius)).max(0.0);
            let height = self.height_at(corner.as_vec2());
            (corner, height + (wanted(self, corner.as_vec2()) - height) * nearness * nearness)
        };
        self.move_corners(corners.cells().map(moved).collect());
        CellRect { min: changed.min - 1, ..changed }.intersection(self.bounds())
    }

    /// Sets the heights of the corners of some cells. Returns the cells that may have changed.
    pub(crate) fn set_heights(&mut self, rect: CellRect, heights: &[f32]) -> Result<CellRect> {
        ensure!(rect.intersection(self.bounds()) == rect, "`rect` is not all on the map");
        self.move_corners(rect.corners().zip(heights.iter().copied()).collect());
        Ok(rect.grown(1).intersection(self.bounds()))
    }

    /// Makes cells level at a height. The cells round them slope to it, or are cliffs. Fails for a height out of range.
    pub fn level(&mut self, rect: CellRect, height: f32) -> Result<()> {
        ensure!(height.abs() <= MAX_HEIGHT, "`height` must be from -{MAX_HEIGHT} to {MAX_HEIGHT}");
        let rect = rect.intersection(self.bounds());
        if !rect.is_empty() {
            self.move_corners(rect.corners().map(|corner| (corner, height)).collect());
        }
        Ok(())
    }

    fn move_corners(&mut self, moved: Vec<(IVec2, f32)>) {
        for (corner, height) in moved {
            if height != self.height_at(corner.as_vec2()) {
                let heights = self.heights.as_deref();
                self.reshaped.set(corner, height, self.size, |point| first_height(heights, point, self.size));
            }
        }
    }

    fn painted_index(&self, cell: IVec2) -> Option<usize> {
        let index = self.bounds().contains(cell).then(|| (cell.y * self.size.x + cell.x) as usize)?;
        usize::from(*self.painted.get(index)?).checked_sub(1)
    }

    fn lie_of(&self, cell: IVec2) -> Lie {
        let corner = |x: f32, y: f32| self.height_at(cell.as_vec2() + Vec2::new(x, y));
        let [north_west, north_east] = [0.0, 1.0].map(|x| corner(x, 0.0));
        let [south_west, south_east] = [0.0, 1.0].map(|x| corner(x, 1.0));
        let height = (north_west + north_east + south_west + south_east) / 4.0;
        let eastwards = (north_east - north_west) + (south_east - south_west);
        let southwards = (south_west - north_west) + (south_east - north_east);
        let is_flooded = self.water_level.is_some_and(|level| height < level);
        let rise = if is_flooded { 0.0 } else { Vec2::new(eastwards, southwards).length() / 2.0 };
        Lie { height, rise, is_flooded }
    }
}

#[inline]
fn first_height(heights: Option<&Heights>, point: Vec2, map_size: IVec2) -> f32 {
    heights.map_or(0.0, |heights| heights.at(point, map_size))
}

/// What a cell's heights say of it.
struct Lie {
    height: f32,
    /// The tangent of its slope.
    rise: f32,
    is_flooded: bool,
}
