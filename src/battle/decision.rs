//! What comes of one fighter's look round.

use bevy::prelude::*;

use super::blows::damage;
use super::contact::{COUNCIL_TICKS, Meeting, Party};
use super::field::{Field, Seen};
use crate::sim::UnitId;

/// The ticks between looks: for one who stands, for one who steps, and the fewest.
pub(super) const STANDING_TICKS: u32 = COUNCIL_TICKS;
pub(super) const STEPPING_TICKS: u32 = STANDING_TICKS / 2;
pub(super) const LEAST_TICKS: u32 = 2;
/// A blow at the flank shakes a regiment as the loss of so many men would, and one at the rear twice as much.
const FLANK_SHOCK_MEN: f32 = 0.12;

#[derive(Debug, Clone)]
pub(super) struct Decision {
    pub unit: UnitId,
    /// Its direction and facing. With none it follows its order.
    pub steer: Option<[Vec2; 2]>,
    pub blow: Option<Blow>,
    pub meeting: Option<(Party, Meeting)>,
    /// Who is thrown, how fast and for how many seconds. A rider who charges is among them.
    pub throws: Vec<(UnitId, Vec2, f32)>,
    pub gallop_tick: Option<u32>,
    pub ticks_to_next_look: u32,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Blow {
    pub target: UnitId,
    pub damage: f32,
    /// How much it shakes the target's regiment, in men.
    pub shock: f32,
    pub from: Vec2,
    pub reload_ticks: u32,
}

impl Decision {
    /// To go on with its order.
    pub fn none(unit: UnitId) -> Self {
        Self {
            unit,
            steer: None,
            blow: None,
            meeting: None,
            throws: Vec::new(),
            gallop_tick: None,
            ticks_to_next_look: STANDING_TICKS,
        }
    }

    pub fn look_within(&mut self, ticks: u32) {
        self.ticks_to_next_look = self.ticks_to_next_look.min(ticks);
    }
}

impl Blow {
    pub fn between(field: &Field, me: &Seen, enemy: &Seen) -> Self {
        let [from, to] = [me, enemy].map(|seen| field.stance(seen));
        let shock = if me.arms.shoots() { 0.0 } else { FLANK_SHOCK_MEN * to.quarter_of(from.position) };
        Self {
            target: enemy.id,
            damage: damage(&from, &to),
            shock,
            from: from.position,
            reload_ticks: me.arms.reload_ticks(),
        }
    }
}
