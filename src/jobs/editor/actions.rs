//! The changes that an editor offers at a place.

use super::Document;
use super::document::FileKind;
use super::tokens::{Token, TokenKind};
use crate::base::diagnostic::{Edit, Fix, Level, Report, TextRange};
use crate::base::source::Span;

/// Each with the report that it answers, if any. `reports` are those of the project as it is now.
pub(crate) fn fixes<'r>(
    document: &Document<'_>,
    selection: Span,
    reports: &'r [Report],
) -> Vec<(Fix<TextRange>, Option<&'r Report>)> {
    let (selected, tokens) = (TextRange::new(selection, &document.source), document.tokens());
    let mut fixes = Vec::new();
    for report in reports {
        let Some(place) = report.excerpt.as_ref().map(|at| at.range) else { continue };
        if place.file == selected.file && place.start.line <= selected.end.line && selected.start.line <= place.end.line
        {
            let offered = report.fixes.iter().cloned().chain(allow(report, place, document, &tokens));
            fixes.extend(offered.map(|fix| (fix, Some(report))));
        }
    }
    let is_offered = fixes.iter().flat_map(|(fix, _)| &fix.edits).any(|edit| edit.text.starts_with("format("));
    fixes.extend(wrap(document, selection, &tokens).filter(|_| !is_offered).map(|fix| (fix, None)));
    fixes
}

/// The comment goes at the end of the line, or of the string that runs on from it.
fn allow(report: &Report, place: TextRange, document: &Document<'_>, tokens: &[Token<'_>]) -> Option<Fix<TextRange>> {
    let (code, source) = (report.code, &document.source);
    let says_how = report.help.as_ref().is_some_and(|help| help.contains("allow("));
    if !document.is_code() || !code.can_be_allowed() || code.level() == Level::Error && !says_how {
        return None;
    }
    let line_start: usize = source.text.split_inclusive('\n').take(place.start.line - 1).map(str::len).sum();
    let line_end = tokens.iter().find(|token| token.kind == TokenKind::Newline && token.start >= line_start);
    let end = line_end.map_or(source.text.len(), |token| token.start);
    let edit = Edit { place: TextRange::new(source.span(end..end), source), text: format!(" // allow({code})") };
    Some(Fix { title: format!("Allow '{code}' here"), edits: vec![edit] })
}

fn wrap(document: &Document<'_>, selection: Span, tokens: &[Token<'_>]) -> Option<Fix<TextRange>> {
    let source = &document.source;
    let at = tokens.iter().position(|it| it.kind == TokenKind::Text && source.span(it.range()).contains(selection))?;
    let line = tokens[..at].rsplit(|token| token.kind == TokenKind::Newline).next()?;
    let is_path = line.first().is_some_and(|first| first.is("#") || first.is("import"));
    let is_wrapped = tokens[..at].iter().rfind(|token| token.kind == TokenKind::Word).is_some_and(|it| it.is("format"));
    let insert = |at: usize, text: &str| Edit { place: TextRange::new(source.span(at..at), source), text: text.into() };
    let edits = vec![insert(tokens[at].start, "format("), insert(tokens[at].end(), ")")];
    (document.is_rotom() && !is_path && !is_wrapped).then(|| Fix { title: "Wrap in format()".into(), edits })
}

pub(crate) fn can_convert(document: &Document<'_>) -> bool {
    document.kind == FileKind::Assembly && document.script().is_some_and(|script| script.family.is_field())
}
