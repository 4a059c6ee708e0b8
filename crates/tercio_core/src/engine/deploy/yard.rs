//! An array that walls would cut apart closes up, on the ground that lies with the point that it was sent to.

use glam::{IVec2, Vec2};

use super::array::Posting;
use super::fitting::turned;
use crate::engine::state::State;
use crate::formation::{Formation, Vicinity};
use crate::map::{CellRect, MAX_SQUARE, MapView};
use crate::math;

/// An array that reaches further than this many metres from its middle is too large for any fort.
const MAX_REACH_METRES: f32 = 160.0;
/// A yard grows over a row of cells if this share of it lies with the goal. So it passes a well, but not a gate.
const OPEN_SHARE: f32 = 0.6;
/// The metres left between two regiments in a yard.
const GAP_METRES: f32 = 0.5;
/// Regiments that fill a yard close up from the usual number of radii between places to so few.
const USUAL_RADII: f32 = 3.0;
const CLOSEST_RADII: f32 = 2.45;
/// Each try at that has them this share as far apart as the last.
const CLOSING_SHARE: f32 = 0.98;

/// The open ground round a goal, in a frame where the array faces towards −y.
struct Yard {
    /// Turns that frame into the map's.
    rotation: Vec2,
    min: Vec2,
    max: Vec2,
    goal: Vec2,
    /// The direction on the map from its gate to its back.
    inwards: Vec2,
    cells: CellRect,
}

/// Leaves the postings as they are if they have room, and otherwise draws them up in the yard round `to`.
pub(super) fn gather(state: &State, postings: &mut [Posting], to: Vec2) {
    let Some(yard) = needed_yard(state, postings, to) else { return };
    let mut from_the_left: Vec<&mut Posting> = postings.iter_mut().collect();
    from_the_left.sort_by(|a, b| yard.local(a.plan.to).x.total_cmp(&yard.local(b.plan.to).x));
    if !yard.shift_in(&mut from_the_left) && !yard.stack(&mut from_the_left) {
        Yard::new(yard.cells, yard.rotation.rotate(yard.goal), yard.inwards, yard.inwards).fill(&mut from_the_left);
    }
}

/// The yard round a point, if some postings reach out of an enclosure or across a wall.
fn needed_yard(state: &State, postings: &[Posting], to: Vec2) -> Option<Yard> {
    let [first, _, ..] = postings else { return None };
    let map = state.map.view(state.unit(first.party.units[0])?.settings);
    let (min, max) = math::bounds(postings.iter().flat_map(corners));
    let reach = (max - to).max(to - min).max_element()
        + postings.iter().map(|posting| posting.size.max_element()).fold(0.0, f32::max);
    let array = CellRect::covering((min, max)).intersection(map.walls.bounds());
    if map.walls.is_open(array) || reach > MAX_REACH_METRES * map.scale() {
        return None;
    }
    let goal = map.footprint().centre(map.node_of(state.map.clamp(to))?);
    let vicinity = Vicinity::new(map, goal, reach, 0.0);
    let window = CellRect::covering((goal - reach, goal + reach));
    let cells = grow(largest_square(map, goal.as_ivec2()), window, |cell| vicinity.is_short_walk_to(cell));
    let is_enclosed = cells.min.cmpgt(window.min).all() && cells.max.cmplt(window.max).all();
    let is_walled_off = |posting: &Posting| {
        let landing = map.node_of(posting.plan.to).map(|node| map.footprint().centre(node));
        landing.is_none_or(|landing| !vicinity.contains(landing))
    };
    let is_inside = array.union(cells) == cells;
    let is_needed = !is_inside && (is_enclosed || postings.iter().any(is_walled_off));
    is_needed.then(|| Yard::new(cells, goal, first.facing, way_in(map, cells, first.party.centre)))
}

/// The direction in which units that come from a point enter some cells: by the nearest side that has a gate.
fn way_in(map: MapView, cells: CellRect, from: Vec2) -> Vec2 {
    let middle = (cells.min + cells.max).as_vec2() / 2.0;
    let has_gate = |row: &CellRect| row.cells().any(|cell| !map.walls.is_solid(cell));
    let rows = [IVec2::X, IVec2::Y].into_iter().flat_map(|axis| rows_beside(cells, axis));
    let gates = rows.filter(has_gate).map(|row| (row.min + row.max).as_vec2() / 2.0);
    math::nearest(gates, from).map_or(Vec2::NEG_Y, |gate| (middle - gate).normalize_or(Vec2::NEG_Y))
}

/// The two rows of cells that lie against a rectangle, before and after it along an axis.
fn rows_beside(CellRect { min, max }: CellRect, axis: IVec2) -> [CellRect; 2] {
    let across = axis * (max - min);
    [CellRect { min: min - axis, max: max - across }, CellRect { min: min + across, max: max + axis }]
}

fn corners(posting: &Posting) -> [Vec2; 2] {
    let half = turned(posting.size, posting.facing) / 2.0;
    [posting.plan.to - half, posting.plan.to + half]
}

/// The largest open square that covers a cell.
fn largest_square(map: MapView, cell: IVec2) -> CellRect {
    let starts = CellRect { min: cell - i32::from(MAX_SQUARE), max: cell + 1 }.cells();
    let squares = starts.map(|min| CellRect { min, max: min + i32::from(map.walls.open_square(min)) });
    let rank = |square: &CellRect| (square.size().x, -(square.min + square.max - 2 * cell).length_squared());
    squares.filter(|square| square.contains(cell)).max_by_key(rank).unwrap_or(CellRect::of_cell(cell))
}

