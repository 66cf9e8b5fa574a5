//! The base of a merge: what a kept original converted to, before its author changed anything.
//!
//! It is stored, since an old `.s` seldom compiles with the names and macros that upstream has today.

use super::Style;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Source};

/// Meant for version control, so that every clone can merge.
pub(crate) const BASES: &str = "rotom-upstream";
const HEADER: &str = "// rotom-build merge base";
const VERSION: &str = "1";

const STYLES: [(&str, Style); 5] = [
    ("exact", Style { flat: false, inline_text: false, readable: false }),
    ("flat", Style { flat: true, inline_text: false, readable: false }),
    ("inline-text", Style { flat: false, inline_text: true, readable: false }),
    ("flat-inline-text", Style { flat: true, inline_text: true, readable: false }),
    ("readable", Style { flat: false, inline_text: true, readable: true }),
];

pub(super) struct Base {
    pub style: Style,
    /// The fingerprint of the original that it was made from.
    pub hash: String,
    pub text: String,
}

impl Base {
    /// The ending keeps the formatter and the editor away from it.
    pub fn path_for(rotom: FilePath) -> FilePath {
        rotom.mirrored_in(BASES).with_extension("base")
    }

    pub fn read(source: &Source) -> Result<Base, Diagnostic> {
        let (header, text) = source.text.split_once('\n').unwrap_or((&source.text, ""));
        let words: Vec<_> = header.strip_prefix(HEADER).unwrap_or_default().split_whitespace().collect();
        let refusal = |message: &str| Diagnostic::new(Code::NoMergeBase, message).at(source.span(0..header.len()));
        match words[..] {
            [VERSION, style, hash] if let Some((_, style)) = STYLES.iter().find(|(name, _)| *name == style) => {
                Ok(Base { style: *style, hash: hash.into(), text: text.into() })
            }
            [version, ..] if version != VERSION => {
                Err(refusal("A newer rotom-build wrote this file").help("update rotom-build"))
            }
            _ => Err(refusal("This line has been changed").help("restore the file from version control")),
        }
    }

    pub fn written(&self) -> String {
        let style = STYLES.iter().find(|(_, style)| *style == self.style).map_or(STYLES[0].0, |(name, _)| name);
        format!("{HEADER} {VERSION} {style} {}\n{}", self.hash, self.text)
    }
}
