//! Conditions: what each side is, and whether the game can test it.

use super::argument::ResolvedArgument;
use super::arithmetic::{self, Callable, Computed};
use super::call;
use super::evaluate::evaluate;
use super::scope::Scope;
use super::{Resolver, slips, steps, text};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::effect::{Effect, Outcome};
use crate::base::game::{Condition, VarId};
use crate::base::source::{Span, Symbol};
use crate::languages::commands::{Context, Role, Use, ValueKind};
use crate::languages::rotom::instruction::{Constant, ConstantKind, Instruction, Variable};
use crate::languages::rotom::reporter::Checked;
use crate::languages::rotom::syntax::{BinaryOp, Call, Expr, ExprKind, UnaryOp};
use crate::languages::rotom::typed::{Comparand, Comparison, ComparisonForm, Test, TruthTest};
use crate::languages::rotom::warn::answer_name;

/// One side of a comparison, or the subject or a value of a `match`.
#[derive(Clone, Copy)]
pub(super) struct Side<'e> {
    pub term: Term,
    pub expr: &'e Expr,
}

#[derive(Clone, Copy)]
pub(super) enum Term {
    Value(Constant),
    Variable(Variable),
    Flag(Constant),
    /// A command leaves its answer in the result variable.
    Result(CommandResult),
    /// A command leaves its answer where a flag test does.
    TestedFlag,
}

#[derive(Clone, Copy)]
pub(super) struct CommandResult {
    command: Symbol,
    range: ResultRange,
    holds: Option<ValueKind>,
}

#[derive(Clone, Copy, PartialEq)]
enum ResultRange {
    ZeroOrOne,
    /// 0 for Yes and 1 for No.
    Answer,
    AnyNumber,
    /// A hack's own command.
    Unknown,
}

impl Term {
    pub fn variable(self) -> Option<Variable> {
        match self {
            Term::Variable(variable) => Some(variable),
            Term::Result(_) => Some(Variable::Game(VarId::RESULT)),
            _ => None,
        }
    }
}

/// The comparison before an `and` or an `or`, and that word.
type Preceding<'e> = Option<(&'e Expr, BinaryOp)>;

pub(super) fn test(resolver: &mut Resolver, condition: &Expr) -> Test {
    part(resolver, condition, None, None)
}

/// `negation` is the `not` that applies to just this part.
fn part(resolver: &mut Resolver, expr: &Expr, preceding: Preceding, negation: Option<&Expr>) -> Test {
    let (test, code) = resolver.capture(|resolver| part_after_code(resolver, expr, preceding, negation));
    if code.is_empty() { test } else { Test::After(code, Box::new(test)) }
}

/// The code that works out its sides is emitted.
fn part_after_code(resolver: &mut Resolver, expr: &Expr, preceding: Preceding, negation: Option<&Expr>) -> Test {
    match &expr.kind {
        ExprKind::Unary(UnaryOp::Not, inner) => match part(resolver, inner, None, Some(expr)) {
            Test::Known(truth) if resolver.scope.bindings.are_named_in(inner) => Test::Known(!truth),
            inner => Test::Not(Box::new(inner)),
        },
        ExprKind::Call(call) if arithmetic::callable(resolver, call) == Some(Callable::Confirm) => {
            text::confirm(resolver, call).unwrap_or(Test::Known(true))
        }
        ExprKind::Call(call) if arithmetic::callable(resolver, call) == Some(Callable::Observation) => {
            steps::observation(resolver, call).unwrap_or(Test::Known(true))
        }
        ExprKind::Binary(operator @ (BinaryOp::And | BinaryOp::Or), left, right) => {
            let first = part(resolver, left, None, None);
            if let Test::Known(truth) = first
                && resolver.scope.bindings.are_named_in(left)
            {
                let decides = truth == (*operator == BinaryOp::Or);
                resolver.scope.has_skipped_code |= decides;
                return if decides { first } else { part(resolver, right, None, None) };
            }
            let comparison = slips::alternatives(expr).into_iter().rfind(|side| {
                let is_before = side.at.0.zip(right.at.0).is_some_and(|(side, right)| side.start < right.start);
                is_before && matches!(side.kind, ExprKind::Binary(operator, ..) if operator.condition().is_some())
            });
            let sides = Box::new([first, part(resolver, right, comparison.map(|it| (it, *operator)), None)]);
            if *operator == BinaryOp::And { Test::And(sides) } else { Test::Or(sides) }
        }
        ExprKind::Binary(operator, left, right) if let Some(holds) = operator.condition() => {
            let mut setup = Vec::new();
            let (first, second) = (left_side(resolver, left, right, &mut setup), side(resolver, right, &mut setup));
            let test = first.and_then(|first| comparison(resolver, setup, first, holds, second?, expr));
            test.unwrap_or(Test::Known(true))
        }
        _ => bare(resolver, expr, preceding, negation).unwrap_or(Test::Known(true)),
    }
}

