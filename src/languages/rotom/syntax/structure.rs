//! `if`, `while` and `match`.

use super::lexer::{Keyword, Kind};
use super::parser::{Parser, Reported, Structure};
use super::{Branch, Case, Expr, ExprKind, Match, Statement, StatementKind};
use crate::base::diagnostic::{Code, Diagnostic};

impl Parser<'_> {
    /// The expression between an opening keyword and `then`, `do` or `with`.
    fn head(&mut self, keyword: Keyword, word: &str) -> Expr {
        let Ok(head) = self.expression() else {
            self.recover();
            return ExprKind::Bool(true).into();
        };
        if self.ahead(1).kind == Kind::Keyword(keyword) {
            self.eat(Kind::Newline);
        }
        if !self.eat(Kind::Keyword(keyword)) {
            self.expected(&format!("'{word}'"), &format!("end the line with '{word}'"));
            self.recover();
        }
        head
    }

    pub(super) fn conditional(&mut self) -> Statement {
        let first = self.bump();
        let (mut branches, mut otherwise, mut at) = (Vec::new(), None, None);
        loop {
            let condition = self.head(Keyword::Then, "then");
            at.get_or_insert(self.since(first));
            branches.push(Branch { condition, body: self.block(Structure::If) });
            let belongs_to_match = self.ahead(1).kind == Kind::Colon && self.is_inside(Structure::Match);
            if belongs_to_match || !self.eat(Kind::Keyword(Keyword::Else)) {
                break;
            }
            if !self.eat(Kind::Keyword(Keyword::If)) {
                self.eat(Kind::Colon);
                otherwise = Some(self.block(Structure::If));
                break;
            }
        }
        self.close(self.peek() == Kind::Keyword(Keyword::EndIf), first, "endif");
        Statement { kind: StatementKind::If { branches, otherwise }, at: at.unwrap_or_default() }
    }

    pub(super) fn repetition(&mut self) -> Statement {
        let first = self.bump();
        let condition = self.head(Keyword::Do, "do");
        let at = self.since(first);
        let body = self.block(Structure::While);
        self.close(self.peek() == Kind::Keyword(Keyword::EndWhile), first, "endwhile");
        Statement { kind: StatementKind::While(Branch { condition, body }), at }
    }

    pub(super) fn choice(&mut self) -> Statement {
        let first = self.bump();
        let subject = self.head(Keyword::With, "with");
        let at = self.since(first);
        let mut choice = Match { subject, preface: self.block(Structure::Match), cases: Vec::new(), otherwise: None };
        if let Some(span) = choice.preface.iter().find(|statement| !statement.kind.is_trivia()).and_then(|s| s.at.0) {
            let error = Diagnostic::new(Code::Syntax, "This statement is in no case of the 'match'");
            self.report(error.at(span).help("put 'case VALUE:' before it"));
        }
        while self.is_word("case") || self.peek() == Kind::Keyword(Keyword::Else) {
            let word = self.bump();
            if choice.otherwise.is_some() {
                let error = Diagnostic::new(Code::Syntax, "Nothing can follow the 'else' of a 'match'");
                self.report(error.at(self.span(word)).help("make 'else:' the last case"));
            }
            let values = (word.kind == Kind::Name).then(|| self.list());
            match values {
                Some(Err(Reported)) => self.recover(),
                _ => self.header_colon(),
            }
            let body = self.block(Structure::Match);
            match values {
                Some(values) => choice.cases.push(Case { values: values.unwrap_or_default(), body }),
                None => choice.otherwise = Some(body),
            }
        }
        self.close(self.peek() == Kind::Keyword(Keyword::EndMatch), first, "endmatch");
        Statement { kind: StatementKind::Match(Box::new(choice)), at }
    }
}
