//! What a conditional jump asks, and the condition that asks the same.

use super::line::Line;
use super::structure::Context;
use crate::analysis::decode::Instruction;
use crate::base::effect::{Effect, Flag};
use crate::base::game::{Condition, VarId};
use crate::formats::bytecode::Program;
use crate::languages::commands::Commands;
use crate::languages::rotom::syntax::{BinaryOp, Expr, ExprKind, UnaryOp};

#[derive(Clone)]
pub(super) struct Question {
    pub subject: Expr,
    taken_if: TakenIf,
}

/// What is true when the jump is taken.
#[derive(Clone)]
enum TakenIf {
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
    /// Both ends are included. No value lies below a first one of 0.
    Within {
        first: Option<Expr>,
        last: Expr,
    },
}

/// Rotom takes such a name for a flag wherever it stands in a condition.
pub(super) fn names_flag(expr: &Expr, commands: &Commands) -> bool {
    expr.as_name().is_some_and(|name| name.symbol.as_str().starts_with("FLAG_") || commands.is_flag(name.symbol))
}

pub(super) fn comparison(left: Expr, holds: Condition, right: Expr) -> Expr {
    let operator = BinaryOp::ALL.into_iter().find(|(operator, ..)| operator.condition() == Some(holds));
    Expr::binary(operator.expect("each condition has an operator").0, left, right)
}

impl Question {
    /// `test` is an instruction of `line`. None unless a condition would compile to it and to `jump`.
    pub fn read(
        line: &Line<'_>,
        test: &Instruction,
        jump: &Instruction,
        program: &Program,
        context: &Context<'_>,
    ) -> Option<Question> {
        let (holds, commands) = (Condition::from_code(jump.condition()?.into())?, context.commands);
        let variable = |index: usize| commands.variables().get((*test.values.get(index)?).into());
        let operand = |index: usize| line.operand(test, index, context);
        match *test.effects.iter().find(|effect| effect.compares())? {
            Effect::TestFlag(tested) => {
                let is_set =
                    [Condition::FLAG_UNSET, Condition::FLAG_SET].iter().position(|known| *known == holds)? == 1;
                let subject = match operand(0) {
                    flag if matches!(tested, Flag::Numbered(_)) && names_flag(&flag, commands) => flag,
                    flag => Expr::call(test.command.name, vec![flag]),
                };
                Some(Question { subject, taken_if: TakenIf::Flag { is_set } })
            }
            Effect::Compare { right, .. } => {
                let is_literal = right.variable().is_none();
                let (subject, other) = (operand(0), operand(1));
                let is_simple = |expr: &Expr| matches!(expr.kind, ExprKind::Name(_) | ExprKind::Number(..));
                let is_negative = program.field_at(test.offset_of(1))?.value? < 0;
                let compiles_alike = variable(1).is_none() == is_literal
                    && is_simple(&subject)
                    && (is_literal || is_simple(&other))
                    && !other.any(&|part| names_flag(part, commands))
                    && (!is_negative || matches!(holds, Condition::Equal | Condition::Different));
                let constant = is_literal.then_some(right.operand().word());
                let variable = variable(0).filter(|_| compiles_alike)?;
                Some(Question { subject, taken_if: TakenIf::Comparison { variable, holds, other, constant } })
            }
            _ => None,
        }
    }

    /// Whether the subject lies between two constants.
    pub fn within(subject: Expr, first: Option<Expr>, last: Expr) -> Question {
        Question { subject, taken_if: TakenIf::Within { first, last } }
    }

    /// Whether the jump is taken when the subject has this value. None unless it is compared with a constant.
    pub fn is_taken_at(&self, value: u16) -> Option<bool> {
        let TakenIf::Comparison { holds, constant, .. } = &self.taken_if else { return None };
        Some(holds.holds(value.cmp(&(*constant)?)))
    }

    pub fn is_always_taken(&self) -> bool {
        matches!(self.taken_if, TakenIf::Comparison { holds: Condition::GreaterEqual, constant: Some(0), .. })
    }

    /// The variable that is the subject of a comparison.
    pub fn variable(&self) -> Option<VarId> {
        match self.taken_if {
            TakenIf::Comparison { variable, .. } => Some(variable),
            TakenIf::Flag { .. } | TakenIf::Within { .. } => None,
        }
    }

    /// The variable and the constant, where the jump's being taken is `when` if they are equal.
    pub fn equality(&self, when: bool) -> Option<(VarId, u16, &Expr)> {
        let TakenIf::Comparison { variable, holds, other, constant } = &self.taken_if else { return None };
        let wanted = if when { Condition::Equal } else { Condition::Different };
        (*holds == wanted).then_some((*variable, (*constant)?, other))
    }

    /// The condition whose truth is `when` if the jump is taken.
    pub fn condition(&self, when: bool) -> Expr {
        match &self.taken_if {
            TakenIf::Flag { is_set } if *is_set == when => self.subject.clone(),
            TakenIf::Flag { .. } => Expr::unary(UnaryOp::Not, self.subject.clone()),
            TakenIf::Within { first, last } => {
                let side = |holds: Condition, end: &Expr| {
                    comparison(self.subject.clone(), if when { holds } else { holds.inverse() }, end.clone())
                };
                let operator = if when { BinaryOp::And } else { BinaryOp::Or };
                let upper = side(Condition::LessEqual, last);
                first
                    .iter()
                    .fold(upper, |upper, first| Expr::binary(operator, side(Condition::GreaterEqual, first), upper))
            }
            TakenIf::Comparison { holds, other, .. } => {
                comparison(self.subject.clone(), if when { *holds } else { holds.inverse() }, other.clone())
            }
        }
    }
}
