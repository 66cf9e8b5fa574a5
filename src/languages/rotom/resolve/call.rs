//! Commands and their arguments.

use super::evaluate::evaluate;
use super::scope::Scope;
use super::{Resolver, labels, slips, unknown};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::VarId;
use crate::base::source::{Span, Symbol};
use crate::languages::asm::Argument;
use crate::languages::commands::{
    Callee, Context, Expansion, Kind, Piece, Role, Use, ValueKind, WrittenArgument, WrittenCall,
};
use crate::languages::rotom::ScriptHome;
use crate::languages::rotom::instruction::{
    Constant, ConstantKind, ImpliedResult, Instruction, LiteralId, Op, Origin, Value,
};
use crate::languages::rotom::messages::{self, StringLiteral};
use crate::languages::rotom::reporter::{Checked, Reported};
use crate::languages::rotom::syntax::{Call, Expr, ExprKind, Name};

/// More than any command has.
const MOST_OPERANDS: usize = 32;

/// An argument, as far as it can be understood without knowing what the command does with it.
pub(super) struct ResolvedArgument {
    meaning: Meaning,
    span: Span,
    /// The name that is all there is to it.
    name: Option<Symbol>,
}

enum Meaning {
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

    fn for_assembler(&self) -> Argument {
        match self.meaning {
            Meaning::Constant(constant) => Argument::Number(constant.value, self.span),
            Meaning::Label(name)
            | Meaning::Undefined(name)
            | Meaning::InlineAction(name)
            | Meaning::String(name, _) => Argument::Name(name, self.span),
        }
    }
}

/// What a name means as a command. Keywords ignore case, which the names in a database do not.
pub(super) fn find_callee<'a>(
    scope: &mut Scope<'a>,
    name: Symbol,
    context: Context,
) -> Option<std::borrow::Cow<'a, Callee>> {
    let keyword = ["End", "Return", "Jump"].into_iter().find(|word| word.eq_ignore_ascii_case(name.as_str()));
    let name = keyword.filter(|word| name != *word).map_or(name, Symbol::new);
    scope.commands.find(&mut scope.assembler, name, context)
}

pub(super) fn statement(resolver: &mut Resolver, call: &Call, context: Context) -> Checked<Vec<Instruction>> {
    let scope = &mut *resolver.scope;
    let Some(callee) = find_callee(scope, call.name.symbol, context) else {
        scope.note_use_of_any_kind(call.name);
        call.arguments.iter().filter_map(Expr::as_name).for_each(|name| scope.note_use_of_any_kind(name));
        let error = unknown::command(scope, call.name.symbol, context);
        return scope.reporter.fail(error, call.name.at);
    };
    expand_call(resolver, &callee, call, context, Use::Statement)
}

pub(super) fn expand_call(
    resolver: &mut Resolver,
    callee: &Callee,
    call: &Call,
    context: Context,
    usage: Use,
) -> Checked<Vec<Instruction>> {
    resolver.scope.note_command(call.name);
    let mut arguments = Vec::with_capacity(call.arguments.len());
    arguments.extend(call.arguments.iter().filter_map(|expr| argument(resolver, expr, context).ok()));
    let is_whole = arguments.len() == call.arguments.len();
    if is_whole {
        prefer_constants(resolver, callee, &mut arguments, usage);
    }
    let scope = &mut *resolver.scope;
    for argument in &arguments {
        let Some(name) = argument.name.map(|symbol| Name { symbol, at: argument.span.into() }) else { continue };
        match argument.meaning {
            Meaning::Label(_) => scope.note_label(name),
            _ => scope.note_constant(name),
        }
    }
    if !is_whole {
        return Err(Reported);
    }
    if context == Context::Action {
        forbid_second_movement(scope, &arguments)?;
    }
    let name = call.name.symbol;
    let expansion =
        expand(scope, callee, &arguments, usage).map_err(|error| explain(scope, error, name, &arguments))?;
    if let Some(warning) = expansion.warning {
        _ = scope.reporter.check::<()>(Err(warning), scope.reporter.here);
    }
    let mut instructions = instructions_for(resolver, name, &expansion.pieces, &arguments)?;
    warn_of_numbers_read_as_variables(resolver.scope, call, &instructions);
    if let Some(position) = callee.result_position() {
        let implied = || ImpliedResult {
            command: name,
            arguments: arguments.iter().map(|argument| argument.span).collect(),
            position,
            is_condition: usage == Use::Condition,
            may_move_before: None,
        };
        let is_implied = |instruction: &&mut Instruction| {
            let is_written = |span| arguments.iter().any(|argument| argument.span == span);
            let mut results = instruction.operands.iter().filter(|operand| operand.kind.is_result());
            results.any(|operand| operand.is(VarId::RESULT) && !is_written(operand.span))
        };
        if let Some(instruction) = instructions.iter_mut().rfind(is_implied) {
            instruction.origin = Origin::ImpliedResult(Box::new(implied()));
        }
    }
    Ok(instructions)
}

