//! Hands the places of the fallen to those behind them, so that a formation keeps its front and shrinks from the rear.

use std::collections::BTreeMap;

use glam::Vec2;

use super::OrdersStage;
use crate::engine::state::{MarchId, Place, Rework, UnitId};
use crate::math;

/// Two places are in one file within this many spacings of each other sideways.
const FILE_SPACINGS: f32 = 0.6;
/// A mate who is over this many spacings behind a gap does not step into it.
const STEP_SPACINGS: f32 = 1.6;

/// The mates of one role, and the frame that their formation stands in.
struct Ranks {
    rows: Vec<usize>,
    facing: Vec2,
    spacing: f32,
    /// The middle of a formation whose rear is kept level. A crowd, an array or a picture has none.
    middle: Option<Vec2>,
}

/// The fallen are sorted, and still in the game.
pub(crate) fn close_ranks(stage: &mut OrdersStage, fallen: &[UnitId]) {
    let mut by_role = BTreeMap::<(MarchId, u32), Vec<usize>>::new();
    for row in stage.roster.rows(fallen) {
        by_role.entry((stage.assignments[row].march(), stage.assignments[row].role)).or_default().push(row);
    }
    for rows in by_role.into_values() {
        let Some(ranks) = Ranks::round(stage, rows[0], fallen) else { continue };
        let mut gaps: Vec<Place> = rows.iter().map(|&row| stage.assignments[row].place).collect();
        gaps.retain(|gap| !gap.is_loose());
        // The rear comes first, so that no file stops at another gap.
        gaps.sort_by(|a, b| ranks.depth(b).total_cmp(&ranks.depth(a)));
        for gap in gaps {
            let gap = ranks.step_up(stage, gap);
            ranks.level_the_rear(stage, gap);
        }
    }
}

impl Ranks {
    /// `None` if the order of the unit in a row has no ranks to close.
    fn round(stage: &OrdersStage, row: usize, fallen: &[UnitId]) -> Option<Self> {
        let own = &stage.assignments[row];
        let order = &stage.orders[own.order];
        let plan = order.task.plan();
        if order.rework == Rework::Shape || !plan.map_or(order.policy.stands, |plan| !plan.leave_gaps) {
            return None;
        }
        let is_mate = |&other: &usize| {
            let mate = &stage.assignments[other];
            let is_alive = || fallen.binary_search(&stage.roster.id(other)).is_err();
            (mate.march(), mate.role) == (own.march(), own.role) && !mate.place.is_loose() && is_alive()
        };
        let facing = order.facing.or(plan.and_then(|plan| plan.facing).map(math::bearing_to_direction));
        let radius = stage.settings[row].radius;
        let spacing = match plan {
            Some(plan) if plan.pack => plan.spacing_for(radius),
            Some(plan) => plan.spacing_for(order.greatest_radius),
            None => 3.0 * radius,
        };
        Some(Self {
            rows: stage.roster.rows(&order.members).filter(is_mate).collect(),
            facing: facing.unwrap_or(stage.bodies[row].heading),
            spacing,
            middle: plan.filter(|plan| plan.closes_up() && plan.formation.picture().is_none()).and(order.centre()),
        })
    }

    /// How far back a place is, in spacings.
    fn depth(&self, place: &Place) -> f32 {
        -place.ideal.dot(self.facing) / self.spacing
    }

    /// How far to the side a point is, in spacings.
    fn side(&self, point: Vec2) -> f32 {
        self.facing.perp_dot(point) / self.spacing
    }

    fn places<'a>(&'a self, stage: &'a OrdersStage) -> impl Iterator<Item = (usize, Place)> {
        self.rows.iter().map(|&row| (row, stage.assignments[row].place))
    }

    /// Moves up the file behind a gap, and returns the gap that this leaves.
    fn step_up(&self, stage: &mut OrdersStage, mut gap: Place) -> Place {
        let is_in_file = |place: &Place| self.side(place.ideal - gap.ideal).abs() < FILE_SPACINGS;
        let mut file: Vec<(usize, Place)> = self.places(stage).filter(|(_, place)| is_in_file(place)).collect();
        file.sort_by(|a, b| self.depth(&a.1).total_cmp(&self.depth(&b.1)));
        for (row, place) in file {
            if (0.5..STEP_SPACINGS).contains(&(self.depth(&place) - self.depth(&gap))) {
                gap = hand_over(stage, row, gap);
            }
        }
        gap
    }

    /// Fills a gap at the end of a file from the last rank, which then closes on the middle.
    fn level_the_rear(&self, stage: &mut OrdersStage, mut gap: Place) {
        let Some(middle) = self.middle else { return };
        let rear = self.places(stage).map(|(_, place)| self.depth(&place)).fold(self.depth(&gap), f32::max);
        let is_last = |place: &Place| self.depth(place) > rear - 0.5;
        let mut last_rank: Vec<(usize, Place)> = self.places(stage).filter(|(_, place)| is_last(place)).collect();
        last_rank.sort_by(|a, b| a.1.ideal.distance(gap.ideal).total_cmp(&b.1.ideal.distance(gap.ideal)));
        if !is_last(&gap) {
            gap = hand_over(stage, last_rank.remove(0).0, gap);
        }
        let outwards = self.side(gap.ideal - middle).signum();
        let offset = |place: &Place| outwards * self.side(place.ideal);
        last_rank.sort_by(|a, b| offset(&a.1).total_cmp(&offset(&b.1)));
        for (row, place) in last_rank {
            if offset(&place) > offset(&gap) {
                gap = hand_over(stage, row, gap);
            }
        }
    }
}

/// Gives a unit a place, and returns the one that it had.
fn hand_over(stage: &mut OrdersStage, row: usize, place: Place) -> Place {
    let left = stage.assignments[row].place;
    if stage.has_settled(row) {
        stage.send(row, place);
    } else {
        stage.swap_place(row, place);
    }
    left
}
