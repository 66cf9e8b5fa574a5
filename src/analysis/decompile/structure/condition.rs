//! A test with its conditional jump, and the condition that a run of them stands for.

use super::Context;
use super::units::Line;
use crate::base::effect::{Effect, Flag};
use crate::base::game::{Condition, VarId};
use crate::formats::bytecode::{Offset, Program};
use crate::languages::commands::Role;
use crate::languages::rotom::syntax::{BinaryOp, Expr, ExprKind, Radix, UnaryOp};

#[derive(Clone)]
pub(super) struct Test {
    pub subject: Expr,
    question: Question,
    pub end: Offset,
    pub target: Offset,
    /// The target as it was written.
    pub label: Expr,
    /// One line says all of it, the variable included.
    pub is_concise: bool,
}

/// What is true when the jump is taken.
#[derive(Clone)]
enum Question {
    Flag {
        is_set: bool,
    },
    /// `constant` is the value of `other`, unless that is a variable.
    Comparison {
        variable: VarId,
        holds: Condition,
        other: Expr,
        constant: Option<u16>,
    },
}

/// Rotom takes such a name for a flag wherever it stands in a condition.
fn names_flag(expr: &Expr, context: &Context<'_>) -> bool {
    expr.as_name()
        .is_some_and(|name| name.symbol.as_str().starts_with("FLAG_") || context.commands.is_flag(name.symbol))
}

impl Test {
    /// None unless the lines are just a test and its jump, and a condition would compile to them.
    pub fn read(lines: &[&Line<'_>], program: &Program, context: &Context<'_>) -> Option<Test> {
        let (first, last) = (lines.first()?, lines.last()?);
        let (test, jump) = (first.instructions.first()?, last.instructions.last()?);
        let count: usize = lines.iter().map(|line| line.instructions.len()).sum();
        if count != 2 || !jump.command.is(Role::JumpIf) {
            return None;
        }
        let holds = Condition::from_code(jump.condition()?.into())?;
        let written =
            |line: &Line<'_>, offset| Some(line.call.arguments[line.argument_of(program.field_at(offset)?)?].clone());
        let variable = |index: usize| context.commands.variables().get((*test.values.get(index)?).into());
        let operand = |index: usize| {
            let hidden = || match variable(index) {
                Some(id) => (context.variable_name)(id).map_or(Expr::number(id.0.into(), Radix::Hex(0)), Expr::name),
                None => Expr::number(test.values[index].into(), Radix::Decimal),
            };
            written(first, test.offset_of(index)).unwrap_or_else(hidden)
        };
        let (subject, question) = match *test.effects.iter().find(|effect| effect.compares())? {
            Effect::TestFlag(tested) => {
                let is_set =
                    [Condition::FLAG_UNSET, Condition::FLAG_SET].iter().position(|known| *known == holds)? == 1;
                let subject = match operand(0) {
                    flag if matches!(tested, Flag::Numbered(_)) && names_flag(&flag, context) => flag,
                    flag => Expr::call(test.command.name, vec![flag]),
                };
                (subject, Question::Flag { is_set })
            }
            Effect::Compare { right, .. } => {
                let is_literal = right.variable().is_none();
                let (subject, other) = (operand(0), operand(1));
                let is_simple = |expr: &Expr| matches!(expr.kind, ExprKind::Name(_) | ExprKind::Number(..));
                let is_negative = program.field_at(test.offset_of(1))?.value? < 0;
                let compiles_alike = variable(1).is_none() == is_literal
                    && is_simple(&subject)
                    && (is_literal || is_simple(&other))
                    && !other.any(&|part| names_flag(part, context))
                    && (!is_negative || matches!(holds, Condition::Equal | Condition::Different));
                let constant = is_literal.then_some(right.operand().word());
                (
                    subject,
                    Question::Comparison { variable: variable(0).filter(|_| compiles_alike)?, holds, other, constant },
                )
            }
            _ => return None,
        };
        let (_, target) = jump.targets().next()?;
        let label =
            written(last, jump.offset_of(jump.operands().position(|(operand, _)| operand.kind.is_relative())?))?;
        let is_concise = lines.len() == 1 && written(first, test.offset_of(0)).is_some();
        Some(Test { subject, question, end: jump.end, target, label, is_concise })
    }

    pub fn mentions(&self, wanted: VarId) -> bool {
        matches!(self.question, Question::Comparison { variable, .. } if variable == wanted)
    }

    /// The variable and the constant, where the jump's being taken is `when` if they are equal.
    pub fn equality(&self, when: bool) -> Option<(VarId, u16, &Expr)> {
        let Question::Comparison { variable, holds, other, constant } = &self.question else { return None };
        (*holds == if when { Condition::Equal } else { Condition::Different }).then_some((
            *variable,
            (*constant)?,
            other,
        ))
    }

    /// The condition whose truth is `when` if the jump is taken.
    fn condition(&self, when: bool) -> Option<Expr> {
        Some(match &self.question {
            Question::Flag { is_set } if *is_set == when => self.subject.clone(),
            Question::Flag { .. } => Expr::unary(UnaryOp::Not, self.subject.clone()),
            Question::Comparison { holds, other, .. } => {
                let holds = if when { *holds } else { holds.inverse() };
                let (operator, ..) = BinaryOp::ALL.into_iter().find(|(_, symbol, _)| *symbol == holds.operator())?;
                Expr::binary(operator, self.subject.clone(), other.clone())
            }
        })
    }
}

/// The condition for which `tests` go to `target` when its truth is `when`, and else past their end.
/// This undoes what the compiler does with `and` and `or`.
pub(super) fn join(tests: &[Test], when: bool, target: Offset) -> Option<Expr> {
    let last = tests.last().filter(|last| last.target == target)?;
    if tests.len() == 1 {
        return last.condition(when);
    }
    (1..tests.len()).rev().find_map(|split| {
        let (left, right) = tests.split_at(split);
        // The truth of the left side that settles the whole.
        let (settling, settled) = if left[split - 1].target == target { (when, target) } else { (!when, last.end) };
        let operator = if settling { BinaryOp::Or } else { BinaryOp::And };
        Some(Expr::binary(operator, join(left, settling, settled)?, join(right, when, target)?))
    })
}
