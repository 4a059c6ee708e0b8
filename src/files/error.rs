//! The crate's one error type.

use std::fmt::Display;
use std::path::Path;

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
        self.map_err(|cause| Error::new(format!("{place}: {cause}")))
    }
}

/// Returns an [`Error`] with a formatted message unless a condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        if $holds {} else { return Err($crate::files::Error::new(format!($($message)+))); }
    };
}
pub(crate) use ensure;
