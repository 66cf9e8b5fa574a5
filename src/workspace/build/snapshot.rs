//! The file system as one build sees it: each question is put to it once.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::SystemTime;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::stamp::{Nanoseconds, Stamp};
use crate::base::source::{Digest, FilePath, Input, MAX_FILE_BYTES, MAX_TEXT_BYTES, ReadError, Source};
use crate::workspace::filesystem::when_free;
use crate::workspace::project::Project;

const SHARDS: usize = 32;

/// The digest of each file, for as long as it has this stamp.
pub(super) type Stamps = FxHashMap<FilePath, (Stamp, Digest)>;

/// A value for each path, made by the first thread that asks.
pub(super) struct PerPath<T>([Mutex<FxHashMap<FilePath, Arc<T>>>; SHARDS]);

impl<T> Default for PerPath<T> {
    fn default() -> PerPath<T> {
        PerPath(std::array::from_fn(|_| Mutex::default()))
    }
}

impl<T: Default> PerPath<T> {
    fn shard(&self, path: FilePath) -> MutexGuard<'_, FxHashMap<FilePath, Arc<T>>> {
        let hash = std::hash::BuildHasher::hash_one(&FxBuildHasher, path);
        self.0[(hash >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, path: FilePath) -> Arc<T> {
        self.shard(path).entry(path).or_default().clone()
    }

    pub fn for_each(&self, mut visit: impl FnMut(FilePath, &T)) {
        for shard in &self.0 {
            shard.lock().unwrap_or_else(PoisonError::into_inner).iter().for_each(|(path, value)| visit(*path, value));
        }
    }
}

/// An editor's unsaved texts, which count in place of the files.
pub(super) type Buffers = FxHashMap<FilePath, Arc<[u8]>>;

/// The disk's answers, which several snapshots in turn can share.
pub(super) struct Retained {
    known: Arc<Stamps>,
    started: SystemTime,
    entries: Arc<PerPath<Entry>>,
}

impl Default for Retained {
    fn default() -> Retained {
        Retained::knowing(Stamps::default())
    }
}

impl Retained {
    pub fn knowing(known: Stamps) -> Retained {
        Retained { known: Arc::new(known), started: SystemTime::now(), entries: Arc::default() }
    }

    pub fn forget(&mut self, path: FilePath) {
        self.entries.shard(path).remove(&path);
    }
}

pub(super) struct Snapshot<'a> {
    project: &'a Project,
    root: &'a Path,
    /// From the last build. Until they are given, every file has to be read.
    pub known: Arc<Stamps>,
    started: SystemTime,
    entries: Arc<PerPath<Entry>>,
    buffers: Option<&'a Buffers>,
}

#[derive(Default)]
struct Entry {
    kind: OnceLock<Kind>,
    is_link: OnceLock<()>,
    /// Of the first read. Most files are needed in one form only, so each form reads for itself.
    digest: OnceLock<Digest>,
    content: OnceLock<Result<Content, ReadError>>,
    text: OnceLock<Result<(Arc<Source>, Digest), ReadError>>,
    listing: OnceLock<Result<Listing, ReadError>>,
}

type Listing = (Arc<[FilePath]>, Digest);

#[derive(Clone, Debug)]
pub(super) enum Kind {
    File(Stamp),
    Folder(Stamp),
    Buffer(Arc<[u8]>),
    /// A folder that exists only because a buffer is in it.
    UnsavedFolder,
    /// With the outermost folder of the path that is missing too, or else the path itself.
    Absent(FilePath),
    /// With what is in the way: the path itself, or a folder above it.
    Unreadable(FilePath, ReadError),
}

/// All that a build relied on about a path.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Seen {
    Absent,
    Folder,
    /// A file, or a folder that was listed.
    Stamp(Stamp),
}

impl Seen {
    pub fn changed(self) -> Option<Nanoseconds> {
        if let Seen::Stamp(stamp) = self { Some(stamp.changed) } else { None }
    }

    pub fn holds_for(self, path: &Path) -> bool {
        // A link that leads nowhere is not absent.
        let metadata = if let Seen::Absent = self { path.symlink_metadata() } else { path.metadata() };
        match (self, metadata) {
            (Seen::Absent, Err(error)) => ReadError::from(error) == ReadError::Missing,
            (Seen::Folder, Ok(metadata)) => metadata.is_dir(),
            (Seen::Stamp(stamp), Ok(metadata)) => Stamp::of(path, &metadata) == stamp,
            _ => false,
        }
    }
}

