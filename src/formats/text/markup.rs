//! From written text, with its escapes and `{...}` codes, to code units.

use std::ops::Range;

use super::charmap::{Charmap, hex_unit};
use super::codes::{self, Break, COMMAND, PACKED_END, TRAINER_NAME};
use super::mistakes;
use crate::base::diagnostic::Diagnostic;

/// Reading stops here, so a file in another script or encoding is refused quickly.
pub(super) const MOST_FAULTS: usize = 500;
pub(super) const VARIABLE_PREFIX: &str = "STRVAR_";
const CHATOT_NAME: &str = "TRAINER_NAME:";

/// chatot's ASCII spellings, each with the character that it stands for.
pub(super) const ALIASES: [(&str, &str); 8] =
    [("'", "’"), ("[\"]", "“"), ("['']", "”"), ("[,,]", "„"), ("[M]", "♂"), ("[F]", "♀"), ("[PK]", "₧"), ("[MN]", "₦")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    /// What msgenc reads from JSON, where a break may be a real control character.
    Json,
    Gmm,
    Chatot,
    /// A Rotom string: the spellings of both tools, `\"`, and lines that are joined.
    Literal,
}

impl Dialect {
    pub fn is_msgenc(self) -> bool {
        matches!(self, Dialect::Json | Dialect::Gmm)
    }
}

/// An error whose place is still a range of the text that was read.
pub(super) type Fault = (Range<usize>, Diagnostic);

pub(super) struct Reader<'a> {
    charmap: &'a Charmap,
    dialect: Dialect,
    pub units: Vec<u16>,
    pub faults: Vec<Fault>,
    /// When kept, the offset in the text that each unit came from.
    pub origins: Option<Vec<usize>>,
    /// The units that stand for the braces which open at each of these offsets, in order of offset.
    pub replacements: &'a [(usize, Vec<u16>)],
}

