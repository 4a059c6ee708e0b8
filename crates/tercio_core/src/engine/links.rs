//! Links coming and going, and units stepping on and off them. The paths stage decides who takes which.

use glam::Vec2;

use super::Engine;
use super::movement::may_yield;
use super::state::{Event, Link, LinkNews, MAX_LINKS, OpenLink, Restraint, Ride, State, UnitId, UnitView};
use super::time::{TICKS_PER_SECOND, ticks_in};
use crate::error::{Result, ensure};
use crate::map::CellRect;
use crate::math;

/// A unit steps on from this many metres beyond its own edge.
const BOARDING_REACH: f32 = 0.7;
/// It looks for ground to step onto so many ticks before the end.
const LANDING_TICKS: u32 = TICKS_PER_SECOND / 3;
/// It looks at the end itself, and in so many rings round that. Units there stand this many radii apart.
const LANDING_RINGS: u32 = 2;
const LANDING_RADII: f32 = 2.1;
/// After waiting so long for room, it steps in among those who would make way for it.
const SQUEEZING_TICKS: u32 = TICKS_PER_SECOND / 2;
/// After waiting so long it turns back. If it then waits as long again, it steps in among anyone.
const PATIENCE_TICKS: u32 = 4 * TICKS_PER_SECOND;

impl State {
    /// The links, in the order in which they were added.
    pub fn links(&self) -> impl Iterator<Item = &Link> {
        self.map.links.iter().map(|open| &open.link)
    }

    /// A unit's way over the link that it is on.
    #[inline]
    pub fn ride_of(&self, unit: UnitId) -> Option<&Ride> {
        self.units.affected.rides.get(&unit)
    }

    /// The height of a unit that is shown at a point. On a link it goes evenly from that of one end to the other's.
    #[inline]
    pub fn height_of(&self, unit: UnitView, point: Vec2) -> f32 {
        let height_at = |point| self.map.terrain.height_for(unit.settings.class, point);
        if unit.condition.restraint != Restraint::Riding {
            return height_at(point);
        }
        self.ride_of(unit.id).map_or(0.0, |&Ride { from, to, .. }| {
            let share = ((point - from).dot(to - from) / from.distance_squared(to).max(1e-6)).clamp(0.0, 1.0);
            height_at(from) + (height_at(to) - height_at(from)) * share
        })
    }

    /// The free ground near the end of a unit's ride, from that end. `taken` has those who step off in the same tick.
    fn landing_for(&self, unit: UnitView, ride: &Ride, taken: &[(Vec2, f32)]) -> Option<Vec2> {
        let radius = unit.settings.radius;
        let pitch = LANDING_RADII * radius;
        let reach = pitch * LANDING_RINGS as f32 + radius + self.units.settings.greatest_radius();
        let level = self.map.level(unit.settings.class);
        let is_there = |other: &UnitView| {
            other.condition.restraint != Restraint::Riding && self.map.level(other.settings.class) == level
        };
        let near: Vec<UnitView> = self.within(ride.to, reach).filter_map(|id| self.unit(id)).filter(is_there).collect();
        let squeezes = ride.ticks_waited() > SQUEEZING_TICKS;
        let must_land = ride.has_turned_back && ride.ticks_waited() > PATIENCE_TICKS;
        let walls = self.map.view(unit.settings).walls;
        // The metres that it would reach into others there, if it may step there at all.
        let depth_at = |point: Vec2| {
            let depth = |centre: Vec2, other_radius: f32| (radius + other_radius - centre.distance(point)).max(0.0);
            let mut deepest = taken.iter().map(|&(centre, other)| depth(centre, other)).fold(0.0, f32::max);
            if deepest > 0.0 || point != ride.to && !walls.is_clear(ride.to, point, radius) {
                return None;
            }
            for other in &near {
                let depth = depth(other.body.position, other.settings.radius);
                let makes_way = may_yield(self, other.row) && !self.map.are_enemies(unit.settings, other.settings);
                if depth > 0.0 && !(squeezes && makes_way || must_land) {
                    return None;
                }
                deepest = deepest.max(depth);
            }
            Some(deepest)
        };
        let onward = (ride.to - ride.from).normalize_or(Vec2::X);
        let ring = |ring: u32| {
            let turn = move |step: u32| math::rotation(std::f32::consts::TAU * step as f32 / (6 * ring) as f32);
            (0..6 * ring).map(move |step| turn(step).rotate(onward) * pitch * ring as f32)
        };
        let offsets = [ride.landing, Vec2::ZERO].into_iter().chain((1..=LANDING_RINGS).flat_map(ring));
        let offers = offsets.filter_map(|offset| Some((depth_at(ride.to + offset)?, offset)));
        offers.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, offset)| offset)
    }
}

impl Engine {
    pub(super) fn add_link(&mut self, link: Link) -> Result<()> {
        link.classes.iter().flatten().try_for_each(|&class| self.state.map.terrain.check_class(class))?;
        for (key, end) in [("from", link.from), ("to", link.to)] {
            ensure!(!self.is_off_map(end), "the link `{}` has its `{key}` off the map", link.name);
        }
        let others = self.state.links().filter(|known| known.name != link.name).count();
        ensure!(others < MAX_LINKS, "the link `{}` is over the limit of 1,000", link.name);
        let free_tick = self.take_link(&link.name).map_or(0, |old| old.free_tick);
        self.note_link_edit(&link, true);
        self.state.map.links.push(OpenLink { link, free_tick });
        Ok(())
    }

