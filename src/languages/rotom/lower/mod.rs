//! From the tree of a file to a flat list of steps.

mod call;
mod condition;
mod labels;
mod menu;
mod menu_plan;
mod structure;

use super::messages::Message;
use super::scope::{Checked, Scope};
use super::step::{GENERATED, Op, Step};
use super::syntax::{At, Block, Call, DataSize, Expr, Name, Pragma, Statement, StatementKind};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{Condition, VarId};
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::{ALIGNMENT, MAX_ALIGNMENT, Width};
use crate::languages::asm::Argument;
use crate::languages::commands::{Context, Piece, Role};

use labels::Labels;

const MAX_STEPS: usize = 2_000_000;

#[derive(Default)]
pub(super) struct Lowered<'a> {
    pub steps: Vec<Step<'a>>,
    pub messages: Vec<Message>,
    pub case_calls: Vec<CaseCall<'a>>,
    /// The steps with which each menu builder takes the touch screen and gives it back.
    pub touch_menus: Vec<[usize; 2]>,
    /// An assembly file that stands in for the jump table.
    pub table: Option<(String, Span)>,
    pub table_markers: Option<u8>,
    pub unpadded: bool,
}

/// A case that only calls, lowered as a jump past it, the call and a jump out of the `match`.
pub(super) struct CaseCall<'a> {
    pub first_step: usize,
    pub subject: VarId,
    pub target: Symbol,
    /// Does for all three if the callee leaves the subject alone.
    pub short: Op<'a>,
}

#[derive(Clone, Copy)]
struct Loop {
    test: Symbol,
    end: Symbol,
}

struct Lowering<'s, 'a> {
    scope: &'s mut Scope<'a>,
    out: Lowered<'a>,
    labels: Labels,
    generated_labels: usize,
    innermost_loop: Option<Loop>,
    inline_actions: Vec<Step<'a>>,
    next_action_is_unaligned: bool,
}

pub(super) fn lower<'a>(file: &[Statement], scope: &mut Scope<'a>) -> Lowered<'a> {
    let mut lowering = Lowering {
        labels: Labels::collect(file, scope),
        scope,
        out: Lowered { steps: Vec::with_capacity(file.len() * 3 / 2), ..Lowered::default() },
        generated_labels: 0,
        innermost_loop: None,
        inline_actions: Vec::new(),
        next_action_is_unaligned: false,
    };
    lowering.block(file);
    lowering.out.steps.append(&mut lowering.inline_actions);
    lowering.out
}

