//! A game's questions about its units and its map.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::obstacles::ObstacleEntities;
use super::{Battlefield, Core, Obstacle, UnitEntities};
use crate::engine::{CommandId, News, Order, Target, Task, UnitId, UnitView, is_pulling_up, route_ahead};
use crate::formation::Formation;
use crate::map::CellRect;
use crate::path::Route;

/// What a unit is doing.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// It has nothing left to do, and stands or is pulling up.
    Idle,
    /// It stands and is never pushed.
    Holding,
    /// It is on its way.
    Moving,
    /// It waits for its turn at a door, for room round its target, or for the rest of its patrol.
    Waiting,
    /// The target that it approaches is in range.
    InRange,
    /// There is no way to its goal.
    CutOff,
}

/// Answers questions about units and the map, in the world's units. A command counts once it has been applied, and
/// ways take in a change to the map in the next tick. An entity that is not a unit in the game has no answers.
///
/// ```
/// use bevy::prelude::*;
/// use tercio::prelude::*;
///
/// fn engage(units: Query<(Entity, &Unit, &Body)>, query: UnitQuery, mut queue: ResMut<CommandQueue>) {
///     for (entity, unit, body) in units.iter_many(query.units()) {
///         let is_enemy = |other| units.get(other).is_ok_and(|(_, other, _)| other.is_enemy_of(unit));
///         if query.activity(entity) == Some(Activity::Idle)
///             && let Some(enemy) = query.nearest(body.position(), 20.0, is_enemy)
///         {
///             queue.send(UnitCommand::order(entity, Approach::to(enemy).within(0.5)));
///         }
///     }
/// }
/// # bevy::ecs::system::assert_is_system(engage);
/// ```
#[derive(SystemParam)]
pub struct UnitQuery<'w, 's> {
    core: Res<'w, Core>,
    battlefield: Res<'w, Battlefield>,
    entities: Res<'w, UnitEntities>,
    obstacles: Res<'w, ObstacleEntities>,
    ids: Query<'w, 's, &'static UnitId>,
}

impl UnitQuery<'_, '_> {
    /// Every unit in the game, by number. Give it to `Query::iter_many`: a query's own order differs between the
    /// players of one game, and after a rollback.
    pub fn units(&self) -> impl Iterator<Item = Entity> {
        self.core.state().units.roster.ids().filter_map(|id| self.entities.get(id))
    }

    /// What a unit is doing.
    pub fn activity(&self, entity: Entity) -> Option<Activity> {
        let (unit, order) = self.unit(entity)?;
        let has_settled = unit.steering.has_settled(unit.assignment);
        let has_lost_target = order.policy.approach.is_some_and(|approach| self.is_gone(approach.target));
        if has_lost_target || order.task == Task::Stop && !has_settled && is_pulling_up(unit) {
            let has_more =
                self.core.state().orders.queued.iter().any(|next| next.units.binary_search(&unit.id).is_ok());
            return Some(if has_more { Activity::Waiting } else { Activity::Idle });
        }
        Some(match () {
            () if unit.assignment.news == Some(News::InRange) => Activity::InRange,
            () if !unit.assignment.place.is_fulfilling() => Activity::CutOff,
            () if order.policy.holds => Activity::Holding,
            () if unit.follower.waiting && !has_settled => Activity::Waiting,
            () if !has_settled => Activity::Moving,
            () if order.policy.stands || order.policy.announces => Activity::Idle,
            () => Activity::Waiting,
        })
    }

    /// The command that gave a unit its present order, if one did.
    pub fn order(&self, entity: Entity) -> Option<CommandId> {
        self.unit(entity)?.1.command
    }

    /// The entity of the unit with a number.
    pub fn entity(&self, unit: UnitId) -> Option<Entity> {
        self.entities.get(unit)
    }

    /// The name of a unit's group.
    pub fn group(&self, entity: Entity) -> Option<&str> {
        Some(&self.core.state().groups.at(self.unit(entity)?.0.group).name)
    }

    /// The [tag](super::Move::tag) of a unit's present order, which is 0 if it has none.
    pub fn tag(&self, entity: Entity) -> Option<u32> {
        Some(self.unit(entity)?.1.task.tag())
    }

    /// The formation that a unit's order has it in: its layout, its middle, and the way that it faces.
    pub fn formation(&self, entity: Entity) -> Option<(&Formation, Vec2, Vec2)> {
        let (_, order) = self.unit(entity)?;
        let plan = order.task.plan()?;
        let facing = order.facing.or(plan.facing.map(crate::math::bearing_to_direction))?;
        let frame = self.battlefield.frame();
        Some((&plan.formation, frame.point_to_world(plan.to), frame.flip(facing)))
    }

    /// The entity of the unit or obstacle that a unit approaches.
    pub fn target(&self, entity: Entity) -> Option<Entity> {
        match self.unit(entity)?.1.policy.approach?.target {
            Target::Unit(id) => self.entities.get(id),
            Target::Obstacle(id) => self.obstacles.entity_of(id),
            _ => None,
        }
    }

    /// Where a unit will stand.
    pub fn goal(&self, entity: Entity) -> Option<Vec2> {
        Some(self.battlefield.frame().point_to_world(self.unit(entity)?.0.assignment.place.spot))
    }

    /// The corners of the way that a unit means to go, from where it is, as far as it knows them.
    pub fn route(&self, entity: Entity) -> Option<Vec<Vec2>> {
        let (unit, _) = self.unit(entity)?;
        let longest = self.battlefield.grid().size().element_product() as f32;
        let mut corners = route_ahead(self.core.state(), unit.row, longest);
        corners.push(unit.assignment.place.spot);
        Some(self.to_world(corners))
    }

