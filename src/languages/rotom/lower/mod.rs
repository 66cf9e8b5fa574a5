//! Lowering: from the typed tree to blocks. Each structure has one fixed shape, which converted scripts rely on.

mod case_calls;
mod menu;

use super::blocks::{Block, Content};
use super::instruction::{Constant, Instruction, Op, Origin, Value, Variable};
use super::reporter::Reporter;
use super::typed::{
    Action, Branch, Case, CaseBody, Comparand, Comparison, For, Label, LabelMaker, Match, Statement, StatementKind,
    Test,
};
use crate::base::game::{Condition, VarId};
use crate::base::source::{Span, Symbol};
use crate::languages::asm::Argument;
use crate::languages::commands::{Commands, Role};

pub(super) use case_calls::guard_case_calls;
pub(super) use menu::{open_dialog_once, share_touch_screen};

pub(super) fn lower(
    body: Vec<Statement>,
    inline_actions: Vec<Action>,
    labels: LabelMaker,
    commands: &Commands,
    reporter: &mut Reporter,
) -> Vec<Block> {
    let span = reporter.here;
    let mut builder = Builder { commands, reporter, blocks: Vec::new(), labels, span };
    statements(&mut builder, body, None);
    inline_actions.into_iter().for_each(|action| builder.action(action));
    builder.blocks
}

/// Appends labels and instructions to the blocks of a file.
struct Builder<'a> {
    commands: &'a Commands,
    reporter: &'a mut Reporter,
    blocks: Vec<Block>,
    labels: LabelMaker,
    /// What the source map shows for the instructions that are added now.
    span: Span,
}

impl Builder<'_> {
    fn start_block(&mut self, label: Option<Label>) {
        self.blocks.push(Block { label, content: Content::Code, instructions: Vec::new() });
    }

    fn place(&mut self, name: Symbol) {
        self.start_block(Some(Label { name, span: self.span }));
    }

    fn action(&mut self, Action { label, header, is_aligned, movements }: Action) {
        self.blocks.push(Block { label, content: Content::Movements { header, is_aligned }, instructions: movements });
    }

    fn extend(&mut self, instructions: impl IntoIterator<Item = Instruction>) {
        match self.blocks.last_mut() {
            Some(Block { content: Content::Code, instructions: block, .. }) => block.extend(instructions),
            _ => {
                self.start_block(None);
                self.extend(instructions);
            }
        }
    }

    fn number(&self, value: impl Into<i64>) -> Argument {
        Argument::Number(value.into(), self.span)
    }

    /// Adds the command that has this role. The operands are in binary order.
    fn command(&mut self, role: Role, operands: &[Argument]) {
        self.command_from(Origin::Plain, role, operands);
    }

    fn command_from(&mut self, origin: Origin, role: Role, operands: &[Argument]) {
        if let Ok(command) = self.reporter.check_once(self.commands.role(role), self.span) {
            self.extend([Instruction { origin, ..Instruction::of_command(command, operands, self.span) }]);
        }
    }

    fn jump(&mut self, target: Symbol) {
        self.command(Role::Jump, &[Argument::Name(target, self.span)]);
    }

    fn jump_if(&mut self, condition: Condition, target: Symbol) {
        self.command(Role::JumpIf, &[self.number(condition.code()), Argument::Name(target, self.span)]);
    }

    fn compare(&mut self, Comparison { subject, other, span, form }: Comparison) {
        let (role, other) = match other {
            Comparand::Value(value) => (Role::CompareValue, Constant::number(value)),
            Comparand::Variable(variable) => (Role::CompareVariables, variable.into()),
        };
        if let Some(comparison) = self.command_of_values(role, &[subject.into(), other]) {
            (comparison.origin, comparison.operands[1].span) = (Origin::Comparison(form), span);
        }
    }

    fn command_of_values(&mut self, role: Role, values: &[Constant]) -> Option<&mut Instruction> {
        let command = self.reporter.check_once(self.commands.role(role), self.span).ok()?;
        self.extend([Instruction::of_values(command, values, self.span)]);
        self.blocks.last_mut()?.instructions.last_mut()
    }

    fn last_instruction(&self) -> Option<&Instruction> {
        self.blocks.last().filter(|block| matches!(block.content, Content::Code))?.instructions.last()
    }

    /// Jumps to `end`, unless nothing can get here.
    fn leave(&mut self, end: Symbol) {
        let goes_on = |last: &Instruction| last.command(self.commands).is_none_or(|command| !command.ends);
        if self.last_instruction().is_none_or(goes_on) {
            self.command_from(Origin::Leave, Role::Jump, &[Argument::Name(end, self.span)]);
        }
    }

    fn label(&mut self, label: Label) {
        let leads_here = |last: &Instruction| {
            matches!(last.origin, Origin::Leave) && last.operands[0].value == Value::Label(label.name)
        };
        if self.last_instruction().is_some_and(leads_here) {
            self.blocks.last_mut().and_then(|block| block.instructions.pop());
        }
        self.start_block(Some(label));
    }

    fn unreachable(&mut self) {
        self.extend([Instruction::new(Op::Unreachable, Vec::new(), self.span)]);
    }
}

