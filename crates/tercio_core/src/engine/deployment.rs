//! One order for several regiments.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::state::{Target, check_points};
use crate::error::{Result, ensure};

/// Where several regiments go together. Each takes its own [`Drill`](crate::engine::Drill), changed as far as it must
/// be to fit on the map, and they keep clear of each other.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Deployment {
    /// Where they go.
    pub aim: Aim,
    /// Whether each then marches back to where it set out, and so on.
    #[serde(default)]
    pub patrols: bool,
    /// The [tag](crate::engine::Move::tag) of each regiment's move.
    #[serde(default)]
    pub tag: u32,
    /// The bearing along which a picture reads upright, such as that of the top of a player's screen.
    #[serde(default)]
    pub up: f32,
    /// Whether each unit goes at its own speed.
    #[serde(default)]
    pub own_pace: bool,
    /// Whether it [interrupts](crate::engine::Command::Interrupt) their present orders.
    #[serde(default)]
    pub interrupts: bool,
}

/// Where a [`Deployment`] leads.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Aim {
    /// They keep the array that they stand in, and close it up where walls would cut it apart.
    Point {
        /// Where its middle goes.
        to: Vec2,
        /// Degrees clockwise from north. The array turns only if this is set.
        facing: Option<f32>,
    },
    /// They fill a line through these points, in as many ranks as they need, and face to the left of it. A regiment on
    /// a straight stretch keeps that width as its drill.
    Line(Vec<Vec2>),
    /// They march on a unit, and go on following its regiment.
    Pursue(Target),
    /// They take up their drills where they are.
    Here,
    /// They take up their drills where their present orders lead.
    Onward,
}

impl Deployment {
    /// To a point, in the array that they stand in.
    pub fn to(to: Vec2) -> Self {
        Aim::Point { to, facing: None }.into()
    }

    /// Sets the [tag](Deployment::tag).
    #[must_use]
    pub fn tagged(self, tag: u32) -> Self {
        Self { tag, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!(self.up.is_finite(), "`up` must be a finite number");
        match &self.aim {
            Aim::Point { to, facing } => {
                ensure!(facing.is_none_or(f32::is_finite), "`facing` must be a finite number");
                check_points("to", &[*to])
            }
            Aim::Line(points) => {
                ensure!(!points.is_empty(), "`line` must list at least one point");
                check_points("line", points)
            }
            Aim::Pursue(target) => {
                let is_place = matches!(target, Target::Point(_) | Target::Rect(_) | Target::Obstacle(_));
                ensure!(!is_place || *target == Target::GONE, "only a unit's regiment can be pursued");
                Ok(())
            }
            Aim::Here | Aim::Onward => Ok(()),
        }
    }
}

impl From<Aim> for Deployment {
    fn from(aim: Aim) -> Self {
        Self { aim, patrols: false, tag: 0, up: 0.0, own_pace: false, interrupts: false }
    }
}
