//! A save as bytes.
//!
//! Content is *packed* by deflating it and putting its hash in front. The *block* of an exact state is the number of its
//! layout and the packed state. A checkpoint is a tag, a length, the packed description in RON, and then that block.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::description::Description;
use crate::engine::state::State;
use crate::error::{Context, Error, Result, ensure};
use crate::map::Terrain;

/// The tag of an exact state. Raise it whenever a field of the state changes: older saves then open from their
/// descriptions.
const LAYOUT: u32 = 8;
const DESCRIPTION_TAG: u32 = u32::from_le_bytes(*b"Terc");
const COMPRESSION_LEVEL: u8 = 3;
/// No game within the limits on maps and units unpacks to more than this many bytes.
const MAX_BYTES: usize = (1 << 31) - 1;

#[derive(Serialize, Deserialize)]
struct Described<Game, World> {
    game: Game,
    world: World,
}

fn pack(content: &[u8]) -> Vec<u8> {
    let packed = miniz_oxide::deflate::compress_to_vec(content, COMPRESSION_LEVEL);
    [&xxh3_64(&packed).to_le_bytes()[..], &packed].concat()
}

pub(super) fn unpack(bytes: &[u8]) -> Result<Vec<u8>> {
    let (hash, packed) = bytes.split_first_chunk().ok_or_else(cut_short)?;
    ensure!(u64::from_le_bytes(*hash) == xxh3_64(packed), "the saved state is damaged");
    miniz_oxide::inflate::decompress_to_vec_with_limit(packed, MAX_BYTES).within("the saved state is damaged")
}

pub(super) fn split_number(bytes: &[u8]) -> Result<(u32, &[u8])> {
    bytes.split_first_chunk().map(|(number, rest)| (u32::from_le_bytes(*number), rest)).ok_or_else(cut_short)
}

fn cut_short() -> Error {
    Error::new("the saved state is cut short")
}

/// The block of an exact state. It leaves out the first heights of the terrain, which the description has to the bit.
pub fn write_exact(state: &State) -> Vec<u8> {
    let mut state = state.clone();
    let terrain = &mut state.map.terrain;
    *terrain = Arc::new(terrain.on_heights_of(&Terrain::of_size(terrain.size())));
    let plain = postcard::to_allocvec(&state).expect("the state is plain data");
    [&LAYOUT.to_le_bytes()[..], &pack(&plain)].concat()
}

/// Reads the block of an exact state that was saved with a description.
pub fn read_exact(bytes: &[u8], description: &Description) -> Result<State> {
    let (layout, rest) = split_number(bytes)?;
    ensure!(layout == LAYOUT, "the saved state is from another release");
    let mut state: State = postcard::from_bytes(&unpack(rest)?).within("the saved state is from another release")?;
    state.map.terrain = Arc::new(state.map.terrain.on_heights_of(&description.terrain));
    Ok(state)
}

/// Like [`State::to_bytes`], with a game's own data, which is kept by the names of its fields.
pub fn write_checkpoint(state: &State, own: &impl Serialize) -> Result<Vec<u8>> {
    let text = ron::to_string(&Described { game: Description::of(state), world: own }).map_err(Error::new)?;
    let description = pack(text.as_bytes());
    let head = [DESCRIPTION_TAG, description.len() as u32].map(u32::to_le_bytes);
    Ok([head.as_flattened(), &description, &write_exact(state)].concat())
}

/// What [`read_checkpoint`] finds.
#[derive(Debug)]
pub struct Opened<Own> {
    /// The game.
    pub state: State,
    /// A game's own data.
    pub own: Own,
    /// If not, the exact state was damaged or from another release, and this one is rebuilt from the description.
    pub is_exact: bool,
}

/// Reads what [`write_checkpoint`] wrote.
pub fn read_checkpoint<Own: DeserializeOwned>(bytes: &[u8]) -> Result<Opened<Own>> {
    let (tag, rest) = split_number(bytes)?;
    ensure!(tag == DESCRIPTION_TAG, "these bytes are not a checkpoint of any release");
    let (length, rest) = split_number(rest)?;
    let (described, exact) = rest.split_at_checked(length as usize).ok_or_else(cut_short)?;
    let Described::<Description, Own> { game, world } =
        ron::de::from_bytes(&unpack(described)?).within("the save is from a later release")?;
    game.check()?;
    let exact = read_exact(exact, &game).ok();
    Ok(Opened { is_exact: exact.is_some(), state: exact.unwrap_or_else(|| game.rebuild()), own: world })
}

impl State {
    /// Compressed bytes for a save file. This release goes on from them to the same bits. Every later one opens them
    /// whole, though its units may start from a standstill.
    pub fn to_bytes(&self) -> Vec<u8> {
        write_checkpoint(self, &()).expect("a description is plain data")
    }

    /// Reads what [`State::to_bytes`] wrote, in this release or an earlier one. Fails if its description is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        read_checkpoint::<serde::de::IgnoredAny>(bytes).map(|opened| opened.state)
    }
}
