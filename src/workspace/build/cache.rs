//! What one build tells the next. Any doubt about the file makes it count as empty.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::snapshot::Stamps;
use super::stamp::Stamp;
use super::write::Staged;
use crate::base::diagnostic::Report;
use crate::base::game::{BankId, MessageId};
use crate::base::source::{Digest, FilePath, Input, ReadSet};
use crate::formats::text::Request;
use crate::workspace::project::Project;

const FOLDER: &str = ".rotom/build";

pub(super) type Records = FxHashMap<FilePath, Arc<Record>>;

#[derive(Default)]
pub(super) struct Cache {
    /// Of the settings that `outputs` and `derived` were made with.
    pub settings: Digest,
    pub stamps: Stamps,
    pub outputs: Records,
    pub derived: Records,
    /// Outputs that hold what we made, whatever the settings were.
    pub written: FxHashMap<FilePath, Digest>,
}

/// A job that ended with no error.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Record {
    /// Of every input that is not a file.
    pub key: Digest,
    #[serde(skip)]
    pub reads: Arc<ReadSet>,
    /// Of the output.
    pub digest: Digest,
    pub length: usize,
    pub warnings: Vec<Report>,
    pub literals: Vec<(BankId, Request)>,
    /// The numbers that a script's literals got, or that a bank gave.
    pub ids: Vec<MessageId>,
}

impl Record {
    pub fn new(key: Digest, reads: Arc<ReadSet>, digest: Digest) -> Record {
        Record { key, reads, digest, length: 0, warnings: Vec::new(), literals: Vec::new(), ids: Vec::new() }
    }
}

/// Keeps other runs out of the project until it is dropped.
pub(crate) struct Lock {
    _file: File,
}

impl Lock {
    /// Waits its turn.
    pub fn take(project: &Project) -> io::Result<Lock> {
        let folder = project.root.join(FOLDER);
        let ignore = folder.join(".gitignore");
        if !std::fs::metadata(&ignore).is_ok_and(|file| file.len() > 0) {
            std::fs::create_dir_all(&folder)?;
            std::fs::write(ignore, "*\n")?;
        }
        let file = File::options().create(true).append(true).read(true).open(folder.join("lock"))?;
        file.lock()?;
        Ok(Lock { _file: file })
    }
}

impl Cache {
    pub fn load(project: &Project) -> Option<Cache> {
        postcard::from_bytes::<Stored>(&read_sealed(&Cache::file(project))?).ok()?.unpack()
    }

    pub fn save(&self, project: &Project) -> io::Result<()> {
        write_sealed(Cache::file(project), &Stored::pack(self))
    }

    pub fn stamp(project: &Project) -> Option<Stamp> {
        let file = Cache::file(project);
        file.metadata().ok().map(|metadata| Stamp::of(&file, &metadata))
    }

    /// One for each output folder, so that builds into several do not undo each other's.
    pub fn file(project: &Project) -> PathBuf {
        let name = blake3::hash(project.out_dir().as_str().as_bytes()).to_hex();
        project.root.join(FOLDER).join(format!("{}.cache", &name[..16]))
    }
}

pub(super) fn read_sealed(file: &Path) -> Option<Vec<u8>> {
    let mut body = std::fs::read(file).ok()?;
    let seal = body.split_off(body.len().checked_sub(blake3::OUT_LEN)?);
    (seal_of(&body) == *seal).then_some(body)
}

pub(super) fn write_sealed(file: PathBuf, value: &impl Serialize) -> io::Result<()> {
    let mut bytes = postcard::to_stdvec(value).map_err(io::Error::other)?;
    bytes.extend(*seal_of(&bytes).as_bytes());
    Staged::new(file, &bytes)?.commit()
}

/// Matches only for undamaged bytes from this very program: another build of it may compile differently.
fn seal_of(body: &[u8]) -> blake3::Hash {
    let program = std::env::current_exe().and_then(std::fs::metadata).ok();
    let identity = (env!("CARGO_PKG_VERSION"), program.map(|file| (file.len(), file.modified().ok())));
    blake3::Hasher::new().update(format!("{identity:?}").as_bytes()).update(body).finalize()
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct PathNumber(u32);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct ReadsNumber(u32);

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Question {
    Content,
    Listing,
    Presence,
}

#[derive(Serialize, Deserialize)]
struct StoredReads {
    inputs: Vec<(Question, PathNumber, Option<Digest>)>,
    /// Always earlier ones.
    adopted: Vec<ReadsNumber>,
}

/// The cache with each path and each shared set of reads written once.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    settings: Digest,
    paths: Vec<FilePath>,
    reads: Vec<StoredReads>,
    stamps: Vec<(PathNumber, Stamp, Digest)>,
    outputs: Vec<(PathNumber, ReadsNumber, Record)>,
    derived: Vec<(PathNumber, ReadsNumber, Record)>,
    written: Vec<(PathNumber, Digest)>,
}

