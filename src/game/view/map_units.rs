//! The window's read-only view of the simulation.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::players_units::{OnlyMarkedUnits, PlayerTeam, Selectable};
use super::unseen::Unseen;
use crate::engine::{State, UnitView};
use crate::sim::{Clock, RegimentId, Simulator, UnitEntities, UnitId};

#[derive(SystemParam)]
pub(crate) struct MapUnits<'w, 's> {
    pub simulator: Res<'w, Simulator>,
    pub clock: Res<'w, Clock>,
    entities: Res<'w, UnitEntities>,
    ids: Query<'w, 's, &'static UnitId>,
    only_marked: Option<Res<'w, OnlyMarkedUnits>>,
    team: Option<Res<'w, PlayerTeam>>,
    marked: Query<'w, 's, (), With<Selectable>>,
    pub unseen: Res<'w, Unseen>,
}

impl MapUnits<'_, '_> {
    pub fn state(&self) -> &State {
        self.simulator.state()
    }

    pub fn get(&self, entity: Entity) -> Option<UnitView<'_>> {
        self.state().unit(*self.ids.get(entity).ok()?)
    }

    /// Those of some entities that are units in the game.
    pub fn each<'a>(&'a self, entities: &'a [Entity]) -> impl Iterator<Item = UnitView<'a>> + Clone {
        entities.iter().filter_map(|&entity| self.get(entity))
    }

    /// All that the player can see.
    pub fn all(&self) -> impl Iterator<Item = (Entity, UnitView<'_>)> {
        let units = (0..self.state().unit_count()).map(self.state().rows());
        units.filter(|unit| !self.unseen.contains(unit.id)).filter_map(|unit| Some((self.entities.get(unit.id)?, unit)))
    }

    /// Whether an entity is a unit that the player can see.
    pub fn is_seen(&self, entity: Entity) -> bool {
        self.get(entity).is_some_and(|unit| !self.unseen.contains(unit.id))
    }

    /// Whether an entity is a unit that the player may command.
    pub fn is_selectable(&self, entity: Entity) -> bool {
        self.get(entity).is_some_and(|unit| !self.unseen.contains(unit.id) && self.is_players(entity, unit))
    }

    fn is_players(&self, entity: Entity, unit: UnitView) -> bool {
        let is_on_the_team = self.team.as_ref().is_none_or(|team| team.0 == unit.settings.team);
        is_on_the_team && (self.only_marked.is_none() || self.marked.contains(entity))
    }

    /// The team that the game has named, or else that of the first unit that the player may command.
    pub fn players_team(&self) -> u8 {
        let first = || self.selectable().map(|(_, unit)| (unit.id, unit.settings.team)).min().map(|(_, team)| team);
        self.team.as_ref().map(|team| team.0).or_else(first).unwrap_or(0)
    }

    pub fn selectable(&self) -> impl Iterator<Item = (Entity, UnitView<'_>)> {
        self.all().filter(|&(entity, unit)| self.is_players(entity, unit))
    }

    /// The entities of those of some units that the player may command.
    pub fn commanded(&self, units: impl Iterator<Item = UnitId>) -> impl Iterator<Item = Entity> {
        units.filter_map(|id| self.entities.get(id)).filter(|&entity| self.is_selectable(entity))
    }

    /// The entities of a regiment's members that the player may command.
    pub fn members(&self, regiment: RegimentId) -> impl Iterator<Item = Entity> {
        self.commanded(self.state().members(regiment).map(|unit| unit.id))
    }

    /// The numbers of some entities, in order.
    pub fn numbers(&self, entities: &[Entity]) -> Vec<UnitId> {
        let mut ids: Vec<UnitId> = self.each(entities).map(|unit| unit.id).collect();
        ids.sort_unstable();
        ids
    }

    /// Where a unit is drawn in this frame.
    #[inline]
    pub fn drawn(&self, unit: UnitView) -> Vec2 {
        unit.body.interpolated(self.clock.overstep()).0
    }
}
