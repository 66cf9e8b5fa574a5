//! Telling what a build writes from what an author does, by the path alone.

use super::{Family, Pattern, Project};
use crate::base::source::FilePath;

impl Project {
    /// Whether a build would write this and no version control holds it, so that we may remove it.
    pub fn is_disposable_output(&self, path: FilePath) -> bool {
        let text = &self.settings.text;
        let mut disposable = self.families.iter().filter(|family| !family.settings.tracked);
        self.is_text_output(path) && text.binaries.is_none()
            || disposable.any(|family| family.is_member(path))
            || [text.archive, text.index].contains(&Some(path))
            || self.families.iter().any(|family| [family.settings.archive, family.settings.index].contains(&Some(path)))
    }

    /// Whether this is where the present settings put a member or a bank's header.
    pub fn is_built_member(&self, path: FilePath) -> bool {
        self.is_text_output(path)
            || self.families.iter().any(|family| family.settings.enabled && family.is_member(path))
    }

    /// Whether this is derived, or in a build folder, which a build may make.
    pub fn is_generated(&self, path: FilePath) -> bool {
        self.may_derive(path) || self.out_dir() != FilePath::root() && path.inside(self.out_dir()).is_some()
    }

    fn is_text_output(&self, path: FilePath) -> bool {
        let text = &self.settings.text;
        any_matches(text.output.iter().chain(&text.header), path) && !any_matches(&text.sources, path)
    }
}

impl Family {
    fn is_member(&self, path: FilePath) -> bool {
        any_matches(&self.settings.outputs, path) && self.script_at(path).is_none()
    }
}

fn any_matches<'p>(patterns: impl IntoIterator<Item = &'p Pattern>, path: FilePath) -> bool {
    patterns.into_iter().any(|pattern| pattern.name_in(path.as_str()).is_some_and(|name| name != ".."))
}
