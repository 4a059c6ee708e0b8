//! The built-in shapes.

use std::f32::consts::{PI, TAU};

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::map::Level;
use crate::math;

/// A line is about this many times as wide as it is deep, and a column the other way round.
const LINE_ASPECT: f32 = 25.0;
const COLUMN_ASPECT: f32 = 7.0;
/// A ring's hole as a share of its outer radius.
const RING_HOLE: f32 = 0.7;
/// The share of a tercio that stands in its sleeves, unless ranks decide.
const SLEEVE_SHARE: f32 = 0.4;

/// A built-in formation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// ⌈√n⌉ places to a rank, with a short last rank centred.
    Square,
    /// A few wide ranks.
    Line,
    /// A few long files.
    Column,
    /// A triangle, point first.
    Wedge,
    /// A filled disc.
    Circle,
    /// A hollow disc.
    Ring,
    /// A block with a sleeve at each corner. In an order, the lowest rank makes the block and the others the sleeves.
    Tercio,
}

impl Shape {
    /// Every shape.
    pub const ALL: &[Self] =
        &[Self::Square, Self::Line, Self::Column, Self::Wedge, Self::Circle, Self::Ring, Self::Tercio];

    /// Its name in scenarios and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Square => "square",
            Self::Line => "line",
            Self::Column => "column",
            Self::Wedge => "wedge",
            Self::Circle => "circle",
            Self::Ring => "ring",
            Self::Tercio => "tercio",
        }
    }

    /// The shape with a name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|shape| shape.name().eq_ignore_ascii_case(name.trim()))
    }

    /// The places in a full rank, for the shapes whose ranks are alike.
    pub fn rank_width(self, count: usize) -> Option<usize> {
        let short_side = |aspect: f32| (count as f32 / aspect).sqrt().round().max(1.0) as usize;
        match self {
            Self::Square => Some(count.saturating_sub(1).isqrt() + 1),
            Self::Line => Some(count.div_ceil(short_side(LINE_ASPECT))),
            Self::Column => Some(short_side(COLUMN_ASPECT)),
            Self::Wedge | Self::Circle | Self::Ring | Self::Tercio => None,
        }
    }

    pub(super) fn places(self, count: usize, spacing: f32) -> Vec<Vec2> {
        match self {
            Self::Square | Self::Line | Self::Column => ranks(count, self.rank_width(count).unwrap_or(1), spacing),
            Self::Wedge => centred_ranks(count, |rank| 2 * rank + 1, spacing),
            Self::Tercio => tercio(count, count - (SLEEVE_SHARE * count as f32 / 4.0) as usize * 4, spacing),
            Self::Circle => {
                // The middle can hold one to five. Whichever leaves the fewest places empty looks roundest.
                let room = |inner: &f32| ring_capacities(count, *inner).iter().sum::<usize>();
                rings(count, [0.0, 0.5, 0.578, 0.708, 0.851].into_iter().min_by_key(room).unwrap_or(0.0), spacing)
            }
            Self::Ring => {
                let outer = (count as f32 / (PI * (1.0 - RING_HOLE * RING_HOLE))).sqrt();
                let depth = (outer * (1.0 - RING_HOLE)).round().max(1.0);
                // The least inner radius at which that many rings hold everyone.
                let mut inner = (count as f32 / (TAU * depth) - (depth - 1.0) / 2.0).max(0.5);
                while (0..depth as usize).map(|ring| ring_capacity(inner + ring as f32)).sum::<usize>() < count {
                    inner += 0.02;
                }
                rings(count, inner, spacing)
            }
        }
    }
}

/// The places of the block, and then those of the sleeves. Each sleeve stands beside a corner, half of it in front.
pub(crate) fn tercio(count: usize, in_block: usize, spacing: f32) -> Vec<Vec2> {
    let mut places = Shape::Square.places(in_block, spacing);
    let corner = math::bounds(places.iter().copied().chain([Vec2::ZERO])).1;
    for (index, side) in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(Vec2::from).into_iter().enumerate() {
        let sleeve = Shape::Square.places((count - in_block + 3 - index) / 4, spacing);
        let half = math::bounds(sleeve.iter().copied().chain([Vec2::ZERO])).1;
        let centre = side * Vec2::new(corner.x + half.x + spacing, corner.y.max(half.y + spacing / 2.0));
        places.extend(sleeve.into_iter().map(|place| centre + place));
    }
    places
}

