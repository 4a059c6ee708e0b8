//! Keeps a run's outputs off the files that it reads, and off each other.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use super::destination::destination;
use tercio_core::error::{Context, Result, ensure};

thread_local! {
    /// Every reader passes through here, so a file that another file names is never forgotten.
    static READ: RefCell<Option<Vec<PathBuf>>> = const { RefCell::new(None) };
}

pub(super) fn note_read(path: &Path) {
    READ.with_borrow_mut(|read| read.iter_mut().for_each(|paths| paths.push(path.into())));
}

/// Loads a run's inputs, and then refuses any output that cannot be written, or would replace an input or another
/// output. Each output comes with the flag that names it.
pub fn load_beside<T>(outputs: &[(&str, &Option<PathBuf>)], load: impl FnOnce() -> Result<T>) -> Result<T> {
    READ.set(Some(Vec::new()));
    let loaded = load();
    let inputs = READ.take().unwrap_or_default();
    let loaded = loaded?;
    let mut taken: Vec<(&str, PathBuf)> = Vec::new();
    for (flag, path) in outputs.iter().filter_map(|(flag, path)| Some((*flag, path.as_deref()?))) {
        let Some(target) = destination(path).in_file(path)? else { continue };
        let shown = path.display();
        let is_input = inputs.iter().any(|input| is_same(input, &target));
        ensure!(!is_input, "{shown}: `{flag}` would replace a file that this run reads; choose another name");
        let other = taken.iter().find(|(_, other)| is_same(other, &target)).map(|(other, _)| *other);
        ensure!(other.is_none(), "{shown}: `{}` and `{flag}` would both write this file", other.unwrap_or_default());
        taken.push((flag, target));
    }
    Ok(loaded)
}

fn is_same(a: &Path, b: &Path) -> bool {
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    let same_name = if ignores_case { a.as_os_str().eq_ignore_ascii_case(b) } else { a == b };
    // Opening a pipe again would wait for ever.
    same_name || (a.is_file() && same_file::is_same_file(a, b).unwrap_or(false))
}
