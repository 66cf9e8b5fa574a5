//! Joining tests with `and` and `or`, and turning a condition round.

use super::graph::{Exit, Graph};
use super::node::{Arm, BlockId, Choice, Guard, Head};
use crate::analysis::decompile::question::comparison;
use crate::languages::rotom::syntax::{BinaryOp, Expr, ExprKind, UnaryOp};

pub(super) const MOST_TESTS: usize = 8;

pub(super) fn negated(condition: Expr) -> Expr {
    match condition.kind {
        ExprKind::Unary(UnaryOp::Not, inner) => *inner,
        ExprKind::Binary(BinaryOp::And, left, right) => joined(BinaryOp::Or, negated(*left), negated(*right)),
        ExprKind::Binary(BinaryOp::Or, left, right) => joined(BinaryOp::And, negated(*left), negated(*right)),
        ExprKind::Binary(operator, left, right) if let Some(holds) = operator.condition() => {
            comparison(*left, holds.inverse(), *right)
        }
        _ => Expr::unary(UnaryOp::Not, condition),
    }
}

/// Grouped from the left, so that it needs no parentheses.
pub(super) fn joined(operator: BinaryOp, left: Expr, right: Expr) -> Expr {
    match right.kind {
        ExprKind::Binary(same, first, second) if same == operator => {
            Expr::binary(operator, joined(operator, left, *first), *second)
        }
        _ => Expr::binary(operator, left, right),
    }
}

/// The parts that `and` and `or` join.
pub(super) fn tests(condition: &Expr) -> Vec<&Expr> {
    match &condition.kind {
        ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, right) => [tests(left), tests(right)].concat(),
        _ => vec![condition],
    }
}

/// Whether it would have fewer of `not` and `!=` if it were turned round.
pub(super) fn is_negative(condition: &Expr) -> bool {
    let weight = |test: &Expr| match test.kind {
        ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Binary(BinaryOp::NotEqual, ..) => 1,
        ExprKind::Binary(operator, ..) if operator != BinaryOp::Equal => 0,
        _ => -1,
    };
    tests(condition).into_iter().map(weight).sum::<i32>() > 0
}

/// The condition of a block that ends in an `if`, and where it leads when that holds and when it does not.
fn two_way(graph: &Graph, id: BlockId) -> Option<(&Expr, [BlockId; 2])> {
    let Exit::Choice(Choice { head: Head::If, arms }) = &graph.blocks[id].exit else { return None };
    let [Arm { guard: Guard::Test(condition), to: then, .. }, otherwise] = &arms[..] else { return None };
    Some((condition, [*then, otherwise.to]))
}

/// Joins each test with the next where one way out of each leads to the same place.
pub(super) fn join_tests(graph: &mut Graph) {
    let mut arrivals = graph.arrivals();
    for _ in 0..MOST_TESTS {
        let joins = (0..graph.blocks.len()).rev().filter_map(|id| join_next(graph, id, &mut arrivals));
        if joins.count() == 0 {
            break;
        }
    }
}

fn join_next(graph: &mut Graph, id: BlockId, arrivals: &mut [usize]) -> Option<()> {
    let (first, ways) = two_way(graph, id)?;
    let (next, condition, then, shared) = (0..2).find_map(|way| {
        let (next, shared) = (ways[way], ways[1 - way]);
        let (second, onward) = two_way(graph, next).filter(|_| next != id && graph.is_bare_exit(next, arrivals))?;
        let own_way = 1 - onward.iter().position(|target| *target == shared)?;
        let side = |condition: &Expr, way| if way == 0 { condition.clone() } else { negated(condition.clone()) };
        let condition = joined(BinaryOp::And, side(first, way), side(second, own_way));
        (tests(&condition).len() <= MOST_TESTS).then_some((next, condition, onward[own_way], shared))
    })?;
    let next = graph.remove(next);
    let (Exit::Choice(first), Exit::Choice(second)) = (&mut graph.blocks[id].exit, next.exit) else { return None };
    let mut comments = std::mem::take(&mut first.arms[0].comments);
    comments.append(next.comments);
    second.arms.into_iter().for_each(|arm| comments.append(arm.comments));
    *first = Choice::two_way(condition, comments, then, shared);
    arrivals[shared] -= 1;
    Some(())
}
