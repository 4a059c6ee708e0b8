//! Gives each of an order's places a spot: ground that its unit can reach and that nobody else is to end up on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use glam::Vec2;

use super::OrdersStage;
use super::members::{Members, lots_of_all, size_step};
use super::surround::Surround;
use super::target::Outline;
use crate::engine::state::{Access, Move, Order, REACHED_METRES, Traveller};
use crate::formation::{Claims, FreeGround, Vicinity};
use crate::map::{Footprint, Grid, MapView, scale_for};
use crate::math;

/// Units that stop in a crush overlap by about this many metres each, and need not look for other ground.
const CRUSH_ALLOWANCE: f32 = 0.006;
/// The middle between four places is 0.71 spacings from each, so nobody fits there who keeps this many away.
const ROOM_SPACINGS: f32 = 0.75;
/// Places further apart than this many metres are no longer ranks.
const MAX_RANK_SPACING: f32 = 4.0;
/// A goal in a wall is looked for from this many metres nearer to the units, so that they take their own side.
const APPROACH_BIAS: f32 = 0.6;
/// A unit that ends within this many metres of its edge from an open goal has got there.
const OPEN_GOAL_REACH: f32 = 1.5;
/// For a goal inside a wall, the formation may end this many metres from it.
const SOLID_GOAL_REACH: f32 = 8.0;

/// Members of one size that start in one region. They can trade places.
struct Class<'a> {
    /// Indices into the [`Members`].
    members: Vec<usize>,
    ground: FreeGround<'a>,
    spots: Vec<Vec2>,
    /// The indices of the `spots` that were not free.
    refused: Vec<usize>,
}

/// The metres that other formations keep from the middle of each of an order's places.
pub(super) fn room_round_places(order: &Order) -> f32 {
    let radius = order.spaced_radius;
    let spacing = order.task.plan().map_or(3.0 * radius, |plan| plan.spacing_for(radius));
    let has_ranks = order.policy.mates && order.members.len() > 1 && order.policy.approach.is_none();
    if has_ranks { ROOM_SPACINGS * spacing.min(MAX_RANK_SPACING * scale_for(radius)) - radius } else { 0.0 }
}

/// Sets each member's spot and claims it. Returns the members of each class.
pub(super) fn find_spots(stage: &mut OrdersStage, members: &mut Members, claims: &mut Claims) -> Vec<Vec<usize>> {
    let order = &stage.orders[members.order];
    let Some(plan) = order.task.plan() else {
        let classes = find_loose_spots(stage, members, claims);
        note_outcome(stage, members, Vec2::ZERO);
        return classes;
    };
    let first_claim = claims.len();
    let mut classes = classes(stage, order, members);
    let shift = place_formation(plan.to, &mut classes, members, claims);
    claims.reserve_room(first_claim, room_round_places(order));
    let classes = take_spots(classes, members);
    note_outcome(stage, members, shift);
    classes
}

/// Like [`find_spots`], for places that make no shape. [`note_outcome`] must follow.
pub(super) fn find_loose_spots(stage: &OrdersStage, members: &mut Members, claims: &mut Claims) -> Vec<Vec<usize>> {
    let order = &stage.orders[members.order];
    let first_claim = claims.len();
    let mut classes = classes(stage, order, members);
    let target =
        order.policy.approach.and_then(|approach| Some((Outline::of(stage, approach.target)?, approach.range())));
    if let Some((outline, range)) = &target {
        place_round(outline, *range, stage.map.grid(), &mut classes, members, claims);
    } else {
        members.places.iter_mut().for_each(|place| place.access = Access::Open);
        for class in &mut classes {
            class.refused = class.ground.claim_free(&class.spots, |_| true, claims);
        }
        place_one_by_one(&mut classes, members, order.policy.stands, claims);
    }
    claims.reserve_room(first_claim, room_round_places(order));
    let classes = take_spots(classes, members);
    // Round a target the best place is the one that there is, so that looking again moves nobody.
    for place in members.places.iter_mut().filter(|place| target.is_some() && place.access == Access::Open) {
        place.ideal = place.spot;
    }
    classes
}

fn take_spots(classes: Vec<Class>, members: &mut Members) -> Vec<Vec<usize>> {
    for class in &classes {
        class.members.iter().zip(&class.spots).for_each(|(&index, &spot)| members.places[index].spot = spot);
    }
    classes.into_iter().map(|class| class.members).collect()
}

pub(super) fn note_outcome(stage: &mut OrdersStage, members: &Members, shift: Vec2) {
    let order = &mut stage.orders[members.order];
    order.shift = shift;
    order.displaced = members.places.iter().any(|place| place.spot != place.ideal);
    order.cut_off = members.places.iter().any(|place| place.access == Access::CutOff);
}

