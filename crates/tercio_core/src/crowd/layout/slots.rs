//! The agents' records in the order of their slots, which the kernel reads a block at a time.

use std::sync::Arc;

use glam::Vec2;
use rayon::prelude::*;

use super::buffers::{self, JOB_ITEMS};
use super::extremes::Extremes;
use super::intake::Band;
use super::last_search::{self, LastSearch, Lifetime};
use super::lists::ListLengths;
use super::records::{Body, Intent, NOTABLE};
use super::rows::{BLOCK, Cell, PADDING, Rows};
use super::sleepers::Sleepers;
use crate::crowd::agent::{NEGLIGIBLE_SHARE, is_unstoppable};
use crate::crowd::{Agent, Neighbor, Source};

/// An agent this many times as wide as the smallest counts as large.
const LARGE_RATIO: f32 = 1.5;

#[derive(Debug, Default)]
pub(in crate::crowd) struct Layout {
    /// Who has which slot. The rows are sorted by these positions, which may be a few steps old.
    pub last_search: Arc<LastSearch>,
    pub rows: Rows,
    pub bodies: Vec<Body>,
    pub intents: Vec<Intent>,
    pub positions: Vec<Vec2>,
    /// Empty unless some agent has a side.
    pub teams: Vec<u8>,
    pub alliances: crate::crowd::teams::Alliances,
    pub slot_of_agent: Vec<u32>,
    pub extremes: Extremes,
    /// It is filled in when a slot is first looked for, and is true only for the ids in the last_search.
    slot_of_id: Vec<u32>,
    has_indexed_ids: bool,
    /// What is sorted: the waking, and then the sleepers near them.
    cells_and_ids: Vec<(Cell, u32)>,
}

impl Layout {
    /// Gives everyone a new slot. Ties go `by_id`, or else by their order in the source.
    pub fn sort(&mut self, source: &(impl Source + ?Sized), sleepers: &mut Sleepers, by_id: bool) {
        let waking = source.count();
        self.cells_and_ids.resize(waking, Default::default());
        self.cells_and_ids.par_chunks_mut(JOB_ITEMS).enumerate().for_each(|(job, cells_and_ids)| {
            let agents = job * JOB_ITEMS..job * JOB_ITEMS + cells_and_ids.len();
            let found = source.discs(agents.clone()).zip(source.ids(agents));
            for (cell_and_id, ((position, _), id)) in cells_and_ids.iter_mut().zip(found) {
                *cell_and_id = (Cell::at(position), id);
            }
        });
        self.cells_and_ids.extend(sleepers.near(source).iter().map(|&(id, position)| (Cell::at(position), id)));
        self.rows.rebuild(&self.cells_and_ids, if by_id { waking } else { 0 });
        // A saved state may share the old last_search, which is not worth copying.
        if Arc::get_mut(&mut self.last_search).is_none() {
            self.last_search = Arc::default();
        }
        let ids = &mut Arc::make_mut(&mut self.last_search).ids;
        let id_in = |source: u32| self.cells_and_ids.get(source as usize).map_or(PADDING, |&(_, id)| id);
        let entries = &self.rows.entries;
        self.slot_of_agent.resize(waking, 0);
        rayon::join(
            || invert(entries.iter().map(|entry| entry.source), &mut self.slot_of_agent),
            || entries.par_iter().with_min_len(JOB_ITEMS).map(|entry| id_in(entry.source)).collect_into_vec(ids),
        );
        self.has_indexed_ids = false;
        self.fill(source, sleepers);
    }

    /// Completes the last_search after a [sort](Layout::sort), for lists with some lifetime.
    pub fn prepare_search(&mut self, lifetime: Option<Lifetime>) {
        let ranks = self.ranks();
        let last_search = Arc::make_mut(&mut self.last_search);
        let records = (&self.bodies, &self.intents, &self.rows.entries).into_par_iter().with_min_len(JOB_ITEMS);
        let range_of =
            |body, intent, holds_agent| if holds_agent { last_search::range(body, intent, lifetime) } else { 0.0 };
        let ranges = records.map(|(body, intent, entry)| range_of(body, intent, entry.holds_agent()));
        rayon::join(
            || last_search.positions.clone_from(&self.positions),
            || ranges.collect_into_vec(&mut last_search.ranges),
        );
        last_search.ranks = ranks;
        last_search.lifetime = lifetime;
    }

    /// Takes the slots of a last_search that was saved.
    pub fn restore(&mut self, last_search: Arc<LastSearch>) {
        let agents = last_search.positions.iter().zip(&last_search.ids).filter(|&(_, &id)| id != PADDING);
        self.cells_and_ids.clear();
        self.cells_and_ids.extend(agents.map(|(&position, &id)| (Cell::at(position), id)));
        // They are sorted already, so each keeps its slot.
        self.rows.rebuild(&self.cells_and_ids, 0);
        self.has_indexed_ids = false;
        self.last_search = last_search;
    }

    /// Brings the records up to date in their present slots. It fails if someone has no slot or has left it too far
    /// behind, or if the lists need other ranks.
    pub fn refresh(&mut self, source: &impl Source, sleepers: &Sleepers, lifetime: Lifetime) -> bool {
        self.slot_of_agent.resize(source.count(), 0);
        if !self.all_have_their_slots(source) && !self.find_slots(source) {
            return false;
        }
        self.fill(source, sleepers);
        self.ranks() == self.last_search.ranks && !self.any_has_drifted(lifetime.max_drift)
    }

