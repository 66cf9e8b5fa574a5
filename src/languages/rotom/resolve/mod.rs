//! Name resolution: from statements to the typed tree.
//!
//! An include or a `#define` changes what later names and macros mean, so this is one walk in source order,
//! and it also expands each command. It goes on after an error, and leaves out the statement that has it.

mod argument;
mod arithmetic;
mod assign;
mod bindings;
mod call;
mod choice;
mod condition;
mod conditional;
mod declare;
mod evaluate;
mod expansions;
mod labels;
mod library;
mod menu;
mod menu_plan;
mod procs;
mod scope;
mod slips;
mod steps;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod unknown;
mod visible;

use super::instruction::{Constant, Instruction, LocalId, Op, Operand, Origin};
use super::reporter::Checked;
use super::steps::Tests;
use super::syntax::{self, At, Call, DataSize, Declaration, Expr, ExprKind, Name, Pragma, Slots};
use super::typed::{Action, Branch, File, Label, Local, Statement, StatementKind, Test};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::{MAX_ALIGNMENT, Width};
use crate::languages::asm::Argument;
use crate::languages::commands::{Context, Kind, Role};

pub(crate) use conditional::{Decision, Names};
pub(super) use evaluate::evaluate;
pub(super) use labels::script_of_other_map;
pub(crate) use library::{STANDARD_LIBRARY, standard_library};
pub(super) use scope::{Directive, Finished, Scope};
pub(crate) use steps::STEPS;
pub(crate) use table::slots;
pub(crate) use visible::VisibleNames;

const MAX_INSTRUCTIONS: usize = 2_000_000;

pub(super) fn resolve(statements: &[syntax::Statement], scope: &mut Scope) -> File {
    labels::collect(scope, statements);
    let mut resolver = Resolver {
        tests: scope.host.tested_folder().map(|_| Tests::default()),
        scope,
        file: File::default(),
        out: Vec::with_capacity(statements.len()),
        headers: Vec::new(),
        procs: procs::Procs::default(),
        libraries: library::Libraries::default(),
        nesting: 0,
        is_in_loop: false,
        next_action_is_unaligned: false,
        instructions: 0,
    };
    procs::declare_all(&mut resolver, statements);
    if resolver.tests.is_none() || steps::check_file(&mut resolver, statements) {
        resolver.statements(statements);
    }
    let body = std::mem::take(&mut resolver.out);
    resolver.file.layout.slots = table::entries(&resolver.headers, &mut resolver.scope.reporter);
    if let (Some((_, pragma)), Some(script)) = (&resolver.file.layout.table, resolver.file.layout.slots.first()) {
        let error = Diagnostic::new(Code::DuplicateSlot, "This file takes its jump table from another")
            .also(*pragma, "it is named here")
            .help(format!("write '{}:', and give it a slot in that table", script.name));
        resolver.scope.reporter.report(error.at(script.span));
    }
    File { body, tests: resolver.tests.unwrap_or_default(), ..resolver.file }
}

struct Resolver<'s, 'a> {
    scope: &'s mut Scope<'a>,
    /// All but the body.
    file: File,
    /// The block so far. Code that works out a value goes here, before the statement that needs it.
    out: Vec<Statement>,
    /// The script headers that `#if` has not left out.
    headers: Vec<(Name, Slots)>,
    procs: procs::Procs,
    libraries: library::Libraries,
    /// How many blocks and operators are around this place, through every call of a proc. 0 at the top of a file.
    nesting: usize,
    /// None in any file but one of tests.
    tests: Option<Tests>,
    is_in_loop: bool,
    next_action_is_unaligned: bool,
    instructions: usize,
}

impl Resolver<'_, '_> {
    fn block(&mut self, block: &[syntax::Statement]) -> Vec<Statement> {
        let mark = self.scope.bindings.mark();
        let ((), resolved) = self.capture(|resolver| resolver.statements(block));
        self.scope.bindings.release(mark);
        resolved
    }

    /// Gives the code that `resolve` emits, instead of adding it to the block.
    fn capture<T>(&mut self, resolve: impl FnOnce(&mut Self) -> T) -> (T, Vec<Statement>) {
        let outer = std::mem::take(&mut self.out);
        self.nesting += 1;
        let outcome = resolve(self);
        self.nesting -= 1;
        (outcome, std::mem::replace(&mut self.out, outer))
    }

