//! Reads a scenario's events as commands.

use bevy::prelude::*;

use super::fields::{Table, Value};
use super::reader::{GROUP_KEYS, Reader, time};
use super::rules::{LINK_KEYS, affect, teams};
use crate::battle::ATTACK;
use crate::engine::{MAX_NUMBERS, Quarry, Runs};
use crate::files::PictureFile;
use crate::files::{Context, Result, read_bytes, store};
use crate::formation::{Formation, Ink, Picture, Shape};
use crate::sim::{
    Aim, Approach, Command, Deployment, Drill, Effect, Move, ObstacleId, RegimentId, Setting, Target, Task, UnitId,
    Units,
};

const DEFAULT_PAUSE_SECONDS: f32 = 5.0;
const WHO: &[&str] = &["group", "regiment", "units"];
const ORDER: &[&str] = &["group", "regiment", "units", "queue", "interrupt"];
const FORM: &[&str] = &["formation", "facing", "spacing", "pack", "leave_gaps", "tag", "quarry", "own_pace"];
/// The keys that go with some formations only.
const SHAPE: &[&str] = &["width", "curve", "places", "image", "ink", "step", "scale", "text", "font", "tint"];
const TARGET: &[&str] = &["target", "to", "rect", "obstacle"];
const AIM: &[&str] = &["to", "line", "target", "halt"];
const ACTIONS: [&str; 37] = [
    "move",
    "stop",
    "hold",
    "patrol",
    "wander",
    "drive",
    "approach",
    "face",
    "paint",
    "raise",
    "smooth",
    "obstacle",
    "block",
    "clear",
    "spawn",
    "remove",
    "place",
    "tune",
    "unpaint",
    "heights",
    "group",
    "attack",
    "disable",
    "enable",
    "enrol",
    "drill",
    "deploy",
    "freeze",
    "scale_speed",
    "push",
    "cure",
    "skip",
    "unqueue",
    "link",
    "unlink",
    "ally",
    "unally",
];

