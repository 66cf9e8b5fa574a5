//! Scripts and banks, made in parallel around the one ordered step: numbering the literals.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rayon::prelude::*;

use super::budget::Budget;
use super::job::{Job, Jobs, Progress, Work};
use super::memory::Stage;
use super::{Disk, Part, Plan, Reason, preludes};
use crate::base::diagnostic::{Diagnostic, Report};
use crate::base::game::{BankId, MessageId};
use crate::base::source::{Digest, FilePath, Files, Input, ReadSet};
use crate::formats::bytecode::Program;
use crate::formats::text::{Numbered, Request};
use crate::languages::rotom::Object;
use crate::workspace::project::{BankEntry, BankSource, Family, ScriptEntry, Want, encode_bank};

pub(crate) struct Members<'a> {
    pub scripts: Vec<Script<'a>>,
    /// By number. None for one that has no source yet, or that was not needed.
    pub banks: Vec<Option<Bank>>,
    /// A script passed a limit, so those after it count as failed.
    pub is_cut_short: bool,
}

pub(crate) struct Script<'a> {
    pub family: &'a Family,
    pub entry: ScriptEntry,
    pub job: Job,
    /// Only with [`Detail::Programs`], and whatever its errors.
    pub program: Option<Arc<Program>>,
    unlinked: Option<Unlinked>,
}

/// A script that has just been compiled, and only has to be linked once its literals have numbers.
struct Unlinked {
    object: Arc<Object>,
    /// What was read to compile it.
    reads: Arc<ReadSet>,
}

#[derive(Clone)]
pub(crate) struct Bank {
    pub entry: BankEntry,
    pub job: Job,
    /// Only with [`Detail::Programs`].
    pub numbered: Option<Arc<Numbered>>,
    /// Its source with the literals in it, where that is wanted and differs.
    pub(super) written_back: Option<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub(crate) enum Detail {
    Bytes,
    /// Keeps each script's source map and each bank's messages.
    Programs,
}

impl<'a> Members<'a> {
    /// Everything in the plan, with no cache and no writing.
    pub fn in_memory(disk: &Disk<'_>, plan: &Plan<'a>, only: Option<Part>, detail: Detail) -> Members<'a> {
        let jobs = Jobs { disk, earlier: Err(Reason::Forced), progress: &Progress::default() };
        Members::make(&jobs, plan, only, detail)
    }

    pub(super) fn make(jobs: &Jobs<'_>, plan: &Plan<'a>, only: Option<Part>, detail: Detail) -> Members<'a> {
        let maker = Maker { jobs, detail };
        let wants_text = only != Some(Part::Scripts);
        let total = plan.scripts.len() + if wants_text { plan.banks.len() } else { 0 };
        jobs.progress.total.store(total, Ordering::Relaxed);
        let is_edited = |(_, entry): &(&Family, ScriptEntry)| !jobs.disk.snapshot.is_known(entry.source);
        let edited = plan.scripts.par_iter().position_any(is_edited);
        // While one thread reads the prelude, another encodes the banks, few of which will get literals.
        let ((mut scripts, is_cut_short), mut banks): (_, Vec<_>) = rayon::join(
            || maker.drafts(&plan.scripts, edited.unwrap_or(0)),
            || plan.banks.par_iter().map(|entry| wants_text.then(|| maker.plain_bank(*entry)).flatten()).collect(),
        );

        let mut requests: BTreeMap<BankId, Vec<Request>> = BTreeMap::new();
        for (bank, request) in scripts.iter().flat_map(|script| &script.job.record.literals) {
            requests.entry(*bank).or_default().push(request.clone());
        }
        let requests_of = |number: usize| requests.get(&BankId(number.try_into().ok()?));
        let listed = banks.par_iter_mut().zip(&plan.banks[..]).enumerate();
        listed.for_each(|(number, (bank, entry))| match requests_of(number) {
            Some(requests) => *bank = maker.bank(*entry, requests),
            None if wants_text && bank.is_none() => *bank = maker.bank(*entry, &[]),
            None => {}
        });

