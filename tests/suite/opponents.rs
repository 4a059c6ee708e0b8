//! The three opponents against each other, and the built-in battles against three ways of playing them.

use bevy::prelude::*;
use rayon::prelude::*;
use tercio::battle::{ATTACK, Battle, Opponent, Skill};
use tercio::prelude::*;
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{Deployment, Simulator};

const SEEDS: std::ops::RangeInclusive<u32> = 1..=10;

fn winner_of(simulation: &Simulation) -> Option<u8> {
    simulation.world().resource::<Battle>().winner()
}

/// Two like armies of all arms, on an open field.
fn arena(seed: u32) -> Scenario {
    let pike = "arm = 'pike', speed = 3.2, health = 10, damage = 1.5, reach = 1.8";
    let shot = "arm = 'shot', speed = 3.4, health = 6, damage = 1.6, reload = 3, reach = 28";
    let horse = "arm = 'horse', radius = 0.65, speed = 7, health = 18, damage = 3, reach = 1";
    let army = [(pike, 110, 0, 0), (shot, 48, -22, 0), (shot, 48, 22, 0), (horse, 28, 44, 10), (pike, 90, 0, 22)];
    let mut text = format!(
        "version = 1\nseed = {seed}\nmap.size = [220, 220]\nbattle = {{ attacker = 1, defender = 2, seconds = 300 }}\ngroup = ["
    );
    for (team, rearwards) in [(1, 1), (2, -1)] {
        for (number, (arms, count, across, behind)) in army.into_iter().enumerate() {
            let at = [110 + rearwards * across, 110 + rearwards * (50 + behind)];
            text += &format!(
                "{{ name = '{team} {number}', team = {team}, count = {count}, at = {at:?}, {arms}, flank = 0.5, morale = 0.6 }},"
            );
        }
    }
    Scenario::parse(&(text + "]"), "").unwrap()
}

/// Whether the first wins. They change sides from seed to seed.
fn duel(seed: u32, skills: [Skill; 2]) -> bool {
    let mut simulation = Simulation::new(&arena(seed)).unwrap();
    let first = 1 + seed as u8 % 2;
    while winner_of(&simulation).is_none() {
        // Each team thinks in ticks of its own, so one resource can serve both in turn.
        let team = 2 - (simulation.ticks() % 2) as u8;
        simulation.world_mut().insert_resource(Opponent { team, first_tick: 0 });
        simulation.world_mut().insert_resource(skills[usize::from(team != first)]);
        simulation.tick().unwrap();
    }
    winner_of(&simulation) == Some(first)
}

#[test]
fn each_opponent_beats_the_one_below_it() {
    let wins = |skills| SEEDS.into_par_iter().filter(|&seed| duel(seed, skills)).count();
    let wins = [wins([Skill::Hard, Skill::Middle]), wins([Skill::Middle, Skill::Easy])];
    println!("{wins:?}");
    assert!(wins[0] >= 7 && wins[1] >= 7, "{wins:?} of ten");
}

/// A second, the player's regiments, and where they are sent. The order is an attack-move.
type Plan = [(u32, &'static [&'static str], [f32; 2])];

fn play(name: &str, seed: u32, plan: &Plan) -> Simulation {
    let demo = std::fs::read_to_string(format!("assets/demos/{name}.toml")).unwrap();
    let mut simulation =
        Simulation::new(&Scenario::parse(&demo.replace("seed = 1", &format!("seed = {seed}")), "").unwrap()).unwrap();
    while winner_of(&simulation).is_none() {
        let now = simulation.ticks() / 30;
        for (_, names, to) in plan.iter().filter(|&&(second, ..)| second == now) {
            let state = Simulator::state_of(simulation.world());
            let is_meant = |name: &str| names.is_empty() || names.contains(&name);
            let units =
                state.units().filter(|unit| unit.settings.team == 1 && is_meant(&state.groups().at(unit.group).name));
            let units: Vec<_> = units.map(|unit| unit.id).collect();
            simulation.send(UnitCommand::deploy(units, Deployment::to((*to).into()).tagged(ATTACK)));
        }
        simulation.run(30).unwrap();
    }
    simulation
}

/// `rush` is where the whole army is sent, and sent again.
#[track_caller]
fn assert_only_the_plan_wins(name: &str, seeds: std::ops::RangeInclusive<u32>, rush: [f32; 2], plan: &Plan) {
    let wins = |plan: &Plan| {
        seeds.clone().into_par_iter().filter(|&seed| winner_of(&play(name, seed, plan)) == Some(1)).count()
    };
    let rush: Vec<_> = [2, 60, 120].map(|second| (second, &[][..], rush)).into();
    assert_eq!(
        [wins(&[]), wins(&rush), wins(plan)],
        [0, 0, seeds.count()],
        "by doing nothing, all attack-move and the plan"
    );
}

#[test]
fn the_bridge_is_held_only_by_a_good_plan() {
    assert_only_the_plan_wins("battle", SEEDS, [110.0, 50.0], BRIDGE);
}

#[test]
fn the_fort_is_taken_only_by_a_good_plan() {
    assert_only_the_plan_wins("fort", SEEDS, [110.0, 36.0], FORT);
}

#[test]
fn the_field_is_won_only_by_a_good_plan() {
    assert_only_the_plan_wins("field", 1..=1, [260.0, 190.0], FIELD);
}

#[test]
#[ignore = "it takes a quarter of an hour"]
fn the_field_is_won_only_by_a_good_plan_from_ten_seeds() {
    assert_only_the_plan_wins("field", SEEDS, [260.0, 190.0], FIELD);
}

#[test]
fn the_opponent_plays_another_game_from_another_seed() {
    let [first, second] = [1, 2].map(|seed| play("battle", seed, &[]).summary().hash);
    assert_ne!(first, second);
}

const BRIDGE: &Plan = &[];
const FORT: &Plan = &[];
const FIELD: &Plan = &[];
