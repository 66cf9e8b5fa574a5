//! Code on its way from basic blocks to statements.

use std::collections::BTreeMap;

use super::comments::Comments;
use super::listing::Line;
use crate::base::source::Symbol;
use crate::languages::rotom::syntax::{Block, Expr, MenuCase};

/// The basic blocks are numbered in the order of the source.
pub(super) type BlockId = usize;

/// The code that stands at the top level of the file, by the block that each piece starts with.
pub(super) type Routines = BTreeMap<BlockId, Vec<Node>>;

#[derive(Clone, PartialEq)]
pub(super) enum Node {
    Line(Line),
    /// Comments whose own line has gone.
    Note(Block),
    /// The name of a label that has gone.
    Title(Symbol),
    Label(BlockId),
    Jump(BlockId),
    Break,
    Continue,
    Choice(Choice<Body>),
    /// It repeats until something leaves it.
    Loop(BlockId, Vec<Node>),
}

/// An `if`, a `match` or a `menu`. Exactly one arm runs.
#[derive(Clone, PartialEq)]
pub(super) struct Choice<T> {
    pub head: Head,
    pub arms: Vec<Arm<T>>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Head {
    /// Its last arm is [`Guard::Otherwise`].
    If,
    /// It has no [`Guard::Otherwise`] if the subject can have no other value.
    Match {
        subject: Expr,
        comments: Comments,
    },
    Menu {
        prompt: Option<Expr>,
        comments: Comments,
    },
}

#[derive(Clone, PartialEq)]
pub(super) struct Arm<T> {
    pub guard: Guard,
    pub comments: Comments,
    pub to: T,
}

#[derive(Clone, PartialEq)]
pub(super) enum Guard {
    Test(Expr),
    Values(Vec<Expr>),
    /// Its body is empty.
    Entry(Box<MenuCase>),
    Otherwise,
}

#[derive(Clone, Default)]
pub(super) struct Body {
    /// The block that it starts with, where nothing jumps to that.
    pub start: Option<BlockId>,
    pub nodes: Vec<Node>,
}

impl PartialEq for Body {
    fn eq(&self, other: &Body) -> bool {
        self.nodes == other.nodes
    }
}

impl<T> Arm<T> {
    pub fn otherwise(to: T) -> Arm<T> {
        Arm { guard: Guard::Otherwise, comments: Comments::default(), to }
    }
}

impl<T> Choice<T> {
    pub fn two_way(condition: Expr, comments: Comments, then: T, otherwise: T) -> Choice<T> {
        let arms = vec![Arm { guard: Guard::Test(condition), comments, to: then }, Arm::otherwise(otherwise)];
        Choice { head: Head::If, arms }
    }
}

impl Node {
    pub fn note(comments: &Comments) -> Option<Node> {
        (!comments.is_empty()).then(|| Node::Note(comments.alone()))
    }

    pub fn as_line(&self) -> Option<&Line> {
        if let Node::Line(line) = self { Some(line) } else { None }
    }

    /// Whether it does anything, or can be jumped to.
    pub fn is_code(&self) -> bool {
        !matches!(self, Node::Note(_) | Node::Title(_))
    }

    pub fn children(&self) -> Vec<&Vec<Node>> {
        match self {
            Node::Choice(choice) => choice.arms.iter().map(|arm| &arm.to.nodes).collect(),
            Node::Loop(_, body) => vec![body],
            _ => Vec::new(),
        }
    }

    pub fn children_mut(&mut self) -> Vec<&mut Vec<Node>> {
        match self {
            Node::Choice(choice) => choice.arms.iter_mut().map(|arm| &mut arm.to.nodes).collect(),
            Node::Loop(_, body) => vec![body],
            _ => Vec::new(),
        }
    }
}

/// Whether `test` holds for one of the nodes that is not in a loop of its own.
pub(super) fn any_outside_loops(nodes: &[Node], test: &impl Fn(&Node) -> bool) -> bool {
    nodes.iter().any(|node| match node {
        Node::Choice(choice) => choice.arms.iter().any(|arm| any_outside_loops(&arm.to.nodes, test)),
        _ => test(node),
    })
}

/// Whether what comes after the nodes can run next.
pub(super) fn runs_on(nodes: &[Node]) -> bool {
    match nodes.iter().rfind(|node| node.is_code()) {
        Some(Node::Line(line)) => line.facts.flow.continues(),
        Some(Node::Jump(_) | Node::Break | Node::Continue) => false,
        Some(Node::Choice(choice)) => choice.arms.iter().any(|arm| runs_on(&arm.to.nodes)),
        Some(Node::Loop(_, body)) => any_outside_loops(body, &|node| matches!(node, Node::Break)),
        _ => true,
    }
}

/// About how many lines the nodes take.
pub(super) fn length(nodes: &[Node]) -> usize {
    let of_node = |node: &Node| node.children().into_iter().map(|inner| 1 + length(inner)).sum::<usize>() + 1;
    nodes.iter().filter(|node| node.is_code()).map(of_node).sum()
}

/// How many structures the deepest of the nodes is in.
pub(super) fn depth(nodes: &[Node]) -> usize {
    nodes.iter().flat_map(Node::children).map(|inner| 1 + depth(inner)).max().unwrap_or(0)
}
