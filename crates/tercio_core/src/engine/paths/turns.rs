//! Taking turns at chokepoints. One way in has a chokepoint at a time, and the others wait clear of it.

use glam::{IVec2, Vec2};

use super::ahead::Way;
use super::queues;
use super::stage::{PathsStage, Seen, entry_for};
use crate::engine::jobs;
use crate::engine::state::{OrderId, Ticket, Unit, UnitId};
use crate::engine::time::{TICKS_PER_SECOND, is_due};
use crate::map::{Chokepoints, Grid, Width};

const TURN_TICKS: u32 = 4;
/// A unit asks for its turn this many metres and seconds before a chokepoint, which leaves room to come out.
const NOTICE_METRES: f32 = 4.0;
const NOTICE_SECONDS: f32 = 0.5;
/// It keeps its ticket this many metres further off, so that being jostled does not lose it its turn.
const KEEP_METRES: f32 = 3.0;
/// The metres between the points at which its way is tested.
const SAMPLE_STEP: f32 = 0.5;
/// A side lets no more in once it has had the chokepoint, and another has waited, for this long.
const MAX_TURN_TICKS: u32 = 20 * TICKS_PER_SECOND;

/// The first narrow cell on a unit's way, the cell before it, and the width that it is narrow for.
struct Narrows {
    entry: IVec2,
    mouth: Option<IVec2>,
    width: Width,
}

/// A unit at one chokepoint.
struct Applicant {
    /// The name of the chokepoint.
    chokepoint: [i32; 2],
    id: UnitId,
    order: OrderId,
    team: u8,
    mouth: Option<[i32; 2]>,
    /// The square of the metres to the entry.
    distance: f32,
    ticket: Ticket,
}

pub(super) fn take_turns(stage: &mut PathsStage, chokepoints: &mut Chokepoints) {
    if stage.seen.map.edits.iter().any(|edit| edit.is_of_walls()) {
        *chokepoints = Chokepoints::default();
    }
    if !is_due(stage.seen.tick, 1, TURN_TICKS) {
        return;
    }
    let nearing = jobs::find(stage.seen.roster.len(), |row| {
        Some((row, may_be_near_narrows(&stage.seen, row).then(|| narrows_ahead(stage, row))??))
    });
    let mut applicants: Vec<Applicant> =
        nearing.into_iter().filter_map(|(row, narrows)| apply(stage, chokepoints, row, narrows)).collect();
    applicants.sort_unstable_by_key(|applicant| (applicant.chokepoint, applicant.team, applicant.id));
    for queue in applicants.chunk_by_mut(|a, b| a.chokepoint == b.chokepoint) {
        // Enemies do not wait for each other, so where they meet each team has its own queue.
        let last_team = queue[queue.len() - 1].team;
        let is_contested =
            queue.iter().any(|applicant| stage.seen.map.alliances.are_enemies(applicant.team, last_team));
        queue.chunk_by_mut(|a, b| !is_contested || a.team == b.team).for_each(|queue| admit(queue, stage.seen.tick));
    }
    stage.traffic.tickets = applicants.into_iter().map(|applicant| (applicant.id, applicant.ticket)).collect();
    stage.traffic.tickets.sort_unstable_by_key(|&(id, _)| id);
    queues::form(stage);
}

/// The metres before a chokepoint at which a unit asks for its turn.
#[inline]
fn notice(settings: &Unit) -> f32 {
    NOTICE_METRES * settings.scale() + NOTICE_SECONDS * settings.speed + settings.radius
}

#[inline]
fn may_be_near_narrows(seen: &Seen, row: usize) -> bool {
    if seen.sleep.is_asleep(row) {
        return false;
    }
    let settings = &seen.settings[row];
    let walls = seen.map.view(settings).walls;
    let position = seen.bodies[row].position;
    let reach = notice(settings) + KEEP_METRES * settings.scale();
    walls.free_distance(position) <= reach
        && (Width::for_radius(settings.radius) != Width::USUAL || walls.may_have_narrows(position, reach))
}

