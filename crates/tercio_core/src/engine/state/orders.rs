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
    /// A bit for each slot that is known to be vacant or [routine](Order::is_routine). Any write clears it.
    #[serde(skip)]
    routine: Vec<u64>,
}

const WORD_BITS: usize = u64::BITS as usize;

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

    /// All the orders but perhaps those that are [routine](Order::is_routine).
    pub fn eventful(&self) -> impl Iterator<Item = (OrderId, &Order)> {
        let word_of = |word: usize| {
            let first = Some(!self.routine.get(word).unwrap_or(&0)).filter(|&bits| bits != 0);
            let rests = std::iter::successors(first, |bits| Some(bits & (bits - 1)).filter(|&bits| bits != 0));
            rests.map(move |bits| OrderId((word * WORD_BITS) as u32 + bits.trailing_zeros()))
        };
        (0..self.slots.len().div_ceil(WORD_BITS)).flat_map(word_of).filter_map(|id| Some((id, self.get(id)?)))
    }

    /// [`Orders::ids_where`], for a test that no routine order passes. Thousands of errands then cost it nothing.
    pub fn eventful_where(&self, accept: impl Fn(&Order) -> bool) -> Vec<OrderId> {
        let ids: Vec<OrderId> = self.eventful().filter(|(_, order)| accept(order)).map(|(id, _)| id).collect();
        debug_assert_eq!(ids, self.ids_where(accept));
        ids
    }

    pub fn note_routine(&mut self) {
        self.routine.resize(self.slots.len().div_ceil(WORD_BITS), 0);
        for (word, slots) in self.routine.iter_mut().zip(self.slots.chunks(WORD_BITS)) {
            let mut unknown = !*word;
            while let Some(slot) = slots.get(unknown.trailing_zeros() as usize) {
                *word |= u64::from(slot.as_ref().is_none_or(Order::is_routine)) << unknown.trailing_zeros();
                unknown &= unknown - 1;
            }
        }
    }

    #[inline]
    fn slot_mut(&mut self, OrderId(index): OrderId) -> &mut Option<Order> {
        if let Some(word) = self.routine.get_mut(index as usize / WORD_BITS) {
            *word &= !(1 << (index as usize % WORD_BITS));
        }
        &mut self.slots[index as usize]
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
        self.slot_mut(id).as_mut().expect("an order stays open while it has members")
    }
}