#[derive(Default)]
struct Packer {
    stored: Stored,
    paths: FxHashMap<FilePath, PathNumber>,
    reads: FxHashMap<*const ReadSet, ReadsNumber>,
}

impl Packer {
    fn path(&mut self, path: FilePath) -> PathNumber {
        *self.paths.entry(path).or_insert_with(|| {
            self.stored.paths.push(path);
            PathNumber(self.stored.paths.len() as u32 - 1)
        })
    }

    fn reads(&mut self, reads: &Arc<ReadSet>) -> ReadsNumber {
        if let Some(number) = self.reads.get(&Arc::as_ptr(reads)) {
            return *number;
        }
        let adopted = reads.adopted.iter().map(|shared| self.reads(shared)).collect();
        let inputs = reads.inputs.iter().map(|&(input, answer)| match input {
            Input::Content(path) => (Question::Content, self.path(path), answer),
            Input::Listing(path) => (Question::Listing, self.path(path), answer),
            Input::Presence(path) => (Question::Presence, self.path(path), answer),
        });
        let (stored, number) = (StoredReads { inputs: inputs.collect(), adopted }, self.stored.reads.len() as u32);
        self.stored.reads.push(stored);
        *self.reads.entry(Arc::as_ptr(reads)).or_insert(ReadsNumber(number))
    }

    fn records(&mut self, records: &Records) -> Vec<(PathNumber, ReadsNumber, Record)> {
        records.iter().map(|(path, record)| (self.path(*path), self.reads(&record.reads), (**record).clone())).collect()
    }
}

impl Stored {
    fn pack(cache: &Cache) -> Stored {
        let mut packer = Packer::default();
        packer.paths.reserve(2 * cache.written.len());
        packer.reads.reserve(2 * cache.outputs.len());
        let stamps = cache.stamps.iter().map(|(path, (stamp, digest))| (packer.path(*path), *stamp, *digest)).collect();
        let written = cache.written.iter().map(|(path, digest)| (packer.path(*path), *digest)).collect();
        let (outputs, derived) = (packer.records(&cache.outputs), packer.records(&cache.derived));
        Stored { settings: cache.settings, stamps, outputs, derived, written, ..packer.stored }
    }

    fn unpack(self) -> Option<Cache> {
        let path = |number: PathNumber| self.paths.get(number.0 as usize).copied();
        let mut sets: Vec<Arc<ReadSet>> = Vec::with_capacity(self.reads.len());
        for StoredReads { inputs, adopted } in self.reads {
            let inputs = inputs.into_iter().map(|(question, number, answer)| {
                let input = match question {
                    Question::Content => Input::Content,
                    Question::Listing => Input::Listing,
                    Question::Presence => Input::Presence,
                };
                Some((input(path(number)?), answer))
            });
            let adopted = adopted.iter().map(|number| sets.get(number.0 as usize).cloned()).collect::<Option<_>>()?;
            sets.push(Arc::new(ReadSet { inputs: inputs.collect::<Option<_>>()?, adopted }));
        }
        let record = |(number, reads, record): (PathNumber, ReadsNumber, Record)| {
            Some((path(number)?, Arc::new(Record { reads: sets.get(reads.0 as usize)?.clone(), ..record })))
        };
        Some(Cache {
            settings: self.settings,
            stamps: table(self.stamps, |(number, stamp, digest)| Some((path(number)?, (stamp, digest))))?,
            outputs: table(self.outputs, record)?,
            derived: table(self.derived, record)?,
            written: table(self.written, |(number, digest)| Some((path(number)?, digest)))?,
        })
    }
}

fn table<R, V>(rows: Vec<R>, entry: impl Fn(R) -> Option<(FilePath, V)>) -> Option<FxHashMap<FilePath, V>> {
    let mut table = FxHashMap::with_capacity_and_hasher(rows.len(), Default::default());
    for row in rows {
        let (path, value) = entry(row)?;
        table.insert(path, value);
    }
    Some(table)
}
