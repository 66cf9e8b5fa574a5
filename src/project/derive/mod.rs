//! Headers that the tree's build would generate, made in memory so that they cannot be stale.

mod ids;
mod list;
mod slots;

use std::fmt::Write;
use std::sync::Arc;

use serde::Deserialize;

use super::{Pattern, Project};
use crate::diagnostic::Diagnostic;
use crate::source::{FilePath, Files, ReadError, Source, is_identifier};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    List,
    ObjectIds,
    SoundIds,
    TrainerSlots,
    HiddenItemSlots,
}

impl Project {
    /// Whether [`Project::derive`] has to be asked before the disk is.
    pub fn may_derive(&self, path: FilePath) -> bool {
        self.bank_of_header(path).is_some()
            || self.settings.derive.values().any(|derive| derive.file.name_in(path.as_str()).is_some())
    }

    /// The text of a derived file. `Ok(None)` leaves the answer to the disk.
    pub fn derive(&self, path: FilePath, files: &dyn Files) -> Result<Option<String>, Underived> {
        if let Some(name) = self.bank_of_header(path) {
            // A header on disk whose bank is gone is only a leftover.
            let bank = self.bank(self.bank_source(name, files).ok_or(Underived::Missing)?, files)?;
            return Ok(Some(bank.header(FilePath::new(self.in_tree(path)))));
        }
        for derive in self.settings.derive.values() {
            let Some(name) = derive.file.name_in(path.as_str()) else { continue };
            let mut inputs = derive.from.iter().map(|pattern| pattern.path(name)).map(|path| (path, files.text(path)));
            let read = |(path, text): (FilePath, Result<Arc<Source>, ReadError>)| {
                text.map_err(|error| Diagnostic::unreadable(path, &error))
            };
            let first = match inputs.next() {
                None | Some((_, Err(ReadError::Missing))) => continue,
                Some(first) => read(first)?,
            };
            let second = inputs.next().map(read).transpose()?;
            return Ok(Some(match derive.rule {
                Rule::List => defines(list::constants(&first, second.as_deref())?),
                Rule::ObjectIds => defines(ids::objects(&first)?),
                Rule::SoundIds => defines(ids::sounds(&first)?),
                Rule::TrainerSlots => slots::trainers(&first)?,
                Rule::HiddenItemSlots => slots::hidden_items(&first, second.as_deref())?,
            }));
        }
        Ok(None)
    }

    /// Scripts find a bank's header in the tree even when the outputs go elsewhere.
    fn bank_of_header(&self, path: FilePath) -> Option<&'static str> {
        let header: &Pattern = self.settings.text.header.as_ref()?;
        header.name_in(path.as_str()).or_else(|| self.header_in_tree.as_ref()?.name_in(path.as_str()))
    }

    /// An output's path as it would be with the tree itself as the output folder.
    pub fn in_tree(&self, output: FilePath) -> &'static str {
        output.inside(self.out_dir()).unwrap_or(output.as_str())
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

fn defines(constants: Vec<(impl AsRef<str>, i64)>) -> String {
    let mut header = String::from("#pragma once\n");
    for (name, value) in constants {
        let _ = writeln!(header, "#define {} {value}", name.as_ref());
    }
    header
}
