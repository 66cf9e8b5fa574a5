//! A flat file as a list of lines, each with its comments and with what it does.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Idiom;
use super::comments::Comments;
use crate::analysis::decode::{Instruction, Stored, Table};
use crate::analysis::decompile::line::{self, LineReader};
use crate::analysis::decompile::question::Question;
use crate::analysis::decompile::structure::Context;
use crate::base::effect::{Effect, Text, TextPlace, Value};
use crate::base::flow::Flow;
use crate::base::game::{Condition, NO_HOVER, VarId};
use crate::base::source::Symbol;
use crate::formats::bytecode::Program;
use crate::languages::commands::{Commands, Role};
use crate::languages::rotom::syntax::{Block, Expr, StatementKind};

pub(super) struct Listing {
    pub entries: Vec<Entry>,
    /// The labels that slots lead to.
    pub entry_points: FxHashSet<Symbol>,
    /// Comments after the last statement.
    pub rest: Block,
}

pub(super) struct Entry {
    pub line: Line,
    /// With one, the line is a jump or a call that is made only if this holds.
    pub test: Option<Test>,
}

pub(super) struct Test {
    pub question: Question,
    /// What the comparison does.
    pub facts: Rc<Facts>,
}

#[derive(Clone)]
pub(super) struct Line {
    pub kind: StatementKind,
    pub comments: Comments,
    pub facts: Rc<Facts>,
}

impl PartialEq for Line {
    fn eq(&self, other: &Line) -> bool {
        self.kind == other.kind && self.comments == other.comments
    }
}

/// What a line does.
pub(super) struct Facts {
    pub instructions: usize,
    pub effects: Vec<Effect<Stored>>,
    pub flow: Flow<Symbol>,
    /// The other facts do not tell all, as for an `#if`, raw data, or a macro with a jump inside.
    pub is_opaque: bool,
    /// Each instruction has a role, and so changes no more than its effects say.
    pub has_roles: bool,
    /// For each message that it can show: the position of the argument that names it, if one does.
    pub texts: Vec<Option<usize>>,
    /// These describe a line of one instruction, with the operands in binary order.
    pub role: Option<Role>,
    pub values: Vec<u32>,
    pub operands: Vec<Expr>,
    /// No macro supplies an operand, so the line says no more than its instruction.
    pub is_direct: bool,
    pub as_term: Option<Expr>,
}

impl Facts {
    fn unknown() -> Facts {
        Facts {
            instructions: 0,
            effects: Vec::new(),
            flow: Flow::Next,
            is_opaque: true,
            has_roles: false,
            texts: Vec::new(),
            role: None,
            values: Vec::new(),
            operands: Vec::new(),
            is_direct: false,
            as_term: None,
        }
    }

    /// Whether it may read or change any variable or buffer.
    pub fn is_unknown(&self) -> bool {
        self.is_opaque || self.effects.contains(&Effect::Unknown)
    }

    pub fn calls_shared(&self) -> bool {
        self.effects.iter().any(|effect| matches!(effect, Effect::CallShared { .. }))
    }

    /// A command with no role may change any saved variable.
    pub fn may_change(&self, variable: VarId, commands: &Commands) -> bool {
        let changes = |effect: &Effect<Stored>| match *effect {
            Effect::Overwrite(written) => written == variable,
            Effect::LeaveMap | Effect::Warp | Effect::ReturnShared | Effect::ShowMenu { .. } => true,
            _ => effect.written().is_some_and(|written| written.variable() == variable),
        };
        self.is_unknown()
            || self.calls_shared()
            || !self.has_roles && !commands.variables().local.contains(&variable.0)
            || self.effects.iter().any(changes)
    }
}

struct Reader<'a> {
    program: &'a Program,
    context: &'a Context<'a>,
    labels: FxHashSet<Symbol>,
    idioms: &'a [Idiom],
    entries: Vec<Entry>,
    /// The line whose comparison a bare conditional jump would test, and whether it is still the last entry.
    comparison: Option<(line::Line<'a>, bool)>,
}

