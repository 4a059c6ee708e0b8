//! Results on standard output, and all else on standard error.

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use tercio::error::{Context, Result};

/// Says something on standard error. If that is closed, there is nobody to tell.
pub(super) fn tell(message: String) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Writes results. A reader that has gone, as `head` does, is no error.
pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.within("standard output"),
    }
}

/// A bar that shows only on a terminal.
pub(super) fn progress(steps: u64, unit: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{bar:40}} {{pos}}/{{len}} {unit}, {{eta}} left"));
    ProgressBar::new(steps)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}
