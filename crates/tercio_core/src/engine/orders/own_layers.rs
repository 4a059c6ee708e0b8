//! Gives those who plan on a common layer one of their own, when they come upon enemies at rest.

use std::collections::BTreeSet;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::OrdersStage;
use crate::engine::state::{Blocker, LayerKey, Progress, Traveller};
use crate::engine::time::is_due;
use crate::map::CellRect;

/// One layer is made in so many ticks at most.
const LOOKING_TICKS: u32 = 4;
/// A unit notices those within this many metres of its own edge, or of its spot's.
const NOTICE_METRES: f32 = 4.0;
/// Blockers are sorted into squares of this many cells.
const SQUARE_CELLS: i32 = 8;

pub(super) fn provide(stage: &mut OrdersStage) {
    if stage.map.sharers().is_empty() || !is_due(stage.tick, 0, LOOKING_TICKS) {
        return;
    }
    let Some(key) = first_in_need(stage) else { return };
    let is_busy = |&row: &usize| {
        let order = &stage.orders[stage.assignments[row].order];
        !stage.is_asleep(row) || order.progress < Progress::AtRest || order.cut_off
    };
    let busy: BTreeSet<LayerKey> = (0..stage.roster.len()).filter(is_busy).map(|row| key_of(stage, row)).collect();
    stage.map.give_own_layer(key, |key| !busy.contains(&key));
}

fn key_of(stage: &OrdersStage, row: usize) -> LayerKey {
    Traveller::from(&stage.settings[row]).layer
}

fn first_in_need(stage: &OrdersStage) -> Option<LayerKey> {
    let mut moving = (0..stage.roster.len()).filter(|&row| !stage.is_asleep(row) && !stage.has_settled(row)).peekable();
    moving.peek()?;
    let squares = blockers_by_square(stage);
    let is_misled_at = |key: LayerKey, point: Vec2, reach: f32| {
        let around = CellRect::covering((point - reach, point + reach)).blocks(SQUARE_CELLS).cells();
        around.filter_map(|square| squares.get(&square)).flatten().any(|blocker| stage.map.sets_apart(blocker, key))
    };
    moving.filter(|_| !squares.is_empty()).find_map(|row| {
        let reach = NOTICE_METRES + stage.settings[row].radius;
        let ends = [stage.bodies[row].position, stage.assignments[row].place.spot];
        let is_misled = |key: LayerKey| ends.iter().any(|&point| is_misled_at(key, point, reach));
        Some(key_of(stage, row)).filter(|&key| stage.map.sharers().contains(&key) && is_misled(key))
    })
}

/// A square lists one of each kind.
fn blockers_by_square<'a>(stage: &'a OrdersStage) -> FxHashMap<IVec2, Vec<&'a Blocker>> {
    let mut squares = FxHashMap::<IVec2, Vec<&Blocker>>::default();
    for blocker in stage.map.blockers() {
        for square in blocker.area().blocks(SQUARE_CELLS).cells() {
            let listed = squares.entry(square).or_default();
            if listed.iter().all(|other| (other.unit.layer, other.firmness) != (blocker.unit.layer, blocker.firmness)) {
                listed.push(blocker);
            }
        }
    }
    squares
}
