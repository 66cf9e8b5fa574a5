//! Banks in GMM, the XML of HeartGold, Diamond and older Platinum trees.

use super::bank::{MOST_MESSAGES, Message, Parsed, too_many_messages};
use super::findings::allowable;
use super::msgenc::leading_number;
use super::ownership::is_over_filler;
use super::xml::{self, Element, Scanner};
use crate::base::diagnostic::{Code, Diagnostic, Level};
use crate::base::source::Source;

pub(super) const FILLER: &str = "garbage";
pub(super) const USED: &str = "used";

pub(super) fn parse(source: &Source) -> Result<Parsed, Diagnostic> {
    let mut scanner = Scanner::new(source);
    let body = loop {
        match scanner.child(None)? {
            Some(element) if element.name == "body" => break element,
            Some(other) => _ = scanner.content(&other)?,
            None => {
                return Err(Diagnostic::new(Code::InvalidBank, "This bank has no 'body' element")
                    .in_file(source.path)
                    .help("put the rows between <body language=\"English\"> and </body>"));
            }
        }
    };
    let mut parsed = Parsed::default();
    while let Some(element) = scanner.child(Some(&body))? {
        if element.name == "row" {
            if parsed.messages.len() == MOST_MESSAGES {
                return Err(too_many_messages().at(source.span_of(element.tag)));
            }
            let message = row(&mut scanner, &element, &mut parsed)?;
            parsed.messages.push(message);
            continue;
        }
        scanner.content(&element)?;
        if element.name == "key" {
            let key = element.attribute("value").and_then(|value| leading_number(value, 0));
            parsed.set_key(key, source.span_of(element.tag));
        } else if element.attribute("id").is_some() && element.attribute("index").is_some() {
            let error = fault(source, element.name, "This is not a 'row', so its message would be left out");
            parsed.findings.push(allowable(error).help("name the element 'row'"));
        }
    }
    parsed.list_end = source.text[..scanner.offset()].rfind('<').unwrap_or_default();
    if let Some(stray) = scanner.child(None)? {
        let error = fault(source, stray.tag, "This comes after the end of the bank, so it would be left out");
        parsed.findings.push(allowable(error).help("move it before </body>"));
    }
    Ok(parsed)
}

fn fault(source: &Source, part: &str, message: &str) -> Diagnostic {
    Diagnostic::new(Code::InvalidBank, message).at(source.span_of(part))
}

fn row<'a>(scanner: &mut Scanner<'a>, row: &Element<'a>, parsed: &mut Parsed) -> Result<Message, Diagnostic> {
    let source = scanner.source;
    let (mut context, mut english, mut japanese) = (None, None, None);
    let (mut elements, mut has_other_text) = (0, false);
    while let Some(element) = scanner.child(Some(row))? {
        let content = scanner.content(&element)?;
        elements += 1;
        has_other_text |= element.name != "attribute" && !content.text.is_empty();
        let slot = match (element.name, element.attribute("name")) {
            ("attribute", Some("window_context_name")) => &mut context,
            ("language", Some("English")) => &mut english,
            ("language", Some("日本語")) => &mut japanese,
            ("row", _) => {
                let error = fault(source, element.tag, "This row is inside another, so it would be left out");
                parsed.findings.push(allowable(error).help("move it after the other's </row>"));
                continue;
            }
            _ => continue,
        };
        if slot.is_some() {
            let error = fault(source, element.tag, "This row already has such an element, so this one is not used");
            parsed.findings.push(error.with_level(Level::Warning).help("remove one, or give it a row of its own"));
        }
        slot.get_or_insert(content);
    }
    let filler = context.as_ref().is_some_and(|context| context.text == FILLER);
    if let Some(cut) = english.as_ref().and_then(|english| english.cut).filter(|_| !filler) {
        let error = fault(source, cut, "Markup inside a message would cut off the rest of its text");
        parsed.findings.push(allowable(error).help("move it out of the 'language' element"));
    }
    if english.is_none() && !filler {
        let error = fault(source, row.tag, "This message has no text");
        // Text under another name is surely meant to be shown. A row with none is an empty message.
        let error = if has_other_text { allowable(error) } else { error.with_level(Level::Warning) };
        parsed.findings.push(error.help("put its text in <language name=\"English\">"));
    }
    let text_of = |content: &Option<xml::Content>| {
        let mut text = String::new();
        xml::unescape(content.as_ref().map_or("", |content| content.text), |_, piece| text.push_str(piece));
        text
    };
    let id = row.attribute("id");
    let tag_span = source.span_of(row.tag);
    let entry_span = source.span(tag_span.range().start..scanner.offset());
    // In filler, and in a string that has taken its place, the Japanese text only gives the length.
    let has_length = japanese.is_some() && (filler || id.is_some_and(is_over_filler));
    let needed = [context.is_some(), english.is_some(), has_length].into_iter().filter(|is_there| *is_there).count();
    Ok(Message {
        id: match id {
            None | Some("") => super::header::numbered_id(source.path, parsed.messages.len()),
            Some(id) => id.to_owned(),
        },
        text: if filler { " ".repeat(text_of(&japanese).len()) } else { text_of(&english) },
        filler,
        id_span: id.map_or(tag_span, |id| source.span_of(id)),
        text_span: english.map_or(tag_span, |english| source.span_of(english.text)),
        entry_span,
        kind_span: context.map(|context| source.span_of(context.text)),
        has_extras: elements > needed || source.slice(entry_span).contains("<!--"),
        rival_filler: None,
    })
}
