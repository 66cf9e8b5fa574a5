//! What stands around the code of an assembly file: includes, the section, the jump table, padding.

use super::ALIGN;
use super::code::{Speller, end_of, line, target_of};
use super::listing::{Entry, Listing};
use super::outline::start;
use super::words::Words;
use crate::base::source::FilePath;
use crate::formats::bytecode::{Field, Program, TABLE_END};
use crate::languages::rotom::syntax::{Pragma, Statement, StatementKind};

/// Where the jump table goes: after the includes and defines, and before the first script's comments.
pub(super) fn end_of_preamble(file: &[Statement]) -> u32 {
    let opens = |statement: &&Statement| match &statement.kind {
        StatementKind::Include { .. } | StatementKind::Define { .. } | StatementKind::Alias { .. } => true,
        StatementKind::Pragma(pragma) => !matches!(pragma, Pragma::Align(_) | Pragma::Data { .. } | Pragma::Unaligned),
        other => other.is_trivia(),
    };
    let is_header = |statement: &&Statement| !matches!(statement.kind, StatementKind::Comment { trailing: false, .. });
    file.iter().take_while(opens).filter(is_header).last().map_or(0, |last| start(last.at) + 1)
}

fn names(path: &str, file: FilePath) -> bool {
    file.as_str().strip_suffix(path).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
}

/// None for the macro file, which [`frame`] puts where it has to be.
pub(super) fn include<'a>(words: &mut Words<'_>, path: &str, angled: bool) -> Option<Entry<'a>> {
    if words.assembler.prelude().last().is_some_and(|macros| names(path, *macros)) {
        return None;
    }
    words.assembler.include(path, !angled, words.here);
    Some(Entry::Flush(if angled { format!("#include <{path}>") } else { format!("#include \"{path}\"") }))
}

fn included<'e>(entry: &'e Entry<'_>) -> Option<&'e str> {
    let Entry::Flush(line) = entry else { return None };
    Some(line.strip_prefix("#include ")?.trim_matches(['"', '<', '>']))
}

/// `entries` is the preamble so far, and `code` all that emits bytes.
pub(super) fn frame<'a>(
    words: &Words<'_>,
    program: &Program,
    mut entries: Vec<Entry<'a>>,
    code: Vec<Entry<'a>>,
) -> Listing<'a> {
    let length = program.bytes.len();
    let (rules, prelude) = (words.assembler.dialect().rules(), words.assembler.prelude());
    let is_missing = |header: &&FilePath| !entries.iter().filter_map(included).any(|path| names(path, **header));
    let directive = |header: &FilePath| Entry::Flush(format!("#include \"{}\"", words.include_name(*header)));
    // Metrowerks reads its macro file after the C headers, and GNU as before them.
    let (before, macros) = prelude.split_at(prelude.len().saturating_sub(usize::from(rules.includes_macros_last)));
    let first: Vec<_> = before.iter().filter(is_missing).map(directive).collect();
    let mut last: Vec<_> = words.implied_headers.iter().filter(is_missing).map(directive).collect();
    last.extend(macros.iter().map(|macros| Entry::Indented(format!(".include \"{macros}\""))));

    let is_text = |entry: &Entry<'_>| matches!(entry, Entry::Flush(_));
    let top = entries.iter().position(is_text).unwrap_or(entries.len());
    let mut bottom = entries.iter().rposition(|entry| included(entry).is_some()).map_or(top, |at| at + 1);
    bottom += usize::from(bottom > top && matches!(entries.get(bottom), Some(Entry::Comment { trailing: true, .. })));
    last.push(Entry::Blank);
    entries.splice(bottom..bottom, last);
    entries.splice(top..top, first);
    // GNU as would pad a section of code.
    let section = if rules.pads_code { (!length.is_multiple_of(4)).then_some(".data") } else { Some(".rodata") };
    entries.extend(section.into_iter().flat_map(|name| [Entry::Blank, Entry::Indented(name.into())]));
    entries.push(Entry::Blank);
    entries.extend(code);
    let is_padded = program.fields.last().map_or(0, |field| end_of(field).index()) < length;
    if length.is_multiple_of(4) && (is_padded || !rules.pads_code) {
        entries.extend([Entry::Blank, Entry::Indented(ALIGN.into())]);
    }
    Listing { entries, indent: rules.indent }
}

pub(super) fn jump_table<'a>(speller: &Speller<'a>, table: &'a [Field]) -> Vec<Entry<'a>> {
    let words = &speller.words;
    let find = |names: [&str; 2], parameters| names.into_iter().find_map(|name| words.find_macro(name, parameters));
    let (entry, marker) = (find(["scr_def", "script_entry"], 1), find(["scrdef_end", "script_entry_end"], 0));
    let rows = table.chunk_by(|a, b| a.statement.file != words.here.file && a.statement.file == b.statement.file);
    let row = |fields: &'a [Field]| {
        let file = fields[0].statement.file;
        if file != words.here.file {
            return Entry::Flush(format!("#include \"{}\"", words.include_name(file)));
        }
        let named = fields[0].awaits.and_then(|name| speller.labels.get(&name));
        let label = named.or_else(|| speller.targets.get(&target_of(&fields[0], speller.program)?));
        let (call, data) = match label {
            Some(label) => (entry.map(|name| line(name, std::slice::from_ref(label))), format!(".long {label}-.-4")),
            None => (marker.map(|name| name.to_string()), format!(".short {:#06X}", TABLE_END)),
        };
        Entry::Code { forms: call.into_iter().chain([data]).map(|line| vec![line]).collect(), fields }
    };
    rows.map(row).collect()
}
