//! What ORCA found for each block, in a column for each later pass, so that none fetches what it does not read.

use glam::Vec2;

use super::senses::Sensed;
use crate::crowd::layout::buffers;
use crate::crowd::layout::lists::JOB_BLOCKS;
use crate::crowd::layout::rows::BLOCK;

/// The x and then the y of each lane of a block.
type Velocities = [[f32; BLOCK]; 2];

#[derive(Debug, Default)]
pub(in crate::crowd) struct Solved {
    velocities: Vec<Velocities>,
    /// A bit for each lane that may come to touch a wall in this step.
    pub near_wall: Vec<u16>,
    /// For the contacts, which then need not read the intents again.
    pub max_speeds: Vec<[f32; BLOCK]>,
    pub sensed: Vec<[Sensed; BLOCK]>,
}

/// The blocks of [`Solved`] that one job writes.
pub(in crate::crowd) struct SolvedStretch<'a> {
    pub velocities: &'a mut [Velocities],
    pub near_wall: &'a mut [u16],
    pub max_speeds: &'a mut [[f32; BLOCK]],
    pub sensed: &'a mut [[Sensed; BLOCK]],
}

impl Solved {
    pub fn resize(&mut self, blocks: usize) {
        buffers::resize(&mut self.velocities, blocks, Default::default());
        buffers::resize(&mut self.near_wall, blocks, 0);
        buffers::resize(&mut self.max_speeds, blocks, Default::default());
        buffers::resize(&mut self.sensed, blocks, Default::default());
    }

    /// The columns, [`JOB_BLOCKS`] blocks at a time.
    pub fn jobs(&mut self) -> impl Iterator<Item = SolvedStretch<'_>> {
        let columns = (self.velocities.chunks_mut(JOB_BLOCKS))
            .zip(self.near_wall.chunks_mut(JOB_BLOCKS))
            .zip(self.max_speeds.chunks_mut(JOB_BLOCKS))
            .zip(self.sensed.chunks_mut(JOB_BLOCKS));
        columns.map(|(((velocities, near_wall), max_speeds), sensed)| SolvedStretch {
            velocities,
            near_wall,
            max_speeds,
            sensed,
        })
    }

    /// `None` if the slot has never been solved.
    pub fn velocity(&self, slot: usize) -> Option<Vec2> {
        let [x, y] = self.velocities.get(slot / BLOCK)?;
        Some(Vec2::new(x[slot % BLOCK], y[slot % BLOCK]))
    }
}
