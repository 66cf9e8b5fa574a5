//! The fixtures in memory, with one file replaced by the fuzzer's.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use crate::base::source::{FilePath, Files, MemoryFiles, ReadError, ReadSet, Source};
use crate::languages::commands::Commands;
use crate::languages::rotom::Compiled;
use crate::workspace::project::{Overrides, Project, Underived, Want};

pub(super) const DATABASE: &str = "database.json";

pub(super) static PLATINUM: LazyLock<Fixture> = LazyLock::new(|| Fixture::new("platinum", ""));
pub(super) static HEARTGOLD: LazyLock<Fixture> = LazyLock::new(|| Fixture::new("heartgold", ""));
pub(super) static HG_ENGINE: LazyLock<Fixture> = LazyLock::new(|| Fixture::new("hg-engine", ""));
/// A project that has no macros, and takes its commands from the database.
pub(super) static ALONE: LazyLock<Fixture> =
    LazyLock::new(|| Fixture::new(".", "database.default_file = 'database.json'\nfamilies.field.sources = ['.']"));

pub(super) struct Fixture {
    pub project: Project,
    paths: Vec<FilePath>,
    files: MemoryFiles,
}

impl Fixture {
    pub fn new(folder: &str, settings: &str) -> Fixture {
        let root: PathBuf = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(folder).components().collect();
        let (mut paths, mut files) = (Vec::new(), MemoryFiles::default());
        let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap);
        for entry in entries.filter(|entry| entry.file_type().is_file()) {
            let path = FilePath::from_disk(&root, entry.path());
            files = files.with(path.as_str(), std::fs::read(entry.path()).unwrap());
            paths.push(path);
        }
        let settings = super::source("rotom.toml", settings.as_bytes());
        Fixture { project: Project::with_settings(&root, &settings, &Overrides::default()).unwrap(), paths, files }
    }

    pub fn view(&self) -> View<'_> {
        View { project: &self.project, files: &self.files, replaced: None, remembers: true, is_deriving: false }
    }

    pub fn commands(&self) -> Arc<Commands> {
        self.project.commands(&self.view()).unwrap()
    }

    /// The content of each file whose path ends so.
    pub fn seeds(&self, ending: &str) -> Vec<Vec<u8>> {
        self.seeds_in("", ending)
    }

    pub fn seeds_in(&self, folder: &str, ending: &str) -> Vec<Vec<u8>> {
        let paths = self.paths.iter().filter(|path| path.as_str().starts_with(folder));
        let paths = paths.filter(|path| path.as_str().ends_with(ending));
        paths.map(|path| self.files.bytes(*path).unwrap().to_vec()).collect()
    }

    /// The bytes of each script.
    pub fn binaries(&self) -> Vec<Vec<u8>> {
        let (family, view) = (self.project.field(), self.view());
        let scripts = family.scripts(&view, &mut Vec::new());
        scripts
            .iter()
            .map(|script| self.project.compile(family, script, &Want::default(), &view).program.bytes)
            .collect()
    }
}

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub project: &'a Project,
    files: &'a MemoryFiles,
    replaced: Option<(FilePath, &'a [u8])>,
    /// Whether what the project has worked out before still holds.
    pub remembers: bool,
    is_deriving: bool,
}

impl<'a> View<'a> {
    pub fn with(self, path: &str, file: &'a [u8]) -> View<'a> {
        View { replaced: Some((path.into(), file)), ..self }
    }

    pub fn of(self, project: &'a Project) -> View<'a> {
        View { project, ..self }
    }

    /// Compiles the replaced file as the script that its path makes it.
    pub fn compile(self, maps_source: bool) -> Compiled {
        let family = self.project.field();
        let script = family.script_at(self.replaced.unwrap().0).unwrap();
        self.project.compile(family, &script, &Want { maps_source, ..Want::default() }, &self)
    }
}

impl Files for View<'_> {
    fn bytes(&self, path: FilePath) -> Result<Arc<[u8]>, ReadError> {
        if let Some((_, file)) = self.replaced.filter(|(replaced, _)| *replaced == path) {
            return Ok(file.into());
        }
        let derived =
            (!self.is_deriving).then(|| self.project.derived.text(path, &View { is_deriving: true, ..*self }));
        match derived.unwrap_or(Ok(None)) {
            Ok(Some(text)) => Ok(text.as_bytes().into()),
            Ok(None) => self.files.bytes(path),
            Err(Underived::Missing) => Err(ReadError::Missing),
            Err(Underived::Broken(error)) => {
                super::show(&[error], &View { is_deriving: true, ..*self });
                Err(ReadError::BrokenOrigin)
            }
        }
    }

    fn text(&self, path: FilePath) -> Result<Arc<Source>, ReadError> {
        Ok(Arc::new(Source::new(path, &self.bytes(path)?)))
    }

    fn list(&self, folder: FilePath) -> Arc<[FilePath]> {
        self.files.list(folder)
    }

    fn exists(&self, path: FilePath) -> bool {
        self.files.bytes(path).is_ok() || self.files.exists(path)
    }

    fn record(&self, work: &mut dyn FnMut(&dyn Files)) -> Arc<ReadSet> {
        work(self);
        Arc::default()
    }

    fn adopt(&self, _: &Arc<ReadSet>) -> bool {
        self.remembers
    }
}
