//! Writing what changed, and removing what no longer has a source.

use std::io;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::job::Job;
use super::write::{Staged, unwritable, write_new};
use super::{Disk, Members, Part};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{Digest, FilePath, Files, Input};

/// What one step did to the tree.
#[derive(Default)]
pub(super) struct Changes {
    pub written: Vec<FilePath>,
    /// Every output that is now as we would write it.
    pub current: Vec<(FilePath, Digest)>,
    pub errors: Vec<Diagnostic>,
}

impl Changes {
    pub fn merge(mut self, mut other: Changes) -> Changes {
        self.written.append(&mut other.written);
        self.current.append(&mut other.current);
        self.errors.append(&mut other.errors);
        self
    }

    fn note(&mut self, path: FilePath, digest: Digest, written: Option<io::Result<()>>) {
        match written {
            Some(Err(error)) => return self.errors.push(unwritable(path, &error)),
            Some(Ok(())) => self.written.push(path),
            None => {}
        }
        self.current.push((path, digest));
    }
}

enum Output<'a> {
    Member { job: &'a Job, is_tracked: bool },
    Header(FilePath),
}

/// The bytes of a job, unless the disk has them.
fn new_bytes<'j>(job: &'j Job, disk: &Disk<'_>) -> Option<&'j [u8]> {
    job.bytes.as_deref().filter(|_| disk.snapshot.digest(job.output) != Ok(job.record.digest))
}

/// Members and headers. The next build checks each, so none needs to appear all at once.
pub(super) fn write_members(members: &Members<'_>, only: Option<Part>, disk: &Disk<'_>) -> Changes {
    let scripts = members.scripts.iter().filter(|script| only != Some(Part::Text) && !script.job.failed());
    let banks = members.banks.iter().flatten().filter(|bank| only != Some(Part::Scripts) && !bank.job.failed());
    let mut outputs: Vec<_> =
        scripts.map(|script| Output::Member { job: &script.job, is_tracked: script.family.settings.tracked }).collect();
    outputs.extend(
        banks
            .clone()
            .map(|bank| Output::Member { job: &bank.job, is_tracked: disk.project.settings.text.binaries.is_some() }),
    );
    outputs.extend(banks.filter_map(|bank| disk.project.banks.header(bank.entry.name)).map(Output::Header));

    let on_disk = |path: FilePath| path.on_disk(&disk.project.root);
    let write = |mut changes: Changes, output: &Output<'_>| {
        match *output {
            Output::Member { job, is_tracked } => {
                let written = new_bytes(job, disk).map(|bytes| match is_tracked {
                    true => Staged::new(on_disk(job.output), bytes)?.commit(),
                    false => write_new(&on_disk(job.output), bytes).map(drop),
                });
                changes.note(job.output, job.record.digest, written);
            }
            Output::Header(path) => {
                let Some(digest) = disk.answer(Input::Content(path)) else { return changes };
                let text = (disk.snapshot.digest(path) != Ok(digest)).then(|| disk.text(path).ok()).flatten();
                changes.note(
                    path,
                    digest,
                    text.map(|source| write_new(&on_disk(path), source.text.as_bytes()).map(drop)),
                );
            }
        }
        changes
    };
    outputs.par_iter().fold(Changes::default, write).reduce(Changes::default, Changes::merge)
}

/// Puts literals into the banks' sources, unless the author has saved one meanwhile.
pub(super) fn write_back(members: &Members<'_>, disk: &Disk<'_>) -> Changes {
    let mut changes = Changes::default();
    for bank in members.banks.iter().flatten() {
        let Some((bytes, source)) = bank.written_back.as_ref().zip(bank.entry.source) else { continue };
        let (path, file) = (source.path(), source.path().on_disk(&disk.project.root));
        let written = Staged::source(&file, bytes).and_then(|staged| {
            if Ok(Digest::of(&std::fs::read(&file)?)) != disk.snapshot.digest(path) {
                return Err(io::Error::other("it changed during the build, so build again"));
            }
            staged.commit()
        });
        match written {
            Ok(()) => changes.written.push(path),
            Err(error) => changes.errors.push(unwritable(path, &error)),
        }
    }
    changes
}

/// Archives and indexes: none is replaced until all are written, so that they never disagree.
pub(super) fn write_together(jobs: &[Job], disk: &Disk<'_>) -> Changes {
    let stage = |job: &Job| {
        let staged = new_bytes(job, disk).map(|bytes| Staged::new(job.output.on_disk(&disk.project.root), bytes));
        staged.transpose().map_err(|error| unwritable(job.output, &error))
    };
    let mut changes = Changes::default();
    match jobs.iter().map(stage).collect::<Result<Vec<_>, _>>() {
        Ok(staged) => {
            for (job, staged) in jobs.iter().zip(staged) {
                changes.note(job.output, job.record.digest, staged.map(Staged::commit));
            }
        }
        Err(error) => changes.errors.push(error),
    }
    changes
}

/// Removes those of `outputs` that lie where outputs go and hold the given bytes. A cache can name
/// any path, and an author can have put a file of their own there since.
pub(super) fn remove_ours(outputs: &FxHashMap<FilePath, Digest>, disk: &Disk<'_>) -> (Vec<FilePath>, Vec<Diagnostic>) {
    let is_ours = |path, digest| disk.project.outputs().is_disposable(path) && disk.snapshot.digest(path) == Ok(digest);
    let (mut removed, mut errors) = (Vec::new(), Vec::new());
    for (&path, _) in outputs.iter().filter(|(path, digest)| is_ours(**path, **digest)) {
        match std::fs::remove_file(path.on_disk(&disk.project.root)) {
            Ok(()) => removed.push(path),
            Err(error) => errors.push(Diagnostic::new(Code::CannotWrite, format!("Cannot remove '{path}': {error}"))),
        }
    }
    removed.sort();
    (removed, errors)
}
