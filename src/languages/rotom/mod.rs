//! The Rotom language: its syntax, and compiling it to bytecode.

mod emit;
mod flow;
mod host;
mod init;
mod lower;
mod messages;
mod scope;
mod step;
pub(crate) mod syntax;
mod table;

use crate::base::diagnostic::{Code, Diagnostic, allows, has_errors};
use crate::base::game::BankId;
use crate::base::source::{FilePath, Source};
use crate::formats::bytecode::Program;
use crate::formats::text::Request;
use crate::languages::asm::Assembler;
use crate::languages::commands::Commands;

pub(crate) use host::{Host, NoProject};
pub(crate) use init::print_init_script;
pub(crate) use table::slots;

const MAX_WARNINGS: usize = 200;

/// One file to compile.
pub(crate) struct Job<'a> {
    pub path: FilePath,
    /// Not used yet, not even for the prelude.
    pub assembler: Assembler<'a>,
    pub commands: &'a Commands,
    pub host: &'a dyn Host,
}

#[derive(Default)]
pub(crate) struct Compiled {
    pub program: Program,
    /// The same list whatever numbers the host gives. Until it gives them, `program` is a draft.
    pub literals: Vec<(BankId, Request)>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Job<'a> {
    pub fn source(self, source: &Source) -> Compiled {
        let (file, mut errors) = syntax::parse(source);
        if errors.iter().any(|error| error.code == Code::Limit) {
            return Compiled { diagnostics: errors, ..Compiled::default() };
        }
        // With lines missing from the tree, a warning is as likely to be wrong as right.
        let mut compiled = self.compile(&file, |warning| {
            let span = warning.span().filter(|span| span.file == source.path);
            errors.is_empty() && !span.is_some_and(|span| allows(source, span, warning.code))
        });
        if !errors.is_empty() {
            compiled.diagnostics.append(&mut errors);
            let place = |problem: &Diagnostic| problem.span().map(|span| (span.file == source.path, span.start));
            compiled.diagnostics.sort_by_key(place);
        }
        compiled
    }

    pub fn tree(self, file: &[syntax::Statement]) -> Compiled {
        self.compile(file, |_| true)
    }

    fn compile(self, file: &[syntax::Statement], is_wanted: impl Fn(&Diagnostic) -> bool) -> Compiled {
        let mut scope = self.scope();
        let entries = table::entries(file, &mut scope);
        let mut lowered = lower::lower(file, &mut scope);
        flow::shorten_case_calls(&mut lowered);
        flow::share_touch_screen(&mut lowered, &entries);
        // A statement with an error has left no steps.
        if !has_errors(scope.problems()) && !scope.assembler.is_incomplete() {
            flow::check_ends(&lowered, &entries, &mut scope);
        }
        messages::check_numbers(&mut lowered.steps, &mut scope);
        let literals = messages::number_literals(&mut lowered, &mut scope);
        emit::emit(&lowered, &entries, &mut scope);
        let (program, mut diagnostics) = scope.finish();
        let mut warnings = 0;
        diagnostics.retain(|problem| {
            let is_shown = !problem.is_error() && warnings < MAX_WARNINGS && is_wanted(problem);
            warnings += usize::from(is_shown);
            is_shown || problem.is_error()
        });
        Compiled { program, literals, diagnostics }
    }

    /// An init script in JSON.
    pub fn init_script(self, source: &Source) -> Compiled {
        let mut scope = self.scope();
        init::compile(source, &mut scope);
        let (program, diagnostics) = scope.finish();
        Compiled { program, literals: Vec::new(), diagnostics }
    }

    fn scope(self) -> scope::Scope<'a> {
        scope::Scope::new(self.path, self.assembler, self.commands, self.host)
    }
}
