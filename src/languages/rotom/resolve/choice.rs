//! `match` and its cases.

use rustc_hash::FxHashMap;

use super::arithmetic::{self, Computed};
use super::condition::{self, Side, Term};
use super::evaluate::{evaluate, number_in};
use super::scope::Scope;
use super::{Resolver, call, labels, slips};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;
use crate::languages::commands::{Context, Kind, Role};
use crate::languages::rotom::instruction::{Constant, Instruction, Variable};
use crate::languages::rotom::reporter::Checked;
use crate::languages::rotom::syntax::{self, Expr, ExprKind, StatementKind};
use crate::languages::rotom::typed::{Case, CaseBody, Comparand, Comparison, Match};

/// What other languages write for the `else:` of a `match`. Here each is just a label.
const DEFAULT_HABITS: [&str; 3] = ["default", "otherwise", "_"];

pub(super) fn resolve(resolver: &mut Resolver, choice: &syntax::Match) -> Match {
    let (mut setup, mut cases, header) = (Vec::new(), Vec::new(), resolver.scope.reporter.here);
    let subject = subject(resolver, &choice.subject, &mut setup);
    // Where each constant was last seen. None stands for any variable.
    let mut seen = FxHashMap::default();
    for (index, case) in choice.cases.iter().enumerate() {
        let (mut values, mut ranges, mut overlaps) = (Vec::new(), Vec::new(), false);
        for expr in &case.values {
            resolver.scope.reporter.here = resolver.scope.reporter.span(expr.at);
            if let ExprKind::Range { first, end, is_inclusive } = &expr.kind {
                let Ok(range) = range(resolver, subject, expr, [first, end], *is_inclusive) else { continue };
                // As with a variable, any other case may match too.
                seen.insert(None, range[0].span);
                ranges.push(range);
                overlaps = true;
                continue;
            }
            let Ok(value) = value(resolver, subject, expr) else { continue };
            overlaps |= can_match_with_earlier(resolver.scope, value, &mut seen);
            values.push(value);
        }
        if let Some(next) = choice.cases.get(index + 1) {
            warn_if_empty(resolver.scope, case, next);
        }
        warn_of_default_label(resolver.scope, case);
        let body = lone_jump_or_call(resolver, case, choice.otherwise.is_none(), &ranges);
        cases.push(Case {
            values,
            ranges,
            overlaps,
            body: body.unwrap_or_else(|| CaseBody::Statements(resolver.block(&case.body))),
        });
    }
    resolver.scope.reporter.here = header;
    Match { setup, cases, otherwise: choice.otherwise.as_ref().map(|body| resolver.block(body)) }
}

fn subject<'e>(resolver: &mut Resolver, expr: &'e Expr, setup: &mut Vec<Instruction>) -> Checked<Side<'e>> {
    let subject = condition::side(resolver, expr, setup)?;
    let help = match subject.term {
        // A parameter may be a constant in one call and a variable in the next, and so may a factor of 0.
        Term::Value(constant)
            if resolver.scope.bindings.are_named_in(expr) || arithmetic::names_what_runs(resolver, expr) =>
        {
            let value = arithmetic::as_number(resolver, Computed::Known(constant), expr)?;
            return Ok(Side { term: Term::Variable(Variable::Local(arithmetic::temporary(resolver, value)?)), expr });
        }
        Term::Flag(_) | Term::TestedFlag => "test a flag with 'if'".to_owned(),
        Term::Value(_) => format!("variables are {}", resolver.scope.commands.variables()),
        Term::Variable(_) | Term::Result(_) => return Ok(subject),
    };
    let error = Diagnostic::new(Code::InvalidCondition, "A 'match' needs a variable or a command with a result");
    resolver.scope.reporter.fail(error.help(help), expr.at)
}

/// The comparisons with the first value of a range and with the last.
fn range(
    resolver: &mut Resolver,
    subject: Checked<Side>,
    whole: &Expr,
    bounds: [&Expr; 2],
    is_inclusive: bool,
) -> Checked<[Comparison; 2]> {
    let scope = &mut *resolver.scope;
    let first = number_in(scope, bounds[0], 0, 0xFFFF, "a case")?;
    let last = number_in(scope, bounds[1], 0, 0x10000 - i64::from(is_inclusive), "a case")? - i64::from(!is_inclusive);
    if first > last {
        let error = Diagnostic::new(Code::InvalidCondition, "This range holds no value");
        return scope.reporter.fail(error.help("write the smaller value first; '..=' includes the last"), whole.at);
    }
    let mut compare =
        |value| condition::compare(scope, subject?, Side { term: Term::Value(Constant::number(value)), expr: whole });
    Ok([compare(first)?, compare(last)?])
}

