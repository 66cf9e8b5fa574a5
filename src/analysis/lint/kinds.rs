//! Arguments of the wrong kind in assembly. The Rotom compiler asks the same questions as it compiles.

use rustc_hash::FxHashMap;

use super::FileId;
use super::decoded::Decoded;
use crate::analysis::decode::Instruction;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{Files, Span};
use crate::formats::bytecode::{NameKind, NameUse};
use crate::languages::commands::{WrittenArgument, WrittenCall};

pub(super) fn check(decoded: &Decoded<'_>, id: FileId, files: &dyn Files) -> Vec<Diagnostic> {
    let (file, commands) = (decoded.world.file(id), decoded.world.commands);
    let source = file.source.as_deref().filter(|_| file.is_assembly);
    let Some((source, script)) = source.zip(decoded.file(id).map(|file| &file.script)) else { return Vec::new() };
    let program = file.program;
    let use_at = |span: Span| {
        let index = program.uses.binary_search_by_key(&span.start, |name| name.span.start).ok()?;
        Some(program.uses[index]).filter(|name| name.span.file == span.file)
    };
    // A script names the same few constants again and again.
    let mut known = FxHashMap::default();
    let mut argument = |instruction: &Instruction, index: usize| {
        let field = program.field_at(instruction.offset_of(index)).filter(|field| field.arguments.is_power_of_two())?;
        let value = field.value?;
        let constant = use_at(field.span).filter(|name| name.span == field.span).and_then(|name| {
            let NameUse { name, definition: Some((NameKind::Constant, definition)), stands_for, .. } = name else {
                return None;
            };
            let mut meanings = [(name, definition)].into_iter().chain(stands_for);
            let find = || meanings.find_map(|(name, place)| commands.kind_by_definition(name, value, place, files));
            Some((name, (*known.entry((definition, value)).or_insert_with(find))?))
        });
        Some(WrittenArgument { value, span: field.span, position: field.arguments.trailing_zeros() as usize, constant })
    };
    let check = |instruction: &Instruction| {
        let span = program.field_at(instruction.offset)?.statement;
        let call = WrittenCall { name: use_at(span)?.name, span, source: Some(source) };
        let operands = &instruction.layout.operands;
        let arguments: Vec<_> = (0..operands.len()).map(|index| argument(instruction, index)).collect();
        Some(commands.check_kinds(&call, instruction.command, operands, &arguments))
    };
    let found = script.instructions.values().filter_map(check).flatten();
    // The walk reports these for numbers and names alike, with the path that leads there.
    found.filter(|warning| warning.code != Code::NotAVariable).collect()
}
