//! The interpreter.

use std::cmp::Ordering;

use super::memory::{Cell, Memory, variable};
use super::{Changes, Choice, Entry, Event, Host, Menu, Message, Place, Question, ScriptFile, Shelf};
use crate::analysis::decode::{Fault, Flow, Instruction, Table};
use crate::base::game::{
    BankId, CALL_DEPTH, Condition, FlagId, MENU_CANCELLED, MENU_ENTRIES, NO, NO_HOVER, ScriptId, Slot, TrainerId, VarId,
};
use crate::formats::bytecode::Offset;
use crate::languages::commands::{Commands, Kind, Role, TextBank};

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
    shelf: Shelf,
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
            match instruction.role() {
                Some(Role::CallShared | Role::StartShared) => self.call_shared(&instruction, &thread)?,
                _ => self.execute(&instruction, &mut thread).map_err(halt)?,
            }
            match self.follow(&instruction, &mut thread).map_err(halt)? {
                Some(offset) => next = offset,
                None => return Ok(thread),
            }
        }
    }

    fn call_shared(&mut self, instruction: &Instruction, caller: &Thread) -> Result<(), Halt> {
        let halt = |stop| Halt { place: caller.place, stop };
        if caller.depth >= self.commands.engine().shared_depth.into() {
            return Err(halt(Stop::SharedTooDeep));
        }
        let id = ScriptId(instruction.values[0] as u16);
        let (file, slot) = self.host.shared_script(caller.place, id).ok_or(halt(Stop::MissingScript(id)))?;
        let callee = self.run_thread(&file, slot, caller.depth + 1).map_err(|inner| match inner.stop {
            Stop::MissingSlot(missing) if missing == slot && inner.place.offset == Offset(0) => halt(inner.stop),
            _ => inner,
        })?;
        if instruction.command.is(Role::CallShared) && !callee.released_caller {
            return Err(Halt { place: callee.place, stop: Stop::NeverReturned });
        }
        Ok(())
    }

    /// The next instruction. None at the end of the script.
    fn follow(&mut self, instruction: &Instruction, thread: &mut Thread) -> Result<Option<Offset>, Stop> {
        let flow = instruction.flow();
        let taken = match (flow, instruction.value_of(Kind::Condition)) {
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

    fn variable(&self, number: u32) -> Result<VarId, Stop> {
        variable(self.commands.variables(), number)
    }

    fn read(&mut self, number: u32) -> Result<u16, Stop> {
        let id = self.variable(number)?;
        self.memory.read(id, self.host)
    }

    fn write(&mut self, number: u32, value: u16) -> Result<(), Stop> {
        self.variable(number).map(|id| self.memory.write(id, Cell::Known(value)))
    }

    /// What the operand at `index` stands for, without asking for a result that is still open.
    fn peek(&mut self, instruction: &Instruction, index: usize) -> Result<Cell, Stop> {
        let (kind, number) = (instruction.layout.operands[index].kind, instruction.values[index]);
        if kind == Kind::Read || kind.is_flexible() && number >= VarId::FIRST.0.into() {
            return Ok(self.memory.cell(self.variable(number)?, self.host));
        }
        Ok(Cell::Known(number as u16))
    }

    fn value(&mut self, instruction: &Instruction, index: usize) -> Result<u16, Stop> {
        match self.peek(instruction, index)? {
            Cell::Known(value) => Ok(value),
            Cell::Open(_) => self.read(instruction.values[index]),
        }
    }

    fn flag(&mut self, id: u16) -> bool {
        self.memory.flags.get(&FlagId(id)).copied().unwrap_or_else(|| self.host.flag(FlagId(id)))
    }

    fn execute(&mut self, instruction: &Instruction, thread: &mut Thread) -> Result<(), Stop> {
        use Role::*;
        let Some(role) = instruction.role() else { return self.pass_on(instruction, thread.place) };
        let operands = &instruction.values;
        match role {
            End | Jump | JumpIf | Call | CallIf | Return => {}
            ReturnShared => thread.released_caller = true,
            CompareValue | CompareVariables => {
                thread.comparison = self.value(instruction, 0)?.cmp(&self.value(instruction, 1)?);
            }
            SetValue | CopyVariable | SetOrCopy => {
                let cell = self.peek(instruction, 1)?;
                self.memory.write(self.variable(operands[0])?, cell);
            }
            Add | Subtract => {
                let (old, amount) = (self.read(operands[0])?, self.value(instruction, 1)?);
                self.write(operands[0], if role == Add { old.wrapping_add(amount) } else { old.wrapping_sub(amount) })?;
            }
            SetFlag | ClearFlag | SetFlagInVariable | ClearFlagInVariable => {
                let flag = FlagId(self.value(instruction, 0)?);
                // Flag 0 stands for "no flag": the engine neither sets it nor finds it set.
                if flag.0 != 0 {
                    self.memory.flags.insert(flag, matches!(role, SetFlag | SetFlagInVariable));
                }
            }
            CheckFlag => thread.comparison = self.flag(operands[0] as u16).cmp(&true),
            CheckFlagInVariable => {
                let flag = self.value(instruction, 0)?;
                let is_set = self.flag(flag);
                self.write(operands[1], is_set.into())?;
            }
            SetTrainerFlag | ClearTrainerFlag => {
                let trainer = TrainerId(self.value(instruction, 0)?);
                self.memory.trainer_flags.insert(trainer, role == SetTrainerFlag);
            }
            CheckTrainerFlag => {
                let trainer = TrainerId(self.value(instruction, 0)?);
                let written = self.memory.trainer_flags.get(&trainer).copied();
                thread.comparison = written.unwrap_or_else(|| self.host.trainer_flag(trainer)).cmp(&true);
            }
            Wait => {
                self.write(operands[1], 0)?;
                self.host.event(thread.place, Event::Command { instruction, values: operands });
            }
            GenderMessage => {
                let index = usize::from(self.decide(instruction, thread.place)?);
                self.show(instruction, index, thread.place)?;
            }
            YesNo | TouchYesNo => {
                let menu = Menu { entries: Vec::new(), cancellable: true };
                let answer = match self.host.choose(thread.place, &menu).ok_or(Stop::NoChoice)? {
                    Choice::Entry(index) => index as u16,
                    Choice::Cancel => NO,
                };
                self.write(operands[0], answer)?;
            }
            _ if role.adds_menu_entry() => self.add_entry(instruction, thread.place)?,
            _ if role.shows_menu() => self.show_menu(role, thread.place)?,
            _ => match role.starts_global_menu() {
                Some(is_global) => {
                    let shelf = if is_global { Shelf::GlobalMenu } else { Shelf::Local(thread.place.file) };
                    let menu = Menu { entries: Vec::new(), cancellable: operands[3] != 0 };
                    self.menu = Some(OpenMenu { menu, shelf, result: self.variable(operands[4])? });
                }
                None => self.pass_on(instruction, thread.place)?,
            },
        }
        Ok(())
    }

    /// A command that acts on the world: shows its text or lists it, and leaves its results open.
    fn pass_on(&mut self, instruction: &Instruction, place: Place) -> Result<(), Stop> {
        let kinds = || instruction.layout.operands.iter().map(|operand| operand.kind).enumerate();
        if let Some((index, _)) = kinds().find(|(_, kind)| matches!(kind, Kind::Text(_))) {
            self.show(instruction, index, place)?;
        } else {
            let mut values = instruction.values.clone();
            for (index, _) in kinds().filter(|(_, kind)| kind.is_flexible()) {
                if let Ok(Cell::Known(value)) = self.peek(instruction, index) {
                    values[index] = value.into();
                }
            }
            self.host.event(place, Event::Command { instruction, values: &values });
        }
        // An unknown command may write any variable that it is given.
        let variables = self.commands.variables();
        let may_write =
            |index: usize| !instruction.command.is_known && variables.get(instruction.values[index].into()).is_some();
        for (index, kind) in
            kinds().filter(|&(index, kind)| kind.is_written() || kind == Kind::Plain && may_write(index))
        {
            let id = self.variable(instruction.values[index])?;
            let command = instruction.command.name;
            self.memory
                .leave_open(id, Question { command, place, variable: Some(id), is_boolean: kind == Kind::Boolean });
        }
        Ok(())
    }

    fn show(&mut self, instruction: &Instruction, index: usize, place: Place) -> Result<(), Stop> {
        if let Some(message) = self.message(instruction, index, place)? {
            self.host.event(place, Event::Message(message));
        }
        Ok(())
    }

    /// None unless the operand at `index` is text.
    fn message(&mut self, instruction: &Instruction, index: usize, place: Place) -> Result<Option<Message>, Stop> {
        let operands = &instruction.layout.operands;
        let Kind::Text(text) = operands[index].kind else { return Ok(None) };
        let shelf = match (text.bank, operands.iter().position(|operand| operand.kind == Kind::Bank)) {
            (TextBank::Operand, Some(bank)) => Shelf::Bank(BankId(self.value(instruction, bank)?)),
            (TextBank::Menu, _) => self.menu.as_ref().ok_or(Stop::MenuNotStarted)?.shelf,
            _ => Shelf::Local(place.file),
        };
        let id = self.value(instruction, index)?;
        Ok(Some(Message { shelf, id: text.id_of(id) }))
    }

    fn add_entry(&mut self, instruction: &Instruction, place: Place) -> Result<(), Stop> {
        let Some(label) = self.message(instruction, 0, place)? else { return Ok(()) };
        let hover = self.message(instruction, 1, place)?.filter(|hover| hover.id != NO_HOVER);
        let value = self.value(instruction, instruction.values.len() - 1)?;
        let value = if instruction.command.is(Role::ListEntry) { value & 0xFF } else { value };
        let entries = &mut self.menu.as_mut().ok_or(Stop::MenuNotStarted)?.menu.entries;
        if entries.len() == MENU_ENTRIES {
            return Err(Stop::MenuFull);
        }
        entries.push(Entry { label, hover, value });
        Ok(())
    }

    fn show_menu(&mut self, role: Role, place: Place) -> Result<(), Stop> {
        let OpenMenu { menu, result, .. } = self.menu.take().ok_or(Stop::MenuNotStarted)?;
        let last = menu.entries.last().ok_or(Stop::MenuEmpty)?;
        let value = match self.host.choose(place, &menu).ok_or(Stop::NoChoice)? {
            Choice::Entry(index) => menu.entries.get(index).ok_or(Stop::NoChoice)?.value,
            Choice::Cancel if role == Role::TouchShow => last.value,
            Choice::Cancel => MENU_CANCELLED,
        };
        self.memory.write(result, Cell::Known(value));
        Ok(())
    }
}
