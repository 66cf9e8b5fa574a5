//! Commands: from a call to the instructions that it stands for.

use super::argument::{
    Meaning, ResolvedArgument, argument, check_argument, instructions_for, takes_no_action, takes_no_text,
    warn_of_numbers_read_as_variables,
};
use super::arithmetic::{self, Computed};
use super::expansions::{ArgumentKey, CallKey, CallSite, MOST_ARGUMENTS};
use super::scope::Scope;
use super::{Resolver, unknown};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::VarId;
use crate::base::source::Symbol;
use crate::languages::commands::{Callee, Context, Expansion, Kind, Piece, Role, Use};
use crate::languages::rotom::instruction::{
    Constant, ConstantKind, ImpliedResult, Instruction, Operand, Origin, Variable,
};
use crate::languages::rotom::reporter::{Checked, Reported};
use crate::languages::rotom::syntax::{Call, Expr, Name};

/// More than any command has.
const MOST_OPERANDS: usize = 32;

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
        pass_large_numbers_in_variables(resolver, callee, &mut arguments, usage)?;
        tell_locals_apart(resolver.scope, &mut arguments);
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
    let mut instructions = expand_and_check(resolver, callee, name, &arguments, context, usage)?;
    resolver.count_instructions(instructions.len())?;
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
            let is_written = |operand: &Operand| arguments.iter().any(|it| operand.is_argument(it.for_assembler()));
            let mut results = instruction.operands.iter().filter(|operand| operand.kind.is_result());
            results.any(|operand| operand.is(VarId::RESULT) && !is_written(operand))
        };
        if let Some(instruction) = instructions.iter_mut().rfind(is_implied) {
            instruction.origin = Origin::ImpliedResult(Box::new(implied()));
        }
    }
    Ok(instructions)
}

fn expand_and_check(
    resolver: &mut Resolver,
    callee: &Callee,
    command: Symbol,
    arguments: &[ResolvedArgument],
    context: Context,
    usage: Use,
) -> Checked<Vec<Instruction>> {
    let scope = &mut *resolver.scope;
    let identity =
        identify(scope, arguments).map(|(arguments, site)| (CallKey { command, context, usage, arguments }, site));
    if let Some(instructions) = identity.as_ref().and_then(|(key, site)| scope.expansions.get(key, site)) {
        let labels = arguments.iter().filter(|argument| matches!(argument.meaning, Meaning::Label(_)));
        let checks = labels.map(|label| check_argument(scope, command, &instructions, label));
        let outcome = checks.fold(Ok(()), Result::and);
        return outcome.map(|()| instructions);
    }
    let reported = scope.reporter.diagnostics().len();
    let expanded = expand(scope, callee, arguments, usage);
    let expansion = expanded.map_err(|error| explain(scope, error, command, arguments))?;
    if let Some(warning) = expansion.warning {
        _ = scope.reporter.check::<()>(Err(warning), scope.reporter.here);
    }
    let instructions = instructions_for(resolver, command, &expansion.pieces, arguments)?;
    if let Some((key, site)) = identity.filter(|_| resolver.scope.reporter.diagnostics().len() == reported) {
        resolver.scope.expansions.keep(key, site, &instructions);
    }
    Ok(instructions)
}

/// None for a call that is not to be kept. Only Rotom text gives each argument a place of its own.
fn identify(scope: &Scope, arguments: &[ResolvedArgument]) -> Option<([ArgumentKey; MOST_ARGUMENTS], CallSite)> {
    if scope.syntax.is_none() || arguments.len() > MOST_ARGUMENTS {
        return None;
    }
    let mut keys = [ArgumentKey::Absent; MOST_ARGUMENTS];
    let mut site = CallSite { span: scope.reporter.here, arguments: [None; MOST_ARGUMENTS] };
    for (index, argument) in arguments.iter().enumerate() {
        let (key, label) = match argument.meaning {
            Meaning::Constant(constant) => {
                (ArgumentKey::Constant { constant, is_named: argument.name.is_some() }, None)
            }
            Meaning::Label(label) => (ArgumentKey::Label, Some(label)),
            _ => return None,
        };
        (keys[index], site.arguments[index]) = (key, Some((argument.span, label)));
    }
    Some((keys, site))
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

/// Where the game would take a number such as `value(20000)` for a variable, it is given one that holds the number.
fn pass_large_numbers_in_variables(
    resolver: &mut Resolver,
    callee: &Callee,
    arguments: &mut [ResolvedArgument],
    usage: Use,
) -> Checked<()> {
    for index in 0..arguments.len().min(MOST_OPERANDS) {
        let Meaning::Constant(Constant { value, kind: ConstantKind::Exact }) = arguments[index].meaning else {
            continue;
        };
        if !matches!(value, -0x8000..0 | 0x4000..=0xFFFF) {
            continue;
        }
        let pieces = expand(resolver.scope, callee, arguments, usage).map_or(Vec::new(), |expansion| expansion.pieces);
        let written = arguments[index].for_assembler();
        let reads_variable =
            |(kind, operand): (Kind, _)| operand == written && (kind.is_flexible() || kind == Kind::Read);
        if pieces.iter().flat_map(Piece::operands).any(reads_variable) {
            let local = arithmetic::temporary(resolver, Computed::Known(value as u16))?;
            arguments[index].meaning = Meaning::Constant(Variable::Local(local).into());
        }
    }
    Ok(())
}

/// A macro sees each local as a variable that no other argument names, so its operands can be traced back.
fn tell_locals_apart(scope: &Scope, arguments: &mut [ResolvedArgument]) {
    let mut spare = scope.commands.variables().saved.clone().rev().map(i64::from);
    for index in 0..arguments.len() {
        let is_free = |number: &i64| {
            !arguments.iter().any(|it| matches!(it.meaning, Meaning::Constant(it) if it.value == *number))
        };
        if let Meaning::Constant(constant @ Constant { kind: ConstantKind::Local(_), .. }) = arguments[index].meaning
            && let Some(value) = spare.find(is_free)
        {
            arguments[index].meaning = Meaning::Constant(Constant { value, ..constant });
        }
    }
}

fn forbid_second_movement(scope: &mut Scope, arguments: &[ResolvedArgument]) -> Checked<()> {
    for argument in arguments {
        if let Meaning::Undefined(name) = argument.meaning
            && scope.commands.find(&mut scope.assembler, name, Context::Action).is_some()
        {
            let error = Diagnostic::new(Code::MisplacedMovement, format!("'{name}' is a movement, not a count"));
            return scope.reporter.fail(
                error.help("put each movement on a line of its own, or a comma between them in 'action(...)'"),
                argument.span.into(),
            );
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
