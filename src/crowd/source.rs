//! How the crowd reads the waking agents of a step from wherever they are kept.

use glam::Vec2;

use super::Agent;

/// Agents by index. They are sorted by position alone, so each is read in full only once, on its way to its slot.
pub(crate) trait Source: Sync {
    fn count(&self) -> usize;

    fn id(&self, index: usize) -> u32;

    fn position(&self, index: usize) -> Vec2;

    fn radius(&self, index: usize) -> f32;

    /// Reads whole agents. The indices only rise, so it may keep what one has in common with the last.
    fn reader(&self) -> impl FnMut(usize) -> Agent;
}

impl Source for [Agent] {
    fn count(&self) -> usize {
        self.len()
    }

    fn id(&self, index: usize) -> u32 {
        self[index].id
    }

    fn position(&self, index: usize) -> Vec2 {
        self[index].position
    }

    fn radius(&self, index: usize) -> f32 {
        self[index].radius
    }

    fn reader(&self) -> impl FnMut(usize) -> Agent {
        |index| self[index]
    }
}
