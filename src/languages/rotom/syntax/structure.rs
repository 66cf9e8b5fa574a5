//! `if`, `while` and `match`.

use super::NodeKind;
use super::lexer::{Keyword, TokenKind};
use super::parser::{Parser, Structure};
use crate::base::diagnostic::{Code, Diagnostic};

/// What other languages write for `else if`.
const ELSE_IF_HABITS: [&str; 3] = ["elif", "elsif", "elseif"];

impl Parser<'_> {
    /// The expression between an opening keyword and `then`, `do` or `with`.
    fn head(&mut self, keyword: Keyword, word: &str) {
        if self.recovering(Self::expression).is_err() {
            return;
        }
        if self.ahead(1).kind == TokenKind::Keyword(keyword) {
            self.eat(TokenKind::Newline);
        }
        if !self.eat(TokenKind::Keyword(keyword)) {
            self.expected(&format!("'{word}'"), &format!("end the line with '{word}'"));
            self.recover();
        }
    }

    /// Whether the line is an `else if` in another language's spelling. No command is followed by `then`.
    pub(super) fn at_foreign_else_if(&self) -> bool {
        ELSE_IF_HABITS.iter().any(|word| self.is_word(word)) && self.line_has(TokenKind::Keyword(Keyword::Then))
    }

    pub(super) fn conditional(&mut self) -> NodeKind {
        let first = self.bump();
        loop {
            self.head(Keyword::Then, "then");
            self.block(Structure::If);
            if self.at_foreign_else_if() {
                let word = self.bump();
                let (span, text) = (self.span(word), self.text(word));
                let error = Diagnostic::new(Code::Syntax, format!("Rotom has no '{text}'")).at(span);
                self.report(error.help("write 'else if', in two words").fix("Write 'else if'", span, "else if"));
                continue;
            }
            let belongs_to_match = self.ahead(1).kind == TokenKind::Colon && self.is_inside(Structure::Match);
            if belongs_to_match || !self.eat(TokenKind::Keyword(Keyword::Else)) {
                break;
            }
            if !self.eat(TokenKind::Keyword(Keyword::If)) {
                self.eat(TokenKind::Colon);
                self.block(Structure::If);
                break;
            }
        }
        self.close(self.peek() == TokenKind::Keyword(Keyword::EndIf), first, "endif");
        NodeKind::If
    }

    pub(super) fn repetition(&mut self) -> NodeKind {
        let first = self.bump();
        self.head(Keyword::Do, "do");
        self.block(Structure::While);
        self.close(self.peek() == TokenKind::Keyword(Keyword::EndWhile), first, "endwhile");
        NodeKind::While
    }

    pub(super) fn choice(&mut self) -> NodeKind {
        let first = self.bump();
        self.head(Keyword::With, "with");
        let preface = self.checkpoint();
        self.block(Structure::Match);
        if let Some(stray) = self.first_statement(preface) {
            let error = Diagnostic::new(Code::Syntax, "This statement is in no case of the 'match'");
            self.report(error.at(self.span(stray)).help("put 'case VALUE:' before it"));
        }
        let mut has_default = false;
        while self.is_word("case") || self.peek() == TokenKind::Keyword(Keyword::Else) {
            if has_default {
                let error = Diagnostic::new(Code::Syntax, "Nothing can follow the 'else' of a 'match'");
                self.report(error.at(self.span(self.ahead(0))).help("make 'else:' the last case"));
            }
            let is_default = self.peek() != TokenKind::Name;
            has_default |= is_default;
            self.node(if is_default { NodeKind::DefaultCase } else { NodeKind::Case }, |parser| {
                parser.bump();
                if is_default || parser.recovering(Self::list).is_ok() {
                    parser.header_colon();
                }
                parser.block(Structure::Match);
            });
        }
        self.close(self.peek() == TokenKind::Keyword(Keyword::EndMatch), first, "endmatch");
        NodeKind::Match
    }
}
