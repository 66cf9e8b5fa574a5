//! Which changes matter to a build, and which folders show them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::source::{FilePath, Input};
use crate::workspace::project::{CONFIG_NAME, Project};

#[derive(Default)]
pub(crate) struct Interest {
    root: PathBuf,
    inputs: Vec<(Input, bool)>,
    /// Files that were read, and whatever was looked for in vain.
    files: FxHashSet<FilePath>,
    /// Folders whose entries count.
    listed: FxHashSet<FilePath>,
    /// Every folder on the way to one of those, whether it exists or not.
    above: FxHashSet<FilePath>,
    /// The real place of each input or folder that a link leads to.
    links: FxHashMap<PathBuf, FilePath>,
    folders: BTreeSet<PathBuf>,
}

impl Interest {
    /// Most builds read what the last one did, and then there is nothing to work out.
    pub fn update(&mut self, project: &Project, inputs: Vec<(Input, bool)>) {
        if self.root == project.root && self.inputs == inputs {
            return;
        }
        *self = Interest { root: project.root.clone(), ..Interest::default() };
        for &(input, exists) in inputs.iter().chain(&[(Input::Content(CONFIG_NAME.into()), false)]) {
            let path = input.path();
            match input {
                Input::Listing(_) if exists => {
                    self.listed.insert(path);
                    self.add_folder(path);
                }
                _ => {
                    self.files.insert(path);
                    self.add_folder(path.parent());
                }
            }
            let file = path.on_disk(&self.root);
            if let Some(target) = (exists && file.is_symlink()).then(|| dunce::canonicalize(file).ok()).flatten() {
                self.folders.extend(target.parent().map(Path::to_owned));
                self.links.insert(target, path);
            }
        }
        self.inputs = inputs;
    }

    /// With the folders above it in the project. One outside brings only the nearest that exists.
    fn add_folder(&mut self, folder: FilePath) {
        if !self.above.insert(folder) {
            return;
        }
        let real = dunce::canonicalize(folder.on_disk(&self.root)).ok().filter(|real| real.is_dir());
        if real.is_none() || folder.inside(FilePath::root()).is_some() {
            self.add_folder(folder.parent());
        }
        if let Some(real) = real {
            self.links.insert(real.clone(), folder);
            self.folders.insert(real);
        }
    }

    pub(super) fn folders(&self) -> &BTreeSet<PathBuf> {
        &self.folders
    }

    /// The project's name for a path in a watched folder.
    fn name_of(&self, path: &Path) -> Option<FilePath> {
        let in_folder = || Some(self.links.get(path.parent()?)?.join(path.file_name()?.to_str()?));
        self.links.get(path).copied().or_else(in_folder)
    }

    pub(super) fn input_at(&self, path: &Path) -> Option<FilePath> {
        self.name_of(path).filter(|path| self.files.contains(path))
    }

    /// Whether it matters that `path` came or went. Our own outputs and hidden files do not.
    pub(super) fn is_entry(&self, path: &Path, project: &Project) -> bool {
        self.name_of(path).is_some_and(|path| {
            let is_source = || !path.name().starts_with('.') && !project.is_built_member(path);
            self.above.contains(&path) || self.listed.contains(&path.parent()) && is_source()
        })
    }
}
