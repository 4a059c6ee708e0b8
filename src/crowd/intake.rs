//! The agents of one step as they are handed over, before sorting.

use rayon::prelude::*;

use super::Agent;
use super::extremes::Extremes;
use super::records::Packed;
use super::rows::Cell;

/// Agents in one job for the thread pool.
const JOB_AGENTS: usize = 256;

/// Agents are packed as they arrive, so the sort reads only their cells and each is copied as one cache line.
#[derive(Debug, Default)]
pub(crate) struct Intake {
    /// These keep their length from step to step, so that nothing is written twice.
    packed: Vec<Packed>,
    cells_and_ids: Vec<(Cell, u32)>,
    /// The waking come first, and then the sleepers.
    waking: usize,
    count: usize,
    extremes: Extremes,
}

impl Intake {
    pub(super) fn clear(&mut self) {
        self.waking = 0;
        self.count = 0;
        self.extremes = Extremes::default();
    }

    /// Adds a waking agent for each item. `agents_of` gets stretches of the items, in parallel.
    pub fn add<'a, T: Sync, A>(&mut self, items: &'a [T], agents_of: impl Fn(&'a [T]) -> A + Sync)
    where
        A: Iterator<Item = Agent>,
    {
        self.append::<false, _, _>(items, agents_of);
        self.waking = self.count;
    }

    pub(super) fn add_sleepers(&mut self, sleepers: &[Agent]) {
        self.append::<true, _, _>(sleepers, |sleepers| sleepers.iter().copied());
    }

    fn append<'a, const PASSIVE: bool, T: Sync, A>(&mut self, items: &'a [T], agents_of: impl Fn(&'a [T]) -> A + Sync)
    where
        A: Iterator<Item = Agent>,
    {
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
        let extremes = jobs.into_par_iter().map(|(packed, cells_and_ids, items)| {
            for ((packed, (_, id)), agent) in packed.iter_mut().zip(&mut *cells_and_ids).zip(agents_of(items)) {
                *packed = Packed::of(&agent, PASSIVE);
                *id = agent.id;
            }
            // The divisions overlap in a loop of their own.
            for ((cell, _), packed) in cells_and_ids.iter_mut().zip(&*packed) {
                *cell = Cell::at(packed.body.position());
            }
            Extremes::of(packed)
        });
        self.extremes = self.extremes.with(extremes.reduce(Extremes::default, Extremes::with));
    }

    /// How many waking agents there are.
    pub fn waking(&self) -> usize {
        self.waking
    }

    pub(super) fn extremes(&self) -> Extremes {
        self.extremes
    }

    pub(super) fn packed(&self) -> &[Packed] {
        &self.packed[..self.count]
    }

    #[inline]
    pub(super) fn cells_and_ids(&self) -> &[(Cell, u32)] {
        &self.cells_and_ids[..self.count]
    }
}
