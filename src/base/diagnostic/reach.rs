//! One cause, one error: counting the scripts and calls that a shared mistake affects.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::report::Excerpt;
use super::{Report, counted};
use crate::base::source::{FilePath, Span};

/// So many scripts are unlikely to make the same mistake each by itself.
const SCRIPTS_THAT_AGREE: usize = 3;

/// What one script knows of whom a finding affects.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Reach {
    /// The script that was being compiled.
    pub script: Option<FilePath>,
    /// For a mistake in a macro or a define: how many of the script's calls met it, and the first of them.
    pub calls: usize,
    pub example: Option<Span>,
    /// How many more of the script's calls have this same error, and are not listed.
    pub unlisted: usize,
    /// The definition that is to blame if other scripts have the same error, with a label for it.
    pub suspect: Option<(Span, String)>,
    /// The script itself is to blame, however many others have the same error.
    pub is_own: bool,
}

impl Reach {
    pub(super) fn calls_in_script(&self) -> usize {
        if self.unlisted > 0 { self.unlisted + 1 } else { self.calls }
    }
}

/// The same in a report, where it adds up over the scripts.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Affected {
    /// Each script with its number of calls, which is 0 where it only includes the mistake.
    pub scripts: BTreeMap<FilePath, usize>,
    pub example: Option<Excerpt>,
    pub(super) suspect: Option<Excerpt>,
    pub(super) may_share_its_cause: bool,
}

impl Affected {
    pub(super) const EXAMPLE_LABEL: &str = "reached from here";

    pub fn calls(&self) -> usize {
        self.scripts.values().sum()
    }

    /// "affects 12 calls in 3 scripts". None where the report shows all that is affected.
    pub fn summary(&self) -> Option<String> {
        let scripts = counted(self.scripts.len(), "script");
        match (self.calls(), self.scripts.len()) {
            (0 | 1, 0 | 1) => None,
            (0, _) => Some(format!("affects {scripts}")),
            (calls, _) => Some(format!("affects {} in {scripts}", counted(calls, "call"))),
        }
    }

    /// The example is the first in the order of the files, so that it depends on neither threads nor cache.
    fn absorb(&mut self, other: Affected) {
        for (script, calls) in other.scripts {
            *self.scripts.entry(script).or_default() += calls;
        }
        self.example = self.example.take().into_iter().chain(other.example).min();
    }
}

/// Makes one report of those that differ only in whom they affect. The first of them keeps its place.
pub(super) fn merge_repeats(reports: Vec<Report>) -> Vec<Report> {
    let (mut merged, mut indexes) = (Vec::<Report>::new(), BTreeMap::<Report, usize>::new());
    for mut report in reports {
        let affected = std::mem::take(&mut report.affected);
        match indexes.get(&report) {
            Some(&index) => merged[index].affected.absorb(affected),
            None => {
                indexes.insert(report.clone(), merged.len());
                merged.push(Report { affected, ..report });
            }
        }
    }
    merged
}

/// Makes one report of an error that several scripts have for one name, which a shared file must have lost
/// or changed. `reports` are in the order of their files.
pub(super) fn merge_shared_causes(reports: Vec<Report>) -> Vec<Report> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (index, report) in reports.iter().enumerate().filter(|(_, report)| report.affected.may_share_its_cause) {
        if let Some(at) = &report.excerpt {
            groups.entry((report.level, report.code, &report.message, at.underlined())).or_default().push(index);
        }
    }
    let mut replaced = BTreeMap::new();
    for indexes in groups.into_values() {
        if let Some(merged) = as_one(&indexes.iter().map(|index| &reports[*index]).collect::<Vec<_>>()) {
            replaced.extend(indexes.iter().map(|index| (*index, None)));
            replaced.insert(indexes[0], Some(merged));
        }
    }
    reports
        .into_iter()
        .enumerate()
        .filter_map(|(index, report)| replaced.remove(&index).unwrap_or(Some(report)))
        .collect()
}

/// None where too few scripts agree.
fn as_one(group: &[&Report]) -> Option<Report> {
    let mut scripts = BTreeMap::new();
    for (script, calls) in group.iter().flat_map(|report| &report.affected.scripts) {
        *scripts.entry(*script).or_default() += calls.max(&1);
    }
    // A slip in one shared file affects many scripts too, but says nothing against the definition.
    let is_one_files_slip = group.len() < SCRIPTS_THAT_AGREE && group.iter().all(|report| report.file == group[0].file);
    if scripts.len() < SCRIPTS_THAT_AGREE || is_one_files_slip {
        return None;
    }
    let affected = Affected { scripts, example: group[0].affected.example.clone(), ..Affected::default() };
    let mut report = Report { affected, ..group[0].clone() };
    if let Some(suspect) = group.iter().find_map(|report| report.affected.suspect.clone()) {
        report.file = Some(suspect.range.file);
        let call = report.excerpt.replace(suspect);
        report.affected.example = call.map(|call| Excerpt { label: Affected::EXAMPLE_LABEL.into(), ..call });
        // These were about the call.
        (report.related, report.fixes) = Default::default();
        report.help = Some("correct the definition, or else each of its uses".into());
    }
    Some(report)
}
