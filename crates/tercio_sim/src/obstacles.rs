//! Keeps the map's obstacles in line with the entities that have an [`Obstacle`].

use std::collections::BTreeMap;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::prelude::*;
#[cfg(feature = "rapier")]
use bevy_rapier3d::prelude::{Collider, ColliderScale};

use crate::hierarchy::world_from_local;
use crate::stand_ins::dismiss;
use crate::{Body, Command, Frame, Gate, Obstacle, Outline, Simulator};
use tercio_core::engine::ObstacleId;
use tercio_core::map::CellRect;

type IsEdited = Or<(Changed<Obstacle>, Changed<Transform>, Changed<Outline>, Changed<Gate>)>;
#[cfg(feature = "rapier")]
type IsReshaped = Or<(IsEdited, Changed<Collider>, Changed<ColliderScale>)>;
#[cfg(not(feature = "rapier"))]
type IsReshaped = IsEdited;

pub(crate) struct ObstaclesPlugin;

impl Plugin for ObstaclesPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<ObstacleEntities>().register_type::<Obstacle>().register_type::<Gate>();
        app.add_observer(|_: On<Add, Obstacle>, mut known: ResMut<ObstacleEntities>| known.are_in_use = true);
        app.add_observer(|gone: On<Remove, Obstacle>, mut known: ResMut<ObstacleEntities>| known.release(gone.entity));
        app.add_observer(|gone: On<Add, Disabled>, mut known: ResMut<ObstacleEntities>| known.release(gone.entity));
        app.add_observer(count_as_moved::<ChildOf>);
        app.add_observer(count_as_moved::<Outline>).add_observer(count_as_moved::<Gate>);
        #[cfg(feature = "rapier")]
        app.add_observer(count_as_moved::<Collider>).add_observer(count_as_moved::<ColliderScale>);
    }
}

/// The loss of a component is no change that a query can see.
fn count_as_moved<C: Component>(lost: On<Remove, C>, mut transforms: Query<&mut Transform>) {
    if let Ok(mut transform) = transforms.get_mut(lost.entity) {
        transform.set_changed();
    }
}

/// The components that decide which cells an entity covers, apart from its parents and a collider.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Build {
    pub obstacle: Obstacle,
    pub transform: Transform,
    pub outline: Option<Outline>,
}

impl Build {
    pub fn of(entity: EntityRef) -> Option<Self> {
        Some(Self { obstacle: *entity.get()?, transform: *entity.get()?, outline: entity.get().cloned() })
    }

    pub fn put_on(self, entity: &mut EntityWorldMut) {
        match self.outline {
            Some(outline) => entity.insert((self.obstacle, self.transform, outline)),
            None => entity.insert((self.obstacle, self.transform)).remove::<Outline>(),
        };
    }
}

/// An entity that a restore has made for a building that had none.
#[derive(Debug, Clone)]
pub(crate) struct StandIn {
    /// It keeps the saved cells while it is still like this.
    pub made_as: Build,
    /// Up to this tick it gives way to an entity of the game's own that covers the same cells.
    pub gives_way_until: u32,
}

#[derive(Resource, Debug, Default)]
pub(crate) struct ObstacleEntities {
    ids: EntityHashMap<ObstacleId>,
    entities: BTreeMap<ObstacleId, Entity>,
    pub stand_ins: EntityHashMap<StandIn>,
    gone: Vec<ObstacleId>,
    /// No entity has this number or a higher one.
    pub next: u32,
    pub are_in_use: bool,
    /// The frame and the map's size that their cells were found for.
    fitted_to: Option<(Frame, IVec2)>,
}

impl ObstacleEntities {
    pub fn obstacle_of(&self, entity: Entity) -> Option<ObstacleId> {
        self.ids.get(&entity).copied()
    }

    pub fn entity_of(&self, id: ObstacleId) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    /// By number.
    pub fn iter(&self) -> impl Iterator<Item = (ObstacleId, Entity)> {
        self.entities.iter().map(|(&id, &entity)| (id, entity))
    }

