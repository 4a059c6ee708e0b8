//! One vehicle, as its driver knows it.

use std::f32::consts::TAU;

use glam::Vec2;

use crate::crowd::Crowd;
use crate::engine::movement::agent::{is_following, may_yield};
use crate::engine::paths::route_ahead;
use crate::engine::state::{Body, Driver, PathKind, State, UnitId, UnitView};
use crate::map::Grid;
use crate::path::driving::{Chassis, Pose};

/// A driver looks ahead once in this many ticks.
pub(super) const LOOK_TICKS: u32 = 3;
/// A path reaches so many seconds ahead, so many turning radii, or so many of the vehicle's own, whichever is furthest.
const HORIZON_SECONDS: f32 = 2.5;
const HORIZON_TURNING_RADII: f32 = 3.0;
const HORIZON_RADII: f32 = 8.0;
/// Speed alone takes it no further than this, or a search would overlook thin walls.
const MAX_HORIZON_METRES: f32 = 16.0;
/// The points that stand for a path are this many radii apart.
const POINT_RADII: f32 = 0.6;
/// A unit stands below this many metres a second.
const STANDING_SPEED: f32 = 0.1;

#[derive(Clone, Copy)]
pub(super) struct Vehicle<'a> {
    pub state: &'a State,
    pub unit: UnitView<'a>,
    pub driver: &'a Driver,
    pub chassis: Chassis,
}

impl<'a> Vehicle<'a> {
    /// `None` for a walker, and for a vehicle that sleeps.
    pub fn in_row(state: &'a State, row: usize) -> Option<Self> {
        let driver = state.units.drivers[row].as_deref()?;
        let unit = state.units.view(row);
        let settings = unit.settings;
        let speed = state.map.top_speed(settings, *unit.condition, unit.body.position).max(STANDING_SPEED);
        let unlimited = || (speed / settings.turning_radius).max(TAU);
        let chassis = Chassis {
            radius: settings.radius,
            speed,
            turning_radius: settings.turning_radius,
            turn_rate: if settings.turn_rate > 0.0 { settings.turn_rate.to_radians() } else { unlimited() },
            reverses: !state.map.flies(settings.class),
        };
        Some(Self { state, unit, driver, chassis })
    }

    pub fn pose(&self) -> Pose {
        Pose { position: self.unit.body.position, heading: self.unit.body.heading }
    }

    /// Metres a second along its heading, so negative in reverse.
    pub fn speed(&self) -> f32 {
        self.unit.body.velocity.dot(self.unit.body.heading)
    }

    pub fn walls(&self) -> &'a Grid {
        self.state.map.view(self.unit.settings).walls
    }

    /// How many metres of its way it plans at a time.
    pub fn horizon(&self) -> f32 {
        let Chassis { radius, speed, turning_radius, .. } = self.chassis;
        let by_speed = (HORIZON_SECONDS * speed).min(MAX_HORIZON_METRES * self.unit.settings.scale());
        by_speed.max(HORIZON_TURNING_RADII * turning_radius).max(HORIZON_RADII * radius)
    }

    /// Points of the next metres of its path, from where it is, each with the metres to it.
    pub fn points_ahead(&self, length: f32) -> Vec<(Vec2, f32)> {
        let pose = self.pose();
        let steps = pose.along(&self.driver.path, POINT_RADII * self.chassis.radius);
        let points = steps.scan(0.0, |total, (point, metres)| {
            *total += metres;
            Some((point, *total))
        });
        [(pose.position, 0.0)].into_iter().chain(points.take_while(|&(_, metres)| metres <= length)).collect()
    }

    /// Whether it can push another unit aside.
    pub fn can_push(&self, other: UnitView) -> bool {
        may_yield(self.state, other.row)
            && !self.state.map.are_enemies(other.settings, self.unit.settings)
            && !is_following(self.state, self.unit, other)
    }

    /// By number, the accepted units within some metres that it cannot push aside, or that it makes way for.
    pub fn firm_units_within(
        &self,
        crowd: &Crowd,
        metres: f32,
        accept: impl Fn(UnitView) -> bool,
    ) -> Vec<UnitView<'a>> {
        let position = self.unit.body.position;
        let yields_to = self.driver.yielding.map(|yielding| yielding.to);
        let is_firm =
            |other: UnitView| other.settings.is_vehicle() || !self.can_push(other) || yields_to == Some(other.id);
        let mut found = Vec::new();
        crowd.each_near(position, metres, |id| {
            let Some(row) = self.state.units.roster.row(UnitId(id)) else { return };
            if row != self.unit.row
                && self.state.units.bodies[row].position.distance_squared(position) < metres * metres
            {
                let other = self.state.units.view(row);
                found.extend((is_firm(other) && accept(other)).then_some(other));
            }
        });
        found.sort_unstable_by_key(|other| other.id);
        found.dedup_by_key(|other| other.id);
        found
    }
}

pub(super) fn stands(unit: UnitView) -> bool {
    unit.body.velocity.length_squared() < STANDING_SPEED * STANDING_SPEED
}

/// The line of the next metres that a walker or a vehicle means to cover, from where it is.
pub(in crate::engine::movement) fn way_ahead(state: &State, row: usize, length: f32) -> Vec<Vec2> {
    match Vehicle::in_row(state, row) {
        Some(vehicle) => vehicle.points_ahead(length).into_iter().map(|(point, _)| point).collect(),
        None => route_ahead(state, row, length),
    }
}

/// Whether a vehicle could take another place without breaking off a manoeuvre, or needing one.
pub(in crate::engine::movement) fn can_drive_to(state: &State, unit: UnitView, spot: Vec2) -> bool {
    let is_busy = |driver: &Driver| {
        driver.kind == PathKind::Whole && !driver.path.is_empty()
            || driver.is_manoeuvring()
            || driver.yielding.is_some()
    };
    let Body { position, heading, .. } = *unit.body;
    let turning_radius = unit.settings.turning_radius;
    let is_outside = |side: f32| spot.distance(position + heading.perp() * side * turning_radius) >= turning_radius;
    let is_behind_flyer = state.map.flies(unit.settings.class) && heading.dot(spot - position) < 0.0;
    is_outside(1.0)
        && is_outside(-1.0)
        && !is_behind_flyer
        && !state.units.drivers[unit.row].as_deref().is_some_and(is_busy)
}
