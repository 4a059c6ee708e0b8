//! How the crowd reads the waking agents of a step from wherever they are kept.

use std::ops::Range;

use glam::Vec2;

use crate::crowd::Agent;

/// The fields of an [`Agent`] that differ from one soldier or worker to the next.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Motion {
    pub position: Vec2,
    pub velocity: Vec2,
    pub preferred: Vec2,
    pub max_speed: f32,
    pub insistence: f32,
    pub course: [i16; 2],
    pub squad: u32,
}

/// Agents by index. They are sorted by position alone, and most are then read only for their [`Motion`].
pub(crate) trait Source: Sync {
    /// Two agents with the same differ only in their ids and their motion.
    type Likeness: PartialEq;

    fn count(&self) -> usize;

    fn ids(&self, indices: Range<usize>) -> impl Iterator<Item = u32>;

    /// Their positions and radii.
    fn discs(&self, indices: Range<usize>) -> impl Iterator<Item = (Vec2, f32)>;

    fn agent(&self, index: usize) -> Agent;

    /// An agent whose likeness is not known is read whole.
    fn motions(&self) -> impl FnMut(usize) -> (Motion, Option<Self::Likeness>);
}

impl Source for [Agent] {
    type Likeness = ();

    fn count(&self) -> usize {
        self.len()
    }

    fn ids(&self, indices: Range<usize>) -> impl Iterator<Item = u32> {
        self[indices].iter().map(|agent| agent.id)
    }

    fn discs(&self, indices: Range<usize>) -> impl Iterator<Item = (Vec2, f32)> {
        self[indices].iter().map(|agent| (agent.position, agent.radius))
    }

    #[inline]
    fn agent(&self, index: usize) -> Agent {
        self[index]
    }

    fn motions(&self) -> impl FnMut(usize) -> (Motion, Option<()>) {
        |index| {
            let Agent { position, velocity, preferred, max_speed, insistence, course, squad, .. } = self[index];
            (Motion { position, velocity, preferred, max_speed, insistence, course, squad }, None)
        }
    }
}
