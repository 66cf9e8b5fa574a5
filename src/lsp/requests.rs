//! The requests about one file, each handed to the editor's logic and its answer put in the protocol's terms.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::capabilities::{CONVERT_COMMAND, Client, token_type};
use super::positions::{Position, PositionRange};
use super::server::{Failure, Reply};
use super::session::Session;
use super::translate::Translator;
use crate::base::diagnostic::counted;
use crate::base::source::Span;
use crate::jobs::editor::{self, Completion, CompletionKind, Document, Item, ItemKind};
use crate::jobs::fmt::format_text;

/// Of the places that a notice lists.
const MOST_LISTED: usize = 12;

pub(super) struct Question<'a> {
    pub parameters: &'a Value,
    pub client: Client,
    pub session: &'a Session,
    pub document: &'a Document<'a>,
    pub translator: Translator<'a>,
}

type Answer = Result<Reply, Failure>;

pub(super) fn handler(method: &str) -> Option<fn(&Question<'_>) -> Answer> {
    Some(match method.strip_prefix("textDocument/")? {
        "completion" => completion,
        "signatureHelp" => signature_help,
        "hover" => hover,
        "definition" => definition,
        "references" => references,
        "prepareRename" => prepare_rename,
        "rename" => rename,
        "inlayHint" => inlay_hints,
        "documentSymbol" => symbols,
        "foldingRange" => folding_ranges,
        "semanticTokens/full" => semantic_tokens,
        "formatting" => formatting,
        "codeAction" => code_actions,
        _ => return None,
    })
}

pub(super) fn parameter<T: DeserializeOwned>(parameters: &Value, pointer: &str) -> Result<T, Failure> {
    let value = parameters.pointer(pointer).unwrap_or(&Value::Null);
    T::deserialize(value).map_err(|error| Failure::BadParameters(format!("{pointer}: {error}")))
}

impl Question<'_> {
    fn offset(&self) -> Result<usize, Failure> {
        let source = &self.document.source;
        let offset = self.translator.positions(source.path).offset(parameter(self.parameters, "/position")?);
        Ok(source.text.floor_char_boundary(offset))
    }

    fn selection(&self) -> Result<Span, Failure> {
        Ok(self.translator.span(self.document.source.path, parameter(self.parameters, "/range")?))
    }

    fn locations(&self, spans: Vec<Span>) -> Answer {
        Ok(Value::from_iter(spans.into_iter().map(|span| self.translator.location(span))).into())
    }
}

fn completion(question: &Question<'_>) -> Answer {
    let offset = question.offset()?;
    let mut found = editor::complete(question.document, offset);
    // A space is typed far more often than a name is wanted after it.
    let trigger = question.parameters.pointer("/context/triggerCharacter").and_then(Value::as_str);
    if matches!(trigger, Some(" " | "(")) && !found.is_expected {
        found.items.clear();
    }
    let range = question.translator.range(found.word);
    let item = |(order, Completion { name, kind, detail, body }): (usize, Completion)| {
        let kind = match kind {
            CompletionKind::Command => 3,
            CompletionKind::Variable => 6,
            CompletionKind::Keyword => 14,
            CompletionKind::Snippet => 15,
            CompletionKind::Label => 18,
            CompletionKind::Constant => 21,
            CompletionKind::ControlCode => 24,
        };
        json!({
            "label": name,
            "kind": kind,
            "detail": detail,
            "sortText": format!("{order:04}"),
            "insertTextFormat": if body.is_some() { 2 } else { 1 },
            "textEdit": {"range": range, "newText": body.as_ref().unwrap_or(&name)},
        })
    };
    let items = found.items.into_iter().filter(|item| item.body.is_none() || question.client.has_snippets);
    let mut list = json!({"isIncomplete": true});
    list["items"] = items.enumerate().map(item).collect();
    Ok(list.into())
}

fn signature_help(question: &Question<'_>) -> Answer {
    let help = editor::signature(question.document, question.offset()?).map(|signature| {
        // These offsets are in UTF-16 whatever the columns count.
        let offset = |byte: usize| signature.label[..byte].encode_utf16().count();
        let parameters = (signature.parameters.iter())
            .map(|(place, takes)| json!({"label": [offset(place.start), offset(place.end)], "documentation": takes}));
        let only = json!({"label": signature.label, "parameters": Vec::from_iter(parameters)});
        json!({"signatures": [only], "activeSignature": 0, "activeParameter": signature.active})
    });
    Ok(json!(help).into())
}

fn hover(question: &Question<'_>) -> Answer {
    let found = editor::hover(question.document, question.offset()?, question.client.draws_pictures);
    let hover = found.map(|(span, words)| {
        json!({"contents": {"kind": "markdown", "value": words}, "range": question.translator.range(span)})
    });
    Ok(json!(hover).into())
}

fn definition(question: &Question<'_>) -> Answer {
    question.locations(editor::definitions(question.document, question.offset()?))
}

fn references(question: &Question<'_>) -> Answer {
    let with_definition = parameter(question.parameters, "/context/includeDeclaration").unwrap_or(false);
    question.locations(editor::references(question.document, question.offset()?, with_definition))
}

