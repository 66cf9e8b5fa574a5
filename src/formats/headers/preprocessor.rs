//! Directives: which lines count, which files they include and what they define.

use std::cell::Cell;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::define::Define;
use super::expand::{Expander, MAX_TOKENS};
use super::{Conditions, Frozen, Lexer, Table};
use crate::base::diagnostic::{Code, Diagnostic, closest};
use crate::base::expr::{self, Binary, Kind, Token, spell};
use crate::base::source::{FilePath, Source, Span, Symbol};

const DIRECTIVES: [&str; 12] =
    ["define", "elif", "else", "endif", "error", "if", "ifdef", "ifndef", "include", "pragma", "undef", "warning"];

pub(crate) struct Preprocessor {
    defines: Table<Define>,
    /// By path: why a file need not be read again.
    guards: Table<Guard>,
    budget: Cell<usize>,
}

/// What reading some files left behind, for other scripts to start from.
#[derive(Serialize, Deserialize)]
pub(crate) struct Snapshot {
    defines: Frozen<Define>,
    guards: Frozen<Guard>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Guard {
    Once,
    Define(Symbol),
}

pub(crate) struct OpenFile {
    source: Arc<Source>,
    lexer: Lexer,
    conditions: Conditions,
    is_first_line: bool,
    /// The name in an `#ifndef` that has enclosed every line so far.
    guard: Option<Symbol>,
}

impl OpenFile {
    /// `comment` is the assembler's own comment character.
    pub fn new(source: Arc<Source>, comment: Option<u8>) -> OpenFile {
        let lexer = Lexer::new(source.path, comment);
        OpenFile { source, lexer, conditions: Conditions::new('#'), is_first_line: true, guard: None }
    }
}

pub(crate) enum Event {
    /// The caller's buffer holds a line that is no directive, not yet expanded.
    Line,
    Include {
        name: String,
        /// Quoted names are looked for beside the including file first.
        quoted: bool,
        span: Span,
    },
    Problem(Diagnostic),
    End,
}

impl Default for Preprocessor {
    fn default() -> Self {
        Preprocessor { defines: Table::default(), guards: Table::default(), budget: Cell::new(MAX_TOKENS) }
    }
}

impl Preprocessor {
    pub fn next(&mut self, file: &mut OpenFile, line: &mut Vec<Token>) -> Event {
        self.advance(file, line).unwrap_or_else(Event::Problem)
    }

    fn advance(&mut self, file: &mut OpenFile, line: &mut Vec<Token>) -> Result<Event, Diagnostic> {
        loop {
            line.clear();
            file.lexer.line(&file.source.text, line)?;
            let Some(first) = line.first() else {
                file.conditions.unwind(0)?;
                if let Some(guard) = file.guard.take() {
                    self.guard(file, Guard::Define(guard));
                }
                return Ok(Event::End);
            };
            if file.conditions.depth() == 0 {
                file.guard = None;
            }
            let is_first_line = std::mem::take(&mut file.is_first_line);
            if first.kind == Kind::Hash {
                if let Some(event) = self.directive(file, line, is_first_line)? {
                    return Ok(event);
                }
            } else if file.conditions.is_active() {
                self.join_open_call(file, line)?;
                return Ok(Event::Line);
            }
        }
    }

    /// The arguments of a function-like define may run over several lines.
    fn join_open_call(&self, file: &mut OpenFile, line: &mut Vec<Token>) -> Result<(), Diagnostic> {
        let (mut at, mut depth) = (1, 0);
        while at < line.len() {
            match line[at].kind {
                Kind::Open if depth > 0 || self.takes_arguments(line[at - 1].text) => depth += 1,
                Kind::Close if depth > 0 => depth -= 1,
                _ => {}
            }
            at += 1;
            if at == line.len() && depth > 0 {
                file.lexer.line(&file.source.text, line)?;
            }
        }
        Ok(())
    }

    fn directive(&mut self, file: &mut OpenFile, line: &[Token], is_first: bool) -> Result<Option<Event>, Diagnostic> {
        let [hash, word, rest @ ..] = line else { return Ok(None) };
        let span = hash.span.to(word.span);
        let whole = span.to(rest.last().map_or(span, |last| last.span));
        let conditions = &mut file.conditions;
        match word.text.as_str() {
            "if" | "ifdef" | "ifndef" => {
                let test = conditions.is_active().then(|| self.test(word, rest, span)).transpose();
                conditions.open(*test.as_ref().unwrap_or(&None), span);
                test?;
                if is_first && word.text == "ifndef" {
                    file.guard = Some(rest[0].text);
                }
            }
            "elif" | "else" => {
                if conditions.depth() == 1 {
                    file.guard = None;
                }
                if word.text == "else" {
                    return conditions.otherwise(span).map(|()| None);
                }
                let test = conditions.is_seeking().then(|| self.test(word, rest, span)).transpose();
                conditions.else_if(*test.as_ref().unwrap_or(&None), span)?;
                test?;
            }
            "endif" => conditions.close(span)?,
            _ if !conditions.is_active() => {}
            "define" => self.define(name_in(rest, span)?, &rest[1..])?,
            "undef" => self.defines.set(name_in(rest, span)?.text, None),
            "include" => return self.include(rest, span).map(Some),
            "pragma" if rest.first().is_some_and(|what| what.is_name("once")) => self.guard(file, Guard::Once),
            "error" => return Err(Diagnostic::new(Code::ErrorDirective, format!("#error {}", spell(rest))).at(whole)),
            "warning" => {
                return Err(Diagnostic::new(Code::WarningDirective, format!("#warning {}", spell(rest))).at(whole));
            }
            // To the assembler any other `#` line is a comment, which would hide a misspelt directive.
            other if !word.spaced && other != "pragma" && other != "line" => {
                if let Some(meant) = closest(other, DIRECTIVES) {
                    let error = Diagnostic::new(Code::UnknownDirective, format!("Unknown directive: '#{other}'"));
                    return Err(error.at(span).help(format!("did you mean '#{meant}'?")));
                }
            }
            _ => {}
        }
        Ok(None)
    }