impl Reader<'_> {
    /// `own_keys` are those that the caller reads itself.
    pub(super) fn event(&mut self, table: Table, own_keys: &[&str]) -> Result<(u32, Command)> {
        let only = |keys: &[&[&str]]| table.only(&[&[&["time", "action"][..], own_keys], keys].concat());
        let order = |task| match (table.flag("queue")?, table.flag("interrupt")?) {
            (true, true) => Err(table.error("`interrupt` cannot go with `queue`")),
            (_, true) => Ok(Command::Interrupt { units: units(table)?, task }),
            (queue, _) => Ok(Command::Order { units: units(table)?, task, queue }),
        };
        let command = match table.need("action")?.choice(ACTIONS.map(|action| (action, action)))? {
            "move" if table.get("targets").is_some() => {
                // Those who go as strangers keep their own pace anyway.
                only(&[ORDER, &["targets", "own_pace"]])?.flag("own_pace")?;
                order(Task::Targets(self.points(table.need("targets")?)?))
            }
            "move" => {
                let to = self.point(only(&[ORDER, &["to", "targets"], FORM, SHAPE])?.need("to")?)?;
                order(Task::Move(self.plan(table, to)?))
            }
            "patrol" => {
                let waypoints = only(&[ORDER, &["waypoints"], FORM, SHAPE])?.need("waypoints")?;
                match self.points(waypoints)?.split_first() {
                    Some((&first, rest)) => order(Task::Patrol(self.plan(table, first)?, rest.to_vec())),
                    None => Err(waypoints.error("must list at least one point")),
                }
            }
            "wander" => {
                let points = self.points(only(&[ORDER, &["points", "pause"]])?.need("points")?)?;
                order(Task::Wander {
                    points,
                    pause: table.optional("pause", Value::number)?.unwrap_or(DEFAULT_PAUSE_SECONDS),
                })
            }
            "drive" => order(Task::Drive(only(&[ORDER, &["direction"]])?.need("direction")?.point()?)),
            "approach" => {
                let approach = self.approach(only(&[ORDER, TARGET, &["within", "tag"]])?)?;
                order(approach.tagged(tag(table)?).into())
            }
            "attack" if table.get("target").is_some() => {
                order(self.approach(only(&[ORDER, &["target", "within"]])?)?.tagged(ATTACK).into())
            }
            "attack" => {
                let to = only(&[ORDER, &["to", "target"], FORM, SHAPE])?.get("to");
                let to = self.point(to.ok_or_else(|| table.error("`to` or `target` is missing"))?)?;
                order(Task::Move(self.plan(table, to)?.tagged(ATTACK)))
            }
            "face" => Ok(Command::Face { target: self.target(only(&[WHO, TARGET])?)?, units: units(table)? }),
            "obstacle" => {
                let id = ObstacleId(only(&[&["obstacle", "rects", "open_to"]])?.need("obstacle")?.id()?);
                let cells = table.need("rects")?.list(|rect| self.rect(rect))?;
                Ok(Command::obstacle(id, cells, table.optional("open_to", teams)?.unwrap_or_default()))
            }
            "freeze" => affect(only(&[WHO, &["lasts"]])?, units(table)?, Effect::Freeze),
            "scale_speed" => {
                let factor = only(&[WHO, &["factor", "lasts"]])?.need("factor")?.number()?;
                affect(table, units(table)?, Effect::ScaleSpeed(factor))
            }
            "push" => {
                let velocity = only(&[WHO, &["velocity", "lasts"]])?.need("velocity")?.point()?;
                affect(table, units(table)?, Effect::Push(velocity))
            }
            "cure" => Ok(Command::Cure(units(only(&[WHO])?)?)),
            "skip" => Ok(Command::Skip(units(only(&[WHO])?)?)),
            "unqueue" => {
                let first = only(&[WHO, &["first", "count"]])?.optional("first", Value::id)?.unwrap_or(0);
                let count = table.optional("count", Value::id)?.unwrap_or(u32::MAX);
                Ok(Command::Unqueue { units: units(table)?, first, count })
            }
            "link" => self.link(only(&[LINK_KEYS])?).map(Command::Link),
            "unlink" => Ok(Command::Unlink(only(&[&["name"]])?.need("name")?.string()?.into())),
            "ally" => teams(only(&[&["teams"]])?.need("teams")?).map(Command::Ally),
            "unally" => teams(only(&[&["teams"]])?.need("teams")?).map(Command::Unally),
            "paint" => {
                let kind = only(&[&["kind", "rect"]])?.need("kind")?.string()?.into();
                Ok(Command::Paint { rect: self.rect(table.need("rect")?)?, kind })
            }
            "raise" => {
                let at = self.point(only(&[&["at", "radius", "by"]])?.need("at")?)?;
                Ok(Command::Raise { at, radius: table.need("radius")?.number()?, by: table.need("by")?.number()? })
            }
            "smooth" => {
                let at = self.point(only(&[&["at", "radius"]])?.need("at")?)?;
                Ok(Command::Smooth { at, radius: table.need("radius")?.number()? })
            }
            "unpaint" => Ok(Command::Unpaint(self.rect(only(&[&["rect"]])?.need("rect")?)?)),
            "heights" => {
                let rect = self.rect(only(&[&["rect", "heights"]])?.need("rect")?)?;
                let heights = table.need("heights")?.list(|height| height.number())?;
                Ok(Command::SetHeights { rect, heights })
            }
            "group" => {
                only(&[GROUP_KEYS, &Setting::ALL.map(Setting::key)])?;
                self.kind_of_unit(table, default()).map(Command::AddGroup)
            }
            "disable" => Ok(Command::Disable(units(only(&[WHO])?)?)),
            "enable" => Ok(Command::Enable(units(only(&[WHO])?)?)),
            "enrol" => {
                let regiment = only(&[WHO, &["name"]])?.need("name")?.string()?.into();
                Ok(Command::Enrol { units: units(table)?, regiment })
            }
            "drill" => {
                let drill = self.drill(only(&[WHO, &["name", "formation", "facing", "spacing"], SHAPE])?)?;
                Ok(Command::Drill { units: units(table)?, drill })
            }
            "deploy" => {
                let deployment =
                    self.deployment(only(&[ORDER, AIM, &["facing", "patrol", "attack", "tag", "up", "own_pace"]])?)?;
                Ok(Command::Deploy { units: units(table)?, deployment, queue: table.flag("queue")? })
            }
            "stop" => only(&[ORDER]).and_then(|_| order(Task::Stop)),
            "hold" => only(&[ORDER]).and_then(|_| order(Task::Hold)),
            "block" => {
                let rect = self.rect(only(&[&["rect", "lasts"]])?.need("rect")?)?;
                Ok(Command::Block { rect, lasts: table.optional("lasts", Value::number)? })
            }
            "clear" => Ok(Command::Clear(self.rect(only(&[&["rect"]])?.need("rect")?)?)),
            "spawn" if table.get("positions").is_some() => {
                let group = only(&[&["group", "positions"]])?.need("group")?.string()?.into();
                Ok(Command::SpawnAt { group, positions: self.points(table.need("positions")?)? })
            }
            "spawn" => {
                let group = only(&[&["group", "count", "at"]])?.need("group")?.string()?.into();
                Ok(Command::Spawn { group, count: table.need("count")?.count()?, at: self.point(table.need("at")?)? })
            }
            "remove"
                if table.get("units").or(table.get("regiment")).is_some()
                    || table.get("group").and_then(Value::length).is_some() =>
            {
                Ok(Command::Remove(units(only(&[WHO])?)?))
            }
            "remove" => {
                let group = only(&[&["group", "count"]])?.need("group")?.string()?.into();
                Ok(Command::Remove(Units::Newest(group, table.need("count")?.count()?)))
            }
            "place" => {
                let unit = vec![UnitId(only(&[&["unit", "to", "stay"]])?.need("unit")?.id()?)].into();
                let to = self.point(table.need("to")?)?;
                Ok(if table.flag("stay")? { Command::Teleport { unit, to } } else { Command::Place { unit, to } })
            }
            _ => Ok(Command::Tune {
                units: units(only(&[WHO, &Setting::ALL.map(Setting::key)])?)?,
                settings: self.settings(table)?,
            }),
        }?;
        command.check().map_err(|error| table.error(error))?;
        Ok((time(table.need("time")?)?, command))
    }

    fn drill(&mut self, table: Table) -> Result<Drill> {
        let plan = self.plan(table, Vec2::ZERO)?;
        let mut drill = Drill::of(plan.formation);
        if let Formation::Ranks(width) = drill.formation {
            let shapes = Shape::ALL.iter().map(|&shape| (shape, shape.name()));
            drill = Drill::of(table.optional("formation", |name| name.choice(shapes))?.unwrap_or(Shape::Square));
            drill.width = Some(width);
        }
        drill.name = table.optional("name", |name| name.string().map(Into::into))?.unwrap_or(drill.name);
        drill.spacing = plan.spacing;
        drill.facing = plan.facing;
        drill.tint = plan.tint;
        Ok(drill)
    }

    fn deployment(&self, table: Table) -> Result<Deployment> {
        let mut given = AIM.iter().filter_map(|&key| Some((key, table.get(key)?)));
        let first = given.next();
        given.try_for_each(|(other, _)| first.iter().try_for_each(|(key, _)| table.either(key, other)))?;
        table.either("attack", "tag")?;
        let aim = match first {
            Some(("to", to)) => Aim::Point { to: self.point(to)?, facing: table.optional("facing", Value::number)? },
            _ if let Some(facing) = table.get("facing") => return Err(facing.error("goes only with `to`")),
            Some(("line", line)) => Aim::Line(self.points(line)?),
            Some(("target", unit)) => Aim::Pursue(UnitId(unit.id()?).into()),
            _ if table.flag("halt")? => Aim::Here,
            _ => Aim::Onward,
        };
        let mut deployment = Deployment::from(aim).tagged(if table.flag("attack")? { ATTACK } else { tag(table)? });
        deployment.patrols = table.flag("patrol")?;
        deployment.own_pace = table.flag("own_pace")?;
        deployment.interrupts = table.flag("interrupt")?;
        deployment.up = table.optional("up", Value::number)?.unwrap_or(0.0);
        Ok(deployment)
    }

    fn approach(&self, table: Table) -> Result<Approach> {
        let mut approach = Approach::to(self.target(table)?);
        approach.within = table.optional("within", Value::number)?;
        Ok(approach)
    }

    fn target(&self, table: Table) -> Result<Target> {
        let mut given = TARGET.iter().filter_map(|&key| Some((key, table.get(key)?)));
        let (key, value) =
            given.next().ok_or_else(|| table.error("`target`, `to`, `rect` or `obstacle` is missing"))?;
        given.try_for_each(|(other, _)| table.either(key, other))?;
        Ok(match key {
            "target" => UnitId(value.id()?).into(),
            "to" => self.point(value)?.into(),
            "rect" => self.rect(value)?.into(),
            _ => ObstacleId(value.id()?).into(),
        })
    }

    fn plan(&mut self, table: Table, to: Vec2) -> Result<Move> {
        let shapes = Shape::ALL.iter().map(|shape| shape.name());
        let kinds = shapes.chain(["image", "text", "curve", "keep", "places"]).map(|kind| (kind, kind));
        let implied = ["image", "text", "curve", "places"].into_iter().find(|key| table.get(key).is_some());
        let kind = table.optional("formation", |value| value.choice(kinds))?.or(implied).unwrap_or("square");
        let suits = |key: &str| match key {
            "width" => ["square", "line", "column"].contains(&kind),
            "ink" => kind == "image",
            "font" => kind == "text",
            "step" | "scale" | "tint" => kind == "image" || kind == "text",
            _ => key == kind,
        };
        if let Some(stray) = SHAPE.iter().filter(|key| !suits(key)).find_map(|key| table.get(key)) {
            return Err(stray.error(format!("does not go with the formation `{kind}`")));
        }
        let formation = match (Shape::named(kind), table.get("width")) {
            (Some(_), Some(width)) => Formation::Ranks(width.count()?),
            (Some(shape), None) => shape.into(),
            _ if kind == "keep" => Formation::Keep,
            _ if kind == "places" => Formation::Places(self.points(table.need("places")?)?),
            _ if kind == "curve" => Formation::Curve(self.points(table.need("curve")?)?),
            _ => {
                let picture = if kind == "image" { self.image(table)? } else { self.text(table)? };
                match table.get("step").or(table.get("scale")) {
                    Some(_) => Formation::Blocks {
                        picture,
                        step: table.need("step")?.count()?,
                        scale: table.need("scale")?.number()?,
                    },
                    None => picture.into(),
                }
            }
        };
        let mut plan = Move::to(to).formation(formation).tagged(tag(table)?);
        plan.facing = table.optional("facing", Value::number)?;
        plan.spacing = table.optional("spacing", Value::number)?;
        plan.tint = table.flag("tint")?;
        plan.own_pace = table.flag("own_pace")?;
        plan.pack = table.flag("pack")?;
        plan.leave_gaps = table.flag("leave_gaps")?;
        plan.quarry = table.optional("quarry", |quarry| {
            let [regiment, x, y] = quarry.tuple("[regiment, x, y]")?;
            Ok(Quarry { regiment: RegimentId(regiment.id()?), seen_at: Vec2::new(x.number()?, y.number()?) })
        })?;
        Ok(plan)
    }

    /// A picture inside the scenario, a file, or a built-in picture, in that order.
    fn image(&mut self, table: Table) -> Result<Picture> {
        let image = table.need("image")?;
        let ink = table
            .optional("ink", |value| value.choice(Ink::ALL.iter().map(|&ink| (ink, ink.name()))))?
            .unwrap_or_default();
        let name = image.string()?.to_owned();
        let path = self.path(image)?;
        if let Some(known) =
            [None, Some(ink.name())].into_iter().find_map(|ink| self.pictures.get(&(name.clone(), ink)))
        {
            return Ok(known.clone());
        }
        let picture = match super::pictures::picture_bytes(&name).filter(|_| !store::is_file(&path)) {
            Some(bytes) => Picture::from_bytes(bytes, ink),
            None => Picture::load(path, ink),
        };
        let picture = picture.map_err(|error| image.locate(error))?;
        self.pictures.insert((name, Some(ink.name())), picture.clone());
        Ok(picture)
    }

    fn text(&self, table: Table) -> Result<Picture> {
        let text = table.need("text")?;
        let picture = match table.optional("font", |font| self.path(font))? {
            Some(path) => {
                read_bytes(&path, 128).and_then(|font| Picture::from_text(text.string()?, Some(&font)).in_file(&path))
            }
            None => Picture::from_text(text.string()?, None),
        };
        picture.map_err(|error| text.locate(error))
    }
}

