//! One script's assembly, and the calls through which other front ends drive it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::data::Output;
use super::definition::Recording;
use super::values::Value;
use super::{Dialect, Environment, Macro};
use crate::base::diagnostic::Diagnostic;
use crate::base::expr::{self, Binary, Kind, Syntax, Term, Token};
use crate::base::source::{FilePath, Files, Source, Span, Symbol};
use crate::formats::bytecode::{Field, Offset, Program, Width};
use crate::formats::headers::{Conditions, Declaration, Preprocessor, Table, relex};

/// An argument of a macro call that was not written in assembly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Argument {
    Number(i64, Span),
    /// A label or an assembler symbol, which may be defined later. Defines are not looked at.
    Name(Symbol, Span),
    /// Takes the parameter's default.
    Omitted,
}

pub(crate) struct Assembler<'a> {
    pub(super) environment: &'a Environment,
    pub(super) files: &'a dyn Files,
    pub(super) preprocessor: Preprocessor,
    /// By name in lower case.
    pub(super) macros: Table<Arc<Macro>>,
    pub(super) symbols: Table<Value>,
    /// A name used before it is set means its first value, whatever it is set to afterwards.
    pub(super) first_values: FxHashMap<Symbol, Value>,
    /// How often each numeric label has been defined.
    pub(super) numeric_labels: FxHashMap<i32, u32>,
    /// What `.set` replaced during a trial, to be put back.
    pub(super) trial: Option<Vec<(Symbol, Option<Value>)>>,
    pub(super) output: Output,
    pub(super) conditions: Conditions,
    pub(super) recording: Option<Recording>,
    pub(super) declaration: Option<Declaration>,
    pub(super) position: Position,
    /// How many files of the prelude are in the shared tables.
    pub(super) stage: usize,
    pub(super) open_files: Vec<FilePath>,
    pub(super) expansions: u32,
    pub(super) tokens_read: usize,
    pub(super) problems: Vec<Diagnostic>,
    /// Those that were dropped as equal to the one before.
    pub(super) repeated_errors: usize,
    /// A file could not be included, so names are missing for a reason already given.
    pub(super) incomplete: bool,
    pub(super) stopped: bool,
    /// Buffers to use again, since every statement needs several.
    pub(super) spare: Vec<Vec<Token>>,
    pub(super) terms: Vec<Term>,
}

/// What is being assembled right now.
#[derive(Clone, Copy)]
pub(super) struct Position {
    /// The statement as the user wrote it.
    pub statement: Span,
    /// The innermost macro with the number of its expansion, and its current line.
    pub inside: Option<(Symbol, u32, Span)>,
    pub depth: usize,
}

