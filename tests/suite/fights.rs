//! Regiments fight as regiments: ranks, pursuit, the charge, morale, and the end of a battle.

use bevy::prelude::*;
use tercio::battle::{Battle, Report};
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{Command, Move, Simulator, Units};

const PIKE: &str = "health = 10, damage = 1, reach = 0.8";
const HORSE: &str = "arm = 'horse', radius = 0.65, speed = 8, health = 10, damage = 2, reach = 0.8";

struct Fight(Simulation);

/// Groups and events are the insides of inline tables.
fn fight(head: &str, groups: &[&str], events: &[&str]) -> Fight {
    let tables = |list: &[&str]| list.iter().map(|table| format!("{{ {table} }},")).collect::<String>();
    let text = format!(
        "version = 1\nmap.size = [200, 200]\n{head}\ngroup = [{}]\nevent = [{}]",
        tables(groups),
        tables(events)
    );
    Fight(Simulation::new(&Scenario::parse(&text, "").unwrap()).unwrap())
}

impl Fight {
    fn wait(&mut self, seconds: f32) -> &mut Self {
        self.0.run((30.0 * seconds) as u32).unwrap();
        self
    }

    fn positions(&self, group: &str) -> Vec<Vec2> {
        let state = Simulator::state_of(self.0.world());
        state
            .units()
            .filter(|unit| state.groups().at(unit.group).name == group)
            .map(|unit| unit.body.position())
            .collect()
    }

    fn span(&self, group: &str) -> Rect {
        let (min, max) = tercio::math::bounds(self.positions(group));
        Rect { min, max }
    }

    fn battle(&self) -> &Battle {
        self.0.world().resource()
    }

    fn report(&self, name: &str) -> Report {
        self.battle().reports().into_iter().find(|report| report.name == name).unwrap()
    }
}

#[test]
fn the_survivors_of_a_regiment_stand_in_full_ranks_behind_its_old_front() {
    for radius in [0.4, 0.7] {
        let wall = format!("name = 'wall', team = 2, count = 100, at = [60, 50], radius = {radius}, {PIKE}");
        let raiders = format!("name = 'raiders', team = 1, count = 30, at = [60, 20], {PIKE}");
        let orders = ["time = 1, action = 'attack', group = 'raiders', to = [60, 90]"];
        let mut fight = fight("", &[&wall, &raiders], &orders);
        let front = fight.span("wall").min.y;
        let survivors = fight.wait(90.0).positions("wall");
        assert!(fight.positions("raiders").is_empty() && survivors.len() < 95);
        let in_rank = |rank: usize| {
            survivors.iter().filter(|at| (at.y - front - 3.0 * radius * rank as f32).abs() < 0.15).count()
        };
        assert!((0..survivors.len() / 10).all(|rank| in_rank(rank) == 10), "radius {radius}");
    }
}

#[test]
fn attackers_keep_their_frontage_against_a_narrower_enemy() {
    let line = format!("name = 'line', team = 1, count = 150, at = [60, 60], {PIKE}");
    let block = "name = 'block', team = 2, count = 25, at = [60, 30], health = 500";
    let orders = [
        "time = 0, action = 'attack', group = 'line', to = [60, 60], facing = 0, width = 30",
        "time = 12, action = 'attack', group = 'line', to = [60, 5], width = 30",
    ];
    let span = fight("", &[&line, block], &orders).wait(30.0).span("line");
    assert!(span.width() > 32.0 && span.height() < 14.0 && span.min.y > 24.0, "{span:?}");
}

#[test]
fn a_pursuit_passes_other_enemies_by() {
    let own = format!("name = 'own', team = 1, count = 16, at = [20, 50], {PIKE}");
    let others = [
        "name = 'bait', team = 2, count = 4, at = [45, 58], health = 5",
        "name = 'prey', team = 2, count = 4, at = [80, 50], health = 5",
    ];
    let mut fight = fight(
        "",
        &[&own, others[0], others[1]],
        &["time = 0, action = 'deploy', group = 'own', target = 20, attack = true"],
    );
    assert_eq!([fight.wait(30.0).positions("prey").len(), fight.positions("bait").len()], [0, 4]);
}

