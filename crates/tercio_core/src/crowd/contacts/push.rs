//! Pushes two overlapping discs apart, one pair at a time or a vector of pairs at once.

use fearless_simd::{dispatch, prelude::*};
use glam::Vec2;

use crate::crowd::lanes::simd::{SimdLevel, Vec2s, greater};
use crate::crowd::lanes::transpose::{gather, store_by_lane};
use crate::crowd::layout::records::Disc;
use crate::crowd::layout::rows::BLOCK;

/// Keeps the push finite between two discs that have no mobility.
const LEAST_DIVISOR: f32 = 1e-12;

#[inline]
pub(in crate::crowd) fn centre(&[x, y, ..]: &Disc) -> Vec2 {
    Vec2::new(x, y)
}

#[inline]
pub(in crate::crowd) fn move_to(disc: &mut Disc, centre: Vec2) {
    centre.write_to_slice(disc);
}

/// Two discs that may overlap.
#[derive(Debug, Clone, Copy)]
pub(in crate::crowd) struct Pair {
    pub discs: [u32; 2],
    /// Between enemies: whether each is moved, in place of their mobilities.
    pub moved: Option<[bool; 2]>,
}

/// A list of pairs in *levels*, within which no disc comes twice.
///
/// Each disc still meets its pairs in the order of the list, so the result is that of taking them one by one.
#[derive(Debug, Default)]
pub(in crate::crowd) struct Schedule {
    pairs: Vec<[u32; 2]>,
    /// Where each level ends in `pairs`.
    ends: Vec<u32>,
    /// For each disc, how many levels it takes part in or has to wait for.
    depths: Vec<u32>,
    /// The level of each pair of the list.
    levels: Vec<u32>,
}

impl Schedule {
    /// Takes a list of pairs among so many discs.
    pub fn plan(&mut self, list: &[[u32; 2]], discs: usize) {
        self.ends.clear();
        self.depths.clear();
        self.depths.resize(if list.is_empty() { 0 } else { discs }, 0);
        self.levels.clear();
        for pair in list {
            let [first, second] = pair.map(|disc| disc as usize);
            let level = self.depths[first].max(self.depths[second]);
            self.depths[first] = level + 1;
            self.depths[second] = level + 1;
            if level as usize == self.ends.len() {
                self.ends.push(0);
            }
            self.ends[level as usize] += 1;
            self.levels.push(level);
        }
        // A counting sort: each level's count becomes its start, and is then counted up to its end.
        self.ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        self.pairs.resize(list.len(), [0; 2]);
        for (&pair, &level) in list.iter().zip(&self.levels) {
            let end = &mut self.ends[level as usize];
            self.pairs[*end as usize] = pair;
            *end += 1;
        }
    }

    /// Pushes each pair apart once, and returns the deepest overlap.
    pub fn separate_all(&self, simd: SimdLevel, discs: &mut [Disc]) -> f32 {
        dispatch!(simd.level, simd => self.separate_levels(simd, discs))
    }

    #[inline(always)]
    fn separate_levels<S: Simd>(&self, simd: S, discs: &mut [Disc]) -> f32 {
        let mut deepest_in_lanes = S::f32s::splat(simd, 0.0);
        let mut deepest = 0.0;
        let mut start = 0;
        for &end in &self.ends {
            for pairs in self.pairs[start..end as usize].chunks(S::f32s::LEN) {
                if let Some(depths) = separate_lanes(simd, discs, pairs) {
                    deepest_in_lanes = greater::<S>(depths, deepest_in_lanes);
                    continue;
                }
                for &pair in pairs {
                    let depth = separate(discs, Pair { discs: pair, moved: None });
                    deepest = if depth > deepest { depth } else { deepest };
                }
            }
            start = end as usize;
        }
        deepest_in_lanes.reduce_max().max(deepest)
    }
}

