//! The choice of instruction set, and vectors with one agent to a lane.
//!
//! Everything that touches lanes is `#[inline(always)]`, so that it is compiled for the level that was dispatched.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{Level, prelude::*};
use glam::Vec2;

/// So many vectors take each stage of their work together. Within a vector each stage waits for the one before, so
/// this is what keeps the processor busy. A `u16` has a bit for each.
pub(in crate::crowd) const GROUP_VECTORS: usize = 16;

/// An instruction set that this processor can run. All give the same results.
#[derive(Debug, Clone, Copy)]
pub struct SimdLevel {
    name: &'static str,
    pub(crate) level: Level,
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
pub(in crate::crowd) struct Vec2s<S: Simd> {
    pub x: S::f32s,
    pub y: S::f32s,
}

impl<S: Simd> Vec2s<S> {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec2 {
        Vec2::new(self.x[lane], self.y[lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Vec2) {
        self.x[lane] = vector.x;
        self.y[lane] = vector.y;
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> S::f32s {
        self.x * other.x + self.y * other.y
    }

    /// The same as `self.perp().dot(other)`.
    #[inline(always)]
    pub fn cross(self, other: Self) -> S::f32s {
        self.x * other.y - self.y * other.x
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
pub(in crate::crowd) fn lesser<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s {
    a.simd_lt(b).select(a, b)
}

#[inline(always)]
pub(in crate::crowd) fn greater<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s {
    a.simd_gt(b).select(a, b)
}

/// A mask of so many bits.
#[inline(always)]
pub(in crate::crowd) fn first_bits(count: usize) -> u16 {
    ((1u32 << count) - 1) as u16
}

/// The places of the set bits of a mask, in order.
#[inline(always)]
pub(in crate::crowd) fn set_bits(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut mask = mask.into();
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
