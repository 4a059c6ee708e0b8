//! Simulated time, which is counted in ticks.

/// How many ticks make a simulated second.
pub const TICKS_PER_SECOND: u32 = 30;

/// The nearest tick to a time.
pub fn ticks_in(seconds: f64) -> u32 {
    (seconds * f64::from(TICKS_PER_SECOND)).round() as u32
}

/// The time that so many ticks take.
pub fn seconds_of(ticks: u32) -> f64 {
    f64::from(ticks) / f64::from(TICKS_PER_SECOND)
}

/// True once in every `period` ticks, at a moment that depends on `key`, to spread periodic work.
#[inline]
pub(super) fn is_due(tick: u32, key: u32, period: u32) -> bool {
    tick.wrapping_add(key).is_multiple_of(period)
}
