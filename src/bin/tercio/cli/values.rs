//! Parsers of the values that several commands take.

pub(super) fn parse_seconds(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|seconds| (0.0..=1e8).contains(seconds))
        .ok_or("expected seconds from 0 to 100,000,000".into())
}

pub(super) fn thread_counts() -> clap::builder::RangedU64ValueParser<usize> {
    (1..=1024).into()
}