fn value(resolver: &mut Resolver, subject: Checked<Side>, expr: &Expr) -> Checked<Comparison> {
    let value = match expr.kind {
        // No command can run here, so a call is a function-like define.
        ExprKind::Call(_) => Side { term: Term::Value(evaluate(resolver.scope, expr)?), expr },
        _ => condition::side(resolver, expr, &mut Vec::new())?,
    };
    if let Term::Value(constant) = value.term {
        slips::several_values_in_case(resolver.scope, expr, constant.value);
    }
    if !matches!(expr.kind, ExprKind::Binary(..)) {
        condition::check_value(resolver.scope, subject?, value, None);
    }
    condition::compare(resolver.scope, subject?, value)
}

fn can_match_with_earlier(scope: &mut Scope, value: Comparison, seen: &mut FxHashMap<Option<u16>, Span>) -> bool {
    let Comparand::Value(number) = value.other else {
        seen.insert(None, value.span);
        return true;
    };
    let Some(earlier) = seen.insert(Some(number as u16), value.span) else { return seen.contains_key(&None) };
    let warning = Diagnostic::new(Code::RepeatedCase, format!("An earlier case already matches {number}"))
        .also(earlier, "this one wins")
        .help("remove or change one of them");
    scope.reporter.report(warning.at(value.span));
    true
}

/// In C, an empty case shares the code of the next. A comment in the case says that it is meant to be empty.
fn warn_if_empty(scope: &mut Scope, case: &syntax::Case, next: &syntax::Case) {
    let is_empty = case.body.iter().all(|statement| match &statement.kind {
        StatementKind::Comment { text, .. } => text.to_lowercase().contains("fall"),
        other => matches!(other, StatementKind::Blank),
    });
    let spans = case.values.last().and_then(|last| last.at.0).zip(next.values.first().and_then(|first| first.at.0));
    // Another format keeps no comments.
    let Some((last, first)) = spans.filter(|_| is_empty && scope.syntax.is_some()) else { return };
    let warning = Diagnostic::new(Code::EmptyCase, "This case does nothing: it does not run on into the next")
        .help("list both values in one case, or say in a comment under it that it is meant to be empty")
        .fix("Join it with the next case", Span { start: last.end, end: first.start, ..last }, ", ");
    scope.reporter.report(warning.at(last));
}

fn warn_of_default_label(scope: &mut Scope, case: &syntax::Case) {
    for statement in &case.body {
        if let StatementKind::Label(name) = statement.kind
            && let Some(span) = name.at.0.filter(|_| DEFAULT_HABITS.contains(&name.symbol.folded().as_str()))
        {
            let message = format!("'{}:' is only a label, and its code belongs to the case above", name.symbol);
            let warning = Diagnostic::new(Code::DefaultLabel, message).help("write 'else:', as the last case");
            scope.reporter.report(warning.at(span).fix("Write 'else'", span, "else"));
        }
    }
}

/// The jump or call that is all there is to a case with one value. A `CallIf` would run on into an `else`.
fn lone_jump_or_call(
    resolver: &mut Resolver,
    case: &syntax::Case,
    may_call: bool,
    ranges: &[[Comparison; 2]],
) -> Option<CaseBody> {
    let mut statements = case.body.iter().filter(|statement| !statement.kind.is_trivia());
    let (statement, None) = (statements.next()?, statements.next()) else { return None };
    let (StatementKind::Command(call), [_]) = (&statement.kind, &case.values[..]) else { return None };
    let ([target], [], false) = (&call.arguments[..], ranges, resolver.procs.contains(call.name.symbol)) else {
        return None;
    };
    let (target, scope) = (target.as_name()?, &mut *resolver.scope);
    let body = match call::find_callee(scope, call.name.symbol, Context::Code)?.role? {
        Role::Jump => CaseBody::Jump,
        Role::Call if may_call => CaseBody::Call,
        _ => return None,
    };
    scope.reporter.here = scope.reporter.span(statement.at);
    scope.note_command(call.name);
    Some(labels::target(scope, target, Kind::Code).map_or(CaseBody::Statements(Vec::new()), body))
}
