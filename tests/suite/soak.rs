//! Random maps, orders, edits, spawns and removals. `SOAK_SEEDS=2000` runs more of them.

use std::collections::HashSet;

use bevy::prelude::*;
use rayon::prelude::*;
use tercio::prelude::*;
use tercio::scenario::Simulation;
use tercio::sim::UnitId;

use crate::run::{Dice, positions, start};

const SIDE: u32 = 60;
/// Once the orders stop, everyone must be at rest within this many spans of five seconds.
const SPANS_TO_REST: u32 = 40;
const MAX_OVERLAP: f32 = 0.02;

fn rect(dice: &mut Dice) -> [u32; 4] {
    let long = 1 + dice.below(20);
    let short = 1 + dice.below(5);
    let [width, height] = if dice.below(2) == 0 { [long, short] } else { [short, long] };
    [dice.below(SIDE), dice.below(SIDE), width, height]
}

/// Loose blocks, often a wall across the map with a door of 1 to 3 m, and often a yard that nobody can get into.
fn walls(dice: &mut Dice) -> (Vec<[u32; 4]>, Vec2) {
    let mut walls: Vec<_> = (0..dice.below(12)).map(|_| rect(dice)).collect();
    if dice.below(2) == 0 {
        let [x, y] = [15, 15].map(|least| least + dice.below(SIDE - 30));
        walls.extend([[x, 0, 1, y], [x, y + [1, 1, 2, 3][dice.below(4) as usize], 1, SIDE]]);
    }
    let [x, y] = [0; 2].map(|_| dice.below(SIDE - 9));
    if dice.below(2) == 0 {
        walls.extend([[x, y, 9, 1], [x, y + 8, 9, 1], [x, y, 1, 9], [x + 8, y, 1, 9]]);
    }
    (walls, UVec2::new(x, y).as_vec2() + 4.5)
}

pub fn command(dice: &mut Dice, yard: Vec2, finite: bool) -> UnitCommand {
    let group = ["a", "b", "c"][dice.below(3) as usize].to_owned();
    let at = if dice.below(6) == 0 { yard } else { dice.point(SIDE as f32) };
    let who = Units::Groups(vec![group.clone()]);
    let [x, y, width, height] = rect(dice).map(|number| number as i32);
    let plan = UnitMove::to(at).formation(Shape::ALL[dice.below(6) as usize]).facing(dice.below(360) as f32);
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

/// A random map with three groups on it, and the middle of its yard.
pub fn game(dice: &mut Dice) -> (Simulation, Vec2) {
    let (walls, yard) = walls(dice);
    let kinds = [("a", 60, "variation = 0.15"), ("b", 40, "speed = 3"), ("c", 4, "radius = 0.9")];
    let groups = kinds.map(|(name, most, extra)| {
        format!(r#"{{ name = "{name}", count = {}, at = {}, {extra} }}"#, 1 + dice.below(most), dice.point(SIDE as f32))
    });
    let walls: String = walls.iter().map(|wall| format!("{wall:?},")).collect();
    (start([SIDE; 2], &walls, &groups.join(","), ""), yard)
}

/// Sends a command, and in one case of four sends an order again every other tick.
fn send(simulation: &mut Simulation, command: UnitCommand, dice: &mut Dice) -> Result<(), tercio::Error> {
    let repeats = if matches!(command, UnitCommand::Order { queue: false, .. }) && dice.below(4) == 0 { 15 } else { 0 };
    for _ in 0..repeats {
        simulation.send(command.clone());
        simulation.run(2)?;
    }
    simulation.send(command);
    Ok(())
}

fn soak(seed: u64) -> Result<(), Box<dyn std::error::Error>> {
    let mut dice = Dice(seed);
    let (mut simulation, yard) = game(&mut dice);
    for _ in 0..25 {
        send(&mut simulation, command(&mut dice, yard, false), &mut dice)?;
        simulation.run(1 + dice.below(45))?;
        if !positions(&simulation).iter().all(|at| at.is_finite()) {
            return Err("a position is not finite".into());
        }
    }
    simulation.send(UnitCommand::order(Units::All, Task::Stop));
    let mut reader = simulation.world().resource::<Messages<Unreachable>>().get_cursor_current();
    (0..4).for_each(|_| simulation.send(command(&mut dice, yard, true)));
    let mut unreachable = HashSet::<Entity>::new();
    for _ in 0..SPANS_TO_REST {
        let before = positions(&simulation);
        simulation.run(150)?;
        unreachable.extend(reader.read(simulation.world().resource()).flat_map(|message| &message.units));
        // Whoever is not in its place must have been reported.
        if positions(&simulation) == before && simulation.summary().arrived + unreachable.len() >= before.len() {
            return Ok(check_ground(&mut simulation)?);
        }
    }
    Err("they never all come to rest".into())
}

fn check_ground(simulation: &mut Simulation) -> Result<(), String> {
    let world = simulation.world_mut();
    let discs: Vec<_> =
        world.query::<(&Body, &Unit)>().iter(world).map(|(body, unit)| (body.position(), unit.radius)).collect();
    for (index, &(at, radius)) in discs.iter().enumerate() {
        if !world.resource::<Battlefield>().grid().is_clear(at, at, radius - MAX_OVERLAP) {
            return Err(format!("a unit is left in a wall at {at}"));
        }
        if discs[..index].iter().any(|&(other, other_radius)| at.distance(other) < radius + other_radius - MAX_OVERLAP)
        {
            return Err(format!("two units are left in each other at {at}"));
        }
    }
    Ok(())
}

#[test]
fn whatever_happens_every_unit_comes_to_rest_in_its_place_or_is_reported() {
    let seeds = std::env::var("SOAK_SEEDS").map_or(40, |seeds| seeds.parse().unwrap());
    let failures: Vec<_> =
        (0..seeds).into_par_iter().filter_map(|seed| Some((seed, soak(seed).err()?.to_string()))).collect();
    assert!(failures.is_empty(), "{failures:?}");
}
