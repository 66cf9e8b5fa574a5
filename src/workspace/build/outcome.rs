//! What a build did.

use std::time::{Duration, Instant};

use super::job::Job;
use super::{Observed, Reason};
use crate::base::diagnostic::Report;
use crate::base::source::{FilePath, Input};

#[derive(Default)]
pub(crate) struct Outcome {
    pub reports: Vec<Report>,
    pub failed: bool,
    pub scripts: Tally,
    pub banks: Tally,
    /// Each output that was made again, changed or not.
    pub reasons: Vec<(FilePath, Reason)>,
    /// Banks that literals were written back to count too.
    pub written: Vec<FilePath>,
    pub removed: Vec<FilePath>,
    /// Those of the plan, packed or not.
    pub archives: Vec<FilePath>,
    /// What was read or looked for, and whether it exists. Derived files are replaced by their origins.
    pub inputs: Vec<(Input, bool)>,
    /// The answers that the inputs got. Only for a build that is not the last.
    pub observed: Observed,
    pub timings: Vec<(&'static str, Duration)>,
}

impl Outcome {
    pub(super) fn had_nothing_to_do(&self) -> bool {
        !self.failed && self.reasons.is_empty() && self.written.is_empty() && self.removed.is_empty()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub built: usize,
    pub total: usize,
}

impl Tally {
    pub(super) fn of<'j>(jobs: impl Iterator<Item = &'j Job> + Clone) -> Tally {
        Tally { built: jobs.clone().filter(|job| job.bytes.is_some()).count(), total: jobs.count() }
    }
}

pub(super) struct Clock {
    last: Instant,
    pub laps: Vec<(&'static str, Duration)>,
}

impl Clock {
    pub fn start() -> Clock {
        Clock { last: Instant::now(), laps: Vec::new() }
    }

    pub fn lap(&mut self, step: &'static str) {
        let now = Instant::now();
        self.laps.push((step, now - std::mem::replace(&mut self.last, now)));
    }
}
