//! The states that a search has found, and the inputs that lead from one to another.

use rustc_hash::FxHashSet;

use crate::analysis::simulate::world::Input;

/// A position among the nodes, which are in the order of their distance from the start.
pub(super) type NodeId = u32;

/// What the game waits for in a state, from the best place for a play to end to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Move,
    Player,
    /// Something that a test gives beforehand.
    Fact,
}

pub(super) struct Node {
    /// The last step of the shortest play that leads here.
    pub way_in: Option<(NodeId, Input)>,
    pub kind: Kind,
    /// The first input that was tried here.
    pub way_on: Option<(NodeId, Input)>,
    /// The goal holds here, or has held on the way.
    pub is_done: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    /// The player pays nothing on it, and it rests on no guess that could stand for a payment.
    pub is_free: bool,
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

impl Graph {
    pub fn play_to(&self, node: NodeId) -> Vec<Input> {
        let steps =
            std::iter::successors(self.nodes[node as usize].way_in, |(from, _)| self.nodes[*from as usize].way_in);
        let mut play: Vec<_> = steps.map(|(_, input)| input).collect();
        play.reverse();
        play
    }

    /// The play to a node from which there is no way out, and on from there until it has gone round once.
    pub fn play_round(&self, node: NodeId) -> Vec<Input> {
        let (mut seen, mut play, mut at) = (FxHashSet::default(), self.play_to(node), node);
        while let Some((next, input)) = self.nodes[at as usize].way_on.filter(|_| seen.insert(at)) {
            play.push(input);
            at = next;
        }
        play
    }

    /// For each node, the other ends of the edges that `ends` keeps.
    fn neighbours(&self, ends: impl Fn(&Edge) -> Option<(NodeId, NodeId)>) -> Vec<Vec<NodeId>> {
        let mut neighbours = vec![Vec::new(); self.nodes.len()];
        self.edges.iter().filter_map(ends).for_each(|(node, other)| neighbours[node as usize].push(other));
        neighbours
    }

    /// The nodes from which no play leads to the goal.
    pub fn dead_ends(&self) -> Vec<NodeId> {
        let before = self.neighbours(|edge| Some((edge.to, edge.from)));
        let mut is_alive = vec![false; self.nodes.len()];
        let all = || 0..self.nodes.len() as NodeId;
        let mut waiting: Vec<_> = all().filter(|node| self.nodes[*node as usize].is_done).collect();
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut is_alive[node as usize], true) {
                waiting.extend(&before[node as usize]);
            }
        }
        all().filter(|node| !is_alive[*node as usize]).collect()
    }

    /// Two nodes get the same number if free edges lead from each to the other. This is Kosaraju's algorithm.
    pub fn free_cycles(&self) -> Vec<Option<NodeId>> {
        let mut after = self.neighbours(|edge| edge.is_free.then_some((edge.from, edge.to)));
        let (mut is_seen, mut finished) = (vec![false; self.nodes.len()], Vec::new());
        for root in 0..self.nodes.len() {
            let mut path = Vec::from_iter((!std::mem::replace(&mut is_seen[root], true)).then_some(root as NodeId));
            while let Some(&node) = path.last() {
                match after[node as usize].pop() {
                    Some(next) => path.extend((!std::mem::replace(&mut is_seen[next as usize], true)).then_some(next)),
                    None => finished.extend(path.pop()),
                }
            }
        }
        let before = self.neighbours(|edge| edge.is_free.then_some((edge.to, edge.from)));
        let mut cycles = vec![None; self.nodes.len()];
        for root in finished.into_iter().rev() {
            let mut waiting = vec![root];
            while let Some(node) = waiting.pop() {
                if cycles[node as usize].is_none() {
                    cycles[node as usize] = Some(root);
                    waiting.extend(&before[node as usize]);
                }
            }
        }
        cycles
    }
}
