//! Rewriting a project's scripts in another language, in place and with the same bytes.

mod asm;
mod base;
mod compare;
mod gather;
mod lift;
mod lines;
mod lists;
mod literals;
mod merge;
mod operands;
mod pairing;
mod references;
mod saved;
mod select;
mod steps;
mod table;
#[cfg(test)]
mod tests;
mod to_asm;
mod to_rotom;
mod translation;
mod variants;

use std::sync::Arc;

use crate::analysis::decompile::Names;
use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::source::{FilePath, Files, Source, Span};
use crate::languages::commands::Commands;
use crate::languages::rotom::Compiled;
use crate::workspace::build::{Disk, Lock, unwritable};
use crate::workspace::drafting::Drafts;
use crate::workspace::project::{CONFIG_NAME, Project, ScriptEntry, Want};
pub(crate) use base::BASES;
use references::References;
use saved::Saved;
use select::Chosen;
use steps::{Step, Steps, take_each};
use to_asm::plan_assembly;
use to_rotom::plan_rotom;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Target {
    Rotom,
    Asm,
}

pub(crate) struct Options {
    /// Files and folders. None means every script.
    pub paths: Vec<FilePath>,
    pub to: Target,
    pub dry_run: bool,
    pub style: Style,
    pub keep: bool,
    /// Converts nothing new, and brings each `.rotom` up to date with its kept original.
    pub merge: bool,
}

/// How the Rotom is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Style {
    pub flat: bool,
    pub inline_text: bool,
    /// Code may move. It implies `inline_text`.
    pub readable: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Converted {
    pub from: FilePath,
    pub to: FilePath,
    pub counts: Counts,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    /// The conditional jumps, and how many of them became part of a structure.
    pub jumps: usize,
    pub structured: usize,
    /// The messages that became strings, and those that are still named.
    pub strings: usize,
    pub names: usize,
    /// It was made readable, and proved to behave as before.
    pub is_proved: bool,
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub converted: Vec<Converted>,
    /// Banks, lists of files and settings.
    pub edited: Vec<FilePath>,
    pub has_backups: bool,
    pub reports: Vec<Report>,
}

/// A path from the command line that names no script.
pub(crate) struct BadPath(pub Diagnostic);

struct Change {
    script: Converted,
    steps: Steps,
    reports: Vec<Report>,
}

impl Change {
    fn new(from: FilePath, to: FilePath, steps: Steps) -> Change {
        Change { script: Converted { from, to, counts: Counts::default() }, steps, reports: Vec::new() }
    }
}

/// What is to be done, before anything is.
struct Planned {
    /// For each chosen script. None for one that stays as it is.
    scripts: Vec<Result<Option<Change>, Failure>>,
    /// Those that the converted scripts need.
    files: Vec<(FilePath, Steps)>,
    reports: Vec<Report>,
}

/// Why a script is left as it is.
type Failure = Vec<Report>;

struct Converter<'a> {
    disk: &'a Disk<'a>,
    commands: Arc<Commands>,
    drafts: Drafts<'a>,
    options: &'a Options,
    names: Names,
    references: References<'a>,
    headers: asm::Headers,
}

pub(crate) fn convert(project: &Project, options: &Options) -> Result<Outcome, BadPath> {
    let mut outcome = Outcome::default();
    let lock = (!options.dry_run).then(|| Lock::take(project)).transpose();
    let disk = Disk::new(project);
    let chosen = select::select(project, &options.paths, &disk)?;
    select::refuse_armips(project, &chosen, options.to)?;
    let ready = match &lock {
        Ok(_) => project.commands(&disk),
        Err(error) => Err(steps::retry(unwritable(FilePath::new(".rotom"), error)).into()),
    };
    let problems = ready.and_then(|commands| Converter::new(&disk, commands, options).run(&chosen, &mut outcome));
    outcome.reports.extend(Report::all(&problems.unwrap_or_else(|errors| errors), &disk));
    if options.merge && !options.dry_run {
        outcome.reports.extend(merge::errors_after(project, &outcome.converted));
    }
    Report::tidy(&mut outcome.reports);
    Ok(outcome)
}

impl<'a> Converter<'a> {
    fn new(disk: &'a Disk<'a>, commands: Arc<Commands>, options: &'a Options) -> Converter<'a> {
        let names = Names::new(&disk.project.field().environment.symbols([], disk), &commands, &Default::default());
        let (drafts, references) = (Drafts::new(disk, commands.clone()), References::find(disk));
        Converter { disk, commands, drafts, options, names, references, headers: Default::default() }
    }

    /// Gives the errors that are not in `outcome`.
    fn run(&self, chosen: &[Chosen], outcome: &mut Outcome) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        let Planned { scripts, files, reports } = match self.options.to {
            Target::Rotom => plan_rotom(self, chosen),
            Target::Asm => plan_assembly(self, chosen)?,
        };
        outcome.reports = reports;
        chosen.iter().for_each(|chosen| lists::read_ahead(chosen.script.source.parent(), self.disk));
        let (mut changes, mut problems) = (Vec::new(), Vec::new());
        for (plan, chosen) in scripts.into_iter().zip(chosen) {
            match plan {
                Ok(Some(mut change)) => {
                    outcome.reports.append(&mut change.reports);
                    changes.push(change);
                }
                Ok(None) => problems.extend(chosen.why_it_stays(self.options)),
                Err(mut reports) => outcome.reports.append(&mut reports),
            }
        }
        // A script's own trouble stops only that script. Any other would leave the tree half known.
        let is_script = |error: &Diagnostic| {
            Report::unplaced(error).file.is_some_and(|file| self.project().field().script_at(file).is_some())
        };
        let unusable: Vec<_> = self.disk.unusable().into_iter().filter(|error| !is_script(error)).collect();
        if !unusable.is_empty() {
            return Err(unusable);
        }
        if !changes.is_empty() {
            problems.extend(self.apply(changes, files, outcome)?);
        }
        Ok(problems)
    }

