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

/// A code, by any of its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct LintName(Code);

/// Reads as the key of a table, so that a misspelt one is reported as any other is.
impl<'de> Deserialize<'de> for LintName {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<LintName, D::Error> {
        static NAMES: LazyLock<Vec<&str>> =
            LazyLock::new(|| Code::ALL.iter().filter(|code| code.can_be_allowed()).map(|code| code.name()).collect());
        let name = String::deserialize(deserializer)?;
        let meant = Code::ALL.iter().find(|code| code.can_be_allowed() && code.answers_to(&name));
        let code = meant.copied().or_else(|| Code::named(&name));
        code.map(LintName).ok_or_else(|| serde::de::Error::unknown_field(&name, NAMES.as_slice()))
    }
}

impl Lints {
    fn severity(&self, code: Code) -> Option<Severity> {
        self.0.get(&LintName(code)).copied()
    }

    /// A warning for each code in the table that is always an error, with that code's name.
    pub fn without_effect(&self) -> impl Iterator<Item = (&'static str, Diagnostic)> {
        self.0.keys().map(|name| name.0).filter(|code| !code.can_be_allowed()).map(|code| {
            let warning =
                Diagnostic::new(Code::UnknownKey, format!("'{code}' is always an error, so [lints] cannot change it"))
                    .note(code.explanation())
                    .help(
                        "remove this line: [lints] takes warnings, and errors whose help says that they can be allowed",
                    );
            (code.name(), warning)
        })
    }

    /// Drops what this table or a comment allows, and turns into warnings the errors that it asks to.
    /// Call it before deciding whether there is an error.
    pub fn apply(&self, diagnostics: &mut Vec<Diagnostic>, files: &dyn Files) {
        diagnostics.retain_mut(|diagnostic| {
            let (code, mut places) = (diagnostic.code, diagnostic.span().into_iter().chain(diagnostic.statement));
            self.keeps(diagnostic, || places.any(|span| files.text(span.file).is_ok_and(|it| allows(&it, span, code))))
        });
    }

    /// [`Lints::apply`] for one diagnostic, where the caller knows which comments count. It can be called again.
    pub fn keeps(&self, diagnostic: &mut Diagnostic, has_comment: impl FnOnce() -> bool) -> bool {
        let severity = self.severity(diagnostic.code);
        if !diagnostic.can_be_allowed() {
            let note = "[lints] has no effect here, since there are no bytes that could be built for this case";
            if matches!(severity, Some(Severity::Allow | Severity::Warn))
                && !diagnostic.notes.iter().any(|it| it == note)
            {
                diagnostic.notes.push(note.into());
            }
            return true;
        }
        if severity == Some(Severity::Warn) && diagnostic.is_error() {
            diagnostic.level = Level::Warning;
        }
        severity != Some(Severity::Allow) && !has_comment()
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
