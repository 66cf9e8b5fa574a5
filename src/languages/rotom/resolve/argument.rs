//! The arguments of a command, and whether each suits the operands that it reaches.

use super::arithmetic::{self, Callable};
use super::bindings::Bound;
use super::evaluate::evaluate;
use super::scope::Scope;
use super::{Resolver, labels, library, slips, text};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::VarId;
use crate::base::source::{Span, Symbol};
use crate::languages::asm::Argument;
use crate::languages::commands::{Context, Kind, Piece, Role, ValueKind, WrittenArgument, WrittenCall};
use crate::languages::rotom::ScriptHome;
use crate::languages::rotom::instruction::{Constant, ConstantKind, Instruction, LiteralId, Op, Origin, Value};
use crate::languages::rotom::messages::StringLiteral;
use crate::languages::rotom::reporter::{Checked, Reported};
use crate::languages::rotom::syntax::{Call, Expr, ExprKind, Name};

/// An argument, as far as it can be understood without knowing what the command does with it.
pub(super) struct ResolvedArgument {
    pub meaning: Meaning,
    pub span: Span,
    /// The name that is all there is to it.
    pub name: Option<Symbol>,
}

pub(super) enum Meaning {
    Constant(Constant),
    Label(Symbol),
    Undefined(Symbol),
    InlineAction(Symbol),
    /// With the name that stands for it while a macro is expanded.
    String(Symbol, Box<StringLiteral>),
}

impl ResolvedArgument {
    pub fn constant(constant: Constant, name: Option<Name>, span: Span) -> ResolvedArgument {
        ResolvedArgument { meaning: Meaning::Constant(constant), span, name: name.map(|name| name.symbol) }
    }

    pub fn for_assembler(&self) -> Argument {
        match self.meaning {
            Meaning::Constant(constant) => Argument::Number(constant.value, self.span),
            Meaning::Label(name)
            | Meaning::Undefined(name)
            | Meaning::InlineAction(name)
            | Meaning::String(name, _) => Argument::Name(name, self.span),
        }
    }
}

pub(super) fn argument(resolver: &mut Resolver, expr: &Expr, context: Context) -> Checked<ResolvedArgument> {
    let span = resolver.scope.reporter.span(expr.at);
    if context == Context::Code
        && let Some(string) = text::string(resolver, expr)
    {
        let meaning = Meaning::String(resolver.file.generated_labels.fresh(), Box::new(string?));
        return Ok(ResolvedArgument { meaning, span, name: None });
    }
    if context == Context::Code && is_computed(resolver, expr) {
        let value = arithmetic::number(resolver, expr)?;
        return Ok(ResolvedArgument::constant(arithmetic::flexible_operand(resolver, value)?, None, span));
    }
    let scope = &mut *resolver.scope;
    let bound = expr.as_name().and_then(|name| scope.bindings.get(name.symbol)).map(|binding| binding.bound.clone());
    let meaning = match &expr.kind {
        _ if let Some(Bound::Label(label)) = bound => Meaning::Label(label),
        ExprKind::Name(name) if let Some(Bound::Action(action)) = &bound => {
            scope.note_constant(Name { symbol: *name, at: expr.at });
            let meaning = Meaning::InlineAction(library::action_label(resolver, action));
            return Ok(ResolvedArgument { meaning, span, name: None });
        }
        ExprKind::Name(name) if bound.is_none() && scope.labels.contains(*name) => {
            Meaning::Label(scope.labels.actual(*name))
        }
        ExprKind::Name(name) => match scope.find(*name, span) {
            Some(constant) => Meaning::Constant(constant?),
            None => Meaning::Undefined(*name),
        },
        ExprKind::Action(body) if context == Context::Code => Meaning::InlineAction(resolver.inline_action(body, span)),
        _ => {
            let mut constant = evaluate(scope, expr)?;
            if constant.kind == ConstantKind::Number
                && scope.bindings.any_in(expr, |binding| binding.is_parameter)
                && slips::variable_in(scope, expr).is_none()
            {
                constant.kind = ConstantKind::Exact;
            }
            if !slips::flag_arithmetic(scope, expr, false) {
                slips::variable_arithmetic(scope, expr, constant.value);
            }
            Meaning::Constant(constant)
        }
    };
    Ok(ResolvedArgument { meaning, span, name: expr.as_name().map(|name| name.symbol) })
}

