//! DSPRE's `.script` text as a Rotom tree, and what its project folders say about the game.

mod blocks;
mod command;
mod layout;
mod lines;
mod rom;
mod words;

use crate::commands::Commands;
use crate::diagnostic::Diagnostic;
use crate::rotom::syntax::Block;
use crate::source::Source;

pub(crate) use rom::{constant_name, map_table};

const MAX_ERRORS: usize = 100;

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

/// DSPRE writes a `.script` with nothing but comments for each level script, and for each file
/// whose table it cannot read. There the binary is the only copy.
pub(crate) fn is_placeholder(source: &Source) -> bool {
    lines::lines(source).all(|line| line.is_ok_and(|line| line.words.is_empty()))
}
