//! Where the neighbour lists are kept: a block at a time, by rank and then by lane.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::buffers;
use super::rows::BLOCK;
use crate::crowd::MAX_NEIGHBORS;

pub(in crate::crowd) const NOBODY: u32 = u32::MAX;
/// The part of a key that is the neighbour's slot. Its distance is above that.
pub(in crate::crowd) const SLOT_MASK: u32 = (1 << 20) - 1;
/// Lists are this long unless some agent asks for more.
pub(in crate::crowd) const USUAL_NEIGHBORS: usize = 10;
pub(in crate::crowd) const LARGE_RANKS: usize = 2;
/// The most ranks that a list has.
pub(in crate::crowd) const RANKS: usize = MAX_NEIGHBORS as usize + LARGE_RANKS;
/// Blocks in one job for the thread pool.
pub(in crate::crowd) const JOB_BLOCKS: usize = 64;

/// A key for each lane of a block.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(in crate::crowd) struct Keys(pub [u32; BLOCK]);

/// How many ranks each list has in one step: ordinary neighbours, and then large agents if there are any.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(in crate::crowd) struct ListLengths {
    pub ordinary: usize,
    pub all: usize,
}

impl Default for ListLengths {
    fn default() -> Self {
        Self::new(0, false)
    }
}

impl ListLengths {
    pub fn new(most_neighbors: u8, any_large: bool) -> Self {
        let is_usual = usize::from(most_neighbors) <= USUAL_NEIGHBORS;
        let ordinary = if is_usual { USUAL_NEIGHBORS } else { MAX_NEIGHBORS.into() };
        Self { ordinary, all: ordinary + if any_large { LARGE_RANKS } else { 0 } }
    }

    pub fn has_large(self) -> bool {
        self.all > self.ordinary
    }
}

#[derive(Debug, Default)]
pub(in crate::crowd) struct Lists {
    keys: Vec<Keys>,
    pub ranks: ListLengths,
}

impl Lists {
    /// Makes room for so many blocks. What they hold means nothing until the search has run.
    pub fn resize(&mut self, blocks: usize, ranks: ListLengths) {
        buffers::resize(&mut self.keys, blocks * ranks.all, Keys([NOBODY; BLOCK]));
        self.ranks = ranks;
    }

    #[inline]
    pub fn block(&self, block: usize) -> &[Keys] {
        &self.keys[block * self.ranks.all..][..self.ranks.all]
    }

    /// The ranks of a block that hold large agents.
    pub fn large_mut(&mut self, block: usize) -> &mut [Keys] {
        &mut self.keys[block * self.ranks.all..][self.ranks.ordinary..self.ranks.all]
    }

    pub fn forget_large(&mut self) {
        for block in self.keys.chunks_mut(self.ranks.all) {
            block[self.ranks.ordinary..].fill(Keys([NOBODY; BLOCK]));
        }
    }

    /// The lists of [`JOB_BLOCKS`] blocks at a time.
    pub fn jobs(&mut self) -> impl IndexedParallelIterator<Item = &mut [Keys]> {
        self.keys.par_chunks_mut(JOB_BLOCKS * self.ranks.all)
    }

    /// Like [`Lists::jobs`], for threads that take them in turn.
    pub fn jobs_in_turn(&mut self) -> impl Iterator<Item = &mut [Keys]> {
        self.keys.chunks_mut(JOB_BLOCKS * self.ranks.all)
    }

    /// The slots of the ordinary neighbours of the agent in a slot, nearest first.
    #[inline]
    pub fn ordinary(&self, slot: usize) -> impl Iterator<Item = usize> {
        slots(&self.block(slot / BLOCK)[..self.ranks.ordinary], slot % BLOCK)
    }

    #[inline]
    pub fn large(&self, slot: usize) -> impl Iterator<Item = usize> {
        slots(&self.block(slot / BLOCK)[self.ranks.ordinary..], slot % BLOCK)
    }

    /// Both kinds.
    #[inline]
    pub fn all(&self, slot: usize) -> impl Iterator<Item = usize> {
        slots(self.block(slot / BLOCK), slot % BLOCK)
    }
}

#[inline]
fn slots(ranks: &[Keys], lane: usize) -> impl Iterator<Item = usize> {
    ranks.iter().map(move |keys| keys.0[lane]).filter(|&key| key != NOBODY).map(|key| (key & SLOT_MASK) as usize)
}
