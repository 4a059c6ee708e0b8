//! A formation on the road: one route for all, with a lane and a station along it for each.
//!
//! No leader has to be waited for. Each unit compares its own progress with the mean, and hurries or hangs back.

use bevy::prelude::*;

use super::{FieldKey, Leg};
use crate::map::Footprint;
use crate::math;
use crate::path::{FlowField, Lanes};
use crate::sim::orders::{Order, Orders, Place, Refinement};
use crate::sim::{Army, Battlefield, Clock, Soldier, SoldierRef};

/// A formation that reaches further than this from its centre flows over the map instead of keeping to one road.
const MAX_EXTENT: f32 = 45.0;
/// A move this much longer than the formation's extent is a march. A shorter one only re-forms.
const LEAST_MARCH: f32 = 6.0;
const LOOK_AHEAD: f32 = 3.0;
/// The share of the pace gained for each metre that a unit lags, and the limits of the result.
const CATCH_UP: f32 = 0.2;
const PACE_SHARES: (f32, f32) = (0.6, 1.5);
/// A new route must cost less than this share of the old one, less some metres, so that nobody flips between two.
const SWITCH_SHARE: f32 = 0.9;
const SWITCH_METRES: f32 = 6.0;
/// A straight line that crosses no more crowd than this many metres' worth needs no search.
const NEGLIGIBLE_TOLL: f32 = 8.0;
const MAX_ROUTES_PER_TICK: usize = 4;
/// A unit that walks this much more than the formation's extent without getting further has lost the road.
const LOST_METRES: f32 = 10.0;
/// So has one that has been turned back from its lane more often than this.
const MAX_TURNS_OFF_LANE: u8 = 2;
/// The share of its pace that a formation keeps among bystanders, which gives them time to step aside.
const CROWD_PACE: f32 = 0.5;
/// How far short of a gate the first rank waits its turn.
const WAITING_ROOM: f32 = 5.0;
const MAX_HANG_BACK: f32 = 1.5;
const MUSTER_TICKS: u32 = 4;

#[derive(Debug)]
pub(crate) struct March {
    /// The search that leads to the middle of the formation's ground.
    pub key: FieldKey,
    centre: Vec2,
    extent: f32,
    /// Whether it is compact enough for lanes. Otherwise it only has the shared search.
    in_step: bool,
    pub lanes: Option<Lanes>,
    /// Turns an offset from `centre` into march coordinates.
    to_march: Vec2,
    /// How far along the lanes the formation's centre is, and its first and last units.
    along: f32,
    pub head: f32,
    pub tail: f32,
    /// How far along the lanes a gate is that another order has the right to use first.
    pub waits_at: Option<f32>,
    pub waited_seconds: u32,
    pub wants_route: bool,
}

impl March {
    /// `None` unless the order is a formation with some way to go.
    pub fn plan(
        order: &mut Order,
        positions: &[Vec2],
        radii: &[f32],
        places: &[Place],
        field: &Battlefield,
    ) -> Option<Self> {
        let centre = order.plan()?.to;
        let extent = places.iter().map(|place| place.ideal.distance_squared(centre)).fold(0.0, f32::max).sqrt();
        let (start, footprint) =
            (math::centroid(positions.iter().copied()), Footprint::of_radius(order.greatest_radius));
        let largest = places.iter().zip(radii).filter(|(_, radius)| Footprint::of_radius(**radius) == footprint);
        let goal = nearest(
            largest.map(|(place, _)| place.spot),
            math::centroid(places.iter().map(|place| place.spot)).move_towards(start, 1.0),
        )?;
        let key = (footprint, field.node_of(goal, order.greatest_radius)?.to_array());
        order.fields.retain(|kept, _| *kept == key);
        order.fields.entry(key).or_insert_with(|| FlowField::new(&field.map, footprint, key.1.into(), extent));
        let gathered = positions.iter().filter(|position| position.distance(start) < 2.0 * extent + 12.0).count();
        let in_step =
            extent <= MAX_EXTENT && gathered * 10 >= positions.len() * 7 && goal.distance(centre) < extent + 8.0;
        Some(Self {
            key,
            centre,
            extent,
            in_step,
            lanes: None,
            to_march: Vec2::X,
            along: 0.0,
            head: 0.0,
            tail: 0.0,
            waits_at: None,
            waited_seconds: 0,
            wants_route: in_step,
        })
    }

