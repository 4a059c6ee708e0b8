//! Fills a line: each party takes a stretch of it, in as many ranks as it needs.

use glam::Vec2;

use super::array::{GAP_METRES, Posting};
use super::party::Party;
use crate::engine::state::{Drill, Move};
use crate::formation::{Formation, Shape};
use crate::math;

/// A stretch is straight if it strays from its chord by less than this share of its length.
const STRAIGHT_SHARE: f32 = 0.06;

/// They face to the left of the way that it was drawn.
pub(super) fn fill_line(mut parties: Vec<Party>, line: &[Vec2]) -> Vec<Posting> {
    if parties.is_empty() {
        return Vec::new();
    }
    let along = line[line.len() - 1] - line[0];
    parties.sort_by(|a, b| a.centre.dot(along).total_cmp(&b.centre.dot(along)));
    let length = math::length_through(line.iter().copied());
    let gap = (GAP_METRES + parties.iter().map(spacing).fold(0.0, f32::max)).min(length / parties.len() as f32);
    // Stretches in proportion to the ground that each party covers make them all equally deep.
    let area = |party: &Party| party.units.len() as f32 * spacing(party) * spacing(party);
    let metres_per_area = (length + gap - gap * parties.len() as f32) / parties.iter().map(area).sum::<f32>();
    let mut start = 0.0;
    let post = |party: Party| {
        let end = start + area(&party) * metres_per_area;
        let posting = fill_stretch(party, &stretch(line, start, end));
        start = end + gap;
        posting
    };
    parties.into_iter().map(post).collect()
}

fn spacing(party: &Party) -> f32 {
    Move { spacing: party.drill.spacing, ..Move::to(Vec2::ZERO) }.spacing_for(party.army.radius)
}

/// The part of a line between two distances along it.
fn stretch(line: &[Vec2], start: f32, end: f32) -> Vec<Vec2> {
    let mut points = Vec::new();
    let mut walked = 0.0;
    for leg in line.windows(2) {
        let length = leg[0].distance(leg[1]);
        if walked + length >= start && walked <= end {
            points.extend([start, end].map(|metres| leg[0].move_towards(leg[1], (metres - walked).max(0.0))));
        }
        walked += length;
    }
    points.dedup();
    if points.is_empty() { vec![line[line.len() - 1]] } else { points }
}

fn fill_stretch(mut party: Party, points: &[Vec2]) -> Posting {
    let [first, last] = [points[0], points[points.len() - 1]];
    let facing = (first - last).perp().normalize_or(party.facing);
    let length = first.distance(last);
    let is_straight = points.iter().all(|point| (*point - first).dot(facing).abs() <= STRAIGHT_SHARE * length);
    let files = (length / spacing(&party)).round() as usize + 1;
    if is_straight && files <= party.units.len() {
        let depth = (party.units.len().div_ceil(files) - 1) as f32 * spacing(&party);
        party.drill = Drill { width: Some(files as u32), spacing: party.drill.spacing, ..Drill::of(Shape::Line) };
        return Posting::new(party, first.midpoint(last) - facing * depth / 2.0, Some(facing), facing, 0.0);
    }
    let centre = math::centroid(points.iter().copied());
    let upright = math::rotation_between(facing, Vec2::NEG_Y);
    let curve = Formation::Curve(points.iter().map(|&point| upright.rotate(point - centre)).collect());
    let plan = party.drill.plan(centre, 0.0).formation(curve).facing(math::direction_to_bearing(facing));
    Posting { party, plan, facing, size: Vec2::new(length, 0.0), note: None }
}