    /// For when the map's obstacles have been replaced. Entities then take over those that match them.
    pub fn forget(&mut self) {
        *self = Self { are_in_use: self.are_in_use, stand_ins: std::mem::take(&mut self.stand_ins), ..default() };
    }

    /// Has an entity stand for an obstacle, and returns the one that did before.
    pub fn bind(&mut self, id: ObstacleId, entity: Entity) -> Option<Entity> {
        self.next = self.next.max(id.0.saturating_add(1));
        let earlier = self.entities.insert(id, entity);
        earlier.inspect(|earlier| _ = self.ids.remove(earlier));
        self.ids.insert(entity, id);
        earlier
    }

    /// The obstacles that an entity with the same cells may take over at a tick.
    pub fn vacancies(&self, obstacles: &BTreeMap<ObstacleId, Vec<CellRect>>, tick: u32) -> Vacancies {
        let gives_way = |entity| self.stand_ins.get(entity).is_some_and(|stand_in| tick <= stand_in.gives_way_until);
        let is_vacant = |id| self.entities.get(id).is_none_or(gives_way) && self.gone.binary_search(id).is_err();
        let mut vacancies = Vacancies::default();
        for (id, cells) in obstacles.iter().rev().filter(|(id, _)| is_vacant(id)) {
            vacancies.0.entry(corners(cells)).or_default().push(*id);
        }
        vacancies
    }

    fn release(&mut self, entity: Entity) {
        self.stand_ins.remove(&entity);
        if let Some(id) = self.ids.remove(&entity) {
            self.entities.remove(&id);
            self.gone.push(id);
        }
    }
}

type Corners = Vec<[i32; 4]>;

fn corners(cells: &[CellRect]) -> Corners {
    cells.iter().map(|rect| [rect.min.x, rect.min.y, rect.max.x, rect.max.y]).collect()
}

/// Some obstacles by their cells.
#[derive(Default)]
pub(crate) struct Vacancies(BTreeMap<Corners, Vec<ObstacleId>>);

impl Vacancies {
    pub fn take(&mut self, cells: &[CellRect]) -> Option<ObstacleId> {
        self.0.get_mut(&corners(cells))?.pop()
    }
}

/// The cells of the map that an entity's [`Obstacle`] covers.
pub(crate) fn cells_of(world: &World, entity: Entity) -> Vec<CellRect> {
    let map = Simulator::state_of(world).grid();
    let frame = Simulator::frame_of(world);
    let Some((obstacle, placement)) = world.get::<Obstacle>(entity).zip(world_from_local(world, entity)) else {
        return Vec::new();
    };
    let cells = match (obstacle, world.get::<Outline>(entity)) {
        (Obstacle::Outline, Some(outline)) => outline.cells(placement, &frame, map),
        _ => obstacle.cells(placement, &frame, map),
    };
    #[cfg(feature = "rapier")]
    let cells = match (obstacle, world.get(entity)) {
        (Obstacle::Collider, Some(collider)) => {
            crate::collider::cells((collider, world.get(entity)), placement, &frame, map)
        }
        _ => cells,
    };
    cells.into_iter().map(|rect| rect.intersection(map.bounds())).filter(|rect| !rect.is_empty()).collect()
}

/// The cells that were saved for a stand-in, unless the game has changed it since.
fn saved_cells_of(world: &World, entity: Entity) -> Option<Vec<CellRect>> {
    let known = world.resource::<ObstacleEntities>();
    let is_as_saved = known.stand_ins.get(&entity)?.made_as == Build::of(world.entity(entity))?;
    let cells = Simulator::state_of(world).walls().obstacles().get(&known.obstacle_of(entity)?);
    is_as_saved.then(|| cells.cloned().unwrap_or_default())
}