    pub fn is_near_goal(&self, position: Vec2) -> bool {
        position.distance(self.centre) < self.extent + 4.0
    }

    /// The march coordinates of a place, relative to the formation's centre.
    pub fn station(&self, place: &Place) -> Vec2 {
        self.to_march.rotate(place.ideal - self.centre)
    }

    /// Gives a unit a waypoint on its lane, unless it should find its own way.
    pub(super) fn guide(&self, soldier: &mut Soldier, order: &Order, field: &Battlefield) -> bool {
        let Some(lanes) = &self.lanes else { return false };
        let (position, station, grid) = (soldier.body.position, self.station(&soldier.duty.place), field.map.grid());
        let (here, radius) =
            (lanes.locate(position, soldier.pilot.march.x), Footprint::sight_radius(soldier.unit.radius));
        soldier.pilot.march = here;
        let remaining = lanes.length() + station.x.min(0.0) - here.x;
        let at_the_end =
            remaining < LOOK_AHEAD + 1.0 && position.distance(lanes.centre(here.x)) < 2.0 * self.extent + 4.0;
        let may_break_off = remaining < 0.6 * self.extent + LEAST_MARCH && !lanes.is_narrowed(here.x);
        let lost = soldier.pilot.note_progress(position, here.x) > LOST_METRES + self.extent
            || soldier.pilot.turned_off_lane > MAX_TURNS_OFF_LANE
            || soldier.pilot.aim_along > lanes.length() + self.extent;
        if lost || at_the_end || may_break_off && grid.is_clear(position, soldier.duty.place.spot, soldier.unit.radius)
        {
            soldier.pilot.on_last_leg = true;
            return false;
        }
        // A unit far from its lane closes on it at a slant, instead of crossing the formation's front.
        let ahead = LOOK_AHEAD
            + soldier.unit.radius
            + (0.7 * (here.y - station.y).abs()).min(if lanes.is_narrowed(here.x) { 0.0 } else { 12.0 });
        let wrong_side = lanes.is_wrong_side(here) && lanes.is_narrowed(here.x);
        let along = here.x + if wrong_side { 1.0 } else { ahead.min(remaining) };
        // Inside a bend a unit can reach its aim without seeming to get any further, so the aim moves on by itself.
        let reached = soldier.pilot.leg == Leg::Lanes && position.distance(soldier.pilot.waypoint) < 1.5;
        let pressing_on =
            if wrong_side { along } else { (soldier.pilot.aim_along + if reached { 1.5 } else { 0.0 }).max(along) };
        let aims = [(pressing_on, station.y), (along, station.y), (here.x + 1.5, station.y), (along, here.y)];
        let aims = aims.into_iter().map(|aim| (aim.0, lanes.point(aim.into()))).chain([(along, lanes.centre(along))]);
        let usable = |(_, aim): &(f32, Vec2)| {
            position.distance(*aim) < 3.0 * self.extent + 20.0 && grid.is_clear(position, *aim, radius)
        };
        let Some((aim_along, waypoint)) = aims.skip(usize::from(pressing_on == along)).find(usable) else {
            return false;
        };
        soldier.pilot.aim_along = aim_along;
        let lag = self.along + station.x - here.x;
        // Hanging back in a gate would hold up everyone behind.
        let slowest = if lanes.is_narrowed(here.x) { 1.0 } else { PACE_SHARES.0 };
        let mut share = (1.0 + CATCH_UP * (lag - lag.clamp(-0.3, 0.0))).clamp(slowest, PACE_SHARES.1);
        if lanes.is_crowded(here.x + LOOK_AHEAD) {
            share = CROWD_PACE;
        }
        if let Some(gate) = self.waits_at.filter(|&gate| here.x < gate - 1.5) {
            share = share.min(0.5 * (gate - WAITING_ROOM - (0.7 * self.extent - station.x).max(0.0) - here.x).max(0.0));
            soldier.steer.stuck_ticks = 0;
        }
        (soldier.pilot.leg, soldier.pilot.waypoint, soldier.pilot.lane_speed) =
            (Leg::Lanes, waypoint, order.pace * share);
        true
    }
}

