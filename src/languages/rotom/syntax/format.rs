//! Laying out a file in the style that [`super::print`] writes.
//!
//! Only indentation, spaces, runs of blank lines and the case of keywords change. Every token and
//! comment stays on the line that its author gave it, so an `allow` comment keeps its meaning.

use std::borrow::Cow;

use super::lexer::{Keyword, Token, TokenKind, TriviaKind, lex};
use super::{BinaryOp, Node, NodeKind, SyntaxTree, parse_lossless};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Source;

const INDENT: &str = "    ";

/// Fails with the file's syntax errors.
pub(crate) fn format(source: &Source) -> Result<String, Vec<Diagnostic>> {
    let tree = parse_lossless(source);
    if !tree.errors.is_empty() {
        return Err(tree.errors);
    }
    let mut formatter = Formatter {
        tree: &tree,
        out: String::with_capacity(source.text.len()),
        copied: 0,
        next_trivia: 0,
        line_depth: 0,
        parentheses: Vec::new(),
        is_glued: false,
    };
    formatter.block(tree.root(), None);
    let mut text = formatter.out;
    text.extend((!text.is_empty()).then_some('\n'));
    let formatted = Source { path: source.path, text };
    if content(&formatted) != content(source) {
        let error = Diagnostic::new(Code::Syntax, "Formatting this file would change what it says");
        return Err(error
            .in_file(source.path)
            .help("look for a '\\' with spaces after it at the end of a line")
            .into());
    }
    Ok(formatted.text)
}

/// The tokens and the comments, which formatting must not change.
fn content(source: &Source) -> Vec<Cow<'_, str>> {
    let mut lexed = lex(source);
    while lexed.tokens.pop_if(|last| matches!(last.kind, TokenKind::Newline | TokenKind::EndOfFile)).is_some() {}
    let comments = lexed.trivia.iter().filter(|trivia| trivia.kind != TriviaKind::BlankLine);
    let comments = comments.map(|comment| source.text[comment.range()].trim_end().into());
    lexed.tokens.iter().map(|token| spelling(source, *token)).chain(comments).collect()
}

/// `TRUE` and `FALSE` keep their case, since they are the trees' own names too.
fn spelling(source: &Source, token: Token) -> Cow<'_, str> {
    let text = &source.text[token.range()];
    match token.kind {
        TokenKind::Keyword(Keyword::True | Keyword::False) => text.into(),
        TokenKind::Keyword(_) | TokenKind::Operator(BinaryOp::And | BinaryOp::Or) => text.to_ascii_lowercase().into(),
        _ => text.into(),
    }
}

struct Formatter<'t> {
    tree: &'t SyntaxTree<'t>,
    out: String,
    /// The end of the last token or comment that was written, in the source.
    copied: usize,
    next_trivia: usize,
    line_depth: usize,
    /// For each parenthesis that is open in this statement, the depth of the line that opened it.
    parentheses: Vec<usize>,
    /// The last token takes no space after it.
    is_glued: bool,
}

#[derive(Clone, Copy)]
struct Statement {
    start: u32,
    /// None outside every structure, where headers are not indented and code is.
    nesting: Option<usize>,
    depth: usize,
}

