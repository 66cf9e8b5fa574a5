//! Expressions that are worked out while the game runs: left to right, in unsigned 16 bits.

use super::condition::{self, Term};
use super::evaluate::{evaluate, value_of};
use super::scope::Scope;
use super::{Resolver, call, procs, slips, steps};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::VarId;
use crate::languages::commands::{Context, Role};
use crate::languages::rotom::instruction::{Constant, ConstantKind, LocalId, Origin, Value, Variable};
use crate::languages::rotom::reporter::Checked;
use crate::languages::rotom::syntax::{BinaryOp, Call, Expr, ExprKind, UnaryOp};
use crate::languages::rotom::typed::{Branch, StatementKind, Test};

/// The most that one command can add, since the engine takes a larger operand for a variable.
const LARGEST_ADDEND: u16 = VarId::FIRST.0 - 1;

/// Where the value of an expression is, once its code has run.
#[derive(Clone, Copy)]
pub(super) enum Computed<N = u16> {
    Known(N),
    Variable(Variable),
    /// Nothing else needs it, so it may be changed in place.
    Temporary(LocalId),
}

impl<N> Computed<N> {
    pub fn variable(&self) -> Option<Variable> {
        match *self {
            Computed::Known(_) => None,
            Computed::Variable(variable) => Some(variable),
            Computed::Temporary(local) => Some(Variable::Local(local)),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Callable {
    Proc,
    Command,
    Confirm,
    /// A condition that only a test has, such as `said`.
    Observation,
}

/// None for a function-like define, for `value`, and for a name that means nothing.
pub(super) fn callable(resolver: &mut Resolver, call: &Call) -> Option<Callable> {
    let name = call.name.symbol;
    if resolver.procs.contains(name) {
        Some(Callable::Proc)
    } else if steps::is_observation(resolver, call) {
        Some(Callable::Observation)
    } else if call::find_callee(resolver.scope, name, Context::Code).is_some() {
        Some(Callable::Command)
    } else {
        (name == "Confirm" && resolver.scope.assembler.place_of(name).is_none()).then_some(Callable::Confirm)
    }
}

/// Whether the expression, or an argument in it, calls something for which `test` holds.
pub(super) fn calls(resolver: &mut Resolver, expr: &Expr, test: fn(Callable) -> bool) -> bool {
    match &expr.kind {
        ExprKind::Call(call) => {
            callable(resolver, call).is_some_and(test) || call.arguments.iter().any(|it| calls(resolver, it, test))
        }
        _ => slips::operands(expr).any(|operand| calls(resolver, operand, test)),
    }
}

pub(super) fn variable_of(scope: &Scope, constant: Constant) -> Option<Variable> {
    match constant.kind {
        ConstantKind::Local(local) => Some(Variable::Local(local)),
        ConstantKind::Flag | ConstantKind::Exact => None,
        _ => scope.commands.variables().get(constant.value).map(Variable::Game),
    }
}

/// The value of a name, a number or a call of a define, which may be a local.
pub(super) fn leaf(scope: &mut Scope, expr: &Expr) -> Checked<Constant> {
    if let Some(name) = expr.as_name()
        && let Some(local) =
            scope.bindings.get(name.symbol).and_then(|it| it.constant()).filter(|it| it.local().is_some())
    {
        scope.note_constant(name);
        return Ok(local);
    }
    evaluate(scope, expr)
}

/// Whether a variable is named, or something is called, among the operands.
pub(super) fn names_what_runs(resolver: &mut Resolver, expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Name(name) => {
            let found = resolver.scope.find(*name, resolver.scope.reporter.span(expr.at));
            found.and_then(Result::ok).is_some_and(|constant| variable_of(resolver.scope, constant).is_some())
        }
        ExprKind::Call(call) => callable(resolver, call).is_some(),
        _ => slips::operands(expr).any(|operand| names_what_runs(resolver, operand)),
    }
}

/// Whether the value is known while compiling. A flag counts as its number, except in a condition.
fn is_known(resolver: &mut Resolver, expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary(..) | ExprKind::Binary(..) => {
            !slips::is_test(expr) && slips::operands(expr).all(|operand| is_known(resolver, operand))
        }
        _ if names_what_runs(resolver, expr) => false,
        ExprKind::Number(..) | ExprKind::Call(_) => {
            value_of(resolver.scope, expr).ok().is_none_or(|constant| variable_of(resolver.scope, constant).is_none())
        }
        _ => true,
    }
}

/// Emits the code for an expression. A constant keeps its kind and its size, and may be a flag.
pub(super) fn compute(resolver: &mut Resolver, expr: &Expr) -> Checked<Computed<Constant>> {
    if !is_known(resolver, expr) {
        resolver.nesting += 1;
        let computed = unknown(resolver, expr);
        resolver.nesting -= 1;
        return computed.map(|computed| match computed {
            Computed::Known(value) => Computed::Known(Constant { value: value.into(), kind: ConstantKind::Exact }),
            Computed::Variable(variable) => Computed::Variable(variable),
            Computed::Temporary(local) => Computed::Temporary(local),
        });
    }
    let mut constant = evaluate(resolver.scope, expr)?;
    if constant.kind == ConstantKind::Number {
        constant.kind = ConstantKind::Exact;
    }
    // It must make no difference whether an argument is a constant or a variable that holds it.
    let is_sum = matches!(expr.kind, ExprKind::Unary(..) | ExprKind::Binary(..));
    if is_sum && resolver.scope.bindings.any_in(expr, |binding| binding.is_parameter) {
        constant.value &= 0xFFFF;
    }
    Ok(Computed::Known(constant))
}

/// As [`compute`], but a flag is 1 or 0, and a constant has to fit in a variable.
pub(super) fn number(resolver: &mut Resolver, expr: &Expr) -> Checked<Computed> {
    let computed = compute(resolver, expr)?;
    as_number(resolver, computed, expr)
}

pub(super) fn as_number(resolver: &mut Resolver, computed: Computed<Constant>, expr: &Expr) -> Checked<Computed> {
    match computed {
        Computed::Known(Constant { kind: ConstantKind::Flag, value }) => {
            let flag = Some((value, resolver.scope.reporter.span(expr.at)));
            truth(resolver, Test::Flag { setup: Vec::new(), flag, is_set: true })
        }
        Computed::Known(Constant { value: value @ -0x8000..=0xFFFF, .. }) => Ok(Computed::Known(value as u16)),
        Computed::Known(Constant { value, .. }) => {
            let error = Diagnostic::new(Code::ValueOutOfRange, format!("{value} does not fit in a variable"));
            resolver.scope.reporter.fail(error.help("use a value from 0 to 65535"), expr.at)
        }
        Computed::Variable(variable) => Ok(Computed::Variable(variable)),
        Computed::Temporary(local) => Ok(Computed::Temporary(local)),
    }
}

fn unknown(resolver: &mut Resolver, expr: &Expr) -> Checked<Computed> {
    use BinaryOp::{Add, Multiply, Subtract};
    let callee = if let ExprKind::Call(call) = &expr.kind { callable(resolver, call) } else { None };
    if slips::is_test(expr) || matches!(callee, Some(Callable::Confirm | Callable::Observation)) {
        let test = condition::test(resolver, expr);
        return truth(resolver, test);
    }
    match &expr.kind {
        ExprKind::Call(call) if callee == Some(Callable::Proc) => procs::value(resolver, call, expr.at),
        ExprKind::Call(call) if callee == Some(Callable::Command) => command(resolver, call, expr),
        ExprKind::Unary(UnaryOp::Negate, operand) => {
            let operand = number(resolver, operand)?;
            combine(resolver, Computed::Known(0), Subtract, operand, expr)
        }
        ExprKind::Binary(operator @ (Add | Subtract | Multiply), left, right) => {
            let first = number(resolver, left).and_then(|first| keep_from(resolver, first, right));
            let second = number(resolver, right)?;
            combine(resolver, first?, *operator, second, expr)
        }
        ExprKind::Unary(operator, _) => impossible(resolver, &format!("work out '{}'", operator.symbol()), expr),
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) => impossible(resolver, "divide", expr),
        ExprKind::Binary(operator, ..) => impossible(resolver, &format!("work out '{}'", operator.symbol()), expr),
        _ => {
            slips::number_is_variable(resolver.scope, expr);
            let constant = leaf(resolver.scope, expr)?;
            Ok(Computed::Variable(variable_of(resolver.scope, constant).expect("any other leaf is known")))
        }
    }
}

