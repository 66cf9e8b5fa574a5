//! Collecting findings, each once.

use rustc_hash::FxHashSet;

use super::input::Site;
use super::{Lint, World};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub(crate) struct Finding {
    pub diagnostic: Diagnostic,
    /// The line of a script on which a comment can allow it.
    pub line: Option<Span>,
}

pub(super) struct Findings<'w> {
    world: &'w World<'w>,
    seen: FxHashSet<(Lint, Site)>,
    overflows: FxHashSet<(Site, u16)>,
    found: Vec<Finding>,
}

impl<'w> Findings<'w> {
    pub fn new(world: &'w World<'w>) -> Findings<'w> {
        Findings { world, seen: FxHashSet::default(), overflows: FxHashSet::default(), found: Vec::new() }
    }

    /// A warning at the statement that `site` is part of, unless it has one of this kind already.
    /// `explain` adds the rest.
    pub fn report(&mut self, lint: Lint, site: Site, message: &str, explain: impl FnOnce(Diagnostic) -> Diagnostic) {
        if !self.seen.insert((lint, site)) {
            return;
        }
        let warning = match self.world.statement(site) {
            Some(statement) => Diagnostic::warning(lint.name(), message).at(statement),
            None => Diagnostic::warning(lint.name(), format!("{message} (at offset {})", site.offset))
                .in_file(self.world.file(site.file).path),
        };
        self.add(explain(warning), self.world.statement(site));
    }

    /// As [`Findings::report`], with only the operand at `site` underlined.
    pub fn report_operand(
        &mut self,
        lint: Lint,
        site: Site,
        message: &str,
        explain: impl FnOnce(Diagnostic) -> Diagnostic,
    ) {
        let field = self.world.field(site);
        self.report(lint, site, message, |warning| {
            explain(match field {
                Some(field) => warning.at(field.span),
                None => warning,
            })
        });
    }

    /// One command can show several messages that do not fit.
    pub fn is_first_overflow(&mut self, site: Site, message: u16) -> bool {
        self.overflows.insert((site, message))
    }

    pub fn add(&mut self, diagnostic: Diagnostic, line: Option<Span>) {
        self.found.push(Finding { diagnostic, line });
    }

    pub fn finish(self) -> Vec<Finding> {
        self.found
    }
}
