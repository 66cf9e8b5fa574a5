//! Places in an `.osb` file, which has offsets and no lines.

use super::mapping::PREFIX;
use super::{Argument, Record, RecordKind};
use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::source::{FilePath, Files, Span};

/// Rewrites each span in an `.osb` file as its record's offset and recorded source position.
pub(crate) fn locate(diagnostics: &mut [Diagnostic], files: &dyn Files) {
    let spans = diagnostics.iter().flat_map(|it| it.span().into_iter().chain(it.related.iter().map(|(span, _)| *span)));
    let mut paths: Vec<_> = spans.map(|span| span.file).filter(|file| file.extension() == "osb").collect();
    paths.sort();
    paths.dedup();
    for path in paths {
        let records = files.bytes(path).ok().and_then(|bytes| super::read(&bytes).ok());
        locate_in(path, &records.unwrap_or_default(), diagnostics);
    }
}

pub(super) fn locate_in(path: FilePath, records: &[Record], diagnostics: &mut [Diagnostic]) {
    let origins = Origins::of(records);
    for diagnostic in diagnostics {
        if let Some(span) = diagnostic.span().filter(|span| span.file == path) {
            diagnostic.place = Place::File(path);
            diagnostic.message = format!("{} ({})", diagnostic.message, origins.describe(span));
            let label = std::mem::take(&mut diagnostic.label);
            diagnostic.notes.splice(..0, Some(label).filter(|label| !label.is_empty()));
        }
        diagnostic.reach.example.take_if(|call| call.file == path);
        let related: Vec<_> = diagnostic.related.extract_if(.., |(span, _)| span.file == path).collect();
        let note = |(span, label)| format!("{label} ({path}, {})", origins.describe(span));
        diagnostic.notes.extend(related.into_iter().map(note));
    }
}

/// What the `rotom.source` and `rotom.at` records of a file say.
#[derive(Default)]
struct Origins<'a> {
    source: Option<&'a str>,
    /// A record's offset, line and column, in file order.
    positions: Vec<(usize, i64, i64)>,
}

impl<'a> Origins<'a> {
    fn of(records: &'a [Record]) -> Origins<'a> {
        let mut origins = Origins::default();
        let mut pending = None;
        for record in super::walk(records) {
            origins.positions.extend(pending.take().map(|(line, column)| (record.offset, line, column)));
            let RecordKind::Call(call) = &record.kind else { continue };
            let values = Vec::from_iter(call.parameters.iter().map(|parameter| &parameter.value));
            match (call.name.strip_prefix(PREFIX), values.as_slice()) {
                (Some("source"), [Argument::Text(name)]) => origins.source = Some(name),
                (Some("at"), [Argument::Integer { value: line, .. }, Argument::Integer { value: column, .. }]) => {
                    pending = Some((*line, *column));
                }
                _ => {}
            }
        }
        origins
    }

    fn describe(&self, span: Span) -> String {
        let offset = span.range().start;
        // Slots and menu entries have no position of their own, and take their statement's.
        match self.positions[..self.positions.partition_point(|(start, ..)| *start <= offset)].last() {
            Some((_, line, column)) => {
                let source = self.source.unwrap_or("source").escape_debug();
                format!("offset {offset:#X}, from {source}:{line}:{column}")
            }
            None => format!("offset {offset:#X}"),
        }
    }
}
