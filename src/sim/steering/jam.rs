//! Units that press equally hard can lock into an arch at a door. Drawing lots for who presses on breaks it.

use bevy::prelude::*;

use super::behaviours::Situation;
use crate::math::chance;
use crate::sim::{Soldier, TICKS_PER_SECOND};

/// A unit is in a jam when it has got nowhere for this long, and nobody under its order has for half as long.
const JAM_TICKS: u32 = 4 * TICKS_PER_SECOND;
/// Lots are drawn again this often.
const ROUND_TICKS: u32 = TICKS_PER_SECOND;
const PRESSING_SHARE: f32 = 0.35;

/// A unit's part in breaking a jam.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Lot {
    #[default]
    NoJam,
    PressOn,
    LetPast,
}

#[inline]
pub(super) fn draw_lots(wish: Vec2, soldier: &mut Soldier, situation: &Situation, tick: u32) -> Vec2 {
    let jammed = situation.is_stuck_for(JAM_TICKS, soldier, tick) && !soldier.duty.settled;
    soldier.steer.lot = match () {
        () if !jammed => Lot::NoJam,
        () if chance(&[soldier.id.0.into(), (tick / ROUND_TICKS).into()]) < PRESSING_SHARE => Lot::PressOn,
        () => Lot::LetPast,
    };
    if soldier.steer.lot == Lot::LetPast { Vec2::ZERO } else { wish }
}
