//! What a long-lived process keeps between requests: open buffers, what the disk said, and results.

use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::Disk;
use super::confirmed::Confirmed;
use super::disk::Derived;
use super::job::Job;
use super::members::Bank;
use super::snapshot::{Buffers, Retained, Snapshot};
use crate::base::source::{Digest, FilePath, ReadSet};
use crate::formats::bytecode::Program;
use crate::workspace::project::Project;

type CompiledScript = (Job, Option<Arc<Program>>);

#[derive(Default)]
pub(crate) struct Memory {
    pub(super) buffers: Buffers,
    pub(super) disk: Retained,
    /// As of `disk` and `buffers`.
    pub(super) confirmed: Confirmed,
    pub(super) derived: Memo<FilePath, Arc<Derived>>,
    pub(super) scripts: Memo<(FilePath, Stage), CompiledScript>,
    pub(super) banks: Memo<(FilePath, Stage), Bank>,
}

/// A script is compiled before and after its literals have numbers, and a bank without and with them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Stage {
    WithoutLiterals,
    WithLiterals,
}

impl Stage {
    pub fn of<T>(literals: &[T]) -> Stage {
        if literals.is_empty() { Stage::WithoutLiterals } else { Stage::WithLiterals }
    }
}

impl Memory {
    /// Lays `text` over the file at `path`, or with None takes that away.
    pub fn set_buffer(&mut self, project: &Project, path: FilePath, text: Option<Arc<[u8]>>) {
        let is_open = text.is_some();
        let was_open = match text {
            Some(text) => self.buffers.insert(path, text),
            None => self.buffers.remove(&path),
        };
        match was_open.is_some() && is_open {
            true => {
                self.disk.forget(path);
                // A derived file changes with its origin, and is never the origin of another.
                let mut changed = self.derived.readers_of(path);
                changed.push(path);
                self.confirmed.forget_readers(changed);
            }
            // The file may come or go with its buffer, and with it folders and their entries.
            false => self.forget_disk(project),
        }
    }

    /// The disk is asked again from here on. Files are read again only when they are needed or their metadata differs.
    pub fn forget_disk(&mut self, project: &Project) {
        self.disk = Retained::knowing(Snapshot::over(project, &self.disk, Some(&self.buffers)).stamps(true));
        self.confirmed = Confirmed::default();
    }

    /// With no results, and with `texts` over these buffers.
    pub fn with_more_buffers(&self, texts: impl IntoIterator<Item = (FilePath, String)>) -> Memory {
        let more = texts.into_iter().map(|(path, text)| (path, text.into_bytes().into()));
        Memory { buffers: self.buffers.clone().into_iter().chain(more).collect(), ..Memory::default() }
    }

    /// For other settings, with which no result holds.
    pub fn with_buffers_of(earlier: Memory) -> Memory {
        Memory { buffers: earlier.buffers, ..Memory::default() }
    }
}

/// The latest result for each slot, which holds while its key and what it read stay the same.
pub(super) struct Memo<Slot, T>(Mutex<FxHashMap<Slot, Kept<T>>>);

#[derive(Clone)]
struct Kept<T> {
    key: Digest,
    reads: Arc<ReadSet>,
    value: T,
}

impl<Slot, T> Default for Memo<Slot, T> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}

impl<Slot: Copy + Eq + Hash, T: Clone> Memo<Slot, T> {
    fn readers_of(&mut self, path: FilePath) -> Vec<Slot> {
        let kept = self.0.get_mut().unwrap_or_else(PoisonError::into_inner).iter();
        kept.filter(|(_, kept)| kept.reads.has(path)).map(|(slot, _)| *slot).collect()
    }

    /// The result that was kept under one of `keys`, if it still holds.
    pub fn find(&self, slot: &Slot, keys: &[Digest], disk: &Disk<'_>) -> Option<T> {
        let kept = self.0.lock().unwrap_or_else(PoisonError::into_inner).get(slot)?.clone();
        (keys.contains(&kept.key) && disk.change_in_shared(&kept.reads).is_none()).then_some(kept.value)
    }

    pub fn keep(&self, slot: Slot, key: Digest, reads: Arc<ReadSet>, value: T) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(slot, Kept { key, reads, value });
    }
}
