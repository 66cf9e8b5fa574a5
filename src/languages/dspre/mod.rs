//! DSPRE's `.script` text as a Rotom tree, and what its project folders say about the game.

mod blocks;
mod command;
mod layout;
mod lines;
mod rom;
mod words;

use crate::base::diagnostic::{Code, Diagnostic, has_errors};
use crate::base::source::Source;
use crate::languages::commands::Commands;
use crate::languages::rotom::syntax::Block;
use crate::languages::rotom::{Compiled, Job};

pub(crate) use rom::{Rom, constant_name};

/// The tree is whole only when no diagnostic is an error.
pub(crate) fn parse(source: &Source, commands: &Commands) -> (Block, Vec<Diagnostic>) {
    let mut file = blocks::read(source, commands);
    if file.is_whole {
        file.check_references();
    }
    let (script, mut problems) = layout::arrange(file);
    problems.sort_by_key(Diagnostic::span);
    (script, problems)
}

pub(crate) fn compile(job: Job<'_>, source: &Source) -> Compiled {
    let (script, mut diagnostics) = parse(source, job.commands);
    if has_errors(&diagnostics) {
        return Compiled { diagnostics, ..Compiled::default() };
    }
    let mut compiled = job.tree(&script);
    diagnostics.extend(compiled.diagnostics.drain(..).filter_map(in_dspres_terms));
    Compiled { diagnostics, ..compiled }
}

/// The compiler's advice is about Rotom, which has forms that a `.script` lacks.
fn in_dspres_terms(problem: Diagnostic) -> Option<Diagnostic> {
    let has_suggestion = problem.help.as_ref().is_some_and(|help| help.starts_with("did you mean"));
    Some(match problem.code {
        // `missing-end` has said so.
        Code::FallsOffEnd | Code::MovementAsCode if !problem.is_error() => return None,
        Code::UndefinedSymbol if !has_suggestion => {
            problem.help("write the number; species, items and moves have names only inside a project")
        }
        Code::UnknownCommand if !has_suggestion => {
            problem.help("DSPRE's names and numbers come from the command database: is it the one for this ROM?")
        }
        Code::SlotGap => {
            problem.note("DSPRE would close the gap, moving each later script down").help("renumber the scripts")
        }
        _ => problem,
    })
}

/// DSPRE writes a `.script` with nothing but comments for each level script, and for each file
/// whose table it cannot read. There the binary is the only copy.
pub(crate) fn is_placeholder(source: &Source) -> bool {
    lines::lines(source).all(|line| line.is_ok_and(|line| line.words.is_empty()))
}
