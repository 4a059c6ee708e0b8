//! The agents' records in the order of their slots, which the kernel reads a block at a time.

use glam::Vec2;
use rayon::prelude::*;

use super::Neighbor;
use super::intake::Intake;
use super::records::{Body, IDLE, Intent, NOTABLE, Packed};
use super::rows::{PADDING, Rows};

/// Slots that are filled together, and runs of them in one job for the thread pool.
const RUN_SLOTS: usize = 128;
const JOB_RUNS: usize = 16;

/// The extremes of a crowd, which decide how much work a step needs.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Extremes {
    pub most_neighbors: u8,
    pub least_radius: f32,
    pub greatest_radius: f32,
    pub any_unstoppable: bool,
    pub any_side: bool,
}

impl Extremes {
    const NONE: Self = Self {
        most_neighbors: 0,
        least_radius: f32::MAX,
        greatest_radius: 0.0,
        any_unstoppable: false,
        any_side: false,
    };

    /// Nearly every agent is within the extremes so far, so that is tested first.
    #[inline]
    fn include(&mut self, Packed { body, intent }: &Packed) {
        let most_neighbors = intent.max_neighbors();
        let radius = body.radius();
        let any_unstoppable = super::agent::is_unstoppable(body.mobility(), body.velocity());
        let any_side = intent.side() > 0;
        if most_neighbors > self.most_neighbors
            || radius < self.least_radius
            || radius > self.greatest_radius
            || any_unstoppable
            || any_side && !self.any_side
        {
            *self = self.with(Self {
                most_neighbors,
                least_radius: radius,
                greatest_radius: radius,
                any_unstoppable,
                any_side,
            });
        }
    }

    fn with(self, other: Self) -> Self {
        Self {
            most_neighbors: self.most_neighbors.max(other.most_neighbors),
            least_radius: self.least_radius.min(other.least_radius),
            greatest_radius: self.greatest_radius.max(other.greatest_radius),
            any_unstoppable: self.any_unstoppable | other.any_unstoppable,
            any_side: self.any_side | other.any_side,
        }
    }
}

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
        let fill = runs.into_par_iter().with_min_len(JOB_RUNS).map(|(bodies, intents, positions, entries)| {
            let occupants = || entries.iter().map(|entry| packed.get(entry.source as usize));
            // A loop this short waits for all the run's cache misses at once.
            for (position, occupant) in positions.iter_mut().zip(occupants()) {
                *position = occupant.unwrap_or(&nobody).body.position();
            }
            let mut extremes = Extremes::NONE;
            for ((body, intent), occupant) in bodies.iter_mut().zip(intents).zip(occupants()) {
                let agent = occupant.inspect(|agent| extremes.include(agent)).unwrap_or(&nobody);
                *body = agent.body;
                *intent = agent.intent;
            }
            extremes
        });
        let invert = || {
            for (slot, entry) in (0..).zip(entries) {
                if let Some(known) = self.slot_of_agent.get_mut(entry.source as usize) {
                    *known = slot;
                }
            }
        };
        ((), self.extremes) = rayon::join(invert, || fill.reduce(|| Extremes::NONE, Extremes::with));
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
