//! One incremental build, from the lock to the saved cache.

use std::mem::take;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cache::{Cache, Records};
use super::job::{Job, Jobs};
use super::publish::{Changes, remove_ours, write_back, write_members, write_together};
use super::{Detail, Disk, Lock, Members, Packer, Part, Plan, Progress, Reason, idle};
use crate::diagnostic::{Diagnostic, Level, Report};
use crate::project::Project;
use crate::source::{Digest, FilePath, Input};

/// More errors than this about writing have one cause.
const MOST_WRITE_ERRORS: usize = 3;

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub only: Option<Part>,
    pub force: bool,
    /// A warning holds back the archives, as an error does.
    pub deny_warnings: bool,
    /// Fills [`Outcome::inputs`].
    pub lists_inputs: bool,
    /// The process ends after this build, so freeing its memory would only take time.
    pub is_last: bool,
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub reports: Vec<Report>,
    pub failed: bool,
    pub scripts: Tally,
    pub banks: Tally,
    /// Each output that was made again, changed or not.
    pub reasons: Vec<(FilePath, Reason)>,
    /// Banks that literals were written back to count too.
    pub written: Vec<FilePath>,
    pub removed: Vec<FilePath>,
    /// Those of the plan, packed or not.
    pub archives: Vec<FilePath>,
    /// What was read or looked for, and whether it exists. Derived files are replaced by their origins.
    pub inputs: Vec<(Input, bool)>,
    pub timings: Vec<(&'static str, Duration)>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub built: usize,
    pub total: usize,
}

impl Tally {
    fn of<'j>(jobs: impl Iterator<Item = &'j Job> + Clone) -> Tally {
        Tally { built: jobs.clone().filter(|job| job.bytes.is_some()).count(), total: jobs.count() }
    }
}

/// Runs in the current thread pool. A project that is used again keeps its prelude in memory.
pub(crate) fn build(project: &Project, options: &Options, progress: &Progress) -> Outcome {
    let mut clock = Clock { last: Instant::now(), laps: Vec::new() };
    let lock = Lock::take(project);
    let may_be_idle = lock.is_ok() && !options.force && !options.lists_inputs;
    if let Some(outcome) = may_be_idle.then(|| idle::replay(project, options)).flatten() {
        clock.lap("look for changes");
        return Outcome { timings: clock.laps, ..outcome };
    }
    let mut cache = Cache::load(project).unwrap_or(Cache { settings: project.digest, ..Cache::default() });
    let distrust = match options.force {
        true => Some(Reason::Forced),
        false => (cache.settings != project.digest).then_some(Reason::Settings),
    };
    if distrust.is_some() {
        cache = Cache { settings: project.digest, written: cache.written, ..Cache::default() };
    }
    let disk = Disk::remembering(project, take(&mut cache.stamps), take(&mut cache.derived));
    clock.lap("load the cache");

    let (plan, plan_reads) = Plan::with_reads(project, options.only, &disk);
    clock.lap("find the sources");

    let jobs = Jobs { disk: &disk, earlier: distrust.map_or(Ok(&cache.outputs), Err), progress };
    let members = Members::make(&jobs, &plan, options.only, Detail::Bytes);
    let reports = [project.warnings.clone(), members.reports(&plan, &disk)].concat();
    clock.lap("check and compile");

    let mut run = Run { options, disk: &disk, reports, changes: Changes::default() };
    let archives = run.publish(&plan, &members, &jobs);
    clock.lap("pack and write");

    let all_jobs = || members.jobs().chain(&archives);
    let is_whole = options.only.is_none() && !run.has_failed();
    let (removed, has_forgotten) = run.remove_orphans(&mut cache.written, is_whole);
    let (derived, has_derived) = disk.derived_records();
    let has_news = has_forgotten || has_derived || !run.changes.written.is_empty() || disk.snapshot.has_learned();
    if has_news || all_jobs().any(|job| job.bytes.is_some()) {
        if is_whole {
            let made: FxHashSet<FilePath> = all_jobs().map(|job| job.output).collect();
            cache.outputs.retain(|output, _| made.contains(output));
        }
        record_jobs(&mut cache.outputs, &members, &archives);
        (cache.stamps, cache.derived) = (disk.snapshot.stamps(!is_whole), derived);
        if let Err(error) = lock
            .as_ref()
            .map_err(ToString::to_string)
            .and_then(|_| cache.save(project).map_err(|error| error.to_string()))
        {
            let message = format!("Cannot save the cache in '.rotom', so the next build starts afresh: {error}");
            run.reports.push(Report::unplaced(&Diagnostic::new(Level::Note, "cache-not-saved", message)));
        }
    }
    clock.lap("save the cache");

    let reads = || all_jobs().map(|job| &job.record.reads).chain([&plan_reads]);
    let config = project.config_file.map(|file| (Input::Content(file), true));
    let outcome = Outcome {
        failed: run.has_failed(),
        scripts: Tally::of(
            members.scripts.iter().map(|script| &script.job).filter(|_| options.only != Some(Part::Text)),
        ),
        banks: Tally::of(
            members.banks.iter().flatten().map(|bank| &bank.job).filter(|_| options.only != Some(Part::Scripts)),
        ),
        reasons: all_jobs().filter_map(|job| Some((job.output, job.reason?))).collect(),
        written: run.changes.written,
        removed,
        archives: plan.archives.iter().map(|archive| archive.path).collect(),
        inputs: if options.lists_inputs {
            config.into_iter().chain(disk.inputs(reads())).collect()
        } else {
            Vec::new()
        },
        reports: run.reports,
        timings: clock.laps,
    };
    if may_be_idle
        && !outcome.failed
        && outcome.reasons.is_empty()
        && outcome.written.is_empty()
        && outcome.removed.is_empty()
    {
        idle::remember(project, options, &outcome, &disk.snapshot);
    }
    if options.is_last {
        std::mem::forget((members, archives, plan, cache));
        std::mem::forget(disk);
    }
    outcome
}

