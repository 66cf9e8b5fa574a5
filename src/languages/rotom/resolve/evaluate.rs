//! The values of constant expressions.

use super::scope::{Scope, is_named_as_flag};
use super::slips;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Binary, Fault, Syntax, Unary};
use crate::formats::bytecode::NameKind;
use crate::languages::commands::Context;
use crate::languages::rotom::instruction::{Constant, ConstantKind};
use crate::languages::rotom::reporter::Checked;
use crate::languages::rotom::syntax::{BinaryOp, Call, Expr, ExprKind, Name, UnaryOp};

/// The value of a whole expression, such as an argument.
pub(in crate::languages::rotom) fn evaluate(scope: &mut Scope, expr: &Expr) -> Checked<Constant> {
    let constant = value_of(scope, expr)?;
    if matches!(expr.kind, ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Call(_)) {
        slips::define_without_parentheses(scope, expr, constant.value);
    }
    Ok(constant)
}

/// A number from `first` to `last`, which `what` names in the error.
pub(super) fn number_in(scope: &mut Scope, expr: &Expr, first: i64, last: i64, what: &str) -> Checked<i64> {
    match evaluate(scope, expr)?.value {
        value if (first..=last).contains(&value) => Ok(value),
        value => {
            let error = Diagnostic::new(Code::ValueOutOfRange, format!("{value} is out of range for {what}"));
            scope.reporter.fail(error.help(format!("use a value from {first} to {last}")), expr.at)
        }
    }
}

pub(super) fn value_of(scope: &mut Scope, expr: &Expr) -> Checked<Constant> {
    let span = scope.reporter.span(expr.at);
    let constant = match &expr.kind {
        ExprKind::Number(value, _) => Some(Constant::number(*value)),
        ExprKind::Bool(value) => Some(Constant::number((*value).into())),
        ExprKind::Name(symbol) => return name(scope, Name { symbol: *symbol, at: expr.at }),
        ExprKind::External { module, label } => {
            let target = scope.host.script_id(Some(module.symbol), label.symbol);
            scope.note_use(*label, |_| Some((NameKind::Label, target.as_ref().ok()?.definition?)));
            let target = scope.reporter.check(target, span)?;
            Some(Constant { value: target.id.0.into(), kind: ConstantKind::Script(target.home) })
        }
        ExprKind::Call(call) if call.name.symbol != "format" => return function(scope, call, expr),
        ExprKind::Call(_) | ExprKind::Text(_) => {
            let error = Diagnostic::new(Code::MisplacedString, "A string cannot stand here");
            return scope
                .reporter
                .fail(error.help("a string is a whole argument of a command that shows text"), expr.at);
        }
        ExprKind::Action(_) => {
            let error = Diagnostic::new(Code::MisplacedAction, "An action cannot stand here");
            return scope
                .reporter
                .fail(error.help("pass it to a command that moves, such as 'ApplyMovement'"), expr.at);
        }
        ExprKind::Range { .. } => {
            let error = Diagnostic::new(Code::Syntax, "A range cannot stand here");
            return scope.reporter.fail(error.help("a range belongs in a 'for' or in a case of a 'match'"), expr.at);
        }
        ExprKind::Unary(operator, operand) => {
            let (operator, operand) = (unary_in_c(*operator), value_of(scope, operand)?.value);
            (operator != Unary::Negate || operand != i64::MIN).then(|| Constant::number(operator.apply(operand)))
        }
        ExprKind::Binary(operator, left, right) => {
            let (first, second) = (value_of(scope, left), value_of(scope, right)?);
            if second.value == 0 && matches!(operator, BinaryOp::Divide | BinaryOp::Remainder) {
                return scope.reporter.fail(Fault::DivisionByZero(span).diagnostic(), right.at);
            }
            combine(binary_in_c(*operator), first?, second)
        }
    };
    let overflow =
        || Diagnostic::new(Code::ValueOutOfRange, "This does not fit in 64 bits").help("use smaller numbers");
    scope.reporter.check(constant.ok_or_else(overflow), span)
}

