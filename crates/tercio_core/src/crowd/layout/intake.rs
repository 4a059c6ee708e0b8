//! Copies agents into the records of their slots.
//!
//! Each thread owns a band of slots and picks its agents out of the whole list. So the source is read in its own
//! order, which the cache can follow, and no agent is copied twice.

use glam::Vec2;

use super::extremes::Extremes;
use super::records::{Body, Intent};
use super::rows::BLOCK;
use super::sleepers::Sleepers;
use crate::cache::prefetch;
use crate::crowd::{Agent, Source};
use crate::math;

/// So many agents are picked from at a time.
const RUN_AGENTS: usize = 256;
/// The source is roughly in the order of the slots, so the records so many slots on are soon written.
const SLOTS_AHEAD: usize = 32;

/// The records of a stretch of whole blocks.
pub(in crate::crowd) struct Band<'a> {
    pub first_slot: usize,
    pub ids: &'a [u32],
    pub bodies: &'a mut [Body],
    pub intents: &'a mut [Intent],
    pub positions: &'a mut [Vec2],
}

impl Band<'_> {
    /// A slot that no waking agent has goes to its sleeper. It holds nobody if it is padding, or if its agent is gone.
    pub fn fill(&mut self, source: &(impl Source + ?Sized), slot_of_agent: &[u32], sleepers: &Sleepers) -> Extremes {
        let mut extremes = Extremes::default();
        let mut is_filled = vec![false; self.ids.len()];
        let mut picked = [[0; 2]; RUN_AGENTS];
        for (first_agent, slots) in (0..).step_by(RUN_AGENTS).zip(slot_of_agent.chunks(RUN_AGENTS)) {
            let picked = self.pick(first_agent, slots, &mut picked);
            extremes = extremes.with(self.put_waking(source, picked, &mut is_filled));
        }
        let blocks = is_filled.as_chunks::<BLOCK>().0.iter().enumerate();
        for (block, _) in blocks.filter(|&(_, is_filled)| *is_filled != [true; BLOCK]) {
            for index in (block * BLOCK..(block + 1) * BLOCK).filter(|&index| !is_filled[index]) {
                let sleeper = sleepers.get(self.ids[index]).inspect(|sleeper| extremes.add(sleeper));
                let agent = sleeper.unwrap_or(&Agent::NOBODY);
                self.bodies[index] = Body::of(agent, true);
                self.intents[index] = Intent::of(agent, true);
                self.positions[index] = agent.position;
            }
        }
        extremes
    }

    /// The index of each agent of a run that belongs here, and its index in the band.
    #[inline]
    fn pick<'a>(&self, first_agent: u32, slots: &[u32], picked: &'a mut [[u32; 2]; RUN_AGENTS]) -> &'a [[u32; 2]] {
        let mut count = 0;
        for (agent, slot) in (first_agent..).zip(slots) {
            let index = slot.wrapping_sub(self.first_slot as u32);
            // Writing each and keeping some takes no branch.
            picked[count % RUN_AGENTS] = [agent, index];
            count += usize::from((index as usize) < self.ids.len());
        }
        &picked[..count]
    }

    /// Of a run of agents that are alike, only the first is read whole.
    #[inline(never)]
    fn put_waking(&mut self, source: &(impl Source + ?Sized), picked: &[[u32; 2]], is_filled: &mut [bool]) -> Extremes {
        let mut extremes = Extremes::default();
        // Cut to one length, they need one bounds check.
        let bodies = &mut self.bodies[..is_filled.len()];
        let intents = &mut self.intents[..is_filled.len()];
        let positions = &mut self.positions[..is_filled.len()];
        let mut motion_of = source.motions();
        let mut greatest_speed = 0.0;
        let mut last_likeness = None;
        let mut body = Body::of(&Agent::NOBODY, false);
        let mut intent = Intent::of(&Agent::NOBODY, false);
        for &[agent, index] in picked {
            let (motion, likeness) = motion_of(agent as usize);
            if likeness.is_none() || likeness != last_likeness {
                (body, intent) = read_whole(source, agent as usize, &mut extremes);
                last_likeness = likeness;
            }
            let index = index as usize;
            prefetch(bodies, index + SLOTS_AHEAD);
            prefetch(intents, index + SLOTS_AHEAD);
            prefetch(positions, index + SLOTS_AHEAD);
            is_filled[index] = true;
            bodies[index] = body.with(&motion);
            intents[index] = intent.with(&motion);
            positions[index] = motion.position;
            greatest_speed = math::greater(greatest_speed, motion.max_speed);
        }
        Extremes { greatest_speed, ..extremes }
    }
}

/// Out of line, so that the loop keeps its registers.
#[inline(never)]
fn read_whole(source: &(impl Source + ?Sized), index: usize, extremes: &mut Extremes) -> (Body, Intent) {
    let agent = source.agent(index);
    extremes.add(&agent);
    (Body::of(&agent, false), Intent::of(&agent, false))
}
