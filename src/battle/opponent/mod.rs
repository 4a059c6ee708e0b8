//! An opponent that plays through commands, as a player does. It remembers nothing, so a saved game needs nothing of it.

mod council;
mod ground;
mod skill;
mod troop;

use bevy::prelude::*;

use super::state::Battle;
use super::tactics::ATTACK;
use crate::sim::{
    Aim, Battlefield, Body, Clock, Command, CommandQueue, Deployment, Move, Simulator, TICKS_PER_SECOND, Unit,
    UnitQuery,
};
use council::{Council, Plan};
pub use skill::Skill;
use troop::Troop;

/// An order stands unless the new one leads over this far from it.
const SAME_PLACE: f32 = 6.0;

/// Commands a team, as well as the [`Skill`] says. Remove it to play that team yourself.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq)]
pub struct Opponent {
    /// Which team.
    pub team: u8,
    /// It gives no order before this tick, so that a player has time to deploy.
    pub first_tick: u32,
}

pub(super) fn give_orders(
    (opponent, skill): (Res<Opponent>, Option<Res<Skill>>),
    (battle, clock, battlefield, simulator): (Res<Battle>, Res<Clock>, Res<Battlefield>, Res<Simulator>),
    query: UnitQuery,
    units: Query<(&Unit, &Body)>,
    mut queue: ResMut<CommandQueue>,
) {
    let skill = skill.map(|skill| *skill).unwrap_or_default();
    let is_due = clock.tick() % skill.thinking_ticks() == u32::from(opponent.team) % TICKS_PER_SECOND;
    if !is_due || clock.tick() < opponent.first_tick || battle.winner().is_some() {
        return;
    }
    let all = troop::survey(&battle, &query, &units);
    let (own, mut foes): (Vec<_>, Vec<_>) = all.iter().partition(|troop| troop.team == opponent.team);
    foes.retain(|other| query.are_enemies(opponent.team, other.team));
    if own.is_empty() || foes.is_empty() {
        return;
    }
    let area = battle.goal.and_then(|goal| Some((goal.attacker == opponent.team, goal.area?)));
    let council = Council {
        skill,
        seed: simulator.state().seed(),
        seconds: (clock.tick() - opponent.first_tick) as f32 / TICKS_PER_SECOND as f32,
        area: area.map(|(_, [a, b])| Rect::from_corners(a, b)),
        defends: area.is_some_and(|(attacks, _)| !attacks),
        ground: ground::Ground { query: &query, battlefield: &battlefield },
        own,
        foes,
    };
    for troop in &council.own {
        council
            .plan(troop)
            .and_then(|plan| command(&query, troop, plan))
            .into_iter()
            .for_each(|command| queue.send(command));
    }
}

/// `None` if the troop is doing that already.
fn command(query: &UnitQuery, troop: &Troop, plan: Plan) -> Option<Command> {
    let present = query.formation(troop.ensign);
    let (to, tag) = match plan {
        Plan::Attack(foe) => {
            let pursuit = Deployment::from(Aim::Pursue(foe.units[0].into())).tagged(ATTACK);
            return (query.quarry(troop.ensign) != Some(foe.regiment))
                .then(|| Command::deploy(troop.units.clone(), pursuit));
        }
        Plan::Advance(to) => (to, ATTACK),
        Plan::Withdraw(to) => (to, 0),
    };
    let is_alike = query.tag(troop.ensign) == Some(tag) && query.quarry(troop.ensign).is_none();
    let is_new = !is_alike || present.is_none_or(|(_, middle, _)| middle.distance(to) > SAME_PLACE);
    let formation = present.map(|(formation, ..)| formation.clone()).unwrap_or_default();
    is_new.then(|| Command::order(troop.units.clone(), Move::to(to).formation(formation).tagged(tag)))
}
