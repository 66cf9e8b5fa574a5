//! Every name that a script knows. Outside the assembler it can only be read.

use std::sync::Arc;

use super::armips::Spelling;
use super::values::Values;
use super::{Macro, blame};
use crate::base::diagnostic::{Code, Diagnostic, closest};
use crate::base::expr::{self, Fault, Kind, Syntax, Token};
use crate::base::source::{FilePath, Span, Symbol};
use crate::formats::headers::{Preprocessor, Table, relex};

#[derive(Default)]
pub(crate) struct Symbols {
    pub(super) preprocessor: Preprocessor,
    /// By name in lower case.
    pub(super) macros: Table<Arc<Macro>>,
    pub(super) values: Values,
    /// By name in lower case, for a dialect that ignores the case of every name.
    pub(super) spellings: Table<Spelling>,
    /// A file could not be read to its end, so names are missing for a reason already given.
    pub(super) is_incomplete: bool,
}

impl Symbols {
    /// The value of a define or enum member, with C's precedence, or of an assembler symbol that
    /// is not a label. None when there is no such name.
    pub fn constant(&self, name: Symbol, span: Span) -> Option<Result<i64, Diagnostic>> {
        if !self.preprocessor.is_defined(name) {
            return self.values.number(name).map(Ok);
        }
        Some(self.value_in_c(&[Token::new(Kind::Name, name, span)], span))
    }

    /// The value of a number or a constant's name, as a setting or a table spells it.
    pub fn value_of(&self, text: &str) -> Option<i64> {
        Token::parse_number(text).or_else(|| self.constant(Symbol::new(text), Span::new(FilePath::root(), 0..0))?.ok())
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
        let at_define = |error: Diagnostic| {
            let cause = blame::malformed_define(&self.preprocessor, tokens, Syntax::C, span.file);
            cause.map_or(error, |cause| cause.reached_from(span))
        };
        expr::parse(&expanded, Syntax::C, span, &mut terms).map_err(at_define)?;
        expr::evaluate(&terms, Syntax::C, |name| self.values.number(name)).map_err(|fault| {
            let Fault::Unknown(name, at) = fault else { return at_define(fault.diagnostic()) };
            let error = self.undefined(name, at, self.closest_value(name));
            match blame::mention_in_defines(&self.preprocessor, tokens, name, span.file) {
                Some(mention) => error.at(mention).reached_from(span),
                None => error,
            }
        })
    }

    /// Every define and every symbol but the labels, in no fixed order.
    pub fn constant_names(&self) -> impl Iterator<Item = Symbol> {
        let symbols = self.values.table.iter().filter(|(_, value)| !value.is_label).map(|(name, _)| name);
        self.preprocessor.names().map(|(name, _)| name).chain(symbols)
    }

    /// `name`, then the name that it is defined as, and so on.
    pub fn alias_chain(&self, name: Symbol) -> impl Iterator<Item = Symbol> {
        const LONGEST_CHAIN: usize = 16;
        std::iter::successors(Some(name), |name| self.preprocessor.alias_of(*name)).take(LONGEST_CHAIN)
    }

    /// Where a define, a symbol or a label got its meaning.
    pub fn place_of(&self, name: Symbol) -> Option<Span> {
        self.preprocessor.place_of(name).or_else(|| Some(self.values.table.get(name)?.span))
    }

    /// Ignores case, as the assemblers do.
    pub fn find_macro(&self, name: Symbol) -> Option<&Arc<Macro>> {
        self.macros.get(name.folded())
    }

    /// In no fixed order.
    pub fn macros(&self) -> impl Iterator<Item = &Arc<Macro>> {
        self.macros.iter().map(|(_, definition)| definition)
    }

    /// The constant or label that was probably meant. The search is slow, so it is left out where
    /// nobody would read its answer.
    pub(super) fn closest_value(&self, name: Symbol) -> Option<Symbol> {
        if self.is_incomplete || self.values.is_on_trial() {
            return None;
        }
        let defines = self.preprocessor.names().map(|(name, _)| name);
        let known = defines.chain(self.values.table.iter().map(|(name, _)| name));
        closest(name.as_str(), known.map(Symbol::as_str)).map(Symbol::new)
    }

    pub(super) fn undefined(&self, name: Symbol, span: Span, meant: Option<Symbol>) -> Diagnostic {
        let error = Fault::Unknown(name, span).diagnostic();
        match meant {
            Some(meant) => respelt(error, name, meant, self.place_of(meant)),
            None => error.help("define it, or include the header that does"),
        }
    }

    pub(super) fn unknown_command(&self, name: &Token) -> Diagnostic {
        if name.kind != Kind::Name {
            let message = format!("Expected a command or a label, found '{}'", name.spelling());
            return Diagnostic::new(Code::UnexpectedToken, message).at(name.span);
        }
        let error = Diagnostic::new(Code::UnknownCommand, format!("Unknown command: '{}'", name.text)).at(name.span);
        let known = self.macros().map(|definition| definition.name.as_str());
        let meant = if self.is_incomplete { None } else { closest(name.text.as_str(), known) };
        match meant.and_then(|meant| self.find_macro(Symbol::new(meant))) {
            Some(meant) => respelt(error, name.text, meant.name, Some(meant.span)),
            None => error.help("check the spelling; a label ends with ':'"),
        }
    }
}

/// If many scripts agree on `name`, it is the definition of `meant` that is misspelt. A name with
/// other digits is only a neighbour in a numbered list.
fn respelt(error: Diagnostic, name: Symbol, meant: Symbol, definition: Option<Span>) -> Diagnostic {
    let digits = |name: Symbol| name.as_str().bytes().filter(u8::is_ascii_digit);
    let error = error.respell(name.as_str(), meant.as_str());
    match definition.filter(|_| digits(name).eq(digits(meant))) {
        Some(place) => error.suspecting(place, format!("was this meant to be '{name}'?")),
        None => error,
    }
}
