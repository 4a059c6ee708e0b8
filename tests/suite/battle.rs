//! Fights, and what decides them.

use bevy::prelude::*;
use tercio::battle::{ATTACK, Arms, Battle, BattlePlugin, Fell, Opponent};
use tercio::prelude::*;
use tercio::scenario::{Scenario, Simulation};
use tercio::sim::{self, Checkpoint};

const PIKE: &str = "arm = 'pike', speed = 3.2, health = 10, damage = 1.5, reach = 1.8";
const SHOT: &str = "arm = 'shot', rank = 1, speed = 3.4, health = 6, damage = 1.6, reload = 3, reach = 28";
const HORSE: &str = "arm = 'horse', radius = 0.65, speed = 7, health = 18, damage = 3, reach = 1";

/// `groups` have a name, a team, a count, a place and their arms. Team 2 attacks team 1.
fn fight(seed: u32, land: &str, groups: &[(&str, u8, u32, [u32; 2], &str)], events: &str) -> Scenario {
    let group = |(name, team, count, at, arms): &(_, _, _, _, _)| {
        format!(
            "{{ name = '{name}', team = {team}, count = {count}, at = {at:?}, class = 'foot', variation = 0.05, {arms}, \
             flank = 0.5, footing = 1, morale = 0.6 }},"
        )
    };
    let groups: String = groups.iter().map(group).collect();
    let text = format!(
        "version = 1\nseed = {seed}\nmap = {{ size = [100, 120], {land} }}\ngroup = [{groups}]\nevent = [{events}]\n\
         class = {{ name = 'foot', slope_drag = 1, speeds.ford = 0.5 }}\nbattle = {{ attacker = 2, defender = 1, seconds = 600 }}"
    );
    Scenario::parse(&text, "").unwrap()
}

fn order(seconds: u32, action: &str, group: &str, to: [u32; 2], more: &str) -> String {
    format!("{{ time = {seconds}, action = '{action}', group = {group}, to = {to:?}, {more} }},")
}

fn winner(scenario: &Scenario, seconds: u32) -> Option<u8> {
    let mut simulation = Simulation::new(scenario).unwrap();
    (0..seconds).find_map(|_| {
        simulation.run(30).unwrap();
        simulation.world().resource::<Battle>().winner()
    })
}

#[test]
fn the_same_army_wins_from_a_hill_or_behind_a_ford_and_loses_in_the_open() {
    let armies = [("blue", 1, 100, [50, 80], PIKE), ("red", 2, 121, [50, 30], PIKE)];
    let orders = order(0, "attack", "'blue'", [50, 80], "facing = 0") + &order(0, "attack", "'red'", [50, 100], "");
    let hill = "{ time = 0, action = 'raise', at = [50, 88], radius = 40, by = 12 },";
    let river = "ground = [{ kind = 'water', rect = [0, 58, 100, 15] }, { kind = 'ford', rect = [44, 58, 12, 15] }]";
    let holding =
        order(0, "move", "'blue'", [50, 77], "facing = 0, width = 20") + &order(0, "attack", "'red'", [50, 100], "");
    for seed in 1..=3 {
        assert_eq!(winner(&fight(seed, "", &armies, &orders), 200), Some(2), "in the open, seed {seed}");
        assert_eq!(
            winner(&fight(seed, "", &armies, &format!("{hill}{orders}")), 200),
            Some(1),
            "on the hill, seed {seed}"
        );
        assert_eq!(winner(&fight(seed, river, &armies, &holding), 200), Some(1), "at the ford, seed {seed}");
    }
}

#[test]
fn a_tercio_stands_against_horse_that_destroys_as_many_musketeers_alone() {
    let horse = ("red", 2, 64, [50, 15], HORSE);
    let charge = order(12, "attack", "'red'", [50, 90], "");
    for seed in 1..=3 {
        let alone = [("shot", 1, 200, [50, 90], SHOT), horse];
        assert_eq!(winner(&fight(seed, "", &alone, &charge), 120), Some(2), "seed {seed}");
        let mixed = [("pikes", 1, 136, [50, 90], PIKE), ("shot", 1, 64, [68, 90], SHOT), horse];
        let form = order(0, "attack", "['pikes', 'shot']", [50, 90], "formation = 'tercio', facing = 0");
        assert_eq!(winner(&fight(seed, "", &mixed, &(form + &charge)), 120), Some(1), "seed {seed}");
    }
}

