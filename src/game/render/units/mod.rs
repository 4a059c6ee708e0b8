//! Draws units as animated instances.
//!
//! ```text
//! looks (a game's components) -> outfits, acts -> figures -> Canvas
//! ```

mod acts;
mod fallen;
mod figures;
mod gait;
mod looks;
mod outfits;
mod smoke;
mod wardrobe;

use bevy::prelude::*;

pub use looks::{ClipEnded, NoFigure, UnitClip, UnitFigure, UnitTint};
pub(in crate::game) use wardrobe::{Wardrobe, give_model_to_selection};

use crate::battle::{Fell, Struck};
use crate::game::render::model::{UnitModel, UnitModelLoader};
use crate::game::{GameSystems, add_once};
use crate::sim::{Restarted, SavedStateApp};

/// Draws each [`Unit`](crate::sim::Unit) as an animated figure, which [`UnitFigure`], [`UnitTint`] and [`UnitClip`]
/// can choose. It passes over those that are hidden, that have [`NoFigure`], or that have a mesh of their own.
#[derive(Debug, Default)]
pub struct UnitsPlugin {
    model: Option<UnitModel>,
}

impl UnitsPlugin {
    /// Draws this model in place of the soldier and the townsperson.
    pub fn with_model(model: UnitModel) -> Self {
        Self { model: Some(model) }
    }
}

impl Plugin for UnitsPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, crate::game::draw::DrawPlugin);
        app.insert_resource(Wardrobe::new(self.model.as_ref())).add_message::<Struck>().add_message::<Fell>();
        app.init_resource::<outfits::Outfits>().init_resource::<acts::Acts>();
        app.add_observer(|_: On<Restarted>, mut wardrobe: ResMut<Wardrobe>, mut commands: Commands| {
            wardrobe.take_back();
            commands.insert_resource(outfits::Outfits::default());
            commands.insert_resource(acts::Acts::default());
        });
        app.add_kept_component::<UnitFigure>().add_kept_component::<UnitTint>().add_kept_component::<NoFigure>();
        app.add_plugins((fallen::plugin, smoke::plugin));
        app.add_systems(
            Update,
            (outfits::read_outfits, acts::play_acts, figures::draw_units).chain().in_set(GameSystems::Draw),
        );
        add_loader(app);
    }

    fn finish(&self, app: &mut App) {
        add_loader(app);
    }
}

/// Bevy's `AssetPlugin` may come before this one, or after it, or not at all.
fn add_loader(app: &mut App) {
    if app.world().contains_resource::<AssetServer>() && !app.world().contains_resource::<Assets<UnitModel>>() {
        app.init_asset::<UnitModel>().register_asset_loader(UnitModelLoader);
    }
}
