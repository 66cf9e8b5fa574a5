//! Lines that start with `#`.

use super::expression::{expression, list};
use super::lexer::{Token, TokenKind};
use super::parser::{Parsed, Parser};
use super::{DataSize, Name, NodeKind, Pragma, StatementKind, parse};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{Source, Symbol};

const PRAGMAS: [&str; 9] =
    ["align", "converted_from", "no_final_padding", "table", "table_markers", "u16", "u32", "u8", "unaligned"];

/// The file name and hash that `#pragma converted_from` records.
pub(crate) fn converted_from(source: &Source) -> Option<(String, String)> {
    source.text.lines().filter(|line| line.contains("converted_from")).find_map(|line| {
        let (block, _) = parse(&Source::new(source.path, line.as_bytes()));
        block.into_iter().find_map(|statement| match statement.kind {
            StatementKind::Pragma(Pragma::ConvertedFrom { file, hash }) => Some((file, hash)),
            _ => None,
        })
    })
}

/// Splits off the C identifier that `text` starts with.
pub(super) fn identifier(text: &str) -> (&str, &str) {
    text.split_at(text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len()))
}

fn include(operand: &str) -> Option<StatementKind> {
    let between = |open, close| operand.strip_prefix(open)?.strip_suffix(close);
    let path = between('"', '"').or(between('<', '>')).filter(|path| !path.is_empty() && !path.contains('"'))?;
    Some(StatementKind::Include { path: path.to_owned(), angled: operand.starts_with('<') })
}

fn define(source: &Source, operands: &str) -> Option<StatementKind> {
    let (name, mut body) = identifier(operands);
    if name.is_empty() || name.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let mut parameters = None;
    if let Some(rest) = body.strip_prefix('(') {
        let (list, after) = rest.split_once(')')?;
        let names = list.split(',').map(str::trim).filter(|name| !name.is_empty());
        (parameters, body) = (Some(names.map(Symbol::new).collect()), after);
    }
    let name = Name { symbol: Symbol::new(name), at: source.span_of(name).into() };
    Some(StatementKind::Define { name, parameters, body: body.replace("\\\n", " ").trim().to_owned() })
}

/// An `#include` or a `#define`, each of which is one token.
pub(super) fn read_directive(source: &Source, token: Token) -> Result<StatementKind, Diagnostic> {
    let line = &source.text[token.range()];
    let (word, operands) = identifier(line[1..].trim_start());
    let malformed = |form| Diagnostic::new(Code::Syntax, format!("Malformed '#{word}'")).help(form);
    match word.to_ascii_lowercase().as_str() {
        "include" => include(operands.trim()).ok_or_else(|| malformed("write '#include \"path.h\"'")),
        "define" => define(source, operands.trim()).ok_or_else(|| malformed("write '#define NAME VALUE'")),
        _ if line.starts_with("# ") && word != "undef" => {
            Err(Diagnostic::new(Code::Syntax, "A '#' starts a directive").help("a comment starts with '//'"))
        }
        _ => Err(Diagnostic::new(Code::UnknownDirective, format!("Rotom has no '#{word}'"))
            .help("only headers can use every C directive")
            .suggest(word, ["include", "define", "pragma", "if", "ifdef", "ifndef", "elif", "else", "endif"])),
    }
}

pub(super) fn directive(parser: &mut Parser<'_>) -> Parsed<NodeKind> {
    let token = parser.bump();
    read_directive(parser.source(), token).map_err(|error| parser.report(error.at(parser.span(token))))?;
    parser.finish_statement("move the comment to the end of the line")?;
    Ok(NodeKind::Directive)
}

pub(super) fn pragma(parser: &mut Parser<'_>) -> Parsed<NodeKind> {
    parser.bump();
    let token = parser.ahead(0);
    let known = format!("the pragmas are {}", PRAGMAS.join(", "));
    parser.expect(TokenKind::Name, "the name of a pragma", &known)?;
    match parser.text(token).to_ascii_lowercase().as_str() {
        "align" => expression(parser)?,
        "unaligned" | "no_final_padding" => {}
        "table" => parser.expect(TokenKind::Text, "a string", "write '#pragma table \"path\"'")?,
        "table_markers" if parser.text(parser.ahead(0)).parse::<u8>().is_ok() => _ = parser.bump(),
        "table_markers" => return Err(parser.expected("a count up to 255", "write '#pragma table_markers 0'")),
        "converted_from" => {
            const FORM: &str = "write '#pragma converted_from \"file\" \"hash\"'";
            parser.expect(TokenKind::Text, "a string", FORM)?;
            parser.expect(TokenKind::Text, "a string", FORM)?;
        }
        word if DataSize::ALL.into_iter().any(|size| size.name() == word) => list(parser)?,
        word => {
            let error = Diagnostic::new(Code::UnknownDirective, format!("Unknown pragma '{word}'"));
            return Err(parser.report(error.at(parser.span(token)).help(known).suggest(word, PRAGMAS)));
        }
    }
    parser.finish_statement("give the pragma a line of its own")?;
    Ok(NodeKind::Pragma)
}