    /// `first` are the files that the converted scripts need. Gives the errors of single scripts,
    /// or fails with one that stops them all.
    fn apply(
        &self,
        mut changes: Vec<Change>,
        mut first: Vec<(FilePath, Steps)>,
        outcome: &mut Outcome,
    ) -> Result<Vec<Diagnostic>, Diagnostic> {
        let (root, is_real) = (&self.project().root, !self.options.dry_run);
        let scripts = |changes: &[Change]| changes.iter().map(|change| change.script).collect::<Vec<_>>();
        let mut edit = |files: Vec<(FilePath, Steps)>| {
            files.into_iter().try_for_each(|(path, mut steps)| {
                let taken = if is_real { steps.take_early(root) } else { Ok(()) };
                taken.map(|()| outcome.edited.push(path))
            })
        };
        let backs_up = |change: &Change| change.steps.all().any(|step| matches!(step, Step::BackUp(_)));
        let has_backups = changes.iter().any(backs_up) || !first.is_empty();
        first.extend(lists::ignore_rotom(&scripts(&changes), self.disk));
        first.extend(self.claim_dspre_project());
        edit(first)?;
        let mut errors = Vec::new();
        if is_real {
            errors = take_each(&mut changes, |change| change.steps.take_early(root));
        }
        // A kept `.s` stays in the lists, so that they too merge cleanly.
        if !(self.options.keep || self.options.merge) || self.options.to == Target::Asm {
            edit(lists::rename(&scripts(&changes), self.disk))?;
        }
        if is_real {
            errors.extend(take_each(&mut changes, |change| change.steps.take_late(root)));
        }
        (outcome.converted, outcome.has_backups) = (scripts(&changes), has_backups && is_real);
        Ok(errors)
    }

    /// Where there is no such file, DSPRE writes its `.script` files again and may empty their folder.
    fn claim_dspre_project(&self) -> Option<(FilePath, Steps)> {
        let (project, path) = (self.project(), FilePath::new(CONFIG_NAME));
        let write = Step::Write(path, b"# While this file exists, DSPRE leaves the scripts alone.\n"[..].into());
        (project.layout() == "dspre" && project.config_file.is_none())
            .then(|| (path, Steps::new([], vec![write], Vec::new())))
    }

    fn project(&self) -> &Project {
        self.disk.project
    }

    fn read(&self, path: FilePath) -> Result<Saved, Failure> {
        // As text too, which is how a merge conflict is found.
        let raw = self.disk.text(path).and_then(|_| self.disk.bytes(path));
        let raw = raw.map_err(|error| self.failure(Diagnostic::unreadable(path, &error)))?;
        Ok(Saved::new(path, raw))
    }

    /// Has `steps` write the merge base of `rotom` last of all, or remove it.
    fn replace_base(&self, rotom: FilePath, new: Option<Arc<[u8]>>, steps: &mut Steps) -> Result<(), Failure> {
        let path = base::Base::path_for(rotom);
        let old = self.disk.exists(path).then(|| self.read(path)).transpose()?;
        steps.late.extend(new.map(|new| Step::Write(path, new)).or(old.as_ref().map(|_| Step::Remove(path))));
        old.into_iter().for_each(|old| steps.expect(path, old.raw));
        Ok(())
    }

    fn compile(&self, script: &ScriptEntry, text: Arc<Source>) -> Compiled {
        let want = Want { maps_source: true, text: Some(text), ..Want::default() };
        self.project().compile(self.project().field(), script, &want, self.disk)
    }

    fn checked(&self, change: Change) -> Result<Change, Failure> {
        let objection = change.steps.all().find_map(|step| self.references.objection(step));
        objection.map_or(Ok(change), |error| Err(self.failure(error)))
    }

    fn failure(&self, error: Diagnostic) -> Failure {
        vec![Report::new(&error, self.disk)]
    }

    fn second_source(&self, other: FilePath, source: FilePath) -> Failure {
        let error = Diagnostic::new(Code::DuplicateSource, format!("'{other}' is a source of this script too"));
        self.failure(error.in_file(source).help("delete the one that you do not want"))
    }

    fn require_no_errors(&self, problems: &[Diagnostic]) -> Result<(), Failure> {
        let errors: Vec<_> = problems.iter().filter(|problem| problem.is_error()).cloned().collect();
        if errors.is_empty() { Ok(()) } else { Err(self.failure_of(errors)) }
    }

    /// With the cause of any error that only says that an input cannot be used.
    fn failure_of(&self, mut errors: Vec<Diagnostic>) -> Failure {
        if errors.iter().any(|error| error.code == Code::BrokenInput) {
            errors.extend(self.disk.unusable());
        }
        Report::all(&errors, self.disk)
    }
}

fn unconvertible(what: &str, span: Span) -> Diagnostic {
    Diagnostic::new(Code::Unconvertible, format!("Rotom has no form for {what}"))
        .at(span)
        .note("the file is left as it is, and builds as before")
}

fn drifted(kept: FilePath, rotom: FilePath) -> Diagnostic {
    Diagnostic::error(Code::OriginalChanged, format!("This file has changed since it was converted to '{rotom}'"))
        .in_file(kept)
        .help("run 'rotom-build convert --merge' first, or delete one of the two")
}
