//! Everything that can be asked of the simulation.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::deployment::{Aim, Deployment};
use super::state::{
    Approach, Drill, Effect, Group, Link, ObstacleId, Runs, Setting, Target, Task, UnitId, check_points, check_target,
};
use crate::error::{Result, ensure};
use crate::map::{CellRect, Heights};

/// The most cells that a change to the ground reaches from its middle, or raises it by.
const MAX_BRUSH: f32 = 500.0;

/// A change to the simulation. Give it to [`Engine::apply`](super::Engine::apply), or to the `CommandQueue` in Bevy.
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
    /// In Bevy, `Obstacle` components send this for you.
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
    /// Takes units out of the game and out of their orders, as for a ride in a transport. They keep their numbers.
    Disable(Units),
    /// Has disabled units stand where they were, or where they have been placed since.
    Enable(Units),
    /// Moves units to their team's regiment of a name, which is raised if it is new. This merges and splits regiments.
    Enrol {
        /// Who moves.
        units: Units,
        /// The regiment's name.
        regiment: String,
    },
    /// Sets the formation that regiments take from their next [`Command::Deploy`] on.
    Drill {
        /// It is for each regiment that has any of these units.
        units: Units,
        /// The formation. Those that are given a picture or a tercio in one command make it together.
        drill: Drill,
    },
    /// Gives several regiments one order. A recording keeps the plain orders that it comes to.
    Deploy {
        /// Who goes. Part of a regiment goes as a whole one would.
        units: Units,
        /// Where they go.
        deployment: Deployment,
        /// Whether it waits for the orders already given instead of replacing them.
        queue: bool,
    },
    /// Gives units a task, and puts their present order and its queue aside until that ends.
    ///
    /// A move ends when they are nearly there, and an approach to a unit or an obstacle when that is gone. A hold, a
    /// patrol, a wander and a drive end only by [`Command::Skip`].
    Interrupt {
        /// Who does it.
        units: Units,
        /// What they do.
        task: Task,
    },
    /// Ends units' present order. They go on to the next in their queue, or else stand.
    Skip(Units),
    /// Takes some orders out of each unit's queue.
    Unqueue {
        /// Whose.
        units: Units,
        /// The place of the first in that unit's queue, from 0.
        first: u32,
        /// How many, as far as there are any.
        count: u32,
    },
    /// Freezes units, scales their speed, or throws them.
    Affect {
        /// Whom.
        units: Units,
        /// What is done to them.
        effect: Effect,
        /// For how many seconds.
        lasts: f32,
    },
    /// Ends every effect on units.
    Cure(Units),
    /// Adds a link, in place of any that has its name.
    Link(Link),
    /// Removes the link with a name. Those who are on it finish.
    Unlink(String),
    /// Like [`Command::Obstacle`], for one that some teams and their allies pass. It blocks sight even so.
    /// In Bevy, `Gate` components send this for you.
    Gate {
        /// Which obstacle.
        id: ObstacleId,
        /// With none, it is gone.
        cells: Vec<CellRect>,
        /// The teams.
        open_to: Vec<u8>,
    },
    /// Forms an alliance of some teams. They are no longer enemies, and pass each other's gates.
    Ally(Vec<u8>),
    /// Dissolves each alliance that has all of some teams.
    Unally(Vec<u8>),
}

