//! Changing the tree in an order that can be stopped anywhere: it builds after every step.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::base::diagnostic::Diagnostic;
use crate::base::source::FilePath;
use crate::workspace::build::{Rewrite, Stake, back_up};

pub(super) enum Step {
    /// Comes before any step that would lose a part of the file.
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

    /// One more file that was read.
    pub fn expect(&mut self, path: FilePath, bytes: Arc<[u8]>) {
        self.seen.insert(path, Some(bytes));
    }

    pub fn all(&self) -> impl Iterator<Item = &Step> {
        self.early.iter().chain(&self.late)
    }

    pub fn take_early(&mut self, root: &Path) -> Result<(), Diagnostic> {
        std::mem::take(&mut self.early).into_iter().try_for_each(|step| self.take(step, root))
    }

    pub fn take_late(&mut self, root: &Path) -> Result<(), Diagnostic> {
        std::mem::take(&mut self.late).into_iter().try_for_each(|step| self.take(step, root))
    }

    fn take(&mut self, step: Step, root: &Path) -> Result<(), Diagnostic> {
        let (Step::BackUp(path) | Step::Write(path, _) | Step::Remove(path)) = step;
        let seen = self.seen.entry(path).or_default();
        let new = match step {
            Step::BackUp(_) => {
                return back_up(path, seen.as_deref().unwrap_or_default(), root).map(drop).map_err(retry);
            }
            Step::Write(_, bytes) if seen.as_ref() == Some(&bytes) => return Ok(()),
            Step::Write(_, bytes) => Some(bytes),
            Step::Remove(_) => None,
        };
        let rewrite = Rewrite { path, old: seen.as_deref(), new: new.as_deref(), stake: Stake::Preserved };
        rewrite.apply(root).map_err(retry)?;
        *seen = new;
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

pub(super) fn retry(cannot_write: Diagnostic) -> Diagnostic {
    cannot_write.help("remove the cause and convert again; no source has been lost")
}
