//! From a click or a drag to what the player means by it.

use bevy::prelude::*;

use crate::game::input::{Action, Gesture, Tool};
use crate::game::selection::finder::Finder;
use crate::game::selection::list::Selection;
use crate::game::view::sight::Sight;
use crate::math::direction_to_bearing;
use crate::sim::{Aim, Deployment, UnitId};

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
    /// An enemy on its own.
    Fight(UnitId),
    /// An enemy in a regiment, and where it stands.
    Charge(UnitId, Vec2),
}

impl Intent {
    /// What a gesture would mean if it ended now. `None` if it gives no order.
    pub fn of(gesture: &Gesture, sight: &Sight, finder: &Finder, selection: &Selection) -> Option<Self> {
        let is_order = gesture.action == Action::Order && gesture.tool == Tool::Select;
        if !(is_order || gesture.uses(gesture.tool) && gesture.tool.gives_an_order()) {
            return None;
        }
        let view = sight.view()?;
        let to = finder.battlefield.grid().bounds().nearest_point(sight.pick(gesture.from())?);
        let is_far = |pixel: &Vec2| pixel.distance(gesture.from()) >= WOBBLE_PIXELS;
        if !gesture.trail.iter().any(is_far) {
            let is_attack = gesture.tool == Tool::Attack;
            return Some(match finder.other_at(&view, gesture.from(), selection).filter(|_| is_order || is_attack) {
                Some((enemy, true)) if finder.units.state().order_of(enemy).members().len() == 1 => {
                    Self::Fight(enemy.id)
                }
                Some((enemy, true)) => Self::Charge(enemy.id, enemy.body.position()),
                Some((friend, false)) if !is_attack => Self::Follow(friend.id),
                _ => Self::Point { to, facing: None },
            });
        }
        if gesture.modifiers.freehand || gesture.tool == Tool::Line {
            let on_map = |&pixel: &Vec2| finder.battlefield.grid().bounds().nearest_point(view.ground(pixel));
            let mut line: Vec<Vec2> = gesture.trail.iter().map(on_map).collect();
            line.dedup_by(|point, kept| point.distance(*kept) < LINE_STEP_METRES);
            return Some(Self::Line(line));
        }
        let drag = view.ground(gesture.to()) - view.ground(gesture.from());
        Some(Self::Point { to, facing: drag.try_normalize().filter(|_| is_far(&gesture.to())) })
    }

    /// `None` if it is for no formation. `up` is the direction on the map in which a picture reads upright.
    pub fn deployment(&self, up: Vec2) -> Option<Deployment> {
        let mut deployment = Deployment::from(match *self {
            Self::Point { to, facing } => Aim::Point { to, facing: facing.map(direction_to_bearing) },
            Self::Line(ref line) => Aim::Line(line.clone()),
            Self::Charge(enemy, _) => Aim::Pursue(enemy.into()),
            Self::Follow(_) | Self::Fight(_) => return None,
        });
        deployment.up = direction_to_bearing(up);
        Some(deployment)
    }
}