/// A file that is too large or has a broken origin gets an answer that differs from any content.
pub(super) fn answer_of<T>(read: &Result<(T, Digest), ReadError>) -> Option<Digest> {
    match read {
        Ok((_, digest)) => Some(*digest),
        Err(ReadError::Missing) => None,
        Err(ReadError::TooLarge { .. } | ReadError::BrokenOrigin) => Some(Digest::default()),
        Err(ReadError::Io(_) | ReadError::Conflict(..)) => Some(Digest::UNUSABLE),
    }
}

/// Empty when the program runs in the project's root, which saves the system some steps of every path.
pub(super) fn shortest_root(project: &Project) -> &Path {
    if std::env::current_dir().is_ok_and(|here| here == project.root) { Path::new("") } else { &project.root }
}

#[derive(Clone)]
pub(super) struct Content {
    pub bytes: Arc<[u8]>,
    pub digest: Digest,
}

impl<'a> Snapshot<'a> {
    pub fn new(project: &'a Project) -> Snapshot<'a> {
        Snapshot::over(project, &Retained::default(), None)
    }

    pub fn over(project: &'a Project, retained: &Retained, buffers: Option<&'a Buffers>) -> Snapshot<'a> {
        let (known, started, entries) = (retained.known.clone(), retained.started, retained.entries.clone());
        Snapshot { project, root: shortest_root(project), known, started, entries, buffers }
    }

    pub fn kind(&self, path: FilePath) -> Kind {
        self.kind_of(path, &self.entries.get(path)).clone()
    }