/// The members by size, layer and region, the largest first.
fn classes<'a>(stage: &'a OrdersStage, order: &Order, members: &Members) -> Vec<Class<'a>> {
    let fits_each_size = order.task.plan().is_some_and(Move::fits_each_size);
    let class_of = |index: usize| {
        let row = members.rows[index];
        let position = members.positions[index];
        let map = stage.map.view(&stage.settings[row]);
        // Those who stay where they are need no way there, unless they must first get out of a wall.
        let travels = !order.policy.stands || map.is_buried_at(position);
        let region = if travels { map.region_at(position) } else { None };
        let size = fits_each_size.then(|| size_step(map.radius));
        let layer = Traveller::from(&stage.settings[row]).layer;
        (Reverse((map.footprint(), size)), layer, region)
    };
    let class = |((Reverse((footprint, _)), _, region), indices): (_, Vec<usize>)| {
        let settings = indices.iter().map(|&index| &stage.settings[members.rows[index]]);
        let largest = settings.reduce(|a, b| if b.radius > a.radius { b } else { a }).expect("a class has members");
        let mut map = stage.map.view(largest);
        if order.policy.stands && Footprint::of_radius(map.radius - CRUSH_ALLOWANCE) == footprint {
            map.radius -= CRUSH_ALLOWANCE;
        }
        let mut ground = FreeGround::new(map, region);
        if let Some(plan) = order.task.plan() {
            let spacing = plan.spacing_for(order.spaced_radius) * (map.radius / order.spaced_radius).max(1.0);
            ground.stride = order.facing.map_or(Vec2::X, Vec2::perp) * spacing;
            ground.is_formation = true;
        }
        let spots = indices.iter().map(|&index| members.places[index].ideal).collect();
        Class { members: indices, ground, spots, refused: Vec::new() }
    };
    lots_of_all(members.rows.len(), class_of).into_iter().map(class).collect()
}

/// The nearest ground to a goal for units that come from `origin`, and whether it is too far off to count as there.
fn landing(ground: &FreeGround, goal: Vec2, origin: Vec2, extent: f32) -> (Vec2, Access) {
    let MapView { walls, nav, radius, .. } = ground.map;
    let goal = walls.bounds().nearest_point(goal).min(walls.size().as_vec2() - radius).max(Vec2::splat(radius));
    let beside = walls.push_out(goal, radius);
    if ground.is_reachable(beside) {
        return (beside, Access::Open);
    }
    let Some(nearest) = ground.nearest_reachable(goal.move_towards(origin, APPROACH_BIAS)) else {
        return (origin, Access::CutOff);
    };
    let gap = nearest.distance(goal) - radius;
    let is_there = if nav.grid().is_solid_at(goal) {
        gap < extent + SOLID_GOAL_REACH * ground.map.scale()
    } else {
        gap < OPEN_GOAL_REACH && walls.is_clear(goal, nearest, 0.0)
    };
    (nearest, if is_there { Access::Open } else { Access::CutOff })
}

/// Shifts the shape to fit, and then lets it give way at its edge. Returns the shift of its first class.
fn place_formation(to: Vec2, classes: &mut [Class], members: &mut Members, claims: &mut Claims) -> Vec2 {
    let extent = math::extent(members.places.iter().map(|place| place.ideal), to);
    let sample: Vec<Vec2> = FreeGround::sample(&members.places).map(|place| place.ideal).collect();
    let mut fits: Vec<(Vec2, Vec2, Vicinity)> = Vec::new();
    for class in classes.iter_mut() {
        let origin = math::centroid(class.members.iter().map(|&index| members.positions[index]));
        let (anchor, access) = landing(&class.ground, to, origin, extent);
        class.members.iter().for_each(|&index| members.places[index].access = access);
        let is_cut_off = access == Access::CutOff;
        class.ground.avoids_doors = is_cut_off && class.ground.map.footprint() > Footprint::ONE_CELL;
        // A formation that is shut out waits on the near side, instead of ringing the walls.
        let centre = if is_cut_off { anchor } else { class.ground.map.walls.bounds().nearest_point(to) };
        let size = class.ground.compact_size(members.places.len()).min(extent);
        let longest = class.ground.longest_shift(centre, size, claims);
        let vicinity = Vicinity::new(class.ground.map, anchor, extent + longest, size);
        // Classes that can all get there shift alike, so that the shape stays whole.
        let shared = fits.iter().find(|(known, ..)| *known == centre).map(|&(_, shift, _)| shift);
        let shift = shared.unwrap_or_else(|| {
            let moved: Vec<Vec2> = sample.iter().map(|&place| place + (centre - to)).collect();
            centre - to + class.ground.shift_to_fit(&moved, &vicinity, longest, origin - centre, claims)
        });
        fits.push((centre, shift, vicinity));
    }
    // Everyone whose place is free claims it before the rest look for ground.
    for (class, (_, shift, vicinity)) in classes.iter_mut().zip(&fits) {
        class.spots.iter_mut().for_each(|spot| *spot += *shift);
        class.refused = class.ground.claim_free(&class.spots, |spot| vicinity.contains(spot), claims);
    }
    for (class, (.., vicinity)) in classes.iter_mut().zip(&fits) {
        let refused = std::mem::take(&mut class.refused);
        class.relocate(&refused, vicinity, members, claims);
    }
    fits.first().map_or(Vec2::ZERO, |&(_, shift, _)| shift)
}

