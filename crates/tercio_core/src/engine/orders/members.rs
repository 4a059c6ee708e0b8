//! The members of one order, gathered from the columns for laying out.

use std::collections::BTreeMap;

use glam::Vec2;
use rayon::prelude::*;

use super::OrdersStage;
use crate::engine::jobs::{self, JOB_UNITS};
use crate::engine::state::{Move, OrderId, Place};
use crate::map::CellRect;
use crate::math;

/// Radii with the same number differ by at most a quarter.
pub(super) fn size_step(radius: f32) -> u32 {
    // A float's exponent and the first two bits of its fraction.
    radius.to_bits() >> 21
}

/// Some indices in lots that have one key each, in the order of the keys.
pub(super) fn lots<K: Ord + Copy>(indices: impl Iterator<Item = usize>, key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
    lots_by_key(indices, key).into_values().collect()
}

/// The [`lots`] of `0..count` with their keys, found in parallel.
pub(super) fn lots_of_all<K: Ord + Copy + Send>(
    count: usize,
    key: impl Fn(usize) -> K + Sync,
) -> BTreeMap<K, Vec<usize>> {
    let mut lots = BTreeMap::<K, Vec<usize>>::new();
    for (key, indices) in jobs::each_stretch(count, |stretch| lots_by_key(stretch, &key)).into_iter().flatten() {
        lots.entry(key).or_default().extend(indices);
    }
    lots
}

fn lots_by_key<K: Ord + Copy>(
    indices: impl Iterator<Item = usize>,
    key: impl Fn(usize) -> K,
) -> BTreeMap<K, Vec<usize>> {
    let mut lots = BTreeMap::<K, Vec<usize>>::new();
    // Most indices have the key of the one before, and need no look-up.
    let mut current: Option<(K, &mut Vec<usize>)> = None;
    for index in indices {
        let key = key(index);
        let lot = match current {
            Some((known, lot)) if known == key => lot,
            _ => lots.entry(key).or_default(),
        };
        lot.push(index);
        current = Some((key, lot));
    }
    lots
}

pub(super) struct Members {
    pub order: OrderId,
    pub rows: Vec<usize>,
    pub positions: Vec<Vec2>,
    pub places: Vec<Place>,
}

impl Members {
    /// Reads the members, and brings the order's pace and radii up to date.
    pub fn collect(stage: &mut OrdersStage, id: OrderId) -> Self {
        let members = Self::without_places(stage, id);
        let rows = members.rows.par_iter().with_min_len(JOB_UNITS);
        Self { places: rows.map(|&row| stage.assignments[row].place).collect(), ..members }
    }

    /// Like [`Members::collect`], for a drawing, which needs no more than who they are and where.
    pub fn without_places(stage: &mut OrdersStage, id: OrderId) -> Self {
        stage.update_pace(id);
        let mut rows = Vec::with_capacity(stage.orders[id].members.len());
        rows.extend(stage.roster.rows(&stage.orders[id].members));
        let each_row = || rows.par_iter().with_min_len(JOB_UNITS);
        let order = &mut stage.orders[id];
        order.greatest_radius = each_row().map(|&row| stage.settings[row].radius).reduce(|| 0.0, f32::max);
        order.spaced_radius = order.greatest_radius;
        if order.task.plan().is_some_and(Move::fits_each_size) {
            let radii = rows.iter().map(|&row| stage.settings[row].radius);
            let smallest = radii.clone().map(size_step).min();
            order.spaced_radius = radii.filter(|&radius| Some(size_step(radius)) == smallest).fold(0.0, f32::max);
        }
        Self { order: id, positions: each_row().map(|&row| stage.footing(row)).collect(), places: Vec::new(), rows }
    }

    /// The cells that the places, ideal and actual, lie in.
    pub fn area(&self) -> CellRect {
        let corners = jobs::each_stretch(self.places.len(), |stretch| {
            math::bounds(self.places[stretch].iter().flat_map(|place| [place.ideal, place.spot]))
        });
        CellRect::covering(math::bounds(corners.into_iter().flat_map(<[Vec2; 2]>::from)))
    }

    /// Whether they have the same spots as they hold now, whoever would hold which.
    pub fn keep_their_spots(&self, stage: &OrdersStage) -> bool {
        let held = || self.rows.iter().map(|&row| &stage.assignments[row].place);
        self.places.iter().eq(held()) || sorted_spots(self.places.iter()) == sorted_spots(held())
    }
}

fn sorted_spots<'a>(places: impl Iterator<Item = &'a Place>) -> Vec<([u32; 2], u8)> {
    let mut spots: Vec<_> = places.map(|place| (place.spot.to_array().map(f32::to_bits), place.access as u8)).collect();
    spots.par_sort_unstable();
    spots
}
