//! Changing the tree in an order that can be stopped anywhere: it builds after every step.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::base::diagnostic::Diagnostic;
use crate::base::source::FilePath;
use crate::workspace::build::{Staged, unwritable};

/// Not under `.rotom/`, which users are told they may delete.
pub(crate) const BACKUPS: &str = ".rotom-backup";

pub(super) enum Step {
    BackUp(FilePath),
    Write(FilePath, Arc<[u8]>),
    Remove(FilePath),
}

/// The steps of one script, or of one file that goes with the scripts.
pub(super) struct Steps {
    /// What each file that is touched has to hold; none for one that is not there.
    seen: FxHashMap<FilePath, Option<Arc<[u8]>>>,
    /// Taken before the tree's file lists change.
    pub early: Vec<Step>,
    pub late: Vec<Step>,
}

impl Steps {
    /// `files` are those that were read. Any other that a step touches must not exist.
    pub fn new(files: impl IntoIterator<Item = (FilePath, Arc<[u8]>)>, early: Vec<Step>, late: Vec<Step>) -> Steps {
        Steps { seen: files.into_iter().map(|(path, bytes)| (path, Some(bytes))).collect(), early, late }
    }

    pub fn take_early(&mut self, root: &Path) -> Result<(), Diagnostic> {
        std::mem::take(&mut self.early).into_iter().try_for_each(|step| self.take(step, root))
    }

    pub fn take_late(&mut self, root: &Path) -> Result<(), Diagnostic> {
        std::mem::take(&mut self.late).into_iter().try_for_each(|step| self.take(step, root))
    }

    fn take(&mut self, step: Step, root: &Path) -> Result<(), Diagnostic> {
        let (Step::BackUp(path) | Step::Write(path, _) | Step::Remove(path)) = step;
        let (file, seen) = (path.on_disk(root), self.seen.entry(path).or_default());
        let is_unchanged = || match content(&file)?.as_deref() == seen.as_deref() {
            true => Ok(()),
            false => Err(io::Error::other("it changed meanwhile, so convert again")),
        };
        let now = match step {
            Step::BackUp(_) => return back_up(path, seen.as_deref().unwrap_or_default(), root),
            Step::Write(_, bytes) if seen.as_ref() == Some(&bytes) => return Ok(()),
            Step::Write(_, bytes) => Staged::source(&file, &bytes)
                .and_then(|staged| is_unchanged().and_then(|()| staged.commit()))
                .map(|()| Some(bytes)),
            Step::Remove(_) => is_unchanged().and_then(|()| fs::remove_file(&file)).map(|()| None),
        };
        *seen = now.map_err(|error| cannot_write(path, &error))?;
        Ok(())
    }
}

/// Takes the steps of all, and leaves out from then on those that failed.
pub(super) fn take_each<T: Send>(
    all: &mut Vec<T>,
    take: impl Fn(&mut T) -> Result<(), Diagnostic> + Sync,
) -> Vec<Diagnostic> {
    let outcomes: Vec<_> = all.par_iter_mut().map(&take).collect();
    let mut each = outcomes.iter();
    all.retain(|_| each.next().is_some_and(Result::is_ok));
    outcomes.into_iter().filter_map(Result::err).collect()
}

pub(super) fn cannot_write(path: FilePath, error: &io::Error) -> Diagnostic {
    unwritable(path, error).help("remove the cause and convert again; no source has been lost")
}

fn content(file: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// The folder ignores itself in git.
pub(super) fn prepare_backups(root: &Path) -> Result<(), Diagnostic> {
    let ignore = FilePath::new(BACKUPS).join(".gitignore");
    let file = ignore.on_disk(root);
    let written = if file.exists() { Ok(()) } else { Staged::source(&file, b"*\n").and_then(Staged::commit) };
    written.map_err(|error| cannot_write(ignore, &error))
}

/// An earlier backup is never replaced: a later one gets `.1`, `.2` and so on after its name.
fn back_up(path: FilePath, bytes: &[u8], root: &Path) -> Result<(), Diagnostic> {
    let steps = path.as_str().split('/').filter(|step| !step.is_empty());
    let inside: Vec<_> = steps.map(|step| if step == ".." { "_".into() } else { step.replace(':', "") }).collect();
    let first = format!("{BACKUPS}/{}", inside.join("/"));
    for number in 0_u32.. {
        let copy = FilePath::new(&if number == 0 { first.clone() } else { format!("{first}.{number}") });
        let file = copy.on_disk(root);
        let done = content(&file).and_then(|old| match old {
            Some(old) => Ok(old == bytes),
            None => Staged::source(&file, bytes)?.commit().map(|()| true),
        });
        if done.map_err(|error| cannot_write(copy, &error))? {
            break;
        }
    }
    Ok(())
}
