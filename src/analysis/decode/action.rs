//! A list of movements.

use super::{Fault, Problem, read_u16};
use crate::base::game::MovementId;
use crate::formats::bytecode::Offset;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub movement: MovementId,
    pub count: u16,
}

impl Step {
    pub const BYTES: usize = 4;

    fn read(bytes: &[u8], at: usize) -> Option<Step> {
        Some(Step { movement: MovementId(read_u16(bytes, at)?), count: read_u16(bytes, at + 2)? })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Action {
    pub offset: Offset,
    /// Just past its `EndMovement`.
    pub end: Offset,
}

impl Action {
    pub fn read(bytes: &[u8], offset: Offset) -> Result<Action, Fault> {
        Action::read_until(bytes, offset, |_| None)
    }

    /// Stops early at a step for which `known` has the answer, so that overlapping lists are read once.
    pub(super) fn read_until(
        bytes: &[u8],
        offset: Offset,
        mut known: impl FnMut(Offset) -> Option<Option<Offset>>,
    ) -> Result<Action, Fault> {
        let mut at = offset.index();
        let end = loop {
            if let Some(end) = known(Offset::new(at)) {
                break end;
            }
            let Some(step) = Step::read(bytes, at) else { break None };
            at += Step::BYTES;
            if step.movement == MovementId::END {
                break Some(Offset::new(at));
            }
        };
        end.map(|end| Action { offset, end }).ok_or(Fault { offset, problem: Problem::UnterminatedAction })
    }

    /// Its steps, the closing one included.
    pub fn steps(self, bytes: &[u8]) -> impl Iterator<Item = Step> {
        (self.offset.index()..self.end.index()).step_by(Step::BYTES).filter_map(|at| Step::read(bytes, at))
    }
}
