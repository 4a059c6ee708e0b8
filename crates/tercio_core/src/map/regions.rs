//! Which cells connect, kept sector by sector so that an edit relabels only its surroundings.
//!
//! Each sector is split into connected *parts*. *Portals* join the parts of neighbouring sectors, which gives both
//! the regions of the whole map and a coarse graph to plan on. *Hops* lead from one region to others.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{IVec2, Vec2};

use super::{CellRect, Footprint, Grid, Hop, Paces, SECTOR, SIDES};

const SOLID: u8 = u8::MAX;

/// The middle of an open stretch of a sector's edge that is about equally quick all along, such as a road.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Portal {
    part: u8,
    side: u8,
    far_part: u8,
    along: u8,
}

#[derive(Debug, Clone, Default)]
struct Sector {
    /// Each cell's part, unless the whole sector is open.
    labels: Option<Arc<[u8; (SECTOR * SECTOR) as usize]>>,
    parts: u8,
    portals: Vec<Portal>,
}

/// The connected regions of a map for one size of unit.
#[derive(Debug, Clone)]
pub(crate) struct Regions {
    footprint: Footprint,
    cells: CellRect,
    extent: CellRect,
    sectors: Vec<Sector>,
    /// Where each sector's parts begin in `region_of_part`.
    first_part: Vec<u32>,
    region_of_part: Vec<u32>,
    hops: Vec<Hop>,
    /// For each region that a hop leaves, all that hops lead to from there.
    beyond: BTreeMap<u32, BTreeSet<u32>>,
}

/// The cell `along` steps along one side of a sector.
fn edge_cell(sector: IVec2, side: u8, along: i32) -> IVec2 {
    let outwards = SIDES[usize::from(side)];
    sector * SECTOR + outwards.max(IVec2::ZERO) * (SECTOR - 1) + outwards.perp().abs() * along
}

fn local_index(cell: IVec2) -> usize {
    (cell.y % SECTOR * SECTOR + cell.x % SECTOR) as usize
}

impl Regions {
    pub fn new(grid: &Grid, paces: Option<&Paces>, footprint: Footprint) -> Self {
        let extent = grid.bounds().blocks(SECTOR);
        let sectors = vec![Sector::default(); extent.max.element_product() as usize];
        let mut regions = Self {
            footprint,
            cells: grid.bounds(),
            extent,
            sectors,
            first_part: Vec::new(),
            region_of_part: Vec::new(),
            hops: Vec::new(),
            beyond: BTreeMap::new(),
        };
        regions.relabel(grid, paces, grid.bounds());
        regions.join_parts();
        regions
    }

    /// Takes in some edits, and tells whether the way the parts join has changed.
    pub fn update(&mut self, grid: &Grid, paces: Option<&Paces>, edits: &[CellRect]) -> bool {
        let mut rejoin = false;
        for &edited in edits.iter().filter(|edited| !edited.is_empty()) {
            rejoin |= self.relabel(grid, paces, edited);
        }
        if rejoin {
            self.join_parts();
        }
        self.follow_hops() | rejoin
    }

    pub fn hops(&self) -> &[Hop] {
        &self.hops
    }

    /// Tells whether they lead anywhere else than before.
    pub fn set_hops(&mut self, hops: Vec<Hop>) -> bool {
        self.hops = hops;
        self.follow_hops()
    }

    fn follow_hops(&mut self) -> bool {
        let mut next = BTreeMap::<u32, BTreeSet<u32>>::new();
        let ends = self.hops.iter().filter_map(|hop| self.region(hop.entry_node).zip(self.region(hop.exit_node)));
        for (from, to) in ends.filter(|(from, to)| from != to) {
            next.entry(from).or_default().insert(to);
        }
        let reached_from = |start: u32| {
            let mut reached = BTreeSet::new();
            let mut open = vec![start];
            while let Some(region) = open.pop() {
                open.extend(next.get(&region).into_iter().flatten().filter(|&&to| reached.insert(to)));
            }
            (start, reached)
        };
        let beyond = next.keys().copied().map(reached_from).collect();
        std::mem::replace(&mut self.beyond, beyond) != self.beyond
    }

