//! A game's questions about its units and its map.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::links::LinkEntities;
use crate::obstacles::ObstacleEntities;
use crate::resolve::replace_entities;
use crate::{Battlefield, Obstacle, Outline, Simulator, UnitEntities};
use tercio_core::engine::{
    Activity, Command, CommandId, Effect, ObstacleId, Order, Regiment, RegimentId, Ride, State, Target, Task, UnitId,
    UnitView, seconds_of,
};
use tercio_core::formation::Formation;
use tercio_core::map::CellRect;

/// Answers questions about units and the map, in the world's units. A command counts once it has been applied, and
/// ways take in a change to the map in the next tick. An entity that is not a unit in the game has no answers.
///
/// ```
/// use bevy::prelude::*;
/// use tercio_sim::*;
///
/// fn engage(query: UnitQuery, mut queue: ResMut<CommandQueue>) {
///     for entity in query.units() {
///         if query.activity(entity) == Some(Activity::Idle)
///             && let Some(enemy) = query.nearest_enemy(entity, 20.0)
///         {
///             queue.send(tercio_sim::Command::order(entity, Approach::to(enemy).within(0.5)));
///         }
///     }
/// }
/// # bevy::ecs::system::assert_is_system(engage);
/// ```
#[derive(SystemParam)]
pub struct UnitQuery<'w, 's> {
    simulator: Res<'w, Simulator>,
    battlefield: Res<'w, Battlefield>,
    entities: Res<'w, UnitEntities>,
    obstacles: Res<'w, ObstacleEntities>,
    links: Res<'w, LinkEntities>,
    ids: Query<'w, 's, &'static UnitId, Allow<Disabled>>,
}

impl UnitQuery<'_, '_> {
    /// Every unit in the game, by number. Give it to `Query::iter_many`: a query's own order differs between the
    /// players of one game, and after a rollback.
    pub fn units(&self) -> impl Iterator<Item = Entity> {
        self.state().unit_ids().filter_map(|id| self.entities.get(id))
    }

    /// What a unit is doing.
    pub fn activity(&self, entity: Entity) -> Option<Activity> {
        let (unit, order) = self.unit(entity)?;
        // The engine hears of a despawned entity only when commands are next applied.
        let has_lost_target = matches!(target_of(order), Some(Target::Unit(id)) if self.entities.get(id).is_none());
        Some(match self.state().activity(unit) {
            _ if has_lost_target && self.state().queued_for(unit.id).next().is_some() => Activity::Waiting,
            _ if has_lost_target => Activity::Idle,
            activity => activity,
        })
    }

    /// The command that gave a unit its present order, if one did.
    #[inline]
    pub fn order(&self, entity: Entity) -> Option<CommandId> {
        self.unit(entity)?.1.command()
    }

    /// A unit's present task. One that has a point for each of its units has them all.
    pub fn task(&self, entity: Entity) -> Option<Task> {
        Some(self.battlefield.frame().task_to_world(self.unit(entity)?.1.task().clone()))
    }

    /// The tasks that wait for a unit, in turn. One that has been interrupted comes first.
    pub fn queue(&self, entity: Entity) -> Vec<Task> {
        let tasks = self.number(entity).into_iter().flat_map(|id| self.state().own_queue_of(id));
        tasks.map(|task| self.battlefield.frame().task_to_world(task)).collect()
    }

    /// Whether a unit's present order has [interrupted](Command::Interrupt) another, which waits.
    pub fn is_interrupted(&self, entity: Entity) -> bool {
        self.number(entity).is_some_and(|id| self.state().is_interrupted(id))
    }

    /// The effects that a unit is under, each with the seconds that it has left.
    pub fn effects(&self, entity: Entity) -> impl Iterator<Item = (Effect, f32)> {
        let effects = self.number(entity).into_iter().flat_map(|id| self.state().effects_on(id));
        effects.map(|(effect, ticks)| (self.battlefield.frame().effect_to_world(effect), seconds_of(ticks) as f32))
    }

    /// A unit's way over the link that it is on.
    pub fn ride(&self, entity: Entity) -> Option<Ride> {
        let mut ride = self.state().ride_of(self.number(entity)?)?.clone();
        [ride.from, ride.to] = [ride.from, ride.to].map(|end| self.battlefield.frame().point_to_world(end));
        Some(ride)
    }

    /// The entity of the link with a name, if a component made it.
    pub fn link(&self, name: &str) -> Option<Entity> {
        self.links.entity_of(name)
    }

    /// The number of a unit, disabled or not. It is the same for every player, and after a rollback.
    #[inline]
    pub fn number(&self, entity: Entity) -> Option<UnitId> {
        self.ids.get(entity).ok().copied().filter(|&id| self.entities.get(id) == Some(entity))
    }

    /// The same command with numbers in place of entities, so that it can be serialised and means the same to every
    /// player. An entity has its number from the frame after it was spawned.
    pub fn by_number(&self, mut command: Command) -> Command {
        replace_entities(&mut command, |entity| self.number(entity), &self.obstacles);
        command
    }

