//! What the decomps' encoder makes of a message with mistakes in its control codes.

use super::charmap::Charmap;
use super::codes::{Break, COMMAND, NamePacker, PACKED_END, TRAINER_NAME};
use super::markup::VARIABLE_PREFIX;

/// None where that encoder fails too.
pub(super) fn encode(mut text: &str, charmap: &Charmap) -> Option<Vec<u16>> {
    let (mut units, mut name) = (Vec::new(), None::<NamePacker>);
    while !text.is_empty() {
        if let Some(rest) = text.strip_prefix('{') {
            let inside;
            (inside, text) = rest.split_once('}')?;
            let (word, arguments) = inside.split_once(' ').map_or((inside, None), |(word, rest)| (word, Some(rest)));
            match charmap.command(word) {
                Some(code) => units.extend(command(word, code, arguments)?),
                None if word == "TRNAME" => {
                    units.push(TRAINER_NAME);
                    name.get_or_insert_default();
                }
                None => units.push(leading_number(arguments.unwrap_or(word), 16)? as u16),
            }
            continue;
        }
        let control = Break::ALL.into_iter().find(|kind| text.starts_with(kind.control()));
        let (code, length) = match control {
            Some(kind) => (charmap.prefix(kind.escape())?.0, 1),
            None => charmap.prefix(text)?,
        };
        text = &text[length..];
        match &mut name {
            Some(_) if code > PACKED_END => return None,
            Some(name) => units.extend(name.push(code)),
            None => units.push(code),
        }
    }
    units.extend(name.and_then(NamePacker::rest));
    Some(units)
}

fn command(word: &str, mut code: u16, arguments: Option<&str>) -> Option<Vec<u16>> {
    let numbers = arguments.into_iter().flat_map(|list| list.split(',')).map(|text| leading_number(text, 10));
    let mut numbers: Vec<u16> = numbers.map(|number| Some(number? as u16)).collect::<Option<_>>()?;
    if word.starts_with(VARIABLE_PREFIX) && !numbers.is_empty() {
        code |= numbers.remove(0);
    }
    Some([COMMAND, code, numbers.len() as u16].into_iter().chain(numbers).collect())
}

/// The number that `text` starts with, as C++'s `stoi` reads it. A radix of 0 is told by the prefix.
pub(crate) fn leading_number(text: &str, radix: u32) -> Option<i32> {
    let text = text.trim_ascii_start();
    let (is_negative, text) = (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text));
    let hex = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let (text, radix) = match (hex.filter(|hex| hex.starts_with(|first: char| first.is_ascii_hexdigit())), radix) {
        (Some(hex), 0 | 16) => (hex, 16),
        (_, 0) => (text, if text.starts_with('0') { 8 } else { 10 }),
        _ => (text, radix),
    };
    let digits = &text[..text.find(|letter: char| !letter.is_digit(radix)).unwrap_or(text.len())];
    let size = i64::from_str_radix(digits, radix).ok()?;
    (if is_negative { -size } else { size }).try_into().ok()
}
