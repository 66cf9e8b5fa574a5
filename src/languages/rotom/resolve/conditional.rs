//! Conditional compilation: which branch of an `#if` is taken.

use super::evaluate::evaluate;
use super::scope::{Directive, Scope};
use crate::base::source::{FilePath, Span, Symbol};
use crate::languages::rotom::syntax::{ConditionalBranch, Expr, ExprKind, Radix, Statement, UnaryOp};

/// How the condition of an `#if` or an `#elif` came out.
#[derive(Clone, Debug)]
pub(crate) struct Decision {
    /// Without a `!` in front, so that `#ifdef X` and `#ifndef X` are one decision.
    pub condition: Expr,
    pub holds: bool,
    /// The directive, and whether its branch was taken.
    pub span: Span,
    pub is_taken: bool,
    pub names: Names,
}

/// Where the names in a condition come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Names {
    /// The script or its libraries.
    Own,
    /// Headers and `-D` options, so another build may decide otherwise.
    Outer,
    Both,
}

impl Decision {
    /// For `defined(NAME)`, the name.
    pub fn switch(&self) -> Option<Symbol> {
        tested_name(&self.condition)
    }
}

pub(super) fn taken<'t>(scope: &mut Scope, branches: &'t [ConditionalBranch]) -> &'t [Statement] {
    scope.has_skipped_code = true;
    let outer = scope.reporter.here;
    let taken = branches.iter().find(|branch| {
        scope.reporter.here = branch.at.0.unwrap_or(outer);
        branch.condition.as_ref().is_none_or(|condition| decide(scope, condition))
    });
    scope.reporter.here = outer;
    taken.map_or(&[], |branch| &branch.body)
}

fn decide(scope: &mut Scope, mut condition: &Expr) -> bool {
    let mut is_negated = false;
    while let ExprKind::Unary(UnaryOp::Not, inner) = &condition.kind {
        (condition, is_negated) = (inner, !is_negated);
    }
    let names = names_in(scope, condition);
    let assumed = scope.assumed.iter().find(|assumed| assumed.condition == *condition && names == Names::Outer);
    let holds = match assumed.map(|assumed| assumed.holds) {
        Some(holds) => {
            // The branch may use the name, which `-D NAME` would make 1.
            if let Some(name) = tested_name(condition).filter(|name| holds && !is_defined(scope, *name)) {
                scope.run(Directive::Define { name, rest: " 1".into(), span: Span::new(FilePath::root(), 0..0) });
            }
            holds
        }
        None => {
            let condition = as_c_sees_it(scope, condition);
            evaluate(scope, &condition).is_ok_and(|constant| constant.value != 0)
        }
    };
    let (span, is_taken) = (scope.reporter.here, holds != is_negated);
    scope.decisions.push(Decision { condition: condition.clone(), holds, span, is_taken, names });
    is_taken
}

fn names_in(scope: &Scope, condition: &Expr) -> Names {
    let is_own = |name: Symbol| {
        scope.is_beyond_headers(name) || scope.assembler.place_of(name).is_some_and(|it| it.file.extension() == "rotom")
    };
    let has = |own: bool| condition.any(&|part| part.as_name().is_some_and(|name| is_own(name.symbol) == own));
    match (has(true), has(false)) {
        (true, true) => Names::Both,
        (false, true) => Names::Outer,
        (_, false) => Names::Own,
    }
}

fn tested_name(expr: &Expr) -> Option<Symbol> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    match &call.arguments[..] {
        [name] if call.name.symbol == "defined" => name.as_name().map(|name| name.symbol),
        _ => None,
    }
}

fn is_defined(scope: &mut Scope, name: Symbol) -> bool {
    scope.is_beyond_headers(name)
        || scope.assembler.place_of(name).is_some()
        || scope.find(name, scope.reporter.here).is_some()
}

/// With each `defined(NAME)` decided, and 0 for each name that means nothing.
fn as_c_sees_it(scope: &mut Scope, expr: &Expr) -> Expr {
    match &expr.kind {
        ExprKind::Name(name) if !is_defined(scope, *name) => Expr::number(0, Radix::Decimal),
        _ if let Some(name) = tested_name(expr) => ExprKind::Bool(is_defined(scope, name)).into(),
        ExprKind::Unary(operator, operand) => Expr::unary(*operator, as_c_sees_it(scope, operand)),
        ExprKind::Binary(operator, left, right) => {
            Expr::binary(*operator, as_c_sees_it(scope, left), as_c_sees_it(scope, right))
        }
        _ => expr.clone(),
    }
}
