//! Units that press equally hard can lock into an arch at a door. Drawing lots for who presses on breaks it.

use bevy::prelude::*;

use super::behaviours::Situation;
use crate::math::chance;
use crate::sim::{Soldier, TICKS_PER_SECOND};

/// A unit is in a jam when it has got nowhere for this long, and nobody under its order has for half as long.
const JAM_TICKS: u32 = 7 * TICKS_PER_SECOND;
/// Each unit presses on in one round of a draw, so none is unlucky for long.
const ROUND_TICKS: u32 = TICKS_PER_SECOND;
const ROUNDS_PER_DRAW: u32 = 3;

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
    let has_turn = || {
        let round = tick / ROUND_TICKS;
        let drawn = chance(&[soldier.id.0.into(), (round / ROUNDS_PER_DRAW).into()]) * ROUNDS_PER_DRAW as f32;
        drawn as u32 == round % ROUNDS_PER_DRAW
    };
    soldier.steer.lot = match () {
        () if !jammed => Lot::NoJam,
        () if has_turn() => Lot::PressOn,
        () if situation.is_arriving(soldier) => Lot::NoJam,
        () => Lot::LetPast,
    };
    if soldier.steer.lot == Lot::LetPast { Vec2::ZERO } else { wish }
}
