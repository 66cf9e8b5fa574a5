//! The quick way to "up to date": the metadata of every path that a build with nothing to do looked at.
//!
//! A build depends on its settings and those paths alone. While none has changed, another would
//! end the same way, so it needs no plan and no cache.

use std::cmp::Reverse;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::{Cache, read_sealed, write_sealed};
use super::snapshot::{Seen, Snapshot, shortest_root};
use super::{Options, Outcome, Tally};
use crate::base::diagnostic::Report;
use crate::base::source::{Digest, FilePath};
use crate::workspace::project::Project;

const NEWEST: usize = 64;

#[derive(Serialize, Deserialize)]
struct Idle<'a> {
    request: Digest,
    reports: Vec<Report>,
    scripts: usize,
    banks: usize,
    archives: Vec<FilePath>,
    #[serde(borrow)]
    paths: Vec<(&'a str, Seen)>,
}

fn file(project: &Project) -> PathBuf {
    Cache::file(project).with_extension("idle")
}

fn request(project: &Project, options: &Options) -> Digest {
    let families: Vec<_> = project.families.iter().map(|family| family.settings.enabled).collect();
    Digest::of_value(&(project.digest, families, &project.warnings, options.only, options.deny_warnings))
}

/// The outcome of the last build with nothing to do, if it still holds.
pub(super) fn replay(project: &Project, options: &Options) -> Option<Outcome> {
    let bytes = read_sealed(&file(project))?;
    let idle: Idle<'_> =
        postcard::from_bytes(&bytes).ok().filter(|idle: &Idle<'_>| idle.request == request(project, options))?;
    let root = shortest_root(project);
    if !idle.paths.par_iter().with_min_len(64).all(|(path, seen)| seen.holds_for(&root.join(path))) {
        // It can never hold again, so later builds need not ask.
        forget(project);
        return None;
    }
    let [scripts, banks] = [idle.scripts, idle.banks].map(|total| Tally { built: 0, total });
    Some(Outcome { reports: idle.reports, scripts, banks, archives: idle.archives, ..Outcome::default() })
}

/// Does nothing while a file is too young for its metadata to be trusted.
pub(super) fn remember(project: &Project, options: &Options, outcome: &Outcome, snapshot: &Snapshot<'_>) {
    let Some(mut paths) = snapshot.seen() else { return };
    // What was edited last is often edited next, and then the check ends at once. The rest is quickest by folder.
    paths.sort_unstable_by_key(|(_, seen)| Reverse(seen.changed()));
    paths.get_mut(NEWEST..).unwrap_or_default().sort_unstable_by_key(|(path, _)| *path);
    let idle = Idle {
        request: request(project, options),
        reports: outcome.reports.clone(),
        scripts: outcome.scripts.total,
        banks: outcome.banks.total,
        archives: outcome.archives.clone(),
        paths,
    };
    // Without it the next build only takes the long way.
    drop(write_sealed(file(project), &idle));
}

pub(super) fn forget(project: &Project) {
    drop(std::fs::remove_file(file(project)));
}
