//! What an unpacked ROM says about its scripts, as ndstool or ds-rom leaves it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::game::Engine;
use crate::base::source::{FilePath, Files};

const MAP_HEADER_BYTES: usize = 24;
const MAP_NAME_BYTES: usize = 16;
/// No archive has this many members, so a larger number shows that the bytes are something else.
const MAX_MEMBERS: u16 = 10_000;

/// For each map, the numbers of its script, its level script and its bank. None where the table
/// cannot be found. `offsets` gives its place in the ARM9 binary for each game code.
pub(crate) fn map_table(
    engine: &Engine,
    offsets: &BTreeMap<String, usize>,
    files: &dyn Files,
) -> Option<Vec<[u16; 3]>> {
    let headers = added_headers(files).or_else(|| {
        let names = first_of(["data/fielddata/maptable/mapname.bin", "files/fielddata/maptable/mapname.bin"], files)?;
        let code = first_of(["arm9.bin", "arm9/arm9.bin"], files)?;
        let table = code.get(*offsets.get(&game_code(files)?)?..)?;
        Some(table.get(..names.len() / MAP_NAME_BYTES * MAP_HEADER_BYTES)?.to_vec())
    })?;
    let first = usize::from(engine.map_header_scripts).min(MAP_HEADER_BYTES - 6);
    let numbers = |header: &[u8]| {
        let numbers = [first, first + 2, first + 4].map(|at| u16::from_le_bytes([header[at], header[at + 1]]));
        numbers.iter().all(|number| *number < MAX_MEMBERS).then_some(numbers)
    };
    headers.chunks(MAP_HEADER_BYTES).map(numbers).collect()
}

/// DSPRE's "dynamic headers" patch moves the table to an archive, which otherwise holds other data.
fn added_headers(files: &dyn Files) -> Option<Vec<u8>> {
    let header = |path: &FilePath| files.bytes(*path).ok().filter(|bytes| bytes.len() == MAP_HEADER_BYTES);
    let headers: Vec<_> =
        files.list(FilePath::new("unpacked/dynamicHeaders")).iter().map(header).collect::<Option<_>>()?;
    (!headers.is_empty()).then(|| headers.concat())
}

/// Four letters, such as `CPUE`: the game and its language.
fn game_code(files: &dyn Files) -> Option<String> {
    let Ok(header) = files.text(FilePath::new("header.yaml")) else {
        return String::from_utf8(files.bytes(FilePath::new("header.bin")).ok()?.get(12..16)?.to_vec()).ok();
    };
    let code = header.text.lines().find_map(|line| line.strip_prefix("gamecode:"))?;
    Some(code.trim().trim_matches(['"', '\'']).into())
}

fn first_of(paths: [&str; 2], files: &dyn Files) -> Option<Arc<[u8]>> {
    paths.into_iter().find_map(|path| files.bytes(FilePath::new(path)).ok())
}

/// What DSPRE calls the species, item or move that the game shows as `text`.
pub(crate) fn constant_name(prefix: &str, text: &str) -> String {
    let mut name = prefix.to_owned();
    for letter in text.to_uppercase().chars() {
        match letter {
            ' ' | '-' => name.push('_'),
            '.' | '’' | '\'' => {}
            'É' => name.push('E'),
            '&' => name.push_str("AND"),
            '♂' => name.push_str("_M"),
            '♀' => name.push_str("_F"),
            _ => name.push(letter),
        }
    }
    name
}
