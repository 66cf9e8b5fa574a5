//! What to say about text that cannot be encoded.

use unicode_normalization::UnicodeNormalization;

use super::charmap::{Charmap, hex_unit};
use super::markup::{ALIASES, Dialect};
use crate::base::diagnostic::{Code, Diagnostic, closest};

/// Characters that editors and keyboards produce, each with what the games have in its place.
const LOOKALIKES: [(&str, &str); 7] =
    [("`´ʼ′", "’"), ("–—−‐‑", "-"), ("\t\u{A0}\u{202F}", " "), ("[<", "("), ("]>", ")"), ("•", "·"), ("″", "”")];

/// The error for what stands at `at`, and how many bytes it covers.
pub(super) fn unknown_character(charmap: &Charmap, dialect: Dialect, text: &str, at: usize) -> (usize, Diagnostic) {
    let rest = &text[at..];
    let character = rest.chars().next().unwrap_or_default();
    let error = |message: String| Diagnostic::new(Code::UnknownCharacter, message);
    if character == '\\' {
        return unknown_escape(dialect, rest);
    }
    if let Some((alias, glyph)) = ALIASES[1..].iter().find(|(alias, _)| rest.starts_with(alias)) {
        let help = format!("write {glyph}: only Rotom strings and chatot know this spelling");
        return (alias.len(), error(format!("'{alias}' is not in the charmap")).help(help));
    }
    let opens = text[..at].chars().next_back().is_none_or(|before| before.is_whitespace() || before == '(')
        || ["\\n", "\\r", "\\f"].iter().any(|escape| text[..at].ends_with(escape));
    let diagnostic = match character {
        '\'' => error("The game has no straight apostrophe".into()).help("write ’ (U+2019)"),
        '"' => error("The game has no straight quotation mark".into()).help(if opens {
            "write “ (U+201C) to open a quotation"
        } else {
            "write ” (U+201D) to close a quotation"
        }),
        '\n' | '\r' | '\x0C' => error("A message cannot hold a real line break here".into())
            .help("keep the text on one line, and write \\n, \\r or \\f where the game should break it"),
        '}' => error("This '}' closes nothing".into()).help("remove it, or add the '{' that opens the control code"),
        // Any report that underlines this character gets the fix as a note.
        char::REPLACEMENT_CHARACTER => Diagnostic::new(Code::InvalidEncoding, "This character cannot be read"),
        _ => {
            let point = format!("U+{:04X}", u32::from(character));
            let visible = character.escape_debug().len() == 1 && !character.is_whitespace();
            let name = if visible { format!("'{character}' ({point})") } else { point };
            let listed = LOOKALIKES.iter().find(|(written, _)| written.contains(character));
            let plain = character.nfkd().filter(|part| charmap.code(*part).is_some()).collect::<String>();
            let help = match listed.map_or(plain.as_str(), |(_, meant)| meant) {
                "" => "remove it, or give it a code in the charmap and a glyph in the font".into(),
                " " => "write an ordinary space".into(),
                meant => format!("the nearest that the game has is '{meant}'"),
            };
            error(format!("{name} is not in the charmap")).help(help)
        }
    };
    (character.len_utf8(), diagnostic)
}

fn unknown_escape(dialect: Dialect, rest: &str) -> (usize, Diagnostic) {
    let digits = rest.strip_prefix("\\x").map(|after| after.bytes().take(4).take_while(u8::is_ascii_hexdigit).count());
    let next = rest[1..].chars().next().filter(|next| !next.is_whitespace());
    let escape = &rest[..1 + next.map_or(0, char::len_utf8) + digits.unwrap_or(0)];
    let help = match (digits, next) {
        (Some(4), _) if dialect.is_msgenc() => format!("write a raw code as {{{}}}", &escape[2..]),
        (Some(_), _) if !dialect.is_msgenc() => "\\x takes exactly four hexadecimal digits".into(),
        (_, Some('\\')) => "the game has no backslash".into(),
        (_, Some('p')) => "write \\r to wait for a button and clear the box".into(),
        (_, Some('l')) => "write \\f to wait for a button and scroll".into(),
        _ => "the breaks are \\n (next line), \\r (wait, then clear) and \\f (wait, then scroll)".into(),
    };
    (escape.len(), Diagnostic::new(Code::UnknownEscape, format!("Unknown escape '{escape}'")).help(help))
}

