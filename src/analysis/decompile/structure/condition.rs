//! A test with its conditional jump, and the condition that a run of them stands for.

use super::Context;
use crate::analysis::decompile::line::Line;
use crate::analysis::decompile::question::Question;
use crate::base::game::VarId;
use crate::formats::bytecode::{Offset, Program};
use crate::languages::commands::Role;
use crate::languages::rotom::syntax::{BinaryOp, Expr};

#[derive(Clone)]
pub(super) struct Test {
    pub question: Question,
    pub end: Offset,
    pub target: Offset,
    /// The target as it was written.
    pub label: Expr,
    /// One line says all of it, the variable included.
    pub is_concise: bool,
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
        let question = Question::read(first, test, jump, program, context)?;
        let (_, target) = jump.targets().next()?;
        let is_concise = lines.len() == 1 && first.written(test, 0).is_some();
        Some(Test { question, end: jump.end, target, label: last.target()?, is_concise })
    }

    pub fn mentions(&self, wanted: VarId) -> bool {
        self.question.variable() == Some(wanted)
    }
}

/// The condition for which `tests` go to `target` when its truth is `when`, and else past their end.
/// This undoes what the compiler does with `and` and `or`.
pub(super) fn join(tests: &[Test], when: bool, target: Offset) -> Option<Expr> {
    let last = tests.last().filter(|last| last.target == target)?;
    if tests.len() == 1 {
        return Some(last.question.condition(when));
    }
    (1..tests.len()).rev().find_map(|split| {
        let (left, right) = tests.split_at(split);
        // The truth of the left side that settles the whole.
        let (settling, settled) = if left[split - 1].target == target { (when, target) } else { (!when, last.end) };
        let operator = if settling { BinaryOp::Or } else { BinaryOp::And };
        Some(Expr::binary(operator, join(left, settling, settled)?, join(right, when, target)?))
    })
}