        let ids = hand_out_ids(&scripts, &banks);
        let numbered = scripts.par_iter_mut().zip(ids).filter(|(script, _)| !script.job.record.literals.is_empty());
        numbered.for_each(|(script, ids)| maker.finish(script, ids));
        Members { scripts, banks, is_cut_short }
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.scripts.iter().map(|script| &script.job).chain(self.banks.iter().flatten().map(|bank| &bank.job))
    }

    /// The files that the scripts read, with the origins of derived files in their place.
    pub fn read_by_scripts(&self, disk: &Disk<'_>) -> Vec<FilePath> {
        let inputs = disk.inputs(self.scripts.iter().map(|script| &script.job.record.reads)).into_iter();
        inputs
            .filter(|(input, exists)| *exists && matches!(input, Input::Content(_)))
            .map(|(input, _)| input.path())
            .collect()
    }

    /// Every problem of the plan and of the jobs, once each and in the order of the files.
    pub fn reports(&self, plan: &Plan<'_>, disk: &Disk<'_>) -> Vec<Report> {
        let broken = disk.broken_origins(self.jobs().filter(|job| job.failed()).map(|job| &job.record.reads));
        // The jobs have reported these themselves.
        let unusable = disk.unusable();
        let broken = broken.into_iter().filter(|error| !unusable.contains(error));
        let broken = Vec::from_iter(broken);
        let mut problems = [plan.problems.as_slice(), &broken].concat();
        disk.project.settings.lints.apply(&mut problems, disk);
        let mut reports = Report::all(&problems, disk);
        reports.extend(self.banks.iter().flatten().flat_map(|bank| bank.job.reports.iter().cloned()));
        let origins: Vec<_> = broken.iter().map(|error| (error, Report::new(error, disk))).collect();
        for Script { job, entry, .. } in &self.scripts {
            let met =
                if job.failed() && !broken.is_empty() { disk.broken_origins([&job.record.reads]) } else { vec![] };
            let met = origins.iter().filter(|(error, _)| met.contains(error)).map(|(_, report)| report);
            reports.extend(job.reports.iter().chain(met).map(|report| report.clone().affecting(entry.source)));
        }
        Report::tidy(&mut reports);
        reports
    }
}

/// Each script's numbers, taken in the order in which they were asked for. None where a bank failed.
fn hand_out_ids(scripts: &[Script<'_>], banks: &[Option<Bank>]) -> Vec<Option<Vec<MessageId>>> {
    let mut given: Vec<_> = banks.iter().map(|bank| bank.as_ref().map(|bank| bank.job.record.ids.iter())).collect();
    let mut next = |bank: BankId| given.get_mut(usize::from(bank.0))?.as_mut()?.next().copied();
    let ids_of = |script: &Script<'_>| {
        let ids: Vec<_> = script.job.record.literals.iter().map(|(bank, _)| next(*bank)).collect();
        ids.into_iter().collect()
    };
    scripts.iter().map(ids_of).collect()
}

struct Maker<'a> {
    jobs: &'a Jobs<'a>,
    detail: Detail,
}

