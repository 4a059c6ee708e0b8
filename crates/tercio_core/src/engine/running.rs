//! The state, with the buffers that make running it quick.

use std::sync::Arc;

use rayon::prelude::*;

use super::command::Command;
use super::movement::{self, Step, Steps};
use super::orders::{self, OrdersStage};
use super::paths::{self, PathsStage};
use super::state::{Event, State, UnitId, UnitView};
use super::steering;
use super::time::is_due;
use crate::crowd::{self, Crowd, SimdLevel};
use crate::head_counts::SORTED_UNITS;
use crate::map::{Chokepoints, Grid, Terrain};

/// Rows are put back into spatial order this often.
const SORT_TICKS: u32 = 64;

/// A running game. [Commands](Engine::apply) go in, [ticks](Engine::tick) advance it, and its [state](Engine::state)
/// and [events](Engine::take_events) come out. Lengths are in cells.
///
/// Its ticks run on rayon's current pool, and give the same bits on any number of threads.
#[derive(Debug)]
pub struct Engine {
    pub(super) state: State,
    /// What the game has yet to be told.
    pub(super) events: Vec<Event>,
    pub(super) is_recording: bool,
    pub(super) recording: Vec<(u32, Command)>,
    // Throwing these away changes no bit.
    simd: SimdLevel,
    steps: Steps,
    pub(super) chokepoints: Chokepoints,
}

impl From<State> for Engine {
    fn from(state: State) -> Self {
        let mut engine = Self::unready(state);
        movement::rebuild_sleepers(&engine.state, &mut engine.steps);
        engine
    }
}

impl Engine {
    /// It takes commands, but its crowd knows of no sleepers and so must not run.
    pub(super) fn unready(state: State) -> Self {
        Self {
            state,
            events: Vec::new(),
            is_recording: false,
            recording: Vec::new(),
            simd: SimdLevel::default(),
            steps: Step::on_each_level(),
            chokepoints: Chokepoints::default(),
        }
    }

    /// A game with no units, on flat ground. For any other start, make it from a [`State`].
    pub fn new(walls: Grid) -> Self {
        let terrain = Terrain::flat(&walls);
        State::empty(Arc::new(walls), Arc::new(terrain)).into()
    }

    /// All that there is to know of the game. A clone of it is a checkpoint.
    #[inline]
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Hands over what has happened since the last time. Events pile up until they are taken.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Goes on from another state. Events that have not been taken give way to news of how the map differs.
    pub fn restore(&mut self, state: State) {
        let old = std::mem::replace(&mut self.state, state).map;
        let new = &self.state.map;
        self.events.clear();
        if !Arc::ptr_eq(&old.terrain, &new.terrain) {
            self.events.push(Event::TerrainChanged(old.grid().bounds().union(new.grid().bounds())));
        }
        if !Arc::ptr_eq(&old.walls.grid, &new.walls.grid) {
            self.events.extend(old.grid().difference(new.grid()).map(Event::WallsChanged));
        }
        self.chokepoints = Chokepoints::default();
        movement::rebuild_sleepers(&self.state, &mut self.steps);
    }

    /// Forces an instruction set. The results are the same.
    pub fn use_simd(&mut self, level: SimdLevel) {
        self.simd = level;
        self.steps.iter_mut().for_each(|step| step.crowd = Crowd::with_simd(level));
        movement::rebuild_sleepers(&self.state, &mut self.steps);
    }

    /// Lets a thirtieth of a second pass. To step in between its four stages, call those in turn instead.
    pub fn tick(&mut self) {
        self.run_orders();
        self.run_paths();
        self.run_steering();
        self.run_crowd();
    }

    /// The first stage of a tick gives each unit a place.
    pub fn run_orders(&mut self) {
        self.expire_effects();
        self.serve_links();
        let is_busy = orders::run(&mut OrdersStage::new(&mut self.state, &mut self.events), self.simd);
        // A layout goes through its members by number, which is the order of the rows until they are first sorted.
        if !is_busy {
            self.sort_rows();
        }
    }

    /// The second stage finds each unit a waypoint on the way to its place.
    pub fn run_paths(&mut self) {
        paths::run(&mut PathsStage::new(&mut self.state), &mut self.chokepoints);
    }

    /// The third stage turns waypoints into preferred velocities.
    pub fn run_steering(&mut self) {
        steering::run(&mut self.state);
    }

    /// The last stage avoids collisions, moves the units and ends the tick.
    pub fn run_crowd(&mut self) {
        movement::run(&mut self.state, &mut self.steps);
        debug_assert!(self.state.units.is_whole());
        self.state.map.forget_edits();
        self.state.tick += 1;
    }

    /// The [rows](UnitView::row) whose bodies the last tick may have changed. It holds until the next command.
    pub fn moved_rows(&self) -> impl Iterator<Item = usize> {
        // A chain knows its length, which a caller may go by.
        let [ground, air, water] = self.steps.each_ref().map(|step| step.rows.iter().chain(&step.also_moved));
        let rows = ground.chain(air).chain(water);
        rows.map(|&row| row as usize)
    }

    /// Those whom a unit avoided in the last tick.
    pub fn avoided_by(&self, unit: UnitView) -> impl Iterator<Item = UnitView<'_>> {
        let row = unit.row as u32;
        let agents = self.steps.iter().filter_map(move |step| Some((step, step.rows.binary_search(&row).ok()?)));
        let ids = agents.flat_map(|(step, agent)| step.crowd.neighbor_ids(agent));
        ids.filter_map(|id| self.state.units.get(UnitId(id)))
    }

    fn sort_rows(&mut self) {
        let units = &mut self.state.units;
        if !is_due(self.state.tick, 0, SORT_TICKS) || units.sleep.count_awake() < SORTED_UNITS {
            return;
        }
        let keyed = units.bodies.par_iter().enumerate();
        let mut keys: Vec<u64> =
            keyed.map(|(row, body)| u64::from(crowd::sort_key(body.position)) << 32 | row as u64).collect();
        keys.par_sort_unstable();
        units.reorder(&keys.into_iter().map(|key| key as u32).collect::<Vec<_>>());
    }
}
