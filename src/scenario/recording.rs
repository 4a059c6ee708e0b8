//! A game written down as it is played. The file is a valid scenario after every update, so it survives a crash.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::Scenario;
use super::write::{Writer, head};
use crate::files::{Context, Result, write_whole};
use crate::sim::Command;

pub(crate) struct Recording {
    path: PathBuf,
    file: File,
    /// How much of the file is known to be good.
    length: u64,
    /// Holds what has yet to reach the file.
    writer: Writer,
}

impl Recording {
    pub fn create(path: &Path, scenario: &Scenario) -> Result<Self> {
        let mut writer = Writer::new(&scenario.replayed(Vec::new(), 0), 0, true);
        let start = std::mem::take(&mut writer.text);
        write_whole(path, |out| out.write_all(start.as_bytes()))?;
        let file = File::options().write(true).open(path).in_file(path)?;
        Ok(Self { path: path.into(), file, length: start.len() as u64, writer })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Appends commands and sets the length to `ticks`. After a failure the next update writes them too.
    pub fn update(&mut self, commands: &[(u32, Command)], ticks: u32) -> Result<()> {
        commands.iter().for_each(|(tick, command)| self.writer.event(*tick, command));
        let write_at = |offset, text: &str| {
            (&self.file).seek(SeekFrom::Start(offset)).and_then(|_| (&self.file).write_all(text.as_bytes()))
        };
        if let Err(error) = write_at(self.length, &self.writer.text) {
            // Half an event would spoil the whole file.
            return self.file.set_len(self.length).and(Err(error)).in_file(&self.path);
        }
        self.length += std::mem::take(&mut self.writer.text).len() as u64;
        write_at(0, &head(ticks)).in_file(&self.path)
    }
}
