//! One script's names, bytes and problems, and what an operand does to them.

use rustc_hash::FxHashMap;

use super::arguments::usage;
use super::blame::{Blame, Position};
use super::budget::Budget;
use super::emitter::{Emitter, Fixup};
use super::problems::Problems;
use super::substitution::is_left_out_by_macro;
use super::values::{Meaning, Moment};
use super::{Assignment, Settings, Symbols, recovery};
use crate::base::diagnostic::{Code, Diagnostic, Level, allows, counted};
use crate::base::expr::{self, Fault, Kind, Syntax, Term, Token};
use crate::base::source::{FilePath, Files, Span, Symbol};
use crate::formats::bytecode::{Field, Label, Program, Width};

/// What a diagnostic costs of the budget, which so bounds the time spent on those that are allowed or only counted.
const DIAGNOSTIC_COST: usize = 100;
/// The same for a search through all names.
const SUGGESTION_COST: usize = 5000;

pub(super) struct Unit<'a> {
    pub settings: &'a Settings,
    pub files: &'a dyn Files,
    pub symbols: Symbols,
    pub emitter: Emitter,
    pub problems: Problems,
    pub budget: Budget,
    pub position: Position,
    /// The macro that the user's own line calls.
    pub called: Option<Symbol>,
    /// The expression that was evaluated last. The buffer is used again, since most lines need one.
    terms: Vec<Term>,
    suggestions: FxHashMap<Symbol, Option<Symbol>>,
    /// Whether a comment on a line allows a code.
    comments: FxHashMap<(Span, Code), bool>,
}

enum Outcome {
    Known(i64),
    /// What is left is in `Unit::terms`; this is its first unknown name.
    Waiting(Symbol, Span),
}

