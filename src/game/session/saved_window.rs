//! What a saved game keeps besides the simulation. It is the scenario's `window` table.

use base64::prelude::*;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::files::{Context, Result, encode_png};
use crate::game::camera::{Rig, Viewpoint};
use crate::game::chart;
use crate::game::draw::CurrentRelief;
use crate::game::regiments::{Regiment, Regiments};
use crate::game::selected::{ControlGroups, Selection};
use crate::game::show::Show;
use crate::game::tools::SPEEDS;
use crate::sim::{Clock, Core, UnitEntities, UnitId};

const PICTURE_PIXELS: f32 = 128.0;

/// The first and last numbers of some runs of units.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Runs(Vec<[u32; 2]>);

impl Runs {
    fn of(units: impl Iterator<Item = UnitId>) -> Self {
        let mut numbers: Vec<u32> = units.map(|unit| unit.0).collect();
        numbers.sort_unstable();
        Self(numbers.chunk_by(|a, b| a + 1 == *b).map(|run| [run[0], run[run.len() - 1]]).collect())
    }

    /// Those that are in the game.
    fn units(&self, world: &World) -> Vec<UnitId> {
        let roster = &Core::state_of(world).units.roster;
        let listed = self.0.iter().flat_map(|&[first, last]| first..=last.min(roster.next_id().0));
        listed.map(UnitId).filter(|&unit| roster.row(unit).is_some()).take(roster.len()).collect()
    }

    fn selection(&self, world: &World) -> Selection {
        let mut selection = Selection::default();
        selection.set(world.resource::<UnitEntities>().of(&self.units(world)));
        selection
    }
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
}

impl SavedWindow {
    pub fn of(world: &World) -> Self {
        let state = Core::state_of(world);
        let clock = world.resource::<Clock>();
        let runs = |selection: &Selection| {
            Runs::of(selection.units().iter().filter_map(|&unit| UnitEntities::unit_of(world, unit)))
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
                        Runs::of(regiments.members(id, state)),
                    )
                })
                .collect(),
            show: world.resource::<Show>().clone(),
        }
    }

    /// For a snapshot, in which units have new numbers.
    pub fn without_units(self) -> Self {
        Self { selection: default(), control_groups: Vec::new(), regiments: Vec::new(), ..self }
    }

    pub fn picture_only(self) -> Self {
        Self { picture: self.picture, ..default() }
    }

    /// Sets up the window for a game that has just begun. If the table cannot be read, it is as for an empty one.
    pub fn restore(world: &mut World, table: &toml::Table) -> Result<()> {
        let read = table.clone().try_into::<Self>().map_err(|error| error.message().to_owned());
        read.clone().unwrap_or_default().apply(world);
        read.map(drop).within("its `window` was passed over")
    }

    fn apply(self, world: &mut World) {
        if let Some(viewpoint) = self.camera {
            world.resource_mut::<Rig>().look_from(viewpoint);
        }
        let mut clock = world.resource_mut::<Clock>();
        // A game that is to run for some seconds would never end.
        clock.paused = self.paused && clock.limit().is_none();
        clock.speed = self.speed.filter(|speed| (SPEEDS.0..=SPEEDS.1).contains(speed)).unwrap_or(1.0);
        let group = |digit: usize| self.control_groups.get(digit).map_or(default(), |runs| runs.selection(world));
        world.insert_resource(ControlGroups(std::array::from_fn(group)));
        world.insert_resource(self.selection.selection(world));
        for (regiment, members) in self.regiments {
            let members = members.units(world);
            let mut regiments = world.resource_mut::<Regiments>();
            let id = regiments.add(regiment);
            members.into_iter().for_each(|unit| regiments.transfer(unit, id));
        }
        world.insert_resource(self.show);
    }
}
