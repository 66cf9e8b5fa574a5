//! Limits on all scripts together. A macro that they share can take each of them to its own limit.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::job::Job;
use crate::diagnostic::{Diagnostic, MAX_ERRORS, Report};
use crate::source::FilePath;

const MOST_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(super) struct Budget {
    bytes: AtomicUsize,
    has_runaway: AtomicBool,
}

impl Budget {
    pub fn charge(&self, job: &Job) {
        self.bytes.fetch_add(job.record.length, Ordering::Relaxed);
        self.has_runaway.fetch_or(passed_limit(&job.reports).is_some(), Ordering::Relaxed);
    }

    pub fn is_spent(&self) -> bool {
        self.has_runaway.load(Ordering::Relaxed) || self.bytes.load(Ordering::Relaxed) > MOST_BYTES
    }
}

/// Makes the job that spent the budget say so.
pub(super) fn blame(job: &mut Job, source: FilePath, leaves_others: bool) {
    let at = passed_limit(&job.reports).unwrap_or_else(|| {
        let message = format!("With this one, the scripts grow past the limit of {} MiB in all", MOST_BYTES >> 20);
        let error = Diagnostic::error("limit", message).help("look for a large '.space' or '.rept' in a shared macro");
        *job = Job { reports: vec![Report::unplaced(&error.in_file(source))], ..Job::abandoned(job.output) };
        0
    });
    job.reports[at].notes.extend(leaves_others.then(|| format!("the scripts after '{source}' were not built")));
}

/// Too many errors end a script with the same code, but are quickly found and say nothing of the others.
fn passed_limit(reports: &[Report]) -> Option<usize> {
    let at = reports.iter().position(|report| report.is_error() && report.code == "limit")?;
    (reports.iter().filter(|report| report.is_error()).count() < MAX_ERRORS).then_some(at)
}
