//! Statements: which kind a line is, and commands, labels, aliases and headers.

use super::lexer::{Keyword, TokenKind};
use super::parser::{Parsed, Parser, Reported, Structure};
use super::{BinaryOp, NodeKind};
use crate::base::diagnostic::{Code, Diagnostic};

impl Parser<'_> {
    /// Reads one statement, and tells which kind of node it makes.
    pub(super) fn statement(&mut self) -> Parsed<NodeKind> {
        match self.peek() {
            TokenKind::Directive if self.at_conditional() => Ok(self.conditional_compilation()),
            TokenKind::Directive if self.at_end_of_branch() => Err(self.stray("#if")),
            TokenKind::Directive => self.directive(),
            TokenKind::Pragma => self.pragma(),
            TokenKind::Keyword(Keyword::Else) => Err(self.stray("if")),
            TokenKind::Name | TokenKind::Keyword(_) if self.ahead(1).kind == TokenKind::Colon => self.label(),
            TokenKind::Dot if self.ahead(2).kind == TokenKind::Colon => self.label(),
            TokenKind::Name | TokenKind::Number if self.at_assignment() => self.assignment(),
            TokenKind::Name if self.at_declaration() => self.declaration(),
            TokenKind::Name if self.at_enum() => self.enumeration(),
            TokenKind::Name if self.at_import() => Ok(self.import()),
            TokenKind::Name if self.at_proc() => Ok(self.proc()),
            TokenKind::Name if self.at_test() => Ok(self.test()),
            TokenKind::Name if self.at_given() => self.given(),
            TokenKind::Name if self.at_search_step() => self.search_step(),
            TokenKind::Name if self.at_for() => Ok(self.counted_loop()),
            TokenKind::Name if self.at_menu_block() => Ok(self.menu_block()),
            TokenKind::Name if self.at_menu() => self.menu(),
            TokenKind::Name if self.is_word("case") && self.line_has(TokenKind::Colon) => Err(self.stray("match")),
            TokenKind::Name => self.command(),
            TokenKind::Keyword(Keyword::Script) => self.script(),
            TokenKind::Keyword(Keyword::Alias) => self.alias(),
            TokenKind::Keyword(Keyword::Action) => self.action(),
            TokenKind::Keyword(Keyword::If) => Ok(self.conditional()),
            TokenKind::Keyword(Keyword::While) => Ok(self.repetition()),
            TokenKind::Keyword(Keyword::Match) => Ok(self.choice()),
            TokenKind::Keyword(Keyword::EndIf) => Err(self.stray("if")),
            TokenKind::Keyword(Keyword::EndWhile) => Err(self.stray("while")),
            TokenKind::Keyword(Keyword::EndMatch) => Err(self.stray("match")),
            TokenKind::Dot => Err(self.expected("a statement", "assembler directives are not Rotom: see '#pragma'")),
            _ => Err(self.expected("a statement", "a line starts with a command, a keyword or a label")),
        }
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

    fn label(&mut self) -> Parsed<NodeKind> {
        self.name("a label is a name and a colon")?;
        self.bump();
        Ok(NodeKind::Label)
    }

    fn command(&mut self) -> Parsed<NodeKind> {
        for (word, kind) in [("break", NodeKind::Break), ("continue", NodeKind::Continue)] {
            if self.is_word(word) && Self::ends_statement(self.ahead(1).kind) {
                self.bump();
                return Ok(kind);
            }
        }
        let name = self.leaf(NodeKind::Name);
        let is_movement = self.innermost() == Some(Structure::InlineAction);
        if self.group().is_some_and(|group| Self::ends_statement(self.ahead(group.length).kind)) {
            self.arguments()?;
        } else if !(Self::ends_statement(self.peek()) || is_movement && self.peek() == TokenKind::Comma) {
            self.expression()?;
            while !(is_movement && self.at_counted_movement()) && self.eat(TokenKind::Comma) {
                self.expression()?;
            }
        }
        if is_movement && self.peek() == TokenKind::Comma {
            return Ok(NodeKind::Command);
        }
        if ["function", "func", "fn", "def", "sub"].contains(&self.text(name)) && self.peek() == TokenKind::Colon {
            return Err(self.expected("the end of the line", "write 'proc Name(a, b):', and end it with 'endproc'"));
        }
        if ["let", "local", "int"].contains(&self.text(name)) && self.peek() == TokenKind::Assign {
            let (word, span) = (self.text(name), self.span(name));
            let error = Diagnostic::new(Code::Syntax, format!("Rotom has no '{word}'")).at(span);
            return Err(self.report(error.help("write 'var NAME = VALUE'").fix("Write 'var'", span, "var")));
        }
        if self.text(name) == "function" && self.line_has(TokenKind::Hash) {
            return Err(self.expected("the end of the line", "an entry point is written 'script Name #1:'"));
        }
        self.finish_statement(match (self.previous().kind, self.peek()) {
            (_, TokenKind::Keyword(Keyword::Then)) => "only 'if' and 'else if', in two words, take 'then'",
            (TokenKind::Text, TokenKind::Name | TokenKind::Text) => {
                "inside a string, open a quotation with \\\" and close it with ”; between arguments, put a comma"
            }
            _ => "separate arguments with commas, and give each command a line of its own",
        })?;
        Ok(NodeKind::Command)
    }

    /// Whether a comma comes next, and after it what cannot be an argument: the end of the line, or
    /// a name with a count. A name alone may be either, which is settled once names have meanings.
    fn at_counted_movement(&self) -> bool {
        use TokenKind::{Close, Comma, Name, Newline, Number};
        let next = [0, 1, 2].map(|count| self.ahead(count).kind);
        matches!(next, [Comma, Newline | Close, _] | [Comma, Name, Name | Number])
    }

    fn alias(&mut self) -> Parsed<NodeKind> {
        const FORM: &str = "write 'alias VALUE as NAME'";
        self.bump();
        self.expression()?;
        self.expect(TokenKind::Keyword(Keyword::As), "'as'", FORM)?;
        self.name(FORM)?;
        self.finish_statement(FORM)?;
        Ok(NodeKind::Alias)
    }

    fn script(&mut self) -> Parsed<NodeKind> {
        self.bump();
        self.name("write 'script Name #1:'")?;
        if self.recovering(Self::slots).is_err() {
            // As a label, it still serves the jumps to it.
            return Ok(NodeKind::Label);
        }
        self.header_colon();
        Ok(NodeKind::Script)
    }

    pub(super) fn header_colon(&mut self) {
        if self.expect(TokenKind::Colon, "':'", "end the header with a colon").is_err() {
            self.recover();
        }
    }

    fn slots(&mut self) -> Parsed<()> {
        if !self.eat(TokenKind::Hash) {
            let (name, span) = (self.text(self.previous()), self.span(self.previous()));
            let error = Diagnostic::new(Code::MissingSlotNumber, format!("Script '{name}' has no slot number"));
            let help = format!(
                "write 'script {name} #N:' with a free slot for N, or just '{name}:' for code outside the jump table"
            );
            return Err(self.report(error.at(span).help(help)));
        }
        let listed = self.eat(TokenKind::OpenBracket);
        loop {
            self.node(NodeKind::Slots, |parser| {
                parser.slot()?;
                if listed && parser.eat(TokenKind::Operator(BinaryOp::Subtract)) { parser.slot() } else { Ok(()) }
            })?;
            if !listed {
                return Ok(());
            }
            if !self.eat(TokenKind::Comma) || self.peek() == TokenKind::CloseBracket {
                return self.expect(TokenKind::CloseBracket, "',' or ']'", "write a list of slots as '#[1, 4-6]'");
            }
        }
    }

    fn slot(&mut self) -> Parsed<()> {
        if self.peek() != TokenKind::Number {
            return Err(self.expected("a slot number", "write '#1', or '#[1, 4-6]' for several slots"));
        }
        self.number()
    }

    fn action(&mut self) -> Parsed<NodeKind> {
        let first = self.bump();
        self.name("write 'action Name:'; an inline 'action(...)' is an argument of a command")?;
        self.header_colon();
        self.block(Structure::Action);
        self.close(self.is_word("endmovement"), first, "EndMovement");
        Ok(NodeKind::Action)
    }
}
