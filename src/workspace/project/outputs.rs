//! Telling what a build writes from what an author does, by the path alone.

use super::{Family, Pattern, Project};
use crate::base::source::FilePath;

#[derive(Clone, Copy)]
pub(crate) struct Outputs<'a> {
    pub(super) project: &'a Project,
}

impl Outputs<'_> {
    /// Whether a build would write this and no version control holds it, so that we may remove it.
    pub fn is_disposable(&self, path: FilePath) -> bool {
        let text = &self.project.settings.text;
        let mut disposable = self.project.families.iter().filter(|family| !family.settings.tracked);
        self.is_text_output(path) && text.binaries.is_none()
            || disposable.any(|family| is_member(family, path))
            || [text.archive, text.index].contains(&Some(path))
            || self
                .project
                .families
                .iter()
                .any(|family| [family.settings.archive, family.settings.index].contains(&Some(path)))
    }

    /// Whether this is where the present settings put a member or a bank's header.
    pub fn is_built_member(&self, path: FilePath) -> bool {
        self.is_text_output(path)
            || self.project.families.iter().any(|family| family.settings.enabled && is_member(family, path))
    }

    /// Whether this is derived, or in a build folder, which a build may make.
    pub fn is_generated(&self, path: FilePath) -> bool {
        self.project.derived.covers(path)
            || self.project.out_dir() != FilePath::root() && path.inside(self.project.out_dir()).is_some()
    }

    fn is_text_output(&self, path: FilePath) -> bool {
        let text = &self.project.settings.text;
        any_matches(text.output.iter().chain(&text.header), path) && !any_matches(&text.sources, path)
    }
}

fn is_member(family: &Family, path: FilePath) -> bool {
    any_matches(&family.settings.outputs, path) && family.script_at(path).is_none()
}

fn any_matches<'p>(patterns: impl IntoIterator<Item = &'p Pattern>, path: FilePath) -> bool {
    patterns.into_iter().any(|pattern| pattern.name_in(path.as_str()).is_some_and(|name| name != ".."))
}
