//! Compiling chosen files as a build would, which need not be scripts of the project.

use rustc_hash::FxHashSet;

use super::members::Script;
use super::{Detail, Disk, Members, Part, Plan};
use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::source::{FilePath, Symbol};
use crate::workspace::project::{Language, ScriptEntry};

pub(crate) struct CompiledFiles<'a> {
    /// With the banks that got literals, and the other scripts that add to them.
    pub members: Members<'a>,
    pub reports: Vec<Report>,
    sources: FxHashSet<FilePath>,
}

impl<'a> CompiledFiles<'a> {
    pub fn wanted(&self) -> impl Iterator<Item = &Script<'a>> {
        self.members.scripts.iter().filter(|script| self.sources.contains(&script.entry.source))
    }
}

/// Literals get the numbers that a build would give them. A file that is no script is taken for a binary.
pub(crate) fn compile_files<'a>(disk: &Disk<'a>, sources: &[FilePath], detail: Detail) -> CompiledFiles<'a> {
    let project = disk.project;
    let locate = |&source: &FilePath| {
        let found = project.families.iter().find_map(|family| Some((family, family.script_at(source)?)));
        found.unwrap_or_else(|| {
            let language = Language::of(source).unwrap_or(Language::Binary);
            (project.field(), ScriptEntry { name: source.stem(), source, language, output: source, kept: None })
        })
    };
    let chosen: Vec<_> = sources.iter().map(locate).collect();
    let banks = project.banks.list(disk).entries.clone();
    let mut plan = Plan { scripts: chosen.clone(), banks, archives: Vec::new(), problems: Vec::new() };
    let mut members = Members::in_memory(disk, &plan, Some(Part::Scripts), detail);

    let joined: FxHashSet<Symbol> = members.banks.iter().flatten().map(|bank| bank.entry.name).collect();
    if !joined.is_empty() {
        // Any script can add to the bank of the global menus, and otherwise only to its own.
        let joins_menus = project.banks.of_menus().is_some_and(|menus| joined.contains(&menus));
        let may_join = |script: &ScriptEntry| {
            joins_menus || project.maps.bank_of(script.name, disk).is_ok_and(|bank| joined.contains(&bank))
        };
        plan.scripts = Plan::new(project, Some(Part::Text), disk).scripts;
        plan.scripts.retain(|(_, script)| may_join(script));
        let planned: FxHashSet<_> = plan.scripts.iter().map(|(_, script)| script.source).collect();
        plan.scripts.extend(chosen.into_iter().filter(|(_, script)| !planned.contains(&script.source)));
        members = Members::in_memory(disk, &plan, Some(Part::Scripts), detail);
        // These lack the literals of the scripts that were left out.
        members.banks.iter_mut().for_each(|bank| drop(bank.take_if(|bank| !joined.contains(&bank.entry.name))));
    }
    let sources: FxHashSet<_> = sources.iter().copied().collect();
    // Another script's mistakes are for a build to report, unless they stopped this one.
    if !members.is_cut_short {
        let others = members.scripts.iter_mut().filter(|script| !sources.contains(&script.entry.source));
        others.for_each(|script| script.job.reports.clear());
    }
    plan.problems.extend(same_stems(&members, &sources));
    CompiledFiles { reports: members.reports(&plan, disk), members, sources }
}

fn same_stems(members: &Members<'_>, sources: &FxHashSet<FilePath>) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    let wanted = members.scripts.iter().map(|script| script.entry.source).filter(|source| sources.contains(source));
    let repeats = wanted.filter(|source| !seen.insert((source.parent(), source.stem())));
    let error = |source: FilePath| {
        let error =
            Diagnostic::new(Code::DuplicateSource, format!("Another script here is called '{}' too", source.stem()));
        error.in_file(source).help("compile them one by one, or remove one")
    };
    repeats.map(error).collect()
}
