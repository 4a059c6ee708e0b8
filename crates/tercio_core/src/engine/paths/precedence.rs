//! At a bridge or a gate, a column that is to stand on another's road beyond it lets that one cross first.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashSet;

use crate::engine::state::{March, WorldMap};
use crate::map::CellRect;
use crate::path::Lanes;

/// A column counts on a gap that is up to this many metres ahead of it.
const HORIZON: f32 = 70.0;
/// Two roads go through one gap if they enter it within this many metres.
const SAME_GAP: f32 = 14.0;
/// Ground is on a road within this many metres of its middle.
const ROADSIDE: f32 = 3.0;
/// Roads are compared in squares of this many metres.
const SQUARE: f32 = 3.0;

/// A formation on its road.
pub(super) struct Column<'a> {
    pub march: &'a March,
    pub lanes: &'a Lanes,
    /// The cells that it is to stand on.
    pub ground: CellRect,
}

/// For each column that must let another pass, the metres along its road at which it waits.
pub(super) fn halts(map: &WorldMap, columns: &[Column]) -> Vec<Option<f32>> {
    let gaps: Vec<Option<f32>> = columns.iter().map(Column::next_gap).collect();
    let at_gaps = || columns.iter().zip(&gaps).filter_map(|(column, &gap)| Some((column, gap?)));
    let halt = |(column, gap): (&Column, &Option<f32>)| {
        let gap = gap.filter(|&gap| column.march.head < gap)?;
        let goes_first = |&(other, their_gap): &(&Column, f32)| {
            let is_further = other.lanes.length() - their_gap > column.lanes.length() - gap;
            let shares_gap =
                other.lanes.centre(their_gap).distance(column.lanes.centre(gap)) < SAME_GAP * column.march.scale();
            is_further
                && shares_gap
                && map.share_the_way(column.march.traveller.layer, other.march.traveller.layer)
                && other.crosses(column.ground, their_gap)
        };
        let taken: FxHashSet<IVec2> =
            at_gaps().filter(goes_first).flat_map(|(other, their_gap)| other.squares_up_to(their_gap)).collect();
        (!taken.is_empty()).then(|| column.first_in(&taken).unwrap_or(gap).min(gap))
    };
    columns.iter().zip(&gaps).map(halt).collect()
}

impl Column<'_> {
    /// The metres along its road to the first gap that some of it has yet to enter.
    fn next_gap(&self) -> Option<f32> {
        let reach = self.march.head + HORIZON * self.march.scale();
        let alongs = self.lanes.from(self.march.tail).map(|(along, ..)| along);
        let mut ahead = alongs.take_while(|&along| along < reach).skip_while(|&along| self.lanes.is_gap(along));
        ahead.find(|&along| self.lanes.is_gap(along))
    }

    /// Whether its road leads over some ground after a gap.
    fn crosses(&self, ground: CellRect, gap: f32) -> bool {
        let is_on_ground = |point: Vec2| ground.nearest_point(point).distance(point) < ROADSIDE * self.march.scale();
        self.lanes.from(gap).any(|(_, point, _)| is_on_ground(point))
    }

    fn squares_at(&self, along: f32) -> impl Iterator<Item = IVec2> + use<> {
        self.lanes.across(along, SQUARE).map(|point| (point / SQUARE).as_ivec2())
    }

    fn squares_up_to(&self, end: f32) -> impl Iterator<Item = IVec2> {
        let stretch = self.lanes.from(self.march.tail).take_while(move |&(along, ..)| along <= end);
        stretch.flat_map(|(along, ..)| self.squares_at(along))
    }

    /// The metres along its road at which it would first be in some squares.
    fn first_in(&self, squares: &FxHashSet<IVec2>) -> Option<f32> {
        let mut alongs = self.lanes.from(self.march.head).map(|(along, ..)| along);
        alongs.find(|&along| self.squares_at(along).any(|square| squares.contains(&square)))
    }
}
