//! `SetVar X, 1` becomes `X = 1`, and likewise for sums and flags.

use super::graph::Graph;
use super::listing::Facts;
use super::node::Node;
use crate::analysis::decompile::question::names_flag;
use crate::base::effect::{Effect, Value};
use crate::base::game::VarId;
use crate::languages::commands::{Commands, Role};
use crate::languages::rotom::syntax::{BinaryOp, Expr, ExprKind, StatementKind};

pub(super) fn respell(graph: &mut Graph, commands: &Commands) {
    for node in graph.blocks.iter_mut().flat_map(|block| &mut block.nodes) {
        if let Node::Line(line) = node
            && let Some(assignment) = assignment(&line.facts, commands)
        {
            line.kind = assignment;
        }
    }
}

fn assignment(facts: &Facts, commands: &Commands) -> Option<StatementKind> {
    // A macro's name may say more than its command. One that copies to a fixed variable only starts a run of tests.
    let role = facts.role.filter(|role| facts.is_direct || *role == Role::CopyVariable)?;
    let target = facts.operands.first().filter(|target| target.as_name().is_some())?;
    let assign =
        |operator, value: Expr| Some(StatementKind::Assign { target: Box::new(target.clone()), operator, value });
    if matches!(role, Role::SetFlag | Role::ClearFlag) {
        return assign(None, ExprKind::Bool(role == Role::SetFlag).into()).filter(|_| names_flag(target, commands));
    }
    let (variable, operator, value) = facts.effects.iter().find_map(|effect| match *effect {
        Effect::Assign { variable, value } => Some((variable, None, value)),
        Effect::Add { variable, amount, subtracts } => {
            Some((variable, Some(if subtracts { BinaryOp::Subtract } else { BinaryOp::Add }), amount))
        }
        _ => None,
    })?;
    let (written, is_variable) = (&facts.operands[1], |number: u32| commands.variables().get(number.into()).is_some());
    // After `=`, a variable stands for what it holds and a flag for its state, even inside arithmetic.
    let means_the_same = match value {
        Value::Variable(source) => is_variable(source.value) && written.as_name().is_some(),
        Value::Literal(number) if matches!(written.kind, ExprKind::Binary(..)) => number.value < VarId::FIRST.0.into(),
        Value::Literal(number) => !is_variable(number.value),
    };
    let is_safe = means_the_same && is_variable(variable.value) && !written.any(&|part| names_flag(part, commands));
    assign(operator, written.clone()).filter(|_| is_safe)
}
