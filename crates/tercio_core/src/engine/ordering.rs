//! What commands do to units' orders and queues.

use std::ops::Range;

use glam::Vec2;

use super::Engine;
use super::orders::{self, OrdersStage};
use super::state::{CommandId, QueuedOrder, Task, UnitId};

impl Engine {
    /// The units are sorted, and all are in the game.
    pub(super) fn order(&mut self, units: Vec<UnitId>, task: Task, queue: bool, command: CommandId) {
        self.warn_of_destinations(&units, &task);
        if !queue {
            self.halt_if_told_to_hold(&units, &task);
        }
        orders::issue(&mut self.orders_stage(), QueuedOrder::new(units, task, command), queue);
    }

    /// The units are sorted, and all are in the game.
    pub(super) fn interrupt(&mut self, units: Vec<UnitId>, task: Task, command: CommandId) {
        self.warn_of_destinations(&units, &task);
        self.halt_if_told_to_hold(&units, &task);
        orders::interrupt(&mut self.orders_stage(), QueuedOrder::new(units, task, command));
    }

    /// Standing delays no queue, so the next order begins in the coming tick.
    pub(super) fn skip(&mut self, units: &[UnitId], command: CommandId) {
        let in_game = units.iter().copied().filter(|&unit| self.state.contains(unit)).collect();
        orders::begin(&mut self.orders_stage(), in_game, Task::Stop, Some(command));
    }

    /// The units are sorted.
    pub(super) fn unqueue(&mut self, units: &[UnitId], places: Range<u32>) {
        let mut next_place = vec![0; units.len()];
        self.state.orders.queued.take_out(units, |index| {
            next_place[index] += 1;
            places.contains(&(next_place[index] - 1))
        });
    }

    pub(super) fn orders_stage(&mut self) -> OrdersStage<'_> {
        OrdersStage::new(&mut self.state, &mut self.events)
    }

    fn halt_if_told_to_hold(&mut self, units: &[UnitId], task: &Task) {
        if *task == Task::Hold {
            for row in self.state.units.roster.rows(units) {
                self.state.units.bodies[row].velocity = Vec2::ZERO;
            }
        }
    }

    fn warn_of_destinations(&mut self, units: &[UnitId], task: &Task) {
        let outside = match task {
            Task::Targets(targets) => {
                units.iter().copied().zip(targets.iter().copied()).filter(|&(_, to)| self.is_off_map(to)).collect()
            }
            _ => task
                .destinations()
                .find(|&to| self.is_off_map(to))
                .map_or(Vec::new(), |to| units.iter().map(|&id| (id, to)).collect()),
        };
        self.warn_off_map(outside);
    }
}