    /// A number that only the units of one present order share. One command may give several orders.
    #[inline]
    pub fn order_serial(&self, entity: Entity) -> Option<u32> {
        Some(self.unit(entity)?.1.serial())
    }

    /// The entity of the unit with a number.
    #[inline]
    pub fn entity(&self, unit: UnitId) -> Option<Entity> {
        self.entities.get(unit)
    }

    /// The name of a unit's group.
    pub fn group(&self, entity: Entity) -> Option<&str> {
        Some(&self.state().groups().at(self.unit(entity)?.0.group).name)
    }

    /// The regiment that a unit is in.
    #[inline]
    pub fn regiment(&self, entity: Entity) -> Option<(RegimentId, &Regiment)> {
        let id = self.state().regiment_of(self.unit(entity)?.0);
        Some((id, self.state().regiment(id)))
    }

    /// A regiment's members, by number.
    pub fn members(&self, regiment: RegimentId) -> impl Iterator<Item = Entity> {
        self.state().members(regiment).filter_map(|unit| self.entities.get(unit.id))
    }

    /// The [tag](crate::Move::tag) of a unit's present order, which is 0 if it has none.
    #[inline]
    pub fn tag(&self, entity: Entity) -> Option<u32> {
        Some(self.unit(entity)?.1.task().tag())
    }

    /// The formation that a unit's order has it in: its layout, its middle, and the way that it faces.
    pub fn formation(&self, entity: Entity) -> Option<(&Formation, Vec2, Vec2)> {
        let (_, order) = self.unit(entity)?;
        let plan = order.task().plan()?;
        let facing = order.facing().or(plan.facing.map(tercio_core::math::bearing_to_direction))?;
        let frame = self.battlefield.frame();
        Some((&plan.formation, frame.point_to_world(plan.to), frame.flip(facing)))
    }

    /// The entity of the unit or obstacle that a unit approaches.
    pub fn target(&self, entity: Entity) -> Option<Entity> {
        match target_of(self.unit(entity)?.1)? {
            Target::Unit(id) => self.entities.get(id),
            Target::Obstacle(id) => self.obstacles.entity_of(id),
            _ => None,
        }
    }

    /// The regiment that a unit's order [pursues](crate::Aim::Pursue).
    pub fn quarry(&self, entity: Entity) -> Option<RegimentId> {
        Some(self.unit(entity)?.1.task().plan()?.quarry?.regiment)
    }

    /// Where a unit will stand.
    pub fn goal(&self, entity: Entity) -> Option<Vec2> {
        Some(self.battlefield.frame().point_to_world(self.unit(entity)?.0.goal()))
    }

    /// The corners of the way that a unit means to go, from where it is, as far as it knows them.
    pub fn route(&self, entity: Entity) -> Option<Vec<Vec2>> {
        let (unit, _) = self.unit(entity)?;
        let longest = self.battlefield.grid().size().element_product() as f32;
        let mut corners = self.state().route_ahead(unit, longest);
        corners.push(unit.goal());
        Some(self.to_world(corners))
    }

    /// How far a unit has yet to go, as far as it knows.
    pub fn distance_left(&self, entity: Entity) -> Option<f32> {
        let route = self.route(entity)?;
        Some(tercio_core::math::length_through(route))
    }

    /// The units whose centres are within a radius of a point. The same game gives them in the same order.
    pub fn within(&self, point: Vec2, radius: f32) -> impl Iterator<Item = Entity> {
        let frame = self.battlefield.frame();
        let ids = self.state().within(frame.point_to_map(point), radius / frame.cell_size());
        ids.filter_map(|id| self.entities.get(id))
    }

    /// The unit nearest to a point, of those within a radius that `accept` holds for.
    pub fn nearest(&self, point: Vec2, radius: f32, mut accept: impl FnMut(Entity) -> bool) -> Option<Entity> {
        let frame = self.battlefield.frame();
        let accept = |id| self.entities.get(id).is_some_and(&mut accept);
        self.entities.get(self.state().nearest(frame.point_to_map(point), radius / frame.cell_size(), accept)?)
    }

    /// Like [`UnitQuery::nearest`], among the units of some teams. It costs nothing for those of the others.
    pub fn nearest_of_teams(
        &self,
        point: Vec2,
        radius: f32,
        teams: impl Fn(u8) -> bool,
        accept: impl FnMut(UnitId) -> bool,
    ) -> Option<UnitId> {
        let frame = self.battlefield.frame();
        self.state().nearest_of_teams(frame.point_to_map(point), radius / frame.cell_size(), teams, accept)
    }

    /// Whether two teams are against each other: both above 0, different, and in no alliance together.
    #[inline]
    pub fn are_enemies(&self, team: u8, other: u8) -> bool {
        self.state().are_enemies(team, other)
    }

