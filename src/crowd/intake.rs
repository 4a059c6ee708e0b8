//! The agents of one step as they are handed over, before sorting.

use rayon::prelude::*;

use super::Agent;
use super::records::Packed;
use super::rows::Cell;

/// Agents in one job for the thread pool.
const JOB_AGENTS: usize = 1024;

/// Agents are packed as they arrive, so the sort reads only their cells and each is copied as one cache line.
#[derive(Debug, Default)]
pub(crate) struct Intake {
    /// These keep their length from step to step, so that nothing is written twice.
    packed: Vec<Packed>,
    cells_and_ids: Vec<(Cell, u32)>,
    /// The waking come first, and then the sleepers.
    waking: usize,
    count: usize,
}

impl Intake {
    pub(super) fn clear(&mut self) {
        self.waking = 0;
        self.count = 0;
    }

    /// Adds a waking agent for each item, in parallel.
    pub fn add<T: Sync>(&mut self, items: &[T], agent_of: impl Fn(&T) -> Agent + Sync) {
        self.append(items, false, agent_of);
        self.waking = self.count;
    }

    pub(super) fn add_sleepers(&mut self, sleepers: &[Agent]) {
        self.append(sleepers, true, |&sleeper| sleeper);
    }

    fn append<T: Sync>(&mut self, items: &[T], passive: bool, agent_of: impl Fn(&T) -> Agent + Sync) {
        let added = self.count..self.count + items.len();
        self.count = added.end;
        if self.packed.len() < self.count {
            self.packed.resize(self.count, Packed::nobody());
            self.cells_and_ids.resize(self.count, Default::default());
        }
        let jobs = (
            self.packed[added.clone()].par_chunks_mut(JOB_AGENTS),
            self.cells_and_ids[added].par_chunks_mut(JOB_AGENTS),
            items.par_chunks(JOB_AGENTS),
        );
        jobs.into_par_iter().for_each(|(packed, cells_and_ids, items)| {
            for ((packed, cell_and_id), item) in packed.iter_mut().zip(cells_and_ids).zip(items) {
                let agent = agent_of(item);
                *packed = Packed::of(&agent, passive);
                *cell_and_id = (Cell::at(agent.position), agent.id);
            }
        });
    }

    /// How many waking agents there are.
    pub fn waking(&self) -> usize {
        self.waking
    }

    pub(super) fn packed(&self) -> &[Packed] {
        &self.packed[..self.count]
    }

    #[inline]
    pub(super) fn cells_and_ids(&self) -> &[(Cell, u32)] {
        &self.cells_and_ids[..self.count]
    }
}