#[test]
fn a_pursuer_strikes_on_the_move_and_an_attack_move_lets_a_scout_go() {
    for speed in [4.5, 9.0] {
        let hunter = format!("name = 'hunter', team = 1, positions = [[17, 15]], speed = {speed}, {PIKE}");
        let orders = [
            "time = 0, action = 'move', group = 'prey', to = [190, 15]",
            "time = 0, action = 'attack', group = 'hunter', target = 0",
        ];
        let mut chase =
            fight("", &["name = 'prey', team = 2, positions = [[20, 15]], speed = 3, health = 10", &hunter], &orders);
        assert!(chase.wait(13.0).positions("prey").is_empty(), "at {speed} m/s");
        let own = format!("name = 'own', team = 1, count = 25, at = [8, 20], speed = {speed}, {PIKE}");
        let orders = [
            "time = 0, action = 'attack', group = 'own', to = [70, 20]",
            "time = 4, action = 'move', group = 'scout', to = [30, 195]",
        ];
        let mut bait =
            fight("", &["name = 'scout', team = 2, positions = [[30, 24]], speed = 3, health = 1e6", &own], &orders);
        assert!(bait.wait(45.0).span("own").center().distance(Vec2::new(70.0, 20.0)) < 1.0, "at {speed} m/s");
    }
}

#[test]
fn horse_charges_shot_only_from_a_gallop_and_never_the_front_of_pikes() {
    let felled = |arm: &str, from: u32, seconds: f32| {
        let foot = format!("name = 'foot', team = 2, count = 144, at = [80, 30], arm = '{arm}', health = 10");
        let horse = format!("name = 'horse', team = 1, count = 25, at = [{from}, 30], {HORSE}");
        let orders = [
            "time = 0, action = 'move', group = 'foot', to = [80, 30], facing = 270",
            "time = 2, action = 'attack', group = 'horse', to = [110, 30]",
        ];
        let mut fight = fight("", &[&foot, &horse], &orders);
        (fight.wait(seconds).report("horse").kills, fight.span("horse").max.x - 73.4)
    };
    let [gallop, standstill, pikes] = [felled("shot", 27, 10.0), felled("shot", 67, 5.0), felled("pike", 27, 10.0)];
    assert!(
        gallop.0 >= standstill.0 + 5 && gallop.1 > 4.0 && pikes.0 == 0 && pikes.1 < 1.0,
        "{gallop:?} {standstill:?} {pikes:?}"
    );
}

#[test]
fn only_shot_reaches_a_flyer() {
    for (reach, left) in [(3, 1), (20, 0)] {
        let own = format!("name = 'own', team = 1, count = 4, at = [20, 20], damage = 1, reach = {reach}");
        let hawk = "name = 'hawk', team = 2, class = 'wings', positions = [[21, 21]], health = 3";
        assert_eq!(
            fight("class = { name = 'wings', flies = true }", &[&own, hawk], &[]).wait(5.0).positions("hawk").len(),
            left
        );
    }
}

/// Blue stands facing a way, and red attacks it from the north until it is called off.
fn assault(facing: u32, called_off: u32, more: &[&str]) -> Fight {
    let blue = "name = 'blue', team = 1, count = 100, at = [100, 100], health = 50, morale = 0.6";
    let red = "name = 'red', team = 2, count = 100, at = [100, 80], health = 10, damage = 1, reach = 1.8";
    let orders = [
        &format!("time = 0, action = 'move', group = 'blue', to = [100, 100], facing = {facing}")[..],
        "time = 1, action = 'attack', group = 'red', to = [100, 100]",
        &format!("time = {called_off}, action = 'move', group = 'red', to = [100, 10]"),
    ];
    fight("", &[&[blue, red], more].concat(), &orders)
}

