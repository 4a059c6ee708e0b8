//! Sorts agents into rows, west to east, and finds the *slots* of those in a stretch of a row.
//!
//! The order depends only on positions and ids. Each row is padded to whole blocks with slots that hold nobody.

use std::ops::Range;

use glam::Vec2;
use rayon::prelude::*;

use crate::map::MAX_SIDE;

/// The slots of one block: the widest SIMD vector.
pub(super) const BLOCK: usize = 16;
/// About two gaps in a crowd, so a block is compact and most neighbours are in the three nearest rows.
pub(super) const ROW_HEIGHT: f32 = 3.0;
pub(super) const ROWS: usize = (MAX_SIDE as f32 / ROW_HEIGHT) as usize + 1;
pub(super) const COLUMNS_PER_METRE: f32 = 1.0;
const COLUMNS: usize = (MAX_SIDE as f32 * COLUMNS_PER_METRE) as usize;
/// A row that spans more columns than this for each agent is searched by halving, and gets no index.
const MAX_INDEXED_SPARSITY: usize = 4;
/// The source of a slot that holds nobody.
pub(super) const PADDING: u32 = u32::MAX;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Cell {
    row: u16,
    column: u16,
}

impl Cell {
    #[inline]
    pub fn at(position: Vec2) -> Self {
        Self { row: row_of(position.y) as u16, column: column_of(position.x) }
    }
}

/// Points sort by this as agents do.
pub(crate) fn sort_key(position: Vec2) -> u32 {
    let Cell { row, column } = Cell::at(position);
    u32::from(row) << 16 | u32::from(column)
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
pub(super) struct Entry {
    cell: Cell,
    /// Where its agent was before sorting.
    pub source: u32,
}

#[derive(Debug, Clone, Default)]
struct Row {
    /// Without its padding.
    slots: Range<u32>,
    /// Its part of [`Rows::first_slots`], which begins at its westernmost agent's column. Empty if it is sparse.
    index: Range<u32>,
    west: u16,
}

#[derive(Debug, Default)]
pub(super) struct Rows {
    /// By slot.
    pub entries: Vec<Entry>,
    rows: Vec<Row>,
    /// For each column of each indexed row, and one more, the first slot that is not west of it.
    first_slots: Vec<u32>,
    /// The first stage of the sort.
    by_column: Vec<Entry>,
}

impl Rows {
    /// Takes each agent's cell and id. Within a cell they keep their order, or with `by_id` the first so many are
    /// put in the order of their ids.
    ///
    /// `meanwhile` gets the sorted entries, and runs while they are indexed.
    pub fn rebuild(&mut self, agents: &[(Cell, u32)], by_id: usize, meanwhile: impl FnOnce(&[Entry]) + Send) {
        // Agents usually arrive in the order of their ids, and then the sort keeps it.
        let ((), in_order) =
            rayon::join(|| self.sort_by_cell(agents), || agents[..by_id].is_sorted_by_key(|&(_, id)| id));
        if !in_order {
            let same_cell = |a: &Entry, b: &Entry| a.cell == b.cell && a.source.max(b.source) != PADDING;
            let rank = |entry: &Entry| (entry.source as usize >= by_id, agents[entry.source as usize].1);
            let cells = self.entries.par_chunk_by_mut(same_cell).filter(|cell| cell.len() > 1);
            cells.for_each(|cell| cell.sort_unstable_by_key(rank));
        }
        let Self { entries, rows, first_slots, .. } = self;
        rayon::join(|| index_columns(entries, rows, first_slots), || meanwhile(entries));
    }

    /// A radix sort by column and then row, so the cost does not depend on the area that the crowd spans.
    fn sort_by_cell(&mut self, agents: &[(Cell, u32)]) {
        let mut next_in_column = [0u32; COLUMNS];
        let mut next_in_row = [0u32; ROWS];
        for (cell, _) in agents {
            next_in_column[usize::from(cell.column)] += 1;
            next_in_row[usize::from(cell.row)] += 1;
        }
        counts_to_starts(&mut next_in_column, 0);
        self.by_column.resize(agents.len(), Entry::default());
        for (source, &(cell, _)) in (0..).zip(agents) {
            let next = &mut next_in_column[usize::from(cell.column)];
            self.by_column[*next as usize] = Entry { cell, source };
            *next += 1;
        }
        self.rows.clear();
        let slots = next_in_row.iter_mut().fold(0, |start, next| {
            let count = std::mem::replace(next, start);
            self.rows.push(Row { slots: start..start + count, ..Row::default() });
            start + count.next_multiple_of(BLOCK as u32)
        });
        self.entries.clear();
        self.entries.resize(slots as usize, Entry { source: PADDING, ..Entry::default() });
        for &entry in &self.by_column {
            let next = &mut next_in_row[usize::from(entry.cell.row)];
            self.entries[*next as usize] = entry;
            *next += 1;
        }
    }

    #[inline]
    pub fn row_of_slot(&self, slot: usize) -> usize {
        self.entries[slot - slot % BLOCK].cell.row.into()
    }

    /// The slots of a row that may lie between two values of x.
    #[inline(always)]
    fn span(&self, row: usize, west: f32, east: f32) -> Range<usize> {
        let row = &self.rows[row];
        let index = &self.first_slots[row.index.start as usize..row.index.end as usize];
        let first_slot = |column: u16| match index.len().checked_sub(1) {
            Some(last) => index[usize::from(column.saturating_sub(row.west)).min(last)] as usize,
            None => {
                let entries = &self.entries[row.slots.start as usize..row.slots.end as usize];
                row.slots.start as usize + entries.partition_point(|entry| entry.cell.column < column)
            }
        };
        first_slot(column_of(west))..first_slot(column_of(east) + 1)
    }

    /// Like [`Rows::span`], widened within the row and its padding to a multiple of `batch`, which divides a block.
    #[inline(always)]
    pub fn span_in_batches(&self, row: usize, west: f32, east: f32, batch: usize) -> Range<usize> {
        let span = self.span(row, west, east);
        let length = span.len().next_multiple_of(batch);
        let start = span.start.min((self.rows[row].slots.end as usize).next_multiple_of(BLOCK) - length);
        start..start + length
    }

    pub fn each_in_box(&self, centre: Vec2, reach: f32, visit: impl FnMut(usize)) {
        let rows = (row_of(centre.y - reach)..=row_of(centre.y + reach)).filter(|&row| row < self.rows.len());
        rows.flat_map(|row| self.span(row, centre.x - reach, centre.x + reach)).for_each(visit);
    }
}

fn index_columns(entries: &[Entry], rows: &mut [Row], first_slots: &mut Vec<u32>) {
    first_slots.clear();
    for row in rows.iter_mut().filter(|row| !row.slots.is_empty()) {
        let entries = &entries[row.slots.start as usize..row.slots.end as usize];
        row.west = entries[0].cell.column;
        let columns = usize::from(entries[entries.len() - 1].cell.column - row.west) + 1;
        if columns > MAX_INDEXED_SPARSITY * entries.len() {
            continue;
        }
        let start = first_slots.len();
        first_slots.resize(start + columns + 1, 0);
        row.index = start as u32..first_slots.len() as u32;
        let index = &mut first_slots[start..];
        for entry in entries {
            index[usize::from(entry.cell.column - row.west)] += 1;
        }
        counts_to_starts(index, row.slots.start);
    }
}

fn counts_to_starts(counts: &mut [u32], first: u32) {
    counts.iter_mut().fold(first, |start, count| start + std::mem::replace(count, start));
}
