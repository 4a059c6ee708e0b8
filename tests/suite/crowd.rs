use bevy::prelude::*;
use proptest::prelude::*;
use tercio::crowd::{Agent, Crowd, SimdLevel, reference};
use tercio::map::{CellRect, Grid};
use tercio::scenario::{Scenario, Simulation};

use crate::run::{Dice, least_gap, positions, start};

fn mob(seed: u64, count: u32, side: f32, most_neighbors: u32) -> Vec<Agent> {
    let mut dice = Dice(seed);
    let agent = |id| {
        let mut agent = Agent::new(id, dice.point(side) + 0.5);
        (agent.velocity, agent.preferred) = (dice.point(6.0) - 3.0, dice.point(10.0) - 5.0);
        (agent.radius, agent.max_speed) = (0.3 + dice.point(0.14).x, 1.0 + dice.point(4.0).x);
        (agent.neighbor_distance, agent.time_horizon) = (dice.point(8.0).x, 0.3 + dice.point(2.0).x);
        (agent.max_neighbors, agent.personal_space) = (dice.below(most_neighbors + 1) as u8, dice.point(0.2).x);
        (agent.squad, agent.loner, agent.idle, agent.mobility) =
            (dice.below(2), dice.below(2) == 0, dice.below(4) == 0, 0.1 + dice.point(2.0).x);
        agent
    };
    (0..count).map(agent).collect()
}

proptest! {
    #![proptest_config(crate::cases(48))]

    #[test]
    fn the_kernel_agrees_with_the_reference(seed: u64, count in 1..200u32, side in 4.0..40.0f32, most in 10..=16u32) {
        let mut grid = Grid::new(41, 41).unwrap();
        grid.set_solid(CellRect::new(3, 2, 2, 9), true);
        let agents = mob(seed, count, side, most);
        for level in SimdLevel::available() {
            let mut crowd = Crowd::with_simd(level);
            crowd.find_neighbors(&agents);
            crowd.choose_velocities(&grid);
            for (index, me) in agents.iter().enumerate() {
                let found: Vec<&Agent> = crowd.neighbor_ids(index).map(|id| &agents[id as usize]).collect();
                let others = agents.iter().filter(|other| other.id != me.id);
                let mut distances: Vec<f32> = others.map(|other| other.position.distance(me.position)).collect();
                distances.sort_by(f32::total_cmp);
                distances.truncate(me.max_neighbors.into());
                // Keys hold a squared distance to eight bits.
                let sure = distances.iter().filter(|&&distance| distance < me.neighbor_distance - 0.05).count();
                prop_assert!((sure..=distances.len()).contains(&found.len()));
                for (other, distance) in found.iter().zip(distances) {
                    let error = other.position.distance_squared(me.position) - distance * distance;
                    prop_assert!(error.abs() < 0.01 + 0.005 * distance * distance);
                }
                let (fast, plain) = (crowd.chosen_velocity(index).unwrap(), reference::velocity(me, found, &grid));
                prop_assert!(fast.distance(plain) < 1e-3, "{} gives {fast}, the reference {plain}", level.name());
            }
        }
    }

    #[test]
    fn the_order_of_agents_changes_nothing(seed: u64, count in 2..300u32) {
        let (grid, mut forwards) = (Grid::new(21, 21).unwrap(), mob(seed, count, 20.0, 10));
        let mut backwards: Vec<Agent> = forwards.iter().rev().copied().collect();
        for agents in [&mut forwards, &mut backwards] {
            let mut crowd = Crowd::default();
            (0..5).for_each(|_| crowd.step(agents, &grid));
        }
        backwards.reverse();
        prop_assert_eq!(forwards, backwards);
    }
}

#[test]
fn the_reference_agrees_with_an_independent_orca() {
    let (grid, mut dice) = (Grid::new(99, 99).unwrap(), Dice(3));
    let peer = |vector: Vec2| dodgy_2d::Vec2::new(vector.x, vector.y);
    let mut compared = 0;
    for _ in 0..300 {
        let agents = [0, 1, 2, 3].map(|id| {
            let mut agent = Agent::new(id, Vec2::new((id % 2) as f32, (id / 2) as f32) * 2.0 + 50.0 + dice.point(1.0));
            (agent.velocity, agent.preferred) = (dice.point(2.0) - 1.0, dice.point(5.0) - 2.5);
            agent
        });
        let theirs = agents.map(|a| dodgy_2d::Agent {
            position: peer(a.position),
            velocity: peer(a.velocity),
            radius: a.radius,
            avoidance_responsibility: 1.0,
        });
        let neighbors: Vec<_> = theirs[1..].iter().map(std::borrow::Cow::Borrowed).collect();
        let options =
            dodgy_2d::AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 1.0, obstacle_time_horizon: 1.0 };
        let ours = reference::velocity(&agents[0], &agents[1..], &grid);
        // `dodgy_2d` gives an agent the whole of the slack when it is not on a collision course; ORCA gives it half.
        let colliding = agents[1..].iter().all(|other| {
            reference::between(&agents[0], other)
                .is_none_or(|plane| plane.violation(agents[0].velocity) > 0.0 || plane.violation(ours) < -1e-3)
        });
        let expected =
            theirs[0].compute_avoiding_velocity(&neighbors, &[], peer(agents[0].preferred), 4.0, 1.0 / 30.0, &options);
        if colliding {
            assert!(peer(ours).distance(expected) < 1e-2, "{ours} is not {expected}");
            compared += 1;
        }
    }
    assert!(compared >= 100, "only {compared} of 300 cases could be compared");
}

#[test]
fn every_simd_level_and_thread_count_gives_the_same_hash() {
    for (demo, ticks) in [("plaza", 150), ("siege", 330)] {
        let scenario = Scenario::open(demo).unwrap();
        let hashes =
            SimdLevel::available().into_iter().zip([1, 2, 3, 5].into_iter().cycle()).map(|(level, threads)| {
                let mut simulation =
                    Simulation::new(&scenario).unwrap().with_simd(level).with_threads(threads).unwrap();
                simulation.run(ticks).unwrap();
                simulation.summary().hash
            });
        assert_eq!(hashes.collect::<std::collections::BTreeSet<_>>().len(), 1, "{demo}");
    }
}

#[test]
fn a_crowd_of_many_bands_is_the_same_on_any_threads() {
    let hashes = [1, 3].map(|threads| {
        let order =
            r#"{ time = 0, action = "move", group = "a", to = [90, 90], spacing = 0.85, formation = "circle" }"#;
        let mut simulation =
            start([180, 180], "[88, 88, 4, 4]", r#"{ name = "a", count = 10000, at = [90, 90] }"#, order)
                .with_threads(threads)
                .unwrap();
        simulation.run(120).unwrap();
        simulation.summary().hash
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn units_on_one_point_settle_side_by_side() {
    let mut simulation =
        start([60, 60], "", &format!(r#"{{ name = "a", positions = [{}] }}"#, "[30, 30],".repeat(500)), "");
    simulation.run(450).unwrap();
    crate::run::assert_at_rest(&mut simulation);
    assert!(least_gap(&positions(&simulation)) > 0.78);
}
