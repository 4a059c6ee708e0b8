//! Freezing units, scaling their speed and throwing them, for a time.

use std::collections::BTreeMap;

use super::command::check_lasts;
use super::state::{Effect, OrderId, Restraint, Spell, State, Task, UnitId};
use super::time::ticks_in;
use super::{Engine, orders};
use crate::error::Result;

impl State {
    /// The effects that a unit is under, each with the ticks that it has left.
    pub fn effects_on(&self, unit: UnitId) -> impl Iterator<Item = (Effect, u32)> {
        let spells = self.units.affected.spells.get(&unit).into_iter().flatten();
        spells.map(|spell| (spell.effect, spell.end_tick.saturating_sub(self.tick))).filter(|&(_, ticks)| ticks > 0)
    }

    pub(super) fn cast(&mut self, id: UnitId, effect: Effect, ticks: u32) {
        let units = &mut self.units;
        let Some(row) = units.roster.row(id) else { return };
        let is_throw = |effect: Effect| matches!(effect, Effect::Push(_));
        if is_throw(effect) && units.conditions[row].restraint == Restraint::Riding {
            return;
        }
        let end_tick = self.tick.saturating_add(ticks);
        let spells = units.affected.spells.entry(id).or_default();
        spells.retain(|spell| !(is_throw(effect) && is_throw(spell.effect)));
        match spells.iter_mut().find(|spell| spell.effect == effect) {
            Some(same) => same.end_tick = same.end_tick.max(end_tick),
            None => spells.push(Spell { effect, end_tick }),
        }
        units.take_in_effects(row);
    }
}

impl Engine {
    /// Puts a unit under an effect for some seconds. It fails where [`Command::Affect`](super::Command::Affect) would.
    ///
    /// This is for a game's rules, and a recording does not keep it, since the same rules will do the same again.
    pub fn affect(&mut self, unit: UnitId, effect: Effect, seconds: f32) -> Result<()> {
        effect.check().and(check_lasts(seconds))?;
        self.state.cast(unit, effect, ticks_in(seconds.into()).max(1));
        Ok(())
    }

    /// Ends every effect on a unit before it next moves. A recording does not keep this either.
    pub fn cure(&mut self, unit: UnitId) {
        let spells = self.state.units.affected.spells.get_mut(&unit).into_iter().flatten();
        spells.for_each(|spell| spell.end_tick = 0);
    }

    /// Ends the effects whose time is up.
    pub(super) fn expire_effects(&mut self) {
        let State { units, map, tick, .. } = &mut self.state;
        let mut changed = Vec::new();
        units.affected.spells.retain(|&id, spells| {
            let before = spells.len();
            spells.retain(|spell| spell.end_tick > *tick);
            changed.extend((spells.len() < before).then_some(id));
            !spells.is_empty()
        });
        let mut landed = Vec::new();
        for id in changed {
            let Some(row) = units.roster.row(id) else { continue };
            let was_thrown = units.conditions[row].restraint == Restraint::Thrown;
            units.take_in_effects(row);
            if was_thrown && units.conditions[row].restraint != Restraint::Thrown {
                let position = units.bodies[row].position;
                units.drop_at(row, position, map);
                landed.push(id);
            }
        }
        self.leave_idlers(&landed);
    }

    /// Those of some units that have nowhere to be stay where they have been carried. They are in order.
    pub(super) fn leave_idlers(&mut self, carried: &[UnitId]) {
        let mut by_order = BTreeMap::<OrderId, Vec<UnitId>>::new();
        for unit in carried.iter().filter_map(|&id| self.state.unit(id)) {
            by_order.entry(unit.assignment.order).or_default().push(unit.id);
        }
        for (id, units) in by_order {
            let order = &self.state.orders[id];
            if order.policy.stands || order.command.is_none() {
                let task = if order.policy.stands { order.task.clone() } else { Task::Stop };
                let command = order.command;
                orders::begin(&mut self.orders_stage(), units, task, command);
            }
        }
    }
}
