//! Everything that can be asked of the simulation.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::files::{Result, ensure};
use crate::formation::Formation;
use crate::map::CellRect;
use crate::sim::{Setting, UnitId};

/// Points may lie off the map, but not further than this from its corner.
const MAX_COORDINATE: f32 = 10_000.0;
const MAX_SPACING: f32 = 100.0;

/// A change to the simulation. Send it through the [`CommandQueue`](super::CommandQueue).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Command {
    /// Gives units a task.
    Order {
        /// Who does it.
        units: Units,
        /// What they do.
        task: Task,
        /// Whether it waits for the orders already given instead of replacing them.
        queue: bool,
    },
    /// Raises a wall. Units under it get out by the shortest way.
    Block {
        /// The cells.
        rect: CellRect,
        /// If set, the wall clears itself after this many seconds.
        lasts: Option<f32>,
    },
    /// Removes the walls in a rectangle.
    Clear(CellRect),
    /// Adds units in a square. They join their group's formation if it has one.
    Spawn {
        /// The group's name. A new name makes a group of default units.
        group: String,
        /// How many.
        count: u32,
        /// The middle of the square.
        at: Vec2,
    },
    /// Adds units that stand exactly where they are put.
    SpawnAt {
        /// The group's name. A new name makes a group of default units.
        group: String,
        /// One for each unit.
        positions: Vec<Vec2>,
    },
    /// Despawns units. Their formations close up.
    Remove(Units),
    /// Lifts a unit and drops it elsewhere. It runs back to its place.
    Place {
        /// The one unit.
        unit: Units,
        /// Where it lands.
        to: Vec2,
    },
    /// Changes some settings of units.
    Tune {
        /// Whose.
        units: Units,
        /// The new values.
        settings: Vec<(Setting, f32)>,
    },
}

/// Which units a command is for. Those that no longer exist are passed over.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Units {
    /// Every unit.
    All,
    /// By number.
    Ids(Vec<UnitId>),
    /// Every unit of these groups.
    Groups(Vec<String>),
    /// The highest-numbered so many of a group.
    Newest(String, u32),
    /// By entity. Entities mean nothing in another world, so this cannot be serialised.
    #[serde(skip)]
    Entities(Vec<Entity>),
}

impl From<Entity> for Units {
    fn from(entity: Entity) -> Self {
        Self::Entities(vec![entity])
    }
}

impl From<Vec<Entity>> for Units {
    fn from(entities: Vec<Entity>) -> Self {
        Self::Entities(entities)
    }
}

impl From<Vec<UnitId>> for Units {
    fn from(ids: Vec<UnitId>) -> Self {
        Self::Ids(ids)
    }
}

/// What an order tells units to do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Task {
    /// March somewhere and form up.
    Move(Move),
    /// Go to one point each, as strangers. The points go with listed units in turn, and with groups by unit number.
    Targets(Vec<Vec2>),
    /// Stand, but step aside for others.
    Stop,
    /// Stand and never be pushed. Others plan around.
    Hold,
    /// Make the move, march to each further point in the same formation, and start again.
    Patrol(Move, Vec<Vec2>),
    /// Stroll between points of interest in small parties.
    Wander {
        /// Where units gather.
        points: Vec<Vec2>,
        /// About how many seconds they stay.
        pause: f32,
    },
    /// Keep walking in a direction, at a share of full speed given by its length.
    Drive(Vec2),
}

impl From<Move> for Task {
    fn from(plan: Move) -> Self {
        Self::Move(plan)
    }
}

/// Where and how to form up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Move {
    /// The formation's centre.
    pub to: Vec2,
    /// The layout.
    pub formation: Formation,
    /// Degrees clockwise from north. The default is the direction of travel.
    pub facing: Option<f32>,
    /// Metres between places. The default is three times the largest radius, and the least is just over twice.
    pub spacing: Option<f32>,
    /// Whether units take the colour of their place in a picture.
    pub tint: bool,
}

impl Move {
    /// A square centred on a point of the map.
    pub fn to(to: Vec2) -> Self {
        Self { to, formation: Formation::default(), facing: None, spacing: None, tint: false }
    }

