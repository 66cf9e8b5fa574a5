//! The jump table of an assembly file, which Rotom writes in the headers of its scripts.

use rustc_hash::FxHashMap;

use super::unconvertible;
use crate::analysis::decode::Table;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Source, Symbol};
use crate::formats::bytecode::{Field, Offset, Program};
use crate::languages::rotom::syntax::{Pragma, Slots, StatementKind};

pub(super) struct Entries {
    /// The label of each slot. None when the table comes from another file.
    labels: Vec<Symbol>,
    headers: FxHashMap<Symbol, Header>,
    /// The file that holds the table in place of the script.
    included: Option<FilePath>,
    /// Until it has been written, where there is not just one.
    markers: Option<u8>,
    end: Offset,
    /// How far the lines so far reach into the table, while no other line has followed them.
    reached: Option<Offset>,
}

#[derive(Default)]
struct Header {
    slots: Vec<Slots>,
    above: Vec<StatementKind>,
    beside: Vec<String>,
}

const ENTRY_BYTES: usize = 4;

impl Entries {
    pub fn read(source: &Source, program: &Program) -> Result<Entries, Diagnostic> {
        let table = Table::read(&program.bytes).map_err(|_| {
            let error = Diagnostic::new(Code::Unconvertible, "This file starts with no jump table");
            error.in_file(source.path).help("only a file of scripts has a form in Rotom")
        })?;
        let fields = &program.fields[..program.fields.partition_point(|field| field.offset < table.end)];
        let included = fields.first().map(|field| field.statement.file).filter(|file| *file != source.path);
        if let Some(stray) = fields.iter().find(|field| field.statement.file != included.unwrap_or(source.path)) {
            let error = unconvertible("a jump table that is spread over several files", stray.statement);
            return Err(error.help("keep all of it in one"));
        }
        let mut entries = Entries {
            labels: Vec::new(),
            headers: FxHashMap::default(),
            included,
            markers: u8::try_from(table.markers).ok().filter(|count| *count != 1 && included.is_none()),
            end: table.end,
            reached: None,
        };
        for (index, (slot, target)) in table.slots().enumerate().filter(|_| included.is_none()) {
            let field = program.field_at(Offset::new(index * ENTRY_BYTES));
            let named = field.and_then(|field| program.labels.iter().find(|label| Some(label.name) == field.awaits));
            let Some(label) = named.filter(|label| label.offset == target).or(program.label_at(target)) else {
                let span = field.map_or(source.span(0..0), |field| field.statement);
                return Err(unconvertible("a slot that leads to no label", span).help("put a label there and name it"));
            };
            entries.labels.push(label.name);
            let (slots, slot) = (&mut entries.headers.entry(label.name).or_default().slots, u32::from(slot.0));
            match slots.last_mut().filter(|range| range.last + 1 == slot) {
                Some(range) => range.last = slot,
                None => slots.push(Slots::new(slot, slot)),
            }
        }
        Ok(entries)
    }

    pub fn comes_from(&self, include: &str) -> bool {
        self.included.is_some_and(|file| file.as_str().ends_with(include.trim_start_matches(['.', '/'])))
    }

    /// What stands in for a line that emitted these fields, if it is a line of the table.
    pub fn take_line(&mut self, fields: &[Field]) -> Option<Vec<StatementKind>> {
        let last = fields.last().filter(|last| last.offset < self.end);
        self.reached = last.map(|last| Offset::new(last.offset.index() + last.width.bytes()));
        last?;
        Some(self.markers.take().map(|count| StatementKind::Pragma(Pragma::TableMarkers(count))).into_iter().collect())
    }

    pub fn leave(&mut self) {
        self.reached = None;
    }

    /// A comment in the table moves to the header of its script. Anything else is given back.
    pub fn take_trivia(&mut self, trivia: StatementKind) -> Option<StatementKind> {
        let Some(reached) = self.reached else { return Some(trivia) };
        let StatementKind::Comment { text, trailing } = trivia else { return (reached >= self.end).then_some(trivia) };
        let slot = (reached.index() - usize::from(trailing)) / ENTRY_BYTES;
        match self.labels.get(slot).and_then(|label| self.headers.get_mut(label)) {
            Some(header) if trailing => header.beside.push(text),
            Some(header) => header.above.push(StatementKind::Comment { text, trailing }),
            None => return Some(StatementKind::Comment { text, trailing: false }),
        }
        None
    }

    /// The lines that stand for `label`, if it has a slot.
    pub fn header(&mut self, label: Symbol, name: Symbol) -> Option<Vec<StatementKind>> {
        let Header { slots, above: mut lines, beside } = self.headers.remove(&label)?;
        lines.push(StatementKind::Script { name: name.into(), slots });
        lines.extend((!beside.is_empty()).then(|| StatementKind::Comment { text: beside.join(" "), trailing: true }));
        Some(lines)
    }
}
