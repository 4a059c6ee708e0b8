//! Collision avoidance for many discs at once: ORCA (van den Berg, Guy, Lin and Manocha, 2011), then contacts.
//!
//! A step sorts the agents into rows, so that sixteen in a run are near each other. Each SIMD lane then takes one
//! agent through the neighbour search, the half-planes and the linear program. The result is the same, bit for bit,
//! on any number of lanes and threads and for any order of the agents. [`mod@reference`] is the solver in plain code.
//!
//! ```
//! use glam::Vec2;
//! use tercio_core::crowd::{Agent, Crowd};
//!
//! let field = tercio_core::map::Grid::new(20, 20)?;
//! let mut agents = [Agent::new(0, Vec2::new(5.0, 10.0)), Agent::new(1, Vec2::new(15.0, 10.1))];
//! (agents[0].preferred, agents[1].preferred) = (Vec2::X * 2.0, Vec2::NEG_X * 2.0);
//! let mut crowd = Crowd::default();
//! for _ in 0..150 {
//!     crowd.step(&mut agents, &field);
//!     assert!(agents[0].position.distance(agents[1].position) > 0.79);
//! }
//! assert!(agents[0].position.x > agents[1].position.x);
//! # Ok::<(), tercio_core::Error>(())
//! ```

mod agent;
mod contacts;
mod lanes;
mod layout;
mod neighbors;
mod orca;
mod teams;

use std::sync::Arc;

use glam::Vec2;
use rayon::prelude::*;

pub use agent::{Agent, MAX_AGENTS, MAX_NEIGHBORS, STEP_SECONDS};
pub(crate) use agent::{NEGLIGIBLE_SHARE, Neighbor, Surroundings};
pub use lanes::simd::SimdLevel;
pub(crate) use layout::last_search::LastSearch;
pub(crate) use layout::records::CLASSES;
pub(crate) use layout::rows::sort_key;
pub(crate) use layout::source::{Motion, Source};
pub use orca::reference;
pub(crate) use orca::senses::SENSING_STEPS;
pub(crate) use teams::{Alliances, are_rivals};

use crate::map::Grid;
use contacts::resolve::Contacts;
use layout::last_search::Lifetime;
use layout::lists::Lists;
use layout::rows::BLOCK;
use layout::sleepers::Sleepers;
use layout::slots::Layout;
use orca::solved::Solved;

/// The width and height of the cells that agents are sorted by.
pub const SORTING_CELL: Vec2 = Vec2::new(1.0 / layout::rows::COLUMNS_PER_METRE, layout::rows::ROW_HEIGHT);

/// Moves agents past each other and past walls, on the current rayon pool. It reuses its buffers from step to step.
#[derive(Debug, Default)]
pub struct Crowd {
    simd: SimdLevel,
    steps: u32,
    sleepers: Sleepers,
    layout: Layout,
    lists: Lists,
    solved: Solved,
    contacts: Contacts,
}

impl Crowd {
    /// A crowd that uses one instruction set. The default is the widest that the processor has.
    pub fn with_simd(simd: SimdLevel) -> Self {
        Self { simd, ..Self::default() }
    }

    /// Advances [`STEP_SECONDS`]: each agent gets a new velocity and position.
    ///
    /// # Panics
    /// With more than [`MAX_AGENTS`] agents.
    pub fn step(&mut self, agents: &mut [Agent], grid: &Grid) {
        self.sort(agents);
        self.finish_step(&[grid], false);
        agents.par_iter_mut().with_min_len(4096).enumerate().for_each(|(index, agent)| {
            (agent.position, agent.velocity) = self.moved(index, agent.position);
        });
    }

    /// The step with a given number, whose results are then read with [`Crowd::moved`]. Ties go by the order of the
    /// source. There is one grid of walls for all, or one for each class, or [`CLASSES`] for each team.
    ///
    /// `kept` holds the last_search of lists that last, from one step to the next. The result depends on nothing else that
    /// went before, except the sleepers.
    pub(crate) fn advance(
        &mut self,
        source: &impl Source,
        grids: &[&Grid],
        alliances: &Alliances,
        step: u32,
        kept: &mut Option<Arc<LastSearch>>,
    ) {
        self.steps = step;
        self.layout.alliances.clone_from(alliances);
        let has_lists = kept.take().is_some_and(|last_search| self.keep_lists(source, last_search));
        if !has_lists {
            self.layout.sort(source, &mut self.sleepers, false);
            self.prepare_search(Lifetime::new(step, source.count(), &self.layout.extremes));
        }
        self.finish_step(grids, has_lists);
        let last_search = &self.layout.last_search;
        *kept = last_search.lifetime.filter(|lifetime| step < lifetime.last_step).map(|_| last_search.clone());
    }

    /// Tells whether the lists of a last_search still serve. If they do, they and the layout are ready for the solver.
    fn keep_lists(&mut self, source: &impl Source, last_search: Arc<LastSearch>) -> bool {
        let Some(lifetime) = last_search.lifetime else { return false };
        if !Arc::ptr_eq(&last_search, &self.layout.last_search) {
            self.lists.resize(last_search.ids.len() / BLOCK, last_search.ranks);
            self.layout.restore(last_search);
            neighbors::search::search(self.simd, &self.layout, &mut self.lists);
        }
        self.layout.refresh(source, &self.sleepers, lifetime)
    }

