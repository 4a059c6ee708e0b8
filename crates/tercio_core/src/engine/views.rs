//! What a game can read of its state.

use std::sync::Arc;

use glam::Vec2;

use super::orders::is_pulling_up;
use super::state::{Body, Groups, News, Order, Restraint, State, Target, Task, UnitId, UnitRecord, UnitView, Walls};
use crate::cache::prefetch;
use crate::map::{Grid, Terrain};

/// Units are mostly asked for in the order of their numbers, so the body of the one so many on is soon wanted.
const UNITS_AHEAD: u32 = 64;

/// What a unit is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "bevy", derive(bevy_reflect::Reflect), type_path = "tercio::sim")]
#[non_exhaustive]
pub enum Activity {
    /// It has nothing left to do, and stands or is pulling up.
    Idle,
    /// It stands and is never pushed.
    Holding,
    /// It is on its way.
    Moving,
    /// It waits for its turn at a door or a link, for room round its target, or for the rest of its patrol.
    Waiting,
    /// The target that it approaches is in range.
    InRange,
    /// There is no way to its goal.
    CutOff,
    /// It is frozen, and keeps its orders.
    Frozen,
    /// It has been thrown, and has yet to land.
    Thrown,
    /// It is on a link.
    OnLink,
}

impl State {
    /// The key of every seeded choice. See [`chance`](crate::math::chance).
    pub fn seed(&self) -> u64 {
        self.seed.0
    }

    /// How many ticks have run.
    #[inline]
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// Solid where there is a wall or an obstacle.
    #[inline]
    pub fn grid(&self) -> &Grid {
        self.map.grid()
    }

    /// Which of the solid cells are walls, and which are obstacles.
    pub fn walls(&self) -> &Walls {
        &self.map.walls
    }

    /// The ground. It is shared with clones of the state until it changes.
    #[inline]
    pub fn terrain(&self) -> &Arc<Terrain> {
        &self.map.terrain
    }

    /// Whether two teams are against each other: both above 0, different, and in no alliance together.
    #[inline]
    pub fn are_enemies(&self, team: u8, other: u8) -> bool {
        self.map.alliances.are_enemies(team, other)
    }

    /// The teams of each alliance.
    pub fn alliances(&self) -> &[Vec<u8>] {
        self.map.alliances.as_slice()
    }

    /// The kinds of unit.
    #[inline]
    pub fn groups(&self) -> &Groups {
        &self.groups
    }

    /// How many units are in the game.
    #[inline]
    pub fn unit_count(&self) -> usize {
        self.units.roster.len()
    }

    /// How many of them are awake. The others cost a tick almost nothing.
    pub fn awake_count(&self) -> usize {
        self.units.sleep.count_awake()
    }

    /// The number that the next new unit gets.
    pub fn next_unit(&self) -> UnitId {
        self.units.roster.next_id()
    }

    /// Whether a unit is in the game, and neither gone nor disabled.
    #[inline]
    pub fn contains(&self, id: UnitId) -> bool {
        self.units.roster.row(id).is_some()
    }

