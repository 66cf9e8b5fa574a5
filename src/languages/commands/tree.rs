//! Learning what the tree's macros emit, by running each with arguments that can be recognised in
//! its output.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::callee::{Body, Parameter, Shape, When, named_result, sole};
use super::expand::fill;
use super::piece::Value;
use super::{Callee, Command, Commands, Context, Kind, Layout, Operand, Origin, Piece, Role, Table};
use crate::base::diagnostic::Diagnostic;
use crate::base::game::{MovementId, Opcode, VarId};
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::{Field, TABLE_END, Width};
use crate::languages::asm::{Argument, Assembler, Directive, Macro, Symbols, Test};

/// The values of a first argument that are tried for a layout of their own.
const MODES: u32 = 32;
/// For each macro of the tree, used or not. A longer one can still be called, but its operands are unknown.
pub(super) const MOST_PROBED_TOKENS: usize = 100_000;

/// Stands for an argument. They descend, so that a macro that counts from one up to the next stops.
fn marker(index: usize) -> i64 {
    0x7654_3F1B - 0x0001_0307 * index as i64
}

pub(super) struct Probe {
    definition: Arc<Macro>,
    survey: Survey,
    /// What it emits for markers. Empty if that is an error.
    emitted: Vec<Operand>,
    /// For a macro that picks its own operands: what it emits for each mode, and last for variables.
    alternatives: Vec<(Option<u32>, Vec<Operand>)>,
}

/// What a macro's lines, and those of the macros that it calls, begin with.
#[derive(Default)]
struct Survey {
    has_conditions: bool,
    tests_blanks: bool,
    has_effects: bool,
    calls_macros: bool,
    moves: bool,
}

impl Macro {
    pub(super) fn is_variadic(&self) -> bool {
        self.parameters.last().is_some_and(|last| last.variadic)
    }
}

impl Survey {
    fn of(definition: &Arc<Macro>, symbols: &Symbols) -> Survey {
        // The symbols cannot trace more arguments than this.
        let is_untraceable = definition.parameters.len() > u32::BITS as usize || definition.is_variadic();
        let mut survey = Survey { has_effects: is_untraceable, ..Survey::default() };
        let (mut waiting, mut seen) = (Vec::new(), FxHashSet::default());
        let mut next = Some(definition);
        while let Some(definition) = next {
            survey.moves |= definition.span.file.stem().contains("movement");
            for word in definition.callees() {
                match Directive::named(word) {
                    Some(Directive::Data(_) | Directive::Error | Directive::ExitMacro) => {}
                    Some(Directive::If(test)) => {
                        survey.has_conditions = true;
                        survey.tests_blanks |= matches!(test, Test::Blank(_) | Test::SameText(_));
                    }
                    Some(directive) if directive.is_conditional() => {}
                    _ => match symbols.find_macro(word) {
                        Some(callee) => waiting.extend(seen.insert(callee.name).then_some(callee)),
                        None => survey.has_effects = true,
                    },
                }
            }
            next = waiting.pop();
        }
        Survey { calls_macros: !seen.is_empty(), ..survey }
    }
}

/// In the order of their definitions.
pub(super) fn probe_all<'a>(fresh: impl Fn() -> Assembler<'a>) -> Vec<Probe> {
    let mut assembler = fresh();
    let mut definitions: Vec<_> = assembler.macros().cloned().collect();
    definitions.sort_by_key(|definition| (definition.span.start, definition.name));
    let probe = |definition| {
        assembler.allow(MOST_PROBED_TOKENS);
        let probe = Probe::new(definition, &mut assembler);
        // A macro that failed may have stopped the assembler.
        if probe.emitted.is_empty() {
            assembler = fresh();
        }
        probe
    };
    definitions.into_iter().map(probe).collect()
}

