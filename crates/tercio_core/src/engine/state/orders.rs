//! All the open orders, and which of them need looking after.

use std::ops::{Index, IndexMut};

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

use super::{Order, OrderId, QueuedOrder, Task, UnitId};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Orders {
    slots: Vec<Option<Order>>,
    vacant: Vec<OrderId>,
    issued: u32,
    pub queued: Vec<QueuedOrder>,
    /// The orders that members have left.
    pub thinned: Vec<OrderId>,
    /// The slots that are known to be vacant or [routine](Order::is_routine). Any write clears a slot's bit.
    #[serde(skip)]
    routine: FixedBitSet,
}

impl Orders {
    pub fn iter(&self) -> impl Iterator<Item = (OrderId, &Order)> {
        (0..).zip(&self.slots).filter_map(|(index, slot)| Some((OrderId(index), slot.as_ref()?)))
    }

    /// The orders that `accept` holds for, in a list that outlives the borrow.
    pub fn ids_where(&self, accept: impl Fn(&Order) -> bool) -> Vec<OrderId> {
        self.iter().filter(|(_, order)| accept(order)).map(|(id, _)| id).collect()
    }

    /// All that are not [routine](Order::is_routine). Where each unit has an order of its own, they are few.
    pub fn active(&self) -> impl Iterator<Item = (OrderId, &Order)> {
        let unknown = self.routine.zeroes().chain(self.routine.len()..self.slots.len());
        let orders = unknown.filter_map(|index| Some((OrderId(index as u32), self.slots[index].as_ref()?)));
        orders.filter(|(_, order)| !order.is_routine())
    }

    /// A quicker [`Orders::ids_where`], for a test that no routine order passes.
    pub fn active_where(&self, accept: impl Fn(&Order) -> bool) -> Vec<OrderId> {
        let ids: Vec<OrderId> = self.active().filter(|(_, order)| accept(order)).map(|(id, _)| id).collect();
        debug_assert_eq!(ids, self.ids_where(accept));
        ids
    }

    /// Spares [`Orders::active`] a look at those that are routine now. It changes no result.
    pub fn note_routine(&mut self) {
        self.routine.grow(self.slots.len());
        let is_routine = |&index: &usize| self.slots[index].as_ref().is_none_or(Order::is_routine);
        let found: Vec<usize> = self.routine.zeroes().filter(is_routine).collect();
        self.routine.extend(found);
    }

    pub fn get(&self, id: OrderId) -> Option<&Order> {
        self.slots.get(id.0 as usize)?.as_ref()
    }

    pub fn open(&mut self, members: Vec<UnitId>, task: Task) -> OrderId {
        self.issued += 1;
        let id = self.vacant.pop().unwrap_or(OrderId(self.slots.len() as u32));
        self.slots.resize_with(self.slots.len().max(id.0 as usize + 1), || None);
        *self.slot_mut(id) = Some(Order::new(self.issued, members, task));
        id
    }

    pub fn close(&mut self, id: OrderId) {
        *self.slot_mut(id) = None;
        self.vacant.push(id);
    }

    #[inline]
    fn slot_mut(&mut self, id: OrderId) -> &mut Option<Order> {
        let index = id.0 as usize;
        if index < self.routine.len() {
            self.routine.remove(index);
        }
        &mut self.slots[index]
    }
}

impl Index<OrderId> for Orders {
    type Output = Order;

    #[inline]
    fn index(&self, id: OrderId) -> &Order {
        self.slots[id.0 as usize].as_ref().expect("an order stays open while it has members")
    }
}

impl IndexMut<OrderId> for Orders {
    #[inline]
    fn index_mut(&mut self, id: OrderId) -> &mut Order {
        self.slot_mut(id).as_mut().expect("an order stays open while it has members")
    }
}

#[cfg(test)]
mod tests {
    use super::super::Rework;
    use super::*;

    fn active(orders: &Orders) -> Vec<OrderId> {
        orders.active().map(|(id, _)| id).collect()
    }

    #[test]
    fn a_routine_order_is_active_again_once_it_needs_work() {
        let mut orders = Orders::default();
        let lone = orders.open(vec![UnitId(0)], Task::Stop);
        let pair = orders.open(vec![UnitId(1), UnitId(2)], Task::Stop);
        assert_eq!(active(&orders), [lone, pair]);
        orders[lone].rework = Rework::None;
        orders[pair].rework = Rework::None;
        orders.note_routine();
        assert_eq!(active(&orders), [pair]);
        orders[lone].request(Rework::Spots);
        assert_eq!(active(&orders), [lone, pair]);
    }

    #[test]
    fn a_new_order_is_active_in_an_old_slot_or_a_new_one() {
        let mut orders = Orders::default();
        let closed = orders.open(vec![UnitId(0)], Task::Stop);
        orders.close(closed);
        orders.note_routine();
        let opened = [0, 1].map(|number| orders.open(vec![UnitId(number)], Task::Hold));
        assert_eq!(opened[0], closed);
        assert_eq!(active(&orders), opened);
    }
}
