//! Units joining, leaving and changing.

use bevy::prelude::*;

use super::{CommandQueue, Move, Task};
use crate::crowd::MAX_AGENTS;
use crate::files::{Result, ensure};
use crate::formation::{Claims, Formation};
use crate::map::{CellRect, Footprint};
use crate::math;
use crate::sim::army::{Traits, with_army};
use crate::sim::orders::{self, Duty, Orders};
use crate::sim::paths::Pilot;
use crate::sim::steering::{Rest, Steer};
use crate::sim::{Battlefield, Body, GroupIndex, Groups, Roster, Seed, Setting, Unit, UnitId};

/// What the simulation adds to a unit's entity.
pub(super) type Kit = (UnitId, GroupIndex, Traits, Body, Duty, Pilot, Steer, Rest);

fn check_count(world: &World, count: usize) -> Result<()> {
    let total = world.resource::<Roster>().living + count;
    ensure!(total <= MAX_AGENTS, "{total} units are over the limit of 1,000,000");
    Ok(())
}

/// Numbers new units and equips them to stand where they are, under a new order.
fn kits(
    world: &mut World,
    group: GroupIndex,
    bodies: &[Body],
    task: Task,
) -> impl Iterator<Item = (Unit, Kit)> + use<> {
    let first = world.resource::<Roster>().entities.len() as u32;
    let (template, seed) = (world.resource::<Groups>().at(group).clone(), *world.resource::<Seed>());
    let ids = (first..first + bodies.len() as u32).map(UnitId);
    let mut field = world.resource_mut::<Battlefield>();
    ids.clone().for_each(|id| field.map.prepare(Footprint::of_radius(template.unit_numbered(id, seed).radius)));
    let area = CellRect::covering(math::bounds(bodies.iter().map(Body::position)));
    let order =
        world.resource_mut::<Orders>().open_standing(ids.clone().collect(), task, area, template.greatest_radius());
    ids.zip(bodies.to_vec()).map(move |(id, body)| {
        let unit = template.unit_numbered(id, seed);
        (unit, (id, group, Traits(unit), body, Duty::standing(order, body.position), default(), default(), default()))
    })
}

fn enrol(world: &mut World, entities: &[Entity]) {
    let mut roster = world.resource_mut::<Roster>();
    roster.entities.extend(entities.iter().copied().map(Some));
    roster.living += entities.len();
}

fn spawn(world: &mut World, group: GroupIndex, positions: &[Vec2], task: Task) {
    let field = world.resource::<Battlefield>();
    let bodies: Vec<Body> = positions.iter().map(|&position| Body::at(field.clamp(position), Vec2::NEG_Y)).collect();
    let kits = kits(world, group, &bodies, task);
    let entities: Vec<Entity> = world.spawn_batch(kits).collect();
    enrol(world, &entities);
}

pub(super) fn spawn_exactly(world: &mut World, group: &str, positions: &[Vec2]) -> Result<()> {
    check_count(world, positions.len())?;
    let group = world.resource_mut::<Groups>().find_or_add(group);
    spawn(world, group, positions, Task::Stop);
    Ok(())
}

pub(super) fn spawn_square(world: &mut World, name: &str, count: usize, at: Vec2) -> Result<()> {
    check_count(world, count)?;
    let groups = world.resource::<Groups>();
    let radius = groups.find(name).map_or(Unit::default().radius, |group| groups.at(group).greatest_radius());
    let positions = free_square(world, count, at, radius);
    ensure!(
        positions.len() == count,
        "group `{name}` does not fit: there is room for {} of {count} units",
        positions.len()
    );
    let group = world.resource_mut::<Groups>().find_or_add(name);
    let formation = orders::formation_of_group(world, group);
    let first = world.resource::<Roster>().entities.len() as u32;
    spawn(world, group, &positions, Move::to(at).facing(0.0).into());
    if let Some(formation) = formation {
        orders::join(world, formation, (first..first + count as u32).map(UnitId).collect());
    }
    Ok(())
}

