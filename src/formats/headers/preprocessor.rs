//! Directives: which lines count, which files they include and what they define.

use std::cell::Cell;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::define::{Define, Origin};
use super::expand::{Counters, Expander, MAX_TOKENS, Purpose};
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
    counters: Counters,
}

/// Tells whether an include would find a name. The flag says that it is in quotes.
type Exists<'a> = &'a dyn Fn(&str, bool) -> bool;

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
    /// The conditional that the last line closed, if it was an `#endif`.
    just_closed: Option<Span>,
    /// The last `#line`, with the number that it gives to the line after it.
    renumbered: Option<(Span, i64)>,
}

impl OpenFile {
    /// `comment` is the assembler's own comment character.
    pub fn new(source: Arc<Source>, comment: Option<u8>) -> OpenFile {
        let lexer = Lexer::new(source.path, comment);
        OpenFile {
            source,
            lexer,
            conditions: Conditions::new('#'),
            is_first_line: true,
            guard: None,
            just_closed: None,
            renumbered: None,
        }
    }

    /// An `#endif` on a guarded file's last line was meant for the guard, so it is the inner conditional that lacks one.
    fn close(&mut self) -> Result<(), Diagnostic> {
        self.conditions.unwind(0).map_err(|error| match (self.guard.and(self.just_closed), error.span()) {
            (Some(inner), Some(guard)) => error.at(inner).also(guard, "unless it is this one"),
            _ => error,
        })
    }

    /// The value of `__LINE__` at `span`.
    pub(super) fn line_of(&self, span: Span) -> i64 {
        let (start, first) = self.renumbered.map_or((0, 1), |(at, next)| (at.range().end, next.wrapping_sub(1)));
        let between = self.source.text.as_bytes().get(start..span.range().start).unwrap_or_default();
        first.wrapping_add(memchr::memchr_iter(b'\n', between).count() as i64)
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
        let counters = Counters { budget: Cell::new(MAX_TOKENS), next_number: Cell::new(0) };
        Preprocessor { defines: Table::default(), guards: Table::default(), counters }
    }
}

impl Preprocessor {
    /// For a reader that follows no includes, to which `__has_include` is false.
    pub fn next(&mut self, file: &mut OpenFile, line: &mut Vec<Token>) -> Event {
        self.next_among(file, line, &|_, _| false)
    }

    pub fn next_among(&mut self, file: &mut OpenFile, line: &mut Vec<Token>, exists: Exists) -> Event {
        self.advance(file, line, exists).unwrap_or_else(Event::Problem)
    }

