//! Messages that float over the world for a while.

use bevy::prelude::*;

/// Short messages for the player, each with the seconds that it has left on screen.
#[derive(Resource, Debug, Default)]
pub(super) struct Notices(Vec<(String, f32)>);

impl Notices {
    const SECONDS: f32 = 9.0;
    const MOST: usize = 4;

    pub fn post(&mut self, text: impl ToString) {
        let text = text.to_string();
        self.0.retain(|(shown, _)| *shown != text);
        self.0.insert(0, (text, Self::SECONDS));
        self.0.truncate(Self::MOST);
    }

    /// Also says it on standard error, where it outlasts the window.
    pub fn warn(&mut self, text: impl ToString) {
        if !self.texts().any(|shown| shown == text.to_string()) {
            _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{}\n", text.to_string()).as_bytes());
        }
        self.post(text);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn age(&mut self, seconds: f32) {
        self.0.retain_mut(|(_, left)| {
            *left -= seconds.min(0.25);
            *left > 0.0
        });
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(text, _)| text.as_str())
    }
}
