//! A system for each of the engine's stages.

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use rayon::prelude::*;

use crate::announce::Unheard;
use crate::apply::apply_stamped;
use crate::polling::Polling;
use crate::{
    Battlefield, Clock, Frame, GameRules, ScriptedCommands, Simulator, Stage, StageTimes, Tick, UnitEntities, Workers,
    apply_queued, relay,
};
use tercio_core::engine::{Body, Engine, UnitId};

/// When more than one unit in this many has moved, copying all bodies in order is quicker than looking each up.
const FEW_TO_ONE: usize = 8;
/// Bodies in one job for the thread pool.
const JOB_BODIES: usize = 4096;

pub(crate) struct StagesPlugin;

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
    apply_queued(world);
    apply_stamped(world);
}

fn give_places(world: &mut World) {
    // Observers may have answered the commands above, and must not be a tick behind for it.
    apply_queued(world);
    let workers = world.get_resource::<Workers>().cloned();
    Simulator::change(world, |engine| run_on_pool(workers.as_ref(), engine, Engine::run_orders));
    Simulator::publish(world);
    world.resource_mut::<StageTimes>().finish_stage(Stage::Orders);
}

fn system_for(
    stage: Stage,
    run: fn(&mut Engine),
) -> impl FnMut(ResMut<Simulator>, Option<Res<Workers>>, ResMut<StageTimes>) {
    move |mut simulator, workers, mut times| {
        times.begin_stage();
        run_on_pool(workers.as_deref(), &mut simulator.engine, run);
        times.finish_stage(stage);
    }
}

fn run_on_pool(workers: Option<&Workers>, engine: &mut Engine, stage: impl FnOnce(&mut Engine) + Send) {
    Workers::install(workers, || {
        let _polling = Polling::start(|| engine.state().awake_count());
        stage(engine);
    });
}

type Bodies<'w, 's> = Query<'w, 's, (&'static UnitId, &'static mut Body)>;

fn move_units(
    mut simulator: ResMut<Simulator>,
    (entities, battlefield): (Res<UnitEntities>, Res<Battlefield>),
    mut bodies: Bodies,
    workers: Option<Res<Workers>>,
    mut times: ResMut<StageTimes>,
) {
    times.begin_stage();
    let engine = &mut simulator.engine;
    run_on_pool(workers.as_deref(), engine, |engine| {
        engine.run_crowd();
        mirror_bodies(engine, &entities, &battlefield.frame(), &mut bodies);
    });
    times.finish_stage(Stage::Crowd);
}

/// Ends a tick for a game that runs the schedule by hand. Its systems hear the frames' messages.
fn end_by_hand(world: &mut World) {
    world.resource_mut::<Clock>().tick = Simulator::state_of(world).tick();
    world.resource_mut::<Unheard>().0.clear();
    relay::flush(world);
}

fn mirror_bodies(engine: &Engine, entities: &UnitEntities, frame: &Frame, bodies: &mut Bodies) {
    let state = engine.state();
    let (moved, _) = engine.moved_rows().size_hint();
    if moved * FEW_TO_ONE > state.unit_count()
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
    for unit in engine.moved_rows().map(state.rows()) {
        if let Some((_, mut body)) = entities.get(unit.id).and_then(|entity| bodies.get_mut(entity).ok()) {
            *body.bypass_change_detection() = frame.body_to_world(unit.body);
        }
    }
}

fn copy_bodies(engine: &Engine, frame: &Frame, ids: &[UnitId], bodies: &mut [Body]) {
    let copies = engine.state().bodies_of(ids).zip(bodies).filter_map(|(body, copy)| Some((body?, copy)));
    if *frame == Frame::default() {
        copies.for_each(|(body, copy)| *copy = *body);
    } else {
        copies.for_each(|(body, copy)| *copy = frame.body_to_world(body));
    }
}
