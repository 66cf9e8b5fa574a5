//! DSPRE's text as lines of words, with its comments.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Source;
use crate::languages::rotom::syntax::{Statement, StatementKind};

const MAX_LINES: usize = 1_000_000;
const BANNERS: [&str; 3] = ["SCRIPTS", "FUNCTIONS", "ACTIONS"];

#[derive(Default)]
pub(super) struct Line<'a> {
    /// Slices of the source.
    pub words: Vec<&'a str>,
    /// Its comments, or one blank if it is empty.
    pub trivia: Vec<Statement>,
}

/// Ends after the first error.
pub(super) fn lines(source: &Source) -> impl Iterator<Item = Result<Line<'_>, Diagnostic>> {
    let (mut rest, mut count) = (source.text.as_str(), 0);
    std::iter::from_fn(move || {
        (!rest.is_empty()).then(|| {
            let start = std::mem::take(&mut rest);
            count += 1;
            if count > MAX_LINES {
                let error =
                    Diagnostic::new(Code::Limit, format!("This file has more than the limit of {MAX_LINES} lines"));
                return Err(error.at(source.span_of(&start[..0])));
            }
            let (line, after) = line(source, start)?;
            rest = after;
            Ok(line)
        })
    })
}

fn is_separator(letter: char) -> bool {
    letter == ',' || letter.is_whitespace()
}

fn line<'a>(source: &Source, mut rest: &'a str) -> Result<(Line<'a>, &'a str), Diagnostic> {
    let mut line = Line::default();
    loop {
        rest = rest.trim_start_matches(|letter| is_separator(letter) && letter != '\n');
        if rest.is_empty() || rest.starts_with('\n') {
            if line.words.is_empty() && line.trivia.is_empty() {
                line.trivia.push(StatementKind::Blank.into());
            }
            return Ok((line, rest.get(1..).unwrap_or_default()));
        }
        let comment = comment_length(source, rest)?;
        let (part, after) = rest.split_at(comment.unwrap_or_else(|| word_length(rest)));
        rest = after;
        if comment.is_none() {
            line.words.push(part);
        } else if !is_banner(part) {
            let trailing = !line.words.is_empty() || !line.trivia.is_empty();
            let text = part.trim_end().to_owned();
            line.trivia
                .push(Statement { kind: StatementKind::Comment { text, trailing }, at: source.span_of(part).into() });
        }
    }
}

fn comment_length(source: &Source, text: &str) -> Result<Option<usize>, Diagnostic> {
    if text.starts_with("//") {
        return Ok(Some(text.find('\n').unwrap_or(text.len())));
    }
    let Some(inside) = text.strip_prefix("/*") else { return Ok(None) };
    inside.find("*/").map(|length| Some(length + 4)).ok_or_else(|| {
        let error = Diagnostic::new(Code::UnclosedComment, "This comment is never closed");
        error.at(source.span_of(&text[..2])).help("end it with '*/'")
    })
}

/// A slash alone is part of a word, as in `LESS/EQUAL`.
fn word_length(text: &str) -> usize {
    let ends = |(at, letter): &(usize, char)| {
        is_separator(*letter) || ["//", "/*"].iter().any(|it| text[*at..].starts_with(it))
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

/// The headers say what each block is, so the banners add nothing.
fn is_banner(comment: &str) -> bool {
    comment.contains('=') && BANNERS.contains(&comment.trim_matches(['/', '=', ' ', '\t']))
}
