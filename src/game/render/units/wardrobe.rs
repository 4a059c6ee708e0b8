//! The models that units can be drawn with, and who has been given which.

use std::path::Path;

use bevy::prelude::*;

use crate::files::{Error, Result, ensure};
use crate::game::command::undo::{History, WindowChanged};
use crate::game::render::model::{ModelFile, UnitModel};
use crate::game::selection::tallies::Tallies;
use crate::looks::BuiltInModels;
use crate::sim::{Model, Simulator, UnitId};

/// Each built-in model with the radius that it was made for, in the order of [`BuiltInModels::BUILT_IN`].
const BUILT_IN: [(&[u8], f32); 7] = [
    (include_bytes!("../../../../assets/models/soldier.glb"), 0.4),
    (include_bytes!("../../../../assets/models/townsperson.glb"), 0.31),
    (include_bytes!("../../../../assets/models/cart.glb"), 1.1),
    (include_bytes!("../../../../assets/models/boat.glb"), 1.2),
    (include_bytes!("../../../../assets/models/hawk.glb"), 0.9),
    (include_bytes!("../../../../assets/models/musketeer.glb"), 0.4),
    (include_bytes!("../../../../assets/models/rider.glb"), 0.65),
];

/// The places of some of them.
pub(super) const SOLDIER: usize = 0;
pub(super) const CART: usize = 2;
pub(super) const BOAT: usize = 3;
pub(super) const FLYER: usize = 4;
pub(super) const RIDER: usize = 6;

/// `None` for a model that is not built in.
pub(super) fn place_of(model: Model) -> Option<usize> {
    Model::BUILT_IN.iter().position(|&known| known == model)
}

#[derive(Resource)]
pub(crate) struct Wardrobe {
    /// The built-in ones, and then the player's.
    pub models: Vec<UnitModel>,
    /// The files of the player's.
    files: Vec<ModelFile>,
    /// By unit number, a place in `models`.
    given: Vec<Option<u16>>,
}

impl Wardrobe {
    /// `own` takes the place of the soldier and the townsperson.
    pub fn new(own: Option<&UnitModel>) -> Self {
        let bake = |(glb, radius)| {
            UnitModel::bake(glb, "".as_ref(), &default(), Some(radius)).expect("the built-in models are valid")
        };
        let mut models = Vec::from(BUILT_IN.map(bake));
        if let Some(own) = own {
            models[..CART].fill(own.clone());
        }
        Self { models, files: Vec::new(), given: Vec::new() }
    }

    #[inline]
    pub fn given_to(&self, unit: UnitId) -> Option<usize> {
        self.given.get(unit.0 as usize)?.map(usize::from)
    }

    pub fn take_back(&mut self) {
        self.models.truncate(BUILT_IN.len());
        self.files.clear();
        self.given.clear();
    }

    /// The files of the player's models, each with the units that have it.
    pub fn dropped(&self) -> impl Iterator<Item = (&ModelFile, impl Iterator<Item = UnitId>)> {
        (BUILT_IN.len()..).zip(&self.files).map(move |(place, file)| {
            (file, (0..self.given.len() as u32).map(UnitId).filter(move |&unit| self.given_to(unit) == Some(place)))
        })
    }

    pub fn give(&mut self, (file, model): (ModelFile, UnitModel), units: &[UnitId]) {
        for unit in units {
            self.given.resize(self.given.len().max(unit.0 as usize + 1), None);
            self.given[unit.0 as usize] = self.models.len().try_into().ok();
        }
        self.models.push(model);
        self.files.push(file);
    }
}

/// Gives the model in a file to each regiment that has a unit selected, or to the only one.
pub(crate) fn give_model_to_selection(world: &mut World, path: &Path) -> Result<()> {
    let tallies = world.resource::<Tallies>();
    let is_alone = tallies.iter().count() == 1;
    let chosen = tallies.iter().filter(|(_, tally)| is_alone || tally.selected > 0);
    let units: Vec<UnitId> =
        chosen.flat_map(|(id, _)| Simulator::state_of(world).members(id)).map(|unit| unit.id).collect();
    ensure!(!units.is_empty(), "Select a regiment, and then open the model again.");
    let mut wardrobe = world.get_resource_mut::<Wardrobe>().ok_or(Error::new("This game draws its own units."))?;
    wardrobe.give(ModelFile::load(path)?, &units);
    world.resource_mut::<History>().has_unsaved_work = true;
    world.trigger(WindowChanged);
    Ok(())
}
