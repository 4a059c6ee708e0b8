//! Steering in two columns, because the crowd stage reads one of them twice in every tick and never needs the other.

use std::ops::Deref;

use glam::Vec2;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Evictions, Steering, Tracking};

/// It reads as the first column.
#[derive(Debug, Clone, Default)]
pub(crate) struct SteeringColumns {
    pub steering: Vec<Steering>,
    pub tracking: Vec<Tracking>,
}

impl Deref for SteeringColumns {
    type Target = [Steering];

    #[inline]
    fn deref(&self) -> &[Steering] {
        &self.steering
    }
}

/// One row of both, as a saved game has it.
#[derive(Serialize, Deserialize)]
struct SavedRow {
    preferred: Vec2,
    course: [i16; 2],
    impatience: f32,
    least_left: f32,
    stuck_ticks: u16,
    anchor: Vec2,
    journey: u16,
    settled: bool,
    has_slept: bool,
    evictions: Evictions,
    calm_ticks: u8,
}

impl SavedRow {
    fn join(steering: &Steering, tracking: &Tracking) -> Self {
        let Steering { preferred, course, impatience, stuck_ticks, journey, settled, has_slept, calm_ticks, .. } =
            *steering;
        let Tracking { least_left, anchor, evictions } = *tracking;
        Self {
            preferred,
            course,
            impatience,
            least_left,
            stuck_ticks,
            anchor,
            journey,
            settled,
            has_slept,
            evictions,
            calm_ticks,
        }
    }

    fn split(self) -> (Steering, Tracking) {
        let Self { preferred, course, impatience, stuck_ticks, journey, settled, has_slept, calm_ticks, .. } = self;
        let steering = Steering {
            preferred,
            course,
            impatience,
            stuck_ticks,
            journey,
            settled,
            has_slept,
            calm_ticks,
            ..Steering::default()
        };
        (steering, Tracking { least_left: self.least_left, anchor: self.anchor, evictions: self.evictions })
    }
}

impl Serialize for SteeringColumns {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.steering.iter().zip(&self.tracking).map(|(a, b)| SavedRow::join(a, b)))
    }
}

impl<'de> Deserialize<'de> for SteeringColumns {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (steering, tracking) = Vec::deserialize(deserializer)?.into_iter().map(SavedRow::split).unzip();
        Ok(Self { steering, tracking })
    }
}
