//! Properties that take more random cases than a run of the binary for each would allow.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;

use super::*;
use crate::base::diagnostic::Code;
use crate::base::source::{FilePath, Source, Span};

fn somewhere() -> Span {
    Span::new(FilePath::new("script.rotom"), 0..0)
}

fn literal(inside: &str) -> Literal {
    Literal::read(inside, somewhere(), Charmap::retail()).unwrap()
}

fn random_text(rng: &mut Rng, parts: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| parts[rng.usize(..parts.len())]).collect()
}

fn parse(bytes: &[u8], format: BankFormat) -> Bank {
    Bank::parse(&Arc::new(Source::new(FilePath::new("bank"), bytes)), format).unwrap()
}

/// Every fifth message is filler.
fn bank_source(format: BankFormat, count: usize) -> String {
    let entry = |number: usize| match (format, number % 5) {
        (BankFormat::Gmm, 4) => format!(
            "\n\t<row id=\"m{number}\">\n\t\t<attribute name=\"window_context_name\">garbage</attribute>\
             <language name=\"English\"></language><language name=\"日本語\">XXX</language>\n\t</row>"
        ),
        (BankFormat::Gmm, _) => {
            format!("\n\t<row id=\"m{number}\"><language name=\"English\">{number}</language></row>")
        }
        (BankFormat::Json, 4) => format!("\n  {{ \"id\": \"m{number}\", \"garbage\": 3 }}"),
        (BankFormat::Chatot, 4) => format!("\n  {{ \"id\": \"m{number}\", \"en_US\": \"   \" }}"),
        _ => format!("\n  {{\n    \"en_US\": \"{number}\",\n    \"id\": \"m{number}\"\n  }}"),
    };
    let entries: Vec<String> = (0..count).map(entry).collect();
    match format {
        BankFormat::Gmm => format!("<body>{}\n<!-- the end -->\n</body>\n", entries.concat()),
        _ => format!("{{ \"messages\": [{}\n], \"key\": 7 }}\n", entries.join(",")),
    }
}

#[test]
fn what_is_written_back_reads_the_same_and_can_be_taken_out_again() {
    const PARTS: [&str; 16] = [
        "a",
        "7",
        " ",
        "&",
        "&amp;",
        "é",
        "'",
        "\\\"",
        "\\n",
        "\\r",
        "\\f",
        "\\x7777",
        "\\xFFFE",
        "[PK]",
        "{COLOR 2}",
        "{STRVAR_1, 3, 0, 0}",
    ];
    let (charmap, mut rng) = (Charmap::retail(), Rng::with_seed(4));
    for format in [BankFormat::Json, BankFormat::Gmm, BankFormat::Chatot] {
        for (count, line_end, mark) in [(0, "\n", ""), (7, "\r\n", "\u{FEFF}"), (253, "\n", ""), (260, "\r\n", "")] {
            let original = format!("{mark}{}", bank_source(format, count).replace('\n', line_end)).into_bytes();
            let mut file = original.clone();
            for round in (0..12).rev() {
                let request = |_| Request {
                    text: literal(&random_text(&mut rng, &PARTS, 5)).text,
                    reach: [Reach::Any, Reach::Byte, Reach::ByteButLast][rng.usize(..3)],
                    span: somewhere(),
                };
                let requests: Vec<Request> = (0..round % 7).map(request).collect();
                let number = |file: &[u8]| parse(file, format).with_literals(charmap, 0, &requests, |n, _| n == 4);
                let numbered = number(&file).unwrap();
                assert_eq!(numbered.bank, number(&original).unwrap().bank, "earlier literals left a trace");
                for (request, id) in requests.iter().zip(&numbered.ids) {
                    assert_eq!(numbered.bank.messages[usize::from(*id)], request.text);
                    assert!(*id != 4 || count == 0, "filler that is in use was taken");
                    assert!(*id < 256 || request.reach == Reach::Any);
                }
                let write_back = |file: &[u8]| numbered.write_back(file, charmap, &BTreeMap::new()).unwrap();
                file = write_back(&file).unwrap_or(file);
                let shown = String::from_utf8_lossy(&file);
                assert_eq!(parse(&file, format).encode(charmap, 0).unwrap().0, numbered.bank, "{shown}");
                assert_eq!(write_back(&file), None, "{shown}");
                assert_eq!(shown.matches('\n').count(), shown.matches(line_end).count(), "{shown}");
            }
            assert_eq!(String::from_utf8(file), String::from_utf8(original));
        }
    }
}

