//! Telling another build system what a build read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Outcome;
use crate::base::source::{FilePath, Input};
use crate::workspace::project::Project;

impl Outcome {
    /// The files and folders whose change could change the outputs. All exist, since ninja runs a
    /// command for ever while an input is absent: a file looked for in vain counts as its folder,
    /// unless that is one where every build makes files.
    pub fn prerequisites(&self, project: &Project) -> BTreeSet<FilePath> {
        let is_quiet = |folder: &FilePath| *folder != FilePath::root() && !project.outputs().is_generated(*folder);
        let stand_in = |&(input, exists): &(Input, bool)| match input {
            _ if !exists => {
                Some(input.path().parent()).filter(|folder| is_quiet(folder) && folder.on_disk(&project.root).is_dir())
            }
            Input::Listing(folder) => Some(folder).filter(|folder| !project.outputs().is_generated(*folder)),
            Input::Content(path) | Input::Presence(path) => Some(path),
        };
        self.inputs.iter().filter_map(stand_in).collect()
    }

    /// In the syntax that make and ninja share, for one that runs in the folder `origin`.
    pub fn depfile(&self, project: &Project, origin: &Path) -> String {
        let spell = |path: FilePath| {
            let whole: PathBuf = path.on_disk(&project.root).components().collect();
            escape(FilePath::new(&pathdiff::diff_paths(&whole, origin).unwrap_or(whole).to_string_lossy()).as_str())
        };
        // In a target, '%' would make a pattern rule.
        let as_target = |name: &String| name.replace('%', "\\%");
        let targets: Vec<_> = self.archives.iter().map(|archive| as_target(&spell(*archive))).collect();
        let inputs: Vec<_> = self.prerequisites(project).into_iter().map(spell).collect();
        let mut text = format!("{}:", if targets.is_empty() { "rotom-build".into() } else { targets.join(" ") });
        text.extend(inputs.iter().map(|input| format!(" \\\n  {input}")));
        text.push('\n');
        // An empty rule for each lets make carry on when one is deleted.
        text.extend(inputs.iter().map(|input| format!("{}:\n", as_target(input))));
        text
    }
}

/// Whether this is one rule with its inputs on lines of their own, and then an empty rule for each.
pub(crate) fn is_depfile(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let lines: Vec<_> = text.lines().map(|line| line.trim_end_matches(" \\")).collect();
    let [first, rest @ ..] = &lines[..] else { return false };
    let (inputs, rules) = rest.split_at(rest.len() / 2);
    let is_rule = |line: &&str| line.ends_with(':');
    is_rule(first) && inputs.iter().all(|line| line.starts_with("  ")) && rules.iter().all(is_rule)
}

/// A character that cannot be escaped for both is replaced. No file has the name that results, so
/// the command runs every time, which is slower and never stale.
fn escape(path: &str) -> String {
    let mut escaped = String::with_capacity(path.len());
    for (offset, letter) in path.char_indices() {
        match letter {
            ':' if cfg!(windows) && offset == 1 => escaped.push(letter),
            ' ' | '#' | ':' => escaped.extend(['\\', letter]),
            '$' => escaped.push_str("$$"),
            ';' | '=' | '|' | '*' | '\0'..='\x1F' => escaped.push_str("_.unnameable._"),
            _ => escaped.push(letter),
        }
    }
    escaped
}
