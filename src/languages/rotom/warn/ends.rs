//! Code that a script can reach, and that goes on into movements or past the last byte.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::flow::{Direction, Graph};
use crate::languages::commands::Commands;
use crate::languages::rotom::blocks::{self, Block, Content, Listing};
use crate::languages::rotom::instruction::Op;
use crate::languages::rotom::resolve::Scope;
use crate::languages::rotom::typed::{Layout, is_generated};

pub(in crate::languages::rotom) fn open_ends(blocks: &[Block], layout: &Layout, scope: &mut Scope) {
    if layout.slots.is_empty()
        && layout.table.is_none()
        && let Some(first) = blocks::instructions(blocks).find(|it| matches!(it.op, Op::Command(_)))
    {
        let warning = Diagnostic::new(Code::NoScripts, "This file has no script, so nothing can run its code");
        scope.reporter.report(warning.at(first.span).help("put 'script Name #1:' above the first command"));
    }
    let is_code = |block: &Block| matches!(block.content, Content::Code);
    let is_open = |at: &usize| !blocks.get(at + 1).is_some_and(is_code) && runs_on(&blocks[*at], scope.commands);
    let open: Vec<_> = (0..blocks.len()).filter(is_open).collect();
    if open.is_empty() {
        return;
    }
    let listing = Listing::new(blocks, scope.commands);
    // The first graph knows which routines return. The second keeps a return from leading to a call that never runs.
    let [returning, entered] = [Graph::following_calls, Graph::stepping_over_calls]
        .map(|graph| graph(&listing.flows).reach(Direction::Forward, listing.entry_points(layout), |_| false));
    let block_ends: Vec<_> =
        listing.matching(|node| node.instruction.is_none()).skip(1).chain([listing.nodes.len()]).collect();
    for at in open.into_iter().filter(|at| returning[block_ends[*at]] && entered[block_ends[*at]]) {
        let next = blocks
            .get(at + 1)
            .and_then(|next| next.label.filter(|label| !is_generated(label.name)).zip(Some(next.content)));
        let warning = match next {
            Some((label, Content::Movements { header, .. })) => {
                Diagnostic::new(Code::MovementAsCode, format!("The script runs on into the action '{}'", label.name))
                    .also(header, "the game takes these movements for commands")
            }
            _ => Diagnostic::new(Code::FallsOffEnd, "The script runs off the end of the file"),
        };
        let last = listing.nodes[block_ends[at] - 1].span().unwrap_or(scope.reporter.here);
        scope.reporter.report(warning.at(last).help("finish with 'End', 'Return' or a 'Jump' after this"));
    }
}

/// A macro that is not whole commands may end the script, for all that is known.
fn runs_on(block: &Block, commands: &Commands) -> bool {
    matches!(block.content, Content::Code)
        && block
            .instructions
            .last()
            .is_none_or(|last| !matches!(last.op, Op::Opaque(_)) && last.flow(last.command(commands)).continues())
}