/// Arithmetic on a local is worked out in the game. On one of the tree's variables alone, it names another variable.
fn is_computed(resolver: &mut Resolver, expr: &Expr) -> bool {
    let has_local = || resolver.scope.bindings.any_in(expr, |it| it.constant().is_some_and(|it| it.local().is_some()));
    matches!(expr.kind, ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Call(_))
        && (has_local() || arithmetic::calls(resolver, expr, |callee| callee != Callable::Command))
}

/// A local has to reach only operands that take a variable, and a parameter that holds a constant none that is written.
fn check_use(
    scope: &mut Scope,
    command: Symbol,
    instructions: &[Instruction],
    argument: &ResolvedArgument,
) -> Checked<()> {
    let Meaning::Constant(constant) = argument.meaning else { return Ok(()) };
    let is_parameter = argument.name.and_then(|name| scope.bindings.get(name)).is_some_and(|it| it.is_parameter);
    if constant.local().is_none() && !is_parameter {
        return Ok(());
    }
    let (written, commands) = (argument.for_assembler(), scope.commands);
    let all = instructions.iter().flat_map(|instruction| instruction.operands.iter().map(move |it| (instruction, it)));
    let mut reached = all.filter(|(_, operand)| operand.is_argument(written)).peekable();
    let takes_variable = |instruction: &Instruction, kind: Kind| {
        let is_unknown =
            matches!(instruction.op, Op::Opaque(_)) || instruction.command(commands).is_some_and(|it| !it.is_known);
        kind.needs_variable() || kind.is_flexible() || is_unknown && kind == Kind::Plain
    };
    let error = match constant.local() {
        Some(_) if reached.peek().is_some() && reached.all(|(it, operand)| takes_variable(it, operand.kind)) => {
            return Ok(());
        }
        Some(_) => Diagnostic::new(Code::NotConstant, format!("'{command}' does not read variables here"))
            .label("this gets its value while the game runs")
            .help(match command.folded().as_str() {
                "setvar" => "write 'VARIABLE = VALUE'",
                _ => "write a constant; to choose while the game runs, use one command in each branch",
            }),
        None if !reached.any(|(_, operand)| operand.kind.needs_variable()) => return Ok(()),
        None => {
            Diagnostic::new(Code::InvalidAssignment, format!("'{command}' needs a variable, and this is a constant"))
                .help("copy the parameter to a local first, with 'var NAME = ...'")
        }
    };
    scope.reporter.fail(error, argument.span.into())
}

/// The instructions of one call, if each argument suits the operands that it reached.
pub(super) fn instructions_for(
    resolver: &mut Resolver,
    command: Symbol,
    pieces: &[Piece],
    arguments: &[ResolvedArgument],
) -> Checked<Vec<Instruction>> {
    let here = resolver.scope.reporter.here;
    let mut instructions: Vec<_> = pieces.iter().map(|piece| Instruction::of_piece(piece, here)).collect();
    let (strings, mut outcome) = (resolver.file.strings.len(), Ok(()));
    for argument in arguments {
        let checked = check_use(resolver.scope, command, &instructions, argument);
        outcome = checked.and_then(|()| check_argument(resolver.scope, command, &instructions, argument)).and(outcome);
        let written = argument.for_assembler();
        let operands = instructions.iter_mut().flat_map(|instruction| &mut instruction.operands);
        for operand in operands.filter(|operand| operand.is_argument(written)) {
            match &argument.meaning {
                Meaning::Constant(constant) => operand.value = Value::Constant(*constant),
                Meaning::String(_, string) => {
                    operand.value = Value::Literal(LiteralId(resolver.file.strings.len()));
                    resolver.file.strings.push((**string).clone());
                }
                _ => {}
            }
        }
    }
    if outcome.is_err() {
        resolver.file.strings.truncate(strings);
        return Err(Reported);
    }
    let is_constant = |argument: &ResolvedArgument| matches!(argument.meaning, Meaning::Constant(_));
    if arguments.iter().any(is_constant) {
        check_kinds(resolver.scope, command, pieces, arguments);
    }
    let mut fills = Vec::new();
    for (id, string) in resolver.file.strings.iter().enumerate().skip(strings) {
        for (index, placeholder) in string.placeholders.iter().enumerate() {
            let Ok(command) = resolver.scope.role(placeholder.role) else { continue };
            let values: Vec<_> = [Constant::number(0)].into_iter().chain(placeholder.value).collect();
            let origin = Origin::Placeholder { string: LiteralId(id), index };
            fills.push(Instruction { origin, ..Instruction::of_values(command, &values, here) });
        }
    }
    instructions.splice(..0, fills);
    Ok(instructions)
}

