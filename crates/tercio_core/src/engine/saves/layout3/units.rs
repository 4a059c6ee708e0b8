//! The units and orders of a state in layout 3.

use super::data::{Access, Assignment, Rework, Saved};
use super::named;
use super::recast::recast;
use crate::engine::saves::description::{Details, GivenOrder, Member, Muster, Tune, by_value, is_off_place};
use crate::engine::state::{CommandId, Seed, Task, Told, Unit, UnitId};
use crate::error::{Error, Result};

impl Saved {
    fn row(&self, id: UnitId) -> Option<usize> {
        self.units.rows.get(id.0 as usize).map(|&row| row as usize).filter(|&row| row < self.units.ids.len())
    }

    /// Every column must be as long as the list of ids.
    pub fn groups_and_tunes(&self) -> Result<(Vec<Muster>, Vec<Tune>)> {
        let units = &self.units;
        let record = |row: usize| (units.ids[row].0, units.groups[row], &units.settings[row], &units.bodies[row]);
        let disabled = units.disabled.iter().map(|(id, (group, settings, body))| (id.0, *group, settings, body));
        let mut records: Vec<_> = (0..units.ids.len()).map(record).chain(disabled).collect();
        records.sort_unstable_by_key(|&(number, ..)| number);
        let muster = |group| Ok(Muster { group: recast(group)?, members: Vec::new() });
        let mut groups = self.groups.iter().map(muster).collect::<Result<Vec<_>>>()?;
        let mut tunes = Vec::new();
        for alike in records.chunk_by(|a, b| (a.1, a.2) == (b.1, b.2)) {
            let (_, group, settings, _) = alike[0];
            let muster = groups.get_mut(group as usize).ok_or(Error::new("a unit has no group"))?;
            muster
                .members
                .extend(alike.iter().map(|&(id, .., body)| Member::new(UnitId(id), body.position, body.heading)));
            let settings: Unit = recast(settings)?;
            for &(number, ..) in alike {
                let usual = muster.group.unit_numbered(UnitId(number), Seed(self.seed));
                Tune::note(&mut tunes, UnitId(number), settings.changes_from(&usual));
            }
        }
        Ok((groups, tunes))
    }

    pub fn given_orders(&self) -> Result<Vec<GivenOrder>> {
        let numbers = |ids: &[named::UnitId]| -> Vec<UnitId> { ids.iter().map(|id| UnitId(id.0)).collect() };
        let mut by_age: Vec<_> =
            (0..).zip(&self.orders.slots).filter_map(|(slot, order)| Some((slot, order.as_ref()?))).collect();
        by_age.sort_by_key(|(_, order)| order.serial);
        let mut orders = Vec::new();
        for (slot, order) in by_age {
            let assignment =
                |id| self.row(id).map(|row| &self.units.assignments[row]).filter(|unit| unit.order == slot);
            let mut members = numbers(&order.members);
            let mut task: Task = recast(&order.task)?;
            task.retain(&mut members, |id| assignment(id).is_some());
            let units = members.iter().copied().collect();
            let mut given = GivenOrder {
                units,
                task,
                is_queued: false,
                is_put_aside: false,
                command: order.command.map(CommandId),
            };
            if order.rework != Rework::Shape {
                given
                    .keep_layout(order.facing, members.into_iter().filter_map(assignment).map(|unit| unit.place.ideal));
            }
            orders.push(given);
        }
        for (ids, task, command) in &self.orders.queued {
            let mut members = numbers(ids);
            let mut task: Task = recast(task)?;
            task.retain(&mut members, |id| self.row(id).is_some());
            let units = members.into_iter().collect();
            orders.push(GivenOrder {
                units,
                task,
                is_queued: true,
                is_put_aside: false,
                command: Some(CommandId(*command)),
            });
        }
        orders.retain(|order| !order.units.is_empty());
        Ok(orders)
    }

    pub fn details(&self) -> Result<Details> {
        let numbers = (0..self.units.rows.len() as u32).map(UnitId);
        let rows: Vec<(UnitId, usize)> = numbers.filter_map(|id| Some((id, self.row(id)?))).collect();
        let units = || rows.iter().map(|&(id, row)| (id, &self.units.assignments[row]));
        let stands = |unit: &Assignment| {
            let order = self.orders.slots.get(unit.order as usize).and_then(Option::as_ref);
            order.is_some_and(|order| matches!(order.task, named::Task::Stop | named::Task::Hold))
        };
        let returning = rows.iter().filter_map(|&(id, row)| {
            let unit = &self.units.assignments[row];
            let returns = stands(unit) && matches!(unit.place.access, Access::Open | Access::CutOff);
            (returns && is_off_place(self.units.bodies[row].position, unit.place.spot)).then_some((id, unit.place.spot))
        });
        let mut told: Vec<(Told, _)> = recast(&by_value(units().map(|(id, unit)| (unit.told, id))))?;
        told.retain(|&(told, _)| told != Told::Nothing);
        Ok(Details {
            tick: self.tick,
            next_unit: self.units.rows.len() as u32,
            next_obstacle: self.map.walls.next_obstacle,
            disabled: self.units.disabled.iter().map(|(id, _)| UnitId(id.0)).collect(),
            told,
            news: recast(&by_value(units().filter_map(|(id, unit)| Some((unit.news?, id)))))?,
            facing: units().filter_map(|(id, unit)| Some((id, unit.facing?))).collect(),
            steered: units().filter_map(|(id, unit)| Some((id, unit.steered?))).collect(),
            returning: returning.collect(),
            tints: by_value(
                units().filter(|(_, unit)| stands(unit)).filter_map(|(id, unit)| Some((unit.place.tint?, id))),
            ),
            ..Details::default()
        })
    }
}
