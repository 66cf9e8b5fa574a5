//! A file's items as a flat Rotom tree.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::{Item, Layout};
use super::{Class, Job};
use crate::analysis::decode::{Action, Instruction};
use crate::analysis::simulate::{FileNumber, mentions};
use crate::base::game::{Condition, ObjectId};
use crate::base::source::{Span, Symbol};
use crate::formats::bytecode::{ALIGNMENT, Offset, Width};
use crate::languages::asm::Argument;
use crate::languages::commands::{Context, Kind, Piece, Role, Use, numbered};
use crate::languages::rotom::syntax::{Block, DataSize, Expr, Pragma, Radix, Slots, Statement, StatementKind, is_name};

const BYTES_IN_A_LINE: usize = 16;
const MOST_TEXTS_IN_A_COMMENT: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    Named,
    /// Only `CMD_n` and numbers, which no tree or database can give another meaning.
    Numbered,
}

struct Writer<'w, 'a> {
    job: &'w mut Job<'a>,
    spelling: Spelling,
    labels: BTreeMap<usize, Symbol>,
    /// Those that no constant names, which need an alias to be told from values.
    flags: BTreeSet<u16>,
}

pub(super) fn of(layout: &Layout, spelling: Spelling, job: &mut Job) -> Block {
    let (bytes, slots, mut texts) = (layout.script.bytes, slots(layout), texts(layout, job));
    let mut writer = Writer { job, spelling, labels: labels(layout, &slots), flags: BTreeSet::new() };
    let mut body: Vec<StatementKind> = Vec::new();
    let header = |at: &usize, name: Symbol| match slots.get(at) {
        Some(slots) => StatementKind::Script { name: name.into(), slots: slots.clone() },
        None => StatementKind::Label(name.into()),
    };
    let mut has_ended = true;
    for (&start, (end, item)) in &layout.items {
        let label = writer.labels.get(&start).copied();
        if !matches!(item, Item::Action(_) | Item::Data) {
            body.extend(label.map(|name| header(&start, name)));
        }
        match item {
            Item::Code(instruction) => {
                if has_ended && label.is_none() && instruction.flow().continues() {
                    body.extend([StatementKind::Blank, comment("Nothing jumps here.", false)]);
                }
                body.push(writer.command(instruction));
                body.extend(texts.remove(&instruction.offset).map(|texts| comment(&texts.join(" | "), true)));
            }
            Item::Action(action) => {
                body.extend((!start.is_multiple_of(ALIGNMENT)).then_some(StatementKind::Pragma(Pragma::Unaligned)));
                body.push(writer.action(*action, bytes));
            }
            Item::Padding => {
                let is_implied = layout.items.get(end).is_none_or(|(_, next)| matches!(next, Item::Action(_)));
                if !is_implied || writer.labels.contains_key(end) && *end == bytes.len() {
                    body.push(StatementKind::Pragma(Pragma::Align(number(ALIGNMENT as u32))));
                }
            }
            Item::Data => {
                let mut from = start;
                for (at, name) in writer.labels.range(start..*end) {
                    body.extend(data(&bytes[from..*at]).chain([header(at, *name)]));
                    from = *at;
                }
                body.extend(data(&bytes[from..*end]));
            }
        }
        has_ended = !matches!(item, Item::Code(instruction) if instruction.flow().continues());
    }
    body.extend(writer.labels.get(&bytes.len()).map(|name| header(&bytes.len(), *name)));
    let aliases = writer
        .flags
        .iter()
        .map(|&flag| StatementKind::Alias { value: hex(flag.into()), name: flag_alias(flag).into() });
    let head = pragmas(layout.script.table.markers, bytes).chain(aliases);
    with_blank_lines(head.chain(body).map(Statement::from).collect())
}

/// A file with no jump table and nothing but these bytes.
pub(super) fn as_data(bytes: &[u8]) -> Block {
    pragmas(0, bytes).chain(data(bytes)).map(Statement::from).collect()
}

