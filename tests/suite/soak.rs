//! Random maps, orders, edits, spawns and removals. `SOAK_SEEDS=500` runs more of them.

use bevy::prelude::*;
use rayon::prelude::*;
use tercio::prelude::*;
use tercio::sim::UnitId;

use crate::run::{Dice, positions, start};

const SIDE: u32 = 60;

fn rect(dice: &mut Dice) -> [u32; 4] {
    let (long, short) = (1 + dice.below(20), 1 + dice.below(5));
    let (width, height) = if dice.below(2) == 0 { (long, short) } else { (short, long) };
    [dice.below(SIDE), dice.below(SIDE), width, height]
}

fn command(dice: &mut Dice, finite: bool) -> UnitCommand {
    let (group, at) = (["a", "b", "c"][dice.below(3) as usize].to_owned(), dice.point(SIDE as f32));
    let who = Units::Groups(vec![group.clone()]);
    let [x, y, width, height] = rect(dice).map(|number| number as i32);
    let plan = Move::to(at).formation(Shape::ALL[dice.below(6) as usize]).facing(dice.below(360) as f32);
    match dice.below(if finite { 5 } else { 16 }) {
        0..=3 => UnitCommand::order(who, plan),
        4 => UnitCommand::order(who, Task::Stop),
        5 => UnitCommand::order(who, Task::Hold),
        6 => UnitCommand::queued(who, plan),
        7 => UnitCommand::order(who, Task::Patrol(plan, vec![dice.point(SIDE as f32)])),
        8 => UnitCommand::order(who, Task::Wander { points: vec![at, dice.point(SIDE as f32)], pause: 1.0 }),
        9 | 10 => UnitCommand::Block { rect: CellRect::new(x, y, width, height), lasts: (x % 2 == 0).then_some(3.0) },
        11 => UnitCommand::Clear(CellRect::new(x, y, width, height)),
        12 => UnitCommand::Spawn { group, count: 1 + dice.below(6), at },
        13 => UnitCommand::Remove(Units::Newest(group, dice.below(6))),
        14 => UnitCommand::Place { unit: vec![UnitId(dice.below(40))].into(), to: at },
        _ => UnitCommand::order(vec![UnitId(dice.below(40))], Task::Targets(vec![at])),
    }
}

fn soak(seed: u64) -> Result<(), String> {
    let mut dice = Dice(seed);
    let walls: String = (0..dice.below(14)).map(|_| format!("{:?},", rect(&mut dice))).collect();
    let kinds = [("a", 60, "variation = 0.15"), ("b", 40, "speed = 3"), ("c", 4, "radius = 0.9")];
    let groups = kinds.map(|(name, most, extra)| {
        format!(r#"{{ name = "{name}", count = {}, at = {}, {extra} }}"#, 1 + dice.below(most), dice.point(SIDE as f32))
    });
    let mut simulation = start([SIDE; 2], &walls, &groups.join(","), "");
    for _ in 0..25 {
        simulation.send(command(&mut dice, false));
        simulation.run(1 + dice.below(45)).map_err(|error| error.to_string())?;
        if !positions(&simulation).iter().all(|at| at.is_finite()) {
            return Err("a position is not finite".into());
        }
    }
    simulation.send(UnitCommand::order(Units::All, Task::Stop));
    (0..4).for_each(|_| simulation.send(command(&mut dice, true)));
    let rests = (0..40).any(|_| {
        let before = positions(&simulation);
        simulation.run(150).is_ok() && positions(&simulation) == before && simulation.summary().arrived == before.len()
    });
    let grid = simulation.world().resource::<Battlefield>().grid();
    match positions(&simulation).iter().find(|&&at| !grid.is_clear(at, at, 0.3)) {
        Some(at) => Err(format!("a unit is left in a wall at {at}")),
        None => rests.then_some(()).ok_or("they never all rest in their places".into()),
    }
}

fn assert_all_rest(seeds: Vec<u64>) {
    let failures: Vec<_> = seeds.into_par_iter().filter_map(|seed| Some((seed, soak(seed).err()?))).collect();
    assert!(failures.is_empty(), "{failures:?}");
}

#[test]
fn whatever_happens_every_unit_comes_to_rest_in_its_place() {
    let seeds = std::env::var("SOAK_SEEDS").map_or(24, |seeds| seeds.parse().unwrap());
    assert_all_rest((0..seeds).collect());
}

#[test]
fn an_arch_at_a_door_breaks_up() {
    assert_all_rest(vec![122, 326]);
}

#[test]
fn a_unit_between_two_equal_routes_takes_one() {
    assert_all_rest(vec![419, 554, 705, 1226]);
}

#[test]
fn units_whose_places_overlap_by_a_hair_fall_asleep() {
    assert_all_rest(vec![1538, 1916]);
}
