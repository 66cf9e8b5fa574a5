//! Just enough of meson's syntax to find an assignment, the arguments in it, and strings.

use std::ops::Range;

/// `name = value`, on whole lines.
pub(crate) struct Assignment {
    pub name: String,
    /// With no comments and no white space outside of strings.
    pub value: String,
    pub lines: Range<usize>,
}

pub(crate) fn assignments(file: &str) -> Vec<Assignment> {
    let mut found = Vec::new();
    let (mut code, mut start, mut depth) = (String::new(), 0, 0);
    for (offset, piece) in pieces(file).chain([(file.len(), "\n")]) {
        depth += nesting(piece);
        if piece == "\n" && depth <= 0 {
            let end = file.len().min(offset + 1);
            let assignment = code.split_once('=').filter(|(name, _)| crate::base::source::is_identifier(name));
            found.extend(assignment.map(|(name, value)| Assignment {
                name: name.into(),
                value: value.into(),
                lines: start..end,
            }));
            (code, start, depth) = (String::new(), end, 0);
        } else if !piece.starts_with('#') && !piece.trim().is_empty() {
            code += piece;
        }
    }
    found
}

/// The arguments of the first call of `function` in `code`, and the code before that call.
pub(crate) fn call<'c>(code: &'c str, function: &str) -> Option<(&'c str, Vec<&'c str>)> {
    let (before, after) = code.split_once(&format!("{function}("))?;
    Some((before, items(after)))
}

/// What the argument `keyword:` lists.
pub(crate) fn listed<'c>(arguments: &[&'c str], keyword: &str) -> Vec<&'c str> {
    let value = arguments.iter().find_map(|argument| argument.strip_prefix(keyword)?.strip_prefix(':'));
    value.map(|value| items(value.strip_prefix('[').unwrap_or(value))).unwrap_or_default()
}

/// Splits at commas, up to the bracket that closes the one before `code`.
fn items(code: &str) -> Vec<&str> {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
    for (offset, piece) in pieces(code).chain([(code.len(), ")")]) {
        depth += nesting(piece);
        if depth < 0 || depth == 0 && piece == "," {
            items.extend(Some(&code[start..offset]).filter(|item| !item.is_empty()));
            start = offset + 1;
        }
        if depth < 0 {
            break;
        }
    }
    items
}

fn nesting(piece: &str) -> isize {
    match piece {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

/// Each string, comment or other character, with its offset.
pub(crate) fn pieces(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (offset, &code[offset..]);
        let length = match rest.chars().next()? {
            '#' => rest.find('\n'),
            '\'' if rest.starts_with("'''") => rest[3..].find("'''").map(|end| end + 6),
            '\'' => {
                let mut is_escaped = false;
                let closes = |letter| {
                    let closes = letter == '\'' && !is_escaped;
                    is_escaped = letter == '\\' && !is_escaped;
                    closes
                };
                rest[1..].find(closes).map(|end| end + 2)
            }
            other => Some(other.len_utf8()),
        };
        offset += length.unwrap_or(rest.len());
        Some((start, &code[start..offset]))
    })
}
