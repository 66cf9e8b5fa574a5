//! Giving each placeholder a text buffer that the script has not filled for a use of its own.

use super::blocks::{self, Block, Listing};
use super::instruction::{Constant, Instruction, Origin, Value};
use super::messages::StringLiteral;
use super::reporter::Reporter;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::effect::Effect;
use crate::base::flow::{Direction, Graph};
use crate::languages::commands::Commands;

fn is_for_placeholder(instruction: &Instruction) -> bool {
    matches!(instruction.origin, Origin::Placeholder { .. })
}

pub(super) fn choose(
    blocks: &mut [Block],
    strings: &mut [StringLiteral],
    commands: &Commands,
    reporter: &mut Reporter,
) {
    if !blocks::instructions(blocks).any(is_for_placeholder) {
        return;
    }
    let count = commands.engine().text_buffers;
    let is_filled = filled_by_author(&Listing::new(blocks, commands), count);
    // The buffers of the command that comes next.
    let mut taken = Vec::new();
    blocks::rewrite(blocks, |at, mut instruction| {
        let Origin::Placeholder { string, index } = instruction.origin else {
            taken.clear();
            return Some(instruction);
        };
        // The game's own scripts count from 0, so the last buffers are the least likely to hold a caller's text.
        let Some(buffer) = (0..count).rev().find(|it| !taken.contains(it) && !is_filled[usize::from(*it)][at]) else {
            let error = Diagnostic::new(Code::InvalidPlaceholder, "No text buffer is left for this message")
                .note(format!("the game has {count}, for its placeholders and for what the script fills by itself"));
            reporter.report(error.at(instruction.span).help("split the message"));
            return Some(instruction);
        };
        taken.push(buffer);
        strings[string.0].set_buffer(index, buffer);
        instruction.operands[0].value = Value::Constant(Constant::number(buffer.into()));
        Some(instruction)
    });
}

/// For each buffer and each node, whether a command of the author's may have filled the buffer before.
fn filled_by_author(listing: &Listing, count: u16) -> Vec<Vec<bool>> {
    let graph = Graph::following_calls(&listing.flows);
    let fills = |buffer: u16| {
        listing.matching(move |node| {
            let is_this = |effect: &Effect<super::instruction::Operand>| {
                matches!(effect, Effect::FillBuffer(Some(it)) if it.operand().constant() == Some(buffer.into()))
            };
            !node.instruction.is_some_and(is_for_placeholder) && node.effects().iter().any(is_this)
        })
    };
    (0..count).map(|buffer| graph.reach(Direction::Forward, fills(buffer), |_| false)).collect()
}
