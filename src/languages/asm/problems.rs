//! The diagnostics of one script, less those that are allowed or that only repeat another.

use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Code, Diagnostic, MAX_ERRORS, Place};
use crate::base::source::Span;

/// More warnings are dropped, since they must not stop a script that builds.
const MAX_WARNINGS: usize = 500;

#[derive(Default)]
pub(super) struct Problems {
    kept: Vec<Diagnostic>,
    /// For each mistake in a definition: its index in `kept`, and the last call that met it.
    causes: FxHashMap<(Place, String), (usize, Option<Span>)>,
    /// For each error that other scripts may have too: its last index in `kept`, and the last place that had it.
    unknown_names: FxHashMap<String, (usize, Place)>,
    errors: usize,
    warnings: usize,
    /// A limit was passed, so nothing more is read or reported.
    pub is_stopped: bool,
}

impl Problems {
    pub fn add(&mut self, problem: Diagnostic) {
        if self.is_stopped {
            return;
        }
        let (place, is_error) = (problem.place, problem.is_error());
        let counts = if problem.reach.calls > 0 { self.add_cause(problem) } else { self.add_own(problem) };
        self.errors += usize::from(counts && is_error);
        if !self.is_stopped && self.errors >= MAX_ERRORS {
            let mut last = Diagnostic::new(Code::Limit, format!("Stopping this file after {MAX_ERRORS} problems"));
            last.place = place;
            self.keep(last);
        }
    }

    /// Each of these tells whether the problem counts towards the limit. One statement that meets a
    /// mistake again and again does, since it may be a loop without end.
    fn add_cause(&mut self, problem: Diagnostic) -> bool {
        let (key, call) = ((problem.place, problem.message.clone()), problem.reach.example);
        let Some((index, last_call)) = self.causes.get_mut(&key) else {
            let index = self.kept.len();
            if self.keep(problem) {
                self.causes.insert(key, (index, call));
            }
            return true;
        };
        let is_same_call = std::mem::replace(last_call, call) == call;
        self.kept[*index].reach.calls += usize::from(!is_same_call);
        is_same_call
    }

    fn add_own(&mut self, problem: Diagnostic) -> bool {
        // A call that is too short lacks all of its later arguments too.
        let says_the_same = |last: &Diagnostic| last.message == problem.message || last.code == Code::MissingArgument;
        let is_repeat =
            |last: &Diagnostic| (last.place, last.code) == (problem.place, problem.code) && says_the_same(last);
        if self.kept.last().is_some_and(is_repeat) {
            return true;
        }
        if !(problem.is_error() && problem.may_share_its_cause()) {
            self.keep(problem);
            return true;
        }
        // All uses of one name are one error, so that each of them is counted if a shared file has lost the name.
        let (message, place) = (problem.message.clone(), problem.place);
        match self.unknown_names.get_mut(&message) {
            Some((_, last)) if *last == place => true,
            Some((index, last)) if self.kept.len() >= MAX_ERRORS => {
                self.kept[*index].reach.unlisted += 1;
                *last = place;
                false
            }
            _ => {
                self.keep(problem);
                self.unknown_names.insert(message, (self.kept.len() - 1, place)).is_none()
            }
        }
    }

    fn keep(&mut self, problem: Diagnostic) -> bool {
        self.warnings += usize::from(!problem.is_error());
        let fits = problem.is_error() || self.warnings <= MAX_WARNINGS;
        self.is_stopped = problem.code == Code::Limit;
        self.kept.extend(fits.then_some(problem));
        fits
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.kept
    }
}
