//! The agents' records in the order of their slots, which the kernel reads a block at a time.

use glam::Vec2;
use rayon::prelude::*;

use super::intake::Intake;
use super::records::{Body, IDLE, Intent, NOTABLE, Packed};
use super::rows::{PADDING, Rows};
use super::{Agent, Neighbor};

/// What padding holds: someone too far away to be a neighbour.
const NOBODY: Agent = Agent::new(0, Vec2::splat(-1e4));
/// Slots in one job for the thread pool.
const JOB_SLOTS: usize = 2048;

/// The extremes of a crowd, which decide how much work a step needs.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Extremes {
    pub most_neighbors: u8,
    pub least_radius: f32,
    pub greatest_radius: f32,
    pub any_unstoppable: bool,
}

impl Extremes {
    const NONE: Self = Self { most_neighbors: 0, least_radius: f32::MAX, greatest_radius: 0.0, any_unstoppable: false };

    /// Nearly every agent is within the extremes so far, so that is tested first.
    #[inline]
    fn include(&mut self, Packed { body, intent }: &Packed) {
        let (most_neighbors, radius) = (intent.max_neighbors(), body.radius());
        let any_unstoppable = super::giants::is_unstoppable(body.mobility(), body.velocity());
        if most_neighbors > self.most_neighbors
            || radius < self.least_radius
            || radius > self.greatest_radius
            || any_unstoppable
        {
            *self = self.with(Self { most_neighbors, least_radius: radius, greatest_radius: radius, any_unstoppable });
        }
    }

    fn with(self, other: Self) -> Self {
        Self {
            most_neighbors: self.most_neighbors.max(other.most_neighbors),
            least_radius: self.least_radius.min(other.least_radius),
            greatest_radius: self.greatest_radius.max(other.greatest_radius),
            any_unstoppable: self.any_unstoppable | other.any_unstoppable,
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
    pub slot_of_agent: Vec<u32>,
    pub extremes: Extremes,
}

impl Layout {
    /// Sorts the agents of the intake.
    pub fn rebuild(&mut self) {
        let (packed, cells) = &self.intake.columns;
        self.rows.rebuild(cells, self.intake.waking);

        let (entries, nobody) = (&self.rows.entries, Packed::of(&NOBODY, true));
        self.bodies.resize(entries.len(), nobody.body);
        self.intents.resize(entries.len(), nobody.intent);
        self.positions.resize(entries.len(), Vec2::ZERO);
        self.slot_of_agent.resize(self.intake.waking, 0);
        let jobs = (
            self.bodies.par_chunks_mut(JOB_SLOTS),
            self.intents.par_chunks_mut(JOB_SLOTS),
            self.positions.par_chunks_mut(JOB_SLOTS),
            entries.par_chunks(JOB_SLOTS),
        );
        let fill = jobs.into_par_iter().map(|(bodies, intents, positions, entries)| {
            let mut extremes = Extremes::NONE;
            for (((body, intent), position), entry) in bodies.iter_mut().zip(intents).zip(positions).zip(entries) {
                let occupant = packed.get(entry.source as usize).inspect(|agent| extremes.include(agent));
                let agent = occupant.unwrap_or(&nobody);
                (*body, *intent, *position) = (agent.body, agent.intent, agent.body.position());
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
    }

    pub fn holds_agent(&self, slot: usize) -> bool {
        self.rows.entries[slot].source != PADDING
    }

    /// The id of the agent in a slot that holds one.
    #[inline]
    pub fn id(&self, slot: usize) -> u32 {
        self.intake.columns.1[self.rows.entries[slot].source as usize].1
    }

    #[inline]
    pub fn neighbor(&self, slot: usize, position: Vec2) -> Neighbor {
        let (body, intent) = (&self.bodies[slot], &self.intents[slot]);
        Neighbor {
            id: self.id(slot),
            position,
            preferred: intent.preferred(),
            radius: body.radius(),
            mobility: body.mobility(),
            team: body.team(),
            idle: body.has(IDLE),
            asleep: intent.is_passive(),
            retreating: body.has(NOTABLE) && !intent.is_passive(),
        }
    }
}
