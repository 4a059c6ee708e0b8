//! Places for an army of several ranks, sizes and regiments.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::{Claims, Formation, Places};
use crate::map::{CellRect, Level};

/// Places whose depths round to the same multiple of this many metres stand abreast.
const ABREAST: f32 = 0.01;
/// A shape that turns out too small for its units is drawn again with this many times the places, up to so often.
const GROWTH: f32 = 1.06;
const MAX_DRAWINGS: usize = 24;
/// No shape is drawn with more places than this.
const MAX_PLACES: usize = 4_000_000;

/// The indices of some places from the front to the back, and in each rank from the middle outwards.
pub(crate) fn front_to_back(points: &[Vec2]) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..points.len()).collect();
    indices.sort_by_key(|&index| ((points[index].y / ABREAST).round() as i32, points[index].x.abs().to_bits()));
    indices
}

/// A place for each of some radii in turn, from the front to the back. The smallest stand `spacing` metres apart, and
/// the others as much further as they are larger. `None` if the formation cannot grow to hold them.
pub(crate) fn pack(formation: &Formation, radii: &[f32], spacing: f32) -> Option<Places> {
    let least = radii.iter().copied().fold(f32::MAX, f32::min);
    let rooms: Vec<f32> = radii.iter().map(|radius| radius / least * spacing / 2.0).collect();
    let needed: f64 = radii.iter().map(|radius| f64::from((radius / least).powi(2))).sum();
    let counts = std::iter::successors(Some(needed as usize), |&count| Some((count as f32 * GROWTH) as usize + 1));
    let counts = counts.take(MAX_DRAWINGS).take_while(|&count| count <= MAX_PLACES);
    counts.map(|count| formation.places(count, spacing)).find_map(|lattice| pick(&lattice, &rooms))
}

/// Gives each room the next place of a lattice where it is clear of those before it.
fn pick(lattice: &Places, rooms: &[f32]) -> Option<Places> {
    let mut claims = Claims::new(rooms.len());
    let mut candidates = front_to_back(&lattice.points).into_iter();
    let mut picked = Places::default();
    for &room in rooms {
        let index = candidates.find(|&index| claims.is_free(lattice.points[index], room, Level::Ground))?;
        claims.claim(lattice.points[index], room, Level::Ground);
        picked.points.push(lattice.points[index]);
        picked.colors.extend(lattice.colors.get(index));
    }
    Some(picked)
}

/// A number for each point that it shares with those that it stands together with. Points less than `gap` metres apart
/// always do.
pub(crate) fn clusters(points: &[Vec2], gap: f32) -> Vec<u32> {
    let square = |point: &Vec2| (*point / gap).floor().as_ivec2();
    let mut cluster_of: FxHashMap<IVec2, Option<u32>> = points.iter().map(|point| (square(point), None)).collect();
    let mut open = Vec::new();
    for (number, point) in (0..).zip(points) {
        open.push(square(point));
        while let Some(at) = open.pop() {
            if let Some(cluster @ None) = cluster_of.get_mut(&at) {
                *cluster = Some(number);
                open.extend(CellRect::of_cell(at).grown(1).cells());
            }
        }
    }
    points.iter().filter_map(|point| cluster_of[&square(point)]).collect()
}