/// Two squares that stand level with the middle of some places, beyond their left and right ends.
pub(crate) fn wings(beside: &[Vec2], count: usize, spacing: f32) -> Vec<Vec2> {
    let end = math::bounds(beside.iter().map(|place| place.abs()).chain([Vec2::ZERO])).1.x;
    let wing = |(side, count): (f32, usize)| {
        let places = Shape::Square.places(count, spacing);
        let half = math::bounds(places.iter().copied().chain([Vec2::ZERO])).1.x;
        places.into_iter().map(move |place| place + Vec2::X * side * (end + half + spacing))
    };
    [(-1.0, count.div_ceil(2)), (1.0, count / 2)].into_iter().flat_map(wing).collect()
}

pub(super) fn ranks(count: usize, width: usize, spacing: f32) -> Vec<Vec2> {
    centred_ranks(count, |_| width.max(1), spacing)
}

fn centred_ranks(count: usize, width_of_rank: impl Fn(usize) -> usize, spacing: f32) -> Vec<Vec2> {
    let mut places = Vec::with_capacity(count);
    let mut rank = 0;
    while places.len() < count {
        let width = width_of_rank(rank).min(count - places.len());
        places.extend((0..width).map(|file| Vec2::new(file as f32 - (width - 1) as f32 / 2.0, rank as f32)));
        rank += 1;
    }
    let middle = Vec2::Y * (rank as f32 - 1.0) / 2.0;
    places.into_iter().map(|place| (place - middle) * spacing).collect()
}

/// How many places fit on a circle with chords of at least 1.
fn ring_capacity(radius: f32) -> usize {
    if radius < 0.5 { 1 } else { (PI / libm::asinf(0.5 / radius) + 1e-4) as usize }
}

/// The capacities of as many rings, from `inner` outwards, as `count` needs.
fn ring_capacities(count: usize, inner: f32) -> Vec<usize> {
    let mut capacities = Vec::new();
    let mut room = 0;
    while room < count {
        capacities.push(ring_capacity(inner + capacities.len() as f32));
        room += capacities[capacities.len() - 1];
    }
    capacities
}

/// Rings one spacing apart from `inner` outwards, all about equally full.
fn rings(count: usize, inner: f32, spacing: f32) -> Vec<Vec2> {
    let capacities = ring_capacities(count, inner);
    let mut room: usize = capacities.iter().sum();
    let mut places = Vec::with_capacity(count);
    for (ring, capacity) in capacities.into_iter().enumerate() {
        let here = ((count - places.len()) * capacity).div_ceil(room);
        room -= capacity;
        let front = Vec2::NEG_Y * (inner + ring as f32) * spacing;
        places.extend((0..here).map(|i| math::rotation(TAU * i as f32 / here as f32).rotate(front)));
    }
    places
}

/// Places along a line, with further ranks on alternate sides of it. Those that a bend would crowd are left out.
pub(super) fn along_curve(points: &[Vec2], count: usize, spacing: f32) -> Vec<Vec2> {
    let mut ends = vec![0.0];
    for (i, leg) in points.windows(2).enumerate() {
        ends.push(ends[i] + leg[0].distance(leg[1]));
    }
    let length = ends[ends.len() - 1];
    if length < spacing {
        return Shape::Square.places(count, spacing);
    }
    let at = |along: f32| {
        let leg = ends.partition_point(|&end| end <= along).clamp(1, points.len() - 1) - 1;
        points[leg].move_towards(points[leg + 1], (along - ends[leg]).max(0.0))
    };
    let files = count.div_ceil(count.div_ceil((length / (spacing * 1.02)) as usize + 1));
    let mut places = Vec::with_capacity(count);
    let mut taken = super::Claims::new(count);
    for rank in 0.. {
        let aside = spacing * 1.02 * ((rank + 1) / 2) as f32 * if rank % 2 == 0 { -1.0 } else { 1.0 };
        for file in 0..files {
            let along = if files == 1 { length / 2.0 } else { length * file as f32 / (files - 1) as f32 };
            let tangent = (at(along + 2.0 * spacing) - at(along - 2.0 * spacing)).normalize_or(Vec2::X);
            let place = at(along) + tangent.perp() * aside;
            if taken.is_free(place / spacing, 0.5, Level::Ground) {
                taken.claim(place / spacing, 0.5, Level::Ground);
                places.push(place);
            }
            if places.len() == count {
                return places;
            }
        }
    }
    places
}