/// Those with a spot in range keep it, the nearest of the rest take what room is left, and the others wait close by.
fn place_round(
    outline: &Outline,
    range: f32,
    walls: &Grid,
    classes: &mut [Class],
    members: &mut Members,
    claims: &mut Claims,
) {
    members.places.iter_mut().for_each(|place| place.access = Access::Open);
    for class in classes.iter_mut() {
        let walls = if class.ground.map.flies() { class.ground.map.walls } else { walls };
        let surround = Surround { outline, walls, range, ground: class.ground };
        let position = |i: usize| members.positions[class.members[i]];
        let keeps =
            |i: usize, claims: &mut Claims| surround.try_claim(members.places[class.members[i]].spot, 0.0, claims);
        // One that stands on its spot keeps it before one that is still on its way to the same ground.
        let mut in_turn: Vec<usize> = (0..class.members.len()).collect();
        in_turn.sort_by_key(|&i| position(i).distance(members.places[class.members[i]].spot) > REACHED_METRES);
        let (kept, mut rest): (Vec<usize>, Vec<usize>) = in_turn.into_iter().partition(|&i| keeps(i, claims));
        kept.into_iter().for_each(|i| class.spots[i] = members.places[class.members[i]].spot);
        rest.sort_by(|&a, &b| outline.gap(position(a), 0.0).total_cmp(&outline.gap(position(b), 0.0)));
        let found = surround.claim(math::centroid(rest.iter().map(|&i| position(i))), rest.len(), claims);
        rest.iter().zip(&found).for_each(|(&i, &spot)| class.spots[i] = spot);
        let waiting = &rest[found.len()..];
        let spots: Vec<Vec2> = waiting.iter().map(|&i| class.spots[i]).collect();
        class.refused = class.ground.claim_free(&spots, |_| true, claims).into_iter().map(|i| waiting[i]).collect();
    }
    place_one_by_one(classes, members, false, claims);
}

/// Moves each place that is not free to ground near itself. Those in one small square look for it together.
fn place_one_by_one(classes: &mut [Class], members: &mut Members, stands: bool, claims: &mut Claims) {
    for class in classes {
        let mut clusters = BTreeMap::<[i32; 2], (Vec2, Vec<usize>)>::new();
        for i in std::mem::take(&mut class.refused) {
            let index = class.members[i];
            let (anchor, access) = landing(&class.ground, class.spots[i], members.positions[index], 0.0);
            members.places[index].access = if stands { Access::Open } else { access };
            class.spots[i] = anchor;
            clusters.entry(anchor.as_ivec2().into()).or_insert((anchor, Vec::new())).1.push(i);
        }
        for (anchor, cluster) in clusters.into_values() {
            let is_cut_off = members.places[class.members[cluster[0]]].access == Access::CutOff;
            class.ground.avoids_doors = is_cut_off && class.ground.map.footprint() > Footprint::ONE_CELL;
            let size = class.ground.compact_size(cluster.len());
            class.relocate(&cluster, &Vicinity::new(class.ground.map, anchor, size, size), members, claims);
        }
    }
}

impl Class<'_> {
    /// Moves some spots to free ground. A unit for which there is no room stays where it is.
    fn relocate(&mut self, refused: &[usize], vicinity: &Vicinity, members: &mut Members, claims: &mut Claims) {
        let MapView { walls, radius, .. } = self.ground.map;
        for i in self.ground.relocate(&mut self.spots, refused, vicinity, claims) {
            self.spots[i] = walls.push_out(members.positions[self.members[i]], radius);
            members.places[self.members[i]].access = Access::CutOff;
        }
    }
}
