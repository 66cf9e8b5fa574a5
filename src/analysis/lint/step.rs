//! What a lint sees as a path is about to run one instruction.

use super::World;
use super::cases::Cases;
use super::decoded::DecodedFile;
use super::input::Site;
use super::state::State;
use super::trail::Path;
use crate::analysis::decode::{Instruction, Stored};
use crate::base::effect::Effect;

#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub world: &'a World<'a>,
    /// The file that `site` is in.
    pub file: Option<&'a DecodedFile<'a>>,
    pub path: Path<'a>,
    pub instruction: &'a Instruction<'a>,
    pub site: Site,
    /// In a shared script, the call in the slot's own file that led there. Else `site`. What goes
    /// wrong for one caller only is that caller's to mend.
    pub own_site: Site,
    /// What is known before the instruction.
    pub state: &'a State,
    pub cases: Cases,
}

impl Step<'_> {
    pub fn effects(&self) -> impl Iterator<Item = Effect<Stored>> {
        self.instruction.effects.iter().copied()
    }

    pub fn is_in_shared_call(&self) -> bool {
        self.site != self.own_site
    }
}
