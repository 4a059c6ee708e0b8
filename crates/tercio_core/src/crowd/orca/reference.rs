//! ORCA for one agent in plain scalar code: the version to read, and the one that the kernel is tested against.

use glam::Vec2;

use super::linear_program::PARALLEL;
use crate::crowd::Agent;
use crate::crowd::agent::{
    COURSE_UNIT, EQUAL_RATIO, FOLLOWER_SHARE, IDLE_HORIZON_SHARE, MATE_HORIZON_SHARE, NEGLIGIBLE_SHARE, SAME_WAY,
    TOUCHING, WALL_HORIZON_SECONDS,
};
use crate::map::{Grid, Wall};

/// The velocities `v` with `normal · v ≥ offset`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct HalfPlane {
    /// A unit vector into the allowed side.
    pub normal: Vec2,
    /// The signed distance of the edge from zero velocity.
    pub offset: f32,
}

impl HalfPlane {
    /// How far a velocity lies on the forbidden side; negative if it is allowed.
    pub fn violation(self, velocity: Vec2) -> f32 {
        self.offset - self.normal.dot(velocity)
    }
}

/// The velocity that ORCA chooses for an agent among its neighbours and the walls.
pub fn velocity<'a>(me: &Agent, neighbors: impl IntoIterator<Item = &'a Agent>, grid: &Grid) -> Vec2 {
    let mut planes = walls(me, grid);
    let hard = planes.len();
    planes.extend(neighbors.into_iter().filter_map(|other| between(me, other)));
    solve(&planes, hard, me.preferred, me.max_speed)
}

/// The velocities that keep an agent off each wall near it.
pub fn walls(me: &Agent, grid: &Grid) -> Vec<HalfPlane> {
    grid.walls_near(me.position, wall_reach(me.radius, me.max_speed))
        .map(|wall| against_wall(wall, me.radius))
        .collect()
}

#[inline]
pub(in crate::crowd) fn wall_reach(radius: f32, max_speed: f32) -> f32 {
    radius + max_speed * WALL_HORIZON_SECONDS
}

#[inline]
pub(in crate::crowd) fn against_wall(wall: Wall, radius: f32) -> HalfPlane {
    HalfPlane { normal: wall.normal, offset: (radius - wall.distance).min(0.0) / WALL_HORIZON_SECONDS }
}

/// The velocities with which `me` does its share of avoiding `other`. `None` if it has no share.
///
/// The relative velocities that collide within the horizon form a cone with a round cap. The half-plane touches
/// that shape at the point nearest to the present relative velocity.
pub fn between(me: &Agent, other: &Agent) -> Option<HalfPlane> {
    let offset = other.position - me.position;
    let closing = me.velocity - other.velocity;
    let distance_squared = offset.length_squared();
    let (horizon_share, space) = match () {
        () if me.squad == other.squad && !me.loner && !other.loner => (MATE_HORIZON_SHARE, 0.0),
        () if me.idle || other.idle => (IDLE_HORIZON_SHARE, me.personal_space),
        () => (1.0, me.personal_space),
    };
    let inverse_horizon = 1.0 / me.time_horizon * (1.0 / horizon_share);
    let radius = (me.radius + other.radius + space).min(distance_squared.sqrt() * TOUCHING);

    let from_cap = closing - offset * inverse_horizon;
    let along = from_cap.dot(offset);
    let (normal, depth) = if along < 0.0 && along * along > radius * radius * from_cap.length_squared() {
        (from_cap * (1.0 / from_cap.length()), radius * inverse_horizon - from_cap.length())
    } else {
        // The nearer of the cone's two legs. Both pass through zero relative velocity. In a tie it is the right.
        let leg = (distance_squared - radius * radius).sqrt();
        let leg = if offset.perp().dot(from_cap) >= 0.0 { leg } else { -leg };
        let normal = (offset.perp() * leg - offset * radius) * (1.0 / distance_squared);
        (normal, -closing.dot(normal))
    };
    let [course, other_course] = [me.course, other.course].map(unpack_course);
    let equals = me.mobility < other.mobility * EQUAL_RATIO && other.mobility < me.mobility * EQUAL_RATIO;
    let mobility = me.mobility * if equals { right_of_way(offset, course, other_course) } else { 1.0 };
    let share = mobility / (mobility + other.mobility);
    (share >= NEGLIGIBLE_SHARE && distance_squared > 1e-8)
        .then(|| HalfPlane { normal, offset: normal.dot(me.velocity) + share * depth })
}

