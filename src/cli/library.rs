//! The scripts and banks that a run has needed so far.

use std::sync::Arc;

use super::banks::Banks;
use super::console::Console;
use crate::analysis::simulate::{Message, Place, ScriptFile, Shelf};
use crate::base::diagnostic::{Diagnostic, Report};
use crate::base::game::{ScriptId, Slot};
use crate::base::source::{FilePath, Files, Source, Span, Symbol};
use crate::formats::bytecode::Program;
use crate::formats::text::Text;
use crate::workspace::build::{Detail, Disk, compile_files};
use crate::workspace::project::ScriptEntry;

pub(super) struct Library<'a> {
    pub disk: &'a Disk<'a>,
    console: &'a Console,
    /// The file that was asked for comes first.
    scripts: Vec<Loaded>,
    banks: Banks<'a>,
}

pub(super) struct Loaded {
    pub entry: ScriptEntry,
    pub file: ScriptFile,
    pub program: Program,
    /// None for a binary.
    pub source: Option<Arc<Source>>,
    line_starts: Vec<usize>,
    bank: Result<Symbol, Diagnostic>,
}

impl<'a> Library<'a> {
    /// None after errors, which have been reported.
    pub fn open(disk: &'a Disk<'a>, console: &'a Console, path: FilePath) -> Option<Library<'a>> {
        let mut library = Library { disk, console, scripts: Vec::new(), banks: Banks::new(disk) };
        library.load(path, None).map(|_| library)
    }

    pub fn main(&self) -> &Loaded {
        &self.scripts[0]
    }

    pub fn script(&self, place: Place) -> &Loaded {
        &self.scripts[place.file]
    }

    fn load(&mut self, path: FilePath, bank: Option<Symbol>) -> Option<ScriptFile> {
        let project = self.disk.project;
        let compiled = compile_files(self.disk, &[path], Detail::Programs);
        self.console.report(&project.root, &compiled.reports);
        let script = compiled.wanted().next()?;
        let file = ScriptFile { number: self.scripts.len(), bytes: script.job.bytes.as_deref()?.into() };
        // These hold the literals.
        for bank in compiled.members.banks.iter().flatten() {
            if let Some(numbered) = &bank.numbered {
                self.banks.put(bank.entry.name, numbered.bank.messages.clone());
            }
        }
        let program = script.program.clone().unwrap_or_default();
        let source = self.disk.text(path).ok().filter(|_| !program.fields.is_empty());
        let line_starts =
            source.iter().flat_map(|source| source.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let bank = bank.map_or_else(|| project.maps.bank_of(script.entry.name, self.disk), Ok);
        self.scripts.push(Loaded { entry: script.entry, file: file.clone(), program, source, line_starts, bank });
        Some(file)
    }

    pub fn shared_script(&mut self, id: ScriptId) -> Option<(ScriptFile, Slot)> {
        let project = self.disk.project;
        let tables = project.maps.tables(self.disk);
        let Some(range) = tables.range_of(id) else {
            return (id < ScriptId::FIRST_SHARED).then(|| (self.main().file.clone(), Slot(id.0)));
        };
        let file = match self.scripts.iter().find(|script| range.script == script.entry.name) {
            Some(script) => script.file.clone(),
            None => {
                self.load(project.field().script_named(range.script.as_str(), self.disk)?.source, Some(range.bank))?
            }
        };
        Some((file, Slot((id.0 - range.first.0).saturating_add(1))))
    }

    pub fn bank_name(&self, shelf: Shelf) -> Result<Symbol, Diagnostic> {
        self.banks.name(shelf, |file| self.scripts[file].bank.clone())
    }

    /// On one line, as a bank spells it.
    pub fn text(&self, message: Message) -> Result<String, Diagnostic> {
        self.banks.spelled(self.bank_name(message.shelf)?, message.id)
    }

    pub fn stored(&self, message: Message) -> Result<Text, Diagnostic> {
        self.banks.message(self.bank_name(message.shelf)?, message.id)
    }

    pub fn statement(&self, place: Place) -> Option<Span> {
        Some(self.script(place).program.field_at(place.offset)?.statement)
    }

    /// The file as the user would type it, and the line if it has lines.
    pub fn position(&self, place: Place) -> (String, Option<usize>) {
        let script = self.script(place);
        let own = self.statement(place).filter(|span| span.file == script.entry.source);
        let line = own.map(|span| 1 + script.line_starts.partition_point(|start| *start <= span.range().start));
        (self.console.show(&self.disk.project.root, script.entry.source), line)
    }

    /// Shows a problem at the statement that is running, unless it has a place of its own.
    pub fn report(&self, problem: Diagnostic, place: Place) {
        let placed = match self.statement(place) {
            _ if problem.span().is_some() => problem,
            Some(span) => problem.at(span),
            None => problem.in_file(self.script(place).entry.source).note(format!("at offset {}", place.offset)),
        };
        self.console.report(&self.disk.project.root, &[Report::new(&placed, self.disk)]);
    }
}
