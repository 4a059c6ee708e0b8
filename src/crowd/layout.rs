//! Agents sorted into rows, west to east, in *slots* that the kernel reads a block at a time.
//!
//! The order depends only on positions and ids. Each row is padded to whole blocks with slots that do nothing.

use std::ops::Range;

use glam::Vec2;
use rayon::prelude::*;

use super::{Agent, MAX_NEIGHBORS, Neighbor};
use crate::map::MAX_SIDE;

/// The slots of one block: the widest SIMD vector.
pub(super) const BLOCK: usize = 16;
/// About two gaps in a crowd, so a block is compact and most neighbours are in the three nearest rows.
pub(super) const ROW_HEIGHT: f32 = 3.0;
pub(super) const ROWS: usize = (MAX_SIDE as f32 / ROW_HEIGHT) as usize + 1;
pub(super) const COLUMNS_PER_METRE: f32 = 1.0;
const COLUMNS: usize = MAX_SIDE as usize;

pub(super) const IDLE: u32 = 1 << 31;
pub(super) const LONER: u32 = 1 << 30;
pub(super) const PASSIVE: u32 = 1 << 16;
/// Asleep or retreating, which its neighbours may have to act on.
pub(super) const NOTABLE: u32 = 1 << 29;
pub(super) const TEAM: u32 = NOTABLE - 1;
/// A course's two components are stored as 16-bit multiples of this.
pub(super) const COURSE_UNIT: f32 = 1.0 / 32_000.0;
const PADDING: u32 = u32::MAX;
/// What padding holds: someone too far away to be a neighbour.
const NOBODY: Agent = Agent::new(0, Vec2::splat(-1e4));
const FILL_SLOTS: usize = 128;

/// What neighbours read: x, y, velocity, radius, mobility, then the bits of team and flags and of the course.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Body(pub [f32; 8]);

/// What only the agent reads: preferred velocity, top speed, neighbour distance, horizon, personal space,
/// insistence, then the bits of neighbour count, interval and flags.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Intent(pub [f32; 8]);

#[rustfmt::skip]
impl Body {
    #[inline]
    fn of(agent: &Agent, passive: bool) -> Self {
        let course = u32::from(agent.course[0] as u16) | u32::from(agent.course[1] as u16) << 16;
        let team = (agent.team & TEAM) | (u32::from(passive | agent.retreating) * NOTABLE) | (u32::from(agent.loner) * LONER) | (u32::from(agent.idle) * IDLE);
        let (at, velocity) = (agent.position, agent.velocity);
        Self([at.x, at.y, velocity.x, velocity.y, agent.radius, agent.mobility, f32::from_bits(team), f32::from_bits(course)])
    }
    pub fn position(&self) -> Vec2 { Vec2::new(self.0[0], self.0[1]) }
    pub fn velocity(&self) -> Vec2 { Vec2::new(self.0[2], self.0[3]) }
    pub fn radius(&self) -> f32 { self.0[4] }
    pub fn mobility(&self) -> f32 { self.0[5] }
}

#[rustfmt::skip]
impl Intent {
    fn of(agent: &Agent, passive: bool) -> Self {
        let counts = u32::from(agent.max_neighbors.min(MAX_NEIGHBORS)) | u32::from(agent.interval.max(1)) << 8;
        let flags = f32::from_bits(counts | (u32::from(passive) * PASSIVE));
        let Agent { preferred, max_speed, neighbor_distance, time_horizon, personal_space, insistence, .. } = *agent;
        Self([preferred.x, preferred.y, max_speed, neighbor_distance, time_horizon, personal_space, insistence, flags])
    }
    pub fn preferred(&self) -> Vec2 { Vec2::new(self.0[0], self.0[1]) }
    pub fn max_speed(&self) -> f32 { self.0[2] }
    pub fn neighbor_distance(&self) -> f32 { self.0[3] }
    pub fn max_neighbors(&self) -> u8 { self.0[7].to_bits() as u8 }
    pub fn interval(&self) -> u8 { (self.0[7].to_bits() >> 8) as u8 }
    /// Sleepers and padding are never moved.
    pub fn is_passive(&self) -> bool { self.0[7].to_bits() & PASSIVE != 0 }
}

