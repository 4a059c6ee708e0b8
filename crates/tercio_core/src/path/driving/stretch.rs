//! Where a vehicle stands, and the pieces that its path is made of.

use std::f32::consts::TAU;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::math;

/// An arc of fewer radians than this is a line.
const LEAST_TURN: f32 = 1e-3;
/// A point this many metres inside a turning circle counts as on it.
const NEAR_MISS: f32 = 0.08;

/// A line, an arc, or a turn on the spot.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stretch {
    /// They are negative in reverse.
    pub metres: f32,
    /// The radians by which the heading turns to the right.
    pub turn: f32,
}

impl Stretch {
    pub fn line(metres: f32) -> Self {
        Self { metres, turn: 0.0 }
    }

    pub fn scaled(self, share: f32) -> Self {
        Self { metres: self.metres * share, turn: self.turn * share }
    }

    /// It is 1 forward, −1 in reverse and 0 on the spot.
    pub fn gear(self) -> i8 {
        i8::from(self.metres > 0.0) - i8::from(self.metres < 0.0)
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }
}

/// A position, and the unit vector that a vehicle faces along there.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pose {
    pub position: Vec2,
    pub heading: Vec2,
}

impl Pose {
    const ORIGIN: Self = Self { position: Vec2::ZERO, heading: Vec2::X };

    pub fn after(self, Stretch { metres, turn }: Stretch) -> Self {
        if turn == 0.0 {
            return Self { position: self.position + self.heading * metres, ..self };
        }
        let half_turn = math::rotation(turn / 2.0);
        let chord = if turn.abs() < LEAST_TURN { metres } else { metres * half_turn.y / (turn / 2.0) };
        let midway = half_turn.rotate(self.heading);
        Self { position: self.position + midway * chord, heading: half_turn.rotate(midway).normalize() }
    }

    pub fn after_all(self, path: &[Stretch]) -> Self {
        path.iter().fold(self, |pose, &stretch| pose.after(stretch))
    }

    /// Points of a path at most `spacing` metres apart, each with its metres from the one before.
    pub fn along(self, path: &[Stretch], spacing: f32) -> impl Iterator<Item = (Vec2, f32)> {
        let starts =
            path.iter().scan(self, |pose, &stretch| Some((std::mem::replace(pose, pose.after(stretch)), stretch)));
        starts.flat_map(move |(mut pose, stretch)| {
            let steps = (stretch.metres.abs() / spacing).ceil();
            let step = Self::ORIGIN.after(stretch.scaled(1.0 / steps.max(1.0)));
            (0..steps as u32).map(move |_| {
                pose.position += pose.heading.rotate(step.position);
                pose.heading = pose.heading.rotate(step.heading);
                (pose.position, stretch.metres.abs() / steps)
            })
        })
    }

    /// The radians to the right by which it would turn to face along a direction.
    pub fn angle_to(self, direction: Vec2) -> f32 {
        let local = math::rotation_between(self.heading, direction);
        libm::atan2f(local.y, local.x)
    }

    /// An arc and then a line to a point, unless that is inside the arc's circle. `gear` is 1 or −1, and `side` is 1
    /// to turn the heading to the right.
    pub fn arc_and_line(self, to: Vec2, radius: f32, gear: f32, side: f32) -> Option<[Stretch; 2]> {
        let way = Self { heading: self.heading * gear, ..self };
        let from_centre = to - self.position - way.heading.perp() * (side * radius);
        if from_centre.length() < radius - NEAR_MISS {
            return None;
        }
        let tangent = (from_centre.length_squared() - radius * radius).max(0.0).sqrt();
        let angle = side * way.angle_to(Vec2::new(tangent, side * radius).rotate(from_centre));
        let angle = match () {
            () if angle < -LEAST_TURN => angle + TAU,
            () if angle < LEAST_TURN => 0.0,
            () => angle,
        };
        Some([Stretch { metres: gear * angle * radius, turn: side * angle }, Stretch::line(gear * tangent)])
    }
}
