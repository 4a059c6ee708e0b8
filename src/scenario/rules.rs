//! Reads a scenario's links, alliances and effects.

use super::fields::{Table, Value};
use super::reader::{Reader, class_number};
use crate::engine::MAX_LINKS;
use crate::files::Result;
use crate::sim::{Command, Effect, Link, Units};

pub(super) const LINK_KEYS: &[&str] = &["name", "from", "to", "seconds", "one_way", "classes", "every"];

impl Reader<'_> {
    /// The `[[link]]` tables.
    pub(super) fn links(&self, root: Table) -> Result<Vec<Link>> {
        let mut links: Vec<Link> = Vec::new();
        root.each_table("link", |table| {
            let link = self.link(table.only(&[LINK_KEYS])?)?;
            Command::Link(link.clone()).check().map_err(|error| table.error(error))?;
            if links.iter().any(|other| other.name == link.name) {
                return Err(table.error(format!("two links are named `{}`", link.name)));
            }
            if links.len() == MAX_LINKS {
                return Err(table.error("this link is over the limit of 1,000"));
            }
            links.push(link);
            Ok(())
        })?;
        Ok(links)
    }

    /// Reads the [`LINK_KEYS`].
    pub(super) fn link(&self, table: Table) -> Result<Link> {
        let end = |key| {
            let value = table.need(key)?;
            let point = self.point(value)?;
            let is_on_map = self.bounds.nearest_point(point) == point;
            if is_on_map || self.is_saved { Ok(point) } else { Err(value.error("is off the map")) }
        };
        let classes = |names: Value| {
            names
                .one_or_list(|name| class_number(&self.class_names, name.string()?).map_err(|error| name.locate(error)))
        };
        let mut link = Link::new(end("from")?, end("to")?, table.need("seconds")?.number()?);
        link.name = table.need("name")?.string()?.into();
        link.one_way = table.flag("one_way")?;
        link.classes = table.optional("classes", classes)?;
        link.every = table.optional("every", Value::number)?.unwrap_or(0.0);
        Ok(link)
    }
}

/// The `[[alliance]]` tables.
pub(super) fn alliances(root: Table) -> Result<Vec<Vec<u8>>> {
    let mut alliances = Vec::new();
    root.each_table("alliance", |table| {
        let teams = teams(table.only(&[&["teams"]])?.need("teams")?)?;
        Command::Ally(teams.clone()).check().map_err(|error| table.error(error))?;
        alliances.push(teams);
        Ok(())
    })?;
    Ok(alliances)
}

pub(super) fn teams(list: Value) -> Result<Vec<u8>> {
    list.one_or_list(|team| Ok(team.whole(0, u8::MAX.into())? as u8))
}

pub(super) fn affect(table: Table, units: Units, effect: Effect) -> Result<Command> {
    Ok(Command::Affect { units, effect, lasts: table.need("lasts")?.number()? })
}
