//! One moment of the two versions, as they run side by side.

use std::collections::BTreeSet;

use super::code::Address;
use super::knowledge::Knowledge;
use crate::base::game::{Slot, VarId};

#[derive(Clone)]
pub(super) struct State {
    pub slot: Slot,
    pub point: Point,
    pub knowledge: Knowledge,
}

/// States at one point are joined. Points sort roughly in the order in which a script reaches them.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Point {
    pub threads: [Thread; 2],
    pub menu: Option<OpenMenu>,
    /// The results of the last menu, where the versions number their entries differently. A join of two choices
    /// would forget which result goes with which.
    pub choice: Option<[u16; 2]>,
    /// The variables that the game goes on reading or writing after the command that was given them.
    pub kept: BTreeSet<VarId>,
    /// Another script runs too, and may read or write anything.
    pub is_accompanied: bool,
}

/// The calls that are under way, outermost first, and then the next instruction.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Thread(pub Vec<Address>);

impl Thread {
    pub fn at(&self) -> Address {
        *self.0.last().expect("a thread has an instruction")
    }

    pub fn go_to(&mut self, address: Address) {
        self.0.pop();
        self.0.push(address);
    }

    pub fn callers(&self) -> &[Address] {
        &self.0[..self.0.len() - 1]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OpenMenu {
    pub results: [VarId; 2],
    pub is_global: bool,
    pub is_cancellable: bool,
    /// A help text has a placeholder, which may be filled in only once the menu is shown.
    pub shows_buffers: bool,
}
