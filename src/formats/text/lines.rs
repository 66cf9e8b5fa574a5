//! A bank as plain text, one message a line, which the older msgenc of hg-engine reads.

use super::bank::{MOST_MESSAGES, Message, Parsed};
use super::header::numbered_id;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Source;

/// `saved` is the file before its line ends were made alike. That encoder takes any two line-end
/// characters in a row for one line end, so with LF alone an empty line can vanish.
pub(super) fn parse(source: &Source, saved: &[u8]) -> Parsed {
    let is_break = |byte: &u8| matches!(byte, b'\r' | b'\n');
    let (mut parsed, mut lines) = (Parsed::default(), source.text.split('\n').peekable());
    let mut rest = saved.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(saved);
    let last_breaks = rest.iter().rev().take_while(|byte| is_break(byte)).count();
    while !rest.is_empty() && parsed.messages.len() <= MOST_MESSAGES {
        let length = rest.iter().position(is_break).unwrap_or(rest.len());
        let line = match length {
            0 => lines.next_if(|line| line.is_empty()),
            _ => lines.find(|line| !line.is_empty()),
        };
        let span = line.map_or(source.span(0..0), |line| source.span_of(line));
        let id = numbered_id(source.path, parsed.messages.len());
        parsed.messages.push(Message::plain(id, line.unwrap_or_default().into(), span));

        let ending = rest[length..].iter().take(2).take_while(|byte| is_break(byte)).count();
        if matches!(rest[length..], [b'\n', b'\n', ..] | [b'\r', b'\r', ..])
            && let Some(lost) = lines.next_if(|line| line.is_empty())
            && rest.len() - length > last_breaks
        {
            let warning = Diagnostic::new(Code::LostLine, "This empty line is no message, so the later ones move up");
            let help = "for an empty message, save the file with CRLF line ends, or put a space on the line";
            parsed.findings.push(warning.at(source.span_of(lost)).help(help));
        }
        rest = &rest[length + ending..];
    }
    parsed
}

/// The key that this encoder gives a bank when it is given none: a checksum of the output's path.
pub(crate) fn key_of_path(path: &str) -> u16 {
    const POLYNOMIAL: u16 = 0x8003;
    let bits = path.bytes().flat_map(|byte| (0..8).rev().map(move |bit| u16::from(byte >> bit & 1)));
    bits.fold(0, |key: u16, bit| (key << 1) ^ bit ^ if key & 0x8000 == 0 { 0 } else { POLYNOMIAL })
}
