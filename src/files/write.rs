//! Writes a file whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use tercio_core::error::{Context, Result};

/// A longer chain of symbolic links is taken for a loop, as Linux takes it.
const MAX_LINKS: usize = 40;

/// Writes a file whole or not at all, so a failure or an interruption leaves the old one as it was. On Linux the new
/// one has no name until it is complete, and so nothing is left beside that either.
pub fn write_whole<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<T> {
    let attempt = || {
        let buffered = |file: &File| {
            let mut out = io::BufWriter::new(file);
            let value = write(&mut out)?;
            out.flush().map(|()| value)
        };
        let Some(target) = destination(path)? else {
            return buffered(&File::options().write(true).open(path)?);
        };
        let draft = AtomicWriteFile::open(target)?;
        let value = buffered(draft.as_file())?;
        draft.commit().map(|()| value)
    };
    attempt().in_file(path)
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_keeps_the_old_file_and_leaves_no_litter() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("save.toml");
        write_whole(&path, |out| out.write_all(b"old")).unwrap();
        let failed =
            write_whole(&path, |out| out.write_all(b"new").and(Err::<(), _>(io::ErrorKind::StorageFull.into())));
        assert!(failed.unwrap_err().to_string().contains("save.toml"));
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_file_has_no_name_while_it_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let count_files =
            |out: &mut dyn Write| out.write_all(&[0; 100_000]).and(folder.path().read_dir()).map(Iterator::count);
        assert_eq!(write_whole(&folder.path().join("trace.csv"), count_files), Ok(0));
        assert_eq!(folder.path().join("trace.csv").metadata().unwrap().len(), 100_000);
    }
}