    fn test(&self, word: &Token, rest: &[Token], span: Span) -> Result<bool, Diagnostic> {
        if let wanted @ ("ifdef" | "ifndef") = word.text.as_str() {
            return Ok(self.is_defined(name_in(rest, span)?.text) == (wanted == "ifdef"));
        }
        let (mut rest, mut tested) = (rest, Vec::new());
        while let Some(token) = rest.split_off_first() {
            if !token.is_name("defined") {
                tested.push(*token);
                continue;
            }
            let name;
            (name, rest) = match rest {
                [open, name, close, after @ ..] if (open.kind, close.kind) == (Kind::Open, Kind::Close) => {
                    (name, after)
                }
                _ => (name_in(rest, token.span)?, &rest[1..]),
            };
            tested.push(Token::number(self.is_defined(name.text).into(), name.span));
        }
        let mut expanded = Vec::new();
        self.expand(&tested, &mut expanded)?;
        expr::directive_holds(&expanded, span)
    }

    fn include(&self, rest: &[Token], span: Span) -> Result<Event, Diagnostic> {
        let mut expanded = Vec::new();
        let rest = if rest.first().is_some_and(|first| first.kind == Kind::Name) {
            self.expand(rest, &mut expanded)?;
            &expanded
        } else {
            rest
        };
        match rest {
            [only, ..] if let Some(name) = only.unquoted() => {
                Ok(Event::Include { name: name.into(), quoted: true, span: only.span })
            }
            [open, name @ .., close]
                if (open.kind, close.kind) == (Kind::Binary(Binary::Less), Kind::Binary(Binary::Greater)) =>
            {
                Ok(Event::Include { name: spell(name), quoted: false, span: open.span.to(close.span) })
            }
            _ => Err(Diagnostic::new(Code::InvalidDirective, "Expected a file name after '#include'")
                .at(rest.first().map_or(span, |first| first.span))
                .help("put it in straight double quotes: #include \"constants/items.h\"")),
        }
    }

    fn guard(&mut self, file: &OpenFile, guard: Guard) {
        let path = Symbol::new(file.source.path.as_str());
        if !matches!(self.guards.get(path), Some(Guard::Once)) {
            self.guards.set(path, Some(guard));
        }
    }

    /// Whether including `path` again would do nothing.
    pub fn is_guarded(&self, path: FilePath) -> bool {
        match self.guards.get(Symbol::new(path.as_str())) {
            Some(Guard::Once) => true,
            Some(Guard::Define(name)) => self.is_defined(*name),
            None => false,
        }
    }

    /// `rest` follows the name in a `#define`. A changed meaning takes effect and is a warning.
    pub fn define(&mut self, name: &Token, rest: &[Token]) -> Result<(), Diagnostic> {
        let old = self.defines.replace(name.text, Define::parse(name, rest)?);
        let is_changed = |old: &Define| self.defines.get(name.text).is_some_and(|new| !old.same_as(new));
        let Some(first) = old.filter(is_changed) else { return Ok(()) };
        Err(Diagnostic::new(Code::Redefined, format!("'{}' is defined again with another meaning", name.text))
            .at(name.span)
            .also(first.name, "the earlier definition")
            .help("rename one of them, or #undef the name first"))
    }

    pub fn is_defined(&self, name: Symbol) -> bool {
        self.defines.get(name).is_some()
    }

    pub fn takes_arguments(&self, name: Symbol) -> bool {
        self.defines.get(name).is_some_and(|define| define.parameters.is_some())
    }

    /// The name that a define's body consists of, parentheses aside.
    pub fn alias_of(&self, name: Symbol) -> Option<Symbol> {
        let mut body =
            self.defines.get(name)?.body.iter().filter(|token| !matches!(token.kind, Kind::Open | Kind::Close));
        body.next().filter(|only| only.kind == Kind::Name && body.next().is_none()).map(|only| only.text)
    }

    /// Every define with the place of its name, in no fixed order.
    pub fn names(&self) -> impl Iterator<Item = (Symbol, Span)> {
        self.defines.iter().map(|(name, define)| (name, define.name))
    }

    pub fn place_of(&self, name: Symbol) -> Option<Span> {
        self.defines.get(name).map(|define| define.name)
    }

    /// Appends `line` with its defines replaced.
    pub fn expand(&self, line: &[Token], out: &mut Vec<Token>) -> Result<(), Diagnostic> {
        Expander::new(&self.defines, &self.budget).expand(line, 0, out)
    }

    pub fn observe(&mut self) {
        self.defines.observe();
        self.guards.observe();
    }

    pub fn freeze(self) -> Snapshot {
        Snapshot { defines: self.defines.freeze(), guards: self.guards.freeze() }
    }

    pub fn can_adopt(&self, snapshot: &Snapshot) -> bool {
        self.defines.can_adopt(&snapshot.defines) && self.guards.can_adopt(&snapshot.guards)
    }

    pub fn adopt(&mut self, snapshot: &Snapshot) {
        self.defines.adopt(&snapshot.defines);
        self.guards.adopt(&snapshot.guards);
    }
}

fn name_in(rest: &[Token], directive: Span) -> Result<&Token, Diagnostic> {
    rest.first().filter(|name| name.kind == Kind::Name).ok_or_else(|| {
        Diagnostic::new(Code::InvalidDirective, "Expected a name")
            .at(rest.first().map_or(directive, |found| found.span))
    })
}
