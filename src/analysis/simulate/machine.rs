//! The interpreter.

use std::cmp::Ordering;

use super::memory::{Cell, Memory, variable};
use super::{BankRef, Changes, Choice, Entry, Event, Host, Menu, Message, Place, Question, ScriptFile};
use crate::analysis::decode::{Fault, Flow, Instruction, Stored, Table};
use crate::base::effect::{Bank, Effect, Flag, Outcome, Text, Value};
use crate::base::game::{
    BankId, CALL_DEPTH, Condition, FlagId, MENU_CANCELLED, MENU_ENTRIES, NO, NO_HOVER, ScriptId, Slot, TrainerId,
    VarId, list_result,
};
use crate::formats::bytecode::Offset;
use crate::languages::commands::{Commands, Role};

/// Why a run did not reach its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    StepLimit,
    Unanswered(Question),
    NoChoice,
    MissingScript(ScriptId),
    MissingSlot(Slot),
    Undecodable(Fault),
    NotAVariable(u32),
    NotACondition(u32),
    CallTooDeep,
    SharedTooDeep,
    /// A shared script ended without letting its caller go on.
    NeverReturned,
    MenuNotStarted,
    MenuEmpty,
    MenuFull,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Halt {
    pub place: Place,
    pub stop: Stop,
}

pub(crate) struct Machine<'a> {
    commands: &'a Commands,
    host: &'a mut dyn Host,
    memory: Memory,
    steps_left: u64,
    menu: Option<OpenMenu>,
}

struct OpenMenu {
    menu: Menu,
    bank: BankRef,
    result: VarId,
}

/// A shared script has a stack and a comparison of its own.
struct Thread {
    place: Place,
    returns: Vec<Offset>,
    comparison: Ordering,
    released_caller: bool,
    depth: usize,
}

