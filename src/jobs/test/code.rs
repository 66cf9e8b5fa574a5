//! Runs a test's own code, which is everything between its steps.

use super::file::TestFile;
use crate::analysis::decode::{Instruction, Stored};
use crate::analysis::decompile::Class;
use crate::analysis::simulate::world::{Failure, Given, Locals, Pause, Play, Scenery, State, Witness};
use crate::analysis::simulate::{FileNumber, Halt, Place, Run, Stop};
use crate::base::effect::{Effect, Flag, Value};
use crate::base::game::FlagId;
use crate::base::source::{Span, is_identifier};
use crate::languages::rotom::Step;
use crate::workspace::model::Stage;

/// The number of a test's own file, which no file of the game has.
pub(super) const OWN_FILE: FileNumber = FileNumber(usize::MAX);
/// The most commands between two steps.
const MOST_COMMANDS: u64 = 100_000;

/// A place in a test, with the test's locals.
#[derive(Clone)]
pub(super) struct Cursor<'f, 'a> {
    file: &'f TestFile<'a>,
    run: Run,
    locals: Locals,
    /// The instruction of the step that it has stopped at.
    step: Option<&'f Instruction<'a>>,
}

impl<'f, 'a> Cursor<'f, 'a> {
    pub fn at_test(file: &'f TestFile<'a>, index: usize) -> Cursor<'f, 'a> {
        let offset = file.code.table.as_ref().expect("the compiler has made the table").entries[index];
        Cursor { file, run: Run::new(Place { file: OWN_FILE, offset }), locals: Locals::default(), step: None }
    }

    /// The statement that was begun last.
    pub fn span(&self) -> Option<Span> {
        let place = self.run.first_call().unwrap_or(self.run.place());
        self.file.program.field_at(place.offset).map(|field| field.statement)
    }

    /// Goes past the step that it has stopped at. For a step that is a condition, `holds` is the answer.
    /// For one that has a condition, true leads into that.
    pub fn pass(&mut self, holds: bool) {
        if let Some(instruction) = self.step.take() {
            self.run.pass(instruction, holds);
        }
    }

    /// None at the end of the test.
    pub fn next_step(
        &mut self,
        stage: &Stage<'_>,
        state: &mut State,
        given: &mut Given,
        witness: &mut dyn Witness,
    ) -> Result<Option<&'f Step>, Pause> {
        state.swap_locals(&mut self.locals);
        let outcome = self.run_code(stage, &mut Play::new(stage, state, given, witness));
        state.swap_locals(&mut self.locals);
        outcome
    }

    fn run_code(&mut self, stage: &Stage<'_>, play: &mut Play<'_>) -> Result<Option<&'f Step>, Pause> {
        for _ in 0..MOST_COMMANDS {
            let Some(place) = self.run.next() else { return Ok(None) };
            let last = self.run.place();
            let undecodable = |fault| Failure::Halt(Halt { place: last, stop: Stop::Undecodable(fault) });
            if place.file != OWN_FILE {
                play.execute(&mut self.run, place, stage.instruction(place).map_err(undecodable)?)?;
                continue;
            }
            let instruction = self.file.code.instruction(place.offset).map_err(undecodable)?;
            if let Some(step) = tested_flag(instruction).and_then(|flag| self.file.tests.step(FlagId(flag.word()))) {
                self.step = Some(instruction);
                return Ok(Some(step));
            }
            play.execute(&mut self.run, place, instruction)?;
        }
        Err(Failure::Halt(Halt { place: self.run.place(), stop: Stop::StepLimit(MOST_COMMANDS) }).into())
    }
}

fn tested_flag(instruction: &Instruction) -> Option<Stored> {
    instruction.effects.iter().find_map(|effect| match effect {
        Effect::TestFlag(Flag::Numbered(Value::Literal(flag))) => Some(*flag),
        _ => None,
    })
}

/// Notes the values that a condition looks at, in the test's own words.
pub(super) struct Readings<'r, 'f, 'a> {
    pub file: &'r TestFile<'f>,
    pub stage: &'r Stage<'a>,
    pub notes: Vec<String>,
}

impl Readings<'_, '_, '_> {
    fn name(&self, operand: Stored, class: Class) -> String {
        let span = self
            .file
            .program
            .field_at(operand.offset)
            .map(|field| field.span)
            .filter(|span| span.file == self.file.source.path);
        let written = span.map(|span| self.file.source.slice(span)).filter(|text| is_identifier(text));
        written.map_or_else(|| self.stage.name(class, operand.word()), str::to_owned)
    }
}

impl Witness for Readings<'_, '_, '_> {
    fn executed(&mut self, place: Place, instruction: &Instruction, _: Option<Place>, state: &State) {
        let commands = self.stage.commands();
        for effect in instruction.effects.iter().filter(|_| place.file == OWN_FILE) {
            let note = match *effect {
                Effect::TestFlag(flag) if let Value::Literal(operand) = flag.value() => {
                    let (class, words) = match flag {
                        Flag::Numbered(_) => (Class::Flag, ["is not set", "is set"]),
                        Flag::OfTrainer(_) => (Class::Trainer, ["is not defeated", "is defeated"]),
                    };
                    let is_set = state.flag(flag.id(operand.word(), commands.engine()));
                    Some(format!("{} {}", self.name(operand, class), words[usize::from(is_set)]))
                }
                Effect::Read(operand) => {
                    let local =
                        self.file.program.local_at(instruction.offset, operand.variable()).and_then(|local| local.name);
                    let saved = || {
                        commands
                            .variables()
                            .saved
                            .contains(&operand.word())
                            .then(|| self.name(operand, Class::Variable))
                    };
                    let name = local.map(|name| name.to_string()).or_else(saved);
                    name.zip(state.variable(operand.variable())).map(|(name, value)| format!("{name} is {value}"))
                }
                Effect::Write { variable, .. } => state
                    .variable(variable.variable())
                    .map(|value| format!("{} gives {value}", instruction.command.name)),
                _ => None,
            };
            self.notes.extend(note.filter(|note| !self.notes.contains(note)));
        }
    }
}
