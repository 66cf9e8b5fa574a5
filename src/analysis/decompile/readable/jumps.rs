//! Dropping the jumps that lead to what comes next anyway, and then the labels that nothing needs.

use rustc_hash::FxHashSet;

use super::graph::Graph;
use super::node::{BlockId, Node, Routines};

/// Where `continue` and `break` would lead.
#[derive(Clone, Copy, Default)]
struct Innermost {
    top: Option<BlockId>,
    end: Option<BlockId>,
}

pub(super) fn remove(routines: &mut Routines, graph: &Graph) {
    let mut used = FxHashSet::default();
    for nodes in routines.values_mut() {
        // A routine's own label is its header.
        nodes.remove(0);
        drop_jumps(nodes, None, Innermost::default());
        targets(nodes, &mut |target| _ = used.insert(target));
    }
    routines.values_mut().for_each(|nodes| drop_labels(nodes, &used, graph));
}

pub(super) fn targets(nodes: &[Node], visit: &mut dyn FnMut(BlockId)) {
    for node in nodes {
        if let Node::Jump(target) = node {
            visit(*target);
        }
        node.children().into_iter().for_each(|inner| targets(inner, visit));
    }
}

/// `next` is the block that runs after the nodes.
fn drop_jumps(nodes: &mut Vec<Node>, mut next: Option<BlockId>, innermost: Innermost) {
    for mut node in std::mem::take(nodes).into_iter().rev() {
        match &mut node {
            Node::Jump(target) if Some(*target) == next => continue,
            Node::Jump(target) if Some(*target) == innermost.top => node = Node::Continue,
            Node::Jump(target) if Some(*target) == innermost.end => node = Node::Break,
            Node::Loop(header, body) => drop_jumps(body, Some(*header), Innermost { top: Some(*header), end: next }),
            other => other.children_mut().into_iter().for_each(|arm| drop_jumps(arm, next, innermost)),
        }
        next = if let Node::Label(block) = node { Some(block) } else { None };
        nodes.push(node);
    }
    nodes.reverse();
}

fn drop_labels(nodes: &mut Vec<Node>, used: &FxHashSet<BlockId>, graph: &Graph) {
    for mut node in std::mem::take(nodes) {
        match &mut node {
            Node::Label(id) if !used.contains(id) => {
                let block = &graph.blocks[*id];
                nodes.extend(block.title.map(Node::Title).into_iter().chain(Node::note(&block.comments)));
                continue;
            }
            Node::Choice(choice) => {
                for body in choice.arms.iter_mut().map(|arm| &mut arm.to) {
                    if let Some(&Node::Label(id)) = body.nodes.first()
                        && !used.contains(&id)
                    {
                        body.start = Some(id);
                        body.nodes.splice(..1, Node::note(&graph.blocks[id].comments));
                    }
                }
            }
            _ => {}
        }
        node.children_mut().into_iter().for_each(|inner| drop_labels(inner, used, graph));
        nodes.push(node);
    }
}
