//! The ways to write a run of bytes as assembly, from the most readable to the surest.

use rustc_hash::FxHashMap;

use super::outline::Outline;
use super::words::Words;
use crate::analysis::decode::Instruction;
use crate::base::game::{BankId, Condition, MovementId};
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::{Field, Offset, Program, Width};
use crate::jobs::convert::literals::Named;
use crate::languages::commands::{Kind, Role, TextPlace};
use crate::languages::rotom::syntax::{Call, Expr, ExprKind, Pragma, StatementKind};

/// Lines of assembly.
pub(super) type Form = Vec<String>;

/// HeartGold's `Switch` leaves its value here.
const SWITCHED: u32 = 0x8008;

pub(super) struct Speller<'a> {
    pub words: Words<'a>,
    pub outline: Outline<'a>,
    pub program: &'a Program,
    pub literals: &'a [Named],
    /// The name to use for each place that something leads to.
    pub targets: FxHashMap<Offset, String>,
    /// The labels of the source, under names that assembly allows.
    pub labels: FxHashMap<Symbol, String>,
}

pub(super) fn line(name: impl std::fmt::Display, operands: &[String]) -> String {
    format!("{name} {}", operands.join(", ")).trim_end().to_owned()
}

pub(super) fn end_of(field: &Field) -> Offset {
    Offset::new(field.offset.index() + field.width.bytes())
}

/// Where a distance leads.
pub(super) fn target_of(field: &Field, program: &Program) -> Option<Offset> {
    let distance = field.width.read(&program.bytes[field.offset.index()..]);
    distance.filter(|_| field.relative && field.width == Width::U32).map(|by| Offset(end_of(field).0.wrapping_add(by)))
}

impl<'a> Speller<'a> {
    pub fn forms(&mut self, fields: &[Field]) -> Vec<Form> {
        let position = fields[0].statement.start;
        let mut forms = Vec::new();
        match self.outline.leaves.get(&position) {
            Some(StatementKind::Command(call)) => forms.extend(self.as_written(call, fields).map(|line| vec![line])),
            Some(StatementKind::Pragma(Pragma::Data { .. })) => {
                return vec![self.data(fields, true), self.data(fields, false)];
            }
            _ => {}
        }
        if self.outline.movements.contains(&position) {
            forms.extend(self.movements(fields));
        } else if let Some(instructions) = self.instructions(fields) {
            forms.extend(self.shorthands(&instructions).into_iter().flatten());
            for is_symbolic in [true, false] {
                forms.extend(
                    instructions.iter().map(|one| self.instruction(one, is_symbolic)).collect::<Option<Form>>(),
                );
            }
        }
        forms.push(self.data(fields, false));
        forms.dedup();
        forms
    }

