//! A game in named fields: all that a player or a game would notice, and nothing of how the stages hold it.
//!
//! Saves carry these types, and the tasks, groups and settings inside them, by the names of their fields. Every release
//! must read what earlier ones wrote, so a name never changes, and a new field needs a default.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::crowd::MAX_AGENTS;
use crate::engine::state::{
    CommandId, Effect, Group, Link, MAX_LINKS, MAX_NUMBERS, News, ObstacleId, Regiment, Ride, Runs, Setting, Task,
    Told, UnitId, check_points,
};
use crate::error::{Result, ensure};
use crate::formation::Formation;
use crate::map::{CellRect, Grid, Terrain, terrain_description};
use crate::math;

/// Headings are kept to so many parts of a degree, so that one that is read and described again is the same.
const HEADING_STEPS_PER_DEGREE: f32 = 100.0;
/// A game that is saved by this tick, after two years, has as long again to run before its clock is full.
const MAX_TICK: u32 = u32::MAX / 2;
/// A standing unit that is within this many metres of its place is on it.
const ON_PLACE_METRES: f32 = 0.15;

/// A game in named fields: all that a player or a game would notice.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// The key of every random choice.
    pub seed: u64,
    /// The walls that are there for good.
    pub walls: Arc<Grid>,
    /// The ground.
    #[serde(with = "terrain_description")]
    pub terrain: Terrain,
    /// The other walls, each with the ticks that it has left.
    pub temporary_walls: Vec<(CellRect, u32)>,
    /// The cells of each obstacle.
    pub obstacles: BTreeMap<ObstacleId, Vec<CellRect>>,
    /// The obstacles that are gates, each with the teams that it is open to.
    #[serde(default)]
    pub gates: BTreeMap<ObstacleId, Vec<u8>>,
    /// The ladders, ferries and portals.
    #[serde(default)]
    pub links: Vec<Link>,
    /// The teams of each alliance.
    #[serde(default)]
    pub alliances: Vec<Vec<u8>>,
    /// The groups with their units.
    pub groups: Vec<Muster>,
    /// How units differ from their groups.
    pub tunes: Vec<Tune>,
    /// The present orders by age, and then those that are queued.
    pub orders: Vec<GivenOrder>,
    /// All the rest.
    pub details: Details,
}

/// A group and its units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Muster {
    /// The group.
    pub group: Group,
    /// Its units, by number.
    pub members: Vec<Member>,
}

/// A unit's number, its position, and its heading in degrees clockwise from north. A million are written without names.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Member(pub UnitId, pub Vec2, pub f32);

/// The settings in which some units differ from their groups.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tune {
    /// Who has them.
    pub units: Runs,
    /// The values.
    pub settings: Vec<(Setting, f32)>,
}

/// An order that units are under, or that waits its turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GivenOrder {
    /// Who does it.
    pub units: Runs,
    /// What they do.
    pub task: Task,
    /// Whether it waits.
    pub is_queued: bool,
    /// Whether it waits because another has interrupted it.
    #[serde(default)]
    pub is_put_aside: bool,
    /// The command that gave it, if one did.
    pub command: Option<CommandId>,
}

/// What a scenario's map, groups and events have no words for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Details {
    /// How many ticks have run.
    pub tick: u32,
    /// The unit numbers under this have been given out.
    pub next_unit: u32,
    /// The obstacle numbers under this have been given out.
    pub next_obstacle: u32,
    /// The units that are out of the game for now.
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
    /// The effects that units are under, each with the ticks that it has left.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<(UnitId, Effect, u32)>,
    /// The units that are on links.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rides: Vec<(UnitId, Ride)>,
    /// The ticks until each link that is busy takes another unit, by its name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub busy_links: Vec<(String, u32)>,
    /// The regiments by id, each with those of its members whose group has another name. The others need no list.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub regiments: Vec<(Regiment, Runs)>,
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
        ensure!(self.details.tick <= MAX_TICK, "`tick` is over the limit of {MAX_TICK}");
        for (regiment, _) in &self.details.regiments {
            let mut drills = regiment.drill.iter().chain(regiment.joint.as_ref().map(|(_, drill)| drill));
            drills.try_for_each(|drill| drill.plan(Vec2::ZERO, 0.0).check())?;
        }
        ensure!(self.links.len() <= MAX_LINKS, "{} links are over the limit of 1,000", self.links.len());
        self.links.iter().try_for_each(Link::check)?;
        self.details.effects.iter().try_for_each(|(_, effect, _)| effect.check())?;
        for (_, ride) in &self.details.rides {
            check_points("rides", &[ride.from, ride.to, ride.landing])?;
            ensure!(ride.ticks.max(ride.ticks_done) <= MAX_TICK, "a ride's ticks are over the limit of {MAX_TICK}");
        }
        self.orders.iter().try_for_each(GivenOrder::check)
    }
}

impl Member {
    pub(super) fn new(number: UnitId, position: Vec2, heading: Vec2) -> Self {
        let steps = (math::direction_to_bearing(heading) * HEADING_STEPS_PER_DEGREE).round() as i32;
        let steps = steps.rem_euclid(360 * HEADING_STEPS_PER_DEGREE as i32);
        Self(number, position, steps as f32 / HEADING_STEPS_PER_DEGREE)
    }
}

impl Tune {
    /// Adds a unit to the last of some tunes if that has the same settings, or else to a new one. Units come by number.
    pub(super) fn note(tunes: &mut Vec<Self>, id: UnitId, settings: Vec<(Setting, f32)>) {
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
    /// Fails if it has a point for each of more or fewer units than it is for.
    pub fn check(&self) -> Result<()> {
        if let Task::Targets(targets) = &self.task {
            let count = self.units.len();
            ensure!(targets.len() == count, "`targets` has {} points for {count} units", targets.len());
        }
        Ok(())
    }

    /// Has its task say what laying it out has decided: the way that it faces, and each member's place where drawing it
    /// again would give others.
    pub(super) fn keep_layout(&mut self, facing: Option<Vec2>, places: impl Iterator<Item = Vec2>) {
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