impl Formatter<'_> {
    fn block(&mut self, block: Node, nesting: Option<usize>) {
        let outer = std::mem::take(&mut self.parentheses);
        let (statements, mut following) = (Vec::from_iter(block.children()), 0);
        let mut depths = vec![0; statements.len()];
        for (node, depth) in statements.iter().zip(&mut depths).rev() {
            following = nesting.or_else(|| self.top_level_depth(*node)).unwrap_or(following);
            *depth = following;
        }
        let mut tokens = block.tokens();
        for (node, depth) in statements.into_iter().zip(depths) {
            let statement = Statement { start: node.first_token().start, nesting, depth };
            self.tokens_before(node, &mut tokens, block, statement);
            self.node(node, statement);
        }
        let depth = nesting.unwrap_or(0);
        tokens.iter().for_each(|token| self.token(*token, block, Statement { start: token.start, nesting, depth }));
        self.comments_before(block.following_tokens()[0], depth);
        self.parentheses = outer;
    }

    /// None for a statement that goes with what follows it.
    fn top_level_depth(&self, node: Node) -> Option<usize> {
        let word = |index: usize| node.tokens().get(index).map_or("", |token| &self.tree.source.text[token.range()]);
        let is_one_of = |index, words: &[&str]| words.iter().any(|it| word(index).eq_ignore_ascii_case(it));
        match node.kind() {
            NodeKind::Alias | NodeKind::Enum => None,
            NodeKind::Declaration if !is_one_of(0, &["var"]) => None,
            NodeKind::Pragma => Some(is_one_of(1, &["u8", "u16", "u32"]).into()),
            NodeKind::Directive | NodeKind::Conditional | NodeKind::Import => Some(0),
            NodeKind::Script | NodeKind::Label | NodeKind::Action | NodeKind::Proc | NodeKind::Test => Some(0),
            _ => Some(1),
        }
    }

    fn node(&mut self, node: Node, statement: Statement) {
        let mut tokens = node.tokens();
        for child in node.children() {
            self.tokens_before(child, &mut tokens, node, statement);
            let has_block = child.children().any(|inner| inner.kind() == NodeKind::Block);
            match child.kind() {
                NodeKind::Block if node.kind() == NodeKind::InlineAction => {
                    self.block(child, Some(self.parentheses.last().map_or(0, |depth| depth + 1)));
                }
                NodeKind::Block if is_conditional(node) => self.block(child, statement.nesting),
                NodeKind::Block => self.block(child, Some(statement.depth + 1)),
                // A case stands one step inside its structure.
                kind if has_block && kind != NodeKind::InlineAction && !is_conditional(child) => {
                    let start = child.first_token().start;
                    self.node(child, Statement { start, depth: statement.depth + 1, ..statement });
                }
                _ => self.node(child, statement),
            }
        }
        tokens.iter().for_each(|token| self.token(*token, node, statement));
    }

    /// Writes those of `owner`'s tokens that stand before `child`, and leaves those after it.
    fn tokens_before(&mut self, child: Node, tokens: &mut &[Token], owner: Node, statement: Statement) {
        let before = tokens.partition_point(|token| token.start < child.first_token().start);
        tokens[..before].iter().for_each(|token| self.token(*token, owner, statement));
        *tokens = &tokens[before + child.tokens().len()..];
    }

    /// `owner` is the innermost node around the token.
    fn token(&mut self, token: Token, owner: Node, statement: Statement) {
        if token.kind == TokenKind::Newline {
            return;
        }
        let is_first = token.start == owner.first_token().start;
        let is_structural = token.start == statement.start
            || owner.kind() == NodeKind::Modifier
            || owner.children().any(|child| child.kind() == NodeKind::Block)
            || is_conditional(owner);
        let inside = self.parentheses.last().map_or(statement.depth + usize::from(!is_structural), |depth| depth + 1);
        self.comments_before(token, inside);
        let depth = match token.kind {
            TokenKind::Close => self.parentheses.pop().unwrap_or(inside),
            _ if owner.kind() == NodeKind::InlineAction && !is_first && token.kind == TokenKind::Name => inside - 1,
            TokenKind::Directive if owner.kind() != NodeKind::Directive => 0,
            _ => inside,
        };
        let text = spelling(self.tree.source, token);
        let is_dash_of_slots = owner.kind() == NodeKind::Slots;
        let is_range = matches!(token.kind, TokenKind::Range { .. });
        let touches_last = match token.kind {
            TokenKind::Comma | TokenKind::Colon | TokenKind::PathSeparator => true,
            TokenKind::Close | TokenKind::CloseBracket => true,
            // The others start an operand, or the two texts of a menu's entry.
            TokenKind::Open => !is_first && owner.kind() != NodeKind::MenuCase,
            TokenKind::Dot => owner.kind() == NodeKind::Modifier,
            _ => is_dash_of_slots || is_range,
        };
        self.put(&text, token.range(), depth, !self.is_glued && !touches_last);
        if token.kind == TokenKind::Open {
            self.parentheses.push(self.line_depth);
        }
        self.is_glued = match token.kind {
            TokenKind::Open | TokenKind::OpenBracket | TokenKind::Hash | TokenKind::Dot => true,
            TokenKind::PathSeparator => true,
            TokenKind::Keyword(_) => false,
            _ => owner.kind() == NodeKind::Unary || is_dash_of_slots || is_range,
        };
    }

    fn comments_before(&mut self, token: Token, depth: usize) {
        let (tree, mut follows_code, mut ends_code) = (self.tree, self.line_depth > 0, false);
        while let Some(trivia) = tree.trivia.get(self.next_trivia).filter(|trivia| trivia.start < token.start) {
            self.next_trivia += 1;
            follows_code &= trivia.kind != TriviaKind::BlankLine;
            if trivia.kind != TriviaKind::BlankLine {
                // A comment that touches the code above it, and not the header below, is about that code.
                let mut rest = tree.trivia[self.next_trivia..].iter().take_while(|next| next.start < token.start);
                ends_code =
                    depth == 0 && follows_code && (ends_code || rest.any(|next| next.kind == TriviaKind::BlankLine));
                follows_code &= ends_code || matches!(trivia.kind, TriviaKind::Comment { trailing: true });
                let depth = if ends_code { 1 } else { depth };
                self.put(tree.source.text[trivia.range()].trim_end(), trivia.range(), depth, true);
                self.is_glued = false;
            }
        }
    }

    /// `depth` counts only if the text starts a line, and `is_spaced` only if it does not.
    fn put(&mut self, text: &str, place: std::ops::Range<usize>, depth: usize, is_spaced: bool) {
        let breaks = self.tree.source.text[self.copied..place.start].matches('\n').count();
        if breaks > 0 || self.out.is_empty() {
            self.out.extend(std::iter::repeat_n('\n', if self.out.is_empty() { 0 } else { breaks.min(2) }));
            self.out.extend(std::iter::repeat_n(INDENT, depth));
            self.line_depth = depth;
        } else if is_spaced {
            self.out.push(' ');
        }
        self.out.push_str(text);
        self.copied = place.end;
    }
}

/// Whether the node is an `#if` or one of its branches.
fn is_conditional(node: Node) -> bool {
    matches!(node.kind(), NodeKind::Conditional | NodeKind::ConditionalBranch)
}

#[cfg(test)]
mod tests {
    use super::super::{parse, print, random};
    use super::*;

    fn formatted(text: &str) -> String {
        format(&Source::new("test.rotom".into(), text.as_bytes())).unwrap_or_else(|errors| panic!("{text}{errors:?}"))
    }

    /// The printer does not know that a comment may belong to the code above it.
    fn full_lines(text: &str) -> Vec<&str> {
        let lines = text.lines().filter(|line| !line.is_empty());
        lines.map(|line| line.strip_prefix(INDENT).filter(|rest| rest.starts_with('/')).unwrap_or(line)).collect()
    }

    #[test]
    fn what_the_printer_writes_loses_only_blank_lines() {
        for seed in 0..300 {
            let printed = print(&random::file(seed));
            let once = formatted(&printed);
            assert_eq!(full_lines(&once), full_lines(&printed), "seed {seed}");
            assert_eq!(formatted(&once), once, "seed {seed}");
            assert!(parse(&Source::new("test.rotom".into(), once.as_bytes())).1.is_empty());
        }
    }
}
