//! Following an armips source through its includes, conditionals and macros.

use std::borrow::Cow;
use std::sync::Arc;

use super::definition::{self, Expansion, Recording};
use super::directive::{Directive, Test};
use super::functions::file_named;
use super::lexer::{Lexer, text_of};
use super::names::{Names, is_equ, is_local};
use super::passes::Guesses;
use super::sections::{Sections, no_open_file};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Binary, Kind, Token, spell};
use crate::base::source::{Source, Span, Symbol};
use crate::formats::bytecode::{MAX_ALIGNMENT, Width};
use crate::formats::headers::Conditions;
use crate::languages::asm::arguments::{self, bind};
use crate::languages::asm::blame::Position;
use crate::languages::asm::definition::{after_labels, check_new_macro};
use crate::languages::asm::interpreter::Interpreter;
use crate::languages::asm::{Assignment, Dialect, Macro, data};

/// armips stops at 150 as well.
const MAX_MACRO_DEPTH: usize = 150;

/// What outlasts one file or one call.
#[derive(Default)]
pub(in crate::languages::asm) struct State {
    pub sections: Sections,
    /// The scope of the names with `@@`.
    last_label: Option<Symbol>,
    /// None where the text will not be read again, as in a prelude.
    pub(super) guesses: Option<Guesses>,
}

/// Reads one file, or one call from another front end. The host finds included files, so that a
/// prelude is shared as in any dialect.
pub(in crate::languages::asm) struct Reader<'h, 'a> {
    host: &'h mut Interpreter<'a>,
    conditions: Conditions,
    recording: Option<Recording>,
    /// Another front end has an output of its own, and opens no file.
    is_source: bool,
}

/// Files and statements.
impl<'h, 'a> Reader<'h, 'a> {
    fn new(host: &'h mut Interpreter<'a>, is_source: bool) -> Self {
        Reader { host, conditions: Conditions::new('.'), recording: None, is_source }
    }

    pub fn read(host: &'h mut Interpreter<'a>, source: &Source, is_included: bool) {
        let (mut reader, mut lexer, mut tokens) = (Reader::new(host, true), Lexer::new(source), Vec::new());
        while !reader.host.unit.problems.is_stopped {
            match lexer.statement(&mut tokens) {
                Ok(true) => reader.written(&tokens).unwrap_or_else(|problem| reader.report(problem, is_included)),
                Ok(false) => break,
                Err(problem) => return reader.report(problem, true),
            }
        }
        if let Some(Recording { opened, .. }) = reader.recording.take() {
            let error = Diagnostic::new(Code::UnbalancedMacro, "This macro is never closed");
            reader.report(error.at(opened).help("add '.endmacro'"), true);
        } else if let Err(unclosed) = reader.conditions.unwind(0) {
            reader.report(unclosed, true);
        }
    }

    /// Names that a faulty line would have defined are missed for that reason alone.
    fn report(&mut self, problem: Diagnostic, hides_names: bool) {
        let is_error = self.host.report_outside_macros(problem);
        self.host.unit.symbols.is_incomplete |= is_error && hides_names;
    }

    fn written(&mut self, tokens: &[Token]) -> Result<(), Diagnostic> {
        let span = tokens[0].span.to(tokens[tokens.len() - 1].span);
        self.host.unit.position = Position::at(span);
        self.host.unit.budget.spend(tokens.len(), span)?;
        let Some(recording) = &mut self.recording else {
            return self.statement(tokens).map_err(|problem| self.host.unit.place(problem));
        };
        let word = after_labels(tokens);
        let ends = tokens.get(word).is_some_and(|word| Directive::named(word.text) == Some(Directive::EndMacro));
        recording.add(if ends { &tokens[..word] } else { tokens });
        if let Some(definition) = self.recording.take_if(|_| ends).and_then(Recording::finish) {
            self.host.unit.symbols.macros.set(definition.name.folded(), Some(Arc::new(definition)));
        }
        Ok(())
    }

    fn names(&mut self) -> Names<'_, 'a> {
        Names { last_label: self.host.armips.last_label, unit: &mut self.host.unit }
    }

    /// Runs `work` on the operands, once their equates and functions are replaced.
    fn resolved<T>(
        &mut self,
        operands: &[Token],
        work: impl FnOnce(&mut Self, &[Token]) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let mut buffer = self.host.buffer();
        let outcome = self.names().resolve(operands, &mut buffer).and_then(|()| work(self, &buffer));
        self.host.recycle(buffer);
        outcome
    }

