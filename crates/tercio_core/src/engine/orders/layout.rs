//! From an order to a place for each member: draw the shape, match units to it, and move places to free ground.
//!
//! This runs after all of a tick's commands, so two companies that swap ends do not count each other as in the way.

use super::matching::match_places;
use super::members::Members;
use super::shape::{draw_shape, is_great_formation, is_unprepared, prepare_great_shapes};
use super::spots::{find_spots, room_round_places};
use super::{OrdersStage, crowded_goals};
use crate::engine::state::{Access, Order, OrderId, Progress, Rework};
use crate::formation::Claims;
use crate::map::{CellRect, scale_for};

/// Other orders' spots count within this many cells of the ground that displaced places could fill.
const CLAIM_MARGIN: i32 = 32;
/// With more windows than this, testing each spot against each costs more than claiming them all.
const MAX_WINDOWS: usize = 8;

/// An order whose layout is being worked out.
struct Draft {
    members: Members,
    /// Of the places, before any has moved to free ground.
    area: CellRect,
    redrawn: bool,
    /// Its spots have been found together with those of other orders.
    has_spots: bool,
}

/// Returns the great formations that it worked on.
pub(super) fn lay_out(stage: &mut OrdersStage) -> Vec<OrderId> {
    // Units that stand come first and keep their ground. The places of those who are on their way move instead.
    let standing = drafts(stage, |order| order.policy.stands);
    let stopped = standing.iter().filter(|draft| draft.redrawn).map(|draft| draft.area.grown(2));
    let stopped = at_most_a_few(stopped.collect());
    place_all(stage, standing, |other| !other.is_travelling());
    if !stopped.is_empty() {
        let is_hit = |order: &Order| order.is_travelling() && stopped.iter().any(|area| area.overlaps(order.area));
        for id in stage.orders.ids_where(is_hit) {
            stage.orders[id].request(Rework::Spots);
        }
    }
    let others = drafts(stage, |_| true);
    let great = others.iter().map(|draft| draft.members.order).filter(|&id| is_great_formation(&stage.orders[id]));
    let mut great: Vec<OrderId> = great.collect();
    place_all(stage, others, |_| true);
    great.extend(prepare_great_shapes(stage));
    great
}

/// The due orders of some kind with their shapes drawn, those at rest first and then by age.
fn drafts(stage: &mut OrdersStage, is_of_kind: impl Fn(&Order) -> bool) -> Vec<Draft> {
    let mut due =
        stage.orders.eventful_where(|order| order.rework > Rework::None && is_of_kind(order) && !is_unprepared(order));
    due.sort_unstable_by_key(|&id| (stage.orders[id].progress != Progress::AtRest, stage.orders[id].serial));
    let draft = |id| {
        let mut members = Members::collect(stage, id);
        let redrawn = stage.orders[id].rework == Rework::Shape;
        if redrawn {
            draw_shape(stage, &mut members);
        }
        Draft { area: members.area(), members, redrawn, has_spots: false }
    };
    due.into_iter().map(draft).collect()
}

/// Finds spots for some orders, clear of each other and of those other orders that `count`.
fn place_all(stage: &mut OrdersStage, mut drafts: Vec<Draft>, counts: impl Fn(&Order) -> bool) {
    let mut claims = claims_round(stage, &drafts, counts);
    let crowded = crowded_goals::find(stage, drafts.iter().map(|draft| &draft.members));
    for index in 0..drafts.len() {
        if let Some(lot) = crowded.get(&index) {
            lot.iter().for_each(|&index| drafts[index].has_spots = true);
            let of_lot = drafts.iter_mut().enumerate().filter(|(index, _)| lot.binary_search(index).is_ok());
            crowded_goals::find_spots(stage, of_lot.map(|(_, draft)| &mut draft.members).collect(), &mut claims);
        }
        place(stage, &mut drafts[index], &mut claims);
    }
}

