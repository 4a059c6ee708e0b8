//! The components with which a game dresses its units.

use std::borrow::Cow;

use bevy::prelude::*;

use crate::game::render::model::UnitModel;

const USUAL_BLEND_SECONDS: f32 = 0.2;

/// The model that a unit is drawn with, scaled to its radius. Nothing is drawn until it has loaded.
#[derive(Component, Reflect, Debug, Clone, Default, PartialEq)]
#[reflect(Component, Default)]
pub struct UnitFigure(pub Handle<UnitModel>);

/// A unit's colour, in place of its team's. It goes on the material that is named `team`, or on all of a model with none.
#[derive(Component, Reflect, Debug, Clone, Copy, Default, PartialEq)]
#[reflect(Component, Default)]
pub struct UnitTint(pub Color);

/// Has [`UnitsPlugin`](super::UnitsPlugin) draw nothing for a unit. It can still be selected, and has its ring.
///
/// A unit whose own entity has a `Mesh3d`, a `Mesh2d` or a scene needs none, unless it has a [`UnitFigure`] too.
#[derive(Component, Reflect, Debug, Clone, Copy, Default)]
#[reflect(Component, Default)]
pub struct NoFigure;

/// Plays one of the model's clips in place of standing and walking. It blends in, and out again when it ends or is
/// removed. Inserting it again starts it again. It is only for show, and no rule should wait for it.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component)]
#[non_exhaustive]
pub struct UnitClip {
    /// Its name in the model's file, in any letter case.
    pub name: Cow<'static, str>,
    /// Otherwise the component is removed at its end, and [`ClipEnded`] is triggered.
    pub repeats: bool,
    /// How long it takes to blend in, and out.
    pub blend_seconds: f32,
}

impl UnitClip {
    /// Plays it once.
    pub fn once(name: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), repeats: false, blend_seconds: USUAL_BLEND_SECONDS }
    }

    /// Plays it until it is removed.
    pub fn looping(name: impl Into<Cow<'static, str>>) -> Self {
        Self { repeats: true, ..Self::once(name) }
    }

    /// Sets how long it takes to blend in and out.
    #[must_use]
    pub fn blending(self, seconds: f32) -> Self {
        Self { blend_seconds: seconds, ..self }
    }
}

/// A [`UnitClip`] that plays once has ended, and has been removed.
#[derive(EntityEvent, Debug, Clone)]
#[non_exhaustive]
pub struct ClipEnded {
    /// The unit.
    pub entity: Entity,
    /// The clip's name.
    pub name: Cow<'static, str>,
}