    fn statement(&mut self, mut tokens: &[Token]) -> Result<(), Diagnostic> {
        let is_active = self.conditions.is_active();
        loop {
            match tokens {
                [name, Token { kind: Kind::Colon, .. }, word, text @ ..] | [name, word, text @ ..] if is_equ(word) => {
                    return if is_active { self.names().equate(name, text) } else { Ok(()) };
                }
                [name, Token { kind: Kind::Colon, .. }, rest @ ..] => {
                    is_active.then(|| self.label(name, None)).transpose()?;
                    tokens = rest;
                }
                _ => break,
            }
        }
        let [word, operands @ ..] = tokens else { return Ok(()) };
        match Directive::named(word.text) {
            Some(Directive::If(test)) => {
                let holds = is_active.then(|| self.test(test, word, operands)).transpose();
                self.conditions.open(*holds.as_ref().unwrap_or(&None), word.span);
                holds.map(drop)
            }
            Some(Directive::ElseIf(test)) => {
                let holds = self.conditions.is_seeking().then(|| self.test(test, word, operands)).transpose();
                self.conditions.else_if(*holds.as_ref().unwrap_or(&None), word.span)?;
                holds.map(drop)
            }
            Some(Directive::Else) => self.conditions.otherwise(word.span),
            Some(Directive::EndIf) => self.conditions.close(word.span).map(drop),
            _ if !is_active => Ok(()),
            Some(Directive::Macro) => self.start_macro(word, operands),
            Some(Directive::Equate) => {
                let (name, value) = arguments::name_and_rest(word, operands)?;
                // Unlike `equ`, it keeps its expression together.
                let text = if value.len() > 1 { parenthesised(value).into() } else { Cow::from(value) };
                self.names().equate(name, &text)
            }
            Some(Directive::DefineLabel) => {
                let (name, value) = arguments::name_and_rest(word, operands)?;
                self.resolved(value, |reader, value| reader.label(name, Some(value)))
            }
            Some(directive) => self.resolved(operands, |reader, operands| reader.directive(directive, word, operands)),
            None => self.resolved(operands, |reader, operands| reader.invoke(word, operands)),
        }
    }

    fn test(&mut self, test: Test, word: &Token, operands: &[Token]) -> Result<bool, Diagnostic> {
        match test {
            Test::Value => Ok(self.resolved(operands, Reader::known)? != 0),
            Test::Defined(wanted) => Ok(self.names().is_defined(operands, word.span)? == wanted),
        }
    }

    /// At the current address, unless it is given a value.
    fn label(&mut self, written: &Token, value: Option<&[Token]>) -> Result<(), Diagnostic> {
        let name = self.names().unused(written)?;
        self.names().check_not_tested(&name)?;
        if !is_local(name.text) {
            self.host.armips.last_label = Some(name.text);
        }
        if value.is_none() && self.host.armips.sections.shift() == 0 {
            return self.host.unit.label(name.text, name.span);
        }
        let address = [Token::number(self.address(), name.span)];
        let value = self.at_address(value.unwrap_or(&address), 0);
        self.host.unit.assign(&name, &value, Assignment::Once)
    }
}

/// Addresses and bytes.
impl Reader<'_, '_> {
    fn address(&self) -> i64 {
        self.host.armips.sections.shift().wrapping_add(self.host.unit.emitter.offset().0.into())
    }