#[test]
fn wrapped_text_fits_the_box_and_keeps_its_words() {
    const PARTS: [&str; 10] =
        ["a ", "Wide ", "illicit ", " ", "{STRVAR_1 3, 0, 0}, ", "{COLOR 1}", "well, ", "\\n", "\\r", "\\f"];
    let text_box = TextBox { charmap: Charmap::retail(), font: Font::retail(), metrics: Metrics::default() };
    let words = |text: &Text| {
        let spelled = text.spelled(text_box.charmap);
        ["\\n", "\\r", "\\f", " "].iter().fold(spelled, |text, gap| text.replace(gap, ""))
    };
    let mut rng = Rng::with_seed(9);
    for _ in 0..300 {
        let before = literal(&random_text(&mut rng, &PARTS, 40));
        let after = before.clone().wrapped(&text_box).unwrap();
        assert_eq!(after.warnings(Some(&text_box)), []);
        assert_eq!(words(&after.text), words(&before.text));
        assert_eq!(after.clone().wrapped(&text_box).unwrap().text, after.text);
    }
}

#[test]
fn a_damaged_source_is_an_error_and_no_panic() {
    const PARTS: [&str; 14] = ["<", ">", "/>", "\"", "{", "}", "[", "]", "\\", "\\u", "&#", ",", "é", "<![CDATA["];
    let (charmap, mut rng) = (Charmap::retail(), Rng::with_seed(2));
    let request = [Request { text: literal("New").text, reach: Reach::Byte, span: somewhere() }];
    let mut refused = 0;
    for format in [BankFormat::Json, BankFormat::Gmm, BankFormat::Chatot].repeat(700) {
        let mut text = bank_source(format, 5);
        let start = text.floor_char_boundary(rng.usize(..text.len()));
        text.replace_range(start..text.ceil_char_boundary(start + rng.usize(..9)), &random_text(&mut rng, &PARTS, 2));
        let bank = Bank::parse(&Arc::new(Source::new(FilePath::new("bank"), text.as_bytes())), format);
        match bank.map_err(Vec::from).and_then(|bank| bank.with_literals(charmap, 0, &request, |_, _| false)) {
            Ok(numbered) => {
                let file = numbered.write_back(text.as_bytes(), charmap, &BTreeMap::new()).unwrap().unwrap();
                assert_eq!(parse(&file, format).encode(charmap, 0).unwrap().0, numbered.bank, "{text}");
            }
            Err(errors) => refused += usize::from(errors.iter().any(|error| error.is_error())),
        }
    }
    assert!(refused > 1000, "only {refused} were refused");
}

#[test]
fn lost_text_is_found_in_the_source_through_its_escapes() {
    let text_box = TextBox { charmap: Charmap::retail(), font: Font::retail(), metrics: Metrics::default() };
    let json = r#"{ "messages": [{ "id": "a", "en_US": ["\u00e9\n", "{CURSOR_X 210}AB&\n", "Low"] }] }"#;
    let gmm = r#"<body><row><language name="English">&#233;\n{CURSOR_X 210}AB&amp;\nLow</language></row></body>"#;
    for (source, format, cut_off) in [(json, BankFormat::Json, "B&"), (gmm, BankFormat::Gmm, "B&amp;")] {
        let warnings = parse(source.as_bytes(), format).overflows(0, &text_box);
        let found: Vec<_> = warnings.iter().map(|lost| (lost.code, &source[lost.span().unwrap().range()])).collect();
        assert_eq!(found, [(Code::LineTooLong, cut_off), (Code::TooManyLines, "Low")]);
    }
}
