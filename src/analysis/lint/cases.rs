//! Dispatches on a value that comes from elsewhere, such as a saved variable.

use super::state::Subject;
use super::values::Values;
use crate::analysis::decode::{Flow, Instruction};
use crate::base::effect::{Effect, Resource};

/// How far a path has got in a run of tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cases {
    Outside,
    /// It is back from a conditional call, so the other cases are bound to fail.
    Matched,
    MissedOne(Subject),
    /// It has matched none of several cases and shown no message since. The author has most likely
    /// listed every value that there is, so what such a path leaves open is no finding.
    MissedAll(Subject),
}

impl Cases {
    pub fn are_all_missed(self) -> bool {
        matches!(self, Cases::MissedAll(_))
    }

    /// `values` are those that go this way.
    pub fn after_test(self, subject: Subject, is_match: bool, values: &Values) -> Cases {
        match self {
            Cases::MissedAll(earlier) if earlier != subject => self,
            _ if is_match || !values.known().is_empty() => Cases::Outside,
            Cases::Matched if !values.is_open() => self,
            Cases::MissedOne(earlier) | Cases::MissedAll(earlier) if earlier == subject => Cases::MissedAll(subject),
            _ => Cases::MissedOne(subject),
        }
    }

    pub fn after(self, instruction: &Instruction) -> Cases {
        let ends_run = match self {
            Cases::MissedAll(_) => instruction.has(Effect::EnsureOpen(Resource::Dialog)),
            Cases::Matched => {
                let compares = instruction.effects.iter().any(|effect| matches!(effect, Effect::Compare { .. }));
                !compares && !matches!(instruction.flow(), Flow::CallIf(_))
            }
            Cases::Outside | Cases::MissedOne(_) => instruction.has(Effect::Yield),
        };
        if ends_run { Cases::Outside } else { self }
    }

    pub fn after_return_to(self, call: &Instruction) -> Cases {
        if matches!(call.flow(), Flow::CallIf(_)) && !self.are_all_missed() { Cases::Matched } else { self }
    }
}
