//! The graph as a row of steps, for questions of dataflow that follow calls.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::graph::{Exit, Graph};
use super::listing::Facts;
use super::node::BlockId;
use crate::analysis::decode::Stored;
use crate::base::effect::Effect;
use crate::base::flow::{self, Direction, Flow};
use crate::base::game::VarId;
use crate::languages::commands::Commands;

pub(super) struct Steps {
    pub all: Vec<Step>,
    /// The first step of each block.
    pub starts: Vec<usize>,
    pub flow: flow::Graph,
}

pub(super) struct Step {
    /// None for a jump.
    pub facts: Option<Rc<Facts>>,
    /// For a line: its block, and its index among the nodes.
    pub line: Option<(BlockId, usize)>,
}

impl Steps {
    /// The graph has no choices yet.
    pub fn new(graph: &Graph) -> Steps {
        let (mut all, mut flows, mut starts) = (Vec::new(), Vec::<Flow<BlockId>>::new(), Vec::new());
        for (id, block) in graph.blocks.iter().enumerate() {
            starts.push(all.len());
            for (index, line) in block.nodes.iter().enumerate().filter_map(|(at, node)| Some((at, node.as_line()?))) {
                all.push(Step { facts: Some(line.facts.clone()), line: Some((id, index)) });
                flows.push(line.facts.flow.map(|label| graph.labels[&label]));
            }
            if let Exit::Branch(branch) = &block.exit {
                all.push(Step { facts: Some(branch.facts.clone()), line: None });
                flows.push(Flow::Branch(branch.taken));
            }
            all.push(Step { facts: None, line: None });
            flows.push(block.exit.targets().pop().map_or(Flow::End, Flow::Jump));
        }
        let flows: Vec<_> = flows.into_iter().map(|flow| flow.map(|block| starts[block])).collect();
        Steps { all, starts, flow: flow::Graph::following_calls(&flows) }
    }

    pub fn matching(&self, test: impl Fn(&Facts) -> bool) -> Vec<usize> {
        (0..self.all.len()).filter(|at| self.all[*at].facts.as_deref().is_some_and(&test)).collect()
    }

    /// For each step, whether it leads to one of the `reads` with nothing on the way that `kills`.
    pub fn needs(&self, reads: Vec<usize>, kills: impl Fn(&Facts) -> bool) -> Vec<bool> {
        let mut is_killed: Vec<_> = self.all.iter().map(|step| step.facts.as_deref().is_some_and(&kills)).collect();
        is_killed.push(false);
        // A line reads before it writes.
        reads.iter().for_each(|at| is_killed[*at] = false);
        let reached = self.flow.reach(Direction::Backward, reads, |at| is_killed[at]);
        reached.into_iter().zip(is_killed).map(|(is_reached, is_killed)| is_reached && !is_killed).collect()
    }
}

/// Which variables hold a value that is still needed where a block starts.
pub(super) struct Liveness<'a> {
    steps: Steps,
    commands: &'a Commands,
    known: FxHashMap<(VarId, bool), Vec<bool>>,
}

impl<'a> Liveness<'a> {
    pub fn new(graph: &Graph, commands: &'a Commands) -> Liveness<'a> {
        Liveness { steps: Steps::new(graph), commands, known: FxHashMap::default() }
    }

    /// Whether a line of this file that names the variable may read it, after one of these blocks starts.
    pub fn is_read(&mut self, variable: VarId, blocks: &[BlockId]) -> bool {
        self.is_needed(variable, false, blocks)
    }

    /// Whether anything may. A shared script is taken to read none that a test has just used, which the proof checks.
    pub fn is_live(&mut self, variable: VarId, blocks: &[BlockId]) -> bool {
        !self.commands.variables().local.contains(&variable.0) || self.is_needed(variable, true, blocks)
    }

    fn is_needed(&mut self, variable: VarId, by_others: bool, blocks: &[BlockId]) -> bool {
        let reads = |facts: &Facts| {
            let is_read = |effect: &Effect<Stored>| match *effect {
                Effect::Read(it) | Effect::MayWrite(it) => it.variable() == variable,
                Effect::ReturnShared => by_others,
                _ => false,
            };
            by_others && facts.is_unknown() || facts.effects.iter().any(is_read)
        };
        let kills =
            |facts: &Facts| facts.effects.iter().filter_map(Effect::written).any(|it| it.variable() == variable);
        let steps = &self.steps;
        let needs =
            self.known.entry((variable, by_others)).or_insert_with(|| steps.needs(steps.matching(reads), kills));
        blocks.iter().any(|block| needs[steps.starts[*block]])
    }
}
