//! Comments that allow a finding, as in `// allow(open-message)`.

use super::Code;
use crate::base::source::{Source, Span};

/// How a comment starts in Rotom, in either dialect of assembly, and in XML.
const COMMENT_MARKS: [&str; 5] = ["//", "/*", ";", "@", "<!--"];

/// Whether a comment allows `code` on a line where `span` starts or ends, or alone on the line above.
pub(crate) fn allows(source: &Source, span: Span, code: Code) -> bool {
    let text = source.text.as_str();
    let line_around = |at: usize| {
        let (before, after) = text.split_at(text.floor_char_boundary(at));
        before.rfind('\n').map_or(0, |end| end + 1)..before.len() + after.find('\n').unwrap_or(after.len())
    };
    let first = line_around(span.start as usize);
    let above = text[line_around(first.start.saturating_sub(1))].trim_start();
    let above = if comment_in(above) == above { above } else { "" };
    [&text[first], &text[line_around(span.end as usize)], above].into_iter().any(|line| {
        let mut lists = comment_in(line).split("allow(").skip(1).filter_map(|rest| rest.split_once(')'));
        lists.any(|(names, _)| names.split(',').any(|name| code.answers_to(name.trim())))
    })
}

/// The rest of the line from its first comment mark outside a string.
fn comment_in(line: &str) -> &str {
    if line.trim_start().starts_with("# ") {
        return line;
    }
    let (mut characters, mut is_in_string) = (line.char_indices(), false);
    while let Some((at, character)) = characters.next() {
        match character {
            '"' => is_in_string = !is_in_string,
            '\\' if is_in_string => drop(characters.next()),
            _ if !is_in_string && COMMENT_MARKS.iter().any(|mark| line[at..].starts_with(mark)) => return &line[at..],
            _ => {}
        }
    }
    ""
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_allowed(text: &str, code: Code) -> bool {
        let (source, start) = (Source::new("a.rotom".into(), text.as_bytes()), text.find("Here").unwrap());
        allows(&source, source.span(start..start + 4), code)
    }

    #[test]
    fn a_comment_allows_a_code_on_its_line_or_the_next() {
        assert!(is_allowed("// allow(slot-gap, open-message)\nHere", Code::OpenMessage));
        assert!(is_allowed("Here ; allow(slot-gap)", Code::SlotGap));
        assert!(!is_allowed("// allow(no-open-message)\nHere", Code::OpenMessage));
        assert!(!is_allowed("// allow(slot-gap)\nOne\nHere", Code::SlotGap));
        assert!(!is_allowed("One ; allow(slot-gap)\nHere", Code::SlotGap));
    }

    #[test]
    fn a_string_is_no_comment() {
        assert!(!is_allowed(r#"Here "Yes/no; \" // allow(line-too-long)""#, Code::LineTooLong));
        assert!(is_allowed(r#"Here "Yes/no" // allow(message-line-too-long)"#, Code::LineTooLong));
    }
}