#[test]
fn morale_falls_faster_from_behind_and_recovers() {
    let [mut front, mut rear] = [0, 180].map(|facing| assault(facing, 10, &[]));
    let [steady, shaken] = [&mut front, &mut rear].map(|fight| fight.wait(10.0).report("blue").nerve);
    assert!(steady > 0.8 && shaken < steady - 0.15, "{steady} and {shaken}");
    assert!(rear.wait(35.0).report("blue").nerve > 0.9);
}

#[test]
fn a_flight_shakes_the_neighbours_and_a_regiment_that_was_only_shaken_rallies() {
    let friends = [
        "name = 'near', team = 1, count = 9, at = [135, 100], health = 1, morale = 0.6",
        "name = 'far', team = 1, count = 9, at = [190, 100], health = 1, morale = 0.6",
    ];
    let mut fight = assault(180, 40, &friends);
    assert!((0..80).any(|_| fight.wait(0.5).report("blue").standing == 0), "it never runs");
    assert!(fight.report("near").nerve < 0.9 && fight.report("far").nerve == 1.0);
    let blue = fight.wait(50.0).report("blue");
    assert!(blue.fallen < 48 && blue.standing == 100 - blue.fallen, "{blue:?}");
    assert!(fight.span("blue").size().max_element() < 17.0, "it has not formed up");
}

#[test]
fn one_who_rallies_obeys_the_march_that_was_ordered_as_it_ran() {
    let mut fight = assault(180, 40, &[]);
    assert!((0..80).any(|_| fight.wait(0.5).report("blue").standing == 0), "it never runs");
    fight.0.send(Command::order(Units::Groups(vec!["blue".into()]), Move::to(Vec2::new(30.0, 130.0))));
    assert!(fight.wait(90.0).span("blue").center().distance(Vec2::new(30.0, 130.0)) < 3.0);
}

#[test]
fn a_late_attacker_wins_and_then_no_blow_lands() {
    let groups = [
        "name = 'late', team = 1, positions = [], health = 1000, damage = 10",
        "name = 'guard', team = 2, count = 16, at = [30, 20], health = 1",
        "name = 'guns', team = 2, count = 4, at = [70, 20], health = 1000, damage = 1, reach = 60",
    ];
    let orders = [
        "time = 3, action = 'spawn', group = 'late', count = 25, at = [20, 20]",
        "time = 4, action = 'attack', group = 'late', to = [32, 20]",
    ];
    let mut fight = fight("battle = { attacker = 1, defender = 2, seconds = 90 }", &groups, &orders);
    assert_eq!(fight.wait(20.0).battle().winner(), Some(1));
    assert_eq!([fight.wait(5.0).report("late").hit.is_some(), fight.report("guns").is_firing], [false; 2]);
}

#[test]
fn a_retuned_unit_fights_with_its_new_size_and_team() {
    let own = format!("name = 'own', team = 1, count = 9, at = [10, 20], {PIKE}");
    let orders = [
        "time = 0.5, action = 'tune', group = 'giant', radius = 7, team = 2",
        "time = 1, action = 'attack', group = 'own', to = [40, 20]",
    ];
    let mut fight = fight("", &["name = 'giant', team = 1, positions = [[40, 20]], health = 10", &own], &orders);
    assert_eq!([fight.wait(15.0).battle().losses(2), fight.battle().losses(1)], [(1, 1), (9, 0)]);
}

#[test]
fn an_arm_picks_the_model_and_a_group_that_is_added_takes_its_model_s_arms() {
    let orders = [
        "time = 0, action = 'group', name = 'new', team = 2, model = 'musketeer'",
        "time = 0, action = 'spawn', group = 'new', count = 30, at = [40, 20]",
    ];
    let mut fight = fight("", &[&format!("name = 'horse', team = 1, count = 1, at = [20, 20], {HORSE}")], &orders);
    assert_eq!(Simulator::state_of(fight.0.world()).groups().as_slice()[0].model.unwrap().name(), "rider");
    assert_eq!(fight.wait(3.0).report("new").kills, 1);
}
