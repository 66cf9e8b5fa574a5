//! Marked runs of lines in someone else's file. A hook only adds them, so removing them undoes it.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::FilePath;

const BEGIN: &str = "# >>> rotom-build";
const END: &str = "# <<< rotom-build";

pub(super) struct Block {
    pub file: FilePath,
    /// The start of a line, or the end of the file, counted with no blocks in it.
    pub offset: usize,
    /// The same place in words.
    pub place: String,
    pub text: String,
}

/// Blocks at one place keep their order, and all take the file's own line ends.
pub(super) fn insert<'b>(text: &str, blocks: impl Iterator<Item = &'b Block>) -> String {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut blocks = Vec::from_iter(blocks);
    blocks.sort_by_key(|block| block.offset);
    // A last line with no end borrows one, which the new last line gives back.
    let is_open = !text.ends_with('\n');
    let text = if is_open { format!("{text}{line_end}") } else { text.to_owned() };
    let (mut hooked, mut copied) = (String::new(), 0);
    for together in blocks.chunk_by(|first, second| first.offset == second.offset) {
        let is_at_end = is_open && together[0].offset + line_end.len() == text.len();
        let offset = if is_at_end { text.len() } else { together[0].offset };
        let body: String = together.iter().map(|block| block.text.as_str()).collect();
        hooked += &text[copied..offset];
        hooked += &format!("{BEGIN} (to remove: rotom-build init --undo)\n{body}{END}\n").replace('\n', line_end);
        copied = offset;
    }
    hooked += &text[copied..];
    hooked.truncate(hooked.len() - if is_open { line_end.len() } else { 0 });
    hooked
}

pub(super) fn is_marker(line: &str) -> bool {
    line.trim_start().starts_with(BEGIN) || line.trim() == END
}

pub(super) fn strip(path: FilePath, text: &str) -> Result<String, Diagnostic> {
    let unpaired = |line: usize| {
        Diagnostic::new(Code::CannotHook, format!("The marker on line {} has lost its partner", line + 1))
            .in_file(path)
            .help(format!("each '{BEGIN}' needs a '{END}' after it: restore it, or remove the block by hand"))
    };
    let (mut kept, mut opened) = (String::new(), None);
    for (number, line) in text.split_inclusive('\n').enumerate() {
        match (opened, line.trim_start().starts_with(BEGIN), line.trim() == END) {
            (None, true, _) => opened = Some(number),
            (None, _, true) => return Err(unpaired(number)),
            (None, ..) => kept += line,
            (Some(start), true, _) => return Err(unpaired(start)),
            (Some(_), _, true) => opened = None,
            (Some(_), ..) => {}
        }
    }
    if !text.ends_with('\n') {
        kept.truncate(kept.strip_suffix("\r\n").or(kept.strip_suffix('\n')).map_or(kept.len(), str::len));
    }
    opened.map_or(Ok(kept), |start| Err(unpaired(start)))
}
