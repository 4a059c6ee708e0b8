//! Reading files as people save them, and writing them whole or not at all.

mod picture;
mod text;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

pub(crate) use picture::{decode_picture, encode_png, read_picture};
pub(crate) use text::{decode_text, read_bytes, read_text};

/// Why some input could not be used. The message names the file and line where there is one.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }

    pub(crate) fn at_line(line: usize, cause: impl Display) -> Self {
        Self(format!("line {line}: {cause}"))
    }
}

/// Says where an error arose.
pub(crate) trait Context<T> {
    fn within(self, place: impl Display) -> Result<T>;

    fn in_file(self, path: &Path) -> Result<T>
    where
        Self: Sized,
    {
        self.within(path.display())
    }
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn within(self, place: impl Display) -> Result<T> {
        self.map_err(|cause| Error(format!("{place}: {cause}")))
    }
}

/// Returns an [`Error`] with a formatted message unless a condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        if $holds {} else { return Err($crate::files::Error::new(format!($($message)+))); }
    };
}
pub(crate) use ensure;

/// Writes a file through a temporary neighbour, so that a failure leaves the old file as it was.
pub(crate) fn write_whole<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<T> {
    let attempt = || {
        let buffered = |file: &std::fs::File| {
            let mut out = io::BufWriter::new(file);
            let value = write(&mut out)?;
            out.flush().map(|()| value)
        };
        // A pipe or a device cannot be replaced, only written to.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return buffered(&std::fs::OpenOptions::new().write(true).open(path)?);
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let draft = tempfile::Builder::new()
            .prefix(".tercio-")
            .make_in(target.parent().unwrap_or(&target), |name| std::fs::File::create_new(name))
            .map_err(|error| io::Error::from(error.kind()))?;
        let value = buffered(draft.as_file())?;
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        Ok(value)
    };
    attempt().in_file(path)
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
}
