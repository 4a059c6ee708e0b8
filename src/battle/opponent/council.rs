//! What the opponent has each of its troops do.

use bevy::prelude::*;

use super::super::Arm;
use super::Skill;
use super::ground::{FIRING_SHARE, Ground};
use super::troop::{Troop, best, middle};
use crate::math::chance;

/// The line advances by bounds of this length, and a troop leaves it for an enemy within `CHARGE` of its own edge.
const BOUND: f32 = 24.0;
const CHARGE: f32 = 30.0;
/// A hard opponent's shot goes only this far ahead of the line, and is guarded from horse that comes within `THREAT`.
const SHOT_LEAD: f32 = 14.0;
const THREAT: f32 = 45.0;
/// A defender sallies against those within this distance of it, and goes no further than `TETHER` from its ground.
const SALLY: f32 = 12.0;
const TETHER: f32 = 40.0;
/// Horse passes this far beyond the enemy's wing.
const FLANK_ROOM: f32 = 16.0;
/// An enemy that an arm beats counts as this share of its distance away, and one that beats it as so many times.
const PREY_SHARE: f32 = 0.5;
const BANE_TIMES: f32 = 3.0;
/// By the seed, a troop sets out up to this many seconds late: in an easy opponent's army, and in any other.
const DELAY_SECONDS: [f32; 2] = [30.0, 4.0];
/// By the seed, the line bears up to this far to one side, and an enemy counts as up to this share further or nearer.
const BEARING: f32 = 12.0;
const FANCY_SHARE: f32 = 0.15;
/// Shot draws back by this distance from pikes that come within `TOO_NEAR`, and horse does to charge again.
const WITHDRAWAL: f32 = 26.0;
const TOO_NEAR: f32 = 15.0;
/// A troop is on the move above this speed.
const MOVING_SPEED: f32 = 1.5;

pub(super) enum Plan<'a> {
    Attack(&'a Troop),
    /// To march there, and fight whoever is met.
    Advance(Vec2),
    /// To march there, whoever is met.
    Withdraw(Vec2),
}

/// What the seed decides.
#[derive(Clone, Copy)]
enum Whim {
    Delay,
    Bearing,
    Fancy,
    Hesitation,
}

pub(super) struct Council<'a, 'w, 's> {
    pub skill: Skill,
    pub seed: u64,
    /// Since the end of the truce.
    pub seconds: f32,
    /// The ground that is fought for, and whether this army has to hold it.
    pub area: Option<Rect>,
    pub defends: bool,
    pub own: Vec<&'a Troop>,
    pub foes: Vec<&'a Troop>,
    pub ground: Ground<'a, 'w, 's>,
}

