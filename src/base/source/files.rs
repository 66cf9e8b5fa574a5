//! Reading files in a way that a build can record.

use std::io::ErrorKind;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{FilePath, Source, Span};

pub(crate) const MAX_FILE_BYTES: u64 = 64 << 20;
/// Parsing takes many times a text's size in memory. The largest that a real tree needs has 1 MiB.
pub(crate) const MAX_TEXT_BYTES: u64 = 8 << 20;

/// All input goes through here, so what was read, or looked for in vain, is the cache key.
pub(crate) trait Files {
    fn bytes(&self, path: FilePath) -> Result<Arc<[u8]>, ReadError>;

    fn text(&self, path: FilePath) -> Result<Arc<Source>, ReadError>;

    /// The files and folders directly inside `folder`, sorted. Empty when it is missing. One that
    /// cannot be read is empty too, and fails the work that asked.
    fn list(&self, folder: FilePath) -> Arc<[FilePath]>;

    /// Whether there is a file or folder here. Its content is not an input.
    fn exists(&self, path: FilePath) -> bool;

    /// Runs `work` and returns what it read, without making that an input of the caller.
    fn record(&self, work: &mut dyn FnMut(&dyn Files)) -> Arc<ReadSet>;

    /// Makes `reads` an input of the caller, unless one of them has changed since.
    fn adopt(&self, reads: &Arc<ReadSet>) -> bool;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ReadError {
    Missing,
    TooLarge {
        limit: u64,
    },
    Io(String),
    /// The text, and the first marker that a merge left in it.
    Conflict(Arc<Source>, Span),
    /// The file is derived from another that has errors, which the build reports by itself.
    BrokenOrigin,
}

impl ReadError {
    /// The text of a file that was read and refused, for showing where.
    pub fn into_text(self) -> Option<Arc<Source>> {
        if let ReadError::Conflict(source, _) = self { Some(source) } else { None }
    }
}

impl From<std::io::Error> for ReadError {
    fn from(error: std::io::Error) -> ReadError {
        match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename => ReadError::Missing,
            _ => ReadError::Io(error.to_string()),
        }
    }
}

/// The first half of a BLAKE3 hash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Digest([u8; 16]);

// Serde would write an array byte by byte, and a cache holds some twenty thousand of these.
impl Serialize for Digest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Digest, D::Error> {
        <&[u8]>::deserialize(deserializer)?.try_into().map(Digest).map_err(serde::de::Error::custom)
    }
}

impl Digest {
    /// The answer for a path that is there and cannot be used. No result that rests on it is kept.
    pub const UNUSABLE: Digest = Digest([0xFF; 16]);

    pub fn of(bytes: &[u8]) -> Digest {
        let mut half = [0; 16];
        half.copy_from_slice(&blake3::hash(bytes).as_bytes()[..16]);
        Digest(half)
    }

    pub fn of_value(value: &impl Serialize) -> Digest {
        Digest::of(&postcard::to_stdvec(value).expect("plain data serialises"))
    }
}

/// One question put to the file system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Input {
    Content(FilePath),
    Listing(FilePath),
    Presence(FilePath),
}

impl Input {
    pub fn path(self) -> FilePath {
        let (Input::Content(path) | Input::Listing(path) | Input::Presence(path)) = self;
        path
    }
}

/// What a piece of work asked, each with a digest of the answer (none for a missing file).
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct ReadSet {
    pub inputs: Vec<(Input, Option<Digest>)>,
    pub adopted: Vec<Arc<ReadSet>>,
}

impl ReadSet {
    /// Whether the work asked anything about `path`, by itself or through what it adopted.
    pub fn has(&self, path: FilePath) -> bool {
        self.inputs.iter().any(|(input, _)| input.path() == path) || self.adopted.iter().any(|shared| shared.has(path))
    }
}

/// A value that many files need, computed by the first to ask and kept until a file that it was
/// computed from changes. Whoever asks depends on those files too.
pub(crate) struct Shared<T>(Mutex<Option<Computed<T>>>);

/// A value, with what it was computed from.
#[derive(Serialize, Deserialize)]
pub(crate) struct Computed<T> {
    pub value: Arc<T>,
    reads: Arc<ReadSet>,
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Shared(Mutex::new(None))
    }
}

impl<T> Shared<T> {
    /// `compute` runs under a lock: it must not use the thread pool or ask for this same value.
    pub fn get(&self, files: &dyn Files, compute: impl FnOnce(&dyn Files) -> T) -> Arc<T> {
        let mut slot = self.slot();
        if let Some(Computed { value, reads }) = &*slot
            && files.adopt(reads)
        {
            return value.clone();
        }
        let (mut compute, mut value) = (Some(compute), None);
        let reads = files.record(&mut |files| value = compute.take().map(|compute| compute(files)));
        let value = Arc::new(value.expect("`record` runs its work once"));
        files.adopt(&reads);
        *slot = Some(Computed { value: value.clone(), reads });
        value
    }

    /// What was computed last, which may be out of date.
    pub fn latest(&self) -> Option<Computed<T>> {
        self.slot().as_ref().map(|Computed { value, reads }| Computed { value: value.clone(), reads: reads.clone() })
    }

    /// Starts from what an earlier process computed. [`Shared::get`] checks it as it would its own.
    pub fn start_from(&self, earlier: Computed<T>) {
        self.slot().get_or_insert(earlier);
    }

    fn slot(&self) -> MutexGuard<'_, Option<Computed<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A [`Shared`] value for each file.
pub(crate) struct SharedByPath<T>(Mutex<FxHashMap<FilePath, Arc<Shared<T>>>>);

impl<T> Default for SharedByPath<T> {
    fn default() -> Self {
        SharedByPath(Mutex::default())
    }
}

impl<T> SharedByPath<T> {
    pub fn get(&self, path: FilePath, files: &dyn Files, compute: impl FnOnce(&dyn Files) -> T) -> Arc<T> {
        let shared = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(path).or_default().clone();
        shared.get(files, compute)
    }
}