    pub(super) fn take_link(&mut self, name: &str) -> Option<OpenLink> {
        let index = self.state.links().position(|link| link.name == name)?;
        let old = self.state.map.links.remove(index);
        self.note_link_edit(&old.link, false);
        // Hops name links by their places in the list.
        for slot in &mut self.state.units.passages {
            slot.take_if(|passage| passage.hop.is_some_and(|hop| usize::from(hop.link) == index));
            let later = slot.as_mut().and_then(|passage| passage.hop.as_mut());
            later.filter(|hop| usize::from(hop.link) > index).into_iter().for_each(|hop| hop.link -= 1);
        }
        Some(old)
    }

    fn note_link_edit(&mut self, link: &Link, opens: bool) {
        for end in [link.from, link.to] {
            let cell = self.state.map.clamp(end).as_ivec2();
            self.state.map.note_wall_edit(CellRect::of_cell(cell), opens);
        }
    }

    /// Takes a unit off the link that it is on, and leaves it where it is.
    pub(super) fn end_ride(&mut self, id: UnitId) -> Option<Ride> {
        let units = &mut self.state.units;
        let ride = units.affected.rides.remove(&id)?;
        units.take_in_effects(units.roster.row(id)?);
        self.events.push(Event::OnLink(id, ride.link.clone(), LinkNews::Left));
        Some(ride)
    }

    pub(super) fn serve_links(&mut self) {
        self.step_off();
        if !self.state.map.links.is_empty() {
            self.step_on();
        }
    }

    fn step_off(&mut self) {
        let state = &self.state;
        let mut taken = Vec::new();
        let mut landings = Vec::new();
        for (&id, ride) in &state.units.affected.rides {
            self.events.push(Event::OnLink(id, ride.link.clone(), LinkNews::Along(ride.progress())));
            let Some(unit) = state.unit(id).filter(|_| ride.ticks_done + LANDING_TICKS >= ride.ticks) else { continue };
            let Some(landing) = state.landing_for(unit, ride, &taken) else { continue };
            taken.push((ride.to + landing, unit.settings.radius));
            landings.push((id, unit.row, landing));
        }
        let mut landed = Vec::new();
        for (id, row, landing) in landings {
            let Some(ride) = self.state.units.affected.rides.get_mut(&id) else { continue };
            ride.landing = landing;
            if ride.ticks_done >= ride.ticks.max(1) {
                let ground = ride.to + landing;
                self.state.units.drop_at(row, ground, &mut self.state.map);
                self.end_ride(id);
                landed.push(id);
            }
        }
        let is_out_of_patience = |ride: &&mut Ride| !ride.has_turned_back && ride.ticks_waited() > PATIENCE_TICKS;
        self.state.units.affected.rides.values_mut().filter(is_out_of_patience).for_each(Ride::turn_back);
        self.leave_idlers(&landed);
    }

    /// Whoever has been ready for longest goes first, from either end.
    fn step_on(&mut self) {
        let State { units, map, orders, tick, .. } = &mut self.state;
        let mut ready = Vec::new();
        for (row, passage) in units.passages.iter_mut().enumerate() {
            let Some((hop, passage)) = passage.as_deref_mut().and_then(|passage| Some((passage.hop?, passage))) else {
                continue;
            };
            let settings = &units.settings[row];
            let position = units.bodies[row].position;
            let is_ready = position.distance(hop.entry) < settings.radius + BOARDING_REACH * settings.scale()
                && passage.serial == orders[units.assignments[row].order].serial
                && !units.conditions[row].is_restrained()
                && map.view(settings).walls.is_clear(position, hop.entry, 0.0);
            passage.ready_tick = is_ready.then(|| passage.ready_tick.unwrap_or(*tick));
            ready.extend(passage.ready_tick.map(|since| (since, units.roster.id(row), row, hop)));
        }
        ready.sort_unstable_by_key(|&(since, id, ..)| (since, id));
        let waiting = units.affected.rides.values().filter(|ride| ride.ticks_done >= ride.ticks.max(1));
        let blocked_exits: Vec<Vec2> = waiting.map(|ride| ride.to).collect();
        for (_, id, row, hop) in ready {
            let OpenLink { link, free_tick } = &mut map.links[usize::from(hop.link)];
            if *free_tick > *tick || blocked_exits.contains(&hop.exit) {
                continue;
            }
            *free_tick = tick.saturating_add(ticks_in(link.every.into()));
            let ticks = ticks_in(link.seconds.into());
            let ride = Ride {
                link: link.name.clone(),
                from: hop.entry,
                to: hop.exit,
                ticks,
                ticks_done: 0,
                landing: Vec2::ZERO,
                has_turned_back: false,
            };
            units.affected.rides.insert(id, ride);
            units.take_in_effects(row);
            units.set_out_afresh(row);
            self.events.push(Event::OnLink(id, link.name.clone(), LinkNews::Entered));
        }
    }
}