fn name(scope: &mut Scope, name: Name) -> Checked<Constant> {
    let found = scope.find(name.symbol, scope.reporter.span(name.at));
    scope.note_constant(name);
    if let Some(Ok(Constant { kind: ConstantKind::Local(_), .. })) = found {
        let message = format!("'{}' gets its value while the game runs, but a constant is needed here", name.symbol);
        let error = Diagnostic::new(Code::NotConstant, message).help("write a number, or the name of a 'const'");
        return scope.reporter.fail(error, name.at);
    }
    found.unwrap_or_else(|| {
        let error = scope.undefined(name.symbol);
        scope.reporter.fail(error, name.at)
    })
}

/// A function-like `#define`.
fn function(scope: &mut Scope, call: &Call, expr: &Expr) -> Checked<Constant> {
    let (name, span) = (call.name.symbol, scope.reporter.span(expr.at));
    scope.note_use_of_any_kind(call.name);
    let arguments: Vec<_> = call.arguments.iter().map(|argument| Ok(value_of(scope, argument)?.value)).collect();
    let arguments = arguments.into_iter().collect::<Checked<Vec<_>>>()?;
    if let Some(value) = scope.assembler.function(name, &arguments, span) {
        let kind = if is_named_as_flag(name) { ConstantKind::Flag } else { ConstantKind::Number };
        return Ok(Constant { value: scope.reporter.check(value, span)?, kind });
    }
    if let ([value], true) = (&arguments[..], name == "value") {
        return Ok(Constant { value: *value, kind: ConstantKind::Exact });
    }
    let error = if scope.commands.find(&mut scope.assembler, name, Context::Code).is_some() {
        Diagnostic::new(Code::NotConstant, format!("'{name}' runs in the game, but a constant is needed here"))
            .help("run it on a line of its own and use its result variable, or compare it in an 'if'")
    } else {
        super::unknown::command(scope, name, Context::Code)
    };
    scope.reporter.fail(error, call.name.at)
}

/// None where the result does not fit in 64 bits. The evaluator would wrap it, as the assemblers do.
fn combine(operator: Binary, left: Constant, right: Constant) -> Option<Constant> {
    let is_flag = match (operator, left.kind == ConstantKind::Flag, right.kind == ConstantKind::Flag) {
        (Binary::Add, left, right) => left != right,
        (Binary::Subtract, left, right) => left && !right,
        _ => false,
    };
    let (left, right) = (left.value, right.value);
    let fits = match operator {
        Binary::Add => left.checked_add(right).is_some(),
        Binary::Subtract => left.checked_sub(right).is_some(),
        Binary::Multiply => left.checked_mul(right).is_some(),
        Binary::Divide | Binary::Remainder => left.checked_div(right).is_some(),
        Binary::ShiftLeft => (0..63).contains(&right) && left.checked_mul(1 << right).is_some(),
        Binary::ShiftRight => (0..64).contains(&right),
        _ => true,
    };
    let value = operator.apply(left, right, Syntax::C).filter(|_| fits)?;
    Some(Constant { value, kind: if is_flag { ConstantKind::Flag } else { ConstantKind::Number } })
}

fn unary_in_c(operator: UnaryOp) -> Unary {
    match operator {
        UnaryOp::Negate => Unary::Negate,
        UnaryOp::Complement => Unary::Complement,
        UnaryOp::Not => Unary::Not,
    }
}

fn binary_in_c(operator: BinaryOp) -> Binary {
    match operator {
        BinaryOp::Or => Binary::LogicalOr,
        BinaryOp::And => Binary::LogicalAnd,
        BinaryOp::BitOr => Binary::Or,
        BinaryOp::BitXor => Binary::Xor,
        BinaryOp::BitAnd => Binary::And,
        BinaryOp::Equal => Binary::Equal,
        BinaryOp::NotEqual => Binary::NotEqual,
        BinaryOp::Less => Binary::Less,
        BinaryOp::LessEqual => Binary::LessEqual,
        BinaryOp::Greater => Binary::Greater,
        BinaryOp::GreaterEqual => Binary::GreaterEqual,
        BinaryOp::ShiftLeft => Binary::ShiftLeft,
        BinaryOp::ShiftRight => Binary::ShiftRight,
        BinaryOp::Add => Binary::Add,
        BinaryOp::Subtract => Binary::Subtract,
        BinaryOp::Multiply => Binary::Multiply,
        BinaryOp::Divide => Binary::Divide,
        BinaryOp::Remainder => Binary::Remainder,
    }
}
