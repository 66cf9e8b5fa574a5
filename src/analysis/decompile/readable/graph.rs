//! A file as basic blocks, and the statements that stand between them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::comments::Comments;
use super::definitions::names_in;
use super::listing::{Entry, Facts, Line, Listing, Test};
use super::node::{BlockId, Choice, Node};
use crate::analysis::decompile::question::Question;
use crate::analysis::decompile::structure::is_meaningful;
use crate::base::flow::Flow;
use crate::base::source::Symbol;
use crate::languages::commands::Role;
use crate::languages::rotom::syntax::{Block, Pragma, Slots, Statement, StatementKind};

#[derive(Default)]
pub(super) struct Graph {
    pub blocks: Vec<BasicBlock>,
    /// Actions, data and definitions, each with the number of blocks above it.
    pub others: Vec<(BlockId, Line)>,
    /// Actions that code or data runs into, or that another label stands for.
    pub fixed_actions: FxHashSet<Symbol>,
    pub rest: Block,
    pub labels: FxHashMap<Symbol, BlockId>,
}

#[derive(Clone, Default)]
pub(super) struct BasicBlock {
    pub label: Option<Symbol>,
    /// The label, if its name tells more than its place. A copy of the block has this alone.
    pub title: Option<Symbol>,
    /// Empty unless the label is a `script` header.
    pub slots: Vec<Slots>,
    /// Those of the label.
    pub comments: Comments,
    pub nodes: Vec<Node>,
    pub exit: Exit,
    pub is_entry_point: bool,
    /// How often a line names the label, as a call does. Exits are not counted.
    pub mentions: usize,
    /// No slot leads here.
    pub is_unused: bool,
    /// It starts unused code that is worth keeping.
    pub is_spare: bool,
}

#[derive(Clone, Default)]
pub(super) enum Exit {
    /// The block is no longer part of the file.
    Removed,
    /// Its last line does not go on.
    Stop,
    /// Data, an action or the end of the file follows it.
    #[default]
    RunsOff,
    Goto(BlockId),
    Branch(Box<Branch>),
    Choice(Choice<BlockId>),
}

/// One conditional jump.
#[derive(Clone)]
pub(super) struct Branch {
    pub question: Question,
    pub comments: Comments,
    /// What the test does.
    pub facts: Rc<Facts>,
    pub taken: BlockId,
    pub otherwise: BlockId,
}

impl Exit {
    pub fn targets(&self) -> Vec<BlockId> {
        match self {
            Exit::Removed | Exit::Stop | Exit::RunsOff => Vec::new(),
            Exit::Goto(target) => vec![*target],
            Exit::Branch(branch) => vec![branch.taken, branch.otherwise],
            Exit::Choice(choice) => choice.arms.iter().map(|arm| arm.to).collect(),
        }
    }

    pub fn targets_mut(&mut self) -> Vec<&mut BlockId> {
        match self {
            Exit::Removed | Exit::Stop | Exit::RunsOff => Vec::new(),
            Exit::Goto(target) => vec![target],
            Exit::Branch(branch) => vec![&mut branch.taken, &mut branch.otherwise],
            Exit::Choice(choice) => choice.arms.iter_mut().map(|arm| &mut arm.to).collect(),
        }
    }
}

impl BasicBlock {
    /// Whether it has to stay at the top level of the file, under its label.
    pub fn is_fixed(&self) -> bool {
        self.is_entry_point || self.mentions > 0 || self.is_spare || matches!(self.exit, Exit::RunsOff)
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = &Line> {
        self.nodes.iter().filter_map(Node::as_line)
    }

    /// Whether it says nothing but `End`, `Return` or a jump.
    pub fn is_stub(&self) -> bool {
        let is_bare_end =
            |line: &Line| matches!(line.facts.role, Some(Role::End | Role::Return)) && line.comments.is_empty();
        matches!(self.exit, Exit::Stop | Exit::Goto(_))
            && self.comments.is_empty()
            && self.nodes.iter().all(|node| node.as_line().is_some_and(is_bare_end))
    }
}

impl Graph {
    pub fn new(listing: Listing) -> Graph {
        let mut builder = Builder::default();
        listing.entries.into_iter().for_each(|entry| builder.add(entry));
        let Builder { mut graph, jumps, .. } = builder;
        graph.rest = listing.rest;
        for (from, label) in jumps {
            *graph.blocks[from].exit.targets_mut()[0] = graph.labels[&label];
        }
        let lines = graph.blocks.iter().flat_map(BasicBlock::lines).chain(graph.others.iter().map(|(_, line)| line));
        let mentioned: Vec<_> = lines.flat_map(|line| names_in(&line.kind)).collect();
        for id in mentioned.iter().filter_map(|name| graph.labels.get(name)) {
            graph.blocks[*id].mentions += 1;
        }
        for id in listing.entry_points.iter().filter_map(|name| graph.labels.get(name)) {
            graph.blocks[*id].is_entry_point = true;
        }
        graph.find_unused();
        graph.remove_unreached();
        graph
    }

    fn find_unused(&mut self) {
        let mut reached = self.reached_from_fixed();
        for (block, is_reached) in self.blocks.iter_mut().zip(&reached) {
            block.is_unused = !is_reached;
        }
        for id in 0..self.blocks.len() {
            if !reached[id] && (!self.blocks[id].is_stub() || self.blocks[id].title.is_some()) {
                self.blocks[id].is_spare = true;
                self.mark(vec![id], &mut reached);
            }
        }
    }

