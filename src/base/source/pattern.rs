//! Paths and symbols with a name in them, such as `res/text/{name}.json`.

use serde::Deserialize;

use super::{FilePath, Files};

/// Text around one `{name}`, or `{NAME}` for the name in upper case. With neither, it stands for
/// itself and its name is empty.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Pattern {
    before: String,
    after: String,
    hole: Option<Hole>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Hole {
    AsWritten,
    UpperCase,
}

impl From<String> for Pattern {
    fn from(text: String) -> Pattern {
        let text = FilePath::new(&text).as_str();
        let split = |hole, marker| text.rsplit_once(marker).map(|(before, after)| (before, after, Some(hole)));
        let (before, after, hole) =
            split(Hole::AsWritten, "{name}").or(split(Hole::UpperCase, "{NAME}")).unwrap_or((text, "", None));
        Pattern { before: before.into(), after: after.into(), hole }
    }
}

impl Pattern {
    /// A plain folder means the files in it.
    pub fn or_folder(&self, file: &str) -> Pattern {
        if self.hole.is_some() { self.clone() } else { format!("{}/{file}", self.before).into() }
    }

    pub fn has_name(&self) -> bool {
        self.hole.is_some()
    }

    pub fn spell(&self, name: &str) -> String {
        match self.hole {
            Some(Hole::AsWritten) => [&self.before, name, &self.after].concat(),
            Some(Hole::UpperCase) => [&self.before, name.to_ascii_uppercase().as_str(), &self.after].concat(),
            None => self.before.clone(),
        }
    }

    pub fn path(&self, name: &str) -> FilePath {
        FilePath::new(&self.spell(name))
    }

    /// The name that gives `text`, which is never more than one step of a path.
    pub fn name_in<'t>(&self, text: &'t str) -> Option<&'t str> {
        // An empty string has no memory, and glibc is very slow to compare with that on some processors.
        let rest = if self.before.is_empty() { text } else { text.strip_prefix(&self.before)? };
        let name = if self.after.is_empty() { rest } else { rest.strip_suffix(&self.after)? };
        (name.is_empty() == self.hole.is_none() && !name.contains('/')).then_some(name)
    }

    /// As [`Pattern::name_in`], undoing `{NAME}`.
    pub fn name_of(&self, symbol: &str) -> Option<String> {
        let name = self.name_in(symbol)?;
        Some(if self.hole == Some(Hole::UpperCase) { name.to_ascii_lowercase() } else { name.into() })
    }

    /// The folder whose entries carry the names.
    pub fn folder(&self) -> FilePath {
        FilePath::new(self.before.rsplit_once('/').map_or(".", |(folder, _)| folder))
    }

    /// Whether the name is that of a folder and not of the file in it.
    pub fn names_folder(&self) -> bool {
        self.after.contains('/')
    }

    /// Every path that could match, with or without an extension added. Hidden files, such as an
    /// editor's locks, are left out.
    pub fn candidates(&self, files: &dyn Files) -> Vec<FilePath> {
        let visible =
            |folder| files.list(folder).iter().copied().filter(|path| !path.name().starts_with('.')).collect();
        let entries: Vec<FilePath> = visible(self.folder());
        let Some((inner, _)) = self.after.rsplit_once('/') else { return entries };
        entries.into_iter().flat_map(|entry| visible(FilePath::new(&format!("{entry}{inner}")))).collect()
    }
}