    /// A unit that is in the game.
    #[inline]
    pub fn unit(&self, id: UnitId) -> Option<UnitView<'_>> {
        self.units.get(id)
    }

    /// A unit that is in the game or disabled.
    pub fn record(&self, id: UnitId) -> Option<UnitRecord> {
        self.units.record(id)
    }

    /// The numbers of the units that are in the game, in order.
    pub fn unit_ids(&self) -> impl Iterator<Item = UnitId> {
        self.units.roster.ids()
    }

    /// The numbers of the units that are disabled, in order.
    pub fn disabled(&self) -> impl Iterator<Item = UnitId> {
        self.units.disabled.keys().copied()
    }

    /// The units that are in the game, by number.
    pub fn units(&self) -> impl Iterator<Item = UnitView<'_>> {
        self.unit_ids().filter_map(|id| self.unit(id))
    }

    /// Gives the unit in each row, from 0 to under [`State::unit_count`]. Rows are in the order of memory, so this is
    /// the quickest way through a great army, and can be split among threads.
    #[inline]
    pub fn rows<'a>(&'a self) -> impl Fn(usize) -> UnitView<'a> + Copy {
        self.units.views()
    }

    /// The bodies of some units, for a game that copies them all after each tick. It is quickest by rising numbers.
    #[inline]
    pub fn bodies_of<'a>(&'a self, ids: &'a [UnitId]) -> impl Iterator<Item = Option<&'a Body>> {
        let (roster, bodies) = (&self.units.roster, self.units.bodies.as_slice());
        ids.iter().map(move |&id| {
            prefetch(bodies, roster.row(UnitId(id.0.wrapping_add(UNITS_AHEAD))).unwrap_or(0));
            Some(&bodies[roster.row(id)?])
        })
    }

    /// The units whose centres are within a radius of a point. The same game gives them in the same order.
    pub fn within(&self, point: Vec2, radius: f32) -> impl Iterator<Item = UnitId> {
        self.units.bodies.index(&self.units.roster).within(point, radius)
    }

    /// The unit nearest to a point, of those within a radius that `accept` holds for.
    pub fn nearest(&self, point: Vec2, radius: f32, accept: impl FnMut(UnitId) -> bool) -> Option<UnitId> {
        self.units.bodies.index(&self.units.roster).nearest(point, radius, accept).map(|(_, id)| id)
    }

    /// Like [`State::nearest`], among the units of some teams. It costs nothing for those of the others.
    pub fn nearest_of_teams(
        &self,
        point: Vec2,
        radius: f32,
        teams: impl Fn(u8) -> bool,
        mut accept: impl FnMut(UnitId) -> bool,
    ) -> Option<UnitId> {
        let indices = self.units.bodies.index_by_team(&self.units.roster, &self.units.settings);
        let wanted = indices.iter().filter(|&&(team, _)| teams(team));
        let offers = wanted.filter_map(|(_, index)| index.nearest(point, radius, &mut accept));
        offers.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(_, id)| id)
    }

    /// The orders that units are under now.
    pub fn orders(&self) -> impl Iterator<Item = &Order> {
        self.orders.iter().map(|(_, order)| order)
    }

    /// A unit's present order.
    #[inline]
    pub fn order_of(&self, unit: UnitView) -> &Order {
        &self.orders[unit.assignment.order]
    }

    /// The tasks that are queued for a unit, in turn. One that has been put aside comes first.
    pub fn queued_for(&self, unit: UnitId) -> impl DoubleEndedIterator<Item = &Task> {
        self.orders.queued.of(unit).map(|queued| &queued.task)
    }

    /// Like [`State::queued_for`]. A task that has a point for each of its units has only this one's.
    pub fn own_queue_of(&self, unit: UnitId) -> Vec<Task> {
        let narrowed = self.orders.queued.of(unit).cloned().map(|mut queued| {
            queued.retain(|id| id == unit);
            queued.task
        });
        narrowed.collect()
    }

    /// Whether a unit's present order has interrupted another, which waits.
    pub fn is_interrupted(&self, unit: UnitId) -> bool {
        self.orders.queued.of(unit).any(|queued| queued.is_put_aside)
    }

    /// What a unit is doing.
    pub fn activity(&self, unit: UnitView) -> Activity {
        match unit.condition.restraint {
            Restraint::None => {}
            Restraint::Frozen => return Activity::Frozen,
            Restraint::Thrown => return Activity::Thrown,
            Restraint::Riding => return Activity::OnLink,
        }
        let order = self.order_of(unit);
        let has_settled = unit.has_settled();
        let has_lost_target = order.policy.approach.is_some_and(|approach| self.is_gone(approach.target));
        if has_lost_target || order.task == Task::Stop && !has_settled && is_pulling_up(unit) {
            return if self.queued_for(unit.id).next().is_some() { Activity::Waiting } else { Activity::Idle };
        }
        match () {
            () if unit.assignment.news == Some(News::InRange) => Activity::InRange,
            () if unit.is_cut_off() => Activity::CutOff,
            () if order.policy.holds => Activity::Holding,
            () if unit.follower.waiting && !has_settled => Activity::Waiting,
            () if !has_settled => Activity::Moving,
            () if order.policy.stands || order.policy.announces => Activity::Idle,
            () => Activity::Waiting,
        }
    }

    fn is_gone(&self, target: Target) -> bool {
        match target {
            Target::Unit(id) => !self.contains(id),
            Target::Obstacle(id) => !self.map.walls.obstacles.contains_key(&id),
            _ => false,
        }
    }
}
