//! A game in named fields: all that a player or a game would notice, and nothing of how the stages hold it.
//!
//! Saves carry these types, and the tasks, groups and settings inside them, by the names of their fields. Every release
//! must read what earlier ones wrote, so a name never changes, and a new field needs a default.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::state::{CommandId, Group, MAX_NUMBERS, News, ObstacleId, Runs, Setting, Task, Told, UnitId};
use crate::crowd::MAX_AGENTS;
use crate::files::{Result, ensure};
use crate::formation::Formation;
use crate::map::{CellRect, Grid, Terrain, terrain_description};
use crate::math;

/// Headings are kept to so many parts of a degree, so that one that is read and described again is the same.
const HEADING_STEPS_PER_DEGREE: f32 = 100.0;
/// A standing unit that is within this many metres of its place is on it.
const ON_PLACE_METRES: f32 = 0.15;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Description {
    pub seed: u64,
    /// Only those that are there for good.
    pub walls: Arc<Grid>,
    #[serde(with = "terrain_description")]
    pub terrain: Terrain,
    /// Each with the ticks that it has left.
    pub temporary_walls: Vec<(CellRect, u32)>,
    pub obstacles: BTreeMap<ObstacleId, Vec<CellRect>>,
    pub groups: Vec<Muster>,
    pub tunes: Vec<Tune>,
    /// The present orders by age, and then those that are queued.
    pub orders: Vec<GivenOrder>,
    pub details: Details,
}

/// A group and its units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Muster {
    pub group: Group,
    pub members: Vec<Member>,
}

/// A unit's number, its position, and its heading in degrees clockwise from north. A million are written without names.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Member(pub UnitId, pub Vec2, pub f32);

/// The settings in which some units differ from their groups.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tune {
    pub units: Runs,
    pub settings: Vec<(Setting, f32)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct GivenOrder {
    pub units: Runs,
    pub task: Task,
    pub is_queued: bool,
    /// The command that gave it, if one did.
    pub command: Option<CommandId>,
}

/// What a scenario's map, groups and events have no words for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Details {
    /// How many ticks have run.
    pub tick: u32,
    /// The numbers under these have been given out.
    pub next_unit: u32,
    pub next_obstacle: u32,
    #[serde(skip_serializing_if = "Runs::is_empty")]
    pub disabled: Runs,
    /// What the game has heard of whole orders, so that it does not hear it twice.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub told: Vec<(Told, Runs)>,
    /// What it has heard of single units.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub news: Vec<(News, Runs)>,
    /// The ways that units have been told to face.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub facing: Vec<(UnitId, Vec2)>,
    /// The ways that a game's rules steer them, in 127ths of their speed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steered: Vec<(UnitId, [i8; 2])>,
    /// The places of standing units that are not on them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub returning: Vec<(UnitId, Vec2)>,
    /// The colours that standing units keep from a picture.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tints: Vec<([u8; 3], Runs)>,
}

impl Description {
    /// Checks what a hand may have spoilt, so that it can be [rebuilt](Description::rebuild).
    pub fn check(&self) -> Result<()> {
        self.terrain.check_fit(&self.walls)?;
        let members = self.groups.iter().flat_map(|muster| &muster.members);
        let mut numbers: Vec<u32> = members.map(|member| member.0.0).collect();
        numbers.sort_unstable();
        ensure!(numbers.len() <= MAX_AGENTS, "{} units are over the limit of 1,000,000", numbers.len());
        let twin = numbers.windows(2).find(|pair| pair[0] == pair[1]);
        ensure!(twin.is_none(), "two units have the number {}", twin.map_or(0, |pair| pair[0]));
        let is_in_range =
            numbers.last().is_none_or(|&last| last < MAX_NUMBERS) && self.details.next_unit <= MAX_NUMBERS;
        ensure!(is_in_range, "a unit's number is over the limit of 100,000,000");
        let mut points = self.details.facing.iter().chain(&self.details.returning);
        ensure!(points.all(|(_, point)| point.is_finite()), "`facing` and `returning` must be finite");
        self.orders.iter().try_for_each(GivenOrder::check)
    }
}

impl Member {
    pub fn new(number: UnitId, position: Vec2, heading: Vec2) -> Self {
        let steps = (math::direction_to_bearing(heading) * HEADING_STEPS_PER_DEGREE).round() as i32;
        let steps = steps.rem_euclid(360 * HEADING_STEPS_PER_DEGREE as i32);
        Self(number, position, steps as f32 / HEADING_STEPS_PER_DEGREE)
    }
}

impl Tune {
    /// Adds a unit to the last of some tunes if that has the same settings, or else to a new one. Units come by number.
    pub fn note(tunes: &mut Vec<Self>, id: UnitId, settings: Vec<(Setting, f32)>) {
        match tunes.last_mut() {
            _ if settings.is_empty() => {}
            Some(last) if last.settings == settings => last.units.push([id.0; 2]),
            _ => tunes.push(Self { units: Runs::from_iter([id]), settings }),
        }
    }
}

/// Whether a standing unit has a way to go back to its place.
pub(crate) fn is_off_place(position: Vec2, place: Vec2) -> bool {
    position.distance(place) > ON_PLACE_METRES
}

impl GivenOrder {
    pub fn check(&self) -> Result<()> {
        if let Task::Targets(targets) = &self.task {
            let count = self.units.len();
            ensure!(targets.len() == count, "`targets` has {} points for {count} units", targets.len());
        }
        Ok(())
    }

    /// Has its task say what laying it out has decided: the way that it faces, and each member's place where drawing it
    /// again would give others.
    pub fn keep_layout(&mut self, facing: Option<Vec2>, places: impl Iterator<Item = Vec2>) {
        match (&mut self.task, facing) {
            (Task::Move(plan), Some(facing)) => {
                plan.facing = plan.facing.or(Some(math::direction_to_bearing(facing)));
                // Drawing the shape again would close its gaps.
                if !plan.closes_up() && !plan.tint {
                    let upright = math::rotation_between(facing, Vec2::NEG_Y);
                    plan.formation = Formation::Places(places.map(|place| upright.rotate(place - plan.to)).collect());
                }
            }
            (Task::Targets(targets), _) => *targets = places.collect(),
            _ => {}
        }
    }
}

/// Some units by a value that they have, in the order in which the values first come.
pub(crate) fn by_value<T: Eq + std::hash::Hash + Copy>(values: impl Iterator<Item = (T, UnitId)>) -> Vec<(T, Runs)> {
    let mut place_of = rustc_hash::FxHashMap::default();
    let mut lots: Vec<(T, Vec<UnitId>)> = Vec::new();
    for (value, id) in values {
        let place = *place_of.entry(value).or_insert_with(|| {
            lots.push((value, Vec::new()));
            lots.len() - 1
        });
        lots[place].1.push(id);
    }
    lots.into_iter().map(|(value, ids)| (value, Runs::from_iter(ids))).collect()
}
