//! Plays the frames: each one's commands, and then a tick. A frame that was played before the other's notes had come
//! is played again if they turn out to matter.

use std::collections::VecDeque;
use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::note::Note;
use super::rights;
use crate::sim::{self, Checkpoint, Clock, Command, CommandQueue, Simulator, TICKS_PER_SECOND};

const CHECKSUM_TICKS: u32 = TICKS_PER_SECOND;
/// Playing frames again may take this long. A game that could not play the fewest in that time waits for the other's
/// notes instead, and none guesses further than the most.
const ROLLBACK_TIME: Duration = Duration::from_millis(25);
const GUESSED_FRAMES: [usize; 2] = [3, 8];
/// Each new time counts for one part in so many of the cost.
const COST_SMOOTHING: u32 = 8;

/// What has to roll back besides the game.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Play {
    /// Whether each player has said hello.
    pub greeted: [bool; 2],
    pub is_paused: bool,
    is_at_limit: bool,
}

#[derive(Default)]
pub(super) struct Frame {
    /// By player.
    pub notes: [Vec<Note>; 2],
    /// All that it began with, if it was played on a guess.
    before: Option<(Checkpoint, Play)>,
    pub recording: Vec<(u32, Command)>,
    /// The game after it, if the two ends are to compare that, and whether that is its end.
    pub proof: Option<(Checkpoint, bool)>,
    /// The ticks that had run after it.
    pub ticks: u32,
}

pub(super) struct Timeline {
    teams: [u8; 2],
    player: usize,
    /// Those that are not yet both certain and played.
    frames: VecDeque<Frame>,
    /// How many of them are certain, and how many have been played.
    certain: usize,
    played: usize,
    pub play: Play,
    /// What it takes to run a tick, and to capture a checkpoint, once that is known.
    tick_cost: Duration,
    capture_cost: Option<Duration>,
}

impl Timeline {
    pub fn new(teams: [u8; 2], player: usize) -> Self {
        let (frames, play, tick_cost) = default();
        Self { teams, player, frames, certain: 0, played: 0, play, tick_cost, capture_cost: None }
    }

    /// Begins a frame, with this end's notes.
    pub fn open(&mut self, notes: Vec<Note>) {
        let mut frame = Frame::default();
        frame.notes[self.player] = notes;
        self.frames.push_back(frame);
    }

    /// Adds the other's notes to the first frame that has none.
    pub fn confirm(&mut self, world: &mut World, notes: Vec<Note>) {
        let matter = notes.iter().any(|note| !matches!(note, Note::Checksum { .. }));
        self.frames[self.certain].notes[1 - self.player] = notes;
        if matter {
            self.forget_guesses(world);
        }
        self.certain += 1;
    }

    /// Goes back to the last frame that is certain.
    pub fn forget_guesses(&mut self, world: &mut World) {
        let first = if self.played > self.certain { self.frames[self.certain].before.take() } else { None };
        if let Some((checkpoint, play)) = first {
            checkpoint.restore(world);
            self.play = play;
            self.played = self.certain;
        }
    }

    /// How many frames lack the other's notes.
    pub fn uncertain(&self) -> usize {
        self.frames.len() - self.certain
    }

    /// How many frames may be played on a guess, by what a tick costs.
    pub fn guessed_frames(&self) -> usize {
        let Some(capture) = self.capture_cost else { return 0 };
        let affordable = ROLLBACK_TIME.div_duration_f32(self.tick_cost + capture) as usize;
        if affordable < GUESSED_FRAMES[0] { 0 } else { affordable.min(GUESSED_FRAMES[1]) }
    }

    /// How many frames could be played now, leaving the latest so many.
    pub fn due(&self, delay: usize) -> usize {
        let last = self.frames.len().saturating_sub(delay).min(self.certain + self.guessed_frames());
        last.saturating_sub(self.played)
    }

    pub fn play_next(&mut self, world: &mut World) {
        let before = (self.played >= self.certain).then(|| (self.capture(world), self.play));
        for (player, notes) in self.frames[self.played].notes.iter().enumerate() {
            notes.iter().for_each(|note| self.play.heed(world, note, player, self.teams[player]));
        }
        let is_on = self.play.greeted == [true; 2] && !self.play.is_at_limit;
        let ticks = is_on && !self.play.is_paused && !world.resource::<Clock>().is_at_limit();
        if ticks {
            let began = Instant::now();
            sim::run_tick(world);
            self.tick_cost = smoothed(self.tick_cost, began.elapsed());
        }
        let clock = world.resource::<Clock>();
        let (now, is_last) = (clock.tick(), is_on && clock.is_at_limit());
        self.play.is_at_limit |= is_last;
        let proof = (is_last || ticks && now.is_multiple_of(CHECKSUM_TICKS)).then(|| (self.capture(world), is_last));
        let recording = world.resource_mut::<Simulator>().take_recording();
        let frame = &mut self.frames[self.played];
        *frame = Frame { notes: std::mem::take(&mut frame.notes), before, recording, proof, ticks: now };
        self.played += 1;
    }

    /// Hands over the next frame that will never be played again.
    pub fn settle(&mut self) -> Option<Frame> {
        let [certain, played] = [self.certain.checked_sub(1)?, self.played.checked_sub(1)?];
        self.certain = certain;
        self.played = played;
        self.frames.pop_front()
    }

    fn capture(&mut self, world: &mut World) -> Checkpoint {
        let began = Instant::now();
        let checkpoint = Checkpoint::capture(world);
        self.capture_cost = Some(smoothed(self.capture_cost.unwrap_or(began.elapsed()), began.elapsed()));
        checkpoint
    }
}

impl Play {
    fn heed(&mut self, world: &mut World, note: &Note, player: usize, team: u8) {
        match note {
            Note::Hello { .. } => self.greeted[player] = true,
            Note::Pause(is_paused) => self.is_paused = *is_paused,
            Note::Command { .. } if self.greeted == [true; 2] && !self.is_at_limit => {
                let is_allowed = |command: &Command| rights::check(Simulator::state_of(world), team, command).is_ok();
                let Some(command) = note.command().filter(is_allowed) else { return };
                world.resource_mut::<CommandQueue>().send(command);
                sim::apply_queued(world);
            }
            Note::Command { .. } | Note::Checksum { .. } | Note::Offer(_) => {}
        }
    }
}

fn smoothed(known: Duration, new: Duration) -> Duration {
    (known * (COST_SMOOTHING - 1) + new) / COST_SMOOTHING
}