impl Probe {
    pub fn new(definition: Arc<Macro>, assembler: &mut Assembler) -> Probe {
        let survey = Survey::of(&definition, assembler.symbols());
        // An argument of such a macro may be a count to repeat or a size to fill.
        let count = definition.parameters.len();
        let stand_in = |index| if survey.has_effects { (count - index + 1) as i64 } else { marker(index) };
        let markers: Vec<_> = (0..count).map(stand_in).collect();
        let mut run = |values: &[i64]| run(&definition, values, assembler).unwrap_or_default();
        let emitted = run(&markers);
        let mut alternatives = Vec::new();
        if survey.has_conditions && !survey.calls_macros && !survey.has_effects && !markers.is_empty() {
            let with_mode = |mode: u32| [&[mode.into()], &markers[1..]].concat();
            alternatives.extend((0..MODES).map(|mode| (Some(mode), run(&with_mode(mode)))));
            for first in [1, VarId::FIRST.0.into()] {
                alternatives.push((None, run(&(first..).take(markers.len()).collect::<Vec<_>>())));
            }
        }
        Probe { definition, survey, emitted, alternatives }
    }

    pub fn name(&self) -> Symbol {
        self.definition.name
    }

    fn context(&self) -> Context {
        let counts =
            matches!(&self.definition.parameters[..], [only] if only.name == "length" && !only.default.is_empty());
        // Trees with no file of movements have one macro for any step, and one for the last.
        let moves = match self.emitted.as_slice() {
            [id, count] if id.width == Width::U16 && count.width == Width::U16 => {
                counts || id.argument().is_some() || [*id, *count] == [MovementId::END.0, 0].map(Operand::fixed)
            }
            _ => false,
        };
        if moves || self.survey.moves && !self.emitted.iter().any(|operand| operand.kind.is_relative()) {
            Context::Action
        } else {
            Context::Code
        }
    }

    /// Each opcode that it can begin with, and what follows.
    fn commands(&self) -> Table {
        let mut commands = Table::new();
        let runs =
            std::iter::once((None, &self.emitted)).chain(self.alternatives.iter().map(|(mode, run)| (*mode, run)));
        for (mode, run) in runs {
            let Some((opcode, operands)) = split_id(run) else { continue };
            let mut layout = Layout { mode, spelling: Some(self.name()), operands: operands.to_vec() };
            if let Some(result) = named_result(self.definition.parameters.iter().map(|parameter| parameter.name)) {
                let is_result =
                    |operand: &&mut Operand| operand.argument() == Some(result) && operand.width == Width::U16;
                layout.operands.iter_mut().filter(is_result).for_each(|operand| operand.kind = Kind::Write);
            }
            let opcode = Opcode(opcode);
            let command = commands.entry(opcode).or_insert_with(|| Command::new(opcode, self.name(), Vec::new()));
            let leads = operands.first().is_some_and(|first| first.argument() == Some(0));
            match command.layout(None) {
                Some(general) if general.widths().eq(layout.widths()) => {}
                _ if mode.is_some() && leads => command.layouts.insert(0, layout),
                None if command.layouts.is_empty() => command.layouts.push(Layout { mode: None, ..layout }),
                _ => {}
            }
        }
        if commands.len() > 1 {
            for command in commands.values_mut() {
                let general = command.layouts.pop().expect("a command has a layout");
                command.layouts = vec![Layout { mode: None, spelling: None, ..general }];
            }
        }
        commands
    }