fn check_kinds(scope: &mut Scope, name: Symbol, pieces: &[Piece], arguments: &[ResolvedArgument]) {
    let call = WrittenCall { name, span: scope.reporter.here, source: scope.syntax.map(|tree| tree.source) };
    let written = |operand: &Argument| {
        let (position, argument) = arguments.iter().enumerate().find(|(_, it)| it.for_assembler() == *operand)?;
        // Where a format gives arguments no places of their own, two equal numbers cannot be told apart.
        let (Meaning::Constant(constant), false) = (&argument.meaning, argument.span == call.span) else { return None };
        // `Module::Label` and a sum on a flag have a kind too, and are called by what is written.
        let name = || argument.name.or_else(|| Some(Symbol::new(call.source?.slice(argument.span))));
        let kind = constant.value_kind().and_then(|kind| Some((name()?, kind)));
        Some(WrittenArgument { value: constant.value, span: argument.span, position, constant: kind })
    };
    for piece in pieces {
        let Piece::Command(command, operands) = piece else { continue };
        let mode = match operands.first() {
            Some(Argument::Number(first, _)) => u32::try_from(*first).ok(),
            _ => None,
        };
        let Some(layout) = command.layout(mode) else { continue };
        let operands: Vec<_> = operands.iter().map(written).collect();
        scope.reporter.report_all(scope.commands.check_kinds(&call, command, &layout.operands, &operands));
    }
}

pub(super) fn check_argument(
    scope: &mut Scope,
    command: Symbol,
    instructions: &[Instruction],
    argument: &ResolvedArgument,
) -> Checked<()> {
    let (at, written) = (argument.span.into(), argument.for_assembler());
    // Each operand that it reached: the instruction, the operand's position, and its kind.
    let reached = || {
        instructions.iter().flat_map(move |instruction| {
            let operands = instruction.operands.iter().enumerate().filter(move |(_, it)| it.is_argument(written));
            operands.map(move |(position, operand)| (instruction, position, operand.kind))
        })
    };
    if let Meaning::Constant(Constant {
        value: 0..0x4000,
        kind: ConstantKind::Number | ConstantKind::Exact | ConstantKind::Named(_),
    }) = argument.meaning
        && !instructions.iter().any(|it| it.operands.iter().any(|operand| operand.kind.is_relative()))
    {
        // Most arguments are small numbers, which any operand but a distance can take.
        return Ok(());
    }
    let target = reached().map(|(.., kind)| kind).min_by_key(|kind| kind.is_relative());
    let is_opaque = |instruction: &Instruction| matches!(instruction.op, Op::Opaque(_));
    match (&argument.meaning, argument.name, target.filter(|kind| kind.is_relative())) {
        (_, Some(symbol), Some(kind)) => labels::target(scope, Name { symbol, at }, kind).map(drop),
        // What such a macro does with a label is its own affair.
        (Meaning::Label(_) | Meaning::InlineAction(_), _, None) if instructions.iter().any(is_opaque) => Ok(()),
        (Meaning::Label(name) | Meaning::Undefined(name), ..) => {
            let error = scope.undefined(*name);
            scope.reporter.fail(error, at)
        }
        (Meaning::InlineAction(_), _, Some(Kind::Action)) => Ok(()),
        (Meaning::InlineAction(_), ..) => scope.reporter.fail(takes_no_action(command), at),
        (Meaning::String(..), ..) => {
            let is_text = reached().next().is_some() && reached().all(|(.., kind)| matches!(kind, Kind::Text(_)));
            if is_text { Ok(()) } else { scope.reporter.fail(takes_no_text(command), at) }
        }
        (Meaning::Constant(Constant { kind: ConstantKind::Script(home), .. }), _, Some(kind)) => {
            let error = labels::script_as_target(scope, *home, kind, argument.span);
            scope.reporter.fail(error, at)
        }
        // Nobody takes a negative number for a slot.
        (Meaning::Constant(Constant { value: ..=0, .. }), _, Some(_)) => Ok(()),
        (Meaning::Constant(constant), _, Some(_)) => {
            let message = format!("The game takes {} for a distance in bytes, and not for a slot", constant.value);
            scope.reporter.report_at(Diagnostic::new(Code::NumberAsTarget, message).help("name a label"), at);
            Ok(())
        }
        (Meaning::Constant(Constant { kind: ConstantKind::Script(ScriptHome::OtherMap), value }), ..)
            if reached().any(|(.., kind)| kind == Kind::Script) =>
        {
            scope.reporter.report_at(labels::script_of_other_map(*value), at);
            Ok(())
        }
        (Meaning::Constant(Constant { value, .. }), ..) if (0..VarId::FIRST.0.into()).contains(value) => Ok(()),
        (Meaning::Constant(Constant { kind: ConstantKind::Named(ValueKind::Variable), value }), ..)
            if reached().any(|(instruction, ..)| matches!(instruction.op, Op::Movement(_))) =>
        {
            let warning = Diagnostic::new(Code::UnreadVariable, "A movement does not read variables")
                .label(format!("the game repeats the movement {value} times"))
                .help("write the count itself, or apply the action in a 'while'");
            scope.reporter.report_at(warning, at);
            Ok(())
        }
        (Meaning::Constant(Constant { value, .. }), name, None) => {
            let (variables, commands) = (scope.commands.variables(), scope.commands);
            let is_stored = |(instruction, position, _): (&Instruction, _, _)| {
                position == 1 && instruction.command(commands).is_some_and(|command| command.is(Role::SetValue))
            };
            let is_16_bits = (i16::MIN.into()..=u16::MAX.into()).contains(value);
            if variables.get(*value).is_some()
                && name.is_some()
                && command.folded() == "setvar"
                && reached().any(is_stored)
            {
                scope.reporter.report_at(stores_variable_id(scope, command), at);
            } else if is_16_bits
                && variables.get(value & 0xFFFF).is_none()
                && reached().any(|(.., kind)| kind.is_flexible())
            {
                let message = format!("The game reads {value} as a variable, and there is no such variable");
                let warning = Diagnostic::new(Code::NotAVariable, message)
                    .note(format!("variables are {variables}"))
                    .help("use a value from 0 to 16383, or put a larger one in a variable first");
                scope.reporter.report_at(warning, at);
            }
            Ok(())
        }
    }
}

