//! The orders that wait their turn, with an index by unit.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{QueuedOrder, UnitId};

/// An order for more units than this is listed once, for everybody. There cannot be many such.
const MAX_LISTED_UNITS: usize = 16;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Queues {
    /// In turn. Some may have no units left.
    orders: Vec<QueuedOrder>,
    /// The places of the orders that each unit may be in. It is built when it is first asked for.
    #[serde(skip)]
    index: OnceLock<BTreeSet<(Option<UnitId>, usize)>>,
}

fn entries((place, order): (usize, &QueuedOrder)) -> impl Iterator<Item = (Option<UnitId>, usize)> {
    let listed = if order.units.len() <= MAX_LISTED_UNITS { &order.units[..] } else { &[] };
    listed.iter().copied().map(Some).chain(listed.is_empty().then_some(None)).map(move |unit| (unit, place))
}

impl Queues {
    pub fn all(&self) -> &[QueuedOrder] {
        &self.orders
    }

    /// For any change.
    pub fn all_mut(&mut self) -> &mut Vec<QueuedOrder> {
        self.index.take();
        &mut self.orders
    }

    pub fn push(&mut self, order: QueuedOrder) {
        if let Some(index) = self.index.get_mut() {
            index.extend(entries((self.orders.len(), &order)));
        }
        self.orders.push(order);
    }

    /// One unit's orders, in turn.
    pub fn of(&self, unit: UnitId) -> impl DoubleEndedIterator<Item = &QueuedOrder> {
        let candidates = self.candidates(&[unit]).into_iter().map(|place| &self.orders[place]);
        candidates.filter(move |order| order.units.binary_search(&unit).is_ok())
    }

    /// The units are sorted.
    pub fn has_any_of(&self, units: &[UnitId]) -> bool {
        let mut queued = self.candidates(units).into_iter().flat_map(|place| &self.orders[place].units);
        queued.any(|unit| units.binary_search(unit).is_ok())
    }

    /// Takes some sorted units out of those of their orders that `leaves` holds for. It is asked with the index of a
    /// unit, for each of that one's orders in turn.
    pub fn take_out(&mut self, units: &[UnitId], mut leaves: impl FnMut(usize) -> bool) {
        for place in self.candidates(units) {
            let order = &mut self.orders[place];
            let shared: Vec<usize> = if units.len() < order.units.len() {
                (0..units.len()).filter(|&index| order.units.binary_search(&units[index]).is_ok()).collect()
            } else {
                order.units.iter().filter_map(|id| units.binary_search(id).ok()).collect()
            };
            let leavers: Vec<UnitId> =
                shared.into_iter().filter(|&index| leaves(index)).map(|index| units[index]).collect();
            if !leavers.is_empty() {
                order.retain(|id| leavers.binary_search(&id).is_err());
            }
        }
    }

    /// The places of all the orders that some units are in, and perhaps more.
    fn candidates(&self, units: &[UnitId]) -> Vec<usize> {
        if self.orders.len() <= units.len() {
            return (0..self.orders.len()).collect();
        }
        let index = self.index.get_or_init(|| self.orders.iter().enumerate().flat_map(entries).collect());
        let listed = units.iter().copied().map(Some).chain([None]);
        let mut places: Vec<usize> =
            listed.flat_map(|unit| index.range((unit, 0)..(unit, usize::MAX))).map(|&(_, place)| place).collect();
        places.sort_unstable();
        places.dedup();
        places
    }
}
