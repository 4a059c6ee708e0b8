//! Writes the autosave, and finds those that earlier runs have left.

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(not(target_arch = "wasm32"))]
mod desktop;
mod recovery;

#[cfg(target_arch = "wasm32")]
pub(super) use browser::{Keeper, recover};
#[cfg(not(target_arch = "wasm32"))]
pub(super) use desktop::{Keeper, recover};
