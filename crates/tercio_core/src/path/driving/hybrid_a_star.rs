//! Hybrid A* (Dolgov, Thrun, Montemerlo and Diebel, 2010). It chains short stretches, keeps the best pose in each cell
//! of position and heading, and from each tries an arc and a line to the goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::{FRAC_PI_8, TAU};

use glam::Vec2;
use rustc_hash::FxHashSet;

use super::cost_to_go::CostToGo;
use super::{Chassis, Goal, Obstacles, Pose, Stretch};
use crate::math;

/// A search gives up after so many poses.
const MAX_EXPANSIONS: usize = 1_800;
/// The estimate counts so many times, which finds a good path far sooner than the best.
const GREED: f32 = 1.4;
const HEADINGS: f32 = 32.0;
/// A step is so many of the vehicle's radii long, or such a share of its turning radius if that is more.
const STEP_RADII: f32 = 0.8;
const STEP_TURNING_SHARE: f32 = 0.2;
/// Cells are as large for a tiny vehicle, so its steps are no shorter than this.
const LEAST_STEP_METRES: f32 = 0.35;
/// A step turns by at most this many radians.
const MAX_STEP_TURN: f32 = 0.6;
/// The side of a cell as a share of a step, so that each step leaves its cell.
const CELL_SHARE: f32 = 0.65;
/// The search strays from its ends by so many turning radii, and so many of the vehicle's own.
const ROOM_TURNING_RADII: f32 = 2.0;
const ROOM_RADII: f32 = 7.0;
/// A stretch can begin at once if the vehicle may keep this share of its speed on it. Otherwise it brakes first.
const KEPT_SPEED_SHARE: f32 = 0.6;
/// Below this many metres a second it can begin any.
const CRAWL: f32 = 0.6;
/// The goal may be in sight if the estimate is under this many times the distance, plus a step.
const IN_SIGHT_FACTOR: f32 = 1.15;
/// A path that needs no search may cost this many metres more for what it passes.
const NEGLIGIBLE_TOLL: f32 = 0.3;

/// What a search found.
pub(crate) struct Plan {
    pub path: Vec<Stretch>,
    /// Otherwise the path leads as near as it got, and may be empty.
    pub reaches_goal: bool,
    /// How many poses it looked at.
    pub expansions: usize,
}

pub(crate) struct Planner<'a> {
    pub chassis: Chassis,
    pub obstacles: &'a Obstacles<'a>,
    pub start: Pose,
    /// Metres a second along its heading, so negative in reverse.
    pub speed: f32,
    pub goal: Goal<'a>,
}

#[derive(Clone, Copy)]
struct Node {
    pose: Pose,
    cost: f32,
    /// The index of the node before, and the stretches from there. The first node has none.
    parent: Option<usize>,
    stretches: [Stretch; 2],
    gear: i8,
    /// Whether the path ends here.
    is_last: bool,
}

