//! The neighbours of one vector of agents, in lanes, and what the solver asks about them.
//!
//! Each question is a short loop of its own, which keeps its values in registers and lets its turns overlap.

use fearless_simd::prelude::*;

use super::half_planes::{Bodies, Encounter};
use super::layout::Layout;
use super::linear_program::Plane;
use super::neighbors::{NOBODY, Nearest, RANKS, SLOT_MASK};
use super::records::NOTABLE;
use super::rows::BLOCK;
use super::senses::{Sensed, Senses};
use super::simd::{Vec2s, greater, lesser, set_bits};
use super::transpose::gather;
use super::walkers::Walkers;

/// For each rank and each lane of a block, a bit that tells whether the two may touch in this step.
#[derive(Debug, Clone, Default)]
pub(super) struct Touching([u64; (RANKS * BLOCK).div_ceil(WORD_BITS)]);

const WORD_BITS: usize = u64::BITS as usize;

impl Touching {
    #[inline(always)]
    fn mark(&mut self, rank: usize, first_lane: usize, lanes: u64) {
        let first_bit = rank * BLOCK + first_lane;
        self.0[first_bit / WORD_BITS] |= lanes << (first_bit % WORD_BITS);
    }

    /// The rank and lane of each bit, by rank.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        let words = self.0.iter().enumerate();
        let bits = words.flat_map(|(index, &word)| set_bits(word).map(move |bit| index * WORD_BITS + bit));
        bits.map(|bit| (bit / BLOCK, bit % BLOCK))
    }
}

/// All its lists go by rank.
pub(super) struct Neighborhood<S: Simd> {
    /// The ranks of ordinary neighbours come first, and then those of large agents.
    ordinary_ranks: usize,
    ranks: usize,
    slots: [S::u32s; RANKS],
    present: [S::mask32s; RANKS],
    others: [Bodies<S>; RANKS],
    encounters: [Encounter<S>; RANKS],
}

impl<S: Simd> Neighborhood<S> {
    #[inline(always)]
    pub fn empty(simd: S) -> Self {
        Self {
            ordinary_ranks: 0,
            ranks: 0,
            slots: [S::u32s::splat(simd, 0); RANKS],
            present: [S::mask32s::splat(simd, false); RANKS],
            others: [Bodies::new([S::f32s::splat(simd, 0.0); 8]); RANKS],
            encounters: [Encounter::none(simd); RANKS],
        }
    }

    /// Takes the neighbours of the vector that begins at a slot, whose block has the lists `nearest`.
    #[inline(always)]
    pub fn load(&mut self, simd: S, layout: &Layout, nearest: &Nearest, first_slot: usize) {
        let everyone = &layout.bodies[..];
        self.ordinary_ranks = nearest.ordinary_ranks;
        self.ranks = 0;
        for (rank, keys) in nearest.keys[..nearest.ordinary_ranks + nearest.large_ranks].iter().enumerate() {
            let keys = S::u32s::from_slice(simd, &keys[first_slot % BLOCK..][..S::f32s::LEN]);
            self.slots[rank] = (keys & SLOT_MASK).min(everyone.len() as u32 - 1);
            self.present[rank] = keys.simd_ne(NOBODY);
            self.ranks = if self.present[rank].any_true() { rank + 1 } else { self.ranks };
        }
        for (other, slots) in self.others.iter_mut().zip(&self.slots[..self.ranks]) {
            let slots = slots.as_slice();
            *other = Bodies::new(gather(simd, |lane| &everyone[slots[lane] as usize].0));
        }
    }

    #[inline(always)]
    pub fn mark_touching(&self, me: &Walkers<S>, marks: &mut Touching) {
        let own_slots = S::u32s::from_fn(me.max_speed.token(), |lane| lane as u32) + me.first_slot as u32;
        for (rank, other) in self.others[..self.ranks].iter().enumerate() {
            let mut touching = self.present[rank] & me.bodies.may_touch(other);
            if rank < self.ordinary_ranks {
                // Waking equals list each other, so one of them leaves the pair to the other.
                touching &= self.slots[rank].simd_gt(own_slots)
                    | (other.team & NOTABLE).simd_ne(0)
                    | other.radius.simd_gt(me.bodies.radius);
            }
            marks.mark(rank, me.first_slot % BLOCK, touching.to_bitmask());
        }
    }

    #[inline(always)]
    pub fn sense(&self, me: &Bodies<S>, lanes: &mut [Sensed]) {
        let mut senses = Senses::new(me.radius.token(), me);
        for (other, &present) in self.others[..self.ranks].iter().zip(&self.present) {
            senses.notice(me, other, present);
        }
        senses.store(lanes);
    }

    /// One who is squeezed already stops insisting, so pressure does not build through a deep crowd.
    #[inline(always)]
    pub fn insistence(&self, me: &Walkers<S>) -> S::f32s {
        let is_squeezed = self.present[0] & me.bodies.is_squeezed_by(&self.others[0]);
        is_squeezed.select(S::f32s::splat(me.insistence.token(), 0.0), me.insistence)
    }

    /// The preferred velocities, slowed in a queue to follow whoever is in front.
    #[inline(always)]
    pub fn preferred(&self, me: &Walkers<S>) -> Vec2s<S> {
        if !me.queueing.any_true() {
            return me.preferred;
        }
        let mut limit = me.max_speed;
        for (other, present) in self.others[..self.ranks].iter().zip(&self.present) {
            limit = present.select(lesser::<S>(limit, me.bodies.following_speed(other)), limit);
        }
        let speed = me.preferred.dot(me.preferred).sqrt();
        let allowed = greater::<S>(limit, S::f32s::splat(limit.token(), 0.0));
        Vec2s::select(me.queueing & speed.simd_gt(allowed), me.preferred * (allowed / speed), me.preferred)
    }

    /// Writes a plane for each rank, and returns how many.
    #[inline(always)]
    pub fn write_planes(&mut self, me: &Walkers<S>, layout: &Layout, planes: &mut [Plane<S>]) -> usize {
        let ranks = if me.due.any_true() { self.ranks } else { 0 };
        for (rank, other) in self.others[..ranks].iter().enumerate() {
            let mut heeded = self.present[rank] & me.due;
            if rank < self.ordinary_ranks {
                let offset = other.position - me.bodies.position;
                let is_in_range = offset.dot(offset).simd_lt(me.neighbor_distance * me.neighbor_distance);
                heeded &= me.max_neighbors.simd_gt(rank as i32) & is_in_range;
            }
            let enemies = enemies::<S>(&layout.sides, me.first_slot, &self.slots[rank]);
            self.encounters[rank] = Encounter::new(&me.bodies, &me.outlook, other, heeded, enemies);
        }
        for (plane, encounter) in planes.iter_mut().zip(&self.encounters[..ranks]) {
            *plane = encounter.plane(me.bodies.velocity);
        }
        ranks
    }
}

/// The lanes whose neighbour is an enemy, if there are sides at all.
#[inline(always)]
fn enemies<S: Simd>(sides: &[u8], first_slot: usize, slots: &S::u32s) -> Option<S::mask32s> {
    let own = sides.get(first_slot..first_slot + S::f32s::LEN)?;
    let mine = S::u32s::from_fn(slots.token(), |lane| own[lane].into());
    let theirs = S::u32s::from_fn(slots.token(), |lane| sides[slots[lane] as usize].into());
    Some(mine.simd_ne(theirs) & mine.min(theirs).simd_gt(0))
}
