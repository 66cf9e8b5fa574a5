//! A script that names a message by an id which several messages have.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::Kind;
use crate::base::source::{Files, Input, ReadSet, Source};
use crate::formats::headers::tokens_of;
use crate::formats::text::ambiguous_ids;
use crate::workspace::project::Project;

/// `reads` are those of compiling the script, and so tell which banks' headers it has.
/// Its text is asked for only when one of them repeats an id.
pub(crate) fn uses_of_repeated_ids<S: AsRef<Source>>(
    project: &Project,
    script: impl Fn() -> Option<S>,
    reads: &ReadSet,
    files: &dyn Files,
) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (input, _) in reads.inputs.iter().filter(|_| !project.settings.text.repeated_ids) {
        let Input::Content(path) = *input else { continue };
        let Some((bank, header)) =
            project.derived.bank_of_header(path).and_then(|bank| Some((bank, files.text(path).ok()?)))
        else {
            continue;
        };
        let ids: Vec<_> = ambiguous_ids(&header.text).collect();
        let Some(script) = (!ids.is_empty()).then(&script).flatten() else { continue };
        let tokens = tokens_of(script.as_ref(), Some(project.settings.assembler.dialect.comment()));
        let uses = tokens.iter().filter(|token| token.kind == Kind::Name && ids.contains(&token.text.as_str()));
        errors.extend(uses.map(|name| {
                let message = format!("'{}' is the id of several messages of the bank '{bank}'", name.text);
                Diagnostic::error(Code::DuplicateMessageId, message)
                    .at(name.span)
                    .with_stock_bytes()
                    .note("the stock build shows the last of them; to do the same, put 'duplicate-message-id = \"allow\"' under [lints] in rotom.toml")
                    .help("give each message an id of its own")
            }));
    }
    errors
}
