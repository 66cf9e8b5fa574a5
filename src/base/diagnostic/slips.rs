//! Causes that an editor hides, and that look the same in every kind of file.

use super::Code;

const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];
const INVISIBLE: [char; 9] =
    ['\0', '\u{1A}', '\u{A0}', '\u{AD}', '\u{200B}', '\u{2060}', '\u{202F}', '\u{3000}', '\u{FEFF}'];
/// What word processors and input methods put in place of punctuation.
const LOOKALIKES: [(char, &str); 7] =
    [('–', "-"), ('−', "-"), ('→', "->"), ('，', ","), ('：', ":"), ('（', "("), ('）', ")")];

/// A note for an error at `underlined`, which is a part of `line`.
pub(super) fn slip_in(code: Code, line: &str, underlined: &str) -> Option<String> {
    if underlined.contains(char::REPLACEMENT_CHARACTER) {
        return Some("this file is not valid UTF-8 here (Windows-1252, perhaps): save it as UTF-8".into());
    }
    // An indented marker is not git's own, so it is met as a mistake of syntax.
    if code != Code::ConflictMarker && CONFLICT_MARKERS.iter().any(|marker| line.trim_start().starts_with(marker)) {
        return Some("this line is left from a merge conflict: keep one side, and remove the markers".into());
    }
    // In a message's text, the charmap decides what a character is.
    if code == Code::UnknownCharacter || underlined.contains('"') {
        return None;
    }
    if let Some(character) = underlined.chars().find(|character| INVISIBLE.contains(character)) {
        return Some(format!("there is an invisible U+{:04X} here: type this part again", u32::from(character)));
    }
    let (written, meant) = LOOKALIKES.iter().find(|(written, _)| underlined.contains(*written))?;
    Some(format!("'{written}' only looks like '{meant}': type that"))
}
