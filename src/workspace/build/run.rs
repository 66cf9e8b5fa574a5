//! One incremental build, from the lock to the saved cache.

use std::io;
use std::mem::take;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cache::Cache;
use super::job::{Job, Jobs};
use super::outcome::{Clock, Outcome, Tally};
use super::publish::{Changes, outputs_over_sources, remove_ours, write_back, write_members, write_together};
use super::stamp::Stamp;
use super::{
    Detail, Disk, Lock, Look, Members, Observed, Packer, Part, Plan, Progress, Reason, foreign, idle, preludes,
};
use crate::base::diagnostic::{Code, Diagnostic, Level, Report};
use crate::base::source::{Digest, FilePath, Input, ReadSet};
use crate::workspace::project::Project;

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

/// Runs in the current thread pool. A project that is used again keeps its prelude in memory.
pub(crate) fn build(project: &Project, options: &Options, progress: &Progress) -> Outcome {
    Builder::default().build(project, options, progress)
}

/// Keeps the cache in memory from one build to the next, for as long as no other run replaces its file.
#[derive(Default)]
pub(crate) struct Builder(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    cache: Option<(Stamp, Cache)>,
    look: Option<Look>,
}

impl Builder {
    /// The next build takes the disk to be as `look` found it.
    pub fn start_from(&mut self, look: Option<Look>) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).look = look;
    }

    pub fn build(&self, project: &Project, options: &Options, progress: &Progress) -> Outcome {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        build_with(&mut kept, project, options, progress)
    }
}

fn build_with(kept: &mut Kept, project: &Project, options: &Options, progress: &Progress) -> Outcome {
    let mut clock = Clock::start();
    let lock = Lock::take(project);
    let cache = kept.cache.take().filter(|(stamp, _)| Cache::stamp(project) == Some(*stamp)).map(|(_, cache)| cache);
    // Another run may have written outputs between the look and the lock, and would have replaced the cache.
    let look = kept.look.take().filter(|_| cache.is_some());
    let may_be_idle = lock.is_ok() && !options.force && !options.lists_inputs;
    if let Some(outcome) = may_be_idle.then(|| idle::replay(project, options)).flatten() {
        clock.lap("look for changes");
        return Outcome { timings: clock.laps, ..outcome };
    }
    let mut disk = look.map_or_else(|| Disk::new(project), |look| Disk::as_seen(project, &look));
    let ((mut cache, distrust), (plan, plan_reads)) =
        rayon::join(|| load_cache(cache, project, options.force), || Plan::with_reads(project, options.only, &disk));
    disk.remember(take(&mut cache.stamps), take(&mut cache.derived));
    clock.lap("load the cache, find the sources");

    let jobs = Jobs { disk: &disk, earlier: distrust.map_or(Ok(&cache.outputs), Err), progress };
    let members = Members::make(&jobs, &plan, options.only, Detail::Bytes);
    let reports = [project.warnings.clone(), members.reports(&plan, &disk)].concat();
    clock.lap("check and compile");

    let mut run = Run {
        options,
        disk: &disk,
        members: &members,
        archives: Vec::new(),
        reports,
        changes: Changes::default(),
        removed: Vec::new(),
    };
    rayon::join(|| lock.is_ok().then(|| preludes::save(project)), || run.publish(&plan, &jobs, &cache.written));
    clock.lap("pack and write");

    run.save(&mut cache, &lock);
    clock.lap("save the cache");

    let inputs = if options.lists_inputs { run.inputs(&plan_reads) } else { Vec::new() };
    let observe = || Observed::by(&disk.snapshot, inputs.iter().map(|(input, _)| *input).collect());
    let observed = if options.is_last { Observed::default() } else { observe() };
    let outcome = Outcome { inputs, observed, timings: clock.laps, ..run.outcome(&plan) };
    if may_be_idle && outcome.had_nothing_to_do() {
        idle::remember(project, options, &outcome, &disk.snapshot);
    }
    if options.is_last {
        std::mem::forget((members, plan, cache, disk));
    } else {
        (cache.stamps, cache.derived) = (disk.snapshot.stamps(true), disk.derived_records().0);
        kept.cache = Cache::stamp(project).zip(Some(cache));
    }
    outcome
}

/// With the reason why none of its jobs counts, if that is so.
fn load_cache(kept: Option<Cache>, project: &Project, force: bool) -> (Cache, Option<Reason>) {
    let empty = || Cache { settings: project.digest, ..Cache::default() };
    match kept.or_else(|| Cache::load(project)).unwrap_or_else(empty) {
        cache if force => (Cache { written: cache.written, ..empty() }, Some(Reason::Forced)),
        cache if cache.settings != project.digest => {
            (Cache { written: cache.written, ..empty() }, Some(Reason::Settings))
        }
        cache => (cache, None),
    }
}

/// The part of a build that changes the tree.
struct Run<'a> {
    options: &'a Options,
    disk: &'a Disk<'a>,
    members: &'a Members<'a>,
    /// With their indexes. None is packed after an error.
    archives: Vec<Job>,
    reports: Vec<Report>,
    changes: Changes,
    removed: Vec<FilePath>,
}