/// Which units a command is for. Those that no longer exist are passed over, and a disabled one must be named by
/// number or entity.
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
    /// Every unit of the regiments with these names.
    Regiments(Vec<String>),
    /// By entity. Entities mean nothing in another world, so this cannot be serialised.
    #[serde(skip)]
    #[cfg(feature = "bevy")]
    Entities(Vec<bevy_ecs::entity::Entity>),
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

    /// An order that [interrupts](Command::Interrupt) the present one.
    pub fn interrupt(units: impl Into<Units>, task: impl Into<Task>) -> Self {
        Self::Interrupt { units: units.into(), task: task.into() }
    }

    /// Has units stand for some seconds, and not be pushed.
    pub fn freeze(units: impl Into<Units>, seconds: f32) -> Self {
        Self::Affect { units: units.into(), effect: Effect::Freeze, lasts: seconds }
    }

    /// Multiplies units' speed for some seconds.
    pub fn scale_speed(units: impl Into<Units>, factor: f32, seconds: f32) -> Self {
        Self::Affect { units: units.into(), effect: Effect::ScaleSpeed(factor), lasts: seconds }
    }

    /// Throws units at a velocity for some seconds.
    pub fn push(units: impl Into<Units>, velocity: Vec2, seconds: f32) -> Self {
        Self::Affect { units: units.into(), effect: Effect::Push(velocity), lasts: seconds }
    }

    /// One order for several regiments, which replaces all earlier ones.
    pub fn deploy(units: impl Into<Units>, deployment: impl Into<Deployment>) -> Self {
        Self::Deploy { units: units.into(), deployment: deployment.into(), queue: false }
    }

    /// A [`Command::Gate`], or a [`Command::Obstacle`] if it is open to no team.
    pub fn obstacle(id: ObstacleId, cells: Vec<CellRect>, open_to: Vec<u8>) -> Self {
        if open_to.is_empty() { Self::Obstacle { id, cells } } else { Self::Gate { id, cells, open_to } }
    }

    /// Turns units to face a target.
    pub fn face(units: impl Into<Units>, target: impl Into<Target>) -> Self {
        Self::Face { units: units.into(), target: target.into() }
    }

    /// The units that it is for, if it is for any.
    pub fn units_mut(&mut self) -> Option<&mut Units> {
        match self {
            Self::Order { units, .. }
            | Self::Tune { units, .. }
            | Self::Face { units, .. }
            | Self::Teleport { unit: units, .. }
            | Self::Remove(units)
            | Self::Disable(units)
            | Self::Enable(units)
            | Self::Enrol { units, .. }
            | Self::Drill { units, .. }
            | Self::Deploy { units, .. }
            | Self::Interrupt { units, .. }
            | Self::Skip(units)
            | Self::Unqueue { units, .. }
            | Self::Affect { units, .. }
            | Self::Cure(units)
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
            | Self::Link(_)
            | Self::Unlink(_)
            | Self::Gate { .. }
            | Self::Ally(_)
            | Self::Unally(_)
            | Self::AddGroup(_) => None,
        }
    }

    /// The units and their task, if it is an order or an interruption.
    pub fn as_order(&self) -> Option<(&Units, &Task)> {
        match self {
            Self::Order { units, task, .. } | Self::Interrupt { units, task } => Some((units, task)),
            _ => None,
        }
    }

    /// Like [`Command::as_order`], to change them.
    pub fn as_order_mut(&mut self) -> Option<(&mut Units, &mut Task)> {
        match self {
            Self::Order { units, task, .. } | Self::Interrupt { units, task } => Some((units, task)),
            _ => None,
        }
    }

    /// What it sends units to or turns them to, if it has a target.
    pub fn target_mut(&mut self) -> Option<&mut Target> {
        match self {
            Self::Order { task: Task::Approach(Approach { target, .. }), .. }
            | Self::Interrupt { task: Task::Approach(Approach { target, .. }), .. }
            | Self::Face { target, .. }
            | Self::Deploy { deployment: Deployment { aim: Aim::Pursue(target), .. }, .. } => Some(target),
            _ => None,
        }
    }

    /// Checks all that does not depend on the state of the simulation.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Order { task, .. } | Self::Interrupt { task, .. } => task.check(),
            Self::Deploy { deployment, queue, .. } => {
                ensure!(!(deployment.interrupts && *queue), "`interrupt` cannot go with `queue`");
                deployment.check()
            }
            Self::Affect { effect, lasts, .. } => effect.check().and(check_lasts(*lasts)),
            Self::Link(link) => link.check(),
            Self::Ally(teams) | Self::Unally(teams) => {
                ensure!(teams.iter().any(|team| *team != teams[0]), "`teams` must list at least two teams");
                Ok(())
            }
            Self::Drill { drill, .. } => drill.plan(Vec2::ZERO, 0.0).check(),
            Self::Enrol { regiment, .. } => {
                ensure!(!regiment.trim().is_empty(), "a regiment needs a name");
                Ok(())
            }
            Self::Block { lasts, .. } => lasts.map_or(Ok(()), check_lasts),
            Self::Spawn { at, .. } => check_points("at", &[*at]),
            Self::SpawnAt { positions, .. } => check_points("positions", positions),
            Self::Face { target, .. } => check_target(*target),
            Self::Obstacle { id, .. } | Self::Gate { id, .. } => {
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
            Self::Clear(_) | Self::Remove(_) | Self::Unpaint(_) | Self::Disable(_) | Self::Enable(_) => Ok(()),
            Self::Skip(_) | Self::Unqueue { .. } | Self::Cure(_) | Self::Unlink(_) => Ok(()),
        }
    }
}

pub(super) fn check_lasts(seconds: f32) -> Result<()> {
    ensure!(seconds > 0.0 && seconds.is_finite(), "`lasts` must be over 0");
    Ok(())
}
