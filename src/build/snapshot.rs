//! The file system as one build sees it: each question is put to it once.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::stamp::Stamp;
use crate::project::Project;
use crate::source::{Digest, FilePath, MAX_FILE_BYTES, ReadError, Source};

const SHARDS: usize = 32;

/// The digest of each file, for as long as it has this stamp.
pub(super) type Stamps = FxHashMap<FilePath, (Stamp, Digest)>;

/// A value for each path, made by the first thread that asks.
pub(super) struct PerPath<T>([Mutex<FxHashMap<FilePath, Arc<T>>>; SHARDS]);

impl<T: Default> PerPath<T> {
    pub fn new() -> PerPath<T> {
        PerPath(std::array::from_fn(|_| Mutex::default()))
    }

    pub fn get(&self, path: FilePath) -> Arc<T> {
        let hash = std::hash::BuildHasher::hash_one(&FxBuildHasher, path);
        let shard = &self.0[(hash >> 32) as usize % SHARDS];
        shard.lock().unwrap_or_else(PoisonError::into_inner).entry(path).or_default().clone()
    }

    pub fn for_each(&self, mut visit: impl FnMut(FilePath, &T)) {
        for shard in &self.0 {
            shard.lock().unwrap_or_else(PoisonError::into_inner).iter().for_each(|(path, value)| visit(*path, value));
        }
    }
}

pub(super) struct Snapshot<'a> {
    project: &'a Project,
    known: Stamps,
    started: SystemTime,
    entries: PerPath<Entry>,
    has_learned: AtomicBool,
}

#[derive(Default)]
struct Entry {
    kind: OnceLock<Kind>,
    content: OnceLock<Result<Content, ReadError>>,
    text: OnceLock<Arc<Source>>,
    listing: OnceLock<(Arc<[FilePath]>, Digest)>,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    File(Stamp),
    Folder,
    /// With the outermost folder of the path that is missing too, or else the path itself.
    Absent(FilePath),
    Unreadable(ReadError),
}

#[derive(Clone)]
pub(super) struct Content {
    pub bytes: Arc<[u8]>,
    pub digest: Digest,
}

impl<'a> Snapshot<'a> {
    pub fn new(project: &'a Project, known: Stamps) -> Snapshot<'a> {
        let (started, entries) = (SystemTime::now(), PerPath::new());
        Snapshot { project, known, started, entries, has_learned: AtomicBool::new(false) }
    }

    pub fn kind(&self, path: FilePath) -> Kind {
        self.kind_of(path, &self.entries.get(path)).clone()
    }

    fn kind_of<'e>(&self, path: FilePath, entry: &'e Entry) -> &'e Kind {
        entry.kind.get_or_init(|| {
            // Most places on an include path lack the first folder of the name, so one look serves them all.
            if !self.known.contains_key(&path)
                && path.parent() != path
                && let absent @ Kind::Absent(_) = self.kind(path.parent())
            {
                return absent;
            }
            match std::fs::metadata(path.on_disk(&self.project.root)).map_err(ReadError::from) {
                Ok(metadata) if metadata.is_file() => Kind::File(Stamp::of(&metadata)),
                Ok(metadata) if metadata.is_dir() => Kind::Folder,
                Ok(_) => Kind::Unreadable(ReadError::Io("it is not a plain file".into())),
                Err(ReadError::Missing) => Kind::Absent(path),
                Err(error) => Kind::Unreadable(error),
            }
        })
    }

    pub fn content(&self, path: FilePath) -> Result<Content, ReadError> {
        let entry = self.entries.get(path);
        self.content_of(path, &entry).clone()
    }

    /// The stamp is taken first, so an edit during the read leaves a stamp that no longer matches.
    fn content_of<'e>(&self, path: FilePath, entry: &'e Entry) -> &'e Result<Content, ReadError> {
        entry.content.get_or_init(|| {
            let stamp = match self.kind_of(path, entry) {
                Kind::File(stamp) if stamp.size > MAX_FILE_BYTES => return Err(ReadError::TooLarge),
                Kind::File(stamp) => *stamp,
                Kind::Folder | Kind::Absent(_) => return Err(ReadError::Missing),
                Kind::Unreadable(error) => return Err(error.clone()),
            };
            let bytes = std::fs::read(path.on_disk(&self.project.root))?;
            let digest = Digest::of(&bytes);
            if stamp.is_settled(self.started) && self.known.get(&path) != Some(&(stamp, digest)) {
                self.has_learned.store(true, Ordering::Relaxed);
            }
            Ok(Content { bytes: bytes.into(), digest })
        })
    }

    pub fn text(&self, path: FilePath) -> Result<(Arc<Source>, Digest), ReadError> {
        let entry = self.entries.get(path);
        let content = self.content_of(path, &entry).as_ref().map_err(Clone::clone)?;
        Ok((entry.text.get_or_init(|| Arc::new(Source::new(path, &content.bytes))).clone(), content.digest))
    }

    /// Reads the file only when its stamp is new.
    pub fn digest(&self, path: FilePath) -> Result<Digest, ReadError> {
        let entry = self.entries.get(path);
        match (self.kind_of(path, &entry), self.known.get(&path)) {
            (Kind::File(stamp), Some((known, digest))) if stamp == known && entry.content.get().is_none() => {
                Ok(*digest)
            }
            _ => self.content_of(path, &entry).as_ref().map(|content| content.digest).map_err(Clone::clone),
        }
    }

    /// Without hidden files and our own outputs, which come and go beside the sources.
    pub fn list(&self, folder: FilePath) -> (Arc<[FilePath]>, Digest) {
        let entry = self.entries.get(folder);
        let listing = entry.listing.get_or_init(|| {
            let found = std::fs::read_dir(folder.on_disk(&self.project.root)).into_iter().flatten().flatten();
            let names = found.filter_map(|found| found.file_name().into_string().ok());
            let mut names: Vec<String> = names.filter(|name| !name.starts_with('.') && !name.contains('\\')).collect();
            names.sort_unstable();
            let paths = names.iter().map(|name| folder.join(name));
            let paths: Arc<[FilePath]> = paths.filter(|path| !self.project.is_disposable_output(*path)).collect();
            let digest = Digest::of_value(&paths);
            (paths, digest)
        });
        listing.clone()
    }

    /// Whether [`Snapshot::stamps`] would save the next build any hashing.
    pub fn has_learned(&self) -> bool {
        self.has_learned.load(Ordering::Relaxed)
    }

    /// What the next build may trust. Stamps of files that were not looked at stay if `keeps_unseen`.
    pub fn stamps(&self, keeps_unseen: bool) -> Stamps {
        let mut stamps = if keeps_unseen { self.known.clone() } else { Stamps::default() };
        self.entries.for_each(|path, entry| {
            let Some(Kind::File(stamp)) = entry.kind.get() else { return };
            let digest = match entry.content.get() {
                Some(content) => {
                    content.as_ref().ok().filter(|_| stamp.is_settled(self.started)).map(|read| read.digest)
                }
                None => self.known.get(&path).filter(|(known, _)| known == stamp).map(|(_, digest)| *digest),
            };
            stamps.extend(digest.map(|digest| (path, (*stamp, digest))));
        });
        stamps
    }
}