fn impossible<T>(resolver: &mut Resolver, what: &str, expr: &Expr) -> Checked<T> {
    let error = Diagnostic::new(Code::InvalidArithmetic, format!("The game cannot {what} while it runs"));
    let help = "it can add, subtract, and multiply by a constant; for more, use a loop";
    resolver.scope.reporter.fail(error.help(help), expr.at)
}

/// Copies a variable of the game that `later` might change before it is used.
pub(super) fn keep_from(resolver: &mut Resolver, value: Computed, later: &Expr) -> Checked<Computed> {
    match value {
        Computed::Variable(Variable::Game(_)) if calls(resolver, later, |_| true) => {
            temporary(resolver, value).map(Computed::Temporary)
        }
        _ => Ok(value),
    }
}

fn combine(
    resolver: &mut Resolver,
    left: Computed,
    operator: BinaryOp,
    right: Computed,
    whole: &Expr,
) -> Checked<Computed> {
    use Computed::{Known, Temporary};
    match (left, operator, right) {
        (Known(left), BinaryOp::Add, Known(right)) => Ok(Known(left.wrapping_add(right))),
        (Known(left), BinaryOp::Subtract, Known(right)) => Ok(Known(left.wrapping_sub(right))),
        (Known(left), _, Known(right)) => Ok(Known(left.wrapping_mul(right))),
        (value, BinaryOp::Multiply, Known(factor)) | (Known(factor), BinaryOp::Multiply, value) => {
            multiply(resolver, value, factor)
        }
        (_, BinaryOp::Multiply, _) => impossible(resolver, "multiply two variables", whole),
        (Known(_) | Computed::Variable(_), BinaryOp::Add, Temporary(_)) => {
            combine(resolver, right, operator, left, whole)
        }
        _ => {
            let sum = temporary(resolver, left)?;
            add(resolver, Variable::Local(sum), right, operator == BinaryOp::Subtract)?;
            Ok(Temporary(sum))
        }
    }
}