/// Where `continue` and `break` lead.
#[derive(Clone, Copy)]
struct Loop {
    test: Symbol,
    end: Symbol,
}

fn statements(out: &mut Builder, body: Vec<Statement>, innermost: Option<Loop>) {
    let outer = out.span;
    for statement in body {
        out.span = statement.span;
        match statement.kind {
            StatementKind::Label(label) => out.label(label),
            StatementKind::Inline(body) => statements(out, body, innermost),
            StatementKind::Leave(end) => out.leave(end),
            StatementKind::For(each) => counted_loop(out, *each),
            StatementKind::Action(action) => out.action(action),
            StatementKind::Instructions(instructions) => out.extend(instructions),
            StatementKind::If { branches, otherwise } => conditional(out, branches, otherwise, innermost),
            StatementKind::While(branch) => repetition(out, *branch),
            StatementKind::Match(choice) => self::choice(out, *choice, innermost),
            StatementKind::Menu(menu) => menu::lower(out, *menu),
            StatementKind::Break => out.jump(innermost.expect("'break' is resolved only in a loop").end),
            StatementKind::Continue => out.jump(innermost.expect("'continue' is resolved only in a loop").test),
        }
    }
    out.span = outer;
}

/// Jumps to `target` when the test's outcome is `when`, and else goes on.
fn jump_when(out: &mut Builder, test: Test, when: bool, target: Symbol) {
    // The outcome of the left side that makes the right side needless.
    let deciding = matches!(test, Test::Or(_));
    match test {
        Test::Known(truth) if truth == when => out.jump(target),
        Test::Known(_) => {}
        Test::Not(inner) => jump_when(out, *inner, !when, target),
        Test::After(code, inner) => {
            statements(out, code, None);
            jump_when(out, *inner, when, target);
        }
        Test::And(sides) | Test::Or(sides) => {
            let [left, right] = *sides;
            let decided = if deciding == when { target } else { out.labels.fresh() };
            jump_when(out, left, deciding, decided);
            jump_when(out, right, when, target);
            if decided != target {
                out.place(decided);
            }
        }
        Test::Compare { setup, comparison, holds } => {
            out.extend(setup);
            out.compare(comparison);
            out.jump_if(if when { holds } else { holds.inverse() }, target);
        }
        Test::Flag { setup, flag, is_set } => {
            out.extend(setup);
            if let Some((flag, span)) = flag {
                out.command(Role::CheckFlag, &[Argument::Number(flag, span)]);
            }
            out.jump_if(if is_set == when { Condition::FLAG_SET } else { Condition::FLAG_UNSET }, target);
        }
    }
}

