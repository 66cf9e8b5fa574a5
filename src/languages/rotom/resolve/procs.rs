//! Procs. Each call is replaced by a copy of the body, so an argument can be anything that has a name.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::arithmetic::{self, Computed};
use super::bindings::{Binding, Bound, StoredAction};
use super::{Resolver, call, labels, steps, text};
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::NameKind;
use crate::languages::commands::{Context, Role};
use crate::languages::rotom::instruction::{ConstantKind, Variable};
use crate::languages::rotom::reporter::Checked;
use crate::languages::rotom::syntax::{self, At, Call, Expr, ExprKind, Name, Proc, Statement};
use crate::languages::rotom::typed::StatementKind;

/// The most statements that the copies of procs may add to one file.
const MAX_STATEMENTS: usize = 10_000;
/// The most blocks and operators that may be around a call.
const MAX_NESTING: usize = 96;

#[derive(Default)]
pub(super) struct Procs {
    declared: FxHashMap<Symbol, Declared>,
    /// The copy being compiled.
    current: Option<Frame>,
    statements: usize,
}

#[derive(Clone)]
struct Declared {
    proc: Rc<Proc>,
    span: Span,
    /// It is written in the file being compiled, and not in a library.
    is_own: bool,
}

#[derive(Clone, Copy)]
struct Frame {
    end: Symbol,
    /// None where the caller ignores the result.
    result: Option<Variable>,
}

impl Procs {
    pub fn contains(&self, name: Symbol) -> bool {
        self.declared.contains_key(&name)
    }
}

/// A proc can be called above the place where it is written.
pub(super) fn declare_all(resolver: &mut Resolver, block: &[Statement]) {
    for statement in block {
        let syntax::StatementKind::Proc(proc) = &statement.kind else { continue };
        let (scope, name) = (&mut *resolver.scope, proc.name);
        let span = scope.reporter.span(name.at);
        scope.has_skipped_code = true;
        scope.note_use(name, |_| Some((NameKind::Macro, span)));
        for (index, parameter) in proc.parameters.iter().enumerate() {
            scope.note_use(*parameter, |_| Some((NameKind::Constant, parameter.at.0?)));
            if let Some(first) = proc.parameters[..index].iter().find(|first| first.symbol == parameter.symbol) {
                let error = labels::defined_twice(parameter.symbol, scope.reporter.span(first.at));
                scope.reporter.report_at(error, parameter.at);
            }
        }
        let declared = Declared { proc: Rc::new((**proc).clone()), span, is_own: !resolver.libraries.is_reading() };
        if let Some(first) = resolver.procs.declared.insert(name.symbol, declared) {
            scope.reporter.report_at(labels::defined_twice(name.symbol, first.span), name.at);
        }
    }
}

pub(super) fn count_statement(resolver: &mut Resolver) -> Checked<()> {
    resolver.procs.statements += usize::from(resolver.procs.current.is_some());
    if resolver.procs.statements <= MAX_STATEMENTS {
        return Ok(());
    }
    let message = format!("The calls of procs grow past the limit of {MAX_STATEMENTS} statements");
    let help = "each call is a copy of the proc: call it in a loop, or make it a label and 'Call' that";
    resolver.scope.reporter.fail(Diagnostic::new(Code::Limit, message).help(help), At::default())
}

fn is_return(call: &Call) -> bool {
    call.name.symbol.as_str().eq_ignore_ascii_case("return")
}

/// Whether the line calls a proc or leaves one.
pub(super) fn takes(resolver: &Resolver, call: &Call) -> bool {
    resolver.procs.contains(call.name.symbol) || resolver.procs.current.is_some() && is_return(call)
}

pub(super) fn statement(resolver: &mut Resolver, call: &Call) -> Checked<()> {
    let Some(frame) = resolver.procs.current.filter(|_| is_return(call)) else {
        warn_of_ignored_failure(resolver, call);
        return inline(resolver, call, None);
    };
    let value = match &call.arguments[..] {
        [] => Computed::Known(0),
        [value] => arithmetic::number(resolver, value)?,
        [_, second, ..] => {
            let error = Diagnostic::new(Code::InvalidProc, "A proc has only one result");
            return resolver.scope.reporter.fail(error.help("put the other in one of the tree's variables"), second.at);
        }
    };
    if let Some(result) = frame.result {
        arithmetic::store(resolver, result, value)?;
    }
    resolver.emit(StatementKind::Leave(frame.end));
    Ok(())
}

fn has_result(proc: &Proc) -> bool {
    let mut gives_value =
        |kind: &_| matches!(kind, syntax::StatementKind::Command(it) if is_return(it) && !it.arguments.is_empty());
    proc.body.iter().any(|statement| statement.any(&mut gives_value))
}

