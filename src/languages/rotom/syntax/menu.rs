//! Menu builders.

use super::NodeKind;
use super::lexer::TokenKind;
use super::parser::{Parsed, Parser};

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
            if parser.group().is_some_and(|group| group.has_comma) {
                parser.text_with_help()?;
            } else {
                parser.expression()?;
            }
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