/// A condition with no comparison in it.
fn bare(resolver: &mut Resolver, expr: &Expr, preceding: Preceding, negation: Option<&Expr>) -> Checked<Test> {
    let mut setup = Vec::new();
    let subject = side(resolver, expr, &mut setup)?;
    let (scope, span) = (&mut *resolver.scope, expr.at.0);
    let (holds, value) = match subject.term {
        Term::Value(Constant { value, .. }) if scope.bindings.are_named_in(expr) => return Ok(Test::Known(value != 0)),
        Term::Value(Constant { value, .. }) => {
            let is_switch = matches!(value, 0 | 1) && !is_constant_of_the_game(scope, expr);
            let is_digits = matches!(expr.kind, ExprKind::Number(..));
            if slips::flag_arithmetic(scope, expr, true) {
            } else if let Some(preceding) = preceding.filter(|_| is_digits || !is_switch) {
                lone_value(scope, expr, preceding);
            } else if !is_switch {
                always(scope, value != 0, expr);
            }
            return Ok(Test::Known(value != 0));
        }
        Term::Variable(_) => (Condition::Different, 0),
        Term::Result(result) => {
            let (whole, call) = (negation.unwrap_or(expr), scope.spelling(expr));
            let is_negated = negation.is_some();
            match result.range {
                ResultRange::Answer => {
                    let answer = if is_negated { "Yes" } else { "No" };
                    let mut warning =
                        Diagnostic::new(Code::BareYesNo, format!("This is true when the player answers {answer}"))
                            .help("write '== 0' for Yes or '== 1' for No");
                    if let Some(whole) = whole.at.0 {
                        let meant = answer_name(scope, !is_negated);
                        warning = warning.fix(format!("Compare with {meant}"), whole, format!("{call} == {meant}"));
                    }
                    scope.reporter.report_at(warning, whole.at);
                }
                ResultRange::AnyNumber => {
                    let meant = format!("{call} {} 0", if is_negated { "==" } else { "!=" });
                    let warning = only_one_is_true(result.command, whole.at.0, meant);
                    scope.reporter.report_at(warning, expr.at);
                }
                ResultRange::ZeroOrOne | ResultRange::Unknown => {}
            }
            (Condition::Equal, 1)
        }
        Term::Flag(_) | Term::TestedFlag => (Condition::Equal, 1),
    };
    let mut test =
        comparison(resolver, setup, subject, holds, Side { term: Term::Value(Constant::number(value)), expr }, expr)?;
    if let (Test::Compare { comparison, .. }, Term::Variable(_), Some(span)) = (&mut test, subject.term, span) {
        let span = negation.and_then(|negation| negation.at.0).unwrap_or(span);
        comparison.form = ComparisonForm::Truth(TruthTest { span, is_word: false, expects: negation.is_none() });
    }
    Ok(test)
}