    pub fn callee(&self, commands: &Commands) -> Callee {
        let (context, definition) = (self.context(), &self.definition);
        let is_plain = !self.survey.has_effects;
        let is_fixed = is_plain && !self.survey.has_conditions && !self.emitted.is_empty();
        let is_template = is_fixed && self.emitted.iter().all(|operand| operand.origin != Origin::Computed);
        let shape = |when, emitted: &[Operand]| {
            let pieces = pieces_of(emitted, definition, context, commands);
            let parameters = definition.parameters.iter().enumerate().map(|(index, parameter)| {
                // A macro with modes has defaults only for the sake of the modes that take less.
                let is_emitted = emitted.iter().any(|one| one.argument() == Some(index));
                let is_needed = when != When::Always && is_emitted;
                let is_unused = is_template && !is_emitted;
                let is_optional =
                    !parameter.default.is_empty() || parameter.variadic || is_unused || self.survey.tests_blanks;
                Parameter { name: parameter.name, default: (is_optional && !is_needed).then(String::new) }
            });
            let role = match pieces.as_slice() {
                [Piece::Command(command, _)] if emitted[1..].iter().all(|one| one.argument().is_some()) => command.role,
                _ => None,
            };
            let template = is_template.then(|| emitted.to_vec());
            let kind = |index| {
                let reached = pieces.iter().flat_map(Piece::operands);
                let reached =
                    reached.filter(|(_, argument)| *argument == Argument::Number(marker(index), definition.span));
                let emitted = emitted.iter().filter(|one| one.argument() == Some(index)).map(|one| one.kind);
                reached.map(|(kind, _)| kind).chain(emitted).next().unwrap_or(Kind::Plain)
            };
            let kinds = (0..definition.parameters.len()).map(kind).collect();
            let body = Body::Macro { definition: definition.clone(), is_plain, template, kinds };
            (role, Shape { parameters: parameters.collect(), when, result: result_of(&pieces, definition), body })
        };
        let modes =
            self.alternatives.iter().filter_map(|(mode, run)| Some((When::Mode((*mode)?.into()), run, (*mode)?)));
        let modes = modes.filter(|(_, run, _)| run.len() != self.emitted.len()).map(|(when, run, mode)| {
            let fix = |one: &Operand| if one.argument() == Some(0) { Origin::Fixed(mode) } else { one.origin };
            let mut shape =
                shape(when, &run.iter().map(|one| Operand { origin: fix(one), ..*one }).collect::<Vec<_>>()).1;
            shape.parameters[0].default = None;
            shape
        });
        let (role, general) = shape(When::Always, &self.emitted);
        let shapes = modes.chain([general]).collect();
        Callee { name: definition.name, role: role.filter(|_| is_template), context, shapes }
    }
}

fn pieces_of<'c>(emitted: &[Operand], definition: &Macro, context: Context, commands: &'c Commands) -> Vec<Piece<'c>> {
    let markers: Vec<_> =
        (0..definition.parameters.len()).map(|index| Argument::Number(marker(index), definition.span)).collect();
    let known = |one: &Operand| if one.origin == Origin::Computed { Origin::Fixed(u32::MAX) } else { one.origin };
    let emitted: Vec<_> = emitted.iter().map(|one| Operand { origin: known(one), ..*one }).collect();
    fill(&emitted, &markers, definition.span).and_then(|values| commands.pieces(&values, context)).unwrap_or_default()
}

fn result_of(pieces: &[Piece], definition: &Macro) -> Option<usize> {
    let assigns =
        |piece: &&Piece| matches!(piece, Piece::Command(command, _) if command.role.is_some_and(Role::assigns));
    let operands = pieces.iter().filter(|piece| !assigns(piece)).flat_map(Piece::operands);
    sole(operands.filter(|(kind, _)| kind.is_result()).filter_map(|(_, argument)| {
        (0..definition.parameters.len()).find(|index| argument == Argument::Number(marker(*index), definition.span))
    }))
}

fn split_id(emitted: &[Operand]) -> Option<(u16, &[Operand])> {
    match emitted {
        [Operand { width: Width::U16, origin: Origin::Fixed(id), .. }, rest @ ..] if *id != u32::from(TABLE_END) => {
            Some((*id as u16, rest))
        }
        _ => None,
    }
}

/// The argument that a field holds unchanged, as a value or as a label.
fn argument_in(field: &Field, values: &[i64]) -> Option<usize> {
    let index = field.arguments.is_power_of_two().then(|| field.arguments.trailing_zeros() as usize)?;
    let end = if field.relative { field.offset.index() + field.width.bytes() } else { 0 };
    (field.value? == values.get(index)?.wrapping_sub(end as i64)).then_some(index)
}

fn run(definition: &Macro, values: &[i64], assembler: &mut Assembler) -> Result<Vec<Operand>, Diagnostic> {
    let arguments: Vec<_> = values.iter().map(|value| Argument::Number(*value, definition.span)).collect();
    let fields = assembler.trace(definition.name, &arguments, definition.span)?;
    let operand = |field: &Field| {
        let fixed = field.value.filter(|value| field.arguments == 0 && field.width.range().contains(value));
        let fixed = fixed.and_then(|value| field.width.read(&value.to_le_bytes())).map(Origin::Fixed);
        let origin = argument_in(field, values).map(Origin::Argument).or(fixed).unwrap_or(Origin::Computed);
        Operand::new(field.width, if field.relative { Kind::Code } else { Kind::Plain }, origin)
    };
    Ok(fields.iter().map(operand).collect())
}