/// Each result in the standard library tells whether the player got something. An author's own may mean anything.
fn warn_of_ignored_failure(resolver: &mut Resolver, call: &Call) {
    let (name, proc) = (call.name.symbol, &resolver.procs.declared[&call.name.symbol].proc);
    // Only the standard library has no positions of its own.
    if proc.name.at.0.is_none() && !resolver.procs.declared[&name].is_own && has_result(proc) {
        let warning =
            Diagnostic::new(Code::IgnoredResult, format!("The script goes on alike whether or not '{name}' fails"))
                .note("with a full Bag or party, the player gets nothing")
                .help(format!("write 'if {name}(...) then' around what should happen only after it worked"));
        resolver.scope.reporter.report_at(warning, call.name.at);
    }
}

/// A call in an expression, which is written at `at`.
pub(super) fn value(resolver: &mut Resolver, call: &Call, at: At) -> Checked<Computed> {
    let Declared { proc, span, .. } = &resolver.procs.declared[&call.name.symbol];
    if !has_result(proc) {
        let error = Diagnostic::new(Code::InvalidProc, format!("'{}' has no result", call.name.symbol))
            .also(*span, "it has no 'Return VALUE'")
            .help("give it one, or call it on a line of its own");
        return resolver.scope.reporter.fail(error, call.name.at);
    }
    let statement = resolver.scope.reporter.here;
    resolver.scope.reporter.here = resolver.scope.reporter.span(at);
    let result = resolver.new_local(None);
    let outcome = inline(resolver, call, Some(Variable::Local(result)));
    resolver.scope.reporter.here = statement;
    outcome.map(|()| Computed::Temporary(result))
}

fn check_call(resolver: &mut Resolver, call: &Call, Declared { proc, span, .. }: &Declared) -> Checked<()> {
    let (name, reporter) = (call.name.symbol, &mut resolver.scope.reporter);
    let error = if let Some(start) = reporter.calls.iter().position(|(caller, _)| *caller == name) {
        let circle: Vec<_> = reporter.calls[start..].iter().map(|(caller, _)| caller.as_str()).collect();
        Diagnostic::new(Code::InvalidProc, format!("'{name}' calls itself"))
            .note(format!("{} calls {name}", circle.join(" calls ")))
            .help("repeat with 'while' or 'for' instead")
    } else if resolver.nesting > MAX_NESTING {
        Diagnostic::new(Code::Limit, format!("Procs, blocks and operators are nested more than {MAX_NESTING} deep"))
            .help("make one of the procs a label, and 'Call' that")
    } else if call.arguments.len() != proc.parameters.len() {
        let (given, wanted) = (call.arguments.len(), proc.parameters.len());
        let code = if given > wanted { Code::TooManyArguments } else { Code::InvalidProc };
        let names: Vec<_> = proc.parameters.iter().map(|parameter| parameter.symbol.as_str()).collect();
        Diagnostic::new(code, format!("'{name}' takes {}, and is given {given}", counted(wanted, "argument")))
            .also(*span, "defined here")
            .help(format!("write '{name}({})'", names.join(", ")))
    } else {
        return Ok(());
    };
    reporter.fail(error, call.name.at)
}

fn inline(resolver: &mut Resolver, call: &Call, result: Option<Variable>) -> Checked<()> {
    let declared = resolver.procs.declared[&call.name.symbol].clone();
    resolver.scope.note_use(call.name, |_| Some((NameKind::Macro, declared.span)));
    check_call(resolver, call, &declared)?;
    let proc = &*declared.proc;
    let arguments = proc.parameters.iter().zip(&call.arguments);
    let arguments: Vec<_> = arguments.map(|(parameter, expr)| pass(resolver, proc, *parameter, expr)).collect();
    let arguments = arguments.into_iter().collect::<Checked<Vec<_>>>()?;

    let frame = Frame { end: resolver.file.generated_labels.fresh(), result };
    let private = private_labels(resolver, proc)?;
    let scope = &mut *resolver.scope;
    let (mark, syntax) = (scope.bindings.mark(), scope.syntax);
    let hidden = std::mem::replace(&mut scope.bindings.hidden, mark);
    let outer_labels = std::mem::replace(&mut scope.labels.private, private);
    scope.syntax = syntax.filter(|_| declared.is_own);
    scope.reporter.calls.push((call.name.symbol, scope.reporter.here));
    for (parameter, bound) in proc.parameters.iter().zip(arguments) {
        let binding = Binding { is_parameter: true, ..Binding::new(bound, scope.reporter.span(parameter.at)) };
        scope.bindings.add_to_block(parameter.symbol, binding);
    }
    labels::collect(scope, &proc.body);
    let (outer, was_in_loop) = (resolver.procs.current.replace(frame), std::mem::take(&mut resolver.is_in_loop));

    let body = resolver.block(&proc.body);

    (resolver.procs.current, resolver.is_in_loop) = (outer, was_in_loop);
    let scope = &mut *resolver.scope;
    scope.reporter.calls.pop();
    scope.bindings.release(mark);
    (scope.bindings.hidden, scope.labels.private, scope.syntax) = (hidden, outer_labels, syntax);

    let has_returned = matches!(body.last().map(|last| &last.kind), Some(StatementKind::Leave(_)));
    resolver.emit(StatementKind::Inline(body));
    if let Some(result) = result.filter(|_| !has_returned) {
        arithmetic::store(resolver, result, Computed::Known(0))?;
    }
    resolver.emit_label(frame.end);
    Ok(())
}

