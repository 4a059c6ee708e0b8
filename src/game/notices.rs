//! Messages that float over the world for a while.

use bevy::prelude::*;

/// Short messages for the player.
#[derive(Resource, Debug, Default)]
pub(super) struct Notices {
    /// Each with the seconds that it has left on screen.
    passing: Vec<(String, f32)>,
    /// What to try first. It stays until the player has.
    pub hint: Option<String>,
}

impl Notices {
    const SECONDS: f32 = 7.0;
    const BRIEF_SECONDS: f32 = 2.0;
    const MOST: usize = 4;

    pub fn post(&mut self, text: impl ToString) {
        self.post_for(text.to_string(), Self::SECONDS);
    }

    pub fn post_briefly(&mut self, text: impl ToString) {
        self.post_for(text.to_string(), Self::BRIEF_SECONDS);
    }

    fn post_for(&mut self, text: String, seconds: f32) {
        self.passing.retain(|(shown, _)| *shown != text);
        self.passing.insert(0, (text, seconds));
        self.passing.truncate(Self::MOST);
    }

    /// Also says it on standard error, where it outlasts the window.
    pub fn warn(&mut self, text: impl ToString) {
        if !self.texts().any(|shown| shown == text.to_string()) {
            _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{}\n", text.to_string()).as_bytes());
        }
        self.post(text);
    }

    pub fn clear_passing(&mut self) {
        self.passing.clear();
    }

    pub fn age(&mut self, seconds: f32) {
        self.passing.retain_mut(|(_, left)| {
            *left -= seconds.min(0.25);
            *left > 0.0
        });
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.passing.iter().map(|(text, _)| text.as_str())
    }
}
