//! A small instanced renderer. Each frame, plugins list what they want drawn on the [`Canvas`].
//!
//! It is one render pass with lean shaders, because `StandardMaterial` is too slow without a GPU. A shadow is
//! just its caster squashed onto the ground along the sunlight, and painted in darker ground.

mod canvas;
mod palette;
mod pass;
mod pipelines;
mod relief;
mod shape;
mod texture;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use canvas::{Canvas, Dot, HAZE, Instance, Mark};
pub(crate) use relief::{CurrentRelief, Relief, ReliefChanged};
pub(crate) use shape::{Shape, Vertex};
pub(crate) use texture::Texture;

use crate::game::GameSystems;
use crate::game::view::command_camera::CommandCamera;
use crate::game::view::interface::Interface;
use crate::game::view::sight::Sight;
use crate::sim::Battlefield;

pub(crate) struct DrawPlugin;

impl Plugin for DrawPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Canvas>()
            .init_resource::<Quality>()
            .init_resource::<Interface>()
            .add_systems(First, |mut canvas: ResMut<Canvas>| canvas.clear())
            .init_resource::<CurrentRelief>()
            .add_message::<ReliefChanged>()
            .add_systems(Update, relief::keep_relief.after(GameSystems::Respond).before(GameSystems::Draw))
            .add_systems(Last, finish_canvas);
    }

    fn finish(&self, app: &mut App) {
        pass::install(app);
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

/// How much detail is drawn.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Quality {
    /// Simple meshes early and no anti-aliasing, for software adapters.
    Low,
    /// Anti-aliasing, and detail further away.
    Medium,
    /// Full meshes and shadows far into the distance.
    #[default]
    High,
}

impl Quality {
    /// Things are drawn as if they were this many times as large on screen.
    pub(crate) fn detail(self) -> f32 {
        match self {
            Self::Low => 1.0,
            Self::Medium => 2.0,
            Self::High => 4.0,
        }
    }
}

pub(crate) fn apply_quality(quality: Res<Quality>, mut cameras: Query<&mut Msaa, With<CommandCamera>>) {
    for mut msaa in &mut cameras {
        msaa.set_if_neq(if *quality == Quality::Low { Msaa::Off } else { Msaa::Sample4 });
    }
}
