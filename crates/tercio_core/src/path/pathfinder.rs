//! Exact shortest paths, without the simulation.

use glam::{IVec2, Vec2};

use super::dstar::{DStarLite, Edge, Ground, STRAIGHT};
use super::{Route, jump};
use crate::error::{Result, ensure};
use crate::map::{CellRect, Footprint, Grid, Hop, Level, MapView, NavGrid, PLAIN, Terrain};

/// The most that a link may cost, which keeps a path's cost in 32 bits.
const MAX_LINK_COST: f32 = 100_000.0;

/// Exact shortest paths to one goal, from any start, repaired as walls and links change.
///
/// A straight step costs 1 and a diagonal √2, and a diagonal needs both cells beside it open.
///
/// ```
/// use glam::IVec2;
/// use tercio_core::map::{CellRect, Grid};
///
/// let mut finder = tercio_core::path::Pathfinder::new(Grid::new(10, 10)?);
/// finder.set_goal(IVec2::new(9, 0));
/// assert_eq!(finder.length_from(IVec2::ZERO), Some(9.0));
/// finder.set_solid(CellRect::new(5, 0, 1, 10), true);
/// assert_eq!(finder.length_from(IVec2::ZERO), None);
/// # Ok::<(), tercio_core::Error>(())
/// ```
#[derive(Debug)]
pub struct Pathfinder {
    map: NavGrid,
    land: Option<Land>,
    goal: IVec2,
    search: Option<DStarLite>,
    expanded: usize,
    links: Vec<Edge>,
}

/// What the map is made from, for a finder on terrain.
#[derive(Debug)]
struct Land {
    walls: Grid,
    terrain: Terrain,
    class: u8,
    closed: Grid,
}

fn ground_of(map: &NavGrid) -> impl Ground {
    |cell| if map.grid().is_solid(cell) { 0 } else { map.weight(cell) }
}

impl Pathfinder {
    /// Takes a map and labels its regions. The goal is cell (0, 0) until it is set.
    pub fn new(grid: Grid) -> Self {
        let mut map = NavGrid::new(grid);
        map.prepare(Footprint::ONE_CELL);
        map.wall_bits(Footprint::ONE_CELL);
        Self { map, land: None, goal: IVec2::ZERO, search: None, expanded: 0, links: Vec::new() }
    }

    /// For the quickest paths of one of a terrain's classes. A step then costs its length times the mean, over its two
    /// cells, of 1 ÷ the class's share of its speed. Fails if there is no such class, or the sizes differ.
    pub fn on_terrain(walls: Grid, terrain: Terrain, class: u8) -> Result<Self> {
        terrain.check_class(class)?;
        terrain.check_fit(&walls)?;
        let open = walls.cleared();
        let map = NavGrid::for_class(open.clone(), terrain.class(class));
        let land = Some(Land { walls, terrain, class, closed: open });
        let mut finder = Self { map, land, goal: IVec2::ZERO, search: None, expanded: 0, links: Vec::new() };
        finder.take_in_land(finder.map.grid().bounds());
        finder.map.prepare(Footprint::ONE_CELL);
        Ok(finder)
    }

    /// Gives cells a kind of ground. The next question repairs the search. Fails unless the finder is on terrain.
    pub fn paint(&mut self, rect: CellRect, kind: &str) -> Result<()> {
        ensure!(self.land.is_some(), "there is no terrain to paint");
        self.land.iter_mut().try_for_each(|land| land.terrain.paint(rect, kind))?;
        self.take_in_land(rect);
        Ok(())
    }

    fn take_in_land(&mut self, rect: CellRect) {
        let rect = rect.intersection(self.map.grid().bounds());
        if let Some(Land { walls, terrain, class, closed }) = &mut self.land
            && !rect.is_empty()
            && !terrain.class(*class).flies
        {
            self.map.paint_ground(rect, terrain, *class, |cell| walls.is_solid(cell), closed);
            self.map.paint(&[rect], |cell| closed.is_solid(cell));
        }
        if let Some(search) = &mut self.search {
            search.refresh(rect, &ground_of(&self.map));
        }
    }

