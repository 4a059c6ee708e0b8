//! Writes the parts that only a saved game has.

use std::collections::BTreeMap;

use base64::prelude::*;
use serde::Serialize;

use super::text::{Writer, list, quoted};
use crate::engine::State;
use crate::engine::saves::{self, Description, Member};
use crate::engine::seconds_of;
use crate::sim::Command;

impl Writer {
    pub(super) fn members(&mut self, members: &[Member]) {
        let entry = |Member(id, at, heading): &Member| format!("[{:?}, {:?}, {}, {heading}]", at.x, at.y, id.0);
        self.key("positions", list(members.iter().map(entry)));
    }

    /// All of a description that follows its map and groups.
    pub(super) fn setup(&mut self, description: &Description) {
        for tune in &description.tunes {
            self.command(
                "setup",
                0,
                &Command::Tune { units: tune.units.clone().into(), settings: tune.settings.clone() },
            );
        }
        for &(rect, ticks) in &description.temporary_walls {
            self.command("setup", 0, &Command::Block { rect, lasts: Some(seconds_of(ticks) as f32) });
        }
        for (&id, cells) in &description.obstacles {
            let open_to = description.gates.get(&id).cloned().unwrap_or_default();
            self.command("setup", 0, &Command::obstacle(id, cells.clone(), open_to));
        }
        for order in &description.orders {
            let units = order.units.clone().into();
            self.command("setup", 0, &Command::Order { units, task: order.task.clone(), queue: order.is_queued });
            self.key("command", order.command.map_or(0, |command| command.0));
            self.flag("put_aside", order.is_put_aside);
        }
        self.table("saved", &description.details);
    }

    /// A table whose keys are the fields of a type.
    pub(super) fn table(&mut self, name: &str, fields: &impl Serialize) {
        let text = toml::to_string(&BTreeMap::from([(name, fields)]));
        self.text += &format!("\n{}", text.expect("a description is plain data"));
    }

    pub(super) fn exact_state(&mut self, state: &State, fingerprint: &str) {
        self.text += "\n[state]\n";
        self.key("fingerprint", quoted(fingerprint));
        self.key("data", format!("\"{}\"", BASE64_STANDARD.encode(saves::write_exact(state))));
    }
}
