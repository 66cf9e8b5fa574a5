//! Collects the diagnostics of one file, for every pass.

use rustc_hash::FxHashSet;

use super::syntax::At;
use crate::base::diagnostic::{Code, Diagnostic, MAX_ERRORS};
use crate::base::source::{FilePath, Span, Symbol};

/// An error that has been recorded, here or where a name got its meaning.
#[derive(Clone, Copy)]
pub(super) struct Reported;

pub(super) type Checked<T> = Result<T, Reported>;

pub(super) struct Reporter {
    /// The statement being compiled. A diagnostic about something with no position goes here.
    pub here: Span,
    /// An include has failed, so an unknown name is probably no further mistake.
    pub names_are_missing: bool,
    /// The procs being compiled, from the outermost in, each with its call.
    pub calls: Vec<(Symbol, Span)>,
    diagnostics: Vec<Diagnostic>,
    reported_once: FxHashSet<String>,
    /// Those of the file itself. A mistake in a shared macro or define is met again and again, but shown once.
    own_errors: usize,
    has_errors: bool,
    stopped: bool,
}

impl Reporter {
    pub fn new(path: FilePath) -> Reporter {
        Reporter {
            here: Span::new(path, 0..0),
            names_are_missing: false,
            calls: Vec::new(),
            diagnostics: Vec::new(),
            reported_once: FxHashSet::default(),
            own_errors: 0,
            has_errors: false,
            stopped: false,
        }
    }

    pub fn span(&self, at: At) -> Span {
        at.0.unwrap_or(self.here)
    }

    pub fn has_errors(&self) -> bool {
        self.has_errors || self.names_are_missing
    }

    /// A limit has been passed, so every pass should give up.
    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    pub fn report(&mut self, mut problem: Diagnostic) -> Reported {
        // The outermost call and the innermost tell enough.
        let ends = self.calls.first().into_iter().chain(self.calls.last().filter(|_| self.calls.len() > 1));
        for (proc, call) in ends {
            problem = match problem.span() {
                Some(span) if span != *call => problem.also(*call, format!("in this call of '{proc}'")),
                _ => problem.note(format!("this is inside '{proc}'")),
            };
        }
        let is_consequence = self.names_are_missing
            && matches!(problem.code, Code::UndefinedSymbol | Code::UnknownCommand | Code::UnboundRole);
        if is_consequence || self.stopped || self.diagnostics.last() == Some(&problem) {
            return Reported;
        }
        let span = problem.span().unwrap_or(self.here);
        self.has_errors |= problem.is_error();
        // All uses of one unknown name are one error, since a shared file may have lost the name.
        let is_repeat = problem.may_share_its_cause() && !self.reported_once.insert(problem.message.clone());
        self.own_errors += usize::from(problem.is_error() && problem.reach.calls == 0 && !is_repeat);
        self.stopped = problem.code == Code::Limit;
        self.diagnostics.push(problem);
        if self.own_errors >= MAX_ERRORS {
            let message = format!("Stopping this file after {MAX_ERRORS} errors");
            self.diagnostics.push(Diagnostic::new(Code::Limit, message).at(span));
            self.stopped = true;
        }
        Reported
    }

    pub fn report_at(&mut self, problem: Diagnostic, at: At) -> Reported {
        self.report(problem.at(self.span(at)))
    }

    pub fn report_all(&mut self, problems: Vec<Diagnostic>) -> Reported {
        problems.into_iter().fold(Reported, |_, problem| self.report(problem))
    }

    pub fn fail<T>(&mut self, problem: Diagnostic, at: At) -> Checked<T> {
        Err(self.report_at(problem, at))
    }

    /// Reports the error, at `span` unless it has a place of its own.
    pub fn check<T>(&mut self, result: Result<T, Diagnostic>, span: Span) -> Checked<T> {
        result.map_err(|problem| self.report(if problem.span().is_some() { problem } else { problem.at(span) }))
    }

    /// For a fault of the project, which each use would only repeat.
    pub fn check_once<T>(&mut self, result: Result<T, Diagnostic>, span: Span) -> Checked<T> {
        match result {
            Err(problem) if !self.reported_once.insert(problem.message.clone()) => Err(Reported),
            result => self.check(result, span),
        }
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// These diagnostics and the assembler's, in the order of the source.
    pub fn finish(mut self, mut from_assembler: Vec<Diagnostic>) -> Vec<Diagnostic> {
        from_assembler.retain(|_| !self.stopped);
        from_assembler.append(&mut self.diagnostics);
        from_assembler.sort_by_key(|problem| problem.span().filter(|it| it.file == self.here.file).map(|it| it.start));
        from_assembler
    }
}
