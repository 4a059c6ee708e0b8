//! From a click or a drag to what the player means by it, and from that to an order for each party.

use bevy::prelude::*;

use super::array::{self, Origin, Posting};
use super::finder::Finder;
use super::frontage::fill_line;
use super::input::{Action, Gesture, Tool};
use super::party;
use super::regiments::Regiments;
use super::selected::Selection;
use super::view::Sight;
use crate::engine::State;
use crate::sim::UnitId;

/// A drag of the order button shorter than this many pixels is a wobble, and sets no facing.
const WOBBLE_PIXELS: f32 = 14.0;
const LINE_STEP_METRES: f32 = 0.5;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Aim {
    Point {
        to: Vec2,
        facing: Option<Vec2>,
    },
    /// It has at least one point.
    Line(Vec<Vec2>),
    Follow(UnitId),
    /// An enemy on its own.
    Fight(UnitId),
    /// An enemy in a regiment, and where it stands.
    Charge(UnitId, Vec2),
}

impl Aim {
    /// What a gesture would mean if it ended now. `None` if it gives no order.
    pub fn of(gesture: &Gesture, sight: &Sight, finder: &Finder, selection: &Selection) -> Option<Self> {
        let is_order = gesture.action == Action::Order && gesture.tool == Tool::Select;
        let view = sight.view().filter(|_| is_order || gesture.uses(gesture.tool) && gesture.tool.gives_an_order())?;
        let to = finder.battlefield.clamp(sight.pick(gesture.from())?);
        let is_far = |pixel: &Vec2| pixel.distance(gesture.from()) >= WOBBLE_PIXELS;
        if !gesture.trail.iter().any(is_far) {
            let is_attack = gesture.tool == Tool::Attack;
            return Some(match finder.other_at(&view, gesture.from(), selection).filter(|_| is_order || is_attack) {
                Some((enemy, true)) if finder.units.state().orders[enemy.assignment.order].members.len() == 1 => {
                    Self::Fight(enemy.id)
                }
                Some((enemy, true)) => Self::Charge(enemy.id, enemy.body.position),
                Some((friend, false)) if !is_attack => Self::Follow(friend.id),
                _ => Self::Point { to, facing: None },
            });
        }
        if gesture.modifiers.freehand || gesture.tool == Tool::Line {
            let on_map = |&pixel: &Vec2| finder.battlefield.clamp(view.ground(pixel));
            let mut line: Vec<Vec2> = gesture.trail.iter().map(on_map).collect();
            line.dedup_by(|point, kept| point.distance(*kept) < LINE_STEP_METRES);
            return Some(Self::Line(line));
        }
        let drag = view.ground(gesture.to()) - view.ground(gesture.from());
        Some(Self::Point { to, facing: drag.try_normalize().filter(|_| is_far(&gesture.to())) })
    }

    /// Where some units would form up. `up` is the direction on the map in which a picture reads upright.
    pub fn postings(
        &self,
        state: &State,
        regiments: &Regiments,
        units: &[UnitId],
        queued: bool,
        up: Vec2,
    ) -> Vec<Posting> {
        match *self {
            Self::Point { to, facing } => {
                let parties = party::keeping_pictures(state, regiments, units);
                let mut arrays = parties.iter().flat_map(|party| &party.regiments).map(|&id| regiments.get(id).array);
                // An array on the march may be squeezed into a gate, so it is the one that set out that is kept.
                let is_one_array = arrays.next().is_some_and(|first| first > 0 && arrays.all(|other| other == first));
                let origin = match () {
                    () if queued => Origin { start: |party| party.last_stop, array: |party| party.last_stop },
                    () if is_one_array => Origin { start: |party| party.centre, array: |party| party.destination },
                    () => Origin { start: |party| party.centre, array: |party| party.centre },
                };
                array::march(parties, origin, to, facing, up)
            }
            Self::Line(ref line) => fill_line(party::by_regiment(state, regiments, units), line),
            Self::Charge(_, to) => Self::Point { to, facing: None }.postings(state, regiments, units, queued, up),
            Self::Follow(_) | Self::Fight(_) => Vec::new(),
        }
    }
}
