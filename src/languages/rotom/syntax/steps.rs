//! `test` blocks, and the steps that do not look like a command.
//!
//! Each is read only in a test or a proc, on a line that could not be a command. It gives the nodes of the
//! command that says the same: `explore A, B until C` is `explore A, B, until(C)`.

use super::NodeKind;
use super::lexer::TokenKind;
use super::parser::{Parsed, Parser, Structure};

/// The conditions that only a test has. Each takes one argument.
pub(crate) const OBSERVATIONS: [&str; 4] = ["said", "offered", "at", "present"];

impl Parser<'_> {
    pub(super) fn at_test(&self) -> bool {
        self.is_word("test") && self.ahead(1).kind == TokenKind::Text && self.ahead(2).kind == TokenKind::Colon
    }

    pub(super) fn test(&mut self) -> NodeKind {
        let first = self.bump();
        self.leaf(NodeKind::Text);
        self.bump();
        self.block(Structure::Test);
        self.close(self.is_word("endtest"), first, "endtest");
        NodeKind::Test
    }

    fn takes_steps(&self) -> bool {
        (self.is_inside(Structure::Test) || self.is_inside(Structure::Proc)) && !self.is_inside(Structure::InlineAction)
    }

    /// Whether an operand follows the name that is `ahead` of here, with nothing between them.
    fn has_bare_argument(&self, ahead: usize) -> bool {
        self.ahead(ahead).kind == TokenKind::Name
            && matches!(self.ahead(ahead + 1).kind, TokenKind::Name | TokenKind::Number | TokenKind::Text)
    }

    pub(super) fn at_observation(&self) -> bool {
        self.has_bare_argument(0)
            && self.ahead(2).kind != TokenKind::Text
            && OBSERVATIONS.iter().any(|word| self.is_word(word))
            && !OBSERVATIONS.iter().any(|word| self.text(self.ahead(1)).eq_ignore_ascii_case(word))
            && self.takes_steps()
    }

    pub(super) fn at_given(&self) -> bool {
        self.is_word("given")
            && self.ahead(1).kind == TokenKind::Name
            && self.ahead(2).kind == TokenKind::Assign
            && self.takes_steps()
    }

    pub(super) fn given(&mut self) -> Parsed<NodeKind> {
        self.leaf(NodeKind::Name);
        self.leaf(NodeKind::Name);
        self.bump();
        self.list()?;
        self.finish_statement("write 'given Command = VALUE', with commas between several values")?;
        Ok(NodeKind::Command)
    }

    /// `explore` or `wall`. Their lists may go on in the next line, and so may their conditions.
    pub(super) fn at_search_step(&self) -> bool {
        const LONGEST_SEARCH: usize = 4096;
        let goes_on = |at: usize| match self.ahead(at).kind {
            TokenKind::Comma => self.ahead(at + 1).kind == TokenKind::Newline,
            TokenKind::Name | TokenKind::Number | TokenKind::Close => self.at_clause(at + 1),
            _ => false,
        };
        let line = || self.upcoming().take(LONGEST_SEARCH).take_while(|kind| *kind != TokenKind::Newline).count();
        (self.is_word("explore") || self.is_word("wall"))
            && self.takes_steps()
            && (self.is_word("wall") && self.has_bare_argument(1) || (1..line()).any(goes_on))
    }

    /// In a proc, a line that starts with `until` may be a command, so only in a test does it go with the line above.
    fn at_clause(&self, ahead: usize) -> bool {
        let is_broken = self.ahead(ahead).kind == TokenKind::Newline && self.is_inside(Structure::Test);
        let word = self.text(self.ahead(ahead + usize::from(is_broken)));
        word.eq_ignore_ascii_case("until") || word.eq_ignore_ascii_case("unless")
    }

    pub(super) fn search_step(&mut self) -> Parsed<NodeKind> {
        let is_wall = self.is_word("wall");
        self.leaf(NodeKind::Name);
        if is_wall && self.has_bare_argument(0) && !self.at_clause(1) {
            self.node(NodeKind::Call, |parser| {
                parser.leaf(NodeKind::Name);
                parser.list_over_lines()
            })?;
        } else {
            self.list_over_lines()?;
        }
        if self.at_clause(0) {
            self.eat(TokenKind::Newline);
            self.node(NodeKind::Call, |parser| {
                parser.leaf(NodeKind::Name);
                parser.expression()
            })?;
        }
        self.finish_statement("write 'explore MAP, MAP until CONDITION', or 'wall enter MAP unless CONDITION'")?;
        Ok(NodeKind::Command)
    }

    fn list_over_lines(&mut self) -> Parsed<()> {
        self.expression()?;
        while self.eat(TokenKind::Comma) {
            self.eat(TokenKind::Newline);
            self.expression()?;
        }
        Ok(())
    }
}
