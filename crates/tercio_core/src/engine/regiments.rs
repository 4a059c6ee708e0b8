//! Who is in which regiment, and what the commands that change regiments do.

use std::collections::BTreeSet;

use glam::Vec2;

use super::state::{CommandId, Drill, Quarry, QueuedOrder, Regiment, RegimentId, State, Traveller, UnitId, UnitView};
use super::{Engine, orders};
use crate::math;

impl State {
    /// Every regiment that there has been, by [`RegimentId`]. Some may have no members left.
    pub fn regiments(&self) -> &[Regiment] {
        self.regiments.as_slice()
    }

    /// The regiment with an id. It panics for one that is not from this game.
    pub fn regiment(&self, id: RegimentId) -> &Regiment {
        self.regiments.at(id)
    }

    /// The regiment that a unit is in.
    #[inline]
    pub fn regiment_of(&self, unit: UnitView) -> RegimentId {
        self.units.regiments[unit.row]
    }

    /// A regiment's members that are in the game, by number.
    pub fn members(&self, regiment: RegimentId) -> impl Iterator<Item = UnitView<'_>> {
        self.units().filter(move |&unit| self.regiment_of(unit) == regiment)
    }

    /// The mean position of a regiment's members. `None` if none is in the game.
    pub fn middle_of(&self, regiment: RegimentId) -> Option<Vec2> {
        let mut positions = self.members(regiment).map(|unit| unit.body.position).peekable();
        positions.peek().is_some().then(|| math::centroid(positions))
    }
}

impl Engine {
    /// Has a unit's regiment drop its orders and form up where it is. This is for a game's rules, and a recording does
    /// not keep it.
    pub fn regroup(&mut self, unit: UnitId, facing: Vec2) {
        let Some(id) = self.state.unit(unit).map(|unit| self.state.regiment_of(unit)) else { return };
        let Some(middle) = self.state.middle_of(id) else { return };
        let drill = self.state.regiment(id).drill.clone().unwrap_or_default();
        let mut plan = drill.plan(middle, 0.0);
        plan.facing = facing.try_normalize().map(math::direction_to_bearing);
        let members = self.state.members(id).map(|member| member.id).collect();
        orders::issue(&mut self.orders_stage(), QueuedOrder::new(members, plan.into(), CommandId(0)), false);
    }

    pub(super) fn enrol(&mut self, ids: &[UnitId], name: &str) {
        let State { units, regiments, .. } = &mut self.state;
        for &id in ids {
            if let Some(regiment) = units.regiment_mut(id) {
                *regiment = regiments.find_or_add(name, regiments.at(*regiment).team);
            }
        }
    }

    pub(super) fn drill(&mut self, ids: &[UnitId], drill: &Drill) {
        let State { units, regiments, .. } = &mut self.state;
        let concerned: BTreeSet<RegimentId> = ids.iter().filter_map(|&id| Some(units.record(id)?.regiment)).collect();
        let numbers =
            regiments.as_slice().iter().filter_map(|regiment| regiment.joint.as_ref()).map(|&(number, _)| number);
        let unused_number = numbers.max().map_or(0, |highest| highest.wrapping_add(1));
        for id in concerned {
            let regiment = regiments.at_mut(id);
            regiment.joint = drill.is_joint().then(|| (unused_number, drill.clone()));
            if !drill.is_joint() {
                regiment.drill = Some(drill.clone());
            }
        }
    }

    /// Has a unit's formation march at enemies who stand in its way, and not round them, until its order ends. It is
    /// for a game's rules, so a recording does not keep it.
    pub fn confront(&mut self, unit: UnitId) {
        let State { units, orders, map, .. } = &mut self.state;
        let Some(row) = units.roster.row(unit) else { return };
        let order = &mut orders[units.assignments[row].order];
        order.confronts = true;
        for row in units.roster.rows(&order.members) {
            map.prepare(Traveller::from(&units.settings[row]).confronting());
        }
    }

    /// Ends every pursuit of a unit's regiment, as a game's rules may when that flees. A recording does not keep this.
    pub fn shake_off_pursuers(&mut self, unit: UnitId) {
        let Some(record) = self.state.units.record(unit) else { return };
        let orders = &mut self.state.orders;
        let is_after_it = |quarry: Quarry| quarry.regiment == record.regiment;
        for id in orders.ids_where(|order| order.task.plan().and_then(|plan| plan.quarry).is_some_and(is_after_it)) {
            orders[id].task.plan_mut().into_iter().for_each(|plan| plan.quarry = None);
        }
    }
}
