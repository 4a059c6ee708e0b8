//! Mates swap places when that shortens their walks. It is what lets the middle of a formation fill.

use glam::Vec2;
use rustc_hash::FxHashSet;

use super::{Step, vehicles};
use crate::engine::jobs;
use crate::engine::state::{Leg, March, Order, State, Traveller, UnitId, UnitView};
use crate::engine::time::is_due;
use crate::map::Footprint;

/// How often a unit looks for a trade when it is held up or within `NEAR` metres of its place, and otherwise.
const EAGER_TICKS: u32 = 4;
const CASUAL_TICKS: u32 = 32;
const NEAR: f32 = 5.0;
/// One that cruises is in no hurry, however eager it is.
const CRUISING_TICKS: u32 = 16;
/// Within this many metres of its place it has no need to.
const ON_PLACE: f32 = 0.2;
/// A unit is held up below this share of its squared preferred speed.
const SLOWED_SHARE: f32 = 0.6;
/// Runs of this many rows look in the same tick, which keeps memory local.
const TURN_RUN: u32 = 32;
/// Half the least fall in the summed squared distance that is worth a trade, in square metres.
const LEAST_GAIN: f32 = 0.05;
/// The greatest gap in metres between two who trade.
const PARTNER_REACH: f32 = 2.0;
/// The cosine between two ways above which they lead round a corner alike.
const ALIKE: f32 = 0.5;

/// Pairs of mates that should swap places. No unit is in two.
pub(super) fn find_trades(state: &State, step: &Step) -> Vec<[UnitId; 2]> {
    if !state.orders.eventful().any(|(_, order)| allows_trades(order)) {
        return Vec::new();
    }
    let view = state.units.views();
    let rows = &step.rows[..];
    let tick = state.tick;
    let mut trades = jobs::find(rows.len(), move |agent| {
        let row = rows[agent];
        let is_turn = |period: u32| is_due(tick, row / TURN_RUN, period);
        let may_look =
            is_turn(EAGER_TICKS) && (is_turn(CRUISING_TICKS) || !state.units.sleep.is_cruising(row as usize));
        let looks = may_look && wants_to_trade(state, view(row as usize));
        looks.then(|| best_trade(state, step, agent, row as usize))?
    });
    let mut taken = FxHashSet::default();
    trades.retain(|pair| {
        let is_free = !pair.iter().any(|id| taken.contains(id));
        taken.extend(pair.iter().copied().filter(|_| is_free));
        is_free
    });
    trades
}

#[inline]
fn allows_trades(order: &Order) -> bool {
    order.policy.mates && order.policy.claims_places && order.members.len() > 1 && order.refinements.is_empty()
}

#[inline]
fn wants_to_trade(state: &State, unit: UnitView) -> bool {
    if !allows_trades(&state.orders[unit.assignment.order]) || unit.assignment.steered.is_some() {
        return false;
    }
    let distance_squared = unit.body.position.distance_squared(unit.assignment.place.spot);
    let is_slowed = unit.body.velocity.length_squared() < SLOWED_SHARE * unit.steering.preferred.length_squared();
    let is_eager = is_slowed || distance_squared < (NEAR * unit.settings.scale()).powi(2);
    distance_squared > ON_PLACE * ON_PLACE && (is_eager || is_due(state.tick, unit.row as u32 / TURN_RUN, CASUAL_TICKS))
}

#[inline(never)]
fn best_trade(state: &State, step: &Step, agent: usize, row: usize) -> Option<[UnitId; 2]> {
    let view = state.units.views();
    let unit = view(row);
    let march = state.traffic.marches.get(&unit.assignment.march());
    let mut best = (LEAST_GAIN * unit.settings.scale().powi(2), None);
    for other in step.crowd.neighbors(agent) {
        let reach = unit.settings.radius + other.radius + PARTNER_REACH * unit.settings.scale();
        let is_near = other.position.distance_squared(unit.body.position) < reach * reach;
        let Some(mate) = state.units.roster.row(UnitId(other.id)).filter(|_| is_near).map(view) else { continue };
        let gain = if mate.assignment.order == unit.assignment.order { gain(march, unit, mate) } else { 0.0 };
        if gain > best.0 && may_trade(state, row, mate.row) {
            best = (gain, Some(mate.id));
        }
    }
    Some([unit.id, best.1?])
}

/// Half of what a trade takes off the summed squared distance, measured along the way that each would walk.
#[inline(always)]
fn gain(march: Option<&March>, a: UnitView, b: UnitView) -> f32 {
    let knows_own_way = |unit: UnitView| matches!(unit.follower.leg, Leg::Direct | Leg::Route);
    if a.follower.leg == Leg::Lanes && b.follower.leg == Leg::Lanes {
        let Some(march) = march else { return 0.0 };
        (b.follower.lane.here - a.follower.lane.here)
            .dot(march.station(&a.assignment.place) - march.station(&b.assignment.place))
    } else if knows_own_way(a) && knows_own_way(b) && unfold_alike(a, b) || a.steering.settled != b.steering.settled {
        (b.body.position - a.body.position).dot(unfolded_place(a) - unfolded_place(b))
    } else {
        0.0
    }
}

/// Two who head for one corner from either side would each seem to be nearer to the other's place.
#[inline(always)]
fn unfold_alike(a: UnitView, b: UnitView) -> bool {
    let way = |unit: UnitView| (unfolded_place(unit) - unit.body.position).normalize_or_zero();
    a.follower.leg == Leg::Direct && b.follower.leg == Leg::Direct || way(a).dot(way(b)) > ALIKE
}

/// Where a unit's place would be if its way there were straight. Round a corner, the crow's distance misleads.
#[inline(always)]
fn unfolded_place(unit: UnitView) -> Vec2 {
    let (target, beyond) = unit.follower.target(unit.assignment.place.spot);
    target + (target - unit.body.position).normalize_or_zero() * beyond
}

#[inline(never)]
fn may_trade(state: &State, row: usize, other_row: usize) -> bool {
    let [a, b] = [row, other_row].map(state.units.views());
    // One that only guesses the way to its place cannot tell who is nearer to it.
    // One who is bound for a link cannot tell who is nearer to its place.
    let is_ready = |unit: UnitView| {
        !unit.assignment.place.is_loose() && unit.follower.is_sure && state.units.hop_of(unit.row).is_none()
    };
    let map = state.map.view(a.settings);
    Traveller::from(a.settings).kind() == Traveller::from(b.settings).kind()
        && a.assignment.role == b.assignment.role
        && a.settings.gives_way() == b.settings.gives_way()
        && is_ready(a)
        && is_ready(b)
        && (!a.settings.is_vehicle()
            || vehicles::can_drive_to(state, a, b.assignment.place.spot)
                && vehicles::can_drive_to(state, b, a.assignment.place.spot))
        && map.walls.is_clear(a.body.position, b.body.position, Footprint::sight_radius(map.radius))
}
