//! A file as blocks of instructions, with its structures turned into jumps, and its flow graph.

use rustc_hash::FxHashMap;

use super::instruction::{Instruction, Operand, Value};
use super::typed::{Label, Layout, is_generated};
use crate::base::effect::Effect;
use crate::base::flow::Flow;
use crate::base::game::Slot;
use crate::base::source::{Span, Symbol};
use crate::languages::commands::{Command, Commands, Role};

/// Instructions that are entered only at the first. A block runs on into the next.
pub(super) struct Block {
    pub label: Option<Label>,
    pub content: Content,
    pub instructions: Vec<Instruction>,
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    Code,
    Movements { header: Span, is_aligned: bool },
}

/// The blocks laid out as the nodes of a flow graph: one for the start of each block, and one for each
/// instruction. The number after the last node stands for the end of the file.
pub(super) struct Listing<'b> {
    pub nodes: Vec<Node<'b>>,
    pub flows: Vec<Flow<usize>>,
    labels: FxHashMap<Symbol, usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Node<'b> {
    pub block: &'b Block,
    /// None at the start of the block.
    pub instruction: Option<&'b Instruction>,
    pub command: Option<&'b Command>,
}

impl<'b> Node<'b> {
    pub fn role(self) -> Option<Role> {
        self.command?.role
    }

    pub fn operands(self) -> &'b [Operand] {
        self.instruction.map_or(&[], |instruction| &instruction.operands)
    }

    pub fn effects(self) -> Vec<Effect<Operand>> {
        self.command.map_or(Vec::new(), |command| command.effects(self.operands()))
    }

    pub fn span(self) -> Option<Span> {
        self.instruction.map(|instruction| instruction.span).or(self.block.label.map(|label| label.span))
    }

    fn flow(self) -> Flow<Operand> {
        match (self.instruction, self.block.content) {
            (Some(instruction), _) => instruction.flow(self.command),
            (None, Content::Code) => Flow::Next,
            (None, Content::Movements { .. }) => Flow::End,
        }
    }
}

impl<'b> Listing<'b> {
    pub fn new(blocks: &'b [Block], commands: &'b Commands) -> Listing<'b> {
        let (mut nodes, mut labels) = (Vec::new(), FxHashMap::default());
        for block in blocks {
            labels.extend(block.label.map(|label| (label.name, nodes.len())));
            nodes.push(Node { block, instruction: None, command: None });
            let node = |it: &'b Instruction| Node { block, instruction: Some(it), command: it.command(commands) };
            nodes.extend(block.instructions.iter().map(node));
        }
        let mut listing = Listing { nodes, flows: Vec::new(), labels };
        listing.flows = listing.nodes.iter().map(|node| listing.resolve(node.flow())).collect();
        listing
    }

    /// A jump to a number, or to a label that an error has removed, cannot be followed.
    fn resolve(&self, flow: Flow<Operand>) -> Flow<usize> {
        match flow.target().map(|target| self.node_of(target)) {
            Some(None) if flow.continues() => Flow::Next,
            Some(None) => Flow::End,
            target => flow.map(|_| target.flatten().unwrap_or_default()),
        }
    }

    pub fn node_of(&self, target: Operand) -> Option<usize> {
        match target.value {
            Value::Label(name) => self.label(name),
            _ => None,
        }
    }

    pub fn label(&self, name: Symbol) -> Option<usize> {
        self.labels.get(&name).copied()
    }

    pub fn matching(&self, test: impl Fn(Node<'b>) -> bool) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(move |at| test(self.nodes[*at]))
    }

    /// The nodes at which the scripts of these slots start.
    pub fn starts_of(&self, layout: &Layout, slots: &[Slot]) -> Vec<usize> {
        slots.iter().filter_map(|slot| self.label(layout.slots.get(slot.index()?)?.name)).collect()
    }

    /// Where the game can start. Any label may be in a table that comes from another file.
    pub fn entry_points(&self, layout: &Layout) -> Vec<usize> {
        match layout.table {
            None => layout.slots.iter().filter_map(|script| self.label(script.name)).collect(),
            Some(_) => self.labels.iter().filter(|(name, _)| !is_generated(**name)).map(|(_, at)| *at).collect(),
        }
    }
}

pub(super) fn instructions(blocks: &[Block]) -> impl Iterator<Item = &Instruction> {
    blocks.iter().flat_map(|block| &block.instructions)
}

/// Replaces each instruction with those that `replace` gives for it and its node in the [`Listing`].
pub(super) fn rewrite<I: IntoIterator<Item = Instruction>>(
    blocks: &mut [Block],
    mut replace: impl FnMut(usize, Instruction) -> I,
) {
    let mut start = 0;
    for block in blocks {
        let old = std::mem::take(&mut block.instructions);
        let nodes = start + 1..;
        start += 1 + old.len();
        block.instructions = nodes.zip(old).flat_map(|(node, instruction)| replace(node, instruction)).collect();
    }
}
