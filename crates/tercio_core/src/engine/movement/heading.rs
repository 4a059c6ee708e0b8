//! Which way walkers look.

use glam::Vec2;

use crate::engine::state::{Body, Steering};
use crate::math;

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
    let least_speed = if steering.settled { IDLE_TURNING_SPEED } else { math::lesser(TURNING_SPEED, top_speed) };
    (course.length_squared() > least_speed * least_speed).then_some(course)
}

/// So many turns are made together.
const RUN: usize = 64;

/// Turns that are put off until the compiler can make several at once.
pub(super) struct Turns {
    count: usize,
    bodies: [u32; RUN],
    headings: [Vec2; RUN],
    /// The way that each turns to.
    aims: [Vec2; RUN],
}

impl Turns {
    pub fn new() -> Self {
        Self { count: 0, bodies: [0; RUN], headings: [Vec2::X; RUN], aims: [Vec2::X; RUN] }
    }

    /// Has one of the `bodies` turn, by [`Turns::make`] at the latest.
    #[inline]
    pub fn add(&mut self, bodies: &mut [Body], body: usize, towards: Vec2) {
        if self.count >= RUN {
            self.make(bodies);
        }
        self.bodies[self.count] = body as u32;
        self.headings[self.count] = bodies[body].heading;
        self.aims[self.count] = towards;
        self.count += 1;
    }

    #[inline(never)]
    pub fn make(&mut self, bodies: &mut [Body]) {
        for (heading, &towards) in self.headings[..self.count].iter_mut().zip(&self.aims) {
            *heading = turned(*heading, towards);
        }
        for (&body, &heading) in self.bodies[..self.count].iter().zip(&self.headings) {
            bodies[body as usize].heading = heading;
        }
        self.count = 0;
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
