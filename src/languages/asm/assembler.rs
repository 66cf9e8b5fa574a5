//! One script's assembly, and the calls through which other front ends drive it.

use std::sync::Arc;

use super::blame::Position;
use super::budget::Budget;
use super::emitter::Emitter;
use super::interpreter::Interpreter;
use super::unit::Unit;
use super::{Dialect, Environment, Macro, Sections, Symbols, armips, uses};
use crate::base::diagnostic::Diagnostic;
use crate::base::expr::{Binary, Kind, Token};
use crate::base::source::{FilePath, Files, Source, Span, Symbol};
use crate::formats::bytecode::{Field, Offset, Program, Width};
use crate::formats::headers::relex;

/// An argument of a macro call that was not written in assembly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Argument {
    Number(i64, Span),
    /// A label or an assembler symbol, which may be defined later. Defines are not looked at.
    Name(Symbol, Span),
    /// Takes the parameter's default.
    Omitted,
}

/// A method that emits returns the error that ends its statement. Warnings, errors that can be allowed,
/// and a macro's own mistakes are kept for [`Assembler::finish`].
pub(crate) struct Assembler<'a>(Interpreter<'a>);

impl<'a> Assembler<'a> {
    pub fn new(environment: &'a Environment, files: &'a dyn Files) -> Assembler<'a> {
        Assembler(Interpreter::new(environment, files))
    }

    /// Fills [`Program::fields`] and [`Program::uses`], which costs time that a plain build need not spend.
    pub fn map_source(&mut self) {
        self.0.unit.emitter.maps_source = true;
    }

    pub fn dialect(&self) -> Dialect {
        self.0.unit.settings.dialect
    }

    /// The files that [`Assembler::include_prelude`] includes.
    pub fn prelude(&self) -> &'a [FilePath] {
        &self.0.unit.settings.prelude
    }

    /// Assembles a whole `.s` file.
    pub fn assemble(&mut self, source: Arc<Source>) {
        if self.dialect().rules().has_own_reader {
            armips::assemble(&mut self.0, &source);
        } else {
            self.0.read(source.clone(), false);
        }
        if self.0.unit.emitter.maps_source {
            self.0.unit.emitter.program.uses = uses::in_source(&source, self.symbols(), self.dialect());
        }
    }

    /// Includes the macro file and all that it brings in. Cheap when it comes first.
    pub fn include_prelude(&mut self) {
        self.prelude().iter().for_each(|path| self.include_path(*path));
    }

    /// Includes a file by its path in the project.
    pub fn include_path(&mut self, path: FilePath) {
        self.0.include_path(path);
    }

    /// `#include "name"` or `<name>`, written at `span`. What the file emits lands at the current offset.
    pub fn include(&mut self, name: &str, quoted: bool, span: Span) {
        self.0.include(name, quoted, span);
    }

    /// The text of the file that `#include "name"` in the file `beside` would read.
    pub fn find_text(&self, name: &str, beside: FilePath) -> Result<Arc<Source>, Diagnostic> {
        let (settings, files) = (self.0.unit.settings, self.0.unit.files);
        super::search::Search { settings, files, name, beside: Some(beside) }.open(|path| files.text(path))
    }

    /// `#define`, with all that follows the name as text: `" 5"`, or `"(x) (x + 1)"`.
    pub fn define(&mut self, name: Symbol, rest: &str, span: Span) -> Result<(), Diagnostic> {
        let mut tokens = relex(rest, span);
        if let Some(first) = tokens.first_mut() {
            first.spaced = !rest.starts_with('(');
        }
        self.0.unit.symbols.preprocessor.define(&Token::new(Kind::Name, name, span), &tokens)
    }

    /// The names that are defined so far.
    pub fn symbols(&self) -> &Symbols {
        &self.0.unit.symbols
    }

    /// The files that an armips source has created or opened so far.
    pub fn sections(&self) -> &Sections {
        &self.0.armips.sections
    }

    pub fn into_symbols(self) -> Symbols {
        self.0.unit.symbols
    }

    /// Whether an include failed, was cut short or left a block open, so that an unknown name is probably not the user's mistake.
    pub fn is_incomplete(&self) -> bool {
        self.symbols().is_incomplete || self.0.unit.problems.is_stopped || !self.0.is_between_statements()
    }

    pub fn offset(&self) -> Offset {
        self.0.unit.emitter.offset()
    }

    /// Counts work, in tokens, against the script's budget.
    pub fn spend(&mut self, tokens: usize, span: Span) -> Result<(), Diagnostic> {
        self.0.unit.budget.spend(tokens, span)
    }

    /// Leaves this many tokens to [`Assembler::spend`], whatever was spent so far.
    pub fn allow(&mut self, tokens: usize) {
        self.0.unit.budget = Budget::with_only(tokens);
    }

    /// Expands a macro at the current offset. `span` is the whole statement.
    pub fn call(&mut self, name: Symbol, arguments: &[Argument], span: Span) -> Result<(), Diagnostic> {
        self.expand(name, arguments, span).or_else(|error| {
            if error.reach.calls == 0 {
                return Err(error);
            }
            self.0.unit.report(error);
            Ok(())
        })
    }

    fn expand(&mut self, name: Symbol, arguments: &[Argument], span: Span) -> Result<(), Diagnostic> {
        self.at(span);
        let mut tokens = self.0.buffer();
        for argument in arguments {
            tokens.extend(argument.token());
            tokens.push(Token::new(Kind::Comma, name, span));
        }
        tokens.pop();
        let expanded = self.0.call(&Token::new(Kind::Name, name, span), &tokens);
        self.0.recycle(tokens);
        expanded.map_err(|error| self.0.unit.place(error))
    }

    /// What [`Assembler::call`] would emit, leaving no trace. Offsets count from the call's start,
    /// and a value too wide for its field is no error.
    pub fn trace(&mut self, name: Symbol, arguments: &[Argument], span: Span) -> Result<Vec<Field>, Diagnostic> {
        // An ordinary macro is tried for free, so that one assembler can serve for any number of them.
        const FREE_TOKENS: usize = 1000;
        let unit = &mut self.0.unit;
        let emitter = std::mem::replace(&mut unit.emitter, Emitter::new(unit.settings.dialect.rules().pads_code));
        let (problems, budget, was_incomplete) =
            (std::mem::take(&mut unit.problems), unit.budget, unit.symbols.is_incomplete);
        unit.emitter.maps_source = true;
        unit.symbols.values.begin_trial();
        let called = self.expand(name, arguments, span);
        let unit = &mut self.0.unit;
        unit.symbols.values.undo_trial();
        (unit.problems, unit.symbols.is_incomplete) = (problems, was_incomplete);
        let fields = std::mem::replace(&mut unit.emitter, emitter).program.fields;
        called?;
        unit.budget.refund(budget, FREE_TOKENS);
        Ok(fields)
    }

    pub fn label(&mut self, name: Symbol, span: Span) -> Result<(), Diagnostic> {
        self.at(span).label(name, span)
    }

    /// One number, or a label's offset in the file. `statement` is what the source map will show.
    pub fn data(&mut self, width: Width, value: Argument, statement: Span) -> Result<(), Diagnostic> {
        self.at(statement).emit(width, value.token().as_slice()).map_err(|error| self.0.unit.place(error))
    }

    /// The distance from the end of these four bytes to `target`, as in a jump or a table entry.
    pub fn relative(&mut self, target: Symbol, span: Span, statement: Span) -> Result<(), Diagnostic> {
        let name = |text| Token::new(Kind::Name, text, span);
        let minus = Token::new(Kind::Binary(Binary::Subtract), target, span);
        let distance = [name(target), minus, name(Symbol::new(".")), minus, Token::number(4, span)];
        self.at(statement).emit(Width::U32, &distance).map_err(|error| self.0.unit.place(error))
    }

    /// Zeros up to a multiple of `alignment`, with no effect on the file's final padding.
    pub fn pad_to(&mut self, alignment: usize, statement: Span) -> Result<(), Diagnostic> {
        let unit = self.at(statement);
        unit.emitter.fill(unit.emitter.gap_to(alignment), &[0]).map_err(|error| unit.place(error))
    }

    /// Fills in the names that were used before they were defined, and gives every problem that
    /// was not returned already.
    pub fn finish(self) -> (Program, Vec<Diagnostic>) {
        self.0.finish()
    }

    fn at(&mut self, statement: Span) -> &mut Unit<'a> {
        self.0.unit.position = Position::at(statement);
        &mut self.0.unit
    }
}

