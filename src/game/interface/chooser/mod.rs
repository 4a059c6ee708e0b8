//! Choosing a file, and what else the player can do with one.

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(not(target_arch = "wasm32"))]
mod desktop;

#[cfg(target_arch = "wasm32")]
pub(super) use browser::{show, show_file_buttons};
#[cfg(not(target_arch = "wasm32"))]
pub(super) use desktop::{show, show_file_buttons};
