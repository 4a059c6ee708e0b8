//! Writes on a thread of its own.
//!
//! Each run has a folder with a locked file in it. The system frees the lock however the run ends, so a game that is
//! still being played in another window is never taken for a lost one.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::Instant;

use super::recovery::move_to_saves;
use crate::files::{Context, Error, Result};
use crate::game::session::folders::{Folders, file_name};
use crate::game::session::saves::saved_games;
use crate::scenario::Scenario;

const LOCK_NAME: &str = "lock";
/// After each write the thread rests so many times as long, so that a great army's autosave does not take a whole core.
const REST_TIMES: u32 = 10;

/// The game to keep in place of the last, or `None` to keep none.
type Job = Option<Box<Scenario>>;

/// Dropping it waits until the last game is written. So does a panic that unwinds, and so does Cmd+Q.
pub struct Keeper {
    worker: Option<(Sender<Job>, JoinHandle<()>)>,
    troubles: Mutex<Receiver<Error>>,
}

impl Keeper {
    pub fn start(folders: Folders) -> Self {
        let (jobs, waiting) = channel();
        let (report, troubles) = channel();
        let thread = std::thread::spawn(move || work(&folders.autosaves(), &waiting, &report));
        Self { worker: Some((jobs, thread)), troubles: troubles.into() }
    }

    pub fn keep(&mut self, game: Scenario) {
        self.send(Some(game.into()));
    }

    pub fn discard(&mut self) {
        self.send(None);
    }

    /// What to tell the player when writing has begun to fail, once.
    pub fn trouble(&mut self) -> Option<String> {
        let error = self.troubles.lock().ok()?.try_recv().ok()?;
        Some(format!("The game cannot be saved automatically: {error}"))
    }

    fn send(&self, job: Job) {
        if let Some((jobs, _)) = &self.worker {
            _ = jobs.send(job);
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.worker.take() {
            drop(jobs);
            _ = thread.join();
        }
    }
}

fn work(autosaves: &Path, jobs: &Receiver<Job>, report: &Sender<Error>) {
    let mut slot: Option<Slot> = None;
    let mut has_failed = false;
    let mut rested_at = Instant::now();
    while let Ok(mut job) = jobs.recv() {
        // Only the newest matters. The rest is cut short when the program ends.
        while let Ok(newer) = jobs.recv_timeout(rested_at.saturating_duration_since(Instant::now())) {
            job = newer;
        }
        let began = Instant::now();
        let outcome = match job {
            Some(game) => Slot::in_or_new(&mut slot, autosaves).and_then(|slot| slot.write(&game)),
            None => slot.take().map_or(Ok(()), Slot::remove),
        };
        let had_failed = std::mem::replace(&mut has_failed, outcome.is_err());
        if let (Err(error), false) = (outcome, had_failed) {
            _ = report.send(error);
        }
        rested_at = Instant::now() + REST_TIMES * began.elapsed();
    }
}

/// This run's folder.
struct Slot {
    folder: PathBuf,
    lock: File,
}

impl Slot {
    fn in_or_new<'a>(slot: &'a mut Option<Self>, autosaves: &Path) -> Result<&'a Self> {
        let create = || {
            std::fs::create_dir_all(autosaves)?;
            let folder = tempfile::Builder::new().prefix("run-").tempdir_in(autosaves)?.keep();
            let lock = File::create(folder.join(LOCK_NAME))?;
            lock.lock().map(|()| Self { folder, lock })
        };
        match slot {
            Some(slot) => Ok(slot),
            None => Ok(slot.insert(create().in_file(autosaves)?)),
        }
    }

    fn write(&self, game: &Scenario) -> Result<()> {
        game.save(self.folder.join(file_name(game.name(), "toml")))
    }

    fn remove(self) -> Result<()> {
        drop(self.lock);
        std::fs::remove_dir_all(&self.folder).in_file(&self.folder)
    }
}

/// Moves the autosaves of runs that have ended to the saved games, and returns the newest.
pub fn recover(folders: &Folders) -> Option<PathBuf> {
    let runs = folders.autosaves().read_dir().ok()?.flatten().map(|entry| entry.path());
    let has_ended = |run: &PathBuf| File::open(run.join(LOCK_NAME)).is_ok_and(|lock| lock.try_lock().is_ok());
    let ended: Vec<PathBuf> = runs.filter(has_ended).collect();
    let newest = move_to_saves(ended.iter().flat_map(|run| saved_games(run)).collect(), folders);
    for run in ended.iter().filter(|run| saved_games(run).is_empty()) {
        _ = std::fs::remove_dir_all(run);
    }
    newest
}