/// Sets each script, label and action off from what is before it.
pub(crate) fn with_blank_lines(file: Block) -> Block {
    use StatementKind::{Action, Blank, Label, Pragma as Directive, Script};
    let mut spaced = Block::with_capacity(file.len());
    for statement in file {
        let starts = matches!(statement.kind, Script { .. } | Label(_) | Action { .. } | Directive(Pragma::Unaligned));
        let is_joined =
            |last: &Statement| matches!(last.kind, Blank | Script { .. } | Label(_) | Directive(Pragma::Unaligned));
        if starts && !spaced.last().is_none_or(is_joined) {
            spaced.push(Blank.into());
        }
        spaced.push(statement);
    }
    spaced
}

fn pragmas(markers: usize, bytes: &[u8]) -> impl Iterator<Item = StatementKind> + use<> {
    let markers = (markers != 1).then_some(Pragma::TableMarkers(markers as u8));
    let unpadded = (!bytes.len().is_multiple_of(ALIGNMENT)).then_some(Pragma::NoFinalPadding);
    markers.into_iter().chain(unpadded).map(StatementKind::Pragma)
}

fn data(bytes: &[u8]) -> impl Iterator<Item = StatementKind> {
    bytes.chunks(BYTES_IN_A_LINE).map(|line| {
        let values = line.iter().map(|byte| Expr::number((*byte).into(), Radix::Hex(2))).collect();
        StatementKind::Pragma(Pragma::Data { size: DataSize::U8, values })
    })
}

fn comment(text: &str, trailing: bool) -> StatementKind {
    StatementKind::Comment { text: format!("// {}", text.replace(char::is_control, " ")).trim_end().into(), trailing }
}

fn number(value: u32) -> Expr {
    Expr::number(value.into(), Radix::Decimal)
}

fn hex(value: u32) -> Expr {
    Expr::number(value.into(), Radix::Hex(4))
}

fn flag_alias(flag: u16) -> Symbol {
    Symbol::new(&format!("FLAG_{flag:#06X}"))
}

/// By entry point.
fn slots(layout: &Layout) -> BTreeMap<usize, Vec<Slots>> {
    let mut slots: BTreeMap<_, Vec<Slots>> = BTreeMap::new();
    for (slot, offset) in layout.script.table.slots() {
        let (ranges, slot) = (slots.entry(offset.index()).or_default(), u32::from(slot.0));
        match ranges.last_mut() {
            Some(range) if range.last + 1 == slot => range.last = slot,
            _ => ranges.push(Slots::new(slot, slot)),
        }
    }
    slots
}

fn labels(layout: &Layout, slots: &BTreeMap<usize, Vec<Slots>>) -> BTreeMap<usize, Symbol> {
    let actions = layout.items.iter().filter(|(_, (_, item))| matches!(item, Item::Action(_))).map(|(start, _)| *start);
    let actions: BTreeSet<_> = actions.collect();
    let others =
        layout.targets.iter().map(|(target, _)| *target).filter(|at| !slots.contains_key(at) && !actions.contains(at));
    let others: BTreeSet<_> = others.collect();
    let scripts = slots.iter().map(|(at, slots)| (*at, format!("script_{}", slots[0].first)));
    let actions = actions.into_iter().zip(1..).map(|(at, number)| (at, format!("action_{number}")));
    let others = others.into_iter().map(|at| (at, format!("label_{at:04X}")));
    scripts.chain(actions).chain(others).map(|(at, name)| (at, Symbol::new(&name))).collect()
}

/// What each instruction can show.
fn texts(layout: &Layout, job: &Job) -> BTreeMap<Offset, Vec<String>> {
    let mut texts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for mention in mentions(&layout.script, FileNumber::default()) {
        if texts.get(&mention.offset).is_none_or(|known| known.len() < MOST_TEXTS_IN_A_COMMENT)
            && let Some(text) = mention.message.and_then(job.text_of).filter(|text| !text.trim().is_empty())
        {
            texts.entry(mention.offset).or_default().push(text);
        }
    }
    texts
}