fn nearest(points: impl Iterator<Item = Vec2>, to: Vec2) -> Option<Vec2> {
    points.min_by(|a, b| a.distance_squared(to).total_cmp(&b.distance_squared(to)))
}

pub(super) fn lead_marches(clock: Res<Clock>, field: Res<Battlefield>, mut army: Army, mut orders: ResMut<Orders>) {
    let mut routes = 0;
    for (_, order) in orders.iter_mut().filter(|(_, order)| order.march.as_ref().is_some_and(|march| march.in_step)) {
        let Some(mut march) = order.march.take() else { continue };
        if !field.edits.is_empty() {
            march.wants_route = true;
            march.lanes.take_if(|lanes| !lanes.is_open(field.map.grid(), march.tail));
        }
        if march.wants_route
            && routes < MAX_ROUTES_PER_TICK
            && let Some(corners) = find_route(&mut march, order, &army, &field)
        {
            routes += 1;
            take_route(&mut march, order, &corners, &mut army, &field);
        }
        if march.lanes.is_some() && clock.is_turn_of(0, MUSTER_TICKS) {
            muster(&mut march, order, &mut army, &clock);
        }
        order.march = Some(march);
    }
}

/// Measures the formation's progress, at one moment for all so that their lags compare.
fn muster(march: &mut March, order: &Order, army: &mut Army, clock: &Clock) {
    let Some(lanes) = &march.lanes else { return };
    let (mut sum, mut count, mut last, mut head, mut tail) = (0.0, 0, f32::MAX, 0.0, lanes.length());
    for &id in &order.members {
        if let Some(soldier) =
            army.get_mut(id).filter(|soldier| !soldier.pilot.on_last_leg && soldier.pilot.leg == Leg::Lanes)
        {
            let along = lanes.locate(soldier.body.position, soldier.pilot.march.x).x;
            let progress = along - march.station(&soldier.duty.place).x;
            (sum, count, last) = (sum + progress, count + 1, last.min(progress));
            (head, tail) = (along.max(head), along.min(tail));
            soldier.pilot.due_tick = clock.tick();
        }
    }
    if count > 0 {
        // Stragglers cannot outrun the pace, so the rest measure themselves from a little behind the mean.
        let mean = sum / count as f32;
        (march.along, march.head, march.tail) = (mean - (0.6 * (mean - last)).min(MAX_HANG_BACK), head, tail);
    } else if army.each(&order.members).all(|soldier| soldier.pilot.on_last_leg) {
        march.lanes = None;
    }
}

