//! Packing members into archives, and their indexes.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::job::{Job, Jobs, Work};
use super::{Archive, Disk, Members, Reason};
use crate::base::diagnostic::{Code, Diagnostic, Level, counted};
use crate::base::source::{Digest, FilePath};
use crate::formats::narc;
use crate::workspace::project::BaseArchive;

pub(crate) struct Packer<'a> {
    disk: &'a Disk<'a>,
    by_output: FxHashMap<FilePath, &'a Job>,
}

impl<'a> Packer<'a> {
    pub fn new(disk: &'a Disk<'a>, members: &'a Members<'_>) -> Packer<'a> {
        Packer { disk, by_output: members.jobs().map(|job| (job.output, job)).collect() }
    }

    /// The members that have no source yet.
    pub fn missing(&self, archive: &Archive) -> Vec<&'static str> {
        archive
            .members
            .iter()
            .filter(|(_, output)| archive.base.is_none() && !self.by_output.contains_key(output))
            .map(|(name, _)| *name)
            .collect()
    }

    /// For an archive with no member missing or failed.
    pub fn pack(&self, archive: &Archive) -> Result<Vec<u8>, Diagnostic> {
        let jobs = archive.members.iter().map(|(_, output)| self.by_output.get(output));
        let base = archive.base.map(|path| BaseArchive::open(path, self.disk)).transpose()?;
        let base_members = base.as_ref().map(BaseArchive::members).unwrap_or_default();
        // One read of the old archive is cheaper than one for each member that did not change.
        let is_partial = jobs.clone().flatten().any(|job| job.bytes.is_none());
        let old = is_partial.then(|| self.disk.snapshot.content(archive.path).ok()).flatten();
        let old_members = old.as_ref().and_then(|old| narc::unpack(archive.path, &old.bytes).ok()).unwrap_or_default();
        let made = |position: usize, job: &'a Job| match (&job.bytes, old_members.get(position)) {
            (Some(bytes), _) => Ok(Cow::from(&**bytes)),
            (None, Some(&old)) if Digest::of(old) == job.record.digest => Ok(Cow::from(old)),
            (None, _) => match self.disk.snapshot.content(job.output) {
                Ok(content) if content.digest == job.record.digest => Ok(Cow::from(content.bytes.to_vec())),
                _ => Err(Diagnostic::new(Code::OutputChanged, format!("'{}' changed during the build", job.output))
                    .help("build again")),
            },
        };
        let members = jobs.enumerate().map(|(position, job)| match job {
            Some(job) => made(position, job),
            None => Ok(Cow::from(base_members.get(position).copied().unwrap_or_default())),
        });
        narc::pack(archive.path, &members.collect::<Result<Vec<_>, _>>()?)
    }

    pub fn index(&self, archive: &Archive) -> String {
        let path = FilePath::new(self.disk.project.settings.in_tree(archive.path));
        narc::index(archive.index_style, path, archive.members.iter().map(|(name, _)| *name))
    }

    /// The archive, then its index if it has one.
    pub(super) fn jobs(&self, archive: &Archive, jobs: &Jobs<'_>) -> Vec<Job> {
        let job = |output, key, make: &dyn Fn() -> Result<Vec<u8>, Diagnostic>| {
            jobs.reuse(output, key, Reason::Members).unwrap_or_else(|reason| {
                jobs.run(output, key, reason, |_, _| match make() {
                    Ok(bytes) => Work { bytes, problems: Vec::new() },
                    Err(error) => Work { bytes: Vec::new(), problems: vec![error] },
                })
            })
        };
        let made = archive.members.iter().map(|(_, output)| Some(self.by_output.get(output)?.record.digest));
        let digests: Vec<_> = made.chain(archive.base.map(|base| self.disk.snapshot.digest(base).ok())).collect();
        let names: Vec<_> = archive.members.iter().map(|(name, _)| name).collect();
        let packed = job(archive.path, Digest::of_value(&digests), &|| self.pack(archive));
        let index = archive.index.map(|path| job(path, Digest::of_value(&names), &|| Ok(self.index(archive).into())));
        [packed].into_iter().chain(index).collect()
    }

    /// Says why an archive with `missing` members is not packed. That is an error when it was asked
    /// for by itself, or when the one on disk no longer agrees with the members that we have.
    pub(super) fn unpacked(&self, archive: &Archive, missing: &[&str], is_required: bool) -> Diagnostic {
        let agrees = |old: &[u8]| {
            narc::unpack(archive.path, old).is_ok_and(|old| {
                let is_same = |(old, (_, output)): (&&[u8], &(&str, FilePath))| {
                    self.by_output.get(output).is_none_or(|job| job.failed() || job.record.digest == Digest::of(old))
                };
                old.len() == archive.members.len() && old.iter().zip(&archive.members).all(is_same)
            })
        };
        let is_stale = self.disk.snapshot.content(archive.path).is_ok_and(|old| !agrees(&old.bytes));
        let level = if is_required || is_stale { Level::Error } else { Level::Note };
        let (path, banks, first) = (archive.path, counted(missing.len(), "bank"), missing[0]);
        let message =
            format!("Not packing '{path}': it needs {banks} that the tree's own build generates, such as '{first}'");
        let problem = Diagnostic::new(Code::MissingGeneratedBanks, message).with_level(level);
        match level {
            _ if is_stale => problem.help("run the tree's own build, or delete the archive, which is out of date"),
            Level::Error => problem.help("run the tree's own build, with --out-dir naming its build folder"),
            _ => problem,
        }
    }
}