impl Writer<'_, '_> {
    fn command(&mut self, instruction: &Instruction) -> StatementKind {
        let named = (self.spelling == Spelling::Named)
            .then(|| self.job.commands.spell(instruction.command, &instruction.values));
        let is_keyword = |name: Symbol| matches!(name.folded().as_str(), "end" | "return" | "jump");
        let (name, order) = (named.filter(|(name, _)| is_name(name.as_str()) || is_keyword(*name)))
            .unwrap_or_else(|| (numbered(instruction.command.opcode.0), (0..instruction.values.len()).collect()));
        let name = self.as_set_var(instruction).unwrap_or(name);
        StatementKind::command(name, order.into_iter().map(|index| self.operand(instruction, index)).collect())
    }

    /// Platinum's authors write `SetVar`, and leave the choice of command to it.
    fn as_set_var(&mut self, instruction: &Instruction) -> Option<Symbol> {
        instruction.role().filter(|role| role.assigns() && self.spelling == Spelling::Named)?;
        let Job { commands, assembler, path, .. } = &mut *self.job;
        let (name, span) = (Symbol::new("SetVar"), Span::new(*path, 0..0));
        let arguments: Vec<_> =
            instruction.values.iter().map(|value| Argument::Number((*value).into(), span)).collect();
        let callee = commands.find(assembler, name, Context::Code)?;
        match commands.expand(assembler, &callee, &arguments, Use::Statement, span).ok()?.pieces.as_slice() {
            [Piece::Command(command, same)] if command.opcode == instruction.command.opcode && *same == arguments => {
                Some(name)
            }
            _ => None,
        }
    }

    fn operand(&mut self, instruction: &Instruction, index: usize) -> Expr {
        let (operand, value) = (instruction.layout.operands[index], instruction.values[index]);
        if operand.kind.is_relative() {
            return Expr::name(self.labels[&(value as usize)]);
        }
        if self.spelling == Spelling::Numbered {
            return number(value);
        }
        let role = instruction.role();
        let may_be_variable = operand.kind.is_flexible()
            || operand.kind.needs_variable()
            || operand.kind == Kind::Plain && operand.width == Width::U16 && role.is_none();
        let class = match (operand.kind, role, index) {
            (Kind::Condition, ..) if let Some(condition) = Condition::from_code(value.into()) => {
                return Expr::name(condition.name());
            }
            (Kind::Flag, ..) => Class::Flag,
            _ if may_be_variable && self.job.commands.variables().get(value.into()).is_some() => Class::Variable,
            (_, Some(Role::SetTrainerFlag | Role::ClearTrainerFlag | Role::CheckTrainerFlag), 0) => Class::Trainer,
            (_, Some(Role::AddItem | Role::RemoveItem), 0) | (_, Some(Role::BufferItemName), 1) => Class::Item,
            (_, Some(Role::PlaySound | Role::PlayFanfare), 0) => Class::Sound,
            (_, Some(Role::ApplyMovement | Role::LockObject | Role::ReleaseObject), 0)
                if value == u32::from(ObjectId::PLAYER.0) =>
            {
                return Expr::name("Player");
            }
            _ => return number(value),
        };
        match (self.job.names.get(class, value as u16), class) {
            (Some(name), _) => Expr::name(name),
            (None, Class::Flag) => {
                self.flags.insert(value as u16);
                Expr::name(flag_alias(value as u16))
            }
            (None, Class::Variable) => hex(value),
            (None, _) => number(value),
        }
    }

    fn action(&self, action: Action, bytes: &[u8]) -> StatementKind {
        let mut steps: Vec<_> = action.steps(bytes).collect();
        steps.pop();
        let body = steps.into_iter().map(|step| {
            let named = (self.spelling == Spelling::Named).then(|| self.job.commands.movement_name(step.movement));
            let name = named.filter(|name| is_name(name.as_str())).unwrap_or_else(|| numbered(step.movement.0));
            StatementKind::command(name, Vec::from_iter((step.count != 1).then(|| number(step.count.into())))).into()
        });
        StatementKind::Action { name: self.labels[&action.offset.index()].into(), body: body.collect() }
    }
}
