//! The limit on one script's work, which ends a macro or an include that repeats without end.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;

/// Tokens that one script may read and expand to in all. Real ones need a few percent.
const MAX_TOKENS: usize = 20_000_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Budget {
    spent: usize,
}

impl Budget {
    pub fn with_only(tokens: usize) -> Budget {
        Budget { spent: MAX_TOKENS.saturating_sub(tokens) }
    }

    /// Counts work that cannot fail here. The next [`Budget::spend`] fails for it.
    pub fn charge(&mut self, tokens: usize) {
        self.spent = self.spent.saturating_add(tokens);
    }

    #[inline]
    pub fn spend(&mut self, tokens: usize, span: Span) -> Result<(), Diagnostic> {
        self.charge(tokens);
        if self.spent <= MAX_TOKENS { Ok(()) } else { Err(exhausted(span)) }
    }

    /// Gives back up to `most` of the tokens that were spent since `earlier`.
    pub fn refund(&mut self, earlier: Budget, most: usize) {
        self.spent = earlier.spent.max(self.spent.saturating_sub(most));
    }
}

#[cold]
fn exhausted(span: Span) -> Diagnostic {
    Diagnostic::new(Code::Limit, format!("This script expands to more than the limit of {MAX_TOKENS} tokens"))
        .at(span)
        .help("does a macro or an include repeat itself without end?")
}
