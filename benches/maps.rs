//! Generated maps for the benchmarks. Each is a lattice of 16 m squares whose middles are open and connected.

use glam::IVec2;
use tercio::map::Grid;

const PITCH: i32 = 16;

/// A number in `0..1` for each key.
pub fn noise(key: usize) -> f32 {
    let mixed = (key as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40) as f32 / (1 << 24) as f32
}

/// `solid` gets the position within a square, and a few random numbers that belong to the square.
fn lattice(side: u32, solid: impl Fn(IVec2, IVec2, [f32; 3]) -> bool) -> Grid {
    let cell = |cell: IVec2| {
        let square = cell / PITCH;
        solid(cell % PITCH, square, [0, 1, 2].map(|i| noise(3 * (square.x * 1000 + square.y) as usize + i)))
    };
    Grid::from_fn(side, side, cell).expect("the size is within the limits")
}

/// Rooms with a 3 m door in most walls.
pub fn rooms(side: u32) -> Grid {
    lattice(side, |at, _, [west, north, bricked]| {
        let door = |along: i32, draw: f32| (0..3).contains(&(along - 1 - (draw * 12.0) as i32));
        at.x == 0 && (bricked < 0.15 || !door(at.y, west)) || at.y == 0 && (bricked > 0.85 || !door(at.x, north))
    })
}

/// A perfect maze: each square opens either west or north.
pub fn maze(side: u32) -> Grid {
    lattice(side, |at, square, [draw, ..]| {
        let opens_west = square.y == 0 || square.x > 0 && draw < 0.5;
        at == IVec2::ZERO || if opens_west { at.y == 0 } else { at.x == 0 }
    })
}

/// Buildings of many sizes between the streets.
pub fn town(side: u32) -> Grid {
    lattice(side, |at, _, [width, depth, empty]| {
        empty < 0.85 && at.cmplt(IVec2::new(3 + (width * 11.0) as i32, 3 + (depth * 11.0) as i32)).all() && at.x != 8
    })
}
