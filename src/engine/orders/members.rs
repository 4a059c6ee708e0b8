//! The members of one order, gathered from the columns for laying out.

use glam::Vec2;
use rayon::prelude::*;

use super::OrdersStage;
use crate::engine::state::{OrderId, Place};
use crate::map::CellRect;
use crate::math;

pub(super) struct Members {
    pub order: OrderId,
    pub rows: Vec<usize>,
    pub positions: Vec<Vec2>,
    pub places: Vec<Place>,
}

impl Members {
    /// Reads the members, and brings the order's pace and greatest radius up to date.
    pub fn collect(stage: &mut OrdersStage, id: OrderId) -> Self {
        stage.update_pace(id);
        let order = &mut stage.orders[id];
        let rows: Vec<usize> = stage.roster.rows(&order.members).collect();
        order.greatest_radius = rows.iter().map(|&row| stage.settings[row].radius).fold(0.0, f32::max);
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
