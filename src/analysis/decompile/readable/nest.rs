//! From the graph to nested code.
//!
//! A block with one way in goes where that way starts. One with several goes after the structure that they all
//! pass through. Every other exit is a jump, so any placing is right, and a good one lets [`super::jumps`] drop it.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::dominators::Dominators;
use super::graph::{Exit, Graph};
use super::node::{Arm, BlockId, Body, Choice, Node, Routines};

/// Code that would nest deeper starts again at the top level. This also bounds the recursion of later passes.
const DEEPEST: usize = 40;
/// A way out of a loop with more lines goes after the loop, even if there are others.
const LONGEST_EXIT: usize = 8;
/// A test that starts a loop of more lines, and ends the script, reads better as an early exit.
const LONGEST_WHILE: usize = 25;

struct Nester<'a> {
    graph: &'a Graph,
    dominators: Dominators,
    /// The block stands in the arm that leads to it.
    is_in_arm: Vec<bool>,
    /// The blocks that may follow each block's exit, and those that may follow the loop that it starts.
    followers: Vec<Vec<BlockId>>,
    after_loop: Vec<Vec<BlockId>>,
    /// The lines of each block and of those that it dominates.
    lengths: Vec<usize>,
    /// No exit leads out of those blocks.
    is_closed: Vec<bool>,
    /// Blocks that are still to be placed at the top level.
    routines: Vec<BlockId>,
}

pub(super) fn routines(graph: &Graph) -> Routines {
    let mut nester = Nester::new(graph);
    let mut routines = Routines::new();
    while let Some(start) = nester.routines.pop() {
        routines.insert(start, nester.sequence(start));
    }
    routines
}

/// Unused code has no say in where the rest goes.
fn successors(graph: &Graph) -> Vec<Vec<BlockId>> {
    let targets = graph.blocks.iter().map(|block| {
        block.exit.targets().into_iter().filter(|target| !block.is_unused || graph.blocks[*target].is_unused).collect()
    });
    targets.collect()
}

fn dominators(graph: &Graph, successors: &[Vec<BlockId>]) -> Dominators {
    let mut is_root: Vec<_> = graph.blocks.iter().map(|block| block.is_fixed()).collect();
    // A block may have lost every way in but those from unused code.
    let mut is_reached = vec![false; is_root.len()];
    Dominators::new(successors, &is_root).order.into_iter().for_each(|block| is_reached[block] = true);
    graph.blocks.iter().flat_map(|it| it.exit.targets()).for_each(|target| is_root[target] |= !is_reached[target]);

    let (unbounded, mut depths) = (Dominators::new(successors, &is_root), vec![0; is_root.len()]);
    for &block in &unbounded.order {
        let Some(parent) = unbounded.parent[block] else { continue };
        let depth =
            depths[parent] + usize::from(unbounded.has_one_way_in(block)) + usize::from(unbounded.is_header(block));
        is_root[block] = depth > DEEPEST && !successors[block].is_empty();
        depths[block] = if is_root[block] { 0 } else { depth };
    }
    Dominators::new(successors, &is_root)
}

