//! Raising regiments within the budget.

use bevy::prelude::*;

use super::levy::{Levy, arm_of, spent};
use super::terms::{SIDES, Terms};
use crate::battle::Arm;
use crate::game::Notices;
use crate::game::command::undo::{Change, Proposed};
use crate::game::editor::recruits::new_group;
use crate::scenario::model_of;
use crate::sim::{Command, CommandQueue, Move, Simulator, Units};

/// An army that is raised for a side stands this share of the map's depth from its middle, but no further than this
/// many metres.
const DEPTH_SHARE: f32 = 0.3;
const MOST_DEPTH_METRES: f32 = 70.0;
/// Its regiments stand so many of their widths apart, and have at least so many men.
const APART_WIDTHS: f32 = 1.5;
const LEAST_MEN: u32 = 9;
/// Each of them: its arm, its share of the points, and its place across and behind the middle of the line.
const ARMY: [(Arm, f32, Vec2); 5] = [
    (Arm::Pike, 0.22, Vec2::ZERO),
    (Arm::Shot, 0.19, Vec2::new(-1.0, 0.0)),
    (Arm::Shot, 0.19, Vec2::new(1.0, 0.0)),
    (Arm::Horse, 0.22, Vec2::new(2.0, 0.5)),
    (Arm::Pike, 0.18, Vec2::new(0.0, 1.0)),
];

/// Cuts new units down to what their side can pay for, and makes a regiment of a new group.
pub(super) fn charge_for_recruits(
    mut proposed: On<Proposed>,
    (terms, simulator): (If<Res<Terms>>, Res<Simulator>),
    (mut queue, mut notices): (ResMut<CommandQueue>, ResMut<Notices>),
) {
    let state = simulator.state();
    let Proposed { change: Change::Recruit { group, count, at }, refusal } = &mut *proposed else { return };
    let Some(levy) = arm_of(group).map(Levy::of) else {
        *refusal = Some("Only pikes, muskets and horse fight in a skirmish.".into());
        return;
    };
    let left = terms.budget.saturating_sub(spent(state, group.unit.team));
    if left < levy.points {
        *refusal = Some("This side has spent its budget. Raise that, or remove a regiment.".into());
        return;
    }
    if *count > left / levy.points {
        *count = left / levy.points;
        notices.post(format!("The budget was enough for {count}."));
    }
    if state.groups().find(&group.name).is_some() {
        return;
    }
    let is_players = group.unit.team == SIDES[0];
    let stem = format!("{}{}", if is_players { "" } else { "red " }, levy.name);
    let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem} {number}")));
    group.name = names.find(|name| state.groups().find(name).is_none()).unwrap_or_default();
    group.unit = group.unit.with_speed(levy.speed);
    group.color = None;
    // It is given in the next tick, once the regiment is there.
    let facing = Move::to(*at).facing(if is_players { 0.0 } else { 180.0 });
    queue.send_at(state.tick() + 1, Command::order(Units::Groups(vec![group.name.clone()]), facing));
}

/// Spends what a team has left on an army of all arms: the player's in the south, and the enemy's in the north.
pub(crate) struct Muster(pub u8);

impl bevy::ecs::system::Command for Muster {
    type Out = ();

    fn apply(self, world: &mut World) {
        let Some(budget) = world.get_resource::<Terms>().map(|terms| terms.budget) else { return };
        let state = Simulator::state_of(world);
        let left = budget.saturating_sub(spent(state, self.0)) as f32;
        let size = state.grid().size().as_vec2();
        let rearwards = if self.0 == SIDES[0] { 1.0 } else { -1.0 };
        let middle = size / 2.0 + Vec2::Y * rearwards * (DEPTH_SHARE * size.y).min(MOST_DEPTH_METRES);
        let apart = APART_WIDTHS * Move::to(middle).spacing_for(0.4) * (ARMY[0].1 * left).sqrt();
        let army = ARMY.map(|(arm, share, place)| (arm, (share * left) as u32 / Levy::of(arm).points, place));
        if army.iter().all(|&(_, count, _)| count < LEAST_MEN) {
            return world.resource_mut::<Notices>().post("This side has too few points left for an army.");
        }
        for (arm, count, place) in army.into_iter().filter(|&(_, count, _)| count >= LEAST_MEN) {
            let state = Simulator::state_of(world);
            let at = state.grid().bounds().nearest_point(middle + place * apart * rearwards);
            Change::Recruit { group: new_group(state, model_of(arm), default(), self.0), count, at }.apply(world);
        }
    }
}
