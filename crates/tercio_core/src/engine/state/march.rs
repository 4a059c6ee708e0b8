//! A formation on its way: one search and one road for all. The paths stage writes it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::{LayerKey, MarchId, Place, Ticket, Traveller, UnitId};
use crate::crowd::Alliances;
use crate::map::{Footprint, scale_for};
use crate::path::{CongestionCosts, Detours, FlowField, Lanes, PATCH, Route};

/// Within this many metres of its formation's ground, a unit makes its own way.
const NEAR_GOAL: f32 = 4.0;
/// A road to one link serves those who take another within this many metres of the ground at its end.
const NEAR_LINK: f32 = 12.0;
/// A patch is crowded if standing units cover more than this share of it.
const CROWDED_COVER: f32 = 0.1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct March {
    /// The serial and layout of the order that it was planned for.
    pub serial: u32,
    pub layout: u32,
    /// Its largest member.
    pub traveller: Traveller,
    /// The end of the link that it leads to, instead of to its ground.
    pub via: Option<Vec2>,
    /// The lowest rank in it, if it has several.
    pub front_rank: Option<u8>,
    /// Leads to the middle of the formation's ground. Saved states share it until it changes.
    pub search: Arc<FlowField>,
    /// The middle of the formation's ground, and of its shape before that was shifted to fit.
    pub centre: Vec2,
    pub ideal_centre: Vec2,
    /// The metres from the centre to the farthest place.
    pub extent: f32,
    /// Whether it keeps its shape on one road. Otherwise its members flow down the search, by any street.
    pub in_step: bool,
    pub lanes: Option<Arc<Lanes>>,
    /// Counts the roads that it has taken.
    pub road: u16,
    /// Turns an offset from the centre into march coordinates.
    pub to_march: Vec2,
    /// The direction that a road with bends sets off in. The formation wheels on such a road.
    pub first_leg: Option<Vec2>,
    /// How many metres along the lanes the formation's centre is, and its first and last units.
    pub along: f32,
    pub head: f32,
    pub tail: f32,
    /// The mean share of their speed that the ground lets its members make.
    pub ground_share: f32,
    /// Its members look at their lanes half as often.
    pub is_easy_going: bool,
    pub crossing: Crossing,
    /// The patches of streets in which older columns will cross its road. They cost it extra.
    pub contested: Vec<IVec2>,
    pub wants_road: bool,
    /// How often walls have cut its road.
    pub times_cut: u8,
}

/// How a formation stands with others whose roads cross its own. Distances are metres along its lanes.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Crossing {
    /// The road is its own as far as this.
    pub held_to: f32,
    /// The tick since which it has waited short of `waits_at`, if it does.
    pub waits_since: Option<u32>,
    pub waits_at: f32,
}

impl March {
    /// Whether it leads the way for a member who is bound for the end of some link, or for none.
    pub fn serves(&self, entry: Option<Vec2>) -> bool {
        match (self.via, entry) {
            (Some(_), Some(entry)) => entry.distance(self.centre) < self.extent + NEAR_LINK * self.scale(),
            (via, entry) => via == entry,
        }
    }

    /// Whether it would rather keep clear of those who stand in a patch.
    pub fn minds(&self, crowding: &Crowding, alliances: &Alliances) -> bool {
        !(self.traveller.layer.confronts && alliances.are_enemies(self.traveller.layer.team, crowding.team))
    }

    pub fn is_near_goal(&self, position: Vec2) -> bool {
        position.distance(self.centre) < self.extent + NEAR_GOAL * self.scale()
    }

    /// What the distances in the traffic rules are multiplied by for it.
    pub fn scale(&self) -> f32 {
        scale_for(self.traveller.radius)
    }

    /// The march coordinates of a place, relative to the formation's centre.
    #[inline]
    pub fn station(&self, place: &Place) -> Vec2 {
        self.to_march.rotate(place.ideal - self.ideal_centre)
    }
}

/// The shares of a patch that units at rest cover, and that units who are held up do.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Crowding {
    pub standing: f32,
    pub slowed: f32,
    /// The serial of the oldest order that is held up there.
    pub oldest: Option<u32>,
    /// The team of one of those at rest.
    pub team: u8,
}

impl Crowding {
    /// Whether a formation closes to a file to get through.
    pub fn is_crowded(&self) -> bool {
        self.standing > CROWDED_COVER
    }
}

/// What two units have in common that can share a route.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct RouteKey {
    pub kind: (Footprint, LayerKey),
    pub from: [i32; 2],
    pub goal: [i32; 2],
}

/// What the paths stage keeps besides its columns.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Traffic {
    pub marches: BTreeMap<MarchId, March>,
    pub recent_routes: BTreeMap<RouteKey, Arc<Route>>,
    /// What is known of the walks to and from links.
    pub detours: BTreeMap<(Footprint, LayerKey), Detours>,
    /// The claims to chokepoints, by unit number.
    pub tickets: Vec<(UnitId, Ticket)>,
    /// The patches with a crowd, in order.
    pub crowding: Vec<(IVec2, Crowding)>,
    /// What that costs those who do not march in step.
    pub congestion: Arc<CongestionCosts>,
    /// The units that have found no way to their spots, for the next tick's orders stage.
    pub stranded: Vec<UnitId>,
    /// It is known that nobody is in a queue. This only spares a pass over all units, so it need not be saved.
    #[serde(skip)]
    pub is_free_of_queues: bool,
}

impl Traffic {
    /// The crowd that stands at a point, if one does.
    pub fn crowd_at(&self, point: Vec2) -> Option<&Crowding> {
        let found =
            self.crowding.binary_search_by_key(&(point.as_ivec2() / PATCH).to_array(), |(patch, _)| patch.to_array());
        Some(&self.crowding[found.ok()?].1).filter(|crowding| crowding.is_crowded())
    }

    pub fn ticket_of(&self, id: UnitId) -> Option<Ticket> {
        self.tickets.binary_search_by_key(&id, |&(holder, _)| holder).ok().map(|index| self.tickets[index].1)
    }
}
