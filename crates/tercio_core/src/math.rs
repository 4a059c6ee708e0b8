//! Arithmetic that gives the same bits on every platform.

use glam::Vec2;

/// The unit vector for a compass bearing in degrees: 0 is north (−y) and 90 is east (+x).
pub fn bearing_to_direction(degrees: f32) -> Vec2 {
    let (sine, cosine) = libm::sincos(f64::from(degrees).to_radians());
    Vec2::new(sine as f32, -cosine as f32)
}

/// The compass bearing of a direction, from −180 to 180 degrees.
pub fn direction_to_bearing(direction: Vec2) -> f32 {
    libm::atan2f(direction.x, -direction.y).to_degrees()
}

/// A rotation for [`Vec2::rotate`]. Positive angles turn right, since y runs south.
pub(crate) fn rotation(radians: f32) -> Vec2 {
    Vec2::new(libm::cosf(radians), libm::sinf(radians))
}

/// The rotation that takes one unit vector to another.
pub fn rotation_between(from: Vec2, to: Vec2) -> Vec2 {
    Vec2::new(from.dot(to), from.perp_dot(to))
}

/// The mean of some points, or zero if there are none.
pub fn centroid(points: impl IntoIterator<Item = Vec2>) -> Vec2 {
    let (sum, count) = points.into_iter().fold((glam::DVec2::ZERO, 0), |(sum, n), p| (sum + p.as_dvec2(), n + 1));
    (sum / f64::from(count.max(1))).as_vec2()
}

/// The least and greatest corner of some points.
pub fn bounds(points: impl IntoIterator<Item = Vec2>) -> (Vec2, Vec2) {
    points.into_iter().fold((Vec2::MAX, Vec2::MIN), |(min, max), p| (min.min(p), max.max(p)))
}

/// The length of the line through some points.
pub fn length_through(points: impl IntoIterator<Item = Vec2>) -> f32 {
    let mut points = points.into_iter();
    let first = points.next().unwrap_or_default();
    points.fold((0.0, first), |(length, last), point| (length + last.distance(point), point)).0
}

/// The square of the distance from a point to the nearest point between two others.
#[inline]
pub(crate) fn distance_squared_to_segment(point: Vec2, [from, to]: [Vec2; 2]) -> f32 {
    let span = to - from;
    let share = (point - from).dot(span) / span.length_squared().max(f32::MIN_POSITIVE);
    point.distance_squared(from + span * share.clamp(0.0, 1.0))
}

/// The first of the points that is nearest to `to`.
pub(crate) fn nearest(points: impl IntoIterator<Item = Vec2>, to: Vec2) -> Option<Vec2> {
    let measured = points.into_iter().map(|point| (point, point.distance_squared(to)));
    measured.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(point, _)| point)
}

/// A number in `0..1` that depends on its keys alone, so nothing shares a random stream.
#[inline]
pub fn chance(keys: &[u64]) -> f32 {
    let mixed = keys.iter().fold(0u64, |state, &key| {
        let z = (state ^ key).wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ (z >> 31)
    });
    (mixed >> 40) as f32 / (1 << 24) as f32
}

/// How far the furthest of some points is from a centre.
pub(crate) fn extent(points: impl Iterator<Item = Vec2>, centre: Vec2) -> f32 {
    points.map(|point| point.distance_squared(centre)).fold(0.0, greater).sqrt()
}

/// [`f32::min`] in one instruction, for a loop over all units. Only `new` may be NaN, and is then passed over.
#[inline(always)]
pub(crate) fn lesser(known: f32, new: f32) -> f32 {
    if new < known { new } else { known }
}

/// [`f32::max`] in one instruction. Only `new` may be NaN, and is then passed over.
#[inline(always)]
pub(crate) fn greater(known: f32, new: f32) -> f32 {
    if new > known { new } else { known }
}
