//! Writes commands as the events of a scenario.

use glam::Vec2;

use super::text::{Writer, list, point, points, quoted, rect};
use crate::battle::ATTACK;
use crate::crowd::MAX_AGENTS;
use crate::engine::seconds_of;
use crate::engine::{Quarry, Runs};
use crate::formation::Formation;
use crate::sim::{Aim, Approach, Command, Deployment, Drill, Effect, Move, Target, Task, Units};

fn is_attack(task: &Task) -> bool {
    task.tag() == ATTACK && matches!(task, Task::Move(_) | Task::Approach(Approach { target: Target::Unit(_), .. }))
}

#[deny(clippy::wildcard_enum_match_arm)]
fn action_of(task: &Task) -> &'static str {
    match task {
        _ if is_attack(task) => "attack",
        Task::Move(_) | Task::Targets(_) => "move",
        Task::Stop => "stop",
        Task::Hold => "hold",
        Task::Patrol(..) => "patrol",
        Task::Wander { .. } => "wander",
        Task::Drive(_) => "drive",
        Task::Approach(_) => "approach",
        _ => unreachable!("{UNKNOWN}"),
    }
}

#[deny(clippy::wildcard_enum_match_arm)]
fn action_of_effect(effect: Effect) -> &'static str {
    match effect {
        Effect::Freeze => "freeze",
        Effect::ScaleSpeed(_) => "scale_speed",
        Effect::Push(_) => "push",
        _ => unreachable!("{UNKNOWN}"),
    }
}

/// The core's enums may grow, so each match needs a last arm. Clippy sees to it that no known variant falls into one.
const UNKNOWN: &str = "every variant has an arm";

#[deny(clippy::wildcard_enum_match_arm)]
impl Writer {
    pub(in crate::scenario) fn event(&mut self, tick: u32, command: &Command) {
        self.command("event", tick, command);
    }

