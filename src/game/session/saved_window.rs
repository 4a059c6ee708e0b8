//! What a saved game keeps besides the simulation. It is the scenario's `window` table.

use base64::prelude::*;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::crowd::MAX_AGENTS;
use crate::engine::{MAX_NUMBERS, Runs};
use crate::files::{Context, Result, encode_png};
use crate::game::camera::{Rig, Viewpoint};
use crate::game::chart;
use crate::game::draw::CurrentRelief;
use crate::game::model::ModelFile;
use crate::game::pursuit::{Pursuit, Pursuits};
use crate::game::regiments::{Regiment, Regiments};
use crate::game::selected::{ControlGroups, Selection};
use crate::game::show::Show;
use crate::game::tools::SPEEDS;
use crate::game::units::Wardrobe;
use crate::sim::{Clock, Core, UnitEntities, UnitId};

const PICTURE_PIXELS: f32 = 128.0;
/// Models take at most this much of a file, and leave the rest of its limit to the game.
const MAX_MODEL_BYTES: usize = 32 << 20;

/// Those of some units that are in the game or disabled.
fn units_of(runs: &Runs, world: &World) -> Vec<UnitId> {
    let units = &Core::state_of(world).units;
    runs.below(units.roster.next_id()).filter(|&unit| units.record(unit).is_some()).collect()
}

fn selection_of(runs: &Runs, world: &World) -> Selection {
    let mut units = units_of(runs, world);
    units.retain(|&unit| Core::state_of(world).units.roster.row(unit).is_some());
    let mut selection = Selection::default();
    selection.set(world.resource::<UnitEntities>().of(&units));
    selection
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SavedWindow {
    /// The map from above, as a PNG in Base64.
    pub picture: String,
    pub camera: Option<Viewpoint>,
    pub paused: bool,
    pub speed: Option<f32>,
    pub selection: Runs,
    /// By digit.
    pub control_groups: Vec<Runs>,
    pub regiments: Vec<(Regiment, Runs)>,
    pub show: Show,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pursuits: Vec<Pursuit>,
    /// The models that were dropped on the window, each with the units that have it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<(ModelFile, Runs)>,
}

impl SavedWindow {
    pub fn of(world: &World) -> Self {
        let state = Core::state_of(world);
        let clock = world.resource::<Clock>();
        let runs = |selection: &Selection| {
            Runs::from_iter(selection.units().iter().filter_map(|&unit| UnitEntities::unit_of(world, unit)))
        };
        let regiments = world.resource::<Regiments>();
        let zoom = chart::zoom_for(state, PICTURE_PIXELS);
        let mut picture = chart::ground(state, world.resource::<CurrentRelief>().0.as_deref(), zoom);
        chart::add_units(&mut picture, state, zoom, |_| false);
        Self {
            picture: BASE64_STANDARD.encode(encode_png(picture)),
            camera: Some(world.resource::<Rig>().viewpoint()),
            paused: clock.paused,
            speed: Some(clock.speed),
            selection: runs(world.resource()),
            control_groups: world.resource::<ControlGroups>().0.iter().map(runs).collect(),
            regiments: regiments
                .iter()
                .map(|(id, regiment)| {
                    (
                        Regiment { earlier_losses: regiment.tally.losses, ..regiment.clone() },
                        Runs::from_iter(regiments.members(id, state)),
                    )
                })
                .collect(),
            show: world.resource::<Show>().clone(),
            pursuits: world.get_resource::<Pursuits>().map(|pursuits| pursuits.0.clone()).unwrap_or_default(),
            models: world.get_resource().map(models_in).unwrap_or_default(),
        }
    }

    /// For a replay, which begins before all the rest was so.
    pub fn looks_only(self) -> Self {
        Self { picture: self.picture, models: self.models, ..default() }
    }

    /// Sets up the window for a game that has just begun. If the table cannot be read, it is as for an empty one.
    pub fn restore(world: &mut World, table: &toml::Table) -> Result<()> {
        let read = table.clone().try_into::<Self>().map_err(|error| error.message().to_owned());
        let mut window = read.clone().unwrap_or_default();
        let dressed = dress(world, std::mem::take(&mut window.models));
        window.apply(world);
        read.map(drop).within("its `window` was passed over").and(dressed.within("a model was passed over"))
    }

    fn apply(self, world: &mut World) {
        if let Some(viewpoint) = self.camera {
            world.resource_mut::<Rig>().look_from(viewpoint);
        }
        let mut clock = world.resource_mut::<Clock>();
        // A game that is to run for some seconds would never end.
        clock.paused = self.paused && clock.limit().is_none();
        clock.speed = self.speed.filter(|speed| (SPEEDS.0..=SPEEDS.1).contains(speed)).unwrap_or(1.0);
        let group = |digit: usize| self.control_groups.get(digit).map_or(default(), |runs| selection_of(runs, world));
        world.insert_resource(ControlGroups(std::array::from_fn(group)));
        world.insert_resource(selection_of(&self.selection, world));
        for (regiment, members) in self.regiments {
            let members = units_of(&members, world);
            let mut regiments = world.resource_mut::<Regiments>();
            let id = regiments.add(regiment);
            members.into_iter().for_each(|unit| regiments.transfer(unit, id));
        }
        world.insert_resource(self.show);
        world.insert_resource(Pursuits(self.pursuits));
    }
}

fn models_in(wardrobe: &Wardrobe) -> Vec<(ModelFile, Runs)> {
    let mut room = MAX_MODEL_BYTES;
    let worn =
        wardrobe.dropped().map(|(file, units)| (file, Runs::from_iter(units))).filter(|(_, units)| !units.is_empty());
    let saved = worn.map(|(file, units)| {
        let data = file.data.as_ref().filter(|data| data.len() <= room);
        room -= data.map_or(0, String::len);
        (ModelFile { path: file.path.clone(), data: data.cloned() }, units)
    });
    saved.collect()
}

/// Gives out all the models that can be read, and then fails if one could not.
fn dress(world: &mut World, models: Vec<(ModelFile, Runs)>) -> Result<()> {
    let mut outcome = Ok(());
    for (file, runs) in models {
        // A replay's units may be yet to come.
        let units: Vec<UnitId> = runs.below(UnitId(MAX_NUMBERS)).take(MAX_AGENTS).collect();
        match (file.bake(), world.get_resource_mut::<Wardrobe>()) {
            (Ok(model), Some(mut wardrobe)) => wardrobe.give((file, model), &units),
            (baked, _) => outcome = outcome.and(baked.map(drop)),
        }
    }
    outcome
}
