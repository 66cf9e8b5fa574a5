//! A diagnostic that carries its own source lines, so it can be cached and shown later.

use std::ops::Deref;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::reach::{Affected, merge_repeats, merge_shared_causes};
use super::slips::slip_in;
use super::{Code, Diagnostic, Edit, Fix, Level, Place, TextRange};
use crate::base::source::{FilePath, Files, ReadError, Source, Span};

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
    pub code: Code,
    pub message: String,
    pub related: Vec<Excerpt>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub fixes: Vec<Fix<TextRange>>,
    pub affected: Affected,
}

/// A span, with the text of its first line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Excerpt {
    pub range: TextRange,
    /// Where the underline ends, which is on the first line.
    pub end_column: usize,
    pub text: String,
    /// Start and end of the underline, in bytes of `text`.
    pub underline: (usize, usize),
    pub label: String,
}

impl Report {
    pub fn new(diagnostic: &Diagnostic, files: &dyn Files) -> Report {
        Report::located(diagnostic, |file| files.text(file).map_or_else(ReadError::into_text, Some))
    }

    /// For a diagnostic that is all in one text, which need not be a file of the project.
    pub fn in_source(diagnostic: &Diagnostic, source: &Source) -> Report {
        Report::located(diagnostic, |_| Some(source))
    }

    /// For a diagnostic that points at no line.
    pub fn unplaced(diagnostic: &Diagnostic) -> Report {
        Report::located(diagnostic, |_| None::<&Source>)
    }

    fn located<S: Deref<Target = Source>>(diagnostic: &Diagnostic, text_of: impl Fn(FilePath) -> Option<S>) -> Report {
        let excerpt_at = |span: Span, label: &str| Some(Excerpt::new(span, label, &*text_of(span.file)?));
        let locate = |fix: &Fix| {
            let edits = fix.edits.iter().map(|Edit { place, text }| {
                Some(Edit { place: TextRange::new(*place, &*text_of(place.file)?), text: text.clone() })
            });
            Some(Fix { title: fix.title.clone(), edits: edits.collect::<Option<_>>()? })
        };
        // Inside a macro the place is the whole call, which the name must not replace.
        let respelling = diagnostic.respelling.as_ref().zip(diagnostic.span()).and_then(|((name, meant), place)| {
            let edits = vec![Edit { place, text: meant.clone() }];
            (text_of(place.file)?.slice(place) == name).then(|| Fix { title: format!("Write '{meant}'"), edits })
        });
        let (file, excerpt) = match diagnostic.place {
            Place::Nowhere => (None, None),
            Place::File(file) => (Some(file), None),
            Place::Text(span) => (Some(span.file), excerpt_at(span, &diagnostic.label)),
        };
        let mut notes: Vec<_> = diagnostic.notes.iter().map(|note| clipped(note)).collect();
        notes.extend(excerpt.as_ref().and_then(|at| slip_in(diagnostic.code, &at.text, at.underlined())));
        let reach = &diagnostic.reach;
        let affected = Affected {
            scripts: reach.script.map(|script| (script, reach.calls_in_script())).into_iter().collect(),
            example: reach.example.and_then(|call| excerpt_at(call, Affected::EXAMPLE_LABEL)),
            suspect: reach.suspect.as_ref().and_then(|(definition, label)| excerpt_at(*definition, label)),
            may_share_its_cause: diagnostic.may_share_its_cause(),
        };
        Report {
            affected,
            file,
            excerpt,
            level: diagnostic.level,
            code: diagnostic.code,
            message: clipped(&diagnostic.message),
            related: diagnostic.related.iter().filter_map(|(span, label)| excerpt_at(*span, label)).collect(),
            notes,
            help: diagnostic.help.as_deref().map(clipped),
            fixes: diagnostic.fixes.iter().chain(&respelling).filter_map(locate).collect(),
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

    /// Sorts, makes one report of those that have one cause, and drops whatever only follows from another error.
    pub fn tidy(reports: &mut Vec<Report>) {
        // Stable, since the problems of a binary file have no lines and come in the order of their offsets.
        let sorted = |mut reports: Vec<Report>| {
            reports.sort_by(|one, other| (one.file, &one.excerpt).cmp(&(other.file, &other.excerpt)));
            reports
        };
        *reports = sorted(merge_shared_causes(sorted(merge_repeats(std::mem::take(reports)))));
        if reports.iter().any(|report| report.is_error() && report.code != Code::BrokenInput) {
            reports.retain(|report| report.code != Code::BrokenInput);
        }
    }

    /// Counts `script` among those that suffer from it.
    pub fn affecting(mut self, script: FilePath) -> Report {
        self.affected.scripts.entry(script).or_default();
        self
    }

    /// The places that explain the first, with an example of the calls that it affects.
    pub fn other_places(&self) -> impl Iterator<Item = &Excerpt> {
        self.related.iter().chain(&self.affected.example)
    }

    /// The notes, with the count of what it affects.
    pub fn all_notes(&self) -> impl Iterator<Item = String> {
        self.notes.iter().cloned().chain(self.affected.summary().map(|summary| format!("this {summary}")))
    }

    pub fn is_error(&self) -> bool {
        self.level == Level::Error
    }

    pub fn line(&self) -> Option<usize> {
        self.excerpt.as_ref().map(|at| at.range.start.line)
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
    pub(super) fn underlined(&self) -> &str {
        &self.text[self.underline.0..self.underline.1]
    }

    fn new(span: Span, label: &str, source: &Source) -> Excerpt {
        let text = source.text.as_str();
        let start = text.floor_char_boundary(span.range().start);
        let line_start = memchr::memrchr(b'\n', &text.as_bytes()[..start]).map_or(0, |at| at + 1);
        let line_end = memchr::memchr(b'\n', &text.as_bytes()[start..]).map_or(text.len(), |at| start + at);
        let end = text.ceil_char_boundary(span.range().end).clamp(start, line_end);
        let range = TextRange::new(span, source);
        let from = text.floor_char_boundary(start.saturating_sub(CONTEXT)).max(line_start);
        let to = text.ceil_char_boundary(start + CONTEXT).min(line_end);
        Excerpt {
            range,
            end_column: range.start.column + text[start..end].chars().count(),
            text: text[from..to].to_owned(),
            underline: (start - from, end.min(to) - from),
            label: clipped(label),
        }
    }
}
