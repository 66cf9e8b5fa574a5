//! Linking: giving strings their numbers, widening the commands that cannot reach them, and emitting bytes.

use super::Host;
use super::blocks::{Block, Content};
use super::instruction::{Constant, Instruction, Op, Operand, Value};
use super::reporter::Reporter;
use super::resolve::Directive;
use super::typed::{Layout, Local, is_generated};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{BankId, NO_HOVER, VarId};
use crate::formats::bytecode::{ALIGNMENT, LocalUse, NameUse, Program, TABLE_END, Width};
use crate::formats::text::Request;
use crate::languages::asm::{Argument, Assembler};
use crate::languages::commands::{Command, Commands, Kind, Piece, Role, TextPlace};

/// A file that lacks only the message numbers of its strings.
pub(crate) struct Object {
    pub(super) layout: Layout,
    pub(super) blocks: Vec<Block>,
    pub(super) locals: Vec<Local>,
    /// What each string asks of its bank, by [`LiteralId`](super::instruction::LiteralId).
    pub(super) literals: Vec<(BankId, Request)>,
    /// They give a new assembler the macros and names that the file had.
    pub(super) directives: Vec<Directive>,
    pub(super) uses: Vec<NameUse>,
    /// From the passes before linking.
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// `assembler` has run the object's directives. Where the host has no numbers yet, each string is message 0.
pub(super) fn link(
    object: &Object,
    assembler: Assembler,
    commands: &Commands,
    host: &dyn Host,
    mut reporter: Reporter,
) -> (Program, Vec<Diagnostic>) {
    let mut linker = Linker { object, assembler, commands, host, reporter: &mut reporter, locals: Vec::new() };
    linker.file();
    let (mut program, problems) = linker.assembler.finish();
    program.labels.retain(|label| !is_generated(label.name));
    program.locals = linker.locals;
    program.uses = object.uses.clone();
    (program, reporter.finish(problems))
}

struct Linker<'r, 'a> {
    object: &'r Object,
    assembler: Assembler<'a>,
    commands: &'r Commands,
    host: &'r dyn Host,
    reporter: &'r mut Reporter,
    locals: Vec<LocalUse>,
}

impl Linker<'_, '_> {
    fn file(&mut self) {
        let file = self.reporter.here;
        self.table();
        for block in &self.object.blocks {
            if let Content::Movements { header, is_aligned: true } = block.content {
                _ = self.reporter.check(self.assembler.pad_to(ALIGNMENT, header), header);
            }
            if let Some(label) = block.label {
                _ = self.reporter.check(self.assembler.label(label.name, label.span), label.span);
            }
            for instruction in &block.instructions {
                if self.reporter.is_stopped() {
                    return;
                }
                self.note_locals(instruction);
                let numbered = self.number_strings(instruction);
                let emitted = self.emit(numbered.as_ref().unwrap_or(instruction));
                _ = self.reporter.check(emitted, instruction.span);
            }
        }
        if !self.object.layout.is_unpadded {
            _ = self.reporter.check(self.assembler.pad_to(ALIGNMENT, file), file);
        }
    }

    fn note_locals(&mut self, instruction: &Instruction) {
        for operand in &instruction.operands {
            if let Some((local, number)) = operand.local().zip(operand.constant()) {
                let (offset, name) = (self.assembler.offset(), self.object.locals[local.0 as usize].name);
                self.locals.push(LocalUse { offset, variable: VarId(number as u16), name });
            }
        }
    }

    fn table(&mut self) {
        let (layout, file) = (&self.object.layout, self.reporter.here);
        if let Some((path, span)) = &layout.table {
            self.assembler.include(path, true, *span);
        }
        for script in &layout.slots {
            _ = self.reporter.check(self.assembler.relative(script.name, script.span, script.span), script.span);
        }
        for _ in 0..layout.table_markers.unwrap_or(layout.table.is_none().into()) {
            let marker = Argument::Number(TABLE_END.into(), file);
            _ = self.reporter.check(self.assembler.data(Width::U16, marker, file), file);
        }
    }

    /// None for an instruction that has no string, or whose strings have no numbers yet.
    fn number_strings(&mut self, instruction: &Instruction) -> Option<Instruction> {
        let (mut numbered, mut out_of_reach) = (None, None);
        for (position, operand) in instruction.operands.iter().enumerate() {
            let (Value::Literal(literal), Kind::Text(text)) = (operand.value, operand.kind) else { continue };
            let (id, (bank, _)) = (self.host.message_id(literal.0)?, self.object.literals.get(literal.0)?);
            if id == NO_HOVER && text.place == TextPlace::Hover {
                let error = Diagnostic::new(Code::MessageOutOfReach, "This help text is message 255, which means none");
                self.reporter.report(error.at(operand.span).help("reword it, so that it gets a number of its own"));
            }
            let numbered: &mut Instruction = numbered.get_or_insert_with(|| instruction.clone());
            numbered.operands[position].value = Value::Constant(Constant::number(id.0.into()));
            out_of_reach = out_of_reach.or((id > text.reach).then_some(*bank));
        }
        let mut numbered = numbered?;
        if out_of_reach.is_some() {
            widen(&mut numbered, out_of_reach, self.commands);
        }
        Some(numbered)
    }

    fn emit(&mut self, instruction: &Instruction) -> Result<(), Diagnostic> {
        let (assembler, statement) = (&mut self.assembler, instruction.span);
        let arguments: Vec<_> = instruction.operands.iter().map(|operand| operand.argument()).collect();
        let piece = match (&instruction.op, &arguments[..]) {
            (Op::Command(_), _) => {
                Piece::Command(instruction.command(self.commands).expect("it was resolved with these"), arguments)
            }
            (Op::Movement(id), _) => Piece::Movement(*id, arguments[0]),
            (Op::Opaque(opaque), _) => {
                let mut opaque = (**opaque).clone();
                opaque.arguments_mut().copy_from_slice(&arguments);
                Piece::Opaque(opaque)
            }
            (Op::Data(_), &[Argument::Name(label, span)]) => return assembler.relative(label, span, statement),
            (Op::Data(width), _) => return assembler.data(*width, arguments[0], statement),
            (Op::Align(bytes), _) => return assembler.pad_to(*bytes, statement),
            (Op::Unreachable, _) => return Ok(()),
        };
        piece.emit(assembler, statement)
    }
}

/// The command that does the same for any message of a bank.
pub(super) fn wide_form<'c>(instruction: &Instruction, commands: &'c Commands) -> Option<&'c Command> {
    let wide = match instruction.command(commands)?.role? {
        Role::Message => Role::MessageFromBank,
        Role::MessageInstant => Role::MessageFromBankInstant,
        Role::MenuEntry => Role::MenuEntryWide,
        _ => return None,
    };
    commands.role(wide).ok()
}

/// Turns the instruction into its wide form, if it has one. A menu entry needs no bank.
pub(super) fn widen(instruction: &mut Instruction, bank: Option<BankId>, commands: &Commands) {
    let Some(command) = wide_form(instruction, commands) else { return };
    if let Some(bank) = bank.filter(|_| !command.is(Role::MenuEntryWide)) {
        let span = instruction.span;
        instruction.operands.insert(0, Operand::new(Kind::Bank, Argument::Number(bank.0.into(), span), span));
    }
    instruction.op = Op::Command(command.opcode);
    instruction.operands.iter_mut().zip(command.operands()).for_each(|(operand, wide)| operand.kind = wide.kind);
}
