//! Keeps track of how far each order has got.

use bevy::prelude::*;

use super::{Order, Orders, Progress};
use crate::sim::{Army, Arrived, Clock};

const REVIEW_TICKS: u32 = 6;
/// The next order can begin when this share of the units are within `NEAR` metres of their places.
const NEARLY_ALL: f32 = 0.9;
const NEAR: f32 = 1.5;
/// Searches that a resting order started for its strays are dropped this often.
const TIDY_TICKS: u32 = 900;

pub(super) fn review(clock: Res<Clock>, army: Army, mut orders: ResMut<Orders>, mut arrived: MessageWriter<Arrived>) {
    for (_, order) in orders.iter_mut() {
        if order.progress == Progress::AtRest && clock.is_turn_of(order.serial, TIDY_TICKS) {
            order.fields.clear();
        }
        // Counting a great army is worth doing less often.
        let period = REVIEW_TICKS * (1 + order.members.len() as u32 / 4000).min(5);
        if order.progress == Progress::AtRest || !clock.is_turn_of(order.serial, period) {
            continue;
        }
        let (mut near, mut settled) = (0, 0);
        for soldier in army.each(&order.members) {
            near += usize::from(soldier.body.position.distance_squared(soldier.duty.place.spot) < NEAR * NEAR);
            settled += usize::from(soldier.duty.settled);
            if !soldier.duty.settled && soldier.steer.stuck_ticks < 30 {
                order.last_headway_tick = clock.tick();
            }
        }
        if !order.has_fixed_places() {
            continue;
        }
        if near as f32 >= NEARLY_ALL * order.members.len() as f32 {
            order.progress = Progress::NearlyThere;
        }
        if settled == order.members.len() && order.refinements.is_empty() {
            (order.progress, order.march) = (Progress::AtRest, None);
            order.fields.clear();
            if !order.cut_off && std::mem::take(&mut order.announces) {
                announce(order, &army, &mut arrived);
            }
        }
    }
}

fn announce(order: &Order, army: &Army, arrived: &mut MessageWriter<Arrived>) {
    let in_place = army.each(&order.members).filter(|soldier| !soldier.duty.place.given_up);
    let units: Vec<Entity> = in_place.filter_map(|soldier| army.roster.entity(soldier.id)).collect();
    if !units.is_empty() {
        arrived.write(Arrived { units });
    }
}
