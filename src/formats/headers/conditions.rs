//! The nesting of `#if` and of `.if`.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// None was taken yet.
    Seeking,
    /// One was taken before, or the whole conditional is skipped.
    Past,
}

struct Condition {
    opened: Span,
    branch: Branch,
    had_else: bool,
}

pub(crate) struct Conditions {
    /// `#` or `.`, for messages.
    sigil: char,
    open: Vec<Condition>,
}

impl Conditions {
    pub fn new(sigil: char) -> Conditions {
        Conditions { sigil, open: Vec::new() }
    }

    pub fn is_active(&self) -> bool {
        self.open.last().is_none_or(|innermost| innermost.branch == Branch::Taken)
    }

    /// Whether the test of an else-if would decide anything here.
    pub fn is_seeking(&self) -> bool {
        self.open.last().is_some_and(|innermost| innermost.branch == Branch::Seeking)
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// `holds` is None for a test that was not made or had an error: no branch is taken then.
    pub fn open(&mut self, holds: Option<bool>, span: Span) {
        self.open.push(Condition { opened: span, branch: branch(holds), had_else: false });
    }

    pub fn else_if(&mut self, holds: Option<bool>, span: Span) -> Result<(), Diagnostic> {
        let sigil = self.sigil;
        let innermost = self.innermost(span)?;
        if innermost.had_else {
            let message = format!("This conditional has had its '{sigil}else' already");
            return Err(unbalanced(message, span).also(innermost.opened, "it starts here"));
        }
        innermost.branch = if innermost.branch == Branch::Seeking { branch(holds) } else { Branch::Past };
        Ok(())
    }

    pub fn otherwise(&mut self, span: Span) -> Result<(), Diagnostic> {
        self.else_if(Some(true), span)?;
        self.innermost(span)?.had_else = true;
        Ok(())
    }

    /// Gives the place where it was opened.
    pub fn close(&mut self, span: Span) -> Result<Span, Diagnostic> {
        let opened = self.innermost(span)?.opened;
        self.open.pop();
        Ok(opened)
    }

    /// Drops those past `depth`, which is an error unless the caller is giving up anyway.
    pub fn unwind(&mut self, depth: usize) -> Result<(), Diagnostic> {
        let Some(unclosed) = self.open.get(depth).map(|condition| condition.opened) else { return Ok(()) };
        self.open.truncate(depth);
        Err(unbalanced("This conditional is never closed".into(), unclosed).help(format!("add '{}endif'", self.sigil)))
    }

    fn innermost(&mut self, span: Span) -> Result<&mut Condition, Diagnostic> {
        let sigil = self.sigil;
        self.open.last_mut().ok_or_else(|| unbalanced(format!("There is no open '{sigil}if' here"), span))
    }
}

fn branch(holds: Option<bool>) -> Branch {
    match holds {
        Some(true) => Branch::Taken,
        Some(false) => Branch::Seeking,
        None => Branch::Past,
    }
}

fn unbalanced(message: String, span: Span) -> Diagnostic {
    Diagnostic::new(Code::UnbalancedConditional, message).at(span)
}