    /// Sets the layout.
    #[must_use]
    pub fn formation(self, formation: impl Into<Formation>) -> Self {
        Self { formation: formation.into(), ..self }
    }

    /// Sets the facing, in degrees clockwise from north.
    #[must_use]
    pub fn facing(self, degrees: f32) -> Self {
        Self { facing: Some(degrees), ..self }
    }

    /// Sets the metres between places.
    #[must_use]
    pub fn spacing(self, metres: f32) -> Self {
        Self { spacing: Some(metres), ..self }
    }

    pub(crate) fn spacing_for(&self, greatest_radius: f32) -> f32 {
        self.spacing.unwrap_or(3.0 * greatest_radius).max(2.0 * greatest_radius + 0.02)
    }

    fn check(&self) -> Result<()> {
        ensure!(self.facing.is_none_or(f32::is_finite), "`facing` must be a finite number");
        ensure!(
            self.spacing.is_none_or(|s| s > 0.0 && s <= MAX_SPACING),
            "`spacing` must be over 0 and at most {MAX_SPACING}"
        );
        match &self.formation {
            Formation::Blocks { step, scale, .. } => {
                ensure!(*step > 0 && *scale > 0.0, "`step` and `scale` must be over 0");
                ensure!(*step as f32 * scale <= MAX_SPACING, "`step` times `scale` must be at most {MAX_SPACING}");
            }
            Formation::Curve(points) => check_points("curve", points)?,
            Formation::Ranks(width) => ensure!(*width > 0, "`width` must be at least 1"),
            Formation::Shape(_) | Formation::Picture(_) => {}
        }
        check_points("to", &[self.to])
    }
}

fn check_points(key: &str, points: &[Vec2]) -> Result<()> {
    let in_range = |point: &Vec2| point.abs().cmple(Vec2::splat(MAX_COORDINATE)).all();
    ensure!(points.iter().all(in_range), "`{key}` must be finite and from -{MAX_COORDINATE} to {MAX_COORDINATE}");
    Ok(())
}

impl Command {
    /// An order that replaces all earlier ones.
    pub fn order(units: impl Into<Units>, task: impl Into<Task>) -> Self {
        Self::Order { units: units.into(), task: task.into(), queue: false }
    }

    /// An order that runs after those already given.
    pub fn queued(units: impl Into<Units>, task: impl Into<Task>) -> Self {
        Self::Order { units: units.into(), task: task.into(), queue: true }
    }

    pub(crate) fn units_mut(&mut self) -> Option<&mut Units> {
        match self {
            Self::Order { units, .. }
            | Self::Tune { units, .. }
            | Self::Remove(units)
            | Self::Place { unit: units, .. } => Some(units),
            Self::Block { .. } | Self::Clear(_) | Self::Spawn { .. } | Self::SpawnAt { .. } => None,
        }
    }

    /// Checks all that does not depend on the state of the simulation.
    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Order { task: Task::Move(plan), .. } => plan.check(),
            Self::Order { task: Task::Patrol(plan, points), .. } => plan.check().and(check_points("waypoints", points)),
            Self::Order { task: Task::Targets(points), .. } => check_points("targets", points),
            Self::Order { task: Task::Drive(direction), .. } => check_points("direction", &[*direction]),
            Self::Order { task: Task::Wander { points, pause }, .. } => {
                ensure!(
                    (1..=usize::from(u16::MAX)).contains(&points.len()),
                    "`points` must list from 1 to 65,535 points"
                );
                ensure!((0.0..=3600.0).contains(pause), "`pause` must be from 0 to 3,600 seconds");
                check_points("points", points)
            }
            Self::Block { lasts, .. } => {
                ensure!(lasts.is_none_or(|seconds| seconds > 0.0 && seconds.is_finite()), "`lasts` must be over 0");
                Ok(())
            }
            Self::Spawn { at, .. } => check_points("at", &[*at]),
            Self::SpawnAt { positions, .. } => check_points("positions", positions),
            Self::Place { to, .. } => check_points("to", &[*to]),
            Self::Tune { settings, .. } => settings.iter().try_for_each(|&(setting, value)| setting.check(value)),
            Self::Order { task: Task::Stop | Task::Hold, .. } | Self::Clear(_) | Self::Remove(_) => Ok(()),
        }
    }
}
