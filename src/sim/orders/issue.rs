//! Putting units under orders, now or when their turn comes.

use bevy::prelude::*;

use super::{Duty, OrderId, Orders, Progress, Rework, Waiting};
use crate::sim::{Army, GroupIndex, Move, Task, UnitId, with_army};

/// A unit told to stop picks its place this many seconds of travel ahead, so that it need not turn back.
const BRAKING_SECONDS: f32 = 0.2;

/// `units` is sorted.
pub(crate) fn issue(world: &mut World, units: Vec<UnitId>, task: Task, queue: bool) {
    with_army(world, |army, orders| {
        if queue {
            orders.waiting.push(Waiting { units, task });
        } else {
            orders.waiting.iter_mut().for_each(|waiting| waiting.retain(|id| units.binary_search(&id).is_err()));
            begin(army, orders, units, task);
        }
    });
}

impl Waiting {
    pub(crate) fn retain(&mut self, keep: impl Fn(UnitId) -> bool) {
        if let Task::Targets(targets) = &mut self.task {
            let mut units = self.units.iter();
            targets.retain(|_| units.next().is_some_and(|&id| keep(id)));
        }
        self.units.retain(|&id| keep(id));
    }
}

fn begin(army: &mut Army, orders: &mut Orders, units: Vec<UnitId>, task: Task) {
    let order = orders.open(units.clone(), task);
    for (index, id) in units.into_iter().enumerate() {
        let Some(soldier) = army.wake(id) else {
            orders[order].has_leavers = true;
            continue;
        };
        let goal = match &orders[order].task {
            Task::Targets(targets) => targets[index],
            Task::Stop => soldier.body.position + soldier.body.velocity * BRAKING_SECONDS,
            _ => soldier.body.position,
        };
        if matches!(orders[order].task, Task::Hold) {
            soldier.body.velocity = Vec2::ZERO;
        }
        orders[soldier.duty.order].has_leavers = true;
        *soldier.duty = Duty { settled: false, ..Duty::standing(order, goal) };
    }
}

/// Starts the queued orders whose units are all free, and the next leg of each patrol that has finished one.
pub(super) fn start_waiting_orders(mut army: Army, mut orders: ResMut<Orders>) {
    let mut index = 0;
    while let Some(waiting) = orders.waiting.get(index) {
        let is_free = |order: OrderId| match orders[order].task {
            Task::Move(_) | Task::Patrol(..) | Task::Targets(_) => orders[order].progress > Progress::UnderWay,
            _ => true,
        };
        let goes_first = |earlier: &Waiting| earlier.units.iter().any(|id| waiting.units.binary_search(id).is_ok());
        if army.each(&waiting.units).all(|soldier| is_free(soldier.duty.order))
            && !orders.waiting[..index].iter().any(goes_first)
        {
            let Waiting { units, task } = orders.waiting.remove(index);
            begin(&mut army, &mut orders, units, task);
        } else {
            index += 1;
        }
    }
    for (_, order) in orders.iter_mut().filter(|(_, order)| order.progress > Progress::UnderWay) {
        if let Task::Patrol(Move { to, .. }, further) = &mut order.task
            && let Some(next) = further.first_mut()
        {
            std::mem::swap(to, next);
            further.rotate_left(1);
            (order.facing, order.progress) = (None, Progress::UnderWay);
            order.request(Rework::Shape);
        }
    }
}

/// Has the formations that lost units close up.
pub(crate) fn close_ranks(world: &mut World, bereaved: impl Iterator<Item = OrderId>) {
    let mut orders = world.resource_mut::<Orders>();
    for id in bereaved {
        let Some(Some(order)) = orders.slots.get_mut(id.0 as usize) else { continue };
        order.has_leavers = true;
        if order.plan().is_some() {
            order.request(Rework::Shape);
        }
    }
}

/// The formation that holds most of a group's units.
pub(crate) fn formation_of_group(world: &mut World, group: GroupIndex) -> Option<OrderId> {
    let mut heads = std::collections::BTreeMap::<OrderId, u32>::new();
    for (_, duty) in world.query::<(&GroupIndex, &Duty)>().iter(world).filter(|(own, _)| **own == group) {
        *heads.entry(duty.order).or_default() += 1;
    }
    let formations = heads.into_iter().filter(|&(order, _)| world.resource::<Orders>()[order].plan().is_some());
    formations.max_by_key(|&(_, heads)| heads).map(|(order, _)| order)
}

/// Adds new units, which have the highest numbers, to a formation and to the orders queued behind it.
pub(crate) fn join(world: &mut World, formation: OrderId, recruits: Vec<UnitId>) {
    with_army(world, |army, orders| {
        let veteran = army
            .each(&orders[formation].members)
            .find(|soldier| soldier.duty.order == formation)
            .map(|soldier| soldier.id);
        for waiting in orders.waiting.iter_mut().filter(|waiting| !matches!(waiting.task, Task::Targets(_))) {
            if veteran.is_some_and(|id| waiting.units.binary_search(&id).is_ok()) {
                waiting.units.extend(&recruits);
            }
        }
        for &id in &recruits {
            if let Some(soldier) = army.get_mut(id) {
                orders[std::mem::replace(&mut soldier.duty.order, formation)].has_leavers = true;
            }
        }
        orders[formation].members.extend(recruits);
        orders[formation].request(Rework::Shape);
    });
}
