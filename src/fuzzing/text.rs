//! Banks, charmaps and string literals.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::fixture::{HEARTGOLD, PLATINUM};
use super::{Reader, show_in, source};
use crate::formats::text::{Bank, BankFormat, Charmap, EncodedBank, Font, Literal, Metrics, Reach, Request, TextBox};

pub(super) const READERS: &[Reader] = &[
    Reader { read: |file| bank(BankFormat::Json, file), seeds: || PLATINUM.seeds_in("res/text", ".json") },
    Reader { read: |file| bank(BankFormat::Chatot, file), seeds: || PLATINUM.seeds_in("res/text", ".json") },
    Reader { read: |file| bank(BankFormat::Gmm, file), seeds: || HEARTGOLD.seeds(".gmm") },
    Reader { read: charmap, seeds: || PLATINUM.seeds("charmap.txt") },
    Reader { read: literal, seeds: || LITERALS.map(Vec::from).into() },
];

const LITERALS: [&str; 3] = [
    r"Ahoy, {STRVAR_1 3, 0, 0}! It's [PK][MN] weather.\rTwo\nlines\f\x01DE",
    "{TRNAME}Odo & Ida",
    "{COLOR, 0, 1}\\\"One\n   line['']{CURSOR_X 40}{01DE}",
];

pub(super) fn text_box() -> TextBox<'static> {
    TextBox { charmap: Charmap::retail(), font: Font::retail(), metrics: Metrics::default() }
}

fn bank(format: BankFormat, file: &[u8]) {
    let (source, text_box) = (Arc::new(source("a", file)), text_box());
    let bank = match Bank::parse(&source, format) {
        Ok(bank) => bank,
        Err(error) => return show_in(&[error], &source),
    };
    bank.header("a.h".into());
    show_in(&bank.overflows(0, &text_box), &source);
    let encoded = match bank.encode(text_box.charmap, 1) {
        Ok((encoded, findings)) => {
            show_in(&findings, &source);
            encoded
        }
        Err(errors) => return show_in(&errors, &source),
    };
    assert_eq!(EncodedBank::from_bytes(source.path, &encoded.to_bytes()).as_ref(), Ok(&encoded));
    let request = |text| {
        let text = Literal::read(text, source.span(0..0), text_box.charmap).unwrap().text;
        Request { text, reach: Reach::Byte, span: source.span(0..0) }
    };
    if let Some(written) = write_back(format, file, &LITERALS.map(request)) {
        write_back(format, &written, &[]);
    }
}

/// The file with these literals, which has to read back as the bank that was built.
fn write_back(format: BankFormat, file: &[u8], requests: &[Request]) -> Option<Vec<u8>> {
    let (charmap, parse) =
        (Charmap::retail(), |file: &[u8]| Bank::parse(&Arc::new(source("a", file)), format).unwrap());
    let numbered = parse(file).with_literals(charmap, 1, requests, |_, _| false).ok()?;
    let written = numbered.write_back(file, charmap, &BTreeMap::new()).ok()??;
    assert_eq!(
        parse(&written).encode(charmap, 1).map(|(bank, _)| bank),
        Ok(numbered.bank),
        "{}",
        String::from_utf8_lossy(&written)
    );
    Some(written)
}

fn charmap(file: &[u8]) {
    let source = source("charmap.txt", file);
    let charmap = match Charmap::parse(&source) {
        Ok(charmap) => charmap,
        Err(errors) => return show_in(&errors, &source),
    };
    for text in LITERALS {
        if let Ok(literal) = Literal::read(text, source.span(0..0), &charmap) {
            let text_box = TextBox { charmap: &charmap, ..text_box() };
            literal.warnings(Some(&text_box));
            drop(literal.wrapped(&text_box));
        }
    }
}

fn literal(file: &[u8]) {
    let (source, text_box) = (source("a.rotom", file), text_box());
    let span = source.span_of(&source.text);
    let literal = match Literal::read(&source.text, span, text_box.charmap) {
        Ok(literal) => literal,
        Err(errors) => return show_in(&errors, &source),
    };
    let requests = [Request { text: literal.text.clone(), reach: Reach::Any, span }];
    write_back(BankFormat::Json, br#"{"messages": []}"#, &requests).unwrap();
    write_back(BankFormat::Chatot, br#"{"messages": []}"#, &requests).unwrap();
    write_back(BankFormat::Gmm, b"<body/>", &requests).unwrap();
    show_in(&literal.warnings(Some(&text_box)), &source);
    show_in(
        &literal.wrapped(&text_box).map_or_else(|errors| errors, |wrapped| wrapped.warnings(Some(&text_box))),
        &source,
    );
}