fn stores_variable_id(scope: &Scope, command: Symbol) -> Diagnostic {
    let warning = Diagnostic::new(Code::StoresVariableId, "This stores the variable's number, not its value")
        .help("copy a value with 'CopyVar'");
    let Ok(copy) = scope.commands.role(Role::CopyVariable) else { return warning };
    let statement = scope.reporter.here;
    let name = Span { end: statement.start + command.as_str().len() as u32, ..statement };
    warning.fix(format!("Use '{}'", copy.name), name, copy.name.as_str())
}

pub(super) fn takes_no_text(command: Symbol) -> Diagnostic {
    Diagnostic::new(Code::MisplacedString, format!("'{command}' takes no text here")).help(
        "check the order of the arguments; for a command of your own, name its 'text' under [commands.custom] in rotom.toml",
    )
}

pub(super) fn takes_no_action(command: Symbol) -> Diagnostic {
    Diagnostic::new(Code::MisplacedAction, format!("'{command}' takes no action here"))
        .help("check the order of the arguments: an action is the last one of 'ApplyMovement'")
}

pub(super) fn warn_of_numbers_read_as_variables(scope: &mut Scope, call: &Call, instructions: &[Instruction]) {
    for expr in call.arguments.iter().filter(|expr| matches!(expr.kind, ExprKind::Number(0x4000.., _))) {
        let commands = scope.commands;
        let takes_value_or_variable = |instruction: &Instruction| {
            // A macro picks these commands when it is given a variable's number for a value.
            let role = instruction.command(commands).and_then(|command| command.role);
            let is_picked =
                |position| position == 1 && matches!(role, Some(Role::CopyVariable | Role::CompareVariables));
            let mut reached = instruction.operands.iter().enumerate().filter(|(_, it)| Some(it.span) == expr.at.0);
            reached.any(|(position, operand)| operand.kind.is_flexible() || is_picked(position))
        };
        if instructions.iter().any(takes_value_or_variable) {
            slips::number_is_variable(scope, expr);
        }
    }
}
