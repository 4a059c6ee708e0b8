//! Saves the entities that stand for obstacles, and brings them back in line with a restored state.

use std::collections::BTreeMap;

use bevy::ecs::change_detection::Tick as ChangeTick;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::ecs::world::WorldId;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::hierarchy::{ancestors, world_from_local};
use crate::obstacles::{Build, ObstacleEntities, StandIn, cells_of};
use crate::parents::{Parents, SavedParent, line_of};
use crate::{Body, Gate, Obstacle, Outline, Simulator};
use tercio_core::engine::ObstacleId;
use tercio_core::map::CellRect;

/// An obstacle's entity as a save describes it, in the space of its first parent, or else in the world's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Building {
    obstacle: ObstacleId,
    shape: Shape,
    translation: Vec3,
    rotation: Quat,
    scale: Vec3,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parents: Vec<SavedParent>,
}

/// An [`Obstacle`], with the same variants in every build.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Shape {
    Box(Vec2),
    Circle(f32),
    Collider,
    Outline(Outline),
}

impl Building {
    /// By number.
    pub(crate) fn all(world: &World) -> Vec<Self> {
        let ids = Parents::ids(world);
        let describe = |(obstacle, entity)| {
            let parents = SavedParent::line_of(world, entity, &ids);
            let shape = match *world.get::<Obstacle>(entity)? {
                Obstacle::Box(size) => Shape::Box(size),
                Obstacle::Circle(radius) => Shape::Circle(radius),
                #[cfg(feature = "rapier")]
                Obstacle::Collider => Shape::Collider,
                Obstacle::Outline => Shape::Outline(world.get(entity).cloned().unwrap_or(Outline::polygon([]))),
            };
            let Transform { translation, rotation, scale } = match world.get::<ChildOf>(entity) {
                Some(_) if parents.is_empty() => Transform::from_matrix(world_from_local(world, entity)?.into()),
                _ => *world.get(entity)?,
            };
            Some(Self { obstacle, shape, translation, rotation, scale, parents })
        };
        world.resource::<ObstacleEntities>().iter().filter_map(describe).collect()
    }

    fn build(&self) -> Option<Build> {
        let obstacle = match self.shape {
            Shape::Box(size) => Obstacle::Box(size),
            Shape::Circle(radius) => Obstacle::Circle(radius),
            #[cfg(feature = "rapier")]
            Shape::Collider => Obstacle::Collider,
            #[cfg(not(feature = "rapier"))]
            Shape::Collider => return None,
            Shape::Outline(_) => Obstacle::Outline,
        };
        let outline = if let Shape::Outline(outline) = &self.shape { Some(outline.clone()) } else { None };
        let transform = Transform { translation: self.translation, rotation: self.rotation, scale: self.scale };
        Some(Build { obstacle, transform, outline })
    }
}

/// The very entities that had an [`Obstacle`] at some moment. They mean something only in the world that they are from.
#[derive(Debug, Clone)]
pub(crate) struct Originals {
    world: WorldId,
    taken_at: ChangeTick,
    /// A disabled one has no obstacle.
    entities: Vec<(Entity, Option<ObstacleId>, Build)>,
    /// Those entities and their ancestors, each with its parent. A unit's place in the world is the state's business.
    lineage: EntityHashMap<(Option<Transform>, Option<Entity>)>,
    parents: Parents,
}

impl Originals {
    pub fn of(world: &mut World) -> Self {
        let mut entities = Vec::new();
        if world.resource::<ObstacleEntities>().are_in_use {
            let mut query = world.query_filtered::<Entity, (With<Obstacle>, Allow<Disabled>)>();
            let known = world.resource::<ObstacleEntities>();
            let describe = |entity| Some((entity, known.obstacle_of(entity), Build::of(world.entity(entity))?));
            entities.extend(query.iter(world).filter_map(describe));
        }
        let line = |&(entity, ..): &(Entity, _, _)| std::iter::once(entity).chain(ancestors(world, entity));
        let placed = |entity| {
            let transform = if world.get::<Body>(entity).is_none() { world.get::<Transform>(entity) } else { None };
            (entity, (transform.copied(), ancestors(world, entity).next()))
        };
        let lineage = entities.iter().flat_map(line).map(placed).collect();
        Self {
            world: world.id(),
            taken_at: world.increment_change_tick(),
            entities,
            lineage,
            parents: Parents::of(world),
        }
    }

    /// Puts those that still exist back as they were.
    fn put_back(&self, world: &mut World) {
        for (&entity, &(transform, parent)) in &self.lineage {
            let is_parent_gone = parent.is_some_and(|parent| world.get_entity(parent).is_err());
            let Ok(mut original) = world.get_entity_mut(entity) else { continue };
            if let Some(transform) = transform.filter(|then| original.get() != Some(then)) {
                original.insert(transform);
            }
            match parent {
                _ if is_parent_gone || original.get().map(ChildOf::parent) == parent => {}
                Some(parent) => _ = original.insert(ChildOf(parent)),
                None => _ = original.remove::<ChildOf>(),
            }
        }
        for &(entity, id, ref build) in &self.entities {
            let Ok(mut original) = world.get_entity_mut(entity) else { continue };
            if Build::of(original.as_readonly()).as_ref() != Some(build) {
                build.clone().put_on(&mut original);
            }
            match id {
                Some(id) => {
                    original.remove::<Disabled>();
                    world.resource_mut::<ObstacleEntities>().bind(id, entity);
                }
                None => _ = original.insert_if_new(Disabled),
            }
        }
    }

