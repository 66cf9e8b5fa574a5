//! Pointing a problem at what the user wrote, and keeping quiet about those that only follow.

use super::Assembler;
use super::assembler::Position;
use crate::base::diagnostic::{Code, Diagnostic, MAX_ERRORS, Place, closest};
use crate::base::expr::{Fault, Kind, STRING_HELP, Token};
use crate::base::source::{Span, Symbol};

impl Assembler<'_> {
    /// Inside a macro, the call comes first and the macro's line second. A second blame changes nothing.
    pub(super) fn blame(&self, mut problem: Diagnostic, position: Position) -> Diagnostic {
        let Position { statement, inside, .. } = position;
        let line = inside.map_or(statement, |(_, _, line)| line);
        let span = problem.span().unwrap_or(line);
        let Some((name, ..)) = inside else { return problem.at(span) };
        let is_written = statement.contains(span);
        problem.place = Place::Text(if is_written { span } else { statement });
        // A macro's argument loses its quotes, so dialogue would be blamed on its words.
        if is_written && matches!(problem.code, Code::InvalidExpression | Code::UndefinedSymbol) && self.is_quoted(span)
        {
            problem = problem.help(STRING_HELP);
        }
        let is_blamed = problem.related.iter().any(|(_, label)| label.starts_with("in macro"));
        if is_blamed || statement.contains(line) {
            return problem;
        }
        problem.also(if is_written { line } else { span }, format!("in macro '{name}'"))
    }

    fn is_quoted(&self, span: Span) -> bool {
        let source = self.files.text(span.file);
        source.is_ok_and(|source| source.text.get(span.range()).is_some_and(|written| written.starts_with('"')))
    }

    pub(super) fn report(&mut self, problem: Diagnostic) {
        let follows = self.incomplete && matches!(problem.code, Code::UndefinedSymbol | Code::UnknownCommand);
        let same_place = |other: &Diagnostic| (other.place, &other.message) == (problem.place, &problem.message);
        if follows || self.stopped {
            return;
        }
        let place = problem.place;
        if self.problems.last().is_some_and(same_place) {
            self.repeated_errors += usize::from(problem.is_error());
        } else {
            self.stopped = problem.code == Code::Limit;
            self.problems.push(problem);
        }
        if self.problems.len() + self.repeated_errors >= MAX_ERRORS && !self.stopped {
            let mut last = Diagnostic::new(Code::Limit, format!("Stopping this file after {MAX_ERRORS} problems"));
            last.place = place;
            self.problems.push(last);
            self.stopped = true;
        }
    }

    pub(super) fn explain(&self, fault: Fault) -> Diagnostic {
        let Fault::Unknown(name, _) = fault else { return fault.diagnostic() };
        if self.incomplete || self.trial.is_some() {
            return fault.diagnostic();
        }
        fault.diagnostic().help("define it, or include the header that does").suggest(name.as_str(), self.known_names())
    }

    /// Whether the stock build would give a misspelt name the value of the one that was meant.
    pub(super) fn is_lucky_slip(&self, name: Symbol, span: Span) -> bool {
        let meant = || closest(name.as_str(), self.known_names());
        self.environment.settings.unlinked
            && !self.incomplete
            && meant().is_some_and(|meant| self.constant(Symbol::new(meant), span) == Some(Ok(0)))
    }

    fn known_names(&self) -> impl Iterator<Item = &'static str> {
        let names = self.preprocessor.names().map(|(name, _)| name).chain(self.symbols.iter().map(|(name, _)| name));
        names.map(Symbol::as_str)
    }

    pub(super) fn unknown_command(&self, name: &Token) -> Diagnostic {
        if name.kind != Kind::Name {
            let message = format!("Expected a command or a label, found '{}'", name.spelling());
            return Diagnostic::new(Code::UnexpectedToken, message).at(name.span);
        }
        let error = Diagnostic::new(Code::UnknownCommand, format!("Unknown command: '{}'", name.text)).at(name.span);
        match self.environment.settings.prelude.last() {
            _ if self.incomplete => error,
            Some(macros) if self.macros().next().is_none() => error.help(format!("include '{macros}' above this line")),
            _ => error
                .help("check the spelling; a label ends with ':'")
                .suggest(name.text.as_str(), self.macros().map(|definition| definition.name.as_str())),
        }
    }
}
