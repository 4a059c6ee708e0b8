//! Which model and colour each unit has: by the game's components, or else by its group, class and size.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::world_serialization::WorldAssetRoot;

use super::looks::{NoFigure, UnitFigure, UnitTint};
use super::wardrobe::{CART, SOLDIER, Wardrobe, place_of};
use crate::engine::GroupIndex;
use crate::game::editor::recruits::model_for;
use crate::game::render::model::UnitModel;
use crate::sim::{Simulator, Unit, UnitId};

/// Units at least this wide are drawn as carts, unless their group names a model.
const CART_RADIUS: f32 = 0.9;

#[derive(Debug, Clone, Copy, Default)]
enum Choice {
    #[default]
    Usual,
    Nothing,
    /// A place among the game's models.
    Asset(u32),
}

#[derive(Debug, Clone, Copy, Default)]
struct Outfit {
    choice: Choice,
    tint: Option<[u8; 3]>,
}

/// What the game's components say.
#[derive(Resource, Default)]
pub(super) struct Outfits {
    /// By unit number. The fallen keep theirs.
    given: Vec<Outfit>,
    dressed: Vec<UnitId>,
    assets: Vec<AssetId<UnitModel>>,
}

type HasOwnLooks = Or<(With<Mesh3d>, With<Mesh2d>, With<WorldAssetRoot>, With<NoFigure>)>;

pub(super) fn read_outfits(
    bare: Query<(&UnitId, Has<NoFigure>, Has<UnitFigure>), HasOwnLooks>,
    figures: Query<(&UnitId, &UnitFigure), Without<NoFigure>>,
    tints: Query<(&UnitId, &UnitTint)>,
    simulator: Res<Simulator>,
    outfits: ResMut<Outfits>,
) {
    let Outfits { given, dressed, assets } = outfits.into_inner();
    for id in dressed.drain(..).filter(|&id| simulator.state().contains(id)) {
        given[id.0 as usize] = default();
    }
    let mut dress = |id: UnitId, change: &dyn Fn(&mut Outfit)| {
        given.resize(given.len().max(id.0 as usize + 1), default());
        change(&mut given[id.0 as usize]);
        dressed.push(id);
    };
    for (&id, ..) in bare.iter().filter(|&(_, is_refused, has_figure)| is_refused || !has_figure) {
        dress(id, &|outfit| outfit.choice = Choice::Nothing);
    }
    for (&id, UnitFigure(handle)) in &figures {
        let place = assets.iter().position(|&known| known == handle.id()).unwrap_or_else(|| {
            assets.push(handle.id());
            assets.len() - 1
        });
        dress(id, &|outfit| outfit.choice = Choice::Asset(place as u32));
    }
    for (&id, UnitTint(color)) in &tints {
        dress(id, &|outfit| outfit.tint = Some(color.to_srgba().to_u8_array_no_alpha()));
    }
}

#[derive(SystemParam)]
pub(super) struct Dresser<'w> {
    pub simulator: Res<'w, Simulator>,
    wardrobe: Res<'w, Wardrobe>,
    outfits: Res<'w, Outfits>,
    assets: Option<Res<'w, Assets<UnitModel>>>,
}

impl Dresser<'_> {
    pub fn catalogue(&self) -> Catalogue<'_> {
        let state = self.simulator.state();
        let loaded = self.outfits.assets.iter().map(|&id| self.assets.as_ref()?.get(id));
        Catalogue {
            models: self.wardrobe.models.iter().map(Some).chain(loaded).collect(),
            wardrobe: &self.wardrobe,
            outfits: &self.outfits,
            of_group: state.groups().as_slice().iter().map(|group| place_of(group.model?)).collect(),
            of_class: state.terrain().classes().iter().map(|class| place_of(model_for(class)?)).collect(),
        }
    }
}

/// The models of one frame.
pub(super) struct Catalogue<'a> {
    /// The wardrobe's, and then the game's, which may still be loading.
    pub models: Vec<Option<&'a UnitModel>>,
    wardrobe: &'a Wardrobe,
    outfits: &'a Outfits,
    /// By group and by class, the place of the built-in model that it calls for.
    of_group: Vec<Option<usize>>,
    of_class: Vec<Option<usize>>,
}

/// How one unit looks.
pub(super) struct Dress<'a> {
    pub place: usize,
    pub model: &'a UnitModel,
    /// The place of the built-in model that it would have, which says how it moves.
    pub built_in: usize,
    pub tint: Option<[u8; 3]>,
}

impl<'a> Catalogue<'a> {
    /// `None` for a unit that is not ours to draw.
    #[inline]
    pub fn dress(&self, id: UnitId, settings: &Unit, group: GroupIndex) -> Option<Dress<'a>> {
        let by_class = self.of_class.get(usize::from(settings.class)).copied().flatten();
        let by_size = if settings.radius >= CART_RADIUS { CART } else { SOLDIER };
        let built_in = self.of_group.get(group.0 as usize)?.or(by_class).unwrap_or(by_size);
        let Outfit { choice, tint } = self.outfits.given.get(id.0 as usize).copied().unwrap_or_default();
        let place = match choice {
            Choice::Usual => self.wardrobe.given_to(id).unwrap_or(built_in),
            Choice::Nothing => return None,
            Choice::Asset(place) => self.wardrobe.models.len() + place as usize,
        };
        Some(Dress { place, model: self.models[place]?, built_in, tint })
    }
}
