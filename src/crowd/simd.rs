//! The choice of instruction set, and vectors with one agent to a lane.
//!
//! Everything that touches lanes is `#[inline(always)]`, so that it is compiled for the level that was dispatched.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{Level, prelude::*};

use super::rows::BLOCK;

/// An instruction set that this processor can run. All give the same results.
#[derive(Debug, Clone, Copy)]
pub struct SimdLevel {
    name: &'static str,
    pub(super) level: Level,
}

impl SimdLevel {
    /// The levels of this processor, from plain scalar code to the widest.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("sse2", best.as_sse2().map(Level::Sse2)),
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("avx512", best.as_avx512().map(Level::Avx512)),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [(if cfg!(target_arch = "aarch64") { "neon" } else { "native" }, Some(best))];
        let levels = [("scalar", Some(Level::fallback()))].into_iter().chain(levels);
        levels.filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    /// A short name such as `avx2`.
    pub fn name(self) -> &'static str {
        self.name
    }
}

impl Default for SimdLevel {
    fn default() -> Self {
        Self::available().pop().expect("scalar code is always available")
    }
}

/// A 2D vector in each lane.
#[derive(Debug, Clone, Copy)]
pub(super) struct Vec2s<S: Simd> {
    pub x: S::f32s,
    pub y: S::f32s,
}

impl<S: Simd> Vec2s<S> {
    #[inline(always)]
    pub fn dot(self, other: Self) -> S::f32s {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    #[inline(always)]
    pub fn select(mask: S::mask32s, yes: Self, no: Self) -> Self {
        Self { x: mask.select(yes.x, no.x), y: mask.select(yes.y, no.y) }
    }
}

impl<S: Simd> Add for Vec2s<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for Vec2s<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd> Mul<S::f32s> for Vec2s<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: S::f32s) -> Self {
        Self { x: self.x * scale, y: self.y * scale }
    }
}

/// Compare and select, because the `min` instructions of different processors disagree on NaN and ±0.
#[inline(always)]
pub(super) fn lesser<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s {
    a.simd_lt(b).select(a, b)
}

#[inline(always)]
pub(super) fn greater<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s {
    a.simd_gt(b).select(a, b)
}

/// Turns a record of eight floats for each lane into a vector for each field.
///
/// Every shuffle here stays within a group of four lanes, which is far cheaper than one across a whole vector. They
/// are spelled lane by lane, and the compiler finds the instructions.
#[inline(always)]
pub(super) fn gather<'a, S: Simd>(simd: S, record: impl Fn(usize) -> &'a [f32; 8]) -> [S::f32s; 8] {
    let mut fields = [S::f32s::splat(simd, 0.0); 8];
    for half in [0, 4] {
        let mut rows = [fields[0]; 4];
        for (index, row) in rows.iter_mut().enumerate() {
            let mut floats = [0.0; BLOCK];
            for first in (0..S::f32s::LEN).step_by(4) {
                floats[first..first + 4].copy_from_slice(&record(first + index)[half..half + 4]);
            }
            *row = S::f32s::from_slice(simd, &floats[..S::f32s::LEN]);
        }
        let [low_even, high_even] = zip_in_fours::<S>(rows[0], rows[2]);
        let [low_odd, high_odd] = zip_in_fours::<S>(rows[1], rows[3]);
        [fields[half], fields[half + 1]] = zip_in_fours::<S>(low_even, low_odd);
        [fields[half + 2], fields[half + 3]] = zip_in_fours::<S>(high_even, high_odd);
    }
    fields
}

/// Interleaves the lower two of each four lanes of two vectors, and the upper two.
#[inline(always)]
fn zip_in_fours<S: Simd>(a: S::f32s, b: S::f32s) -> [S::f32s; 2] {
    let mut zipped = [a, b];
    for lane in 0..S::f32s::LEN {
        let source = lane / 4 * 4 + lane % 4 / 2;
        let from = if lane % 2 == 0 { &a } else { &b };
        zipped[0][lane] = from[source];
        zipped[1][lane] = from[source + 2];
    }
    zipped
}

/// Writes each lane's values of four vectors together.
#[inline(always)]
pub(super) fn store_by_lane<S: Simd>([first, second, third, fourth]: [S::f32s; 4], lanes: &mut [[f32; 4]]) {
    let (a, b) = first.interleave(third);
    let (c, d) = second.interleave(fourth);
    let (a, c) = a.interleave(c);
    let (b, d) = b.interleave(d);
    let lanes = lanes[..S::f32s::LEN].as_flattened_mut();
    for (vector, out) in [a, c, b, d].iter().zip(lanes.chunks_exact_mut(S::f32s::LEN)) {
        vector.store_slice(out);
    }
}

/// The lanes of a bit mask, in order.
#[inline(always)]
pub(super) fn set_bits(mut mask: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
