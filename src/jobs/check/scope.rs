//! The files whose findings are asked for.

use crate::analysis::lint::{Focus, World};
use crate::base::diagnostic::Report;
use crate::base::source::FilePath;
use crate::workspace::model::Compilation;
use crate::workspace::project::{Language, Project};

/// Files and folders. With none it is the whole project.
#[derive(Clone, Default)]
pub(crate) struct Scope(Vec<FilePath>);

impl Scope {
    pub fn of(paths: Vec<FilePath>) -> Scope {
        Scope(paths)
    }

    /// The scripts, libraries, banks and events files among `paths`, if there are any.
    pub fn of_sources(paths: &[FilePath], project: &Project) -> Option<Scope> {
        let sources: Vec<_> = paths.iter().copied().filter(|path| is_source(*path, project)).collect();
        (!sources.is_empty()).then_some(Scope(sources))
    }

    /// A library's code is compiled as part of the scripts that import it, so those count too.
    pub(super) fn with_importers(&self, compilation: &Compilation<'_>) -> Scope {
        let libraries: Vec<_> = self.0.iter().filter(|path| is_library(**path, compilation.view.project)).collect();
        let scripts = compilation.members.scripts.iter().filter(|script| script.entry.language == Language::Rotom);
        let importers = scripts.filter(|script| libraries.iter().any(|library| script.job.has_read(**library)));
        Scope(self.0.iter().copied().chain(importers.map(|script| script.entry.source)).collect())
    }

    pub fn is_everything(&self) -> bool {
        self.0.is_empty()
    }

    pub fn covers(&self, file: FilePath) -> bool {
        self.is_everything() || self.0.iter().any(|path| file.inside(*path).is_some())
    }

    /// Whether the report is in one of the files, points to one, or keeps one from compiling.
    pub fn concerns(&self, report: &Report) -> bool {
        report.file.is_none_or(|file| self.covers(file))
            || report.other_places().any(|place| self.covers(place.range.file))
            || report.is_error() && report.affected.scripts.keys().any(|script| self.covers(*script))
    }

    pub(super) fn has_only_scripts(&self, project: &Project) -> bool {
        !self.is_everything()
            && self.0.iter().all(|path| project.field().script_at(*path).is_some() || is_library(*path, project))
    }

    /// What has to be linted. A folder or a header can hold the findings of any script.
    pub(super) fn focus(&self, world: &World<'_>, project: &Project) -> Focus {
        match !self.is_everything() && self.0.iter().all(|path| is_source(*path, project)) {
            true => Focus::on(world, &self.0),
            false => Focus::everything(world),
        }
    }
}

fn is_script(path: FilePath, project: &Project) -> bool {
    project.families.iter().any(|family| family.script_at(path).is_some())
}

fn is_library(path: FilePath, project: &Project) -> bool {
    Language::of(path) == Some(Language::Rotom) && !is_script(path, project)
}

fn is_source(path: FilePath, project: &Project) -> bool {
    is_script(path, project)
        || is_library(path, project)
        || project.banks.source_at(path).is_some()
        || project.maps.is_events_file(path)
}