impl Maker<'_> {
    /// Starts at `first`, an edited script, so that the others are checked while it loads the prelude.
    /// Also tells whether a limit cut them short.
    fn drafts<'f>(&self, planned: &[(&'f Family, ScriptEntry)], first: usize) -> (Vec<Script<'f>>, bool) {
        const BATCH: usize = 32;
        let budget = Budget::default();
        let draft = |&(family, entry): &(&'f Family, ScriptEntry)| {
            (!budget.is_spent()).then(|| self.draft(family, entry)).inspect(|script| budget.charge(script))
        };
        let in_turn = planned[first..].par_iter().chain(&planned[..first]).with_max_len(BATCH);
        let mut drafts: Vec<_> = in_turn.map(draft).collect();
        drafts.rotate_right(first);
        if budget.is_spent() {
            return (self.up_to_the_limit(planned, drafts), true);
        }
        (drafts.into_iter().flatten().collect(), false)
    }

    /// Goes through them again in order, so that where they stop depends on neither the threads nor the cache.
    fn up_to_the_limit<'f>(
        &self,
        planned: &[(&'f Family, ScriptEntry)],
        drafts: Vec<Option<Script<'f>>>,
    ) -> Vec<Script<'f>> {
        let (budget, mut scripts) = (Budget::default(), Vec::new());
        for (&(family, entry), draft) in planned.iter().zip(drafts) {
            if budget.is_spent() {
                scripts.push(Script {
                    family,
                    entry,
                    job: Job::abandoned(entry.output),
                    program: None,
                    unlinked: None,
                });
                continue;
            }
            let mut script = draft.unwrap_or_else(|| self.draft(family, entry));
            budget.charge(&script);
            if budget.is_spent() {
                budget.blame(&mut script, scripts.len() + 1 < planned.len());
            }
            scripts.push(script);
        }
        scripts
    }

    /// Final unless it has literals.
    fn draft<'f>(&self, family: &'f Family, entry: ScriptEntry) -> Script<'f> {
        let script = match self.jobs.reuse(entry.output, script_key(&entry), Reason::OtherSource) {
            Ok(job) => Script { family, entry, job, program: None, unlinked: None },
            Err(reason) => self.script(family, entry, reason, Vec::new(), None),
        };
        self.jobs.count_done();
        script
    }

    fn finish(&self, script: &mut Script<'_>, ids: Option<Vec<MessageId>>) {
        let reason = script.job.reason.unwrap_or(Reason::Renumbered);
        match ids {
            _ if script.job.failed() => {}
            Some(ids) if ids == script.job.record.ids => {}
            Some(ids) => *script = self.script(script.family, script.entry, reason, ids, script.unlinked.take()),
            // The bank has said what is wrong.
            None => (script.job.bytes, script.job.reason) = (None, Some(reason)),
        }
    }

    fn script<'f>(
        &self,
        family: &'f Family,
        entry: ScriptEntry,
        reason: Reason,
        ids: Vec<MessageId>,
        unlinked: Option<Unlinked>,
    ) -> Script<'f> {
        let disk = self.jobs.disk;
        let Some(memory) = disk.memory else { return self.compile(family, entry, reason, ids, unlinked) };
        let slot = (entry.output, Stage::of(&ids));
        let key = Digest::of_value(&(&family.name, script_key(&entry), &ids, self.detail));
        if let Some((job, program)) = memory.scripts.find(&slot, &[key], disk) {
            return Script { family, entry, job, program, unlinked: None };
        }
        let script = self.compile(family, entry, reason, ids, unlinked);
        memory.scripts.keep(slot, key, script.job.record.reads.clone(), (script.job.clone(), script.program.clone()));
        script
    }

    fn compile<'f>(
        &self,
        family: &'f Family,
        entry: ScriptEntry,
        reason: Reason,
        ids: Vec<MessageId>,
        unlinked: Option<Unlinked>,
    ) -> Script<'f> {
        if self.jobs.earlier.is_ok() {
            preludes::restore(self.jobs.disk.project, family);
        }
        let (maps_source, mut program, mut object) = (self.detail == Detail::Programs, None, None);
        let job = self.jobs.run(entry.output, script_key(&entry), reason, |files, record| {
            let unlinked = unlinked.as_ref().filter(|it| files.adopt(&it.reads)).map(|it| &*it.object);
            let want = Want { message_ids: &ids, maps_source, unlinked, ..Want::default() };
            let compiled = self.jobs.disk.project.compile(family, &entry, &want, files);
            (record.literals, record.ids, object) = (compiled.literals, ids, compiled.unlinked);
            // Every map is kept to the end, and a copy has no spare capacity.
            program = maps_source.then(|| Arc::new(compiled.program.clone()));
            Work { bytes: compiled.program.bytes, problems: compiled.diagnostics }
        });
        let unlinked = object.map(|object| Unlinked { object, reads: job.record.reads.clone() });
        Script { family, entry, job, program, unlinked }
    }

    /// None for a bank that had literals last time, and so will have to wait for them.
    fn plain_bank(&self, entry: BankEntry) -> Option<Bank> {
        let earlier = self.jobs.earlier.ok().and_then(|records| records.get(&entry.output));
        let bank = earlier.is_none_or(|record| record.ids.is_empty()).then(|| self.bank(entry, &[])).flatten();
        self.jobs.count_done();
        bank
    }

    fn bank(&self, entry: BankEntry, requests: &[Request]) -> Option<Bank> {
        // A bank of the base archive that gets no literal stays as it is there.
        if matches!(entry.source, Some(BankSource::Packed(_))) && requests.is_empty() && self.detail == Detail::Bytes {
            return None;
        }
        let disk = self.jobs.disk;
        let Some(memory) = disk.memory else { return self.encode(entry, requests) };
        let slot = (entry.output, Stage::of(requests));
        // Only a diagnostic depends on where the literals stand, which changes with every keystroke above them.
        let key = Digest::of_value(&(bank_key(entry.source?, requests), self.detail));
        let placed_key = Digest::of_value(&(key, requests));
        memory.banks.find(&slot, &[key, placed_key], disk).or_else(|| {
            let bank = self.encode(entry, requests)?;
            let key = if bank.job.reports.is_empty() { key } else { placed_key };
            memory.banks.keep(slot, key, bank.job.record.reads.clone(), bank.clone());
            Some(bank)
        })
    }

    fn encode(&self, entry: BankEntry, requests: &[Request]) -> Option<Bank> {
        let (source, project) = (entry.source?, self.jobs.disk.project);
        let key = bank_key(source, requests);
        let (mut kept, mut written_back) = (None, None);
        let job = self.jobs.reuse(entry.output, key, Reason::Literals).unwrap_or_else(|reason| {
            self.jobs.run(entry.output, key, reason, |files, record| {
                let mut problems = Vec::new();
                let encoded =
                    encode_bank(project, entry.name, source, requests, files, &mut problems).and_then(|numbered| {
                        if let (BankSource::Written(path), true) = (source, project.settings.text.write_back) {
                            written_back = self.write_back(path, &numbered, files)?;
                        }
                        record.ids = numbered.ids.iter().copied().map(MessageId).collect();
                        let bytes = numbered.bank.to_bytes();
                        kept = (self.detail == Detail::Programs).then(|| Arc::new(numbered));
                        Ok(bytes)
                    });
                Work { bytes: encoded.map_err(|errors| problems.extend(errors)).unwrap_or_default(), problems }
            })
        });
        Some(Bank { entry, job, numbered: kept, written_back })
    }

    fn write_back(
        &self,
        path: FilePath,
        numbered: &Numbered,
        files: &dyn Files,
    ) -> Result<Option<Vec<u8>>, Vec<Diagnostic>> {
        let raw = files.bytes(path).map_err(|error| Diagnostic::unreadable(path, &error))?;
        Ok(numbered.write_back(&raw, &*self.jobs.disk.project.banks.charmap(files)?, &BTreeMap::new())?)
    }
}

fn bank_key(source: BankSource, requests: &[Request]) -> Digest {
    let wanted: Vec<_> = requests.iter().map(|request| (&request.text, request.reach)).collect();
    Digest::of_value(&(source.path(), wanted))
}

fn script_key(entry: &ScriptEntry) -> Digest {
    Digest::of_value(&(entry.source, entry.kept))
}
