//! A diagnostic that carries its own source lines, so it can be cached and shown later.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::slips::slip_in;
use super::{CONSEQUENCE, Diagnostic, Level, Place};
use crate::base::source::{FilePath, Files, Source, Span};

/// Longer lines are cut to this many bytes on each side of the place.
const CONTEXT: usize = 400;
/// Words that quote the input are cut to this many bytes at each end.
const QUOTED: usize = 1000;
/// Of one code in one file. Finding a place reads the file up to it.
const MOST_ALIKE: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Report {
    pub file: Option<FilePath>,
    pub excerpt: Option<Excerpt>,
    pub level: Level,
    pub code: String,
    pub message: String,
    pub related: Vec<Excerpt>,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

/// The first line of a span. Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Excerpt {
    pub file: FilePath,
    pub line: usize,
    pub column: usize,
    pub end_column: usize,
    pub text: String,
    /// Start and end of the underline, in bytes of `text`.
    pub underline: (usize, usize),
    pub label: String,
}

impl Report {
    pub fn new(diagnostic: &Diagnostic, files: &dyn Files) -> Report {
        Report::located(diagnostic, |span, label| Some(Excerpt::new(span, label, files.text(span.file).ok()?.as_ref())))
    }

    /// For a diagnostic that is all in one text, which need not be a file of the project.
    pub fn in_source(diagnostic: &Diagnostic, source: &Source) -> Report {
        Report::located(diagnostic, |span, label| Some(Excerpt::new(span, label, source)))
    }

    /// For a diagnostic that points at no line.
    pub fn unplaced(diagnostic: &Diagnostic) -> Report {
        Report::located(diagnostic, |_, _| None)
    }

    fn located(diagnostic: &Diagnostic, excerpt_at: impl Fn(Span, &str) -> Option<Excerpt>) -> Report {
        let (file, excerpt) = match diagnostic.place {
            Place::Nowhere => (None, None),
            Place::File(file) => (Some(file), None),
            Place::Text(span) => (Some(span.file), excerpt_at(span, &diagnostic.label)),
        };
        let mut notes: Vec<_> = diagnostic.notes.iter().map(|note| clipped(note)).collect();
        notes.extend(
            excerpt
                .as_ref()
                .and_then(|at| slip_in(diagnostic.code, &at.text, &at.text[at.underline.0..at.underline.1])),
        );
        Report {
            file,
            excerpt,
            level: diagnostic.level,
            code: diagnostic.code.into(),
            message: clipped(&diagnostic.message),
            related: diagnostic.related.iter().filter_map(|(span, label)| excerpt_at(*span, label)).collect(),
            notes,
            help: diagnostic.help.as_deref().map(clipped),
        }
    }

    pub fn all(diagnostics: &[Diagnostic], files: &dyn Files) -> Vec<Report> {
        let (mut counts, mut reports) = (FxHashMap::default(), Vec::new());
        for diagnostic in diagnostics {
            let file = diagnostic.span().map(|span| span.file);
            let count = counts.entry((file, diagnostic.level, diagnostic.code)).or_insert(0);
            *count += usize::from(file.is_some());
            if *count <= MOST_ALIKE {
                let mut report = Report::new(diagnostic, files);
                report.notes.extend(
                    (*count == MOST_ALIKE).then(|| format!("at most {MOST_ALIKE} of this kind are shown for a file")),
                );
                reports.push(report);
            }
        }
        reports
    }

    /// Sorts, and drops repeats and whatever only follows from another error.
    pub fn tidy(reports: &mut Vec<Report>) {
        // Stable, since the problems of a binary file have no lines and come in the order of their offsets.
        reports.sort_by(|one, other| (one.file, &one.excerpt).cmp(&(other.file, &other.excerpt)));
        let mut seen = BTreeSet::new();
        reports.retain(|report| seen.insert(report.clone()));
        if reports.iter().any(|report| report.is_error() && report.code != CONSEQUENCE) {
            reports.retain(|report| report.code != CONSEQUENCE);
        }
    }

    pub fn is_error(&self) -> bool {
        self.level == Level::Error
    }
}

fn clipped(words: &str) -> String {
    if words.len() <= 2 * QUOTED {
        return words.to_owned();
    }
    let (head, tail) = (words.floor_char_boundary(QUOTED), words.ceil_char_boundary(words.len() - QUOTED));
    format!("{}…{}", &words[..head], &words[tail..])
}

impl Excerpt {
    fn new(span: Span, label: &str, source: &Source) -> Excerpt {
        let text = source.text.as_str();
        let start = text.floor_char_boundary(span.range().start);
        let line_start = memchr::memrchr(b'\n', &text.as_bytes()[..start]).map_or(0, |at| at + 1);
        let line_end = memchr::memchr(b'\n', &text.as_bytes()[start..]).map_or(text.len(), |at| start + at);
        let end = text.ceil_char_boundary(span.range().end).clamp(start, line_end);
        let column = text[line_start..start].chars().count() + 1;
        let from = text.floor_char_boundary(start.saturating_sub(CONTEXT)).max(line_start);
        let to = text.ceil_char_boundary(start + CONTEXT).min(line_end);
        Excerpt {
            file: span.file,
            line: memchr::memchr_iter(b'\n', &text.as_bytes()[..line_start]).count() + 1,
            column,
            end_column: column + text[start..end].chars().count(),
            text: text[from..to].to_owned(),
            underline: (start - from, end.min(to) - from),
            label: clipped(label),
        }
    }
}