fn tag(table: Table) -> Result<u32> {
    Ok(table.optional("tag", Value::id)?.unwrap_or(0))
}

fn units(table: Table) -> Result<Units> {
    table.either("group", "units")?;
    table.either("group", "regiment")?;
    table.either("regiment", "units")?;
    if let Some(given) = table.get("group").or(table.get("regiment")) {
        let names = given.one_or_list(|name| name.string().map(Into::into))?;
        return Ok(if table.get("group").is_some() { Units::Groups(names) } else { Units::Regiments(names) });
    }
    let mut runs = Vec::new();
    table.get("units").ok_or_else(|| table.error("`group` or `units` is missing"))?.one_or_each(|entry| {
        let (first, last) = if entry.is_string() {
            let text = entry.string()?;
            let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
            let span = first
                .trim()
                .parse::<u32>()
                .ok()
                .zip(last.trim().parse::<u32>().ok())
                .filter(|(first, last)| first <= last);
            span.ok_or_else(|| entry.error(format!("has \"{text}\", which is not a number or a range like \"5-99\"")))?
        } else {
            let id = entry.id()?;
            (id, id)
        };
        if last >= MAX_NUMBERS {
            return Err(entry.error(format!("runs to {last}, over the limit of 100,000,000 on a unit's number")));
        }
        runs.push([first, last]);
        Ok(())
    })?;
    Ok(Runs::from(runs).into())
}
