//! A column whose reader can pass over the rows that nobody has written.

use std::ops::{Deref, Index, IndexMut};
use std::slice::SliceIndex;

use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Reading all of a large column in each tick takes longer than the work that is found in it. So the one reader that
/// looks for changes gives each row a *due tick*, and any write brings that forward to 0.
///
/// Looking sooner must change no result, since due ticks are not saved.
#[derive(Debug, Clone)]
pub(crate) struct Watched<T> {
    rows: Vec<T>,
    due_ticks: Vec<u32>,
}

impl<T> Watched<T> {
    /// The rows in stretches of one length, with their due ticks. Writing through these leaves those as they are.
    pub fn stretches(&mut self, length: usize) -> impl IndexedParallelIterator<Item = (&mut [T], &mut [u32])>
    where
        T: Send,
    {
        self.rows.par_chunks_mut(length).zip(self.due_ticks.par_chunks_mut(length))
    }

    /// The rows to read, and their due ticks to set.
    pub fn watch(&mut self) -> (&[T], &mut [u32]) {
        (&self.rows, &mut self.due_ticks)
    }

    pub(super) fn push(&mut self, row: T) {
        self.rows.push(row);
        self.due_ticks.push(0);
    }

    pub(super) fn reserve_exact(&mut self, more: usize) {
        self.rows.reserve_exact(more);
        self.due_ticks.reserve_exact(more);
    }

    pub(super) fn swap_remove(&mut self, row: usize) {
        self.rows.swap_remove(row);
        self.due_ticks.swap_remove(row);
    }

    /// To write any row.
    pub(super) fn as_mut_slice(&mut self) -> &mut [T] {
        self.due_ticks.fill(0);
        &mut self.rows
    }
}

impl<T> From<Vec<T>> for Watched<T> {
    fn from(rows: Vec<T>) -> Self {
        Self { due_ticks: vec![0; rows.len()], rows }
    }
}

impl<T> Default for Watched<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> Deref for Watched<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.rows
    }
}

impl<T, I: SliceIndex<[T]>> Index<I> for Watched<T> {
    type Output = I::Output;

    #[inline]
    fn index(&self, rows: I) -> &I::Output {
        &self.rows[rows]
    }
}

impl<T> IndexMut<usize> for Watched<T> {
    #[inline]
    fn index_mut(&mut self, row: usize) -> &mut T {
        self.due_ticks[row] = 0;
        &mut self.rows[row]
    }
}

impl<T: Serialize> Serialize for Watched<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.rows.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Watched<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from)
    }
}
