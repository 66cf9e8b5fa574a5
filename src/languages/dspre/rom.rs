//! What an unpacked ROM says about its scripts, as ndstool or ds-rom leaves it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::game::Engine;
use crate::base::source::{FilePath, Files};
use crate::formats::narc;

const MAP_HEADER_BYTES: usize = 24;
const MAP_NAME_BYTES: usize = 16;
/// No archive has this many members, so a larger number shows that the bytes are something else.
const MAX_MEMBERS: u16 = 10_000;

/// A ROM as ndstool or ds-rom unpacks it.
pub(crate) struct Rom<'a> {
    pub folder: FilePath,
    /// Where DSPRE's "dynamic headers" patch puts the map table, if DSPRE has not unpacked that archive.
    pub header_archive: Option<FilePath>,
    pub files: &'a dyn Files,
}

impl Rom<'_> {
    /// For each map, the numbers of its script, its level script and its bank. None where the table
    /// cannot be found. `offsets` gives its place in the ARM9 binary for each game code.
    pub fn map_table(&self, engine: &Engine, offsets: &BTreeMap<String, usize>) -> Option<Vec<[u16; 3]>> {
        let headers = self.added_headers().or_else(|| {
            let names = ["data", "files", "root"].map(|folder| format!("{folder}/fielddata/maptable/mapname.bin"));
            let (names, code) = (self.first_of(&names)?, self.first_of(&["arm9.bin", "arm9/arm9.bin"])?);
            let table = code.get(*offsets.get(&self.game_code()?)?..)?;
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
    fn added_headers(&self) -> Option<Vec<u8>> {
        let headers: Vec<Arc<[u8]>> = match self.header_archive {
            Some(path) => narc::unpack(path, &self.files.bytes(path).ok()?).ok()?.into_iter().map(Arc::from).collect(),
            None => {
                let paths = self.files.list(self.folder.join("unpacked/dynamicHeaders"));
                paths.iter().map(|path| self.files.bytes(*path).ok()).collect::<Option<_>>()?
            }
        };
        (!headers.is_empty() && headers.iter().all(|header| header.len() == MAP_HEADER_BYTES)).then(|| headers.concat())
    }

    /// Four letters, such as `CPUE`: the game and its language.
    fn game_code(&self) -> Option<String> {
        let Ok(header) = self.files.text(self.folder.join("header.yaml")) else {
            return String::from_utf8(self.first_of(&["header.bin"])?.get(12..16)?.to_vec()).ok();
        };
        let code = header.text.lines().find_map(|line| line.strip_prefix("gamecode:"))?;
        Some(code.trim().trim_matches(['"', '\'']).into())
    }

    fn first_of(&self, paths: &[impl AsRef<str>]) -> Option<Arc<[u8]>> {
        paths.iter().find_map(|path| self.files.bytes(self.folder.join(path.as_ref())).ok())
    }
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
