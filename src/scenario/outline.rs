//! Lets a large TOML file be parsed a piece at a time.
//!
//! The `toml` crate takes about fifty times a text's size. So it gets an outline, in which long lists and the bodies
//! of repeated tables are blanked out, and each of those is parsed only while it is being read.

use std::ops::Range;

use toml_parser::Source;
use toml_parser::lexer::{Token, TokenKind};

use crate::files::Error;

/// A list of more tokens than this is folded.
const LONG_LIST_TOKENS: usize = 512;
/// The tables that a scenario may have by the thousand. None of them has tables of its own.
const REPEATED: [&str; 3] = ["[[event]]", "[[setup]]", "[[group]]"];

/// A part of a file, ready to parse. Ranges are bytes of the whole file.
pub(super) struct Outline<'a> {
    pub file: &'a str,
    /// Where the part starts. The parser's spans count from here.
    pub start: usize,
    /// The part, with spaces in place of what is folded.
    pub text: String,
    /// In order. Each has where its list or table header starts, and what was blanked.
    folds: Vec<(usize, Range<usize>)>,
}

impl<'a> Outline<'a> {
    /// `part` is the whole file or the body of a table.
    pub fn of_table(file: &'a str, part: Range<usize>) -> Self {
        Self::new(file, part, false)
    }

    pub fn of_value(file: &'a str, part: Range<usize>) -> Self {
        Self::new(file, part, true)
    }

    fn new(file: &'a str, part: Range<usize>, is_value: bool) -> Self {
        let folds = find_folds(file, part.clone(), is_value);
        let mut text = String::with_capacity(part.len());
        for (_, fold) in &folds {
            text.push_str(&file[part.start + text.len()..fold.start]);
            // The line break keeps a header apart from the next.
            text.extend(std::iter::repeat_n(' ', fold.len() - 1).chain(['\n']));
        }
        text.push_str(&file[part.start + text.len()..part.end]);
        Self { file, start: part.start, text, folds }
    }

    /// What was blanked of the list or table that the parser found at an offset.
    pub fn fold_at(&self, offset: usize) -> Option<Range<usize>> {
        let found = self.folds.binary_search_by_key(&(self.start + offset), |(opening, _)| *opening);
        Some(self.folds[found.ok()?].1.clone())
    }

    /// An error at one of the parser's offsets.
    pub fn error_at(&self, offset: usize, cause: impl std::fmt::Display) -> Error {
        error_at(self.file, self.start + offset, cause)
    }

    pub fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let is_of_escape = error.message().contains("escape") || error.message().contains("unicode");
        let hint = if is_of_escape { "; put a path with backslashes in 'single quotes'" } else { "" };
        self.error_at(error.span().map_or(0, |span| span.start), format!("{}{hint}", error.message()))
    }
}

/// An error that names the line of a byte.
pub(super) fn error_at(file: &str, offset: usize, cause: impl std::fmt::Display) -> Error {
    Error::at_line(file.as_bytes()[..offset.min(file.len())].split(|&byte| byte == b'\n').count(), cause)
}

/// The tokens of a part, without its spaces and comments.
fn tokens(file: &str, part: Range<usize>) -> impl Iterator<Item = (TokenKind, Range<usize>)> {
    let in_file =
        move |token: Token| (token.kind(), part.start + token.span().start()..part.start + token.span().end());
    let all = Source::new(&file[part.start..part.end]).lex().map(in_file);
    all.filter(|(kind, _)| !matches!(kind, TokenKind::Whitespace | TokenKind::Comment | TokenKind::Eof))
}

fn find_folds(file: &str, part: Range<usize>, is_value: bool) -> Vec<(usize, Range<usize>)> {
    let mut folds = Vec::new();
    // The repeated table that this token is in: where its header starts, and its body.
    let mut table: Option<(usize, usize)> = None;
    // The outermost open list: where it starts, in bytes and in tokens, and how deep this token is in it.
    let mut list = (0, 0);
    let mut depth = 0_usize;
    let mut is_in_header = false;
    let mut starts_line = !is_value;
    for (count, (kind, span)) in tokens(file, part.clone()).enumerate() {
        match kind {
            TokenKind::LeftSquareBracket if starts_line && depth == 0 => {
                folds.extend(table.take().map(|(header, body)| (header, body..span.start)));
                let header = REPEATED.iter().find(|header| file[span.start..].starts_with(**header));
                table = header.map(|header| (span.start, span.start + header.len()));
                is_in_header = true;
            }
            TokenKind::Newline => is_in_header = false,
            // Whatever follows a header on its line is an error, which the parser must see.
            _ if is_in_header => table = table.filter(|&(_, body)| span.end <= body),
            TokenKind::LeftSquareBracket => {
                if depth == 0 {
                    list = (span.start, count);
                }
                depth += 1;
            }
            TokenKind::RightSquareBracket => {
                if depth == 1 && table.is_none() && count - list.1 > LONG_LIST_TOKENS {
                    folds.push((list.0, list.0 + 1..span.start));
                }
                depth = depth.saturating_sub(1);
            }
            _ => {}
        }
        starts_line = kind == TokenKind::Newline && !is_value;
    }
    folds.extend(table.filter(|&(_, body)| body < part.end).map(|(header, body)| (header, body..part.end)));
    folds
}

/// The items of a folded list. An empty one stands for a comma with nothing before it.
pub(super) fn items(file: &str, fold: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut tokens = tokens(file, fold).filter(|(kind, _)| *kind != TokenKind::Newline);
    std::iter::from_fn(move || {
        let mut item: Option<Range<usize>> = None;
        let mut depth = 0;
        for (kind, span) in tokens.by_ref() {
            match kind {
                TokenKind::Comma if depth == 0 => return item.or(Some(span.start..span.start)),
                TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
                TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth -= 1,
                _ => {}
            }
            item = Some(item.map_or(span.start, |item| item.start)..span.end);
        }
        item
    })
}
