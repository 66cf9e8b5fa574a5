//! The lossless tree, which holds every byte of a file, whether or not the file has errors.
//!
//! Nodes cover runs of tokens, and each token has the spaces and comments before it attached. A line
//! that could not be read is an [`NodeKind::Error`] node around whatever was understood of it.

use super::lexer::{Token, TokenKind, Trivia};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::{Source, Span};

/// The comment on each kind lists its child nodes. Keywords and punctuation are tokens between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeKind {
    /// A file or the body of a structure: statements.
    Block,
    /// Text with a syntax error: the nodes that were read before the error, which may be incomplete.
    Error,

    /// `#include` or `#define`, which is one token.
    Directive,
    /// The values of `#pragma align`, `u8`, `u16` and `u32`.
    Pragma,
    /// The value and the name.
    Alias,
    /// The name and the slots.
    Script,
    /// The name.
    Label,
    /// The name and a block.
    Action,
    /// The name and the arguments.
    Command,
    /// A condition and a block for each branch, then a block for `else`.
    If,
    /// The condition and a block.
    While,
    /// The subject, a block of what precedes the first case, and the cases.
    Match,
    /// Entries, then modifiers.
    Menu,
    Break,
    Continue,
    /// `const`, `text` or `var`: the name and the value.
    Declaration,
    /// The members.
    Enum,
    /// The path.
    Import,
    /// The target and the value.
    Assignment,
    /// The counter, the range and a block.
    For,
    /// The name, the parameters and a block.
    Proc,
    /// The name, which is a string, and a block.
    Test,
    /// The prompt if there is one, a block of what precedes the first case, and the cases.
    MenuBlock,
    /// From `#if` to `#endif`: the branches.
    Conditional,

    /// In an `enum`: the name, and the value if there is one.
    Member,
    /// `case` or `cancel` in a `menu`: the text, the help text and the guard, where they are written, and a block.
    MenuCase,
    /// The `if` of a menu's entry: the condition.
    Guard,
    /// A directive such as `#ifdef`, which is one token, and a block.
    ConditionalBranch,
    /// One slot or a range of them: one number or two.
    Slots,
    /// The values and a block.
    Case,
    /// The `else:` of a `match`: a block.
    DefaultCase,
    /// The text, the help text if there is one, and the name of the target.
    MenuEntry,
    /// The name, then arguments or entries.
    Modifier,

    /// A name, with the dot that may stand before it.
    Name,
    Number,
    Bool,
    Text,
    /// The names of the module and of the label.
    External,
    /// The name and the arguments. Some words of a test's steps take theirs with no parentheses.
    Call,
    /// A block.
    InlineAction,
    /// The expression inside.
    Parenthesized,
    /// The operand.
    Unary,
    /// Both operands.
    Binary,
    /// Both bounds.
    Range,
}

/// Nodes are stored in preorder, so that a node is followed by all its descendants.
#[derive(Clone, Copy, Debug)]
pub(super) struct StoredNode {
    pub kind: NodeKind,
    pub first_token: u32,
    /// One past its last token.
    pub end_token: u32,
    pub descendants: u32,
}

pub(crate) struct SyntaxTree<'s> {
    pub source: &'s Source,
    /// Ends with [`TokenKind::EndOfFile`].
    pub(super) tokens: Vec<Token>,
    /// In source order.
    pub(super) trivia: Vec<Trivia>,
    /// The first is the root.
    pub(super) nodes: Vec<StoredNode>,
    /// In source order.
    pub errors: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t SyntaxTree<'t>,
    index: usize,
}

/// The positions of the nodes directly inside the one at `parent`.
pub(super) fn child_positions(nodes: &[StoredNode], parent: usize) -> impl Iterator<Item = usize> {
    let (mut next, end) = (parent + 1, parent + 1 + nodes[parent].descendants as usize);
    std::iter::from_fn(move || {
        let child = (next < end).then_some(next)?;
        next += 1 + nodes[child].descendants as usize;
        Some(child)
    })
}

impl SyntaxTree<'_> {
    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    /// The nodes that start where `span` does, from the outermost in.
    pub fn nodes_starting_at(&self, span: Span) -> impl Iterator<Item = Node<'_>> {
        let start_of = |node: &StoredNode| self.tokens[node.first_token as usize].start;
        let first = self.nodes.partition_point(|node| start_of(node) < span.start);
        let count = self.nodes[first..].partition_point(|node| start_of(node) == span.start);
        let nodes = (first..first + count).map(|index| Node { tree: self, index });
        nodes.filter(|node| node.kind() != NodeKind::Block)
    }

    /// The last node that starts before `span`. For a name inside a directive, that is the directive.
    pub fn node_before(&self, span: Span) -> Option<Node<'_>> {
        let after = self.nodes.partition_point(|node| self.tokens[node.first_token as usize].start < span.start);
        Some(Node { tree: self, index: after.checked_sub(1)? })
    }

    /// The names that were read in text with a syntax error.
    pub fn names_in_errors(&self) -> Vec<Span> {
        let errors = self.nodes.iter().filter(|node| node.kind == NodeKind::Error);
        let tokens = errors.flat_map(|node| &self.tokens[node.first_token as usize..node.end_token as usize]);
        tokens.filter(|token| token.kind == TokenKind::Name).map(|token| self.source.span(token.range())).collect()
    }
}

impl<'t> Node<'t> {
    fn stored(self) -> StoredNode {
        self.tree.nodes[self.index]
    }

    pub fn kind(self) -> NodeKind {
        self.stored().kind
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t>> {
        child_positions(&self.tree.nodes, self.index).map(move |index| Node { index, ..self })
    }

    /// From its first token to its last, so a structure's span includes its body and its closing word.
    pub fn span(self) -> Span {
        self.span_before(self.stored().end_token)
    }

    /// The part before its first block: the `if ... then` of an `if`.
    pub(super) fn header(self) -> Span {
        let body = self.children().find(|child| child.kind() == NodeKind::Block);
        self.span_before(body.map_or(self.stored().end_token, |body| body.stored().first_token))
    }

    fn span_before(self, end_token: u32) -> Span {
        let first = self.first_token();
        let tokens = &self.tree.tokens[self.stored().first_token as usize..end_token as usize];
        let last = tokens.iter().rfind(|token| token.kind != TokenKind::Newline);
        self.tree.source.span(first.start as usize..last.map_or(first.start, |last| last.end) as usize)
    }

    pub(super) fn tokens(self) -> &'t [Token] {
        &self.tree.tokens[self.stored().first_token as usize..self.stored().end_token as usize]
    }

    /// For a node with no tokens, the one after it.
    pub(super) fn first_token(self) -> Token {
        self.tree.tokens[self.stored().first_token as usize]
    }

    /// The tokens from the end of this node to the end of the file.
    pub(super) fn following_tokens(self) -> &'t [Token] {
        &self.tree.tokens[self.stored().end_token as usize..]
    }
}
