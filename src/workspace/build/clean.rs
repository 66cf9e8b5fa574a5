//! Removing what builds wrote.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::cache::Cache;
use super::publish::remove_ours;
use super::{Detail, Disk, Lock, Members, Packer, Plan, idle, preludes};
use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::source::{Digest, FilePath, Input};
use crate::workspace::project::Project;

pub(crate) struct Cleaned {
    pub removed: Vec<FilePath>,
    pub reports: Vec<Report>,
}

/// A file is ours when it holds what the cache says we wrote or, since the cache is disposable,
/// what a build would write now.
pub(crate) fn clean(project: &Project) -> Cleaned {
    let _lock = Lock::take(project);
    let disk = Disk::new(project);
    let (mut removed, mut problems) = remove_ours(&Cache::load(project).unwrap_or_default().written, &disk);

    let disk = Disk::new(project);
    let (mut expected, planned) = would_write(&disk);
    expected.retain(|path, _| removed.binary_search(path).is_err());
    let (mut more, mut errors) = remove_ours(&expected, &disk);
    removed.append(&mut more);
    problems.append(&mut errors);

    let left = planned
        .into_iter()
        .filter(|path| project.outputs().is_disposable(*path) && path.on_disk(&project.root).exists());
    problems.extend(left.map(|path| {
        Diagnostic::new(Code::NotOurs, "Left in place: it does not hold what rotom-build writes").in_file(path)
    }));
    let folders: BTreeSet<_> = removed.iter().map(|path| path.parent()).collect();
    folders.into_iter().rev().for_each(|folder| remove_if_empty(folder, project));
    drop(std::fs::remove_file(Cache::file(project)));
    idle::forget(project);
    preludes::forget(project);
    Cleaned { removed, reports: problems.iter().map(Report::unplaced).collect() }
}

/// The digest of each output that can be made now, and the paths of all.
fn would_write(disk: &Disk<'_>) -> (FxHashMap<FilePath, Digest>, BTreeSet<FilePath>) {
    let plan = Plan::new(disk.project, None, disk);
    let members = Members::in_memory(disk, &plan, None, Detail::Bytes);
    let mut outputs: Vec<_> = members.jobs().map(|job| (job.output, job.bytes.as_deref().map(Digest::of))).collect();
    let headers = plan.banks.iter().filter_map(|bank| disk.project.banks.header(bank.name));
    outputs.extend(headers.map(|path| (path, disk.answer(Input::Content(path)))));
    let (packer, is_whole) = (Packer::new(disk, &members), !members.jobs().any(|job| job.failed()));
    for archive in &plan.archives {
        let bytes = (is_whole && packer.missing(archive).is_empty()).then(|| packer.pack(archive).ok()).flatten();
        outputs.push((archive.path, bytes.as_deref().map(Digest::of)));
        outputs.extend(archive.index.map(|path| (path, Some(Digest::of(packer.index(archive).as_bytes())))));
    }
    let known = outputs.iter().filter_map(|(path, digest)| Some((*path, (*digest)?))).collect();
    (known, outputs.into_iter().map(|(path, _)| path).collect())
}

/// Goes up for as long as the folders are empty, as far as the output folder.
fn remove_if_empty(mut folder: FilePath, project: &Project) {
    let is_below = |folder: FilePath| folder.inside(project.out_dir()).is_some_and(|rest| rest != ".");
    while is_below(folder) && std::fs::remove_dir(folder.on_disk(&project.root)).is_ok() {
        folder = folder.parent();
    }
}