pub(super) fn not_packable(written: &str) -> Diagnostic {
    let written = written.replace('\n', "\\n").replace('\r', "\\r").replace('\x0C', "\\f");
    Diagnostic::new(Code::InvalidTrainerName, format!("A trainer name cannot hold '{written}'"))
        .help("use letters, digits and punctuation: a name is packed into nine bits a character")
}

pub(super) fn unclosed_brace() -> Diagnostic {
    Diagnostic::new(Code::InvalidControlCode, "This '{' is never closed").help("end the control code with '}'")
}

pub(super) fn unknown_command(charmap: &Charmap, dialect: Dialect, inside: &str) -> Diagnostic {
    let name = inside.trim_start().split([' ', ',']).next().unwrap_or_default();
    let names = || charmap.commands().map(|(name, _)| name).chain((dialect != Dialect::Chatot).then_some("TRNAME"));
    if names().any(|known| known == name) {
        let help = if name == "TRNAME" { "write {TRNAME} once, before the name" } else { "remove the blank after '{'" };
        return Diagnostic::new(Code::InvalidControlCode, format!("'{name}' cannot be written this way")).help(help);
    }
    let example = if dialect == Dialect::Chatot { "{STRVAR_1, 3, 0, 0}" } else { "{STRVAR_1 3, 0, 0}" };
    let help = match closest(name, names()) {
        Some(meant) => format!("did you mean '{meant}'?"),
        None if ["PLAYER", "RIVAL", "NAME"].contains(&name.to_ascii_uppercase().as_str()) => {
            format!("have the script put the name in buffer 0, and write {example}")
        }
        None => {
            let names = names().filter(|name| !name.starts_with("UNK_"));
            format!("the control codes are {}", names.collect::<Vec<_>>().join(", "))
        }
    };
    Diagnostic::new(Code::UnknownControlCode, format!("Unknown control code '{name}'")).help(help)
}

/// The decomps and chatot each misread the other's way to write arguments.
pub(super) fn other_spelling(name: &str, arguments: &str, is_variable: bool, msgenc: bool) -> Diagnostic {
    let mut arguments: Vec<&str> = arguments.split(',').map(str::trim).filter(|part| !part.is_empty()).collect();
    let (message, meant) = if msgenc {
        if !is_variable && arguments.len() > 1 && arguments[0] == "0" {
            arguments.remove(0);
        }
        ("A decomp's bank has no comma after a control code's name", format!("{name} {}", arguments.join(", ")))
    } else {
        if !is_variable || arguments.is_empty() {
            arguments.insert(0, "0");
        }
        ("A chatot bank needs a comma after a control code's name", format!("{name}, {}", arguments.join(", ")))
    };
    Diagnostic::new(Code::InvalidControlCode, message).help(format!("write {{{}}}", meant.trim_end()))
}

pub(super) fn bad_argument(argument: &str) -> Diagnostic {
    let error = |message: String| Diagnostic::new(Code::InvalidControlCode, message);
    match hex_unit(argument).filter(|_| argument.contains(['x', 'X'])) {
        Some(value) => error(format!("'{argument}' is not a decimal number")).help(format!("write {value}")),
        None if argument.is_empty() => error("An argument is missing".into()).help("add it, or remove the comma"),
        None if argument.contains(' ') => {
            error(format!("'{argument}' is not one number")).help("put a comma between the arguments")
        }
        None => error(format!("'{argument}' is not a number from 0 to 65535"))
            .help("a control code takes plain numbers, not names"),
    }
}

pub(super) fn kind_too_large(name: &str, number: u16) -> Diagnostic {
    Diagnostic::new(
        Code::InvalidControlCode,
        format!("The first argument of '{name}' is {number}, and 255 is the most"),
    )
    .help("use a smaller number: it is stored in the low byte of the code itself")
}

pub(super) fn too_many_arguments() -> Diagnostic {
    Diagnostic::new(Code::Limit, format!("This control code has more than the limit of {} arguments", u16::MAX))
}
