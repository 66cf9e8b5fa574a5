//! The `#if`s of a Rotom file: taking them out of one variant, and putting them between the variants' lines.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::languages::rotom::Decision;
use crate::languages::rotom::syntax::{BinaryOp, Block, Expr, ExprKind, StatementKind, UnaryOp};

/// Replaces each `#if` by the branch that was taken.
pub(super) fn decide(block: &mut Block, decisions: &[Decision]) {
    for mut statement in std::mem::take(block) {
        if let StatementKind::Conditional(branches) = statement.kind {
            let outcome = |at| decisions.iter().find(|decision| Some(decision.span) == at).map(|it| it.is_taken);
            // One in a proc that nothing calls has no outcome.
            let was_met = branches.first().is_some_and(|first| outcome(first.at.0).is_some());
            let mut branches = branches.into_iter().filter(|_| was_met);
            let mut taken = branches.find(|branch| outcome(branch.at.0) != Some(false)).map_or(vec![], |it| it.body);
            decide(&mut taken, decisions);
            block.extend(taken);
            continue;
        }
        if let StatementKind::Proc(proc) = &mut statement.kind {
            decide(&mut proc.body, decisions);
        }
        statement.blocks_mut().into_iter().for_each(|inner| decide(inner, decisions));
        block.push(statement);
    }
}

/// A piece of assembly that a directive cannot stand inside: whole lines, or a whole `#if`.
pub(super) type Piece = String;

/// What both have is written once, and the rest under the decision's condition.
pub(super) fn join(decision: &Decision, holds: &[Piece], fails: &[Piece]) -> Vec<Piece> {
    let (when, unless) = match decision.switch() {
        Some(name) => (format!("#ifdef {name}\n"), format!("#ifndef {name}\n")),
        None => (format!("#if {}\n", in_c(&decision.condition)), format!("#if !({})\n", in_c(&decision.condition))),
    };
    let mut joined = Vec::new();
    for change in capture_diff_slices(Algorithm::Myers, holds, fails) {
        let (tag, first, second) = change.as_tag_tuple();
        let (first, second) = (&holds[first], &fails[second]);
        match tag {
            DiffTag::Equal => joined.extend_from_slice(first),
            DiffTag::Delete => joined.push(format!("{when}{}#endif\n", first.concat())),
            DiffTag::Insert => joined.push(format!("{unless}{}#endif\n", second.concat())),
            DiffTag::Replace => joined.push(format!("{when}{}#else\n{}#endif\n", first.concat(), second.concat())),
        }
    }
    joined
}

fn in_c(condition: &Expr) -> String {
    let enclosed = |part: &Expr| match part.kind {
        ExprKind::Binary(..) | ExprKind::Unary(..) => format!("({})", in_c(part)),
        _ => in_c(part),
    };
    match &condition.kind {
        ExprKind::Bool(truth) => u8::from(*truth).to_string(),
        ExprKind::Number(value, _) => value.to_string(),
        ExprKind::Unary(UnaryOp::Not, inner) => format!("!{}", enclosed(inner)),
        ExprKind::Unary(operator, inner) => format!("{}{}", operator.symbol(), enclosed(inner)),
        ExprKind::Binary(BinaryOp::And, left, right) => format!("{} && {}", enclosed(left), enclosed(right)),
        ExprKind::Binary(BinaryOp::Or, left, right) => format!("{} || {}", enclosed(left), enclosed(right)),
        ExprKind::Binary(operator, left, right) => {
            format!("{} {} {}", enclosed(left), operator.symbol(), enclosed(right))
        }
        _ => condition.to_string(),
    }
}
