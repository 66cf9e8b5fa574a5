//! Lines that start with `#`, and comments that speak to the compiler.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{DataSize, Name, Pragma, StatementKind, parse};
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
fn identifier(text: &str) -> (&str, &str) {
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

impl Parser<'_> {
    pub(super) fn directive(&mut self) -> Parsed<StatementKind> {
        let token = self.bump();
        let (word, operands) = identifier(self.text(token)[1..].trim_start());
        let malformed = |form| Diagnostic::new(Code::Syntax, format!("Malformed '#{word}'")).help(form);
        let directive = match word.to_ascii_lowercase().as_str() {
            "include" => include(operands.trim()).ok_or_else(|| malformed("write '#include \"path.h\"'")),
            "define" => define(self.source, operands.trim()).ok_or_else(|| malformed("write '#define NAME VALUE'")),
            _ if self.text(token).starts_with("# ")
                && !["if", "ifdef", "ifndef", "else", "endif", "undef"].contains(&word) =>
            {
                Err(Diagnostic::new(Code::Syntax, "A '#' starts a directive").help("a comment starts with '//'"))
            }
            _ => Err(Diagnostic::new(Code::UnknownDirective, format!("Rotom has no '#{word}'"))
                .help("an 'if' on constants is decided while compiling; headers can use every C directive")
                .suggest(word, ["include", "define", "pragma"])),
        };
        let directive = directive.map_err(|error| self.report(error.at(self.span(token))))?;
        self.finish_statement("move the comment to the end of the line")?;
        Ok(directive)
    }

    pub(super) fn pragma(&mut self) -> Parsed<StatementKind> {
        self.bump();
        let token = self.ahead(0);
        let known = format!("the pragmas are {}", PRAGMAS.join(", "));
        self.expect(Kind::Name, "the name of a pragma", &known)?;
        let word = self.text(token).to_ascii_lowercase();
        let pragma = match word.as_str() {
            "align" => Pragma::Align(self.expression()?),
            "unaligned" => Pragma::Unaligned,
            "no_final_padding" => Pragma::NoFinalPadding,
            "table" => Pragma::Table(self.quoted("write '#pragma table \"path\"'")?),
            "table_markers" => match self.text(self.ahead(0)).parse() {
                Ok(count) => {
                    self.bump();
                    Pragma::TableMarkers(count)
                }
                Err(_) => return Err(self.expected("a count up to 255", "write '#pragma table_markers 0'")),
            },
            "converted_from" => {
                const FORM: &str = "write '#pragma converted_from \"file\" \"hash\"'";
                Pragma::ConvertedFrom { file: self.quoted(FORM)?, hash: self.quoted(FORM)? }
            }
            _ => match DataSize::ALL.into_iter().find(|size| size.name() == word) {
                Some(size) => Pragma::Data { size, values: self.list()? },
                None => {
                    let error = Diagnostic::new(Code::UnknownDirective, format!("Unknown pragma '{word}'"));
                    return Err(self.report(error.at(self.span(token)).help(known).suggest(&word, PRAGMAS)));
                }
            },
        };
        self.finish_statement("give the pragma a line of its own")?;
        Ok(StatementKind::Pragma(pragma))
    }
}