/// `file` was parsed from the text that `program` was compiled from.
pub(super) fn read(file: &Block, program: &Program, idioms: &[Idiom], context: &Context<'_>) -> Listing {
    let table = Table::read(&program.bytes).unwrap_or_default();
    let lines = LineReader::new(program, table.end, context.commands);
    let labels = file.iter().filter_map(|statement| match &statement.kind {
        StatementKind::Label(name) | StatementKind::Script { name, .. } => Some(name.symbol),
        _ => None,
    });
    let labels = labels.collect();
    let mut reader = Reader { program, context, labels, idioms, entries: Vec::new(), comparison: None };
    let mut above = Block::new();
    for statement in file {
        match &statement.kind {
            StatementKind::Comment { text, trailing: true } if let Some(last) = reader.entries.last_mut() => {
                last.line.comments.beside.push(text.clone());
            }
            trivia if trivia.is_trivia() => above.push(statement.clone()),
            kind => {
                let comments = Comments { above: std::mem::take(&mut above), beside: Vec::new() };
                match (kind, lines.extent(statement)) {
                    (StatementKind::Command(call), Some(extent)) => reader.command(lines.line(call, extent), comments),
                    _ => {
                        reader.comparison = None;
                        reader.push(kind.clone(), comments, Facts::unknown(), None);
                    }
                }
            }
        }
    }
    // A table from another file names plain labels.
    let has_headers = file.iter().any(|statement| matches!(statement.kind, StatementKind::Script { .. }));
    let slots: FxHashSet<_> = table.entries.iter().filter(|_| !has_headers).collect();
    let entry_points = program.labels.iter().filter(|label| slots.contains(&label.offset)).map(|label| label.name);
    Listing { entries: reader.entries, entry_points: entry_points.collect(), rest: above }
}

fn compares(instruction: &Instruction) -> bool {
    matches!(
        instruction.role(),
        Some(Role::CompareValue | Role::CompareVariables | Role::CheckFlag | Role::CheckTrainerFlag)
    )
}

impl<'a> Reader<'a> {
    fn push(&mut self, kind: StatementKind, comments: Comments, facts: Facts, test: Option<Test>) {
        self.entries.push(Entry { line: Line { kind, comments, facts: Rc::new(facts) }, test });
    }

    fn command(&mut self, line: line::Line<'a>, mut comments: Comments) {
        if self.test(&line, &mut comments).is_none() {
            self.push(StatementKind::Command(line.call.clone()), comments, self.facts(&line), None);
            self.comparison = matches!(&line.instructions[..], [only] if compares(only)).then_some((line, true));
        }
    }

    /// Adds a line that ends in a conditional jump or call. None, with nothing added, for any other.
    fn test(&mut self, line: &line::Line<'a>, comments: &mut Comments) -> Option<()> {
        let (jump, before) = line.instructions.split_last()?;
        let target = self.target(line)?;
        let (role, flow) = match jump.role()? {
            Role::JumpIf => (Role::Jump, Flow::Jump(target)),
            Role::CallIf => (Role::Call, Flow::Call(target)),
            _ => return None,
        };
        let name = self.context.commands.role(role).ok()?.name;
        let (source, test, setup, is_last_entry) = match (before.split_last(), &self.comparison) {
            (Some((test, setup)), _) => (line, test, setup, false),
            (None, Some((source, is_last_entry))) => (source, source.instructions.last()?, &[][..], *is_last_entry),
            (None, None) => return None,
        };
        let run = self.run_of_values(line).filter(|_| self.idioms.contains(&Idiom::Runs));
        let setup = if run.is_some() { &[] } else { setup };
        let can_split = self.idioms.contains(&Idiom::Macros);
        if !compares(test) || !setup.iter().all(|part| can_split && self.can_stand_alone(line, part)) {
            return None;
        }
        let question = run.or_else(|| Question::read(source, test, jump, self.program, self.context))?;
        let comparison = source.part(test, self.context);
        for part in setup {
            let part = line.part(part, self.context);
            let above = Comments { above: std::mem::take(&mut comments.above), beside: Vec::new() };
            self.push(StatementKind::Command(part.call.clone()), above, self.facts(&part), None);
        }
        let mut comments = std::mem::take(comments);
        if let Some(compare) = self.entries.pop_if(|_| is_last_entry) {
            let later = std::mem::replace(&mut comments, compare.line.comments);
            comments.append(later);
        }
        let facts =
            Facts { instructions: 1, flow, is_opaque: false, has_roles: true, role: Some(role), ..Facts::unknown() };
        let test = Test { question, facts: Rc::new(self.facts(&comparison)) };
        self.push(StatementKind::command(name, vec![Expr::name(target)]), comments, facts, Some(test));
        // A routine may compare too.
        self.comparison = (role == Role::Jump).then_some((comparison, false));
        Some(())
    }