    /// To the emitter, `.` is its own offset. This makes it the address that was current `back` bytes ago.
    fn at_address<'t>(&self, tokens: &'t [Token], back: usize) -> Cow<'t, [Token]> {
        let shift = self.host.armips.sections.shift().wrapping_sub(back as i64);
        if shift == 0 || !tokens.iter().any(|token| token.is_name(".")) {
            return tokens.into();
        }
        let moved = |token: &Token| {
            let plus = Token::new(Kind::Binary(Binary::Add), Symbol::new("+"), token.span);
            if token.is_name(".") {
                parenthesised(&[*token, plus, Token::number(shift, token.span)])
            } else {
                vec![*token]
            }
        };
        tokens.iter().flat_map(moved).collect()
    }

    fn known(&mut self, tokens: &[Token]) -> Result<i64, Diagnostic> {
        let mut tokens = self.at_address(tokens, 0);
        if let Some(guesses) = &mut self.host.armips.guesses {
            tokens = guesses.fill_in(tokens, &self.host.unit.symbols);
        }
        self.host.unit.known(&tokens)
    }

    fn directive(&mut self, directive: Directive, word: &Token, operands: &[Token]) -> Result<(), Diagnostic> {
        let mut parts = operands.splitn(2, |token| token.kind == Kind::Comma);
        let (first, second) = (parts.next().unwrap_or_default(), parts.next());
        let (here, span) = (self.host.unit.emitter.offset(), word.span);
        let words = || operands.first().and_then(text_of).unwrap_or_else(|| spell(operands));
        match directive {
            Directive::Data(_) | Directive::Fill | Directive::IncludeBinary
                if self.is_source && !self.host.armips.sections.is_open() =>
            {
                // The lines that follow would all say the same.
                self.is_source = false;
                Err(no_open_file())
            }
            Directive::Data(width) => self.data(width, operands),
            Directive::Align => {
                let alignment = if first.is_empty() { 4 } else { self.known(first)? };
                if !(1..=MAX_ALIGNMENT).contains(&alignment) || alignment.count_ones() != 1 {
                    let error = Diagnostic::new(Code::InvalidAlignment, format!("Cannot align to {alignment} bytes"));
                    return Err(error.help(format!("use a power of two up to {MAX_ALIGNMENT}; movements need 4")));
                }
                self.fill(self.address().wrapping_neg().rem_euclid(alignment), second)
            }
            Directive::Fill => self.known(first).and_then(|length| self.fill(length, second)),
            Directive::IncludeBinary => data::include_binary(&mut self.host.unit, span, operands),
            Directive::Include => {
                let path = file_named(first, span)?;
                self.host.include(path.as_str(), false, first[0].span);
                Ok(())
            }
            Directive::Create | Directive::Open => {
                let path = file_named(first, span)?;
                let address = second.ok_or_else(|| {
                    Diagnostic::new(Code::MissingArgument, "Missing argument: the address of the file's first byte")
                        .help(format!("write {} \"{path}\", 0", word.text))
                });
                let address = address.and_then(|address| self.known(address));
                let (is_new, start) = (directive == Directive::Create, *address.as_ref().unwrap_or(&0));
                self.host.armips.sections.open(path, first[0].span, is_new, start, here);
                address.map(drop)
            }
            Directive::Close => {
                self.host.armips.sections.close(here);
                Ok(())
            }
            Directive::Origin | Directive::FileOrigin | Directive::Skip => {
                let (value, start) = (self.known(operands)?, self.host.armips.sections.first_address());
                let position = match directive {
                    Directive::Origin => value.wrapping_sub(start),
                    Directive::Skip => value.wrapping_add(self.address()).wrapping_sub(start),
                    _ => value,
                };
                self.host.armips.sections.seek(position, here)
            }
            Directive::Error => Err(Diagnostic::new(Code::ErrorDirective, words()).at(span)),
            Directive::Warning => {
                self.host.unit.report(Diagnostic::new(Code::WarningDirective, words()).at(span));
                Ok(())
            }
            Directive::EndMacro => {
                Err(Diagnostic::new(Code::UnbalancedMacro, "There is no open '.macro' here").at(span).help("remove it"))
            }
            _ => Ok(()),
        }
    }

    /// In every value, `.` is the address of the first. A string is one value for each character.
    fn data(&mut self, width: Width, operands: &[Token]) -> Result<(), Diagnostic> {
        let start = self.host.unit.emitter.offset().index();
        for value in operands.split(|token| token.kind == Kind::Comma) {
            if let [string] = value
                && let Some(text) = text_of(string).filter(|text| text.is_ascii())
            {
                self.host.unit.budget.spend(text.len(), string.span)?;
                let character =
                    |byte: u8| Token { argument: string.argument, ..Token::number(byte.into(), string.span) };
                text.bytes().try_for_each(|byte| self.host.unit.emit(width, &[character(byte)]))?;
            } else {
                let value = self.at_address(value, self.host.unit.emitter.offset().index() - start);
                self.host.unit.emit(width, &value)?;
            }
        }
        Ok(())
    }

    fn fill(&mut self, length: i64, filler: Option<&[Token]>) -> Result<(), Diagnostic> {
        let filler = filler.map_or(Ok(0), |filler| self.known(filler))?;
        let length = usize::try_from(length)
            .map_err(|_| Diagnostic::new(Code::InvalidDirective, format!("Cannot fill {length} bytes")))?;
        self.host.unit.emitter.fill(length, &[filler as u8])
    }
}

