//! Divides some units into the parties that each get one order.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;

use super::fitting::Army;
use crate::engine::state::{Drill, Order, RegimentId, State, UnitId, UnitView};
use crate::formation::{Formation, Shape};
use crate::math;

/// A party still stands round the goal of its order while that is within this many metres of its ground.
const NEAR_GOAL_METRES: f32 = 1.0;

/// Units that get one order: a regiment, part of one, or all who make a picture.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Party {
    /// The regiments that its units are in.
    pub regiments: Vec<RegimentId>,
    /// By number. There is at least one.
    pub units: Vec<UnitId>,
    /// The formation that it takes.
    pub drill: Drill,
    /// How much room it needs, and has.
    pub army: Army,
    /// Where it is.
    pub centre: Vec2,
    /// Where its present order leads.
    pub destination: Vec2,
    /// Where the last order in its queue leads.
    pub last_stop: Vec2,
    /// The way that it faces.
    pub facing: Vec2,
}

impl State {
    /// Some units as one party in a drill. `None` if none of them is in the game.
    pub fn party(&self, units: &[UnitId], drill: Drill) -> Option<Party> {
        let mut views: Vec<UnitView> = units.iter().filter_map(|&id| self.unit(id)).collect();
        views.sort_unstable_by_key(|unit| unit.id);
        let first = *views.first()?;
        let (min, max) = math::bounds(views.iter().map(|unit| unit.body.position));
        let is_theirs = |order: &&Order| {
            order.members.len() == views.len() && views.iter().all(|unit| unit.order_id() == first.order_id())
        };
        let order = Some(self.order_of(first)).filter(is_theirs);
        let goal = order.and_then(Order::centre);
        // Keeping the centre of their last order, when it is as good, stops a formation creeping with each change.
        let is_there = |&goal: &Vec2| {
            order.is_some_and(|order| !order.is_under_way() && !order.cut_off)
                || goal.clamp(min - NEAR_GOAL_METRES, max + NEAR_GOAL_METRES) == goal
        };
        let centre = goal.filter(is_there).unwrap_or(min.midpoint(max));
        let last_queued = self.queued_for(first.id).rev().find_map(|task| task.plan()).map(|plan| plan.to);
        let heading = || math::centroid(views.iter().map(|unit| unit.body.heading)).normalize_or(Vec2::NEG_Y);
        let squares: f64 = views.iter().map(|unit| f64::from(unit.settings.radius * unit.settings.radius)).sum();
        let radius = (squares / views.len() as f64).sqrt() as f32;
        Some(Party {
            regiments: BTreeSet::from_iter(views.iter().map(|&unit| self.regiment_of(unit))).into_iter().collect(),
            units: views.iter().map(|unit| unit.id).collect(),
            drill,
            army: Army { count: views.len(), radius, map_size: self.grid().size().as_vec2() },
            centre,
            destination: goal.unwrap_or(centre),
            last_stop: last_queued.or(goal).unwrap_or(centre),
            facing: order.and_then(|order| order.facing).unwrap_or_else(heading),
        })
    }

    /// A party for each regiment among some units, in its own drill. The largest comes first.
    pub fn parties_by_regiment(&self, units: &[UnitId]) -> Vec<Party> {
        self.divide(units, false)
    }

    /// Like [`State::parties_by_regiment`], but regiments that make a picture stay in it, if all of them are there.
    pub fn parties(&self, units: &[UnitId]) -> Vec<Party> {
        self.divide(units, true)
    }

    fn divide(&self, units: &[UnitId], keeps_pictures: bool) -> Vec<Party> {
        let mut members = BTreeMap::<RegimentId, Vec<UnitId>>::new();
        for unit in units.iter().filter_map(|&id| self.unit(id)) {
            members.entry(self.regiment_of(unit)).or_default().push(unit.id);
        }
        let joint_of = |id: RegimentId| self.regiment(id).joint.as_ref();
        let in_game: BTreeSet<RegimentId> = self.units.regiments.chunk_by(PartialEq::eq).map(|run| run[0]).collect();
        let left_out = in_game.into_iter().filter(|id| !members.contains_key(id));
        let broken: BTreeSet<u32> = left_out.filter_map(joint_of).map(|&(number, _)| number).collect();
        let mut leaders = BTreeMap::<u32, RegimentId>::new();
        let mut lots = BTreeMap::<RegimentId, (Drill, Vec<UnitId>)>::new();
        for (id, units) in members {
            let (leader, drill) = match joint_of(id) {
                Some((number, drill)) if keeps_pictures && !broken.contains(number) => {
                    (*leaders.entry(*number).or_insert(id), drill.clone())
                }
                _ => (id, self.regiment(id).drill.clone().unwrap_or_else(|| self.present_shape(units[0]))),
            };
            lots.entry(leader).or_insert((drill, Vec::new())).1.extend(units);
        }
        let mut parties: Vec<Party> =
            lots.into_values().filter_map(|(drill, units)| self.party(&units, drill)).collect();
        parties.sort_by_key(|party| std::cmp::Reverse(party.units.len()));
        parties
    }

    /// The shape that a plain order has given a unit.
    fn present_shape(&self, unit: UnitId) -> Drill {
        let plan = self.unit(unit).and_then(|unit| self.order_of(unit).task.plan());
        match plan.map(|plan| &plan.formation) {
            Some(&Formation::Shape(shape)) if shape != Shape::Tercio => Drill::of(shape),
            _ => Drill::of(Shape::Square),
        }
    }
}
