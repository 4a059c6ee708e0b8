//! The `tercio` program: a command line on a desktop, and a page in a browser.

#[cfg(feature = "game")]
mod app;
#[cfg(not(target_arch = "wasm32"))]
mod cli;
#[cfg(all(target_arch = "wasm32", feature = "game"))]
mod page;

#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    cli::run()
}

/// The page's script starts the game, with what the address asks for.
#[cfg(target_arch = "wasm32")]
fn main() {}
