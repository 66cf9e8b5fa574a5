//! How a diagnostic's code is named, looked up and stored. The codes themselves are in `codes.rs`.

use serde::{Deserialize, Serialize};

use super::{Code, Level};

/// What becomes of a finding when `rotom.toml` says nothing of its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DefaultLevel {
    Error,
    /// An error where the stock tools give bytes all the same. Allowing it gives those bytes.
    AllowableError,
    Warning,
    Note,
}

/// Declares [`Code`] from rows of `Variant = "name", DefaultLevel, "explanation";`.
macro_rules! codes {
    ($($variant:ident = $name:literal, $level:ident, $explanation:literal;)*) => {
        /// The kind of a diagnostic. Its name is what users see and type, so it never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[expect(clippy::enum_variant_names, reason = "a variant spells the name that users see")]
        pub(crate) enum Code {
            $($variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }

            /// The symptom and the fix, in whole sentences.
            pub fn explanation(self) -> &'static str {
                [$($explanation,)*][self as usize]
            }

            pub(super) fn default_level(self) -> super::code::DefaultLevel {
                [$(super::code::DefaultLevel::$level,)*][self as usize]
            }
        }
    };
}
pub(super) use codes;

/// Names under which earlier releases reported a code. Sources and settings may still use them.
const FORMER_NAMES: [(&str, Code); 2] =
    [("message-line-too-long", Code::LineTooLong), ("message-out-of-reach", Code::MessageOutOfRange)];

impl Code {
    pub fn named(name: &str) -> Option<Code> {
        let current = Code::ALL.iter().copied().find(|code| code.name() == name);
        current.or_else(|| FORMER_NAMES.iter().find(|(former, _)| *former == name).map(|(_, code)| *code))
    }

    /// Whether a user who writes `name` means this code.
    pub fn answers_to(self, name: &str) -> bool {
        self.name() == name || FORMER_NAMES.contains(&(name, self))
    }

    pub fn level(self) -> Level {
        match self.default_level() {
            DefaultLevel::Error | DefaultLevel::AllowableError => Level::Error,
            DefaultLevel::Warning => Level::Warning,
            DefaultLevel::Note => Level::Note,
        }
    }

    /// Whether `[lints]` or a comment can silence it.
    pub fn can_be_allowed(self) -> bool {
        self.default_level() != DefaultLevel::Error
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Code {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Code, D::Error> {
        let name = String::deserialize(deserializer)?;
        Code::named(&name).ok_or_else(|| serde::de::Error::custom(format!("there is no code '{name}'")))
    }
}

#[cfg(test)]
mod tests {
    use super::Code;

    #[test]
    fn each_code_has_a_name_of_its_own_and_an_explanation() {
        for &code in Code::ALL {
            assert_eq!(Code::named(code.name()), Some(code));
            assert_eq!(code.name().replace('-', ""), format!("{code:?}").to_lowercase());
            assert!(code.explanation().ends_with('.'), "{code}");
        }
    }
}