impl<'a> Assembler<'a> {
    pub fn new(environment: &'a Environment, files: &'a dyn Files) -> Assembler<'a> {
        let mut assembler = Assembler::blank(environment, files);
        assembler.adopt_stage(0);
        assembler
    }

    pub(super) fn blank(environment: &'a Environment, files: &'a dyn Files) -> Assembler<'a> {
        Assembler {
            environment,
            files,
            preprocessor: Preprocessor::default(),
            macros: Table::default(),
            symbols: Table::default(),
            first_values: FxHashMap::default(),
            numeric_labels: FxHashMap::default(),
            trial: None,
            output: Output::default(),
            conditions: Conditions::new('.'),
            recording: None,
            declaration: None,
            position: Position { statement: Span::new(FilePath::root(), 0..0), inside: None, depth: 0 },
            stage: 0,
            open_files: Vec::new(),
            expansions: 0,
            tokens_read: 0,
            problems: Vec::new(),
            repeated_errors: 0,
            incomplete: false,
            stopped: false,
            spare: Vec::new(),
            terms: Vec::new(),
        }
    }

    /// Fills [`Program::fields`] and [`Program::uses`], which costs time that a plain build need not spend.
    pub fn map_source(&mut self) {
        self.output.maps_source = true;
    }

    pub fn dialect(&self) -> Dialect {
        self.environment.settings.dialect
    }

    /// The files that [`Assembler::include_prelude`] includes.
    pub fn prelude(&self) -> &'a [FilePath] {
        &self.environment.settings.prelude
    }

    /// Assembles a whole `.s` file. Problems are kept for [`Assembler::finish`].
    pub fn assemble(&mut self, source: Arc<Source>) {
        self.read(source.clone());
        if self.output.maps_source {
            self.output.program.uses = super::uses::in_source(&source, self);
        }
    }

    /// Includes the macro file and all that it brings in. Cheap when it comes first.
    pub fn include_prelude(&mut self) {
        for &path in &self.environment.settings.prelude {
            self.include_path(path);
        }
    }

    /// `#include "name"` or `<name>`, written at `span`. What the file emits lands at the current offset.
    pub fn include(&mut self, name: &str, quoted: bool, span: Span) {
        self.search_and_include(name, quoted, span);
    }

    /// `#define`, with all that follows the name as text: `" 5"`, or `"(x) (x + 1)"`.
    pub fn define(&mut self, name: Symbol, rest: &str, span: Span) -> Result<(), Diagnostic> {
        let mut tokens = relex(rest, span);
        if let Some(first) = tokens.first_mut() {
            first.spaced = !rest.starts_with('(');
        }
        self.preprocessor.define(&Token::new(Kind::Name, name, span), &tokens)
    }

    /// The value of a define or enum member, with C's precedence, or of an assembler symbol that
    /// is not a label. None when there is no such name.
    pub fn constant(&self, name: Symbol, span: Span) -> Option<Result<i64, Diagnostic>> {
        if !self.preprocessor.is_defined(name) {
            return self.set_value(name).map(Ok);
        }
        Some(self.value_in_c(&[Token::new(Kind::Name, name, span)], span))
    }

    /// The value of a function-like define for these arguments. None when there is no such define.
    pub fn function(&self, name: Symbol, arguments: &[i64], span: Span) -> Option<Result<i64, Diagnostic>> {
        let arguments: Vec<_> = arguments.iter().map(|value| format!("({value})")).collect();
        let call = || relex(&format!("{name}({})", arguments.join(",")), span);
        self.preprocessor.takes_arguments(name).then(|| self.value_in_c(&call(), span))
    }

    /// The value of an expression in C over the defines and symbols so far.
    pub fn expression(&self, text: &str, span: Span) -> Result<i64, Diagnostic> {
        self.value_in_c(&relex(text, span), span)
    }

    fn value_in_c(&self, tokens: &[Token], span: Span) -> Result<i64, Diagnostic> {
        let (mut expanded, mut terms) = (Vec::new(), Vec::new());
        self.preprocessor.expand(tokens, &mut expanded)?;
        if let [only] = expanded.as_slice()
            && let Some(value) = only.value()
        {
            return Ok(value);
        }
        expr::parse(&expanded, Syntax::C, span, &mut terms)?;
        expr::evaluate(&terms, Syntax::C, |name| self.set_value(name)).map_err(|fault| self.explain(fault))
    }

    /// Every define and every symbol but the labels, in no fixed order.
    pub fn constant_names(&self) -> impl Iterator<Item = Symbol> {
        let symbols = self.symbols.iter().filter(|(_, value)| !value.is_label).map(|(name, _)| name);
        self.preprocessor.names().map(|(name, _)| name).chain(symbols)
    }

    /// `name`, then the name that it is defined as, and so on.
    pub fn alias_chain(&self, name: Symbol) -> impl Iterator<Item = Symbol> {
        const LONGEST_CHAIN: usize = 16;
        std::iter::successors(Some(name), |name| self.preprocessor.alias_of(*name)).take(LONGEST_CHAIN)
    }

    /// Where a define, a symbol or a label got its meaning.
    pub fn place_of(&self, name: Symbol) -> Option<Span> {
        self.preprocessor.place_of(name).or_else(|| Some(self.symbols.get(name)?.span))
    }

    /// Ignores case, as the assemblers do.
    pub fn find_macro(&self, name: Symbol) -> Option<&Arc<Macro>> {
        self.macros.get(name.folded())
    }

    /// In no fixed order.
    pub fn macros(&self) -> impl Iterator<Item = &Arc<Macro>> {
        self.macros.iter().map(|(_, definition)| definition)
    }

    /// Whether an include failed or was cut short, so that an unknown name is probably not the user's mistake.
    pub fn is_incomplete(&self) -> bool {
        self.incomplete || self.stopped
    }

    pub fn offset(&self) -> Offset {
        Offset::new(self.output.program.bytes.len())
    }

    /// Expands a macro at the current offset. `span` is the whole statement.
    pub fn call(&mut self, name: Symbol, arguments: &[Argument], span: Span) -> Result<(), Diagnostic> {
        self.begin_statement(span);
        let name = Token::new(Kind::Name, name, span);
        let definition = self.find_macro(name.text).cloned().ok_or_else(|| self.unknown_command(&name))?;
        let mut tokens = self.spare.pop().unwrap_or_default();
        for argument in arguments {
            tokens.extend(argument.token());
            tokens.push(Token::new(Kind::Comma, name.text, span));
        }
        tokens.pop();
        let expanded = self.expand_macro(&definition, &tokens);
        self.recycle(tokens);
        expanded
    }

    /// What [`Assembler::call`] would emit, leaving no trace. Offsets count from the call's start,
    /// and a value too wide for its field is no error.
    pub fn trace(&mut self, name: Symbol, arguments: &[Argument], span: Span) -> Result<Vec<Field>, Diagnostic> {
        let real = std::mem::take(&mut self.output);
        let (problems, tokens_read) = (self.problems.len(), self.tokens_read);
        self.output.maps_source = true;
        self.trial = Some(Vec::new());
        let called = self.call(name, arguments, span);
        for (name, old) in self.trial.take().into_iter().flatten().rev() {
            self.symbols.set(name, old);
        }
        self.problems.truncate(problems);
        let fields = std::mem::replace(&mut self.output, real).program.fields;
        // An ordinary macro is tried for free, so that one assembler can serve for any number of them.
        called.map(|()| self.tokens_read = tokens_read.max(self.tokens_read.saturating_sub(1000))).map(|()| fields)
    }

    pub fn label(&mut self, name: Symbol, span: Span) -> Result<(), Diagnostic> {
        self.begin_statement(span);
        self.define_label(name, span)
    }

    /// One number, or a label's offset in the file. `statement` is what the source map will show.
    pub fn data(&mut self, width: Width, value: Argument, statement: Span) -> Result<(), Diagnostic> {
        self.begin_statement(statement);
        self.emit(width, value.token().as_slice())
    }

    /// The distance from the end of these four bytes to `target`, as in a jump or a table entry.
    pub fn relative(&mut self, target: Symbol, span: Span, statement: Span) -> Result<(), Diagnostic> {
        self.begin_statement(statement);
        let name = |text| Token::new(Kind::Name, text, span);
        let minus = Token::new(Kind::Binary(Binary::Subtract), target, span);
        self.emit(Width::U32, &[name(target), minus, name(Symbol::new(".")), minus, Token::number(4, span)])
    }

    /// Zeros up to a multiple of `alignment`, with no effect on the file's final padding.
    pub fn pad_to(&mut self, alignment: usize, statement: Span) -> Result<(), Diagnostic> {
        self.begin_statement(statement);
        let length = self.offset().index();
        self.fill(length.next_multiple_of(alignment.max(1)) - length, &[0])
    }

    /// Fills in the names that were used before they were defined, and gives every problem that
    /// was not returned already.
    pub fn finish(mut self) -> (Program, Vec<Diagnostic>) {
        self.close_open_blocks();
        self.resolve_fixups();
        self.pad_section();
        (self.output.program, self.problems)
    }

    pub(super) fn begin_statement(&mut self, statement: Span) {
        self.position = Position { statement, inside: None, depth: 0 };
    }

    pub(super) fn recycle(&mut self, mut buffer: Vec<Token>) {
        buffer.clear();
        self.spare.push(buffer);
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
