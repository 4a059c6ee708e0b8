//! Files on a disk.

use std::fs::File;
#[cfg(feature = "game")]
pub use std::fs::{create_dir_all, remove_file, rename};
use std::io::{self, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use tercio_core::error::{Context, Result};

use crate::files::destination::destination;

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

/// A file and the length that it claims.
pub fn open(path: &Path) -> io::Result<(impl Read + use<>, u64)> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    Ok((file, length))
}

pub fn is_file(path: &Path) -> bool {
    path.is_file()
}

pub fn exists(path: &Path) -> bool {
    path.exists()
}

/// What is in a folder, and when each was written.
#[cfg(feature = "game")]
pub fn list(folder: &Path) -> Vec<(std::path::PathBuf, std::time::SystemTime)> {
    let dated = |file: std::fs::DirEntry| Some((file.path(), file.path().metadata().ok()?.modified().ok()?));
    folder.read_dir().into_iter().flatten().flatten().filter_map(dated).collect()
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
