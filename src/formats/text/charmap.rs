//! Which code each character and control code has.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::markup::MOST_FAULTS;
use super::msgenc::leading_number;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Source;

const LONGEST_ENTRY: usize = 32;

#[derive(Clone)]
pub(crate) struct Charmap {
    /// By code point, for entries of one character. Zero where there is none.
    single: Vec<u16>,
    /// The other entries: escapes such as `\n`, and whatever a hack adds.
    longer: FxHashMap<Box<str>, u16>,
    commands: BTreeMap<Box<str>, u16>,
    spellings: OnceLock<FxHashMap<u16, Box<str>>>,
}

impl Charmap {
    /// Reads the `HEX=text` lines of a decomp's `charmap.txt`.
    pub fn parse(source: &Source) -> Result<Charmap, Vec<Diagnostic>> {
        let mut charmap = Charmap::empty();
        let (mut errors, mut textless) = (Vec::new(), None);
        for line in source.text.lines() {
            let line = line.split_once("//").map_or(line, |(entry, _)| entry).trim_start_matches([' ', '\t']);
            if line.is_empty() {
                continue;
            }
            let entry = line.split_once('=').and_then(|(code, text)| Some((leading_number(code, 16)? as u16, text)));
            let error = |message: &str| Diagnostic::new(Code::InvalidCharmap, message).at(source.span_of(line));
            match entry.map(|(code, text)| (code, without_stray_blanks(text))) {
                None => errors.push(error("Expected a code, '=' and its text").help("write it like 0121=0")),
                Some((_, "")) => _ = textless.get_or_insert_with(|| error("This code has no text")),
                Some((_, text)) if text.len() > LONGEST_ENTRY => {
                    let message = format!("This entry is longer than the limit of {LONGEST_ENTRY} bytes");
                    errors.push(Diagnostic::new(Code::Limit, message).at(source.span_of(text)));
                }
                Some((code, text)) => charmap.insert(code, text),
            }
            if errors.len() == MOST_FAULTS {
                break;
            }
        }
        // Such a line does no harm unless it was the space's.
        if let Some(error) = textless.filter(|_| charmap.code(' ').is_none()) {
            errors.push(error.help("if it is the space, put the blank back after '=': an editor may have trimmed it"));
        }
        if errors.is_empty() { Ok(charmap) } else { Err(errors) }
    }

    /// The retail games' characters, for a project that has no charmap of its own.
    pub fn retail() -> &'static Charmap {
        static RETAIL: LazyLock<Charmap> = LazyLock::new(|| {
            let theirs = chatot::get_default_charmap();
            let mut charmap = Charmap::empty();
            // In order, so that a character with two codes gets the later one, as in the decomps.
            for (code, text) in theirs.decode_map.iter().collect::<BTreeMap<_, _>>() {
                charmap.insert(*code, text);
            }
            charmap.commands = theirs.command_map.iter().map(|(code, name)| (name.as_str().into(), *code)).collect();
            charmap
        });
        &RETAIL
    }

    fn empty() -> Charmap {
        Charmap {
            single: vec![0; 1 << 16],
            longer: FxHashMap::default(),
            commands: BTreeMap::new(),
            spellings: OnceLock::new(),
        }
    }

    fn insert(&mut self, code: u16, text: &str) {
        let mut characters = text.chars();
        if let Some(name) = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            self.commands.insert(name.into(), code);
        } else if let (Some(only), None, 1..) = (characters.next(), characters.next(), code)
            && let Some(slot) = self.single.get_mut(only as usize)
        {
            *slot = code;
        } else {
            self.longer.insert(text.into(), code);
        }
    }

    #[inline]
    pub(super) fn code(&self, character: char) -> Option<u16> {
        self.single.get(character as usize).copied().filter(|code| *code != 0)
    }

    /// The shortest entry that `text` starts with, and its length in bytes.
    pub(super) fn prefix(&self, text: &str) -> Option<(u16, usize)> {
        let first = text.chars().next()?;
        let longer = |length| Some((*self.longer.get(text.get(..length)?)?, length));
        self.code(first).map(|code| (code, first.len_utf8())).or_else(|| (1..=LONGEST_ENTRY).find_map(longer))
    }

    pub(super) fn command(&self, name: &str) -> Option<u16> {
        self.commands.get(name).copied()
    }

    pub fn commands(&self) -> impl Iterator<Item = (&str, u16)> {
        self.commands.iter().map(|(name, code)| (&**name, *code))
    }

    /// Text that encodes as `code`, if there is any.
    pub(super) fn spelling(&self, code: u16) -> Option<&str> {
        let spellings = self.spellings.get_or_init(|| {
            let single = ('\0'..='\u{FFFF}').filter_map(|only| Some((self.code(only)?, only.to_string().into())));
            let longer = self.longer.iter().collect::<BTreeMap<_, _>>();
            let longer = longer.into_iter().map(|(text, code)| (*code, text.clone()));
            let reachable = |(code, text): &(u16, Box<str>)| {
                !text.starts_with('{') && self.prefix(text) == Some((*code, text.len()))
            };
            longer.chain(single).filter(reachable).collect()
        });
        spellings.get(&code).map(|text| &**text)
    }
}

/// A blank is an entry only by itself: that is how the space is written.
fn without_stray_blanks(text: &str) -> &str {
    match text.trim_end_matches([' ', '\t']) {
        "" => &text[..text.len().min(1)],
        trimmed => trimmed,
    }
}

pub(super) fn hex_unit(text: &str) -> Option<u16> {
    let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).unwrap_or(text);
    u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}
