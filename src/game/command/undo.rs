//! Changes to the walls, the ground and the number of units, and taking them back.
//!
//! Making a change yields the one that reverses it. Both are ordinary commands, so a recording needs nothing special.

use std::collections::BTreeMap;

use bevy::prelude::*;

use crate::battle::Battle;
use crate::engine::{State, UnitRecord};
use crate::files::Result;
use crate::game::Notices;
use crate::game::input::{Action, Press};
use crate::game::selection::list::Selection;
use crate::game::view::players_units::{OnlyMarkedUnits, Selectable};
use crate::map::CellRect;
use crate::scenario::Script;
use crate::sim::{Command, Group, Link, Restarted, Simulator, UnitEntities, UnitId, apply_now, apply_queued};

const MAX_UNDO_STEPS: usize = 200;

pub(in crate::game) struct UndoPlugin;

impl Plugin for UndoPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<History>();
        app.add_observer(|_: On<Restarted>, mut history: ResMut<History>| *history = default());
        app.add_observer(|press: On<Press>, mut commands: Commands| match press.action {
            Action::Undo if !press.modifiers.add => commands.queue(|world: &mut World| step(world, true)),
            Action::Undo | Action::Redo => commands.queue(|world: &mut World| step(world, false)),
            _ => {}
        });
    }
}

/// The player is about to change the game, in any way.
#[derive(Event)]
pub(crate) struct PlayerActs;

/// The player has changed something that a saved game keeps outside the simulation.
#[derive(Event)]
pub(crate) struct WindowChanged;

/// The player wants to make a change, or to undo one. An observer may alter it, or say why it cannot be made.
#[derive(Event)]
pub(crate) struct Proposed {
    pub change: Change,
    pub refusal: Option<String>,
}

/// A change that can be undone. Queue it as one of Bevy's commands.
#[derive(Debug)]
pub(crate) enum Change {
    /// Commands that change walls, gates, links or ground, in cells.
    Map(Vec<Command>),
    /// Adds units in a square. Those of a new group are selected.
    Recruit {
        group: Group,
        count: u32,
        at: Vec2,
    },
    Remove(Vec<UnitId>),
    Restore(Vec<(UnitId, UnitRecord)>),
}

#[derive(Resource, Debug, Default)]
pub(crate) struct History {
    undo: Vec<Change>,
    redo: Vec<Change>,
    /// The player has made something since the game began or was saved.
    pub has_unsaved_work: bool,
}

impl History {
    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    /// A unit that comes back has a new number.
    fn renumber(&mut self, new_of_old: &BTreeMap<UnitId, UnitId>) {
        for change in self.undo.iter_mut().chain(&mut self.redo) {
            if let Change::Remove(units) = change {
                units.iter_mut().for_each(|unit| *unit = new_of_old.get(unit).copied().unwrap_or(*unit));
            }
        }
    }
}

impl bevy::ecs::system::Command for Change {
    type Out = ();

    fn apply(self, world: &mut World) {
        let Some(reverse) = make(world, self) else { return };
        let mut history = world.resource_mut::<History>();
        history.redo.clear();
        history.undo.push(reverse);
        if history.undo.len() > MAX_UNDO_STEPS {
            history.undo.remove(0);
        }
    }
}

fn step(world: &mut World, backwards: bool) {
    let mut history = world.resource_mut::<History>();
    let Some(change) = if backwards { &mut history.undo } else { &mut history.redo }.pop() else {
        return world.resource_mut::<Notices>().post(if backwards { "Nothing to undo." } else { "Nothing to redo." });
    };
    let reverse = make(world, change);
    let mut history = world.resource_mut::<History>();
    if backwards { &mut history.redo } else { &mut history.undo }.extend(reverse);
}

/// Makes a change, and returns its reverse. `None` if it changed nothing.
fn make(world: &mut World, change: Change) -> Option<Change> {
    let mut proposed = Proposed { change, refusal: None };
    world.trigger_ref(&mut proposed);
    if let Some(refusal) = proposed.refusal {
        world.resource_mut::<Notices>().post(refusal);
        return None;
    }
    world.trigger(PlayerActs);
    world.flush();
    apply_queued(world);
    let outcome = match proposed.change {
        Change::Map(commands) => change_map(world, commands),
        Change::Recruit { group, count, at } => recruit(world, group, count, at),
        Change::Remove(units) => remove(world, units),
        Change::Restore(units) => restore(world, &units),
    };
    let reverse = outcome.map_err(|error| world.resource_mut::<Notices>().post(error)).ok().flatten();
    world.resource_mut::<History>().has_unsaved_work |= reverse.is_some();
    reverse
}

fn change_map(world: &mut World, commands: Vec<Command>) -> Result<Option<Change>> {
    let reverse = reverse_of(Simulator::state_of(world), &commands);
    commands.into_iter().try_for_each(|command| apply_now(world, command).map(drop))?;
    Ok((!reverse.is_empty()).then_some(Change::Map(reverse)))
}