    /// Whether a cell is in a region, or in one that hops lead to from there.
    pub fn leads_to(&self, region: u32, cell: IVec2) -> bool {
        self.region(cell).is_some_and(|to| self.is_reached(region, to))
    }

    fn is_reached(&self, from: u32, to: u32) -> bool {
        to == from || self.beyond.get(&from).is_some_and(|beyond| beyond.contains(&to))
    }

    /// The cell nearest to a point that a region [leads to](Regions::leads_to). It passes over whole sectors.
    pub fn nearest_led_to(&self, region: u32, point: Vec2) -> Option<IVec2> {
        let home = self.cells.nearest_point(point).as_ivec2().min(self.cells.max - 1) / SECTOR;
        let area_of = |sector: IVec2| CellRect { min: sector * SECTOR, max: (sector + 1) * SECTOR };
        let has_any = |&sector: &IVec2| {
            let index = self.index(sector);
            let parts = &self.region_of_part[self.first_part[index] as usize..][..self.sectors[index].parts.into()];
            parts.iter().any(|&to| self.is_reached(region, to))
        };
        let mut best = (f32::MAX, None);
        for ring in 0..self.extent.max.max_element() {
            if best.0 <= ((ring - 1) * SECTOR) as f32 {
                break;
            }
            let edges = CellRect::of_cell(home).grown(ring).edges().into_iter();
            let sectors = edges.flat_map(|edge| edge.intersection(self.extent).cells()).filter(has_any);
            let mut areas: Vec<_> =
                sectors.map(area_of).map(|area| (area.nearest_point(point).distance(point), area)).collect();
            areas.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (gap, area) in areas {
                if gap >= best.0 {
                    break;
                }
                for cell in area.cells() {
                    let distance = (cell.as_vec2() + 0.5).distance(point);
                    if distance < best.0 && self.leads_to(region, cell) {
                        best = (distance, Some(cell));
                    }
                }
            }
        }
        best.1
    }

    fn relabel(&mut self, grid: &Grid, paces: Option<&Paces>, edited: CellRect) -> bool {
        let dirty = CellRect { min: edited.min - (self.footprint.cells() - 1), ..edited }
            .blocks(SECTOR)
            .intersection(self.extent);
        let mut rejoin = false;
        for at in dirty.cells() {
            let index = self.index(at);
            let (labels, parts) = self.label(grid, at);
            let sector = &mut self.sectors[index];
            rejoin |= sector.parts != parts;
            sector.labels = labels;
            sector.parts = parts;
        }
        // Portals can change only along the edges of the sectors that were relabelled.
        let shares_an_edge = |at: &IVec2| (*at - at.clamp(dirty.min, dirty.max - 1)).abs().min_element() == 0;
        for at in dirty.grown(1).intersection(self.extent).cells().filter(shares_an_edge) {
            let index = self.index(at);
            let portals = self.find_portals(paces, at);
            let link = |portal: &Portal| (portal.part, portal.side, portal.far_part);
            let covers = |a: &[Portal], b: &[Portal]| b.iter().all(|p| a.iter().any(|q| link(p) == link(q)));
            let old = &mut self.sectors[index].portals;
            rejoin = rejoin || !(covers(old, &portals) && covers(&portals, old));
            *old = portals;
        }
        rejoin
    }

    /// A number for the connected part of its sector that a cell is in. An edit renumbers them.
    pub fn part(&self, cell: IVec2) -> Option<u32> {
        let part = self.label_at(cell);
        (part != SOLID).then(|| self.first_part[self.index(cell / SECTOR)] + u32::from(part))
    }

    /// Two cells connect on foot exactly when their regions are equal. An edit renumbers them.
    pub fn region(&self, cell: IVec2) -> Option<u32> {
        self.part(cell).map(|part| self.region_of_part[part as usize])
    }

    pub fn connects(&self, a: IVec2, b: IVec2) -> bool {
        self.region(a).is_some_and(|region| self.region(b) == Some(region))
    }

