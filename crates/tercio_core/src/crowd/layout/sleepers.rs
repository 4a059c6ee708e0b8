//! Agents at rest, in a grid that is kept from step to step.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use glam::Vec2;
use rayon::prelude::*;

use crate::crowd::{Agent, Source};
use crate::map::MAX_SIDE;

const PLOT_SIDE: f32 = 8.0;
const PLOTS_ACROSS: usize = (MAX_SIDE as f32 / PLOT_SIDE) as usize;
/// A sleeper joins a step when the gap to someone awake may be less than this.
const NOTICE_GAP: f32 = 2.0;
const FEW_TO_ONE: usize = 12;

#[derive(Debug, Default)]
pub(in crate::crowd) struct Sleepers {
    /// For each square of ground, its index in `plots` plus one.
    directory: Vec<u32>,
    plots: Vec<Vec<Agent>>,
    /// By id, each sleeper's plot as `directory` gives it, and its index there. Those who are awake have zeros.
    places: Vec<(u32, u32)>,
    /// By the bits of the radius. What a step sees must not depend on who slept here earlier.
    count_by_radius: BTreeMap<u32, usize>,
    count: usize,
    noticed: Vec<bool>,
    nearby: Vec<(u32, Vec2)>,
}

fn square_of(point: Vec2) -> [usize; 2] {
    (point / PLOT_SIDE).to_array().map(|coordinate| (coordinate as u32 as usize).min(PLOTS_ACROSS - 1))
}

/// Visits the plots that touch a box.
#[inline]
fn each_plot(directory: &[u32], centre: Vec2, reach: f32, mut visit: impl FnMut(usize)) {
    let ([west, north], [east, south]) = (square_of(centre - reach), square_of(centre + reach));
    for row in north..south + 1 {
        let plots = directory.get(row * PLOTS_ACROSS + west..row * PLOTS_ACROSS + east + 1).unwrap_or_default();
        plots.iter().filter(|&&plot| plot > 0).for_each(|&plot| visit(plot as usize - 1));
    }
}

impl Sleepers {
    pub fn insert(&mut self, agent: Agent) {
        self.directory.resize(PLOTS_ACROSS * PLOTS_ACROSS, 0);
        let [column, row] = square_of(agent.position);
        let plot = &mut self.directory[row * PLOTS_ACROSS + column];
        if *plot == 0 {
            self.plots.push(Vec::new());
            *plot = self.plots.len() as u32;
        }
        let agents = &mut self.plots[*plot as usize - 1];
        self.places.resize(self.places.len().max(agent.id as usize + 1), (0, 0));
        self.places[agent.id as usize] = (*plot, agents.len() as u32);
        agents.push(agent);
        self.count += 1;
        *self.count_by_radius.entry(agent.radius.to_bits()).or_default() += 1;
    }

    pub fn remove(&mut self, id: u32) {
        let Some((plot @ 1.., index)) = self.places.get_mut(id as usize).map(std::mem::take) else { return };
        let agents = &mut self.plots[plot as usize - 1];
        let removed = agents.swap_remove(index as usize);
        self.count -= 1;
        if let Some(moved) = agents.get(index as usize) {
            self.places[moved.id as usize].1 = index;
        }
        if let Entry::Occupied(mut count) = self.count_by_radius.entry(removed.radius.to_bits()) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }

    pub fn greatest_radius(&self) -> f32 {
        self.count_by_radius.last_key_value().map_or(0.0, |(&bits, _)| f32::from_bits(bits))
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<&Agent> {
        let &(plot, index) = self.places.get(id as usize)?;
        Some(&self.plots[plot.checked_sub(1)? as usize][index as usize])
    }

    /// The id and position of each sleeper that a waking agent might meet, by id.
    pub fn near(&mut self, waking: &(impl Source + ?Sized)) -> &[(u32, Vec2)] {
        self.nearby.clear();
        let count = self.count;
        let greatest_radius = self.greatest_radius();
        if count > 0 && waking.count() > 0 {
            self.noticed.clear();
            // Taking a few sleepers along costs less than asking every agent about them.
            let few = count * FEW_TO_ONE < waking.count();
            self.noticed.resize(self.plots.len(), few);
            for (position, radius) in waking.discs(0..if few { 0 } else { waking.count() }) {
                let reach = radius + greatest_radius + NOTICE_GAP;
                each_plot(&self.directory, position, reach, |plot| self.noticed[plot] = true);
            }
            let plots = self.plots.iter().zip(&self.noticed).filter(|(_, noticed)| **noticed);
            self.nearby.extend(plots.flat_map(|(plot, _)| plot).map(|agent| (agent.id, agent.position)));
            self.nearby.par_sort_unstable_by_key(|&(id, _)| id);
        }
        &self.nearby
    }

    pub fn each_in_box(&self, centre: Vec2, reach: f32, mut visit: impl FnMut(u32)) {
        each_plot(&self.directory, centre, reach, |plot| {
            let inside = self.plots[plot].iter().filter(|agent| (agent.position - centre).abs().max_element() <= reach);
            inside.for_each(|agent| visit(agent.id));
        });
    }
}
