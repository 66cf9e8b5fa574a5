//! Banks in JSON, as Platinum and chatot write them.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::bank::{BankFormat, MOST_FILLER, MOST_MESSAGES, Message, Parsed, too_many_messages};
use super::findings::Findings;
use crate::base::diagnostic::{Code, Diagnostic, Level, parse_json};
use crate::base::source::{Source, Span};

pub(super) const LANGUAGE: &str = "\"en_US\"";
pub(super) const FILLER: &str = "\"garbage\"";

#[derive(Deserialize)]
#[serde(expecting = "an object with \"key\" and \"messages\"")]
struct File<'a> {
    #[serde(borrow)]
    key: Option<&'a RawValue>,
    #[serde(borrow)]
    messages: Vec<&'a RawValue>,
}

/// An object's keys and values as they are written, so that each has a place in the file.
struct Members<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Members<'a> {
    fn of(object: &'a str) -> Option<Members<'a>> {
        struct Collect;
        impl<'de> serde::de::Visitor<'de> for Collect {
            type Value = Members<'de>;
            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("an object")
            }
            fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<Members<'de>, A::Error> {
                let mut members = Vec::new();
                while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
                    members.push((key.get(), value.get()));
                }
                Ok(Members(members))
            }
        }
        serde::Deserializer::deserialize_map(&mut serde_json::Deserializer::from_str(object), Collect).ok()
    }

    fn get(&self, key: &str) -> Option<(&'a str, &'a str)> {
        self.0.iter().copied().find(|(written, _)| *written == key)
    }
}

pub(super) fn parse(source: &Source, format: BankFormat) -> Result<Parsed, Diagnostic> {
    let file: File = parse_json(source)?;
    if let Some(surplus) = file.messages.get(MOST_MESSAGES) {
        return Err(too_many_messages().at(source.span_of(surplus.get())));
    }
    let mut parser = Parser { source, format, filler_left: MOST_FILLER, findings: Findings::default() };
    let messages = file.messages.iter().map(|entry| parser.message(entry.get())).collect();
    let list = || Members::of(&source.text)?.get("\"messages\"").map(|(_, list)| source.span_of(list).range().end - 1);
    let after_last = file.messages.last().map(|last| source.span_of(last.get()).range().end);
    let list_end = after_last.and_then(|end| Some(end + source.text[end..].find(']')?)).or_else(list);
    let mut parsed = Parsed { key: None, messages, findings: parser.findings, list_end: list_end.unwrap_or_default() };
    if let Some(key) = file.key.map(RawValue::get) {
        parsed.set_key(key.parse().ok(), source.span_of(key));
    }
    Ok(parsed)
}

/// The text under a key of the file's outermost object, and where it is written.
pub(super) fn text_of_field(source: &Source, field: &str) -> Option<(String, Span)> {
    let (_, value) = Members::of(&source.text)?.get(&format!("\"{field}\""))?;
    let mut text = String::new();
    unescape(value, |_, piece| text.push_str(piece)).ok()?;
    Some((text, source.span_of(value)))
}

struct Parser<'a> {
    source: &'a Source,
    format: BankFormat,
    filler_left: usize,
    findings: Findings,
}