    /// The cells just beyond each portal that leads out of an open cell's part.
    pub fn exits(&self, cell: IVec2) -> impl Iterator<Item = IVec2> {
        let at = cell / SECTOR;
        let part = self.label_at(cell);
        let portals = self.sectors[self.index(at)].portals.iter().filter(move |portal| portal.part == part);
        portals.map(move |portal| edge_cell(at, portal.side, portal.along.into()) + SIDES[usize::from(portal.side)])
    }

    fn index(&self, sector: IVec2) -> usize {
        (sector.y * self.extent.max.x + sector.x) as usize
    }

    fn label_at(&self, cell: IVec2) -> u8 {
        if !self.cells.contains(cell) {
            return SOLID;
        }
        self.sectors[self.index(cell / SECTOR)].labels.as_ref().map_or(0, |labels| labels[local_index(cell)])
    }

    fn label(&self, grid: &Grid, at: IVec2) -> (Option<Arc<[u8; 256]>>, u8) {
        let area = CellRect { min: at * SECTOR, max: (at + 1) * SECTOR };
        if i32::from(grid.open_square(area.min)) >= SECTOR + self.footprint.cells() - 1 {
            return (None, 1);
        }
        let mut labels = [SOLID; 256];
        let mut parts = 0;
        let mut stack = Vec::new();
        let mut unlabelled: [bool; 256] = std::array::from_fn(|i| {
            self.footprint.fits(grid, area.min + IVec2::new(i as i32 % SECTOR, i as i32 / SECTOR))
        });
        let side = SECTOR as usize;
        for seed in 0..unlabelled.len() {
            if !std::mem::take(&mut unlabelled[seed]) {
                continue;
            }
            stack.push(seed);
            // A diagonal step needs both cells beside it, so four neighbours connect all that eight do.
            while let Some(i) = stack.pop() {
                labels[i] = parts;
                let around = [
                    (i % side > 0, i.wrapping_sub(1)),
                    (i % side < side - 1, i + 1),
                    (i >= side, i.wrapping_sub(side)),
                    (i + side < labels.len(), i + side),
                ];
                stack.extend(
                    around
                        .into_iter()
                        .filter(|&(inside, next)| inside && std::mem::take(&mut unlabelled[next]))
                        .map(|(_, next)| next),
                );
            }
            parts += 1;
        }
        (Some(labels.into()), parts)
    }

    fn find_portals(&self, paces: Option<&Paces>, at: IVec2) -> Vec<Portal> {
        let mut portals = Vec::new();
        for side in 0..4 {
            let pairs: [_; SECTOR as usize] = std::array::from_fn(|along| {
                let cell = edge_cell(at, side, along as i32);
                let beyond = cell + SIDES[usize::from(side)];
                // The exponent and first bit of a float, which change about once for each factor of 1.4.
                let grade = |cell| {
                    paces.map_or(0, |paces| f32::from(paces.weight(cell + self.footprint.cells() / 2)).to_bits() >> 22)
                };
                (self.label_at(cell), self.label_at(beyond), grade(cell).max(grade(beyond)))
            });
            let mut start = 0;
            for run in pairs.chunk_by(|a, b| a == b) {
                let (part, far_part, _) = run[0];
                if part != SOLID && far_part != SOLID {
                    portals.push(Portal { part, side, far_part, along: (start + run.len() / 2) as u8 });
                }
                start += run.len();
            }
        }
        portals
    }

    fn join_parts(&mut self) {
        let mut total = 0;
        self.first_part.clear();
        for sector in &self.sectors {
            self.first_part.push(total);
            total += u32::from(sector.parts);
        }
        self.region_of_part = vec![u32::MAX; total as usize];
        let mut stack = Vec::new();
        for seed in self.extent.cells() {
            for part in 0..self.sectors[self.index(seed)].parts {
                let region = self.first_part[self.index(seed)] + u32::from(part);
                stack.push((seed, part));
                while let Some((at, part)) = stack.pop() {
                    let index = self.index(at);
                    let slot = &mut self.region_of_part[self.first_part[index] as usize + usize::from(part)];
                    if *slot == u32::MAX {
                        *slot = region;
                        let portals = self.sectors[index].portals.iter().filter(|portal| portal.part == part);
                        stack.extend(portals.map(|portal| (at + SIDES[usize::from(portal.side)], portal.far_part)));
                    }
                }
            }
        }
    }
}
