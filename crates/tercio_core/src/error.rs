//! The one error type of all of Tercio's crates.

use std::fmt::{self, Display};
use std::path::Path;

/// Why some input could not be used. The message names the file and line where there is one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(String);

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error with a message.
    pub fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }

    /// An error in a line of some text.
    pub fn at_line(line: usize, cause: impl Display) -> Self {
        Self(format!("line {line}: {cause}"))
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Says where an error arose.
pub trait Context<T> {
    /// Puts a place in front of the message.
    fn within(self, place: impl Display) -> Result<T>;

    /// Puts a file's path in front of the message.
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
#[macro_export]
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        if $holds {} else { return Err($crate::Error::new(format!($($message)+))); }
    };
}
pub use ensure;