    /// The map with all edits so far. On terrain, the ground that is closed to the class is solid too.
    pub fn grid(&self) -> &Grid {
        self.map.grid()
    }

    /// Drops the search and aims at a new goal.
    pub fn set_goal(&mut self, goal: IVec2) {
        self.goal = goal;
        self.search = None;
    }

    /// Raises or removes a wall. The next question repairs the search.
    pub fn set_solid(&mut self, rect: CellRect, solid: bool) {
        match &mut self.land {
            Some(land) => land.walls.set_solid(rect, solid),
            None => _ = self.map.paint(&[rect], |_| solid),
        }
        self.take_in_land(rect);
    }

    /// Adds a way from one cell to another that costs as much as so many plain cells, in place of any earlier one
    /// between them. The next question repairs the search. Fails for a cell off the map, or a cost over 100,000.
    pub fn link(&mut self, from: IVec2, to: IVec2, cost: f32) -> Result<()> {
        let bounds = self.map.grid().bounds();
        ensure!(bounds.contains(from) && bounds.contains(to), "a link from {from} to {to} is not on the map");
        ensure!((0.0..=MAX_LINK_COST).contains(&cost), "a link's cost must be from 0 to {MAX_LINK_COST}");
        self.links.retain(|link| (link.from, link.to) != (from, to));
        self.links.push(Edge { from, to, cost: ((cost * STRAIGHT as f32).round() as u32).max(1) });
        self.take_in_links();
        Ok(())
    }

    /// Removes the link from one cell to another, if there is one.
    pub fn unlink(&mut self, from: IVec2, to: IVec2) {
        self.links.retain(|link| (link.from, link.to) != (from, to));
        self.take_in_links();
    }

    fn take_in_links(&mut self) {
        let hop = |(link, &Edge { from, to, .. })| {
            let [entry, exit] = [from, to].map(|cell| Footprint::ONE_CELL.centre(cell));
            Hop { link, entry, exit, entry_node: from, exit_node: to, seconds: 0.0 }
        };
        self.map.set_hops(Footprint::ONE_CELL, (0..).zip(&self.links).map(hop).collect());
        if let Some(search) = &mut self.search {
            search.set_edges(self.links.clone(), &ground_of(&self.map));
        }
    }

    /// The cells of a shortest path from `start` to the goal, both included. `None` if there is no way.
    pub fn path_from(&mut self, start: IVec2) -> Option<Vec<IVec2>> {
        Some(self.settle(start)?.descend(start).collect())
    }

    /// The length of a shortest path from `start`, in cells. On terrain it is the cost of the quickest.
    pub fn length_from(&mut self, start: IVec2) -> Option<f64> {
        let path = self.path_from(start)?;
        let slowness = |cell: IVec2| f64::from(self.map.weight(cell)) / f64::from(PLAIN);
        let search = self.search.as_ref()?;
        let cost = |step: &[IVec2]| {
            let fall = search.cost(step[0]).zip(search.cost(step[1])).map(|(from, to)| from - to);
            let is_taken = |link: &&Edge| [link.from, link.to] == step && Some(link.cost) == fall;
            match self.links.iter().find(is_taken) {
                Some(link) => f64::from(link.cost) / f64::from(STRAIGHT),
                None => (step[1] - step[0]).as_dvec2().length() * slowness(step[0]).midpoint(slowness(step[1])),
            }
        };
        Some(path.windows(2).map(cost).sum())
    }

    /// The length of a shortest path between any two cells. It leaves the goal and its search as they are.
    ///
    /// Where all open ground costs the same and there are no links, this is many times as fast as a first [`Self::length_from`], but keeps
    /// nothing that an edit could repair.
    pub fn length_between(&mut self, start: IVec2, goal: IVec2) -> Option<f64> {
        if self.map.paces().is_some() || !self.links.is_empty() {
            return self.aside(goal, |finder| finder.length_from(start));
        }
        Some(self.jump(start, goal)?.length())
    }

