//! Answering what a Rotom script asks about the project around it.

use std::cell::OnceCell;
use std::sync::Arc;

use super::{Project, ScriptEntry, variables};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{BankId, MessageId, ScriptId, Slot};
use crate::base::source::{FilePath, Files, Source, Symbol};
use crate::formats::events::Events;
use crate::formats::headers::tokens_of;
use crate::formats::text::{Charmap, Font, NameWidths, TextBox};
use crate::languages::rotom::{Host, NoProject, ScriptTarget, VariableUse};

type Glyphs = (Arc<Charmap>, Arc<Font>);

struct ScriptHost<'a> {
    project: &'a Project,
    script: &'a ScriptEntry,
    files: &'a dyn Files,
    message_ids: &'a [MessageId],
    bank: OnceCell<Result<BankId, Diagnostic>>,
    glyphs: OnceCell<Result<Glyphs, Diagnostic>>,
}

impl Project {
    /// What answers the questions of `script`. `message_ids` are the numbers of its strings, if it has them yet.
    pub fn host<'a>(
        &'a self,
        script: &'a ScriptEntry,
        message_ids: &'a [MessageId],
        files: &'a dyn Files,
    ) -> Box<dyn Host + 'a> {
        if self.is_single_file {
            Box::new(NoProject)
        } else {
            Box::new(ScriptHost::new(self, script, message_ids, files))
        }
    }

    /// The headers of a script's own messages and of its map's objects.
    pub fn own_headers(&self, script: &ScriptEntry, files: &dyn Files) -> Vec<FilePath> {
        ScriptHost::new(self, script, &[], files).own_headers().collect()
    }

    /// The header that Rotom includes by itself when `script` uses this name.
    pub fn header_defining(&self, script: &ScriptEntry, name: Symbol, files: &dyn Files) -> Option<FilePath> {
        ScriptHost::new(self, script, &[], files).headers_defining(name).pop()
    }
}

impl<'a> ScriptHost<'a> {
    fn new(project: &'a Project, script: &'a ScriptEntry, message_ids: &'a [MessageId], files: &'a dyn Files) -> Self {
        ScriptHost { project, script, files, message_ids, bank: OnceCell::new(), glyphs: OnceCell::new() }
    }

    /// A bank that is still in the ROM is no mistake. No bank has the number that is given for it, so
    /// the script is checked, and its strings get no numbers and it gets no output.
    fn unless_awaited(&self, bank: Result<BankId, Diagnostic>) -> Result<BankId, Diagnostic> {
        let base = &self.project.settings.text.base;
        let is_awaited = || !base.is_empty() && !base.iter().any(|path| self.files.exists(*path));
        bank.or_else(|error| if is_awaited() { Ok(BankId(u16::MAX)) } else { Err(error) })
    }

    fn own_headers(&self) -> impl Iterator<Item = FilePath> {
        let (project, tables) = (self.project, self.project.maps.tables(self.files));
        let own_bank =
            project.maps.bank_of(self.script.name, self.files).ok().and_then(|bank| project.banks.header(bank));
        let events = move || {
            let is_ours = |script: Symbol| script == self.script.name;
            let map = tables.maps.iter().find(|map| is_ours(map.script) || map.init.is_some_and(is_ours))?;
            self.header_of_events(map.events?)
        };
        own_bank.into_iter().chain(std::iter::once_with(events).flatten())
    }

    /// The header that names a map's objects: derived from its events, or named by them.
    fn header_of_events(&self, events: FilePath) -> Option<FilePath> {
        let mut rules = self.project.settings.derive.values();
        let derived = rules.find_map(|rule| Some(rule.file.path(rule.from.first()?.name_in(events.as_str())?)));
        derived.or_else(|| {
            let name = Events::parse(&*self.files.text(events).ok()?).ok()?.header?;
            let folders = &self.project.field().environment.settings.include_path;
            folders.iter().map(|folder| folder.join(&name)).find(|path| self.files.exists(*path))
        })
    }

    /// Those in `folder` or one level down. Where a rule derives them, what is on disk is only a leftover.
    fn headers_in(&self, folder: FilePath) -> Vec<FilePath> {
        let mut rules = self.project.settings.derive.values().filter(|rule| rule.file.folder() == folder).peekable();
        if rules.peek().is_none() {
            let inside =
                |path: FilePath| if path.extension().is_empty() { self.files.list(path).to_vec() } else { vec![path] };
            return self
                .files
                .list(folder)
                .iter()
                .flat_map(|path| inside(*path))
                .filter(|path| path.extension() == "h")
                .collect();
        }
        let derived = rules.filter_map(|rule| Some((&rule.file, rule.from.first()?))).flat_map(|(header, origin)| {
            origin
                .candidates(self.files)
                .into_iter()
                .filter_map(|path| Some(header.path(origin.name_in(path.as_str())?)))
        });
        derived.collect()
    }
}

