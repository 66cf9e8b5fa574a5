//! The scripts and banks that a run has needed so far.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::console::Console;
use crate::build::{Detail, Disk, compile_files};
use crate::bytecode::Program;
use crate::diagnostic::{Diagnostic, Report, counted};
use crate::game::{BankId, ScriptId, Slot};
use crate::project::ScriptEntry;
use crate::simulate::{Message, Place, ScriptFile, Shelf};
use crate::source::{FilePath, Files, Source, Span, Symbol};
use crate::text::Text;

pub(super) struct Library<'a> {
    pub disk: &'a Disk<'a>,
    console: &'a Console,
    /// The file that was asked for comes first.
    scripts: Vec<Loaded>,
    banks: FxHashMap<Symbol, Result<Vec<Text>, Diagnostic>>,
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
        let mut library = Library { disk, console, scripts: Vec::new(), banks: FxHashMap::default() };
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
            self.banks
                .extend(bank.numbered.as_ref().map(|numbered| (bank.entry.name, Ok(numbered.bank.messages.clone()))));
        }
        let program = script.program.clone().unwrap_or_default();
        let source = self.disk.text(path).ok().filter(|_| !program.fields.is_empty());
        let line_starts =
            source.iter().flat_map(|source| source.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let bank = bank.map_or_else(|| project.bank_of(script.entry.name, self.disk), Ok);
        self.scripts.push(Loaded { entry: script.entry, file: file.clone(), program, source, line_starts, bank });
        Some(file)
    }

    pub fn shared_script(&mut self, id: ScriptId) -> Option<(ScriptFile, Slot)> {
        let project = self.disk.project;
        let tables = project.map_tables(self.disk);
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
        let project = self.disk.project;
        let numbered = |id: BankId| {
            let name = project.banks(self.disk).entries.get(usize::from(id.0)).map(|bank| bank.name);
            name.ok_or_else(|| Diagnostic::error("no-bank", format!("There is no bank {id}")))
        };
        match shelf {
            Shelf::Local(file) => self.scripts[file].bank.clone(),
            Shelf::GlobalMenu => match &project.settings.text.menu_bank {
                Some(name) => Ok(Symbol::new(name)),
                None => numbered(project.commands(self.disk).map_err(first)?.game().menu_bank()),
            },
            Shelf::Bank(id) => numbered(id),
        }
    }

    /// On one line, as a bank spells it.
    pub fn text(&mut self, message: Message) -> Result<String, Diagnostic> {
        Ok(self.stored(message)?.spelled(&*self.disk.project.charmap(self.disk).map_err(first)?))
    }

    pub fn stored(&mut self, message: Message) -> Result<Text, Diagnostic> {
        let (project, disk, name) = (self.disk.project, self.disk, self.bank_name(message.shelf)?);
        let bank = self.banks.entry(name).or_insert_with(|| {
            let source = project.bank_source(name.as_str(), disk).ok_or_else(|| {
                Diagnostic::error("no-bank", format!("The bank '{name}' has no source yet"))
                    .help("if the tree's own build generates it, run that once")
            })?;
            Ok(project.encode_bank(name, source, &[], disk, &mut Vec::new()).map_err(first)?.bank.messages)
        });
        let bank = bank.as_ref().map_err(Clone::clone)?;
        let text = bank.get(usize::from(message.id.0)).ok_or_else(|| {
            let size = counted(bank.len(), "message");
            Diagnostic::error(
                "message-out-of-range",
                format!("There is no message {} in '{name}', which has {size}", message.id),
            )
            .help("use an id of the bank that the game loads with this script")
        })?;
        Ok(text.clone())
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

fn first(mut problems: Vec<Diagnostic>) -> Diagnostic {
    problems.swap_remove(0)
}