/// A square moved off walls and other units. It is short of `count` if there is no more room.
fn free_square(world: &mut World, count: usize, at: Vec2, radius: f32) -> Vec<Vec2> {
    let spacing = Move::to(at).spacing_for(radius);
    let mut places: Vec<Vec2> =
        Formation::default().places(count, spacing).points.iter().map(|place| at + *place).collect();
    let mut claims = Claims::new(count + world.resource::<Roster>().living);
    for (body, duty, traits) in world.query::<(&Body, &Duty, &Traits)>().iter(world) {
        claims.claim(body.position, traits.radius);
        if duty.place.spot != body.position {
            claims.claim(duty.place.spot, traits.radius);
        }
    }
    let mut field = world.resource_mut::<Battlefield>();
    field.map.prepare(Footprint::of_radius(radius));
    field.refresh_map();
    let mut ground = field.free_ground(radius, field.region_at(field.clamp(at), radius), Vec2::X * spacing);
    let refused = ground.claim_free(&places, &mut claims);
    let mut homeless = ground.relocate(&mut places, &refused, f32::INFINITY, &mut claims);
    if !homeless.is_empty() {
        ground.region = None;
        homeless = ground.relocate(&mut places, &homeless, f32::INFINITY, &mut claims);
    }
    places.truncate(count - homeless.len());
    places
}

/// Makes units of a game's own entities, and returns where they stand.
pub(super) fn adopt(world: &mut World, group: &str, entities: &[Entity]) -> Result<Vec<Vec2>> {
    check_count(world, entities.len())?;
    let body = |&entity: &Entity| {
        let transform = world.get::<Transform>(entity).copied().filter(Transform::is_finite).unwrap_or_default();
        let heading = (transform.rotation * Vec3::NEG_Z).xz().normalize_or(Vec2::NEG_Y);
        Body::at(world.resource::<Battlefield>().clamp(transform.translation.xz()), heading)
    };
    let bodies: Vec<Body> = entities.iter().map(body).collect();
    let group = world.resource_mut::<Groups>().find_or_add(group);
    let kits = kits(world, group, &bodies, Task::Stop).map(|(_, kit)| kit);
    world.insert_batch(entities.iter().copied().zip(kits));
    enrol(world, entities);
    Ok(bodies.iter().map(Body::position).collect())
}

pub(super) fn remove(world: &mut World, ids: &[UnitId]) {
    // The despawn hook reports to the queue, as it does for a game's own despawns. These need no second note.
    let waiting = std::mem::take(&mut world.resource_mut::<CommandQueue>().0);
    let mut left = Vec::new();
    for &id in ids {
        if let Some(entity) = world.resource::<Roster>().entity(id) {
            left.extend(world.get::<Duty>(entity).map(|duty| duty.order));
            world.despawn(entity);
        }
    }
    let sent_meanwhile = std::mem::replace(&mut world.resource_mut::<CommandQueue>().0, waiting);
    let is_news = |request: &super::Request| match request {
        super::Request::Discharge(units) => units.iter().any(|(id, _)| ids.binary_search(id).is_err()),
        _ => true,
    };
    world.resource_mut::<CommandQueue>().0.extend(sent_meanwhile.into_iter().filter(is_news));
    orders::close_ranks(world, left.into_iter());
}

pub(super) fn place(world: &mut World, id: UnitId, to: Vec2) {
    let to = world.resource::<Battlefield>().clamp(to);
    with_army(world, |army, _| {
        if let Some(soldier) = army.wake(id) {
            *soldier.body = Body::at(to, soldier.body.heading);
            (*soldier.pilot, *soldier.steer, soldier.duty.settled) = (default(), default(), false);
        }
    });
}

pub(super) fn tune(world: &mut World, ids: &[UnitId], settings: &[(Setting, f32)]) {
    let changes_places = settings.iter().any(|(setting, _)| matches!(setting, Setting::Radius | Setting::Speed));
    with_army(world, |army, orders| {
        for &id in ids {
            if let Some(soldier) = army.wake(id).filter(|_| changes_places) {
                orders[soldier.duty.order].request(orders::Rework::Shape);
            }
        }
    });
    for &id in ids {
        let Some(entity) = world.resource::<Roster>().entity(id) else { continue };
        let Some(mut traits) = world.get_mut::<Traits>(entity) else { continue };
        let unit = traits.with_all(settings);
        traits.0 = unit;
        world.resource_mut::<Battlefield>().map.prepare(Footprint::of_radius(unit.radius));
        world.entity_mut(entity).insert(unit);
    }
}
