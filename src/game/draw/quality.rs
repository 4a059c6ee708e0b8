//! How much detail is drawn.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::game::view::command_camera::CommandCamera;

/// How much detail is drawn.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Quality {
    /// Simple meshes early, no anti-aliasing, and a fixed sun in place of Bevy's lights. It is for software adapters.
    Low,
    /// Bevy's lights, textured ground, moving water and anti-aliasing.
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
