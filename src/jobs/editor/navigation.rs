//! Going to a definition, and to every use.

use memchr::memmem::Finder;
use rayon::prelude::*;

use super::Document;
use super::libraries::reach;
use crate::base::source::{Files, Source, Span};
use crate::formats::bytecode::{NameKind, NameUse};
use crate::workspace::model::{code_files, words_with};

/// A slot number that several maps share may lead to several scripts.
pub(crate) fn definitions(document: &Document<'_>, offset: usize) -> Vec<Span> {
    defined_at(document, offset).into_iter().map(|defined| defined.span).collect()
}

/// The definitions of the name or the slot number at the cursor, where their author wrote them.
fn defined_at(document: &Document<'_>, offset: usize) -> Vec<NameUse> {
    let started = match document.is_code() && document.name_at(offset).is_some_and(|it| it.definition.is_some()) {
        true => Vec::new(),
        false => document.index.started_at(document.source.span(offset..offset)),
    };
    if started.is_empty() { Vec::from_iter(named_at(document, offset).map(|(_, defined)| defined)) } else { started }
}

/// The name at the cursor, and its definition.
pub(super) fn named_at(document: &Document<'_>, offset: usize) -> Option<(NameUse, NameUse)> {
    let name = document.name_at(offset)?;
    let span = document.project().derived.written_place(document.index.definition_of(&name)?, document.disk())?;
    // The standard library is in no file.
    document.disk().text(span.file).ok()?;
    let kind = name.definition.map_or(NameKind::Constant, |(kind, _)| kind);
    Some((name, NameUse { span, definition: Some((kind, span)), ..name }))
}

/// In scripts, events, lists, headers and the engine's source.
pub(crate) fn references(document: &Document<'_>, offset: usize, with_definition: bool) -> Vec<Span> {
    let (project, disk, mut places) = (document.project(), document.disk(), Vec::new());
    for defined in defined_at(document, offset) {
        places.extend(uses(document, &defined));
        if is_shared(document, &defined) && matches!(defined.definition, Some((NameKind::Constant, _))) {
            let paths = code_files(&project.settings.story.code, disk).into_par_iter();
            let sources = paths.filter_map(|path| Some(Source::new(path, &disk.bytes(path).ok()?)));
            places.par_extend(sources.flat_map_iter(|source| mentions(&source, defined.name.as_str())));
        }
        places.retain(|place| *place != defined.span);
        places.extend(with_definition.then_some(defined.span));
    }
    places.sort_unstable();
    places.dedup();
    places
}

/// In the files that scripts read.
pub(super) fn uses(document: &Document<'_>, defined: &NameUse) -> Vec<Span> {
    let mut uses = document.index.uses_of(defined);
    if document.is_library(defined.span.file) {
        let reaches = reach(document, defined.span);
        uses.retain(|place| reaches(*place));
    }
    uses
}

/// Whether it is defined outside the scripts, so that C can use it too.
pub(super) fn is_shared(document: &Document<'_>, defined: &NameUse) -> bool {
    let file = defined.span.file;
    file.extension() != "rotom" && document.compilation.members.scripts.iter().all(|it| it.entry.source != file)
}

/// Each place where `word` stands as a whole word.
pub(super) fn mentions(source: &Source, word: &str) -> Vec<Span> {
    let finder = Finder::new(word);
    let words = words_with(&finder, source.text.as_bytes()).filter(|found| found.len() == word.len());
    words.map(|found| source.span(found)).collect()
}
