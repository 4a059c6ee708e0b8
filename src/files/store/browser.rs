//! Files in a browser. `browser.js` has them all in memory, and keeps them in IndexedDB between visits.
#![cfg_attr(not(feature = "game"), allow(dead_code))]

use std::io::{self, Cursor, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use tercio_core::error::{Context, Result};

mod script {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(module = "/src/files/store/browser.js")]
    extern "C" {
        pub fn paths() -> Vec<String>;
        pub fn read(path: &str) -> Option<Vec<u8>>;
        #[wasm_bindgen(js_name = writtenAt)]
        pub fn written_at(path: &str) -> Option<f64>;
        pub fn write(path: &str, bytes: Vec<u8>, lasts: bool);
        pub fn remove(path: &str);
        #[wasm_bindgen(js_name = takeTrouble)]
        pub fn take_trouble() -> Option<String>;
    }
}

/// Why something that was written will not be there at the next visit, once.
pub use script::take_trouble;

/// One spelling for all the paths to a file.
fn key(path: &Path) -> String {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => plain.push(name),
            Component::ParentDir => _ = plain.pop(),
            _ => {}
        }
    }
    plain.to_string_lossy().into()
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let missing = || io::Error::new(io::ErrorKind::NotFound, "no such file; drop or choose all the files together");
    script::read(&key(path)).ok_or_else(missing)
}

/// Writes a file whole or not at all, so a failure leaves the old one as it was.
pub fn write_whole<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<T> {
    let mut bytes = Vec::new();
    let value = write(&mut bytes).in_file(path)?;
    script::write(&key(path), bytes, true);
    Ok(value)
}

/// Adds a file that is forgotten when the page closes.
pub fn lend(path: &Path, bytes: Vec<u8>) {
    script::write(&key(path), bytes, false);
}

/// A file and its length.
pub fn open(path: &Path) -> io::Result<(impl Read + use<>, u64)> {
    let bytes = read(path)?;
    let length = bytes.len() as u64;
    Ok((Cursor::new(bytes), length))
}

pub fn is_file(path: &Path) -> bool {
    script::written_at(&key(path)).is_some()
}

/// Folders are only the beginnings of paths.
pub use is_file as exists;

/// What is in a folder, and when each was written.
pub fn list(folder: &Path) -> Vec<(PathBuf, SystemTime)> {
    let folder = PathBuf::from(key(folder));
    let dated = |path: String| {
        let since_1970 = Duration::from_millis(script::written_at(&path)? as u64);
        Some((path.into(), SystemTime::UNIX_EPOCH + since_1970))
    };
    script::paths().into_iter().filter(|path| Path::new(path).parent() == Some(&folder)).filter_map(dated).collect()
}

pub fn create_dir_all(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn remove_file(path: &Path) -> io::Result<()> {
    script::remove(&key(path));
    Ok(())
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    script::write(&key(to), read(from)?, true);
    remove_file(from)
}
