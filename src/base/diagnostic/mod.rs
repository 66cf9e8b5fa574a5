//! What went wrong, where, and the fix.

mod code;
mod codes;
mod comments;
mod fix;
mod json;
mod lints;
mod reach;
#[cfg(test)]
mod reference;
mod render;
mod report;
mod slips;
mod suggest;

use serde::{Deserialize, Serialize};

use crate::base::source::{FilePath, ReadError, Span};

pub(crate) use codes::Code;
pub(crate) use comments::allows;
pub(crate) use fix::{Edit, Fix, TextRange};
pub(crate) use json::parse_json;
pub(crate) use lints::Lints;
pub(crate) use reach::Reach;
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    pub code: Code,
    pub message: String,
    pub place: Place,
    pub label: String,
    pub related: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub fixes: Vec<Fix>,
    /// A misspelt name and the one that was meant. It becomes a fix once the place is final.
    respelling: Option<(String, String)>,
    /// The statement that led to a finding whose place is elsewhere. A comment there allows it too.
    pub statement: Option<Span>,
    pub reach: Reach,
    /// The output holds what the stock tools give in spite of this error, so it can be allowed.
    has_stock_bytes: bool,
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
    /// At the code's default level.
    pub fn new(code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic(Box::new(Finding {
            level: code.level(),
            code,
            message: message.into(),
            place: Place::Nowhere,
            label: String::new(),
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
            fixes: Vec::new(),
            respelling: None,
            statement: None,
            reach: Reach::default(),
            has_stock_bytes: false,
        }))
    }

    /// For a case that stops the work, of a code that is usually a warning.
    pub fn error(code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, message).with_level(Level::Error)
    }

    pub fn unreadable(path: FilePath, error: &ReadError) -> Diagnostic {
        match error {
            ReadError::Missing => Diagnostic::new(Code::MissingFile, format!("'{path}' does not exist")),
            ReadError::TooLarge { limit } => {
                let limit = limit >> 20;
                Diagnostic::new(Code::Limit, format!("'{path}' is larger than the limit of {limit} MiB"))
            }
            ReadError::Io(cause) => Diagnostic::new(Code::UnreadableFile, format!("Cannot read '{path}': {cause}")),
            ReadError::Conflict(_, marker) => Diagnostic::conflict(*marker),
            ReadError::BrokenOrigin => {
                Diagnostic::new(Code::BrokenInput, format!("'{path}' is derived from a file that has errors"))
            }
        }
    }

    pub fn conflict(marker: Span) -> Diagnostic {
        let error =
            Diagnostic::new(Code::ConflictMarker, format!("A merge conflict is left in '{}'", marker.file.name()));
        error.at(marker).help("keep the lines that you want, and remove the markers")
    }

    /// A mistake in a macro or a define stays where it is, whichever call reports it.
    pub fn at(mut self, span: Span) -> Diagnostic {
        if self.reach.calls == 0 || self.span().is_none() {
            self.place = Place::Text(span);
        }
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

    /// The fix, in words. A later call replaces an earlier one.
    pub fn help(mut self, help: impl Into<String>) -> Diagnostic {
        (self.0.help, self.0.respelling) = (Some(help.into()), None);
        self
    }

    /// A fix that an editor can apply: `text` in place of `span`.
    pub fn fix(mut self, title: impl Into<String>, span: Span, text: impl Into<String>) -> Diagnostic {
        self.fixes.push(Fix { title: title.into(), edits: vec![Edit { place: span, text: text.into() }] });
        self
    }

    /// Offers `meant` for the misspelt `name`, in words and as an edit.
    pub fn respell(self, name: &str, meant: &str) -> Diagnostic {
        let mut diagnostic = self.help(format!("did you mean '{meant}'?"));
        diagnostic.respelling = Some((name.to_owned(), meant.to_owned()));
        diagnostic
    }

    /// Makes the fix a "did you mean" when one of `known` is close to `name`.
    pub fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
        match closest(name, known) {
            Some(meant) => self.respell(name, meant),
            None => self,
        }
    }

    pub fn with_level(mut self, level: Level) -> Diagnostic {
        self.level = level;
        self
    }

    /// Says that the output is what the stock tools give, so that allowing this error is safe.
    pub fn with_stock_bytes(mut self) -> Diagnostic {
        debug_assert!(self.code.can_be_allowed(), "'{}' must be an allowable error", self.code);
        self.has_stock_bytes = true;
        self
    }

    /// Adds that to the help of an error that can be allowed.
    pub fn saying_how_to_allow(mut self) -> Diagnostic {
        if self.is_error() && self.can_be_allowed() {
            let code = self.code;
            let has_comments = self.span().is_some_and(|span| !matches!(span.file.extension(), "json" | "osb"));
            let comment = if has_comments { format!("'// allow({code})' on this line, or ") } else { String::new() };
            let how = format!(
                "to build it as the stock tools do, put {comment}'{code} = \"allow\"' under [lints] in rotom.toml"
            );
            self.help = Some(self.help.take().map_or(how.clone(), |help| format!("{help}\n{how}")));
        }
        self
    }

    /// Says that the mistake is in a macro or a define, and that `call` is one of those who suffer from it.
    pub fn reached_from(mut self, call: Span) -> Diagnostic {
        (self.reach.example, self.reach.calls) = (Some(call), 1);
        self
    }

    /// Names the definition that is to blame if several scripts have this same error.
    pub fn suspecting(mut self, definition: Span, label: impl Into<String>) -> Diagnostic {
        self.reach.suspect = Some((definition, label.into()));
        self
    }

    /// Whether the same error in other scripts would point to one mistake in a file that they share.
    pub fn may_share_its_cause(&self) -> bool {
        let is_unknown_name = matches!(self.code, Code::UndefinedSymbol | Code::UnknownCommand | Code::MissingInclude);
        (is_unknown_name || self.reach.suspect.is_some()) && !self.reach.is_own
    }

    pub fn can_be_allowed(&self) -> bool {
        self.code.can_be_allowed() && (self.has_stock_bytes || !self.is_error())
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