/// What a plain macro emits for one call. None if that depends on a name that has no value yet.
pub(super) fn trace(
    name: Symbol,
    arguments: &[Argument],
    span: Span,
    assembler: &mut Assembler,
) -> Result<Option<Vec<Value>>, Diagnostic> {
    let stand_in = |(index, argument): (usize, &Argument)| match *argument {
        Argument::Number(value, _) => (value, *argument),
        Argument::Name(_, span) => (marker(index), Argument::Number(marker(index), span)),
        Argument::Omitted => (0, *argument),
    };
    let (values, stand_ins): (Vec<_>, Vec<_>) = arguments.iter().enumerate().map(stand_in).unzip();
    let names = arguments.iter().zip(0..u32::BITS).filter(|(argument, _)| matches!(argument, Argument::Name(..)));
    let names = names.fold(0, |mask, (_, index)| mask | 1 << index);
    let value = |field: &Field| {
        let argument = match argument_in(field, &values) {
            Some(index) => arguments[index],
            None if field.relative || field.arguments & names != 0 => return None,
            None => Argument::Number(field.value?, field.span),
        };
        Some(Value { width: field.width, is_relative: field.relative, argument })
    };
    match assembler.trace(name, &stand_ins, span) {
        Ok(fields) => Ok(fields.iter().map(value).collect()),
        // The real call reports these, since it can allow the one and count the other.
        Err(error) if error.can_be_allowed() || error.reach.calls > 0 => Ok(None),
        // A stand-in may be to blame, and then the name that it stood for makes the better error.
        Err(error) => Err(assembler.trace(name, arguments, span).err().unwrap_or(error)),
    }
}

/// Where several macros emit one opcode, the one that adds least of its own defines the command.
pub(super) fn tables(probes: &[Probe]) -> (Table, BTreeMap<MovementId, Symbol>) {
    let (mut candidates, mut movements) = (Vec::new(), BTreeMap::new());
    for probe in probes {
        let is_indirect = probe.survey.calls_macros || probe.survey.has_effects;
        if probe.context() == Context::Code {
            candidates.extend(probe.commands().into_values().map(|command| (is_indirect, command)));
        } else if let Some((id, [count])) = split_id(&probe.emitted)
            && (count.argument() == Some(0) || id == MovementId::END.0 && probe.name() == "EndMovement")
        {
            movements.entry(MovementId(id)).or_insert(probe.name());
        }
    }
    candidates.sort_by_key(|(is_indirect, command)| {
        let layout = &command.layouts[0];
        let added = layout.operands.iter().filter(|operand| operand.argument().is_none()).count();
        (*is_indirect, layout.spelling.is_none(), added)
    });
    let mut table = Table::new();
    for (is_indirect, command) in candidates {
        match table.get_mut(&command.opcode) {
            None => drop(table.insert(command.opcode, command)),
            Some(first) if !is_indirect => first.absorb(command),
            Some(_) => {}
        }
    }
    (table, movements)
}

impl Command {
    /// Takes in another macro for the same opcode: another spelling, or one for another mode.
    fn absorb(&mut self, mut other: Command) {
        let fixed_mode = |layout: &Layout| match layout.operands.first()?.origin {
            Origin::Fixed(mode) => Some(mode),
            _ => None,
        };
        if self.layouts.iter().chain(&other.layouts).all(|layout| layout.widths().eq(self.layouts[0].widths())) {
            self.layouts.append(&mut other.layouts);
        } else if self.layouts.iter().chain(&other.layouts).all(|layout| fixed_mode(layout).is_some()) {
            self.layouts.append(&mut other.layouts);
            self.layouts.iter_mut().for_each(|layout| layout.mode = fixed_mode(layout));
        }
    }
}