impl<'a> Unit<'a> {
    pub fn new(settings: &'a Settings, files: &'a dyn Files) -> Unit<'a> {
        Unit {
            settings,
            files,
            symbols: Symbols::default(),
            emitter: Emitter::new(settings.dialect.rules().pads_code),
            problems: Problems::default(),
            budget: Budget::default(),
            position: Position::at(Span::new(FilePath::root(), 0..0)),
            called: None,
            terms: Vec::new(),
            suggestions: FxHashMap::default(),
            comments: FxHashMap::default(),
        }
    }

    fn syntax(&self) -> Syntax {
        self.settings.dialect.syntax()
    }

    pub fn label(&mut self, name: Symbol, span: Span) -> Result<(), Diagnostic> {
        let offset = self.emitter.offset();
        if self.symbols.values.define_label(name, offset, span)? {
            self.emitter.program.labels.push(Label { name, offset, span });
        }
        Ok(())
    }

    pub fn assign(&mut self, name: &Token, value: &[Token], assignment: Assignment) -> Result<(), Diagnostic> {
        let meaning = if assignment == Assignment::Formula {
            self.parse(value)?;
            let has_names = self.terms.iter().any(|term| matches!(term, Term::Name(..)));
            if has_names { Meaning::Formula(self.terms.as_slice().into()) } else { Meaning::Number(self.known(value)?) }
        } else {
            match self.evaluate(value)? {
                Outcome::Known(value) => Meaning::Number(value),
                Outcome::Waiting(..) => Meaning::Waiting(self.terms.as_slice().into()),
            }
        };
        self.symbols.values.assign(name, meaning, assignment)
    }

    /// For places that cannot wait, such as `.if`.
    pub fn known(&mut self, tokens: &[Token]) -> Result<i64, Diagnostic> {
        match self.evaluate(tokens)? {
            Outcome::Known(value) => Ok(value),
            Outcome::Waiting(name, span) => Err(self.undefined(name, span)),
        }
    }

    fn evaluate(&mut self, tokens: &[Token]) -> Result<Outcome, Diagnostic> {
        match tokens {
            [Token { kind: Kind::Number, small, .. }] => return Ok(Outcome::Known((*small).into())),
            [name] if let Some(value) = self.symbols.values.number(name.text).filter(|_| name.kind == Kind::Name) => {
                return Ok(Outcome::Known(value));
            }
            _ => {}
        }
        self.parse(tokens)?;
        let unknown = self.symbols.values.substitute(&mut self.terms, Moment::Reading(self.emitter.offset()));
        // Symbols that had to wait are spelled out anew at each use.
        self.budget.spend(4 * self.terms.len().saturating_sub(tokens.len()), self.position.statement)?;
        if let Some((name, span)) = unknown? {
            return Ok(Outcome::Waiting(name, span));
        }
        expr::evaluate(&self.terms, self.syntax(), |_| None).map(Outcome::Known).or_else(|fault| {
            let error = fault.diagnostic();
            let error = if self.has_only_own_numbers(tokens) { self.in_this_macro(error) } else { error };
            if self.syntax() == Syntax::Armips {
                return Err(error);
            }
            self.tolerate(error, "divides by 1 instead")?;
            Ok(Outcome::Known(expr::evaluate_dividing_by_one(&self.terms, self.syntax())))
        })
    }

    /// Fills `self.terms`.
    fn parse(&mut self, tokens: &[Token]) -> Result<(), Diagnostic> {
        let renamed: Vec<Token>;
        let tokens = if tokens.iter().any(|token| token.kind == Kind::Digits) {
            let rename = |token: &Token| match self.symbols.values.numeric_reference(token) {
                Some(text) => Token { kind: Kind::Name, text, ..*token },
                None => *token,
            };
            renamed = tokens.iter().map(rename).collect();
            &renamed
        } else {
            tokens
        };
        let parsed = expr::parse(tokens, self.syntax(), self.position.statement, &mut self.terms);
        parsed.or_else(|error| self.parse_leniently(tokens, error))
    }

    #[cold]
    fn parse_leniently(&mut self, tokens: &[Token], error: Diagnostic) -> Result<(), Diagnostic> {
        let (syntax, statement) = (self.syntax(), self.position.statement);
        let (mended, gap) = recovery::mend(tokens);
        self.budget.charge(4 * tokens.len());
        if expr::parse(&mended, syntax, statement, &mut self.terms).is_ok() {
            return gap.map_or(Ok(()), |gap| self.tolerate_gap(&gap, "reads the rest without it"));
        }
        if let Some(gap) = gap.filter(|_| error.code == Code::MissingArgument) {
            return Err(self.gap_error(&gap));
        }
        let plain = recovery::without_arguments(tokens, statement);
        Err(match expr::parse(&plain, syntax, statement, &mut self.terms) {
            Err(own) if self.position.is_in_macro() && own.code != Code::Limit => self.in_this_macro(own),
            _ => error,
        })
    }

    /// One number of the output, which may wait for a name.
    pub fn emit(&mut self, width: Width, tokens: &[Token]) -> Result<(), Diagnostic> {
        let (offset, position) = (self.emitter.offset(), self.position);
        let span = || {
            let mut written = tokens.iter().map(|token| token.span).filter(|span| position.statement.contains(*span));
            written.next().map_or(position.statement, |first| written.fold(first, Span::to))
        };
        let (value, awaits) = match self.evaluate(tokens)? {
            Outcome::Known(value) => {
                if !width.range().contains(&value)
                    && !is_mask(value, width, tokens)
                    && !self.symbols.values.is_on_trial()
                {
                    let is_own = self.has_only_own_numbers(tokens);
                    let place = if is_own { tokens[0].span.to(tokens[tokens.len() - 1].span) } else { span() };
                    let error = self.too_wide(value, width, place);
                    let error = if is_own { self.in_this_macro(error) } else { error };
                    self.tolerate(error, "cuts it to fit")?;
                }
                (Some(value), None)
            }
            Outcome::Waiting(name, _) => (None, Some(name)),
        };
        self.emitter.number(value.unwrap_or(0), width)?;
        if awaits.is_some() {
            self.budget.spend(self.terms.len() + 8, span())?;
            let (terms, unlinked_value) = (self.terms.clone(), self.unlinked_value(tokens, width, offset.0.into()));
            self.emitter.fixups.push(Fixup { offset, width, terms, span: span(), position, unlinked_value });
        }
        if !self.emitter.maps_source {
            return Ok(());
        }
        let arguments = tokens.iter().filter_map(|token| token.argument.checked_sub(1));
        self.emitter.map(Field {
            offset,
            width,
            value,
            awaits,
            relative: tokens.iter().any(|token| token.is_name(".")),
            arguments: arguments.fold(0, |mask, index| mask | 1 << index),
            owner: position.inside.map(|(name, serial, _)| (name, serial)),
            span: span(),
            statement: position.statement,
        })
    }

    /// An object file holds what is to be added to the name's address, or to its distance from here.
    fn unlinked_value(&self, tokens: &[Token], width: Width, here: i64) -> Option<i64> {
        if !self.settings.unlinked {
            return None;
        }
        let is_address = |token: &&Token| token.kind == Kind::Name && self.symbols.values.number(token.text).is_none();
        let mut addresses = tokens.iter().filter(is_address).skip(1);
        match (addresses.next(), addresses.next()) {
            (None, _) => Some(0),
            (Some(second), None) if second.text == "." && width == Width::U32 => Some(here),
            _ => None,
        }
    }

    /// Fills in the names that were used before they were defined.
    pub fn finish(mut self) -> (Program, Vec<Diagnostic>) {
        for mut fixup in std::mem::take(&mut self.emitter.fixups) {
            if self.problems.is_stopped {
                break;
            }
            self.position = fixup.position;
            match self.resolve(&mut fixup) {
                Ok(value) => self.emitter.patch(&fixup, value),
                Err(problem) => drop(self.report(problem)),
            }
        }
        (self.emitter.finish(), self.problems.into_diagnostics())
    }

    fn resolve(&mut self, fixup: &mut Fixup) -> Result<i64, Diagnostic> {
        let written = fixup.terms.len();
        let unknown = self.symbols.values.substitute(&mut fixup.terms, Moment::End);
        self.budget.spend(4 * (fixup.terms.len() - written), fixup.span)?;
        let value = match unknown? {
            Some((name, span)) => self.resolve_undefined(fixup, name, span)?,
            None => expr::evaluate(&fixup.terms, self.syntax(), |_| None).map_err(Fault::diagnostic)?,
        };
        let range = fixup.width.range();
        if !range.contains(&value) {
            let error = self.too_wide(value, fixup.width, fixup.span);
            // GNU as refuses a number that it learns late, unless only the sign is lost.
            if !(-range.end()..0).contains(&value) && fixup.width != Width::U32 {
                return Err(error);
            }
            self.tolerate(error, "cuts it to fit")?;
        }
        Ok(value)
    }

    fn resolve_undefined(&mut self, fixup: &Fixup, name: Symbol, span: Span) -> Result<i64, Diagnostic> {
        const FAR: i64 = 0x0123_4567;
        let (error, syntax) = (self.undefined(name, span), self.syntax());
        let with = |value| expr::evaluate(&fixup.terms, syntax, |other| (other == name).then_some(value)).ok();
        // An object file can only add something to the name.
        let is_sum = |start: &i64| with(*start).map(|value| value.wrapping_add(FAR)) == with(start + FAR);
        let Some(value) = fixup.unlinked_value.filter(is_sum).and_then(with) else { return Err(error) };
        let meant = self.suggestions.get(&name).copied().flatten().filter(|_| fixup.terms.len() == 1);
        if meant.is_some_and(|meant| self.symbols.constant(meant, span) == Some(Ok(0))) {
            let warning = error.with_level(Level::Warning);
            self.report(warning.note("this tree's own build takes it for 0, which is the value of that name too"));
        } else {
            self.tolerate(error, "of this tree takes it for 0")?;
        }
        Ok(value)
    }

    fn undefined(&mut self, name: Symbol, span: Span) -> Diagnostic {
        let meant = if self.symbols.values.is_on_trial() {
            None
        } else {
            *self.suggestions.entry(name).or_insert_with(|| {
                self.budget.charge(if self.symbols.is_incomplete { 0 } else { SUGGESTION_COST });
                self.symbols.closest_value(name)
            })
        };
        self.blame().trace_name(self.symbols.undefined(name, span, meant), name)
    }

    pub fn unknown_command(&mut self, name: &Token) -> Diagnostic {
        let error = self.symbols.unknown_command(name);
        match self.settings.prelude.last() {
            Some(macros) if name.kind == Kind::Name && self.symbols.macros().next().is_none() => {
                let mut error = error.help(format!("include '{macros}' above this line"));
                error.reach.is_own = true;
                error
            }
            _ => self.blame().trace_name(error, name.text),
        }
    }

    fn too_wide(&self, value: i64, width: Width, span: Span) -> Diagnostic {
        let (range, bytes) = (width.range(), counted(width.bytes(), "byte"));
        let error = Diagnostic::new(Code::ValueOutOfRange, format!("{value} does not fit in {bytes}"))
            .at(span)
            .help(format!("use a value from {} to {}, or a command with a wider operand", range.start(), range.end()));
        match self.blame().definition_of(span) {
            Some(definition) => error.suspecting(definition, "the value comes from here"),
            None => error,
        }
    }

    /// Whether `tokens` are a macro's, and have the same value for every call.
    fn has_only_own_numbers(&self, tokens: &[Token]) -> bool {
        let may_vary = |token: &Token| token.kind == Kind::Name || self.position.statement.contains(token.span);
        self.position.is_in_macro() && !tokens.iter().any(may_vary)
    }

    /// Makes `error` the macro's own mistake. It stays at its words unless the user's statement gave them.
    pub fn in_this_macro(&self, error: Diagnostic) -> Diagnostic {
        let statement = self.position.statement;
        let span = error.span().filter(|span| !statement.contains(*span)).unwrap_or(self.position.line());
        error.at(span).reached_from(statement)
    }

    fn gap_error(&self, gap: &Token) -> Diagnostic {
        let error = recovery::gap_error(gap);
        let is_own = gap.kind != Kind::Missing && !self.position.statement.contains(gap.span);
        match self.called.and_then(|name| self.symbols.find_macro(name)) {
            _ if is_own || is_left_out_by_macro(gap) => error.reached_from(self.position.statement),
            Some(called) if gap.kind == Kind::Missing => error.help(usage(called)),
            _ => error,
        }
    }

    /// For a value that is not there: a missing argument, or nothing after an operator or a comma.
    pub fn tolerate_gap(&mut self, gap: &Token, stock_does: &str) -> Result<(), Diagnostic> {
        self.tolerate(self.gap_error(gap), stock_does)
    }

    /// Reports an error in spite of which the stock build gives bytes. The caller goes on to emit the
    /// same bytes, so that the error can be allowed. A trial has nowhere to report to, and so fails.
    #[cold]
    pub fn tolerate(&mut self, error: Diagnostic, stock_does: &str) -> Result<(), Diagnostic> {
        let mut error = error.with_stock_bytes().note(format!("the stock build {stock_does}"));
        if !self.symbols.values.is_on_trial() {
            self.report(error);
        } else if self.is_wanted(&mut error) {
            return Err(error);
        }
        Ok(())
    }

    fn blame(&self) -> Blame<'_> {
        Blame {
            symbols: &self.symbols,
            files: self.files,
            syntax: self.syntax(),
            position: self.position,
            called: self.called,
        }
    }

    /// See [`Blame::place`]. It has to be called before the position leaves the macro.
    #[cold]
    pub fn place(&self, problem: Diagnostic) -> Diagnostic {
        self.blame().place(problem)
    }

    /// Tells whether it is an error, after all that `[lints]` and comments allow.
    #[cold]
    pub fn report(&mut self, mut problem: Diagnostic) -> bool {
        let follows = matches!(problem.code, Code::UndefinedSymbol | Code::UnknownCommand);
        if follows && self.symbols.is_incomplete {
            return true;
        }
        self.budget.charge(DIAGNOSTIC_COST);
        if !self.is_wanted(&mut problem) {
            return false;
        }
        let is_error = problem.is_error();
        // Outside any file there is no line to point at.
        let is_placeless = problem.span().is_none() && self.position.statement.file == FilePath::root();
        let problem = if is_placeless { problem } else { self.place(problem) };
        self.problems.add(problem.saying_how_to_allow());
        is_error
    }

    /// A comment counts at the call, on the macro's current line and on its first.
    fn is_wanted(&mut self, problem: &mut Diagnostic) -> bool {
        let (code, files, position) = (problem.code, self.files, self.position);
        let head = position.inside.and_then(|(name, ..)| Some(self.symbols.find_macro(name)?.span));
        let elsewhere = problem.span().filter(|span| !position.statement.contains(*span));
        let mut lines = [position.statement, position.line()].into_iter().chain(head).chain(elsewhere);
        let has_comment = |line: Span| {
            let read = || files.text(line.file).is_ok_and(|source| allows(&source, line, code));
            *self.comments.entry((line, code)).or_insert_with(read)
        };
        self.settings.lints.keeps(problem, || lines.any(has_comment))
    }
}

/// Whether the value is too wide only because `~` has set the bits above the field, as in `.byte ~0x80`.
fn is_mask(value: i64, width: Width, tokens: &[Token]) -> bool {
    (0..=*width.range().end()).contains(&!value)
        && tokens.iter().any(|token| matches!(token.kind, Kind::Tilde | Kind::Bang))
}
