//! An opponent that plays through commands, as a player does. It remembers nothing, so a saved game needs nothing of it.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::state::{Battle, Company};
use super::tactics::ATTACK;
use super::{Arm, Arms};
use crate::sim::{Battlefield, Body, Clock, Command, CommandQueue, Move, TICKS_PER_SECOND, Unit, UnitId, UnitQuery};

const THINKING_TICKS: u32 = 2 * TICKS_PER_SECOND;
/// An order stands unless the new one leads over this far from it.
const SAME_PLACE: f32 = 6.0;
/// The line advances by bounds of this length, and a regiment leaves it for an enemy within `CHARGE` of its own edge.
const BOUND: f32 = 24.0;
const CHARGE: f32 = 30.0;
/// A defender sallies only against those within this distance.
const SALLY: f32 = 12.0;
/// Horse passes this far beyond the enemy's wing.
const FLANK_ROOM: f32 = 16.0;
/// An enemy that an arm beats counts as this share of its distance away, and one that beats it as so many times.
const PREY_SHARE: f32 = 0.5;
const BANE_TIMES: f32 = 3.0;
/// Shot fires from this share of its reach. A unit of height is worth a walk of `HILL_WORTH`.
const FIRING_SHARE: f32 = 0.6;
const HILL_WORTH: f32 = 6.0;
/// A ford is looked for in cells this many apart.
const FORD_STEP: usize = 4;

/// Commands a team. It keeps a line, sends each arm against the one that it beats, puts its shot on high ground, and
/// takes its horse round a flank, by a ford if there is one. Remove it to play that team yourself.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq)]
pub struct Opponent {
    /// Which team.
    pub team: u8,
    /// It gives no order before this tick, so that a player has time to deploy.
    pub first_tick: u32,
}

/// A regiment that has not run, as its commander sees it. One that has several kinds of arms is a troop for each.
struct Troop {
    team: u8,
    arms: Arms,
    units: Vec<UnitId>,
    ensign: Entity,
    centre: Vec2,
    half_side: f32,
}

impl Troop {
    fn gap_to(&self, other: &Self) -> f32 {
        self.centre.distance(other.centre) - self.half_side - other.half_side
    }
}

struct Council<'a, 'w, 's> {
    own: Vec<&'a Troop>,
    foes: Vec<&'a Troop>,
    /// Where the army is bound, and the way there. A defender of an area is bound nowhere.
    objective: Option<Vec2>,
    forward: Vec2,
    query: &'a UnitQuery<'w, 's>,
    battlefield: &'a Battlefield,
}

pub(super) fn give_orders(
    (opponent, battle, clock, battlefield): (Res<Opponent>, Res<Battle>, Res<Clock>, Res<Battlefield>),
    query: UnitQuery,
    units: Query<(&Unit, &Body)>,
    mut queue: ResMut<CommandQueue>,
) {
    if clock.tick() % THINKING_TICKS != 1 || clock.tick() < opponent.first_tick || battle.winner().is_some() {
        return;
    }
    let all = survey(&battle, &query, &units);
    let (own, others): (Vec<_>, Vec<_>) = all.iter().partition(|regiment| regiment.team == opponent.team);
    let foes: Vec<&Troop> = others.into_iter().filter(|other| query.are_enemies(opponent.team, other.team)).collect();
    if foes.is_empty() {
        return;
    }
    let area = battle.goal.and_then(|goal| Some((goal.attacker, goal.area?)));
    let objective = match area {
        Some((attacker, [a, b])) => (attacker == opponent.team).then(|| a.midpoint(b)),
        None => Some(middle(&foes)),
    };
    let forward = (objective.unwrap_or(middle(&foes)) - middle(&own)).normalize_or(Vec2::Y);
    let council = Council { own, foes, objective, forward, query: &query, battlefield: &battlefield };
    for regiment in &council.own {
        let is_engaged = query.order(regiment.ensign).is_some_and(|order| battle.is_engaged(order));
        let present = if query.tag(regiment.ensign) == Some(ATTACK) { query.formation(regiment.ensign) } else { None };
        let is_new = |to: &Vec2| present.is_none_or(|(_, middle, _)| middle.distance(*to) > SAME_PLACE);
        if let Some(to) = council.destination(regiment).filter(is_new)
            && !is_engaged
        {
            let formation =
                query.formation(regiment.ensign).map(|(formation, ..)| formation.clone()).unwrap_or_default();
            queue.send(Command::order(regiment.units.clone(), Move::to(to).formation(formation).tagged(ATTACK)));
        }
    }
}

fn survey(battle: &Battle, query: &UnitQuery, units: &Query<(&Unit, &Body)>) -> Vec<Troop> {
    let is_alike = |a: &Company, b: &Company| a.regiment() == b.regiment() && a.arms == b.arms;
    let companies = &battle.companies;
    let first_alike: Vec<_> =
        companies.iter().map(|own| companies.iter().position(|other| is_alike(own, other))).collect();
    let mut regiments = BTreeMap::<Option<usize>, Troop>::new();
    for (id, fighter) in battle.fighters.iter().filter(|&(id, _)| !battle.is_running(id)) {
        let Some((ensign, (unit, body))) = query.entity(id).and_then(|entity| Some((entity, units.get(entity).ok()?)))
        else {
            continue;
        };
        let Some(&arms) = battle.arms(id) else { continue };
        let new = || Troop { team: unit.team, arms, units: Vec::new(), ensign, centre: Vec2::ZERO, half_side: 0.0 };
        let regiment = regiments.entry(first_alike[fighter.company as usize]).or_insert_with(new);
        regiment.units.push(id);
        let heads = regiment.units.len() as f32;
        regiment.centre += (body.position() - regiment.centre) / heads;
        regiment.half_side = 1.5 * unit.radius * heads.sqrt();
    }
    regiments.into_values().collect()
}

