//! The steering stage: from a waypoint to a preferred velocity, as a short list of behaviours.
//!
//! ORCA only keeps units from colliding. These rules keep them from jamming, shoving and trembling.

mod behaviours;
mod courtesy;
mod give_up;
mod jam;
mod make_way;
mod rest;
mod trade;

use bevy::prelude::*;

pub(crate) use jam::Lot;
pub(crate) use rest::Rest;

use super::army::Outbox;
use super::orders::Orders;
use super::paths::Leg;
use super::{Army, Avoidance, Battlefield, Clock, Stage, Tick, UnitId};
use behaviours::Situation;

/// A unit that yields to nobody clears its way once in this many ticks.
const WARNING_TICKS: u32 = 3;

/// What a unit wants, and what it remembers of its neighbours between looks.
#[derive(Component, Debug, Clone, Copy, Default)]
pub(crate) struct Steer {
    pub preferred: Vec2,
    /// The direction of its waypoint, packed for the crowd.
    pub course: [i16; 2],
    /// From 0 to 1: it rises while the unit is held up.
    pub impatience: f32,
    /// Ticks since it was last a stride or two from `anchor`.
    pub stuck_ticks: u16,
    anchor: Vec2,
    /// Ticks before it need look for walls again.
    open_ticks: u8,
    /// From 0 to 1: how near a stranger is coming head-on.
    oncoming: f32,
    /// The mean velocity of the mates that it touches.
    flow: Option<Vec2>,
    pub sidestep: courtesy::Sidestep,
    pub lot: Lot,
    /// Others should give way: it is getting out of a wall, backing out of a passage or breaking a jam.
    pub urgent: bool,
}

impl Steer {
    /// It is pressed among its mates, with no stranger ahead.
    #[inline]
    pub fn is_queueing(&self) -> bool {
        self.flow.is_some() && self.oncoming < 0.1
    }
}

/// What the parallel pass leaves for the rest of the stage.
#[derive(Resource, Default)]
struct Notes {
    in_the_way: Outbox<UnitId>,
    drowsy: Outbox<UnitId>,
    stranded: Outbox<UnitId>,
    unstoppable: Outbox<UnitId>,
    traders: Outbox<UnitId>,
}

pub(super) struct SteeringPlugin;

impl Plugin for SteeringPlugin {
    fn build(&self, app: &mut App) {
        let systems = (steer, give_up::stand_fast, make_way::part_crowds, trade::trade_places, rest::wake_and_sleep);
        app.init_resource::<Notes>().add_systems(Tick, systems.chain().in_set(Stage::Steering));
    }
}

fn steer(
    clock: Res<Clock>,
    field: Res<Battlefield>,
    orders: Res<Orders>,
    avoidance: Res<Avoidance>,
    notes: Res<Notes>,
    mut army: Army,
) {
    army.each_awake(|mut soldier| {
        let order = &orders[soldier.duty.order];
        let situation = Situation::of(&soldier, order, &field.walls);
        // Turns go by runs of numbers, which keeps branches predictable and memory local.
        let key = soldier.id.0 / 32;
        courtesy::look_around(&mut soldier, &situation, &avoidance, &notes.in_the_way);
        if !soldier.unit.yields && soldier.steer.preferred != Vec2::ZERO && clock.is_turn_of(key, WARNING_TICKS) {
            notes.unstoppable.push(soldier.id);
        }
        let wish = behaviours::seek(&soldier, &situation);
        let wish = behaviours::bear_right(wish, &soldier, &situation);
        let wish = behaviours::go_with_mates(wish, &soldier, &situation);
        let wish = jam::draw_lots(wish, &mut soldier, &situation, clock.tick());
        let wish = courtesy::give_way(wish, &mut soldier, &situation);
        let wish = behaviours::keep_off_walls(wish, &mut soldier, &situation);
        behaviours::grow_impatient(&mut soldier, &situation);
        soldier.steer.preferred = wish;
        soldier.steer.urgent =
            soldier.pilot.leg == Leg::Escape || soldier.steer.sidestep.retreating || soldier.steer.lot == Lot::PressOn;
        if trade::is_due(&soldier, order, &clock, key) {
            notes.traders.push(soldier.id);
        }
        if rest::settle(&mut soldier, &situation) {
            notes.drowsy.push(soldier.id);
        } else if give_up::is_due(&soldier, &situation, clock.tick()) {
            notes.stranded.push(soldier.id);
        }
    });
}
