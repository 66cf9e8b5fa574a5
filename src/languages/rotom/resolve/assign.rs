//! Statements that give a variable or a flag a value: `var`, `=`, `+=` and `for`.

use super::argument::ResolvedArgument;
use super::arithmetic::{self, Computed};
use super::bindings::{Binding, Bound};
use super::{Resolver, call, condition, declare};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::Condition;
use crate::languages::commands::Role;
use crate::languages::rotom::instruction::{Constant, ConstantKind, Variable};
use crate::languages::rotom::reporter::Checked;
use crate::languages::rotom::syntax::{self, BinaryOp, Expr, ExprKind, Name};
use crate::languages::rotom::typed::{
    Branch, Comparand, Comparison, ComparisonForm, For, Statement, StatementKind, Test,
};

pub(super) fn declare(resolver: &mut Resolver, name: Name, value: &Expr) -> Checked<()> {
    let value = arithmetic::number(resolver, value);
    let local = bind_local(resolver, name);
    arithmetic::store(resolver, local, value?)
}

fn bind_local(resolver: &mut Resolver, name: Name) -> Variable {
    let (local, span) = (Variable::Local(resolver.new_local(Some(name))), resolver.scope.reporter.span(name.at));
    declare::bind(resolver, name, Binding::new(Bound::Constant(Ok(local.into())), span));
    local
}

pub(super) fn assign(resolver: &mut Resolver, target: &Expr, operator: Option<BinaryOp>, value: &Expr) -> Checked<()> {
    let scope = &mut *resolver.scope;
    if let Some(name) = target.as_name()
        && scope.find(name.symbol, scope.reporter.span(name.at)).is_none()
    {
        let error = scope.undefined(name.symbol).note(format!("a new local is written 'var {} = ...'", name.symbol));
        return scope.reporter.fail(error, target.at);
    }
    let constant = arithmetic::leaf(scope, target)?;
    if constant.kind == ConstantKind::Flag && operator.is_none() {
        return assign_flag(resolver, target, constant, value);
    }
    let Some(variable) = arithmetic::variable_of(scope, constant) else {
        let (what, help) = match constant.kind {
            ConstantKind::Flag => ("a flag", "give it 'true', 'false' or a condition, with '='"),
            _ => ("a constant", "declare it with 'var' if it has to change"),
        };
        let message = format!("'{target}' is {what}, and this needs a variable");
        return scope.reporter.fail(Diagnostic::new(Code::InvalidAssignment, message).help(help), target.at);
    };
    let written_out = operator.map(|it| Expr { at: value.at, ..Expr::binary(it, target.clone(), value.clone()) });
    let value = written_out.as_ref().unwrap_or(value);
    // A proc on the right may change a variable of the game, whose earlier value counts.
    if let ExprKind::Binary(operator @ (BinaryOp::Add | BinaryOp::Subtract), left, right) = &value.kind
        && **left == *target
        && (matches!(variable, Variable::Local(_)) || !arithmetic::calls(resolver, right, |_| true))
    {
        arithmetic::leaf(resolver.scope, left)?;
        let amount = arithmetic::number(resolver, right)?;
        return arithmetic::add(resolver, variable, amount, *operator == BinaryOp::Subtract);
    }
    let value = arithmetic::number(resolver, value)?;
    arithmetic::store(resolver, variable, value)
}

fn assign_flag(resolver: &mut Resolver, target: &Expr, flag: Constant, value: &Expr) -> Checked<()> {
    let span = resolver.scope.reporter.here;
    let argument = [ResolvedArgument::constant(flag, target.as_name(), resolver.scope.reporter.span(target.at))];
    let test = condition::test(resolver, value);
    let mut set = |truth| {
        let instructions = call::for_role(resolver, if truth { Role::SetFlag } else { Role::ClearFlag }, &argument)?;
        Ok(vec![Statement { kind: StatementKind::Instructions(instructions), span }])
    };
    let code = match test {
        Test::Known(truth) => set(truth)?,
        test => {
            let branches = vec![Branch { test, span, body: set(true)? }];
            vec![Statement { kind: StatementKind::If { branches, otherwise: Some(set(false)?) }, span }]
        }
    };
    resolver.out.extend(code);
    Ok(())
}

pub(super) fn counted_loop(resolver: &mut Resolver, each: &syntax::For) -> Option<StatementKind> {
    let ExprKind::Range { first, end, is_inclusive } = &each.range.kind else { return None };
    let span = resolver.scope.reporter.here;
    let start = arithmetic::number(resolver, first).and_then(|start| arithmetic::keep_from(resolver, start, end));
    // The bound is read once, so the body cannot change it.
    let bound = arithmetic::number(resolver, end).and_then(|bound| match bound {
        Computed::Known(value) => Ok(Comparand::Value(value.into())),
        _ => arithmetic::temporary(resolver, bound).map(|local| Comparand::Variable(Variable::Local(local))),
    });
    let mark = resolver.scope.bindings.mark();
    let counter = bind_local(resolver, each.counter);
    let stored = start.and_then(|start| arithmetic::store(resolver, counter, start));
    let body = resolver.loop_body(&each.body);
    resolver.scope.bindings.release(mark);
    let comparison = Comparison { subject: counter, other: stored.and(bound).ok()?, span, form: ComparisonForm::Plain };
    let test = |holds| Test::Compare { setup: Vec::new(), comparison, holds };
    let (_, step) = resolver.capture(|resolver| {
        // After 65535 the counter would start again from 0.
        if *is_inclusive && !matches!(comparison.other, Comparand::Value(..0xFFFF)) {
            let body = vec![Statement { kind: StatementKind::Break, span }];
            let branches = vec![Branch { test: test(Condition::GreaterEqual), span, body }];
            resolver.emit(StatementKind::If { branches, otherwise: None });
        }
        arithmetic::add(resolver, counter, Computed::Known(1), false)
    });
    let test = test(if *is_inclusive { Condition::LessEqual } else { Condition::Less });
    Some(StatementKind::For(Box::new(For { branch: Branch { test, span, body }, step })))
}
