//! Looking for an included file along the include path.

use super::Settings;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Files, ReadError};

pub(super) struct Search<'a> {
    pub settings: &'a Settings,
    pub files: &'a dyn Files,
    pub name: &'a str,
    /// The file that has the include, when the name is in quotes. Its folder comes first.
    pub beside: Option<FilePath>,
}

impl Search<'_> {
    fn folders(&self) -> impl Iterator<Item = FilePath> {
        self.beside.map(FilePath::parent).into_iter().chain(self.settings.include_path.iter().copied())
    }

    /// Offers each place where the file could be to `open`, until one is not missing.
    pub fn open<T>(&self, mut open: impl FnMut(FilePath) -> Result<T, ReadError>) -> Result<T, Diagnostic> {
        for path in self.folders().map(|folder| folder.join(self.name)) {
            match open(path) {
                Err(ReadError::Missing) => {}
                found => return found.map_err(|error| Diagnostic::unreadable(path, &error)),
            }
        }
        Err(self.missing())
    }

    pub fn exists(&self) -> bool {
        self.folders().any(|folder| !matches!(self.files.bytes(folder.join(self.name)), Err(ReadError::Missing)))
    }

    fn missing(&self) -> Diagnostic {
        let name = self.name;
        let searched: Vec<_> = self.folders().map(|folder| folder.as_str()).collect();
        let prefix = name.rsplit_once('/').map_or(String::new(), |(folder, _)| format!("{folder}/"));
        let siblings = self.folders().flat_map(|folder| self.files.list(folder.join(name).parent()).to_vec());
        let siblings: Vec<_> = siblings.map(|path| format!("{prefix}{}", path.name())).collect();
        Diagnostic::new(Code::MissingInclude, format!("Cannot find '{name}'"))
            .note(format!("looked in {}", searched.join(", ")))
            .help("check the path, or add its folder to 'paths.include_roots' in rotom.toml")
            .suggest(name, siblings.iter().map(String::as_str))
    }
}
