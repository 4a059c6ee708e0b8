//! The crowd stage: waking units go into the [`Crowd`] as agents, and come back moved and turned.

use bevy::prelude::*;

use super::orders::{Order, Orders};
use super::steering::{Lot, Rest};
use super::{Army, Battlefield, Body, Roster, SoldierRef, Stage, Task, Tick};
use crate::crowd::{Agent, Crowd, Neighbor};

/// The share of its wish that a wholly impatient unit forces on the crowd.
const MAX_INSISTENCE: f32 = 0.3;
/// Shoving mates who are going the same way only makes a door's queue tremble.
const QUEUEING_INSISTENCE: f32 = 0.04;
/// Mobilities. Each step of priority multiplies a unit's by the first; the others are for its state.
const PER_PRIORITY: f32 = 0.7;
const IDLE: f32 = 2.0;
const URGENT: f32 = 0.3;
const UNYIELDING: f32 = 1e-4;
const HOLDING: f32 = 1e-7;
/// The most that a heading turns in a tick, as a cosine and sine: about 400 degrees a second.
const TURN: Vec2 = Vec2::new(0.972_37, 0.233_445);
/// Below this many metres a second, a unit shuffles without turning.
const TURNING_SPEED: f32 = 0.5;

#[derive(Resource, Default)]
pub(crate) struct Avoidance {
    pub crowd: Crowd,
    rows: Vec<u32>,
}

impl Avoidance {
    /// Who was near a unit in the last tick.
    #[inline]
    pub fn neighbors(&self, rest: &Rest) -> impl Iterator<Item = Neighbor> + use<'_> {
        self.crowd.neighbors(rest.agent as usize)
    }
}

pub(super) struct MovementPlugin;

impl Plugin for MovementPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Avoidance>().add_systems(Tick, move_units.in_set(Stage::Crowd));
    }
}

/// How the crowd sees a unit.
#[inline]
pub(crate) fn agent_of(soldier: SoldierRef, order: &Order) -> Agent {
    let SoldierRef { unit, body, steer, duty, .. } = soldier;
    let state = match () {
        () if steer.urgent => URGENT,
        () if duty.settled || steer.lot == Lot::LetPast => IDLE,
        () => 1.0,
    };
    let mobility = match () {
        () if matches!(order.task, Task::Hold) && duty.settled => HOLDING,
        () if !unit.yields => UNYIELDING,
        () => {
            (0..unit.priority).fold(state * (0.4 / unit.radius).clamp(0.25, 1.0), |mobility, _| mobility * PER_PRIORITY)
        }
    };
    Agent {
        id: soldier.id.0,
        position: body.position,
        velocity: body.velocity,
        preferred: steer.preferred,
        radius: unit.radius,
        max_speed: unit.speed,
        neighbor_distance: unit.neighbor_distance,
        max_neighbors: unit.max_neighbors,
        time_horizon: unit.time_horizon,
        personal_space: unit.personal_space,
        mobility,
        insistence: match steer.lot {
            Lot::NoJam => steer.impatience * if steer.is_queueing() { QUEUEING_INSISTENCE } else { MAX_INSISTENCE },
            Lot::PressOn => MAX_INSISTENCE,
            Lot::LetPast => 0.0,
        },
        interval: unit.interval,
        team: order.team(),
        loner: !order.is_company(),
        idle: duty.settled,
        retreating: steer.sidestep.retreating,
        course: steer.course,
    }
}

fn move_units(field: Res<Battlefield>, orders: Res<Orders>, mut avoidance: ResMut<Avoidance>, mut army: Army) {
    let Avoidance { crowd, rows } = &mut *avoidance;
    let intake = crowd.begin();
    army.gather_awake(rows, intake, |soldier| agent_of(soldier, &orders[soldier.duty.order]));
    let all_asleep = intake.waking() == 0;
    crowd.advance(&field.walls);
    if all_asleep {
        return;
    }
    army.each_awake(|soldier| {
        let (body, idle) = (soldier.body, soldier.duty.settled);
        ((body.position, body.velocity), body.previous_heading) =
            (crowd.moved(soldier.rest.agent as usize, body.position), body.heading);
        // A jostled unit keeps looking where it wants to go.
        let course = body.velocity + soldier.steer.preferred * 0.5;
        if course.length_squared() > TURNING_SPEED * TURNING_SPEED * if idle { 9.0 } else { 1.0 } {
            body.heading = turned(body.heading, course);
        } else if let Some(facing) = orders[soldier.duty.order].facing.filter(|_| idle) {
            body.heading = turned(body.heading, facing);
        }
    });
}

#[inline]
fn turned(heading: Vec2, towards: Vec2) -> Vec2 {
    let along = heading.dot(towards);
    let near = along * along.abs() >= TURN.x * TURN.x * towards.length_squared();
    let step = Vec2::new(TURN.x, TURN.y.copysign(heading.perp_dot(towards))).rotate(heading);
    let turned = if near { towards } else { step };
    turned * (1.0 / turned.length())
}

pub(super) fn faces_front(body: &Body, order: &Order) -> bool {
    order.facing.is_none_or(|facing| body.heading.dot(facing) > 0.9999)
}

/// Takes the units that have woken or gone out of the sleepers' grid and off the planning map.
pub(super) fn release(roster: &mut Roster, avoidance: &mut Avoidance, field: &mut Battlefield) {
    for (id, position) in roster.risen.drain(..) {
        avoidance.crowd.wake(id.0, position);
        field.remove_blocker(id);
    }
}

pub(super) fn release_risen(
    mut roster: ResMut<Roster>,
    mut avoidance: ResMut<Avoidance>,
    mut field: ResMut<Battlefield>,
) {
    release(&mut roster, &mut avoidance, &mut field);
}
