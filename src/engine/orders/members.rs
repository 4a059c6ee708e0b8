//! The members of one order, gathered from the columns for laying out.

use std::collections::BTreeMap;

use glam::Vec2;
use rayon::prelude::*;

use super::OrdersStage;
use crate::engine::state::{Move, OrderId, Place};
use crate::map::CellRect;
use crate::math;

/// Radii with the same number differ by at most a quarter.
pub(super) fn size_step(radius: f32) -> u32 {
    // A float's exponent and the first two bits of its fraction.
    radius.to_bits() >> 21
}

/// Some indices in lots that have one key each, in the order of the keys.
pub(super) fn lots<K: Ord>(indices: impl Iterator<Item = usize>, key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
    let mut lots = BTreeMap::<K, Vec<usize>>::new();
    indices.for_each(|index| lots.entry(key(index)).or_default().push(index));
    lots.into_values().collect()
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
        stage.update_pace(id);
        let order = &mut stage.orders[id];
        let rows: Vec<usize> = stage.roster.rows(&order.members).collect();
        let radii = rows.iter().map(|&row| stage.settings[row].radius);
        order.greatest_radius = radii.clone().fold(0.0, f32::max);
        order.spaced_radius = order.greatest_radius;
        if order.task.plan().is_some_and(Move::fits_each_size) {
            let smallest = radii.clone().map(size_step).min();
            order.spaced_radius = radii.filter(|&radius| Some(size_step(radius)) == smallest).fold(0.0, f32::max);
        }
        Self {
            order: id,
            positions: rows.iter().map(|&row| stage.bodies[row].position).collect(),
            places: rows.iter().map(|&row| stage.assignments[row].place).collect(),
            rows,
        }
    }

    /// The cells that the places, ideal and actual, lie in.
    pub fn area(&self) -> CellRect {
        CellRect::covering(math::bounds(self.places.iter().flat_map(|place| [place.ideal, place.spot])))
    }

    /// Whether they have the same spots as they hold now, whoever would hold which.
    pub fn keep_their_spots(&self, stage: &OrdersStage) -> bool {
        let held: Vec<Place> = self.rows.iter().map(|&row| stage.assignments[row].place).collect();
        let sorted = |places: &[Place]| {
            let key = |place: &Place| (place.spot.to_array().map(f32::to_bits), place.access as u8);
            let mut spots: Vec<_> = places.iter().map(key).collect();
            spots.par_sort_unstable();
            spots
        };
        self.places == held || sorted(&self.places) == sorted(&held)
    }
}
