//! Lists of constants, one name a line.

use rustc_hash::FxHashMap;

use super::is_identifier;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::Token;
use crate::base::source::Source;

/// Only `build_file` knows whether a list counts or is a bit mask.
pub(super) fn constants(list: &Source, build_file: Option<&Source>) -> Result<Vec<(String, i64)>, Diagnostic> {
    let counted = counted(list)?;
    let options = build_file.and_then(|file| options_of(list.path.stem(), &file.text)).unwrap_or_default();
    if !options.contains("'mask'") {
        return Ok(counted.into_iter().map(|(name, value)| (name.to_owned(), value)).collect());
    }
    let bit = |line: usize| 1i64.unbounded_shl(line as u32);
    let names = counted.iter().map(|(name, _)| name.to_string()).enumerate();
    if options.contains("--no-auto") {
        return Ok(names.map(|(line, name)| (name, line.checked_sub(1).map_or(0, bit))).collect());
    }
    let tag = options.split('\'').skip_while(|word| *word != "tag").nth(2);
    let none = tag.map(|tag| (format!("{}_NONE", upper_snake_case(tag)), 0));
    Ok(none.into_iter().chain(names.map(|(line, name)| (name, bit(line)))).collect())
}

/// `NAME = 5` or `NAME = EARLIER` sets the counter, which goes on from there.
pub(super) fn counted(list: &Source) -> Result<Vec<(&str, i64)>, Diagnostic> {
    let (mut constants, mut values, mut next) = (Vec::new(), FxHashMap::default(), 0i64);
    for line in list.text.lines().filter_map(|line| line.split('#').next()).filter(|line| !line.trim().is_empty()) {
        let (name, value) = line.split_once('=').map_or((line, None), |(name, value)| (name, Some(value.trim())));
        let name = name.trim();
        if !is_identifier(name) {
            let error = Diagnostic::new(Code::InvalidList, format!("'{name}' is not a name")).at(list.span_of(name));
            return Err(error.help("write NAME or NAME = VALUE, one a line, with no comma"));
        }
        if let Some(value) = value {
            let number = || value.parse().ok().or_else(|| Token::parse_number(value));
            next = values.get(value).copied().or_else(number).ok_or_else(|| {
                Diagnostic::new(Code::UndefinedSymbol, format!("Undefined symbol: '{value}'"))
                    .at(list.span_of(value))
                    .help("write a number, or a name from an earlier line")
                    .suggest(value, values.keys().copied())
            })?;
        }
        values.insert(name, next);
        constants.push((name, next));
        next = next.wrapping_add(1);
    }
    Ok(constants)
}

/// What stands between the braces in `'name': { ... }`.
fn options_of<'a>(name: &str, build_file: &'a str) -> Option<&'a str> {
    let mut mentions = build_file.split(&format!("'{name}'")).skip(1).collect::<Vec<_>>().into_iter();
    mentions.find_map(|after| after.trim_start().strip_prefix(':')?.split('}').next())
}

fn upper_snake_case(tag: &str) -> String {
    let mut name = String::new();
    for (index, letter) in tag.char_indices() {
        if letter.is_uppercase() && tag[..index].ends_with(char::is_lowercase) {
            name.push('_');
        }
        name.push(letter.to_ascii_uppercase());
    }
    name
}
