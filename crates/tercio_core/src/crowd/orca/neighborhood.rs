//! The neighbours of one vector of agents, in lanes, and what the solver asks about them.
//!
//! A half-plane is a long chain of roots and divisions, and the processor overlaps the turns of a loop only if they are
//! short. So each step is a loop of its own over the ranks.

use fearless_simd::prelude::*;

use super::encounter::{Bodies, Encounter};
use super::half_planes::{Cone, Outlook};
use super::linear_program::Plane;
use super::senses::{Sensed, Senses};
use super::walkers::Walkers;
use crate::crowd::agent::NEGLIGIBLE_SHARE;
use crate::crowd::lanes::simd::{Vec2s, greater, lesser, set_bits};
use crate::crowd::lanes::transpose::gather;
use crate::crowd::layout::lists::{Keys, NOBODY, RANKS, SLOT_MASK};
use crate::crowd::layout::records::NOTABLE;
use crate::crowd::layout::rows::BLOCK;
use crate::crowd::layout::slots::Layout;

/// For each rank and each lane of a block, a bit that tells whether the two may touch in this step.
#[derive(Debug, Clone, Default)]
pub(in crate::crowd) struct Touching([u16; RANKS.next_multiple_of(WORD_RANKS)]);

/// So many ranks are read as one word.
const WORD_RANKS: usize = u64::BITS as usize / BLOCK;
/// A record is two to the power of this many floats.
const RECORD_SHIFT: u32 = 3;
/// A way out whose square is under this has no direction, as between two agents on one point.
const NO_WAY_OUT: f32 = 1e-30;

impl Touching {
    /// Visits the rank and lane of each bit, by rank.
    #[inline]
    pub fn each(&self, mut visit: impl FnMut(usize, usize)) {
        for (index, ranks) in self.0.as_chunks::<WORD_RANKS>().0.iter().enumerate() {
            let word = ranks.iter().rfold(0, |word, &lanes| word << BLOCK | u64::from(lanes));
            set_bits(word).for_each(|bit| visit(index * WORD_RANKS + bit / BLOCK, bit % BLOCK));
        }
    }
}

/// One neighbour of each lane, and what is known of it so far.
#[derive(Clone, Copy)]
struct Rank<S: Simd> {
    /// Where its record begins, in floats. A load can scale such an index itself, which it cannot do for a slot.
    starts: S::u32s,
    present: S::mask32s,
    other: Encounter<S>,
    heeded: S::mask32s,
    /// How much of the avoiding falls to the lane's own agent.
    share: S::f32s,
    cone: Cone<S>,
    way_out: Vec2s<S>,
    /// The inverse of that way's length.
    scale: S::f32s,
}

pub(in crate::crowd) struct Neighborhood<S: Simd> {
    /// Those of ordinary neighbours come first, and then those of large agents.
    ranks: [Rank<S>; RANKS],
    ordinary: usize,
    count: usize,
}