    fn kind_of<'e>(&self, path: FilePath, entry: &'e Entry) -> &'e Kind {
        entry.kind.get_or_init(|| match self.buffers.and_then(|buffers| buffers.get(&path)) {
            Some(bytes) => Kind::Buffer(bytes.clone()),
            None => match self.kind_on_disk(path, entry) {
                Kind::Absent(_) if self.unsaved_in(path).next().is_some() => Kind::UnsavedFolder,
                kind => kind,
            },
        })
    }

    /// The names in `folder` that are buffers, or folders on the way to one.
    fn unsaved_in(&self, folder: FilePath) -> impl Iterator<Item = &'static str> {
        let paths = self.buffers.into_iter().flat_map(Buffers::keys);
        paths.filter_map(move |path| path.inside(folder)?.split('/').next())
    }

    fn kind_on_disk(&self, path: FilePath, entry: &Entry) -> Kind {
        // Most places on an include path lack the first folder of the name, so one look serves them all.
        if !self.known.contains_key(&path)
            && path.parent() != path
            && let absent @ Kind::Absent(_) = self.kind(path.parent())
        {
            return absent;
        }
        let file = path.on_disk(self.root);
        let unreadable = |cause: String| Kind::Unreadable(path, ReadError::Io(cause));
        let metadata = match file.symlink_metadata() {
            Ok(link) if link.is_symlink() => {
                entry.is_link.get_or_init(|| ());
                match file.metadata() {
                    Ok(metadata) => metadata,
                    Err(error) => return unreadable(broken_link(&file, error)),
                }
            }
            Ok(metadata) => metadata,
            Err(error) => return self.kind_after(error, path),
        };
        match metadata {
            _ if metadata.is_file() => Kind::File(Stamp::of(&file, &metadata)),
            _ if metadata.is_dir() => Kind::Folder(Stamp::of(&file, &metadata)),
            _ => unreadable("it is not a plain file".into()),
        }
    }

    /// What is at a path that has no metadata.
    fn kind_after(&self, error: io::Error, path: FilePath) -> Kind {
        let (folder, is_denied) = (path.parent(), error.kind() == io::ErrorKind::PermissionDenied);
        if folder != path
            && let blocked @ Kind::Unreadable(..) = self.kind(folder)
        {
            return blocked;
        }
        let is_misnamed = || {
            path.name().contains(char::REPLACEMENT_CHARACTER)
                && self.list(folder).is_ok_and(|(entries, _)| entries.contains(&path))
        };
        match ReadError::from(error) {
            ReadError::Missing if is_misnamed() => {
                Kind::Unreadable(path, ReadError::Io("its name is not UTF-8 or has a backslash, so rename it".into()))
            }
            ReadError::Missing => Kind::Absent(path),
            // Reading metadata takes only the right to enter the folder.
            error => Kind::Unreadable(if is_denied { folder } else { path }, error),
        }
    }

    /// The answer of the disk alone, without derived files.
    pub fn answer(&self, input: Input) -> Option<Digest> {
        match input {
            Input::Content(path) => answer_of(&self.digest(path).map(|digest| ((), digest))),
            Input::Listing(folder) => answer_of(&self.list(folder)),
            Input::Presence(path) => match self.kind(path) {
                Kind::File(_) | Kind::Folder(_) | Kind::Buffer(_) | Kind::UnsavedFolder => Some(Digest::default()),
                Kind::Absent(_) => None,
                Kind::Unreadable(..) => Some(Digest::UNUSABLE),
            },
        }
    }

    /// For each path that was looked at, the question that covers all that was learned of it.
    pub fn asked(&self) -> Vec<Input> {
        let mut inputs = Vec::new();
        self.entries.for_each(|path, entry| match entry.kind.get() {
            Some(Kind::Folder(_)) if entry.listing.get().is_some() => inputs.push(Input::Listing(path)),
            Some(Kind::Folder(_) | Kind::UnsavedFolder) => inputs.push(Input::Presence(path)),
            Some(Kind::Absent(outermost)) if *outermost == path => inputs.push(Input::Presence(path)),
            Some(Kind::File(_) | Kind::Buffer(_) | Kind::Unreadable(..)) => inputs.push(Input::Content(path)),
            Some(Kind::Absent(_)) | None => {}
        });
        inputs
    }

    /// The symbolic links among the paths that were looked at.
    pub fn links(&self) -> BTreeSet<FilePath> {
        let mut links = BTreeSet::new();
        self.entries.for_each(|path, entry| links.extend(entry.is_link.get().map(|()| path)));
        links
    }

    /// The stamp is taken first, so an edit during the read leaves a stamp that no longer matches.
    fn read(&self, path: FilePath, entry: &Entry, limit: u64) -> Result<(Vec<u8>, Digest), ReadError> {
        let stamp = match self.kind_of(path, entry) {
            Kind::File(stamp) if stamp.size > limit => return Err(ReadError::TooLarge { limit }),
            Kind::File(stamp) => *stamp,
            Kind::Buffer(bytes) if bytes.len() as u64 > limit => return Err(ReadError::TooLarge { limit }),
            Kind::Buffer(bytes) => return Ok((bytes.to_vec(), *entry.digest.get_or_init(|| Digest::of(bytes)))),
            Kind::Folder(_) | Kind::UnsavedFolder | Kind::Absent(_) => return Err(ReadError::Missing),
            Kind::Unreadable(_, error) => return Err(error.clone()),
        };
        let mut bytes = Vec::with_capacity(stamp.size as usize + 1);
        when_free(|| File::open(path.on_disk(self.root)))?.take(limit).read_to_end(&mut bytes)?;
        let digest = Digest::of(&bytes);
        entry.digest.get_or_init(|| digest);
        Ok((bytes, digest))
    }

    pub fn content(&self, path: FilePath) -> Result<Content, ReadError> {
        let entry = self.entries.get(path);
        let read =
            || self.read(path, &entry, MAX_FILE_BYTES).map(|(bytes, digest)| Content { bytes: bytes.into(), digest });
        entry.content.get_or_init(read).clone()
    }

    pub fn text(&self, path: FilePath) -> Result<(Arc<Source>, Digest), ReadError> {
        let entry = self.entries.get(path);
        let read = || {
            let (bytes, digest) = self.read(path, &entry, MAX_TEXT_BYTES)?;
            let source = Arc::new(Source::new(path, &bytes));
            match source.conflict_marker() {
                Some(marker) => Err(ReadError::Conflict(source, marker)),
                None => Ok((source, digest)),
            }
        };
        entry.text.get_or_init(read).clone()
    }

    /// Reads the file only when its stamp is new.
    pub fn digest(&self, path: FilePath) -> Result<Digest, ReadError> {
        let entry = self.entries.get(path);
        let known = self.known_digest(path, self.kind_of(path, &entry));
        entry
            .digest
            .get()
            .copied()
            .or(known)
            .map_or_else(|| self.read(path, &entry, MAX_FILE_BYTES).map(|(_, digest)| digest), Ok)
    }

    /// Whether the file has the stamp that the last build saw.
    pub fn is_known(&self, path: FilePath) -> bool {
        self.known_digest(path, &self.kind(path)).is_some()
    }

    fn known_digest(&self, path: FilePath, kind: &Kind) -> Option<Digest> {
        let (known, digest) = self.known.get(&path)?;
        matches!(kind, Kind::File(stamp) if stamp == known).then_some(*digest)
    }

    /// Without hidden files and our own outputs, which come and go beside the sources.
    pub fn list(&self, folder: FilePath) -> Result<Listing, ReadError> {
        let entry = self.entries.get(folder);
        let listing = entry.listing.get_or_init(|| {
            // As with a file, the stamp comes first.
            let found = match self.kind_of(folder, &entry) {
                Kind::Folder(_) => std::fs::read_dir(folder.on_disk(self.root))?.collect::<io::Result<_>>()?,
                Kind::File(_) | Kind::Buffer(_) | Kind::UnsavedFolder | Kind::Absent(_) => Vec::new(),
                Kind::Unreadable(_, error) => return Err(error.clone()),
            };
            // A name that a path cannot spell is listed with U+FFFD, and is an error for whoever needs the file.
            let names = found.iter().map(|found| found.file_name().to_string_lossy().replace('\\', "\u{FFFD}"));
            let names = names.chain(self.unsaved_in(folder).map(str::to_owned));
            let mut names: Vec<String> = names.filter(|name| !name.starts_with('.')).collect();
            names.sort_unstable();
            names.dedup();
            let paths = names.iter().map(|name| folder.join(name));
            let paths: Arc<[FilePath]> = paths.filter(|path| !self.project.outputs().is_disposable(*path)).collect();
            let digest = Digest::of_value(&paths);
            Ok((paths, digest))
        });
        listing.clone()
    }

    /// Whether [`Snapshot::stamps`] would save the next build any hashing.
    pub fn has_learned(&self) -> bool {
        let mut has_learned = false;
        self.entries.for_each(|path, entry| {
            has_learned |= self.hashed(entry).is_some_and(|hashed| self.known.get(&path) != Some(&hashed));
        });
        has_learned
    }

    /// What the next build may trust. Stamps of files that were not looked at stay if `keeps_unseen`.
    pub fn stamps(&self, keeps_unseen: bool) -> Stamps {
        let mut stamps = if keeps_unseen { (*self.known).clone() } else { Stamps::default() };
        self.entries.for_each(|path, entry| {
            let Some(kind @ Kind::File(stamp)) = entry.kind.get() else { return };
            let known = || Some((*stamp, self.known_digest(path, kind)?));
            stamps.extend(self.hashed(entry).or_else(known).map(|trusted| (path, trusted)));
        });
        stamps
    }

    /// What this build read of a file, unless a later edit could leave the stamp as it is.
    fn hashed(&self, entry: &Entry) -> Option<(Stamp, Digest)> {
        let (digest, Kind::File(stamp)) = entry.digest.get().zip(entry.kind.get())? else { return None };
        stamp.is_settled(self.started).then_some((*stamp, *digest))
    }

    /// Every path that was looked at, in no fixed order, unless the metadata of one could hide a change.
    pub fn seen(&self) -> Option<Vec<(&'static str, Seen)>> {
        let mut paths = Vec::new();
        self.entries.for_each(|path, entry| match entry.kind.get() {
            Some(Kind::Folder(_)) if entry.listing.get().is_none() => paths.push(Some((path.as_str(), Seen::Folder))),
            Some(Kind::File(stamp) | Kind::Folder(stamp)) => {
                paths.push(stamp.is_settled(self.started).then_some((path.as_str(), Seen::Stamp(*stamp))));
            }
            Some(Kind::Absent(outermost)) if *outermost == path => paths.push(Some((path.as_str(), Seen::Absent))),
            Some(Kind::Unreadable(..) | Kind::Buffer(_) | Kind::UnsavedFolder) => paths.push(None),
            Some(Kind::Absent(_)) | None => {}
        });
        paths.into_iter().collect()
    }
}

fn broken_link(link: &Path, error: io::Error) -> String {
    let target = link.read_link().unwrap_or_default();
    match ReadError::from(error) {
        ReadError::Io(cause) => format!("it is a link to '{}': {cause}", target.display()),
        _ => format!("it is a link to '{}', which does not exist", target.display()),
    }
}
