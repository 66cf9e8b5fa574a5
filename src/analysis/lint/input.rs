//! What the lints are given: a game's scripts and banks, and the tables that tie them together.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::{MapData, SpecialIds};
use crate::analysis::decode::{Instruction, Table};
use crate::base::game::{BankId, MovementId, ScriptId, Slot};
use crate::base::source::{FilePath, Source, Span, Symbol, is_identifier};
use crate::formats::bytecode::{Field, InitScript, Label, Offset, Program, Width};
use crate::formats::text::{Bank, Font, Numbered, TextBox};
use crate::languages::commands::Commands;

pub(crate) struct World<'a> {
    pub commands: &'a Commands,
    /// Those that compiled.
    pub scripts: Vec<ScriptFile<'a>>,
    /// By number. None for one that has no source yet, or has errors.
    pub banks: Vec<Option<TextBank<'a>>>,
    pub menu_bank: Option<BankId>,
    /// In rising order of their first id.
    pub shared: Vec<SharedScripts>,
    pub maps: Vec<MapLinks>,
    pub special_ids: SpecialIds,
    pub text_box: Option<TextBox<'a>>,
    /// None where menus have the dialog box's font.
    pub menu_font: Option<Font>,
    pub touch_font: Option<Font>,
}

/// A position in [`World::scripts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FileId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Site {
    pub file: FileId,
    pub offset: Offset,
}

impl Site {
    /// The entry at `index` of a file's jump table.
    pub fn of_slot(file: FileId, index: usize) -> Site {
        Site { file, offset: Offset::new(index * Width::U32.bytes()) }
    }

    pub fn at(self, offset: Offset) -> Site {
        Site { offset, ..self }
    }
}

pub(crate) struct TextBank<'a> {
    pub name: Symbol,
    pub written: Arc<Bank>,
    pub built: &'a Numbered,
    /// All its messages are measured in a box of its own, whether or not a script shows them.
    pub has_own_box: bool,
}

/// The ids from `first` up to the next range are the slots of `file`.
pub(crate) struct SharedScripts {
    pub first: ScriptId,
    pub file: Option<FileId>,
}

pub(crate) struct MapLinks {
    pub script: Option<FileId>,
    pub init: Option<FileId>,
    pub events: Vec<Event>,
    /// None where the map's id is not known.
    pub data: Option<MapData>,
}

/// An object, sign or trigger, by the script that it starts.
pub(crate) struct Event {
    pub script: ScriptId,
    pub span: Span,
}

impl<'a> World<'a> {
    pub(super) fn file(&self, file: FileId) -> &ScriptFile<'a> {
        &self.scripts[file.0]
    }

    pub(super) fn bank(&self, bank: BankId) -> Option<&TextBank<'a>> {
        self.banks.get(usize::from(bank.0))?.as_ref()
    }

    /// The slot that the game starts for `id` while `local` is the map's file.
    pub(super) fn resolve(&self, id: ScriptId, local: Option<FileId>) -> Option<(FileId, Slot)> {
        let (range, slot) = id.locate(&self.shared, |range| range.first)?;
        Some((range.map_or(local, |range| range.file)?, slot))
    }

    pub(super) fn is_shared(&self, file: FileId) -> bool {
        self.shared.iter().any(|range| range.file == Some(file))
    }

    pub(super) fn instruction(&self, site: Site) -> Option<Instruction<'a>> {
        Instruction::read(self.commands, &self.file(site.file).program.bytes, site.offset).ok()
    }

    pub(super) fn field(&self, site: Site) -> Option<&'a Field> {
        self.file(site.file).program.field_at(site.offset)
    }

    pub(super) fn statement(&self, site: Site) -> Option<Span> {
        self.field(site).map(|field| field.statement)
    }

    /// How the source spells the operand stored here, if as one name.
    pub(super) fn name_at(&self, site: Site) -> Option<&str> {
        let span = self.field(site)?.span;
        let source = self.file(site.file).source.as_ref().filter(|source| source.path == span.file)?;
        Some(source.slice(span)).filter(|name| is_identifier(name))
    }

    /// One that the author wrote, and not the compiler.
    pub(super) fn label(&self, site: Site) -> Option<&'a Label> {
        let labels = &self.file(site.file).program.labels;
        let from_here = labels[labels.partition_point(|label| label.offset < site.offset)..].iter();
        from_here.take_while(|label| label.offset == site.offset).find(|label| is_identifier(label.name.as_str()))
    }
}

