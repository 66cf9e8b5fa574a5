//! Turning runs of compares and jumps back into `if`, `while` and `match`, with the same bytes.

mod condition;
mod shapes;
mod tidy;
mod units;

use super::line::placed;
use crate::base::diagnostic::has_errors;
use crate::base::game::VarId;
use crate::base::source::Symbol;
use crate::languages::commands::Commands;
use crate::languages::rotom::Compiled;
use crate::languages::rotom::syntax::{Block, print};

use shapes::Shapes;
use units::Units;

pub(crate) struct Context<'a> {
    pub commands: &'a Commands,
    /// Compiles this text as the script, with its source map.
    pub compile: &'a dyn Fn(&str) -> Compiled,
    /// For a variable that a macro compares without naming it.
    pub variable_name: &'a dyn Fn(VarId) -> Option<Symbol>,
}

pub(crate) struct Recovered {
    pub tree: Block,
    /// The conditional jumps of the compiled script, and how many of them a structure now stands for.
    pub jumps: usize,
    pub structured: usize,
}

/// What each line of `flat` does is read from its bytes, so any spelling will do. Where the result
/// would compile to other bytes or with a new warning, `flat` is given back.
pub(crate) fn recover(flat: Block, context: &Context<'_>) -> Recovered {
    let text = print(&flat);
    let before = (context.compile)(&text);
    if has_errors(&before.diagnostics) {
        return Recovered { tree: flat, jumps: 0, structured: 0 };
    }
    let units = Units::read(placed(&text), &before.program, context);
    let is_faithful = |tree: &Block| {
        let after = (context.compile)(&print(tree));
        after.program.bytes == before.program.bytes
            && after.diagnostics.len() <= before.diagnostics.len()
            && !has_errors(&after.diagnostics)
    };
    for folds_commands in [true, false] {
        let (mut tree, structured) = Shapes::find(&units, folds_commands, context.commands);
        if structured == 0 {
            break;
        }
        tidy::tidy(&mut tree, &units);
        if is_faithful(&tree) {
            return Recovered { tree, jumps: units.jumps, structured };
        }
    }
    Recovered { tree: flat, jumps: units.jumps, structured: 0 }
}

/// Whether a label's name tells more than its place: `_00B8` and `label_3` do not.
pub(super) fn is_meaningful(label: Symbol) -> bool {
    const PREFIXES: [&str; 6] = ["", "l", "label", "func", "function", "sub"];
    !label.as_str().rsplit_once('_').is_some_and(|(prefix, number)| {
        PREFIXES.iter().any(|known| known.eq_ignore_ascii_case(prefix))
            && number.bytes().all(|digit| digit.is_ascii_hexdigit())
            && number.bytes().any(|digit| digit.is_ascii_digit())
    })
}
