//! The numbers that units get when a saved game is opened as a snapshot.

use bevy::prelude::*;

use crate::engine::State;
use crate::sim::{Command, GroupIndex, Target, UnitId, Units};

pub(super) struct Numbering {
    /// `None` for a number that is only held open.
    old_of_new: Vec<Option<UnitId>>,
    new_of_old: Vec<Option<UnitId>>,
}

impl Numbering {
    /// Group by group, with no gaps, for the units that `exist`.
    pub fn afresh(state: &State, exists: impl Fn(UnitId) -> bool) -> Self {
        let mut units: Vec<_> = Self::all(state).flatten().filter(|&id| exists(id)).collect();
        units.sort_by_key(|&id| state.units.record(id).map(|record| record.group.0));
        Self::new(state, units.into_iter().map(Some).collect())
    }

    /// Every unit keeps its number.
    pub fn kept(state: &State) -> Self {
        Self::new(state, Self::all(state).collect())
    }

    fn all(state: &State) -> impl Iterator<Item = Option<UnitId>> {
        (0..state.units.roster.next_id().0).map(UnitId).map(|id| state.units.record(id).map(|_| id))
    }

    fn new(state: &State, old_of_new: Vec<Option<UnitId>>) -> Self {
        let mut numbering = Self { old_of_new, new_of_old: Vec::new() };
        let mut new_of_old = vec![None; state.units.roster.next_id().0 as usize];
        numbering.pairs().for_each(|(old, new)| new_of_old[old.0 as usize] = Some(new));
        numbering.new_of_old = new_of_old;
        numbering
    }

    /// Each unit's old and new number.
    pub fn pairs(&self) -> impl Iterator<Item = (UnitId, UnitId)> {
        (0..).zip(&self.old_of_new).filter_map(|(new, old)| Some(((*old)?, UnitId(new))))
    }

    /// Where each group's units start, and the commands that add those whose numbers are not in the order of the
    /// groups. A number that is held open gets a unit that is removed at once.
    pub fn starts(&self, state: &State) -> (Vec<Vec<Vec2>>, Vec<Command>) {
        let mut starts = vec![Vec::new(); state.groups.0.len()];
        let mut commands = Vec::new();
        let mut last = (GroupIndex(0), Vec2::ZERO);
        for old in &self.old_of_new {
            let record = old.and_then(|id| state.units.record(id));
            let (group, position) = record.map_or(last, |record| (record.group, state.map.clamp(record.body.position)));
            match commands.last_mut() {
                None if group.0 >= last.0.0 => starts[group.0 as usize].push(position),
                Some(Command::SpawnAt { positions, .. }) if group == last.0 => positions.push(position),
                _ => commands
                    .push(Command::SpawnAt { group: state.groups.at(group).name.clone(), positions: vec![position] }),
            }
            last = (group, position);
        }
        let open: Vec<UnitId> =
            (0..).zip(&self.old_of_new).filter(|(_, old)| old.is_none()).map(|(new, _)| UnitId(new)).collect();
        commands.extend((!open.is_empty()).then(|| Command::Remove(open.into())));
        (starts, commands)
    }

    fn get(&self, old: UnitId) -> Option<UnitId> {
        match self.new_of_old.get(old.0 as usize) {
            Some(new) => *new,
            // One that the script has yet to spawn.
            None => (old.0 - self.new_of_old.len() as u32).checked_add(self.old_of_new.len() as u32).map(UnitId),
        }
    }

    pub fn apply(&self, mut command: Command) -> Command {
        if let Some(target) = command.target_mut()
            && let Target::Unit(old) = *target
        {
            *target = self.get(old).map_or(Target::GONE, Target::Unit);
        }
        let Some(Units::Ids(ids)) = command.units_mut() else { return command };
        let listed = ids.len();
        let mut kept: Vec<(UnitId, usize)> =
            ids.iter().enumerate().filter_map(|(index, &old)| Some((self.get(old)?, index))).collect();
        kept.sort_unstable();
        *ids = kept.iter().map(|&(id, _)| id).collect();
        if let Command::Order { task, .. } = &mut command
            && let Some(points) = task.points_of_units().filter(|points| points.len() == listed)
        {
            *points = kept.iter().map(|&(_, index)| points[index]).collect();
        }
        command
    }
}
