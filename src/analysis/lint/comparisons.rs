//! Conditional jumps that test another comparison than their author meant.

use super::FileId;
use super::decoded::Decoded;
use super::findings::Findings;
use super::input::Site;
use crate::analysis::decode::Instruction;
use crate::base::diagnostic::Code;
use crate::base::effect::{Effect, Outcome};
use crate::base::flow::{Direction, Flow, Graph};

/// The comparison that the engine remembers. Where paths meet the greatest stands for all, so a
/// finding holds on every path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Remembered {
    Nothing,
    /// The instruction with this number has since written a result, and compared nothing.
    Outdated(usize),
    Fresh,
}

pub(super) fn check(decoded: &Decoded<'_>, file: FileId, findings: &mut Findings<'_>) {
    let Some(script) = decoded.file(file).map(|file| &file.script) else { return };
    let code: Vec<&Instruction> = script.instructions.values().collect();
    let is_suspect =
        |node: usize| code[node].condition().is_some() && node.checked_sub(1).is_none_or(|last| !compares(code[last]));
    if !(0..code.len()).any(is_suspect) {
        return;
    }
    let flows = script.flows();
    let starts = script.table.entries.iter().filter_map(|entry| code.binary_search_by_key(entry, |it| it.offset).ok());
    let transfer = |node: usize, before: &Remembered| match code.get(node) {
        Some(instruction) if compares(instruction) || instruction.has(Effect::Unknown) => Remembered::Fresh,
        Some(instruction) if gives_result(instruction) => Remembered::Outdated(node),
        _ => *before,
    };
    let join = |known: &mut Remembered, other: &Remembered| std::mem::replace(known, *other.max(known)) != *known;
    let seeds = starts.map(|start| (start, Remembered::Nothing));
    let remembered = Graph::following_calls(&flows).solve(Direction::Forward, seeds, transfer, join);
    let comparing = (0..code.len()).filter(|node| compares(code[*node]));
    let may_compare = Graph::stepping_over_calls(&flows).reach(Direction::Backward, comparing, |_| false);

    let site = |node: usize| Site { file, offset: code[node].offset };
    for node in (0..code.len()).filter(|node| is_suspect(*node)) {
        let cause = match (remembered[node], node.checked_sub(1).map(|last| flows[last])) {
            (Some(Remembered::Nothing), _) => None,
            (Some(Remembered::Outdated(writer)), _) => Some((writer, "this gives a result, but compares nothing")),
            (Some(Remembered::Fresh), Some(Flow::CallIf(routine))) if may_compare[routine] => {
                Some((node - 1, "the routine that this calls makes comparisons of its own"))
            }
            _ => continue,
        };
        let message = if cause.is_some() { "This tests an older comparison" } else { "Nothing has been compared yet" };
        let message = match remembered[node] {
            Some(Remembered::Fresh) => "This may test a comparison that the routine before it made",
            _ => message,
        };
        findings.report(Code::StaleComparison, site(node), message, |warning| {
            let explained = |(node, label)| (decoded.world.statement(site(node)), label);
            let warning =
                cause.map(explained).into_iter().fold(warning, |it, (span, label)| it.also_if_placed(span, label));
            warning.help("compare the variable, or check the flag, right before this")
        });
    }
}

fn compares(instruction: &Instruction) -> bool {
    instruction.effects.iter().any(Effect::compares)
}

fn gives_result(instruction: &Instruction) -> bool {
    instruction.effects.iter().any(|effect| match effect {
        Effect::Write { outcome, .. } => *outcome != Outcome::Zero,
        Effect::ShowMenu { .. } | Effect::CallShared { .. } => true,
        _ => false,
    })
}
