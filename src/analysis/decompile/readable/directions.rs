//! Telling that a variable holds the way that the player faces, so that its values can be written by name.

use super::graph::Graph;
use super::listing::Line;
use super::node::{BlockId, Node};
use crate::base::effect::{Effect, Outcome};
use crate::base::game::VarId;
use crate::languages::commands::Role;

/// By their values, as every decomp names them.
pub(super) const DIRECTIONS: [&str; 4] = ["DIR_NORTH", "DIR_SOUTH", "DIR_WEST", "DIR_EAST"];
/// How many blocks back a variable's value is looked for.
const MOST_BLOCKS: usize = 64;

/// For each block, those that lead to it.
pub(super) struct Predecessors(Vec<Vec<BlockId>>);

impl Predecessors {
    pub fn of(graph: &Graph) -> Predecessors {
        let mut all = vec![Vec::new(); graph.blocks.len()];
        for (id, block) in graph.blocks.iter().enumerate() {
            block.exit.targets().into_iter().for_each(|target| all[target].push(id));
        }
        Predecessors(all)
    }

    /// Whether every way to the end of this block has last put a direction in the variable.
    pub fn give_direction(&self, graph: &Graph, id: BlockId, variable: VarId) -> bool {
        let (mut blocks, mut looked_at) = (vec![id], 0);
        while let Some(&id) = blocks.get(looked_at) {
            looked_at += 1;
            let block = &graph.blocks[id];
            match block.nodes.iter().rev().filter_map(Node::as_line).find_map(|line| writes_direction(line, variable)) {
                Some(true) => {}
                None if !block.is_entry_point && !self.0[id].is_empty() && blocks.len() < MOST_BLOCKS => {
                    let new: Vec<_> = self.0[id].iter().filter(|earlier| !blocks.contains(earlier)).collect();
                    blocks.extend(new);
                }
                _ => return false,
            }
        }
        true
    }
}

/// None for a line that leaves the variable alone.
fn writes_direction(line: &Line, variable: VarId) -> Option<bool> {
    let last_write = line.facts.effects.iter().rev().find_map(|effect| match *effect {
        Effect::Write { variable: written, outcome: Outcome::Facing } if written.variable() == variable => Some(true),
        Effect::CallShared { .. } => Some(false),
        _ => effect.written().filter(|written| written.variable() == variable).map(|_| false),
    });
    last_write.or(matches!(line.facts.role, Some(Role::Call | Role::CallIf)).then_some(false))
}