impl Parser<'_> {
    fn fault(&mut self, part: &str, message: &str, help: &str) {
        self.findings.push(Diagnostic::new(Code::InvalidBank, message).at(self.source.span_of(part)).help(help));
    }

    fn message(&mut self, entry: &str) -> Message {
        let entry_span = self.source.span_of(entry);
        let opening = &entry[..entry.ceil_char_boundary(1)];
        let mut message = Message {
            id: String::new(),
            text: String::new(),
            filler: false,
            id_span: entry_span,
            text_span: entry_span,
            entry_span,
            kind_span: None,
            has_extras: false,
            rival_filler: None,
        };
        let members = Members::of(entry).unwrap_or(Members(Vec::new()));
        match members.get("\"id\"") {
            Some((_, id)) if id.starts_with('"') => {
                message.id = self.string(id);
                message.id_span = self.source.span_of(&id[1..id.len() - 1]);
            }
            other => {
                let help = "write a message as { \"id\": \"Its_Name\", \"en_US\": \"Its text\" }";
                self.fault(other.map_or(opening, |(_, id)| id), "This message needs an \"id\" that is a string", help);
                // A stand-in, so that the missing id is only one error.
                message.id = format!("_{}", entry_span.start);
            }
        }
        let filler = || members.get(FILLER).filter(|_| self.format == BankFormat::Json);
        let Some((key, value)) = members.get(LANGUAGE).or_else(filler) else {
            if entry.starts_with('{') {
                let other = members.0.iter().map(|(key, _)| *key).find(|key| *key != "\"id\"");
                self.fault(other.unwrap_or(opening), "This message has no text", "put its text under \"en_US\"");
            }
            return message;
        };
        if let Some((again, _)) = members.0.iter().filter(|(other, _)| *other == key).nth(1) {
            let warning = Diagnostic::new(Code::InvalidBank, "This message has two texts, and only the first is used");
            let warning = warning.with_level(Level::Warning).at(self.source.span_of(again));
            self.findings.push(warning.help("remove one, or give it a message of its own"));
        }
        message.has_extras = members.0.len() > 2;
        if let Some((rival, spaces)) = filler().filter(|_| key != FILLER)
            && let Some(spaces) = spaces.parse().ok().filter(|spaces| *spaces <= self.filler_left)
        {
            self.filler_left -= spaces;
            message.rival_filler = Some((spaces, self.source.span_of(rival)));
        }
        message.kind_span = Some(self.source.span_of(key));
        message.text_span = self.source.span_of(value);
        message.text = if key == FILLER { self.spaces(value, message.text_span) } else { self.string(value) };
        let blank = self.format == BankFormat::Chatot && message.text.bytes().all(|byte| byte == b' ');
        message.filler = key == FILLER || blank;
        message
    }

    fn string(&mut self, value: &str) -> String {
        let mut text = String::with_capacity(value.len());
        if let Err(part) = unescape(value, |_, piece| text.push_str(piece)) {
            self.fault(part, "Expected text here", "write a string, or an array of strings");
        }
        text
    }

    fn spaces(&mut self, value: &str, span: Span) -> String {
        match value.parse::<usize>() {
            Ok(count) if count <= self.filler_left => {
                self.filler_left -= count;
                return " ".repeat(count);
            }
            Ok(_) => {
                let message = format!("The bank's filler is past the limit of {MOST_FILLER} characters");
                self.findings.push(Diagnostic::new(Code::Limit, message).at(span));
            }
            Err(_) => self.fault(value, "\"garbage\" takes a number of spaces", "for text, use \"en_US\""),
        }
        String::new()
    }
}

/// Calls `piece` with each run of a string, or of an array of strings, as written and as meant.
/// `value` is valid JSON; the error is the place where it is something else.
pub(super) fn unescape<'a>(value: &'a str, mut piece: impl FnMut(&'a str, &str)) -> Result<(), &'a str> {
    let mut rest = value.strip_prefix('[').unwrap_or(value);
    loop {
        rest = rest.trim_ascii_start();
        rest = match rest.as_bytes().first() {
            None | Some(b']') => return Ok(()),
            Some(b',') => &rest[1..],
            Some(b'"') => string_body(&rest[1..], &mut piece),
            Some(_) => return Err(&rest[..rest.ceil_char_boundary(1)]),
        };
    }
}

/// Returns what follows the closing quote.
fn string_body<'a>(mut rest: &'a str, piece: &mut impl FnMut(&'a str, &str)) -> &'a str {
    while let Some(at) = rest.bytes().position(|byte| byte == b'"' || byte == b'\\') {
        piece(&rest[..at], &rest[..at]);
        rest = &rest[at..];
        let (length, character) = match rest.as_bytes() {
            [b'\\', b'u', ..] => unicode_escape(rest),
            [b'\\', b'n', ..] => (2, '\n'),
            [b'\\', b'r', ..] => (2, '\r'),
            [b'\\', b'f', ..] => (2, '\x0C'),
            [b'\\', b't', ..] => (2, '\t'),
            [b'\\', b'b', ..] => (2, '\x08'),
            [b'\\', itself, ..] => (2, char::from(*itself)),
            _ => return &rest[1..],
        };
        piece(&rest[..length], character.encode_utf8(&mut [0; 4]));
        rest = &rest[length..];
    }
    ""
}

fn unicode_escape(text: &str) -> (usize, char) {
    let half = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    match char::decode_utf16([half(0), half(6)].into_iter().flatten()).next() {
        Some(Ok(character)) => (6 * character.len_utf16(), character),
        _ => (6, char::REPLACEMENT_CHARACTER),
    }
}