/// What the author meant a byte to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Code,
    Movement,
    /// Plain numbers, or a file with no source.
    Unknown,
    Padding,
}

pub(crate) struct ScriptFile<'a> {
    pub path: FilePath,
    pub(super) program: &'a Program,
    /// Each bank that the game may load with it.
    pub(super) banks: Vec<BankId>,
    pub(super) init: Option<InitScript>,
    /// None for an init script, and for a damaged table.
    pub(super) table: Option<Table>,
    pub(super) source: Option<Arc<Source>>,
    pub(super) is_assembly: bool,
    movements: Arc<FxHashSet<Symbol>>,
    /// Worked out when a lint first asks, since an editor has only a few files linted.
    contents: OnceLock<Vec<Content>>,
}

impl<'a> ScriptFile<'a> {
    /// `movements` are the names of the movement macros, in lower case. Only in assembly can a
    /// number outside any macro be either a command or a movement.
    pub fn new(
        path: FilePath,
        program: &'a Program,
        source: Option<Arc<Source>>,
        banks: Vec<BankId>,
        is_assembly: bool,
        movements: Arc<FxHashSet<Symbol>>,
    ) -> ScriptFile<'a> {
        let init = InitScript::read(&program.bytes);
        let table = Table::read(&program.bytes).ok().filter(|_| init.is_none());
        let contents = OnceLock::new();
        ScriptFile { path, program, banks, init, table, source, is_assembly, movements, contents }
    }

    fn contents(&self) -> &[Content] {
        let outside_macros = if self.is_assembly { Content::Unknown } else { Content::Code };
        self.contents.get_or_init(|| contents(self.program, outside_macros, &self.movements))
    }

    /// None past the end.
    pub(super) fn content(&self, offset: Offset) -> Option<Content> {
        self.contents().get(offset.index()).copied()
    }

    /// The first offset from here on that is not padding.
    pub(super) fn after_padding(&self, offset: Offset) -> Offset {
        let rest = self.contents().get(offset.index()..).unwrap_or_default();
        Offset::new(offset.index() + rest.iter().take_while(|content| **content == Content::Padding).count())
    }
}

/// Read backwards: outside a macro, pairs of numbers are movements when they lead up to the last one.
fn contents(program: &Program, outside_macros: Content, movements: &FxHashSet<Symbol>) -> Vec<Content> {
    let blank = if program.fields.is_empty() { Content::Unknown } else { Content::Padding };
    let mut contents = vec![blank; program.bytes.len()];
    for fields in program.fields.chunk_by(|a, b| (a.statement, a.owner) == (b.statement, b.owner)).rev() {
        let last = fields[fields.len() - 1];
        let range = fields[0].offset.index()..last.offset.index() + last.width.bytes();
        let is_list = || {
            let are_steps = fields.len().is_multiple_of(2) && fields.iter().all(|field| field.width == Width::U16);
            let closes =
                matches!(fields, [id, count] if id.value == Some(MovementId::END.0.into()) && count.value == Some(0));
            are_steps
                && (closes || contents.get(range.end) == Some(&Content::Movement) && !starts_list(program, range.end))
        };
        let content = match last.owner {
            Some((name, _)) if movements.contains(&name.folded()) => Content::Movement,
            Some(_) => Content::Code,
            None if is_list() => Content::Movement,
            None => outside_macros,
        };
        contents.get_mut(range).unwrap_or_default().fill(content);
    }
    contents
}

fn starts_list(program: &Program, offset: usize) -> bool {
    program.label_at(Offset::new(offset)).is_some()
}