/// Short forms of the lookups of [`Symbols`], for a front end that emits too.
impl Assembler<'_> {
    pub fn constant(&self, name: Symbol, span: Span) -> Option<Result<i64, Diagnostic>> {
        self.symbols().constant(name, span)
    }

    pub fn function(&self, name: Symbol, arguments: &[i64], span: Span) -> Option<Result<i64, Diagnostic>> {
        self.symbols().function(name, arguments, span)
    }

    pub fn expression(&self, text: &str, span: Span) -> Result<i64, Diagnostic> {
        self.symbols().expression(text, span)
    }

    pub fn constant_names(&self) -> impl Iterator<Item = Symbol> {
        self.symbols().constant_names()
    }

    pub fn alias_chain(&self, name: Symbol) -> impl Iterator<Item = Symbol> {
        self.symbols().alias_chain(name)
    }

    pub fn place_of(&self, name: Symbol) -> Option<Span> {
        self.symbols().place_of(name)
    }

    pub fn find_macro(&self, name: Symbol) -> Option<&Arc<Macro>> {
        self.symbols().find_macro(name)
    }

    pub fn macros(&self) -> impl Iterator<Item = &Arc<Macro>> {
        self.symbols().macros()
    }
}

impl Argument {
    fn token(self) -> Option<Token> {
        match self {
            Argument::Number(value, span) => Some(Token::number(value, span)),
            Argument::Name(name, span) => Some(Token::new(Kind::Name, name, span)),
            Argument::Omitted => None,
        }
    }
}