#[test]
fn pikes_stop_horse_only_from_the_front_and_shot_wears_them_down() {
    let armies = [("blue", 1, 100, [50, 80], PIKE), ("red", 2, 49, [50, 20], HORSE)];
    for (facing, expected) in [(0, 1), (180, 2)] {
        let orders = order(0, "move", "'blue'", [50, 80], &format!("facing = {facing}"))
            + &order(3, "attack", "'red'", [50, 85], "");
        assert_eq!(winner(&fight(1, "", &armies, &orders), 120), Some(expected), "facing {facing}");
    }
    let armies = [("blue", 1, 100, [50, 80], PIKE), ("red", 2, 64, [50, 20], SHOT)];
    assert_eq!(winner(&fight(1, "", &armies, &order(0, "attack", "'red'", [50, 80], "")), 120), Some(2));
}

#[test]
fn walls_and_hills_block_shots() {
    let armies = [("blue", 1, 4, [50, 70], "health = 5"), ("red", 2, 4, [50, 50], SHOT)];
    let hill = "{ time = 0, action = 'raise', at = [50, 60], radius = 9, by = 4 }";
    assert_eq!(winner(&fight(1, "", &armies, ""), 20), Some(2));
    assert_eq!(winner(&fight(1, "walls = [[30, 60, 40, 1]]", &armies, ""), 20), None);
    assert_eq!(winner(&fight(1, "", &armies, hill), 20), None);
}

#[test]
fn a_fight_saves_and_rolls_back_to_the_same_bits() {
    let mut straight = Simulation::new(&Scenario::open("battle").unwrap()).unwrap();
    let fallen = |simulation: &Simulation| simulation.world().resource::<Battle>().losses(1).1;
    assert!((0..120).any(|_| straight.run(30).is_ok() && fallen(&straight) > 0));
    let fallen_before = fallen(&straight);
    let checkpoint = Checkpoint::capture(straight.world_mut());
    let mut resumed =
        Simulation::new(&crate::files::reopened(&Scenario::exact_save(straight.world_mut(), "a"))).unwrap();
    straight.run(300).unwrap();
    resumed.run(300).unwrap();
    assert!(0 < fallen_before && fallen_before < fallen(&straight));
    assert_eq!(sim::checksum(resumed.world()), sim::checksum(straight.world()));
    checkpoint.restore(straight.world_mut());
    assert_eq!(fallen(&straight), fallen_before);
    straight.run(300).unwrap();
    assert_eq!(sim::checksum(resumed.world()), sim::checksum(straight.world()));
}

#[test]
fn a_game_s_own_entities_fight_and_the_opponent_plays_through_commands() {
    let mut host = crate::host::Host::with_walls(&[]);
    host.app.add_plugins(BattlePlugin).insert_resource(Opponent { team: 2, first_tick: 0 });
    let arms = |damage| Arms { health: Some(6.0), damage, ..default() };
    let victim = host.spawn((Unit::default().with_team(1), arms(1.0)), 10.0, 10.0);
    let hunter = host.spawn((Unit::default().with_team(2), arms(3.0)), 30.0, 10.0);
    assert!((0..5).any(|_| host.wait(1.0).ask(move |query| query.tag(hunter)) == Some(ATTACK)));
    host.wait(9.0);
    assert!(host.world().get_entity(victim).is_err());
    assert_eq!(host.heard::<Fell>().iter().map(|fell| fell.settings.team).collect::<Vec<_>>(), [1]);
}

#[test]
fn bad_arms_and_goals_are_refused_by_name() {
    for (group, battle, cause) in [
        ("health = 0", "", "`health` must be from"),
        ("reach = -1", "", "`reach` must be from"),
        ("arm = 'sling'", "", "one of pike, shot, horse"),
        ("", "attacker = 1, defender = 1, seconds = 9", "must not be the attacker"),
        ("", "attacker = 1, seconds = 9", "`defender` is missing"),
    ] {
        let text = crate::run::text([9, 9], "", &format!("{{ name = 'a', positions = [], {group} }}"), "");
        let error = Scenario::parse(&format!("{text}battle = {{ {battle} }}"), "").unwrap_err().to_string();
        assert!(error.contains(cause), "`{error}` lacks `{cause}`");
    }
}

#[test]
fn a_saved_battle_of_format_1_opens_and_is_fought_out() {
    let scenario = Scenario::open("tests/saved/battle-1.toml").unwrap();
    assert!(scenario.warning().is_some_and(|warning| warning.contains("goes on whole")));
    let summary = Simulation::new(&scenario).unwrap().summary();
    assert_eq!((summary.units, summary.ticks), (8, 180));
    assert_eq!(winner(&scenario, 54), Some(1));
}
