//! A case that only calls is one `CallIf`, unless the callee could make a later case match too.

use rustc_hash::FxHashMap;

use crate::base::effect::Effect;
use crate::base::flow::{Direction, Graph};
use crate::base::game::Condition;
use crate::languages::asm::Argument;
use crate::languages::commands::{Commands, Kind, Role};
use crate::languages::rotom::blocks::{self, Block, Content, Listing, Node};
use crate::languages::rotom::instruction::{Instruction, Op, Origin, Value};
use crate::languages::rotom::reporter::Reporter;

/// Gives each such case a jump out of its `match`, where the callee may change the subject.
pub(in crate::languages::rotom) fn guard_case_calls(
    blocks: &mut [Block],
    commands: &Commands,
    reporter: &mut Reporter,
) {
    if !blocks::instructions(blocks).any(|instruction| matches!(instruction.origin, Origin::CaseCall { .. })) {
        return;
    }
    let needs_guard = calls_that_may_change_the_subject(&Listing::new(blocks, commands));
    blocks::rewrite(blocks, |node, call| {
        let (Origin::CaseCall { next_case, end, .. }, true) = (&call.origin, needs_guard[node]) else {
            return vec![call];
        };
        let span = call.span;
        let different = Argument::Number(Condition::Different.code().into(), span);
        let guarded: [(Role, &[Argument]); 3] = [
            (Role::JumpIf, &[different, Argument::Name(*next_case, span)]),
            (Role::Call, &[call.operands[1].argument()]),
            (Role::Jump, &[Argument::Name(*end, span)]),
        ];
        let instruction = |(role, operands)| {
            Some(Instruction::of_command(reporter.check_once(commands.role(role), span).ok()?, operands, span))
        };
        guarded.into_iter().filter_map(instruction).collect()
    });
}

fn calls_that_may_change_the_subject(listing: &Listing) -> Vec<bool> {
    let graph = Graph::stepping_over_calls(&listing.flows);
    let leads_to_anything = graph.reach(Direction::Backward, listing.matching(may_change_anything), |_| false);
    let (mut writers, mut calls) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
    for (at, node) in listing.nodes.iter().enumerate() {
        for variable in node.effects().iter().filter_map(Effect::written) {
            writers.entry(variable.constant()).or_default().push(at);
        }
        if let Some(Instruction { origin: Origin::CaseCall { subject, .. }, .. }) = node.instruction {
            calls.entry(*subject).or_default().push(at);
        }
    }
    let mut may_change = vec![false; listing.nodes.len()];
    for (subject, calls) in calls {
        let writers = writers.remove(&Some(subject.0.into())).unwrap_or_default();
        let leads_to_writer = graph.reach(Direction::Backward, writers, |_| false);
        for call in calls {
            let callee = listing.flows[call].target();
            may_change[call] = callee.is_none_or(|callee| leads_to_anything[callee] || leads_to_writer[callee]);
        }
    }
    may_change
}

/// The manual promises this very rule, since the bytes of a script depend on it: only a command with a
/// role is taken to change nothing but the variables that it names.
fn may_change_anything(node: Node) -> bool {
    use Role::{BlackOut, CallShared, ReturnShared, StartShared, Warp};
    let runs_other_code =
        |role: Role| role.shows_menu() || matches!(role, CallShared | StartShared | ReturnShared | Warp | BlackOut);
    let Some(instruction) = node.instruction else { return matches!(node.block.content, Content::Movements { .. }) };
    let jumps_to_number =
        instruction.operands.iter().any(|it| it.kind == Kind::Code && !matches!(it.value, Value::Label(_)));
    !matches!(instruction.op, Op::Align(_) | Op::Unreachable)
        && (node.role().is_none_or(runs_other_code) || jumps_to_number)
}
