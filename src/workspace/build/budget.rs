//! Limits on all scripts together. A macro that they share can take each of them to its own limit.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::job::Job;
use super::members::Script;
use crate::base::diagnostic::{Code, Diagnostic, MAX_ERRORS, Report};

const MOST_BYTES: usize = 64 << 20;

/// A source map takes many times the memory of the bytes that it maps.
const MOST_FIELDS: usize = 2_000_000;

#[derive(Default)]
pub(super) struct Budget {
    bytes: AtomicUsize,
    fields: AtomicUsize,
    has_runaway: AtomicBool,
}

impl Budget {
    pub fn charge(&self, Script { job, program, .. }: &Script<'_>) {
        // A script with errors has no output, but its program is kept.
        let (bytes, fields) =
            program.as_ref().map_or((job.record.length, 0), |kept| (kept.bytes.len(), kept.fields.len()));
        self.bytes.fetch_add(bytes, Ordering::Relaxed);
        self.fields.fetch_add(fields, Ordering::Relaxed);
        self.has_runaway.fetch_or(passed_limit(&job.reports).is_some(), Ordering::Relaxed);
    }

    pub fn is_spent(&self) -> bool {
        self.has_runaway.load(Ordering::Relaxed) || self.has_too_many_bytes() || self.has_too_many_fields()
    }

    /// Makes the script that spent the budget say so.
    pub fn blame(&self, Script { job, entry, program, .. }: &mut Script<'_>, leaves_others: bool) {
        let source = entry.source;
        let at = passed_limit(&job.reports).unwrap_or_else(|| {
            let limit = if self.has_too_many_bytes() {
                format!("{} MiB", MOST_BYTES >> 20)
            } else {
                format!("{MOST_FIELDS} numbers to follow")
            };
            let error = Diagnostic::new(
                Code::Limit,
                format!("With this one, the scripts grow past the limit of {limit} in all"),
            )
            .help("look for a large '.space' or '.rept' in a shared macro");
            *job = Job { reports: vec![Report::unplaced(&error.in_file(source))], ..Job::abandoned(job.output) };
            *program = None;
            0
        });
        job.reports[at].notes.extend(leaves_others.then(|| format!("the scripts after '{source}' were not built")));
    }

    fn has_too_many_bytes(&self) -> bool {
        self.bytes.load(Ordering::Relaxed) > MOST_BYTES
    }

    fn has_too_many_fields(&self) -> bool {
        self.fields.load(Ordering::Relaxed) > MOST_FIELDS
    }
}

/// Too many errors end a script with the same code, but are quickly found and say nothing of the others.
fn passed_limit(reports: &[Report]) -> Option<usize> {
    let at = reports.iter().position(|report| report.is_error() && report.code == Code::Limit)?;
    (reports.iter().filter(|report| report.is_error()).count() < MAX_ERRORS).then_some(at)
}
