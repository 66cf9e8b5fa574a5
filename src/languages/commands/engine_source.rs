//! Facts that a hack may have changed in the engine's C source, read from there.

use std::fmt;
use std::ops::Range;

use super::{Command, Commands, Kind, Text};
use crate::base::game::{MessageId, VarId};
use crate::base::source::{FilePath, Files, Source, Span};
use crate::languages::asm::Symbols;

/// Which numbers are flags.
#[derive(Clone, Debug)]
pub(crate) struct Flags {
    /// Kept in the save file. The game ignores flag 0.
    pub saved: Range<u16>,
}

/// These are lost when the game is turned off.
const TEMPORARY_FLAGS: Range<u16> = 0x4000..0x4040;
const RETAIL_FLAG_COUNT: u16 = 2912;

impl Flags {
    /// `NUM_FLAGS` is looked for in the scripts' own headers, and then in `sources`.
    pub(super) fn read(sources: &[FilePath], symbols: &Symbols, files: &dyn Files) -> Flags {
        let nowhere = Span::new(FilePath::root(), 0..0);
        let defined_in = |path: &FilePath| {
            let source = files.text(*path).ok()?;
            let mut defines = source.text.lines().filter_map(|line| line.trim_start().strip_prefix("#define"));
            let value =
                defines.find_map(|rest| rest.trim_start().strip_prefix("NUM_FLAGS")?.strip_prefix([' ', '\t']))?;
            symbols.expression(value, nowhere).ok()
        };
        let count = symbols.expression("NUM_FLAGS", nowhere).ok().or_else(|| sources.iter().find_map(defined_in));
        Flags { saved: 0..count.and_then(|count| u16::try_from(count).ok()).unwrap_or(RETAIL_FLAG_COUNT) }
    }

    pub fn contains(&self, number: i64) -> bool {
        u16::try_from(number).is_ok_and(|id| self.saved.contains(&id) || TEMPORARY_FLAGS.contains(&id))
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (saved, temporary) = (&self.saved, TEMPORARY_FLAGS);
        write!(
            f,
            "1 to {}, and {} to {} which are not saved",
            saved.end.saturating_sub(1),
            temporary.start,
            temporary.end - 1
        )
    }
}

impl Commands {
    /// Some retail handlers cut a message's id down to a byte. Hacks with long banks take the cut out.
    pub(super) fn notice_widened_handlers(&mut self, sources: &[FilePath], files: &dyn Files) {
        let sources: Vec<_> = sources.iter().filter_map(|path| files.text(*path).ok()).collect();
        let is_cut = |kind: Kind| matches!(kind, Kind::Text(text) if text.is_cut());
        for command in self.table.values_mut() {
            if !command.operands().iter().any(|operand| is_cut(operand.kind)) {
                continue;
            }
            let Some(body) = sources.iter().find_map(|source| handler_of(command, source)) else { continue };
            let operands = command.layouts.iter_mut().flat_map(|layout| layout.operands.iter_mut().enumerate());
            for (index, operand) in operands.filter(|(_, operand)| is_cut(operand.kind)) {
                if let Kind::Text(text) = operand.kind
                    && keeps_whole(body, index)
                {
                    operand.kind = Kind::Text(Text { reach: MessageId(VarId::FIRST.0 - 1), ..text });
                }
            }
        }
    }
}

/// The body of the C function that runs a command.
fn handler_of<'s>(command: &Command, source: &'s Source) -> Option<&'s str> {
    let head = format!("BOOL ScrCmd_{}(", command.name.as_str().trim_start_matches("ScrCmd_"));
    memchr::memmem::find_iter(source.text.as_bytes(), &head).find_map(|start| {
        let (_, rest) = source.text[start..].split_once(')')?;
        Some(rest.trim_start().strip_prefix('{')?.split_once("\n}")?.0)
    })
}

/// Whether the handler reads this operand into a wide variable, and never narrows it. The handlers
/// in question read each operand with a call whose name ends in `GetVar`.
fn keeps_whole(body: &str, operand: usize) -> bool {
    let mut reads = body.lines().filter(|line| line.contains("GetVar("));
    let declaration = reads.nth(operand).and_then(|line| line.split_once('='));
    let Some((declaration, value)) = declaration else { return false };
    let ["u16" | "u32" | "int", name] = declaration.split_whitespace().collect::<Vec<_>>()[..] else { return false };
    let squeezed = body.replace(' ', "");
    !value.contains("u8") && !squeezed.contains(&format!("(u8){name}")) && !squeezed.contains(&format!("{name}&"))
}