    /// The cells of the path that [`Self::length_between`] measures, both ends included.
    pub fn path_between(&mut self, start: IVec2, goal: IVec2) -> Option<Vec<IVec2>> {
        if self.map.paces().is_some() || !self.links.is_empty() {
            return self.aside(goal, |finder| finder.path_from(start));
        }
        Some(self.jump(start, goal)?.nodes())
    }

    /// The corners of the way that a soldier on its own takes between the centres of two cells, both included, and
    /// what it costs. Its lines run at any angle. On terrain it is nearly the quickest, and found far sooner.
    /// It takes no link.
    pub fn route_between(&self, start: IVec2, goal: IVec2) -> Option<(Vec<Vec2>, f32)> {
        const RADIUS: f32 = 0.4;
        let map = MapView { walls: self.map.grid(), nav: &self.map, radius: RADIUS, level: Level::Ground };
        let mut corners = map.regions().connects(start, goal).then(|| Route::whole(map, start, goal))??;
        corners.insert(0, Footprint::ONE_CELL.centre(start));
        let cost = corners.windows(2).map(|leg| self.map.travel(leg[0], leg[1])).sum();
        Some((corners, cost))
    }

    fn jump(&mut self, start: IVec2, goal: IVec2) -> Option<jump::Found> {
        let connects = self.map.regions(Footprint::ONE_CELL).connects(start, goal);
        let found =
            connects.then(|| jump::search(self.map.wall_bits(Footprint::ONE_CELL), start, goal, usize::MAX)).flatten();
        self.expanded = found.as_ref().map_or(0, |found| found.expanded);
        found
    }

    /// Asks a question about another goal.
    fn aside<T>(&mut self, goal: IVec2, question: impl FnOnce(&mut Self) -> T) -> T {
        let own_goal = std::mem::replace(&mut self.goal, goal);
        let own_search = self.search.take();
        let answer = question(self);
        self.goal = own_goal;
        self.search = own_search;
        answer
    }

    /// Whether there is a way from `start`. This needs no search.
    pub fn is_reachable(&self, start: IVec2) -> bool {
        let regions = self.map.regions(Footprint::ONE_CELL);
        regions.region(start).is_some_and(|region| regions.leads_to(region, self.goal))
    }

    /// The cell to step to from `start`. `None` at the goal, or if there is no way.
    pub fn next_step(&mut self, start: IVec2) -> Option<IVec2> {
        self.settle(start)?.descend(start).nth(1)
    }

    /// [`Self::next_step`] for a whole army. One search serves them all, and grows only as far as they need.
    pub fn next_steps(&mut self, starts: &[IVec2]) -> Vec<Option<IVec2>> {
        let reachable = starts.iter().copied().filter(|&start| self.is_reachable(start));
        let focus = reachable.map(CellRect::of_cell).reduce(CellRect::union).unwrap_or_default();
        self.expanded = 0;
        starts.iter().map(|&start| self.settle_towards(start, focus)?.descend(start).nth(1)).collect()
    }

    /// How many nodes the last question expanded.
    pub fn expanded(&self) -> usize {
        self.expanded
    }

    fn settle(&mut self, start: IVec2) -> Option<&DStarLite> {
        self.expanded = 0;
        self.settle_towards(start, CellRect::of_cell(start))
    }

    fn settle_towards(&mut self, start: IVec2, focus: CellRect) -> Option<&DStarLite> {
        if !self.is_reachable(start) {
            return None;
        }
        let ground = ground_of(&self.map);
        let search = self.search.get_or_insert_with(|| {
            let mut search =
                DStarLite::new(self.map.grid().bounds(), self.goal, focus, self.map.least_weight(), &ground);
            search.set_edges(self.links.clone(), &ground);
            search
        });
        if !search.is_settled(start) {
            search.refocus(focus);
            self.expanded += search.settle(start, &ground);
        }
        search.cost(start).map(|_| &*search)
    }
}
