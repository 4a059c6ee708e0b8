//! A small instanced renderer. Each frame, plugins list what they want drawn on the [`Canvas`].
//!
//! It draws in passes of its own, because a `Material` needs an entity for each instance. Its shaders either call Bevy's
//! lighting, and join its shadow maps, or have a lean one that a software adapter can afford.

mod canvas;
mod daylight;
mod gpu;
mod palette;
mod quality;
mod relief;
mod shape;
mod texture;

use bevy::prelude::*;

pub(crate) use canvas::{Canvas, Dot, HAZE, Instance, Mark, Puff};
pub(crate) use daylight::StockCamera;
pub use quality::Quality;
pub(crate) use quality::apply_quality;
pub(crate) use relief::{CurrentRelief, Relief, ReliefChanged};
pub(crate) use shape::{Finish, Shape, Vertex};
pub(crate) use texture::Texture;

use crate::crowd::STEP_SECONDS;
use crate::game::view::command_camera::CommandCamera;
use crate::game::view::interface::Interface;
use crate::game::view::sight::Sight;
use crate::game::view::unseen::UnseenPlugin;
use crate::game::{GameSystems, add_once};
use crate::sim::{Battlefield, Clock, Unit};

/// The time that shaders see starts again after this many seconds, before it would lose its precision.
const SECONDS_PERIOD: f32 = 3600.0;
/// In 2D the world lies this far in z under the lowest unit.
const UNDER_SPRITES: f32 = 1e-3;

pub(crate) struct DrawPlugin;

impl Plugin for DrawPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, UnseenPlugin);
        app.init_resource::<Canvas>()
            .init_resource::<Quality>()
            .init_resource::<Interface>()
            .add_systems(First, |mut canvas: ResMut<Canvas>| canvas.clear())
            .init_resource::<CurrentRelief>()
            .add_message::<ReliefChanged>()
            .add_systems(Update, relief::keep_relief.after(GameSystems::Respond).before(GameSystems::Draw))
            .add_systems(Last, (finish_canvas, keep_time, go_under_sprites));
    }

    fn finish(&self, app: &mut App) {
        daylight::install(app);
        gpu::install(app);
    }
}

fn finish_canvas(
    sight: Sight,
    battlefield: Res<Battlefield>,
    (interface, relief): (Res<Interface>, Res<CurrentRelief>),
    mut canvas: ResMut<Canvas>,
) {
    if interface.is_hidden {
        canvas.marks.clear();
    }
    canvas.relief.clone_from(&relief.0);
    canvas.world_from_map = battlefield.frame().world_from_map().into();
    canvas.height_in_view = sight.view().map_or(0.0, |view| view.lift(view.ground(view.viewport.center())).y);
    if !battlefield.terrain().is_level() {
        canvas.marks = canvas.marks.iter().flat_map(Mark::in_pieces).collect();
    }
}

/// Water flows in a paused game too. A film runs its ticks by hand, however long its frames take.
fn keep_time(clock: Res<Clock>, time: Res<Time<Real>>, mut canvas: ResMut<Canvas>, mut last: Local<(f64, f32)>) {
    let (last_tick, seconds) = &mut *last;
    let tick = f64::from(clock.tick()) + f64::from(clock.overstep());
    let ticks = (tick - std::mem::replace(last_tick, tick)) as f32;
    *seconds = (*seconds + if ticks > 0.0 { ticks * STEP_SECONDS } else { time.delta_secs() }) % SECONDS_PERIOD;
    canvas.seconds = *seconds;
}

/// Rings must lie under the units' sprites, but over those of the background.
fn go_under_sprites(
    _: Single<(), (With<CommandCamera>, With<Camera2d>)>,
    units: Query<&GlobalTransform, With<Unit>>,
    mut canvas: ResMut<Canvas>,
) {
    canvas.sprite_z = units.iter().map(|unit| unit.translation().z).reduce(f32::min).unwrap_or(0.0) - UNDER_SPRITES;
}
