//! The orders stage. Every unit is always under one [`Order`], which gives it a [`Place`]; standing is an order too.

mod issue;
mod layout;
mod refinement;
mod review;
mod spots;
mod upkeep;
mod wander;

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use bevy::prelude::*;

pub(crate) use issue::{close_ranks, formation_of_group, issue, join};
#[cfg(feature = "game")]
pub(crate) use layout::world_places;
pub(crate) use refinement::Refinement;

use super::paths::{FieldKey, March};
use super::{Arrived, Move, Stage, Task, Tick, UnitId, Unreachable, apply_commands, battlefield, movement};
use crate::map::CellRect;
use crate::path::FlowField;

pub(super) struct OrdersPlugin;

impl Plugin for OrdersPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Orders>().add_message::<Arrived>().add_message::<Unreachable>();
        let systems = (
            apply_commands,
            issue::start_waiting_orders,
            // Units that have just been ordered off must stop blocking the map before places are chosen on it.
            movement::release_risen,
            battlefield::update_map,
            upkeep::drop_leavers,
            upkeep::heed_edits,
            layout::lay_out,
            upkeep::wake_buried,
            refinement::refine_assignments,
            wander::send_on_errands,
            review::review,
        );
        app.add_systems(Tick, systems.chain().in_set(Stage::Orders));
    }
}

/// An order's slot in [`Orders`]. Slots are used again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct OrderId(u32);

/// Somewhere to stand. Units of one formation trade these.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Place {
    /// Where the order wants it.
    pub ideal: Vec2,
    /// The nearest free ground to that.
    pub spot: Vec2,
    pub tint: Option<[u8; 3]>,
    /// Its unit could not get there, so `spot` is where it stood when it stopped trying.
    pub given_up: bool,
}

impl Place {
    pub fn at(point: Vec2) -> Self {
        Self { ideal: point, spot: point, tint: None, given_up: false }
    }
}

/// A unit's part in its order.
#[derive(Component, Debug, Clone, Copy)]
pub(crate) struct Duty {
    pub order: OrderId,
    pub place: Place,
    /// It has reached its place, and counts as idle even if it has been pushed off it since.
    pub settled: bool,
    /// How long it has been backing away from others without getting out of a narrow passage.
    pub backing_ticks: u16,
    /// For a wanderer: the point of interest it is bound for, and when it will leave there.
    errand: Option<u16>,
    leaves_at_tick: u32,
}

impl Duty {
    pub fn standing(order: OrderId, point: Vec2) -> Self {
        Self { order, place: Place::at(point), settled: true, backing_ticks: 0, errand: None, leaves_at_tick: 0 }
    }
}

/// How much of an order's layout is out of date.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rework {
    None,
    /// The ground has changed: find free spots again.
    Spots,
    /// The members have changed: draw the formation again too.
    Shape,
}

/// How far an order has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Progress {
    UnderWay,
    /// Near enough for the next order to begin.
    NearlyThere,
    AtRest,
}

#[derive(Debug)]
pub(crate) struct Order {
    /// Counts up. The lower of two has the right of way.
    pub serial: u32,
    pub task: Task,
    /// By number. It may list units that have left, until `has_leavers` is dealt with.
    pub members: Vec<UnitId>,
    has_leavers: bool,
    rework: Rework,
    pub progress: Progress,
    /// Whether [`Arrived`] is still to be sent.
    announces: bool,
    /// The way that units turn once they stand.
    pub facing: Option<Vec2>,
    /// The slowest member's speed.
    pub pace: f32,
    pub greatest_radius: f32,
    /// The cells that the places, ideal and actual, lie in.
    pub area: CellRect,
    /// Some spots are not the ideal ones.
    displaced: bool,
    cut_off: bool,
    /// The last tick at which any member was seen to be getting on.
    pub last_headway_tick: u32,
    pub refinements: Vec<Refinement>,
    pub fields: BTreeMap<FieldKey, FlowField>,
    pub march: Option<March>,
}

impl Order {
    pub fn plan(&self) -> Option<&Move> {
        match &self.task {
            Task::Move(plan) | Task::Patrol(plan, _) => Some(plan),
            _ => None,
        }
    }

    /// Whether its members are mates, who walk close together and trade places.
    pub fn is_company(&self) -> bool {
        matches!(self.task, Task::Move(_) | Task::Patrol(..) | Task::Stop)
    }

    /// Its team in the crowd, where the lower has the right of way. Strays from a resting order come after everyone.
    #[inline]
    pub fn team(&self) -> u32 {
        const RESTING: u32 = 1 << 28;
        self.serial % RESTING + if self.progress == Progress::AtRest { RESTING } else { 0 }
    }

    /// Wanderers and driven units have no place to end up in.
    fn has_fixed_places(&self) -> bool {
        !matches!(self.task, Task::Wander { .. } | Task::Drive(_))
    }

    fn stands(&self) -> bool {
        matches!(self.task, Task::Stop | Task::Hold)
    }

    fn is_travelling(&self) -> bool {
        !self.stands() && self.progress == Progress::UnderWay
    }

    pub fn is_cut_off(&self) -> bool {
        self.cut_off
    }

    pub fn request(&mut self, rework: Rework) {
        self.rework = self.rework.max(rework);
    }
}

/// An order that waits for its units to finish what they are doing.
#[derive(Debug, Clone)]
pub(crate) struct Waiting {
    pub units: Vec<UnitId>,
    pub task: Task,
}

#[derive(Resource, Debug, Default)]
pub(crate) struct Orders {
    slots: Vec<Option<Order>>,
    vacant: Vec<OrderId>,
    issued: u32,
    pub waiting: Vec<Waiting>,
}

impl Orders {
    pub fn iter(&self) -> impl Iterator<Item = (OrderId, &Order)> {
        (0..).zip(&self.slots).filter_map(|(index, slot)| Some((OrderId(index), slot.as_ref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (OrderId, &mut Order)> {
        (0..).zip(&mut self.slots).filter_map(|(index, slot)| Some((OrderId(index), slot.as_mut()?)))
    }

    /// The order of new units, whose places are where they stand.
    pub fn open_standing(&mut self, members: Vec<UnitId>, task: Task, area: CellRect, greatest_radius: f32) -> OrderId {
        let id = self.open(members, task);
        let order = &mut self[id];
        (order.area, order.greatest_radius, order.announces) = (area, greatest_radius, false);
        if order.plan().is_some() {
            (order.rework, order.progress) = (Rework::None, Progress::AtRest);
        }
        id
    }

    fn open(&mut self, members: Vec<UnitId>, task: Task) -> OrderId {
        let order = Order {
            serial: self.issued,
            announces: matches!(task, Task::Move(_) | Task::Targets(_)),
            task,
            has_leavers: members.is_empty(),
            members,
            rework: Rework::Shape,
            progress: Progress::UnderWay,
            facing: None,
            pace: f32::MAX,
            greatest_radius: 0.0,
            area: CellRect::default(),
            displaced: false,
            cut_off: false,
            last_headway_tick: 0,
            refinements: Vec::new(),
            fields: BTreeMap::new(),
            march: None,
        };
        self.issued += 1;
        let id = self.vacant.pop().unwrap_or(OrderId(self.slots.len() as u32));
        self.slots.resize_with(self.slots.len().max(id.0 as usize + 1), || None);
        self.slots[id.0 as usize] = Some(order);
        id
    }

    fn close(&mut self, id: OrderId) {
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