fn prepare_rename(question: &Question<'_>) -> Answer {
    let span = editor::renamable(question.document, question.offset()?).map_err(Failure::Refused)?;
    Ok(json!(question.translator.range(span)).into())
}

fn rename(question: &Question<'_>) -> Answer {
    let Question { session, document, translator, .. } = question;
    let new: String = parameter(question.parameters, "/newName")?;
    let renaming = editor::rename(&session.workspace, document, question.offset()?, &new).map_err(Failure::Refused)?;
    let edits = renaming.places.iter().map(|place| (place.file, translator.range(*place), new.as_str()));
    let listed = renaming.untried.iter().take(MOST_LISTED);
    let listed = listed.map(|place| format!("{}:{}", place.file, translator.range(*place).start.line + 1));
    let notice = (!renaming.untried.is_empty()).then(|| {
        let (count, places) = (counted(renaming.untried.len(), "use"), Vec::from_iter(listed).join(", "));
        let more = if renaming.untried.len() > MOST_LISTED { ", and more" } else { "" };
        format!("This also changes {count} in C or in other files that no script reads: {places}{more}.")
    });
    Ok(Reply { result: translator.workspace_edit(edits), notice })
}

fn inlay_hints(question: &Question<'_>) -> Answer {
    let hints = editor::message_hints(question.document, question.selection()?).into_iter().map(
        |(span, text)| json!({"position": question.translator.range(span).end, "label": text, "paddingLeft": true}),
    );
    Ok(Value::from_iter(hints).into())
}

pub(super) fn symbol_kind(kind: ItemKind) -> u8 {
    match kind {
        ItemKind::Script => 12,
        ItemKind::Label => 20,
        ItemKind::Action => 24,
        ItemKind::Proc => 6,
        ItemKind::Constant => 14,
        ItemKind::Variable => 13,
    }
}

fn symbols(question: &Question<'_>) -> Answer {
    let symbol = |Item { name, kind, span, extent, slots }| {
        json!({
            "name": name,
            "detail": Vec::from_iter(slots.iter().map(|slot| format!("#{}", slot.0))).join(" "),
            "kind": symbol_kind(kind),
            "range": question.translator.range(extent),
            "selectionRange": question.translator.range(span),
        })
    };
    Ok(Value::from_iter(editor::outline(question.document).into_iter().map(symbol)).into())
}

fn folding_ranges(question: &Question<'_>) -> Answer {
    let ranges = editor::folds(question.document).into_iter().map(|span| question.translator.range(span));
    Ok(Value::from_iter(ranges.map(|it| json!({"startLine": it.start.line, "endLine": it.end.line}))).into())
}

fn semantic_tokens(question: &Question<'_>) -> Answer {
    let (mut data, mut last) = (Vec::new(), Position::default());
    for (span, highlight) in editor::highlights(question.document) {
        let PositionRange { start, end } = question.translator.range(span);
        if start.line == end.line {
            let column = start.character - if start.line == last.line { last.character } else { 0 };
            data.extend([start.line - last.line, column, end.character - start.character, token_type(highlight), 0]);
            last = start;
        }
    }
    Ok(json!({"data": data}).into())
}

/// A file with syntax errors gets no edit.
fn formatting(question: &Question<'_>) -> Answer {
    let source = &question.document.source;
    let file = question.session.files.get(&source.path).filter(|_| question.document.is_rotom());
    let changed = file.and_then(|file| format_text(source.path, &file.text).ok().filter(|new| *new != file.text));
    let end = question.translator.range(source.span(0..source.text.len())).end;
    let edit = |new| json!({"range": PositionRange { start: Position::default(), end }, "newText": new});
    Ok(Value::from_iter(changed.map(edit)).into())
}

fn code_actions(question: &Question<'_>) -> Answer {
    let Question { session, document, translator, .. } = question;
    let fixes = editor::fixes(document, question.selection()?, session.reports.as_deref().unwrap_or_default());
    let actions = fixes.iter().map(|(fix, report)| {
        let edits = fix.edits.iter().map(|it| (it.place.file, translator.text_range(it.place), it.text.as_str()));
        json!({
            "title": fix.title,
            "kind": if report.is_some() { "quickfix" } else { "refactor.rewrite" },
            "diagnostics": Vec::from_iter(report.map(|report| translator.diagnostic(report))),
            "edit": translator.workspace_edit(edits),
        })
    });
    // On every line it would keep an editor's light bulb on for good.
    let is_asked_for = question.parameters.pointer("/context/triggerKind").is_none_or(|kind| kind == 1);
    let convert = (is_asked_for && editor::can_convert(document)).then(|| {
        let (title, uri) = ("Convert this file to Rotom", translator.uri(document.source.path));
        let command = json!({"title": title, "command": CONVERT_COMMAND, "arguments": [uri]});
        json!({"title": title, "kind": "refactor.rewrite", "command": command})
    });
    Ok(Value::from_iter(actions.chain(convert)).into())
}
