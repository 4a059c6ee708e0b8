//! What commands do to the walls, and to units that are in the game.

use std::sync::Arc;

use glam::Vec2;

use super::Engine;
use super::orders::{self, OrdersStage};
use super::state::{
    Body, CommandId, Event, Groups, ObstacleId, PathFollower, QueuedOrder, Rework, Seed, Setting, State, Surroundings,
    Target, Task, UnitId, WorldMap,
};
use crate::files::Result;
use crate::map::{CellRect, Chokepoints, Grid, Terrain};

/// Each list of units is sorted, and has only units that are in the game.
impl Engine {
    /// Starts again at tick 0, with no units.
    pub fn reset(&mut self, walls: Arc<Grid>, terrain: Arc<Terrain>, seed: Seed, groups: Groups) {
        let rect = walls.bounds().union(self.state.map.grid().bounds());
        self.restore(State { seed, groups, ..State::new(walls, terrain) });
        self.events.extend([Event::WallsChanged(rect), Event::TerrainChanged(rect)]);
    }

    /// Replaces the walls and the ground. Obstacles stay, and units keep their orders.
    pub fn change_map(&mut self, walls: Arc<Grid>, terrain: Arc<Terrain>) {
        let obstacles = self.state.map.walls.obstacles.clone();
        self.replace_map(WorldMap::new(walls, terrain));
        for (id, cells) in obstacles {
            self.set_obstacle(id, &cells);
        }
    }

    /// Replaces the ground. Walls stay as they are, and so do the times at which some of them clear.
    pub fn change_terrain(&mut self, terrain: Arc<Terrain>) {
        let walls = &self.state.map.walls;
        let mut map = WorldMap::new(walls.grid.clone(), terrain);
        map.walls = walls.clone();
        self.replace_map(map);
    }

    /// Units find their places and ways afresh.
    fn replace_map(&mut self, map: WorldMap) {
        let state = &mut self.state;
        let rect = map.grid().bounds().union(state.map.grid().bounds());
        self.events.extend([Event::WallsChanged(rect), Event::TerrainChanged(rect)]);
        state.map = map;
        state.traffic = Default::default();
        for id in state.orders.ids_where(|_| true) {
            state.orders[id].request(Rework::Spots);
        }
        self.chokepoints = Chokepoints::default();
        let ids: Vec<UnitId> = state.units.roster.ids().collect();
        let mut outside = Vec::new();
        for (id, row) in
            ids.into_iter().filter_map(|id| Some((id, self.state.units.roster.row(id)?))).collect::<Vec<_>>()
        {
            let position = self.state.units.bodies[row].position;
            outside.extend(self.is_off_map(position).then_some((id, position)));
            self.state.map.prepare(&self.state.units.settings[row]);
            self.drop_at(row, position);
        }
        self.warn_off_map(outside);
    }

    pub fn order(&mut self, units: Vec<UnitId>, task: Task, queue: bool, command: CommandId) {
        let outside = match &task {
            Task::Targets(targets) => {
                units.iter().copied().zip(targets.iter().copied()).filter(|&(_, to)| self.is_off_map(to)).collect()
            }
            _ => task
                .destinations()
                .find(|&to| self.is_off_map(to))
                .map_or(Vec::new(), |to| units.iter().map(|&id| (id, to)).collect()),
        };
        self.warn_off_map(outside);
        for row in self.state.units.roster.rows(&units).filter(|_| task == Task::Hold && !queue) {
            self.state.units.bodies[row].velocity = Vec2::ZERO;
        }
        orders::issue(
            &mut OrdersStage::new(&mut self.state, &mut self.events),
            QueuedOrder { units, task, command },
            queue,
        );
    }

    /// Raises a wall, which clears itself after `ticks` if they are given.
    pub fn block(&mut self, rect: CellRect, ticks: Option<u32>) {
        let end = ticks.map(|ticks| self.state.tick.saturating_add(ticks.max(1)));
        self.edit_walls(rect, false, |map, rect| match end {
            Some(end) => map.walls.block_until(rect, end),
            None => map.walls.set_solid(rect, true),
        });
    }

    pub fn clear(&mut self, rect: CellRect) {
        self.edit_walls(rect, true, |map, rect| map.walls.set_solid(rect, false));
    }

    /// Puts an obstacle on some cells, and takes it off any others.
    pub fn set_obstacle(&mut self, id: ObstacleId, cells: &[CellRect]) {
        let map = &mut self.state.map;
        let on_map = cells.iter().map(|rect| rect.intersection(map.grid().bounds()));
        let cells: Vec<CellRect> = on_map.filter(|rect| !rect.is_empty()).collect();
        let freed = map.walls.remove_obstacle(id);
        if !cells.is_empty() {
            map.walls.add_obstacle(id, cells.clone());
        }
        for (rects, opens) in [(freed, true), (cells, false)] {
            for rect in CellRect::merge_neighbors(rects.into_iter()) {
                map.note_wall_edit(rect, opens);
                self.events.push(Event::WallsChanged(rect));
            }
        }
    }

