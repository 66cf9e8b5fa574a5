//! What there is to make.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Disk;
use crate::base::diagnostic::{Diagnostic, has_errors};
use crate::base::source::{FilePath, Files, ReadSet};
use crate::formats::narc::IndexStyle;
use crate::workspace::project::{BankEntry, BaseArchive, Family, Project, ScriptEntry, shifted_members};

/// One half of a build, for a build system that has a rule for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
pub(crate) enum Part {
    Scripts,
    Text,
}

pub(crate) struct Plan<'a> {
    /// Each once. With [`Part::Text`], only those that can add to a bank.
    pub scripts: Vec<(&'a Family, ScriptEntry)>,
    /// In the order of their numbers.
    pub banks: Arc<[BankEntry]>,
    pub archives: Vec<Archive>,
    pub problems: Vec<Diagnostic>,
}

pub(crate) struct Archive {
    pub path: FilePath,
    pub index: Option<FilePath>,
    pub index_style: IndexStyle,
    /// Its path in the tree's SHA-1 lists.
    pub listed_as: Option<FilePath>,
    /// The archive that has each member which no job makes.
    pub base: Option<FilePath>,
    /// Each one's name in the index, and its output.
    pub members: Vec<(&'static str, FilePath)>,
}

impl<'a> Plan<'a> {
    pub fn new(project: &'a Project, only: Option<Part>, disk: &Disk<'_>) -> Plan<'a> {
        Plan::with_reads(project, only, disk).0
    }

    pub(super) fn with_reads(project: &'a Project, only: Option<Part>, disk: &Disk<'_>) -> (Plan<'a>, Arc<ReadSet>) {
        // The list of banks is shared, so another thread can have it ready.
        let ((mut plan, reads), _) =
            rayon::join(|| disk.trace(|files| Plan::find(project, only, files)), || project.banks.list(disk));
        let unusable = disk.unusable_in(&reads);
        if !unusable.is_empty() {
            // What seems to be missing or unlisted only follows from these.
            plan.problems = unusable;
        } else if has_errors(&plan.problems) {
            plan.problems.extend(disk.broken_origins([&reads]));
        }
        (plan, reads)
    }

    fn find(project: &'a Project, only: Option<Part>, files: &dyn Files) -> Plan<'a> {
        let mut plan = Plan { scripts: Vec::new(), banks: Arc::default(), archives: Vec::new(), problems: Vec::new() };
        for family in project.families.iter().filter(|family| family.settings.enabled) {
            match only {
                Some(Part::Text) if family.is_field() => plan.add_literal_sources(family, files),
                Some(Part::Text) => {}
                Some(Part::Scripts) | None => plan.add_family(family, files),
            }
        }
        let banks = project.banks.list(files);
        plan.banks = banks.entries.clone();
        if only != Some(Part::Scripts) {
            plan.problems.extend_from_slice(&banks.problems);
            plan.add_text_archive(project, files);
        }
        if only.is_none() && plan.scripts.is_empty() && plan.banks.is_empty() && plan.problems.is_empty() {
            plan.problems.push(project.nothing_to_build());
        }
        plan
    }

    fn add_family(&mut self, family: &'a Family, files: &dyn Files) {
        let settings = &family.settings;
        let members = family.scripts(files, &mut self.problems);
        self.add_scripts(family, members.iter().copied());
        let Ok(base) = self.base(&settings.base, "the archive of scripts, nor the scripts that need it", files) else {
            return;
        };
        if settings.order.is_none() && settings.archive.is_some() && base.is_none() {
            self.problems.extend(shifted_members(members.iter().map(|script| (script.name, script.source))));
        }
        let members = match &base {
            Some(base) => family.members_over(base, &members, &mut self.problems),
            None => members.iter().map(|script| (family.member_name(script), script.output)).collect(),
        };
        self.archives.extend(settings.archive.filter(|_| !members.is_empty()).map(|path| Archive {
            path,
            index: settings.index,
            index_style: settings.index_style.unwrap_or_default(),
            listed_as: settings.listed_as,
            base: base.map(|base| base.path),
            members,
        }));
    }

    /// None where the settings name no base archive. After an error, `what` cannot be packed.
    fn base(&mut self, candidates: &[FilePath], what: &str, files: &dyn Files) -> Result<Option<BaseArchive>, ()> {
        let base = BaseArchive::find(candidates, files).and_then(|base| match base {
            None if !candidates.is_empty() => Err(BaseArchive::missing(candidates, what)),
            base => Ok(base),
        });
        base.map_err(|problem| self.problems.push(problem))
    }

    /// Warnings about the list of scripts are the other half's to give.
    fn add_literal_sources(&mut self, family: &'a Family, files: &dyn Files) {
        let members = family.scripts(files, &mut self.problems);
        self.problems.retain(Diagnostic::is_error);
        self.add_scripts(family, members.into_iter().filter(|script| script.language.has_literals()));
    }

    fn add_scripts(&mut self, family: &'a Family, members: impl Iterator<Item = ScriptEntry>) {
        let mut seen = FxHashSet::default();
        self.scripts.extend(members.filter(|script| seen.insert(script.output)).map(|script| (family, script)));
    }

    fn add_text_archive(&mut self, project: &Project, files: &dyn Files) {
        let text = &project.settings.text;
        let Ok(base) = self.base(&text.base, "the archive of text", files) else { return };
        if text.order.is_none() && text.archive.is_some() && base.is_none() {
            let banks = self.banks.iter().filter_map(|bank| Some((bank.name.as_str(), bank.source?.path())));
            self.problems.extend(shifted_members(banks));
        }
        self.archives.extend(text.archive.filter(|_| !self.banks.is_empty()).map(|path| Archive {
            path,
            index: text.index,
            index_style: text.index_style.unwrap_or_default(),
            listed_as: text.listed_as,
            base: base.map(|base| base.path),
            members: self.banks.iter().map(|bank| (bank.output.name(), bank.output)).collect(),
        }));
    }
}