impl<'a> Council<'a, '_, '_> {
    /// `None` if it is to go on as it is.
    pub fn plan(&self, troop: &Troop) -> Option<Plan<'a>> {
        if self.skill == Skill::Hard
            && let Some(plan) = self.evade(troop)
        {
            return Some(plan);
        }
        if self.whim(Whim::Hesitation, troop.number << 32 | self.seconds as u64) < self.skill.hesitation_share() {
            return None;
        }
        if troop.is_engaged || troop.is_in_melee() && self.foes.iter().any(|foe| troop.gap_to(foe) < troop.arms.reach) {
            return None;
        }
        let delay = DELAY_SECONDS[usize::from(self.skill > Skill::Easy)] * self.whim(Whim::Delay, troop.number);
        let chosen = || self.target(troop).filter(|target| self.skill > Skill::Easy && self.is_near(troop, target));
        let target = self.answer(troop).or_else(|| self.threat_to_shot(troop)).or_else(chosen);
        match target {
            Some(target) if self.is_within_tether(troop, target) => Some(self.engage(troop, target)),
            _ if self.defends => self.go_home(troop),
            _ if self.seconds < delay => None,
            _ if self.skill == Skill::Easy => Some(Plan::Advance(self.objective())),
            _ if troop.is(Arm::Horse) => {
                self.round_the_flank(troop).map(Plan::Advance).or_else(|| self.target(troop).map(Plan::Attack))
            }
            _ => Some(Plan::Advance(self.place_in_line(troop))),
        }
    }

    /// From 0 to 1, and the same all through a game.
    fn whim(&self, whim: Whim, key: u64) -> f32 {
        chance(&[self.seed, self.own[0].team.into(), whim as u64, key])
    }

    fn objective(&self) -> Vec2 {
        self.area.filter(|_| !self.defends).map_or(middle(&self.foes), |area| area.center())
    }

    fn forward(&self) -> Vec2 {
        (self.objective() - middle(&self.own)).normalize_or(Vec2::Y)
    }

    fn foes(&self) -> impl Iterator<Item = &'a Troop> {
        self.foes.iter().copied()
    }

    fn target(&self, troop: &Troop) -> Option<&'a Troop> {
        best(self.foes().filter(|foe| self.dares(troop, foe)), |foe| {
            let factor = match () {
                () if troop.beats(foe) => PREY_SHARE,
                () if foe.beats(troop) => BANE_TIMES,
                () => 1.0,
            };
            let fancy = 2.0 * self.whim(Whim::Fancy, troop.number << 32 | foe.number) - 1.0;
            troop.centre.distance(foe.centre) * factor * (1.0 + FANCY_SHARE * fancy)
        })
    }

    /// Horse waits for pikes to be busy with its own foot, while it has any.
    fn dares(&self, troop: &Troop, foe: &Troop) -> bool {
        let is_rash = self.skill < Skill::Hard || self.own.iter().all(|other| other.is(Arm::Horse));
        is_rash || !(troop.is(Arm::Horse) && foe.is(Arm::Pike)) || foe.is_in_melee()
    }

    /// Enemy horse that is about to fall on its shot, for its own horse and its reserve to meet.
    fn threat_to_shot(&self, troop: &Troop) -> Option<&'a Troop> {
        let is_guard = self.skill == Skill::Hard && (troop.is(Arm::Horse) || self.is_reserve(troop));
        let is_near_shot = |foe: &Troop| self.own.iter().any(|own| own.is(Arm::Shot) && own.gap_to(foe) < THREAT);
        best(self.foes().filter(|foe| is_guard && foe.is(Arm::Horse) && is_near_shot(foe)), |foe| troop.gap_to(foe))
    }

    fn is_near(&self, troop: &Troop, target: &Troop) -> bool {
        if self.defends && troop.is(Arm::Horse) && troop.beats(target) {
            return true;
        }
        let gap = troop.gap_to(target) - if troop.arms.shoots() { FIRING_SHARE * troop.arms.reach } else { 0.0 };
        gap < if self.defends || self.is_reserve(troop) { SALLY } else { CHARGE }
    }

    /// A defender answers any shot that no pikes stand in front of. Otherwise its pikes keep to their ground.
    fn is_within_tether(&self, troop: &Troop, foe: &Troop) -> bool {
        let is_screened = || self.foes().any(|other| other.is(Arm::Pike) && troop.gap_to(other) < troop.gap_to(foe));
        let is_goaded = troop.hit.is_some_and(|hit| hit.is_shot) && !is_screened();
        let tether = if troop.is(Arm::Pike) { 0.0 } else { TETHER + foe.half_side };
        let ground = self.area.filter(|_| self.defends && !is_goaded);
        ground.is_none_or(|area| area.inflate(tether).contains(foe.centre))
    }

    /// The hindmost of several troops of pikes.
    fn is_reserve(&self, troop: &Troop) -> bool {
        let pikes = || self.own.iter().copied().filter(|other| other.is(Arm::Pike));
        let hindmost = || best(pikes(), |other| -other.centre.distance(middle(&self.foes)));
        self.skill > Skill::Easy && pikes().count() > 1 && hindmost().is_some_and(|other| other.number == troop.number)
    }

    /// The enemy that a troop has to do something about: one that shoots at it, or, for horse and the reserve, one that
    /// has fallen on a friend.
    fn answer(&self, troop: &Troop) -> Option<&'a Troop> {
        let striker = |victim: &Troop| {
            let from = victim.hit?.from;
            best(self.foes(), |foe| foe.centre.distance(from) - foe.half_side)
        };
        let helps = self.is_reserve(troop) || troop.is(Arm::Horse) && self.skill == Skill::Hard;
        let friends = self.own.iter().filter(|friend| helps && friend.hit.is_some());
        let assailants = friends.filter_map(|friend| striker(friend)).filter(|foe| !foe.beats(troop));
        striker(troop).or_else(|| best(assailants, |foe| troop.gap_to(foe)))
    }

    fn engage(&self, troop: &Troop, target: &'a Troop) -> Plan<'a> {
        if troop.arms.shoots() && self.skill > Skill::Easy {
            Plan::Advance(self.ground.firing_place(troop, target))
        } else {
            Plan::Attack(target)
        }
    }

    /// A defender that has sallied comes back.
    fn go_home(&self, troop: &Troop) -> Option<Plan<'a>> {
        let area = self.area?;
        let has_sallied = self.ground.query.quarry(troop.ensign).is_some();
        (has_sallied || !area.inflate(TETHER).contains(troop.centre)).then(|| Plan::Advance(area.center()))
    }

    /// Shot and horse keep away from pikes, and horse that has come to a stand among foot pulls out.
    fn evade(&self, troop: &Troop) -> Option<Plan<'a>> {
        let nearest = best(self.foes(), |foe| troop.gap_to(foe))?;
        let is_withdrawing = self.ground.query.tag(troop.ensign) == Some(0) && troop.velocity.length() > MOVING_SPEED;
        let is_stuck = troop.is_in_melee() && troop.velocity.length() < MOVING_SPEED;
        let must_go = match troop.arms.arm? {
            Arm::Shot => nearest.is(Arm::Pike),
            Arm::Horse => nearest.is(Arm::Pike) && (is_stuck || is_withdrawing),
            Arm::Pike => false,
        };
        let has_others = self.own.iter().any(|other| !other.is(Arm::Horse));
        if !(must_go && has_others && troop.gap_to(nearest) < TOO_NEAR) {
            return None;
        }
        self.ground.refuge(troop, nearest.centre, WITHDRAWAL).map(Plan::Withdraw)
    }

    /// A bound ahead of the hindmost foot, so that the line stays dressed. Water and walls are crossed in one.
    fn place_in_line(&self, troop: &Troop) -> Vec2 {
        let (objective, forward) = (self.objective(), self.forward());
        let progress = |point: Vec2| (point - objective).dot(forward);
        let line = || self.own.iter().filter(|other| !other.is(Arm::Horse) && !self.is_reserve(other));
        let hindmost = line().map(|other| progress(other.centre) + other.half_side).fold(0.0, f32::min);
        let lead = match () {
            () if self.is_reserve(troop) => -troop.half_side,
            () if troop.arms.shoots() && self.skill == Skill::Hard => SHOT_LEAD,
            () => 2.0 * BOUND,
        };
        let ahead = (hindmost + lead - progress(troop.centre)).clamp(0.0, 2.0 * BOUND);
        if troop.centre.distance(objective) < 2.0 * BOUND || progress(troop.centre) + ahead > 0.0 {
            return objective;
        }
        let aside = forward.perp() * BEARING * (2.0 * self.whim(Whim::Bearing, 0) - 1.0) * ahead / (2.0 * BOUND);
        let mut places = (0..4).map(|bounds| troop.centre + aside + forward * (ahead + bounds as f32 * BOUND));
        places.find(|&place| self.ground.can_reach(troop, place)).unwrap_or(objective)
    }

    /// The next point on the way round the enemy's nearer wing. `None` once it is level with that.
    fn round_the_flank(&self, troop: &Troop) -> Option<Vec2> {
        let (centre, forward) = (middle(&self.foes), self.forward());
        let outwards = forward.perp() * (troop.centre - centre).dot(forward.perp()).signum();
        let wing = self.foes().map(|foe| (foe.centre - centre).dot(outwards) + foe.half_side).fold(0.0, f32::max);
        let beside = centre + outwards * (wing + FLANK_ROOM + troop.half_side);
        let is_ahead = |point: &Vec2| (*point - troop.centre).dot(forward) > troop.half_side;
        let ford =
            self.ground.ford_near(troop.centre.midpoint(beside)).filter(|ford| (*ford - centre).dot(outwards) > 0.0);
        let landing = ford.filter(is_ahead).map(|ford| ford + forward * (troop.half_side + FLANK_ROOM));
        landing.or(Some(beside).filter(is_ahead)).filter(|&point| self.ground.can_reach(troop, point))
    }
}