    /// A unit's nearest enemy within a radius of it, whether or not it can be seen.
    pub fn nearest_enemy(&self, entity: Entity, radius: f32) -> Option<Entity> {
        let (unit, _) = self.unit(entity)?;
        let radius = radius / self.battlefield.frame().cell_size();
        let is_enemy = |team| self.are_enemies(unit.settings.team, team);
        let has_entity = |id| self.entities.get(id).is_some();
        self.entities.get(self.state().nearest_of_teams(unit.body.position(), radius, is_enemy, has_entity)?)
    }

    /// The entity of the obstacle with a number, if a component made it.
    pub fn building(&self, obstacle: ObstacleId) -> Option<Entity> {
        self.obstacles.entity_of(obstacle)
    }

    /// The entity of an [`Obstacle`] that covers a point.
    pub fn building_at(&self, point: Vec2) -> Option<Entity> {
        let cell = self.battlefield.frame().point_to_map(point).floor().as_ivec2();
        if !self.battlefield.grid().is_solid(cell) {
            return None;
        }
        let newest_first = self.state().walls().obstacles().iter().rev();
        let mut covering = newest_first.filter(|(_, cells)| cells.iter().any(|rect| rect.contains(cell)));
        covering.find_map(|(&id, _)| self.obstacles.entity_of(id))
    }

    /// Whether someone standing at one point sees someone at another, past walls and hills. Units hide nothing.
    pub fn can_see(&self, from: Vec2, to: Vec2) -> bool {
        let [from, to] = [from, to].map(|point| self.battlefield.frame().point_to_map(point));
        self.battlefield.grid().is_clear(from, to, 0.0) && self.battlefield.terrain().is_in_view(from, to)
    }

    /// Whether the straight line from a unit to a point crosses no wall, nor ground that is closed to it.
    pub fn is_way_clear(&self, entity: Entity, to: Vec2) -> bool {
        let to = self.battlefield.frame().point_to_map(to);
        self.unit(entity).is_some_and(|(unit, _)| self.state().solid_for(unit).is_clear(unit.body.position(), to, 0.0))
    }

    /// Whether a unit could get from one point to another. Links count, and so do the gates that it may pass. This
    /// needs no search.
    pub fn can_reach(&self, entity: Entity, from: Vec2, to: Vec2) -> bool {
        let [from, to] = [from, to].map(|point| self.battlefield.frame().point_to_map(point));
        self.unit(entity).is_some_and(|(unit, _)| self.state().can_reach(unit, from, to))
    }

    /// The corners of the way that a unit on its own would take between two points, both included.
    pub fn find_route(&self, entity: Entity, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        let [start, goal] = [from, to].map(|point| self.battlefield.frame().point_to_map(point));
        let corners = self.to_world(self.state().find_route(self.unit(entity)?.0, start, goal)?);
        Some([from].into_iter().chain(corners).chain([to]).collect())
    }

    /// Whether a box or circle would lie wholly on the map, and on no wall, obstacle, water or slope over 45 degrees.
    /// Units would get out of its way.
    pub fn fits(&self, obstacle: Obstacle, transform: &Transform) -> bool {
        self.are_open(&obstacle.cells(transform.compute_affine(), &self.battlefield.frame(), self.battlefield.grid()))
    }

    /// Like [`UnitQuery::fits`], for a polygon or a mesh.
    pub fn outline_fits(&self, outline: &Outline, transform: &Transform) -> bool {
        self.are_open(&outline.cells(transform.compute_affine(), &self.battlefield.frame(), self.battlefield.grid()))
    }

    /// Like [`UnitQuery::fits`], for a Rapier collider.
    #[cfg(feature = "rapier")]
    pub fn collider_fits(&self, collider: &bevy_rapier3d::prelude::Collider, transform: &Transform) -> bool {
        let frame = self.battlefield.frame();
        self.are_open(&crate::collider::cells(
            (collider, None),
            transform.compute_affine(),
            &frame,
            self.battlefield.grid(),
        ))
    }

    #[inline]
    fn state(&self) -> &State {
        self.simulator.state()
    }

    fn are_open(&self, cells: &[CellRect]) -> bool {
        let share = self.battlefield.terrain().shares(0);
        let is_open =
            |rect: CellRect| self.battlefield.grid().is_open(rect) && rect.cells().all(|cell| share(cell) > 0.0);
        !cells.is_empty() && cells.iter().copied().all(is_open)
    }

    #[inline]
    fn unit(&self, entity: Entity) -> Option<(UnitView<'_>, &Order)> {
        let unit = self.state().unit(self.number(entity)?)?;
        Some((unit, self.state().order_of(unit)))
    }

    fn to_world(&self, mut corners: Vec<Vec2>) -> Vec<Vec2> {
        let frame = self.battlefield.frame();
        corners.dedup();
        corners.into_iter().map(|corner| frame.point_to_world(corner)).collect()
    }
}

fn target_of(order: &Order) -> Option<Target> {
    match order.task() {
        Task::Approach(approach) => Some(approach.target),
        _ => None,
    }
}