/// The corners of a better route than the present one, once the search can tell.
fn find_route(march: &mut March, order: &mut Order, army: &Army, field: &Battlefield) -> Option<Vec<Vec2>> {
    let (grid, radius, search) = (field.map.grid(), order.greatest_radius, order.fields.get_mut(&march.key)?);
    let marching = army
        .each(&order.members)
        .filter(|soldier| !soldier.pilot.on_last_leg || !march.is_near_goal(soldier.body.position));
    let middle = math::centroid(marching.clone().map(|soldier| soldier.body.position));
    let from_middle = |soldier: &SoldierRef| soldier.body.position.distance_squared(middle);
    let lead = marching.min_by(|a, b| from_middle(a).total_cmp(&from_middle(b)));
    march.wants_route = false;
    let lead = lead?;
    let start = if grid.is_clear(lead.body.position, middle, radius) { middle } else { lead.body.position };
    let hub = march.key.0.centre(search.hub());
    let end = if grid.is_clear(hub, march.centre, radius) { march.centre } else { hub };
    let corners = if grid.is_clear(start, end, radius + 0.1) && search.congestion().along(start, end) < NEGLIGIBLE_TOLL
    {
        vec![start, end]
    } else {
        let node =
            field.node_of(start, radius).filter(|&node| field.map.regions(march.key.0).connects(node, search.hub()))?;
        if !search.knows(node) {
            search.want(node);
            march.wants_route = true;
            return None;
        }
        let mut corners = search.route(&field.map, node, radius).filter(|corners| corners.len() > 1)?;
        let last = corners.len() - 1;
        for (index, beside, exact) in [(0, 1, start), (last, last - 1, end)] {
            if grid.is_clear(corners[beside], exact, radius) {
                corners[index] = exact;
            }
        }
        corners
    };
    let length: f32 = corners.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
    let cost = length + corners.windows(2).map(|leg| search.congestion().along(leg[0], leg[1])).sum::<f32>();
    let better = march.lanes.as_ref().is_none_or(|lanes| {
        cost < SWITCH_SHARE * lanes.cost(search.congestion(), lanes.locate(start, lead.pilot.march.x).x) - SWITCH_METRES
    });
    (better && length > 0.6 * march.extent + LEAST_MARCH).then_some(corners)
}

fn take_route(march: &mut March, order: &mut Order, corners: &[Vec2], army: &mut Army, field: &Battlefield) {
    let last_leg = (corners[corners.len() - 1] - corners[corners.len() - 2]).normalize_or(Vec2::X);
    // On a straight road the formation slides as it is. On a winding one it wheels, squared to the road.
    let facing = order.facing.unwrap_or(last_leg);
    let squared = [facing, facing.perp(), -facing, -facing.perp()].into_iter();
    let forward = if corners.len() == 2 { last_leg } else { nearest(squared, last_leg).unwrap_or(last_leg) };
    march.to_march = math::rotation_between(forward, Vec2::X);
    let half_width =
        army.each(&order.members).map(|soldier| march.station(&soldier.duty.place).y.abs()).fold(0.0, f32::max);
    let lanes = Lanes::new(field.map.grid(), corners, half_width, order.greatest_radius);
    let first_leg = math::rotation_between((corners[1] - corners[0]).normalize_or(Vec2::X), Vec2::X);
    let (mut places, mut from) = (Vec::new(), Vec::new());
    for &id in &order.members {
        let Some(soldier) = army.get_mut(id) else { continue };
        let position = soldier.body.position;
        let joins_at = (0..lanes.length() as usize).step_by(3).map(|along| along as f32).min_by(|&a, &b| {
            lanes.centre(a).distance_squared(position).total_cmp(&lanes.centre(b).distance_squared(position))
        });
        let joins_at = joins_at.filter(|&along| field.map.grid().is_clear(position, lanes.centre(along), 0.1));
        soldier.pilot.march = lanes.locate(position, joins_at.unwrap_or(0.0));
        soldier.pilot.on_last_leg &= march.is_near_goal(position) && soldier.pilot.leg == Leg::Direct;
        soldier.pilot.begin_road(position);
        places.push(soldier.duty.place);
        from.push(first_leg.rotate(position - corners[0]));
    }
    let alike =
        army.each(&order.members).all(|s| Footprint::of_radius(s.unit.radius) == march.key.0 && !s.pilot.on_last_leg);
    if corners.len() > 2 && alike && !order.is_cut_off() {
        let stations = places.iter().map(|place| march.station(place)).collect();
        order.refinements = vec![Refinement::new(order.members.clone(), places, from, stations)];
    }
    (march.lanes, march.along, march.head, march.tail, march.waits_at) = (Some(lanes), 0.0, 0.0, 0.0, None);
}
