//! Carries out one instruction of a script that may be set aside, and taken up again later.

use std::cmp::Ordering;

use super::memory::{Cell, Memory, variable};
use super::{Access, BankRef, Choice, Entry, Event, Halt, Host, Menu, Message, Place, Question, Stop, Subject};
use crate::analysis::decode::{Flow, Instruction, Stored};
use crate::base::effect::{Bank, Effect, Flag, Outcome, Text, Value};
use crate::base::game::{
    BankId, CALL_DEPTH, Condition, FlagId, MENU_CANCELLED, MENU_ENTRIES, NO, NO_HOVER, ScriptId, TrainerId, VarId,
    list_result,
};
use crate::formats::bytecode::Offset;
use crate::languages::commands::{Commands, Role};

/// How far a script has come.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Run {
    thread: Thread,
    /// The scripts that wait for a shared one, from the outermost in.
    callers: Vec<Thread>,
    menu: Option<OpenMenu>,
    /// How many effects of the next instruction were carried out before an answer was missing.
    effects_done: Option<usize>,
}

#[derive(Clone, Debug, Hash)]
struct OpenMenu {
    menu: Menu,
    bank: BankRef,
    result: VarId,
}

/// A shared script has a stack and a comparison of its own.
#[derive(Clone, Debug, Hash)]
struct Thread {
    /// The instruction that was begun last.
    place: Place,
    /// None once it has ended.
    next: Option<Offset>,
    returns: Vec<Offset>,
    comparison: Ordering,
    holds_caller: bool,
}

/// A shared script that an instruction asks for. Whoever can find it passes it to [`Run::call`].
#[derive(Clone, Copy)]
pub(super) struct SharedCall {
    pub script: ScriptId,
    waits: bool,
}

impl Thread {
    fn new(place: Place, holds_caller: bool) -> Thread {
        Thread { place, next: Some(place.offset), returns: Vec::new(), comparison: Ordering::Less, holds_caller }
    }
}

impl Run {
    pub fn new(start: Place) -> Run {
        Run { thread: Thread::new(start, false), callers: Vec::new(), menu: None, effects_done: None }
    }

    /// None once the script has ended.
    pub fn next(&self) -> Option<Place> {
        self.thread.next.map(|offset| Place { offset, ..self.thread.place })
    }

    /// The instruction that was begun last. Bytes that are no command are blamed on it, since it led there.
    pub fn place(&self) -> Place {
        self.thread.place
    }

    /// While a shared script runs: its call in the script that was started.
    pub fn first_call(&self) -> Option<Place> {
        self.callers.first().map(|caller| caller.place)
    }

    /// Goes past an instruction that tests a flag, as if it had found that flag to be `is_set`.
    pub fn pass(&mut self, test: &Instruction, is_set: bool) {
        self.thread.place.offset = test.offset;
        (self.thread.next, self.thread.comparison) = (Some(test.end), is_set.cmp(&true));
    }

    pub(super) fn call(&mut self, call: SharedCall, start: Place) {
        self.callers.push(std::mem::replace(&mut self.thread, Thread::new(start, call.waits)));
    }
}

pub(super) struct Interpreter<'a> {
    pub commands: &'a Commands,
    pub host: &'a mut dyn Host,
    pub memory: &'a mut Memory,
    /// The host gets an [`Event`] for each message and listed command, and is asked for what a message depends on.
    pub narrates: bool,
}

