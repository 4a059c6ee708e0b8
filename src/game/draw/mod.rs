//! A small instanced renderer. Each frame, plugins list what they want drawn on the [`Canvas`].
//!
//! It is one render pass with lean shaders, because `StandardMaterial` is too slow without a GPU. The ground is
//! flat, so a shadow is just its caster squashed along the sunlight and painted in darker ground.

mod canvas;
mod pass;
mod pipelines;
mod shape;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use canvas::{Canvas, HAZE, Instance, Mark};
pub(crate) use shape::{Shape, Vertex};

use super::view::CommandCamera;
use crate::sim::Battlefield;

pub(crate) struct DrawPlugin;

impl Plugin for DrawPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Canvas>()
            .init_resource::<Quality>()
            .add_systems(First, |mut canvas: ResMut<Canvas>| canvas.clear())
            .add_systems(Last, |mut canvas: ResMut<Canvas>, battlefield: Res<Battlefield>| {
                canvas.world_from_map = battlefield.frame().world_from_map().into();
            });
    }

    fn finish(&self, app: &mut App) {
        pass::install(app);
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