impl<'a> Reader<'a> {
    pub fn new(charmap: &'a Charmap, dialect: Dialect) -> Reader<'a> {
        Reader { charmap, dialect, units: Vec::new(), faults: Vec::new(), origins: None, replacements: &[] }
    }

    pub fn read(&mut self, text: &str) {
        self.units.reserve(text.len());
        self.read_part(text, 0, false);
    }

    /// Reads from `at` to the end of `text`.
    fn read_part(&mut self, text: &str, mut at: usize, in_name: bool) {
        let plain = self.origins.is_none() && !in_name && self.dialect != Dialect::Literal;
        while at < text.len() && self.faults.len() < MOST_FAULTS {
            if plain {
                at += self.read_glyphs(&text[at..]);
                if at == text.len() {
                    break;
                }
            }
            let before = self.units.len();
            let end =
                if text[at..].starts_with('{') { self.braces(text, at, in_name) } else { self.character(text, at) };
            if in_name && self.units[before..].iter().any(|unit| *unit >= PACKED_END) {
                self.faults.push((at..end, mistakes::not_packable(&text[at..end])));
            }
            if let Some(origins) = &mut self.origins {
                origins.resize(self.units.len(), at);
            }
            at = end;
        }
    }

    /// The run of ordinary characters that `text` starts with, which is nearly all of a bank.
    fn read_glyphs(&mut self, text: &str) -> usize {
        for (at, character) in text.char_indices() {
            match self.charmap.code(character) {
                Some(code) if character != '{' => self.units.push(code),
                _ => return at,
            }
        }
        text.len()
    }

    fn character(&mut self, text: &str, at: usize) -> usize {
        let rest = &text[at..];
        if self.dialect == Dialect::Literal
            && let Some(length) = self.blanks(rest)
        {
            return at + length;
        }
        match self.control(rest).or_else(|| self.charmap.prefix(rest)).or_else(|| self.alias(rest)) {
            Some((code, length)) => {
                self.units.push(code);
                at + length
            }
            None => {
                let (length, error) = mistakes::unknown_character(self.charmap, self.dialect, text, at);
                self.faults.push((at..at + length, error));
                at + length
            }
        }
    }

    /// Reads a run of spaces. One that holds a line end stands for one space between two words.
    fn blanks(&mut self, rest: &str) -> Option<usize> {
        let space = self.charmap.code(' ')?;
        let after = rest.trim_start_matches([' ', '\t', '\n']);
        let run = &rest[..rest.len() - after.len()];
        if !run.contains('\n') {
            let spaces = run.len() - run.trim_start_matches(' ').len();
            self.units.extend(std::iter::repeat_n(space, spaces));
            return (spaces > 0).then_some(spaces);
        }
        let in_line = |unit: Option<u16>| unit.is_some_and(|unit| Break::of(unit).is_none());
        let next = self.charmap.prefix(after).map(|(code, _)| code).or((!after.is_empty()).then_some(space));
        if in_line(self.units.last().copied()) && in_line(next) {
            self.units.push(space);
        }
        Some(run.len())
    }

    fn control(&self, rest: &str) -> Option<(u16, usize)> {
        let kind = Break::ALL.into_iter().find(|kind| rest.starts_with(kind.control()));
        let kind = kind.filter(|_| self.dialect == Dialect::Json)?;
        Some((self.charmap.prefix(kind.escape())?.0, 1))
    }

    fn alias(&self, rest: &str) -> Option<(u16, usize)> {
        if self.dialect.is_msgenc() {
            return None;
        }
        if let Some(digits) = rest.strip_prefix("\\x") {
            return Some((hex_unit(digits.get(..4)?).filter(|_| !digits.starts_with("0x"))?, 6));
        }
        let quote = (self.dialect == Dialect::Literal).then_some(("\\\"", "“"));
        let both_ways = ALIASES.into_iter().flat_map(|(alias, glyph)| [(alias, glyph), (glyph, alias)]);
        let (written, meant) = both_ways.chain(quote).find(|(written, _)| rest.starts_with(written))?;
        Some((self.charmap.prefix(meant)?.0, written.len()))
    }

    fn braces(&mut self, text: &str, open: usize, in_name: bool) -> usize {
        let close = text[open + 1..].find(['{', '}']).map(|length| open + 1 + length);
        let Some(close) = close.filter(|close| text[*close..].starts_with('}')) else {
            self.faults.push((open..open + 1, mistakes::unclosed_brace()));
            return open + 1;
        };
        if let Ok(index) = self.replacements.binary_search_by_key(&open, |(offset, _)| *offset) {
            self.units.extend(&self.replacements[index].1);
            return close + 1;
        }
        let inside = &text[open + 1..close];
        if inside == "TRNAME" && self.dialect != Dialect::Chatot && !in_name {
            self.trainer_name(text, close + 1);
            return text.len();
        }
        if inside.starts_with(CHATOT_NAME) && !self.dialect.is_msgenc() && !in_name {
            self.trainer_name(&text[..close], open + 1 + CHATOT_NAME.len());
        } else if let Err((part, error)) = self.command(inside) {
            let start = part.as_ptr().addr() - text.as_ptr().addr();
            let whole = part.is_empty() || part.len() == inside.len();
            self.faults.push((if whole { open..close + 1 } else { start..start + part.len() }, error));
        }
        close + 1
    }

    fn trainer_name(&mut self, text: &str, start: usize) {
        self.units.push(TRAINER_NAME);
        let first = self.units.len();
        self.read_part(text, start, true);
        let name = self.units.split_off(first);
        self.units.extend(codes::pack_name(&name));
    }

    /// An error comes with the part of `inside` that it is about.
    fn command<'t>(&mut self, inside: &'t str) -> Result<(), (&'t str, Diagnostic)> {
        let msgenc = self.dialect.is_msgenc();
        let written = if msgenc { inside } else { inside.trim() };
        let (name, rest) = written.split_at(written.find([' ', ',']).unwrap_or(written.len()));
        let after_comma = rest.trim_start().strip_prefix(',');
        let numbered = || hex_unit(name).filter(|_| !msgenc && after_comma.is_some() && name.starts_with("0x"));
        let Some(mut code) = self.charmap.command(name).or_else(numbered) else {
            // A short word that happens to be hexadecimal, such as BAD, is more likely a typo.
            let looks_numeric = written.len() == 4 || written.contains(|digit: char| digit.is_ascii_digit());
            let raw = hex_unit(written.trim()).filter(|_| looks_numeric && self.dialect != Dialect::Chatot);
            self.units.push(raw.ok_or_else(|| (name, mistakes::unknown_command(self.charmap, self.dialect, inside)))?);
            return Ok(());
        };
        let is_variable = name.starts_with(VARIABLE_PREFIX);
        if (msgenc && after_comma.is_some()) || (self.dialect == Dialect::Chatot && after_comma.is_none()) {
            return Err((inside, mistakes::other_spelling(name, after_comma.unwrap_or(rest), is_variable, msgenc)));
        }
        let mut arguments = Vec::new();
        let list = after_comma.unwrap_or(rest);
        for argument in list.split(',').map(str::trim).filter(|_| !list.trim().is_empty()) {
            let number = match argument.strip_prefix("0x") {
                Some(_) if !msgenc => hex_unit(argument),
                // The decomps' encoder stops at the 'x', which does no harm to a zero.
                Some(_) => hex_unit(argument).filter(|number| *number == 0),
                _ => argument.parse().ok().or_else(|| argument.parse().ok().map(i16::cast_unsigned)),
            };
            let number = number.ok_or_else(|| (argument, mistakes::bad_argument(argument)))?;
            if arguments.is_empty() && (is_variable || after_comma.is_some()) && number > u8::MAX.into() {
                return Err((argument, mistakes::kind_too_large(name, number)));
            }
            arguments.push(number);
        }
        if (is_variable || after_comma.is_some()) && !arguments.is_empty() {
            code |= arguments.remove(0);
        }
        let count = u16::try_from(arguments.len()).map_err(|_| (name, mistakes::too_many_arguments()))?;
        self.units.extend([COMMAND, code, count]);
        self.units.extend(arguments);
        Ok(())
    }
}
