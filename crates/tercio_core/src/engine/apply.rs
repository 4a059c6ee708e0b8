//! The one door into a game: every command is checked, carried out and recorded here.

use std::collections::BTreeSet;

use glam::Vec2;

use super::Engine;
use super::command::Command;
use super::deployment::Deployment;
use super::state::{CommandId, Event, Setting, Task, UnitId};
use super::time::ticks_in;
use crate::error::{Result, ensure};

impl Engine {
    /// Carries out a command between two ticks. Returns the units that it was for or has made, by number. If it fails,
    /// nothing has changed.
    pub fn apply(&mut self, command: Command) -> Result<Vec<UnitId>> {
        self.apply_as(CommandId(0), command)
    }

    /// Like [`Engine::apply`], with an id for the [events](super::Event) that it leads to.
    pub fn apply_as(&mut self, id: CommandId, mut command: Command) -> Result<Vec<UnitId>> {
        command.check()?;
        let mut units = self.state.resolve(&mut command)?;
        match &command {
            Command::Order { task, queue, .. } => self.order(units.clone(), task.clone(), *queue, id),
            &Command::Deploy { ref deployment, queue, .. } => {
                self.deploy(id, &units, deployment, queue)?;
                return Ok(units);
            }
            Command::Interrupt { task, .. } => self.interrupt(units.clone(), task.clone(), id),
            Command::Skip(_) => self.skip(&units, id),
            &Command::Unqueue { first, count, .. } => self.unqueue(&units, first..first.saturating_add(count)),
            &Command::Affect { effect, lasts, .. } => {
                units.iter().try_for_each(|&unit| self.affect(unit, effect, lasts))?
            }
            Command::Cure(_) => units.iter().for_each(|&unit| self.cure(unit)),
            Command::Link(link) => self.add_link(link.clone())?,
            // A file may name only links that it has had, so a recording must not keep this.
            Command::Unlink(name) if self.state.links().all(|link| link.name != *name) => return Ok(units),
            Command::Unlink(name) => _ = self.take_link(name),
            Command::Gate { id, cells, open_to } => self.set_obstacle(*id, cells, open_to),
            Command::Ally(teams) => self.state.map.change_alliances(|alliances| alliances.form(teams)),
            Command::Unally(teams) => self.state.map.change_alliances(|alliances| alliances.dissolve(teams)),
            Command::Enrol { regiment, .. } => self.enrol(&units, regiment),
            Command::Drill { drill, .. } => self.drill(&units, drill),
            Command::Face { target, .. } => self.face(&units, *target),
            Command::Place { to, .. } => self.place(&units, *to)?,
            Command::Teleport { to, .. } => {
                self.place(&units, *to)?;
                let in_game = units.iter().copied().filter(|&unit| self.state.contains(unit)).collect();
                self.order(in_game, Task::Stop, false, id);
            }
            Command::Tune { settings, .. } => {
                let mut classes = settings.iter().filter(|(setting, _)| *setting == Setting::Class);
                classes.try_for_each(|&(_, class)| self.state.map.terrain.check_class(class as u8))?;
                self.tune(&units, settings);
            }
            Command::AddGroup(group) => self.state.add_group(group.clone())?,
            Command::Spawn { group, count, at } => units = self.spawn_square(group, *count as usize, *at)?,
            Command::SpawnAt { group, positions } => {
                let poses: Vec<_> = positions.iter().map(|&position| (position, Vec2::NEG_Y)).collect();
                units = self.spawn_exactly(group, &poses)?;
            }
            Command::Remove(_) => self.remove(&units),
            Command::Disable(_) => units.iter().for_each(|&unit| self.disable(unit)),
            Command::Enable(_) => units.iter().for_each(|&unit| self.enable(unit)),
            Command::Block { rect, lasts } => self.block(*rect, lasts.map(|seconds| ticks_in(seconds.into()))),
            Command::Clear(rect) => self.clear(*rect),
            Command::Obstacle { id, cells } => self.set_obstacle(*id, cells, &[]),
            Command::Paint { rect, kind } => self.edit_terrain(|terrain| terrain.paint(*rect, kind).map(|()| *rect))?,
            Command::Unpaint(rect) => self.edit_terrain(|terrain| Ok(terrain.unpaint(*rect)))?,
            &Command::Raise { at, radius, by } => self.edit_terrain(|terrain| Ok(terrain.raise(at, radius, by)))?,
            &Command::Smooth { at, radius } => self.edit_terrain(|terrain| Ok(terrain.smooth(at, radius)))?,
            Command::SetHeights { rect, heights } => {
                self.edit_terrain(|terrain| terrain.set_heights(*rect, heights))?
            }
        }
        self.record(command);
        Ok(units)
    }

    /// A recording gets the plain commands, so it plays the same whatever later releases make of a deployment.
    fn deploy(&mut self, id: CommandId, units: &[UnitId], deployment: &Deployment, queue: bool) -> Result<()> {
        let postings = self.state.postings(units, deployment, queue);
        let notes: BTreeSet<&str> = postings.iter().filter_map(|posting| posting.note).collect();
        let commands_for = |posting| self.state.commands_for(posting, deployment, queue);
        let commands: Vec<Command> = postings.into_iter().flat_map(commands_for).collect();
        commands.iter().try_for_each(Command::check)?;
        self.events.extend(notes.into_iter().map(|note| Event::Refitted(note.into())));
        commands.into_iter().try_for_each(|command| self.apply_as(id, command).map(drop))
    }

    /// Like [`Command::SpawnAt`], with a position and a heading for each unit. A recording keeps only the positions.
    pub fn spawn_facing(&mut self, group: &str, poses: &[(Vec2, Vec2)]) -> Result<Vec<UnitId>> {
        let is_sound = |(position, heading): &(Vec2, Vec2)| position.is_finite() && heading.is_normalized();
        ensure!(poses.iter().all(is_sound), "each position must be finite, and each heading of length 1");
        let units = self.spawn_exactly(group, poses)?;
        let positions = poses.iter().map(|&(position, _)| self.state.map.clamp(position)).collect();
        self.record(Command::SpawnAt { group: group.into(), positions });
        Ok(units)
    }

    /// Has it note each command from now on, or no longer. Returns whether it did so before.
    ///
    /// Applying those commands at their ticks, from the same start, plays the same game to the bit.
    pub fn set_recording(&mut self, is_on: bool) -> bool {
        std::mem::replace(&mut self.is_recording, is_on)
    }

    /// Whether it notes each command.
    pub fn is_recording(&self) -> bool {
        self.is_recording
    }

    /// Hands over the commands that have been noted since the last time, each with its tick. They name units by number.
    pub fn take_recording(&mut self) -> Vec<(u32, Command)> {
        std::mem::take(&mut self.recording)
    }

    fn record(&mut self, command: Command) {
        if self.is_recording {
            self.recording.push((self.state.tick, command));
        }
    }
}