/// Doubles and adds, once for each bit of the factor.
fn multiply(resolver: &mut Resolver, value: Computed, factor: u16) -> Checked<Computed> {
    let Some(top_bit) = factor.checked_ilog2() else { return Ok(Computed::Known(0)) };
    let is_needed_again = |variable: &Variable| !factor.is_power_of_two() || matches!(variable, Variable::Game(_));
    let product = temporary(resolver, value.variable().filter(is_needed_again).map_or(value, Computed::Variable))?;
    for bit in (0..top_bit).rev() {
        add(resolver, Variable::Local(product), Computed::Temporary(product), false)?;
        if factor >> bit & 1 == 1 {
            add(resolver, Variable::Local(product), value, false)?;
        }
    }
    Ok(Computed::Temporary(product))
}

pub(super) fn add(resolver: &mut Resolver, target: Variable, amount: Computed, subtracts: bool) -> Checked<()> {
    let role = |subtracts| if subtracts { Role::Subtract } else { Role::Add };
    let Computed::Known(amount) = amount else {
        let source = amount.variable().expect("it is not a constant");
        return resolver.emit_command(Origin::Plain, role(subtracts), &[target.into(), source.into()]);
    };
    // Going the other way round the 16 bits is shorter.
    let (mut left, subtracts) = if amount > 0x8000 { (amount.wrapping_neg(), !subtracts) } else { (amount, subtracts) };
    while left > 0 {
        let part = left.min(LARGEST_ADDEND);
        resolver.emit_command(Origin::Plain, role(subtracts), &[target.into(), Constant::number(part.into())])?;
        left -= part;
    }
    Ok(())
}

pub(super) fn store(resolver: &mut Resolver, target: Variable, value: Computed) -> Checked<()> {
    let (origin, role, source) = match value {
        Computed::Known(number) => (Origin::Plain, Role::SetValue, Constant::number(number.into())),
        Computed::Variable(variable) => (Origin::Copy, Role::CopyVariable, variable.into()),
        Computed::Temporary(local) => (Origin::Copy, Role::CopyVariable, Variable::Local(local).into()),
    };
    resolver.emit_command(origin, role, &[target.into(), source])
}

/// A temporary that holds the value.
pub(super) fn temporary(resolver: &mut Resolver, value: Computed) -> Checked<LocalId> {
    if let Computed::Temporary(local) = value {
        return Ok(local);
    }
    let local = resolver.new_local(None);
    store(resolver, Variable::Local(local), value).map(|()| local)
}

/// The value as an operand that takes either a value or a variable.
pub(super) fn flexible_operand(resolver: &mut Resolver, value: Computed) -> Checked<Constant> {
    match value {
        Computed::Known(number @ ..=LARGEST_ADDEND) => Ok(Constant::number(number.into())),
        Computed::Variable(variable) => Ok(variable.into()),
        _ => temporary(resolver, value).map(|local| Variable::Local(local).into()),
    }
}

/// 1 if the test holds, else 0.
fn truth(resolver: &mut Resolver, test: Test) -> Checked<Computed> {
    if let Test::Known(truth) = test {
        return Ok(Computed::Known(truth.into()));
    }
    let local = temporary(resolver, Computed::Known(0))?;
    let (stored, body) = resolver.capture(|resolver| store(resolver, Variable::Local(local), Computed::Known(1)));
    let branches = vec![Branch { test, span: resolver.scope.reporter.here, body }];
    resolver.emit(StatementKind::If { branches, otherwise: None });
    stored.map(|()| Computed::Temporary(local))
}

/// A command's result goes straight to a temporary, where the command takes a variable for it.
fn command(resolver: &mut Resolver, call: &Call, expr: &Expr) -> Checked<Computed> {
    let (mut setup, span) = (Vec::new(), resolver.scope.reporter.span(expr.at));
    if let Term::TestedFlag = condition::command(resolver, call, span, &mut setup).expect("it is a command")? {
        return truth(resolver, Test::Flag { setup, flag: None, is_set: true });
    }
    let Some(writer) = setup.last_mut().filter(|last| last.implied_result().is_some()) else {
        resolver.emit(StatementKind::Instructions(setup));
        return temporary(resolver, Computed::Variable(Variable::Game(VarId::RESULT))).map(Computed::Temporary);
    };
    let local = resolver.new_local(None);
    writer.origin = Origin::Plain;
    for operand in writer.operands.iter_mut().filter(|it| it.kind.is_result() && it.is(VarId::RESULT)) {
        operand.value = Value::Constant(Variable::Local(local).into());
    }
    resolver.emit(StatementKind::Instructions(setup));
    Ok(Computed::Temporary(local))
}
