//! Sorts agents into rows, west to east, and finds the *slots* of those in a stretch of a row.
//!
//! The order depends only on positions and ids. Each row is padded to whole blocks with slots that hold nobody.

use std::ops::Range;

use glam::Vec2;
use rayon::prelude::*;

use super::buffers;
use crate::map::MAX_SIDE;

/// The slots of one block: the widest SIMD vector.
pub(in crate::crowd) const BLOCK: usize = 16;
/// About two gaps in a crowd, so a block is compact and most neighbours are in the three nearest rows.
pub(in crate::crowd) const ROW_HEIGHT: f32 = 3.0;
pub(in crate::crowd) const ROWS: usize = (MAX_SIDE as f32 / ROW_HEIGHT) as usize + 1;
pub(in crate::crowd) const COLUMNS_PER_METRE: f32 = 1.0;
pub(in crate::crowd) const COLUMNS: usize = (MAX_SIDE as f32 * COLUMNS_PER_METRE) as usize;
/// A row that spans more columns than this for each agent is searched by halving, and gets no index.
const MAX_INDEXED_SPARSITY: usize = 4;
/// About so many slots are sorted in one job for the thread pool.
const JOB_SLOTS: usize = 4096;
/// The rows in one strip of [`sort_key`].
const STRIP_ROWS: u32 = 4;
/// The source of a slot that holds nobody.
pub(in crate::crowd) const PADDING: u32 = u32::MAX;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(in crate::crowd) struct Cell {
    row: u16,
    column: u16,
}

impl Cell {
    #[inline]
    pub fn at(position: Vec2) -> Self {
        Self { row: row_of(position.y) as u16, column: column_of(position.x) }
    }
}

/// Sorts points into strips of a few rows, each from west to east. A crowd reads its source quickly in this order.
///
/// The slots of a strip are a few sequential streams, which the cache fetches side by side. And points that are near
/// each other from north to south stay near in memory, which helps whoever visits them in an order of its own.
pub(crate) fn sort_key(position: Vec2) -> u32 {
    let Cell { row, column } = Cell::at(position);
    let strip = u32::from(row) / STRIP_ROWS;
    let row_in_strip = u32::from(row) % STRIP_ROWS;
    (strip * COLUMNS as u32 + u32::from(column)) * STRIP_ROWS + row_in_strip
}

#[inline]
fn row_of(y: f32) -> usize {
    usize::from((y / ROW_HEIGHT) as u16).min(ROWS - 1)
}

#[inline]
fn column_of(x: f32) -> u16 {
    ((x * COLUMNS_PER_METRE) as u16).min(COLUMNS as u16 - 1)
}

#[derive(Debug, Clone, Copy, Default)]
pub(in crate::crowd) struct Entry {
    cell: Cell,
    /// Where its agent was before sorting.
    pub source: u32,
}

impl Entry {
    #[inline]
    pub fn holds_agent(&self) -> bool {
        self.source != PADDING
    }
}

/// Both counting sorts note these counts, so that no write to the sorted list has to wait for another.
#[inline]
fn count_up(count: &mut u32) -> u32 {
    std::mem::replace(count, *count + 1)
}

#[derive(Debug, Clone, Default)]
struct Row {
    /// Without its padding.
    slots: Range<u32>,
    /// For each column from that of its westernmost agent, and one more, the first slot that is not west of it. Empty
    /// if the row is sparse.
    first_slots: Vec<u32>,
    west: u16,
}

impl Row {
    /// Sorts its agents by column into `sorted`, and indexes them. `ranks` is scratch space.
    fn sort(&mut self, agents: &[Entry], sorted: &mut [Entry], ranks: &mut Vec<u32>) {
        let columns = || agents.iter().map(|entry| entry.cell.column);
        self.west = columns().fold(u16::MAX, u16::min);
        let width = usize::from(columns().fold(self.west, u16::max) - self.west) + 1;
        if width > MAX_INDEXED_SPARSITY * agents.len() {
            sorted.copy_from_slice(agents);
            sorted.sort_unstable_by_key(|entry| (entry.cell.column, entry.source));
            return;
        }
        self.first_slots.resize(width + 1, 0);
        let (first_slots, west, first_slot) = (&mut self.first_slots[..], self.west, self.slots.start);
        ranks.clear();
        ranks.extend(columns().map(|column| count_up(&mut first_slots[usize::from(column - west)])));
        first_slots.iter_mut().fold(first_slot, |start, count| start + std::mem::replace(count, start));
        for (&entry, rank) in agents.iter().zip(&*ranks) {
            sorted[(first_slots[usize::from(entry.cell.column - west)] - first_slot + rank) as usize] = entry;
        }
    }
}

#[derive(Debug, Default)]
pub(in crate::crowd) struct Rows {
    /// By slot.
    pub entries: Vec<Entry>,
    rows: Vec<Row>,
    /// The first stage of the sort, where each row already has its slots.
    by_row: Vec<Entry>,
    /// For each agent, how many of its row came before it.
    ranks: Vec<u32>,
}