fn middle(regiments: &[&Troop]) -> Vec2 {
    regiments.iter().map(|regiment| regiment.centre).sum::<Vec2>() / regiments.len().max(1) as f32
}

impl Council<'_, '_, '_> {
    /// `None` if it is to stay.
    fn destination(&self, regiment: &Troop) -> Option<Vec2> {
        let target = self.target(regiment)?;
        let gap =
            regiment.gap_to(target) - if regiment.arms.shoots() { FIRING_SHARE * regiment.arms.reach } else { 0.0 };
        let is_near = gap < if self.objective.is_some() { CHARGE } else { SALLY };
        match self.objective {
            _ if is_near && regiment.arms.shoots() => self.firing_place(regiment, target),
            Some(objective) if regiment.arms.arm == Some(Arm::Horse) => self
                .round_the_flank(regiment)
                .filter(|_| !is_near)
                .or(Some(if is_near { target.centre } else { objective })),
            _ if is_near => Some(target.centre),
            Some(objective) => Some(self.place_in_line(regiment, objective)),
            None => None,
        }
    }

    fn target(&self, regiment: &Troop) -> Option<&Troop> {
        let beats = |a: &Troop, b: &Troop| a.arms.arm.is_some() && a.arms.arm.map(Arm::prey) == b.arms.arm;
        let cost = |foe: &Troop| {
            let factor = if beats(regiment, foe) {
                PREY_SHARE
            } else if beats(foe, regiment) {
                BANE_TIMES
            } else {
                1.0
            };
            regiment.centre.distance(foe.centre) * factor
        };
        self.foes.iter().copied().min_by(|a, b| cost(a).total_cmp(&cost(b)))
    }

    /// A bound ahead of the hindmost foot, so that the line stays dressed. Water and walls are crossed in one.
    fn place_in_line(&self, regiment: &Troop, objective: Vec2) -> Vec2 {
        let progress = |point: Vec2| (point - objective).dot(self.forward);
        let is_foot = |other: &&&Troop| other.arms.arm != Some(Arm::Horse);
        let hindmost =
            self.own.iter().filter(is_foot).map(|other| progress(other.centre) + other.half_side).fold(0.0, f32::min);
        let ahead = (hindmost + 2.0 * BOUND - progress(regiment.centre)).clamp(0.0, 2.0 * BOUND);
        if regiment.centre.distance(objective) < 2.0 * BOUND || progress(regiment.centre) + ahead > 0.0 {
            return objective;
        }
        let mut places = (0..4).map(|bounds| regiment.centre + self.forward * (ahead + bounds as f32 * BOUND));
        places.find(|&place| self.query.can_reach(regiment.ensign, regiment.centre, place)).unwrap_or(objective)
    }

    /// The next point on the way round the enemy's nearer wing. `None` once it is level with that.
    fn round_the_flank(&self, regiment: &Troop) -> Option<Vec2> {
        let centre = middle(&self.foes);
        let outwards = self.forward.perp() * (regiment.centre - centre).dot(self.forward.perp()).signum();
        let wing = self.foes.iter().map(|foe| (foe.centre - centre).dot(outwards) + foe.half_side).fold(0.0, f32::max);
        let beside = centre + outwards * (wing + FLANK_ROOM + regiment.half_side);
        let is_ahead = |point: &Vec2| (*point - regiment.centre).dot(self.forward) > regiment.half_side;
        let ford = self.ford_near(regiment.centre.midpoint(beside)).filter(|ford| (*ford - centre).dot(outwards) > 0.0);
        let landing = ford.filter(is_ahead).map(|ford| ford + self.forward * (regiment.half_side + FLANK_ROOM));
        landing
            .or(Some(beside).filter(is_ahead))
            .filter(|&point| self.query.can_reach(regiment.ensign, regiment.centre, point))
    }

    fn ford_near(&self, point: Vec2) -> Option<Vec2> {
        let terrain = self.battlefield.terrain();
        let row = |y| (0..terrain.size().x).step_by(FORD_STEP).map(move |x| IVec2::new(x, y));
        let fords =
            (0..terrain.size().y).step_by(FORD_STEP).flat_map(row).filter(|&cell| terrain.is_kind(cell, "ford"));
        let fords = fords.map(|cell| self.battlefield.frame().point_to_world(cell.as_vec2()));
        fords.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)))
    }

    /// The best ground on an arc round a target: near, high, and with a view of it. A defender stays where it is.
    fn firing_place(&self, regiment: &Troop, target: &Troop) -> Option<Vec2> {
        let range = FIRING_SHARE * regiment.arms.reach + target.half_side + regiment.half_side / 2.0;
        let back = (regiment.centre - target.centre).normalize_or(-self.forward);
        let arc = (-4..=4).map(|step| target.centre + (back + back.perp() * (step as f32 / 4.0)).normalize() * range);
        let suits = |&place: &Vec2| {
            self.query.can_reach(regiment.ensign, regiment.centre, place) && self.query.can_see(place, target.centre)
        };
        let frame = self.battlefield.frame();
        let height = |place: Vec2| self.battlefield.terrain().surface_at(frame.point_to_map(place)) * frame.cell_size();
        let cost = |place: &Vec2| place.distance(regiment.centre) - HILL_WORTH * height(*place);
        self.objective.map(|_| arc.filter(suits).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(target.centre))
    }
}
