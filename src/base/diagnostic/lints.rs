//! The `[lints]` table of `rotom.toml`, which says what becomes of each kind of finding.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Code, Diagnostic, Level, Report, allows};
use crate::base::source::Files;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct Lints(BTreeMap<LintName, Severity>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Allow,
    Warn,
    Deny,
}

/// A code that can be allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct LintName(Code);

/// Reads as the key of a table, so that a misspelt one is reported as any other is.
impl<'de> Deserialize<'de> for LintName {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<LintName, D::Error> {
        static NAMES: LazyLock<Vec<&str>> =
            LazyLock::new(|| Code::ALL.iter().filter(|code| code.can_be_allowed()).map(|code| code.name()).collect());
        let name = String::deserialize(deserializer)?;
        let meant = Code::ALL.iter().find(|code| code.can_be_allowed() && code.answers_to(&name));
        meant.map(|code| LintName(*code)).ok_or_else(|| serde::de::Error::unknown_field(&name, NAMES.as_slice()))
    }
}

impl Lints {
    fn severity(&self, code: Code) -> Option<Severity> {
        self.0.get(&LintName(code)).copied()
    }

    /// Drops what this table or a comment allows, and turns into warnings the errors that it asks to.
    /// Call it before deciding whether there is an error.
    pub fn apply(&self, diagnostics: &mut Vec<Diagnostic>, files: &dyn Files) {
        diagnostics.retain_mut(|diagnostic| {
            if !diagnostic.can_be_allowed() {
                return true;
            }
            let (code, severity) = (diagnostic.code, self.severity(diagnostic.code));
            if severity == Some(Severity::Warn) && diagnostic.is_error() {
                diagnostic.level = Level::Warning;
            }
            let mut places = diagnostic.span().into_iter().chain(diagnostic.statement);
            severity != Some(Severity::Allow)
                && !places.any(|span| files.text(span.file).is_ok_and(|source| allows(&source, span, code)))
        });
    }

    /// Whether this table silences a warning or a note.
    pub fn hides(&self, report: &Report) -> bool {
        !report.is_error() && self.severity(report.code) == Some(Severity::Allow)
    }

    /// Makes a denied warning an error. Only `check` does so: a build must not fail for a matter of taste.
    pub fn deny(&self, report: &mut Report) {
        if report.level == Level::Warning && self.severity(report.code) == Some(Severity::Deny) {
            report.level = Level::Error;
            report.notes.push(format!("this is an error because rotom.toml denies '{}'", report.code));
        }
    }
}