    /// How far a unit has yet to go, as far as it knows.
    pub fn distance_left(&self, entity: Entity) -> Option<f32> {
        let route = self.route(entity)?;
        Some(crate::math::length_through(route))
    }

    /// The units whose centres are within a radius of a point. The same game gives them in the same order.
    pub fn within(&self, point: Vec2, radius: f32) -> impl Iterator<Item = Entity> {
        let frame = self.battlefield.frame();
        let ids = self.core.index().within(frame.point_to_map(point), radius / frame.cell_size());
        ids.filter_map(|id| self.entities.get(id))
    }

    /// The unit nearest to a point, of those within a radius that `accept` holds for.
    pub fn nearest(&self, point: Vec2, radius: f32, mut accept: impl FnMut(Entity) -> bool) -> Option<Entity> {
        let frame = self.battlefield.frame();
        let accept = |id| self.entities.get(id).is_some_and(&mut accept);
        self.entities.get(self.core.index().nearest(frame.point_to_map(point), radius / frame.cell_size(), accept)?.1)
    }

    /// Like [`UnitQuery::nearest`], among the units of some teams. It costs nothing for those of the others.
    pub fn nearest_of_teams(
        &self,
        point: Vec2,
        radius: f32,
        teams: impl Fn(u8) -> bool,
        mut accept: impl FnMut(UnitId) -> bool,
    ) -> Option<UnitId> {
        let frame = self.battlefield.frame();
        let indices = self.core.index_by_team().iter().filter(|&&(team, _)| teams(team));
        let offers = indices
            .filter_map(|(_, index)| index.nearest(frame.point_to_map(point), radius / frame.cell_size(), &mut accept));
        offers.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(_, id)| id)
    }

    /// Whether someone standing at one point sees someone at another, past walls and hills. Units hide nothing.
    pub fn can_see(&self, from: Vec2, to: Vec2) -> bool {
        let [from, to] = [from, to].map(|point| self.battlefield.frame().point_to_map(point));
        self.battlefield.grid().is_clear(from, to, 0.0) && self.battlefield.terrain().is_in_view(from, to)
    }

    /// Whether the straight line from a unit to a point crosses no wall, nor ground that is closed to it.
    pub fn is_way_clear(&self, entity: Entity, to: Vec2) -> bool {
        let to = self.battlefield.frame().point_to_map(to);
        self.unit(entity).is_some_and(|(unit, _)| {
            self.core.state().map.view(unit.settings).walls.is_clear(unit.body.position, to, 0.0)
        })
    }

    /// Whether a unit could get from one point to another. This needs no search.
    pub fn can_reach(&self, entity: Entity, from: Vec2, to: Vec2) -> bool {
        self.nodes(entity, from, to).is_some()
    }

    /// The corners of the way that a unit on its own would take between two points, both included.
    pub fn find_route(&self, entity: Entity, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        let [start, goal] = self.nodes(entity, from, to)?;
        let map = self.core.state().map.view(self.unit(entity)?.0.settings);
        let mut corners = self.to_world(Route::whole(map, start, goal)?);
        corners.pop();
        Some([from].into_iter().chain(corners).chain([to]).collect())
    }

    /// Whether a box or circle would lie wholly on the map, and on no wall, obstacle, water or slope over 45 degrees.
    /// Units would get out of its way.
    pub fn fits(&self, obstacle: Obstacle, transform: &Transform) -> bool {
        self.are_open(&obstacle.cells(transform.compute_affine(), &self.battlefield.frame(), self.battlefield.grid()))
    }

    /// Like [`UnitQuery::fits`], for a Rapier collider.
    #[cfg(feature = "game")]
    pub fn collider_fits(&self, collider: &bevy_rapier3d::prelude::Collider, transform: &Transform) -> bool {
        let frame = self.battlefield.frame();
        self.are_open(&super::collider::cells(
            (collider, None),
            transform.compute_affine(),
            &frame,
            self.battlefield.grid(),
        ))
    }

    fn is_gone(&self, target: Target) -> bool {
        match target {
            Target::Unit(id) => self.entities.get(id).is_none() || self.core.state().units.roster.row(id).is_none(),
            Target::Obstacle(id) => !self.core.state().map.walls.obstacles.contains_key(&id),
            _ => false,
        }
    }

    fn are_open(&self, cells: &[CellRect]) -> bool {
        let share = self.battlefield.terrain().shares(0);
        let is_open =
            |rect: CellRect| self.battlefield.grid().is_open(rect) && rect.cells().all(|cell| share(cell) > 0.0);
        !cells.is_empty() && cells.iter().copied().all(is_open)
    }

    fn unit(&self, entity: Entity) -> Option<(UnitView<'_>, &Order)> {
        let id = self.ids.get(entity).ok().filter(|&&id| self.entities.get(id) == Some(entity))?;
        let unit = self.core.state().units.get(*id)?;
        Some((unit, &self.core.state().orders[unit.assignment.order]))
    }

    /// The nodes of two points, if they connect for a unit.
    fn nodes(&self, entity: Entity, from: Vec2, to: Vec2) -> Option<[IVec2; 2]> {
        let map = self.core.state().map.view(self.unit(entity)?.0.settings);
        let on_map = |point| {
            Some(self.battlefield.frame().point_to_map(point)).filter(|&at| map.walls.bounds().nearest_point(at) == at)
        };
        let nodes = [map.node_of(on_map(from)?)?, map.node_near(on_map(to)?)?];
        map.regions().connects(nodes[0], nodes[1]).then_some(nodes)
    }

    fn to_world(&self, mut corners: Vec<Vec2>) -> Vec<Vec2> {
        let frame = self.battlefield.frame();
        corners.dedup();
        corners.into_iter().map(|corner| frame.point_to_world(corner)).collect()
    }
}