impl Interpreter<'_> {
    /// `instruction` is the run's next. After a stop for want of an answer, the same call goes on from there.
    pub fn step(&mut self, run: &mut Run, instruction: &Instruction) -> Result<Option<SharedCall>, Halt> {
        run.thread.place.offset = instruction.offset;
        let (place, mut shared) = (run.thread.place, None);
        let halt = |stop| Halt { place, stop };
        if self.narrates && run.effects_done.is_none() && is_listed(instruction) {
            self.list(instruction, place);
        }
        for (index, &effect) in instruction.effects.iter().enumerate().skip(run.effects_done.unwrap_or(0)) {
            run.effects_done = Some(index);
            match effect {
                Effect::CallShared { .. } if run.callers.len() >= self.commands.engine().shared_depth.into() => {
                    return Err(halt(Stop::SharedTooDeep));
                }
                Effect::CallShared { script, waits } => {
                    shared = Some(SharedCall { script: ScriptId(script.word()), waits })
                }
                _ => self.execute(effect, instruction, run).map_err(halt)?,
            }
            if let Some(id) = effect.written().and_then(|written| self.variable(written).ok()) {
                self.host.wrote(place, id, self.memory.written(id));
            }
        }
        run.effects_done = Some(instruction.effects.len());
        run.thread.next = self.follow(instruction, &mut run.thread).map_err(halt)?;
        run.effects_done = None;
        if run.thread.next.is_none() {
            if run.thread.holds_caller {
                return Err(halt(Stop::NeverReturned));
            }
            if let Some(caller) = run.callers.pop() {
                run.thread = caller;
            }
        }
        Ok(shared)
    }

    /// The values of the operands that the instruction does not write, in binary order.
    pub fn inputs(&mut self, instruction: &Instruction) -> Result<Vec<u32>, Stop> {
        let inputs = instruction.operands().enumerate().filter(|(_, (operand, _))| !operand.kind.is_written());
        let value = |(index, (_, value))| {
            let operand = Stored { offset: instruction.offset_of(index), value };
            if instruction.has(Effect::Read(operand)) {
                self.value(Value::Variable(operand)).map(u32::from)
            } else {
                Ok(value)
            }
        };
        inputs.map(value).collect()
    }

    /// Gives the results that the instruction has just left open.
    pub fn settle(&mut self, instruction: &Instruction, place: Place, results: &[u16]) {
        let written = instruction.operands().filter(|(operand, _)| operand.kind.is_written());
        for ((_, variable), &result) in written.zip(results) {
            self.memory.write(VarId(variable as u16), Cell::Known(result));
            self.host.wrote(place, VarId(variable as u16), Some(result));
        }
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
        let question = Question::new(instruction, place, None, true);
        Ok(self.host.answer(question).ok_or(Stop::Unanswered(question))? != 0)
    }

    fn variable(&self, operand: Stored) -> Result<VarId, Stop> {
        variable(self.commands.variables(), operand.value)
    }

    fn write(&mut self, variable: Stored, value: u16) -> Result<(), Stop> {
        self.variable(variable).map(|id| self.store(id, Cell::Known(value)))
    }

    fn store(&mut self, id: VarId, cell: Cell) {
        self.host.touch(Access::Write, Subject::Variable(id));
        self.memory.write(id, cell);
    }

    /// What a value stands for, without asking for a result that is still open.
    fn peek(&mut self, value: Value<Stored>) -> Result<Cell, Stop> {
        Ok(match value {
            Value::Literal(literal) => Cell::Known(literal.word()),
            Value::Variable(variable) => self.memory.cell(self.variable(variable)?, self.host),
        })
    }

    pub fn value(&mut self, value: Value<Stored>) -> Result<u16, Stop> {
        match value {
            Value::Literal(literal) => Ok(literal.word()),
            Value::Variable(variable) => self.read(self.variable(variable)?),
        }
    }

    pub fn read(&mut self, id: VarId) -> Result<u16, Stop> {
        self.host.touch(Access::Read, Subject::Variable(id));
        self.memory.read(id, self.host)
    }

    fn flag(&mut self, flag: Flag<Stored>) -> Result<(FlagId, Option<TrainerId>), Stop> {
        let number = self.value(flag.value())?;
        Ok((flag.id(number, self.commands.engine()), matches!(flag, Flag::OfTrainer(_)).then_some(TrainerId(number))))
    }

    fn is_set(&mut self, flag: Flag<Stored>) -> Result<bool, Stop> {
        let (id, trainer) = self.flag(flag)?;
        self.host.touch(Access::Read, Subject::Flag(id));
        let written = self.memory.flags.get(&id).map(|(is_set, _)| *is_set);
        Ok(id != FlagId::NONE && written.unwrap_or_else(|| self.host.flag(id, trainer)))
    }

    /// Only the game can compute this variable's value, so it is asked for once the script reads it.
    fn leave_open(&mut self, id: VarId, instruction: &Instruction, place: Place, is_boolean: bool) {
        let question = Question::new(instruction, place, Some(id), is_boolean);
        let answer = self.host.answers_at_once().then(|| self.host.answer(question)).flatten();
        self.store(id, answer.map_or_else(|| self.memory.open_cell(question), Cell::Known));
    }

    fn execute(&mut self, effect: Effect<Stored>, instruction: &Instruction, run: &mut Run) -> Result<(), Stop> {
        let Run { thread, menu: open_menu, .. } = run;
        let place = thread.place;
        match effect {
            Effect::ReturnShared => thread.holds_caller = false,
            Effect::Compare { left, right } => thread.comparison = self.value(left)?.cmp(&self.value(right)?),
            Effect::TestFlag(flag) => thread.comparison = self.is_set(flag)?.cmp(&true),
            Effect::Assign { variable, value } => {
                let cell = self.peek(value)?;
                if let Some(source) = value.variable() {
                    self.host.touch(Access::Read, Subject::Variable(source.variable()));
                }
                self.store(self.variable(variable)?, cell);
            }
            Effect::Add { variable, amount, subtracts } => {
                let id = self.variable(variable)?;
                let (old, amount) = (self.memory.read(id, self.host)?, self.value(amount)?);
                self.host.touch(Access::Adjust, Subject::Variable(id));
                let new = if subtracts { old.wrapping_sub(amount) } else { old.wrapping_add(amount) };
                self.memory.write(id, Cell::Known(new));
            }
            Effect::SetFlag { flag, to } => {
                let (id, trainer) = self.flag(flag)?;
                if id != FlagId::NONE {
                    self.host.touch(Access::Write, Subject::Flag(id));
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
            Effect::Show(text) if self.narrates => self.show(text, place)?,
            Effect::ShowByGender(texts) if self.narrates => {
                let is_girl = self.decide(instruction, place)?;
                self.show(texts[usize::from(is_girl)], place)?;
            }
            Effect::OpenMenu { result, cancellable, is_global } => {
                let bank = if is_global { BankRef::GlobalMenu } else { BankRef::Local(place.file) };
                let menu = Menu { entries: Vec::new(), cancellable };
                *open_menu = Some(OpenMenu { menu, bank, result: self.variable(result)? });
            }
            Effect::AddEntry { label, help, value, is_list } => {
                let OpenMenu { menu: Menu { entries, .. }, bank, .. } =
                    open_menu.as_mut().ok_or(Stop::MenuNotStarted)?;
                let label = self.message(label, place, Some(*bank))?;
                let hover = help.map(|help| self.message(help, place, Some(*bank))).transpose()?;
                let hover = hover.filter(|help| help.id != NO_HOVER);
                let value = self.value(value)?;
                if entries.len() == MENU_ENTRIES {
                    return Err(Stop::MenuFull);
                }
                entries.push(Entry { label, hover, value: if is_list { list_result(value) } else { Some(value) } });
            }
            Effect::ShowMenu { cancel_picks_last } => {
                self.show_menu(open_menu.as_ref().ok_or(Stop::MenuNotStarted)?, cancel_picks_last, place)?;
                *open_menu = None;
            }
            // The rest act on the world around the script.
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
        self.message(text, place, None).map(|message| self.host.event(place, Event::Message(message)))
    }

    fn message(&mut self, text: Text<Stored>, place: Place, of_menu: Option<BankRef>) -> Result<Message, Stop> {
        let bank = match text.bank {
            Bank::Numbered(bank) => BankRef::Bank(BankId(self.value(bank)?)),
            Bank::Menu => of_menu.ok_or(Stop::MenuNotStarted)?,
            Bank::Local => BankRef::Local(place.file),
        };
        Ok(Message { bank, id: text.message(self.value(text.id)?) })
    }

    fn show_menu(&mut self, open: &OpenMenu, cancel_picks_last: bool, place: Place) -> Result<(), Stop> {
        let OpenMenu { menu, result, .. } = open;
        let last = menu.entries.iter().rev().find_map(|entry| entry.value).ok_or(Stop::MenuEmpty)?;
        let value = match self.host.choose(place, menu).ok_or(Stop::NoChoice)? {
            Choice::Entry(index) => menu.entries.get(index).and_then(|entry| entry.value).ok_or(Stop::NoChoice)?,
            Choice::Cancel if cancel_picks_last => last,
            Choice::Cancel => MENU_CANCELLED,
        };
        self.store(*result, Cell::Known(value));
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