fn only_one_is_true(command: Symbol, span: Option<Span>, meant: String) -> Diagnostic {
    let warning = Diagnostic::new(Code::BareNumber, format!("'{command}' gives a number, and only 1 counts as true"))
        .help("compare it with the number that you mean, or with '!= 0' for any but none");
    match span {
        Some(span) => warning.fix("Compare with 0", span, meant),
        None => warning,
    }
}

/// The `2` of `X == 1 or 2`.
fn lone_value(scope: &mut Scope, value: &Expr, (comparison, word): (&Expr, BinaryOp)) {
    let ExprKind::Binary(operator, subject, _) = &comparison.kind else { return };
    let mut warning =
        Diagnostic::new(Code::SeveralValues, "This value is a condition of its own, compared with nothing")
            .help("write out a comparison for each value");
    let is_list = matches!((operator, word), (BinaryOp::Equal, BinaryOp::Or) | (BinaryOp::NotEqual, BinaryOp::And));
    if let Some(span) = value.at.0.filter(|_| is_list) {
        let text = format!("{} {} {}", spelled_again(scope, subject), operator.symbol(), scope.spelling(value));
        warning = warning.fix("Compare with it", span, text);
    }
    scope.reporter.report_at(warning, value.at);
}

/// How to test a subject once more. A command should not run again, and has left its result behind.
fn spelled_again(scope: &Scope, subject: &Expr) -> String {
    if matches!(subject.kind, ExprKind::Call(_)) { "VAR_RESULT".to_owned() } else { scope.spelling(subject) }
}

/// As opposed to a switch of the script's own, or one from the command line.
fn is_constant_of_the_game(scope: &Scope, expr: &Expr) -> bool {
    let ExprKind::Name(name) = expr.kind else { return false };
    let file = scope.assembler.place_of(name).map(|place| place.file);
    !matches!(name.as_str(), "TRUE" | "FALSE") && file.is_some_and(|file| file.extension() == "h")
}

fn always(scope: &mut Scope, truth: bool, condition: &Expr) {
    let warning = Diagnostic::new(Code::ConstantCondition, format!("This condition is always {truth}"))
        .note(format!("variables are {}", scope.commands.variables()))
        .help("name a variable; a flag's name must start with 'FLAG_'");
    scope.reporter.report_at(warning, condition.at);
}

fn comparison(
    resolver: &mut Resolver,
    setup: Vec<Instruction>,
    left: Side,
    holds: Condition,
    right: Side,
    whole: &Expr,
) -> Checked<Test> {
    let is_equality = matches!(holds, Condition::Equal | Condition::Different);
    match (left.term, right.term) {
        (Term::Value(left), Term::Value(right)) if resolver.scope.bindings.are_named_in(whole) => {
            // A parameter compares as it would in a variable, where -1 is 65535.
            let is_unsigned = resolver.scope.bindings.any_in(whole, |binding| binding.is_parameter);
            let [left, right] =
                [left.value, right.value].map(|it| if is_unsigned && it < 0 { it & 0xFFFF } else { it });
            Ok(Test::Known(holds.holds(left.cmp(&right))))
        }
        (Term::Value(left), Term::Value(right)) => {
            let truth = holds.holds(left.value.cmp(&right.value));
            always(resolver.scope, truth, whole);
            Ok(Test::Known(truth))
        }
        (Term::Value(_), _) => comparison(resolver, setup, right, holds.swapped(), left, whole),
        (Term::Flag(_) | Term::TestedFlag, Term::Value(Constant { value: value @ (0 | 1), .. })) if is_equality => {
            let mut flag = None;
            if let Term::Flag(constant) = left.term {
                let span = resolver.scope.reporter.span(left.expr.at);
                // This is for the checks that any flag operand gets.
                call::for_role(
                    resolver,
                    Role::CheckFlag,
                    &[ResolvedArgument::constant(constant, left.expr.as_name(), span)],
                )?;
                flag = Some((constant.value, span));
            }
            Ok(Test::Flag { setup, flag, is_set: (value == 1) == (holds == Condition::Equal) })
        }
        (Term::Flag(_) | Term::TestedFlag, _) | (_, Term::Flag(_) | Term::TestedFlag) => {
            let message = "A flag can only be compared with true or false, by '==' or '!='";
            let error = Diagnostic::new(Code::InvalidCondition, message);
            resolver.scope.reporter.fail(error.help("write 'if FLAG_X then' or 'if not FLAG_X then'"), whole.at)
        }
        (_, other) => {
            let scope = &mut *resolver.scope;
            let is_negative = match other {
                Term::Value(Constant { value: 0, .. }) => matches!(holds, Condition::Less | Condition::GreaterEqual),
                Term::Value(constant) => constant.value < 0 && !is_equality,
                _ => false,
            };
            if is_negative && !scope.bindings.any_in(right.expr, |binding| binding.is_parameter) {
                let warning = Diagnostic::new(Code::UnsignedComparison, "Variables are never negative").help(
                    "the game compares from 0 to 65535, so -1 is the largest value: write the number that you mean",
                );
                scope.reporter.report_at(warning, right.expr.at);
            }
            let is_list = matches!(right.expr.kind, ExprKind::Binary(BinaryOp::Or | BinaryOp::And, ..));
            match other {
                Term::Value(constant) if is_list => several_values(scope, left, holds, right, constant.value, whole),
                Term::Value(_) if is_equality => check_value(scope, left, right, Some((holds, whole))),
                _ => {}
            }
            Ok(Test::Compare { setup, comparison: compare(scope, left, right)?, holds })
        }
    }
}