/// The commands that bring back what some others would change.
fn reverse_of(state: &State, commands: &[Command]) -> Vec<Command> {
    let walls = state.walls();
    let terrain = state.terrain();
    let cells =
        |rect: &CellRect, accept: &dyn Fn(IVec2) -> bool| rect.intersection(terrain.bounds()).rects_where(accept);
    let mut reverse = Vec::new();
    let mut reshaped: Vec<CellRect> = Vec::new();
    for command in commands {
        match command {
            Command::Block { rect, .. } => {
                reverse.extend(cells(rect, &|cell| !walls.is_wall(cell)).into_iter().map(Command::Clear));
            }
            Command::Clear(rect) => {
                let lasting = cells(rect, &|cell| walls.is_wall(cell) && !walls.is_temporary(cell));
                reverse.extend(lasting.into_iter().map(|rect| Command::Block { rect, lasts: None }));
            }
            Command::Paint { rect, .. } | Command::Unpaint(rect) => {
                reverse.extend(
                    cells(rect, &|cell| terrain.painted_kind(cell).is_none()).into_iter().map(Command::Unpaint),
                );
                for kind in terrain.kinds() {
                    let painted = cells(rect, &|cell| terrain.painted_kind(cell) == Some(kind));
                    reverse.extend(painted.into_iter().map(|rect| Command::Paint { rect, kind: kind.clone() }));
                }
            }
            &Command::Raise { at, radius, .. } | &Command::Smooth { at, radius } => {
                reshaped.push(CellRect::covering((at - radius, at + radius)));
            }
            &Command::Obstacle { id, .. } | &Command::Gate { id, .. } => {
                let cells = walls.obstacles().get(&id).cloned().unwrap_or_default();
                reverse.push(Command::obstacle(id, cells, walls.gates().get(&id).cloned().unwrap_or_default()));
            }
            Command::Link(Link { name, .. }) | Command::Unlink(name) => {
                let before = state.links().find(|link| link.name == *name).cloned();
                reverse.push(before.map_or_else(|| Command::Unlink(name.clone()), Command::Link));
            }
            Command::SetHeights { rect, .. } => reshaped.push(*rect),
            _ => {}
        }
    }
    let reshaped = reshaped.into_iter().reduce(CellRect::union).map(|rect| rect.intersection(terrain.bounds()));
    reverse.extend(reshaped.filter(|rect| !rect.is_empty()).map(|rect| Command::SetHeights {
        rect,
        heights: rect.corners().map(|corner| terrain.height_at(corner.as_vec2())).collect(),
    }));
    reverse
}

/// Applies a command that spawns units, and makes them the player's.
fn spawn(world: &mut World, command: Command) -> Result<Vec<UnitId>> {
    let units = apply_now(world, command)?;
    if let Some(mut script) = world.get_resource_mut::<Script>() {
        script.released.extend(&units);
    }
    if world.contains_resource::<OnlyMarkedUnits>() {
        let entities = world.resource::<UnitEntities>().of(&units);
        world.insert_batch(entities.into_iter().map(|entity| (entity, Selectable)));
    }
    Ok(units)
}

fn recruit(world: &mut World, group: Group, count: u32, at: Vec2) -> Result<Option<Change>> {
    let name = group.name.clone();
    let is_new = Simulator::state_of(world).groups().find(&name).is_none();
    if is_new {
        apply_now(world, Command::AddGroup(group))?;
    }
    let units = spawn(world, Command::Spawn { group: name, count, at })?;
    if is_new {
        let entities = world.resource::<UnitEntities>().of(&units);
        world.resource_mut::<Selection>().set(entities);
    }
    Ok(Some(Change::Remove(units)))
}

fn remove(world: &mut World, units: Vec<UnitId>) -> Result<Option<Change>> {
    let record = |&id: &UnitId| Some((id, Simulator::state_of(world).record(id)?));
    // One who came back would be a new unit, and so fresh.
    let battle = world.get_resource::<Battle>();
    let is_fresh = |&&id: &&UnitId| battle.is_none_or(|battle| battle.is_fresh(id));
    let records: Vec<_> = units.iter().filter(is_fresh).filter_map(record).collect();
    if units.iter().any(|id| !is_fresh(&id)) {
        world.resource_mut::<Notices>().post("Undo will not bring back those who were wounded or running.");
    }
    apply_now(world, Command::Remove(units.into()))?;
    Ok((!records.is_empty()).then_some(Change::Restore(records)))
}

fn restore(world: &mut World, units: &[(UnitId, UnitRecord)]) -> Result<Option<Change>> {
    let mut new_of_old = BTreeMap::new();
    let mut tunes = Vec::new();
    let mut regiments = BTreeMap::<_, Vec<UnitId>>::new();
    for alike in units.chunk_by(|a, b| a.1.group == b.1.group) {
        let group = Simulator::state_of(world).groups().at(alike[0].1.group).name.clone();
        let positions = alike.iter().map(|(_, record)| record.body.position()).collect();
        for (new, (old, record)) in spawn(world, Command::SpawnAt { group, positions })?.into_iter().zip(alike) {
            new_of_old.insert(*old, new);
            regiments.entry(record.regiment).or_default().push(new);
            let spawned = Simulator::state_of(world).unit(new).map(|unit| record.settings.changes_from(unit.settings));
            tunes.extend(spawned.filter(|changes| !changes.is_empty()).map(|changes| (new, changes)));
        }
    }
    for alike in tunes.chunk_by(|a, b| a.1 == b.1) {
        let units: Vec<UnitId> = alike.iter().map(|&(id, _)| id).collect();
        apply_now(world, Command::Tune { units: units.into(), settings: alike[0].1.clone() })?;
    }
    for (regiment, members) in regiments {
        let regiment = Simulator::state_of(world).regiment(regiment).name.clone();
        apply_now(world, Command::Enrol { units: members.into(), regiment })?;
    }
    world.resource_mut::<History>().renumber(&new_of_old);
    Ok(Some(Change::Remove(new_of_old.into_values().collect())))
}