impl<'a> Machine<'a> {
    pub fn new(commands: &'a Commands, host: &'a mut dyn Host, step_limit: u64) -> Machine<'a> {
        Machine { commands, host, memory: Memory::default(), steps_left: step_limit, menu: None }
    }

    /// Returns where the script ended.
    pub fn run(&mut self, file: &ScriptFile, slot: Slot) -> Result<Place, Halt> {
        self.run_thread(file, slot, 0).map(|thread| thread.place)
    }

    pub fn changes(&self) -> Changes {
        self.memory.changes()
    }

    fn run_thread(&mut self, file: &ScriptFile, slot: Slot, depth: usize) -> Result<Thread, Halt> {
        let at = |offset| Place { file: file.number, offset };
        let halt = |stop| Halt { place: at(Offset(0)), stop };
        let table = Table::read(&file.bytes).map_err(|fault| halt(Stop::Undecodable(fault)))?;
        let mut next = table.entry(slot).ok_or(halt(Stop::MissingSlot(slot)))?;
        let mut thread =
            Thread { place: at(next), returns: Vec::new(), comparison: Ordering::Less, released_caller: false, depth };
        loop {
            // Bytes that are no command are blamed on the one that led there.
            let instruction = Instruction::read(self.commands, &file.bytes, next)
                .map_err(|fault| Halt { place: thread.place, stop: Stop::Undecodable(fault) })?;
            let place = at(next);
            thread.place = place;
            let halt = |stop| Halt { place, stop };
            self.steps_left = self.steps_left.checked_sub(1).ok_or(halt(Stop::StepLimit))?;
            if is_listed(&instruction) {
                self.list(&instruction, place);
            }
            for &effect in &instruction.effects {
                match effect {
                    Effect::CallShared { script, waits } => {
                        self.call_shared(ScriptId(script.word()), waits, &thread)?
                    }
                    _ => self.execute(effect, &instruction, &mut thread).map_err(halt)?,
                }
                if let Some(id) = effect.written().and_then(|written| self.variable(written).ok()) {
                    self.host.wrote(place, id, self.memory.written(id));
                }
            }
            match self.follow(&instruction, &mut thread).map_err(halt)? {
                Some(offset) => next = offset,
                None => return Ok(thread),
            }
        }
    }

    fn call_shared(&mut self, id: ScriptId, waits: bool, caller: &Thread) -> Result<(), Halt> {
        let halt = |stop| Halt { place: caller.place, stop };
        if caller.depth >= self.commands.engine().shared_depth.into() {
            return Err(halt(Stop::SharedTooDeep));
        }
        let (file, slot) = self.host.shared_script(caller.place, id).ok_or(halt(Stop::MissingScript(id)))?;
        let callee = self.run_thread(&file, slot, caller.depth + 1).map_err(|inner| match inner.stop {
            Stop::MissingSlot(missing) if missing == slot && inner.place.offset == Offset(0) => halt(inner.stop),
            _ => inner,
        })?;
        if waits && !callee.released_caller {
            return Err(Halt { place: callee.place, stop: Stop::NeverReturned });
        }
        Ok(())
    }

    /// The next instruction. None at the end of the script.
    fn follow(&mut self, instruction: &Instruction, thread: &mut Thread) -> Result<Option<Offset>, Stop> {
        let flow = instruction.flow();
        let taken = match (flow, instruction.condition()) {
            (_, Some(code)) => {
                Condition::from_code(code.into()).ok_or(Stop::NotACondition(code))?.holds(thread.comparison)
            }
            (Flow::Branch(_), None) => self.decide(instruction, thread.place)?,
            _ => true,
        };
        Ok(match flow {
            Flow::End => None,
            Flow::Return => thread.returns.pop(),
            Flow::Jump(target) | Flow::Branch(target) if taken => Some(target),
            Flow::Call(target) | Flow::CallIf(target) if taken => {
                if thread.returns.len() == CALL_DEPTH {
                    return Err(Stop::CallTooDeep);
                }
                thread.returns.push(instruction.end);
                Some(target)
            }
            _ => Some(instruction.end),
        })
    }

    fn decide(&mut self, instruction: &Instruction, place: Place) -> Result<bool, Stop> {
        let question = Question { command: instruction.command.name, place, variable: None, is_boolean: true };
        Ok(self.host.answer(question).ok_or(Stop::Unanswered(question))? != 0)
    }

    fn variable(&self, operand: Stored) -> Result<VarId, Stop> {
        variable(self.commands.variables(), operand.value)
    }

    fn write(&mut self, variable: Stored, value: u16) -> Result<(), Stop> {
        self.variable(variable).map(|id| self.memory.write(id, Cell::Known(value)))
    }

    /// What a value stands for, without asking for a result that is still open.
    fn peek(&mut self, value: Value<Stored>) -> Result<Cell, Stop> {
        Ok(match value {
            Value::Literal(literal) => Cell::Known(literal.word()),
            Value::Variable(variable) => self.memory.cell(self.variable(variable)?, self.host),
        })
    }

    fn value(&mut self, value: Value<Stored>) -> Result<u16, Stop> {
        match value {
            Value::Literal(literal) => Ok(literal.word()),
            Value::Variable(variable) => self.memory.read(self.variable(variable)?, self.host),
        }
    }

    fn flag(&mut self, flag: Flag<Stored>) -> Result<(FlagId, Option<TrainerId>), Stop> {
        let number = self.value(flag.value())?;
        Ok((flag.id(number, self.commands.engine()), matches!(flag, Flag::OfTrainer(_)).then_some(TrainerId(number))))
    }

    fn is_set(&mut self, flag: Flag<Stored>) -> Result<bool, Stop> {
        let (id, trainer) = self.flag(flag)?;
        let written = self.memory.flags.get(&id).map(|(is_set, _)| *is_set);
        Ok(id != FlagId::NONE && written.unwrap_or_else(|| self.host.flag(id, trainer)))
    }

    /// Only the game can compute this variable's value, so it is asked for once the script reads it.
    fn leave_open(&mut self, id: VarId, instruction: &Instruction, place: Place, is_boolean: bool) {
        let command = instruction.command.name;
        self.memory.leave_open(id, Question { command, place, variable: Some(id), is_boolean });
    }

    fn execute(&mut self, effect: Effect<Stored>, instruction: &Instruction, thread: &mut Thread) -> Result<(), Stop> {
        let place = thread.place;
        match effect {
            Effect::ReturnShared => thread.released_caller = true,
            Effect::Compare { left, right } => thread.comparison = self.value(left)?.cmp(&self.value(right)?),
            Effect::TestFlag(flag) => thread.comparison = self.is_set(flag)?.cmp(&true),
            Effect::Assign { variable, value } => {
                let cell = self.peek(value)?;
                self.memory.write(self.variable(variable)?, cell);
            }
            Effect::Add { variable, amount, subtracts } => {
                let (old, amount) = (self.value(Value::Variable(variable))?, self.value(amount)?);
                self.write(variable, if subtracts { old.wrapping_sub(amount) } else { old.wrapping_add(amount) })?;
            }
            Effect::SetFlag { flag, to } => {
                let (id, trainer) = self.flag(flag)?;
                if id != FlagId::NONE {
                    self.memory.flags.insert(id, (to, trainer));
                }
            }
            Effect::Write { variable, outcome: Outcome::Zero } => self.write(variable, 0)?,
            Effect::Write { variable, outcome: Outcome::Flag(flag) } => {
                let is_set = self.is_set(flag)?;
                self.write(variable, is_set.into())?;
            }
            Effect::Write { variable, outcome: Outcome::Answer } => {
                let menu = Menu { entries: Vec::new(), cancellable: true };
                let answer = match self.host.choose(place, &menu).ok_or(Stop::NoChoice)? {
                    Choice::Entry(index) => index as u16,
                    Choice::Cancel => NO,
                };
                self.write(variable, answer)?;
            }
            Effect::Write { variable, outcome } => {
                self.leave_open(self.variable(variable)?, instruction, place, outcome == Outcome::Boolean);
            }
            Effect::MayWrite(operand) if let Ok(id) = self.variable(operand) => {
                self.leave_open(id, instruction, place, false);
            }
            Effect::Overwrite(id) => self.leave_open(id, instruction, place, false),
            Effect::Show(text) => self.show(text, place)?,
            Effect::ShowByGender(texts) => {
                let is_girl = self.decide(instruction, place)?;
                self.show(texts[usize::from(is_girl)], place)?;
            }
            Effect::OpenMenu { result, cancellable, is_global } => {
                let bank = if is_global { BankRef::GlobalMenu } else { BankRef::Local(place.file) };
                let menu = Menu { entries: Vec::new(), cancellable };
                self.menu = Some(OpenMenu { menu, bank, result: self.variable(result)? });
            }
            Effect::AddEntry { label, help, value, is_list } => {
                let label = self.message(label, place)?;
                let hover = help.map(|help| self.message(help, place)).transpose()?.filter(|help| help.id != NO_HOVER);
                let value = self.value(value)?;
                let entries = &mut self.menu.as_mut().ok_or(Stop::MenuNotStarted)?.menu.entries;
                if entries.len() == MENU_ENTRIES {
                    return Err(Stop::MenuFull);
                }
                entries.push(Entry { label, hover, value: if is_list { list_result(value) } else { Some(value) } });
            }
            Effect::ShowMenu { cancel_picks_last } => self.show_menu(cancel_picks_last, place)?,
            // The rest act on a world that is not simulated.
            _ => {}
        }
        Ok(())
    }

    fn list(&mut self, instruction: &Instruction, place: Place) {
        let mut values = instruction.values.clone();
        for (index, (operand, value)) in instruction.operands().enumerate() {
            let variable = Stored { offset: instruction.offset_of(index), value };
            if operand.kind.is_flexible()
                && instruction.has(Effect::Read(variable))
                && let Ok(Cell::Known(value)) = self.peek(Value::Variable(variable))
            {
                values[index] = value.into();
            }
        }
        self.host.event(place, Event::Command { instruction, values: &values });
    }

    fn show(&mut self, text: Text<Stored>, place: Place) -> Result<(), Stop> {
        self.message(text, place).map(|message| self.host.event(place, Event::Message(message)))
    }

    fn message(&mut self, text: Text<Stored>, place: Place) -> Result<Message, Stop> {
        let bank = match text.bank {
            Bank::Numbered(bank) => BankRef::Bank(BankId(self.value(bank)?)),
            Bank::Menu => self.menu.as_ref().ok_or(Stop::MenuNotStarted)?.bank,
            Bank::Local => BankRef::Local(place.file),
        };
        Ok(Message { bank, id: text.message(self.value(text.id)?) })
    }

    fn show_menu(&mut self, cancel_picks_last: bool, place: Place) -> Result<(), Stop> {
        let OpenMenu { menu, result, .. } = self.menu.take().ok_or(Stop::MenuNotStarted)?;
        let last = menu.entries.iter().rev().find_map(|entry| entry.value).ok_or(Stop::MenuEmpty)?;
        let value = match self.host.choose(place, &menu).ok_or(Stop::NoChoice)? {
            Choice::Entry(index) => menu.entries.get(index).and_then(|entry| entry.value).ok_or(Stop::NoChoice)?,
            Choice::Cancel if cancel_picks_last => last,
            Choice::Cancel => MENU_CANCELLED,
        };
        self.memory.write(result, Cell::Known(value));
        Ok(())
    }
}

/// Whether the host is told of the command itself. It is not where the simulator does all its work.
fn is_listed(instruction: &Instruction) -> bool {
    let is_simulated = |effect: &Effect<Stored>| {
        use Effect::*;
        match effect {
            Write { outcome, .. } => matches!(outcome, Outcome::Flag(_) | Outcome::Answer),
            Assign { .. } | Add { .. } | Compare { .. } | TestFlag(_) | TestCondition(_) | SetFlag { .. } => true,
            OpenMenu { .. } | AddEntry { .. } | ShowMenu { .. } | Show(_) | ShowByGender(_) => true,
            CallShared { .. } | ReturnShared => true,
            _ => false,
        }
    };
    !instruction.effects.iter().any(is_simulated)
        && !matches!(instruction.role(), Some(Role::End | Role::Jump | Role::Call | Role::Return))
}
