//! Expressions that have a value, but not the one that a reader would expect.

use super::evaluate::value_of;
use super::scope::Scope;
use crate::base::diagnostic::{Code, Diagnostic, Edit, Fix};
use crate::base::source::{Span, Symbol};
use crate::languages::rotom::instruction::{Constant, ConstantKind};
use crate::languages::rotom::syntax::{BinaryOp, Expr, ExprKind, Radix, UnaryOp};

/// The most values that the fix for a range in a case lists.
const LONGEST_RANGE: i64 = 32;

pub(super) fn operands(expr: &Expr) -> impl Iterator<Item = &Expr> {
    let operands = match &expr.kind {
        ExprKind::Unary(_, operand) => [Some(&**operand), None],
        ExprKind::Binary(_, left, right) => [Some(&**left), Some(&**right)],
        _ => [None, None],
    };
    operands.into_iter().flatten()
}

fn name_in(scope: &mut Scope, expr: &Expr, test: &impl Fn(Constant) -> bool) -> Option<Symbol> {
    match expr.kind {
        ExprKind::Name(name) => scope.peek(name).is_some_and(test).then_some(name),
        _ => operands(expr).find_map(|operand| name_in(scope, operand, test)),
    }
}

/// The first name of a variable among the operands. Arithmetic happens while compiling, so on a variable
/// it would only name another variable.
pub(super) fn variable_in(scope: &mut Scope, expr: &Expr) -> Option<Symbol> {
    let variables = scope.commands.variables();
    name_in(scope, expr, &|constant| constant.kind != ConstantKind::Exact && variables.get(constant.value).is_some())
}

/// An argument such as `VAR_X + 1` or `DOZENS(VAR_X)`, whose value is `value`.
pub(super) fn variable_arithmetic(scope: &mut Scope, expr: &Expr, value: i64) {
    let name = match &expr.kind {
        // A define that gives a variable is meant to count from one.
        ExprKind::Call(call) if scope.commands.variables().get(value).is_none() => {
            call.arguments.iter().find_map(|argument| variable_in(scope, argument))
        }
        ExprKind::Unary(..) | ExprKind::Binary(..) => variable_in(scope, expr),
        _ => None,
    };
    let Some(name) = name else { return };
    let message = format!("This calculates with the number of '{name}', not with its value");
    let warning = Diagnostic::new(Code::VariableArithmetic, message);
    scope.reporter.report_at(warning.help("work it out first, with 'var NAME = ...', and pass that name"), expr.at);
}

/// A decimal number, such as a price or a score, where the game reads the variable that has that number.
pub(super) fn number_is_variable(scope: &mut Scope, expr: &Expr) {
    let (ExprKind::Number(number, Radix::Decimal), Some(span)) = (&expr.kind, expr.at.0) else { return };
    let variables = scope.commands.variables();
    // Another format may not keep how a number was written.
    let variable = variables.get(*number).filter(|id| variables.saved.contains(&id.0) && scope.syntax.is_some());
    let Some(name) = variable.map(|variable| scope.variable_name(variable)) else { return };
    let warning = Diagnostic::new(Code::NumberIsVariable, format!("The game reads {number} as the variable {name}"))
        .note(format!("variables are {variables}"))
        .help("use a number outside those ranges, or name the variable if you mean it")
        .fix(format!("Write {name}"), span, name);
    scope.reporter.report(warning.at(span));
}

pub(super) fn is_test(expr: &Expr) -> bool {
    match expr.kind {
        ExprKind::Unary(operator, _) => operator == UnaryOp::Not,
        ExprKind::Binary(operator, ..) => {
            matches!(operator, BinaryOp::And | BinaryOp::Or) || operator.condition().is_some()
        }
        _ => false,
    }
}

/// `FLAG_A and FLAG_B` or `FLAG_A | FLAG_B` where it is worked out while compiling. Tells whether it warned.
pub(super) fn flag_arithmetic(scope: &mut Scope, expr: &Expr, is_condition: bool) -> bool {
    let word = match expr.kind {
        ExprKind::Binary(BinaryOp::BitAnd, ..) => Some("and"),
        ExprKind::Binary(BinaryOp::BitOr, ..) => Some("or"),
        ExprKind::Binary(BinaryOp::BitXor, ..) => None,
        _ if is_test(expr) => None,
        _ => return false,
    };
    let is_flag = |constant: Constant| constant.kind == ConstantKind::Flag;
    let Some(name) = name_in(scope, expr, &is_flag) else { return false };
    let message = format!("This calculates with the number of '{name}', not with whether it is set");
    let mut warning = Diagnostic::new(Code::FlagArithmetic, message)
        .help("test flags in an 'if', with 'and', 'or' and 'not'; set or clear one at a time");
    if let (Some(word), Some(span), true) = (word, expr.at.0, is_condition) {
        let sides: Vec<_> = alternatives(expr).into_iter().map(|side| scope.spelling(side)).collect();
        warning = warning.fix(format!("Write '{word}'"), span, format!("({})", sides.join(&format!(" {word} "))));
    }
    scope.reporter.report_at(warning, expr.at);
    true
}

/// An alias or a `#define` that looks like a named condition. It is worked out once, while compiling.
pub(super) fn test_in_constant(scope: &mut Scope, value: &Expr) {
    if flag_arithmetic(scope, value, false) || !is_test(value) {
        return;
    }
    let Some(name) = variable_in(scope, value) else { return };
    let message = format!("This tests the number of '{name}', not its value");
    let warning = Diagnostic::new(Code::VariableArithmetic, message);
    scope.reporter.report_at(warning.help("a name cannot stand for a condition: write it out in each 'if'"), value.at);
}

