//! Ground that is spoken for.

use glam::{IVec2, Vec2};

use crate::map::Level;

const BIN_SIDE: f32 = 2.0;
/// Rounding may bring places that just touch this many metres closer.
pub(super) const TOLERANCE: f32 = 0.004;
/// Keeps the squares of points off the map positive, so that rounding towards zero is rounding down.
const SQUARE_OFFSET: f32 = 16_384.0;

#[derive(Debug, Clone, Copy)]
struct Claim {
    centre: Vec2,
    radius: f32,
    /// The radius that another formation keeps out of, so that it cannot stand between the ranks.
    room: f32,
    level: Level,
    /// The next claim in its bin, plus one.
    next: u32,
}

/// Discs in a grid that wraps round, so that its size follows their number.
#[derive(Debug)]
pub(crate) struct Claims {
    side: i32,
    /// Each bin's first claim, plus one.
    heads: Vec<u32>,
    claims: Vec<Claim>,
    greatest_room: f32,
}

impl Claims {
    pub fn new(expected: usize) -> Self {
        let side = (expected.isqrt() + 16).next_power_of_two();
        Self {
            side: side as i32,
            heads: vec![0; side * side],
            claims: Vec::with_capacity(expected),
            greatest_room: 0.0,
        }
    }

    pub fn claim(&mut self, centre: Vec2, radius: f32, level: Level) {
        let bin = self.bin(Self::square(centre));
        self.claims.push(Claim { centre, radius, room: radius, level, next: self.heads[bin] });
        self.heads[bin] = self.claims.len() as u32;
        self.greatest_room = self.greatest_room.max(radius);
    }

    pub fn len(&self) -> usize {
        self.claims.len()
    }

    /// Has other formations keep `room` metres from the centres of all claims but the `first` so many.
    pub fn reserve_room(&mut self, first: usize, room: f32) {
        for claim in &mut self.claims[first..] {
            claim.room = claim.room.max(room);
            self.greatest_room = self.greatest_room.max(room);
        }
    }

    /// Whether a disc overlaps no claim.
    pub fn is_free(&self, centre: Vec2, radius: f32, level: Level) -> bool {
        self.is_clear(centre, radius, level, |claim| claim.radius)
    }

    /// Whether a disc also keeps out of the room between other formations' ranks.
    pub fn is_outside_formations(&self, centre: Vec2, radius: f32, level: Level) -> bool {
        self.is_clear(centre, radius, level, |claim| claim.room)
    }

    fn is_clear(&self, centre: Vec2, radius: f32, level: Level, size: impl Fn(&Claim) -> f32) -> bool {
        let reach = radius + self.greatest_room;
        let min = Self::square(centre - reach);
        let max = Self::square(centre + reach);
        let linked = |link: u32| self.claims.get((link as usize).wrapping_sub(1));
        let is_apart = |claim: &Claim| {
            claim.centre.distance_squared(centre) >= (radius + size(claim) - TOLERANCE).powi(2) || claim.level != level
        };
        (min.y..=max.y).all(|y| {
            (min.x..=max.x).all(|x| {
                let first = linked(self.heads[self.bin(IVec2::new(x, y))]);
                std::iter::successors(first, |claim| linked(claim.next)).all(is_apart)
            })
        })
    }

    fn square(point: Vec2) -> IVec2 {
        (point / BIN_SIDE + SQUARE_OFFSET).as_ivec2()
    }

    fn bin(&self, square: IVec2) -> usize {
        let wrapped = square & (self.side - 1);
        (wrapped.y * self.side + wrapped.x) as usize
    }
}