/// `X == (1 or 2)`, whose right side is the one number `value`.
fn several_values(scope: &mut Scope, subject: Side, holds: Condition, list: Side, value: i64, whole: &Expr) {
    let mut warning = Diagnostic::new(Code::SeveralValues, format!("This is the one value {value}"))
        .help("write out a comparison for each value");
    let word = match holds {
        Condition::Equal => Some(" or "),
        Condition::Different => Some(" and "),
        _ => None,
    };
    if let Some((word, span)) = word.zip(whole.at.0) {
        let compared = |(index, value)| {
            let subject = if index == 0 { scope.spelling(subject.expr) } else { spelled_again(scope, subject.expr) };
            format!("{subject} {} {}", holds.operator(), scope.spelling(value))
        };
        let each: Vec<_> = slips::alternatives(list.expr).into_iter().enumerate().map(compared).collect();
        warning = warning.fix("Compare with each", span, format!("({})", each.join(word)));
    }
    scope.reporter.report_at(warning, list.expr.at);
}

/// `true` and `false`, also as the headers spell them.
fn truth_word(expr: &Expr) -> Option<bool> {
    match expr.kind {
        ExprKind::Bool(truth) => Some(truth),
        ExprKind::Name(name) if matches!(name.as_str(), "TRUE" | "FALSE") => Some(name == "TRUE"),
        _ => None,
    }
}

/// Warns of a value that a command's result is tested for in vain. `equality` is None in a case.
pub(super) fn check_value(scope: &mut Scope, subject: Side, value: Side, equality: Option<(Condition, &Expr)>) {
    let (Term::Result(result), Term::Value(constant) | Term::Flag(constant)) = (subject.term, value.term) else {
        return;
    };
    let command = result.command;
    let warning = match (result.range, truth_word(value.expr), constant.value_kind().zip(result.holds)) {
        (ResultRange::Answer, Some(truth), _) => {
            let test = TruthTest { span: scope.reporter.span(value.expr.at), is_word: true, expects: truth };
            crate::languages::rotom::warn::answer_taken_for_truth(scope, test)
        }
        (ResultRange::AnyNumber, Some(true), _) => {
            let operator = if matches!(equality, Some((Condition::Equal, _))) { "!=" } else { "==" };
            let meant = format!("{} {operator} 0", scope.spelling(subject.expr));
            only_one_is_true(command, equality.and_then(|(_, whole)| whole.at.0), meant)
        }
        (ResultRange::ZeroOrOne, ..) if !matches!(constant.value, 0 | 1) => {
            Diagnostic::new(Code::ConstantCondition, format!("'{command}' gives 0 or 1, and never {}", constant.value))
                .help("test it alone, or with 'not'")
        }
        (.., Some((kind, gives))) if gives != ValueKind::Number && !scope.commands.kind_fits(kind, gives) => {
            let (name, kind, gives) = (scope.spelling(value.expr), kind.noun(), gives.noun());
            Diagnostic::new(Code::WrongKind, format!("'{name}' is {kind}, and '{command}' gives {gives}"))
                .help(format!("compare it with {gives}"))
        }
        _ => return,
    };
    scope.reporter.report_at(warning, value.expr.at);
}

