//! Interrupting orders, and editing queues.

use tercio_core::engine::saves::Description;
use tercio_core::engine::{Approach, Command, Engine, Move, Task, UnitId};
use tercio_core::glam::{Vec2, vec2};

use crate::{assert_all_rest_in_place, field, position, spawn, wait};

fn stops_of(engine: &Engine, unit: UnitId) -> Vec<Vec2> {
    engine.state().queued_for(unit).filter_map(|task| Some(task.plan()?.to)).collect()
}

#[test]
fn one_who_leaves_a_march_for_a_target_takes_a_place_in_it_again() {
    for is_saved in [false, true] {
        let mut engine = field(100);
        let squad = spawn(&mut engine, "a", 16, 10.0, 20.0);
        let target = spawn(&mut engine, "b", 1, 20.0, 35.0);
        engine.apply(Command::order(squad.clone(), Move::to(vec2(50.0, 20.0)))).unwrap();
        engine.apply(Command::queued(squad.clone(), Move::to(vec2(50.0, 60.0)))).unwrap();
        wait(&mut engine, 1);
        engine.apply(Command::interrupt(squad[..2].to_vec(), Approach::to(target[0]))).unwrap();
        wait(&mut engine, 8);
        if is_saved {
            engine = Description::of(engine.state()).rebuild().into();
        }
        assert!(engine.state().is_interrupted(squad[0]) && !engine.state().is_interrupted(squad[2]));
        assert!(position(&engine, squad[0]).distance(vec2(20.0, 35.0)) < 1.5);
        assert_eq!(stops_of(&engine, squad[0]), [vec2(50.0, 20.0), vec2(50.0, 60.0)]);
        engine.apply(Command::Remove(target.into())).unwrap();
        wait(&mut engine, 40);
        assert_all_rest_in_place(&engine);
        assert!(squad.iter().all(|&unit| position(&engine, unit).distance(vec2(50.0, 60.0)) < 3.0));
    }
}

#[test]
fn a_hold_interrupts_until_it_is_skipped_and_a_new_order_forgets_what_was_put_aside() {
    let mut engine = field(60);
    let pair = spawn(&mut engine, "a", 2, 10.0, 10.0);
    engine.apply(Command::order(pair.clone(), Move::to(vec2(50.0, 10.0)))).unwrap();
    engine.apply(Command::interrupt(pair.clone(), Task::Hold)).unwrap();
    wait(&mut engine, 5);
    assert!(pair.iter().all(|&unit| position(&engine, unit).x < 12.0));
    engine.apply(Command::order(vec![pair[1]], Move::to(vec2(10.0, 30.0)))).unwrap();
    engine.apply(Command::Skip(vec![pair[0]].into())).unwrap();
    wait(&mut engine, 20);
    assert!(position(&engine, pair[0]).distance(vec2(50.0, 10.0)) < 1.0);
    assert!(position(&engine, pair[1]).distance(vec2(10.0, 30.0)) < 0.2);
}

#[test]
fn unqueueing_takes_an_order_from_only_the_units_that_it_names() {
    let mut engine = field(60);
    let pair = spawn(&mut engine, "a", 2, 10.0, 10.0);
    let stops = [20.0, 30.0, 40.0].map(|y| vec2(50.0, y));
    engine.apply(Command::order(pair.clone(), Move::to(vec2(50.0, 10.0)))).unwrap();
    stops.iter().for_each(|&to| _ = engine.apply(Command::queued(pair.clone(), Move::to(to))).unwrap());
    engine.apply(Command::Unqueue { units: vec![pair[0]].into(), first: 1, count: 1 }).unwrap();
    assert_eq!(stops_of(&engine, pair[0]), [stops[0], stops[2]]);
    assert_eq!(stops_of(&engine, pair[1]), stops);
}
