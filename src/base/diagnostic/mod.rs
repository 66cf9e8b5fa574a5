//! What went wrong, where, and the fix.

mod json;
mod render;
mod report;
mod slips;
mod suggest;

use serde::{Deserialize, Serialize};

use crate::base::source::{FilePath, ReadError, Span};

pub(crate) use json::parse_json;
pub(crate) use report::Report;
pub(crate) use suggest::closest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Error,
    Warning,
    Note,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "note",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Nowhere,
    File(FilePath),
    Text(Span),
}

/// A finding whose places are still byte ranges. [`Report`] is the form with lines and columns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Diagnostic(Box<Finding>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    pub level: Level,
    /// A stable, readable name in kebab case.
    pub code: &'static str,
    pub message: String,
    pub place: Place,
    pub label: String,
    pub related: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

impl std::ops::Deref for Diagnostic {
    type Target = Finding;
    fn deref(&self) -> &Finding {
        &self.0
    }
}

impl std::ops::DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Finding {
        &mut self.0
    }
}

impl Diagnostic {
    pub fn new(level: Level, code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic(Box::new(Finding {
            level,
            code,
            message: message.into(),
            place: Place::Nowhere,
            label: String::new(),
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
        }))
    }

    pub fn error(code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Level::Error, code, message)
    }

    pub fn warning(code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Level::Warning, code, message)
    }

    pub fn unreadable(path: FilePath, error: &ReadError) -> Diagnostic {
        match error {
            ReadError::Missing => Diagnostic::error("missing-file", format!("'{path}' does not exist")),
            ReadError::TooLarge { limit } => {
                let limit = limit >> 20;
                Diagnostic::error("limit", format!("'{path}' is larger than the limit of {limit} MiB"))
            }
            ReadError::Io(cause) => Diagnostic::error("unreadable-file", format!("Cannot read '{path}': {cause}")),
            ReadError::BrokenOrigin => {
                Diagnostic::error(CONSEQUENCE, format!("'{path}' is derived from a file that has errors"))
            }
        }
    }

    pub fn at(mut self, span: Span) -> Diagnostic {
        self.place = Place::Text(span);
        self
    }

    /// For a file that has no lines, or a fault of the whole file.
    pub fn in_file(mut self, path: FilePath) -> Diagnostic {
        self.place = Place::File(path);
        self
    }

    /// Words beside the underline.
    pub fn label(mut self, label: impl Into<String>) -> Diagnostic {
        self.label = label.into();
        self
    }

    /// A second place that explains the first.
    pub fn also(mut self, span: Span, label: impl Into<String>) -> Diagnostic {
        self.related.push((span, label.into()));
        self
    }

    /// As [`Diagnostic::also`], or a note where the place is in no text.
    pub fn also_if_placed(self, span: Option<Span>, label: impl Into<String>) -> Diagnostic {
        match span {
            Some(span) => self.also(span, label),
            None => self.note(label),
        }
    }

    pub fn note(mut self, note: impl Into<String>) -> Diagnostic {
        self.notes.push(note.into());
        self
    }

    /// The fix. A later call replaces an earlier one.
    pub fn help(mut self, help: impl Into<String>) -> Diagnostic {
        self.0.help = Some(help.into());
        self
    }

    /// Makes the fix a "did you mean" when one of `known` is close to `name`.
    pub fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
        match closest(name, known) {
            Some(meant) => self.help(format!("did you mean '{meant}'?")),
            None => self,
        }
    }

    pub fn downgraded(mut self) -> Diagnostic {
        self.level = Level::Warning;
        self
    }

    pub fn is_error(&self) -> bool {
        self.level == Level::Error
    }

    pub fn span(&self) -> Option<Span> {
        match self.place {
            Place::Text(span) => Some(span),
            Place::Nowhere | Place::File(_) => None,
        }
    }
}

/// The code of an error that only follows from another, and is not shown when that one is.
pub(crate) const CONSEQUENCE: &str = "broken-input";

/// A script is given up on after this many, since the rest mostly follow from the first.
pub(crate) const MAX_ERRORS: usize = 100;

/// Lets `?` lift one diagnostic into a function that returns several.
impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(diagnostic: Diagnostic) -> Vec<Diagnostic> {
        vec![diagnostic]
    }
}

pub(crate) fn has_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(Diagnostic::is_error)
}

/// "1 script", "2 scripts".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
