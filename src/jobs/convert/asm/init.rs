//! An init script in the decomps' macros for one, or else as data.

use super::code::{Form, line};
use super::listing::Entry;
use super::words::Words;
use crate::base::source::Source;
use crate::formats::bytecode::{InitScript, Offset, Program, Trigger};
use crate::languages::rotom::syntax::parse_expression;

const FRAME_TABLE: &str = "FrameTable";
const BYTES_IN_A_ROW: usize = 16;

/// The lines in macros, which the tree may lack, and the lines that every assembler reads.
pub(super) fn forms<'a>(
    script: &InitScript,
    program: &Program,
    source: &Source,
    words: &mut Words<'_>,
) -> [Vec<Entry<'a>>; 2] {
    let mut operand = |offset: Offset, skipped: usize, value: u16, may_be_variable: bool| {
        let field =
            program.field_at(Offset::new(offset.index() + skipped)).filter(|field| field.span.file == source.path);
        let written = field.and_then(|field| parse_expression(source.slice(field.span).trim_matches('"')));
        let name =
            written.and_then(|expr| words.constant(&expr)).filter(|text| words.value(text) == Some(value.into()));
        name.or_else(|| words.variable(value.into()).filter(|_| may_be_variable)).unwrap_or_else(|| value.to_string())
    };
    let mut lines = Vec::new();
    for entry in &script.entries {
        let (event, argument) = match entry.trigger {
            Trigger::FrameTable => ("FrameTable", FRAME_TABLE.into()),
            Trigger::Transition(id) => ("Transition", operand(entry.offset, 1, id.0, false)),
            Trigger::Resume(id) => ("Resume", operand(entry.offset, 1, id.0, false)),
            Trigger::Load(id) => ("Load", operand(entry.offset, 1, id.0, false)),
        };
        lines.push(Entry::Indented(format!("InitScriptEntry_On{event} {argument}")));
    }
    lines.extend([Entry::Indented("InitScriptEntryEnd".into()), Entry::Blank]);
    if script.entries.iter().any(|entry| entry.trigger == Trigger::FrameTable) {
        lines.push(Entry::Flush(format!("{FRAME_TABLE}:")));
        for row in &script.rows {
            let operands = [(0, row.variable.0, true), (2, row.value, true), (4, row.script.0, false)];
            let operands =
                operands.map(|(skipped, value, may_be_variable)| operand(row.offset, skipped, value, may_be_variable));
            lines.push(Entry::Indented(line("InitScriptGoToIfEqual", &operands)));
        }
        lines.extend([Entry::Indented("InitScriptFrameTableEnd".into()), Entry::Blank]);
    }
    lines.push(Entry::Indented("InitScriptEnd".into()));
    let padding = program.bytes.get(script.end.index().next_multiple_of(4)..).unwrap_or_default();
    lines.extend(rows(".byte", padding).into_iter().map(Entry::Indented));
    [lines, rows(".byte", &program.bytes).into_iter().map(Entry::Indented).collect()]
}

pub(in crate::jobs::convert) fn rows(directive: &str, bytes: &[u8]) -> Form {
    bytes
        .chunks(BYTES_IN_A_ROW)
        .map(|row| line(directive, &row.iter().map(u8::to_string).collect::<Vec<_>>()))
        .collect()
}
