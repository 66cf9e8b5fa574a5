//! What a file defines, which parts of it fold, and finding a definition anywhere by its name.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Document;
use super::completion::matches;
use super::tokens::{Token, TokenKind};
use crate::analysis::decode::Table;
use crate::base::game::Slot;
use crate::base::source::{Source, Span, Symbol};
use crate::formats::bytecode::{NameKind, NameUse};
use crate::languages::rotom::syntax::{Node, NodeKind, parse_lossless};
use crate::workspace::model::Compilation;

const MOST_FOUND: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ItemKind {
    /// A label that the game can start.
    Script,
    Label,
    Action,
    /// Or a macro.
    Proc,
    Constant,
    Variable,
}

pub(crate) struct Item {
    pub name: Symbol,
    pub kind: ItemKind,
    /// Of the name.
    pub span: Span,
    /// With the code that belongs to it.
    pub extent: Span,
    pub slots: Vec<Slot>,
}

impl Item {
    fn defined(name: &NameUse) -> Item {
        let kind = match name.definition {
            Some((NameKind::Label, _)) => ItemKind::Label,
            Some((NameKind::Macro, _)) => ItemKind::Proc,
            _ => ItemKind::Constant,
        };
        Item { name: name.name, kind, span: name.span, extent: name.span, slots: Vec::new() }
    }

    pub(super) fn definition(&self) -> (NameKind, Span) {
        let kind = match self.kind {
            ItemKind::Script | ItemKind::Label | ItemKind::Action => NameKind::Label,
            ItemKind::Proc => NameKind::Macro,
            ItemKind::Constant | ItemKind::Variable => NameKind::Constant,
        };
        (kind, self.span)
    }

    fn has_code(&self) -> bool {
        !matches!(self.kind, ItemKind::Constant | ItemKind::Variable)
    }
}

/// In the order of the file.
pub(crate) fn outline(document: &Document<'_>) -> Vec<Item> {
    match document.is_code() {
        true => items(document, &document.tokens()),
        false => document.names.definitions().map(Item::defined).collect(),
    }
}

/// Read from the words of each line, so that a file with errors has them too.
pub(super) fn written_items(source: &Source, tokens: &[Token<'_>], is_rotom: bool) -> Vec<Item> {
    let (mut items, mut open) = (Vec::<Item>::new(), None::<usize>);
    for line in tokens.split(|token| token.kind == TokenKind::Newline) {
        let line: Vec<_> = line.iter().copied().filter(|token| token.kind != TokenKind::Comment).collect();
        let (Some(first), Some(last)) = (line.first(), line.last()) else { continue };
        let extent = source.span(first.start..last.end());
        for (name, kind) in defined_on(&line, is_rotom) {
            let item =
                Item { name: Symbol::new(name.text), kind, span: source.span(name.range()), extent, slots: vec![] };
            // A label inside a proc does not end it.
            let is_inside = item.kind == ItemKind::Label && open.is_some_and(|open| items[open].kind == ItemKind::Proc);
            open = (item.has_code() && !is_inside).then_some(items.len()).or(open);
            items.push(item);
        }
        // An alignment belongs to what follows it.
        if let Some(open) = open.filter(|_| !first.is(".") && !first.is("#")) {
            items[open].extent.end = extent.end;
        }
        open = open.filter(|_| !first.is("endproc") && !first.is("endmovement") && !last.is("endm"));
    }
    items
}

/// With the slots that the compiled script gives them.
pub(super) fn items(document: &Document<'_>, tokens: &[Token<'_>]) -> Vec<Item> {
    let source = &document.source;
    let mut items = written_items(source, tokens, document.is_rotom());
    let program = document.script().filter(|script| script.family.is_field()).and_then(|it| it.program.as_deref());
    let table = program.and_then(|program| Table::read(&program.bytes).ok());
    let labels = program.map_or(&[][..], |program| &program.labels);
    for (slot, offset) in table.iter().flat_map(Table::slots) {
        let first = labels.partition_point(|label| label.offset < offset);
        for label in labels[first..].iter().take_while(|label| label.offset == offset) {
            if let Some(item) = items.iter_mut().find(|item| item.name == label.name && item.has_code()) {
                item.kind = if document.is_rotom() { item.kind } else { ItemKind::Script };
                item.slots.push(slot);
            }
        }
    }
    // In assembly, only its end shows that a label holds movements.
    for item in items.iter_mut().filter(|item| item.kind == ItemKind::Label) {
        let last_word = source.slice(item.extent).rsplit(char::is_whitespace).next().unwrap_or_default();
        item.kind = if last_word.eq_ignore_ascii_case("endmovement") { ItemKind::Action } else { item.kind };
    }
    items
}