impl Rows {
    /// Takes each agent's cell and id. Within a cell they keep their order, or with `by_id` the first so many are
    /// put in the order of their ids. The cost does not depend on the area that the crowd spans.
    pub fn rebuild(&mut self, agents: &[(Cell, u32)], by_id: usize) {
        self.sort_by_row(agents);
        self.sort_each_row();
        // Agents usually arrive in the order of their ids, and then the sort keeps it.
        if !agents[..by_id].is_sorted_by_key(|&(_, id)| id) {
            let same_cell = |a: &Entry, b: &Entry| a.cell == b.cell && a.source.max(b.source) != PADDING;
            let rank = |entry: &Entry| (entry.source as usize >= by_id, agents[entry.source as usize].1);
            let cells = self.entries.par_chunk_by_mut(same_cell).filter(|cell| cell.len() > 1);
            cells.for_each(|cell| cell.sort_unstable_by_key(rank));
        }
    }

    fn sort_by_row(&mut self, agents: &[(Cell, u32)]) {
        let mut first_slots = [0u32; ROWS];
        self.ranks.clear();
        self.ranks.extend(agents.iter().map(|(cell, _)| count_up(&mut first_slots[usize::from(cell.row)])));
        self.rows.resize_with(ROWS, Row::default);
        let mut slots = 0;
        for (row, first_slot) in self.rows.iter_mut().zip(&mut first_slots) {
            let count = std::mem::replace(first_slot, slots);
            row.slots = slots..slots + count;
            row.first_slots.clear();
            slots += count.next_multiple_of(BLOCK as u32);
        }
        buffers::resize(&mut self.by_row, slots as usize, Entry::default());
        let by_row = &mut self.by_row[..];
        for ((source, &(cell, _)), rank) in (0..).zip(agents).zip(&self.ranks) {
            by_row[(first_slots[usize::from(cell.row)] + rank) as usize] = Entry { cell, source };
        }
    }

    fn sort_each_row(&mut self) {
        buffers::resize(&mut self.entries, self.by_row.len(), Entry::default());
        let mut rest = &mut self.entries[..];
        let mut jobs = Vec::new();
        for row in self.rows.iter_mut().filter(|row| !row.slots.is_empty()) {
            let slots;
            (slots, rest) = rest.split_at_mut(row.slots.len().next_multiple_of(BLOCK));
            jobs.push((row, slots));
        }
        let job_rows = jobs.len() * JOB_SLOTS / self.by_row.len().max(1);
        jobs.into_par_iter().with_min_len(job_rows).for_each_init(Vec::new, |ranks, (row, slots)| {
            let (sorted, padding) = slots.split_at_mut(row.slots.len());
            row.sort(&self.by_row[row.slots.start as usize..row.slots.end as usize], sorted, ranks);
            padding.fill(Entry { source: PADDING, ..Entry::default() });
        });
    }

    #[inline]
    pub fn row_of_slot(&self, slot: usize) -> usize {
        self.entries[slot - slot % BLOCK].cell.row.into()
    }

    /// How many slots the row of a slot has, with its padding.
    pub fn slots_in_row_of(&self, slot: usize) -> usize {
        self.rows[self.row_of_slot(slot)].slots.len().next_multiple_of(BLOCK)
    }

    /// The slots of a row from one column to another.
    #[inline(always)]
    fn span(&self, row: usize, [west, east]: [u16; 2]) -> Range<usize> {
        let row = &self.rows[row];
        let first_slot = |column: u16| match row.first_slots.len().checked_sub(1) {
            Some(last) => row.first_slots[usize::from(column.saturating_sub(row.west)).min(last)] as usize,
            None => {
                let entries = &self.entries[row.slots.start as usize..row.slots.end as usize];
                row.slots.start as usize + entries.partition_point(|entry| entry.cell.column < column)
            }
        };
        first_slot(west)..first_slot(east + 1)
    }

    /// Like [`Rows::span`], widened within the row and its padding to a multiple of `batch`, which divides a block.
    #[inline(always)]
    pub fn span_in_batches(&self, row: usize, columns: [u16; 2], batch: usize) -> Range<usize> {
        let span = self.span(row, columns);
        let length = span.len().next_multiple_of(batch);
        let start = span.start.min((self.rows[row].slots.end as usize).next_multiple_of(BLOCK) - length);
        start..start + length
    }

    pub fn each_in_box(&self, centre: Vec2, reach: f32, visit: impl FnMut(usize)) {
        let rows = (row_of(centre.y - reach)..=row_of(centre.y + reach)).filter(|&row| row < self.rows.len());
        let columns = [centre.x - reach, centre.x + reach].map(column_of);
        rows.flat_map(|row| self.span(row, columns)).for_each(visit);
    }
}
