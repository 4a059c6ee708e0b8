//! What commands do to the walls, and to units that are in the game.

use std::sync::Arc;

use glam::Vec2;

use super::Engine;
use super::orders;
use super::state::{Body, Event, ObstacleId, Rework, Setting, State, Target, UnitId, Walls, WorldMap};
use crate::error::{Result, ensure};
use crate::map::{CellRect, Chokepoints, Grid, Terrain};

impl Engine {
    /// Replaces the walls and the ground. Obstacles and links stay, and units keep their orders.
    /// Fails if they differ in size.
    pub fn change_map(&mut self, walls: Arc<Grid>, terrain: Arc<Terrain>) -> Result<()> {
        terrain.check_fit(&walls)?;
        let Walls { obstacles, gates, .. } = self.state.map.walls.clone();
        self.replace_map(WorldMap::new(walls, terrain));
        for (id, cells) in obstacles {
            self.set_obstacle(id, &cells, gates.get(&id).map_or(&[], Vec::as_slice));
        }
        Ok(())
    }

    /// Replaces the ground. Walls stay as they are, and so do the times at which some of them clear.
    /// Fails if it is for a map of another size.
    pub fn change_terrain(&mut self, terrain: Arc<Terrain>) -> Result<()> {
        let walls = &self.state.map.walls;
        terrain.check_fit(&walls.grid)?;
        let mut map = WorldMap::new(walls.grid.clone(), terrain);
        map.walls = walls.clone();
        self.replace_map(map);
        Ok(())
    }

    /// Units find their places and ways afresh.
    fn replace_map(&mut self, mut map: WorldMap) {
        let state = &mut self.state;
        map.alliances = std::mem::take(&mut state.map.alliances);
        map.links = std::mem::take(&mut state.map.links);
        let rect = map.grid().bounds().union(state.map.grid().bounds());
        self.events.extend([Event::WallsChanged(rect), Event::TerrainChanged(rect)]);
        state.map = map;
        state.traffic = Default::default();
        for id in state.orders.ids_where(|_| true) {
            state.orders[id].request(Rework::Spots);
        }
        self.chokepoints = Chokepoints::default();
        let units: Vec<_> = state.units().map(|unit| (unit.id, unit.row, unit.body.position)).collect();
        let mut outside = Vec::new();
        for (id, row, position) in units {
            outside.extend(self.is_off_map(position).then_some((id, position)));
            self.state.units.drop_at(row, position, &mut self.state.map);
        }
        self.warn_off_map(outside);
    }

    /// Raises a wall, which clears itself after `ticks` if they are given.
    pub(super) fn block(&mut self, rect: CellRect, ticks: Option<u32>) {
        let end = ticks.map(|ticks| self.state.tick.saturating_add(ticks.max(1)));
        self.edit_walls(rect, false, |map, rect| match end {
            Some(end) => map.walls.block_until(rect, end),
            None => map.walls.set_solid(rect, true),
        });
    }

    pub(super) fn clear(&mut self, rect: CellRect) {
        self.edit_walls(rect, true, |map, rect| map.walls.set_solid(rect, false));
    }

    /// Puts an obstacle on some cells, and takes it off any others. With teams it is their gate.
    pub(super) fn set_obstacle(&mut self, id: ObstacleId, cells: &[CellRect], open_to: &[u8]) {
        let map = &mut self.state.map;
        let on_map = cells.iter().map(|rect| rect.intersection(map.grid().bounds()));
        let cells: Vec<CellRect> = on_map.filter(|rect| !rect.is_empty()).collect();
        let freed = map.walls.remove_obstacle(id);
        if !cells.is_empty() {
            map.walls.add_obstacle(id, cells.clone(), open_to);
        }
        for (rects, opens) in [(freed, true), (cells, false)] {
            for rect in CellRect::merge_neighbors(rects.into_iter()) {
                map.note_wall_edit(rect, opens);
                self.events.push(Event::WallsChanged(rect));
            }
        }
    }

    /// Changes the ground. `edit` returns the cells that it may have changed.
    pub(super) fn edit_terrain(&mut self, edit: impl FnOnce(&mut Terrain) -> Result<CellRect>) -> Result<()> {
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

    /// Lifts a unit and drops it elsewhere. It runs back to its place. A disabled one will come back there.
    pub(super) fn place(&mut self, ids: &[UnitId], to: Vec2) -> Result<()> {
        ensure!(ids.len() <= 1, "`place` takes one unit, not {}", ids.len());
        for &id in ids {
            self.warn_off_map(self.is_off_map(to).then_some((id, to)));
            self.end_ride(id);
            let State { units, map, .. } = &mut self.state;
            if let Some(row) = units.roster.row(id) {
                units.drop_at(row, to, map);
            } else if let Some(record) = units.disabled.get_mut(&id) {
                record.body = Body::at(map.clamp(to), record.body.heading);
            }
        }
        Ok(())
    }

    /// Has standing units turn to where a target is now, until their next order.
    pub(super) fn face(&mut self, ids: &[UnitId], target: Target) {
        orders::face(&mut self.orders_stage(), ids, target);
    }

    /// Has a unit walk in a direction, at a share of full speed given by its length, and face a way whenever it stands.
    ///
    /// Its order waits until it is [released](Engine::release), or gets a new one. This is for a game's rules, and a
    /// recording does not keep it, since the same rules will do the same again.
    pub fn steer(&mut self, unit: UnitId, direction: Vec2, facing: Vec2) {
        self.set_steering(unit, Some([direction, facing]));
    }

    /// Lets a unit that is [steered](Engine::steer) go on with its order.
    pub fn release(&mut self, unit: UnitId) {
        self.set_steering(unit, None);
    }

    fn set_steering(&mut self, id: UnitId, how: Option<[Vec2; 2]>) {
        let units = &mut self.state.units;
        let Some(row) = units.roster.row(id) else { return };
        let was = units.assignments[row].steered;
        let packed = |share: Vec2| (share.clamp_length_max(1.0) * f32::from(i8::MAX)).to_array().map(|part| part as i8);
        let steered = how.map(|[share, _]| packed(share));
        if was.or(steered).is_none() {
            return;
        }
        let facing = how.and_then(|[_, facing]| facing.try_normalize());
        units.assignments[row].steered = steered;
        units.assignments[row].facing = facing;
        if was.is_some() != steered.is_some() {
            units.set_out_afresh(row);
        } else if was != steered || facing.is_some_and(|way| !units.bodies[row].nearly_faces(way)) {
            units.wake(row);
        }
    }

    /// It may list disabled units too.
    pub(super) fn tune(&mut self, ids: &[UnitId], settings: &[(Setting, f32)]) {
        let State { units, orders, map, regiments, .. } = &mut self.state;
        let changes_places = settings.iter().any(|(setting, _)| {
            matches!(setting, Setting::Radius | Setting::Speed | Setting::Team | Setting::Rank | Setting::Class)
        });
        for &id in ids {
            if let Some(row) = units.roster.row(id) {
                units.set_settings(row, units.settings[row].with_all(settings), map);
                if changes_places {
                    orders[units.assignments[row].order].request(Rework::Shape);
                    units.routes[row] = None;
                }
            } else if let Some(record) = units.disabled.get_mut(&id) {
                record.settings = record.settings.with_all(settings);
            }
            if let Some((record, regiment)) = units.record(id).zip(units.regiment_mut(id)) {
                *regiment = regiments.in_team(*regiment, record.settings.team);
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