    fn advance(&mut self, file: &mut OpenFile, line: &mut Vec<Token>, exists: Exists) -> Result<Event, Diagnostic> {
        loop {
            line.clear();
            // An unclosed comment also hides the `#endif` of each open conditional.
            file.lexer.line(&file.source.text, line).inspect_err(|_| drop(file.conditions.unwind(0)))?;
            let Some(first) = line.first() else {
                file.close()?;
                if let Some(guard) = file.guard.take() {
                    self.guard(file, Guard::Define(guard));
                }
                return Ok(Event::End);
            };
            file.just_closed = None;
            if file.conditions.depth() == 0 {
                file.guard = None;
            }
            let is_first_line = std::mem::take(&mut file.is_first_line);
            if first.kind == Kind::Paste {
                // To the assembler, a line that starts with `##` is a comment.
            } else if first.kind == Kind::Hash {
                if let Some(event) = self.directive(file, line, is_first_line, exists)? {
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
        if file.lexer.is_before_parenthesis(&file.source.text) && self.takes_arguments(line[line.len() - 1].text) {
            file.lexer.line(&file.source.text, line)?;
        }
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

    fn directive(
        &mut self,
        file: &mut OpenFile,
        line: &[Token],
        is_first: bool,
        exists: Exists,
    ) -> Result<Option<Event>, Diagnostic> {
        let [hash, word, rest @ ..] = line else { return Ok(None) };
        let span = hash.span.to(word.span);
        let whole = span.to(rest.last().map_or(span, |last| last.span));
        match word.text.as_str() {
            "if" | "ifdef" | "ifndef" => {
                let test = file.conditions.is_active().then(|| self.test(file, word, rest, span, exists)).transpose();
                file.conditions.open(*test.as_ref().unwrap_or(&None), span);
                test?;
                if is_first && word.text == "ifndef" {
                    file.guard = Some(rest[0].text);
                }
            }
            "elif" | "elifdef" | "elifndef" | "else" => {
                if file.conditions.depth() == 1 {
                    file.guard = None;
                }
                if word.text == "else" {
                    return file.conditions.otherwise(span).map(|()| None);
                }
                let test = file.conditions.is_seeking().then(|| self.test(file, word, rest, span, exists)).transpose();
                file.conditions.else_if(*test.as_ref().unwrap_or(&None), span)?;
                test?;
            }
            "endif" => file.just_closed = Some(file.conditions.close(span)?),
            _ if !file.conditions.is_active() => {}
            "define" => {
                let origin =
                    if file.lexer.ended_in_gas_comment { Origin::CommentedDirective } else { Origin::Directive };
                self.define_from(origin, name_in(rest, span)?, &rest[1..])?;
            }
            "line" => file.renumbered = rest.first().and_then(Token::value).map(|next| (whole, next)),
            "undef" => self.defines.set(name_in(rest, span)?.text, None),
            "include" => return self.include(rest, span).map(Some),
            "pragma" if rest.first().is_some_and(|what| what.is_name("once")) => self.guard(file, Guard::Once),
            "error" => return Err(Diagnostic::new(Code::ErrorDirective, format!("#error {}", spell(rest))).at(whole)),
            "warning" => {
                return Err(Diagnostic::new(Code::WarningDirective, format!("#warning {}", spell(rest))).at(whole));
            }
            // To the assembler any other `#` line is a comment, which would hide a misspelt directive.
            other if !word.spaced && other != "pragma" => {
                if let Some(meant) = closest(other, DIRECTIVES) {
                    let error = Diagnostic::new(Code::UnknownDirective, format!("Unknown directive: '#{other}'"));
                    let error = error.at(span).respell(&format!("#{other}"), &format!("#{meant}"));
                    return Err(error.with_stock_bytes().note("the stock build takes the line for a comment"));
                }
            }
            _ => {}
        }
        Ok(None)
    }

    fn test(
        &self,
        file: &OpenFile,
        word: &Token,
        rest: &[Token],
        span: Span,
        exists: Exists,
    ) -> Result<bool, Diagnostic> {
        let word = word.text.as_str();
        if word.ends_with("def") {
            return Ok(self.is_known_to_if(name_in(rest, span)?.text) != word.ends_with("ndef"));
        }
        let (mut expanded, mut tested) = (Vec::new(), Vec::new());
        Expander::new(&self.defines, &self.counters, Purpose::Condition(file)).expand(rest, 0, &mut expanded)?;
        let mut rest = expanded.as_slice();
        while let Some(token) = rest.split_off_first() {
            if !token.is_name("defined") && !token.is_name("__has_include") {
                tested.push(*token);
                continue;
            }
            let is_enclosed = rest.first().is_some_and(|open| open.kind == Kind::Open);
            let operand;
            (operand, rest) = match rest.iter().position(|close| close.kind == Kind::Close).filter(|_| is_enclosed) {
                Some(close) => (&rest[1..close], &rest[close + 1..]),
                None => rest.split_at(rest.len().min(1)),
            };
            let holds = if token.text == "defined" {
                self.is_known_to_if(name_in(operand, token.span)?.text)
            } else {
                let operand: Vec<_> = operand.iter().map(|part| Token { painted: false, ..*part }).collect();
                matches!(self.include(&operand, token.span)?, Event::Include { name, quoted, .. } if exists(&name, quoted))
            };
            tested.push(Token::number(holds.into(), token.span));
        }
        expr::directive_holds(&tested, span)
    }

    fn is_known_to_if(&self, name: Symbol) -> bool {
        self.defines.get(name).is_some_and(|define| define.origin != Origin::Enum)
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
        self.define_from(Origin::Directive, name, rest)
    }

    pub(super) fn define_member(&mut self, name: &Token, value: i64) -> Result<(), Diagnostic> {
        self.define_from(Origin::Enum, name, &[Token::number(value, name.span)])
    }

    /// The names whose meaning depends on where they stand. `span` is given as their place.
    pub fn define_built_ins(&mut self, span: Span) {
        let built_ins = [
            ("__LINE__", Origin::Line),
            ("__FILE__", Origin::File),
            ("__COUNTER__", Origin::Counter),
            ("__has_include", Origin::HasInclude),
        ];
        for (name, origin) in built_ins {
            self.defines.set(Symbol::new(name), Some(Define { name: span, parameters: None, body: [].into(), origin }));
        }
    }

    /// Whether `__COUNTER__` was used, so that reading the same files again would give other values.
    pub fn has_counted(&self) -> bool {
        self.counters.next_number.get() > 0
    }

    fn define_from(&mut self, origin: Origin, name: &Token, rest: &[Token]) -> Result<(), Diagnostic> {
        let old = self.defines.replace(name.text, Define::parse(name, rest, origin)?);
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

    /// As it is written, with the spans of its own line.
    pub fn body_of(&self, name: Symbol) -> Option<&[Token]> {
        self.defines.get(name).map(|define| &*define.body)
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
        Expander::new(&self.defines, &self.counters, Purpose::Value).expand(line, 0, out)
    }

    /// The same for a line of `file` that goes to the assembler. The line ends where a define brings
    /// in a comment; if that hides anything, this gives the error for it.
    pub fn expand_line(
        &self,
        file: &OpenFile,
        line: &[Token],
        out: &mut Vec<Token>,
    ) -> Result<Option<Diagnostic>, Diagnostic> {
        let mut expander = Expander::new(&self.defines, &self.counters, Purpose::Line(file));
        expander.expand(line, 0, out)?;
        let is_comment = |token: &Token| token.kind == Kind::Comment;
        let Some(at) = expander.has_comment.then(|| out.iter().position(is_comment)).flatten() else { return Ok(None) };
        let (name, used, hides) = (out[at].text, out[at].span, !out[at..].iter().all(is_comment));
        out.truncate(at);
        Ok(self.place_of(name).filter(|_| hides).map(|place| {
            let message = format!("The comment after '{name}' hides the rest of each line that uses it");
            let error = Diagnostic::new(Code::CommentInDefine, message).at(place).reached_from(used);
            error.help("start the comment with '//', which the preprocessor removes")
        }))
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
