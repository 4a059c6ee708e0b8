//! One unit on its formation's road. No leader has to be waited for: each compares its own progress with the rest,
//! and hurries or hangs back.

use glam::Vec2;

use super::roads::least_march;
use crate::engine::state::{LanePosition, Leg, March, PathFollower, Place};
use crate::map::{Footprint, MapView};
use crate::path::Lanes;

/// A unit aims this many metres beyond its own edge, or `SHORT_LOOK` from its centre where it cannot see so far.
const LOOK_AHEAD: f32 = 3.0;
const SHORT_LOOK: f32 = 1.5;
/// One that is off its lane aims this much further for each metre off, up to a limit, and so closes at a slant.
const SLANT: f32 = 0.7;
const MAX_SLANT_METRES: f32 = 12.0;
/// The share of the pace gained for each metre that a unit lags, and the limits of the result.
const CATCH_UP: f32 = 0.2;
const LEAST_PACE_SHARE: f32 = 0.6;
const GREATEST_PACE_SHARE: f32 = 1.5;
/// A unit may lead by this many metres before it hangs back.
const FREE_LEAD: f32 = 0.3;
/// A unit joins a road at the nearest of points this many metres apart.
const JOINING_STEP: usize = 3;
/// It is too far from the road to follow it beyond this many extents of the formation, and some metres.
const STRAY_EXTENTS: f32 = 3.0;
const STRAY_METRES: f32 = 20.0;
/// A unit that has been turned back from its lane more often than this is on the wrong side of a wall from it.
const MAX_TURNS: u8 = 1;

pub(super) struct LaneKeeper<'a> {
    pub march: &'a March,
    pub lanes: &'a Lanes,
    pub map: MapView<'a>,
    pub position: Vec2,
    pub place: &'a Place,
    /// Its spot, or the next link on the way there.
    pub end: Vec2,
    /// The speed of the formation.
    pub pace: f32,
    /// The unit walks freely, but has long got no nearer.
    pub is_lost: bool,
    /// Its speed is scaled, so it neither hurries nor hangs back.
    pub is_scaled: bool,
}

