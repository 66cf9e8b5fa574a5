//! The Rotom language: its syntax, and compiling it to bytecode.
//!
//! ```text
//! text -parse-> lossless tree -> statements -resolve-> typed tree -lower-> blocks -link-> bytes
//! ```

mod allocate;
mod blocks;
mod buffers;
mod host;
mod init;
mod instruction;
mod link;
mod liveness;
mod lower;
mod messages;
mod reporter;
mod resolve;
mod steps;
pub(crate) mod syntax;
mod typed;
mod warn;

use std::sync::Arc;

use crate::base::diagnostic::{Code, Diagnostic, allows, has_errors};
use crate::base::game::BankId;
use crate::base::source::{FilePath, Files, Source};
use crate::formats::bytecode::Program;
use crate::formats::text::Request;
use crate::languages::asm::Assembler;
use crate::languages::commands::Commands;
use messages::Messages;
use reporter::Reporter;
use resolve::Scope;
use syntax::{Statement, SyntaxTree};

pub(crate) use host::{Host, NoProject, ScriptHome, ScriptTarget, VariableUse};
pub(crate) use init::print_init_script;
pub(crate) use link::Object;
pub(crate) use resolve::{Decision, Names, STANDARD_LIBRARY, STEPS, VisibleNames, slots, standard_library};
pub(crate) use steps::{Answer, Barrier, ObjectName, Step, StepKind, Tests};

const MAX_WARNINGS: usize = 200;

/// One file to compile.
pub(crate) struct Job<'a> {
    pub path: FilePath,
    /// A new one, which has not read the prelude.
    pub assembler: Assembler<'a>,
    pub commands: &'a Commands,
    pub host: &'a dyn Host,
    pub files: &'a dyn Files,
    /// Fills [`Program::uses`], which costs time that a plain build need not spend.
    pub records_uses: bool,
}

#[derive(Default)]
pub(crate) struct Compiled {
    /// Until the host gives the strings their numbers, each of them is message 0 here.
    pub program: Program,
    /// What each string asks of its bank. The list does not depend on the numbers that the host gives.
    pub literals: Vec<(BankId, Request)>,
    pub diagnostics: Vec<Diagnostic>,
    /// For [`Job::link`], when the file has no errors and its strings have no numbers yet.
    pub unlinked: Option<Arc<Object>>,
    /// Empty but for a file of tests.
    pub tests: Tests,
    /// The outcome of each `#if` that was met.
    pub decisions: Vec<Decision>,
}

impl<'a> Job<'a> {
    /// The conditions of `assumed` come out as they say, whatever the headers and `-D` options are.
    pub fn source(self, source: &Source, assumed: &[Decision]) -> Compiled {
        let tree = syntax::parse_lossless(source);
        if tree.errors.iter().any(|error| error.code == Code::Limit) {
            return Compiled { diagnostics: tree.errors, ..Compiled::default() };
        }
        self.compile(&tree.statements(), Some(&tree), assumed)
    }

    /// A file that was read from another format.
    pub fn tree(self, file: &[Statement]) -> Compiled {
        self.compile(file, None, &[])
    }

