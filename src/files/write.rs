//! Writes a file whole or not at all.

use std::io::{self, Write};
use std::path::Path;

use super::{Context, Result};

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
