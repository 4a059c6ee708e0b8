//! One end of a game of two: it keeps the time, and sees that both ends agree.

use std::collections::VecDeque;
use std::hash::Hash;
use std::net::SocketAddr;
use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;
use ggrs::NonBlockingSocket;

use super::exchange::Exchange;
use super::note::{MAX_COMMAND_BYTES, Note, RELEASE, Reader};
use super::rights;
use super::status::{Ending, Status};
use super::timeline::{Frame, Timeline};
use super::udp::Udp;
use crate::engine::State;
use crate::files::{Result, ensure};
use crate::sim::{self, Checkpoint, Clock, Command, TICKS_PER_SECOND};

const PATIENCE: Duration = Duration::from_secs(10);
/// After the end, frames go on for this long, so that the other end learns of it too.
const LINGER: Duration = Duration::from_millis(1500);
/// No update starts another frame after this long.
const MAX_PLAYING_TIME: Duration = Duration::from_millis(100);
/// A slow machine holds both ends back once it owes so many frames.
const MAX_OWED_FRAMES: f32 = 12.0;
/// An end that is more than a frame ahead of the other runs at this speed.
const SLOWED_SPEED: f32 = 0.9;
/// The input delay is a frame shorter once the line has not needed it for so many.
const CALM_FRAMES: u32 = 4 * TICKS_PER_SECOND;
/// Checksums queue behind commands, and the longest takes about a minute to cross.
const MAX_OWED_CHECKSUMS: usize = 150;
const MAX_NAME_LETTERS: usize = 80;

/// One end of a game of two. Insert it once the game is set up, in the same way as at the other end. To leave, remove it.
///
/// Commands then go through [`Network::send`], as the stock controls' do. Rules in [`Tick`](crate::sim::Tick) run at both
/// ends, and use the `CommandQueue` as ever. Setting [`Clock::paused`] pauses both ends.
#[derive(Resource)]
pub struct Network {
    exchange: Exchange,
    timeline: Timeline,
    /// By player.
    readers: [Reader; 2],
    teams: [u8; 2],
    /// 0 for the host, and 1 for the guest.
    player: usize,
    address: Option<SocketAddr>,
    /// The name of the game, and a digest that covers its start too once the other end has been told.
    name: String,
    digest: u64,
    has_greeted: bool,
    /// What the host sends a guest whose game differs, and what the guest has got of that.
    offer: Vec<u8>,
    offered: Option<String>,
    status: Status,
    /// When it was made or when it ended, and when it last ran.
    since: Instant,
    updated: Instant,
    owed_frames: f32,
    /// The frames from a command to its tick, and for how many the line has needed fewer.
    delay: usize,
    calm_frames: u32,
    /// What [`Clock::paused`] was last set to.
    shown_paused: bool,
    /// The checkpoints whose checksums the other end has yet to send, each with whether it is the last.
    proofs: VecDeque<(Checkpoint, bool)>,
    recording: Vec<(u32, Command)>,
    settled_ticks: Option<u32>,
}

impl Network {
    /// Waits for a guest on a UDP address such as `192.168.1.20:7400`, and on no other. The host commands the first team.
    pub fn host(address: &str, teams: [u8; 2]) -> Result<Self> {
        let (socket, bound) = Udp::listen(address)?;
        Ok(Self { address: Some(bound), ..Self::host_on(socket, teams) })
    }

    /// Joins the host at a UDP address, and commands the second team.
    pub fn join(address: &str, teams: [u8; 2]) -> Result<Self> {
        let (socket, host) = Udp::towards(address)?;
        Ok(Self { address: Some(host), ..Self::join_on(socket, host, teams) })
    }

