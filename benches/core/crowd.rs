//! The crowd's phases, its stage and the whole tick. Every sample starts from the same moving crowd.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::time::Duration;

use glam::Vec2;
use tercio::crowd::{Agent, Crowd, STEP_SECONDS, reference};
use tercio::map::{CellRect, Grid};
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{Command, Task, Units};

use crate::bench::{Bench, Run, timed};
use crate::maps::noise;
use crate::moment::mean_stages;

const WARM_TICKS: u32 = 20;
/// Searches, sensing and steering each come round a whole number of times in these.
const TIMED_TICKS: u32 = 12;

/// Units on a jittered lattice, each bound for a point of its own.
struct Scene {
    side: u32,
    walls: Vec<CellRect>,
    starts: Vec<Vec2>,
    targets: Vec<Vec2>,
}

impl Scene {
    fn new(kind: &str, count: usize) -> Self {
        let (gap, across) = (if kind == "open" { 2.0 } else { 1.2 }, count.isqrt() + 1);
        let width = across as f32 * gap;
        let jitter = |i: usize| (Vec2::new(noise(2 * i), noise(2 * i + 1)) - 0.5) * (gap - 0.85);
        let starts: Vec<Vec2> =
            (0..count).map(|i| Vec2::new((i % across) as f32, (i / across) as f32) * gap + 10.0 + jitter(i)).collect();
        if kind == "doorway" {
            // A wall just east of the crowd, with a door every 20 m.
            let walls = (0..width as i32 / 20 + 2).map(|i| CellRect::new(width as i32 + 10, i * 20, 2, 17)).collect();
            let targets = starts.iter().map(|start| *start + Vec2::X * (width + 10.0)).collect();
            return Self { side: 2 * width as u32 + 50, walls, starts, targets };
        }
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by(|&a, &b| noise(7 * a).total_cmp(&noise(7 * b)));
        Self {
            side: width as u32 + 20,
            walls: Vec::new(),
            targets: order.into_iter().map(|i| starts[i]).collect(),
            starts,
        }
    }

    fn scenario(&self) -> Scenario {
        let walls: Vec<_> =
            self.walls.iter().map(|wall| [wall.min.x, wall.min.y, wall.size().x, wall.size().y]).collect();
        let (side, starts) = (self.side, self.starts.iter().map(Vec2::to_array).collect::<Vec<_>>());
        let text = format!(
            "version = 1\nmap = {{ size = [{side}, {side}], walls = {walls:?} }}\n\
             group = {{ name = 'all', time_horizon = 2, positions = {starts:?} }}"
        );
        Scenario::parse(&text, "").expect("the scene is valid")
    }

    fn under_way(&self, scenario: &Scenario, threads: usize) -> Simulation {
        let mut simulation = Simulation::new(scenario)
            .and_then(|simulation| simulation.with_threads(threads))
            .expect("the scene starts");
        simulation.send(Command::order(Units::All, Task::Targets(self.targets.clone())));
        simulation.run(WARM_TICKS).expect("the order is valid");
        simulation
    }

    fn agents(&self) -> (Vec<Agent>, Grid) {
        let simulation = self.under_way(&self.scenario(), 1);
        let agents = simulation.bodies().zip(&self.targets).map(|((id, body), &target)| {
            let mut agent = Agent::new(id.0, body.position());
            (agent.velocity, agent.preferred) =
                (body.velocity(), (target - body.position()).clamp_length_max(1.0) * agent.max_speed);
            agent.time_horizon = 2.0;
            agent
        });
        (agents.collect(), simulation.world().resource::<tercio::sim::Battlefield>().grid().clone())
    }
}

pub fn run(bench: &mut Bench) {
    let cores = rayon::current_num_threads();
    let mut cases = vec![("open", 10_000, 1), ("crush", 10_000, 1), ("doorway", 10_000, 1), ("open", 100_000, cores)];
    if bench.full {
        let sizes = ["open", "crush", "doorway"]
            .into_iter()
            .flat_map(|kind| [1000, 10_000, 100_000].map(|count| (kind, count)));
        cases = sizes.flat_map(|(kind, count)| [(kind, count, 1), (kind, count, cores)]).collect();
        cases.dedup();
    }
    for (kind, count, threads) in cases {
        let case = &format!("{kind} {count}, {threads} thread{}", if threads > 1 { "s" } else { "" });
        let scene = Scene::new(kind, count);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads start");
        let moving = LazyCell::new(|| scene.agents());
        let mut crowd = Crowd::default();
        let search = &mut || {
            let (agents, _) = &*moving;
            pool.install(|| timed(|| crowd.find_neighbors(agents)))
        };
        bench.measure("neighbour search", case, count, search, &mut []);

        let solve = &mut || {
            let (agents, grid) = &*moving;
            pool.install(|| crowd.find_neighbors(agents));
            pool.install(|| timed(|| crowd.choose_velocities(grid)))
        };
        let lists = LazyCell::new(|| neighbor_lists(&moving.0));
        let mut peers: [(_, Run); 2] = [
            ("reference", &mut || solve_by_reference(&moving.0, &lists, &moving.1)),
            ("dodgy_2d", &mut || solve_by_dodgy(&moving.0, &lists)),
        ];
        bench.measure("ORCA solve", case, count, solve, if threads == 1 { &mut peers } else { &mut [] });

        let scenario = LazyCell::new(|| scene.scenario());
        let tick = &mut || mean_stages(&mut scene.under_way(&scenario, threads), TIMED_TICKS);
        bench.measure_tick(case, count, tick, &mut []);
    }
}

/// Both peers get the neighbours that our search found.
fn neighbor_lists(agents: &[Agent]) -> Vec<Vec<usize>> {
    let mut crowd = Crowd::default();
    crowd.find_neighbors(agents);
    (0..agents.len()).map(|index| crowd.neighbor_ids(index).map(|id| id as usize).collect()).collect()
}

fn solve_by_reference(agents: &[Agent], lists: &[Vec<usize>], grid: &Grid) -> Duration {
    let solve =
        |(me, list): (&Agent, &Vec<usize>)| reference::velocity(me, list.iter().map(|&other| &agents[other]), grid);
    timed(|| agents.iter().zip(lists).map(solve).sum::<Vec2>())
}

/// It is spared the walls.
fn solve_by_dodgy(agents: &[Agent], lists: &[Vec<usize>]) -> Duration {
    let convert = |vector: Vec2| dodgy_2d::Vec2::new(vector.x, vector.y);
    let theirs = |agent: &Agent| dodgy_2d::Agent {
        position: convert(agent.position),
        velocity: convert(agent.velocity),
        radius: agent.radius,
        avoidance_responsibility: 1.0,
    };
    let peers: Vec<_> = agents.iter().map(theirs).collect();
    let lists: Vec<Vec<_>> =
        lists.iter().map(|list| list.iter().map(|&other| Cow::Borrowed(&peers[other])).collect()).collect();
    let options = dodgy_2d::AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 2.0, obstacle_time_horizon: 1.0 };
    let solve = |(i, me): (usize, &Agent)| {
        peers[i].compute_avoiding_velocity(&lists[i], &[], convert(me.preferred), me.max_speed, STEP_SECONDS, &options)
    };
    timed(|| agents.iter().enumerate().map(solve).sum::<dodgy_2d::Vec2>())
}
