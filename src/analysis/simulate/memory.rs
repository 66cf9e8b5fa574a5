//! Variables and flags during a run.

use std::collections::BTreeMap;

use super::{Host, Question, Stop};
use crate::base::game::{FlagId, TrainerId, VarId, Variables};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    Known(u16),
    /// A result that nobody has needed yet. The number tells apart those of one instruction, and copies share it.
    Open(Question, u16),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    pub variables: BTreeMap<VarId, Cell>,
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

impl Cell {
    pub fn known(self) -> Option<u16> {
        if let Cell::Known(value) = self { Some(value) } else { None }
    }
}

impl Memory {
    pub fn cell(&self, id: VarId, host: &mut dyn Host) -> Cell {
        self.variables.get(&id).copied().unwrap_or_else(|| Cell::Known(host.variable(id)))
    }

    pub fn read(&mut self, id: VarId, host: &mut dyn Host) -> Result<u16, Stop> {
        match self.cell(id, host) {
            Cell::Known(value) => Ok(value),
            open @ Cell::Open(question, _) => {
                let value = host.answer(question).ok_or(Stop::Unanswered(question))?;
                self.variables.values_mut().filter(|cell| **cell == open).for_each(|cell| *cell = Cell::Known(value));
                Ok(value)
            }
        }
    }

    /// None for a variable that has not been written, or whose result is still open.
    pub fn written(&self, id: VarId) -> Option<u16> {
        self.variables.get(&id)?.known()
    }

    pub fn write(&mut self, id: VarId, cell: Cell) {
        self.variables.insert(id, cell);
    }

    /// For a new result. It gets the lowest free number, so that equal plays leave equal memories.
    pub fn open_cell(&self, question: Question) -> Cell {
        let is_free =
            |cell: &Cell| !self.variables.iter().any(|(id, old)| old == cell && Some(*id) != question.variable);
        (0..=u16::MAX).map(|number| Cell::Open(question, number)).find(is_free).expect("there are fewer variables")
    }

    pub fn changes(&self) -> Changes {
        Changes {
            variables: self.variables.iter().map(|(id, cell)| (*id, cell.known())).collect(),
            flags: (self.flags.iter())
                .filter_map(|(flag, (is_set, trainer))| trainer.is_none().then_some((*flag, *is_set)))
                .collect(),
            trainer_flags: self.flags.values().filter_map(|(is_set, trainer)| Some(((*trainer)?, *is_set))).collect(),
        }
    }
}
