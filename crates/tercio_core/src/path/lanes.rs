//! A route as wide as a formation: it swings out round corners, narrows for a gate and opens again.
//!
//! A point on it has *march coordinates*: `x` metres along the route and `y` metres right of the formation's middle,
//! measured as if it were never narrowed.

use std::ops::Range;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::CongestionCosts;
use crate::map::{Footprint, Grid, NavGrid, Width, scale_for};

/// Metres that an edge of the lanes may close in for each metre along them.
const FUNNEL_SLOPE: f32 = 0.7;
/// A formation sees this many metres beyond where it would have to begin to close in.
const NOTICE_METRES: f32 = 60.0;
const WALL_GAP: f32 = 0.3;
/// Walls that are less than this many metres apart make a gap, even for a narrow formation.
const GAP_METRES: f32 = 14.0;
const MEDIAN_GAP: f32 = 0.2;
/// A street is searched for oncoming roads at points this many metres apart.
const STREET_STEP: f32 = 4.0;
/// Each half of a formation's width is searched for standing crowds at up to so many points, at least so many metres
/// apart.
const CROWD_SAMPLES: f32 = 8.0;
const LEAST_CROWD_STEP: f32 = 2.0;
/// A formation marches over a crowd that is narrower than this share of half its width, instead of swerving.
const LARGE_CROWD_SHARE: f32 = 0.25;
/// The share of its width that a formation keeps while it files through a standing crowd.
const FILE_SHARE: f32 = 0.15;
/// A formation keeps off ground that takes this many times as long as its road, if it keeps the share of its width.
const SLOWER: f32 = 1.3;
const LEAST_WIDTH_SHARE: f32 = 0.3;
/// It keeps off ground that takes this many times as long, however narrow its road is.
const FAR_SLOWER: f32 = 2.5;

/// A span across the route, in metres right of its centre line.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Span {
    left: f32,
    right: f32,
}