    pub(super) fn command(&mut self, table: &str, tick: u32, command: &Command) {
        let (action, units) = match command {
            Command::Block { rect, .. }
            | Command::Clear(rect)
            | Command::Paint { rect, .. }
            | Command::Unpaint(rect)
                if !rect.overlaps(self.bounds) =>
            {
                return;
            }
            Command::Place { unit: Units::Ids(ids), .. } | Command::Teleport { unit: Units::Ids(ids), .. }
                if ids.is_empty() =>
            {
                return;
            }
            Command::Order { task, units, .. } | Command::Interrupt { task, units } => (action_of(task), Some(units)),
            Command::Affect { units, effect, .. } => (action_of_effect(*effect), Some(units)),
            Command::Cure(units) => ("cure", Some(units)),
            Command::Skip(units) => ("skip", Some(units)),
            Command::Unqueue { units, .. } => ("unqueue", Some(units)),
            Command::Link(_) => ("link", None),
            Command::Unlink(_) => ("unlink", None),
            Command::Ally(_) => ("ally", None),
            Command::Unally(_) => ("unally", None),
            Command::Face { units, .. } => ("face", Some(units)),
            Command::Obstacle { .. } | Command::Gate { .. } => ("obstacle", None),
            Command::Block { .. } => ("block", None),
            Command::Paint { .. } => ("paint", None),
            Command::Raise { .. } => ("raise", None),
            Command::Smooth { .. } => ("smooth", None),
            Command::Unpaint(_) => ("unpaint", None),
            Command::SetHeights { .. } => ("heights", None),
            Command::AddGroup(_) => ("group", None),
            Command::Clear(_) => ("clear", None),
            Command::Spawn { .. } | Command::SpawnAt { .. } => ("spawn", None),
            Command::Remove(units) => ("remove", Some(units)),
            Command::Place { .. } | Command::Teleport { .. } => ("place", None),
            Command::Tune { units, .. } => ("tune", Some(units)),
            Command::Enrol { units, .. } => ("enrol", Some(units)),
            Command::Drill { units, .. } => ("drill", Some(units)),
            Command::Deploy { units, .. } => ("deploy", Some(units)),
            Command::Disable(units) => ("disable", Some(units)),
            Command::Enable(units) => ("enable", Some(units)),
            _ => unreachable!("{UNKNOWN}"),
        };
        if let Some((_, Task::Move(plan) | Task::Patrol(plan, _))) = command.as_order()
            && let Some(picture) = plan.formation.picture()
        {
            self.embed(picture);
        }
        if let Command::Drill { drill, .. } = command
            && let Some(picture) = drill.formation.picture()
        {
            self.embed(picture);
        }
        self.text += &format!("\n[[{table}]]\n");
        self.key("time", format!("{:.4}", seconds_of(tick)));
        self.key("action", quoted(action));
        if let Some(units) = units {
            self.units(units);
        }
        match command {
            Command::Order { task, .. } | Command::Interrupt { task, .. } => {
                self.task(task);
                if task.tag() != 0 && !is_attack(task) {
                    self.key("tag", task.tag());
                }
                self.flag("queue", matches!(command, Command::Order { queue: true, .. }));
                self.flag("interrupt", matches!(command, Command::Interrupt { .. }));
            }
            Command::Affect { effect, lasts, .. } => {
                self.effect(*effect);
                self.number("lasts", Some(*lasts));
            }
            Command::Unqueue { first, count, .. } => {
                self.key("first", first);
                self.key("count", count);
            }
            Command::Link(link) => self.link(link),
            Command::Unlink(name) => self.key("name", quoted(name)),
            Command::Ally(teams) | Command::Unally(teams) => self.teams("teams", teams),
            Command::Block { rect: cells, lasts } => {
                self.key("rect", rect(&cells.intersection(self.bounds)));
                self.number("lasts", *lasts);
            }
            Command::SetHeights { rect: cells, heights } => {
                self.key("rect", rect(cells));
                self.key("heights", list(heights.iter().map(|height| format!("{height:?}"))));
            }
            Command::Enrol { regiment, .. } => self.key("name", quoted(regiment)),
            Command::Drill { drill, .. } => self.drill(drill),
            Command::Deploy { deployment, queue, .. } => {
                self.deployment(deployment);
                self.flag("queue", *queue);
            }
            Command::AddGroup(group) => self.group(group),
            Command::Clear(cells) | Command::Unpaint(cells) => self.key("rect", rect(&cells.intersection(self.bounds))),
            Command::Spawn { group, count, at } => {
                self.key("group", quoted(group));
                self.key("count", count);
                self.key("at", point(at));
            }
            Command::SpawnAt { group, positions } => {
                self.key("group", quoted(group));
                self.key("positions", points(positions));
            }
            Command::Place { unit: Units::Ids(ids), to } | Command::Teleport { unit: Units::Ids(ids), to } => {
                self.key("unit", ids[0].0);
                self.key("to", point(to));
                self.flag("stay", matches!(command, Command::Teleport { .. }));
            }
            Command::Paint { rect: cells, kind } => {
                self.key("kind", quoted(kind));
                self.key("rect", rect(&cells.intersection(self.bounds)));
            }
            Command::Raise { at, radius, .. } | Command::Smooth { at, radius } => {
                self.key("at", point(at));
                self.number("radius", Some(*radius));
                self.number("by", if let Command::Raise { by, .. } = command { Some(*by) } else { None });
            }
            Command::Face { target, .. } => self.target(*target),
            Command::Obstacle { id, cells } | Command::Gate { id, cells, .. } => {
                self.key("obstacle", id.0);
                let on_map =
                    cells.iter().map(|cells| cells.intersection(self.bounds)).filter(|cells| !cells.is_empty());
                self.key("rects", list(on_map.map(|cells| rect(&cells))));
                if let Command::Gate { open_to, .. } = command {
                    self.teams("open_to", open_to);
                }
            }
            Command::Tune { settings, .. } => self.settings(settings),
            Command::Remove(_) | Command::Disable(_) | Command::Enable(_) | Command::Cure(_) | Command::Skip(_) => {}
            Command::Place { .. } | Command::Teleport { .. } => {}
            _ => unreachable!("{UNKNOWN}"),
        }
    }

    fn units(&mut self, units: &Units) {
        match units {
            Units::Groups(names) => self.key("group", list(names.iter().map(|name| quoted(name)))),
            Units::Regiments(names) => self.key("regiment", list(names.iter().map(|name| quoted(name)))),
            Units::Newest(name, count) => {
                self.key("group", quoted(name));
                self.key("count", count);
            }
            Units::Ids(ids) => self.runs(Runs::from_iter(ids.iter().copied()).as_slice()),
            Units::Runs(runs) => self.runs(runs),
            Units::All | Units::Entities(_) | _ => {
                unreachable!("applying a command turns these into numbers, and no file has them")
            }
        }
    }

