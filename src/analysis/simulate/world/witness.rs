//! What a play tells whoever follows it.

use super::{State, Transaction};
use crate::analysis::decode::Instruction;
use crate::analysis::simulate::{Access, Message, Place, Question, Subject};
use crate::base::game::MapId;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Happening {
    Arrived(MapId),
    /// None where the message depends on something that only the game knows.
    Said(Place, Option<Message>),
    Answered(Question, u16),
    /// It has changed the player's belongings. The place is in the script that was started, not in a shared one.
    Dealt(Place, Transaction),
    /// The player's move starts no script.
    Nothing,
}

pub(crate) trait Witness {
    fn touch(&mut self, _: Access, _: Subject) {}

    /// `next` is where the script goes on, unless it has ended.
    fn executed(&mut self, _: Place, _: &Instruction, _next: Option<Place>, _: &State) {}

    fn happened(&mut self, _: Happening) {}
}

/// For a play that nobody follows.
impl Witness for () {}
