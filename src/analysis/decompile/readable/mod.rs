//! Rewriting a flat script as its author would have written it in Rotom. The bytes change, and the behaviour must not.
//!
//! ```text
//! statements -listing-> lines and tests -graph-> basic blocks -nest-> nested nodes -write-> statements
//! ```
//!
//! No pass is trusted: the caller proves each result, and a result that fails is made again with fewer [`Idiom`]s.

mod actions;
mod assignments;
mod calls;
mod choices;
mod comments;
mod conditions;
mod definitions;
mod dialogue;
mod directions;
mod dominators;
mod graph;
mod jumps;
mod labels;
mod listing;
mod nest;
mod node;
mod placeholders;
mod shape;
mod simplify;
mod steps;
mod tails;
mod titles;
mod write;

use super::line::placed;
use super::structure::Context;
use crate::formats::bytecode::Program;
use crate::languages::rotom::syntax::{Block, print};
use graph::Graph;

/// A rewrite that can be left out where it keeps a script from being proved. The most valuable come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Idiom {
    /// A macro that runs commands and then jumps is taken apart.
    Macros,
    /// A macro that jumps on each of a run of values is two comparisons.
    Runs,
    /// A command stands in the condition that tests its result.
    Terms,
    /// A jump that the possible results of a command rule out is dropped.
    Ranges,
    /// A variable is tested in place of its copy.
    Copies,
    /// A routine moves to its one call.
    InlineCalls,
    /// Calls on different values of a variable become the cases of a `match`.
    CaseCalls,
    Assignments,
    /// The way that the player faces is written by name.
    Directions,
    Confirm,
    Menus,
    /// Placeholders for names.
    Names,
    /// `{NUMBER x}`, which is measured at five digits and so may not fit.
    Numbers,
}

impl Idiom {
    const ALL: [Idiom; 13] = {
        use Idiom::*;
        [
            Macros,
            Runs,
            Terms,
            Ranges,
            Copies,
            InlineCalls,
            CaseCalls,
            Assignments,
            Directions,
            Confirm,
            Menus,
            Names,
            Numbers,
        ]
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Attempt {
    WithIdioms,
    /// There is nothing to fall back on.
    Plainest,
}

/// Rewrites `flat`, a source with no structures that compiles to `program`, and gives what `accept` makes of the best text that it takes.
/// The error is its objection to the plainest text.
pub(crate) fn rewrite<T, E>(
    flat: &str,
    program: &Program,
    context: &Context<'_>,
    accept: &mut dyn FnMut(&str, Attempt) -> Result<T, E>,
) -> Result<T, E> {
    let file = placed(flat);
    let text_with = |idioms: &[Idiom]| print(&restructured(&file, program, idioms, context));
    let boldest = text_with(&Idiom::ALL);
    if let Ok(result) = accept(&boldest, Attempt::WithIdioms) {
        return Ok(result);
    }
    let (mut idioms, mut text) = (Vec::new(), text_with(&[]));
    let mut best = accept(&text, Attempt::Plainest)?;
    for idiom in Idiom::ALL {
        idioms.push(idiom);
        let next = text_with(&idioms);
        if next == text {
            continue;
        }
        match (next != boldest).then(|| accept(&next, Attempt::WithIdioms)) {
            Some(Ok(result)) => (best, text) = (result, next),
            _ => _ = idioms.pop(),
        }
    }
    Ok(best)
}

fn restructured(file: &Block, program: &Program, idioms: &[Idiom], context: &Context<'_>) -> Block {
    let commands = context.commands;
    let mut graph = Graph::new(listing::read(file, program, idioms, context));
    if idioms.contains(&Idiom::Ranges) {
        simplify::drop_certain_tests(&mut graph);
    }
    simplify::thread_jumps(&mut graph);
    placeholders::replace_buffers(&mut graph, idioms, commands);
    if idioms.contains(&Idiom::Assignments) {
        assignments::respell(&mut graph, commands);
    }
    if idioms.contains(&Idiom::CaseCalls) {
        calls::skip_other_cases(&mut graph, commands);
    }
    if idioms.contains(&Idiom::InlineCalls) {
        calls::inline(&mut graph);
    }
    simplify::thread_jumps(&mut graph);
    simplify::join_blocks(&mut graph);
    choices::replace_branches(&mut graph, idioms, commands);
    conditions::join_tests(&mut graph);
    simplify::copy_short_tails(&mut graph);

    let mut routines = nest::routines(&graph);
    jumps::remove(&mut routines, &graph);
    shape::tidy(&mut routines, &graph);
    let mut file = definitions::before_their_uses(write::sections(routines, &graph, commands));
    actions::inline(&mut file, &graph);
    file
}
