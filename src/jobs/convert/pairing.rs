//! The line with which a `.rotom` takes the place of a source that lies beside it.
//!
//! Two sources with one stem are an error, and so is none. A conversion therefore passes through a
//! state with both and this line, which a comment tells from a pair that `--keep` made.

use crate::base::source::{FilePath, Source};
use crate::languages::rotom::syntax::{Pragma, StatementKind, converted_from, print};
use crate::workspace::project::fingerprint;

const UNFINISHED: &str = "// unfinished: run 'rotom-build convert' again";

pub(super) struct Pairing {
    pub original: FilePath,
    pub hash: String,
    pub is_kept: bool,
}

impl Pairing {
    pub fn of(rotom: &Source) -> Option<Pairing> {
        let (file, hash) = converted_from(rotom)?;
        Some(Pairing { original: rotom.path.parent().join(&file), hash, is_kept: !rotom.text.contains(UNFINISHED) })
    }

    pub fn new(original: &Source, is_kept: bool) -> Pairing {
        Pairing { original: original.path, hash: fingerprint(original), is_kept }
    }

    pub fn matches(&self, original: &Source) -> bool {
        self.hash == fingerprint(original)
    }

    /// `text` has no such line yet.
    pub fn added_to(&self, text: &str) -> String {
        let pragma = Pragma::ConvertedFrom { file: self.original.name().into(), hash: self.hash.clone() };
        let line = print(&[StatementKind::Pragma(pragma).into()]);
        if self.is_kept { format!("{line}{text}") } else { format!("{} {UNFINISHED}\n{text}", line.trim_end()) }
    }
}

pub(super) fn without_pairing<'t>(rotom: &'t Source) -> String {
    let is_pairing = |line: &str| {
        line.contains("converted_from") && converted_from(&Source::new(rotom.path, line.as_bytes())).is_some()
    };
    // A remark that the author put beside it stays.
    let remark = |line: &'t str| {
        let start = ["//", "/*"].iter().filter_map(|mark| line.find(mark)).min()?;
        Some(&line[start..]).filter(|remark| remark.trim_end() != UNFINISHED)
    };
    rotom
        .text
        .split_inclusive('\n')
        .filter_map(|line| if is_pairing(line) { remark(line) } else { Some(line) })
        .collect()
}
