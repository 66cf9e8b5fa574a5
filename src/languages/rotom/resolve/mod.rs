//! Name resolution: from statements to the typed tree.
//!
//! An include or a `#define` changes what later names and macros mean, so this is one walk in source order,
//! and it also expands each command. It goes on after an error, and leaves out the statement that has it.

mod argument;
mod call;
mod choice;
mod condition;
mod declare;
mod evaluate;
mod expansions;
mod labels;
mod menu;
mod menu_plan;
mod scope;
mod slips;
mod table;
#[cfg(test)]
mod tests;
mod unknown;
mod visible;

use super::instruction::{Instruction, Op, Operand, Origin};
use super::reporter::Checked;
use super::syntax::{self, At, Call, DataSize, Expr, Name, Pragma};
use super::typed::{Action, Branch, File, Label, Statement, StatementKind, Test};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::{MAX_ALIGNMENT, Width};
use crate::languages::asm::Argument;
use crate::languages::commands::{Context, Kind};

pub(super) use evaluate::evaluate;
pub(super) use labels::script_of_other_map;
pub(super) use scope::{Directive, Finished, Scope};
pub(crate) use table::slots;
pub(crate) use visible::VisibleNames;

const MAX_INSTRUCTIONS: usize = 2_000_000;

pub(super) fn resolve(statements: &[syntax::Statement], scope: &mut Scope) -> File {
    let mut file = File::default();
    file.layout.slots = table::entries(statements, &mut scope.reporter);
    labels::collect(scope, statements);
    let mut resolver = Resolver { scope, file, is_in_loop: false, next_action_is_unaligned: false, instructions: 0 };
    let body = resolver.block(statements);
    if let (Some((_, pragma)), Some(script)) = (&resolver.file.layout.table, resolver.file.layout.slots.first()) {
        let error = Diagnostic::new(Code::DuplicateSlot, "This file takes its jump table from another")
            .also(*pragma, "it is named here")
            .help(format!("write '{}:', and give it a slot in that table", script.name));
        resolver.scope.reporter.report(error.at(script.span));
    }
    File { body, ..resolver.file }
}

struct Resolver<'s, 'a> {
    scope: &'s mut Scope<'a>,
    /// All but the body.
    file: File,
    is_in_loop: bool,
    next_action_is_unaligned: bool,
    instructions: usize,
}

impl Resolver<'_, '_> {
    fn block(&mut self, block: &[syntax::Statement]) -> Vec<Statement> {
        let (outer, mut resolved) = (self.scope.reporter.here, Vec::with_capacity(block.len()));
        for statement in block {
            if self.scope.reporter.is_stopped() {
                break;
            }
            let span = statement.at.0.unwrap_or(outer);
            self.scope.reporter.here = span;
            resolved.extend(self.statement(&statement.kind).map(|kind| Statement { kind, span }));
        }
        self.scope.reporter.here = outer;
        resolved
    }

    /// None for a statement that emits nothing, or that has an error.
    fn statement(&mut self, statement: &syntax::StatementKind) -> Option<StatementKind> {
        use syntax::StatementKind as Written;
        let here = self.scope.reporter.here;
        match statement {
            Written::Blank | Written::Comment { .. } => {}
            Written::Include { path, angled } => self.scope.include(path, *angled, here),
            Written::Define { name, parameters, body } => {
                declare::define(self.scope, *name, parameters.as_deref(), body)
            }
            Written::Alias { value, name } => declare::alias(self.scope, *name, value),
            Written::Pragma(pragma) => return self.pragma(pragma).map(StatementKind::Instructions),
            Written::Script { name, .. } | Written::Label(name) => {
                return labels::place(self.scope, *name).map(StatementKind::Label);
            }
            Written::Action { name, body } => {
                let is_aligned = !std::mem::take(&mut self.next_action_is_unaligned);
                let label = labels::place(self.scope, *name);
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
                let outer = std::mem::replace(&mut self.is_in_loop, true);
                let body = self.block(&branch.body);
                self.is_in_loop = outer;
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

    fn conditional(&mut self, written: &[syntax::Branch], otherwise: Option<&[syntax::Statement]>) -> StatementKind {
        let (header, mut branches) = (self.scope.reporter.here, Vec::with_capacity(written.len()));
        for branch in written {
            let span = if branches.is_empty() { header } else { self.scope.reporter.span(branch.condition.at) };
            self.scope.reporter.here = span;
            let mut test = condition::test(self, &branch.condition);
            if branches.is_empty() {
                may_move_before(first_setup(&mut test), header);
            }
            branches.push(Branch { test, span, body: self.block(&branch.body) });
        }
        super::warn::result_lost_between_tests(&branches, &mut self.scope.reporter);
        StatementKind::If { branches, otherwise: otherwise.map(|body| self.block(body)) }
    }

    fn inside_loop(&mut self, keyword: &str) -> bool {
        if !self.is_in_loop {
            let error = Diagnostic::new(Code::OutsideLoop, format!("'{keyword}' is not inside a 'while'"));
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
                Argument::Name(label.symbol, span)
            }
            None => Argument::Number(evaluate(self.scope, expr)?.value, span),
        };
        Ok(Instruction::new(Op::Data(width), vec![Operand::new(Kind::Plain, value, here)], here))
    }

    /// The body of an action, with its `EndMovement`.
    fn movements(&mut self, body: &[syntax::Statement]) -> Vec<Instruction> {
        let (header, mut movements) = (self.scope.reporter.here, Vec::with_capacity(body.len() + 1));
        for statement in body.iter().filter(|statement| !statement.kind.is_trivia()) {
            self.scope.reporter.here = statement.at.0.unwrap_or(header);
            let resolved = match &statement.kind {
                syntax::StatementKind::Command(call) => call::statement(self, call, Context::Action).ok(),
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
        let end = Call { name: Name::from("EndMovement"), arguments: Vec::new() };
        movements.extend(call::statement(self, &end, Context::Action).unwrap_or_default());
        movements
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
        Test::Known(_) => &mut [],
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