    fn reached_from_fixed(&self) -> Vec<bool> {
        let mut reached = vec![false; self.blocks.len()];
        self.mark((0..self.blocks.len()).filter(|id| self.blocks[*id].is_fixed()).collect(), &mut reached);
        reached
    }

    fn mark(&self, mut pending: Vec<BlockId>, reached: &mut [bool]) {
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut reached[id], true) {
                pending.extend(self.blocks[id].exit.targets());
            }
        }
    }

    pub fn remove_unreached(&mut self) {
        for (id, is_reached) in self.reached_from_fixed().into_iter().enumerate() {
            if !is_reached {
                self.remove(id);
            }
        }
    }

    /// Takes the block out of the file, and gives what it was.
    pub fn remove(&mut self, id: BlockId) -> BasicBlock {
        std::mem::replace(&mut self.blocks[id], BasicBlock { exit: Exit::Removed, ..BasicBlock::default() })
    }

    /// For each block, the number of exits that lead to it.
    pub fn arrivals(&self) -> Vec<usize> {
        let mut counts = vec![0; self.blocks.len()];
        self.blocks.iter().flat_map(|block| block.exit.targets()).for_each(|target| counts[target] += 1);
        counts
    }

    /// Whether the block is only an exit, and can become part of the one exit that leads to it.
    pub fn is_bare_exit(&self, id: BlockId, arrivals: &[usize]) -> bool {
        arrivals[id] == 1 && !self.blocks[id].is_fixed() && self.blocks[id].nodes.is_empty()
    }
}

#[derive(Default)]
struct Builder {
    graph: Graph,
    /// The last block can take more lines.
    is_open: bool,
    /// The exits whose first target is this label.
    jumps: Vec<(BlockId, Symbol)>,
    follows_data: bool,
}

impl Builder {
    fn start(&mut self) -> &mut BasicBlock {
        let next = self.graph.blocks.len();
        if let Some(last) = self.graph.blocks.last_mut().filter(|_| self.is_open) {
            last.exit = Exit::Goto(next);
        }
        (self.is_open, self.follows_data) = (true, false);
        self.graph.blocks.push(BasicBlock::default());
        &mut self.graph.blocks[next]
    }

    fn current(&mut self) -> &mut BasicBlock {
        if !self.is_open {
            return self.start();
        }
        self.graph.blocks.last_mut().expect("a block is open")
    }

    fn close(&mut self, exit: Exit) {
        self.current().exit = exit;
        self.is_open = false;
    }

    fn label(&mut self, name: Symbol, slots: Vec<Slots>, comments: Comments) {
        self.graph.labels.insert(name, self.graph.blocks.len());
        let block = self.start();
        (block.label, block.title) = (Some(name), Some(name).filter(|name| is_meaningful(*name)));
        (block.is_entry_point, block.slots, block.comments) = (!slots.is_empty(), slots, comments);
    }

    fn add(&mut self, Entry { line, test }: Entry) {
        // Data among commands is a command that has no macro. Under a label of its own it is a table.
        let is_in_code =
            self.is_open && self.graph.blocks.last().is_some_and(|it| !it.nodes.is_empty() || it.label.is_none());
        match &line.kind {
            StatementKind::Label(name) => return self.label(name.symbol, Vec::new(), line.comments),
            StatementKind::Script { name, slots } => return self.label(name.symbol, slots.clone(), line.comments),
            StatementKind::Command(_) => return self.code(line, test),
            StatementKind::Conditional(branches) if branches.iter().flat_map(|it| &it.body).any(is_code) => {
                return self.code(line, None);
            }
            StatementKind::Pragma(Pragma::Data { .. } | Pragma::Align(_)) if is_in_code => {
                return self.code(line, None);
            }
            StatementKind::Pragma(Pragma::Data { .. }) => (self.is_open, self.follows_data) = (false, true),
            StatementKind::Action { name, .. } => {
                self.graph.fixed_actions.extend((self.is_open || self.follows_data).then_some(name.symbol));
                (self.is_open, self.follows_data) = (false, false);
            }
            _ => {}
        }
        self.graph.others.push((self.graph.blocks.len(), line));
    }

    fn code(&mut self, mut line: Line, test: Option<Test>) {
        self.current();
        let (id, facts) = (self.graph.blocks.len() - 1, line.facts.clone());
        match (facts.flow, test) {
            (flow, Some(Test { question, facts })) => {
                let comments = std::mem::take(&mut line.comments);
                let otherwise = id + if matches!(flow, Flow::Jump(_)) { 1 } else { 2 };
                self.close(Exit::Branch(Box::new(Branch { question, comments, facts, taken: id + 1, otherwise })));
                match flow {
                    Flow::Jump(target) => self.jumps.push((id, target)),
                    _ => self.start().nodes.push(Node::Line(line)),
                }
                self.start();
            }
            (Flow::Jump(target), None) if facts.role == Some(Role::Jump) => {
                self.current().nodes.extend(Node::note(&line.comments));
                self.close(Exit::Goto(id));
                self.jumps.push((id, target));
            }
            (flow, None) => {
                self.current().nodes.push(Node::Line(line));
                if !flow.continues() {
                    self.close(Exit::Stop);
                } else if facts.role == Some(Role::Call) {
                    // The routine may be put between the two blocks.
                    self.start();
                }
            }
        }
    }
}

fn is_code(statement: &Statement) -> bool {
    statement.any(&mut |kind| matches!(kind, StatementKind::Command(_) | StatementKind::Pragma(Pragma::Data { .. })))
}