impl LaneKeeper<'_> {
    /// Gives the unit a waypoint on its lane, unless it should find its own way.
    pub fn guide(&self, follower: &mut PathFollower) -> bool {
        if follower.lane.road != self.march.road {
            self.join(follower);
        }
        if follower.on_last_leg {
            return false;
        }
        let station = self.march.station(self.place);
        let here = self.lanes.locate(self.position, follower.lane.here.x);
        follower.lane.here = here;
        let remaining = self.lanes.length() + station.x.min(0.0) - here.x;
        if self.should_leave(follower, remaining) {
            follower.on_last_leg = true;
            return false;
        }
        let Some((aim_along, waypoint)) = self.aim(follower, station, remaining) else { return false };
        follower.leg = Leg::Lanes;
        follower.waypoint = waypoint;
        follower.beyond = (self.lanes.length() + station.x - aim_along).max(0.0);
        follower.lane.aim_along = aim_along;
        // In the open all go at the mean of what the ground allows them, so they keep their shape. A file cannot.
        let is_in_file = self.lanes.is_narrowed(here.x);
        let ground_share = if is_in_file { self.map.nav.share_at(self.position) } else { self.march.ground_share };
        let pace_share = if self.is_scaled { 1.0 } else { self.pace_share(here, station) };
        follower.lane.speed = self.pace * pace_share * ground_share;
        true
    }

    fn join(&self, follower: &mut PathFollower) {
        let from_unit = |along: &f32| self.lanes.centre(*along).distance_squared(self.position);
        let reach = self.lanes.length().min(self.stray_distance());
        let candidates = (0..reach as usize).step_by(JOINING_STEP).map(|along| along as f32);
        let nearest = candidates.min_by(|a, b| from_unit(a).total_cmp(&from_unit(b)));
        let joins_at =
            nearest.filter(|&along| self.map.nav.grid().is_clear(self.position, self.lanes.centre(along), 0.0));
        let here = self.lanes.locate(self.position, joins_at.unwrap_or(0.0));
        follower.lane = LanePosition {
            road: self.march.road,
            here,
            aim_along: f32::MIN,
            speed: self.pace,
            times_turned: 0,
            ..follower.lane
        };
        follower.on_last_leg &= follower.leg == Leg::Direct && self.march.is_near_goal(self.position);
    }

    fn stray_distance(&self) -> f32 {
        STRAY_EXTENTS * self.march.extent + STRAY_METRES * self.map.scale()
    }

    /// It leaves the road at its end, or a little before once it is out of any gate and sees its place.
    fn should_leave(&self, follower: &PathFollower, remaining: f32) -> bool {
        let along = follower.lane.here.x;
        let is_beside_road = self.position.distance(self.lanes.centre(along))
            < 2.0 * (self.march.extent + LOOK_AHEAD * self.map.scale());
        let at_the_end = remaining < LOOK_AHEAD * self.map.scale() + 1.0 && is_beside_road;
        let overshot = follower.lane.aim_along > self.lanes.length() + self.march.extent;
        let may_break_off = remaining < least_march(self.march) && !self.lanes.is_narrowed(along);
        let sees_place = || self.map.nav.grid().is_clear(self.position, self.end, self.map.radius);
        let is_lost = self.is_lost || follower.lane.times_turned > MAX_TURNS;
        is_lost || at_the_end || overshot || may_break_off && sees_place()
    }

    /// The best point in sight to walk to, and how far along the road it is.
    fn aim(&self, follower: &PathFollower, station: Vec2, remaining: f32) -> Option<(f32, Vec2)> {
        let here = follower.lane.here;
        let is_narrowed = self.lanes.is_narrowed(here.x);
        let slant = if is_narrowed {
            0.0
        } else {
            (SLANT * (here.y - station.y).abs()).min(MAX_SLANT_METRES * self.map.scale())
        };
        // One on the oncoming column's side of a street gets off it at once.
        let must_cross = is_narrowed && self.lanes.is_wrong_side(here);
        let along = here.x
            + if must_cross {
                SHORT_LOOK * self.map.scale()
            } else {
                (LOOK_AHEAD * self.map.scale() + self.map.radius + slant).min(remaining)
            };
        // Inside a bend a unit can reach its aim without seeming to get any further, so the aim moves on by itself.
        let reached =
            follower.leg == Leg::Lanes && self.position.distance(follower.waypoint) < SHORT_LOOK * self.map.scale();
        let last_aim = follower.lane.aim_along + if reached { SHORT_LOOK * self.map.scale() } else { 0.0 };
        let pressing_on = (last_aim > along && !must_cross).then_some(Vec2::new(last_aim, station.y));
        let usual =
            [(along, station.y), (here.x + SHORT_LOOK * self.map.scale(), station.y), (along, here.y)].map(Vec2::from);
        let in_lane = pressing_on.into_iter().chain(usual).map(|aim| (aim.x, self.lanes.point(aim)));
        let is_usable = |&(_, point): &(f32, Vec2)| {
            self.position.distance(point) < self.stray_distance()
                && self.map.nav.grid().is_clear(self.position, point, Footprint::sight_radius(self.map.radius))
        };
        in_lane.chain([(along, self.lanes.centre(along))]).find(is_usable)
    }

    fn pace_share(&self, here: Vec2, station: Vec2) -> f32 {
        let lag = (self.march.along + station.x - here.x) / self.map.scale();
        // Hanging back in a gate would hold up everyone behind.
        let least = if self.lanes.is_narrowed(here.x) { 1.0 } else { LEAST_PACE_SHARE };
        (1.0 + CATCH_UP * (lag - lag.clamp(-FREE_LEAD, 0.0))).clamp(least, GREATEST_PACE_SHARE)
    }
}
