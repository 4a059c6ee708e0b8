//! Changes a formation until it neither crowds its units nor overflows the map, so that no order is ever refused.

use glam::Vec2;

use crate::engine::state::Move;
use crate::formation::{Formation, Places, Shape};
use crate::math;

/// The share of the map's shorter side that a line or column may span when its width is automatic.
const LONGEST_SHARE: f32 = 0.7;
/// The share of the map that any formation may span.
const ROOM_SHARE: f32 = 0.95;

/// Some units, and the map that they must fit on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Army {
    /// How many there are.
    pub count: usize,
    /// As many units of this radius would take as much room.
    pub radius: f32,
    /// The map's width and height.
    pub map_size: Vec2,
}

/// A formation as it fits an [`Army`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Fitted {
    /// The move, changed where it had to be.
    pub plan: Move,
    /// Round the origin, with the front towards −y.
    pub places: Places,
    /// What was changed, in words for a player.
    pub note: Option<&'static str>,
}

impl Fitted {
    /// Width and depth.
    pub fn size(&self) -> Vec2 {
        let (min, max) = math::bounds(self.places.points.iter().copied());
        (max - min).max(Vec2::ZERO)
    }
}

/// The box round one of some size that faces another way.
pub(super) fn turned(size: Vec2, facing: Vec2) -> Vec2 {
    size.x * facing.perp().abs() + size.y * facing.abs()
}

impl Army {
    /// Changes a move until it neither crowds them nor overflows the map, when it faces along `facing`.
    pub fn fit(self, plan: Move, facing: Vec2) -> Fitted {
        let mut fitted = self.loosened(self.shortened(plan));
        for shrink in [Self::closer, Self::reshaped] {
            let share = (ROOM_SHARE * self.map_size / turned(fitted.size(), facing)).min_element();
            if share < 1.0 {
                fitted = shrink(self, fitted, share);
            }
        }
        fitted
    }

    fn lay_out(self, plan: Move, note: Option<&'static str>) -> Fitted {
        Fitted { places: plan.formation.places(self.count, plan.spacing_for(self.radius)), plan, note }
    }

    fn least_spacing(self) -> f32 {
        Move::to(Vec2::ZERO).spacing(0.0).spacing_for(self.radius)
    }

    /// Gives a line more ranks, or a column more files, where it would be too long for the map.
    fn shortened(self, plan: Move) -> Move {
        let Formation::Shape(shape) = plan.formation else { return plan };
        let count = self.count;
        let longest = (LONGEST_SHARE * self.map_size.min_element() / plan.spacing_for(self.radius)) as usize;
        let longest = longest.max(count.isqrt() + 1);
        let width = match shape.rank_width(count) {
            Some(width) if width > longest => count.div_ceil(count.div_ceil(longest)),
            Some(width) if count > width * longest => count.div_ceil(longest),
            _ => return plan,
        };
        plan.formation(Formation::Ranks(width as u32))
    }

    fn loosened(self, mut plan: Move) -> Fitted {
        let least = self.least_spacing();
        let mut is_crowded = plan.spacing.is_some_and(|spacing| spacing < least);
        if let Formation::Blocks { picture, step, scale } = &mut plan.formation {
            if picture.inked_blocks(*step).next().is_none() {
                let picture = picture.clone();
                return self.lay_out(plan.formation(picture), Some("No block has enough ink, so the army fills it."));
            }
            is_crowded = *step as f32 * *scale < least;
            *scale = scale.max(least / *step as f32);
        }
        self.lay_out(plan, is_crowded.then_some("The units stand as close as they can."))
    }

    /// Closes up to a `share` of the size, as far as the units allow.
    fn closer(self, Fitted { mut plan, .. }: Fitted, share: f32) -> Fitted {
        if let Formation::Blocks { step, scale, .. } = &mut plan.formation {
            *scale = (*scale * share * ROOM_SHARE).max(self.least_spacing() / *step as f32);
        }
        let spacing = (plan.spacing_for(self.radius) * share * ROOM_SHARE).max(self.least_spacing());
        self.lay_out(plan.spacing(spacing), Some("Closed up to fit the map."))
    }

    /// Takes a shape that is a `share` of the size.
    fn reshaped(self, fitted: Fitted, share: f32) -> Fitted {
        let size = fitted.size();
        let mut note = "Reshaped to fit the map.";
        let formation = match fitted.plan.formation.clone() {
            Formation::Picture(picture) | Formation::Blocks { picture, .. } => {
                let (min, max) = math::bounds(picture.inked_blocks(1));
                let scale = share * ROOM_SHARE * size.max_element() / (max - min).max_element().max(1.0);
                note = "Shrunk to fit the map. Spare units line up behind.";
                Formation::Blocks { picture, step: (self.least_spacing() / scale).ceil() as u32, scale }
            }
            Formation::Ranks(width) => {
                let square = self.count.isqrt() + 1;
                let wanted =
                    if size.x > size.y { width as f32 * share } else { (width as f32 / share).ceil() } as usize;
                Formation::Ranks(if size.x > size.y { wanted.max(square) } else { wanted.min(square) } as u32)
            }
            Formation::Shape(Shape::Ring) => Shape::Circle.into(),
            _ => Shape::Square.into(),
        };
        let pack = fitted.plan.pack && formation.picture().is_none();
        self.lay_out(Move { pack, ..fitted.plan.formation(formation) }, Some(note))
    }
}
