//! Spans, reports and edits in the protocol's terms.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::positions::{Encoding, PositionRange, Positions};
use super::session::Session;
use super::uri;
use crate::base::diagnostic::{Level, Report, TextRange};
use crate::base::source::{FilePath, Files, Span};

pub(super) struct Translator<'a> {
    session: &'a Session,
    encoding: Encoding,
    positions: RefCell<FxHashMap<FilePath, Rc<Positions>>>,
}

impl<'a> Translator<'a> {
    pub fn new(session: &'a Session, encoding: Encoding) -> Translator<'a> {
        Translator { session, encoding, positions: RefCell::default() }
    }

    pub fn positions(&self, path: FilePath) -> Rc<Positions> {
        let stored = || match self.session.files.get(&path) {
            Some(file) => file.text.clone(),
            // An editor that opens the file will not count its byte-order mark.
            None => {
                let bytes = self.session.workspace.view().disk.bytes(path).unwrap_or_default();
                encoding_rs::UTF_8.decode(&bytes).0.into_owned()
            }
        };
        let mut known = self.positions.borrow_mut();
        known.entry(path).or_insert_with(|| Rc::new(Positions::new(stored(), self.encoding))).clone()
    }

    pub fn uri(&self, path: FilePath) -> String {
        let file = path.on_disk(self.session.root());
        self.session.files.get(&self.session.path_of(&file)).map_or_else(|| uri::of_path(&file), |it| it.uri.clone())
    }

    pub fn span(&self, path: FilePath, range: PositionRange) -> Span {
        let positions = self.positions(path);
        let start = positions.offset(range.start);
        Span::new(path, start..positions.offset(range.end).max(start))
    }

    pub fn range(&self, span: Span) -> PositionRange {
        let positions = self.positions(span.file);
        PositionRange { start: positions.of_offset(span.range().start), end: positions.of_offset(span.range().end) }
    }

    pub fn text_range(&self, range: TextRange) -> PositionRange {
        let positions = self.positions(range.file);
        let [start, end] = [range.start, range.end].map(|at| positions.of_report(at.line, at.column));
        PositionRange { start, end }
    }

    pub fn location(&self, span: Span) -> Value {
        json!({"uri": self.uri(span.file), "range": self.range(span)})
    }

    pub fn workspace_edit<'e>(&self, edits: impl Iterator<Item = (FilePath, PositionRange, &'e str)>) -> Value {
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        for (path, range, text) in edits {
            changes.entry(self.uri(path)).or_default().push(json!({"range": range, "newText": text}));
        }
        json!({"changes": changes})
    }

    pub fn diagnostic(&self, report: &Report) -> Value {
        let notes = report.all_notes().map(|note| format!("note: {note}"));
        let label = report.excerpt.iter().map(|at| at.label.clone()).filter(|label| !label.is_empty());
        let help = report.help.iter().map(|help| format!("help: {help}"));
        let lines: Vec<_> = [report.message.clone()].into_iter().chain(label).chain(notes).chain(help).collect();
        let related = report.other_places().map(|place| {
            let location = json!({"uri": self.uri(place.range.file), "range": self.text_range(place.range)});
            json!({"location": location, "message": place.label})
        });
        json!({
            "range": report.excerpt.as_ref().map(|at| self.text_range(at.range)).unwrap_or_default(),
            "severity": match report.level {
                Level::Error => 1,
                Level::Warning => 2,
                Level::Note => 3,
            },
            "code": report.code.name(),
            "source": "rotom-build",
            "message": lines.join("\n"),
            "relatedInformation": Vec::from_iter(related),
        })
    }
}