/// The part of an `open` span at a point that a formation should keep to, for the ground's sake.
fn good_ground(map: &NavGrid, point: Vec2, ahead: Vec2, open: Span, half_width: f32) -> Span {
    if map.paces().is_none() {
        return open;
    }
    let within = |factor: f32| {
        let least_share = map.share_at(point) / factor;
        let reach = |side: f32, open: f32| {
            let is_slow = |&metres: &u32| map.share_at(point + ahead.perp() * side * metres as f32) < least_share;
            (1..=open as u32).find(is_slow).map_or(open, |metres| metres as f32 - 1.0)
        };
        Span { left: -reach(-1.0, -open.left), right: reach(1.0, open.right) }
    };
    let quick = within(SLOWER);
    if quick.right - quick.left >= LEAST_WIDTH_SHARE * 2.0 * half_width { quick } else { within(FAR_SLOWER) }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Section {
    point: Vec2,
    ahead: Vec2,
    /// Where a unit's centre can be.
    free: Span,
    /// Where the formation marches.
    band: Span,
    crowded: bool,
    two_way: bool,
    /// It is in a chokepoint, where columns take turns instead of sides.
    narrow: bool,
    /// The metres that walls alone leave for its centres.
    room: f32,
    /// They are close on both sides, or leave it less than its own width.
    gap: bool,
}

impl Section {
    fn is_walled(&self, half_width: f32) -> bool {
        self.free.right - self.free.left < 2.0 * half_width
    }

    /// The free span, less the ground of any crowd that is in the formation's way and too large to march over.
    fn clear_of(&self, crowded: impl Fn(Vec2) -> bool, half_width: f32) -> Span {
        let step = (half_width / CROWD_SAMPLES).max(LEAST_CROWD_STEP);
        let reach = |side: f32, free: f32| {
            let is_crowded = |metres: f32| crowded(self.point + self.ahead.perp() * side * metres);
            let is_large = |&metres: &f32| is_crowded(metres) && is_crowded(metres + LARGE_CROWD_SHARE * half_width);
            let in_the_way = (half_width - LEAST_CROWD_STEP).max(step).min(free);
            let mut samples = (1..=(in_the_way / step) as u32).map(|sample| sample as f32 * step);
            samples.find(is_large).map_or(free, |metres| metres - step)
        };
        Span { left: -reach(-1.0, -self.free.left), right: reach(1.0, self.free.right) }
    }

    /// Where another road would be in this one's way: on its centre line, or anywhere between walls that it fills.
    fn street(&self, half_width: f32) -> impl Iterator<Item = Vec2> {
        let Span { left, right } = if self.is_walled(half_width) { self.free } else { Span::default() };
        let steps = (left / STREET_STEP) as i32..=(right / STREET_STEP) as i32;
        steps.map(|step| self.point + self.ahead.perp() * (step as f32 * STREET_STEP))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Lanes {
    /// About one a metre.
    sections: Vec<Section>,
    step: f32,
    half_width: f32,
    radius: f32,
}

impl Lanes {
    /// Lays lanes along at least two corners, for a formation that reaches `half_width` to each side.
    pub fn new(map: &NavGrid, corners: &[Vec2], half_width: f32, radius: f32) -> Self {
        let grid = map.grid();
        let length: f32 = corners.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
        let step = length / length.ceil().max(1.0);
        let mut points = Vec::new();
        let mut next = 0.0;
        for leg in corners.windows(2) {
            let (direction, leg_length) = (leg[1] - leg[0]).normalize_and_length();
            while next < leg_length && (points.len() as f32) < length.ceil() {
                points.push(leg[0] + direction * next);
                next += step;
            }
            next -= leg_length;
        }
        points.extend(corners.last());
        let window = (half_width / 2.0).clamp(2.0, 8.0) as usize;
        let reach = 2.0 * half_width + 3.0 * radius + 1.0;
        let section = |(i, &point): (usize, &Vec2)| {
            let chord = points[(i + window).min(points.len() - 1)] - points[i.saturating_sub(window)];
            let ahead = chord.normalize_or(Vec2::X);
            let free =
                |side: Vec2| (grid.sweep(point, side, reach, Footprint::sight_radius(radius)) - WALL_GAP).max(0.0);
            let open = Span { left: -free(-ahead.perp()), right: free(ahead.perp()) };
            let free = good_ground(map, point, ahead, open, half_width);
            let room = open.right - open.left;
            let gap = room < 2.0 * half_width
                || open.right.max(-open.left) < reach - 2.0 * WALL_GAP && room < GAP_METRES * scale_for(radius);
            let narrow = grid.is_narrow(point.as_ivec2(), Width::for_radius(radius));
            Section { point, ahead, free, band: free, crowded: false, two_way: false, narrow, room, gap }
        };
        let sections = points.iter().enumerate().map(section).collect();
        let mut lanes = Self { sections, step, half_width: half_width.max(0.01), radius };
        lanes.fit_bands();
        lanes
    }

    /// Fits the formation into the free width, or into its right half wherever `oncoming(point, ahead)` holds.
    /// Where a point is `crowded` it closes to a file, which bystanders can step aside from. It keeps clear of a
    /// crowd beside its road. It looks only at the stretch that it `covers`, and far enough round that to swerve in time.
    pub fn share(&mut self, covers: Range<f32>, oncoming: impl Fn(Vec2, Vec2) -> bool, crowded: impl Fn(Vec2) -> bool) {
        let notice = NOTICE_METRES * scale_for(self.radius) + 2.0 * self.half_width / FUNNEL_SLOPE;
        let near = self.index(covers.start - notice)..=self.index(covers.end + notice);
        for section in &mut self.sections {
            *section = Section { band: section.free, crowded: false, two_way: false, ..*section };
        }
        for section in &mut self.sections[near] {
            section.crowded = crowded(section.point);
            section.two_way =
                !section.narrow && section.street(self.half_width).any(|point| oncoming(point, section.ahead));
            let Span { left, right } = section.free;
            section.band = if section.two_way {
                Span { left: right.min((left + right) / 2.0 + self.radius + MEDIAN_GAP), right }
            } else if section.crowded {
                let file = FILE_SHARE * self.half_width;
                Span { left: left.max(-file), right: right.min(file) }
            } else {
                section.clear_of(&crowded, self.half_width)
            };
        }
        self.fit_bands();
    }

    /// Tapers the bands into each other, and narrows each to the formation's width, as near the centre line as it can.
    fn fit_bands(&mut self) {
        let slope = FUNNEL_SLOPE * self.step;
        let count = self.sections.len();
        for (from, to) in (1..count).map(|i| (i - 1, i)).chain((1..count).rev().map(|i| (i, i - 1))) {
            let before = self.sections[from].band;
            let band = &mut self.sections[to].band;
            *band = Span { left: band.left.max(before.left - slope), right: band.right.min(before.right + slope) };
        }
        for Section { band, free, .. } in &mut self.sections {
            let left = band.left.min(band.right).max(free.left);
            let width = (band.right - left).clamp(0.0, 2.0 * self.half_width);
            let left = (-width / 2.0).min(band.right - width).max(left);
            *band = Span { left, right: left + width };
        }
    }

    #[inline]
    pub fn length(&self) -> f32 {
        (self.sections.len() - 1) as f32 * self.step
    }

    /// The march coordinates of a position that was last `along` metres down the route.
    pub fn locate(&self, position: Vec2, along: f32) -> Vec2 {
        let past = |i: usize| (position - self.sections[i].point).dot(self.sections[i].ahead);
        let mut i = self.index(along);
        while i > 0 && past(i) < 0.0 {
            i -= 1;
        }
        while i + 1 < self.sections.len() && past(i + 1) >= 0.0 {
            i += 1;
        }
        let Section { point, ahead, band, .. } = self.sections[i];
        let between = i + 1 < self.sections.len() && past(i) > 0.0;
        let beyond = if between { self.step * past(i) / (past(i) - past(i + 1)) } else { past(i) };
        let aside = (position - point).dot(ahead.perp()) - (band.left + band.right) / 2.0;
        Vec2::new(i as f32 * self.step + beyond, aside * (2.0 * self.half_width + 1.0) / (band.right - band.left + 1.0))
    }

    /// The position at some march coordinates. The route runs straight on past its ends.
    pub fn point(&self, march: Vec2) -> Vec2 {
        let i = self.index(march.x);
        let share = (0.5 + march.y / (2.0 * self.half_width)).clamp(0.0, 1.0);
        let across = |s: &Section| s.point + s.ahead.perp() * (s.band.left + (s.band.right - s.band.left) * share);
        let here = &self.sections[i];
        let beyond = march.x - i as f32 * self.step;
        match self.sections.get(i + 1) {
            Some(next) if beyond > 0.0 => across(here).lerp(across(next), beyond / self.step),
            _ => across(here) + here.ahead * beyond,
        }
    }

    /// Points from the left edge of the band to the right, at most `step` metres apart.
    pub fn across(&self, along: f32, step: f32) -> impl Iterator<Item = Vec2> + use<> {
        let Section { point, ahead, band, .. } = self.sections[self.index(along)];
        let width = band.right - band.left;
        let steps = (width / step).ceil().max(1.0);
        (0..=steps as u32).map(move |i| point + ahead.perp() * (band.left + width * i as f32 / steps))
    }

    #[inline]
    pub fn centre(&self, along: f32) -> Vec2 {
        self.sections[self.index(along)].point
    }

    /// Whether the formation has to close its files here.
    #[inline]
    pub fn is_narrowed(&self, along: f32) -> bool {
        let band = self.sections[self.index(along)].band;
        band.right - band.left < 1.6 * self.half_width - 0.1
    }

    /// Whether it goes between walls here, as on a bridge or in a gate.
    #[inline]
    pub fn is_gap(&self, along: f32) -> bool {
        self.sections[self.index(along)].gap
    }

    /// Whether walls or slow ground leave the formation less than its own width here.
    pub fn is_walled(&self, along: f32) -> bool {
        self.sections[self.index(along)].is_walled(self.half_width)
    }

    /// Whether these march coordinates are on the side that an oncoming column uses.
    pub fn is_wrong_side(&self, march: Vec2) -> bool {
        self.sections[self.index(march.x)].two_way && march.y < -self.half_width - 0.5
    }

    pub fn is_crowded(&self, along: f32) -> bool {
        self.sections[self.index(along)].crowded
    }

    /// The point and the way ahead where walls leave the formation least room, and the metres that its centres have there.
    pub fn narrowest(&self) -> (Vec2, Vec2, f32) {
        let least = self.sections.iter().fold(&self.sections[0], |a, b| if b.room < a.room { b } else { a });
        (least.point, least.ahead, least.room)
    }

    /// The centre line from `along` on: how far along each point is, the point, and the way ahead.
    pub fn from(&self, along: f32) -> impl Iterator<Item = (f32, Vec2, Vec2)> {
        self.sections
            .iter()
            .enumerate()
            .skip(self.index(along))
            .map(|(i, section)| (i as f32 * self.step, section.point, section.ahead))
    }

    /// Whether no wall has risen on the route from `along` on.
    pub fn is_open(&self, grid: &Grid, along: f32) -> bool {
        let radius = Footprint::sight_radius(self.radius);
        self.from(along).all(|(_, point, _)| grid.wall_distance(point, radius) >= radius)
    }

    /// The metres of plain ground that take as long as it does from `along` on, with congestion.
    pub fn cost(&self, map: &NavGrid, congestion: &CongestionCosts, along: f32) -> f32 {
        let rest = self.sections[self.index(along)..].windows(2);
        rest.map(|pair| map.travel(pair[0].point, pair[1].point) + congestion.along(pair[0].point, pair[1].point)).sum()
    }

    #[inline]
    fn index(&self, along: f32) -> usize {
        ((along / self.step) as usize).min(self.sections.len() - 1)
    }
}
