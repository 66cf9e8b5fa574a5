//! Which branch of an `#if` is compiled.

use super::evaluate::evaluate;
use super::scope::Scope;
use crate::base::source::Symbol;
use crate::languages::rotom::syntax::{ConditionalBranch, Expr, ExprKind, Radix, Statement};

pub(super) fn taken<'t>(scope: &mut Scope, branches: &'t [ConditionalBranch]) -> &'t [Statement] {
    scope.has_skipped_code = true;
    let outer = scope.reporter.here;
    let taken = branches.iter().find(|branch| {
        scope.reporter.here = branch.at.0.unwrap_or(outer);
        branch.condition.as_ref().is_none_or(|condition| {
            let condition = as_c_sees_it(scope, condition);
            evaluate(scope, &condition).is_ok_and(|constant| constant.value != 0)
        })
    });
    scope.reporter.here = outer;
    taken.map_or(&[], |branch| &branch.body)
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
        ExprKind::Call(call) if call.name.symbol == "defined" => match &call.arguments[..] {
            [Expr { kind: ExprKind::Name(name), .. }] => ExprKind::Bool(is_defined(scope, *name)).into(),
            _ => expr.clone(),
        },
        ExprKind::Unary(operator, operand) => Expr::unary(*operator, as_c_sees_it(scope, operand)),
        ExprKind::Binary(operator, left, right) => {
            Expr::binary(*operator, as_c_sees_it(scope, left), as_c_sees_it(scope, right))
        }
        _ => expr.clone(),
    }
}
