//! The text banks: which there are, their messages, and what encoding them needs.

mod encode;
mod keys;
mod list;
mod names;
mod repeated_ids;

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::BaseArchive;
use super::settings::Settings;
use crate::base::diagnostic::{Code, Diagnostic, parse_json};
use crate::base::game::BankId;
use crate::base::source::{FilePath, Files, Pattern, Shared, SharedByPath, Source, Symbol};
use crate::formats::text::{Bank, BankFormat, Charmap, EncodedBank, Font, NameWidths, TextBox, key_of_path};
use keys::{Key, Keys};
use list::{BankList, Finder};

pub(crate) use encode::encode_bank;
pub(crate) use list::{BankEntry, BankSource};
pub(crate) use names::{Origin, read_field};
pub(super) use repeated_ids::uses_of_repeated_ids;

type Parsed = Result<Arc<Bank>, Diagnostic>;

pub(crate) struct Banks {
    settings: Arc<Settings>,
    list: Shared<BankList>,
    /// Both a bank's header and its binary need it parsed.
    parsed: SharedByPath<Parsed>,
    charmap: Shared<Result<Arc<Charmap>, Vec<Diagnostic>>>,
    font: Shared<Result<Arc<Font>, Diagnostic>>,
    keys: Shared<Result<Keys, Diagnostic>>,
    name_widths: names::Measured,
}

impl Banks {
    pub(super) fn new(settings: Arc<Settings>) -> Banks {
        let (list, parsed, charmap, font, keys, name_widths) = Default::default();
        Banks { settings, list, parsed, charmap, font, keys, name_widths }
    }

    pub fn list(&self, files: &dyn Files) -> Arc<BankList> {
        self.list.get(files, |files| self.finder().list(files))
    }

    /// One bank by its name, without depending on which others there are.
    pub fn source(&self, name: &str, files: &dyn Files) -> Option<BankSource> {
        if !self.settings.text.base.is_empty() {
            return self.list(files).entries.iter().find(|bank| bank.name == name)?.source;
        }
        self.finder().source(name, files)
    }

    /// Of the names that a placeholder of this kind can show. None where the project does not have them.
    pub fn name_widths(&self, kind: u8, dialog: &TextBox<'_>, files: &dyn Files) -> Arc<Option<NameWidths>> {
        let bank = self.settings.text.placeholders.iter().find(|(known, _)| known.0 == kind);
        bank.map(|(_, name)| self.name_widths.get(name, self, dialog, files)).unwrap_or_default()
    }

