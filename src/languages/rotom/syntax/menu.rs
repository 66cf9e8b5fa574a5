//! Menu builders.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{Call, Menu, MenuEntry, Modifier, Statement, StatementKind};

const ENTRY_FORM: &str = "write an entry as '\"Text\" -> Label' or '(\"Text\", \"Help\") -> Label'";

impl Parser<'_> {
    /// `Menu` with no parenthesis is the old name of a command.
    pub(super) fn at_menu(&self) -> bool {
        self.ahead(1).kind == Kind::Open && (self.is_word("menu") || self.is_word("menuglobal"))
    }

    /// Whether `.name(` comes next, on this line or the one after.
    pub(super) fn at_modifier(&self) -> bool {
        let skipped = usize::from(self.peek() == Kind::Newline);
        self.upcoming().skip(skipped).take(3).eq([Kind::Dot, Kind::Name, Kind::Open])
    }

    pub(super) fn menu(&mut self) -> Parsed<Statement> {
        let global = self.is_word("menuglobal");
        let first = self.bump();
        let mut menu = Menu { global, entries: self.enclosed(Self::entry)?, modifiers: Vec::new() };
        while self.at_modifier() {
            self.eat(Kind::Newline);
            self.bump();
            let cancel = self.is_word("cancel");
            let name = self.take_name();
            let length = self.group().map_or(0, |group| group.length);
            if cancel && self.upcoming().take(length).any(|kind| kind == Kind::Arrow) {
                let entries = self.enclosed(Self::entry)?;
                menu.modifiers.extend(entries.into_iter().map(Modifier::CancelEntry));
            } else {
                menu.modifiers.push(Modifier::Plain(Call { name, arguments: self.arguments()? }));
            }
        }
        self.finish_statement("only modifiers such as '.cancel(Label)' can follow a menu")?;
        Ok(Statement { kind: StatementKind::Menu(Box::new(menu)), at: self.span(first).into() })
    }

    fn entry(&mut self) -> Parsed<MenuEntry> {
        let (text, hover);
        if self.group().is_some_and(|group| group.has_comma) {
            self.open_parenthesis(ENTRY_FORM)?;
            text = self.expression()?;
            self.expect(Kind::Comma, "','", ENTRY_FORM)?;
            self.eat(Kind::Newline);
            hover = Some(self.expression()?);
            self.eat(Kind::Comma);
            self.close_parenthesis("')'", ENTRY_FORM)?;
        } else {
            (text, hover) = (self.expression()?, None);
        }
        if self.ahead(1).kind == Kind::Arrow {
            self.eat(Kind::Newline);
        }
        self.expect(Kind::Arrow, "'->'", ENTRY_FORM)?;
        self.eat(Kind::Newline);
        Ok(MenuEntry { text, hover, target: self.name(ENTRY_FORM)? })
    }
}