/// Moves each side out in turn, for as long as the row beyond it is mostly open.
fn grow(mut cells: CellRect, window: CellRect, is_open: impl Fn(IVec2) -> bool) -> CellRect {
    loop {
        let before = cells;
        for axis in [IVec2::X, IVec2::Y] {
            for row in rows_beside(cells, axis) {
                let open = row.intersection(window).cells().filter(|&cell| is_open(cell)).count();
                if open as f32 >= OPEN_SHARE * row.size().element_product() as f32 {
                    cells = cells.union(row);
                }
            }
        }
        if cells == before {
            return cells;
        }
    }
}

impl Yard {
    /// Its front is the side that is nearest to `facing`.
    fn new(cells: CellRect, goal: Vec2, facing: Vec2, inwards: Vec2) -> Self {
        let front = math::nearest([Vec2::NEG_Y, Vec2::X, Vec2::Y, Vec2::NEG_X], facing).unwrap_or(Vec2::NEG_Y);
        let upright = math::rotation_between(front, Vec2::NEG_Y);
        let (min, max) = math::bounds([cells.min, cells.max].map(|corner| upright.rotate(corner.as_vec2())));
        Self {
            rotation: math::rotation_between(Vec2::NEG_Y, front),
            min,
            max,
            goal: upright.rotate(goal),
            inwards,
            cells,
        }
    }

    fn local(&self, point: Vec2) -> Vec2 {
        math::rotation_between(self.rotation, Vec2::X).rotate(point)
    }

    /// The front left corner of a box that is as near to the goal as the yard allows.
    fn corner_for(&self, size: Vec2) -> Vec2 {
        (self.goal - size / 2.0).min(self.max - size).max(self.min)
    }

    fn post(&self, posting: &mut Posting, middle: Vec2) {
        posting.plan.to = self.rotation.rotate(middle);
        if posting.plan.formation.picture().is_none() {
            posting.facing = self.rotation.rotate(Vec2::NEG_Y);
            posting.plan.facing = Some(math::direction_to_bearing(posting.facing));
        }
    }

    /// The room that a posting takes once it is squared to the yard. A picture stays upright.
    fn size_of(&self, posting: &Posting) -> Vec2 {
        if posting.plan.formation.picture().is_some() {
            turned(posting.size, self.local(posting.facing))
        } else {
            posting.size
        }
    }

    /// Moves the array as a whole, if it fits so.
    fn shift_in(&self, postings: &mut [&mut Posting]) -> bool {
        let (min, max) =
            math::bounds(postings.iter().flat_map(|posting| corners(posting)).map(|corner| self.local(corner)));
        let fits = (max - min).cmple(self.max - self.min).all();
        let shift = self.rotation.rotate((self.min - min).max(Vec2::ZERO) + (self.max - max).min(Vec2::ZERO));
        if fits {
            postings.iter_mut().for_each(|posting| posting.plan.to += shift);
        }
        fits
    }

    /// Stands them side by side in their own formations, in as many lines as that takes, if they fit so.
    fn stack(&self, postings: &mut [&mut Posting]) -> bool {
        let room = self.max - self.min + GAP_METRES;
        let mut middles = Vec::new();
        let (mut next, mut whole) = (Vec2::ZERO, Vec2::ZERO);
        for size in postings.iter().map(|posting| self.size_of(posting) + GAP_METRES) {
            if next.x > 0.0 && next.x + size.x > room.x {
                next = Vec2::Y * whole.y;
            }
            middles.push(next + (size - GAP_METRES) / 2.0);
            whole = whole.max(next + size);
            next.x += size.x;
        }
        let fits = whole.cmple(room).all();
        if fits {
            let corner = self.corner_for(whole - GAP_METRES);
            postings.iter_mut().zip(middles).for_each(|(posting, middle)| self.post(posting, corner + middle));
        }
        fits
    }

    /// Gives each a band from side to side, in ranks as close as they must be. The nearest goes in first and furthest,
    /// so none has to pass another. Any who find no room overflow through the gate, which is at the back of the frame.
    fn fill(&self, postings: &mut [&mut Posting]) {
        let room = self.max - self.min;
        let gate = self.rotation.rotate(Vec2::new(self.min.x.midpoint(self.max.x), self.max.y));
        let rank = |posting: &Posting| {
            let from = self.local(posting.party.centre);
            if from.clamp(self.min, self.max) == from {
                from.y - self.max.y
            } else {
                posting.party.centre.distance(gate)
            }
        };
        postings.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        let files = |posting: &Posting, radii: f32| (room.x / (radii * posting.party.army.radius)).max(1.0) as usize;
        let depth = |posting: &Posting, radii: f32| match posting.party.drill.is_joint() {
            true => self.size_of(posting).y,
            false => {
                posting.party.units.len().div_ceil(files(posting, radii)) as f32 * radii * posting.party.army.radius
            }
        };
        let whole = |radii: f32| postings.iter().map(|posting| depth(posting, radii)).sum::<f32>();
        let mut closer = std::iter::successors(Some(USUAL_RADII), |radii| Some(radii * CLOSING_SHARE));
        let radii = closer.find(|&radii| whole(radii) <= room.y || radii <= CLOSEST_RADII).unwrap_or(CLOSEST_RADII);
        let mut next = Vec2::new(self.min.x + room.x / 2.0, self.corner_for(Vec2::splat(whole(radii))).y);
        for posting in postings {
            let depth = depth(posting, radii);
            if !posting.party.drill.is_joint() {
                let plan = posting.plan.clone().spacing(radii * posting.party.army.radius);
                posting.plan = plan.formation(Formation::Ranks(files(posting, radii) as u32));
                posting.size = Vec2::new(room.x, depth);
                posting.note = Some("Closed up to fit between the walls.");
            }
            self.post(posting, next + Vec2::Y * depth / 2.0);
            next.y += depth;
        }
    }
}
