//! The agents' records in the order of their slots, which the kernel reads a block at a time.

use glam::Vec2;
use rayon::prelude::*;

use super::Neighbor;
use super::extremes::Extremes;
use super::intake::Intake;
use super::records::{Body, IDLE, Intent, NOTABLE, Packed};
use super::rows::{Entry, PADDING, Rows};

/// Slots that are filled together, and runs of them in one job for the thread pool.
const RUN_SLOTS: usize = 128;
const JOB_RUNS: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Layout {
    pub intake: Intake,
    pub rows: Rows,
    pub bodies: Vec<Body>,
    pub intents: Vec<Intent>,
    pub positions: Vec<Vec2>,
    /// Empty unless some agent has a side.
    pub sides: Vec<u8>,
    pub slot_of_agent: Vec<u32>,
    pub extremes: Extremes,
}

impl Layout {
    /// Sorts the agents of the intake. Ties go `by_id`, or else by their order there.
    pub fn rebuild(&mut self, by_id: bool) {
        self.rows.rebuild(self.intake.cells_and_ids(), if by_id { self.intake.waking() } else { 0 });
        self.fill();
    }

    fn fill(&mut self) {
        let (entries, intake) = (&self.rows.entries, &self.intake);
        let packed = intake.packed();
        let nobody = Packed::nobody();
        self.bodies.resize(entries.len(), nobody.body);
        self.intents.resize(entries.len(), nobody.intent);
        self.positions.resize(entries.len(), Vec2::ZERO);
        self.slot_of_agent.resize(intake.waking(), 0);
        let runs = (
            self.bodies.par_chunks_mut(RUN_SLOTS),
            self.intents.par_chunks_mut(RUN_SLOTS),
            self.positions.par_chunks_mut(RUN_SLOTS),
            entries.par_chunks(RUN_SLOTS),
        );
        let fill = |(bodies, intents, positions, entries): (&mut [Body], &mut [Intent], &mut [Vec2], &[Entry])| {
            let occupants = || entries.iter().map(|entry| packed.get(entry.source as usize).unwrap_or(&nobody));
            // A loop this short waits for all the run's cache misses at once.
            for (position, occupant) in positions.iter_mut().zip(occupants()) {
                *position = occupant.body.position();
            }
            for ((body, intent), occupant) in bodies.iter_mut().zip(intents).zip(occupants()) {
                *body = occupant.body;
                *intent = occupant.intent;
            }
        };
        let invert = || {
            for (slot, entry) in (0..).zip(entries) {
                if let Some(known) = self.slot_of_agent.get_mut(entry.source as usize) {
                    *known = slot;
                }
            }
        };
        rayon::join(invert, || runs.into_par_iter().with_min_len(JOB_RUNS).for_each(fill));
        self.extremes = intake.extremes();
        self.sides.clear();
        if self.extremes.any_side {
            self.sides.extend(self.intents.iter().map(Intent::side));
        }
    }

    pub fn holds_agent(&self, slot: usize) -> bool {
        self.rows.entries[slot].source != PADDING
    }

    /// The id of the agent in a slot that holds one.
    #[inline]
    pub fn id(&self, slot: usize) -> u32 {
        self.intake.cells_and_ids()[self.rows.entries[slot].source as usize].1
    }

    #[inline]
    pub fn neighbor(&self, slot: usize, position: Vec2) -> Neighbor {
        let body = &self.bodies[slot];
        let intent = &self.intents[slot];
        Neighbor {
            id: self.id(slot),
            position,
            preferred: intent.preferred(),
            radius: body.radius(),
            mobility: body.mobility(),
            team: body.team(),
            side: intent.side(),
            idle: body.has(IDLE),
            asleep: intent.is_passive(),
            retreating: body.has(NOTABLE) && !intent.is_passive(),
        }
    }
}