/// The commands that bring the map up to date.
pub(crate) fn follow_obstacles(world: &mut World) -> Vec<Command> {
    let fit = Some((Simulator::frame_of(world), Simulator::state_of(world).grid().size()));
    let mut known = world.resource_mut::<ObstacleEntities>();
    if !known.are_in_use {
        return Vec::new();
    }
    known.gone.sort_unstable();
    let is_all_stale = std::mem::replace(&mut known.fitted_to, fit) != fit;
    let stale = world.run_system_cached_with(find_stale, is_all_stale).unwrap_or_default();
    let with_cells = |entity| (saved_cells_of(world, entity).unwrap_or_else(|| cells_of(world, entity)), entity);
    let mut changed: Vec<_> = stale.into_iter().map(with_cells).collect();
    // Numbers must not depend on the order of entities, which differs between the players of one game.
    changed.sort_by_cached_key(|(cells, _)| corners(cells));
    let (commands, replaced) =
        world.resource_scope(|world, mut known: Mut<ObstacleEntities>| number(world, &mut known, changed));
    for (stand_in, heir) in replaced {
        dismiss(world, stand_in, Some(heir));
    }
    commands
}

/// Gives new entities their obstacles. Returns the commands for all that differ, and each stand-in that has given
/// way, with its heir.
fn number(
    world: &World,
    known: &mut ObstacleEntities,
    changed: Vec<(Vec<CellRect>, Entity)>,
) -> (Vec<Command>, Vec<(Entity, Entity)>) {
    let state = Simulator::state_of(world);
    let walls = state.walls();
    let has_newcomers = changed.iter().any(|&(_, entity)| known.obstacle_of(entity).is_none());
    let mut vacancies = if has_newcomers { known.vacancies(walls.obstacles(), state.tick()) } else { default() };
    let mut commands: Vec<Command> =
        known.gone.drain(..).map(|id| Command::Obstacle { id, cells: Vec::new() }).collect();
    let mut replaced = Vec::new();
    for (cells, entity) in changed {
        let id = known.obstacle_of(entity).unwrap_or_else(|| {
            let id = vacancies.take(&cells).unwrap_or(ObstacleId(walls.next_obstacle().0.max(known.next)));
            replaced.extend(known.bind(id, entity).map(|stand_in| (stand_in, entity)));
            id
        });
        let open_to = world.get::<Gate>(entity).map_or(Vec::new(), |gate| gate.0.clone());
        let has_moved = walls.obstacles().get(&id).map_or(&[][..], Vec::as_slice) != cells;
        let has_other_teams = !cells.is_empty() && walls.gates().get(&id).map_or(&[][..], Vec::as_slice) != open_to;
        if has_moved || has_other_teams {
            commands.push(Command::obstacle(id, cells, open_to));
        }
    }
    (commands, replaced)
}

/// The entities whose cells may have changed.
fn find_stale(
    In(is_all_stale): In<bool>,
    obstacles: Query<Entity, (With<Obstacle>, With<Transform>)>,
    reshaped: Query<Entity, (With<Obstacle>, IsReshaped)>,
    children: Query<Entity, (With<Obstacle>, With<ChildOf>)>,
    lineage: Query<(Ref<Transform>, Option<Ref<ChildOf>>, Has<Body>), Allow<Disabled>>,
    known: Res<ObstacleEntities>,
) -> Vec<Entity> {
    let has_moved = |&entity: &Entity| {
        let mut chain =
            std::iter::successors(lineage.get(entity).ok(), |(_, child, _)| lineage.get(child.as_ref()?.parent()).ok());
        // Ticks move a unit without a sign, and may run with no frame between them.
        chain.any(|(transform, child, is_unit)| {
            is_unit || transform.is_changed() || child.is_some_and(|child| child.is_changed())
        })
    };
    let mut stale: Vec<Entity> = reshaped.iter().chain(children.iter().filter(has_moved)).collect();
    if is_all_stale || known.ids.len() != obstacles.iter().len() {
        stale.extend(obstacles.iter().filter(|&entity| is_all_stale || known.obstacle_of(entity).is_none()));
    }
    stale.sort_unstable();
    stale.dedup();
    stale
}
