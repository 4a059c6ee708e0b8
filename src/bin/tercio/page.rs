//! The game on a page in a browser. `web/page.js` loads it, and calls [`play`].

use bevy::diagnostic::FrameCount;
use bevy::prelude::*;
use clap::ValueEnum;
use wasm_bindgen::prelude::*;

use crate::app::{self, Adapter};
use tercio::game::{Quality, Sandbox, UnitsPlugin};
use tercio::scenario::demos;

/// The demo in which a word is spelt, if the address names none.
const DEMO_FOR_A_WORD: &str = "parade";
/// The shaders have been compiled, and the land meshed, after this many frames.
const LOADING_FRAMES: u32 = 5;
/// Parts of the names of adapters that draw without a GPU.
const SOFTWARE_ADAPTERS: [&str; 4] = ["swiftshader", "llvmpipe", "software", "basic render"];

#[wasm_bindgen]
extern "C" {
    /// What the page's script knows.
    pub type Page;
    /// A parameter of the address.
    #[wasm_bindgen(method)]
    fn parameter(this: &Page, name: &str) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn adapter(this: &Page) -> String;
    /// Takes the loading screen away.
    #[wasm_bindgen(method)]
    fn reveal(this: &Page);
}

/// Starts the game on the canvas `#game`.
#[wasm_bindgen]
pub fn play(page: Page) -> Result<(), String> {
    let word = page.parameter("word").filter(|word| !word.trim().is_empty());
    let usual = if word.is_some() { DEMO_FOR_A_WORD } else { demos::DEMOS[0].name };
    let name = page.parameter("demo").filter(|name| !name.is_empty()).unwrap_or(usual.into());
    let demo = demos::named(name.trim().as_ref()).ok_or_else(|| no_such_demo(&name))?;
    let mut sandbox = Sandbox::default();
    sandbox.word = word;
    sandbox.quality = page.parameter("quality").map(|name| quality_named(&name)).transpose()?;
    let window = Window { canvas: Some("#game".into()), fit_canvas_to_parent: true, ..default() };
    let mut app = app::new(window, &adapter_named(page.adapter()), sandbox.chosen_quality(), UnitsPlugin::default());
    demo.load(None).and_then(|scenario| sandbox.install(&mut app, scenario)).map_err(|error| error.to_string())?;
    let is_loaded = |frames: Res<FrameCount>| frames.0 == LOADING_FRAMES;
    app.insert_non_send(page).add_systems(First, (|page: NonSend<Page>| page.reveal()).run_if(is_loaded));
    app::run(app);
    Ok(())
}

fn no_such_demo(name: &str) -> String {
    let names: Vec<_> = demos::DEMOS.iter().chain(&demos::BATTLES).map(|demo| demo.name).collect();
    format!("There is no demo called {name:?}. The demos are {}.", names.join(", "))
}

fn quality_named(name: &str) -> Result<Quality, String> {
    Quality::from_str(name, true).map_err(|_| format!("There is no quality {name:?}. It can be low, medium or high."))
}

/// A page cannot tell a strong GPU from a weak one.
fn adapter_named(name: String) -> Adapter {
    let is_software = SOFTWARE_ADAPTERS.iter().any(|part| name.to_lowercase().contains(part));
    Adapter { name, is_software, quality: if is_software { Quality::Low } else { Quality::Medium } }
}
