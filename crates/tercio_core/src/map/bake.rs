//! Bakes a level's triangles into walls and heights.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{CellRect, Grid, Heights, Terrain, connected};
use crate::error::{Result, ensure};

/// Neighbouring floors are joined if their heights differ by no more than this many cells, which is 45 degrees.
const MAX_RISE: f32 = 1.0;
/// Surfaces within this many cells of each other lie one on the other.
const FLUSH: f32 = 0.02;
/// A face stands upright if less than this share of its normal points up or down.
const UPRIGHT: f32 = 0.2;
/// An upright face is a wall if it rises over this share of the headroom above the floors round it.
const STEP_SHARE: f32 = 0.3;
/// An upright face is sampled at points this many cells apart.
const FACE_STEP: f32 = 0.25;
/// Raised or sunken ground is a wall unless its inner cells cover the square of so many headrooms.
const LEAST_FLOOR_HEADROOMS: f32 = 4.0;

/// Where a surface passes over or under the middle of a cell.
#[derive(Clone, Copy)]
struct Hit {
    cell: u32,
    height: f32,
    faces_up: bool,
}

/// A value for each cell, row by row.
struct Floors {
    bounds: CellRect,
    heights: Vec<Option<f32>>,
}

/// The walls and the ground of a map of some size, from triangles whose corners run anticlockwise seen from outside.
/// Their x and z are the map's x and y, and all lengths are in cells. It fails if there is no floor.
///
/// A cell's floor is its lowest surface that faces up and has `headroom` above it, so an arch is a way through. A cell
/// with no floor is a wall. So are fences, and roofs and the tops of walls that are small and have no way up. A larger
/// one, such as a wall walk, is high ground.
pub fn bake(width: u32, height: u32, triangles: &[[Vec3; 3]], headroom: f32) -> Result<(Grid, Terrain)> {
    Grid::check_size(width, height)?;
    ensure!(triangles.as_flattened().iter().all(|corner| corner.is_finite()), "a triangle's corner is not finite");
    let mut floors = Floors::under(CellRect::new(0, 0, width as i32, height as i32), triangles, headroom);
    floors.close_at_upright_faces(triangles, headroom);
    floors.close_small_islands((LEAST_FLOOR_HEADROOMS * headroom).powi(2) as usize);
    ensure!(floors.heights.iter().any(Option::is_some), "no triangle faces up, so the level has no floor");
    let walls = Grid::from_fn(width, height, |cell| floors.at(cell).is_none())?;
    let filled = floors.filled();
    let heights = Heights::from_fn(walls.size(), |corner| floors.corner_height(corner.as_ivec2(), &filled))?;
    let terrain = Terrain::flat(&walls).with_heights(heights);
    Ok((walls, terrain))
}

impl Floors {
    fn under(bounds: CellRect, triangles: &[[Vec3; 3]], headroom: f32) -> Self {
        let mut floors = Self { bounds, heights: vec![None; bounds.size().element_product() as usize] };
        let mut hits: Vec<Hit> = triangles.iter().flat_map(|&triangle| floors.hits(triangle)).collect();
        hits.sort_unstable_by(|a, b| a.cell.cmp(&b.cell).then(a.height.total_cmp(&b.height)));
        for column in hits.chunk_by(|a, b| a.cell == b.cell) {
            // Under a surface that faces up is the inside of something.
            let has_room = |floor: &&Hit| {
                let above = column.iter().find(|hit| hit.height > floor.height + FLUSH);
                above.is_none_or(|above| !above.faces_up && above.height - floor.height >= headroom)
            };
            let floor = column.iter().filter(|hit| hit.faces_up).find(has_room);
            floors.heights[column[0].cell as usize] = floor.map(|hit| hit.height);
        }
        floors
    }

    fn hits(&self, [a, b, c]: [Vec3; 3]) -> impl Iterator<Item = Hit> {
        let twice_area = (b - a).xz().perp_dot((c - a).xz());
        let bounds = (a.min(b).min(c).xz(), a.max(b).max(c).xz());
        CellRect::covering(bounds).intersection(self.bounds).cells().filter_map(move |cell| {
            let middle = cell.as_vec2() + 0.5;
            let share = |from: Vec3, to: Vec3| (to - from).xz().perp_dot(middle - from.xz()) / twice_area;
            let shares = Vec3::new(share(b, c), share(c, a), share(a, b));
            let is_inside = shares.is_finite() && shares.min_element() >= -1e-5;
            let height = shares.dot(Vec3::new(a.y, b.y, c.y));
            is_inside.then(|| Hit { cell: self.index(cell) as u32, height, faces_up: twice_area < 0.0 })
        })
    }

