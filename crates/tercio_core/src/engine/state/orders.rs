//! All the open orders.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use super::queues::Queues;
use super::{Order, OrderId, Task, UnitId};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Orders {
    slots: Vec<Option<Order>>,
    vacant: Vec<OrderId>,
    issued: u32,
    pub queued: Queues,
    /// The orders that members have left.
    pub thinned: Vec<OrderId>,
    /// The units that friends are approaching, by number.
    pub followed: Vec<UnitId>,
}

impl Orders {
    pub fn iter(&self) -> impl Iterator<Item = (OrderId, &Order)> {
        (0..).zip(&self.slots).filter_map(|(index, slot)| Some((OrderId(index), slot.as_ref()?)))
    }

    /// The orders that `accept` holds for, in a list that outlives the borrow.
    pub fn ids_where(&self, accept: impl Fn(&Order) -> bool) -> Vec<OrderId> {
        let mut ids = Vec::new();
        for (index, slot) in self.slots.iter().enumerate() {
            if slot.as_ref().is_some_and(&accept) {
                ids.push(OrderId(index as u32));
            }
        }
        ids
    }

    pub fn get(&self, id: OrderId) -> Option<&Order> {
        self.slots.get(id.0 as usize)?.as_ref()
    }

    pub fn open(&mut self, members: Vec<UnitId>, task: Task) -> OrderId {
        self.issued += 1;
        let id = self.vacant.pop().unwrap_or(OrderId(self.slots.len() as u32));
        self.slots.resize_with(self.slots.len().max(id.0 as usize + 1), || None);
        self.slots[id.0 as usize] = Some(Order::new(self.issued, members, task));
        id
    }

    pub fn close(&mut self, id: OrderId) {
        self.slots[id.0 as usize] = None;
        self.vacant.push(id);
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
        self.slots[id.0 as usize].as_mut().expect("an order stays open while it has members")
    }
}