impl<'a> Lowering<'_, 'a> {
    fn block(&mut self, block: &[Statement]) {
        let outer = self.scope.here;
        for statement in block {
            if self.scope.is_stopped() {
                return;
            }
            self.scope.here = statement.at.0.unwrap_or(outer);
            self.statement(&statement.kind);
            if self.out.steps.len() + self.inline_actions.len() > MAX_STEPS {
                let message = format!("This script grows past the limit of {MAX_STEPS} instructions");
                self.scope.report(Diagnostic::new(Code::Limit, message).at(self.scope.here));
            }
        }
        self.scope.here = outer;
    }

    fn statement(&mut self, statement: &StatementKind) {
        match statement {
            StatementKind::Blank | StatementKind::Comment { .. } => {}
            StatementKind::Include { path, angled } => self.scope.include(path, *angled, self.scope.here),
            StatementKind::Define { name, parameters, body } => self.scope.define(*name, parameters.as_deref(), body),
            StatementKind::Pragma(pragma) => self.pragma(pragma),
            StatementKind::Alias { value, name } => self.scope.alias(*name, value),
            StatementKind::Script { name, .. } | StatementKind::Label(name) => self.named_label(*name),
            StatementKind::Action { name, body } => {
                let aligned = !std::mem::take(&mut self.next_action_is_unaligned);
                self.action(*name, body, aligned);
            }
            StatementKind::Command(call) => _ = self.command(call, Context::Code),
            StatementKind::If { branches, otherwise } => self.conditional(branches, otherwise.as_ref()),
            StatementKind::While(branch) => self.repetition(branch),
            StatementKind::Match(choice) => self.choice(choice),
            StatementKind::Menu(menu) => self.menu(menu),
            StatementKind::Break => self.leave_loop("break", |labels| labels.end),
            StatementKind::Continue => self.leave_loop("continue", |labels| labels.test),
        }
    }

    fn pragma(&mut self, pragma: &Pragma) {
        match pragma {
            Pragma::TableMarkers(count) => self.out.table_markers = Some(*count),
            Pragma::Table(path) => {
                if let Some((_, first)) = self.out.table.replace((path.clone(), self.scope.here)) {
                    let error = Diagnostic::new(Code::DuplicateDefinition, "A file has only one jump table");
                    self.scope
                        .report_at(error.also(first, "first given here").help("remove one of them"), At::default());
                }
            }
            Pragma::NoFinalPadding => self.out.unpadded = true,
            Pragma::Unaligned => self.next_action_is_unaligned = true,
            Pragma::Align(bytes) => {
                if let Ok(bytes) = self.scope.number_in(bytes, 1, MAX_ALIGNMENT, "an alignment") {
                    self.push(Op::Align(bytes as usize));
                }
            }
            Pragma::Data { size, values } => values.iter().for_each(|value| _ = self.data(*size, value)),
            Pragma::ConvertedFrom { .. } => {}
        }
    }

    fn data(&mut self, size: DataSize, expr: &Expr) -> Checked<()> {
        let span = self.scope.span(expr.at);
        let width = match size {
            DataSize::U8 => Width::U8,
            DataSize::U16 => Width::U16,
            DataSize::U32 => Width::U32,
        };
        let label = expr.as_name().filter(|name| width == Width::U32 && self.labels.contains(name.symbol));
        let value = match label {
            Some(label) => Argument::Name(label.symbol, span),
            None => Argument::Number(self.scope.number(expr)?, span),
        };
        self.push(Op::Data(width, value));
        Ok(())
    }

    fn action(&mut self, name: Name, body: &Block, aligned: bool) {
        let header = self.scope.here;
        self.push(Op::Action(name.symbol));
        if aligned {
            self.push(Op::Align(ALIGNMENT));
        }
        self.named_label(name);
        for statement in body {
            self.scope.here = statement.at.0.unwrap_or(header);
            match &statement.kind {
                StatementKind::Command(call) => _ = self.command(call, Context::Action),
                StatementKind::Pragma(data @ Pragma::Data { .. }) => self.pragma(data),
                other if other.is_trivia() => {}
                _ => {
                    let error = Diagnostic::new(Code::NotAMovement, "An action holds only movements");
                    self.scope.report_at(error.help("move this out of the action, into a script"), At::default());
                }
            }
        }
        self.scope.here = header;
        _ = self.command(&Call { name: "EndMovement".into(), arguments: Vec::new() }, Context::Action);
    }

    /// Its movements go after everything else.
    fn inline_action(&mut self, body: &Block, span: Span) -> Symbol {
        let label = self.new_label();
        let (statement, start) = (std::mem::replace(&mut self.scope.here, span), self.out.steps.len());
        self.action(label.into(), body, true);
        self.inline_actions.extend(self.out.steps.drain(start..));
        self.scope.here = statement;
        label
    }

    fn push(&mut self, op: Op<'a>) {
        self.out.steps.push(Step { op, span: self.scope.here });
    }

    fn named_label(&mut self, name: Name) {
        let span = self.scope.span(name.at);
        if self.labels.is_first_definition(name.symbol) {
            self.out.steps.push(Step { op: Op::Label(name.symbol), span });
        }
    }

    fn new_label(&mut self) -> Symbol {
        self.generated_labels += 1;
        Symbol::new(&format!("{GENERATED}{}", self.generated_labels))
    }

    fn place(&mut self, label: Symbol) {
        self.push(Op::Label(label));
    }

    fn number(&self, value: impl Into<i64>) -> Argument {
        Argument::Number(value.into(), self.scope.here)
    }

    fn op(&mut self, role: Role, operands: &[Argument]) -> Op<'a> {
        let command = self.scope.role(role);
        command.map_or(Op::Removed, |command| Op::Piece(Piece::Command(command, operands.to_vec())))
    }

    /// Always one step. The operands are in binary order.
    fn role(&mut self, role: Role, operands: &[Argument]) {
        let op = self.op(role, operands);
        self.push(op);
    }

    fn jump(&mut self, target: Symbol) {
        self.role(Role::Jump, &[Argument::Name(target, self.scope.here)]);
    }

    fn jump_if(&mut self, condition: Condition, target: Symbol) {
        let op = self.conditionally(Role::JumpIf, condition, target);
        self.push(op);
    }

    fn conditionally(&mut self, role: Role, condition: Condition, target: Symbol) -> Op<'a> {
        self.op(role, &[self.number(condition.code()), Argument::Name(target, self.scope.here)])
    }
}
