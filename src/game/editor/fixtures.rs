//! The commands that put gates, ladders and bridges on the map, and take them off. All is in cells.

use bevy::prelude::*;

use super::recruits::model_for;
use crate::engine::State;
use crate::files::{Error, Result, ensure};
use crate::game::view::links::LONGEST_LADDER;
use crate::map::{CellRect, SIDES, Terrain};
use crate::sim::{Command, Link, UnitQuery};

/// A climber makes this many metres a second, and follows another after so many seconds.
const CLIMBING_SPEED: f32 = 2.0;
const CLIMBER_SECONDS: f32 = 0.7;
/// A ladder's ends lie this many cells clear of what it crosses, and at least so many apart.
const LADDER_CLEARANCE: i32 = 1;
const SHORTEST_LADDER: f32 = 2.0;
/// A click finds a wall or a cliff within this many cells.
const CLICK_CELLS: i32 = 2;
/// A bank is raised to a bridge's deck over this many metres.
const RAMP_RADIUS: f32 = 8.0;

/// A gate in place of the walls under a stroke, or on all of it if there are none.
pub(super) fn gate(state: &State, stroke: &[CellRect], team: u8) -> Result<Vec<Command>> {
    let walls = state.walls();
    let Some(area) = stroke.iter().copied().reduce(CellRect::union) else { return Ok(Vec::new()) };
    let area = area.intersection(state.grid().bounds());
    let is_stroked = |cell| stroke.iter().any(|rect| rect.contains(cell));
    let walled = area.rects_where(|cell| is_stroked(cell) && walls.is_wall(cell));
    let has_footing = footing(state);
    let is_cliff = |cell| !has_footing(cell) && !state.grid().is_solid(cell) && !state.terrain().is_kind(cell, "water");
    let mut near = stroke.iter().flat_map(|rect| rect.grown(CLICK_CELLS).intersection(state.grid().bounds()).cells());
    ensure!(!walled.is_empty() || !near.any(is_cliff), "A gate cannot go through high ground. A ladder can climb it.");
    let free = || area.rects_where(|cell| is_stroked(cell) && !state.grid().is_solid(cell));
    let cells = if walled.is_empty() { free() } else { walled.clone() };
    let gate = (!cells.is_empty()).then(|| Command::Gate { id: walls.next_obstacle(), cells, open_to: vec![team] });
    Ok(gate.into_iter().chain(walled.into_iter().map(Command::Clear)).collect())
}

/// Whether someone on foot can stand on a cell.
fn footing(state: &State) -> impl Fn(IVec2) -> bool {
    let share = state.terrain().shares(state.terrain().class_named("foot").unwrap_or(0));
    move |cell| state.grid().bounds().contains(cell) && !state.grid().is_solid(cell) && share(cell) > 0.0
}

/// The ends of the shortest ladder over the wall or cliff that is nearest to a point.
pub(super) fn ends_at(state: &State, point: Vec2) -> Option<[Vec2; 2]> {
    let has_footing = footing(state);
    let middle = |cell: IVec2| cell.as_vec2() + 0.5;
    let near = CellRect::of_cell(point.as_ivec2()).grown(CLICK_CELLS).intersection(state.grid().bounds());
    let barrier = near.cells().filter(|&cell| !has_footing(cell));
    let start = barrier.min_by(|a, b| middle(*a).distance(point).total_cmp(&middle(*b).distance(point)))?;
    let end = |way: IVec2| {
        let edge = (1..LONGEST_LADDER as i32).map(|step| start + way * step).find(|&cell| has_footing(cell))?;
        let clear = edge + way * LADDER_CLEARANCE;
        Some(middle(if has_footing(clear) { clear } else { edge }))
    };
    let spans = SIDES[..2].iter().filter_map(|&way| Some([end(way)?, end(-way)?]));
    spans.min_by(|a, b| a[0].distance(a[1]).total_cmp(&b[0].distance(b[1])))
}

pub(super) fn ladder(state: &State, ends: Option<[Vec2; 2]>) -> Result<Vec<Command>> {
    let [from, to] = ends.ok_or_else(|| Error::new("There is no wall or cliff here for a ladder to cross."))?;
    let has_footing = footing(state);
    ensure!(has_footing(from.as_ivec2()) && has_footing(to.as_ivec2()), "Both ends of a ladder need open ground.");
    let length = from.distance(to);
    ensure!(
        (SHORTEST_LADDER..=LONGEST_LADDER).contains(&length),
        "A ladder spans from {SHORTEST_LADDER} to {LONGEST_LADDER} m."
    );
    let terrain = state.terrain();
    let rise = (terrain.surface_at(from) - terrain.surface_at(to)).abs();
    let climbs =
        |&class: &u8| model_for(terrain.class(class)).is_none() && terrain.class_named("wheels") != Some(class);
    let classes: Vec<u8> = (0..terrain.classes().len() as u8).filter(climbs).collect();
    let mut names = (1..).map(|number| format!("ladder {number}"));
    let name = names.find(|name| state.links().all(|link| link.name != *name)).unwrap_or_default();
    let link = Link::new(from, to, (length + rise) / CLIMBING_SPEED).every(CLIMBER_SECONDS);
    Ok(vec![Command::Link(link.named(name).for_classes(classes))])
}

/// A bridge on a stroke, with a ramp at each end that is on a bank below its deck.
pub(super) fn bridge(terrain: &Terrain, stroke: &[CellRect], ends: [Vec2; 2]) -> Result<Vec<Command>> {
    let is_wet = |cell: IVec2| terrain.is_kind(cell, "water") || terrain.is_kind(cell, "ford");
    let crosses_water = stroke.iter().flat_map(|rect| rect.intersection(terrain.bounds()).cells()).any(is_wet);
    ensure!(crosses_water, "Drag from one bank to the other to build a bridge.");
    let ramp = |at: Vec2| {
        let by = terrain.deck_height()? - terrain.height_at(at);
        (by > 0.0 && !is_wet(at.as_ivec2())).then_some(Command::Raise { at, radius: RAMP_RADIUS, by })
    };
    let deck = stroke.iter().map(|&rect| Command::Paint { rect, kind: "bridge".into() });
    Ok(deck.chain(ends.into_iter().filter_map(ramp)).collect())
}

/// Takes away the gates and links that a stroke touches, and the parts of bridges under it. A game's own entities stay.
pub(super) fn demolish(state: &State, query: &UnitQuery, stroke: &[CellRect]) -> Vec<Command> {
    let is_hit = |cells: &CellRect| stroke.iter().any(|rect| rect.overlaps(*cells));
    let gates = state.walls().gates().keys().filter(|id| state.walls().obstacles()[id].iter().any(is_hit));
    let gates = gates.filter(|&&id| query.building(id).is_none());
    let is_touched = |link: &&Link| {
        // A long link is nowhere but at its ends.
        let middle = (link.from.distance(link.to) <= LONGEST_LADDER).then(|| link.from.midpoint(link.to));
        [link.from, link.to].into_iter().chain(middle).any(|point| is_hit(&CellRect::of_cell(point.as_ivec2())))
    };
    let links = state.links().filter(is_touched).filter(|link| query.link(&link.name).is_none());
    let terrain = state.terrain();
    let decks =
        stroke.iter().flat_map(|rect| rect.intersection(terrain.bounds()).rects_where(|cell| terrain.is_bridge(cell)));
    let gone = gates.map(|&id| Command::Obstacle { id, cells: Vec::new() });
    gone.chain(links.map(|link| Command::Unlink(link.name.clone()))).chain(decks.map(Command::Unpaint)).collect()
}
