//! Finding what a name that the user typed stands for.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::MessageId;
use crate::base::source::{FilePath, Span, Symbol};
use crate::formats::bytecode::{NameKind, NameUse};
use crate::workspace::index::Index;
use crate::workspace::model::Compilation;

/// A name with one of its meanings. Scripts may each give it their own.
#[derive(Clone, Copy)]
pub(super) struct Meaning {
    /// One place where it has this meaning.
    pub used: NameUse,
    pub kind: NameKind,
    /// Where an author wrote it.
    pub definition: Span,
}

impl Meaning {
    fn of(used: &NameUse, index: &Index<'_>) -> Option<Meaning> {
        Some(Meaning { used: *used, kind: used.definition?.0, definition: index.definition_of(used)? })
    }

    /// The bank and the number, if it is a message's id.
    pub fn message(&self, compilation: &Compilation<'_>) -> Option<(Symbol, MessageId)> {
        let (project, disk) = (compilation.view.project, &compilation.view.disk);
        let source = project.banks.source_at(self.definition.file)?;
        let mut banks = compilation.members.banks.iter().flatten();
        let bank = banks.find(|bank| bank.entry.source.is_some_and(|it| it.path() == source.path()))?;
        let written = project.banks.parse(source, disk).ok()?;
        let number = written.messages.iter().rposition(|message| self.used.name == message.id.as_str())?;
        Some((bank.entry.name, MessageId(number.try_into().ok()?)))
    }
}

/// Only a command's name may be typed in another case.
pub(super) fn is_called(used: &NameUse, name: &str) -> bool {
    let is_macro = matches!(used.definition, Some((NameKind::Macro, _)));
    used.name == name || is_macro && used.name.as_str().eq_ignore_ascii_case(name)
}

/// With `near`, only the meaning in that file if it has one there.
pub(super) fn meanings(
    name: &str,
    near: Option<FilePath>,
    compilation: &Compilation<'_>,
    index: &Index<'_>,
) -> Vec<Meaning> {
    let first_in =
        |names: &[NameUse]| names.iter().filter(|used| is_called(used, name)).find_map(|used| Meaning::of(used, index));
    if let Some(meaning) = near.and_then(|file| first_in(&index.names_in(file))) {
        return vec![meaning];
    }
    let programs = compilation.members.scripts.iter().filter_map(|script| script.program.as_ref());
    let mut meanings: Vec<_> = programs.filter_map(|program| first_in(&program.uses)).collect();
    if meanings.is_empty() {
        meanings.extend(index.files().iter().filter_map(|(_, names)| first_in(names)));
    }
    if meanings.is_empty() {
        // No script includes its header.
        let (project, disk) = (compilation.view.project, &compilation.view.disk);
        let script = compilation.members.scripts.first();
        let header = script.and_then(|script| project.header_defining(&script.entry, Symbol::new(name), disk));
        meanings.extend(header.and_then(|header| first_in(&index.names_in(header))));
    }
    meanings.sort_by_key(|meaning| meaning.definition);
    meanings.dedup_by_key(|meaning| meaning.definition);
    meanings
}

pub(super) fn unknown(name: &str, index: &Index<'_>) -> Diagnostic {
    let defined = index.files().iter().flat_map(|(_, names)| names.definitions()).map(|used| used.name.as_str());
    Diagnostic::new(Code::UndefinedSymbol, format!("Nothing in this project is called '{name}'"))
        .help("check the spelling, or look for dialogue with 'rotom-build find'")
        .suggest(name, defined.chain(Code::ALL.iter().map(|code| code.name())))
}
