//! What each name in a script is, for colouring it.

use super::Document;
use crate::analysis::usage::Subject;
use crate::base::source::Span;
use crate::formats::bytecode::{NameKind, NameUse};
use crate::workspace::model::Usage;

#[derive(Clone, Copy)]
pub(crate) enum Highlight {
    Command,
    Label,
    Variable,
    Flag,
    Constant,
}

/// In order, and without overlaps. A name that nothing defines has none.
pub(crate) fn highlights(document: &Document<'_>) -> Vec<(Span, Highlight)> {
    let vocabulary = Usage::vocabulary(document.compilation);
    let highlight = |name: &NameUse| {
        let subject = || vocabulary.subjects.get(&name.name).or_else(|| vocabulary.subjects.get(&name.stands_for?.0));
        let highlight = match (name.definition?.0, subject()) {
            (NameKind::Macro, _) => Highlight::Command,
            (NameKind::Label, _) => Highlight::Label,
            (_, Some(Subject::Variable(_))) => Highlight::Variable,
            (_, Some(Subject::Flag(_))) => Highlight::Flag,
            _ => Highlight::Constant,
        };
        Some((name.span, highlight))
    };
    let mut found: Vec<_> = document.own_names().filter(|_| document.is_code()).filter_map(highlight).collect();
    found.sort_by_key(|(span, _)| *span);
    found.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
    found
}