    fn statements(&mut self, block: &[syntax::Statement]) {
        let outer = self.scope.reporter.here;
        for statement in block {
            if self.scope.reporter.is_stopped() {
                break;
            }
            let span = statement.at.0.unwrap_or(outer);
            self.scope.reporter.here = span;
            if procs::count_statement(self).is_ok()
                && let Some(kind) = self.statement(&statement.kind)
            {
                self.out.push(Statement { kind, span });
            }
        }
        self.scope.reporter.here = outer;
    }

    fn emit(&mut self, kind: StatementKind) {
        self.out.push(Statement { kind, span: self.scope.reporter.here });
    }

    /// Emits the command that has this role. The values are in binary order.
    fn emit_command(&mut self, origin: Origin, role: Role, values: &[Constant]) -> Checked<()> {
        let command = self.scope.role(role)?;
        let instruction = Instruction { origin, ..Instruction::of_values(command, values, self.scope.reporter.here) };
        self.emit(StatementKind::Instructions(vec![instruction]));
        self.count_instructions(1)
    }

    fn emit_label(&mut self, name: Symbol) {
        self.emit(StatementKind::Label(Label { name, span: self.scope.reporter.here }));
    }

    /// With no name, a temporary.
    fn new_local(&mut self, name: Option<Name>) -> LocalId {
        let span = self.scope.reporter.span(name.map_or(At::default(), |name| name.at));
        self.file.locals.push(Local { name: name.map(|name| name.symbol), span });
        LocalId(self.file.locals.len() as u32 - 1)
    }

    fn loop_body(&mut self, body: &[syntax::Statement]) -> Vec<Statement> {
        let outer = std::mem::replace(&mut self.is_in_loop, true);
        let body = self.block(body);
        self.is_in_loop = outer;
        body
    }

    /// None for a statement that emits nothing, or that has an error.
    fn statement(&mut self, statement: &syntax::StatementKind) -> Option<StatementKind> {
        use syntax::StatementKind as Written;
        let here = self.scope.reporter.here;
        match statement {
            Written::Blank | Written::Comment { .. } => {}
            Written::Include { path, angled } => self.scope.include(path, *angled, here),
            Written::Define { name, parameters: None, body }
                if let Some(value) = declare::defined_string(self.scope, *name, body) =>
            {
                declare::text(self, *name, &value)
            }
            Written::Define { name, parameters, body } => {
                declare::define(self.scope, *name, parameters.as_deref(), body)
            }
            Written::Alias { value, name } => declare::alias(self.scope, *name, value),
            Written::Pragma(pragma) => return self.pragma(pragma).map(StatementKind::Instructions),
            Written::Script { name, slots } => {
                self.scope.bindings.release(0);
                self.headers.extend(slots.iter().map(|range| (*name, *range)));
                let last = self.out.last().map(|last| &last.kind);
                let is_repeated = matches!(last, Some(StatementKind::Label(last)) if last.name == name.symbol);
                return labels::place(self.scope, *name, is_repeated).map(StatementKind::Label);
            }
            Written::Label(name) => return labels::place(self.scope, *name, false).map(StatementKind::Label),
            Written::Declare { kind: Declaration::Const, name, value } => declare::constant(self, *name, value),
            Written::Declare { kind: Declaration::Text, name, value } => declare::text(self, *name, value),
            Written::Declare { kind: Declaration::Var, name, value } => _ = assign::declare(self, *name, value),
            Written::Enum(members) => return declare::enumeration(self, members),
            Written::Import(path) => return library::import(self, path),
            Written::Assign { target, operator, value } => _ = assign::assign(self, target, *operator, value),
            Written::For(each) => return assign::counted_loop(self, each),
            Written::Proc(_) => {}
            Written::Test { name, body } => _ = steps::test(self, name, body),
            Written::MenuBlock(block) => return Some(menu::block(self, block)),
            Written::Conditional(branches) => {
                let taken = conditional::taken(self.scope, branches);
                procs::declare_all(self, taken);
                self.statements(taken);
            }
            Written::Command(call) if procs::takes(self, call) => _ = procs::statement(self, call),
            Written::Command(call) if steps::takes(self, call) => _ = steps::statement(self, call),
            Written::Action { name, body } => {
                let is_aligned = !std::mem::take(&mut self.next_action_is_unaligned);
                let label = labels::place(self.scope, *name, false);
                return Some(StatementKind::Action(Action {
                    label,
                    header: here,
                    is_aligned,
                    movements: self.movements(body),
                }));
            }
            Written::Command(call) => {
                return call::statement(self, call, Context::Code).ok().map(StatementKind::Instructions);
            }
            Written::If { branches, otherwise } => return Some(self.conditional(branches, otherwise.as_deref())),
            Written::While(branch) => {
                let test = condition::test(self, &branch.condition);
                let body = self.loop_body(&branch.body);
                return Some(StatementKind::While(Box::new(Branch { test, span: here, body })));
            }
            Written::Match(choice) => {
                let mut choice = choice::resolve(self, choice);
                may_move_before(&mut choice.setup, here);
                return Some(StatementKind::Match(Box::new(choice)));
            }
            Written::Menu(menu) => return Some(StatementKind::Menu(Box::new(menu::resolve(self, menu)))),
            Written::Break => return self.inside_loop("break").then_some(StatementKind::Break),
            Written::Continue => return self.inside_loop("continue").then_some(StatementKind::Continue),
        }
        None
    }

