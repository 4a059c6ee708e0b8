//! Short scenarios written inline, and measures of how they go.

use bevy::prelude::*;
use tercio::scenario::{Scenario, Simulation};

/// `groups` and `events` are TOML inline tables.
pub fn text(size: [u32; 2], walls: &str, groups: &str, events: &str) -> String {
    let map = format!("{{ size = {size:?}, walls = [{walls}] }}");
    format!("version = 1\nseed = 1\nmap = {map}\ngroup = [{groups}]\nevent = [{events}]\n")
}

pub fn start(size: [u32; 2], walls: &str, groups: &str, events: &str) -> Simulation {
    Simulation::new(&Scenario::parse(&text(size, walls, groups, events), "").unwrap()).unwrap()
}

pub fn positions(simulation: &Simulation) -> Vec<Vec2> {
    simulation.bodies().map(|(_, body)| body.position()).collect()
}

/// Positions now and after each tick.
pub fn film(simulation: &mut Simulation, seconds: u32) -> Vec<Vec<Vec2>> {
    let mut frames = vec![positions(simulation)];
    for _ in 0..seconds * 30 {
        simulation.tick().unwrap();
        frames.push(positions(simulation));
    }
    frames
}

pub fn centre(points: &[Vec2]) -> Vec2 {
    points.iter().sum::<Vec2>() / points.len() as f32
}

pub fn span(points: &[Vec2]) -> Vec2 {
    points.iter().fold(Vec2::MIN, |a, b| a.max(*b)) - points.iter().fold(Vec2::MAX, |a, b| a.min(*b))
}

pub fn least_gap(points: &[Vec2]) -> f32 {
    (0..points.len()).flat_map(|i| (0..i).map(move |j| points[i].distance(points[j]))).fold(f32::MAX, f32::min)
}

/// Everyone is in place, and no position changes at all for a second.
#[track_caller]
pub fn assert_at_rest(simulation: &mut Simulation) {
    assert_at_rest_with_some_cut_off(simulation, 0);
}

/// So many have no way to their goal and the others are in place, and no position changes at all for a second.
#[track_caller]
pub fn assert_at_rest_with_some_cut_off(simulation: &mut Simulation, cut_off: usize) {
    let summary = simulation.summary();
    assert_eq!((summary.arrived, summary.cut_off), (summary.units - cut_off, cut_off), "units in place and cut off");
    let frames = film(simulation, 1);
    assert!(frames.iter().all(|frame| *frame == frames[0]), "units move at rest");
}

/// Numbers for random cases.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((self.0 >> 33) % u64::from(limit)) as u32
    }

    pub fn point(&mut self, side: f32) -> Vec2 {
        Vec2::new(self.below(10_000) as f32, self.below(10_000) as f32) * side / 10_000.0
    }
}
