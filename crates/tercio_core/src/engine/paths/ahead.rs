//! The way that a unit means to go, as a line.

use glam::Vec2;

use crate::engine::state::{Leg, March, PathFollower, Place, State};
use crate::map::MapView;
use crate::path::Route;

/// The metres between the points given for a lane.
const LANE_STEP: f32 = 2.0;

/// All that decides where one unit goes next.
pub(super) struct Way<'a> {
    pub map: MapView<'a>,
    pub position: Vec2,
    pub place: &'a Place,
    /// Its spot, or the next link on the way there.
    pub end: Vec2,
    pub follower: &'a PathFollower,
    pub march: Option<&'a March>,
    pub route: Option<&'a Route>,
}

/// The corners of the next `length` metres that the unit in a row means to walk, from where it stands.
pub(crate) fn route_ahead(state: &State, row: usize, length: f32) -> Vec<Vec2> {
    let unit = state.units.view(row);
    let way = Way {
        map: state.map.view(unit.settings),
        position: unit.body.position,
        place: &unit.assignment.place,
        end: state.units.end_of_walk(row),
        follower: unit.follower,
        march: state.traffic.marches.get(&unit.assignment.march()),
        route: state.units.routes[row].as_deref(),
    };
    way.ahead(length)
}

impl Way<'_> {
    pub fn ahead(&self, length: f32) -> Vec<Vec2> {
        let (target, _) = self.follower.target(self.end);
        let lanes = self.march.and_then(|march| Some((march, march.lanes.as_ref()?)));
        match (self.follower.leg, lanes, self.march, self.route) {
            (Leg::Lanes, Some((march, lanes)), ..) => {
                let station = march.station(self.place);
                let along = (1..).map(|step| self.follower.lane.aim_along + LANE_STEP * step as f32);
                let ahead = along.take_while(|&along| along < lanes.length() + station.x);
                self.through(
                    [target].into_iter().chain(ahead.map(|along| lanes.point(Vec2::new(along, station.y)))),
                    length,
                )
            }
            (Leg::Field, _, Some(march), _) => {
                let next = |&from: &Vec2| {
                    let next = march.search.waypoint(self.map.nav, self.map.node_of(from)?, from, self.map.radius);
                    next.filter(|&next| next != from)
                };
                self.through(std::iter::successors(Some(target), next), length)
            }
            (Leg::Route, .., Some(route)) => self.through(route.points(self.map.radius).chain([self.end]), length),
            _ => self.through([target], length),
        }
    }

    /// The line from the unit through some points, cut off at `length`.
    fn through(&self, points: impl IntoIterator<Item = Vec2>, mut length: f32) -> Vec<Vec2> {
        let mut line = vec![self.position];
        for point in points {
            let last = line[line.len() - 1];
            line.push(last.move_towards(point, length));
            length -= last.distance(point);
            if length <= 0.0 {
                break;
            }
        }
        line
    }
}