    fn finish_step(&mut self, grids: &[&Grid], mut has_lists: bool) {
        // Each job solves while its lists are still in the cache, unless large agents must first join the lists.
        if !has_lists && self.lists.ranks.has_large() {
            neighbors::search::search(self.simd, &self.layout, &mut self.lists);
            has_lists = true;
        }
        neighbors::large_agents::introduce(&self.layout, &mut self.lists);
        self.solve(grids, has_lists);
        self.contacts.advance(self.simd, &self.layout, &self.solved, grids);
        self.steps = self.steps.wrapping_add(1);
    }

    /// The new position and velocity of the agent at `index`, which was at `from`.
    #[inline]
    pub(crate) fn moved(&self, index: usize, from: Vec2) -> (Vec2, Vec2) {
        let position = self.contacts.position(self.layout.slot_of_agent[index] as usize);
        (position, (position - from) * (1.0 / STEP_SECONDS))
    }

    /// What the agent at `index` sensed in the last step, if that was one of those that [sense](SENSING_STEPS).
    #[inline]
    pub(crate) fn surroundings(&self, index: usize) -> Surroundings {
        let slot = self.layout.slot_of_agent[index] as usize;
        orca::senses::read(self.solved.sensed.as_flattened()[slot])
    }

    /// The first phase of [`Crowd::step`], on its own. It panics in the same case.
    pub fn find_neighbors(&mut self, agents: &[Agent]) {
        self.sort(agents);
        neighbors::search::search(self.simd, &self.layout, &mut self.lists);
        neighbors::large_agents::introduce(&self.layout, &mut self.lists);
    }

    fn sort(&mut self, agents: &[Agent]) {
        assert!(agents.len() <= MAX_AGENTS, "a crowd holds at most {MAX_AGENTS} agents");
        self.layout.sort(agents, &mut self.sleepers, true);
        self.prepare_search(None);
    }

    fn prepare_search(&mut self, lifetime: Option<Lifetime>) {
        self.layout.prepare_search(lifetime);
        self.lists.resize(self.layout.bodies.len() / BLOCK, self.layout.last_search.ranks);
    }

    /// The second phase of [`Crowd::step`], on its own: ORCA for the agents last given to [`Crowd::find_neighbors`].
    pub fn choose_velocities(&mut self, grid: &Grid) {
        self.solve(&[grid], true);
    }

    fn solve(&mut self, grids: &[&Grid], has_lists: bool) {
        let step = orca::solve::Step {
            simd: self.simd,
            layout: &self.layout,
            ranks: self.lists.ranks,
            grids,
            number: self.steps,
        };
        step.solve(&mut self.lists, &mut self.solved, &mut self.contacts.moves, |job, keys| {
            if !has_lists {
                neighbors::search::search_job(step.simd, step.layout, job, step.ranks, keys);
            }
        });
    }

    /// The ids of those whom the agent at `index` of the last search avoids, nearest first.
    pub fn neighbor_ids(&self, index: usize) -> impl Iterator<Item = u32> {
        let slot = self.layout.slot_of_agent.get(index).map(|&slot| slot as usize);
        slot.into_iter().flat_map(move |slot| {
            let me = &self.layout.bodies[slot];
            let intent = &self.layout.intents[slot];
            let ordinary = self.lists.ordinary(slot).take(intent.max_neighbors().into()).filter(move |&other| {
                self.layout.bodies[other].position().distance_squared(me.position())
                    < intent.neighbor_distance().powi(2)
            });
            ordinary.chain(self.lists.large(slot)).map(|other| self.layout.id(other))
        })
    }

    /// What [`Crowd::choose_velocities`] chose for the agent at `index`, before acceleration limits and contacts.
    pub fn chosen_velocity(&self, index: usize) -> Option<Vec2> {
        let slot = *self.layout.slot_of_agent.get(index)? as usize;
        self.solved.velocity(slot)
    }

    /// Everyone that the last step found near the agent at `index`, as they stood after it.
    #[inline]
    pub(crate) fn neighbors(&self, index: usize) -> impl Iterator<Item = Neighbor> {
        let others = self.lists.all(self.layout.slot_of_agent[index] as usize);
        others.map(|other| self.layout.neighbor(other, self.contacts.position(other)))
    }

    /// Whether anyone in the last step had next to no mobility.
    pub(crate) fn has_any_unyielding(&self) -> bool {
        self.layout.extremes.least_mobility < NEGLIGIBLE_SHARE
    }

    /// Visits the id of everyone, awake or asleep, whose centre may be within `reach` of a point. Some come twice.
    pub(crate) fn each_near(&self, point: Vec2, reach: f32, mut visit: impl FnMut(u32)) {
        self.layout.rows.each_in_box(point, reach, |slot| visit(self.layout.id(slot)));
        self.sleepers.each_in_box(point, reach, visit);
    }

    /// Keeps an agent as an obstacle that costs nothing until someone comes near. Leave it out of later steps.
    pub(crate) fn put_to_sleep(&mut self, agent: Agent) {
        self.sleepers.insert(agent);
    }

    pub(crate) fn wake(&mut self, id: u32) {
        self.sleepers.remove(id);
    }

    pub(crate) fn wake_all(&mut self) {
        self.sleepers = Sleepers::default();
    }

    /// Visits the id of each sleeper that may reach to within `reach` of a point, along both axes.
    pub(crate) fn each_sleeper_near(&self, point: Vec2, reach: f32, visit: impl FnMut(u32)) {
        self.sleepers.each_in_box(point, reach + self.sleepers.greatest_radius(), visit);
    }

    /// The ids of the sleepers that someone ran into in the last step.
    pub(crate) fn bumped(&self) -> impl Iterator<Item = u32> {
        self.contacts.bumped().map(|slot| self.layout.id(slot))
    }
}
