//! `if`, `while`, `for` and `match`.

use super::NodeKind;
use super::lexer::{Keyword, TokenKind};
use super::parser::{Parsed, Parser, Structure};
use crate::base::diagnostic::{Code, Diagnostic};

/// What other languages write for `else if`.
const ELSE_IF_HABITS: [&str; 3] = ["elif", "elsif", "elseif"];

impl Parser<'_> {
    /// The expression between an opening keyword and `then`, `do` or `with`.
    fn head(&mut self, keyword: Keyword, word: &str) {
        self.head_of(Self::expression, keyword, word);
    }

    pub(super) fn head_of(&mut self, read: fn(&mut Self) -> Parsed<()>, keyword: Keyword, word: &str) {
        if self.recovering(read).is_err() {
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

    pub(super) fn at_for(&self) -> bool {
        let third = || self.ahead(2);
        self.is_word("for")
            && self.ahead(1).kind == TokenKind::Name
            && (self.text(third()).eq_ignore_ascii_case("in") || third().kind == TokenKind::Assign)
    }

    pub(super) fn counted_loop(&mut self) -> NodeKind {
        let first = self.bump();
        self.head_of(Self::counter_and_range, Keyword::Do, "do");
        self.block(Structure::For);
        self.close(self.is_word("endfor"), first, "endfor");
        NodeKind::For
    }

    fn counter_and_range(&mut self) -> Parsed<()> {
        const FORM: &str = "write 'for i in 0..3 do', which counts 0, 1 and 2";
        self.name(FORM)?;
        if self.peek() == TokenKind::Assign {
            let error = Diagnostic::new(Code::Syntax, "Expected 'in', found '='").at(self.span(self.ahead(0)));
            return Err(self.report(error.help(FORM)));
        }
        self.bump();
        if self.value_or_range()? { Ok(()) } else { Err(self.expected("'..'", FORM)) }
    }

    /// Tells whether it was a range.
    fn value_or_range(&mut self) -> Parsed<bool> {
        let start = self.checkpoint();
        self.expression()?;
        let is_range = matches!(self.peek(), TokenKind::Range { .. });
        if is_range {
            self.bump();
            self.expression()?;
            self.wrap(start, NodeKind::Range);
        }
        Ok(is_range)
    }

    fn case_values(&mut self) -> Parsed<()> {
        self.value_or_range()?;
        while self.eat(TokenKind::Comma) {
            self.value_or_range()?;
        }
        Ok(())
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
                if is_default || parser.recovering(Self::case_values).is_ok() {
                    parser.header_colon();
                }
                parser.block(Structure::Match);
            });
        }
        self.close(self.peek() == TokenKind::Keyword(Keyword::EndMatch), first, "endmatch");
        NodeKind::Match
    }
}
