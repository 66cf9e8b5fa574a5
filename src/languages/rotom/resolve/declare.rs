//! `alias` and `#define`.

use super::evaluate::evaluate;
use super::scope::{Alias, Directive, Scope, is_named_as_flag};
use super::slips;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr;
use crate::base::source::Symbol;
use crate::formats::headers::relex;
use crate::languages::commands::ValueKind;
use crate::languages::rotom::instruction::{Constant, ConstantKind};
use crate::languages::rotom::syntax::{Expr, ExprKind, Name, Radix, parse_expression};

pub(super) fn alias(scope: &mut Scope, name: Name, value: &Expr) {
    let alias = alias_for(scope, name, value);
    if let Some(old) = scope.set_alias(name.symbol, Some(alias)) {
        let warning = Diagnostic::new(Code::ShadowedAlias, format!("Alias '{}' is defined again", name.symbol))
            .also(old.span, "it had this meaning until here")
            .help("rename one of them, or add '// allow(shadowed-alias)' if you mean it");
        scope.reporter.report_at(warning, name.at);
    }
    scope.note_constant(name);
}

fn alias_for(scope: &mut Scope, name: Name, value: &Expr) -> Alias {
    let constant = evaluate(scope, value).map(|constant| {
        let is_hex_variable = matches!(value.kind, ExprKind::Number(_, Radix::Hex(_)))
            && scope.commands.variables().get(constant.value).is_some();
        let kind = match constant.kind {
            _ if is_named_as_flag(name.symbol) => ConstantKind::Flag,
            ConstantKind::Number if is_hex_variable => ConstantKind::Named(ValueKind::Variable),
            ConstantKind::Number => scope.kind_by_name(name.symbol, constant.value),
            kind => kind,
        };
        Constant { kind, ..constant }
    });
    slips::test_in_constant(scope, value);
    let original =
        value.as_name().and_then(|it| scope.alias(it.symbol).map_or(Some(it.symbol), |alias| alias.original));
    Alias { constant, span: scope.reporter.span(name.at), is_used: false, original, pasted: None }
}

pub(super) fn define(scope: &mut Scope, name: Name, parameters: Option<&[Symbol]>, body: &str) {
    let span = scope.reporter.span(name.at);
    scope.reporter.here = span;
    let is_beyond_headers = |part: &Expr| match part.kind {
        ExprKind::Name(name) => scope.is_beyond_headers(name),
        ExprKind::Bool(_) | ExprKind::Text(_) | ExprKind::External { .. } => true,
        _ => false,
    };
    match (parameters, parse_expression(body)) {
        // The preprocessor knows neither aliases nor built-in names, so a body that uses one makes an alias.
        (None, Some(value)) if value.any(&is_beyond_headers) => {
            let pasted = Some(with_values_of_aliases(scope, body, &[]));
            scope.set_alias(name.symbol, None);
            let alias = Alias { is_used: true, pasted, ..alias_for(scope, name, &value) };
            scope.set_alias(name.symbol, Some(alias));
        }
        (_, value) => {
            value.inspect(|value| slips::test_in_constant(scope, value));
            let body = with_values_of_aliases(scope, body, parameters.unwrap_or_default());
            let list = |names: &[Symbol]| names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(",");
            let rest = parameters.map_or_else(|| format!(" {body}"), |names| format!("({}) {body}", list(names)));
            scope.set_alias(name.symbol, None);
            scope.run(Directive::Define { name: name.symbol, rest, span });
        }
    }
    scope.note_constant(name);
    note_names_in_body(scope, name, parameters.unwrap_or_default());
}

/// The body of a `#define`, with a number in place of each name that the preprocessor does not know.
fn with_values_of_aliases(scope: &mut Scope, body: &str, parameters: &[Symbol]) -> String {
    let (here, mut is_changed) = (scope.reporter.here, false);
    let tokens = relex(body, here);
    let is_pasted = |at: usize| tokens.get(at).is_some_and(|token| token.spelling().starts_with('#'));
    let mut words = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let is_free = token.kind == expr::Kind::Name && !parameters.contains(&token.text);
        let value = match token.text.as_str() {
            _ if !is_free || is_pasted(at + 1) || is_pasted(at.wrapping_sub(1)) => None,
            word @ ("true" | "false") if scope.assembler.place_of(token.text).is_none() => {
                Some((word == "true").into())
            }
            _ if scope.is_beyond_headers(token.text) => {
                scope.constant(token.text, here).map(|constant| constant.map_or(0, |constant| constant.value))
            }
            _ => None,
        };
        is_changed |= value.is_some();
        words.push(value.map_or_else(|| token.spelling().into_owned(), |value| format!("({value})")));
    }
    if is_changed { words.join(" ") } else { body.to_owned() }
}

/// The body is text with no positions, so its names are found in the line itself.
fn note_names_in_body(scope: &mut Scope, name: Name, parameters: &[Symbol]) {
    let Some((tree, span)) = scope.syntax.zip(name.at.0) else { return };
    let Some(line) = tree.node_before(span).map(|directive| directive.span()) else { return };
    let body = &tree.source.text[span.range().end..line.range().end.max(span.range().end)];
    for word in body.split(|letter: char| !letter.is_alphanumeric() && letter != '_') {
        if word.starts_with(|first: char| !first.is_numeric()) && !parameters.iter().any(|name| *name == word) {
            scope.note_constant(Name { symbol: Symbol::new(word), at: tree.source.span_of(word).into() });
        }
    }
}