/// A name for each label of this copy of the proc.
fn private_labels(resolver: &mut Resolver, proc: &Proc) -> Checked<FxHashMap<Symbol, Symbol>> {
    let (mut private, mut called) = (FxHashMap::default(), Vec::new());
    for statement in &proc.body {
        statement.any(&mut |kind| {
            match kind {
                syntax::StatementKind::Label(name) => {
                    _ = private.insert(name.symbol, resolver.file.generated_labels.fresh())
                }
                syntax::StatementKind::Command(call) if call.name.symbol.folded().as_str().starts_with("call") => {
                    called.extend(call.arguments.last().and_then(Expr::as_name));
                }
                _ => {}
            }
            false
        });
    }
    let Some(label) = called.into_iter().find(|label| private.contains_key(&label.symbol)) else { return Ok(private) };
    let error = Diagnostic::new(Code::InvalidProc, "A label inside a proc cannot be called")
        .note("'Return' leaves the whole proc")
        .help("make that code a proc of its own");
    resolver.scope.reporter.fail(error, label.at)
}

/// What a parameter stands for in one call.
fn pass(resolver: &mut Resolver, proc: &Proc, parameter: Name, expr: &Expr) -> Checked<Bound> {
    if let Some(bound) = steps::passed(resolver, expr) {
        return Ok(bound);
    }
    if let Some(string) = text::string(resolver, expr) {
        return Ok(Bound::String(Rc::new(text::with_values_kept(resolver, string?)?)));
    }
    let span = resolver.scope.reporter.span(expr.at);
    if let ExprKind::Action(body) = &expr.kind {
        let label = Cell::new(Some(resolver.inline_action(body, span)));
        return Ok(Bound::Action(Rc::new(StoredAction { body: Vec::new(), span, label })));
    }
    if let Some(name) = expr.as_name() {
        let scope = &mut *resolver.scope;
        let passed = match scope.bindings.get(name.symbol) {
            Some(binding) => Some(binding.bound.clone()).filter(|it| matches!(it, Bound::Label(_) | Bound::Action(_))),
            None => scope.labels.contains(name.symbol).then(|| Bound::Label(scope.labels.actual(name.symbol))),
        };
        if let Some(passed) = passed {
            scope.note_label(name);
            return Ok(passed);
        }
    }
    let computed = arithmetic::compute(resolver, expr)?;
    if let Computed::Known(constant) = computed
        && (constant.kind == ConstantKind::Flag || !is_changed(resolver, proc, parameter.symbol))
    {
        return Ok(Bound::Constant(Ok(constant)));
    }
    let value = arithmetic::as_number(resolver, computed, expr)?;
    let local = Variable::Local(resolver.new_local(Some(parameter)));
    arithmetic::store(resolver, local, value)?;
    Ok(Bound::Constant(Ok(local.into())))
}

/// Whether the proc gives the parameter a new value, so that even a constant needs a variable.
fn is_changed(resolver: &mut Resolver, proc: &Proc, parameter: Symbol) -> bool {
    let is_named = |expr: &Expr| expr.kind == ExprKind::Name(parameter);
    let mut changes = |kind: &syntax::StatementKind| match kind {
        syntax::StatementKind::Assign { target, .. } => is_named(target),
        syntax::StatementKind::Command(call) if call.arguments.first().is_some_and(is_named) => {
            let role = call::find_callee(resolver.scope, call.name.symbol, Context::Code).and_then(|it| it.role);
            call.name.symbol.folded() == "setvar"
                || role.is_some_and(|role| role.assigns() || matches!(role, Role::Add | Role::Subtract))
        }
        _ => false,
    };
    proc.body.iter().any(|statement| statement.any(&mut changes))
}
