//! An assembly file in the making, in which each run of bytes has plainer forms to fall back on.

use std::ops::Range;

use super::code::Form;
use super::conditions::Piece;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::FilePath;
use crate::formats::bytecode::{Field, Program};

pub(super) enum Entry<'a> {
    Blank,
    /// A label or a line for the preprocessor.
    Flush(String),
    Indented(String),
    Comment {
        text: String,
        trailing: bool,
    },
    Code {
        forms: Vec<Form>,
        fields: &'a [Field],
    },
}

pub(super) struct Listing<'a> {
    pub entries: Vec<Entry<'a>>,
    pub indent: &'static str,
}

/// The text, and the part of it that each entry became.
pub(super) struct Rendered {
    pub text: String,
    places: Vec<Range<usize>>,
}

impl Rendered {
    /// The text, cut between the entries that start a line.
    pub fn pieces(&self) -> Vec<Piece> {
        let starts_line = |at: &usize| self.text.get(..*at).is_some_and(|before| before.ends_with('\n'));
        let cuts = self.places.iter().map(|place| place.start).filter(starts_line);
        let mut cuts: Vec<_> = [0].into_iter().chain(cuts).chain([self.text.len()]).collect();
        cuts.dedup();
        cuts.windows(2).map(|cut| self.text[cut[0]..cut[1]].to_owned()).collect()
    }
}

impl Listing<'_> {
    pub fn render(&self) -> Rendered {
        // A comment goes with what follows it.
        let mut indents = vec![""; self.entries.len() + 1];
        for (index, entry) in self.entries.iter().enumerate().rev() {
            indents[index] = match entry {
                Entry::Blank | Entry::Comment { .. } => indents[index + 1],
                Entry::Flush(_) => "",
                Entry::Indented(_) | Entry::Code { .. } => self.indent,
            };
        }
        let (mut text, mut places, mut is_open) = (String::new(), Vec::new(), false);
        for (entry, indent) in self.entries.iter().zip(indents) {
            let start = text.len();
            let mut put = |line: &str| text.extend([indent, line, "\n"]);
            match entry {
                Entry::Flush(line) | Entry::Indented(line) => put(line),
                Entry::Code { forms, .. } => forms[0].iter().for_each(|line| put(line)),
                Entry::Comment { text: comment, trailing } if !(*trailing && is_open) => put(comment),
                Entry::Comment { text: comment, .. } => text.replace_range(start - 1.., &format!(" {comment}\n")),
                Entry::Blank if text.is_empty() || text.ends_with("\n\n") => {}
                Entry::Blank => text.push('\n'),
            }
            is_open = !matches!(entry, Entry::Blank | Entry::Comment { .. });
            places.push(start..text.len());
        }
        text.truncate(text.trim_end().len());
        Rendered { text: text + "\n", places }
    }

    /// Gives up each form that did not assemble to its bytes. False when there was none to give up.
    pub fn fall_back(
        &mut self,
        rendered: &Rendered,
        path: FilePath,
        program: &Program,
        problems: &[Diagnostic],
    ) -> bool {
        let spans = problems.iter().filter_map(Diagnostic::span).filter(|span| span.file == path);
        let mut blamed: Vec<_> = spans.map(|span| span.range().start).collect();
        blamed.sort_unstable();
        let emitted: Vec<_> = program.fields.iter().filter(|field| field.statement.file == path).collect();
        let mut has_changed = false;
        for (entry, place) in self.entries.iter_mut().zip(&rendered.places) {
            let Entry::Code { forms, fields } = entry else { continue };
            let before = |end: usize| emitted.partition_point(|field| field.statement.range().start < end);
            let found = &emitted[before(place.start)..before(place.end)];
            let is_blamed =
                blamed.get(blamed.partition_point(|at| *at < place.start)).is_some_and(|at| *at < place.end);
            let is_right = found.len() == fields.len() && found.iter().zip(*fields).all(|(a, b)| are_alike(a, b));
            if (is_blamed || !is_right) && forms.len() > 1 {
                forms.remove(0);
                has_changed = true;
            }
        }
        has_changed
    }
}

/// Distances are left to the comparison of the whole file, since any other fault moves them.
fn are_alike(a: &Field, b: &Field) -> bool {
    let stored = |field: &Field| field.value.map(|value| value & *field.width.range().end());
    a.width == b.width
        && a.relative == b.relative
        && (a.relative || stored(a).zip(stored(b)).is_none_or(|(a, b)| a == b))
}
