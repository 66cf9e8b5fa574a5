//! Variables and flags during a run.

use std::collections::BTreeMap;

use super::{Host, Question, Stop};
use crate::base::game::{FlagId, TrainerId, VarId, Variables};

#[derive(Clone, Copy, Debug)]
pub(super) enum Cell {
    Known(u16),
    /// The result with this number, which nobody has needed yet. Copies share the number.
    Open(usize),
}

#[derive(Debug, Default)]
pub(super) struct Memory {
    variables: BTreeMap<VarId, Cell>,
    results: Vec<(Question, Option<u16>)>,
    /// Each with the trainer by whom the script named it, if it did.
    pub flags: BTreeMap<FlagId, (bool, Option<TrainerId>)>,
}

/// All that a run has written, whether or not it differs from before.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Changes {
    /// None for a result that was never needed.
    pub variables: BTreeMap<VarId, Option<u16>>,
    pub flags: BTreeMap<FlagId, bool>,
    pub trainer_flags: BTreeMap<TrainerId, bool>,
}

pub(super) fn variable(ranges: &Variables, number: u32) -> Result<VarId, Stop> {
    ranges.get(number.into()).ok_or(Stop::NotAVariable(number))
}

impl Memory {
    pub fn cell(&self, id: VarId, host: &mut dyn Host) -> Cell {
        match self.variables.get(&id) {
            Some(&Cell::Open(result)) => self.results[result].1.map_or(Cell::Open(result), Cell::Known),
            Some(&known) => known,
            None => Cell::Known(host.variable(id)),
        }
    }

    pub fn read(&mut self, id: VarId, host: &mut dyn Host) -> Result<u16, Stop> {
        match self.cell(id, host) {
            Cell::Known(value) => Ok(value),
            Cell::Open(result) => {
                let (question, answer) = &mut self.results[result];
                Ok(*answer.insert(host.answer(*question).ok_or(Stop::Unanswered(*question))?))
            }
        }
    }

    /// None for a variable that has not been written, or whose result is still open.
    pub fn written(&self, id: VarId) -> Option<u16> {
        match *self.variables.get(&id)? {
            Cell::Known(value) => Some(value),
            Cell::Open(result) => self.results[result].1,
        }
    }

    pub fn write(&mut self, id: VarId, cell: Cell) {
        self.variables.insert(id, cell);
    }

    pub fn leave_open(&mut self, id: VarId, question: Question) {
        self.write(id, Cell::Open(self.results.len()));
        self.results.push((question, None));
    }

    pub fn changes(&self) -> Changes {
        let value = |cell: &Cell| match *cell {
            Cell::Known(value) => Some(value),
            Cell::Open(result) => self.results[result].1,
        };
        Changes {
            variables: self.variables.iter().map(|(id, cell)| (*id, value(cell))).collect(),
            flags: (self.flags.iter())
                .filter_map(|(flag, (is_set, trainer))| trainer.is_none().then_some((*flag, *is_set)))
                .collect(),
            trainer_flags: self.flags.values().filter_map(|(is_set, trainer)| Some(((*trainer)?, *is_set))).collect(),
        }
    }
}
