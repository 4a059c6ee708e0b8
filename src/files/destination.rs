//! Where writing to a path would land.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

/// A longer chain of symbolic links is taken for a loop, as Linux takes it.
const MAX_LINKS: usize = 40;

/// The file that writing to a path makes or replaces, through any links. A pipe or a device has none: it is only
/// written to. A folder and a read-only file are refused.
pub(super) fn destination(path: &Path) -> io::Result<Option<PathBuf>> {
    match path.metadata() {
        Ok(existing) if existing.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(existing) if !existing.is_file() => return Ok(None),
        Ok(existing) if existing.permissions().readonly() => return Err(io::Error::other("the file is read-only")),
        Ok(_) => return File::options().append(true).open(path).and_then(|_| path.canonicalize()).map(Some),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        Err(_) => {}
    }
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let end =
        std::iter::successors(Some(std::path::absolute(path)?), follow).take(MAX_LINKS).last().unwrap_or_default();
    let (folder, name) = end.parent().zip(end.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
    Ok(Some(folder.canonicalize()?.join(name)))
}
