//! JSON syntax errors, with the usual slips named.

use super::Code;
use super::Diagnostic;
use crate::base::source::Source;

pub(crate) fn parse_json<'a, T: serde::Deserialize<'a>>(source: &'a Source) -> Result<T, Diagnostic> {
    serde_json::from_str(&source.text).map_err(|error| json_error(source, &error))
}

/// `error` came from parsing the whole of `source`.
fn json_error(source: &Source, error: &serde_json::Error) -> Diagnostic {
    let text = &source.text;
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let mut at = text.floor_char_boundary((line_start + error.column()).saturating_sub(1));
    let full = error.to_string();
    // Where serde_json only skips a value, it has other words for a trailing comma.
    let is_trailing_comma =
        error.is_syntax() && text[at..].starts_with(['}', ']']) && text[..at].trim_end().ends_with(',');
    let cause = full.rsplit_once(" at line ").map_or(full.as_str(), |(cause, _)| cause);
    let cause = if is_trailing_comma { "trailing comma" } else { cause };
    let help = match text[at..].chars().next() {
        _ if cause == "trailing comma" => {
            at = text[..at].rfind(',').unwrap_or(at);
            Some("remove this comma: JSON allows none after the last item")
        }
        _ if cause.starts_with("control character") => {
            Some("close the string on its own line, and write a line break as \\n")
        }
        Some('“' | '”' | '\'') if error.is_syntax() => Some("put JSON strings in straight double quotes (\")"),
        Some('/') if error.is_syntax() => Some("remove the comment: JSON has none"),
        Some('"' | '{') if cause.starts_with("expected `,`") => Some("add a comma after the item before this one"),
        _ if cause == "invalid escape" => Some(r"JSON has \n, \r, \f and \uXXXX; write any other backslash as \\"),
        Some(_) if cause.starts_with("expected `,`") && text[..at].ends_with('"') => {
            Some(r#"inside a string, write a quotation mark as \", or in a message as “ or ”"#)
        }
        _ => None,
    };
    let end = text.ceil_char_boundary(at + 1);
    let diagnostic = Diagnostic::new(Code::InvalidJson, format!("Invalid JSON: {cause}")).at(source.span(at..end));
    match help {
        Some(help) => diagnostic.help(help),
        None => diagnostic,
    }
}