    /// They do unless someone has woken, fallen asleep or changed places in the source.
    fn all_have_their_slots(&self, source: &impl Source) -> bool {
        let ids = &self.last_search.ids[..];
        self.slot_of_agent.par_chunks(JOB_ITEMS).enumerate().all(|(job, slots)| {
            let first = job * JOB_ITEMS;
            source.ids(first..first + slots.len()).zip(slots).all(|(id, &slot)| ids.get(slot as usize) == Some(&id))
        })
    }

    /// Tells whether everyone has a slot in the last_search.
    fn find_slots(&mut self, source: &impl Source) -> bool {
        let ids = &self.last_search.ids[..];
        if !std::mem::replace(&mut self.has_indexed_ids, true) {
            index_ids(ids, &mut self.slot_of_id);
        }
        let slot_of_id = &self.slot_of_id[..];
        self.slot_of_agent.par_chunks_mut(JOB_ITEMS).enumerate().all(|(job, slots)| {
            let first = job * JOB_ITEMS;
            source.ids(first..first + slots.len()).zip(slots).all(|(id, slot)| {
                *slot = slot_of_id.get(id as usize).copied().unwrap_or(PADDING);
                ids.get(*slot as usize) == Some(&id)
            })
        })
    }

    fn any_has_drifted(&self, metres: f32) -> bool {
        let has_drifted = |(now, then): (&Vec2, &Vec2)| {
            (now.distance_squared(*then) > metres * metres) & (now.x != Agent::NOBODY.position.x)
        };
        let jobs = self.positions.par_chunks(JOB_ITEMS).zip(self.last_search.positions.par_chunks(JOB_ITEMS));
        // Unlike `any`, a fold becomes vector code.
        jobs.any(|(now, then)| now.iter().zip(then).fold(false, |any, pair| any | has_drifted(pair)))
    }

    fn fill(&mut self, source: &(impl Source + ?Sized), sleepers: &Sleepers) {
        let ids = &self.last_search.ids;
        buffers::resize(&mut self.bodies, ids.len(), Body::of(&Agent::NOBODY, true));
        buffers::resize(&mut self.intents, ids.len(), Intent::of(&Agent::NOBODY, true));
        buffers::resize(&mut self.positions, ids.len(), Vec2::ZERO);
        let band_slots = ids.len().div_ceil(rayon::current_num_threads()).max(JOB_ITEMS).next_multiple_of(BLOCK);
        let bands = (
            ids.par_chunks(band_slots),
            self.bodies.par_chunks_mut(band_slots),
            self.intents.par_chunks_mut(band_slots),
            self.positions.par_chunks_mut(band_slots),
        );
        let extremes = bands.into_par_iter().enumerate().map(|(index, (ids, bodies, intents, positions))| {
            let mut band = Band { first_slot: index * band_slots, ids, bodies, intents, positions };
            band.fill(source, &self.slot_of_agent, sleepers)
        });
        self.extremes = extremes.reduce(Extremes::default, Extremes::with);
        self.teams.clear();
        if self.extremes.any_side {
            self.teams.extend(self.intents.iter().map(Intent::team));
        }
    }

    /// Agents with a greater radius than this are large.
    pub fn large_radius(&self) -> f32 {
        LARGE_RATIO * self.extremes.least_radius
    }

    fn ranks(&self) -> ListLengths {
        let any_large = self.extremes.greatest_radius > self.large_radius() || self.any_is_unstoppable();
        ListLengths::new(self.extremes.most_neighbors, any_large)
    }

    fn any_is_unstoppable(&self) -> bool {
        let is_one = |body: &Body| is_unstoppable(body.mobility(), body.velocity());
        self.extremes.least_mobility < NEGLIGIBLE_SHARE
            && self.bodies.par_chunks(JOB_ITEMS).any(|bodies| bodies.iter().any(is_one))
    }

    pub fn holds_agent(&self, slot: usize) -> bool {
        self.rows.entries[slot].holds_agent()
    }

    /// The id of the agent in a slot that holds one.
    #[inline]
    pub fn id(&self, slot: usize) -> u32 {
        self.last_search.ids[slot]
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
            squad: body.squad(),
            team: intent.team(),
            asleep: intent.is_passive(),
            retreating: body.has(NOTABLE) && !intent.is_passive(),
        }
    }
}

/// Takes a key for each slot, and notes the slot of each key that there is room for.
fn invert(keys: impl Iterator<Item = u32>, slot_of_key: &mut [u32]) {
    for (slot, key) in (0..).zip(keys) {
        if let Some(known) = slot_of_key.get_mut(key as usize) {
            *known = slot;
        }
    }
}

fn index_ids(ids: &[u32], slot_of_id: &mut Vec<u32>) {
    // Padding wraps round to 0.
    let end = ids.iter().fold(0, |end, id| id.wrapping_add(1).max(end));
    slot_of_id.resize(slot_of_id.len().max(end as usize), PADDING);
    invert(ids.iter().copied(), slot_of_id);
}