/// What an agent's mobility is multiplied by towards another at `offset`, so that the one in front goes first.
///
/// Where courses meet, the one in front is the one nearer to the meeting point. So no arch forms at a door.
fn right_of_way(offset: Vec2, course: Vec2, other_course: Vec2) -> f32 {
    let lead = offset.dot(course + other_course);
    let alignment = course.dot(other_course);
    match () {
        () if alignment <= SAME_WAY || alignment == 0.0 || lead == 0.0 => 1.0,
        () if lead > 0.0 => FOLLOWER_SHARE,
        () => 1.0 / FOLLOWER_SHARE,
    }
}

fn unpack_course(course: [i16; 2]) -> Vec2 {
    Vec2::from(course.map(f32::from)) * COURSE_UNIT
}

/// The velocity nearest to `preferred` that every plane allows, up to `max_speed`. If there is none, the one that
/// keeps to the first `hard` planes and whose worst violation of the rest is least.
pub fn solve(planes: &[HalfPlane], hard: usize, preferred: Vec2, max_speed: f32) -> Vec2 {
    let start = if preferred.length() > max_speed { preferred * (max_speed / preferred.length()) } else { preferred };
    let nearest = |along: Vec2, low: f32, high: f32| preferred.dot(along).clamp(low, high);
    let mut velocity = match optimise(planes, start, max_speed, nearest) {
        Ok(velocity) => return velocity,
        Err(last_feasible) => last_feasible,
    };
    let mut worst = 0.0;
    for (i, plane) in planes.iter().enumerate().skip(hard) {
        if plane.violation(velocity) <= worst {
            continue;
        }
        // Violate this plane as little as possible, among velocities that violate no earlier one more.
        let bisectors = planes[hard..i].iter().filter_map(|earlier| {
            let normal = earlier.normal - plane.normal;
            let scale = 1.0 / normal.length();
            (normal.length() > PARALLEL)
                .then(|| HalfPlane { normal: normal * scale, offset: (earlier.offset - plane.offset) * scale })
        });
        let limits: Vec<HalfPlane> = planes[..hard].iter().copied().chain(bisectors).collect();
        let farthest = |along: Vec2, low, high| if plane.normal.dot(along) > 0.0 { high } else { low };
        velocity = optimise(&limits, plane.normal * max_speed, max_speed, farthest).unwrap_or(velocity);
        worst = plane.violation(velocity);
    }
    velocity
}

/// Adds planes one at a time. When one forbids the optimum so far, the new optimum lies on its edge, and `pick`
/// chooses it from the stretch that the speed limit and the earlier planes leave.
fn optimise(
    planes: &[HalfPlane],
    mut velocity: Vec2,
    max_speed: f32,
    pick: impl Fn(Vec2, f32, f32) -> f32,
) -> Result<Vec2, Vec2> {
    for (i, plane) in planes.iter().enumerate() {
        if plane.violation(velocity) <= 0.0 {
            continue;
        }
        let foot = plane.normal * plane.offset;
        let along = plane.normal.perp();
        let mut high = (max_speed * max_speed - plane.offset * plane.offset).sqrt();
        let mut low = -high;
        if high.is_nan() {
            return Err(velocity);
        }
        for earlier in &planes[..i] {
            let slope = earlier.normal.dot(along);
            let shortfall = earlier.violation(foot);
            if slope > PARALLEL {
                low = low.max(shortfall / slope);
            } else if slope < -PARALLEL {
                high = high.min(shortfall / slope);
            } else if shortfall > 0.0 {
                return Err(velocity);
            }
        }
        if low > high {
            return Err(velocity);
        }
        velocity = foot + along * pick(along, low, high);
    }
    Ok(velocity)
}
