//! What a saved game keeps besides the simulation. It is the scenario's `window` table.

use base64::prelude::*;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::crowd::MAX_AGENTS;
use crate::engine::{MAX_NUMBERS, Runs};
use crate::files::{Context, Result, encode_png};
use crate::game::camera::{Rig, Viewpoint};
use crate::game::command::show::Show;
use crate::game::draw::CurrentRelief;
use crate::game::editor::tools::SPEEDS;
use crate::game::formations::list::Entry;
use crate::game::render::chart;
use crate::game::render::model::ModelFile;
use crate::game::render::units::Wardrobe;
use crate::game::selection::list::{ControlGroups, Selection};
use crate::game::skirmish::Terms;
use crate::sim::{Clock, Command, Simulator, UnitEntities, UnitId, apply_now};

const PICTURE_PIXELS: f32 = 128.0;
/// Models take at most this much of a file, and leave the rest of its limit to the game.
const MAX_MODEL_BYTES: usize = 32 << 20;

/// Those of some units that are in the game or disabled.
fn units_of(runs: &Runs, world: &World) -> Vec<UnitId> {
    let state = Simulator::state_of(world);
    runs.below(state.next_unit()).filter(|&unit| state.record(unit).is_some()).collect()
}

fn selection_of(runs: &Runs, world: &World) -> Selection {
    let mut units = units_of(runs, world);
    units.retain(|&unit| Simulator::state_of(world).contains(unit));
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
    /// Only files of 0.1.0 have these here.
    #[serde(skip_serializing)]
    pub regiments: Vec<(OldCard, Runs)>,
    pub show: Show,
    /// The terms of a skirmish that is being set up.
    pub skirmish: Option<Terms>,
    /// The models that were dropped on the window, each with the units that have it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<(ModelFile, Runs)>,
}

impl SavedWindow {
    pub fn of(world: &World) -> Self {
        let state = Simulator::state_of(world);
        let clock = world.resource::<Clock>();
        let runs = |selection: &Selection| {
            Runs::from_iter(selection.units().iter().filter_map(|&unit| UnitEntities::unit_of(world, unit)))
        };
        let zoom = chart::zoom_for(state, PICTURE_PIXELS);
        let mut picture = chart::ground(state, world.resource::<CurrentRelief>().0.as_deref(), zoom);
        chart::add_units(&mut picture, (state, world.resource()), zoom, |_| false);
        Self {
            picture: BASE64_STANDARD.encode(encode_png(picture)),
            camera: Some(world.resource::<Rig>().viewpoint()),
            paused: clock.paused,
            speed: Some(clock.speed),
            selection: runs(world.resource()),
            control_groups: world.resource::<ControlGroups>().0.iter().map(runs).collect(),
            regiments: Vec::new(),
            show: world.resource::<Show>().clone(),
            skirmish: world.get_resource().cloned(),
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
        raise_regiments(world, &self.regiments);
        world.insert_resource(self.show);
        world.remove_resource::<Terms>();
        self.skirmish.into_iter().for_each(|terms| terms.begin(world));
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

/// A regiment as files of 0.1.0 have it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct OldCard {
    name: String,
    shape: Option<Entry>,
    picture: Option<Entry>,
    /// Those that have the same number and the same picture make that together.
    array: u32,
}

fn raise_regiments(world: &mut World, cards: &[(OldCard, Runs)]) {
    let mut shapes: Vec<(Entry, Vec<UnitId>)> = Vec::new();
    let mut pictures: Vec<(u32, Entry, Vec<UnitId>)> = Vec::new();
    for (card, members) in cards {
        let members = units_of(members, world);
        _ = apply_now(world, Command::Enrol { units: members.clone().into(), regiment: card.name.clone() });
        shapes.extend(card.shape.clone().map(|shape| (shape, members.clone())));
        let Some(picture) = &card.picture else { continue };
        match pictures.iter_mut().find(|(array, known, _)| *array == card.array && known == picture) {
            Some((.., fellows)) => fellows.extend(members),
            None => pictures.push((card.array, picture.clone(), members)),
        }
    }
    for (entry, units) in shapes.into_iter().chain(pictures.into_iter().map(|(_, entry, units)| (entry, units))) {
        // One that a hand has spoilt leaves its regiment in the shape that it stands in.
        _ = apply_now(world, Command::Drill { units: units.into(), drill: entry.drill() });
    }
}
