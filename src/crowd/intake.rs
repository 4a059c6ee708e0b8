//! The agents of one step as they are handed over, before sorting.

use rayon::prelude::*;

use super::Agent;
use super::records::Packed;
use super::rows::Cell;

/// Agents are packed as they arrive, so the sort reads only their cells and each is copied as one cache line.
#[derive(Debug, Default)]
pub(crate) struct Intake {
    /// The packed agents, and each one's cell and id. The waking come first and then the sleepers.
    pub(super) columns: (Vec<Packed>, Vec<(Cell, u32)>),
    pub(super) waking: usize,
}

impl Intake {
    pub(super) fn clear(&mut self) {
        self.columns.0.clear();
        self.columns.1.clear();
        self.waking = 0;
    }

    pub(super) fn add_sleepers(&mut self, sleepers: &[Agent]) {
        self.columns.par_extend(sleepers.par_iter().with_min_len(4096).map(|sleeper| pack(sleeper, true)));
    }
}

impl ParallelExtend<Agent> for Intake {
    fn par_extend<I: IntoParallelIterator<Item = Agent>>(&mut self, agents: I) {
        self.columns.par_extend(agents.into_par_iter().map(|agent| pack(&agent, false)));
        self.waking = self.columns.0.len();
    }
}

#[inline]
fn pack(agent: &Agent, passive: bool) -> (Packed, (Cell, u32)) {
    (Packed::of(agent, passive), (Cell::at(agent.position), agent.id))
}
