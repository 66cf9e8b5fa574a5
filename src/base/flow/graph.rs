//! A directed graph over nodes numbered from 0, with reachability and a dataflow solver.

use std::collections::BTreeSet;

use super::Flow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    /// Along the edges, as the script runs.
    Forward,
    Backward,
}

#[derive(Debug)]
pub(crate) struct Graph {
    /// The caller's nodes. Any after them only carry returns to their calls.
    nodes: usize,
    successors: Adjacency,
    predecessors: Adjacency,
}

/// The neighbours of node `n` are `targets[starts[n]..starts[n + 1]]`.
#[derive(Debug)]
struct Adjacency {
    starts: Vec<usize>,
    targets: Vec<usize>,
}

impl Adjacency {
    fn new(nodes: usize, edges: impl DoubleEndedIterator<Item = (usize, usize)> + Clone) -> Adjacency {
        let mut starts = vec![0; nodes + 1];
        edges.clone().for_each(|(from, _)| starts[from] += 1);
        (1..=nodes).for_each(|node| starts[node] += starts[node - 1]);
        // Each entry now marks the end of its node's range, and moves to its start as the range fills.
        let mut targets = vec![0; starts[nodes]];
        for (from, to) in edges.rev() {
            starts[from] -= 1;
            targets[starts[from]] = to;
        }
        Adjacency { starts, targets }
    }

    fn of(&self, node: usize) -> &[usize] {
        &self.targets[self.starts[node]..self.starts[node + 1]]
    }
}

impl Graph {
    /// Each edge is a pair of nodes below `nodes`.
    pub fn new(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Graph {
        let edges: Vec<_> = edges.into_iter().collect();
        let successors = Adjacency::new(nodes, edges.iter().copied());
        Graph { nodes, successors, predecessors: Adjacency::new(nodes, edges.iter().map(|&(from, to)| (to, from))) }
    }

    /// The graph of code in which each instruction is followed by the next, and one more node stands
    /// for the end of the file. A call leads both to its routine and to what follows the call, and a
    /// return leads nowhere. This answers what a routine can reach.
    pub fn stepping_over_calls(flows: &[Flow<usize>]) -> Graph {
        let edges = flows.iter().enumerate().flat_map(|(node, flow)| {
            flow.target().into_iter().chain(flow.continues().then_some(node + 1)).map(move |next| (node, next))
        });
        Graph::new(flows.len() + 1, edges)
    }

    /// The same nodes, but a call leads only to its routine, and a return leads to what follows each
    /// call of a routine that the return is part of. This is the graph for dataflow, such as liveness.
    pub fn following_calls(flows: &[Flow<usize>]) -> Graph {
        // An edge from each return to each call would be quadratic. Instead every node has a twin, and
        // a return runs back through the twins to the start of its routine, and from there to the callers.
        let nodes = flows.len() + 1;
        let twin = |node| nodes + node;
        let mut edges = Vec::new();
        for (node, &flow) in flows.iter().enumerate() {
            edges.extend(flow.target().map(|target| (node, target)));
            edges.extend(matches!(flow, Flow::Next | Flow::Branch(_) | Flow::CallIf(_)).then_some((node, node + 1)));
            edges.extend(flow.continues().then_some((twin(node + 1), twin(node))));
            edges.extend(match flow {
                Flow::Return => Some((node, twin(node))),
                Flow::Jump(target) | Flow::Branch(target) => Some((twin(target), twin(node))),
                Flow::Call(routine) | Flow::CallIf(routine) => Some((twin(routine), node + 1)),
                Flow::Next | Flow::End => None,
            });
        }
        Graph { nodes, ..Graph::new(2 * nodes, edges) }
    }

    fn adjacency(&self, direction: Direction) -> &Adjacency {
        match direction {
            Direction::Forward => &self.successors,
            Direction::Backward => &self.predecessors,
        }
    }

    /// The nodes one edge away. The edges of a return in [`Graph::following_calls`] are left out.
    pub fn neighbours(&self, direction: Direction, node: usize) -> impl Iterator<Item = usize> {
        self.adjacency(direction).of(node).iter().copied().filter(|next| *next < self.nodes)
    }

    /// For each node, whether it is a seed or can be reached from one. A node that `stops` is
    /// reached, but leads no further.
    pub fn reach(
        &self,
        direction: Direction,
        seeds: impl IntoIterator<Item = usize>,
        stops: impl Fn(usize) -> bool,
    ) -> Vec<bool> {
        let adjacency = self.adjacency(direction);
        let mut reached = vec![false; adjacency.starts.len() - 1];
        let mut pending: Vec<_> = seeds.into_iter().collect();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut reached[node], true) && (node >= self.nodes || !stops(node)) {
                pending.extend(adjacency.of(node));
            }
        }
        reached.truncate(self.nodes);
        reached
    }

    /// Solves a dataflow problem, and gives the fact that arrives at each node: before it when going
    /// forward, after it when going backward. None where nothing arrives from the `seeds`. For
    /// liveness, seed every node with the empty set.
    ///
    /// `transfer` gives the fact on the node's other side. `join` merges the second fact into the
    /// first and tells whether that changed it, which may happen only a finite number of times.
    pub fn solve<F: Clone>(
        &self,
        direction: Direction,
        seeds: impl IntoIterator<Item = (usize, F)>,
        mut transfer: impl FnMut(usize, &F) -> F,
        mut join: impl FnMut(&mut F, &F) -> bool,
    ) -> Vec<Option<F>> {
        let adjacency = self.adjacency(direction);
        let mut facts: Vec<Option<F>> = vec![None; adjacency.starts.len() - 1];
        let mut merge = |known: &mut Option<F>, fact: &F| match known {
            Some(known) => join(known, fact),
            None => known.replace(fact.clone()).is_none(),
        };
        let seeds = seeds.into_iter().filter_map(|(node, fact)| merge(&mut facts[node], &fact).then_some(node));
        let mut pending: BTreeSet<usize> = seeds.collect();
        // Taking nodes in the order of the code visits most of them once.
        let take = if direction == Direction::Forward { BTreeSet::pop_first } else { BTreeSet::pop_last };
        while let Some(node) = take(&mut pending) {
            let arriving = facts[node].as_ref().expect("a pending node has a fact");
            let leaving = if node < self.nodes { transfer(node, arriving) } else { arriving.clone() };
            pending.extend(adjacency.of(node).iter().filter(|next| merge(&mut facts[**next], &leaving)));
        }
        facts.truncate(self.nodes);
        facts
    }
}
