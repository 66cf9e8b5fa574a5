//! Filling in the files of `templates/`.

use crate::base::diagnostic::{Code, Diagnostic};

/// For the teammate who lacks the program. It holds nothing that make or meson would read as syntax.
pub(super) const INSTALL: &str = "Get its .whl file for your system and install that with: pipx install FILE.whl";
/// What hooks of an earlier release say there.
pub(super) const FORMER_INSTALL: &str = "Install it from its source folder with: cargo install --locked --path .";

/// Replaces each `{{key}}`. Line ends are `\n`, however the template was checked out.
pub(super) fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let replace = |text: String, (key, value): &(&str, &str)| text.replace(&format!("{{{{{key}}}}}"), value);
    values.iter().fold(template.replace("\r\n", "\n"), replace)
}

/// A name from the settings, for a build file. Make has no way to quote every character.
pub(super) fn plain<'n>(name: &'n str, problems: &mut Vec<Diagnostic>) -> &'n str {
    if let Some(odd) = name.chars().find(|letter| !letter.is_alphanumeric() && !"_-+./".contains(*letter)) {
        let error = Diagnostic::new(Code::CannotHook, format!("'{name}' cannot stand in a build file: it has {odd:?}"));
        problems.push(error.help("use only letters, digits and _-+./ for it in rotom.toml"));
    }
    name
}
