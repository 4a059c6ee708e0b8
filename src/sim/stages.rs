//! A system for each of the engine's stages.

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use rayon::prelude::*;

use super::announce::Unheard;
use super::apply::apply_stamped;
use super::polling::Polling;
use super::{
    Battlefield, Clock, Core, Frame, GameRules, ScriptedCommands, Stage, StageTimes, Tick, UnitEntities, Workers,
    apply_commands, relay,
};
use crate::cache::prefetch;
use crate::engine::{Body, Engine, UnitId};

/// When more than one unit in this many has moved, copying all bodies in order is quicker than looking each up.
const FEW_TO_ONE: usize = 8;
/// Bodies in one job for the thread pool.
const JOB_BODIES: usize = 4096;
/// Entities are mostly in the order of their numbers, so the body of the unit so many on is soon copied.
const UNITS_AHEAD: u32 = 64;

pub(super) struct StagesPlugin;

impl Plugin for StagesPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<StageTimes>().edit_schedule(Tick, |tick| {
            // The stages are a chain that is parallel inside, on rayon, so Bevy's own pool stays idle meanwhile.
            tick.set_executor(SingleThreadedExecutor::new());
            tick.configure_sets((Stage::Orders, Stage::Paths, Stage::Steering, Stage::Crowd).chain());
            tick.configure_sets(
                (ScriptedCommands, GameRules).chain().in_set(Stage::Orders).after(take_commands).before(give_places),
            );
            tick.add_systems((
                (take_commands, give_places).chain().in_set(Stage::Orders),
                system_for(Stage::Paths, Engine::run_paths).in_set(Stage::Paths),
                system_for(Stage::Steering, Engine::run_steering).in_set(Stage::Steering),
                (move_units, end_by_hand.run_if(|clock: Res<Clock>| !clock.in_tick)).chain().in_set(Stage::Crowd),
            ));
        });
    }
}

fn take_commands(world: &mut World) {
    world.resource_mut::<StageTimes>().begin_stage();
    apply_commands(world);
    apply_stamped(world);
}

fn give_places(world: &mut World) {
    // Observers may have answered the commands above, and must not be a tick behind for it.
    apply_commands(world);
    let workers = world.get_resource::<Workers>().cloned();
    Core::change(world, |engine| run_on_pool(workers.as_ref(), engine, Engine::run_orders));
    Core::publish(world);
    world.resource_mut::<StageTimes>().finish_stage(Stage::Orders);
}

fn system_for(
    stage: Stage,
    run: fn(&mut Engine),
) -> impl FnMut(ResMut<Core>, Option<Res<Workers>>, ResMut<StageTimes>) {
    move |mut core, workers, mut times| {
        times.begin_stage();
        run_on_pool(workers.as_deref(), &mut core, run);
        times.finish_stage(stage);
    }
}

fn run_on_pool(workers: Option<&Workers>, engine: &mut Engine, stage: impl FnOnce(&mut Engine) + Send) {
    Workers::install(workers, || {
        let _polling = Polling::start(|| engine.state().units.sleep.count_awake());
        stage(engine);
    });
}

type Bodies<'w, 's> = Query<'w, 's, (&'static UnitId, &'static mut Body)>;

fn move_units(
    mut core: ResMut<Core>,
    (entities, battlefield): (Res<UnitEntities>, Res<Battlefield>),
    mut bodies: Bodies,
    workers: Option<Res<Workers>>,
    mut times: ResMut<StageTimes>,
) {
    times.begin_stage();
    let engine = &mut **core;
    run_on_pool(workers.as_deref(), engine, |engine| {
        engine.run_crowd();
        mirror_bodies(engine, &entities, &battlefield.frame(), &mut bodies);
    });
    times.finish_stage(Stage::Crowd);
}

/// Ends a tick for a game that runs the schedule by hand. Its systems hear the frames' messages.
fn end_by_hand(world: &mut World) {
    world.resource_mut::<Clock>().tick = Core::state_of(world).tick;
    world.resource_mut::<Unheard>().0.clear();
    relay::flush(world);
}

fn mirror_bodies(engine: &Engine, entities: &UnitEntities, frame: &Frame, bodies: &mut Bodies) {
    let units = &engine.state().units;
    let moved = engine.moved_rows();
    if moved.iter().map(|rows| rows.len()).sum::<usize>() * FEW_TO_ONE > units.roster.len()
        && let Ok(tables) = bodies.contiguous_iter_mut()
    {
        for (ids, mut bodies) in tables {
            let jobs = ids
                .par_chunks(JOB_BODIES)
                .zip(bodies.bypass_change_detection().par_chunks_mut(JOB_BODIES))
                .with_max_len(1);
            jobs.for_each(|(ids, bodies)| copy_bodies(engine, frame, ids, bodies));
        }
        return;
    }
    for row in moved.into_iter().flatten().map(|&row| row as usize) {
        if let Some((_, mut body)) = entities.get(units.roster.id(row)).and_then(|entity| bodies.get_mut(entity).ok()) {
            *body.bypass_change_detection() = frame.body_to_world(&units.bodies[row]);
        }
    }
}

/// Rows are in another order than entities, so these reads are scattered.
fn copy_bodies(engine: &Engine, frame: &Frame, ids: &[UnitId], bodies: &mut [Body]) {
    let units = &engine.state().units;
    let copies = ids.iter().zip(bodies).filter_map(|(&id, copy)| {
        let later = UnitId(id.0.wrapping_add(UNITS_AHEAD));
        prefetch(&units.bodies, units.roster.row(later).unwrap_or(0));
        Some((&units.bodies[units.roster.row(id)?], copy))
    });
    if *frame == Frame::default() {
        copies.for_each(|(body, copy)| *copy = *body);
    } else {
        copies.for_each(|(body, copy)| *copy = frame.body_to_world(body));
    }
}