impl<'a> Nester<'a> {
    fn new(graph: &'a Graph) -> Nester<'a> {
        let (successors, count) = (successors(graph), graph.blocks.len());
        let dominators = dominators(graph, &successors);
        let mut levels = vec![0; count];
        dominators.order.iter().for_each(|&it| levels[it] = dominators.parent[it].map_or(0, |above| levels[above] + 1));
        let mut lengths: Vec<_> = graph.blocks.iter().map(|block| block.nodes.len() + 1).collect();
        let mut highest_target: Vec<_> =
            successors.iter().map(|all| all.iter().map(|it| levels[*it]).min().unwrap_or(usize::MAX)).collect();
        for &block in dominators.order.iter().rev() {
            if let Some(parent) = dominators.parent[block] {
                lengths[parent] += lengths[block];
                highest_target[parent] = highest_target[parent].min(highest_target[block]);
            }
        }
        let mut nester = Nester {
            graph,
            is_in_arm: vec![false; count],
            followers: vec![Vec::new(); count],
            after_loop: vec![Vec::new(); count],
            lengths,
            is_closed: highest_target.iter().zip(&levels).map(|(target, own)| target > own).collect(),
            routines: Vec::new(),
            dominators,
        };
        nester.choose_places();
        nester
    }

    fn choose_places(&mut self) {
        let (dominators, around) = (&self.dominators, self.dominators.loops());
        let is_header: Vec<_> = (0..around.len()).map(|block| dominators.is_header(block)).collect();
        let loops_of = |block: BlockId| {
            std::iter::successors(if is_header[block] { Some(block) } else { around[block] }, |it| around[*it])
        };
        // For each loop, the blocks that only it leads to.
        let mut exits = vec![Vec::new(); around.len()];
        for &block in &dominators.order {
            let Some(parent) = dominators.parent[block] else {
                self.routines.push(block);
                continue;
            };
            let left = loops_of(parent).take_while(|header| loops_of(block).all(|own| own != *header)).last();
            let is_choice = matches!(self.graph.blocks[parent].exit, Exit::Choice(_));
            match left {
                _ if is_choice && dominators.has_one_way_in(block) => {
                    self.is_in_arm[block] = true;
                    left.into_iter().for_each(|header| exits[header].push(block));
                }
                Some(header) => self.after_loop[header].push(block),
                None => self.followers[parent].push(block),
            }
        }
        for (header, exits) in exits.iter().enumerate() {
            // A loop that starts with a test for its end is a plain `while`.
            let is_test = |exit: &&BlockId| {
                let block = &self.graph.blocks[header];
                let is_plain = !self.is_closed[**exit] || self.lengths[header] - self.lengths[**exit] <= LONGEST_WHILE;
                is_plain
                    && dominators.parent[**exit] == Some(header)
                    && block.nodes.is_empty()
                    && block.exit.targets().len() == 2
            };
            let longest = exits.iter().max_by_key(|exit| self.lengths[**exit]);
            let chosen = exits
                .iter()
                .find(is_test)
                .or(longest.filter(|it| exits.len() == 1 || self.lengths[**it] > LONGEST_EXIT));
            if let Some(&exit) = chosen.filter(|_| self.after_loop[header].is_empty()) {
                self.is_in_arm[exit] = false;
                self.after_loop[header].push(exit);
            }
        }
    }

    /// The block, and after it what it leads to and nothing else has to hold.
    fn sequence(&mut self, start: BlockId) -> Vec<Node> {
        let (mut nodes, mut waiting) = (Vec::new(), FxHashSet::default());
        self.block(start, &mut nodes, &mut waiting);
        self.follow(nodes, waiting)
    }

    fn follow(&mut self, mut nodes: Vec<Node>, mut waiting: FxHashSet<BlockId>) -> Vec<Node> {
        while !waiting.is_empty() {
            let mut wanted = Vec::new();
            last_jumps(&nodes, &mut wanted);
            // Code that goes on to more code comes first. Of the rest, the longest is the main way.
            let merit = |block: &BlockId| {
                let length = if self.is_closed[*block] { self.lengths[*block] } else { usize::MAX };
                (length, Reverse(self.dominators.rank[*block]))
            };
            let Some(next) = wanted.into_iter().filter(|it| waiting.contains(it)).max_by_key(merit) else { break };
            waiting.remove(&next);
            self.block(next, &mut nodes, &mut waiting);
        }
        self.routines.extend(waiting);
        nodes
    }

    fn block(&mut self, id: BlockId, nodes: &mut Vec<Node>, waiting: &mut FxHashSet<BlockId>) {
        nodes.push(Node::Label(id));
        if !self.dominators.is_header(id) {
            return self.code(id, nodes, waiting);
        }
        let (mut body, mut inside) = (Vec::new(), FxHashSet::default());
        self.code(id, &mut body, &mut inside);
        nodes.push(Node::Loop(id, self.follow(body, inside)));
        waiting.extend(&self.after_loop[id]);
    }

    fn code(&mut self, id: BlockId, nodes: &mut Vec<Node>, waiting: &mut FxHashSet<BlockId>) {
        let block = &self.graph.blocks[id];
        nodes.extend_from_slice(&block.nodes);
        waiting.extend(&self.followers[id]);
        match &block.exit {
            Exit::Goto(target) => nodes.push(Node::Jump(*target)),
            Exit::Choice(Choice { head, arms }) => {
                let arms = arms.iter().map(|Arm { guard, comments, to }| {
                    let is_here = self.is_in_arm[*to] && self.dominators.parent[*to] == Some(id);
                    let nodes = if is_here { self.sequence(*to) } else { vec![Node::Jump(*to)] };
                    Arm { guard: guard.clone(), comments: comments.clone(), to: Body { start: None, nodes } }
                });
                nodes.push(Node::Choice(Choice { head: head.clone(), arms: arms.collect() }));
            }
            Exit::Stop | Exit::RunsOff => {}
            Exit::Removed | Exit::Branch(_) => unreachable!("each branch is a choice by now, and leads to a block"),
        }
    }
}

/// The targets of the jumps that would not be needed if their target came next.
fn last_jumps(nodes: &[Node], targets: &mut Vec<BlockId>) {
    match nodes.last() {
        Some(Node::Jump(target)) => targets.push(*target),
        Some(Node::Choice(choice)) => choice.arms.iter().for_each(|arm| last_jumps(&arm.to.nodes, targets)),
        Some(Node::Loop(_, body)) => super::jumps::targets(body, &mut |target| targets.push(target)),
        _ => {}
    }
}
