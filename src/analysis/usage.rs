//! What a compiled script does with each flag, variable and shared script.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::decode::{Instruction, Script, Stored};
use crate::base::diagnostic::Place;
use crate::base::effect::{Effect, Flag, Outcome, Value};
use crate::base::game::{Condition, FlagId, ScriptId, VarId};
use crate::base::source::{FilePath, Span, Symbol};
use crate::formats::bytecode::{InitScript, Offset, Program, Width};
use crate::languages::commands::{Commands, Kind};

/// Something that the whole game shares, and that has a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Subject {
    Flag(FlagId),
    Variable(VarId),
    Script(ScriptId),
}

impl Subject {
    pub fn number(self) -> u16 {
        let (Subject::Flag(FlagId(number)) | Subject::Variable(VarId(number)) | Subject::Script(ScriptId(number))) =
            self;
        number
    }

    /// The one of the same kind that has this number.
    pub fn numbered(self, number: u16) -> Subject {
        match self {
            Subject::Flag(_) => Subject::Flag(FlagId(number)),
            Subject::Variable(_) => Subject::Variable(VarId(number)),
            Subject::Script(_) => Subject::Script(ScriptId(number)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Sets,
    Clears,
    Tests,
    /// An object is hidden while the flag is set, and removing the object sets it.
    Hides,
    Assigns(u16),
    /// Gives it a value that only the running game knows.
    Writes,
    /// With the condition of the jump that follows.
    Compares(u16, Option<Condition>),
    Reads,
    /// A coordinate event or a row of the frame table starts a script while it has this value.
    Triggers(u16),
    Calls,
    /// Its number is handed on, as to a variable or a hack's own command, which may do anything with it.
    Passes,
    /// It is named where nothing runs: in an alias, or in code that no slot reaches.
    Names,
    /// The engine's source uses it.
    InCode {
        may_write: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub subject: Subject,
    pub action: Action,
    pub place: Place,
    /// An unknown amount is added to its number, so those after it may be meant.
    pub is_base: bool,
}

impl Use {
    pub fn at(span: Span, subject: Subject, action: Action) -> Use {
        Use { subject, action, place: Place::Text(span), is_base: false }
    }

    pub fn file(&self) -> Option<FilePath> {
        match self.place {
            Place::Nowhere => None,
            Place::File(file) | Place::Text(Span { file, .. }) => Some(file),
        }
    }

    /// Whether the subject may have this number.
    pub fn may_mean(&self, subject: Subject) -> bool {
        self.subject.numbered(subject.number()) == subject && self.numbers().contains(&subject.number())
    }

    /// How far a sum is taken to reach. No table of a retail game that is indexed so is longer.
    pub fn numbers(&self) -> std::ops::RangeInclusive<u16> {
        let reach = match self.subject {
            _ if !self.is_base => 0,
            Subject::Flag(_) => 79,
            Subject::Variable(_) | Subject::Script(_) => 15,
        };
        self.subject.number()..=self.subject.number().saturating_add(reach)
    }
}

/// `names` has the flag or variable that each constant stands for.
pub(crate) fn uses_in(
    path: FilePath,
    program: &Program,
    commands: &Commands,
    names: &FxHashMap<Symbol, Subject>,
) -> Vec<Use> {
    let mut reader = Reader { path, program, commands, uses: Vec::new(), explained: FxHashSet::default() };
    let (mut running, mut is_whole) = (Vec::new(), true);
    if let Some(init) = InitScript::read(&program.bytes) {
        for row in init.rows {
            let is_variable = row.value >= VarId::FIRST.0;
            let action = if is_variable { Action::Reads } else { Action::Triggers(row.value) };
            reader.add(row.offset, Subject::Variable(row.variable), action);
            if is_variable {
                reader.add(Offset(row.offset.0 + 2), Subject::Variable(VarId(row.value)), Action::Reads);
            }
        }
    } else if let Ok(script) = Script::read(commands, &program.bytes) {
        script.instructions.values().for_each(|instruction| reader.read(instruction, &script));
        reader.read_flags_in_variables(&script);
        running.extend(script.instructions.keys().filter_map(|at| Some(program.field_at(*at)?.statement)));
        is_whole = script.faults.is_empty();
    }
    running.sort_unstable();
    running.dedup();
    for name in &program.uses {
        let meant = names.get(&name.name).or_else(|| names.get(&name.stands_for?.0));
        let Some(&subject) = meant else { continue };
        let before = &running[..running.partition_point(|it| (it.file, it.start) <= (name.span.file, name.span.start))];
        let statement = before.last().filter(|statement| statement.contains(name.span));
        if [Some(&name.span), statement].into_iter().flatten().all(|at| !reader.explained.contains(&(subject, *at))) {
            let action = if statement.is_some() || !is_whole { Action::Passes } else { Action::Names };
            reader.uses.push(Use::at(name.span, subject, action));
        }
    }
    reader.uses
}

struct Reader<'a> {
    path: FilePath,
    program: &'a Program,
    commands: &'a Commands,
    uses: Vec<Use>,
    /// The operands and statements whose use of a subject is in `uses`.
    explained: FxHashSet<(Subject, Span)>,
}

impl Reader<'_> {
    fn add(&mut self, offset: Offset, subject: Subject, action: Action) {
        let field = self.program.field_at(offset);
        self.explained.extend(field.into_iter().flat_map(|field| [(subject, field.span), (subject, field.statement)]));
        let place = field.map_or(Place::File(self.path), |field| Place::Text(field.span));
        self.uses.push(Use { subject, action, place, is_base: false });
    }

    fn read(&mut self, instruction: &Instruction<'_>, script: &Script<'_>) {
        let engine = self.commands.engine();
        let of_variable = |operand: Stored, action| Some((operand, Subject::Variable(operand.variable()), action));
        let of_flag = |flag: Flag<Stored>, action| match flag.value() {
            Value::Literal(number) => Some((number, Subject::Flag(flag.id(number.word(), engine)), action)),
            Value::Variable(_) => None,
        };
        let mut described = Vec::new();
        // Backwards, so that a `Read` is met after whatever says more of its operand.
        for effect in instruction.effects.iter().rev() {
            let of_operand = match *effect {
                Effect::Assign { variable, value: Value::Literal(value) } => {
                    of_variable(variable, Action::Assigns(value.word()))
                }
                Effect::Compare { left: Value::Variable(variable), right: Value::Literal(value) } => {
                    let code = script.instructions.get(&instruction.end).and_then(Instruction::condition);
                    let condition = code.and_then(|code| Condition::from_code(code.into()));
                    of_variable(variable, Action::Compares(value.word(), condition))
                }
                Effect::MayWrite(variable) => of_variable(variable, Action::Passes),
                Effect::Read(variable) if !described.contains(&variable) => of_variable(variable, Action::Reads),
                Effect::CallShared { script, .. } => {
                    Some((script, Subject::Script(ScriptId(script.word())), Action::Calls))
                }
                _ => effect.written().and_then(|variable| of_variable(variable, Action::Writes)),
            };
            let on_flag = flag_of(effect).and_then(|(flag, action)| of_flag(flag, action));
            for (operand, subject, action) in of_operand.into_iter().chain(on_flag) {
                described.push(operand);
                self.add(operand.offset, subject, action);
            }
        }
        // Any wide operand of a command that nothing describes may be a flag.
        for (index, (operand, value)) in instruction.operands().enumerate().filter(|_| !instruction.command.is_known) {
            if operand.kind == Kind::Plain && operand.width != Width::U8 && (1..VarId::FIRST.0.into()).contains(&value)
            {
                self.add(instruction.offset_of(index), Subject::Flag(FlagId(value as u16)), Action::Passes);
            }
        }
    }

    /// A number that the file puts in a variable is a flag's if the file takes a flag from that variable.
    fn read_flags_in_variables(&mut self, script: &Script<'_>) {
        let effects = || script.instructions.values().flat_map(|instruction| &instruction.effects);
        let holders = effects().filter_map(flag_of).filter_map(|(flag, _)| match flag {
            Flag::Numbered(value) => value.variable().map(Stored::variable),
            Flag::OfTrainer(_) => None,
        });
        let holders: FxHashSet<VarId> = holders.collect();
        if holders.is_empty() {
            return;
        }
        let sums = effects().filter_map(|effect| match effect {
            Effect::Add { variable, .. } => Some(variable.variable()),
            _ => None,
        });
        let sums: FxHashSet<VarId> = sums.collect();
        for effect in effects() {
            if let Effect::Assign { variable, value: Value::Literal(number) }
            | Effect::Add { variable, amount: Value::Literal(number), subtracts: false } = *effect
                && holders.contains(&variable.variable())
            {
                self.add(number.offset, Subject::Flag(FlagId(number.word())), Action::Passes);
                self.uses.last_mut().into_iter().for_each(|added| added.is_base = sums.contains(&variable.variable()));
            }
        }
    }
}

fn flag_of(effect: &Effect<Stored>) -> Option<(Flag<Stored>, Action)> {
    match *effect {
        Effect::SetFlag { flag, to } => Some((flag, if to { Action::Sets } else { Action::Clears })),
        Effect::TestFlag(flag) | Effect::Write { outcome: Outcome::Flag(flag), .. } => Some((flag, Action::Tests)),
        _ => None,
    }
}