    /// Like [`Network::host`], on any `ggrs` socket. The first to call is the guest.
    pub fn host_on<A: Clone + Eq + Hash + Send + Sync + 'static>(
        socket: impl NonBlockingSocket<A> + 'static,
        teams: [u8; 2],
    ) -> Self {
        Self::new(Exchange::new(socket, 0, None), teams, 0)
    }

    /// Like [`Network::join`], on any `ggrs` socket.
    pub fn join_on<A: Clone + Eq + Hash + Send + Sync + 'static>(
        socket: impl NonBlockingSocket<A> + 'static,
        host: A,
        teams: [u8; 2],
    ) -> Self {
        Self::new(Exchange::new(socket, 1, Some(host)), teams, 1)
    }

    fn new(exchange: Exchange, teams: [u8; 2], player: usize) -> Self {
        Self {
            exchange,
            timeline: Timeline::new(teams, player),
            readers: default(),
            teams,
            player,
            address: None,
            name: String::new(),
            digest: 0,
            has_greeted: false,
            offer: Vec::new(),
            offered: None,
            status: Status::Waiting,
            since: Instant::now(),
            updated: Instant::now(),
            owed_frames: 0.0,
            delay: 0,
            calm_frames: 0,
            shown_paused: false,
            proofs: VecDeque::new(),
            recording: Vec::new(),
            settled_ticks: None,
        }
    }

    /// Names the game. Ends whose states differ refuse each other, and so do those whose digests do. Let that cover
    /// what a [`Checkpoint`] does not, such as a script or the version of your rules.
    #[must_use]
    pub fn playing(self, name: &str, digest: u64) -> Self {
        Self { name: name.chars().take(MAX_NAME_LETTERS).collect(), digest, ..self }
    }

    /// Has the host send a file to a guest whose game differs. One of over [`MAX_COMMAND_BYTES`] is not sent.
    #[must_use]
    pub fn offering(self, file: String) -> Self {
        Self { offer: Note::Offer(file).to_bytes().unwrap_or_default(), ..self }
    }

    /// The file that the host has [offered](Network::offering). It is a stranger's, so ask the player before you open it.
    pub fn offered(&self) -> Option<&str> {
        self.offered.as_deref()
    }

    /// How the game stands.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// Whether it has ended, and the other end has had time to hear of that.
    pub fn is_closed(&self) -> bool {
        matches!(self.status, Status::Ended(_)) && (self.since.elapsed() > LINGER || self.exchange.line.get().has_left)
    }

    /// The team that this end commands.
    pub fn team(&self) -> u8 {
        self.teams[self.player]
    }

    /// The host's UDP address.
    pub fn address(&self) -> Option<SocketAddr> {
        self.address
    }

    /// The time that a packet takes there and back, once that has been measured.
    pub fn ping(&self) -> Option<Duration> {
        self.exchange.ping()
    }

    /// The ticks that a command waits before it takes effect. A game whose ticks are cheap rolls back, and waits less.
    pub fn delay_ticks(&self) -> u32 {
        self.delay as u32
    }

    /// Fails if this end's player could not give a command in some state.
    pub fn check(&self, state: &State, command: &Command) -> Result<()> {
        rights::check(state, self.team(), command).map(drop)
    }

    /// Sends a command, in the world's units and [by number](crate::sim::UnitQuery::by_number), to both ends. `state` is
    /// the game's, from the [`Simulator`](crate::sim::Simulator).
    ///
    /// Fails unless it only orders this end's own units, or if it is over [`MAX_COMMAND_BYTES`].
    pub fn send(&mut self, state: &State, command: Command) -> Result<()> {
        ensure!(self.status == Status::Playing, "the other player is not here");
        ensure!(self.exchange.unsent_bytes() < MAX_COMMAND_BYTES, "earlier orders are still on their way");
        let units = rights::check(state, self.team(), &command)?;
        self.exchange.write(&Note::of(command, &units).to_bytes()?);
        Ok(())
    }

    /// Hands over what the [simulator has recorded](crate::sim::Simulator::set_recording), as far as that will not be
    /// rolled back, and the tick that this reaches to. `None` before the first frame.
    pub fn take_recording(&mut self) -> Option<(Vec<(u32, Command)>, u32)> {
        Some((std::mem::take(&mut self.recording), self.settled_ticks?))
    }

    /// Exchanges packets and runs the ticks that are due. The plugin calls it in each frame.
    pub fn update(world: &mut World) {
        world.try_resource_scope(|world, mut network: Mut<Self>| network.run(world));
    }

    fn run(&mut self, world: &mut World) {
        sim::apply_queued(world);
        let elapsed = std::mem::replace(&mut self.updated, Instant::now()).elapsed();
        if !self.is_closed() && self.exchange.poll() {
            self.speak(world);
            let speed = if self.exchange.lead() > 1 { SLOWED_SPEED } else { 1.0 };
            self.owed_frames =
                (self.owed_frames + elapsed.as_secs_f32() * speed * TICKS_PER_SECOND as f32).min(MAX_OWED_FRAMES);
            while self.owed_frames >= 1.0 && self.updated.elapsed() < MAX_PLAYING_TIME {
                self.owed_frames -= 1.0;
                self.step(world).unwrap_or_else(|ending| self.end(world, ending));
            }
        }
        self.silence().into_iter().for_each(|ending| self.end(world, ending));
        self.shown_paused = self.timeline.play.is_paused || matches!(self.status, Status::Ended(_));
        let mut clock = world.resource_mut::<Clock>();
        clock.paused = self.shown_paused;
        clock.speed = 1.0;
    }

    fn speak(&mut self, world: &World) {
        if !std::mem::replace(&mut self.has_greeted, true) {
            self.digest ^= sim::checksum(world) ^ u64::from(u16::from_le_bytes(self.teams));
            self.write(&Note::Hello { release: RELEASE.into(), name: self.name.clone(), digest: self.digest });
        }
        let is_paused = world.resource::<Clock>().paused;
        if is_paused != self.shown_paused {
            self.write(&Note::Pause(is_paused));
        }
    }

    fn write(&mut self, note: &Note) {
        self.exchange.write(&note.to_bytes().expect("only a command can be too long"));
    }

    fn silence(&self) -> Option<Ending> {
        let line = self.exchange.line.get();
        let is_silent = line.last_heard.unwrap_or(self.since).elapsed() > PATIENCE;
        match () {
            () if line.has_left => Some(Ending::Left),
            () if is_silent && self.has_greeted => Some(Ending::Silent),
            () => (is_silent && self.player == 1).then_some(Ending::NoAnswer),
        }
    }

    /// Lets one frame's time pass.
    fn step(&mut self, world: &mut World) -> Result<(), Ending> {
        let step = self.exchange.step();
        let is_busy = step.own.iter().chain(&step.theirs).any(|piece| !piece.bytes().is_empty());
        match self.status {
            // The line stays open while an offer crosses.
            Status::Ended(Ending::OtherScenario(_)) if is_busy => self.since = Instant::now(),
            Status::Ended(_) => return Ok(()),
            Status::Waiting | Status::Playing => {}
        }
        let theirs: Vec<_> =
            step.theirs.iter().map(|piece| self.readers[1 - self.player].read(piece.bytes())).collect();
        for note in theirs.iter().flatten().flatten() {
            if let Note::Offer(file) = note {
                self.offered = Some(file.clone());
            }
        }
        if matches!(self.status, Status::Ended(_)) {
            return Ok(());
        }
        if let Some(piece) = step.own {
            self.timeline.open(self.readers[self.player].read(piece.bytes()).ok_or(Ending::Garbled)?);
        }
        for notes in theirs {
            let notes = notes.ok_or(Ending::Garbled)?;
            notes.iter().try_for_each(|note| self.check_greeting(note))?;
            self.timeline.confirm(world, notes);
        }
        self.choose_delay();
        for _ in 0..self.timeline.due(self.delay) {
            self.timeline.play_next(world);
        }
        if self.timeline.play.greeted == [true; 2] {
            self.status = Status::Playing;
        }
        while let Some(frame) = self.timeline.settle() {
            self.settle(world, frame)?;
        }
        Ok(())
    }

    /// What guessing cannot cover of the line's lag is waited for. The wait shrinks only slowly, so that units move
    /// evenly on an uneven line.
    fn choose_delay(&mut self) {
        let needed = self.timeline.uncertain().saturating_sub(self.timeline.guessed_frames());
        self.calm_frames = if needed < self.delay { self.calm_frames + 1 } else { 0 };
        if self.calm_frames > CALM_FRAMES {
            self.delay -= (self.delay - needed).div_ceil(2);
            self.calm_frames = 0;
        }
        self.delay = self.delay.max(needed);
    }

    fn check_greeting(&self, note: &Note) -> Result<(), Ending> {
        let short = |text: &str| text.chars().take(MAX_NAME_LETTERS).collect();
        match note {
            Note::Hello { release, .. } if release != RELEASE => Err(Ending::OtherRelease(short(release))),
            Note::Hello { name, digest, .. } if *digest != self.digest => Err(Ending::OtherScenario(short(name))),
            _ => Ok(()),
        }
    }

    fn settle(&mut self, world: &mut World, frame: Frame) -> Result<(), Ending> {
        self.recording.extend(frame.recording);
        self.settled_ticks = Some(frame.ticks);
        if let Some((checkpoint, is_last)) = frame.proof {
            self.write(&Note::Checksum { value: checkpoint.checksum(), is_last });
            self.proofs.push_back((checkpoint, is_last));
        }
        for note in &frame.notes[1 - self.player] {
            let &Note::Checksum { value, is_last } = note else { continue };
            // One whose clock has another limit stops at another tick.
            let own = self.proofs.pop_front().filter(|&(_, is_own_last)| is_own_last == is_last);
            let (checkpoint, _) = own.ok_or(Ending::Left)?;
            if checkpoint.checksum() != value {
                self.timeline.forget_guesses(world);
                checkpoint.restore(world);
                self.recording.retain(|&(tick, _)| tick < checkpoint.tick());
                self.settled_ticks = Some(checkpoint.tick());
                return Err(Ending::Desync(checkpoint.tick()));
            }
            if is_last {
                return Err(Ending::Finished);
            }
        }
        // An end that owes this many checksums is not playing the same game.
        if self.proofs.len() > MAX_OWED_CHECKSUMS { Err(Ending::Garbled) } else { Ok(()) }
    }

    fn end(&mut self, world: &mut World, ending: Ending) {
        if !matches!(self.status, Status::Ended(_)) {
            self.timeline.forget_guesses(world);
            if matches!(ending, Ending::OtherScenario(_)) && self.player == 0 {
                self.exchange.write(&self.offer);
            }
            self.status = Status::Ended(ending);
            self.since = Instant::now();
        }
    }
}
