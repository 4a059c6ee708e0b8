//! Which way walkers look.

use glam::Vec2;

use crate::engine::state::{Body, Steering};

/// The most that a heading turns in a tick, as a cosine and sine: about 400 degrees a second.
const TURN: Vec2 = Vec2::new(0.972_37, 0.233_445);
/// Below this many metres a second a unit shuffles without turning, and an idle one below the second.
const TURNING_SPEED: f32 = 0.5;
const IDLE_TURNING_SPEED: f32 = 1.5;
/// A jostled unit keeps looking where it wants to go: its preferred velocity counts this much.
const PREFERRED_WEIGHT: f32 = 0.5;

/// The way that a walker should look, unless it hardly moves.
#[inline]
pub(super) fn course(body: &Body, steering: &Steering, top_speed: f32) -> Option<Vec2> {
    let course = body.velocity + steering.preferred * PREFERRED_WEIGHT;
    let least_speed = if steering.settled { IDLE_TURNING_SPEED } else { TURNING_SPEED.min(top_speed) };
    (course.length_squared() > least_speed * least_speed).then_some(course)
}

/// Turns that are put off until the compiler can make several at once.
pub(super) struct Turns {
    bodies: Vec<u32>,
    /// The heading of each, and the way that it turns to.
    headings: Vec<[Vec2; 2]>,
}

impl Turns {
    pub fn with_capacity(count: usize) -> Self {
        Self { bodies: Vec::with_capacity(count), headings: Vec::with_capacity(count) }
    }

    #[inline]
    pub fn add(&mut self, body: usize, heading: Vec2, towards: Vec2) {
        self.bodies.push(body as u32);
        self.headings.push([heading, towards]);
    }

    pub fn make(self, bodies: &mut [Body]) {
        let headings: Vec<Vec2> = self.headings.iter().map(|&[heading, towards]| turned(heading, towards)).collect();
        for (body, heading) in self.bodies.into_iter().zip(headings) {
            bodies[body as usize].heading = heading;
        }
    }
}

#[inline]
fn turned(heading: Vec2, towards: Vec2) -> Vec2 {
    let along = heading.dot(towards);
    let near = along * along.abs() >= TURN.x * TURN.x * towards.length_squared();
    let step = Vec2::new(TURN.x, TURN.y.copysign(heading.perp_dot(towards))).rotate(heading);
    let turned = if near { towards } else { step };
    turned * (1.0 / turned.length())
}
