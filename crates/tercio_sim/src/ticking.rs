//! Runs the ticks that are due in each frame.

use std::time::Duration;

use bevy::ecs::message::{MessageRegistry, MessageUpdateSystems, ShouldUpdateMessages};
use bevy::platform::time::Instant;
use bevy::prelude::*;

use crate::announce::tell_tick;
use crate::{Clock, CommandQueue, Simulator, StageTimes, TercioSystems, Tick, apply_queued, relay};
use tercio_core::engine::seconds_of;

/// No frame starts another tick after this long.
const MAX_TICKING_PER_FRAME: Duration = Duration::from_millis(50);
/// While no ticks run, messages wait for one only this long, or they would pile up through a pause.
const MAX_MESSAGE_WAIT: Duration = Duration::from_secs(1);

pub(crate) struct TickingPlugin;

impl Plugin for TickingPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Clock>().register_type::<Clock>();
        let ticking = TercioSystems::Ticking.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop);
        app.configure_sets(RunFixedMainLoop, ticking);
        app.add_systems(RunFixedMainLoop, keep_time.in_set(TercioSystems::Ticking));
        let glide = glide.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop).before(TercioSystems::TransformSync);
        app.add_systems(RunFixedMainLoop, glide);
        app.add_systems(First, hold_messages.before(MessageUpdateSystems));
    }
}

fn keep_time(world: &mut World) {
    let elapsed = world.get_resource::<Time<Virtual>>().map_or(0.0, Time::delta_secs);
    world.resource_mut::<Clock>().pass_time(elapsed);
    apply_queued(world);
    let began = Instant::now();
    while began.elapsed() < MAX_TICKING_PER_FRAME && world.resource_mut::<Clock>().take_tick() {
        tick(world);
    }
    world.resource_mut::<Clock>().drop_arrears();
}

fn glide(time: Option<Res<Time<Virtual>>>, mut clock: ResMut<Clock>) {
    clock.glide(time.map_or(0.0, |time| time.delta_secs()));
}

/// Lets some simulated seconds pass, even in a pause and however long their ticks take.
pub fn run_for(world: &mut World, seconds: f32) {
    for _ in 0..world.resource_mut::<Clock>().take_ticks_in(seconds) {
        tick(world);
    }
}

/// Runs exactly one [`Tick`] now, whatever the [`Clock`] says. Pause the clock to have no others: frames still glide
/// from each tick to the next.
pub fn run_tick(world: &mut World) {
    world.resource_mut::<Clock>().follow_the_game();
    tick(world);
}

fn tick(world: &mut World) {
    let began = Instant::now();
    // So the tick's systems see the same state whether or not a frame or a checkpoint has come since the last.
    apply_queued(world);
    world.resource_mut::<CommandQueue>().is_in_tick = true;
    let mut clock = world.resource_mut::<Clock>();
    clock.in_tick = true;
    let mut time = Time::<()>::default();
    for ticks in [clock.tick, clock.tick.saturating_add(1)] {
        time.advance_to(Duration::from_secs_f64(seconds_of(ticks)));
    }
    let frame_time = std::mem::replace(&mut *world.get_resource_or_init::<Time>(), time);
    relay::begin_tick(world);
    tell_tick(world);
    world.run_schedule(Tick);
    relay::end_tick(world);
    *world.resource_mut::<Time>() = frame_time;
    let ticks = world.resource::<Simulator>().state().tick();
    let mut clock = world.resource_mut::<Clock>();
    clock.tick = ticks;
    clock.in_tick = false;
    // What the tick's own systems asked for is applied now, however many frames pass before the next.
    apply_queued(world);
    world.resource_mut::<CommandQueue>().is_in_tick = false;
    world.resource_mut::<StageTimes>().ticking += began.elapsed();
}

/// When Bevy last dropped old messages.
#[derive(Default)]
struct LastDrop {
    tick: u32,
    time: Duration,
    /// Bevy has asked to drop them again.
    is_put_off: bool,
}

/// Bevy drops a message after two of its fixed steps, which may have no tick between them. This waits for one.
fn hold_messages(
    clock: Res<Clock>,
    time: Option<Res<Time<Real>>>,
    mut registry: ResMut<MessageRegistry>,
    mut last: Local<LastDrop>,
) {
    let is_asked = registry.should_update == ShouldUpdateMessages::Ready || last.is_put_off;
    if !is_asked {
        return;
    }
    let Some(now) = time.map(|time| time.elapsed()) else { return };
    last.is_put_off = clock.tick() == last.tick && now.saturating_sub(last.time) < MAX_MESSAGE_WAIT;
    if last.is_put_off {
        registry.should_update = ShouldUpdateMessages::Waiting;
    } else {
        registry.should_update = ShouldUpdateMessages::Ready;
        *last = LastDrop { tick: clock.tick(), time: now, is_put_off: false };
    }
}
