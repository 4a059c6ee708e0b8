//! Everything that can be asked of the simulation.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::engine::{Approach, Group, ObstacleId, Runs, Setting, Target, Task, UnitId, check_points, check_target};
use crate::files::{Result, ensure};
use crate::map::{CellRect, Heights};

/// The most cells that a change to the ground reaches from its middle, or raises it by.
const MAX_BRUSH: f32 = 500.0;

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
    /// Puts a unit somewhere for good: it drops its orders, and stands there.
    Teleport {
        /// The one unit.
        unit: Units,
        /// Where it lands.
        to: Vec2,
    },
    /// Has units turn to where a target is now. They keep their orders, and face that way whenever they stand, until
    /// their next order.
    Face {
        /// Who turns.
        units: Units,
        /// What they face.
        target: Target,
    },
    /// Puts an obstacle on some cells, and takes it off any others. The walls under it stay as they are.
    /// [`Obstacle`](super::Obstacle) components send this for you.
    Obstacle {
        /// Which obstacle.
        id: ObstacleId,
        /// With none, it is gone.
        cells: Vec<CellRect>,
    },
    /// Gives cells a kind of ground.
    Paint {
        /// The cells.
        rect: CellRect,
        /// Any name, such as `road`.
        kind: String,
    },
    /// Raises or lowers the ground in a circle: by the whole amount in its middle, and not at all at its rim.
    Raise {
        /// The middle.
        at: Vec2,
        /// The circle's radius.
        radius: f32,
        /// How far up, or down if it is negative.
        by: f32,
    },
    /// Evens the ground out in a circle.
    Smooth {
        /// The middle.
        at: Vec2,
        /// The circle's radius.
        radius: f32,
    },
    /// Takes the paint off cells, which are grass or water again as their height decides.
    Unpaint(CellRect),
    /// Sets the height of the ground at the corners of some cells.
    SetHeights {
        /// The cells.
        rect: CellRect,
        /// In rows from north to south. There is one more row and one more column than there are of cells.
        heights: Vec<f32>,
    },
    /// Adds a kind of unit for [`Command::Spawn`] to make. It is refused if its name is taken.
    AddGroup(Group),
}

/// Which units a command is for. Those that are disabled or no longer exist are passed over.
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
    /// By the first and last number of each of some runs, which takes no room however long they are.
    Runs(Vec<[u32; 2]>),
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

impl From<Runs> for Units {
    fn from(runs: Runs) -> Self {
        Self::Runs(runs.into())
    }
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

    /// Turns units to face a target.
    pub fn face(units: impl Into<Units>, target: impl Into<Target>) -> Self {
        Self::Face { units: units.into(), target: target.into() }
    }

    pub(crate) fn units_mut(&mut self) -> Option<&mut Units> {
        match self {
            Self::Order { units, .. }
            | Self::Tune { units, .. }
            | Self::Face { units, .. }
            | Self::Teleport { unit: units, .. }
            | Self::Remove(units)
            | Self::Place { unit: units, .. } => Some(units),
            Self::Block { .. }
            | Self::Clear(_)
            | Self::Spawn { .. }
            | Self::SpawnAt { .. }
            | Self::Obstacle { .. }
            | Self::Paint { .. }
            | Self::Raise { .. }
            | Self::Smooth { .. }
            | Self::Unpaint(_)
            | Self::SetHeights { .. }
            | Self::AddGroup(_) => None,
        }
    }

    pub(crate) fn target_mut(&mut self) -> Option<&mut Target> {
        match self {
            Self::Order { task: Task::Approach(Approach { target, .. }), .. } | Self::Face { target, .. } => {
                Some(target)
            }
            _ => None,
        }
    }

    /// Checks all that does not depend on the state of the simulation.
    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Order { task, .. } => task.check(),
            Self::Block { lasts, .. } => {
                ensure!(lasts.is_none_or(|seconds| seconds > 0.0 && seconds.is_finite()), "`lasts` must be over 0");
                Ok(())
            }
            Self::Spawn { at, .. } => check_points("at", &[*at]),
            Self::SpawnAt { positions, .. } => check_points("positions", positions),
            Self::Face { target, .. } => check_target(*target),
            Self::Obstacle { id, .. } => {
                ensure!(Target::from(*id) != Target::GONE, "an obstacle's number must be under {}", id.0);
                Ok(())
            }
            Self::Place { to, .. } | Self::Teleport { to, .. } => check_points("to", &[*to]),
            Self::Tune { settings, .. } => settings.iter().try_for_each(|&(setting, value)| setting.check(value)),
            Self::Paint { kind, .. } => {
                ensure!(!kind.trim().is_empty(), "`kind` must be a name");
                Ok(())
            }
            Self::Raise { at, radius, by } => {
                ensure!(by.abs() <= MAX_BRUSH, "`by` must be from -{MAX_BRUSH} to {MAX_BRUSH}");
                Self::Smooth { at: *at, radius: *radius }.check()
            }
            Self::Smooth { at, radius } => {
                ensure!((1.0..=MAX_BRUSH).contains(radius), "`radius` must be from 1 to {MAX_BRUSH} cells");
                check_points("at", &[*at])
            }
            Self::SetHeights { rect, heights } => {
                check_target(Target::Rect(*rect))?;
                let corners = rect.size().as_uvec2() + 1;
                Heights::new(corners.x, corners.y, heights.clone()).map(drop)
            }
            Self::AddGroup(group) => {
                Group::check_variation(group.variation)?;
                Setting::ALL.into_iter().try_for_each(|setting| setting.check(group.unit.get(setting)))
            }
            Self::Clear(_) | Self::Remove(_) | Self::Unpaint(_) => Ok(()),
        }
    }
}
