//! From a click or a drag to what the player means by it.

use bevy::prelude::*;

use crate::engine::State;
use crate::game::input::{Action, Gesture, Tool};
use crate::game::selection::finder::Finder;
use crate::game::selection::list::Selection;
use crate::game::view::sight::Sight;
use crate::math::direction_to_bearing;
use crate::sim::{Aim, UnitId};

/// A drag of the order button shorter than this many pixels is a wobble, and sets no facing.
const WOBBLE_PIXELS: f32 = 14.0;
const LINE_STEP_METRES: f32 = 0.5;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Intent {
    Point {
        to: Vec2,
        facing: Option<Vec2>,
    },
    /// It has at least one point.
    Line(Vec<Vec2>),
    Follow(UnitId),
    Attack(UnitId),
}

impl Intent {
    /// What a gesture would mean if it ended now, and what it has clicked. `None` if it gives no order.
    pub fn of(
        gesture: &Gesture,
        sight: &Sight,
        finder: &Finder,
        selection: &Selection,
    ) -> Option<(Self, Option<Entity>)> {
        let is_order = gesture.action == Action::Order && gesture.tool == Tool::Select;
        if !(is_order || gesture.uses(gesture.tool) && gesture.tool.gives_an_order()) {
            return None;
        }
        let view = sight.view()?;
        let to = finder.battlefield.grid().bounds().nearest_point(sight.pick(gesture.from())?);
        let is_far = |pixel: &Vec2| pixel.distance(gesture.from()) >= WOBBLE_PIXELS;
        if !gesture.trail.iter().any(is_far) {
            let is_attack = gesture.tool == Tool::Attack;
            let clicked = finder.clicked(&view, gesture.from(), selection);
            let other = clicked.filter(|&entity| (is_order || is_attack) && !selection.contains(entity));
            let own = finder.units.each(selection.units()).next();
            let intent = match other.and_then(|entity| finder.units.get(entity)).zip(own) {
                Some((other, own)) if finder.units.state().are_enemies(own.settings.team, other.settings.team) => {
                    Self::Attack(other.id)
                }
                Some((friend, _)) if !is_attack => Self::Follow(friend.id),
                _ => Self::Point { to, facing: None },
            };
            return Some((intent, clicked));
        }
        if gesture.modifiers.freehand || gesture.tool == Tool::Line {
            let on_map = |&pixel: &Vec2| finder.battlefield.grid().bounds().nearest_point(view.ground(pixel));
            let mut line: Vec<Vec2> = gesture.trail.iter().map(on_map).collect();
            line.dedup_by(|point, kept| point.distance(*kept) < LINE_STEP_METRES);
            return Some((Self::Line(line), None));
        }
        let drag = view.ground(gesture.to()) - view.ground(gesture.from());
        let facing = if is_far(&gesture.to()) { drag.try_normalize() } else { None };
        Some((Self::Point { to, facing }, None))
    }

    /// Where it would have regiments form up, if it is for a formation.
    pub fn aim(&self, state: &State) -> Option<Aim> {
        match *self {
            Self::Point { to, facing } => Some(Aim::Point { to, facing: facing.map(direction_to_bearing) }),
            Self::Line(ref line) => Some(Aim::Line(line.clone())),
            Self::Attack(enemy) if state.order_of(state.unit(enemy)?).members().len() > 1 => {
                Some(Aim::Pursue(enemy.into()))
            }
            Self::Follow(_) | Self::Attack(_) => None,
        }
    }
}
