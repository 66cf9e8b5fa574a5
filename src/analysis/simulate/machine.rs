//! Plays one script from its start to its end.

use super::interpreter::Interpreter;
use super::memory::Memory;
use super::world::{Belongings, Items, Rules, Transaction};
use super::{Changes, Halt, Host, Place, Run, ScriptFile, Stop};
use crate::analysis::decode::{Instruction, Table};
use crate::base::game::Slot;
use crate::formats::bytecode::Offset;
use crate::languages::commands::Commands;

pub(crate) struct Machine<'a> {
    commands: &'a Commands,
    host: &'a mut dyn Host,
    memory: Memory,
    step_limit: u64,
    steps: u64,
    world: Option<(&'a Rules, &'a dyn Items, &'a mut Belongings)>,
}

impl<'a> Machine<'a> {
    pub fn new(commands: &'a Commands, host: &'a mut dyn Host, step_limit: u64) -> Machine<'a> {
        Machine { commands, host, memory: Memory::default(), step_limit, steps: 0, world: None }
    }

    /// From now on the commands on the Bag, the money, the badges and the party are carried out, and not asked about.
    pub fn model(&mut self, rules: &'a Rules, items: &'a dyn Items, belongings: &'a mut Belongings) {
        self.world = Some((rules, items, belongings));
    }

    /// Returns where the script ended.
    pub fn run(&mut self, file: &ScriptFile, slot: Slot) -> Result<Place, Halt> {
        let (mut run, mut files) = (Run::new(start(file, slot)?), vec![file.clone()]);
        while let Some(place) = run.next() {
            let file = files.iter().rfind(|file| file.number == place.file).expect("it was added by its call");
            let instruction = Instruction::read(self.commands, &file.bytes, place.offset)
                .map_err(|fault| Halt { place: run.place(), stop: Stop::Undecodable(fault) })?;
            let halt = |stop| Halt { place, stop };
            if self.steps == self.step_limit {
                return Err(halt(Stop::StepLimit(self.step_limit)));
            }
            self.steps += 1;
            let mut interpreter =
                Interpreter { commands: self.commands, host: self.host, memory: &mut self.memory, narrates: true };
            let mut result = None;
            if let Some((rules, items, belongings)) = &mut self.world
                && let Some(transaction) = Transaction::of(&instruction, rules, &mut interpreter).map_err(halt)?
            {
                result = belongings.perform(transaction, rules, *items, false);
            }
            let shared = interpreter.step(&mut run, &instruction)?;
            if let Some(result) = result {
                interpreter.settle(&instruction, place, &[result]);
            }
            if let Some(call) = shared {
                let found = self.host.shared_script(place, call.script);
                let (file, slot) = found.ok_or(halt(Stop::MissingScript(call.script)))?;
                let blame_caller = |inner: Halt| match inner.stop {
                    Stop::MissingSlot(_) => halt(inner.stop),
                    _ => inner,
                };
                run.call(call, start(&file, slot).map_err(blame_caller)?);
                files.retain(|known| known.number != file.number);
                files.push(file);
            }
        }
        Ok(run.place())
    }

    pub fn changes(&self) -> Changes {
        self.memory.changes()
    }
}

fn start(file: &ScriptFile, slot: Slot) -> Result<Place, Halt> {
    let at = |offset| Place { file: file.number, offset };
    let halt = |stop| Halt { place: at(Offset(0)), stop };
    let table = Table::read(&file.bytes).map_err(|fault| halt(Stop::Undecodable(fault)))?;
    table.entry(slot).map(at).ok_or(halt(Stop::MissingSlot(slot)))
}