#[derive(Debug, Clone, Copy, Default)]
struct Entry {
    row: u16,
    column: u16,
    /// An index into the agents, and past their end into the sleepers.
    source: u32,
}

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

    fn of(agent: &Agent) -> Self {
        let any_unstoppable = super::giants::is_unstoppable(agent.mobility, agent.velocity);
        Self {
            most_neighbors: agent.max_neighbors,
            least_radius: agent.radius,
            greatest_radius: agent.radius,
            any_unstoppable,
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
    pub bodies: Vec<Body>,
    pub intents: Vec<Intent>,
    pub positions: Vec<Vec2>,
    pub ids: Vec<u32>,
    pub slot_of_agent: Vec<u32>,
    pub extremes: Extremes,
    /// The slots of each row, less its padding.
    rows: Vec<Range<u32>>,
    /// By slot. `unsorted` and `by_column` are the stages of the radix sort that fills it.
    entries: Vec<Entry>,
    unsorted: Vec<Entry>,
    by_column: Vec<Entry>,
}

#[inline]
pub(super) fn row_of(y: f32) -> usize {
    ((y / ROW_HEIGHT) as u32 as usize).min(ROWS - 1)
}

#[inline]
fn column_of(x: f32) -> u16 {
    ((x * COLUMNS_PER_METRE) as u16).min(COLUMNS as u16 - 1)
}

impl Layout {
    pub fn rebuild(&mut self, agents: &[Agent], sleepers: &[Agent]) {
        let agent =
            |source: u32| agents.get(source as usize).unwrap_or_else(|| &sleepers[source as usize - agents.len()]);
        self.unsorted.resize(agents.len() + sleepers.len(), Entry::default());
        let runs = self.unsorted.par_chunks_mut(4096).enumerate().map(|(run, entries)| {
            (run as u32 * 4096..).zip(entries).fold(Extremes::NONE, |extremes, (source, entry)| {
                let agent = agent(source);
                *entry = Entry { row: row_of(agent.position.y) as u16, column: column_of(agent.position.x), source };
                extremes.with(Extremes::of(agent))
            })
        });
        self.extremes = runs.reduce(|| Extremes::NONE, Extremes::with);
        self.sort(agents.len() as u32, |source| agent(source).id);

        let slots = self.entries.len();
        self.bodies.resize(slots, Body::default());
        self.intents.resize(slots, Intent::default());
        self.positions.resize(slots, Vec2::ZERO);
        self.ids.resize(slots, 0);
        self.slot_of_agent.resize(agents.len(), 0);
        let fill = || {
            let columns = (
                self.bodies.par_chunks_mut(FILL_SLOTS),
                self.intents.par_chunks_mut(FILL_SLOTS),
                self.positions.par_chunks_mut(FILL_SLOTS),
                self.ids.par_chunks_mut(FILL_SLOTS),
                self.entries.par_chunks(FILL_SLOTS),
            );
            columns.into_par_iter().with_min_len(16).for_each(|(bodies, intents, positions, ids, entries)| {
                let occupant = |entry: &Entry| if entry.source == PADDING { &NOBODY } else { agent(entry.source) };
                // A short first loop brings all these agents into the cache at once.
                for (i, entry) in entries.iter().enumerate() {
                    (positions[i], ids[i]) = (occupant(entry).position, occupant(entry).id);
                    std::hint::black_box((occupant(entry).idle, occupant(entry).mobility));
                }
                for (i, entry) in entries.iter().enumerate() {
                    let passive = entry.source as usize >= agents.len();
                    (bodies[i], intents[i]) =
                        (Body::of(occupant(entry), passive), Intent::of(occupant(entry), passive));
                }
            });
        };
        let invert = || {
            for (slot, entry) in self.entries.iter().enumerate() {
                if let Some(known) = self.slot_of_agent.get_mut(entry.source as usize) {
                    *known = slot as u32;
                }
            }
        };
        rayon::join(invert, fill);
    }

    /// A radix sort by column and then row, so the cost does not depend on the area that the crowd spans.
    /// Within a cell the waking come first and then the sleepers, who are given in order, each by id.
    fn sort(&mut self, waking: u32, id: impl Fn(u32) -> u32 + Sync) {
        let (mut next_in_column, mut in_row) = ([0u32; COLUMNS], [0u32; ROWS]);
        for entry in &self.unsorted {
            next_in_column[usize::from(entry.column)] += 1;
            in_row[usize::from(entry.row)] += 1;
        }
        next_in_column.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        self.by_column.resize(self.unsorted.len(), Entry::default());
        for &entry in &self.unsorted {
            let next = &mut next_in_column[usize::from(entry.column)];
            self.by_column[*next as usize] = entry;
            *next += 1;
        }
        self.rows.clear();
        let slots = in_row.iter().fold(0, |start, count| {
            self.rows.push(start..start);
            start + count.next_multiple_of(BLOCK as u32)
        });
        self.entries.clear();
        self.entries.resize(slots as usize, Entry { source: PADDING, ..Entry::default() });
        for &entry in &self.by_column {
            let row = &mut self.rows[usize::from(entry.row)];
            self.entries[row.end as usize] = entry;
            row.end += 1;
        }
        // Agents usually arrive in the order of their ids, and then both passes have kept it.
        if !(0..waking).into_par_iter().with_min_len(4096).all(|i| i == 0 || id(i - 1) < id(i)) {
            let same_cell =
                |a: &Entry, b: &Entry| (a.row, a.column) == (b.row, b.column) && a.source.max(b.source) != PADDING;
            let cells = self.entries.par_chunk_by_mut(same_cell).filter(|cell| cell.len() > 1);
            cells.for_each(|cell| cell.sort_unstable_by_key(|entry| (entry.source >= waking, id(entry.source))));
        }
    }

    pub fn holds_agent(&self, slot: usize) -> bool {
        self.entries[slot].source != PADDING
    }

    #[inline]
    pub fn row_of_slot(&self, slot: usize) -> usize {
        self.entries[slot - slot % BLOCK].row.into()
    }

    /// The slots of a row that may lie between two values of x.
    #[inline]
    pub fn span(&self, row: usize, west: f32, east: f32) -> Range<usize> {
        let start = self.rows[row].start as usize;
        let entries = &self.entries[start..self.rows[row].end as usize];
        let (west, east) = (column_of(west), column_of(east));
        // Two binary searches in step, so that each hides the other's latency.
        let (mut first, mut last, mut size) = (0, 0, entries.len());
        while size > 0 {
            let half = size.div_ceil(2);
            first += half * usize::from(entries[first + half - 1].column < west);
            last += half * usize::from(entries[last + half - 1].column <= east);
            size /= 2;
        }
        start + first..start + last
    }

    /// Like [`Layout::span`], widened within the row and its padding to a multiple of `batch`, which divides a block.
    #[inline]
    pub fn span_in_batches(&self, row: usize, west: f32, east: f32, batch: usize) -> Range<usize> {
        let span = self.span(row, west, east);
        let length = span.len().next_multiple_of(batch);
        let start = span.start.min((self.rows[row].end as usize).next_multiple_of(BLOCK) - length);
        start..start + length
    }

    pub fn each_in_box(&self, centre: Vec2, reach: f32, visit: impl FnMut(usize)) {
        let rows = (row_of(centre.y - reach)..=row_of(centre.y + reach)).filter(|&row| row < self.rows.len());
        rows.flat_map(|row| self.span(row, centre.x - reach, centre.x + reach)).for_each(visit);
    }

    #[inline]
    pub fn neighbor(&self, slot: usize, position: Vec2) -> Neighbor {
        let (body, intent) = (&self.bodies[slot], &self.intents[slot]);
        Neighbor {
            id: self.ids[slot],
            position,
            preferred: intent.preferred(),
            radius: body.radius(),
            mobility: body.mobility(),
            team: body.0[6].to_bits() & TEAM,
            idle: body.0[6].to_bits() & IDLE != 0,
            asleep: intent.is_passive(),
            retreating: body.0[6].to_bits() & NOTABLE != 0 && !intent.is_passive(),
        }
    }
}
