//! The instructions of the two versions and of the shared scripts that they call, decoded as they are reached.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cause, ScriptFile, Surroundings};
use crate::analysis::decode::{Flow, Instruction, Table};
use crate::base::game::ScriptId;
use crate::formats::bytecode::Offset;

/// Instructions run and values joined, in all. The largest retail script takes under a tenth of this.
const WORK_LIMIT: usize = 5_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Address {
    /// The two versions come first, and then each shared script.
    pub file: usize,
    pub offset: Offset,
}

impl Address {
    pub fn at(self, offset: Offset) -> Address {
        Address { offset, ..self }
    }

    pub fn is_in_shared_script(self) -> bool {
        self.file >= 2
    }
}

pub(super) struct Code<'a> {
    pub game: &'a Surroundings<'a>,
    files: Vec<ScriptFile>,
    instructions: FxHashMap<Address, Rc<Instruction<'a>>>,
    shared_starts: FxHashMap<ScriptId, Option<Address>>,
    returning: FxHashMap<Address, bool>,
    work_left: usize,
}

impl<'a> Code<'a> {
    pub fn new(game: &'a Surroundings<'a>, versions: [ScriptFile; 2]) -> Code<'a> {
        let (instructions, shared_starts, returning) = Default::default();
        Code { game, files: versions.into(), instructions, shared_starts, returning, work_left: WORK_LIMIT }
    }

    pub fn spend(&mut self, work: usize) -> Result<(), Cause> {
        self.work_left = self.work_left.checked_sub(work).ok_or(Cause::WorkLimit)?;
        Ok(())
    }

    pub fn file(&self, address: Address) -> &ScriptFile {
        &self.files[address.file]
    }

    pub fn instruction(&mut self, address: Address) -> Result<Rc<Instruction<'a>>, Cause> {
        self.spend(1)?;
        if let Some(known) = self.instructions.get(&address) {
            return Ok(known.clone());
        }
        let read = Instruction::read(self.game.commands, &self.file(address).bytes, address.offset);
        let instruction = Rc::new(read.map_err(|_| Cause::Undecodable)?);
        self.instructions.insert(address, instruction.clone());
        Ok(instruction)
    }

    pub fn shared_start(&mut self, id: ScriptId) -> Option<Address> {
        *self.shared_starts.entry(id).or_insert_with(|| {
            let (file, slot) = (self.game.shared_script)(id)?;
            let offset = Table::read(&file.bytes).ok()?.entry(slot)?;
            self.files.push(file);
            Some(Address { file: self.files.len() - 1, offset })
        })
    }

    /// Whether the routine has a `Return`. The games often call code that has none, as if the call were a jump.
    pub fn can_return(&mut self, routine: Address) -> Result<bool, Cause> {
        if let Some(known) = self.returning.get(&routine) {
            return Ok(*known);
        }
        let (mut pending, mut seen, mut returns) = (vec![routine.offset], FxHashSet::default(), false);
        while let Some(offset) = pending.pop().filter(|_| !returns) {
            let instruction = match seen.insert(offset).then(|| self.instruction(routine.at(offset))) {
                None | Some(Err(Cause::Undecodable)) => continue,
                Some(instruction) => instruction?,
            };
            let flow = instruction.flow();
            returns = flow == Flow::Return;
            pending.extend(flow.continues().then_some(instruction.end));
            pending.extend(flow.target().filter(|_| matches!(flow, Flow::Jump(_) | Flow::Branch(_))));
        }
        self.returning.insert(routine, returns);
        Ok(returns)
    }
}