impl Planner<'_> {
    /// The cheapest arc and line to the goal, if nothing is in their way.
    pub fn direct(&self) -> Option<Vec<Stretch>> {
        let nodes = self.first_nodes();
        let endings = (0..nodes.len()).flat_map(|index| self.endings(&nodes, index));
        let mut endings: Vec<Node> = endings.collect();
        endings.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let gear = endings.first()?.gear;
        let is_clear = |last: &&Node| self.toll(&nodes, last).is_some_and(|toll| toll < NEGLIGIBLE_TOLL);
        // Whether it had better take the other gear is for a search to say.
        endings.iter().filter(|last| last.gear == gear).find(is_clear).map(|last| path_to(&nodes, last))
    }

    pub fn search(&self) -> Plan {
        let Chassis { radius, turning_radius, .. } = self.chassis;
        let step_metres = (STEP_RADII * radius).max(STEP_TURNING_SHARE * turning_radius).max(LEAST_STEP_METRES);
        let steps = self.steps(step_metres);
        let (min, max) = math::bounds(self.goal.landmarks().into_iter().chain([self.start.position]));
        let room = ROOM_TURNING_RADII * turning_radius + ROOM_RADII * radius.max(LEAST_STEP_METRES);
        let field = CostToGo::new(self.obstacles, self.goal, (min - room, max + room), CELL_SHARE * radius);
        let cell_of = |node: &Node| {
            let sector = (node.pose.angle_to(Vec2::X) * (HEADINGS / TAU) + HEADINGS + 0.5) as u8 % HEADINGS as u8;
            ((node.pose.position / (CELL_SHARE * step_metres)).as_ivec2(), sector, node.gear < 0)
        };
        let mut nodes = self.first_nodes();
        let mut open: BinaryHeap<_> = (0..nodes.len()).map(|index| Reverse((0, index))).collect();
        let mut closed = FxHashSet::default();
        // A path that falls short must end a step nearer to be worth driving.
        let mut nearest = (field.at(self.start.position) - step_metres, 0);
        let firsts = nodes.len();
        while let Some(Reverse((_, index))) = open.pop()
            && closed.len() < MAX_EXPANSIONS
        {
            let node = nodes[index];
            let position = node.pose.position;
            if node.is_last
                || self.goal.is_cleared_at(position) && self.obstacles.is_vacant(position) && self.can_stop(&node)
            {
                return Plan { path: path_to(&nodes, &node), reaches_goal: true, expansions: closed.len() };
            }
            if !closed.insert(cell_of(&node)) && index >= firsts {
                continue;
            }
            let to_go = field.at(position);
            if to_go < nearest.0 && self.obstacles.is_vacant(position) {
                nearest = (to_go, index);
            }
            let may_see_goal = matches!(self.goal, Goal::Point { at, .. } if to_go < IN_SIGHT_FACTOR * at.distance(position) + 2.0 * step_metres);
            let mut next: Vec<Node> =
                steps.iter().filter_map(|&step| self.child(&nodes, index, [step, Stretch::default()])).collect();
            next.retain(|child| !closed.contains(&cell_of(child)));
            if may_see_goal {
                next.extend(self.endings(&nodes, index));
            }
            for mut child in next {
                let Some(toll) = self.toll(&nodes, &child) else { continue };
                child.cost += toll;
                let estimate = if child.is_last { 0.0 } else { self.estimate(&field, child.pose) };
                if estimate.is_finite() {
                    open.push(Reverse(((child.cost + GREED * estimate).to_bits(), nodes.len())));
                    nodes.push(child);
                }
            }
        }
        Plan { path: path_to(&nodes, &nodes[nearest.1]), reaches_goal: false, expansions: closed.len() }
    }

    /// Where it is, and where it would be once it had braked.
    fn first_nodes(&self) -> Vec<Node> {
        let braking = Stretch::line(self.chassis.braking_metres(self.speed).copysign(self.speed));
        let stretches = [Stretch::default(); 2];
        let is_rolling = self.speed.abs() > CRAWL;
        let gear = if is_rolling { braking.gear() } else { 0 };
        let first = Node { pose: self.start, cost: 0.0, parent: None, stretches, gear, is_last: false };
        let mut nodes = vec![first];
        if is_rolling && self.obstacles.toll_along(self.start, &[braking]).is_some() {
            nodes.extend(self.child(&nodes, 0, [braking, Stretch::default()]));
        }
        nodes
    }

    fn can_stop(&self, node: &Node) -> bool {
        node.parent.is_some() || node.gear == 0
    }

    /// All the stretches that a search chains.
    fn steps(&self, metres: f32) -> Vec<Stretch> {
        let mut steps = vec![Stretch::line(metres)];
        for radius in self.radii().filter(|&radius| radius > 0.0) {
            let turn = (metres / radius).min(MAX_STEP_TURN);
            steps.extend([turn, -turn].map(|turn| Stretch { metres: turn.abs() * radius, turn }));
        }
        if self.chassis.reverses {
            steps.extend(steps.clone().into_iter().map(|step| step.scaled(-1.0)));
        }
        if self.chassis.turning_radius == 0.0 || !self.chassis.reverses {
            steps.extend([FRAC_PI_8, -FRAC_PI_8].map(|turn| Stretch { metres: 0.0, turn }));
        }
        steps
    }

    /// Those of its tightest arc and, if it must slow down much for that, of the tightest at full speed.
    fn radii(&self) -> impl Iterator<Item = f32> {
        let (tightest, cruising) = (self.chassis.turning_radius, self.chassis.cruising_radius());
        [tightest].into_iter().chain((tightest < KEPT_SPEED_SHARE * cruising).then_some(cruising))
    }

    /// The node that some stretches lead to, before any toll, unless the vehicle is too fast to begin them.
    fn child(&self, nodes: &[Node], parent: usize, stretches: [Stretch; 2]) -> Option<Node> {
        let mut node = Node { parent: Some(parent), stretches, ..nodes[parent] };
        let mut is_rolling = !self.can_stop(&nodes[parent]);
        for stretch in stretches.into_iter().filter(|stretch| !stretch.is_empty()) {
            let keeps_speed =
                || stretch.gear() == node.gear && self.chassis.speed_on(stretch) >= KEPT_SPEED_SHARE * self.speed.abs();
            if std::mem::take(&mut is_rolling) && !keeps_speed() {
                return None;
            }
            node.cost += self.chassis.cost(stretch, node.gear);
            node.pose = node.pose.after(stretch);
            node.gear = stretch.gear();
        }
        Some(node)
    }

    /// The ways from a node to the goal by an arc and a line, before any toll.
    fn endings(&self, nodes: &[Node], parent: usize) -> Vec<Node> {
        let Goal::Point { at, onward, beyond, .. } = self.goal else { return Vec::new() };
        let pose = nodes[parent].pose;
        let gears: &[f32] = if self.chassis.reverses { &[1.0, -1.0] } else { &[1.0] };
        let mut endings = Vec::new();
        for (radius, &gear) in self.radii().flat_map(|radius| gears.iter().map(move |gear| (radius, gear))) {
            let side = gear.copysign(gear * pose.heading.perp_dot(at - pose.position));
            // Only one that cannot back up goes the long way round to a point inside its turning circle.
            let the_long_way = || if self.chassis.reverses { None } else { pose.arc_and_line(at, radius, gear, -side) };
            let stretches = pose.arc_and_line(at, radius, gear, side).or_else(the_long_way);
            if let Some(last) = stretches.and_then(|stretches| self.child(nodes, parent, stretches)) {
                let cost = last.cost + self.chassis.cost_of_facing(last.pose.angle_to(onward), beyond);
                endings.push(Node { cost, is_last: true, ..last });
            }
        }
        endings
    }

    fn toll(&self, nodes: &[Node], node: &Node) -> Option<f32> {
        self.obstacles.toll_along(nodes[node.parent?].pose, &node.stretches)
    }

    /// The field knows of obstacles but not of turning, so the turn towards the goal is added to it.
    fn estimate(&self, field: &CostToGo, pose: Pose) -> f32 {
        let to_go = field.at(pose.position);
        let Goal::Point { at, beyond, .. } = self.goal else { return to_go };
        let (way, metres) = (at - pose.position).normalize_and_length();
        to_go.max(metres + self.chassis.cost_of_facing(pose.angle_to(way), metres + beyond) / 2.0)
    }
}

fn path_to(nodes: &[Node], last: &Node) -> Vec<Stretch> {
    let chain = std::iter::successors(Some(last), |node| Some(&nodes[node.parent?]));
    let mut path: Vec<Stretch> = chain.flat_map(|node| node.stretches.into_iter().rev()).collect();
    path.retain(|stretch| !stretch.is_empty());
    path.reverse();
    path
}
