//! What is wrong with a bank, gathered within limits.

use rustc_hash::FxHashMap;

use super::markup::MOST_FAULTS;
use crate::base::diagnostic::{Code, Diagnostic, Level};
use crate::base::source::FilePath;

#[derive(Clone, Debug, Default)]
pub(super) struct Findings {
    list: Vec<Diagnostic>,
    /// The errors that leave the bank with no bytes.
    fatal: usize,
    /// The others are limited by kind, so that many which are allowed cannot hide one that is not.
    others: FxHashMap<(Code, Level), usize>,
}

impl Findings {
    pub fn push(&mut self, finding: Diagnostic) {
        let count = match finding.is_error() && !finding.can_be_allowed() {
            true => &mut self.fatal,
            false => self.others.entry((finding.code, finding.level)).or_default(),
        };
        if *count < MOST_FAULTS {
            *count += 1;
            self.list.push(finding);
        }
    }

    pub fn is_fatal(&self) -> bool {
        self.fatal > 0
    }

    pub fn is_full(&self) -> bool {
        self.fatal == MOST_FAULTS
    }

    /// In the order of the file.
    pub fn finish(self, bank: FilePath) -> Vec<Diagnostic> {
        let (is_full, mut list) = (self.is_full(), self.list);
        list.sort_by_key(Diagnostic::span);
        if is_full {
            let message = format!("Stopped reading at the limit of {MOST_FAULTS} errors in one bank");
            list.push(Diagnostic::new(Code::Limit, message).in_file(bank));
        }
        list
    }
}

/// For a mistake that the decomps' encoder passes over, and that the player would notice.
pub(super) fn allowable(error: Diagnostic) -> Diagnostic {
    let note = format!(
        "the stock build accepts this; to get its bytes, put '{} = \"allow\"' under [lints] in rotom.toml",
        error.code
    );
    error.with_stock_bytes().note(note)
}
