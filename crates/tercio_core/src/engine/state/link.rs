//! Ladders, ferries and portals.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::check_points;
use crate::error::{Result, ensure};
use crate::map::Hop;

/// The most links on one map.
pub const MAX_LINKS: usize = 1000;
const MAX_SECONDS: f32 = 3600.0;

/// A way from one point to another that needs no ground between them: a ladder, a ferry or a portal.
///
/// A unit takes it when that is quicker, counting the queue. It then moves straight from one end to the other, and
/// touches nobody. As a component its points are in its entity's own space, or in the world's if it has no `Transform`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Link {
    /// What commands call it. A component may leave it empty.
    pub name: String,
    /// One end.
    pub from: Vec2,
    /// The other end.
    pub to: Vec2,
    /// How long a unit is on it.
    pub seconds: f32,
    /// Whether it leads only from `from` to `to`.
    #[serde(default)]
    pub one_way: bool,
    /// The numbers of the classes that may take it. The default is all.
    #[serde(default)]
    pub classes: Option<Vec<u8>>,
    /// The least seconds between two units that step on.
    #[serde(default)]
    pub every: f32,
}

impl Link {
    /// For everyone, both ways, and with no queue.
    pub fn new(from: Vec2, to: Vec2, seconds: f32) -> Self {
        Self { name: String::new(), from, to, seconds, one_way: false, classes: None, every: 0.0 }
    }

    /// Sets its name.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Has it lead only from `from` to `to`.
    #[must_use]
    pub fn one_way(self) -> Self {
        Self { one_way: true, ..self }
    }

    /// Keeps it for some classes.
    #[must_use]
    pub fn for_classes(self, classes: impl Into<Vec<u8>>) -> Self {
        Self { classes: Some(classes.into()), ..self }
    }

    /// Sets the least seconds between two units.
    #[must_use]
    pub fn every(self, seconds: f32) -> Self {
        Self { every: seconds, ..self }
    }

    /// Whether units of a class may take it.
    pub fn is_for(&self, class: u8) -> bool {
        self.classes.as_ref().is_none_or(|classes| classes.contains(&class))
    }

    pub(crate) fn nearer_end(&self, point: Vec2) -> Vec2 {
        if point.distance_squared(self.from) <= point.distance_squared(self.to) { self.from } else { self.to }
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!(!self.name.trim().is_empty(), "a link needs a name");
        for (key, seconds) in [("seconds", self.seconds), ("every", self.every)] {
            ensure!((0.0..=MAX_SECONDS).contains(&seconds), "`{key}` must be from 0 to 3,600, not {seconds}");
        }
        check_points("from", &[self.from])?;
        check_points("to", &[self.to])
    }
}

/// A link in a running game.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct OpenLink {
    pub link: Link,
    /// Nobody steps on before this tick.
    pub free_tick: u32,
}

/// What a unit has decided about links. The paths stage writes it, on a map that has any.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Passage {
    /// The serial of the order, and the spot, that it was decided for.
    pub serial: u32,
    pub spot: Vec2,
    pub review_tick: u32,
    /// The next link on its way, if there is one.
    pub hop: Option<Hop>,
    /// Since when it has been near enough to step on.
    pub ready_tick: Option<u32>,
}

/// A unit's way over a link. It is whole by itself, so those who are on a link finish if that is removed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ride {
    /// The link's name.
    pub link: String,
    /// The end at which the unit stepped on.
    pub from: Vec2,
    /// The end at which it will step off.
    pub to: Vec2,
    /// How many ticks it takes.
    pub ticks: u32,
    /// How many have passed. They go on counting while the unit waits for room to step off.
    pub ticks_done: u32,
    /// The free ground that it means to step onto, from `to`.
    #[serde(default)]
    pub(crate) landing: Vec2,
    /// It found no room at the far end, so `from` and `to` have been swapped.
    #[serde(default)]
    pub has_turned_back: bool,
}

impl Ride {
    /// How far along the unit is, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.ticks_done.min(self.ticks.max(1)) as f32 / self.ticks.max(1) as f32
    }

    /// How many ticks it has waited for room to step off.
    pub(crate) fn ticks_waited(&self) -> u32 {
        self.ticks_done.saturating_sub(self.ticks)
    }

    pub(crate) fn turn_back(&mut self) {
        std::mem::swap(&mut self.from, &mut self.to);
        self.ticks_done = 0;
        self.landing = Vec2::ZERO;
        self.has_turned_back = true;
    }

    /// The point of the line between its ends that it has got to.
    pub(crate) fn point(&self) -> Vec2 {
        self.from.lerp(self.to, self.progress())
    }
}
