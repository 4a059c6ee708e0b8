//! The three opponents against each other, and the built-in battles against three ways of playing them.

use bevy::prelude::*;
use rayon::prelude::*;
use tercio::battle::{ATTACK, Battle, Opponent, Skill};
use tercio::prelude::*;
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{Aim, Deployment, Simulator};

use Order::{Attack, AttackMove, Line, Stand};

const SEEDS: std::ops::RangeInclusive<u32> = 1..=10;

fn winner_of(simulation: &Simulation) -> Option<u8> {
    simulation.world().resource::<Battle>().winner()
}

/// Two like armies of all arms, on an open field.
fn arena(seed: u32) -> Scenario {
    let pike = "arm = 'pike', speed = 3.2, health = 16, damage = 1.5, reach = 1.8";
    let shot = "arm = 'shot', speed = 3.4, health = 10, damage = 2, reload = 3, reach = 28";
    let horse = "arm = 'horse', radius = 0.65, speed = 7, health = 28, damage = 3, reach = 1";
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
    assert!(wins[0] >= 7 && wins[1] >= 7, "{wins:?} of ten");
}

#[derive(Clone, Copy)]
enum Order {
    /// To march to a point and stand there, facing so many degrees from north.
    Stand([f32; 2], f32),
    /// To form a line there that faces north, with so many in each rank.
    Line([f32; 2], u32),
    AttackMove([f32; 2]),
    Attack(&'static str),
}

/// A second, one of the player's regiments or `ALL`, and its order.
type Plan = [(u32, &'static str, Order)];
const ALL: &str = "";

const BRIDGE: &Plan = &[
    (2, "pikes", Stand([110.0, 126.0], 0.0)),
    (2, "reserve", Stand([92.0, 130.0], 300.0)),
    (2, "muskets", Stand([128.0, 124.0], 330.0)),
    (2, "horse", Stand([110.0, 150.0], 270.0)),
    (50, "horse", Attack("red muskets")),
    (70, "horse", Attack("red muskets")),
];
const FORT: &Plan = &[
    (2, "horse", Attack("red horse")),
    (8, "pikes", Stand([110.0, 88.0], 0.0)),
    (25, "muskets", AttackMove([110.0, 70.0])),
    (60, "reserve", Stand([128.0, 84.0], 0.0)),
    (80, "pikes", Stand([110.0, 70.0], 0.0)),
    (85, "muskets", AttackMove([110.0, 50.0])),
    (140, "pikes", AttackMove([110.0, 40.0])),
    (150, "reserve", AttackMove([110.0, 36.0])),
];
const FIELD: &Plan = &[
    (0, "west pikes", Stand([130.0, 290.0], 330.0)),
    (0, "east pikes", Stand([390.0, 290.0], 30.0)),
    (0, "west horse", Stand([175.0, 400.0], 0.0)),
    (0, "east horse", Stand([345.0, 400.0], 0.0)),
    (8, "west muskets", Line([212.0, 338.0], 80)),
    (8, "east muskets", Line([308.0, 338.0], 80)),
    (80, "west horse", Attack("red west muskets")),
    (80, "east horse", Attack("red east muskets")),
    (90, "pikes", AttackMove([230.0, 270.0])),
    (90, "reserve", AttackMove([290.0, 270.0])),
    (140, ALL, AttackMove([260.0, 220.0])),
];

fn give(simulation: &mut Simulation, regiment: &str, order: Order) {
    let state = Simulator::state_of(simulation.world());
    let members = |name: &str, team| {
        let units = state.units().filter(move |unit| unit.settings.team == team);
        let named = units.filter(|unit| name == ALL || state.groups().at(unit.group).name == name);
        named.map(|unit| unit.id).collect::<Vec<_>>()
    };
    let units = members(regiment, 1);
    let command = match order {
        Stand(to, facing) => UnitCommand::order(units, UnitMove::to(to.into()).facing(facing)),
        Line(to, width) => {
            UnitCommand::order(units, UnitMove::to(to.into()).facing(0.0).formation(Formation::Ranks(width)))
        }
        AttackMove(to) => UnitCommand::deploy(units, Deployment::to(to.into()).tagged(ATTACK)),
        Attack(enemy) => {
            let Some(&target) = members(enemy, 2).first() else { return };
            UnitCommand::deploy(units, Deployment::from(Aim::Pursue(target.into())).tagged(ATTACK))
        }
    };
    simulation.send(command);
}

fn play(name: &str, seed: u32, plan: &Plan) -> Simulation {
    let demo = std::fs::read_to_string(format!("assets/demos/{name}.toml")).unwrap();
    let scenario = Scenario::parse(&demo.replace("seed = 1", &format!("seed = {seed}")), "").unwrap();
    let mut simulation = Simulation::new(&scenario).unwrap();
    while winner_of(&simulation).is_none() {
        let now = simulation.ticks() / 30;
        for &(_, regiment, order) in plan.iter().filter(|&&(second, ..)| second == now) {
            give(&mut simulation, regiment, order);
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
    let rush: Vec<_> = [2, 60, 120].map(|second| (second, ALL, AttackMove(rush))).into();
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
#[ignore = "it takes ten minutes"]
fn the_field_is_won_only_by_a_good_plan_from_ten_seeds() {
    assert_only_the_plan_wins("field", SEEDS, [260.0, 190.0], FIELD);
}

#[test]
fn the_opponent_plays_another_game_from_another_seed() {
    let [first, second] = [1, 2].map(|seed| play("battle", seed, &[]).summary().hash);
    assert_ne!(first, second);
}

#[test]
fn a_defender_answers_shot_from_beyond_its_ground() {
    let text = "version = 1\nmap.size = [60, 160]
        battle = { attacker = 1, defender = 2, opponent = 2, area = [20, 5, 20, 10], seconds = 99 }
        group = [{ name = 'shot', team = 1, count = 9, at = [30, 140], arm = 'shot', health = 5, damage = 0.1, reach = 150 },
            { name = 'guard', team = 2, count = 25, at = [30, 10], arm = 'pike', health = 50, damage = 2 }]";
    let mut simulation = Simulation::new(&Scenario::parse(text, "").unwrap()).unwrap();
    simulation.run(90 * 30).unwrap();
    assert_eq!(winner_of(&simulation), Some(2));
}