fn defined_on<'t>(line: &[Token<'t>], is_rotom: bool) -> Vec<(Token<'t>, ItemKind)> {
    let word = |at: usize| line.get(at).copied().filter(|token| token.kind == TokenKind::Word);
    let is = |at: usize, text: &str| line.get(at).is_some_and(|token| token.is(text));
    let after = |marks: &'static [&str], kind| {
        let follows = move |at: &usize| marks.iter().any(|mark| is(at - 1, mark));
        (1..line.len()).filter(follows).filter_map(word).map(move |name| (name, kind))
    };
    let one = |at: usize, kind| Vec::from_iter(word(at).map(|name| (name, kind)));
    match line[0].text.to_ascii_lowercase().as_str() {
        "else" | "cancel" if is_rotom => Vec::new(),
        _ if is(1, ":") && !is(2, ":") => one(0, ItemKind::Label),
        "#" if is(1, "define") => one(2, ItemKind::Constant),
        "." if is(2, ":") => one(1, ItemKind::Label),
        "." if is(1, "set") || is(1, "equ") => one(2, ItemKind::Constant),
        "." if is(1, "macro") => one(2, ItemKind::Proc),
        _ if !is_rotom => Vec::new(),
        "script" => one(1, ItemKind::Script),
        "action" => one(1, ItemKind::Action),
        "proc" => one(1, ItemKind::Proc).into_iter().chain(after(&["(", ","], ItemKind::Variable)).collect(),
        "alias" => after(&["as"], ItemKind::Constant).collect(),
        "enum" => after(&["enum", ","], ItemKind::Constant).collect(),
        "const" | "text" if is(2, "=") => one(1, ItemKind::Constant),
        "var" | "for" if is(2, "=") || is(2, "in") => one(1, ItemKind::Variable),
        _ => Vec::new(),
    }
}

/// Each label with its code, and each of Rotom's structures.
pub(crate) fn folds(document: &Document<'_>) -> Vec<Span> {
    fn structures(node: Node<'_>, folds: &mut Vec<Span>) {
        let has_block = node.children().any(|child| child.kind() == NodeKind::Block);
        folds.extend((has_block || node.kind() == NodeKind::Menu).then(|| node.span()));
        node.children().for_each(|child| structures(child, folds));
    }
    let items = outline(document).into_iter().filter(|item| document.is_code() && item.has_code());
    let mut folds: Vec<_> = items.map(|item| item.extent).collect();
    if document.is_rotom() {
        structures(parse_lossless(&document.source).root(), &mut folds);
    }
    let mut starts = FxHashSet::default();
    folds.retain(|fold| document.source.slice(*fold).contains('\n') && starts.insert(fold.start));
    folds.sort_unstable();
    folds
}

/// The definitions of the whole project whose names have these letters, the closest first.
pub(crate) fn search(compilation: &Compilation<'_>, query: &str) -> Vec<Item> {
    let index = compilation.index();
    let defined = index.files().par_iter().flat_map_iter(|(_, names)| names.definitions());
    let mut found: Vec<_> = defined.filter(|name| matches(name.name.as_str(), query)).collect();
    let query = query.to_ascii_lowercase();
    found.sort_by_cached_key(|it| (!it.name.as_str().to_ascii_lowercase().contains(&query), it.name.as_str().len()));
    found.into_iter().take(MOST_FOUND).map(Item::defined).collect()
}
