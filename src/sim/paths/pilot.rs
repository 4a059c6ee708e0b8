//! Each unit's next waypoint, refreshed only as often as it can go stale.

use bevy::prelude::*;

use super::FieldKey;
use crate::map::Footprint;
use crate::path::FlowField;
use crate::sim::army::Outbox;
use crate::sim::orders::{Order, OrderId, Orders, Rework};
use crate::sim::{Army, Battlefield, Clock, Soldier, TICKS_PER_SECOND, Task, UnitId};

/// Places that can see a hub within this many cells share its search.
const HUB_REACH: i32 = 24;
const MAX_NEW_HUBS_PER_TICK: usize = 64;
/// This near, a place may lie in the cells that a holding neighbour blocks, so only walls can hide it.
const ARMS_LENGTH: f32 = 2.0;
/// A unit that is buried deeper than this heads for its place instead of looking for the nearest way out.
const MAX_ESCAPE_CELLS: i32 = 64;
const LANE_TICKS: u32 = 4;
/// A unit that still turns about after getting nowhere for this long is dithering.
const DITHERING_TICKS: u16 = 90;
/// About how long a unit takes to stop and set off the other way.
const ABOUT_TURN_TICKS: u32 = 15;

/// What a waypoint leads along.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Leg {
    /// Straight to its place.
    #[default]
    Direct,
    Lanes,
    Field,
    /// Out of a wall that has risen on it.
    Escape,
}

#[derive(Component, Debug, Clone, Copy, Default)]
pub(crate) struct Pilot {
    pub leg: Leg,
    /// It means nothing on a direct leg.
    pub waypoint: Vec2,
    /// March coordinates, and the speed that keeps it in step, while it follows lanes.
    pub march: Vec2,
    pub lane_speed: f32,
    /// How far along the lanes its waypoint is.
    pub aim_along: f32,
    /// How far along it has ever been, where it was last seen, and the metres walked since it was that far.
    farthest: f32,
    seen_at: Vec2,
    detour: f32,
    /// How often it has left its lane and turned about.
    pub turned_off_lane: u8,
    /// It has come near enough to its formation's ground to make its own way, and never goes back to the main route.
    pub on_last_leg: bool,
    /// The hub that its place is in sight of.
    pub hub: Option<IVec2>,
    pub due_tick: u32,
}

impl Pilot {
    pub fn bound_for(spot: Vec2, due_tick: u32) -> Self {
        Self { waypoint: spot, due_tick, ..default() }
    }

    pub(super) fn begin_road(&mut self, position: Vec2) {
        (self.due_tick, self.aim_along, self.farthest, self.seen_at, self.detour) =
            (0, f32::MIN, f32::MIN, position, 0.0);
        self.turned_off_lane = 0;
    }

    /// Returns the metres that it has walked since it last got further along the lanes. Jostling does not count.
    pub(super) fn note_progress(&mut self, position: Vec2, along: f32) -> f32 {
        if position.distance(self.seen_at) > 1.0 {
            self.detour += position.distance(std::mem::replace(&mut self.seen_at, position));
        }
        if along > self.farthest + 1.0 {
            (self.farthest, self.detour) = (along, 0.0);
        }
        self.detour
    }

