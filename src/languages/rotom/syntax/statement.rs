//! Statements: which kind a line is, and commands, labels, aliases and headers.

use super::lexer::{Keyword, Kind, Token};
use super::parser::{Parsed, Parser, Reported, Structure};
use super::{Call, Expr, ExprKind, Slots, Statement, StatementKind};
use crate::base::diagnostic::{Code, Diagnostic};

impl Parser<'_> {
    pub(super) fn statement(&mut self, first: Token) -> Parsed<Statement> {
        let kind = match first.kind {
            Kind::Directive => self.directive()?,
            Kind::Pragma => self.pragma()?,
            Kind::Keyword(Keyword::Else) => return Err(self.stray("if")),
            Kind::Name | Kind::Keyword(_) if self.ahead(1).kind == Kind::Colon => self.label()?,
            Kind::Dot if self.ahead(2).kind == Kind::Colon => self.label()?,
            Kind::Name if self.at_menu() => return self.menu(),
            Kind::Name if self.is_word("case") && self.line_has(Kind::Colon) => return Err(self.stray("match")),
            Kind::Name => self.command()?,
            Kind::Keyword(Keyword::Script) => self.script()?,
            Kind::Keyword(Keyword::Alias) => self.alias()?,
            Kind::Keyword(Keyword::Action) => return self.action(),
            Kind::Keyword(Keyword::If) => return Ok(self.conditional()),
            Kind::Keyword(Keyword::While) => return Ok(self.repetition()),
            Kind::Keyword(Keyword::Match) => return Ok(self.choice()),
            Kind::Keyword(Keyword::EndIf) => return Err(self.stray("if")),
            Kind::Keyword(Keyword::EndWhile) => return Err(self.stray("while")),
            Kind::Keyword(Keyword::EndMatch) => return Err(self.stray("match")),
            Kind::Dot => return Err(self.expected("a statement", "assembler directives are not Rotom: see '#pragma'")),
            _ => return Err(self.expected("a statement", "a line starts with a command, a keyword or a label")),
        };
        Ok(Statement { kind, at: self.since(first) })
    }

    fn stray(&mut self, opener: &str) -> Reported {
        let token = self.ahead(0);
        let error = Diagnostic::new(Code::Syntax, format!("'{}' has no '{opener}' to belong to", self.text(token)));
        let help = match opener {
            "if" => "remove it; an 'else if' on one line shares the 'endif' of its 'if'".to_owned(),
            _ => format!("remove it, or add the '{opener}'"),
        };
        self.report(error.at(self.span(token)).help(help))
    }

    fn label(&mut self) -> Parsed<StatementKind> {
        let name = self.name("a label is a name and a colon")?;
        self.bump();
        Ok(StatementKind::Label(name))
    }

    fn command(&mut self) -> Parsed<StatementKind> {
        let name = self.take_name();
        let mut arguments = Vec::new();
        if Self::ends_statement(self.peek()) {
            match name.symbol.as_str() {
                word if word.eq_ignore_ascii_case("break") => return Ok(StatementKind::Break),
                word if word.eq_ignore_ascii_case("continue") => return Ok(StatementKind::Continue),
                _ => {}
            }
        } else if self.group().is_some_and(|group| Self::ends_statement(self.ahead(group.length).kind)) {
            arguments = self.arguments()?;
        } else {
            arguments = self.list()?;
        }
        if name.symbol == "function" && self.line_has(Kind::Hash) {
            return Err(self.expected("the end of the line", "an entry point is written 'script Name #1:'"));
        }
        self.finish_statement(match (self.peek(), arguments.last()) {
            (Kind::Keyword(Keyword::Then), _) => "only 'if' and 'else if', in two words, take 'then'",
            (Kind::Name | Kind::Text, Some(Expr { kind: ExprKind::Text(_), .. })) => {
                "inside a string, open a quotation with \\\" and close it with ”; between arguments, put a comma"
            }
            _ => "separate arguments with commas, and give each command a line of its own",
        })?;
        Ok(StatementKind::Command(Call { name, arguments }))
    }

    fn alias(&mut self) -> Parsed<StatementKind> {
        const FORM: &str = "write 'alias VALUE as NAME'";
        self.bump();
        let value = self.expression()?;
        self.expect(Kind::Keyword(Keyword::As), "'as'", FORM)?;
        let name = self.name(FORM)?;
        self.finish_statement(FORM)?;
        Ok(StatementKind::Alias { value, name })
    }

    fn script(&mut self) -> Parsed<StatementKind> {
        self.bump();
        let name = self.name("write 'script Name #1:'")?;
        let slots = if self.eat(Kind::Hash) {
            self.slots()
        } else {
            let error =
                Diagnostic::new(Code::MissingSlotNumber, format!("Script '{}' has no slot number", name.symbol));
            let help = format!(
                "write 'script {0} #N:' with a free slot for N, or just '{0}:' for code outside the jump table",
                name.symbol
            );
            Err(self.report(error.at(self.span(self.previous())).help(help)))
        };
        let Ok(slots) = slots else {
            self.recover();
            return Ok(StatementKind::Label(name));
        };
        self.header_colon();
        Ok(StatementKind::Script { name, slots })
    }

    pub(super) fn header_colon(&mut self) {
        if self.expect(Kind::Colon, "':'", "end the header with a colon").is_err() {
            self.recover();
        }
    }

    fn slots(&mut self) -> Parsed<Vec<Slots>> {
        let listed = self.eat(Kind::OpenBracket);
        let mut slots = Vec::new();
        loop {
            let start = self.ahead(0);
            let first = self.slot()?;
            let ranged = listed && self.eat(Kind::Operator(super::BinaryOp::Subtract));
            let last = if ranged { self.slot()? } else { first };
            slots.push(Slots { first, last, at: self.since(start) });
            if !listed {
                return Ok(slots);
            }
            if !self.eat(Kind::Comma) || self.peek() == Kind::CloseBracket {
                self.expect(Kind::CloseBracket, "',' or ']'", "write a list of slots as '#[1, 4-6]'")?;
                return Ok(slots);
            }
        }
    }

    fn slot(&mut self) -> Parsed<u32> {
        if self.peek() != Kind::Number {
            return Err(self.expected("a slot number", "write '#1', or '#[1, 4-6]' for several slots"));
        }
        Ok(u32::try_from(self.number()?.0).unwrap_or(u32::MAX))
    }

    fn action(&mut self) -> Parsed<Statement> {
        let first = self.bump();
        let name = self.name("write 'action Name:'; an inline 'action(...)' is an argument of a command")?;
        self.header_colon();
        let at = self.since(first);
        let body = self.block(Structure::Action);
        let closed = self.is_word("endmovement");
        self.close(closed, first, "EndMovement");
        Ok(Statement { kind: StatementKind::Action { name, body }, at })
    }
}