    /// Changes the ground. `edit` returns the cells that it may have changed.
    pub fn edit_terrain(&mut self, edit: impl FnOnce(&mut Terrain) -> Result<CellRect>) -> Result<()> {
        let map = &mut self.state.map;
        let rect = edit(Arc::make_mut(&mut map.terrain))?.intersection(map.grid().bounds());
        if !rect.is_empty() {
            // What opens the way to one class may close it to another.
            map.note_wall_edit(rect, true);
            map.note_wall_edit(rect, false);
            self.events.push(Event::TerrainChanged(rect));
        }
        Ok(())
    }

    fn edit_walls(&mut self, rect: CellRect, opens: bool, edit: impl FnOnce(&mut WorldMap, CellRect)) {
        let rect = rect.intersection(self.state.map.grid().bounds());
        if !rect.is_empty() {
            edit(&mut self.state.map, rect);
            self.state.map.note_wall_edit(rect, opens);
            self.events.push(Event::WallsChanged(rect));
        }
    }

    /// Lifts a unit and drops it elsewhere. It runs back to its place.
    pub fn place(&mut self, id: UnitId, to: Vec2) {
        self.warn_off_map(self.is_off_map(to).then_some((id, to)));
        match self.state.units.roster.row(id) {
            Some(row) => self.drop_at(row, to),
            None => self.place_suspended(id, to),
        }
    }

    /// Sets where a unit will come back, if it is suspended.
    pub fn place_suspended(&mut self, id: UnitId, to: Vec2) {
        if let Some(record) = self.state.units.suspended.get_mut(&id) {
            record.body = Body::at(self.state.map.clamp(to), record.body.heading);
        }
    }

    /// Has standing units turn to where a target is now, until their next order.
    pub fn face(&mut self, ids: &[UnitId], target: Target) {
        orders::face(&mut OrdersStage::new(&mut self.state, &mut self.events), ids, target);
    }

    /// Has a unit walk a way at a share of its speed, and face another as it stands. `None` gives it back to its order.
    pub fn steer(&mut self, id: UnitId, how: Option<[Vec2; 2]>) {
        let units = &mut self.state.units;
        let Some(row) = units.roster.row(id) else { return };
        let assignment = &mut units.assignments[row];
        let was_steered = assignment.steered.is_some();
        let packed = |share: Vec2| (share.clamp_length_max(1.0) * f32::from(i8::MAX)).to_array().map(|part| part as i8);
        assignment.steered = how.map(|[share, _]| packed(share));
        if was_steered || how.is_some() {
            assignment.facing = how.and_then(|[_, facing]| facing.try_normalize());
        }
        if was_steered != how.is_some() {
            assignment.send_to(assignment.place);
            units.sleep.wake(row, id);
            units.followers[row] = PathFollower::default();
            units.routes[row] = None;
        }
    }

    fn drop_at(&mut self, row: usize, to: Vec2) {
        self.index.forget();
        let units = &mut self.state.units;
        units.sleep.wake(row, units.roster.id(row));
        units.bodies[row] = Body::at(self.state.map.clamp(to), units.bodies[row].heading);
        units.followers[row] = PathFollower::default();
        units.routes[row] = None;
        units.surroundings[row] = Surroundings::default();
        let place = units.assignments[row].place;
        units.assignments[row].send_to(place);
    }

    /// It may list suspended units too.
    pub fn tune(&mut self, ids: &[UnitId], settings: &[(Setting, f32)]) {
        let State { units, orders, map, .. } = &mut self.state;
        let changes_places = settings.iter().any(|(setting, _)| {
            matches!(setting, Setting::Radius | Setting::Speed | Setting::Team | Setting::Rank | Setting::Class)
        });
        for &id in ids {
            if let Some(row) = units.roster.row(id) {
                units.settings.set(row, units.settings[row].with_all(settings));
                units.sleep.wake(row, id);
                map.prepare(&units.settings[row]);
                if changes_places {
                    orders[units.assignments[row].order].request(Rework::Shape);
                    units.routes[row] = None;
                }
            } else if let Some(record) = units.suspended.get_mut(&id) {
                record.settings = record.settings.with_all(settings);
            }
        }
    }

    pub(super) fn is_off_map(&self, point: Vec2) -> bool {
        self.state.map.grid().bounds().nearest_point(point) != point
    }

    pub(super) fn warn_off_map(&mut self, outside: impl IntoIterator<Item = (UnitId, Vec2)>) {
        let (ids, points): (Vec<UnitId>, Vec<Vec2>) = outside.into_iter().unzip();
        self.events.extend(points.first().map(|&point| Event::OffMap(ids, point)));
    }
}
