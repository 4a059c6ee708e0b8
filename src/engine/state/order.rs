//! Orders. Every unit is always under one, which gives it a place; standing is an order too.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{CommandId, OrderId, Place, Policy, Shaping, Task, UnitId};
use crate::formation::Matching;
use crate::map::CellRect;

/// How much of an order's layout is out of date.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Rework {
    None,
    /// The ground has changed: find free spots again.
    Spots,
    /// The members have changed: draw the formation again too.
    Shape,
}

/// How far an order has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Progress {
    UnderWay,
    /// Near enough for the next order to begin.
    NearlyThere,
    AtRest,
}

/// A match of units to places that is still being improved.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Refinement {
    pub matching: Matching,
    pub units: Vec<UnitId>,
    pub places: Vec<Place>,
}

/// A stranger that stood by when members of an order gave up.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Obstruction {
    pub unit: UnitId,
    pub position: Vec2,
    /// The serial of the order that it was under.
    pub serial: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Order {
    /// Counts up. Where two meet with no room to pass, the lower goes first.
    pub serial: u32,
    /// The command that gave it, unless its members have had none.
    pub command: Option<CommandId>,
    pub task: Task,
    pub policy: Policy,
    /// By number. It may list units that have left, until [`Orders::thinned`] is dealt with.
    pub members: Vec<UnitId>,
    /// The members in lots that each find their own way. It is empty if they all take one.
    pub parts: Vec<Vec<UnitId>>,
    pub rework: Rework,
    /// It is written in the [`Appendix`](super::Appendix).
    #[serde(skip)]
    pub shaping: Shaping,
    /// Other units have taken or left ground that matters to it, so its spots are due another look.
    pub is_stale: bool,
    pub progress: Progress,
    /// Counts the times that its places have been handed out.
    pub layout: u32,
    /// The way that units turn once they stand.
    pub facing: Option<Vec2>,
    /// How far its formation was moved to find room.
    pub shift: Vec2,
    /// The slowest member's speed.
    pub pace: f32,
    pub greatest_radius: f32,
    /// The radius that its places are spaced for: the greatest, unless they are packed.
    pub spaced_radius: f32,
    /// The cells that the places, ideal and actual, lie in.
    pub area: CellRect,
    /// Some spots are not the ideal ones.
    pub displaced: bool,
    /// Walls shut some members out.
    pub cut_off: bool,
    /// The last tick at which any member was seen to be getting on.
    pub last_headway_tick: u32,
    pub refinements: Vec<Refinement>,
    /// For each part, the [`March::road`](super::March::road) that it was last matched for.
    pub matched_roads: BTreeMap<u32, u16>,
    pub obstructions: Vec<Obstruction>,
    /// How often members have tried again only because an obstruction moved.
    pub retries: u8,
    /// Where the target of an approach stood when places were claimed round it, and at which tick.
    pub surrounded: Option<(Vec2, u32)>,
}

impl Order {
    pub fn is_travelling(&self) -> bool {
        !self.policy.stands && self.progress == Progress::UnderWay
    }

    /// The members of one part.
    pub fn part(&self, part: u32) -> &[UnitId] {
        if self.parts.is_empty() && part == 0 {
            &self.members
        } else {
            self.parts.get(part as usize).map_or(&[], Vec::as_slice)
        }
    }

    /// Lets members go, with the places that the task lists for them.
    pub fn retain(&mut self, keep: impl Fn(UnitId) -> bool) {
        self.parts.iter_mut().for_each(|part| part.retain(|&id| keep(id)));
        self.task.retain(&mut self.members, keep);
        self.shaping.outdate();
    }

    pub fn request(&mut self, rework: Rework) {
        if rework == Rework::Shape {
            self.shaping.outdate();
        }
        self.rework = self.rework.max(rework);
    }
}

/// An order that has yet to begin.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct QueuedOrder {
    pub units: Vec<UnitId>,
    pub task: Task,
    pub command: CommandId,
}

impl QueuedOrder {
    pub fn retain(&mut self, keep: impl Fn(UnitId) -> bool) {
        self.task.retain(&mut self.units, keep);
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Orders {
    slots: Vec<Option<Order>>,
    vacant: Vec<OrderId>,
    issued: u32,
    pub queued: Vec<QueuedOrder>,
    /// The orders that members have left.
    pub thinned: Vec<OrderId>,
}

impl Orders {
    pub fn iter(&self) -> impl Iterator<Item = (OrderId, &Order)> {
        (0..).zip(&self.slots).filter_map(|(index, slot)| Some((OrderId(index), slot.as_ref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (OrderId, &mut Order)> {
        (0..).zip(&mut self.slots).filter_map(|(index, slot)| Some((OrderId(index), slot.as_mut()?)))
    }

    /// The orders that `accept` holds for, in a list that outlives the borrow.
    pub fn ids_where(&self, accept: impl Fn(&Order) -> bool) -> Vec<OrderId> {
        self.iter().filter(|(_, order)| accept(order)).map(|(id, _)| id).collect()
    }

    pub fn get(&self, id: OrderId) -> Option<&Order> {
        self.slots.get(id.0 as usize)?.as_ref()
    }

    pub fn open(&mut self, members: Vec<UnitId>, task: Task) -> OrderId {
        self.issued += 1;
        let order = Order {
            serial: self.issued,
            command: None,
            policy: Policy::of(&task),
            task,
            members,
            parts: Vec::new(),
            rework: Rework::Shape,
            shaping: Shaping::Idle,
            is_stale: false,
            progress: Progress::UnderWay,
            layout: 0,
            facing: None,
            shift: Vec2::ZERO,
            pace: f32::MAX,
            greatest_radius: 0.0,
            spaced_radius: 0.0,
            area: CellRect::default(),
            displaced: false,
            cut_off: false,
            last_headway_tick: 0,
            refinements: Vec::new(),
            matched_roads: BTreeMap::new(),
            obstructions: Vec::new(),
            retries: 0,
            surrounded: None,
        };
        let id = self.vacant.pop().unwrap_or(OrderId(self.slots.len() as u32));
        self.slots.resize_with(self.slots.len().max(id.0 as usize + 1), || None);
        self.slots[id.0 as usize] = Some(order);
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
    fn index_mut(&mut self, id: OrderId) -> &mut Order {
        self.slots[id.0 as usize].as_mut().expect("an order stays open while it has members")
    }
}
