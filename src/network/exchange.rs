//! Two streams of bytes, one each way, cut into frames that both ends number alike.

use std::collections::VecDeque;
use std::time::Duration;

use ggrs::{GgrsRequest, NonBlockingSocket, P2PSession, PlayerType, SessionBuilder, SessionState};

use super::guard::{Address, Guard, SharedLine};
use super::piece::{MAX_PIECE_BYTES, MAX_PREDICTION_FRAMES, Piece, Pieces};
use crate::sim::TICKS_PER_SECOND;

/// A packet has all the pieces that are not yet acknowledged. With at most so many bytes in them, and so many more for
/// each that has any, it stays under 1,400 bytes however badly they pack.
const WINDOW_BYTES: usize = 720;
const PIECE_OVERHEAD_BYTES: usize = 8;
/// `ggrs` drops a peer that has not acknowledged twice this many frames, or that is silent for its timeout, and may then
/// panic. So neither is allowed to happen.
const MAX_UNACKNOWLEDGED_FRAMES: usize = 64;
const NEVER: Duration = Duration::from_secs(365 * 24 * 3600);

pub(super) struct Exchange {
    session: P2PSession<Pieces>,
    pub line: SharedLine,
    /// 0 for the host, and 1 for the guest.
    player: usize,
    unsent: VecDeque<u8>,
    /// What each of the latest frames has taken of the window.
    sent_bytes: VecDeque<usize>,
    /// The session has been given this for its present frame, and would not take another.
    offered: Option<Piece>,
    /// The other's pieces, known or guessed, from `first_unread` on.
    theirs: VecDeque<Piece>,
    first_unread: i32,
}

/// What one step has brought.
#[derive(Default)]
pub(super) struct Step {
    /// This end's piece of a new frame, unless the session has to wait.
    pub own: Option<Piece>,
    /// The other's pieces of the next frames, which are now certain.
    pub theirs: Vec<Piece>,
}

impl Exchange {
    pub fn new<A: Address>(socket: impl NonBlockingSocket<A> + 'static, player: usize, peer: Option<A>) -> Self {
        let line = SharedLine::default();
        let start = || {
            SessionBuilder::<Pieces>::new()
                .with_max_prediction_window(MAX_PREDICTION_FRAMES)
                .with_disconnect_timeout(NEVER)
                .with_fps(TICKS_PER_SECOND as usize)?
                .add_player(PlayerType::Local, player)?
                .add_player(PlayerType::Remote(()), 1 - player)?
                .start_p2p_session(Guard::new(socket, peer, line.clone()))
        };
        let session = start().expect("a session has room for two players");
        let (unsent, sent_bytes, theirs) = Default::default();
        Self { session, line, player, unsent, sent_bytes, offered: None, theirs, first_unread: 0 }
    }

    /// Reads and answers what has come. Tells whether the two ends have found each other.
    pub fn poll(&mut self) -> bool {
        self.session.poll_remote_clients();
        self.session.events().for_each(drop);
        self.session.current_state() == SessionState::Running
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.unsent.extend(bytes);
    }

    pub fn unsent_bytes(&self) -> usize {
        self.unsent.len()
    }

    pub fn ping(&self) -> Option<Duration> {
        Some(Duration::from_millis(self.session.network_stats(1 - self.player).ok()?.ping as u64))
    }

    /// How many frames this end is ahead of the other.
    pub fn lead(&self) -> i32 {
        self.session.frames_ahead()
    }

    /// Tries to go on by one frame.
    pub fn step(&mut self) -> Step {
        let stats = self.session.network_stats(1 - self.player);
        let unacknowledged = stats.map_or(self.sent_bytes.len(), |stats| stats.send_queue_len);
        if self.offered.is_none() && unacknowledged >= MAX_UNACKNOWLEDGED_FRAMES {
            return Step::default();
        }
        let own = self.offered.unwrap_or_else(|| self.cut_piece(unacknowledged));
        self.offered = Some(own);
        let before = self.session.current_frame();
        let requests = self.session.add_local_input(self.player, own).and_then(|()| self.session.advance_frame());
        let Ok(requests) = requests else { return Step::default() };
        requests.into_iter().for_each(|request| self.serve(request));
        let now = self.session.current_frame();
        self.line.get().frame = now;
        let certain = (self.session.confirmed_frame() + 1).min(now) - self.first_unread;
        self.first_unread += certain;
        Step { own: self.offered.take_if(|_| now > before), theirs: self.theirs.drain(..certain as usize).collect() }
    }

    fn cut_piece(&mut self, unacknowledged: usize) -> Piece {
        let in_flight: usize = self.sent_bytes.iter().rev().take(unacknowledged).sum();
        let room = WINDOW_BYTES.saturating_sub(in_flight + PIECE_OVERHEAD_BYTES);
        let bytes: Vec<u8> = self.unsent.drain(..room.min(MAX_PIECE_BYTES).min(self.unsent.len())).collect();
        self.sent_bytes.push_back(if bytes.is_empty() { 0 } else { bytes.len() + PIECE_OVERHEAD_BYTES });
        if self.sent_bytes.len() > MAX_UNACKNOWLEDGED_FRAMES {
            self.sent_bytes.pop_front();
        }
        Piece::of(&bytes).unwrap_or_default()
    }

    /// To the session, the list of the other's pieces is the whole game.
    fn serve(&mut self, request: GgrsRequest<Pieces>) {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, None, None),
            GgrsRequest::LoadGameState { frame, .. } => self.theirs.truncate((frame - self.first_unread) as usize),
            GgrsRequest::AdvanceFrame { inputs } => self.theirs.push_back(inputs[1 - self.player].0),
        }
    }
}