    fn compile(self, statements: &[Statement], syntax: Option<&SyntaxTree>, assumed: &[Decision]) -> Compiled {
        let (commands, host) = (self.commands, self.host);
        let mut scope = Scope::new(self, syntax);
        scope.assumed = assumed;
        let file = resolve::resolve(statements, &mut scope);
        let decisions = std::mem::take(&mut scope.decisions);
        // A statement with an error is missing from the tree, so warnings about paths would be wrong.
        if !scope.reporter.has_errors() {
            warn::unreachable_code(&file, &mut scope);
        }
        let typed::File { layout, body, inline_actions, mut strings, generated_labels, mut locals, tests } = file;
        let mut blocks = lower::lower(body, inline_actions, generated_labels, commands, &mut scope.reporter);
        if !scope.reporter.has_errors() {
            allocate::allocate(&mut blocks, &mut locals, &layout, &mut scope);
            buffers::choose(&mut blocks, &mut strings, commands, &mut scope.reporter);
        }
        lower::guard_case_calls(&mut blocks, commands, &mut scope.reporter);
        lower::share_touch_screen(&mut blocks, &layout, commands);
        lower::open_dialog_once(&mut blocks, &mut strings, &layout, commands, host);
        if !scope.reporter.has_errors() {
            warn::open_ends(&blocks, &layout, &mut scope);
            warn::misused_results(&blocks, &layout, &mut scope);
        }
        let mut messages = Messages { commands, host, reporter: &mut scope.reporter };
        messages.widen_for_written_numbers(&mut blocks);
        let literals = messages.requests(&blocks, &strings);

        let resolve::Finished { assembler, reporter, directives, uses } = scope.finish();
        let diagnostics = shown(reporter.diagnostics().to_vec(), syntax);
        let object = Object { layout, blocks, locals, literals, directives, uses, diagnostics };
        let (program, mut diagnostics) = link::link(&object, assembler, commands, host, reporter);
        diagnostics = shown(diagnostics, syntax);
        if let Some(tree) = syntax.filter(|tree| !tree.errors.is_empty()) {
            diagnostics.extend_from_slice(&tree.errors);
            diagnostics.sort_by_key(|problem| problem.span().map(|span| (span.file == tree.source.path, span.start)));
        }
        let literals = object.literals.clone();
        let awaits_numbers =
            syntax.is_some() && !literals.is_empty() && host.message_id(0).is_none() && !has_errors(&diagnostics);
        Compiled {
            program,
            literals,
            diagnostics,
            unlinked: awaits_numbers.then(|| Arc::new(object)),
            decisions,
            tests,
        }
    }

    /// Finishes a file that was compiled before its strings had numbers.
    pub fn link(mut self, object: &Object) -> Compiled {
        self.assembler.include_prelude();
        // These have run once without error.
        object.directives.iter().for_each(|directive| _ = directive.run(&mut self.assembler));
        let mut reporter = Reporter::new(self.path);
        reporter.report_all(object.diagnostics.clone());
        let (program, diagnostics) = link::link(object, self.assembler, self.commands, self.host, reporter);
        Compiled { program, literals: object.literals.clone(), diagnostics, ..Compiled::default() }
    }

    /// An init script in JSON.
    pub fn init_script(self, source: &Source) -> Compiled {
        let mut scope = Scope::new(self, None);
        init::compile(source, &mut scope);
        let resolve::Finished { assembler, reporter, uses, .. } = scope.finish();
        let (program, problems) = assembler.finish();
        let diagnostics = shown(reporter.finish(problems), None);
        Compiled { program: Program { uses, ..program }, diagnostics, ..Compiled::default() }
    }
}

/// Every error, and the first warnings that no comment allows.
fn shown(mut diagnostics: Vec<Diagnostic>, syntax: Option<&SyntaxTree>) -> Vec<Diagnostic> {
    let is_wanted = |warning: &Diagnostic| {
        let Some(SyntaxTree { source, errors, .. }) = syntax else { return true };
        let span = warning.span().filter(|span| span.file == source.path);
        // With lines missing from the tree, a warning is as likely to be wrong as right.
        errors.is_empty() && !span.is_some_and(|span| allows(source, span, warning.code))
    };
    let mut warnings = 0;
    diagnostics.retain(|problem| {
        let is_shown = !problem.is_error() && warnings < MAX_WARNINGS && is_wanted(problem);
        warnings += usize::from(is_shown);
        is_shown || problem.is_error()
    });
    // The edits are written in Rotom, and would damage a file in another format.
    if syntax.is_none() {
        diagnostics.iter_mut().for_each(|problem| problem.fixes.clear());
    }
    diagnostics
}