    pub fn instructions(&self, fields: &[Field]) -> Option<Vec<Instruction<'a>>> {
        let bytes = &self.program.bytes[..end_of(fields.last()?).index()];
        let (mut at, mut all) = (fields[0].offset, Vec::new());
        while at.index() < bytes.len() {
            let instruction = Instruction::read(&self.words.converter.commands, bytes, at).ok()?;
            at = instruction.end;
            all.push(instruction);
        }
        Some(all)
    }

    pub fn as_written(&mut self, call: &Call, fields: &[Field]) -> Option<String> {
        let name = self.words.assembler.find_macro(call.name.symbol)?.name;
        let argument = |expr: &Expr| match fields.iter().find(|field| Some(field.span) == expr.at.0) {
            Some(field) if field.relative || self.literal(field.span, field.value).is_some() => {
                Some(self.operand(field, Kind::Plain, true))
            }
            Some(field) => self.expression(expr).or_else(|| Some(self.number(field))),
            None => self.expression(expr),
        };
        let mut written = line(name, &call.arguments.iter().map(argument).collect::<Option<Vec<_>>>()?);
        for external in call.arguments.iter().filter(|expr| matches!(expr.kind, ExprKind::External { .. })) {
            written += &format!(" // {external}");
        }
        Some(written)
    }

    fn expression(&mut self, expr: &Expr) -> Option<String> {
        let label = expr.as_name().filter(|name| !self.words.is_defined(name.symbol));
        label.and_then(|name| self.labels.get(&name.symbol).cloned()).or_else(|| self.words.constant(expr))
    }

    fn literal(&self, span: Span, value: Option<i64>) -> Option<&'a Named> {
        self.literals.iter().find(|literal| literal.span == span && Some(literal.id.0.into()) == value)
    }

    fn number(&self, field: &Field) -> String {
        let stored = || field.width.read(&self.program.bytes[field.offset.index()..]).unwrap_or(0).into();
        field.value.unwrap_or_else(stored).to_string()
    }

    fn operand(&mut self, field: &Field, kind: Kind, is_symbolic: bool) -> String {
        if let Some(label) = target_of(field, self.program).and_then(|target| self.targets.get(&target)) {
            return field.awaits.and_then(|name| self.labels.get(&name)).unwrap_or(label).clone();
        }
        let value = field.value.filter(|_| is_symbolic);
        value.and_then(|value| self.symbol(field, kind, value)).unwrap_or_else(|| self.number(field))
    }

    fn symbol(&mut self, field: &Field, kind: Kind, value: i64) -> Option<String> {
        // A menu's fields know only the menu, and not which of its texts they came from.
        let texts = self.outline.menus.get(&field.statement.start).into_iter().flatten();
        let is_text = |is_prompt| matches!(kind, Kind::Text(text) if is_prompt == (text.place == TextPlace::Dialog));
        let mut places: Vec<_> = texts.filter(|(_, is_prompt)| is_text(*is_prompt)).map(|(text, _)| *text).collect();
        places.extend(self.outline.operands.get(&field.span));
        let written = places.into_iter().find_map(|expr| self.written(expr, value));
        let implied = |words: &Words<'_>| match kind {
            Kind::Bank => words.variable(value).or_else(|| words.bank(BankId(value.try_into().ok()?))),
            _ => words.variable(value).filter(|_| kind.needs_variable() || kind.is_flexible()),
        };
        written.or_else(|| implied(&self.words))
    }

    /// `expr` in assembly, if that is what gave `value`.
    fn written(&mut self, expr: &Expr, value: i64) -> Option<String> {
        let text = match self.literal(expr.at.0?, Some(value)) {
            Some(literal) => {
                self.words.need(literal.header?);
                literal.name.clone()
            }
            None => self.words.constant(expr),
        };
        text.filter(|text| self.words.value(text) == Some(value))
    }

    fn operands(&mut self, instruction: &Instruction<'_>, is_symbolic: bool) -> Option<Vec<String>> {
        let (program, kinds) = (self.program, instruction.operands().map(|(operand, _)| operand.kind));
        let operand =
            |(index, kind)| Some(self.operand(program.field_at(instruction.offset_of(index))?, kind, is_symbolic));
        kinds.enumerate().map(operand).collect()
    }

    fn instruction(&mut self, instruction: &Instruction<'_>, is_symbolic: bool) -> Option<String> {
        let (name, order) = instruction.command.spell(&instruction.values);
        self.words.assembler.find_macro(name)?;
        let operands = self.operands(instruction, is_symbolic)?;
        Some(line(name, &order.into_iter().map(|index| operands[index].clone()).collect::<Vec<_>>()))
    }

    /// The macros that the decomps write a test and its jump with, where the tree has them.
    fn shorthands(&mut self, instructions: &[Instruction<'_>]) -> Option<Vec<Form>> {
        let [test, jump] = instructions else { return None };
        let verb = if is_test_and_jump(test, jump)? == Role::JumpIf { "goto" } else { "call" };
        let holds = Condition::from_code(jump.value_of(Kind::Condition)?.into())?;
        let (tested, label) = (self.operands(test, true)?, self.operands(jump, true)?.pop()?);
        let ending = match (test.role()?, holds) {
            (Role::CheckFlag, Condition::FLAG_SET) => "set",
            (Role::CheckFlag, Condition::FLAG_UNSET) => "unset",
            (Role::CheckTrainerFlag, Condition::FLAG_SET) => "defeated",
            (Role::CheckTrainerFlag, Condition::FLAG_UNSET) => "not_defeated",
            _ => ["lt", "eq", "gt", "le", "ge", "ne"][usize::from(holds.code())],
        };
        let (name, all) = (format!("{verb}_if_{ending}"), [&tested[..], std::slice::from_ref(&label)].concat());
        let call = |name: &str, operands: &[String]| Some(line(self.words.find_macro(name, operands.len())?, operands));
        let is_case = name == "goto_if_eq" && test.values.first() == Some(&SWITCHED);
        let whole = is_case.then(|| call("case", &all[1..])).flatten().or_else(|| call(&name, &all));
        let apart = call("compare", &tested).zip(call(&name, &[label]));
        Some(whole.map(|line| vec![line]).into_iter().chain(apart.map(|(test, jump)| vec![test, jump])).collect())
    }

    fn movements(&mut self, fields: &[Field]) -> Option<Form> {
        let movement = |step: &[Field]| {
            let [id, count] = step else { return None };
            let id = MovementId(id.value?.try_into().ok()?);
            let length = self.operand(count, Kind::Plain, true);
            let Some(definition) = self.words.assembler.find_macro(self.words.converter.commands.movement_name(id))
            else {
                // Older trees have one macro for any step, and one for the last.
                let (name, operands) =
                    if id == MovementId::END { ("step_end", vec![]) } else { ("step", vec![id.0.to_string(), length]) };
                return Some(line(self.words.find_macro(name, operands.len())?, &operands));
            };
            let is_implied =
                definition.parameters.first().is_none_or(|first| count.value == Some(1) && !first.default.is_empty());
            Some(line(definition.name, (!is_implied).then_some(length).as_slice()))
        };
        fields.chunks(2).map(movement).collect()
    }

    fn data(&mut self, fields: &[Field], is_symbolic: bool) -> Form {
        let row = |row: &[Field]| {
            let value = |field: &Field| match self.operand(field, Kind::Plain, is_symbolic) {
                label if field.relative => format!("{label}-.-4"),
                value => value,
            };
            line(directive(row[0].width), &row.iter().map(value).collect::<Vec<_>>())
        };
        fields.chunk_by(|a, b| a.width == b.width && !a.relative && !b.relative).map(row).collect()
    }
}

fn directive(width: Width) -> &'static str {
    match width {
        Width::U8 => ".byte",
        Width::U16 => ".short",
        Width::U32 => ".long",
    }
}

/// The role of `jump`, if it depends on `test`.
pub(super) fn is_test_and_jump(test: &Instruction<'_>, jump: &Instruction<'_>) -> Option<Role> {
    let is_test =
        matches!(test.role()?, Role::CompareValue | Role::CompareVariables | Role::CheckFlag | Role::CheckTrainerFlag);
    jump.role().filter(|role| is_test && matches!(role, Role::JumpIf | Role::CallIf))
}
