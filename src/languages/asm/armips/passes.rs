//! Reading a source again, where a test or an `.org` names a label that is defined below it.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{Kind, Token};
use crate::base::source::{Source, Symbol};
use crate::languages::asm::Symbols;
use crate::languages::asm::interpreter::Interpreter;

/// Real sources settle in two or three.
const MAX_PASSES: usize = 8;

/// What one pass takes the labels for that it has not met yet.
#[derive(Default)]
pub(super) struct Guesses {
    /// As the pass before left them. None is a name that it never defined. Any other label is taken for 0.
    values: FxHashMap<Symbol, Option<i64>>,
    /// The first use of each guess.
    used: FxHashMap<Symbol, Token>,
}

impl Guesses {
    pub fn fill_in<'t>(&mut self, mut tokens: Cow<'t, [Token]>, symbols: &Symbols) -> Cow<'t, [Token]> {
        for at in 0..tokens.len() {
            let token = tokens[at];
            let is_unknown = token.kind == Kind::Name && token.text != "." && symbols.place_of(token.text).is_none();
            if is_unknown && let Some(value) = *self.values.entry(token.text).or_insert(Some(0)) {
                self.used.entry(token.text).or_insert(token);
                tokens.to_mut()[at] = Token { argument: token.argument, ..Token::number(value, token.span) };
            }
        }
        tokens
    }
}

/// Assembles a whole source with a new `host`, until every guess was right. Most sources need none.
pub(in crate::languages::asm) fn assemble(host: &mut Interpreter<'_>, source: &Arc<Source>) {
    let mut values = FxHashMap::default();
    for pass in 1.. {
        host.armips.guesses = Some(Guesses { values, ..Guesses::default() });
        host.read(source.clone(), false);
        let Guesses { values: guessed, used } = host.armips.guesses.take().unwrap_or_default();
        values = guessed;
        let mut is_wrong = |label: &Token| {
            let actual = host.unit.symbols.place_of(label.text).and_then(|_| host.unit.known(&[*label]).ok());
            values.insert(label.text, actual) != Some(actual)
        };
        let wrong = used.into_values().filter(|label| is_wrong(label)).min_by_key(|label| (label.span, label.text));
        let Some(label) = wrong.filter(|_| !host.unit.problems.is_stopped) else { return };
        if pass == MAX_PASSES {
            let message = format!("The address of '{}' depends on itself, and does not settle", label.text);
            let error = Diagnostic::new(Code::InvalidExpression, message).at(label.span);
            host.report_outside_macros(error.help("define the label above this line"));
            return;
        }
        host.restart();
    }
}
