//! Writes frames as a looping GIF.

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(not(target_arch = "wasm32"))]
mod desktop;
mod reel;
mod screen;

#[cfg(target_arch = "wasm32")]
pub(super) use browser::GifWriter;
#[cfg(not(target_arch = "wasm32"))]
pub(super) use desktop::GifWriter;
pub(super) use reel::FRAME_CENTISECONDS;