fn conditional(out: &mut Builder, branches: Vec<Branch>, otherwise: Option<Vec<Statement>>, innermost: Option<Loop>) {
    let (span, end, count) = (out.span, out.labels.fresh(), branches.len());
    for (index, branch) in branches.into_iter().enumerate() {
        let is_last = index + 1 == count && otherwise.is_none();
        let next = if is_last { end } else { out.labels.fresh() };
        out.span = branch.span;
        jump_when(out, branch.test, false, next);
        statements(out, branch.body, innermost);
        if !is_last {
            out.jump(end);
            out.place(next);
        }
    }
    statements(out, otherwise.unwrap_or_default(), innermost);
    out.span = span;
    out.place(end);
}

fn repetition(out: &mut Builder, branch: Branch) {
    let labels = Loop { test: out.labels.fresh(), end: out.labels.fresh() };
    out.place(labels.test);
    jump_when(out, branch.test, false, labels.end);
    statements(out, branch.body, Some(labels));
    out.jump(labels.test);
    out.place(labels.end);
}

fn counted_loop(out: &mut Builder, For { branch, step }: For) {
    let (top, labels) = (out.labels.fresh(), Loop { test: out.labels.fresh(), end: out.labels.fresh() });
    out.place(top);
    jump_when(out, branch.test, false, labels.end);
    statements(out, branch.body, Some(labels));
    out.place(labels.test);
    statements(out, step, Some(labels));
    out.jump(top);
    out.place(labels.end);
}

fn choice(out: &mut Builder, Match { setup, cases, otherwise }: Match, innermost: Option<Loop>) {
    let (span, end, count) = (out.span, out.labels.fresh(), cases.len());
    let last_overlap = cases.iter().rposition(|case| case.overlaps);
    out.extend(setup);
    for (index, Case { values, ranges, body, .. }) in cases.into_iter().enumerate() {
        let is_last = index + 1 == count && otherwise.is_none();
        let (start, next_case) = (out.labels.fresh(), if is_last { end } else { out.labels.fresh() });
        for (position, [first, last]) in ranges.iter().enumerate() {
            let is_only_chance = values.is_empty() && position + 1 == ranges.len();
            let outside = if is_only_chance { next_case } else { out.labels.fresh() };
            out.span = first.span;
            out.compare(*first);
            out.jump_if(Condition::Less, outside);
            out.compare(*last);
            if is_only_chance {
                out.jump_if(Condition::Greater, outside);
            } else {
                out.jump_if(Condition::LessEqual, start);
                out.place(outside);
            }
        }
        for (position, value) in values.iter().enumerate() {
            out.span = value.span;
            out.compare(*value);
            match body {
                CaseBody::Jump(_) | CaseBody::Call(_) => {}
                CaseBody::Statements(_) if position + 1 < values.len() => out.jump_if(Condition::Equal, start),
                CaseBody::Statements(_) => out.jump_if(Condition::Different, next_case),
            }
        }
        match body {
            CaseBody::Jump(target) => {
                out.span = target.span;
                out.jump_if(Condition::Equal, target.name);
                continue;
            }
            // A later case may match the same value, so this one has to jump out of the `match`.
            CaseBody::Call(callee) if last_overlap > Some(index) => {
                out.span = callee.span;
                out.jump_if(Condition::Different, next_case);
                out.command(Role::Call, &[Argument::Name(callee.name, callee.span)]);
                out.jump(end);
            }
            CaseBody::Call(callee) => {
                out.span = callee.span;
                let origin = match values.first() {
                    Some(value) if !is_last => {
                        // A local's variable is filled in once it has one.
                        let subject = if let Variable::Game(id) = value.subject { id } else { VarId::FIRST };
                        Origin::CaseCall { subject, next_case, end }
                    }
                    _ => Origin::Plain,
                };
                let operands = [out.number(Condition::Equal.code()), Argument::Name(callee.name, callee.span)];
                out.command_from(origin, Role::CallIf, &operands);
            }
            CaseBody::Statements(body) => {
                if values.len() + ranges.len() > 1 {
                    out.place(start);
                }
                statements(out, body, innermost);
                if !is_last {
                    out.jump(end);
                }
            }
        }
        if !is_last {
            out.place(next_case);
        }
    }
    out.span = span;
    statements(out, otherwise.unwrap_or_default(), innermost);
    out.place(end);
}