/// Compares a variable, or a command's result, with another side.
pub(super) fn compare(scope: &mut Scope, subject: Side, other: Side) -> Checked<Comparison> {
    let calls = matches!(subject.term, Term::Result(_)) || matches!(other.term, Term::Result(_));
    if calls && subject.term.variable() == other.term.variable() {
        let error = Diagnostic::new(Code::InvalidCondition, "Both sides of this comparison are the result variable");
        let help = "run one command first, with another variable for its result";
        return scope.reporter.fail(error.help(help), other.expr.at);
    }
    slips::number_is_variable(scope, other.expr);
    let span = scope.reporter.span(other.expr.at);
    let form = match truth_word(other.expr) {
        _ if calls => ComparisonForm::OfCall,
        Some(expects) => ComparisonForm::Truth(TruthTest { span, is_word: true, expects }),
        None => ComparisonForm::Plain,
    };
    let variable = |side: Side| side.term.variable().expect("flags and constant subjects are refused before this");
    let comparand = match other.term {
        Term::Value(constant) | Term::Flag(constant) => Comparand::Value(constant.value),
        _ => Comparand::Variable(variable(other)),
    };
    Ok(Comparison { subject: variable(subject), other: comparand, span, form })
}

/// The left side of a comparison. It is kept in a temporary where the right side could change it.
fn left_side<'e>(
    resolver: &mut Resolver,
    expr: &'e Expr,
    right: &Expr,
    setup: &mut Vec<Instruction>,
) -> Checked<Side<'e>> {
    let is_command =
        matches!(&expr.kind, ExprKind::Call(call) if arithmetic::callable(resolver, call) == Some(Callable::Command));
    let (is_computed, calls) = (is_computed(resolver, right), arithmetic::calls(resolver, right, |_| true));
    if is_command && (calls || is_computed && arithmetic::names_what_runs(resolver, right)) {
        return computed_side(resolver, expr);
    }
    let left = side(resolver, expr, setup)?;
    match left.term {
        Term::Variable(variable @ Variable::Game(_))
            if is_computed && calls || arithmetic::calls(resolver, right, |callee| callee != Callable::Command) =>
        {
            let kept = arithmetic::temporary(resolver, Computed::Variable(variable))?;
            Ok(Side { term: Term::Variable(Variable::Local(kept)), expr })
        }
        _ => Ok(left),
    }
}

/// Whether a side is more than a command, a name of the tree's, or arithmetic on constants.
fn is_computed(resolver: &mut Resolver, expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(call) => match arithmetic::callable(resolver, call) {
            Some(callee) => callee != Callable::Command,
            None => resolver.scope.bindings.are_named_in(expr),
        },
        ExprKind::Unary(..) | ExprKind::Binary(..) if arithmetic::names_what_runs(resolver, expr) => true,
        _ => resolver.scope.bindings.are_named_in(expr),
    }
}

