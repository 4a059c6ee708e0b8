//! A unit that others keep from its place for good stands where it is, and the game is told.

use bevy::prelude::*;

use super::Notes;
use super::behaviours::Situation;
use super::rest::REACHED;
use crate::sim::paths::Leg;
use crate::sim::{Army, Soldier, TICKS_PER_SECOND, Task, UnitId, Unreachable};

const MAX_STUCK_TICKS: u32 = 25 * TICKS_PER_SECOND;
/// How long it may back away inside a passage. Two whose places are past each other there would do so for ever.
const MAX_BACKING_TICKS: u32 = 30 * TICKS_PER_SECOND;

#[inline]
pub(super) fn is_due(soldier: &Soldier, situation: &Situation, tick: u32) -> bool {
    let stuck = situation.is_stuck_for(MAX_STUCK_TICKS, soldier, tick);
    let driven_out = u32::from(soldier.duty.backing_ticks) > MAX_BACKING_TICKS && soldier.steer.sidestep.is_over();
    (stuck || driven_out) && situation.distance > REACHED && !matches!(situation.order.task, Task::Drive(_))
}

pub(super) fn stand_fast(mut notes: ResMut<Notes>, mut army: Army, mut unreachable: MessageWriter<Unreachable>) {
    let mut news: Vec<UnitId> = Vec::new();
    for id in notes.stranded.drain() {
        let Some(Soldier { body, duty, pilot, steer, .. }) = army.get_mut(id) else { continue };
        (duty.place.spot, duty.backing_ticks) = (body.position, 0);
        (pilot.leg, steer.stuck_ticks) = (Leg::Direct, 0);
        if !std::mem::replace(&mut duty.place.given_up, true) {
            news.push(id);
        }
    }
    if !news.is_empty() {
        unreachable.write(Unreachable { units: army.entities(&news) });
    }
}