    pub fn redirect(&mut self, from: Vec2, to: Vec2) {
        self.hub = None;
        if self.leg == Leg::Direct && from != to {
            self.due_tick = 0;
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Request {
    Way {
        order: OrderId,
        field: FieldKey,
        from: [i32; 2],
    },
    Hub {
        order: OrderId,
        unit: UnitId,
    },
    /// A unit has found that it cannot get to its spot.
    OtherSpots(OrderId),
}

#[derive(Default)]
pub(super) struct Requests(Outbox<Request>);

pub(super) fn navigate(
    clock: Res<Clock>,
    field: Res<Battlefield>,
    mut army: Army,
    mut orders: ResMut<Orders>,
    mut requests: Local<Requests>,
) {
    let (now, edited, outbox) = (clock.tick(), !field.edits.is_empty(), &requests.0);
    army.each_awake(|mut soldier| {
        if edited {
            let under_wall = field.walls.is_solid_at(soldier.body.position);
            soldier.pilot.due_tick =
                soldier.pilot.due_tick.min(now + if under_wall { 0 } else { soldier.id.0 / 16 % 12 });
        }
        if soldier.pilot.due_tick <= now {
            let order = &orders[soldier.duty.order];
            let wait = Navigator { field: &field, order, outbox }.steer(&mut soldier);
            soldier.pilot.due_tick = now + wait;
        }
    });
    let mut new_hubs = 0;
    for request in requests.0.drain() {
        match request {
            Request::Way { order, field, from } => {
                if let Some(search) = orders[order].fields.get_mut(&field) {
                    search.want(from.into());
                }
            }
            Request::OtherSpots(order) => orders[order].request(Rework::Spots),
            Request::Hub { order, unit } => {
                let Some(soldier) = army.get(unit).filter(|_| new_hubs < MAX_NEW_HUBS_PER_TICK) else { continue };
                let (spot, radius) = (soldier.duty.place.spot, soldier.unit.radius);
                if let (None, Some(hub)) = (find_hub(&field, &orders[order], spot, radius), field.node_of(spot, radius))
                {
                    let footprint = Footprint::of_radius(radius);
                    let mut search = FlowField::new(&field.map, footprint, hub, 0.0);
                    if let Some(node) = field.node_of(soldier.body.position, radius) {
                        search.want(node);
                    }
                    orders[order].fields.insert((footprint, hub.into()), search);
                    new_hubs += 1;
                }
            }
        }
    }
}

fn sees(field: &Battlefield, from: Vec2, spot: Vec2, radius: f32) -> bool {
    let within_reach = from.distance_squared(spot) < (ARMS_LENGTH + radius).powi(2);
    let grid = if within_reach { &field.walls } else { field.map.grid() };
    grid.is_clear(from, spot, Footprint::sight_radius(radius))
}

/// The nearest of an order's hubs from which a unit could walk straight to `spot`.
fn find_hub(field: &Battlefield, order: &Order, spot: Vec2, radius: f32) -> Option<IVec2> {
    let (footprint, own) = (Footprint::of_radius(radius), field.node_of(spot, radius)?);
    let hubs = order.fields.range((footprint, (own - HUB_REACH).into())..=(footprint, (own + HUB_REACH).into()));
    let near = hubs.map(|(_, search)| search.hub()).filter(|hub| hub.distance_squared(own) <= HUB_REACH * HUB_REACH);
    let serves = |&hub: &IVec2| {
        hub == own
            || field.map.regions(footprint).connects(hub, own) && sees(field, footprint.centre(hub), spot, radius)
    };
    near.filter(serves).min_by_key(|hub| hub.distance_squared(own))
}

struct Navigator<'a> {
    field: &'a Battlefield,
    order: &'a Order,
    outbox: &'a Outbox<Request>,
}

impl Navigator<'_> {
    /// Chooses a leg and a waypoint, and returns how many ticks they will last.
    fn steer(&self, soldier: &mut Soldier) -> u32 {
        let (position, radius, walls) = (soldier.body.position, soldier.unit.radius, &self.field.walls);
        if walls.is_solid_at(position) {
            let exit = walls.nearest_cell(position, MAX_ESCAPE_CELLS, |cell| !walls.is_solid(cell));
            let threshold = |cell: IVec2| position.clamp(cell.as_vec2() + 0.4, cell.as_vec2() + 0.6);
            (soldier.pilot.leg, soldier.pilot.waypoint) =
                (Leg::Escape, exit.map_or(soldier.duty.place.spot, threshold));
            return exit.map_or(300, |exit| 2 + position.distance(exit.as_vec2()) as u32);
        }
        if let Task::Drive(direction) = self.order.task {
            (soldier.pilot.leg, soldier.pilot.waypoint) =
                (Leg::Field, position + direction.clamp_length_max(1.0) * 100.0);
            return 1;
        }
        if !soldier.pilot.on_last_leg
            && self.order.march.as_ref().is_some_and(|march| march.guide(soldier, self.order, self.field))
        {
            return LANE_TICKS;
        }
        let (spot, was_in_lane) = (soldier.duty.place.spot, soldier.pilot.leg == Leg::Lanes);
        let target = if position.distance_squared(spot) < 0.01 || sees(self.field, position, spot, radius) {
            soldier.pilot.leg = Leg::Direct;
            spot
        } else if let Some(waypoint) = self.read_field(soldier) {
            (soldier.pilot.leg, soldier.pilot.waypoint) = (Leg::Field, waypoint);
            waypoint
        } else {
            // Until the search gets here, the last waypoint or the place itself is the best guess.
            if soldier.pilot.leg == Leg::Escape || position.distance_squared(soldier.pilot.waypoint) < 1.0 {
                soldier.pilot.leg = Leg::Direct;
            }
            return 2 + soldier.id.0 / 16 % (1 + self.order.members.len() as u32 / 1000).min(12);
        };
        let walk_ticks = (position.distance(target) / soldier.unit.speed * TICKS_PER_SECOND as f32) as u32;
        let is_behind = |course: Vec2| course.dot(target - position) < 0.0;
        if is_behind(soldier.body.velocity) && is_behind(soldier.steer.preferred) {
            soldier.pilot.turned_off_lane = soldier.pilot.turned_off_lane.saturating_add(was_in_lane.into());
            // Between two equal routes, a unit that looked again before it had turned round would dither for ever.
            if soldier.pilot.leg == Leg::Field && soldier.steer.stuck_ticks > DITHERING_TICKS {
                return ABOUT_TURN_TICKS + walk_ticks.min(ABOUT_TURN_TICKS);
            }
        }
        let longest = if walls.free_distance(position) < 2.0 + radius { 10 } else { 24 + soldier.id.0 / 16 % 12 };
        (walk_ticks / 2).clamp(if soldier.pilot.leg == Leg::Direct { 10 } else { 3 }, longest)
    }

    fn read_field(&self, soldier: &mut Soldier) -> Option<Vec2> {
        let (position, spot, radius, order) =
            (soldier.body.position, soldier.duty.place.spot, soldier.unit.radius, soldier.duty.order);
        let (footprint, node) = (Footprint::of_radius(radius), self.field.node_of(position, radius)?);
        let regions = self.field.map.regions(footprint);
        if !self.field.node_of(spot, radius).is_some_and(|goal| regions.connects(node, goal)) {
            if soldier.steer.stuck_ticks < 10 || soldier.steer.stuck_ticks % 60 < 15 {
                self.outbox.push(Request::OtherSpots(order));
            }
            return None;
        }
        let march = self.order.march.as_ref();
        soldier.pilot.on_last_leg |= march.is_none_or(|march| march.is_near_goal(position));
        let main = march.map(|march| march.key).filter(|key| !soldier.pilot.on_last_leg && key.0 == footprint);
        let own = || {
            // Standing at the hub without seeing its place means that a wall has risen in between.
            let usable = |hub: &IVec2| regions.connects(node, *hub) && hub.distance_squared(node) > 2;
            let known = soldier
                .pilot
                .hub
                .filter(|hub| usable(hub) && self.order.fields.contains_key(&(footprint, hub.to_array())));
            soldier.pilot.hub = known.or_else(|| find_hub(self.field, self.order, spot, radius));
            soldier.pilot.hub.map(|hub| (footprint, hub.to_array()))
        };
        let key = main.filter(|key| regions.connects(node, key.1.into())).or_else(own);
        let Some((key, search)) = key.and_then(|key| self.order.fields.get_key_value(&key)) else {
            self.outbox.push(Request::Hub { order, unit: soldier.id });
            return None;
        };
        if !search.knows(node) {
            self.outbox.push(Request::Way { order, field: *key, from: node.into() });
        }
        search.waypoint(&self.field.map, node, position, radius)
    }
}