struct Clock {
    last: Instant,
    laps: Vec<(&'static str, Duration)>,
}

impl Clock {
    fn lap(&mut self, step: &'static str) {
        let now = Instant::now();
        self.laps.push((step, now - std::mem::replace(&mut self.last, now)));
    }
}

/// The part of a build that changes the tree.
struct Run<'a> {
    options: &'a Options,
    disk: &'a Disk<'a>,
    reports: Vec<Report>,
    changes: Changes,
}

impl Run<'_> {
    fn has_failed(&self) -> bool {
        let is_denied = |report: &Report| self.options.deny_warnings && report.level == Level::Warning;
        self.reports.iter().any(|report| report.is_error() || is_denied(report))
    }

    fn absorb(&mut self, mut changes: Changes) {
        self.reports.extend(take(&mut changes.errors).iter().take(MOST_WRITE_ERRORS).map(Report::unplaced));
        self.changes = take(&mut self.changes).merge(changes);
    }

    /// Gives the jobs of the archives and indexes, of which there are none after an error.
    fn publish(&mut self, plan: &Plan<'_>, members: &Members<'_>, jobs: &Jobs<'_>) -> Vec<Job> {
        let (disk, only) = (self.disk, self.options.only);
        let (packer, mut complete) = (Packer::new(disk, members), Vec::new());
        for archive in &plan.archives {
            match packer.missing(archive).as_slice() {
                [] => complete.push(archive),
                missing => self.reports.push(Report::unplaced(&packer.unpacked(archive, missing, only.is_some()))),
            }
        }
        // Sources first, so that no build system finds one newer than the archive made from it.
        if !self.has_failed() && only != Some(Part::Scripts) {
            self.absorb(write_back(members, disk));
        }
        if self.has_failed() {
            complete.clear();
        }
        let (written, archives): (_, Vec<Job>) = rayon::join(
            || write_members(members, only, disk),
            || complete.par_iter().flat_map_iter(|archive| packer.jobs(archive, jobs)).collect(),
        );
        self.absorb(written);
        self.reports.extend(archives.iter().flat_map(|job| job.reports.iter().cloned()));
        if !self.has_failed() {
            self.absorb(write_together(&archives, disk));
        }
        archives
    }

    /// Brings `written` up to date. Only a build that made everything can tell what has no source
    /// any more. Gives the files removed, and whether `written` changed.
    fn remove_orphans(&mut self, written: &mut FxHashMap<FilePath, Digest>, is_whole: bool) -> (Vec<FilePath>, bool) {
        let mut has_changed = false;
        for &(path, digest) in &self.changes.current {
            has_changed |= written.insert(path, digest) != Some(digest);
        }
        if !is_whole || written.len() == self.changes.current.len() {
            return (Vec::new(), has_changed);
        }
        let current: FxHashSet<FilePath> = self.changes.current.iter().map(|(path, _)| *path).collect();
        let is_orphan = |path: &FilePath| !current.contains(path) && self.disk.project.is_built_member(*path);
        let orphans: FxHashMap<_, _> = written.extract_if(|path, _| is_orphan(path)).collect();
        let (removed, errors) = remove_ours(&orphans, self.disk);
        self.absorb(Changes { errors, ..Changes::default() });
        (removed, has_changed || !orphans.is_empty())
    }
}

/// A failed job runs again, since it has to report again. So does a bank with literals to write back.
fn record_jobs(records: &mut Records, members: &Members<'_>, archives: &[Job]) {
    let good = members.jobs().chain(archives).filter(|job| job.bytes.is_some());
    records.extend(good.map(|job| (job.output, job.record.clone())));
    for bank in members.banks.iter().flatten().filter(|bank| bank.written_back.is_some()) {
        records.remove(&bank.job.output);
    }
}