impl Run<'_> {
    fn has_failed(&self) -> bool {
        let is_denied = |report: &Report| self.options.deny_warnings && report.level == Level::Warning;
        self.reports.iter().any(|report| report.is_error() || is_denied(report))
    }

    fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.members.jobs().chain(&self.archives)
    }

    fn absorb(&mut self, mut changes: Changes) {
        self.reports.extend(take(&mut changes.errors).iter().take(MOST_WRITE_ERRORS).map(Report::unplaced));
        self.changes = take(&mut self.changes).merge(changes);
    }

    fn publish(&mut self, plan: &Plan<'_>, jobs: &Jobs<'_>, written: &FxHashMap<FilePath, Digest>) {
        let (disk, members, only) = (self.disk, self.members, self.options.only);
        let (errors, packer) = rayon::join(|| outputs_over_sources(plan, disk), || Packer::new(disk, members));
        if !errors.is_empty() {
            return self.absorb(Changes { errors, ..Changes::default() });
        }
        let mut complete = Vec::new();
        for archive in &plan.archives {
            match packer.missing(archive).as_slice() {
                [] => complete.push(archive),
                missing => self.reports.push(Report::unplaced(&packer.unpacked(archive, missing, only.is_some()))),
            }
        }
        // Outputs often lie beside the sources, in the very folder that cannot be read.
        if self.reports.iter().any(|report| report.code == Code::UnreadableFile) {
            return;
        }
        match foreign::keep_copies(members, only, written, disk) {
            Ok(findings) => self.reports.extend(findings.iter().map(Report::unplaced)),
            Err(error) => return self.reports.push(Report::unplaced(&error)),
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
        self.archives = archives;
    }

    fn save(&mut self, cache: &mut Cache, lock: &io::Result<Lock>) {
        if !self.update(cache) {
            return;
        }
        let locked = lock.as_ref().map_err(|error| io::Error::from(error.kind()));
        if let Err(error) = locked.and_then(|_| cache.save(self.disk.project)) {
            let message = format!("Cannot save the cache in '.rotom', so the next build starts afresh: {error}");
            self.reports.push(Report::unplaced(&Diagnostic::new(Code::CacheNotSaved, message)));
        }
    }

    /// Whether the cache has learned anything.
    fn update(&mut self, cache: &mut Cache) -> bool {
        // Only a build that made everything can tell what has no source any more.
        let is_whole = self.options.only.is_none() && !self.has_failed();
        let mut has_news = self.disk.snapshot.has_learned() || self.jobs().any(|job| job.bytes.is_some());
        for &(path, digest) in &self.changes.current {
            has_news |= cache.written.insert(path, digest) != Some(digest);
        }
        if is_whole && cache.written.len() > self.changes.current.len() {
            has_news |= self.forget_orphans(cache);
        }
        let (derived, has_derived) = self.disk.derived_records();
        if !has_news && !has_derived {
            return false;
        }
        (cache.stamps, cache.derived) = (self.disk.snapshot.stamps(!is_whole), derived);
        // A failed job runs again, since it has to report again. So does a bank with literals to write back.
        cache.outputs.extend(self.jobs().filter(|job| job.bytes.is_some()).map(|job| (job.output, job.record.clone())));
        for bank in self.members.banks.iter().flatten().filter(|bank| bank.written_back.is_some()) {
            cache.outputs.remove(&bank.job.output);
        }
        true
    }

    /// Removes the outputs whose sources have gone. False when there are none.
    fn forget_orphans(&mut self, cache: &mut Cache) -> bool {
        let current: FxHashSet<FilePath> = self.changes.current.iter().map(|(path, _)| *path).collect();
        let is_orphan = |path: &FilePath| !current.contains(path) && self.disk.project.outputs().is_built_member(*path);
        let orphans: FxHashMap<_, _> = cache.written.extract_if(|path, _| is_orphan(path)).collect();
        cache.outputs.retain(|path, _| !orphans.contains_key(path));
        let (removed, errors) = remove_ours(&orphans, self.disk);
        self.removed = removed;
        self.absorb(Changes { errors, ..Changes::default() });
        !orphans.is_empty()
    }

    fn inputs(&self, plan_reads: &Arc<ReadSet>) -> Vec<(Input, bool)> {
        let config = self.disk.project.config_file.map(|file| (Input::Content(file), true));
        let reads = self.jobs().map(|job| &job.record.reads).chain([plan_reads]);
        config.into_iter().chain(self.disk.inputs(reads)).collect()
    }

    fn outcome(self, plan: &Plan<'_>) -> Outcome {
        let only = self.options.only;
        let scripts = self.members.scripts.iter().map(|script| &script.job);
        let banks = self.members.banks.iter().flatten().map(|bank| &bank.job);
        let reasons = self.jobs().filter_map(|job| Some((job.output, job.reason?))).collect();
        Outcome {
            failed: self.has_failed(),
            scripts: Tally::of(scripts.filter(|_| only != Some(Part::Text))),
            banks: Tally::of(banks.filter(|_| only != Some(Part::Scripts))),
            reasons,
            written: self.changes.written,
            removed: self.removed,
            archives: plan.archives.iter().map(|archive| archive.path).collect(),
            reports: self.reports,
            ..Outcome::default()
        }
    }
}
