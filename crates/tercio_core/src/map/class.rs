//! Classes of movement: how foot, wheels, boats and wings each get on over the ground.

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};

/// The kind of a cell that is below the water level, and of any other, until they are painted.
pub(crate) const WATER: &str = "water";
pub(crate) const GRASS: &str = "grass";
/// A deck over the water, which a class that floats passes under.
pub(crate) const BRIDGE: &str = "bridge";
pub(crate) const ROAD: &str = "road";
const MAX_SHARE: f32 = 5.0;
const MAX_DRAG: f32 = 100.0;

/// Whether two names of kinds or classes differ in nothing but letter case and the spaces round them.
pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|name| name.trim().chars().flat_map(char::to_lowercase));
    a.eq(b)
}

/// The place of a name among some others. The very same spelling goes before one in another letter case.
pub fn find_named<'a>(mut names: impl Iterator<Item = &'a str> + Clone, name: &str) -> Option<usize> {
    names.clone().position(|known| known == name).or_else(|| names.position(|known| is_same_name(known, name)))
}

/// Units meet only those on their own level.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Level {
    Ground,
    Air,
    Water,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Ground, Self::Air, Self::Water];
}

/// How a kind of unit gets on over the ground.
///
/// On a cell, a unit makes its speed × the share for the cell's kind ÷ (1 + `slope_drag` × the cell's rise).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Class {
    /// Its name in scenarios.
    pub name: String,
    /// Ground that is steeper than this many degrees is closed to it.
    pub max_slope: f32,
    /// How much a slope slows it, uphill or down.
    pub slope_drag: f32,
    /// The share of its speed on each kind of ground. A share of 0 is closed. Other kinds count 1, but `water` 0.
    pub speeds: Vec<(String, f32)>,
    /// It ignores walls, ground and slopes, and avoids only others that fly.
    pub flies: bool,
    /// It passes under a `bridge` or a `road` over water, and avoids only others that float. Of the kinds that it does
    /// not name, `water` counts 1 and the others 0.
    #[serde(default)]
    pub floats: bool,
}

impl Class {
    /// A class that walks at full speed on all but water and slopes over 45 degrees.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), max_slope: 45.0, slope_drag: 0.0, speeds: Vec::new(), flies: false, floats: false }
    }

    /// Sets the steepest slope, in degrees.
    #[must_use]
    pub fn with_max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// Sets how much a slope slows it.
    #[must_use]
    pub fn with_slope_drag(self, slope_drag: f32) -> Self {
        Self { slope_drag, ..self }
    }

    /// Sets the share of its speed on one kind of ground.
    #[must_use]
    pub fn with_speed(mut self, kind: impl Into<String>, share: f32) -> Self {
        let kind = kind.into();
        self.speeds.retain(|(known, _)| *known != kind);
        self.speeds.push((kind, share));
        self.speeds.sort_by(|a, b| a.0.cmp(&b.0));
        self
    }

    /// Makes it fly.
    #[must_use]
    pub fn flying(self) -> Self {
        Self { flies: true, ..self }
    }

    /// Makes it [float](Class::floats).
    #[must_use]
    pub fn floating(self) -> Self {
        Self { floats: true, ..self }
    }

    #[inline]
    pub(crate) fn level(&self) -> Level {
        match self {
            Self { flies: true, .. } => Level::Air,
            Self { floats: true, .. } => Level::Water,
            _ => Level::Ground,
        }
    }

    /// Whether a kind that has been painted on water leaves that water to it.
    pub(crate) fn passes_under(&self, kind: &str) -> bool {
        self.floats && (is_same_name(kind, BRIDGE) || is_same_name(kind, ROAD))
    }

    /// The share of its speed on level ground of a kind, in any letter case.
    pub fn share_on(&self, kind: &str) -> f32 {
        if self.flies {
            return 1.0;
        }
        match find_named(self.speeds.iter().map(|(known, _)| known.as_str()), kind) {
            Some(index) => self.speeds[index].1,
            None => (is_same_name(kind, WATER) == self.floats).into(),
        }
    }

    /// Whether any open ground could be quicker or slower for it than plain ground.
    pub(crate) fn has_paces(&self) -> bool {
        !self.flies && (self.slope_drag > 0.0 || self.speeds.iter().any(|&(_, share)| share != 0.0 && share != 1.0))
    }

    pub(crate) fn greatest_share(&self) -> f32 {
        self.speeds.iter().filter(|_| !self.flies).map(|&(_, share)| share).fold(1.0, f32::max)
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!((0.0..=90.0).contains(&self.max_slope), "`max_slope` must be from 0 to 90, not {}", self.max_slope);
        ensure!(!(self.flies && self.floats), "a class cannot have both `flies` and `floats`");
        let drag = self.slope_drag;
        ensure!((0.0..=MAX_DRAG).contains(&drag), "`slope_drag` must be from 0 to {MAX_DRAG}, not {drag}");
        for (kind, share) in &self.speeds {
            ensure!(
                (0.0..=MAX_SHARE).contains(share),
                "the speed on `{kind}` must be from 0 to {MAX_SHARE}, not {share}"
            );
        }
        Ok(())
    }
}
