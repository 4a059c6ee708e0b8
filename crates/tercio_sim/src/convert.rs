//! Turns the points and lengths of commands from the world's units into cells, and back.

use bevy::prelude::*;

use crate::Frame;
use tercio_core::engine::{Aim, Command, Effect, Setting, Target, Task};
use tercio_core::formation::Formation;

/// One way across the edge of the engine.
#[derive(Clone, Copy)]
enum Conversion {
    ToMap(Frame),
    ToWorld(Frame),
}

impl Frame {
    /// The same command in cells.
    pub fn command_to_map(&self, command: Command) -> Command {
        if *self == Self::default() { command } else { Conversion::ToMap(*self).command(command) }
    }

    /// The inverse of [`Frame::command_to_map`].
    pub fn command_to_world(&self, command: Command) -> Command {
        if *self == Self::default() { command } else { Conversion::ToWorld(*self).command(command) }
    }

    pub(crate) fn task_to_world(&self, mut task: Task) -> Task {
        Conversion::ToWorld(*self).task(&mut task);
        task
    }

    pub(crate) fn effect_to_map(&self, mut effect: Effect) -> Effect {
        Conversion::ToMap(*self).effect(&mut effect);
        effect
    }

    pub(crate) fn effect_to_world(&self, mut effect: Effect) -> Effect {
        Conversion::ToWorld(*self).effect(&mut effect);
        effect
    }
}

#[deny(clippy::wildcard_enum_match_arm)]
impl Conversion {
    fn point(self, point: &mut Vec2) {
        *point = match self {
            Self::ToMap(frame) => frame.point_to_map(*point),
            Self::ToWorld(frame) => frame.point_to_world(*point),
        }
    }

    fn points(self, points: &mut [Vec2]) {
        points.iter_mut().for_each(|point| self.point(point));
    }

    fn length(self, length: &mut f32) {
        match self {
            Self::ToMap(frame) => *length /= frame.cell_size,
            Self::ToWorld(frame) => *length *= frame.cell_size,
        }
    }

    fn direction(self, direction: &mut Vec2) {
        let (Self::ToMap(frame) | Self::ToWorld(frame)) = self;
        *direction = frame.flip(*direction);
    }

    fn offset(self, offset: &mut Vec2) {
        self.direction(offset);
        offset.as_mut().iter_mut().for_each(|part| self.length(part));
    }

    fn setting(self, setting: Setting, value: &mut f32) {
        match self {
            Self::ToMap(frame) => *value = frame.setting_to_map(setting, *value),
            Self::ToWorld(_) if setting.is_length() => self.length(value),
            Self::ToWorld(_) => {}
        }
    }

    fn target(self, target: &mut Target) {
        if let Target::Point(point) = target {
            self.point(point);
        }
    }

    fn effect(self, effect: &mut Effect) {
        if let Effect::Push(velocity) = effect {
            self.offset(velocity);
        }
    }

    fn command(self, mut command: Command) -> Command {
        match &mut command {
            Command::Order { task, .. } | Command::Interrupt { task, .. } => self.task(task),
            Command::Deploy { deployment, .. } => match &mut deployment.aim {
                Aim::Point { to, .. } => self.point(to),
                Aim::Line(points) => self.points(points),
                Aim::Pursue(target) => self.target(target),
                Aim::Here | Aim::Onward | _ => {}
            },
            Command::Face { target, .. } => self.target(target),
            Command::Drill { drill, .. } => self.formation(&mut drill.formation, &mut drill.spacing),
            Command::Spawn { at: point, .. }
            | Command::Place { to: point, .. }
            | Command::Teleport { to: point, .. } => self.point(point),
            Command::Raise { at, radius, by } => {
                self.point(at);
                self.length(radius);
                self.length(by);
            }
            Command::Smooth { at, radius } => {
                self.point(at);
                self.length(radius);
            }
            Command::SpawnAt { positions, .. } => self.points(positions),
            Command::Tune { settings, .. } => {
                settings.iter_mut().for_each(|(setting, value)| self.setting(*setting, value));
            }
            Command::SetHeights { heights, .. } => heights.iter_mut().for_each(|height| self.length(height)),
            Command::AddGroup(group) => {
                group.unit = match self {
                    Self::ToMap(frame) => frame.unit_to_map(&group.unit),
                    Self::ToWorld(frame) => frame.unit_to_world(&group.unit),
                }
            }
            Command::Affect { effect, .. } => self.effect(effect),
            Command::Link(link) => {
                self.point(&mut link.from);
                self.point(&mut link.to);
            }
            Command::Block { .. }
            | Command::Unpaint(_)
            | Command::Clear(_)
            | Command::Remove(_)
            | Command::Paint { .. }
            | Command::Disable(_)
            | Command::Enable(_)
            | Command::Enrol { .. }
            | Command::Obstacle { .. }
            | Command::Gate { .. }
            | Command::Skip(_)
            | Command::Unqueue { .. }
            | Command::Cure(_)
            | Command::Unlink(_)
            | Command::Ally(_)
            | Command::Unally(_)
            | _ => {}
        }
        command
    }

    fn task(self, task: &mut Task) {
        match task {
            Task::Targets(points) | Task::Patrol(_, points) | Task::Wander { points, .. } => self.points(points),
            Task::Drive(direction) => self.direction(direction),
            Task::Approach(approach) => {
                self.target(&mut approach.target);
                approach.within.iter_mut().for_each(|range| self.length(range));
            }
            Task::Move(_) | Task::Stop | Task::Hold | _ => {}
        }
        let Some(plan) = task.plan_mut() else { return };
        self.point(&mut plan.to);
        self.formation(&mut plan.formation, &mut plan.spacing);
    }

    fn formation(self, formation: &mut Formation, spacing: &mut Option<f32>) {
        spacing.iter_mut().for_each(|spacing| self.length(spacing));
        match formation {
            Formation::Curve(points) | Formation::Places(points) => {
                points.iter_mut().for_each(|point| self.offset(point));
            }
            Formation::Blocks { scale, .. } => self.length(scale),
            Formation::Shape(_) | Formation::Ranks(_) | Formation::Picture(_) | Formation::Keep | _ => {}
        }
    }
}
