//! The state, with the buffers that make running it quick.

use std::sync::Arc;

use rayon::prelude::*;

use super::index::{Indices, UnitIndex};
use super::movement::{self, Step, Steps};
use super::orders::{self, OrdersStage};
use super::paths::{self, PathsStage};
use super::state::{Event, State};
use super::steering;
use super::time::is_due;
use crate::crowd::{self, Crowd, SimdLevel};
use crate::map::{Chokepoints, Grid, Terrain};

/// Rows are put back into spatial order this often, if more than so many units move. Fewer fit in the cache anyway.
const SORT_TICKS: u32 = 64;
const LEAST_SORTED_UNITS: usize = 4096;

#[derive(Debug)]
pub(crate) struct Engine {
    pub(super) state: State,
    /// What the game has yet to be told.
    pub events: Vec<Event>,
    // Throwing these away changes no bit.
    simd: SimdLevel,
    steps: Steps,
    pub(super) chokepoints: Chokepoints,
    pub(super) index: Indices,
}

impl Engine {
    pub fn new(walls: Arc<Grid>, terrain: Arc<Terrain>) -> Self {
        Self {
            state: State::new(walls, terrain),
            events: Vec::new(),
            simd: SimdLevel::default(),
            steps: Step::on_the_ground_and_in_the_air(),
            chokepoints: Chokepoints::default(),
            index: Indices::default(),
        }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn index(&self) -> &UnitIndex {
        self.index.all(&self.state.units)
    }

    pub fn index_by_team(&self) -> &[(u8, UnitIndex)] {
        self.index.by_team(&self.state.units)
    }

    /// Goes on from another state, which must be one from between two ticks.
    pub fn restore(&mut self, state: State) {
        self.state = state;
        self.events.clear();
        self.index.forget();
        self.chokepoints = Chokepoints::default();
        movement::rebuild_sleepers(&self.state, &mut self.steps);
    }

    pub fn use_simd(&mut self, level: SimdLevel) {
        self.simd = level;
        self.steps.iter_mut().for_each(|step| step.crowd = Crowd::with_simd(level));
        movement::rebuild_sleepers(&self.state, &mut self.steps);
    }

    pub fn run_orders(&mut self) {
        let is_busy = orders::run(&mut OrdersStage::new(&mut self.state, &mut self.events), self.simd);
        // A layout goes through its members by number, which is the order of the rows until they are first sorted.
        if !is_busy {
            self.sort_rows();
        }
    }

    pub fn run_paths(&mut self) {
        paths::run(&mut PathsStage::new(&mut self.state), &mut self.chokepoints);
    }

    pub fn run_steering(&mut self) {
        steering::run(&mut self.state);
    }

    /// The last stage, which ends the tick.
    pub fn run_crowd(&mut self) {
        movement::run(&mut self.state, &mut self.steps);
        self.index.forget();
        self.state.map.forget_edits();
        self.state.tick += 1;
    }

    /// The rows whose bodies the last crowd stage may have changed. It holds until units are added or removed.
    pub fn moved_rows(&self) -> [&[u32]; 4] {
        let [ground, air] = &self.steps;
        [&ground.rows, &ground.rested, &air.rows, &air.rested]
    }

    /// Those whom a unit avoided in the last tick, for overlays.
    #[cfg(feature = "game")]
    pub fn avoided_by(&self, row: usize) -> impl Iterator<Item = super::UnitView<'_>> {
        let agents =
            self.steps.iter().filter_map(move |step| Some((step, step.rows.binary_search(&(row as u32)).ok()?)));
        let ids = agents.flat_map(|(step, agent)| step.crowd.neighbor_ids(agent));
        ids.filter_map(|id| self.state.units.get(super::UnitId(id)))
    }

    fn sort_rows(&mut self) {
        let units = &mut self.state.units;
        if !is_due(self.state.tick, 0, SORT_TICKS) || units.sleep.count_awake() < LEAST_SORTED_UNITS {
            return;
        }
        let keyed = units.bodies.par_iter().enumerate();
        let mut keys: Vec<u64> =
            keyed.map(|(row, body)| u64::from(crowd::sort_key(body.position)) << 32 | row as u64).collect();
        keys.par_sort_unstable();
        self.index.forget();
        units.reorder(&keys.into_iter().map(|key| key as u32).collect::<Vec<_>>());
    }
}