/// The operands of a chain of one operator, such as `1 or 2 or 3`.
pub(super) fn alternatives(expr: &Expr) -> Vec<&Expr> {
    let ExprKind::Binary(operator, left, right) = &expr.kind else { return vec![expr] };
    let is_link = |side: &Expr| matches!(side.kind, ExprKind::Binary(inner, ..) if inner == *operator);
    [&**left, &**right]
        .into_iter()
        .flat_map(|side| if is_link(side) { alternatives(side) } else { vec![side] })
        .collect()
}

/// `case 3-5:`, `case 1 or 2:` and `case 1 | 2:`, each of which is the one number `value`.
pub(super) fn several_values_in_case(scope: &mut Scope, expr: &Expr, value: i64) {
    let ExprKind::Binary(operator, left, right) = &expr.kind else { return };
    let list = match operator {
        BinaryOp::Or | BinaryOp::And | BinaryOp::BitOr => {
            Some(alternatives(expr).into_iter().map(|value| scope.spelling(value)).collect::<Vec<_>>())
        }
        BinaryOp::Subtract => {
            let (Ok(first), Ok(last)) = (value_of(scope, left), value_of(scope, right)) else { return };
            let is_digits = |side: &Expr| matches!(side.kind, ExprKind::Number(..));
            if first.value >= last.value && !(is_digits(left) && is_digits(right)) {
                return;
            }
            let (first, last) = (first.value.min(last.value), first.value.max(last.value));
            (last.saturating_sub(first) < LONGEST_RANGE).then(|| (first..=last).map(|it| it.to_string()).collect())
        }
        _ => return,
    };
    if *operator != BinaryOp::Or && scope.is_parenthesized(expr) {
        return;
    }
    let warning = Diagnostic::new(Code::SeveralValues, format!("This case is the one value {}", value as u16));
    let mut warning = warning.help("list the values with commas, or write a range as 'FIRST..=LAST'");
    if let Some((list, span)) = list.zip(expr.at.0) {
        warning = warning.fix("List the values", span, list.join(", "));
    }
    scope.reporter.report_at(warning, expr.at);
}

/// Rotom works out a `#define` before it is used, where C pastes in its text. `value` is Rotom's reading of `expr`.
pub(super) fn define_without_parentheses(scope: &mut Scope, expr: &Expr, value: i64) {
    let Some(span) = expr.at.0.filter(|_| scope.syntax.is_some()) else { return };
    let mut defines = Vec::new();
    let Some(text) = as_c_reads_it(scope, expr, &mut defines).filter(|_| !defines.is_empty()) else { return };
    let Some(in_c) = scope.assembler.expression(&text, span).ok().filter(|in_c| *in_c != value) else { return };
    let enclose = |part: Span| {
        [(part.start, "("), (part.end, ")")]
            .map(|(at, text)| Edit { place: Span { start: at, end: at, ..part }, text: text.into() })
    };
    let edits = defines.iter().filter_map(|part| part.at.0).flat_map(enclose).collect();
    let fix = Fix { title: "Add parentheses".into(), edits };
    let mut warning = Diagnostic::new(Code::AmbiguousDefine, format!("This is {value} in Rotom, and {in_c} in C"))
        .note("Rotom works out a '#define' first, where C and assembly paste in its text")
        .help("put parentheses around the body of the '#define' and each parameter in it, or add them here");
    warning.fixes.push(fix);
    scope.reporter.report(warning.at(span));
}

/// The expression as C text. `defines` gets each part that the preprocessor would paste with no parentheses around it.
fn as_c_reads_it<'e>(scope: &mut Scope, expr: &'e Expr, defines: &mut Vec<&'e Expr>) -> Option<String> {
    let text = match &expr.kind {
        ExprKind::Unary(UnaryOp::Not, operand) => format!("!({})", as_c_reads_it(scope, operand, defines)?),
        ExprKind::Unary(operator, operand) => {
            format!("{} {}", operator.symbol(), as_c_reads_it(scope, operand, defines)?)
        }
        ExprKind::Binary(operator, left, right) => {
            let symbol = match operator {
                BinaryOp::And => "&&",
                BinaryOp::Or => "||",
                other => other.symbol(),
            };
            format!("{} {symbol} {}", as_c_reads_it(scope, left, defines)?, as_c_reads_it(scope, right, defines)?)
        }
        ExprKind::Name(name) if !scope.is_parenthesized(expr) && is_define(scope, *name) => {
            defines.push(expr);
            scope.alias(*name).and_then(|alias| alias.pasted.clone()).unwrap_or_else(|| name.to_string())
        }
        ExprKind::Call(call) => {
            defines.extend((!scope.is_parenthesized(expr)).then_some(expr));
            let mut arguments = Vec::new();
            for argument in &call.arguments {
                let is_exposed = matches!(argument.kind, ExprKind::Binary(..)) && !scope.is_parenthesized(argument);
                defines.extend(is_exposed.then_some(argument));
                arguments.push(as_c_reads_it(scope, argument, defines)?);
            }
            format!("{}({})", call.name.symbol, arguments.join(","))
        }
        _ => format!("({})", value_of(scope, expr).ok()?.value),
    };
    Some(if scope.is_parenthesized(expr) { format!("({text})") } else { text })
}

fn is_define(scope: &Scope, name: Symbol) -> bool {
    scope.alias(name).map_or_else(|| !scope.is_beyond_headers(name), |alias| alias.pasted.is_some())
}
