//! Improves who takes which place while the units are already walking, on a budget for each tick.

use bevy::prelude::*;

use super::{Orders, Place, Rework};
use crate::formation::Assignment;
use crate::sim::{Army, UnitId};

/// Pairs that the assignments may price in one tick, and more for each unit of a great army.
const PAIRS_PER_TICK: usize = 3_000_000;
const PAIRS_PER_UNIT: usize = 60;
/// About how often an auction prices each pair before it ends.
const PRICINGS_PER_PAIR: usize = 30;

/// An assignment that is still being improved.
#[derive(Debug)]
pub(crate) struct Refinement {
    assignment: Assignment,
    units: Vec<UnitId>,
    places: Vec<Place>,
}

impl Refinement {
    /// Starts from each unit's present place. `from` and `to` are in whichever coordinates the walk is straight.
    pub fn new(units: Vec<UnitId>, places: Vec<Place>, from: Vec<Vec2>, to: Vec<Vec2>) -> Self {
        Self { assignment: Assignment::new((0..from.len() as u32).collect(), from, to), units, places }
    }

    fn hand_out(&self, army: &mut Army) {
        for (&id, &index) in self.units.iter().zip(self.assignment.place_of_unit()) {
            let place = self.places[index as usize];
            if army.get(id).is_some_and(|soldier| soldier.duty.place != place)
                && let Some(mut soldier) = army.wake(id)
            {
                soldier.take_place(place);
            }
        }
    }
}

pub(super) fn refine_assignments(mut army: Army, mut orders: ResMut<Orders>) {
    let mut spent = 0;
    for (_, order) in orders.iter_mut().filter(|(_, order)| order.rework == Rework::None) {
        let Some(refinement) = order.refinements.last_mut().filter(|_| spent < PAIRS_PER_TICK) else { continue };
        let budget = PAIRS_PER_TICK.max(refinement.units.len() * PAIRS_PER_UNIT);
        spent += budget.min(PRICINGS_PER_PAIR * refinement.units.len().pow(2));
        if refinement.assignment.refine(budget) {
            refinement.hand_out(&mut army);
            order.refinements.pop();
        }
    }
}