    fn conditional<'t>(
        &mut self,
        written: &'t [syntax::Branch],
        mut otherwise: Option<&'t [syntax::Statement]>,
    ) -> StatementKind {
        let (header, mut branches) = (self.scope.reporter.here, Vec::with_capacity(written.len()));
        let mut is_pruned = false;
        // A jump may lead into a branch that is never taken.
        let bodies = written.iter().flat_map(|branch| &branch.body).chain(otherwise.into_iter().flatten());
        let has_label = || bodies.clone().any(|it| it.any(&mut |kind| matches!(kind, syntax::StatementKind::Label(_))));
        for branch in written {
            let span = if branches.is_empty() { header } else { self.scope.reporter.span(branch.condition.at) };
            self.scope.reporter.here = span;
            let mut test = condition::test(self, &branch.condition);
            if let Test::Known(is_taken) = test
                && self.scope.bindings.are_named_in(&branch.condition)
                && !has_label()
            {
                (is_pruned, self.scope.has_skipped_code) = (true, true);
                if is_taken {
                    otherwise = Some(&branch.body);
                    break;
                }
                continue;
            }
            if branches.is_empty() && !is_pruned {
                may_move_before(first_setup(&mut test), header);
            }
            branches.push(Branch { test, span, body: self.block(&branch.body) });
        }
        super::warn::result_lost_between_tests(&branches, &mut self.scope.reporter);
        let kind = StatementKind::If { branches, otherwise: otherwise.map(|body| self.block(body)) };
        if is_pruned { StatementKind::Inline(vec![Statement { kind, span: header }]) } else { kind }
    }

    fn inside_loop(&mut self, keyword: &str) -> bool {
        if !self.is_in_loop {
            let error = Diagnostic::new(Code::OutsideLoop, format!("'{keyword}' is not inside a loop"));
            let help = "remove it: a case of a 'match' never runs into the next";
            self.scope.reporter.report_at(error.help(help), At::default());
        }
        self.is_in_loop
    }

    /// None for a pragma that emits nothing.
    fn pragma(&mut self, pragma: &Pragma) -> Option<Vec<Instruction>> {
        let (layout, here) = (&mut self.file.layout, self.scope.reporter.here);
        match pragma {
            Pragma::TableMarkers(count) => layout.table_markers = Some(*count),
            Pragma::Table(path) => {
                if let Some((_, first)) = layout.table.replace((path.clone(), here)) {
                    let error = Diagnostic::new(Code::DuplicateDefinition, "A file has only one jump table");
                    self.scope
                        .reporter
                        .report(error.at(here).also(first, "first given here").help("remove one of them"));
                }
            }
            Pragma::NoFinalPadding => layout.is_unpadded = true,
            Pragma::Unaligned => self.next_action_is_unaligned = true,
            Pragma::ConvertedFrom { .. } => {}
            Pragma::Align(bytes) => {
                let bytes = evaluate::number_in(self.scope, bytes, 1, MAX_ALIGNMENT, "an alignment").ok()?;
                return Some(vec![Instruction::new(Op::Align(bytes as usize), Vec::new(), here)]);
            }
            Pragma::Data { size, values } => {
                return Some(values.iter().filter_map(|value| self.data(*size, value).ok()).collect());
            }
        }
        None
    }

    fn data(&mut self, size: DataSize, expr: &Expr) -> Checked<Instruction> {
        let (here, span) = (self.scope.reporter.here, self.scope.reporter.span(expr.at));
        let width = match size {
            DataSize::U8 => Width::U8,
            DataSize::U16 => Width::U16,
            DataSize::U32 => Width::U32,
        };
        let value = match expr.as_name().filter(|name| width == Width::U32 && self.scope.labels.contains(name.symbol)) {
            Some(label) => {
                self.scope.note_label(label);
                Argument::Name(self.scope.labels.actual(label.symbol), span)
            }
            None => Argument::Number(evaluate(self.scope, expr)?.value, span),
        };
        Ok(Instruction::new(Op::Data(width), vec![Operand::new(Kind::Plain, value, here)], here))
    }

    /// The body of an action, with its `EndMovement`.
    fn movements(&mut self, body: &[syntax::Statement]) -> Vec<Instruction> {
        let mut movements = Vec::with_capacity(body.len() + 1);
        self.add_movements(body, &mut movements);
        let end = Call { name: Name::from("EndMovement"), arguments: Vec::new() };
        movements.extend(call::statement(self, &end, Context::Action).unwrap_or_default());
        movements
    }

    fn add_movements(&mut self, body: &[syntax::Statement], movements: &mut Vec<Instruction>) {
        let header = self.scope.reporter.here;
        for statement in body.iter().filter(|statement| !statement.kind.is_trivia()) {
            self.scope.reporter.here = statement.at.0.unwrap_or(header);
            let resolved = match &statement.kind {
                syntax::StatementKind::Command(call) => self.line_of_movements(call).ok(),
                syntax::StatementKind::Conditional(branches) => {
                    let taken = conditional::taken(self.scope, branches);
                    self.add_movements(taken, movements);
                    None
                }
                syntax::StatementKind::Pragma(data @ Pragma::Data { .. }) => self.pragma(data),
                _ => {
                    let error = Diagnostic::new(Code::NotAMovement, "An action holds only movements");
                    self.scope
                        .reporter
                        .report_at(error.help("move this out of the action, into a script"), At::default());
                    None
                }
            };
            movements.extend(resolved.unwrap_or_default());
        }
        self.scope.reporter.here = header;
    }

    /// In `WalkLeft 2, FaceUp`, what looks like a second argument is the next movement.
    fn line_of_movements(&mut self, line: &Call) -> Checked<Vec<Instruction>> {
        if line.arguments.len() < 2 {
            return call::statement(self, line, Context::Action);
        }
        let mut calls = vec![Call { name: line.name, arguments: line.arguments[..1].to_vec() }];
        for expr in &line.arguments[1..] {
            let next = match &expr.kind {
                ExprKind::Call(call) => Some((**call).clone()),
                _ => expr.as_name().map(|name| Call { name, arguments: Vec::new() }),
            };
            let is_movement = |call: &Call| {
                self.scope.peek(call.name.symbol).is_none()
                    && call::find_callee(self.scope, call.name.symbol, Context::Action).is_some()
            };
            match next.filter(is_movement) {
                Some(call) => calls.push(call),
                None => calls.last_mut().expect("it starts with one").arguments.push(expr.clone()),
            }
        }
        let mut movements = Vec::new();
        for call in &calls {
            movements.extend(call::statement(self, call, Context::Action)?);
        }
        Ok(movements)
    }

    /// Gives the label under which the movements are stored.
    fn inline_action(&mut self, body: &[syntax::Statement], span: Span) -> Symbol {
        let name = self.file.generated_labels.fresh();
        let statement = std::mem::replace(&mut self.scope.reporter.here, span);
        let movements = self.movements(body);
        self.scope.reporter.here = statement;
        self.file.inline_actions.push(Action {
            label: Some(Label { name, span }),
            header: span,
            is_aligned: true,
            movements,
        });
        name
    }

    /// Macros can expand without bound, where everything else is bounded by the size of the file.
    fn count_instructions(&mut self, added: usize) -> Checked<()> {
        self.instructions += added;
        if self.instructions <= MAX_INSTRUCTIONS {
            return Ok(());
        }
        let message = format!("This script grows past the limit of {MAX_INSTRUCTIONS} instructions");
        self.scope.reporter.fail(Diagnostic::new(Code::Limit, message), At::default())
    }
}

/// The commands of a test that run whatever its outcome.
fn first_setup(test: &mut Test) -> &mut [Instruction] {
    match test {
        Test::Known(_) | Test::After(..) => &mut [],
        Test::Not(inner) => first_setup(inner),
        Test::And(sides) | Test::Or(sides) => first_setup(&mut sides[0]),
        Test::Compare { setup, .. } | Test::Flag { setup, .. } => setup,
    }
}

fn may_move_before(setup: &mut [Instruction], statement: Span) {
    for instruction in setup {
        if let Origin::ImpliedResult(implied) = &mut instruction.origin {
            implied.may_move_before = Some(statement);
        }
    }
}