    /// What the file at `path` would be as a bank, going by its place alone.
    pub fn source_at(&self, path: FilePath) -> Option<BankSource> {
        let is_in = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.name_in(path.as_str()).is_some());
        let written = is_in(&self.settings.text.sources).then_some(BankSource::Written(path));
        written.or_else(|| is_in(&self.settings.text.generated).then_some(BankSource::Generated(path)))
    }

    /// The number of a bank that literals are to join.
    pub fn id(&self, name: Symbol, files: &dyn Files) -> Result<BankId, Diagnostic> {
        self.finder().id(name, &self.list(files), files)
    }

    fn finder(&self) -> Finder<'_> {
        Finder { text: &self.settings.text, digits: self.settings.maps.digits }
    }

    /// The bank of the entries of global menus, if the settings name it.
    pub fn of_menus(&self) -> Option<Symbol> {
        self.settings.text.menu_bank.as_deref().map(Symbol::new)
    }

    pub fn header(&self, name: Symbol) -> Option<FilePath> {
        Some(self.settings.text.header.as_ref()?.path(name.as_str()))
    }

    pub fn format(&self, path: FilePath) -> BankFormat {
        self.settings.text.format.unwrap_or_else(|| BankFormat::of(path))
    }

    /// The messages as written, without the literals that scripts add.
    pub fn parse(&self, source: BankSource, files: &dyn Files) -> Parsed {
        let path = source.path();
        let parsed = self.parsed.get(path, files, |files| {
            if source == BankSource::Packed(path) {
                return self.unpack(path, files).map(Arc::new);
            }
            let unreadable = |error| Diagnostic::unreadable(path, &error);
            let text = files.text(path).map_err(unreadable)?;
            let mut bank = match (source, &self.settings.text.trainer_names) {
                (BankSource::TrainerNames(_), Some(names)) => trainer_names(&names.bank, &text),
                _ if self.format(path) == BankFormat::Lines => {
                    Ok(Bank::from_lines(&text, &files.bytes(path).map_err(unreadable)?))
                }
                _ => Bank::parse(&text, self.format(path)),
            }?;
            bank.has_written_literals &= self.settings.text.write_back;
            if self.settings.text.filler_wins {
                bank.prefer_filler();
            }
            Ok(Arc::new(bank))
        });
        (*parsed).clone()
    }

    fn unpack(&self, path: FilePath, files: &dyn Files) -> Result<Bank, Diagnostic> {
        let base = BaseArchive::open(path.parent(), files)?;
        let member = path.name().parse().ok().and_then(|number: usize| base.members().get(number).copied());
        let stored = EncodedBank::from_bytes(path, member.unwrap_or_default())?;
        Ok(Bank::from_stored(path, stored, &*self.charmap(files).map_err(|mut errors| errors.remove(0))?))
    }

    pub fn charmap(&self, files: &dyn Files) -> Result<Arc<Charmap>, Vec<Diagnostic>> {
        let charmap = self.charmap.get(files, |files| {
            let Some(path) = self.settings.text.charmap else { return Ok(Arc::new(Charmap::retail().clone())) };
            let source = files.text(path).map_err(|error| {
                Diagnostic::unreadable(path, &error).help("set 'text.charmap' in rotom.toml to the tree's charmap.txt")
            })?;
            Charmap::parse(&source).map(Arc::new)
        });
        (*charmap).clone()
    }

    pub fn font(&self, files: &dyn Files) -> Result<Arc<Font>, Diagnostic> {
        let font = self.font.get(files, |files| match self.settings.text.font {
            Some(path) => Font::load(files, path).map(Arc::new).map_err(|error| match error.code {
                Code::MissingFile => {
                    error.help("set 'text.font' in rotom.toml to the dialog font, or to \"\" for the retail widths")
                }
                _ => error,
            }),
            None => Ok(Arc::new(Font::retail().clone())),
        });
        (*font).clone()
    }

    /// None where the tree has no font of its own for this kind of menu.
    pub fn menu_font(&self, is_touch: bool, files: &dyn Files) -> Option<Font> {
        let text = &self.settings.text;
        Font::load(files, if is_touch { text.touch_font } else { text.menu_font }?).ok()
    }

    /// The key that `rotom.toml` or the makefile gives a bank, if either gives one.
    fn key(&self, name: Symbol, files: &dyn Files) -> Result<Option<Key>, Diagnostic> {
        if let Some(key) = self.settings.text.bank_keys.get(name.as_str()) {
            return Ok(Some(Key::Known(*key)));
        }
        if let Some(path) = &self.settings.text.key_of_path {
            return Ok(Some(Key::Known(key_of_path(&path.spell(name.as_str())))));
        }
        let Some(path) = self.settings.text.keys else { return Ok(None) };
        let keys = self.keys.get(files, |files| {
            files.text(path).map(|source| Keys::read(&source)).map_err(|error| {
                Diagnostic::unreadable(path, &error)
                    .help("set 'text.keys' in rotom.toml to the makefile with the banks' keys")
            })
        });
        keys.as_ref().as_ref().map(|keys| keys.of(name.as_str())).map_err(Clone::clone)
    }
}

fn trainer_names(bank: &str, source: &Source) -> Result<Bank, Diagnostic> {
    #[derive(Deserialize)]
    struct File<'a> {
        #[serde(borrow, alias = "trdata")]
        trainers: Vec<Trainer<'a>>,
    }
    #[derive(Deserialize)]
    struct Trainer<'a> {
        #[serde(borrow)]
        name: &'a RawValue,
    }
    let file: File<'_> = parse_json(source)?;
    let messages = file.trainers.iter().enumerate().map(|(index, trainer)| {
        let span = source.span_of(trainer.name.get());
        let name = serde_json::from_str(trainer.name.get())
            .map_err(|_| Diagnostic::new(Code::InvalidJson, "A trainer's name must be a string").at(span))?;
        Ok((format!("{bank}_{index:05}"), name, span))
    });
    Ok(Bank::from_messages(source.path, messages.collect::<Result<Vec<_>, Diagnostic>>()?))
}