fn computed_side<'e>(resolver: &mut Resolver, expr: &'e Expr) -> Checked<Side<'e>> {
    let term = match arithmetic::compute(resolver, expr)? {
        Computed::Known(constant) if constant.kind == ConstantKind::Flag => Term::Flag(constant),
        Computed::Known(constant) => Term::Value(constant),
        Computed::Variable(variable) => Term::Variable(variable),
        Computed::Temporary(local) => Term::Variable(Variable::Local(local)),
    };
    Ok(Side { term, expr })
}

/// If the side is a command, its instructions are added to `setup`.
pub(super) fn side<'e>(resolver: &mut Resolver, expr: &'e Expr, setup: &mut Vec<Instruction>) -> Checked<Side<'e>> {
    if is_computed(resolver, expr) {
        return computed_side(resolver, expr);
    }
    if let ExprKind::Call(call) = &expr.kind
        && let Some(term) = command(resolver, call, resolver.scope.reporter.span(expr.at), setup)
    {
        return Ok(Side { term: term?, expr });
    }
    let scope = &mut *resolver.scope;
    let constant = evaluate(scope, expr)?;
    if constant.kind == ConstantKind::Flag {
        return Ok(Side { term: Term::Flag(constant), expr });
    }
    if constant.kind != ConstantKind::Exact {
        slips::variable_arithmetic(scope, expr, constant.value);
    }
    Ok(Side { term: arithmetic::variable_of(scope, constant).map_or(Term::Value(constant), Term::Variable), expr })
}

/// None when `call` is not a command.
pub(super) fn command(
    resolver: &mut Resolver,
    call: &Call,
    span: Span,
    setup: &mut Vec<Instruction>,
) -> Option<Checked<Term>> {
    let (commands, name) = (resolver.scope.commands, call.name.symbol);
    let callee = commands.find(&mut resolver.scope.assembler, name, Context::Code)?;
    let tests_flag = matches!(callee.role, Some(Role::CheckFlag | Role::CheckTrainerFlag));
    if !tests_flag && !callee.has_result() {
        resolver.scope.note_command(call.name);
        let error = Diagnostic::new(Code::InvalidCondition, format!("'{name}' has no result to test"));
        let help = "for a command of your own, name its 'result' under [commands.custom] in rotom.toml";
        return Some(resolver.scope.reporter.fail(error.help(help), call.name.at));
    }
    let statement = std::mem::replace(&mut resolver.scope.reporter.here, span);
    let usage = if tests_flag { Use::Statement } else { Use::Condition };
    let expanded = call::expand_call(resolver, &callee, call, Context::Code, usage);
    resolver.scope.reporter.here = statement;
    Some(expanded.map(|instructions| {
        let writer = instructions.iter().rfind(|instruction| instruction.implied_result().is_some());
        let result = writer.and_then(|writer| describe_result(resolver.scope, name, writer));
        setup.extend(instructions);
        let unknown = CommandResult { command: name, range: ResultRange::Unknown, holds: None };
        if tests_flag { Term::TestedFlag } else { Term::Result(result.unwrap_or(unknown)) }
    }))
}

fn describe_result(scope: &Scope, name: Symbol, writer: &Instruction) -> Option<CommandResult> {
    let command = writer.command(scope.commands)?;
    let range = command.effects(&writer.operands).into_iter().find_map(|effect| match effect {
        Effect::Write { variable, outcome } if variable.is(VarId::RESULT) => Some(match outcome {
            Outcome::Answer => ResultRange::Answer,
            Outcome::Boolean | Outcome::Flag(_) => ResultRange::ZeroOrOne,
            Outcome::Below(limit) if matches!(limit.operand().constant(), Some(1 | 2)) => ResultRange::ZeroOrOne,
            _ if command.has_facts() => ResultRange::AnyNumber,
            _ => ResultRange::Unknown,
        }),
        _ => None,
    })?;
    let holds = command.operands().iter().find(|operand| operand.kind.is_result()).and_then(|operand| operand.holds);
    Some(CommandResult { command: name, range, holds })
}
