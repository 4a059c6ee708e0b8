//! Mates swap places when that shortens their walks. It is what lets the middle of a formation fill.

use bevy::prelude::*;
use rayon::prelude::*;

use super::Notes;
use crate::map::Footprint;
use crate::sim::orders::{Order, Orders};
use crate::sim::paths::Leg;
use crate::sim::{Army, Avoidance, Battlefield, Clock, Soldier, SoldierRef, UnitId};

/// How often a unit looks for a trade when it is near its place or jostled, and when it is walking freely.
const EAGER_TICKS: u32 = 4;
const CASUAL_TICKS: u32 = 32;
/// Half the least fall in the summed squared distance that is worth a trade, in square metres.
const LEAST_GAIN: f32 = 0.05;
const PARTNER_REACH: f32 = 2.0;

#[inline]
pub(super) fn is_due(soldier: &Soldier, order: &Order, clock: &Clock, key: u32) -> bool {
    let distance_squared = soldier.body.position.distance_squared(soldier.duty.place.spot);
    let eager = soldier.steer.impatience > 0.0 || soldier.steer.flow.is_some() || distance_squared < 25.0;
    let wants =
        order.is_company() && order.refinements.is_empty() && order.members.len() > 1 && distance_squared > 0.04;
    wants && clock.is_turn_of(key, EAGER_TICKS) && (eager || clock.is_turn_of(key, CASUAL_TICKS))
}

pub(super) fn trade_places(
    field: Res<Battlefield>,
    orders: Res<Orders>,
    avoidance: Res<Avoidance>,
    mut notes: ResMut<Notes>,
    mut army: Army,
    mut offers: Local<Vec<(UnitId, Option<UnitId>)>>,
) {
    offers.clear();
    offers.extend(notes.traders.drain().map(|id| (id, None)));
    offers.par_iter_mut().with_min_len(64).for_each(|(id, partner)| {
        let Some(me) = army.get(*id) else { return };
        let order = &orders[me.duty.order];
        let mates = avoidance.neighbors(me.rest).filter(|other| {
            let reach = me.unit.radius + other.radius + PARTNER_REACH;
            other.position.distance_squared(me.body.position) < reach * reach
        });
        let gains = mates.filter_map(|mate| army.get(UnitId(mate.id))).map(|mate| (gain(me, mate, order), mate));
        let best = gains
            .filter(|&(gain, mate)| gain > LEAST_GAIN && may_trade(me, mate, &field))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        *partner = best.map(|(_, mate)| mate.id);
    });
    for (first, second) in offers.iter().filter_map(|&(first, second)| Some((first, second?))) {
        // An earlier trade may have changed either place.
        let pair = army.get(first).zip(army.get(second));
        let Some((a, b)) = pair.filter(|&(a, b)| gain(a, b, &orders[a.duty.order]) > LEAST_GAIN) else { continue };
        let both_idle = a.duty.settled && b.duty.settled;
        for (id, place) in [(first, b.duty.place), (second, a.duty.place)] {
            if let Some(mut soldier) = army.wake(id) {
                soldier.take_place(place);
                soldier.duty.settled = both_idle;
            }
        }
    }
}

/// Half of what a trade takes off the summed squared distance, measured along the road for units that are on it.
fn gain(a: SoldierRef, b: SoldierRef, order: &Order) -> f32 {
    let (place_a, place_b) = (&a.duty.place, &b.duty.place);
    let in_sight = |soldier: SoldierRef| soldier.pilot.leg == Leg::Direct || soldier.pilot.on_last_leg;
    match (&order.march, a.pilot.leg, b.pilot.leg) {
        _ if a.duty.order != b.duty.order => 0.0,
        (Some(march), Leg::Lanes, Leg::Lanes) => {
            (b.pilot.march - a.pilot.march).dot(march.station(place_a) - march.station(place_b))
        }
        _ if in_sight(a) && in_sight(b) || a.duty.settled != b.duty.settled => {
            (b.body.position - a.body.position).dot(place_a.spot - place_b.spot)
        }
        _ => 0.0,
    }
}

fn may_trade(a: SoldierRef, b: SoldierRef, field: &Battlefield) -> bool {
    let radius = Footprint::sight_radius(a.unit.radius);
    // Round a corner, the crow's distance misleads. A unit that cannot see its place may only hand it to one that is
    // standing in its way.
    let sensible = |me: SoldierRef, other: SoldierRef| {
        me.pilot.leg != Leg::Field
            || (other.body.position - me.body.position).dot(me.pilot.waypoint - me.body.position) > 0.0
    };
    Footprint::of_radius(a.unit.radius) == Footprint::of_radius(b.unit.radius)
        && a.unit.yields == b.unit.yields
        && sensible(a, b)
        && sensible(b, a)
        && field.walls.is_clear(a.body.position, b.body.position, radius)
}
