//! Writing what changed, and removing what no longer has a source.

use std::io;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::job::Job;
use super::members::Bank;
use super::rewrite::{Rewrite, Stake, content, link_target};
use super::write::{Staged, unwritable, write_new};
use super::{Disk, Members, Part, Plan};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{Digest, FilePath, Files, Input};
use crate::formats::text::EncodedBank;
use crate::workspace::filesystem::when_free;
use crate::workspace::project::Language;

/// What one step did to the tree.
#[derive(Default)]
pub(super) struct Changes {
    pub written: Vec<FilePath>,
    /// Every output that is now as we would write it.
    pub current: Vec<(FilePath, Digest)>,
    /// With a note for each copy that was kept.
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
                    true => Staged::new(link_target(&on_disk(job.output)), bytes)?.commit(),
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
        let Some((new, source)) = bank.written_back.as_ref().zip(bank.entry.source) else { continue };
        let path = source.path();
        let written = disk.bytes(path).map_err(|error| Diagnostic::unreadable(path, &error)).and_then(|old| {
            let stake = if loses_no_edit(bank, disk) == Some(true) { Stake::Preserved } else { Stake::AtRisk };
            Rewrite { path, old: Some(&old), new: Some(new), stake }.apply(&disk.project.root)
        });
        match written {
            Ok(note) => {
                changes.written.push(path);
                changes.errors.extend(note);
            }
            Err(error) => changes.errors.push(error),
        }
    }
    changes
}

/// Whether each entry that was written back before has a text from a script. The bank that the last
/// build left tells which those were.
fn loses_no_edit(bank: &Bank, disk: &Disk<'_>) -> Option<bool> {
    let (project, output) = (disk.project, bank.job.output);
    let earlier = content(&output.on_disk(&project.root)).ok().flatten();
    let built = [bank.job.bytes.as_deref(), earlier.as_deref()].into_iter().flatten();
    let built: Vec<_> = built.filter_map(|bytes| EncodedBank::from_bytes(output, bytes).ok()).collect();
    let (source, charmap) = (project.banks.parse(bank.entry.source?, disk).ok()?, project.banks.charmap(disk).ok()?);
    Some(source.literals_are_among(&built, &charmap))
}

/// An error for each output that the settings put in the place of a source.
pub(super) fn outputs_over_sources(plan: &Plan<'_>, disk: &Disk<'_>) -> Vec<Diagnostic> {
    let scripts = plan.scripts.iter().map(|(_, script)| script).filter(|script| script.language != Language::Binary);
    let banks = plan.banks.iter().filter_map(|bank| Some(bank.source?.path()));
    let settings = &disk.project.settings;
    let families = disk
        .project
        .families
        .iter()
        .flat_map(|family| [family.settings.macros, family.settings.order, family.settings.declared_in]);
    let text = [settings.text.order, settings.text.keys, settings.text.charmap, settings.text.font];
    let others = families.chain(text).chain([disk.project.config_file, settings.database.default_file]).flatten();
    let sources: FxHashSet<FilePath> = scripts.map(|script| script.source).chain(banks).chain(others).collect();

    let members = plan.scripts.iter().map(|(_, script)| script.output).chain(plan.banks.iter().map(|bank| bank.output));
    let headers = plan.banks.iter().filter_map(|bank| disk.project.banks.header(bank.name));
    let archives = plan.archives.iter().flat_map(|archive| [Some(archive.path), archive.index]).flatten();
    let error = |path| {
        Diagnostic::new(Code::InvalidOutput, "The settings put an output in the place of this source")
            .in_file(path)
            .help("give the outputs another folder or extension in rotom.toml")
    };
    members.chain(headers).chain(archives).filter(|output| sources.contains(output)).map(error).collect()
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
        match when_free(|| std::fs::remove_file(path.on_disk(&disk.project.root))) {
            Ok(()) => removed.push(path),
            Err(error) => errors.push(Diagnostic::new(Code::CannotWrite, format!("Cannot remove '{path}': {error}"))),
        }
    }
    removed.sort();
    (removed, errors)
}
