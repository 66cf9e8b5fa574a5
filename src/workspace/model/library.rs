//! The scripts and banks that a run has needed so far.

use std::sync::Arc;

use super::{Texts, View};
use crate::analysis::simulate::{BankRef, FileNumber, Message, Place, ScriptFile};
use crate::base::diagnostic::{Diagnostic, Report};
use crate::base::game::{ScriptId, Slot};
use crate::base::source::{FilePath, Files, Source, Span, Symbol};
use crate::formats::bytecode::{Offset, Program};
use crate::formats::text::{Numbered, Text};
use crate::workspace::build::{Detail, Disk, compile_files};
use crate::workspace::project::ScriptEntry;

pub(crate) struct Library<'a> {
    pub disk: &'a Disk<'a>,
    /// Gets each problem as it is met.
    report: &'a dyn Fn(&[Report]),
    /// The file that was asked for comes first.
    scripts: Vec<Loaded>,
    texts: Texts<'a>,
}

pub(crate) struct Loaded {
    pub entry: ScriptEntry,
    pub file: ScriptFile,
    pub program: Arc<Program>,
    /// None for a binary.
    pub source: Option<Arc<Source>>,
    line_starts: Vec<usize>,
    bank: Result<Symbol, Diagnostic>,
}

impl Loaded {
    /// None after errors. `keep` gets each bank that the script's strings have joined.
    pub(super) fn compile(
        disk: &Disk<'_>,
        path: FilePath,
        number: FileNumber,
        bank: Option<Symbol>,
        report: &dyn Fn(&[Report]),
        keep: &mut dyn FnMut(Symbol, Arc<Numbered>),
    ) -> Option<Loaded> {
        let project = disk.project;
        let compiled = compile_files(disk, &[path], Detail::Programs);
        report(&compiled.reports);
        let script = compiled.wanted().next()?;
        let file = ScriptFile { number, bytes: script.job.bytes.clone()? };
        for bank in compiled.members.banks.iter().flatten() {
            if let Some(numbered) = &bank.numbered {
                keep(bank.entry.name, numbered.clone());
            }
        }
        let program = script.program.clone().unwrap_or_default();
        let source = disk.text(path).ok().filter(|_| !program.fields.is_empty());
        let line_starts =
            source.iter().flat_map(|source| source.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let bank = bank.map_or_else(|| project.maps.bank_of(script.entry.name, disk), Ok);
        Some(Loaded { entry: script.entry, file, program, source, line_starts, bank })
    }

    pub fn statement(&self, offset: Offset) -> Option<Span> {
        Some(self.program.field_at(offset)?.statement)
    }

    /// None in a binary, and for code that is written in another file.
    pub fn line(&self, offset: Offset) -> Option<usize> {
        let own = self.statement(offset).filter(|span| span.file == self.entry.source)?;
        Some(1 + self.line_starts.partition_point(|start| *start <= own.range().start))
    }
}

impl<'a> Library<'a> {
    /// None after errors, which have been reported.
    pub fn open(view: &'a View<'a>, path: FilePath, report: &'a dyn Fn(&[Report])) -> Option<Library<'a>> {
        let mut library = Library { disk: &view.disk, report, scripts: Vec::new(), texts: Texts::new(&view.disk) };
        library.load(path, None).map(|_| library)
    }

    pub fn main(&self) -> &Loaded {
        &self.scripts[0]
    }

    pub fn script(&self, place: Place) -> &Loaded {
        &self.scripts[place.file.0]
    }

    fn load(&mut self, path: FilePath, bank: Option<Symbol>) -> Option<ScriptFile> {
        let mut keep = |name, built| self.texts.put(name, built);
        let script = Loaded::compile(self.disk, path, FileNumber(self.scripts.len()), bank, self.report, &mut keep)?;
        // A conflict in a map table would else show only as a missing bank.
        let unusable = self.disk.unusable();
        if !unusable.is_empty() {
            (self.report)(&Report::all(&unusable, self.disk));
            return None;
        }
        Some(self.scripts.push_mut(script).file.clone())
    }

    pub fn shared_script(&mut self, id: ScriptId) -> Option<(ScriptFile, Slot)> {
        let project = self.disk.project;
        let tables = project.maps.tables(self.disk);
        let (range, slot) = tables.locate(id)?;
        let Some(range) = range else { return Some((self.main().file.clone(), slot)) };
        let file = match self.scripts.iter().find(|script| range.script == script.entry.name) {
            Some(script) => script.file.clone(),
            None => {
                self.load(project.field().script_named(range.script.as_str(), self.disk)?.source, Some(range.bank))?
            }
        };
        Some((file, slot))
    }

    pub fn bank_name(&self, bank: BankRef) -> Result<Symbol, Diagnostic> {
        self.texts.name(bank, |file| self.scripts[file.0].bank.clone())
    }

    /// On one line, as a bank spells it.
    pub fn text(&self, message: Message) -> Result<String, Diagnostic> {
        self.texts.spelled(self.bank_name(message.bank)?, message.id)
    }

    pub fn stored(&self, message: Message) -> Result<Text, Diagnostic> {
        self.texts.message(self.bank_name(message.bank)?, message.id)
    }

    pub fn statement(&self, place: Place) -> Option<Span> {
        self.script(place).statement(place.offset)
    }

    /// The file, and the line if it has lines.
    pub fn position(&self, place: Place) -> (FilePath, Option<usize>) {
        let script = self.script(place);
        (script.entry.source, script.line(place.offset))
    }

    /// Shows a problem at the statement that is running, unless it has a place of its own.
    pub fn report(&self, problem: Diagnostic, place: Place) {
        let placed = match self.statement(place) {
            _ if problem.span().is_some() => problem,
            Some(span) => problem.at(span),
            None => problem.in_file(self.script(place).entry.source).note(format!("at offset {}", place.offset)),
        };
        (self.report)(&[Report::new(&placed, self.disk)]);
    }
}