/// A large unit goes by the chokepoints of the usual size where it can, so that it takes turns with everyone there.
#[inline(never)]
fn narrows_ahead(stage: &PathsStage, row: usize) -> Option<Narrows> {
    let seen = &stage.seen;
    let assignment = &seen.assignments[row];
    if seen.has_settled(row)
        || seen.conditions[row].is_restrained()
        || seen.orders[assignment.order].policy.drive.is_some()
    {
        return None;
    }
    let map = seen.map.view(&seen.settings[row]);
    let position = seen.bodies[row].position;
    let notice = notice(&seen.settings[row]);
    let has_ticket = stage.traffic.ticket_of(seen.roster.id(row)).is_some();
    let way = Way {
        map,
        position,
        place: &assignment.place,
        end: entry_for(seen, stage.passages, row).unwrap_or(assignment.place.spot),
        follower: &stage.followers[row],
        march: stage.traffic.marches.get(&assignment.march()),
        route: stage.routes[row].as_deref(),
    };
    let line = way.ahead(notice + if has_ticket { KEEP_METRES * map.scale() } else { 0.0 });
    let own = Width::for_radius(map.radius);
    let for_own_size = || (own != Width::USUAL).then(|| first_narrows(map.walls, &line, own))?;
    first_narrows(map.walls, &line, Width::USUAL).or_else(for_own_size)
}

fn first_narrows(walls: &Grid, line: &[Vec2], width: Width) -> Option<Narrows> {
    let mut mouth = None;
    for leg in line.windows(2) {
        let steps = (leg[0].distance(leg[1]) / SAMPLE_STEP).ceil().max(1.0);
        for cell in (0..=steps as u32).map(|step| leg[0].lerp(leg[1], step as f32 / steps).as_ivec2()) {
            if mouth == Some(cell) || walls.is_solid(cell) {
                continue;
            }
            if walls.is_narrow(cell, width) {
                return Some(Narrows { entry: cell, mouth, width });
            }
            mouth = Some(cell);
        }
    }
    None
}

/// Renews a unit's ticket for the chokepoint ahead, or gives it a new one.
fn apply(
    stage: &PathsStage,
    chokepoints: &mut Chokepoints,
    row: usize,
    Narrows { entry, mouth, width }: Narrows,
) -> Option<Applicant> {
    let seen = &stage.seen;
    let walls = seen.map.view(&seen.settings[row]).walls;
    let viewer = seen.map.viewer(&seen.settings[row]);
    let id = seen.roster.id(row);
    let held = stage.traffic.ticket_of(id);
    let held_for = held.and_then(|held| Some(chokepoints.at(viewer, held.width, walls, held.entry)?.name));
    let chokepoint = chokepoints.at(viewer, width, walls, entry)?;
    let held = if held_for == Some(chokepoint.name) { held } else { None };
    let mouth_of = |cell: Option<IVec2>| chokepoint.mouth(cell?);
    let ticket = match held {
        Some(held) if mouth_of(mouth).is_none() => Ticket { entry, width, ..held },
        Some(held) if mouth_of(mouth) == mouth_of(held.mouth) => Ticket { entry, width, mouth, ..held },
        // One that sets out from inside cannot wait clear.
        _ => Ticket { entry, width, mouth, admitted: mouth.is_none(), since_tick: seen.tick },
    };
    let distance = seen.bodies[row].position.distance_squared(entry.as_vec2() + 0.5);
    Some(Applicant {
        chokepoint: chokepoint.name,
        id,
        order: seen.assignments[row].order,
        team: seen.settings[row].team,
        mouth: mouth_of(ticket.mouth),
        distance,
        ticket,
    })
}

/// Lets in those who come the same way as the ones inside, unless another side has waited long enough.
fn admit(queue: &mut [Applicant], tick: u32) {
    if !queue.iter().any(|applicant| applicant.ticket.admitted) {
        let rank = |applicant: &&mut Applicant| (applicant.ticket.since_tick, applicant.distance.to_bits());
        if let Some(first) = queue.iter_mut().min_by_key(rank) {
            first.ticket = Ticket { admitted: true, since_tick: tick, ..first.ticket };
        }
    }
    let admitted = || queue.iter().filter(|applicant| applicant.ticket.admitted);
    let began = admitted().map(|applicant| applicant.ticket.since_tick).min().unwrap_or(tick);
    let mut mouths: Vec<[i32; 2]> = admitted().filter_map(|applicant| applicant.mouth).collect();
    mouths.dedup();
    let mut orders: Vec<OrderId> = admitted().map(|applicant| applicant.order).collect();
    orders.dedup();
    let has_turn = |applicant: &Applicant| {
        applicant.mouth.is_none_or(|mouth| mouths.contains(&mouth)) || orders.contains(&applicant.order)
    };
    let is_overdue =
        |applicant: &Applicant| !has_turn(applicant) && tick - applicant.ticket.since_tick.max(began) > MAX_TURN_TICKS;
    if queue.iter().any(is_overdue) {
        return;
    }
    for applicant in queue.iter_mut().filter(|applicant| has_turn(applicant)) {
        applicant.ticket = Ticket { admitted: true, since_tick: began, ..applicant.ticket };
    }
}
