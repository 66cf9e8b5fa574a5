//! Routines that can move to their call, and calls that exclude each other.

use rustc_hash::FxHashMap;

use super::graph::{Branch, Exit, Graph};
use super::listing::Line;
use super::node::{BlockId, Node};
use crate::base::flow::Flow;
use crate::base::game::VarId;
use crate::languages::commands::{Commands, Role};

/// A longer routine reads better under its name.
const LONGEST_NAMED: usize = 10;
/// The same for one whose label says nothing.
const LONGEST_UNNAMED: usize = 60;
/// How many lines are searched for a change to a variable.
const LONGEST_SEARCH: usize = 200;

/// The routine that the block calls last of all, and the block after it.
fn last_call(graph: &Graph, id: BlockId) -> Option<(BlockId, BlockId)> {
    let facts = &graph.blocks[id].nodes.last()?.as_line()?.facts;
    match (facts.role?, facts.flow, &graph.blocks[id].exit) {
        (Role::Call, Flow::Call(routine), Exit::Goto(next)) => Some((graph.labels[&routine], *next)),
        _ => None,
    }
}

/// The blocks that can run from `start` on. None if they have more than `longest` lines.
fn region(graph: &Graph, start: BlockId, follows_calls: bool, longest: usize) -> Option<Vec<BlockId>> {
    let (mut blocks, mut pending, mut length) = (Vec::new(), vec![start], 0);
    while let Some(id) = pending.pop() {
        if blocks.contains(&id) {
            continue;
        }
        let block = &graph.blocks[id];
        length += (block.nodes.len() + usize::from(matches!(block.exit, Exit::Branch(_)))).max(1);
        if length > longest {
            return None;
        }
        blocks.push(id);
        pending.extend(block.exit.targets());
        let callees = block.lines().filter_map(|line| line.facts.flow.target()).filter(|_| follows_calls);
        pending.extend(callees.map(|label| graph.labels[&label]));
    }
    Some(blocks)
}

/// In a run of calls on different values of one variable, each call leads past the rest of the run.
pub(super) fn skip_other_cases(graph: &mut Graph, commands: &Commands) {
    let arrivals = graph.arrivals();
    // The variable, its value, the routine and what follows, if the branch only makes a call.
    let case = |graph: &Graph, id: BlockId| {
        let Exit::Branch(branch) = &graph.blocks[id].exit else { return None };
        let Branch { question, taken, otherwise, .. } = &**branch;
        let ((variable, value, _), (routine, next)) = (question.equality(true)?, last_call(graph, *taken)?);
        let is_only_call = graph.blocks[*taken].nodes.len() == 1 && arrivals[*taken] == 1 && next == *otherwise;
        is_only_call.then_some((variable, value, routine, *taken, next))
    };
    let keeps = |graph: &Graph, routine, variable: VarId| {
        region(graph, routine, true, LONGEST_SEARCH).is_some_and(|blocks| {
            !blocks.iter().flat_map(|id| graph.blocks[*id].lines()).any(|it| it.facts.may_change(variable, commands))
        })
    };
    for mut id in 0..graph.blocks.len() {
        let (mut subject, mut calls) = (None, FxHashMap::default());
        while let Some((variable, value, routine, call, next)) = case(graph, id)
            && *subject.get_or_insert(variable) == variable
            && !calls.contains_key(&value)
        {
            calls.insert(value, call);
            id = next;
            let block = &graph.blocks[next];
            if arrivals[next] != 2 || block.is_fixed() || !block.nodes.is_empty() || !keeps(graph, routine, variable) {
                break;
            }
        }
        calls.into_values().for_each(|call| graph.blocks[call].exit = Exit::Goto(id));
    }
}

/// Moves each short routine that has one call to that call.
pub(super) fn inline(graph: &mut Graph) {
    let mut arrivals = graph.arrivals();
    for id in 0..graph.blocks.len() {
        let Some((routine, next)) = last_call(graph, id).filter(|_| !graph.blocks[id].is_unused) else { continue };
        let Some(blocks) = private_region(graph, routine, &arrivals).filter(|blocks| !blocks.contains(&id)) else {
            continue;
        };
        replace_last_line(graph, id, routine);
        (graph.blocks[routine].mentions, arrivals[routine]) = (0, arrivals[routine] + 1);
        arrivals[next] -= 1;
        for inner in blocks {
            if graph.blocks[inner].lines().next_back().is_some_and(|line| line.facts.role == Some(Role::Return)) {
                replace_last_line(graph, inner, next);
                arrivals[next] += 1;
            }
        }
    }
}

/// The blocks of a short routine that returns, if its one call is the only way to them.
fn private_region(graph: &Graph, routine: BlockId, arrivals: &[usize]) -> Option<Vec<BlockId>> {
    let start = Some(&graph.blocks[routine]).filter(|it| it.mentions == 1 && !it.is_entry_point)?;
    let blocks = region(graph, routine, false, if start.title.is_some() { LONGEST_NAMED } else { LONGEST_UNNAMED })?;
    let all = || blocks.iter().map(|id| &graph.blocks[*id]);
    let inner_exits: usize = all().map(|block| block.exit.targets().len()).sum();
    let hides_return = |line: &Line| {
        line.facts.is_opaque
            || matches!(line.facts.flow, Flow::Jump(_) | Flow::Branch(_))
            || line.facts.flow == Flow::Return && line.facts.role.is_none()
    };
    let is_private = inner_exits == blocks.iter().map(|id| arrivals[*id]).sum::<usize>()
        && !matches!(start.exit, Exit::RunsOff)
        && all().skip(1).all(|block| !block.is_fixed())
        && all().flat_map(|block| block.lines()).any(|line| line.facts.flow == Flow::Return)
        && !all().flat_map(|block| block.lines()).any(hides_return);
    is_private.then_some(blocks)
}

/// Puts a jump in place of a call or a return.
fn replace_last_line(graph: &mut Graph, id: BlockId, target: BlockId) {
    let block = &mut graph.blocks[id];
    if let Some(Node::Line(line)) = block.nodes.pop() {
        block.nodes.extend(Node::note(&line.comments));
    }
    block.exit = Exit::Goto(target);
}
