//! A formation that is too large to draw in one tick, part of the way through.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// A formation round the origin. Members are named by their indices in the order.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Drawing {
    pub points: Vec<Vec2>,
    /// Empty unless it is a picture.
    pub colors: Vec<[u8; 3]>,
    pub facing: Vec2,
    pub roles: Vec<Role>,
    /// The members in lots that each find their own way.
    pub parts: Vec<Vec<usize>>,
}

/// Members who may take each other's places.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Role {
    pub members: Vec<usize>,
    /// As many indices into the points. Once they are matched, each goes with the member at its index.
    pub places: Vec<usize>,
}

/// How far a great army's shape has got. It takes one step a tick, and meanwhile the members go on as they were.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) enum Shaping {
    #[default]
    Idle,
    /// Taking the command was enough work for one tick.
    Due,
    Drawn(Arc<Drawing>),
    Matched(Arc<Drawing>),
    /// Its members or their order changed meanwhile. It is drawn in one go, or an army that is under fire or is given
    /// one order after another would never set out.
    Outdated,
}

impl Shaping {
    #[inline]
    pub fn is_under_way(&self) -> bool {
        !matches!(self, Self::Idle)
    }

    /// Takes note that the members have changed.
    pub fn outdate(&mut self) {
        if matches!(self, Self::Drawn(_) | Self::Matched(_)) {
            *self = Self::Outdated;
        }
    }
}
