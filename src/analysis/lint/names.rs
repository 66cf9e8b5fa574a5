//! The names by which findings are allowed or denied.

use serde::Deserialize;

macro_rules! lints {
    ($($lint:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) enum Lint {
            $($lint,)*
        }

        impl Lint {
            const NAMES: &[&str] = &[$($name,)*];

            pub fn name(self) -> &'static str {
                Lint::NAMES[self as usize]
            }

            pub fn named(name: &str) -> Option<Lint> {
                match name {
                    $($name => Some(Lint::$lint),)*
                    _ => None,
                }
            }
        }
    };
}

lints! {
    UnreleasedLock = "unreleased-lock",
    OpenMessage = "open-message",
    NoOpenMessage = "no-open-message",
    StrandedCaller = "stranded-caller",
    FallsOffEnd = "falls-off-end",
    CodeAsMovement = "code-as-movement",
    MovementAsCode = "movement-as-code",
    MisalignedMovement = "misaligned-movement",
    UnterminatedMovement = "unterminated-movement",
    MessageOutOfRange = "message-out-of-range",
    WrongBank = "wrong-bank",
    LineTooLong = "line-too-long",
    TooManyLines = "too-many-lines",
    NotAVariable = "not-a-variable",
    CallDepth = "call-depth",
    EndlessLoop = "endless-loop",
    MissingSlot = "missing-slot",
    SkippedInitRow = "skipped-init-row",
    TooManyPaths = "too-many-paths",
}

/// Reads as the key of a table, so that a misspelt one is reported as any other is.
impl<'de> Deserialize<'de> for Lint {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Lint, D::Error> {
        let name = String::deserialize(deserializer)?;
        Lint::named(&name).ok_or_else(|| serde::de::Error::unknown_field(&name, Lint::NAMES))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Allow,
    Warn,
    Deny,
}