fn place(
    stage: &mut OrdersStage,
    &mut Draft { ref mut members, area, redrawn, has_spots }: &mut Draft,
    claims: &mut Claims,
) {
    let id = members.order;
    let surveyed = area.grown(CLAIM_MARGIN / 2);
    // A great army sets out in one tick, and its places move to free ground in the next.
    let put_off = redrawn && is_great_formation(&stage.orders[id]);
    let classes = if put_off {
        stage.orders[id].displaced = false;
        vec![(0..members.rows.len()).collect()]
    } else if stage.orders[id].policy.claims_places && !has_spots {
        find_spots(stage, members, claims)
    } else {
        Vec::new()
    };
    let area = if put_off { area } else { members.area() };
    // Spots that have moved far, as those of a formation that is shut out do, must be checked where they are now.
    let has_strayed = surveyed.union(area) != surveyed;
    stage.orders[id].rework = if put_off || has_strayed { Rework::Spots } else { Rework::None };
    stage.orders[id].area = area;
    if redrawn || !members.keep_their_spots(stage) {
        // Those who are on their way keep their places, unless the match was still being made.
        if redrawn || !stage.orders[id].refinements.is_empty() {
            match_places(stage, members, classes);
        }
        hand_out(stage, members);
    }
}

/// Where the units of other orders will end up, around the places of the drafts.
fn claims_round(stage: &OrdersStage, drafts: &[Draft], counts: impl Fn(&Order) -> bool) -> Claims {
    let window = |Draft { members, area, .. }: &Draft| {
        let radius = stage.orders[members.order].greatest_radius;
        let overflow = 2.0 * (members.rows.len() as f32).sqrt() * radius;
        area.grown((CLAIM_MARGIN as f32 * scale_for(radius) + overflow) as i32)
    };
    let claiming = || drafts.iter().filter(|draft| stage.orders[draft.members.order].policy.claims_places);
    let windows = at_most_a_few(claiming().map(window).collect());
    if windows.is_empty() {
        return Claims::new(0);
    }
    let others = stage.orders.ids_where(|order| {
        let stays = order.rework == Rework::None && order.policy.claims_places;
        stays && counts(order) && windows.iter().any(|window| window.overlaps(order.area))
    });
    let heads = others.iter().map(|&id| stage.orders[id].members.len());
    let mut claims = Claims::new(heads.chain(claiming().map(|draft| draft.members.rows.len())).sum());
    let are_retries = drafts.iter().all(|draft| stage.orders[draft.members.order].retries > 0);
    for order in others.into_iter().map(|id| &stage.orders[id]) {
        let first = claims.len();
        for row in stage.roster.rows(&order.members) {
            let place = &stage.assignments[row].place;
            let spot = if place.is_loose() { stage.bodies[row].position } else { place.spot };
            // One that has given up does not mean to stay, so two orders that try again do not shift for each other.
            let is_pushed_away = are_retries && place.access == Access::GivenUp && stage.settings[row].gives_way();
            if !is_pushed_away && windows.iter().any(|window| window.contains(spot.as_ivec2())) {
                claims.claim(spot, stage.settings[row].radius, stage.map.level(stage.settings[row].class));
            }
        }
        claims.reserve_room(first, room_round_places(order));
    }
    claims
}

fn at_most_a_few(rects: Vec<CellRect>) -> Vec<CellRect> {
    if rects.len() <= MAX_WINDOWS { rects } else { rects.into_iter().reduce(CellRect::union).into_iter().collect() }
}

/// Sends the members to their places.
fn hand_out(stage: &mut OrdersStage, members: &Members) {
    for (&row, &place) in members.rows.iter().zip(&members.places) {
        let held = &stage.assignments[row].place;
        if held.spot == place.spot && !held.is_loose() {
            stage.swap_place(row, place);
        } else {
            stage.send(row, place);
        }
    }
    let order = &mut stage.orders[members.order];
    order.layout += 1;
    order.progress = Progress::UnderWay;
    order.last_headway_tick = stage.tick;
    order.obstructions.clear();
    order.retry_tick = None;
}
