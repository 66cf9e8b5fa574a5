//! Declarations and assignments.
//!
//! Their first words are not reserved. Each is a keyword only on a line that could not be a command or a label.

use super::lexer::TokenKind;
use super::parser::{Parsed, Parser, Structure};
use super::{Declaration, NodeKind};

impl Parser<'_> {
    pub(super) fn at_assignment(&self) -> bool {
        matches!(self.ahead(1).kind, TokenKind::Assign | TokenKind::Compound(_))
    }

    pub(super) fn assignment(&mut self) -> Parsed<NodeKind> {
        self.expression()?;
        self.bump();
        self.expression()?;
        self.finish_statement("give each assignment a line of its own")?;
        Ok(NodeKind::Assignment)
    }

    pub(super) fn at_declaration(&self) -> bool {
        self.ahead(2).kind == TokenKind::Assign && Declaration::ALL.iter().any(|kind| self.is_word(kind.word()))
    }

    pub(super) fn declaration(&mut self) -> Parsed<NodeKind> {
        self.bump();
        self.name("the name stands before the '='")?;
        self.bump();
        self.expression()?;
        self.finish_statement("give each declaration a line of its own")?;
        Ok(NodeKind::Declaration)
    }

    /// A list of names may also be the arguments of a command called `enum`, which is settled once names have meanings.
    pub(super) fn at_enum(&self) -> bool {
        let mut line = self.upcoming().take_while(|kind| !Self::ends_statement(*kind));
        self.is_word("enum")
            && self.ahead(1).kind == TokenKind::Name
            && (self.line_has(TokenKind::Assign) || line.all(|kind| matches!(kind, TokenKind::Name | TokenKind::Comma)))
    }

    pub(super) fn enumeration(&mut self) -> Parsed<NodeKind> {
        const FORM: &str = "write 'enum A, B, C = 10'; a line that ends with a comma goes on in the next";
        self.bump();
        loop {
            self.node(NodeKind::Member, |parser| {
                parser.name(FORM)?;
                if parser.eat(TokenKind::Assign) { parser.expression() } else { Ok(()) }
            })?;
            if !self.eat(TokenKind::Comma) {
                break;
            }
            self.eat(TokenKind::Newline);
        }
        self.finish_statement(FORM)?;
        Ok(NodeKind::Enum)
    }

    pub(super) fn at_import(&self) -> bool {
        self.is_word("import") && self.ahead(1).kind == TokenKind::Text && Self::ends_statement(self.ahead(2).kind)
    }

    pub(super) fn import(&mut self) -> NodeKind {
        self.bump();
        self.leaf(NodeKind::Text);
        NodeKind::Import
    }

    pub(super) fn at_proc(&self) -> bool {
        self.is_word("proc") && self.ahead(1).kind == TokenKind::Name && self.line_has(TokenKind::Colon)
    }

    pub(super) fn proc(&mut self) -> NodeKind {
        const FORM: &str = "write 'proc Name(a, b):'";
        let first = self.bump();
        let header = self.recovering(|parser| {
            parser.name(FORM)?;
            if parser.peek() == TokenKind::Open { parser.enclosed(|parser| parser.name(FORM)) } else { Ok(()) }
        });
        if header.is_ok() {
            self.header_colon();
        }
        self.block(Structure::Proc);
        self.close(self.is_word("endproc"), first, "endproc");
        NodeKind::Proc
    }
}
