//! Stands between a socket and `ggrs`, which trusts its peers: a packet can make it panic, or allocate without bound.
//!
//! The guard lets in one peer, and of that peer's packets only those that a sound session could have sent.

use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ggrs::{Message, NonBlockingSocket};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use web_time::{Instant, SystemTime};

use super::piece::MAX_PREDICTION_FRAMES;

/// A caller that falls silent for this long, before it has sent any input, makes room for another.
const CALLER_PATIENCE: Duration = Duration::from_secs(2);
const MAX_PING: Duration = Duration::from_secs(60);
/// The inputs of one packet unpack to at most this much.
const MAX_UNPACKED_BYTES: usize = 8192;
/// A farewell is never acknowledged, so it is sent this many times.
const FAREWELLS: usize = 5;

/// A message of `ggrs` 0.13, whose own type keeps its fields to itself.
#[derive(Serialize, Deserialize)]
pub(super) struct Packet {
    pub magic: u16,
    pub body: Body,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input {
        /// For each player, whether it has left and the last frame that was heard of it.
        players: Vec<(bool, i32)>,
        is_farewell: bool,
        first_frame: i32,
        acknowledged_frame: i32,
        packed: Vec<u8>,
    },
    InputAck(i32),
    QualityReport(i16, u128),
    /// The time of the report that it answers, in milliseconds since 1970.
    QualityReply(u128),
    ChecksumReport(u128, i32),
    KeepAlive,
}

pub(super) fn recast<T: DeserializeOwned>(value: &impl Serialize) -> Option<T> {
    postcard::from_bytes(&postcard::to_allocvec(value).ok()?).ok()
}

/// What the guard and the owner of its session tell each other.
#[derive(Debug, Default)]
pub(super) struct Line {
    /// The frame that the session has got to.
    pub frame: i32,
    pub last_heard: Option<Instant>,
    pub has_left: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct SharedLine(Arc<Mutex<Line>>);

impl SharedLine {
    pub fn get(&self) -> MutexGuard<'_, Line> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) trait Address: Clone + Eq + Hash + Send + Sync + 'static {}

impl<A: Clone + Eq + Hash + Send + Sync + 'static> Address for A {}

pub(super) struct Guard<A: Address> {
    socket: Box<dyn NonBlockingSocket<A>>,
    peer: Option<A>,
    /// Until it is, the peer is only a caller.
    is_peer_settled: bool,
    line: SharedLine,
}

impl<A: Address> Guard<A> {
    /// With no peer, it takes the first that calls.
    pub fn new(socket: impl NonBlockingSocket<A> + 'static, peer: Option<A>, line: SharedLine) -> Self {
        Self { socket: Box::new(socket), is_peer_settled: peer.is_some(), peer, line }
    }

    fn admits(&mut self, from: A, body: &Body) -> bool {
        let mut line = self.line.get();
        let is_vacant = !self.is_peer_settled && line.last_heard.is_none_or(|then| then.elapsed() > CALLER_PATIENCE);
        if is_vacant && matches!(body, Body::SyncRequest(_)) {
            self.peer = Some(from);
        } else if self.peer != Some(from) {
            return false;
        }
        let is_sound = match body {
            Body::Input { is_farewell: true, .. } => {
                line.has_left |= self.is_peer_settled;
                false
            }
            Body::Input { players, first_frame, packed, .. } => {
                let furthest = i64::from(line.frame) + MAX_PREDICTION_FRAMES as i64 + 2;
                let are_due = count_inputs(packed).is_some_and(|count| i64::from(*first_frame) + count <= furthest);
                are_due && *first_frame >= 0 && matches!(players[..], [(false, _), (false, _)])
            }
            Body::QualityReply(millis) => {
                let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
                now.as_millis().abs_diff(*millis) <= MAX_PING.as_millis()
            }
            // Checksums travel in the stream.
            Body::ChecksumReport(..) => false,
            Body::SyncRequest(_)
            | Body::SyncReply(_)
            | Body::InputAck(_)
            | Body::QualityReport(..)
            | Body::KeepAlive => true,
        };
        if is_sound {
            line.last_heard = Some(Instant::now());
            self.is_peer_settled |= matches!(body, Body::Input { .. });
        }
        is_sound
    }
}

impl<A: Address> NonBlockingSocket<()> for Guard<A> {
    fn send_to(&mut self, message: &Message, (): &()) {
        self.peer.iter().for_each(|peer| self.socket.send_to(message, peer));
    }

    fn receive_all_messages(&mut self) -> Vec<((), Message)> {
        let messages = self.socket.receive_all_messages().into_iter();
        let admitted = messages.filter_map(|(from, message)| {
            let packet: Packet = recast(&message)?;
            self.admits(from, &packet.body).then_some(((), message))
        });
        admitted.collect()
    }
}

impl<A: Address> Drop for Guard<A> {
    fn drop(&mut self) {
        let body = Body::Input {
            players: Vec::new(),
            is_farewell: true,
            first_frame: 0,
            acknowledged_frame: -1,
            packed: Vec::new(),
        };
        let Some(farewell) = recast(&Packet { magic: 0, body }) else { return };
        (0..FAREWELLS).for_each(|_| self.send_to(&farewell, &()));
    }
}

/// `None` unless they are whole. They are run-length coded, and each then has its length before it in two bytes.
fn count_inputs(mut packed: &[u8]) -> Option<i64> {
    let mut unpacked = Vec::new();
    while !packed.is_empty() {
        let (head, rest) = postcard::take_from_bytes::<u32>(packed).ok()?;
        let is_run = head & 1 == 1;
        let length = (head >> if is_run { 2 } else { 1 }) as usize;
        if unpacked.len() + length > MAX_UNPACKED_BYTES {
            return None;
        }
        let (literal, rest) = rest.split_at_checked(if is_run { 0 } else { length })?;
        let end = unpacked.len() + length;
        unpacked.extend(literal);
        unpacked.resize(end, if head & 2 == 0 { 0 } else { u8::MAX });
        packed = rest;
    }
    let mut rest = &unpacked[..];
    let mut count = 0;
    while !rest.is_empty() {
        let (length, after) = rest.split_first_chunk()?;
        rest = after.get(usize::from(u16::from_le_bytes(*length))..)?;
        count += 1;
    }
    Some(count)
}
