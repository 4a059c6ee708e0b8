//! How the crowd reads the waking agents of a step from wherever they are kept.

use std::ops::Range;

use glam::Vec2;

use super::Agent;

/// Agents by index. They are sorted by position alone, so each is read in full only once, on its way to its slot.
pub(crate) trait Source: Sync {
    fn count(&self) -> usize;

    fn ids(&self, indices: Range<usize>) -> impl Iterator<Item = u32>;

    /// Their positions and radii.
    fn discs(&self, indices: Range<usize>) -> impl Iterator<Item = (Vec2, f32)>;

    /// Reads whole agents. The indices only rise, so it may keep what one has in common with the last.
    fn reader(&self) -> impl FnMut(usize) -> Agent;
}

impl Source for [Agent] {
    fn count(&self) -> usize {
        self.len()
    }

    fn ids(&self, indices: Range<usize>) -> impl Iterator<Item = u32> {
        self[indices].iter().map(|agent| agent.id)
    }

    fn discs(&self, indices: Range<usize>) -> impl Iterator<Item = (Vec2, f32)> {
        self[indices].iter().map(|agent| (agent.position, agent.radius))
    }

    fn reader(&self) -> impl FnMut(usize) -> Agent {
        |index| self[index]
    }
}
