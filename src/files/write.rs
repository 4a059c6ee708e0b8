//! Writes a file whole or not at all.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use tercio_core::error::{Context, Result};

/// A longer chain of symbolic links is taken for a loop, as Linux takes it.
const MAX_LINKS: usize = 40;

/// Writes a file that has no name until it is complete. So a failure or an interruption leaves the old file as it was,
/// and nothing beside it.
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
        let folder = target.parent().unwrap_or(&target);
        // The error would name the temporary file, which means nothing to a user.
        let without_name = |error: io::Error| io::Error::from(error.kind());
        let draft = tempfile::tempfile_in(folder).map_err(without_name)?;
        let value = buffered(&draft)?;
        let old = target.metadata().ok();
        let named =
            tempfile::Builder::new().prefix(".tercio-").make_in(folder, |name| give_name(&draft, name, old.as_ref()));
        named.map_err(without_name)?.persist(&target)?;
        Ok(value)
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

/// Makes the draft appear under a name, with the owner and permissions of the file that it will replace.
fn give_name(mut draft: &File, name: &Path, old: Option<&std::fs::Metadata>) -> io::Result<()> {
    let inherit = |file: &File| {
        #[cfg(unix)]
        if let Some(old) = old {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only the superuser may give a file away, but others can often keep its group.
            _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
        }
        // Some file systems have no permissions to set.
        _ = old.map(|old| file.set_permissions(old.permissions()));
    };
    inherit(draft);
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        let handle = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(draft));
        draft.sync_all()?;
        if linkat(CWD, handle, CWD, name, AtFlags::SYMLINK_FOLLOW).is_ok() {
            return Ok(());
        }
    }
    let mut copy = File::create_new(name)?;
    inherit(&copy);
    let copied = draft.rewind().and_then(|()| io::copy(&mut draft, &mut copy)).and_then(|_| copy.sync_all());
    copied.inspect_err(|_| _ = std::fs::remove_file(name))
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

    #[cfg(unix)]
    #[test]
    fn a_file_has_no_name_while_it_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let count_files =
            |out: &mut dyn Write| out.write_all(&[0; 100_000]).and(folder.path().read_dir()).map(Iterator::count);
        assert_eq!(write_whole(&folder.path().join("trace.csv"), count_files), Ok(0));
        assert_eq!(folder.path().join("trace.csv").metadata().unwrap().len(), 100_000);
    }
}
