//! Headers and order files that the tree's build would generate, made in memory so that they cannot be stale.

mod ids;
mod list;
mod moves;
mod slots;

use std::fmt::Write;
use std::sync::Arc;

use serde::Deserialize;

use super::order::names_in;
use super::settings::{Derive, Settings};
use super::{BankSource, Banks, Pattern};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::{FilePath, Files, ReadError, Source, Span, is_identifier};
use crate::formats::narc::{self, IndexStyle};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    List,
    ObjectIds,
    SoundIds,
    TrainerSlots,
    HiddenItemSlots,
    PokedexSizes,
    ArchiveIndex,
    MoveOrder,
    MoveFolderOrder,
}

pub(crate) struct DerivedFiles {
    settings: Arc<Settings>,
    banks: Arc<Banks>,
    /// Where the header of a bank would be with no output folder.
    header_in_tree: Option<Pattern>,
}

impl DerivedFiles {
    pub(super) fn new(settings: Arc<Settings>, banks: Arc<Banks>) -> DerivedFiles {
        let header_in_tree = (settings.text.header.as_ref().zip(settings.paths.out_dir))
            .and_then(|(header, out_dir)| Some(header.path("{name}").inside(out_dir)?.to_owned().into()));
        DerivedFiles { settings, banks, header_in_tree }
    }

    /// Whether [`DerivedFiles::text`] has to be asked before the disk is.
    pub fn covers(&self, path: FilePath) -> bool {
        self.bank_of_header(path).is_some()
            || self.settings.derive.values().any(|derive| derive.file.name_in(path.as_str()).is_some())
    }

    /// The text of a derived file. `Ok(None)` leaves the answer to the disk.
    pub fn text(&self, path: FilePath, files: &dyn Files) -> Result<Option<String>, Underived> {
        if let Some(name) = self.bank_of_header(path) {
            // A header on disk whose bank is gone is only a leftover.
            let bank = self.banks.parse(self.banks.source(name, files).ok_or(Underived::Missing)?, files)?;
            return Ok(Some(bank.header(FilePath::new(self.settings.in_tree(path)))));
        }
        for derive in self.settings.derive.values() {
            let Some(name) = derive.file.name_in(path.as_str()) else { continue };
            let Some(first) = derive.from.first().map(|pattern| pattern.path(name)) else { continue };
            let first = match files.text(first) {
                Err(ReadError::Missing) => continue,
                text => text.map_err(|error| Diagnostic::unreadable(first, &error))?,
            };
            let second = derive.from.get(1).map(|pattern| pattern.path(name));
            let text = derive.apply(FilePath::new(self.settings.in_tree(path)), &first, second, files)?;
            return Ok(Some(match &derive.guard {
                Some(guard) => format!("#ifndef {guard}\n#define {guard}\n{text}#endif\n"),
                None => text,
            }));
        }
        Ok(None)
    }

    /// The derived files of a folder.
    pub fn list(&self, folder: FilePath, files: &dyn Files) -> Vec<FilePath> {
        let text = &self.settings.text;
        let banks = text.header.iter().flat_map(|header| text.sources.iter().map(move |source| (header, source)));
        let rules = self.settings.derive.values().filter_map(|derive| Some((&derive.file, derive.from.first()?)));
        let mut derived = Vec::new();
        for (file, origin) in
            banks.chain(rules).filter(|(file, from)| file.folder() == folder && from.folder() != folder)
        {
            let names = origin.candidates(files).into_iter().filter_map(|path| origin.name_in(path.as_str()));
            derived.extend(names.map(|name| file.path(name)).filter(|path| path.parent() == folder));
        }
        derived
    }

    /// The file in which an author writes the names that a derived header defines.
    pub fn origin_of(&self, header: FilePath, files: &dyn Files) -> Option<FilePath> {
        if let Some(name) = self.bank_of_header(header) {
            return self.banks.source(name, files).map(BankSource::path);
        }
        let origin = |derive: &Derive| Some(derive.from.first()?.path(derive.file.name_in(header.as_str())?));
        self.settings.derive.values().filter_map(origin).find(|origin| files.exists(*origin))
    }

    /// Where the user wrote the name at `name`: that same place, unless it is in a derived header.
    pub fn written_place(&self, name: Span, files: &dyn Files) -> Option<Span> {
        let Some(origin) = self.origin_of(name.file, files) else {
            return (!self.covers(name.file)).then_some(name);
        };
        let (header, origin) = (files.text(name.file).ok()?, files.text(origin).ok()?);
        let mut words = origin.text.split(|character: char| !character.is_alphanumeric() && character != '_');
        words.find(|word| *word == header.slice(name)).map(|word| origin.span_of(word))
    }

    /// How the names in `origin` become a header, if it is a list or a map's events.
    pub fn rule_reading(&self, origin: FilePath) -> Option<Rule> {
        let reads_it =
            |derive: &&Derive| derive.from.first().is_some_and(|from| from.name_in(origin.as_str()).is_some());
        let mut rules = self.settings.derive.values().filter(reads_it).map(|derive| derive.rule);
        rules.find(|rule| matches!(rule, Rule::List | Rule::ObjectIds))
    }

    /// Scripts find a bank's header in the tree even when the outputs go elsewhere.
    pub(super) fn bank_of_header(&self, path: FilePath) -> Option<&'static str> {
        let header: &Pattern = self.settings.text.header.as_ref()?;
        header.name_in(path.as_str()).or_else(|| self.header_in_tree.as_ref()?.name_in(path.as_str()))
    }
}

impl Derive {
    /// The text of the file `path`, from the first two of its origins.
    fn apply(
        &self,
        path: FilePath,
        first: &Source,
        second: Option<FilePath>,
        files: &dyn Files,
    ) -> Result<String, Diagnostic> {
        let read = |path| files.text(path).map_err(|error| Diagnostic::unreadable(path, &error));
        let second_text = || second.map(read).transpose();
        let member = self.member.as_deref().unwrap_or("script");
        Ok(match self.rule {
            Rule::List => defines(list::constants(first, second_text()?.as_deref())?),
            Rule::ObjectIds => defines(ids::objects(first)?),
            Rule::SoundIds => defines(ids::sounds(first)?),
            Rule::TrainerSlots => slots::trainers(first)?,
            Rule::HiddenItemSlots => slots::hidden_items(first, second_text()?.as_deref())?,
            Rule::PokedexSizes => defines(ids::pokedex_sizes(first, second_text()?.as_deref())?),
            Rule::ArchiveIndex => narc::index(IndexStyle::Plain, path, names_in(first)),
            Rule::MoveOrder => moves::order(first, second_text()?.as_deref(), member)?,
            Rule::MoveFolderOrder => moves::folder_order(first, second, member, files)?,
        })
    }
}

pub(crate) enum Underived {
    Missing,
    Broken(Diagnostic),
}

impl From<Diagnostic> for Underived {
    fn from(error: Diagnostic) -> Underived {
        Underived::Broken(error)
    }
}

fn defines(constants: Vec<(impl AsRef<str>, impl std::fmt::Display)>) -> String {
    let mut header = String::from("#pragma once\n");
    for (name, value) in constants {
        let _ = writeln!(header, "#define {} {value}", name.as_ref());
    }
    header
}