/// [`separate`] for a pair in each lane. It does nothing if there are too few, or if two discs have one centre.
#[inline(always)]
fn separate_lanes<S: Simd>(simd: S, discs: &mut [Disc], pairs: &[[u32; 2]]) -> Option<S::f32s> {
    let pairs = pairs.get(..S::f32s::LEN)?;
    let mut records = [[0.0; 8]; BLOCK];
    for (record, &[first, second]) in records.iter_mut().zip(pairs) {
        record[..4].copy_from_slice(&discs[first as usize]);
        record[4..].copy_from_slice(&discs[second as usize]);
    }
    let [x, y, radius, mobility, other_x, other_y, other_radius, other_mobility] = gather(simd, |lane| &records[lane]);
    let offset = Vec2s::<S> { x: other_x - x, y: other_y - y };
    if (offset.x.simd_eq(0.0) & offset.y.simd_eq(0.0)).any_true() {
        return None;
    }
    let distance = offset.dot(offset).sqrt();
    let depth = greater::<S>(radius + other_radius - distance, S::f32s::splat(simd, 0.0));
    let push = offset * (depth / (distance * (mobility + other_mobility) + LEAST_DIVISOR));
    let own = Vec2s { x, y } - push * mobility;
    let other = Vec2s { x: other_x, y: other_y } + push * other_mobility;
    let mut centres = [[0.0; 4]; BLOCK];
    store_by_lane::<S>([own.x, own.y, other.x, other.y], &mut centres);
    for (centres, &[first, second]) in centres.iter().zip(pairs) {
        discs[first as usize][..2].copy_from_slice(&centres[..2]);
        discs[second as usize][..2].copy_from_slice(&centres[2..]);
    }
    Some(depth)
}

/// Pushes two discs apart by their mobilities, and returns how deep they overlapped.
#[inline(always)]
pub(in crate::crowd) fn separate(discs: &mut [Disc], Pair { discs: [first, second], moved }: Pair) -> f32 {
    let a @ [.., radius, mobility] = discs[first as usize];
    let b @ [.., other_radius, other_mobility] = discs[second as usize];
    let [mobility, other_mobility] = moved.map_or([mobility, other_mobility], |moved| moved.map(f32::from));
    let mut offset = centre(&b) - centre(&a);
    if offset == Vec2::ZERO {
        offset = crate::math::rotation((first + 7 * second) as f32) * 1e-3;
    }
    let distance = offset.length();
    let depth = radius + other_radius - distance;
    let depth = if depth > 0.0 { depth } else { 0.0 };
    let push = offset * (depth / (distance * (mobility + other_mobility) + LEAST_DIVISOR));
    move_to(&mut discs[first as usize], centre(&a) - push * mobility);
    move_to(&mut discs[second as usize], centre(&b) + push * other_mobility);
    depth
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_schedule_moves_discs_exactly_as_its_list_does() {
        const SIDE: u32 = 40;
        let disc = |index: u32| {
            let jitter = |which: u64| 0.3 * crate::math::chance(&[index.into(), which]);
            [(index % SIDE) as f32 * 0.7 + jitter(0), (index / SIDE) as f32 * 0.7 + jitter(1), 0.4, jitter(2)]
        };
        let mut discs: Vec<Disc> = (0..SIDE * SIDE).map(disc).collect();
        // These two have one centre, and come in the first level, which fills whole vectors.
        discs[4] = discs[5];
        let across = |first: u32| (first..SIDE * SIDE - 1).step_by(2).map(|index| [index, index + 1]);
        let down = (SIDE..SIDE * SIDE).map(|index| [index, index - SIDE]);
        let list: Vec<[u32; 2]> = across(0).chain(down).chain(across(1)).collect();

        let mut expected = discs.clone();
        let depths = list.iter().map(|&pair| separate(&mut expected, Pair { discs: pair, moved: None }));
        let deepest = depths.fold(0.0, f32::max);
        let mut schedule = Schedule::default();
        schedule.plan(&list, discs.len());
        for level in SimdLevel::available() {
            let mut moved = discs.clone();
            assert_eq!(schedule.separate_all(level, &mut moved), deepest, "{}", level.name());
            assert!(moved == expected && moved != discs, "{}", level.name());
        }
    }
}