/// Macros.
impl<'h, 'a> Reader<'h, 'a> {
    fn start_macro(&mut self, word: &Token, operands: &[Token]) -> Result<(), Diagnostic> {
        if self.host.unit.position.depth > 0 {
            let error = Diagnostic::new(Code::UnbalancedMacro, "A macro cannot be defined inside another");
            return Err(error.at(word.span).help("is an '.endmacro' missing above?"));
        }
        let head = definition::head(word, operands);
        let head = head.and_then(|head| check_new_macro(&operands[0], &self.host.unit.symbols).map(|()| head));
        let recording = self.recording.insert(Recording { opened: word.span, definition: None });
        head.map(|head| recording.definition = Some(head))
    }

    /// A call from another front end, whose names are final. It may leave out an argument that is not used.
    pub fn call(host: &'h mut Interpreter<'a>, name: &Token, operands: &[Token]) -> Result<(), Diagnostic> {
        Reader::new(host, false).invoke(name, operands)
    }

    fn invoke(&mut self, name: &Token, operands: &[Token]) -> Result<(), Diagnostic> {
        let unit = &mut self.host.unit;
        let Some(definition) = unit.symbols.find_macro(name.text).cloned() else {
            if name.kind != Kind::Name || !name.text.as_str().starts_with('.') {
                return Err(unit.unknown_command(name));
            }
            let error = Diagnostic::new(Code::UnknownDirective, format!("Unknown directive: '{}'", name.text));
            let error = error.at(name.span).help("rotom-build reads the part of armips that scripts need");
            return Err(error.suggest(name.text.as_str(), Directive::COMMON));
        };
        let (is_nested, is_tagged) =
            (unit.position.is_in_macro(), unit.position.depth == 0 && unit.emitter.maps_source);
        let operands =
            if is_tagged { arguments::tagged(operands, Dialect::Armips).into() } else { Cow::from(operands) };
        if !is_nested {
            unit.called = Some(definition.name);
        }
        let values = bind(&definition, &operands, Dialect::Armips).and_then(|values| {
            match values.iter().position(|value| value.is_empty()).filter(|_| self.is_source) {
                Some(index) => Err(definition::missing(&definition, definition.parameters[index].name)),
                None => Ok(values),
            }
        });
        match values {
            Ok(values) => self.expand(&definition, &values),
            Err(error) if is_nested => Err(self.host.unit.in_this_macro(error)),
            Err(error) => Err(error),
        }
    }

    fn expand(&mut self, definition: &Macro, values: &[&[Token]]) -> Result<(), Diagnostic> {
        let outer = self.host.unit.position;
        if outer.depth >= MAX_MACRO_DEPTH {
            let message = format!("Macros nest deeper than the limit of {MAX_MACRO_DEPTH}");
            return Err(Diagnostic::new(Code::Limit, message).help(format!("does '{}' call itself?", definition.name)));
        }
        self.host.unit.budget.spend(8, outer.statement)?;
        let expansion = Expansion { definition, values, serial: self.host.expansions };
        self.host.expansions += 1;
        self.host.unit.position.depth += 1;
        let enclosing = std::mem::replace(&mut self.conditions, Conditions::new('.'));
        let mut buffer = self.host.buffer();
        let outcome = definition.body.iter().try_for_each(|line| {
            self.host.unit.position.inside = Some((definition.name, expansion.serial, line.span));
            self.host.unit.budget.spend(line.tokens.len(), line.span)?;
            if !self.conditions.is_active() && !line.may_be_conditional {
                return Ok(());
            }
            expansion.apply(line, &mut buffer)?;
            self.host.unit.budget.spend(buffer.len(), line.span)?;
            self.statement(&buffer)
        });
        self.host.recycle(buffer);
        let unclosed = std::mem::replace(&mut self.conditions, enclosing).unwind(0);
        let outcome = outcome.and(unclosed).map_err(|problem| self.host.unit.place(problem));
        self.host.unit.position = outer;
        outcome
    }
}

fn parenthesised(tokens: &[Token]) -> Vec<Token> {
    let mark = |kind, text, span: Span| Token::new(kind, Symbol::new(text), span);
    let (open, close) = (mark(Kind::Open, "(", tokens[0].span), mark(Kind::Close, ")", tokens[tokens.len() - 1].span));
    [&[open], tokens, &[close]].concat()
}