    fn runs(&mut self, runs: &[[u32; 2]]) {
        let written =
            |&[first, last]: &[u32; 2]| if first == last { first.to_string() } else { format!("\"{first}-{last}\"") };
        self.key("units", list(runs.iter().map(written)));
    }

    fn task(&mut self, task: &Task) {
        match task {
            Task::Move(plan) => {
                self.key("to", point(&plan.to));
                self.plan(plan);
            }
            Task::Patrol(plan, further) => {
                self.key("waypoints", points(&[&[plan.to], &further[..]].concat()));
                self.plan(plan);
            }
            Task::Targets(targets) => self.key("targets", points(targets)),
            Task::Wander { points: interests, pause } => {
                self.key("points", points(interests));
                self.number("pause", Some(*pause));
            }
            Task::Drive(direction) => self.key("direction", point(direction)),
            Task::Approach(approach) => {
                self.target(approach.target);
                self.number("within", approach.within);
            }
            Task::Stop | Task::Hold | _ => {}
        }
    }

    fn effect(&mut self, effect: Effect) {
        match effect {
            Effect::ScaleSpeed(factor) => self.number("factor", Some(factor)),
            Effect::Push(velocity) => self.key("velocity", point(&velocity)),
            Effect::Freeze | _ => {}
        }
    }

    fn drill(&mut self, drill: &Drill) {
        self.key("name", quoted(&drill.name));
        let mut plan = drill.plan(Vec2::ZERO, 0.0);
        plan.facing = drill.facing;
        plan.pack = false;
        if let (Formation::Shape(shape), Formation::Ranks(_)) = (&drill.formation, &plan.formation) {
            self.key("formation", quoted(shape.name()));
        }
        self.plan(&plan);
    }

    fn deployment(&mut self, deployment: &Deployment) {
        match &deployment.aim {
            Aim::Point { to, facing } => {
                self.key("to", point(to));
                self.number("facing", *facing);
            }
            Aim::Line(line) => self.key("line", points(line)),
            Aim::Pursue(target) => self.target(*target),
            Aim::Here => self.flag("halt", true),
            Aim::Onward | _ => {}
        }
        self.flag("patrol", deployment.patrols);
        self.flag("own_pace", deployment.own_pace);
        self.flag("interrupt", deployment.interrupts);
        self.number("up", Some(deployment.up).filter(|&up| up != 0.0));
        if deployment.tag != 0 {
            self.key("tag", deployment.tag);
        }
    }

    fn target(&mut self, target: Target) {
        match target {
            Target::Unit(id) => self.key("target", id.0),
            Target::Point(at) => self.key("to", point(&at)),
            Target::Rect(cells) => self.key("rect", rect(&cells)),
            Target::Obstacle(id) => self.key("obstacle", id.0),
            Target::Entity(_) | _ => unreachable!("applying a command turns this into a number, and no file has it"),
        }
    }

    fn plan(&mut self, plan: &Move) {
        self.number("facing", plan.facing);
        self.number("spacing", plan.spacing);
        self.flag("pack", plan.pack);
        self.flag("own_pace", plan.own_pace);
        self.flag("leave_gaps", plan.leave_gaps);
        if let Some(Quarry { regiment, seen_at }) = plan.quarry {
            self.key("quarry", format!("[{}, {:?}, {:?}]", regiment.0, seen_at.x, seen_at.y));
        }
        if let Some(index) = self.pictures.iter().position(|known| Some(known) == plan.formation.picture()) {
            self.key("formation", "\"image\"");
            self.key("image", format!("\"picture {index}\""));
            self.flag("tint", plan.tint);
        }
        match &plan.formation {
            Formation::Shape(shape) => self.key("formation", quoted(shape.name())),
            Formation::Ranks(width) => self.key("width", (*width).min(MAX_AGENTS as u32)),
            Formation::Curve(curve) => self.key("curve", points(curve)),
            Formation::Keep => self.key("formation", quoted("keep")),
            Formation::Places(places) => self.key("places", points(places)),
            Formation::Blocks { step, scale, .. } => {
                self.key("step", (*step).min(MAX_AGENTS as u32));
                self.number("scale", Some(*scale));
            }
            Formation::Picture(_) | _ => {}
        }
    }
}
