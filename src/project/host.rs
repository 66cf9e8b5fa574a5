//! Answering what a Rotom script asks about the project around it.

use std::cell::OnceCell;
use std::sync::Arc;

use serde::Deserialize;

use super::{Project, ScriptEntry};
use crate::diagnostic::{Diagnostic, parse_json};
use crate::game::{BankId, MessageId, ScriptId};
use crate::headers::tokens_of;
use crate::rotom::Host;
use crate::source::{FilePath, Files, Symbol};
use crate::text::{Charmap, Font, TextBox};

pub(super) struct ScriptHost<'a> {
    project: &'a Project,
    script: &'a ScriptEntry,
    files: &'a dyn Files,
    message_ids: &'a [MessageId],
    bank: OnceCell<Result<BankId, Diagnostic>>,
    glyphs: OnceCell<Result<(Arc<Charmap>, Arc<Font>), Diagnostic>>,
}

impl<'a> ScriptHost<'a> {
    pub fn new(
        project: &'a Project,
        script: &'a ScriptEntry,
        message_ids: &'a [MessageId],
        files: &'a dyn Files,
    ) -> Self {
        ScriptHost { project, script, files, message_ids, bank: OnceCell::new(), glyphs: OnceCell::new() }
    }

    /// The header that names a map's objects: derived from its events, or named by them.
    fn header_of_events(&self, events: FilePath) -> Option<FilePath> {
        #[derive(Deserialize)]
        struct Events {
            header: String,
        }
        let mut rules = self.project.settings.derive.values();
        let derived = rules.find_map(|rule| Some(rule.file.path(rule.from.first()?.name_in(events.as_str())?)));
        derived.or_else(|| {
            let name = parse_json::<Events>(&*self.files.text(events).ok()?).ok()?.header;
            let folders = &self.project.field().environment.settings.include_path;
            folders.iter().map(|folder| folder.join(&name)).find(|path| self.files.exists(*path))
        })
    }
}

impl Host for ScriptHost<'_> {
    fn has_headers(&self) -> bool {
        true
    }

    /// A script's own messages and objects, and the global menu's entries.
    fn header_defining(&self, name: Symbol) -> Option<FilePath> {
        let (project, tables) = (self.project, self.project.map_tables(self.files));
        let own_bank = project.bank_of(self.script.name, self.files).ok().and_then(|bank| project.bank_header(bank));
        let is_ours = |script: Symbol| script == self.script.name;
        let mut maps = tables.maps.iter().filter(|map| is_ours(map.script) || map.init.is_some_and(is_ours));
        let events = std::iter::once_with(|| self.header_of_events(maps.next()?.events?)).flatten();
        let menus = project.settings.text.menu_bank.as_ref().and_then(|bank| project.bank_header(Symbol::new(bank)));
        let defines_name = |header: &FilePath| {
            let source = self.files.text(*header).ok().filter(|source| source.text.contains(name.as_str()));
            let tokens = source.map(|source| tokens_of(&source, None)).unwrap_or_default();
            tokens.windows(2).any(|pair| pair[0].is_name("define") && pair[1].text == name)
        };
        own_bank.into_iter().chain(events).chain(menus).find(defines_name)
    }

    fn bank(&self) -> Result<BankId, Diagnostic> {
        let find = || self.project.bank_id(self.project.bank_of(self.script.name, self.files)?, self.files);
        self.bank.get_or_init(find).clone()
    }

    fn menu_bank(&self) -> Result<BankId, Diagnostic> {
        let name = self.project.settings.text.menu_bank.as_ref().ok_or_else(|| {
            Diagnostic::error("no-bank", "The bank of global menus is not known")
                .help("name it with 'text.menu_bank' in rotom.toml")
        })?;
        self.project.bank_id(Symbol::new(name), self.files)
    }

    fn message_count(&self, bank: BankId) -> Option<usize> {
        let source = self.project.banks(self.files).entries.get(usize::from(bank.0))?.source?;
        Some(self.project.bank(source, self.files).ok()?.messages.len())
    }

    fn text_box(&self) -> Result<TextBox<'_>, Diagnostic> {
        let load = || {
            Ok((
                self.project.charmap(self.files).map_err(|mut errors| errors.remove(0))?,
                self.project.font(self.files)?,
            ))
        };
        let (charmap, font) = self.glyphs.get_or_init(load).as_ref().map_err(Clone::clone)?;
        Ok(TextBox { charmap, font, metrics: self.project.settings.text.metrics })
    }

    fn message_id(&self, literal: usize) -> Option<MessageId> {
        self.message_ids.get(literal).copied()
    }

    fn script_id(&self, module: Option<Symbol>, label: Symbol) -> Result<ScriptId, Diagnostic> {
        match module {
            Some(module) => self.project.script_id(module, label, self.files),
            None => self.project.script_id_on_map_of(self.script.name, label, self.files),
        }
    }
}
