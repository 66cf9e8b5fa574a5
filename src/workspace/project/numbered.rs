//! Families whose members are known by their numbers: those of an unpacked ROM, and those laid over a ROM's archive.

use super::order::first_gap;
use super::{BaseArchive, Family, Language, ScriptEntry};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Files};

/// Folders nest no deeper than this, unless a link leads in a circle.
const MAX_FOLDER_DEPTH: usize = 4;

impl Family {
    pub fn has_base(&self) -> bool {
        !self.settings.base.is_empty()
    }

    pub(super) fn is_numbered(&self) -> bool {
        self.settings.numbered || self.has_base()
    }

    /// The name of the script whose file has this stem. Over a base archive that is the first number in it,
    /// after what all members start with: `2_225`, `0225` and `225_route_29` are one script.
    pub fn name_for(&self, stem: &'static str) -> &'static str {
        let number = || {
            let member = self.settings.outputs.first()?.path("{name}").name();
            let rest = stem.strip_prefix(member.split_once("{name}")?.0);
            let rest = rest.filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit())).unwrap_or(stem);
            rest.split(|letter: char| !letter.is_ascii_digit()).find(|run| !run.is_empty())?.parse().ok()
        };
        self.has_base().then(number).flatten().map_or(stem, |number| self.digits.name(number).as_str())
    }

    fn number_of(&self, script: &ScriptEntry) -> Option<u16> {
        self.digits.number(script.name)
    }

    pub(super) fn in_order_of_numbers(
        &self,
        mut scripts: Vec<ScriptEntry>,
        files: &dyn Files,
        problems: &mut Vec<Diagnostic>,
    ) -> Vec<ScriptEntry> {
        scripts.sort_by_cached_key(|script| (self.number_of(script).map_or(usize::MAX, usize::from), script.name));
        // A folder that lacks the first member is no whole archive, and so has no gap.
        if !self.has_base() && scripts.first().is_some_and(|first| self.number_of(first) == Some(0)) {
            problems.extend(first_gap(self.numbers(&scripts), 0));
        }
        for sources in &self.settings.sources {
            report_nested(sources.folder(), sources.folder(), 0, files, problems);
        }
        scripts
    }

    fn numbers(&self, scripts: &[ScriptEntry]) -> impl Iterator<Item = (u16, FilePath)> {
        scripts.iter().filter_map(|script| Some((self.number_of(script)?, script.source)))
    }

    /// The name and the output of each member of the archive: those that `base` has, and then the others of `scripts`.
    pub fn members_over(
        &self,
        base: &BaseArchive,
        scripts: &[ScriptEntry],
        problems: &mut Vec<Diagnostic>,
    ) -> Vec<(&'static str, FilePath)> {
        let count = base.members().len();
        let added = || self.numbers(scripts).filter(|(number, _)| usize::from(*number) >= count);
        problems.extend(first_gap(added(), count));
        let output = |number| {
            let name = self.digits.name(number).as_str();
            let own = scripts.iter().find(|script| script.name == name).map(|script| script.output);
            own.or_else(|| Some(self.settings.outputs.first()?.path(name))).map(|output| (output.name(), output))
        };
        (0..=u16::MAX).take(count).chain(added().map(|(number, _)| number)).filter_map(output).collect()
    }
}

/// An archive has no folders, so a source below the folder of sources has no member to be.
fn report_nested(top: FilePath, folder: FilePath, depth: usize, files: &dyn Files, problems: &mut Vec<Diagnostic>) {
    for &path in files.list(folder).iter().filter(|path| !path.name().starts_with('.')) {
        match Language::of(path) {
            Some(_) if depth > 0 => problems.push(
                Diagnostic::new(Code::UnlistedScript, "This script is in a subfolder, so it is not built")
                    .in_file(path)
                    .help(format!("move it to '{top}'")),
            ),
            None if path.extension().is_empty() && depth < MAX_FOLDER_DEPTH => {
                report_nested(top, path, depth + 1, files, problems);
            }
            _ => {}
        }
    }
}
