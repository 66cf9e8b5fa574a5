//! Collecting findings, each once.

use std::collections::BTreeMap;

use super::World;
use super::input::Site;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;

pub(crate) struct Finding {
    pub diagnostic: Diagnostic,
    /// The line of a script on which a comment can allow it.
    pub line: Option<Span>,
}

impl Finding {
    /// A warning at the statement that `site` is part of. `explain` adds the rest.
    pub(super) fn at(
        world: &World<'_>,
        lint: Code,
        site: Site,
        message: &str,
        explain: impl FnOnce(Diagnostic) -> Diagnostic,
    ) -> Finding {
        let line = world.statement(site);
        let warning = match line {
            Some(statement) => Diagnostic::new(lint, message).at(statement),
            None => Diagnostic::new(lint, format!("{message} (at offset {})", site.offset))
                .in_file(world.file(site.file).path),
        };
        Finding { diagnostic: explain(warning), line }
    }

    /// With only the operand at `site` underlined.
    pub(super) fn at_operand(
        world: &World<'_>,
        lint: Code,
        site: Site,
        message: &str,
        explain: impl FnOnce(Diagnostic) -> Diagnostic,
    ) -> Finding {
        Finding::at(world, lint, site, message, |warning| match world.field(site) {
            Some(field) => explain(warning.at(field.span)),
            None => explain(warning),
        })
    }
}

/// What tells one fault from another. The number serves where one place can have several.
pub(super) type Fault = (Code, Site, u16);

pub(super) struct Findings<'w> {
    world: &'w World<'w>,
    found: BTreeMap<Fault, Vec<Finding>>,
}

impl<'w> Findings<'w> {
    pub fn new(world: &'w World<'w>) -> Findings<'w> {
        Findings { world, found: BTreeMap::new() }
    }

    /// Keeps the first account of each fault.
    pub fn add(&mut self, fault: Fault, describe: impl FnOnce() -> Vec<Finding>) {
        self.found.entry(fault).or_insert_with(describe);
    }

    pub fn report(&mut self, lint: Code, site: Site, message: &str, explain: impl FnOnce(Diagnostic) -> Diagnostic) {
        self.report_one_of(lint, site, 0, message, explain);
    }

    /// Where one place can have several faults of a kind, `number` tells them apart.
    pub fn report_one_of(
        &mut self,
        lint: Code,
        site: Site,
        number: u16,
        message: &str,
        explain: impl FnOnce(Diagnostic) -> Diagnostic,
    ) {
        let world = self.world;
        self.add((lint, site, number), || vec![Finding::at(world, lint, site, message, explain)]);
    }

    pub fn report_operand(
        &mut self,
        lint: Code,
        site: Site,
        message: &str,
        explain: impl FnOnce(Diagnostic) -> Diagnostic,
    ) {
        let world = self.world;
        self.add((lint, site, 0), || vec![Finding::at_operand(world, lint, site, message, explain)]);
    }

    pub fn has_all_of(&self, other: &Findings<'_>) -> bool {
        other.found.keys().all(|fault| self.found.contains_key(fault))
    }

    /// Takes those of `other` that are new.
    pub fn merge(&mut self, other: Findings<'_>) {
        for (fault, findings) in other.found {
            self.add(fault, || findings);
        }
    }

    pub fn finish(self) -> impl Iterator<Item = Finding> + use<> {
        self.found.into_values().flatten()
    }
}