    /// Whether they are entities of a world.
    pub fn are_of(&self, world: &World) -> bool {
        self.world == world.id()
    }

    /// Whether an entity of their world existed at their moment.
    pub fn had(&self, world: &World, entity: Entity) -> bool {
        !world.entity(entity).spawn_tick().is_newer_than(self.taken_at, world.read_change_tick())
    }
}

/// Gives the obstacles of a state that has just been restored their entities, and returns those that are left over.
///
/// `before` has the obstacles of the state that it replaced, and `next` is the number for the next new building.
pub(crate) fn match_buildings(
    world: &mut World,
    (buildings, next): (&[Building], u32),
    originals: Option<&Originals>,
    before: &BTreeMap<ObstacleId, Vec<CellRect>>,
) -> Vec<Entity> {
    let mut known = world.resource_mut::<ObstacleEntities>();
    let was_in_game: BTreeMap<Entity, ObstacleId> = known.iter().map(|(id, entity)| (entity, id)).collect();
    known.forget();
    known.next = next;
    originals.inspect(|originals| originals.put_back(world));

    let mut surplus = Vec::new();
    for entity in take_over(world, |entity| was_in_game.get(&entity).and_then(|id| before.get(id))) {
        match originals {
            Some(originals) if originals.had(world, entity) => {
                world.entity_mut(entity).remove::<(Obstacle, Outline)>();
            }
            // One that a game has just spawned for a save that it loads is its own addition to that.
            None if !was_in_game.contains_key(&entity) => {}
            _ => {
                let is_new = |&parent: &Entity| originals.is_none_or(|originals| !originals.had(world, parent));
                surplus.push(entity);
                surplus.extend(line_of(world, entity).into_iter().take_while(is_new));
            }
        }
    }

    // A rollback that is played on must not tell a stand-in from the building that the other players still have.
    let gives_way_until = if originals.is_some() { Simulator::state_of(world).tick() } else { u32::MAX };
    let mut parents = originals.map(|originals| originals.parents.clone()).unwrap_or_default();
    for building in buildings {
        if let Some(entity) = world.resource::<ObstacleEntities>().entity_of(building.obstacle) {
            parents.recognise(world, entity, &building.parents);
        }
    }
    for building in buildings {
        let is_missing = world.resource::<ObstacleEntities>().entity_of(building.obstacle).is_none();
        if is_missing && let Some(made_as) = building.build() {
            let entity = world.spawn_empty().id();
            made_as.clone().put_on(&mut world.entity_mut(entity));
            parents.adopt(world, entity, &building.parents);
            let mut known = world.resource_mut::<ObstacleEntities>();
            known.bind(building.obstacle, entity);
            known.stand_ins.insert(entity, StandIn { made_as, gives_way_until });
        }
    }
    match_gates(world);
    surplus.retain(|entity| !parents.0.values().any(|parent| parent == entity));
    surplus
}

/// The state knows whom each gate is open to, so the components follow it.
fn match_gates(world: &mut World) {
    let gates = Simulator::state_of(world).walls().gates();
    let differs = |(id, entity): (ObstacleId, Entity)| {
        let open_to = gates.get(&id).cloned().unwrap_or_default();
        let shown = world.get::<Gate>(entity).map_or(&[][..], |gate| &gate.0);
        (shown != open_to).then_some((entity, Gate(open_to)))
    };
    let stale: Vec<_> = world.resource::<ObstacleEntities>().iter().filter_map(differs).collect();
    world.insert_batch(stale);
}

/// Has entities with no obstacle take over the one that covers their cells, and returns those that find none.
fn take_over<'a>(world: &mut World, last_cells: impl Fn(Entity) -> Option<&'a Vec<CellRect>>) -> Vec<Entity> {
    if !world.resource::<ObstacleEntities>().are_in_use {
        return Vec::new();
    }
    let mut homeless: Vec<Entity> = world.query_filtered::<Entity, With<Obstacle>>().iter(world).collect();
    world.resource_scope(|world, mut known: Mut<ObstacleEntities>| {
        homeless.retain(|&entity| known.obstacle_of(entity).is_none());
        // No stand-in that has its obstacle back is to lose it here.
        let mut vacant = Simulator::state_of(world).walls().obstacles().clone();
        vacant.retain(|&id, _| known.entity_of(id).is_none());
        let mut vacancies = known.vacancies(&vacant, 0);
        homeless.retain(|&entity| {
            let cells = last_cells(entity).cloned().unwrap_or_else(|| cells_of(world, entity));
            vacancies.take(&cells).map(|id| known.bind(id, entity)).is_none()
        });
    });
    homeless
}
