//! A page in a browser. Files come in by a drop or the browser's own chooser, and go out as downloads.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bevy::prelude::*;

use crate::files::{Context, Result, read_bytes, store};

const MAX_DOWNLOAD_MIB: u64 = 1024;

mod script {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(module = "/src/game/platform/browser.js")]
    extern "C" {
        pub type Arrival;
        #[wasm_bindgen(method, getter)]
        pub fn path(this: &Arrival) -> String;
        #[wasm_bindgen(method, getter)]
        pub fn bytes(this: &Arrival) -> Option<Vec<u8>>;

        #[wasm_bindgen(js_name = watchDrops)]
        pub fn watch_drops();
        pub fn choose(accepted: &str);
        #[wasm_bindgen(js_name = takeArrivals)]
        pub fn take_arrivals(were_chosen: bool) -> Vec<Arrival>;
        pub fn download(name: &str, bytes: Vec<u8>);
        #[wasm_bindgen(js_name = localDate)]
        pub fn local_date(milliseconds: f64) -> String;
    }
}

pub fn local_date(time: SystemTime) -> String {
    script::local_date(time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as f64)
}

/// By what the player finds a save again.
pub fn name_of_save(path: &Path) -> String {
    format!("{}, under Games", path.file_stem().unwrap_or_default().display())
}

/// Downloads a file that has been made for the player, forgets it, and tells by what they find it.
pub fn hand_over(path: &Path) -> Result<String> {
    download(path)?;
    store::remove_file(path).in_file(path)?;
    Ok(format!("{}, among your downloads", path.file_name().unwrap_or_default().display()))
}

pub fn download(path: &Path) -> Result<()> {
    let bytes = read_bytes(path, MAX_DOWNLOAD_MIB)?;
    script::download(&path.file_name().unwrap_or_default().to_string_lossy(), bytes);
    Ok(())
}

/// Opens the browser's chooser. What the player picks comes later, from [`chosen_files`].
pub fn choose(extensions: &[&str]) {
    script::choose(&extensions.iter().map(|extension| format!(".{extension}")).collect::<Vec<_>>().join(","));
}

pub fn chosen_files() -> Vec<PathBuf> {
    arrivals(true)
}

/// The files that have been dropped on the canvas since the last frame.
pub fn dropped_files(mut is_watching: Local<bool>) -> Vec<PathBuf> {
    if !std::mem::replace(&mut *is_watching, true) {
        script::watch_drops();
    }
    arrivals(false)
}

/// One that the browser could not read is missing from the store, and whoever opens it says so.
fn arrivals(were_chosen: bool) -> Vec<PathBuf> {
    let take_in = |arrival: script::Arrival| {
        let path = PathBuf::from(arrival.path());
        arrival.bytes().into_iter().for_each(|bytes| store::lend(&path, bytes));
        path
    };
    script::take_arrivals(were_chosen).into_iter().map(take_in).collect()
}

/// A page cannot be called.
#[cfg(feature = "network")]
pub fn own_addresses() -> Vec<std::net::IpAddr> {
    Vec::new()
}
