//! The names that libraries define, and what a name means inside one.
//!
//! The compiler records only a script's own names, so a library is read by its words.

use std::sync::Arc;

use super::Document;
use super::outline::{Item, ItemKind, written_items};
use super::tokens::{TokenKind, tokens};
use crate::base::source::{FilePath, Files, Source, Span, Symbol};
use crate::languages::asm::Assembler;
use crate::languages::rotom::{STANDARD_LIBRARY, standard_library};

/// What a Rotom file defines, in its order.
pub(super) fn items_of(source: &Source) -> Vec<Item> {
    written_items(source, &tokens(&source.text, None), true)
}

/// `source`, and each library that it imports directly or through another.
pub(super) fn with_imports(source: Arc<Source>, document: &Document<'_>) -> Vec<Arc<Source>> {
    let (project, disk) = (document.project(), document.disk());
    let assembler = Assembler::new(&project.field().environment, disk);
    let (mut sources, mut next) = (vec![source], 0);
    while let Some(importer) = sources.get(next).cloned() {
        next += 1;
        for pair in tokens(&importer.text, None).windows(2) {
            let library = match pair[1].text.trim_matches('"') {
                _ if !pair[0].is("import") || pair[1].kind != TokenKind::Text => None,
                STANDARD_LIBRARY => project.commands(disk).ok().map(|commands| {
                    Arc::new(Source { path: STANDARD_LIBRARY.into(), text: standard_library(commands.game()).into() })
                }),
                name => assembler.find_text(name, importer.path).ok().or_else(|| {
                    assembler.find_text(name, project.tested_folder(document.source.path)?.join("script")).ok()
                }),
            };
            sources.extend(library.filter(|new| sources.iter().all(|known| known.path != new.path)));
        }
    }
    sources
}

/// What `name` means at `offset`, with the file that defines it: the nearest local above, else any other item.
pub(super) fn look_up(document: &Document<'_>, name: Symbol, offset: usize) -> Option<(Item, Arc<Source>)> {
    let sources = document.is_rotom().then(|| with_imports(document.source.clone(), document))?;
    let own = items_of(&document.source);
    let above = own.into_iter().take_while(|item| item.span.range().start <= offset).collect::<Vec<_>>();
    let mut in_block =
        above.into_iter().rev().take_while(|item| !matches!(item.kind, ItemKind::Proc | ItemKind::Script));
    let local = in_block.find(|item| item.name == name).map(|item| (item, document.source.clone()));
    local.or_else(|| {
        sources.into_iter().find_map(|source| {
            let is_it = |item: &Item| item.name == name && item.kind != ItemKind::Variable;
            Some((items_of(&source).into_iter().find(is_it)?, source))
        })
    })
}

/// The names of a proc's parameters.
pub(super) fn parameters(proc: &Item, source: &Source) -> Vec<Symbol> {
    let header = source.span_of(first_line(proc, source));
    let items =
        items_of(source).into_iter().filter(|item| item.kind == ItemKind::Variable && header.contains(item.span));
    items.map(|item| item.name).collect()
}

pub(super) fn first_line<'s>(item: &Item, source: &'s Source) -> &'s str {
    source.slice(item.extent).lines().next().unwrap_or_default()
}

/// Whether a word at `place` can mean what a library defines at `defined`.
pub(super) fn reach(document: &Document<'_>, defined: Span) -> impl Fn(Span) -> bool {
    let items = document.disk().text(defined.file).map(|source| items_of(&source)).unwrap_or_default();
    let is_in_proc =
        |item: &&Item| item.kind == ItemKind::Proc && item.span != defined && item.extent.contains(defined);
    let proc = items.iter().find(is_in_proc).map(|proc| proc.extent);
    let imports = move |file: FilePath| {
        let sources = document.disk().text(file).map(|source| with_imports(source, document));
        sources.is_ok_and(|sources| sources.iter().any(|source| source.path == defined.file))
    };
    move |place| proc.map_or_else(|| place.file.extension() == "rotom" && imports(place.file), |it| it.contains(place))
}
