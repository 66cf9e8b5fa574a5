//! Changes to the graph that leave each path with the same commands, and with fewer jumps.

use super::graph::{BasicBlock, Exit, Graph};
use super::node::{BlockId, Node};
use crate::base::effect::Effect;
use crate::languages::commands::Role;

/// A tail of more instructions is shared rather than repeated.
const LONGEST_COPY: usize = 5;
/// The same for a tail that sets a flag or a variable, which an author would want to find in one place.
const LONGEST_COPY_OF_CHANGE: usize = 2;
/// A tail that leads to another is short only once that one has been copied into it.
const ROUNDS_OF_COPYING: usize = 3;

/// Makes each exit skip the blocks that only jump on, and drops each test whose two ways then meet.
pub(super) fn thread_jumps(graph: &mut Graph) {
    let mut destinations: Vec<Option<BlockId>> = vec![None; graph.blocks.len()];
    // Most jumps lead down, so a test that is dropped here is skipped by those above it.
    for id in (0..graph.blocks.len()).rev() {
        let mut exit = std::mem::take(&mut graph.blocks[id].exit);
        for target in exit.targets_mut() {
            *target = destination(graph, *target, &mut destinations);
        }
        if let Exit::Branch(branch) = &exit
            && branch.taken == branch.otherwise
        {
            graph.blocks[id].nodes.extend(Node::note(&branch.comments));
            exit = Exit::Goto(branch.taken);
        }
        graph.blocks[id].exit = exit;
    }
    graph.remove_unreached();
}

/// Drops each test that always holds, such as `>= 0`, where that loses no code.
pub(super) fn drop_certain_tests(graph: &mut Graph) {
    for id in 0..graph.blocks.len() {
        if let Exit::Branch(branch) = &graph.blocks[id].exit
            && branch.question.is_always_taken()
            && branch.comments.is_empty()
            && graph.blocks[branch.otherwise].is_stub()
        {
            graph.blocks[id].exit = Exit::Goto(branch.taken);
        }
    }
}

fn destination(graph: &Graph, mut id: BlockId, known: &mut [Option<BlockId>]) -> BlockId {
    let mut path = Vec::new();
    while let (None, block @ BasicBlock { exit: Exit::Goto(next), .. }) = (known[id], &graph.blocks[id])
        && block.is_stub()
        && !block.is_entry_point
    {
        // This ends the search where the jumps run in a circle.
        known[id] = Some(id);
        path.push(std::mem::replace(&mut id, *next));
    }
    let end = known[id].unwrap_or(id);
    path.into_iter().for_each(|passed| known[passed] = Some(end));
    end
}

/// Appends each block to the one before it, where that is the only way to it.
pub(super) fn join_blocks(graph: &mut Graph) {
    let arrivals = graph.arrivals();
    let successor = |graph: &Graph, id: BlockId| match graph.blocks[id].exit {
        Exit::Goto(next) if arrivals[next] == 1 && next != id && !graph.blocks[next].is_fixed() => Some(next),
        _ => None,
    };
    // Starting only at the head of each run moves every line once.
    let mut is_head = vec![true; graph.blocks.len()];
    (0..graph.blocks.len()).filter_map(|id| successor(graph, id)).for_each(|next| is_head[next] = false);
    for id in (0..graph.blocks.len()).filter(|id| is_head[*id]) {
        while let Some(next) = successor(graph, id) {
            let (next, block) = (graph.remove(next), &mut graph.blocks[id]);
            block.nodes.extend(next.title.map(Node::Title).into_iter().chain(Node::note(&next.comments)));
            block.nodes.extend(next.nodes);
            block.exit = next.exit;
        }
    }
}

/// Gives each way to a short ending a copy of its own. Where the copies meet again, they are merged later.
pub(super) fn copy_short_tails(graph: &mut Graph) {
    for _ in 0..ROUNDS_OF_COPYING {
        graph.remove_unreached();
        join_blocks(graph);
        let arrivals = graph.arrivals();
        let is_shared_tail =
            |(block, arrivals): (&BasicBlock, usize)| (arrivals > 1 || block.is_fixed()) && is_short_tail(block);
        let is_copied: Vec<_> = graph.blocks.iter().zip(arrivals).map(is_shared_tail).collect();
        for id in 0..is_copied.len() {
            let mut exit = std::mem::take(&mut graph.blocks[id].exit);
            let has_title = !matches!(exit, Exit::Goto(_));
            for target in exit.targets_mut().into_iter().filter(|target| is_copied[**target]) {
                let tail = &graph.blocks[std::mem::replace(target, graph.blocks.len())];
                graph.blocks.push(BasicBlock {
                    title: tail.title.filter(|_| has_title),
                    nodes: tail.lines().cloned().map(Node::Line).collect(),
                    exit: Exit::Stop,
                    is_unused: graph.blocks[id].is_unused,
                    ..BasicBlock::default()
                });
            }
            graph.blocks[id].exit = exit;
        }
    }
    graph.remove_unreached();
    join_blocks(graph);
}

fn is_short_tail(block: &BasicBlock) -> bool {
    let facts = || block.lines().map(|line| &line.facts);
    let is_change =
        |effect: &Effect<_>| matches!(effect, Effect::SetFlag { .. } | Effect::Assign { .. } | Effect::Add { .. });
    let longest =
        if facts().any(|it| it.effects.iter().any(is_change)) { LONGEST_COPY_OF_CHANGE } else { LONGEST_COPY };
    matches!(block.exit, Exit::Stop)
        && block.comments.is_empty()
        && !block.nodes.iter().any(|node| matches!(node, Node::Note(_)))
        && facts().all(|it| !it.is_opaque && it.texts.is_empty() && it.role != Some(Role::ApplyMovement))
        && facts().map(|it| it.instructions).sum::<usize>() <= longest
}
