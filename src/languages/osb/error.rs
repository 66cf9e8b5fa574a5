//! Why bytes are not OSB, or records cannot become it.

use std::fmt;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::FilePath;

/// A fault in a file being read, or a record that the format cannot hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    offset: usize,
    problem: String,
    past_limit: bool,
}

impl Error {
    pub(super) fn new(offset: usize, problem: impl Into<String>) -> Error {
        Error { offset, problem: problem.into(), past_limit: false }
    }

    pub(super) fn limit(offset: usize, problem: impl Into<String>) -> Error {
        Error { past_limit: true, ..Error::new(offset, problem) }
    }

    pub(super) fn too_deep(offset: usize) -> Error {
        Error::limit(offset, format!("Blocks and calls nest more than {} deep", super::MAX_DEPTH))
    }

    pub(super) fn too_long() -> Error {
        Error::limit(super::MAX_BYTES, format!("The file passes the limit of {} MiB", super::MAX_BYTES >> 20))
    }

    /// When reading, where in the file the fault is. When writing, the `offset` field of the
    /// record at fault.
    pub fn offset(&self) -> usize {
        self.offset
    }

    pub(super) fn at(self, offset: usize) -> Error {
        Error { offset, ..self }
    }

    /// For a fault in reading the file at `path`.
    pub(crate) fn in_file(&self, path: FilePath) -> Diagnostic {
        let mut diagnostic = self.diagnostic(Code::InvalidOsb).in_file(path);
        diagnostic.message = self.to_string();
        if self.past_limit { diagnostic } else { diagnostic.help("the file is cut short or damaged: write it again") }
    }

    /// Without the offset.
    pub(super) fn diagnostic(&self, code: Code) -> Diagnostic {
        Diagnostic::new(if self.past_limit { Code::Limit } else { code }, &self.problem)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} (offset {:#X})", self.problem, self.offset)
    }
}

impl std::error::Error for Error {}