/// Whether the header has `name` as a define or as a member of an enum.
fn defines(header: &Source, name: Symbol) -> bool {
    let mut in_enum = false;
    header.text.contains(name.as_str())
        && tokens_of(header, None).windows(2).any(|pair| {
            let before = pair[0].spelling();
            in_enum = (in_enum || before == "enum") && before != "}" && before != ";";
            pair[1].is_name(name.as_str()) && (before == "define" || in_enum && (before == "{" || before == ","))
        })
}

impl Host for ScriptHost<'_> {
    fn has_headers(&self) -> bool {
        true
    }

    /// A script's own messages and objects and the global menu's entries, else the tree's constants.
    fn headers_defining(&self, name: Symbol) -> Vec<FilePath> {
        let project = self.project;
        let menus = project.banks.of_menus().and_then(|bank| project.banks.header(bank));
        let defines_name = |header: &FilePath| self.files.text(*header).is_ok_and(|source| defines(&source, name));
        if let Some(header) = self.own_headers().chain(menus).find(defines_name) {
            return vec![header];
        }
        let folders = project.settings.assembler.constant_folders.iter();
        folders.flat_map(|folder| self.headers_in(*folder)).filter(defines_name).collect()
    }

    fn bank(&self) -> Result<BankId, Diagnostic> {
        if self.project.is_test_file(self.script.source) {
            let error = Diagnostic::new(Code::InvalidTest, "A test shows no text of its own");
            return Err(error.help("to check what a script has shown, write 'expect said \"words\"'"));
        }
        let find = || self.project.banks.id(self.project.maps.bank_of(self.script.name, self.files)?, self.files);
        self.bank.get_or_init(|| self.unless_awaited(find())).clone()
    }

    fn menu_bank(&self) -> Result<BankId, Diagnostic> {
        let name = self.project.banks.of_menus().ok_or_else(|| {
            Diagnostic::new(Code::NoBank, "The bank of global menus is not known")
                .help("name it with 'text.menu_bank' in rotom.toml")
        })?;
        self.unless_awaited(self.project.banks.id(name, self.files))
    }

    fn message_count(&self, bank: BankId) -> Option<usize> {
        let source = self.project.banks.list(self.files).entries.get(usize::from(bank.0))?.source?;
        Some(self.project.banks.parse(source, self.files).ok()?.messages.len())
    }

    fn text_box(&self) -> Result<TextBox<'_>, Diagnostic> {
        let load = || {
            Ok((
                self.project.banks.charmap(self.files).map_err(|mut errors| errors.remove(0))?,
                self.project.banks.font(self.files)?,
            ))
        };
        let (charmap, font) = self.glyphs.get_or_init(load).as_ref().map_err(Clone::clone)?;
        Ok(TextBox { charmap, font, metrics: self.project.settings.text.metrics })
    }

    fn name_widths(&self, kind: u8) -> Arc<Option<NameWidths>> {
        self.text_box().map(|dialog| self.project.banks.name_widths(kind, &dialog, self.files)).unwrap_or_default()
    }

    fn menu_font(&self, is_touch: bool) -> Option<Font> {
        self.project.banks.menu_font(is_touch, self.files)
    }

    fn message_id(&self, literal: usize) -> Option<MessageId> {
        self.message_ids.get(literal).copied()
    }

    fn script_id(&self, module: Option<Symbol>, label: Symbol) -> Result<ScriptTarget, Diagnostic> {
        match module {
            Some(module) => self.project.script_id(module, label, Symbol::new(self.script.name), self.files),
            None => self.project.script_id_on_map_of(self.script.name, label, self.files),
        }
    }

    fn slots_run_while_loading(&self) -> Vec<Slot> {
        self.project.slots_run_while_loading(Symbol::new(self.script.name), self.files)
    }

    fn variables_of_shared(&self, id: ScriptId) -> Option<VariableUse> {
        variables::of_shared(self.project, id, self.script, self.files)
    }

    fn tested_folder(&self) -> Option<FilePath> {
        self.project.tested_folder(self.script.source)
    }

    fn variables_of_maps(&self) -> Vec<String> {
        variables::of_maps(self.project, self.script, self.files)
    }
}