fn warn_of_numbers_read_as_variables(scope: &mut Scope, call: &Call, instructions: &[Instruction]) {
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

/// A command that the compiler adds for the author's arguments, which are in binary order.
pub(super) fn for_role(
    resolver: &mut Resolver,
    role: Role,
    arguments: &[ResolvedArgument],
) -> Checked<Vec<Instruction>> {
    let command = resolver.scope.role(role)?;
    let piece = Piece::Command(command, arguments.iter().map(ResolvedArgument::for_assembler).collect());
    instructions_for(resolver, command.name, &[piece], arguments)
}

pub(super) fn argument(resolver: &mut Resolver, expr: &Expr, context: Context) -> Checked<ResolvedArgument> {
    let scope = &mut *resolver.scope;
    let span = scope.reporter.span(expr.at);
    let meaning = match &expr.kind {
        ExprKind::Name(name) if scope.labels.contains(*name) => Meaning::Label(*name),
        ExprKind::Name(name) => match scope.find(*name, span) {
            Some(constant) => Meaning::Constant(constant?),
            None => Meaning::Undefined(*name),
        },
        ExprKind::Action(body) if context == Context::Code => Meaning::InlineAction(resolver.inline_action(body, span)),
        _ if context == Context::Code && messages::is_string(expr) => {
            let string = StringLiteral::read(expr, scope.host, &mut scope.reporter)?;
            Meaning::String(resolver.file.generated_labels.fresh(), Box::new(string))
        }
        _ => {
            let constant = evaluate(scope, expr)?;
            if !slips::flag_arithmetic(scope, expr, false) {
                slips::variable_arithmetic(scope, expr, constant.value);
            }
            Meaning::Constant(constant)
        }
    };
    Ok(ResolvedArgument { meaning, span, name: expr.as_name().map(|name| name.symbol) })
}

fn forbid_second_movement(scope: &mut Scope, arguments: &[ResolvedArgument]) -> Checked<()> {
    for argument in arguments {
        if let Meaning::Undefined(name) = argument.meaning
            && scope.commands.find(&mut scope.assembler, name, Context::Action).is_some()
        {
            let error = Diagnostic::new(Code::MisplacedMovement, format!("'{name}' is a movement, not a count"));
            return scope.reporter.fail(error.help("put each movement on a line of its own"), argument.span.into());
        }
    }
    Ok(())
}

fn expand<'a>(
    scope: &mut Scope<'a>,
    callee: &Callee,
    arguments: &[ResolvedArgument],
    usage: Use,
) -> Result<Expansion<'a>, Diagnostic> {
    let arguments: Vec<_> = arguments.iter().map(ResolvedArgument::for_assembler).collect();
    scope.commands.expand(&mut scope.assembler, callee, &arguments, usage, scope.reporter.here)
}

/// A label may share its name with a constant, which is what it means where no label can stand.
fn prefer_constants(resolver: &mut Resolver, callee: &Callee, arguments: &mut [ResolvedArgument], usage: Use) {
    let mut ambiguous = Vec::new();
    for (index, argument) in arguments.iter_mut().enumerate().take(MOST_OPERANDS) {
        if let Meaning::Label(name) = argument.meaning
            && let Some(Ok(constant)) = resolver.scope.constant(name, argument.span)
        {
            argument.meaning = Meaning::Constant(constant);
            ambiguous.push((index, name));
        }
    }
    for (index, name) in ambiguous {
        let probe = Meaning::Label(resolver.file.generated_labels.fresh());
        let constant = std::mem::replace(&mut arguments[index].meaning, probe);
        let probe = arguments[index].for_assembler();
        let pieces = expand(resolver.scope, callee, arguments, usage).map_or(Vec::new(), |expansion| expansion.pieces);
        let is_target = |(kind, operand): (Kind, _)| kind.is_relative() && operand == probe;
        let takes_label = pieces.iter().flat_map(Piece::operands).any(is_target);
        arguments[index].meaning = if takes_label { Meaning::Label(name) } else { constant };
    }
}

/// A macro that tests an argument fails on a name with no value, and cannot say why it has none.
fn explain(scope: &mut Scope, error: Diagnostic, command: Symbol, arguments: &[ResolvedArgument]) -> Reported {
    let span = error.span().unwrap_or(scope.reporter.here);
    let blamed = arguments.iter().find(|argument| argument.span == span && error.code == Code::UndefinedSymbol);
    let error = match blamed.map(|argument| &argument.meaning) {
        Some(Meaning::Label(name) | Meaning::Undefined(name)) => scope.undefined(*name),
        Some(Meaning::String(..)) => takes_no_text(command),
        Some(Meaning::InlineAction(_)) => takes_no_action(command),
        _ => error,
    };
    scope.reporter.report(error.at(span))
}

/// The instructions of one call, if each argument suits the operands that it reached.
fn instructions_for(
    resolver: &mut Resolver,
    command: Symbol,
    pieces: &[Piece],
    arguments: &[ResolvedArgument],
) -> Checked<Vec<Instruction>> {
    let here = resolver.scope.reporter.here;
    let mut instructions: Vec<_> = pieces.iter().map(|piece| Instruction::of_piece(piece, here)).collect();
    let (strings, mut outcome) = (resolver.file.strings.len(), Ok(()));
    for argument in arguments {
        outcome = check_argument(resolver.scope, command, &instructions, argument).and(outcome);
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
    check_kinds(resolver.scope, command, pieces, arguments);
    resolver.count_instructions(instructions.len())?;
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
    for piece in pieces.iter().filter(|_| !arguments.is_empty()) {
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

fn check_argument(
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

fn takes_no_text(command: Symbol) -> Diagnostic {
    Diagnostic::new(Code::MisplacedString, format!("'{command}' takes no text here")).help(
        "check the order of the arguments; for a command of your own, name its 'text' under [commands.custom] in rotom.toml",
    )
}

fn takes_no_action(command: Symbol) -> Diagnostic {
    Diagnostic::new(Code::MisplacedAction, format!("'{command}' takes no action here"))
        .help("check the order of the arguments: an action is the last one of 'ApplyMovement'")
}
