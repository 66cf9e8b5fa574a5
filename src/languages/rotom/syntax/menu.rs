//! Menu builders and `menu` blocks.

use super::NodeKind;
use super::lexer::{Keyword, TokenKind};
use super::parser::{Parsed, Parser, Structure};
use crate::base::diagnostic::{Code, Diagnostic};

const ENTRY_FORM: &str = "write an entry as '\"Text\" -> Label' or '(\"Text\", \"Help\") -> Label'";

impl Parser<'_> {
    /// `Menu` with no parenthesis is the old name of a command.
    pub(super) fn at_menu(&self) -> bool {
        self.ahead(1).kind == TokenKind::Open && (self.is_word("menu") || self.is_word("menuglobal"))
    }

    /// Whether `.name(` comes next, on this line or the one after.
    pub(super) fn at_modifier(&self) -> bool {
        let skipped = usize::from(self.peek() == TokenKind::Newline);
        self.upcoming().skip(skipped).take(3).eq([TokenKind::Dot, TokenKind::Name, TokenKind::Open])
    }

    pub(super) fn menu(&mut self) -> Parsed<NodeKind> {
        self.bump();
        self.enclosed(Self::entry)?;
        while self.at_modifier() {
            self.eat(TokenKind::Newline);
            self.node(NodeKind::Modifier, Self::modifier)?;
        }
        self.finish_statement("only modifiers such as '.cancel(Label)' can follow a menu")?;
        Ok(NodeKind::Menu)
    }

    pub(super) fn at_menu_block(&self) -> bool {
        self.is_word("menu") && self.line_has(TokenKind::Keyword(Keyword::With))
    }

    pub(super) fn at_menu_case(&self) -> bool {
        (self.is_word("case") || self.is_word("cancel")) && self.line_has(TokenKind::Colon)
    }

    pub(super) fn menu_block(&mut self) -> NodeKind {
        let first = self.bump();
        if !self.eat(TokenKind::Keyword(Keyword::With)) {
            self.head_of(Self::expression, Keyword::With, "with");
        }
        let preface = self.checkpoint();
        self.block(Structure::Menu);
        if let Some(stray) = self.first_statement(preface) {
            let error = Diagnostic::new(Code::Syntax, "This statement is in no case of the 'menu'");
            self.report(error.at(self.span(stray)).help("put 'case \"Text\":' before it"));
        }
        while self.at_menu_case() {
            self.node(NodeKind::MenuCase, |parser| {
                let is_bare = parser.is_word("cancel") && parser.ahead(1).kind == TokenKind::Colon;
                parser.bump();
                if is_bare || parser.recovering(Self::guarded_entry).is_ok() {
                    parser.header_colon();
                }
                parser.block(Structure::Menu);
            });
        }
        self.close(self.is_word("endmenu"), first, "endmenu");
        NodeKind::MenuBlock
    }

    fn guarded_entry(&mut self) -> Parsed<()> {
        self.entry_text()?;
        if self.peek() != TokenKind::Keyword(Keyword::If) {
            return Ok(());
        }
        self.node(NodeKind::Guard, |parser| {
            parser.bump();
            parser.expression()
        })
    }

    fn entry_text(&mut self) -> Parsed<()> {
        if self.group().is_some_and(|group| group.has_comma) { self.text_with_help() } else { self.expression() }
    }

    fn modifier(&mut self) -> Parsed<()> {
        self.bump();
        let is_cancel = self.is_word("cancel");
        self.leaf(NodeKind::Name);
        let length = self.group().map_or(0, |group| group.length);
        if is_cancel && self.upcoming().take(length).any(|kind| kind == TokenKind::Arrow) {
            self.enclosed(Self::entry)
        } else {
            self.arguments()
        }
    }

    fn entry(&mut self) -> Parsed<()> {
        self.node(NodeKind::MenuEntry, |parser| {
            parser.entry_text()?;
            if parser.ahead(1).kind == TokenKind::Arrow {
                parser.eat(TokenKind::Newline);
            }
            parser.expect(TokenKind::Arrow, "'->'", ENTRY_FORM)?;
            parser.eat(TokenKind::Newline);
            parser.name(ENTRY_FORM)
        })
    }

    fn text_with_help(&mut self) -> Parsed<()> {
        self.open_parenthesis(ENTRY_FORM)?;
        self.expression()?;
        self.expect(TokenKind::Comma, "','", ENTRY_FORM)?;
        self.eat(TokenKind::Newline);
        self.expression()?;
        self.eat(TokenKind::Comma);
        self.close_parenthesis("')'", ENTRY_FORM)
    }
}
