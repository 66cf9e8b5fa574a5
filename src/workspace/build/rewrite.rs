//! The one way to replace or remove a file that a user may have written.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::write::{Staged, unwritable};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::FilePath;
use crate::workspace::filesystem::{wait_until_replaceable, when_free};

/// Not under `.rotom/`, which users are told they may delete.
pub(crate) const BACKUPS: &str = ".rotom-backup";
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// What is at stake in a file's present content.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stake {
    /// A command can make the file again.
    Output,
    /// All that a user wrote lives on, in the new content or in a copy that was made before.
    Preserved,
    /// Something would be lost, so a copy is kept.
    AtRisk,
}

/// A change to one file. A link is written through, and is removed without its target.
pub(crate) struct Rewrite<'a> {
    pub path: FilePath,
    /// What the file holds, or None where there is none. If that is no longer so, nothing is done.
    pub old: Option<&'a [u8]>,
    /// None removes the file.
    pub new: Option<&'a [u8]>,
    pub stake: Stake,
}

/// A [`Rewrite`] that only has to be renamed into place.
pub(crate) struct Prepared<'a> {
    rewrite: Rewrite<'a>,
    file: PathBuf,
    staged: Option<Staged>,
    copy: Option<FilePath>,
}

impl<'a> Rewrite<'a> {
    /// Gives the note that says where the copy is, if one was kept.
    pub fn apply(self, root: &Path) -> Result<Option<Diagnostic>, Diagnostic> {
        self.prepare(root)?.commit()
    }

    /// Does all that a full disk can stop, and leaves the file itself alone.
    pub fn prepare(self, root: &Path) -> Result<Prepared<'a>, Diagnostic> {
        let at_risk = self.old.filter(|old| self.stake == Stake::AtRisk && Some(*old) != self.new && !old.is_empty());
        let copy = at_risk.map(|old| back_up(self.path, old, root)).transpose()?;
        let file = self.path.on_disk(root);
        let stage = |bytes| match self.stake {
            Stake::Output => Staged::new(link_target(&file), bytes),
            Stake::Preserved | Stake::AtRisk => Staged::source(link_target(&file), bytes),
        };
        let staged = match self.new {
            Some(bytes) => stage(bytes).map(Some),
            None => wait_until_replaceable(&file).map(|()| None),
        };
        let staged = staged.map_err(|error| unwritable(self.path, &error))?;
        Ok(Prepared { rewrite: self, file, staged, copy })
    }
}

impl Prepared<'_> {
    pub fn commit(self) -> Result<Option<Diagnostic>, Diagnostic> {
        let Prepared { rewrite: Rewrite { path, old, stake, .. }, file, staged, copy } = self;
        let commit = || {
            if stake != Stake::Output && content(&file)?.as_deref() != old {
                return Err(io::Error::other("it changed meanwhile, so run the command again"));
            }
            staged.map_or_else(|| when_free(|| fs::remove_file(&file)), Staged::commit)
        };
        commit().map_err(|error| unwritable(path, &error))?;
        let note = |copy| Diagnostic::new(Code::BackedUp, format!("What this file held before is kept in '{copy}'"));
        Ok(copy.map(|copy| note(copy).in_file(path)))
    }
}

/// None for a file that does not exist.
pub(crate) fn content(file: &Path) -> io::Result<Option<Vec<u8>>> {
    match when_free(|| fs::read(file)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// The file that writing to `file` would change, which need not exist yet.
pub(crate) fn link_target(file: &Path) -> PathBuf {
    dunce::canonicalize(file).unwrap_or_else(|_| {
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        std::iter::successors(Some(file.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default()
    })
}

/// Gives the copy's path. An earlier copy is never replaced: a later one gets `.1`, `.2` and so on after its name.
pub(crate) fn back_up(path: FilePath, bytes: &[u8], root: &Path) -> Result<FilePath, Diagnostic> {
    ignore_in_git(root)?;
    let first = path.mirrored_in(BACKUPS);
    let (mut copy, mut number) = (first, 0_u32);
    while !holds(copy, bytes, root)? {
        number += 1;
        copy = FilePath::new(&format!("{first}.{number}"));
    }
    Ok(copy)
}

fn ignore_in_git(root: &Path) -> Result<(), Diagnostic> {
    // Threads that made the file at once would share its temporary name.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    holds(FilePath::new(BACKUPS).join(".gitignore"), b"*\n", root).map(drop)
}

/// Whether the file has these bytes, after it has been made with them if it was not there.
fn holds(path: FilePath, bytes: &[u8], root: &Path) -> Result<bool, Diagnostic> {
    let file = path.on_disk(root);
    let holds = content(&file).and_then(|old| match old {
        Some(old) => Ok(old == bytes),
        None => Staged::source(file, bytes)?.commit().map(|()| true),
    });
    holds.map_err(|error| unwritable(path, &error))
}
