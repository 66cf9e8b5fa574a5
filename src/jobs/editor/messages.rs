//! The text behind a message's name or a string.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Document;
use super::document::FileKind;
use super::tokens::TokenKind;
use crate::base::source::{FilePath, Span, Symbol};
use crate::formats::bytecode::NameUse;
use crate::formats::text::{Bank, Literal, Numbered, Text};

/// A hint is cut to this many characters.
const LONGEST_HINT: usize = 60;

/// A bank as it is written and as it is built.
struct Messages<'a> {
    written: Arc<Bank>,
    built: &'a Numbered,
}

impl<'a> Messages<'a> {
    /// `path` is the bank's source or its header.
    fn of(path: FilePath, document: &Document<'a>) -> Option<Messages<'a>> {
        let (project, disk) = (document.project(), document.disk());
        let source = project.banks.source_at(project.derived.origin_of(path, disk).unwrap_or(path))?;
        let mut banks = document.compilation.members.banks.iter().flatten();
        let built = banks.find(|bank| bank.entry.source.is_some_and(|it| it.path() == source.path()))?;
        Some(Messages { written: project.banks.parse(source, disk).ok()?, built: built.numbered.as_deref()? })
    }

    fn named(&self, id: Symbol) -> Option<&'a Text> {
        self.built.bank.messages.get(self.written.messages.iter().rposition(|message| id == message.id.as_str())?)
    }
}

/// The name that a message has in its bank, and the file that defines it.
fn origin(name: &NameUse) -> Option<(Symbol, FilePath)> {
    let (id, place) = name.stands_for.or(name.definition.map(|(_, place)| (name.name, place)))?;
    Some((id, place.file))
}

pub(super) fn named_message(document: &Document<'_>, name: &NameUse) -> Option<Text> {
    let (id, file) = origin(name)?;
    Messages::of(file, document)?.named(id).cloned()
}

/// The string of a script, or the text of a bank's entry, that the cursor is in.
pub(super) fn written_message(document: &Document<'_>, offset: usize) -> Option<(Span, Text)> {
    let cursor = document.source.span(offset..offset);
    if document.kind == FileKind::Bank {
        let Messages { written, built } = Messages::of(document.source.path, document)?;
        let mut messages = written.messages.iter().zip(&built.bank.messages);
        return messages.find(|(it, _)| it.text_span.contains(cursor)).map(|(it, text)| (it.text_span, text.clone()));
    }
    let tokens = document.tokens();
    let at = tokens.iter().position(|token| token.kind == TokenKind::Text && token.range().contains(&offset))?;
    let line = tokens[..at].rsplit(|token| token.kind == TokenKind::Newline).next()?;
    if !document.is_rotom() || line.first().is_some_and(|first| first.is("#") || first.is("import")) {
        return None;
    }
    let span = document.source.span(tokens[at].range());
    let built = || {
        let mut literals = document.script()?.job.literals();
        let (bank, _, id) = literals.find(|(_, place, _)| place.contains(span) || span.contains(*place))?;
        let bank = document.compilation.members.banks.get(usize::from(bank.0))?.as_ref()?;
        bank.numbered.as_ref()?.bank.messages.get(usize::from(id.0)).cloned()
    };
    // A script with errors has no built strings.
    let read = || {
        let (inside, text_box) = (tokens[at].text[1..].strip_suffix('"')?, document.compilation.text_box()?);
        let literal = Literal::read(inside, document.source.span_of(inside), text_box.charmap).ok()?;
        let is_wrapped = at.checked_sub(2).is_some_and(|before| tokens[before].is("format"));
        Some(if is_wrapped { literal.wrapped(&text_box).ok()?.text } else { literal.text })
    };
    Some((span, built().or_else(read)?))
}

/// Each named message within `range`, with the start of its text on one line.
pub(crate) fn message_hints(document: &Document<'_>, range: Span) -> Vec<(Span, String)> {
    let Ok(charmap) = document.project().banks.charmap(document.disk()) else { return Vec::new() };
    let mut banks = FxHashMap::default();
    let hint = |name: &NameUse| {
        let (id, file) = origin(name)?;
        let text = banks.entry(file).or_insert_with(|| Messages::of(file, document)).as_ref()?.named(id)?;
        let spelled = ["\\n", "\\r", "\\f"].iter().fold(text.spelled(&charmap), |text, mark| text.replace(mark, " "));
        let mut parts = spelled.split('{');
        let plain = parts.next().unwrap_or_default().to_owned();
        let spelled = parts.fold(plain, |text, part| text + "{…}" + part.split_once('}').map_or("", |(_, rest)| rest));
        let mut letters = spelled.trim().chars();
        let start: String = letters.by_ref().take(LONGEST_HINT).collect();
        Some((name.span, format!("“{start}{}”", if letters.next().is_some() { "…" } else { "" })))
    };
    document.own_names().filter(|name| document.is_code() && range.contains(name.span)).filter_map(hint).collect()
}
