//! Keeps the map's obstacles in line with the entities that have an [`Obstacle`].

use std::collections::BTreeMap;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::{Battlefield, Command, Core, Frame, Obstacle};
use crate::engine::ObstacleId;
use crate::map::CellRect;

#[cfg(feature = "game")]
type ColliderOf = Option<Ref<'static, bevy_rapier3d::prelude::Collider>>;
#[cfg(not(feature = "game"))]
type ColliderOf = ();

pub(super) struct ObstaclesPlugin;

impl Plugin for ObstaclesPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<ObstacleEntities>().register_type::<Obstacle>();
        app.add_observer(|_: On<Add, Obstacle>, mut known: ResMut<ObstacleEntities>| known.are_in_use = true);
        app.add_observer(|gone: On<Remove, Obstacle>, mut known: ResMut<ObstacleEntities>| known.release(gone.entity));
        app.add_observer(|gone: On<Add, Disabled>, mut known: ResMut<ObstacleEntities>| known.release(gone.entity));
    }
}

#[derive(Resource, Debug, Default)]
pub(super) struct ObstacleEntities {
    ids: EntityHashMap<ObstacleId>,
    entities: BTreeMap<ObstacleId, Entity>,
    gone: Vec<ObstacleId>,
    /// No entity has this number or a higher one.
    next: u32,
    are_in_use: bool,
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

    /// For when the map's obstacles have been replaced. Entities then take over those that match them.
    pub fn forget(&mut self) {
        *self = Self { are_in_use: self.are_in_use, ..default() };
    }

    fn release(&mut self, entity: Entity) {
        if let Some(id) = self.ids.remove(&entity) {
            self.entities.remove(&id);
            self.gone.push(id);
        }
    }
}

/// The commands that bring the map up to date.
pub(super) fn follow_obstacles(world: &mut World) -> Vec<Command> {
    if !world.resource::<ObstacleEntities>().are_in_use {
        return Vec::new();
    }
    world.run_system_cached(find_changes).unwrap_or_default()
}

fn find_changes(
    obstacles: Query<(Entity, Ref<Obstacle>, Ref<Transform>, ColliderOf)>,
    battlefield: Res<Battlefield>,
    core: Res<Core>,
    mut known: ResMut<ObstacleEntities>,
) -> Vec<Command> {
    let walls = &core.state().map.walls;
    let frame = battlefield.frame();
    let fit = Some((frame, walls.grid.size()));
    let is_all_stale = std::mem::replace(&mut known.fitted_to, fit) != fit;
    let are_all_known = known.ids.len() == obstacles.iter().len();
    let mut changed: Vec<(Vec<CellRect>, Entity)> = Vec::new();
    for (entity, obstacle, transform, _collider) in &obstacles {
        let is_stale = is_all_stale || obstacle.is_changed() || transform.is_changed();
        #[cfg(feature = "game")]
        let is_stale = is_stale || _collider.as_ref().is_some_and(Ref::is_changed);
        if !is_stale && (are_all_known || known.ids.contains_key(&entity)) {
            continue;
        }
        let cells = obstacle.cells(&transform, &frame, &walls.grid);
        #[cfg(feature = "game")]
        let cells = match _collider.filter(|_| *obstacle == Obstacle::Collider) {
            Some(collider) => super::collider::cells(&collider, &transform, &frame, &walls.grid),
            None => cells,
        };
        let on_map = cells.into_iter().map(|rect| rect.intersection(walls.grid.bounds()));
        changed.push((on_map.filter(|rect| !rect.is_empty()).collect(), entity));
    }
    // Numbers must not depend on the order of entities, which differs between the players of one game.
    changed.sort_by_cached_key(|(cells, _)| corners(cells));
    known.gone.sort_unstable();
    let mut commands: Vec<Command> = known.gone.iter().map(|&id| Command::Obstacle { id, cells: Vec::new() }).collect();
    let mut unowned = if changed.is_empty() || are_all_known { default() } else { unowned(&walls.obstacles, &known) };
    known.gone.clear();
    let mut next = walls.next_obstacle.max(known.next);
    for (cells, entity) in changed {
        let id = *known.ids.entry(entity).or_insert_with(|| {
            unowned.get_mut(&corners(&cells)).and_then(Vec::pop).unwrap_or_else(|| {
                next += 1;
                ObstacleId(next - 1)
            })
        });
        known.entities.insert(id, entity);
        if walls.obstacles.get(&id).map_or(&[][..], Vec::as_slice) != cells {
            commands.push(Command::Obstacle { id, cells });
        }
    }
    known.next = next;
    commands
}

type Corners = Vec<[i32; 4]>;

fn corners(cells: &[CellRect]) -> Corners {
    cells.iter().map(|rect| [rect.min.x, rect.min.y, rect.max.x, rect.max.y]).collect()
}

/// The obstacles that no entity stands for, by their cells.
fn unowned(
    obstacles: &BTreeMap<ObstacleId, Vec<CellRect>>,
    known: &ObstacleEntities,
) -> BTreeMap<Corners, Vec<ObstacleId>> {
    let mut unowned = BTreeMap::<Corners, Vec<ObstacleId>>::new();
    let is_owned = |id| known.entities.contains_key(id) || known.gone.binary_search(id).is_ok();
    for (id, cells) in obstacles.iter().rev().filter(|(id, _)| !is_owned(id)) {
        unowned.entry(corners(cells)).or_default().push(*id);
    }
    unowned
}
