//! `alias`, `#define`, `const`, `enum` and `text`.

use std::rc::Rc;

use super::bindings::{Binding, Bound};
use super::evaluate::evaluate;
use super::scope::{Alias, Directive, Scope, is_named_as_flag};
use super::{Resolver, call, labels, slips};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr;
use crate::base::source::Symbol;
use crate::formats::headers::relex;
use crate::languages::commands::{Context, ValueKind};
use crate::languages::rotom::instruction::{Constant, ConstantKind};
use crate::languages::rotom::messages::is_string;
use crate::languages::rotom::syntax::{Call, Expr, ExprKind, Name, Radix, parse_expression};
use crate::languages::rotom::typed::StatementKind;

/// Gives `name` a meaning until its block ends, or at the top of a file until that does.
pub(super) fn bind(resolver: &mut Resolver, name: Name, binding: Binding) {
    let scope = &mut *resolver.scope;
    let is_local = binding.constant().is_some_and(|constant| constant.local().is_some());
    if resolver.nesting > 0 || is_local {
        scope.bindings.add_to_block(name.symbol, binding);
    } else {
        let (bound, alias) = (scope.bindings.get(name.symbol), scope.alias(name.symbol));
        if let Some(first) = bound.map(|it| it.span).or(alias.map(|it| it.span)) {
            scope.reporter.report_at(labels::defined_twice(name.symbol, first), name.at);
        }
        scope.bindings.add_to_file(name.symbol, binding);
    }
    scope.note_constant(name);
}

pub(super) fn constant(resolver: &mut Resolver, name: Name, value: &Expr) {
    if is_string(value) {
        return text(resolver, name, value);
    }
    let Alias { constant, span, original, .. } = alias_for(resolver.scope, name, value);
    slips::number_is_variable(resolver.scope, value);
    // A sum of plain numbers is a number, even if a variable has that number.
    let is_sum = matches!(value.kind, ExprKind::Unary(..) | ExprKind::Binary(..))
        && slips::variable_in(resolver.scope, value).is_none();
    let constant = constant.map(|constant| match constant.kind {
        ConstantKind::Number if is_sum => Constant { kind: ConstantKind::Exact, ..constant },
        _ => constant,
    });
    let original = original.filter(|original| resolver.scope.bindings.get(*original).is_none());
    bind(resolver, name, Binding { original, ..Binding::new(Bound::Constant(constant), span) });
}

pub(super) fn text(resolver: &mut Resolver, name: Name, value: &Expr) {
    let reporter = &mut resolver.scope.reporter;
    let bound = if is_string(value) {
        Bound::Text(Rc::new(value.clone()))
    } else {
        let error = Diagnostic::new(Code::MisplacedString, "A 'text' needs a string");
        Bound::Constant(reporter.fail(error.help("write \"Text\" or format(\"Text\"), or use 'const'"), value.at))
    };
    let span = reporter.span(name.at);
    bind(resolver, name, Binding::new(bound, span));
}

/// Gives instructions only where the line is a call of a command that is called `enum`.
pub(super) fn enumeration(resolver: &mut Resolver, members: &[(Name, Option<Expr>)]) -> Option<StatementKind> {
    let scope = &mut *resolver.scope;
    if call::find_callee(scope, "enum".into(), Context::Code).is_some()
        && members.iter().all(|(name, value)| {
            let here = scope.reporter.here;
            value.is_none() && (scope.labels.contains(name.symbol) || scope.find(name.symbol, here).is_some())
        })
    {
        let arguments = members.iter().map(|(name, _)| Expr { at: name.at, ..Expr::name(name.symbol) }).collect();
        let call = Call { name: "enum".into(), arguments };
        return call::statement(resolver, &call, Context::Code).ok().map(StatementKind::Instructions);
    }
    let mut next = Ok(0);
    for (name, value) in members {
        let value = value.as_ref().map_or(next, |value| evaluate(resolver.scope, value).map(|it| it.value));
        next = value.map(|value: i64| value.saturating_add(1));
        let constant = value.map(|value| Constant { value, kind: ConstantKind::Exact });
        let span = resolver.scope.reporter.span(name.at);
        bind(resolver, *name, Binding::new(Bound::Constant(constant), span));
    }
    None
}

pub(super) fn alias(scope: &mut Scope, name: Name, value: &Expr) {
    if let Some(first) = scope.bindings.get(name.symbol) {
        scope.reporter.report_at(labels::defined_twice(name.symbol, first.span), name.at);
    }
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

/// The string that a `#define` names, with the place where it is written.
pub(super) fn defined_string(scope: &Scope, name: Name, body: &str) -> Option<Expr> {
    let mut value = parse_expression(body).filter(|value| matches!(value.kind, ExprKind::Text(_)))?;
    let written = scope.syntax.zip(name.at.0).and_then(|(tree, name)| {
        let start = name.range().end + tree.source.text[name.range().end..].find(body)?;
        Some(tree.source.span(start..start + body.len()))
    });
    value.at = written.map_or(name.at, Into::into);
    Some(value)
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