    /// The question of a macro that jumps to one label for each value from one argument up to another.
    fn run_of_values(&self, line: &line::Line<'a>) -> Option<Question> {
        let [first, jump, _, _, ..] = &line.instructions[..] else { return None };
        let is_step = |(pair, step): (&[Instruction], u32)| {
            matches!(pair, [test, own] if test.role() == Some(Role::CompareValue)
                && test.values == [first.values[0], first.values[1] + step]
                && own.role() == Some(Role::JumpIf)
                && own.condition() == Some(Condition::Equal.code().into())
                && own.flow() == jump.flow())
        };
        if first.role() != Some(Role::CompareValue) || !line.instructions.chunks(2).zip(0..).all(is_step) {
            return None;
        }
        let used = [line.written(first, 0)?, line.written(first, 1)?, line.target()?];
        // The last value is the one argument that is left.
        let left: Vec<_> = line.call.arguments.iter().filter(|argument| !used.contains(argument)).collect();
        let ([last], [subject, lowest, _]) = (&left[..], used) else { return None };
        Some(Question::within(subject, (first.values[1] > 0).then_some(lowest), (*last).clone()))
    }

    /// A number that the macro supplies would lose its name, unless it is as plain as 0 or 1.
    fn can_stand_alone(&self, line: &line::Line<'a>, part: &Instruction) -> bool {
        let is_clear = |(index, value): (usize, &u32)| {
            *value <= 1
                || line.written(part, index).is_some()
                || self.context.commands.variables().get((*value).into()).is_some()
        };
        part.flow() == Flow::Next && part.values.iter().enumerate().all(is_clear)
    }

    fn target(&self, line: &line::Line<'a>) -> Option<Symbol> {
        Some(line.target()?.as_name()?.symbol).filter(|name| self.labels.contains(name))
    }

    fn facts(&self, line: &line::Line<'a>) -> Facts {
        let Some((last, before)) = line.instructions.split_last() else { return Facts::unknown() };
        let mut facts = Facts::unknown();
        facts.instructions = line.instructions.len();
        facts.effects = line.instructions.iter().flat_map(|one| one.effects.iter().copied()).collect();
        facts.has_roles = line.instructions.iter().all(|one| one.role().is_some());
        facts.is_opaque = before.iter().any(|one| one.flow() != Flow::Next);
        facts.flow = match (last.flow(), self.target(line)) {
            (flow, Some(target)) => flow.map(|_| target),
            (Flow::Next, _) => Flow::Next,
            (Flow::End, _) => Flow::End,
            (Flow::Return, _) => Flow::Return,
            (flow, None) => {
                facts.is_opaque = true;
                if flow.continues() { Flow::Next } else { Flow::End }
            }
        };
        let is_shown = |text: &Text<Stored>| {
            text.place != TextPlace::Hover
                || !matches!(text.id, Value::Literal(id) if id.value == u32::from(NO_HOVER.0))
        };
        let texts = facts.effects.iter().flat_map(Effect::texts).filter(is_shown);
        facts.texts = texts.map(|text| line.argument_at(text.id.operand().offset)).collect();
        if before.is_empty() {
            let operands = 0..last.values.len();
            facts.role = last.role();
            facts.values.clone_from(&last.values);
            facts.operands = operands.clone().map(|index| line.operand(last, index, self.context)).collect();
            facts.is_direct = operands.into_iter().all(|index| line.written(last, index).is_some());
            facts.as_term = line.as_term();
        }
        facts
    }
}
