//! Each script of a game, decoded once when it is first needed.

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::input::Site;
use super::{FileId, World};
use crate::analysis::decode::{Fault, Flow, Instruction, Script};
use crate::base::effect::{Effect, Outcome, Value};
use crate::base::game::FlagId;
use crate::formats::bytecode::Offset;

pub(super) struct Decoded<'w> {
    pub world: &'w World<'w>,
    files: Vec<OnceLock<Option<DecodedFile<'w>>>>,
}

pub(super) struct DecodedFile<'w> {
    pub script: Script<'w>,
    /// Where the routines start that the file calls.
    pub routines: FxHashSet<Offset>,
    /// None if it tests a flag whose number is in a variable, which may be any.
    pub tested_flags: Option<FxHashSet<FlagId>>,
}

impl<'w> Decoded<'w> {
    pub fn new(world: &'w World<'w>) -> Decoded<'w> {
        Decoded { world, files: world.scripts.iter().map(|_| OnceLock::new()).collect() }
    }

    /// None for an init script, and for a damaged jump table.
    pub fn file(&self, id: FileId) -> Option<&DecodedFile<'w>> {
        let (file, commands) = (self.world.file(id), self.world.commands);
        let decode = || {
            let script = file.table.as_ref().and_then(|_| Script::read(commands, &file.program.bytes).ok())?;
            let flows = script.instructions.values().map(Instruction::flow);
            let calls = flows.filter(|flow| matches!(flow, Flow::Call(_) | Flow::CallIf(_)));
            let effects = script.instructions.values().flat_map(|instruction| &instruction.effects);
            let tested_flags = effects.filter_map(|effect| match *effect {
                Effect::TestFlag(flag) | Effect::Write { outcome: Outcome::Flag(flag), .. } => {
                    Some(match flag.value() {
                        Value::Literal(number) => Some(flag.id(number.word(), commands.engine())),
                        Value::Variable(_) => None,
                    })
                }
                _ => None,
            });
            let (routines, tested_flags) = (calls.filter_map(Flow::target).collect(), tested_flags.collect());
            Some(DecodedFile { script, routines, tested_flags })
        };
        self.files[id.0].get_or_init(decode).as_ref()
    }

    pub fn instruction(&self, site: Site) -> Result<Cow<'_, Instruction<'w>>, Fault> {
        match self.file(site.file).and_then(|file| file.script.instructions.get(&site.offset)) {
            Some(instruction) => Ok(Cow::Borrowed(instruction)),
            None => {
                let bytes = &self.world.file(site.file).program.bytes;
                Instruction::read(self.world.commands, bytes, site.offset).map(Cow::Owned)
            }
        }
    }
}
