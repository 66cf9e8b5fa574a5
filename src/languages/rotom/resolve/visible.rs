//! The names that a script can use, for a tool that asks about them from outside it.

use super::evaluate::evaluate;
use super::scope::Scope;
use crate::base::source::Source;
use crate::languages::asm::Symbols;
use crate::languages::rotom::Job;
use crate::languages::rotom::reporter::Reporter;
use crate::languages::rotom::syntax::{self, parse_expression};

/// What each name means at the end of a file.
pub(crate) struct VisibleNames<'a>(Scope<'a>);

impl<'a> VisibleNames<'a> {
    /// The job's assembler has read the prelude, or a whole script in assembly.
    pub fn new(job: Job<'a>, rotom: Option<&Source>) -> VisibleNames<'a> {
        let mut scope = Scope::around(job);
        if let Some(source) = rotom {
            super::resolve(&syntax::parse(source).0, &mut scope);
        }
        // As defines, the aliases can also be seen by whoever lists the assembler's names.
        for (name, alias) in scope.take_aliases() {
            let Ok(constant) = alias.constant else { continue };
            let is_unchanged = |original: &_| {
                *original != name
                    && !scope.declared_aliases.contains_key(original)
                    && scope.assembler.constant(*original, alias.span).is_some_and(|value| value == Ok(constant.value))
            };
            let original = alias.original.filter(is_unchanged);
            let rest = original.map_or_else(|| format!(" ({})", constant.value), |original| format!(" {original}"));
            scope.run(super::Directive::Define { name, rest, span: alias.span });
        }
        VisibleNames(scope)
    }

    /// The value of any constant expression that the script could write.
    pub fn value(&mut self, expression: &str) -> Option<i64> {
        self.0.reporter = Reporter::new(self.0.reporter.here.file);
        evaluate(&mut self.0, &parse_expression(expression)?).ok().map(|constant| constant.value)
    }

    /// It knows each name that [`VisibleNames::value`] has found.
    pub fn symbols(&self) -> &Symbols {
        self.0.assembler.symbols()
    }
}
