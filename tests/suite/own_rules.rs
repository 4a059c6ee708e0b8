//! The example of a game with its own rules.

use bevy::prelude::*;
use tercio::battle::ATTACK;
use tercio::prelude::*;
use tercio::sim::{Checkpoint, checksum, run_tick};

use crate::host::Host;
use crate::own_rules_example::{Health, rules};

const BEYOND: Vec2 = Vec2::new(30.0, 0.0);

fn attack() -> Host {
    let mut host = Host::with_walls(&[]);
    host.app.add_plugins(rules);
    host.wait(0.0).wait(0.1);
    let squad = members(&mut host, 1);
    host.send(UnitCommand::order(squad, UnitMove::to(BEYOND).tagged(ATTACK)));
    host
}

fn members(host: &mut Host, team: u8) -> Vec<Entity> {
    let units = host.ask(|query| query.units().collect::<Vec<_>>());
    units.into_iter().filter(|&unit| host.app.world().get::<Unit>(unit).unwrap().team == team).collect()
}

#[test]
fn the_squad_fights_its_way_through_and_forms_up_beyond() {
    let mut host = attack();
    let mut seen = Vec::new();
    for _ in 0..600 {
        seen.extend(
            host.wait(0.1).ask(|query| query.units().filter_map(|unit| query.activity(unit)).collect::<Vec<_>>()),
        );
    }
    assert!(seen.contains(&Activity::Frozen) && seen.contains(&Activity::Thrown));
    let survivors = members(&mut host, 1);
    assert!(members(&mut host, 2).is_empty() && (4..24).contains(&survivors.len()), "{} are left", survivors.len());
    for unit in survivors {
        assert!(host.body(unit).position().distance(BEYOND) < 5.0 && host.body(unit).velocity() == Vec2::ZERO);
    }
}

#[test]
fn a_fight_that_is_rolled_back_again_and_again_keeps_its_bits() {
    let [mut straight, mut rolled] = [attack(), attack()];
    let mut deaths_undone = 0;
    for round in 0..60 {
        let checkpoint = Checkpoint::capture(rolled.world());
        let checkpoint =
            if round % 2 == 0 { checkpoint } else { Checkpoint::from_bytes(&checkpoint.to_bytes()).unwrap() };
        let count = |host: &mut Host| host.world().query::<(&Health, &Transform)>().iter(host.world()).len();
        let living = count(&mut rolled);
        (0..25).for_each(|_| run_tick(rolled.world()));
        deaths_undone += living - count(&mut rolled);
        checkpoint.try_restore(rolled.world()).unwrap();
        assert_eq!(count(&mut rolled), living);
        let sums = [&mut straight, &mut rolled].map(|host| checksum(host.wait(0.5).world()));
        assert_eq!(sums[0], sums[1], "round {round}");
    }
    assert!(deaths_undone >= 18);
}
