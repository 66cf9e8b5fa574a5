//! What a test has said about the things that the world does not model.

use rustc_hash::FxHashMap;

use crate::analysis::simulate::Question;
use crate::base::source::Symbol;

#[derive(Clone, Default)]
pub(crate) struct Given {
    results: FxHashMap<Symbol, Vec<u16>>,
    /// How many values each result of each command has taken.
    taken: FxHashMap<(Symbol, u8), usize>,
    /// With None, the play waits to be told.
    pub is_bag_full: Option<bool>,
}

impl Given {
    /// Replaces what was given for the command before.
    pub fn set(&mut self, command: Symbol, values: Vec<u16>) {
        self.results.insert(command, values);
        self.taken.retain(|(other, _), _| *other != command);
    }

    /// The values for this result, in turn. A command with several results has one value for each, and then the next set.
    pub fn values(&self, question: Question) -> Vec<u16> {
        let all = self.results.get(&question.command).map_or(&[][..], Vec::as_slice);
        if !all.len().is_multiple_of(question.results.into()) {
            return all.to_vec();
        }
        all.iter().copied().skip(question.position.into()).step_by(question.results.into()).collect()
    }

    /// The last value stays.
    pub fn peek(&self, question: Question) -> Option<u16> {
        let (values, taken) = (self.values(question), self.taken.get(&(question.command, question.position)));
        values.get(taken.copied().unwrap_or(0)).or(values.last()).copied()
    }

    pub(super) fn take(&mut self, question: Question) -> Option<u16> {
        let value = self.peek(question)?;
        *self.taken.entry((question.command, question.position)).or_default() += 1;
        Some(value)
    }
}
