//! Files that list an archive's members, one a line.

use crate::diagnostic::Diagnostic;
use crate::source::{FilePath, Files, Span};

/// Each name with its place. Blank lines and `#` comments are skipped.
pub(super) fn read_order(path: FilePath, setting: &str, files: &dyn Files) -> Result<Vec<(String, Span)>, Diagnostic> {
    let source = files.text(path).map_err(|error| {
        Diagnostic::unreadable(path, &error)
            .help(format!("set '{setting}' in rotom.toml to the file that lists the members"))
    })?;
    let names = source.text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    Ok(names.filter(|name| !name.is_empty()).map(|name| (name.to_owned(), source.span_of(name))).collect())
}

/// Whether `name` is one step of a path, so that joining it to a folder stays in that folder.
pub(super) fn is_plain(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\\', ':', '\0'])
}