    /// A fence may be too thin to cover the middle of any cell.
    fn close_at_upright_faces(&mut self, triangles: &[[Vec3; 3]], headroom: f32) {
        let mut closed = Vec::new();
        for &[a, b, c] in triangles {
            let Some(normal) = (b - a).cross(c - a).try_normalize().filter(|normal| normal.y.abs() < UPRIGHT) else {
                continue;
            };
            let steps = ([a.distance(b), a.distance(c)].into_iter().fold(FACE_STEP, f32::max) / FACE_STEP).ceil();
            let steps = steps.min(2.0 * self.bounds.size().max_element() as f32 / FACE_STEP) as u32;
            let rows = (0..=steps).flat_map(|i| (0..=steps - i).map(move |j| Vec2::new(i as f32, j as f32)));
            for share in rows.map(|point| point / steps as f32) {
                let on_face = a + (b - a) * share.x + (c - a) * share.y;
                // A face that lies along the edge of a cell belongs to the cell behind it.
                let point = on_face.move_towards((a + b + c) / 3.0, FLUSH) - normal * FLUSH;
                let cell = point.xz().floor().as_ivec2();
                let Some(floor) = self.at(cell).filter(|floor| point.y < floor + headroom) else { continue };
                let around = CellRect::of_cell(cell).grown(1).cells().filter_map(|near| self.at(near));
                if point.y > around.fold(floor, f32::max) + STEP_SHARE * headroom {
                    closed.push(self.index(cell));
                }
            }
        }
        closed.into_iter().for_each(|index| self.heights[index] = None);
    }

    /// The largest island stays, however small it is.
    fn close_small_islands(&mut self, least_inner_cells: usize) {
        let mut island_of = vec![None; self.heights.len()];
        let mut inner_cells: Vec<usize> = Vec::new();
        for seed in self.bounds.cells() {
            if self.at(seed).is_some() && island_of[self.index(seed)].is_none() {
                let cells = self.island_from(seed, inner_cells.len(), &mut island_of);
                let is_inner = |cell: &&IVec2| super::SIDES.iter().all(|&side| self.are_joined(**cell, **cell + side));
                inner_cells.push(cells.iter().filter(is_inner).count());
            }
        }
        let least = inner_cells.iter().copied().max().unwrap_or(0).min(least_inner_cells);
        for (floor, island) in self.heights.iter_mut().zip(island_of) {
            floor.take_if(|_| island.is_some_and(|island| inner_cells[island] < least));
        }
    }

    fn island_from(&self, seed: IVec2, island: usize, island_of: &mut [Option<usize>]) -> Vec<IVec2> {
        let mut cells = vec![seed];
        island_of[self.index(seed)] = Some(island);
        let mut next = 0;
        while let Some(&cell) = cells.get(next) {
            let joined = super::SIDES.into_iter().map(|side| cell + side).filter(|&near| self.are_joined(cell, near));
            cells.extend(joined.filter(|&near| island_of[self.index(near)].replace(island).is_none()));
            next += 1;
        }
        cells
    }

    fn are_joined(&self, a: IVec2, b: IVec2) -> bool {
        self.at(a).zip(self.at(b)).is_some_and(|(a, b)| (a - b).abs() <= MAX_RISE)
    }

    /// A height for every cell. A wall has that of the lowest floor beside it.
    fn filled(&self) -> Vec<f32> {
        let mut filled = self.heights.clone();
        let is_wall = |cell: IVec2| self.bounds.contains(cell) && self.at(cell).is_none();
        for seed in self.bounds.cells() {
            if filled[self.index(seed)].is_none() {
                let wall = connected(seed, usize::MAX, is_wall);
                let beside = wall.iter().flat_map(|&cell| super::SIDES.map(|side| self.at(cell + side))).flatten();
                let lowest = beside.reduce(f32::min).unwrap_or(0.0);
                wall.into_iter().for_each(|cell| filled[self.index(cell)] = Some(lowest));
            }
        }
        filled.into_iter().flatten().collect()
    }

    /// At a cliff it is that of the top, so that high ground keeps its whole width.
    fn corner_height(&self, corner: IVec2, filled: &[f32]) -> f32 {
        let cells = CellRect { min: corner - 1, max: corner + 1 };
        let floors: Vec<f32> = cells.cells().filter_map(|cell| self.at(cell)).collect();
        let Some(highest) = floors.iter().copied().reduce(f32::max) else {
            return filled[self.index(corner.min(self.bounds.max - 1))];
        };
        // Of a drop that two cells shared, each might be gentle enough to walk.
        let sides = [(corner - 1, IVec2::X), (corner - 1, IVec2::Y), (corner, IVec2::NEG_X), (corner, IVec2::NEG_Y)];
        let drops = |&(cell, side): &(IVec2, IVec2)| {
            self.at(cell).is_some() && self.at(cell + side).is_some() && !self.are_joined(cell, cell + side)
        };
        let is_cliff = sides.iter().any(drops);
        if is_cliff { highest } else { floors.iter().sum::<f32>() / floors.len() as f32 }
    }

    fn at(&self, cell: IVec2) -> Option<f32> {
        if self.bounds.contains(cell) { self.heights[self.index(cell)] } else { None }
    }

    fn index(&self, cell: IVec2) -> usize {
        (cell.y * self.bounds.max.x + cell.x) as usize
    }
}
