//! What a name means where case does not count, and where `equ` stands for text.

use serde::{Deserialize, Serialize};

use super::directive::Directive;
use super::functions::Function;
use super::lexer::Lexer;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token};
use crate::base::source::{Source, Span, Symbol};
use crate::formats::bytecode::NameUse;
use crate::languages::asm::Symbols;
use crate::languages::asm::unit::Unit;
use crate::languages::asm::uses::{MAX_USES, look_up};

/// Equates stand for equates no deeper than this, unless they do so in a circle.
const MAX_DEPTH: usize = 64;
const MAX_LINE_TOKENS: usize = 1 << 16;

/// How a name was first written. The shared tables know it by that, so that Rotom and messages do too.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::languages::asm) struct Spelling {
    name: Symbol,
    /// A test that found the name undefined.
    missed_at: Option<Span>,
}

pub(super) fn is_equ(token: &Token) -> bool {
    token.kind == Kind::Name && token.text.as_str().eq_ignore_ascii_case("equ")
}

/// A name with `@@` is known only up to the next other label.
pub(super) fn is_local(name: Symbol) -> bool {
    name.as_str().starts_with("@@")
}

fn scoped(name: Symbol, last_label: Option<Symbol>) -> Symbol {
    match last_label.filter(|_| is_local(name)) {
        Some(label) => Symbol::new(&format!("{name} (after {label})")),
        None => name,
    }
}

/// The names of one script, at one line of it.
pub(super) struct Names<'u, 'a> {
    pub unit: &'u mut Unit<'a>,
    pub last_label: Option<Symbol>,
}

impl Names<'_, '_> {
    /// The token with the name that the tables know it by.
    pub fn respelt(&mut self, token: &Token) -> Token {
        if token.kind != Kind::Name || token.painted {
            return *token;
        }
        let (name, spellings) = (scoped(token.text, self.last_label), &mut self.unit.symbols.spellings);
        let text = spellings.get(name.folded()).map(|first| first.name).unwrap_or_else(|| {
            spellings.set(name.folded(), Some(Spelling { name, missed_at: None }));
            name
        });
        Token { text, ..*token }
    }

    /// Appends `tokens`, with each equate replaced by its text and each call of a function by its value.
    pub fn resolve(&mut self, tokens: &[Token], out: &mut Vec<Token>) -> Result<(), Diagnostic> {
        self.resolve_within(tokens, 0, out)
    }

    fn resolve_within(&mut self, mut rest: &[Token], depth: usize, out: &mut Vec<Token>) -> Result<(), Diagnostic> {
        while let Some(token) = rest.split_off_first() {
            if token.kind != Kind::Name || token.painted || token.text == "." {
                out.push(*token);
                continue;
            }
            if depth == MAX_DEPTH || out.len() > MAX_LINE_TOKENS {
                let message = format!("'{}' stands for itself, or for more than {MAX_LINE_TOKENS} tokens", token.text);
                return Err(Diagnostic::new(Code::Limit, message).at(token.span));
            }
            if let Some((function, inside)) = Function::called(token, rest) {
                self.unit.budget.spend(inside.len(), token.span)?;
                let span = token.span.to(rest[inside.len() + 1].span);
                out.push(Token::number(self.value_of(function, inside, span, depth)?, span));
                rest = &rest[inside.len() + 2..];
                continue;
            }
            let name = self.respelt(token);
            let here = |part: &Token| Token { span: token.span, spaced: token.spaced, ..*part };
            match self.unit.symbols.preprocessor.body_of(name.text) {
                None => out.push(name),
                Some([number]) if number.kind == Kind::Number => out.push(here(number)),
                Some(body) => {
                    let body: Vec<_> = body.iter().map(here).collect();
                    self.unit.budget.spend(4 + body.len(), token.span)?;
                    self.resolve_within(&body, depth + 1, out)?;
                }
            }
        }
        Ok(())
    }

    fn value_of(&mut self, function: Function, inside: &[Token], span: Span, depth: usize) -> Result<i64, Diagnostic> {
        let Function::OfFile(query) = function else { return self.is_defined(inside, span).map(i64::from) };
        let mut arguments = Vec::new();
        self.resolve_within(inside, depth + 1, &mut arguments)?;
        query.answer(&arguments, span, self.unit)
    }

