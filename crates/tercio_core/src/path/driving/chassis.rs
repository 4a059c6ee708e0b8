//! What a vehicle can do, and what that costs it.

use std::f32::consts::PI;

use super::Stretch;

/// The share of its speed that a vehicle makes in reverse.
const REVERSE_SHARE: f32 = 0.5;
/// Metres a second squared, unless it needs more to reach its top speed in a second.
const LEAST_ACCELERATION: f32 = 4.0;
/// It brakes so many times as hard as it accelerates.
const BRAKING_FACTOR: f32 = 2.5;
/// Stopping to change gear costs as much as driving for this many seconds.
const GEAR_CHANGE_SECONDS: f32 = 0.6;
/// Each radian that it steers through costs this many of its radii, so that it keeps straight where it can.
const STEERING_RADII: f32 = 0.5;
/// A flyer that has no room to circle hovers round. Each radian of that costs this many turning radii.
const HOVERING_RADII: f32 = 20.0;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Chassis {
    pub radius: f32,
    /// Metres a second.
    pub speed: f32,
    /// It is 0 for one that turns on the spot.
    pub turning_radius: f32,
    /// Radians a second.
    pub turn_rate: f32,
    pub reverses: bool,
}

impl Chassis {
    /// Metres a second squared.
    pub fn acceleration(&self) -> f32 {
        LEAST_ACCELERATION.max(self.speed)
    }

    /// Metres a second squared.
    pub fn braking(&self) -> f32 {
        BRAKING_FACTOR * self.acceleration()
    }

    pub fn braking_metres(&self, speed: f32) -> f32 {
        speed * speed / (2.0 * self.braking())
    }

    /// The most metres a second from which it can brake to a `speed` within some metres.
    pub fn speed_before(&self, speed: f32, metres: f32) -> f32 {
        (speed * speed + 2.0 * self.braking() * metres.max(0.0)).sqrt()
    }

    /// The radius of the tightest arc that it need not slow down for.
    pub fn cruising_radius(&self) -> f32 {
        self.turning_radius.max(self.speed / self.turn_rate)
    }

    /// The most metres a second that it makes on a stretch.
    pub fn speed_on(&self, stretch: Stretch) -> f32 {
        let in_gear = if stretch.metres < 0.0 { REVERSE_SHARE * self.speed } else { self.speed };
        if stretch.turn == 0.0 { in_gear } else { in_gear.min(self.turn_rate * (stretch.metres / stretch.turn).abs()) }
    }

    /// The metres of straight road that are as bad as a stretch, after one in some `gear`.
    pub(super) fn cost(&self, stretch: Stretch, gear: i8) -> f32 {
        if stretch.is_empty() {
            return 0.0;
        }
        let driving = stretch.metres.abs() / if stretch.metres < 0.0 { REVERSE_SHARE } else { 1.0 };
        let turning = stretch.turn.abs() * self.speed / self.turn_rate;
        let hovers = stretch.gear() == 0 && self.turning_radius > 0.0;
        let per_radian = if hovers { HOVERING_RADII * self.turning_radius } else { STEERING_RADII * self.radius };
        let changes_gear = gear != 0 && gear != stretch.gear();
        let stopping = if changes_gear { GEAR_CHANGE_SECONDS * self.speed } else { 0.0 };
        driving.max(turning) + stretch.turn.abs() * per_radian + stopping
    }

    /// About what it costs to be some radians off its way with some metres still to go.
    pub(super) fn cost_of_facing(&self, radians: f32, metres: f32) -> f32 {
        let share = radians.abs() / PI;
        let turning = 2.0 * (PI * self.cruising_radius() + GEAR_CHANGE_SECONDS * self.speed);
        let backing = metres * (1.0 / REVERSE_SHARE - 1.0);
        share * share * turning.min(backing)
    }
}