impl<S: Simd> Neighborhood<S> {
    #[inline(always)]
    pub fn empty(simd: S) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        let none = S::mask32s::splat(simd, false);
        let nobody = Bodies::new([zero; 8]);
        let other = nobody.meet(&nobody);
        let rank = Rank {
            starts: zero.to_bits(),
            present: none,
            other,
            heeded: none,
            share: zero,
            cone: Cone::new(&nobody, &Outlook { inverse_horizon: zero, personal_space: zero }, &other),
            way_out: other.offset,
            scale: zero,
        };
        Self { ranks: [rank; RANKS], ordinary: 0, count: 0 }
    }

    /// Takes the neighbours of a vector from its block's `lists`. So many ranks are `ordinary`.
    #[inline(always)]
    pub fn load(&mut self, me: &Walkers<S>, layout: &Layout, lists: &[Keys], ordinary: usize) {
        let simd = me.max_speed.token();
        let Walkers { first_slot, active, bodies, .. } = *me;
        let last_slot = layout.bodies.len() as u32 - 1;
        for (rank, Keys(keys)) in self.ranks.iter_mut().zip(lists) {
            let keys = S::u32s::from_slice(simd, &keys[first_slot % BLOCK..][..S::f32s::LEN]);
            rank.starts = (keys & SLOT_MASK).min(last_slot) << RECORD_SHIFT;
            rank.present = keys.simd_ne(NOBODY) & active;
        }
        self.count = lists.len();
        while self.count > 0 && !self.ranks[self.count - 1].present.any_true() {
            self.count -= 1;
        }
        self.ordinary = ordinary.min(self.count);
        let floats: &[f32] = bytemuck::cast_slice(&layout.bodies);
        let last_start = floats.len().checked_sub(1 << RECORD_SHIFT).expect("there is a block");
        let record_at = |start: usize| {
            // This one comparison stands for all the checks below.
            assert!(start <= last_start);
            floats[start..start + (1 << RECORD_SHIFT)].first_chunk().expect("it is a whole record")
        };
        for rank in &mut self.ranks[..self.count] {
            let starts = rank.starts.as_slice();
            rank.other = bodies.meet(&Bodies::new(gather(simd, |lane| record_at(starts[lane] as usize))));
        }
    }

    /// Finds which neighbours `me` heeds, and marks those that it may touch.
    #[inline(always)]
    pub fn sift(&mut self, me: &Walkers<S>, marks: &mut Touching) {
        let Walkers { bodies, due, max_neighbors, neighbor_distance, first_slot, .. } = *me;
        let first_lane = first_slot % BLOCK;
        let own_slots = S::i32s::from_fn(me.max_speed.token(), |lane| lane as i32) + first_slot as i32;
        let own_starts = own_slots << RECORD_SHIFT;
        let mut wanted = due.select(max_neighbors, S::i32s::splat(max_neighbors.token(), 0));
        let (ordinary, large) = self.ranks[..self.count].split_at_mut(self.ordinary);
        for (rank, marks) in ordinary.iter_mut().zip(&mut marks.0) {
            let is_in_range = rank.other.distance_squared.simd_lt(neighbor_distance * neighbor_distance);
            rank.heeded = rank.present & wanted.simd_gt(0) & is_in_range;
            wanted -= 1;
            // Waking equals list each other, so one of them leaves the pair to the other.
            let is_theirs = own_starts.simd_gt(rank.starts.bitcast::<S::i32s>())
                & (rank.other.squad & NOTABLE).simd_eq(0)
                & rank.other.width.simd_le(bodies.radius + bodies.radius);
            *marks |= ((rank.present & !is_theirs & rank.other.may_touch()).to_bitmask() as u16) << first_lane;
        }
        for (rank, marks) in large.iter_mut().zip(&mut marks.0[self.ordinary..]) {
            rank.heeded = rank.present & due;
            *marks |= ((rank.present & rank.other.may_touch()).to_bitmask() as u16) << first_lane;
        }
    }

    #[inline(always)]
    pub fn sense(&self, me: &Bodies<S>, lanes: &mut [Sensed]) {
        let mut senses = Senses::new(me.radius.token(), me);
        for rank in &self.ranks[..self.count] {
            senses.notice(me, &rank.other, rank.present);
        }
        senses.store(lanes);
    }

    /// One who is squeezed already stops insisting, so pressure does not build through a deep crowd.
    #[inline(always)]
    pub fn insistence(&self, me: &Walkers<S>) -> S::f32s {
        let zero = S::f32s::splat(me.insistence.token(), 0.0);
        let nearest = &self.ranks[0];
        let is_squeezed = nearest.present & nearest.other.is_squeezing();
        // A choice between the old value and zero would become a masked store, which is slow on AMD's processors.
        me.insistence * is_squeezed.select(zero, zero + 1.0)
    }

    /// The preferred velocities, slowed in a queue to follow whoever is in front.
    #[inline(always)]
    pub fn preferred(&self, me: &Walkers<S>) -> Vec2s<S> {
        if !me.queueing.any_true() {
            return me.preferred;
        }
        let mut limit = me.max_speed;
        for rank in &self.ranks[..self.count] {
            limit = rank.present.select(lesser::<S>(limit, me.bodies.following_speed(&rank.other)), limit);
        }
        let speed = me.preferred.dot(me.preferred).sqrt();
        let allowed = greater::<S>(limit, S::f32s::splat(limit.token(), 0.0));
        Vec2s::select(me.queueing & speed.simd_gt(allowed), me.preferred * (allowed / speed), me.preferred)
    }

    /// Writes a plane for each rank, and returns how many.
    #[inline(always)]
    pub fn write_planes(&mut self, me: &Walkers<S>, layout: &Layout, planes: &mut [Plane<S>]) -> usize {
        if !me.due.any_true() {
            return 0;
        }
        let Walkers { bodies, outlook, .. } = *me;
        let ranks = &mut self.ranks[..self.count];
        for rank in ranks.iter_mut() {
            rank.cone = Cone::new(&bodies, &outlook, &rank.other);
        }
        for rank in ranks.iter_mut() {
            rank.way_out = rank.cone.way_out(&rank.other);
        }
        for rank in ranks.iter_mut() {
            let length_squared = rank.way_out.dot(rank.way_out);
            rank.heeded &= length_squared.simd_gt(NO_WAY_OUT);
            rank.scale = S::f32s::splat(length_squared.token(), 1.0) / length_squared.max(NO_WAY_OUT).sqrt();
            rank.share = bodies.share_against(&rank.other);
        }
        if !layout.teams.is_empty() {
            for rank in ranks.iter_mut() {
                let enemies = enemies::<S>(layout, me.first_slot, &(rank.starts >> RECORD_SHIFT));
                // Choosing the old share, instead of finding it again, would become a masked store.
                rank.share = enemies.select(bodies.share_against_enemy(&rank.other), bodies.share_against(&rank.other));
            }
        }
        for (plane, Rank { other, heeded, share, cone, way_out, scale, .. }) in planes.iter_mut().zip(&*ranks) {
            let normal = *way_out * *scale;
            let offset = normal.dot(bodies.velocity) + *share * cone.depth(other, normal);
            *plane = Plane { normal, offset }.only_in(*heeded & share.simd_ge(NEGLIGIBLE_SHARE));
        }
        ranks.len()
    }
}

/// The lanes whose neighbour is an enemy.
#[inline(always)]
fn enemies<S: Simd>(layout: &Layout, first_slot: usize, slots: &S::u32s) -> S::mask32s {
    let Layout { teams, alliances, .. } = layout;
    if !alliances.is_empty() {
        let is_enemy = |lane: usize| alliances.are_enemies(teams[first_slot + lane], teams[slots[lane] as usize]);
        return S::u32s::from_fn(slots.token(), |lane| is_enemy(lane).into()).simd_eq(1);
    }
    let own = &teams[first_slot..][..S::f32s::LEN];
    let mine = S::u32s::from_fn(slots.token(), |lane| own[lane].into());
    let theirs = S::u32s::from_fn(slots.token(), |lane| teams[slots[lane] as usize].into());
    mine.simd_ne(theirs) & mine.min(theirs).simd_gt(0)
}