    /// `operands` are as written, and have to be one name.
    pub fn is_defined(&mut self, operands: &[Token], whole: Span) -> Result<bool, Diagnostic> {
        let name = match operands {
            [name] if name.kind == Kind::Name => self.respelt(name).text,
            _ => return Err(Diagnostic::new(Code::InvalidDirective, "Expected one name to test").at(whole)),
        };
        let is_defined = self.unit.symbols.place_of(name).is_some();
        if !is_defined {
            self.unit.symbols.spellings.set(name.folded(), Some(Spelling { name, missed_at: Some(whole) }));
        }
        Ok(is_defined)
    }

    /// The name that `token` gives to a new label or equate.
    pub fn unused(&mut self, token: &Token) -> Result<Token, Diagnostic> {
        if token.kind != Kind::Name || token.text == "." {
            let error = Diagnostic::new(Code::InvalidLabel, format!("'{}' cannot be a name", token.spelling()));
            return Err(error.at(token.span).help("start it with a letter or '_'"));
        }
        let name = self.respelt(token);
        let Some(first) = self.unit.symbols.place_of(name.text) else { return Ok(name) };
        let error = Diagnostic::new(Code::DuplicateDefinition, format!("'{}' is defined twice", token.text));
        Err(if first == token.span {
            error.at(token.span).help("this file is included twice: remove one of the includes")
        } else {
            error.at(token.span).also(first, "first defined here").help("rename one; letter case does not count")
        })
    }

    /// armips reads a file several times, so there a test also sees the labels below it. That changes no
    /// byte only while there is none, as with the guard of an included file.
    pub fn check_not_tested(&self, label: &Token) -> Result<(), Diagnostic> {
        let test = self.unit.symbols.spellings.get(label.text.folded()).and_then(|spelling| spelling.missed_at);
        let Some(test) = test.filter(|_| self.unit.emitter.offset().index() > 0) else { return Ok(()) };
        Err(Diagnostic::new(Code::InvalidDirective, format!("'{}' is tested above its definition", label.text))
            .at(label.span)
            .also(test, "tested here")
            .help("define it above the test, and above the first command"))
    }

    /// An equate is kept as a define, which is text too.
    pub fn equate(&mut self, name: &Token, text: &[Token]) -> Result<(), Diagnostic> {
        let name = self.unused(name)?;
        let mut body: Vec<_> = text.iter().map(|token| Token { argument: 0, ..self.respelt(token) }).collect();
        let Some(first) = body.first_mut() else {
            return Err(Diagnostic::new(Code::InvalidDirective, format!("'{}' has no value", name.text)).at(name.span));
        };
        // A parenthesis that touched the name would open a list of parameters.
        first.spaced = true;
        self.unit.symbols.preprocessor.define(&name, &body)
    }
}

/// The names that a script's own text holds. `symbols` are those after its last line.
pub(in crate::languages::asm) fn uses_in(source: &Source, symbols: &Symbols) -> Vec<NameUse> {
    let (mut lexer, mut tokens, mut uses) = (Lexer::new(source), Vec::new(), Vec::new());
    let (mut last_label, mut parameters) = (None, Vec::new());
    while uses.len() < MAX_USES && lexer.statement(&mut tokens).unwrap_or(false) {
        let mut tokens = tokens.as_slice();
        match Directive::named(tokens[0].text) {
            Some(Directive::Macro) => {
                parameters = tokens.iter().skip(2).map(|token| token.text.folded()).collect();
                tokens = tokens.get(1..2).unwrap_or_default();
            }
            Some(Directive::EndMacro) => parameters.clear(),
            _ => {}
        }
        let mut starts_statement = true;
        for (at, token) in tokens.iter().enumerate() {
            let rest = &tokens[at + 1..];
            let is_label = starts_statement && rest.first().is_some_and(|next| next.kind == Kind::Colon);
            let is_command = starts_statement && !is_label && !rest.first().is_some_and(is_equ);
            starts_statement &= is_label || token.kind == Kind::Colon;
            let is_function = rest.first().is_some_and(|next| next.kind == Kind::Open) && Function::is_named(token);
            if token.kind != Kind::Name || is_equ(token) || is_function || parameters.contains(&token.text.folded()) {
                continue;
            }
            let name = scoped(token.text, last_label);
            let text = symbols.spellings.get(name.folded()).map_or(name, |first| first.name);
            last_label = if is_label && !is_local(text) { Some(text) } else { last_label };
            uses.extend(look_up(&Token { text, ..*token }, is_command, symbols));
        }
    }
    uses
}
