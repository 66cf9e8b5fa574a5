//! Files that list an archive's members, one a line.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Files, ReadError, Source, Span, Symbol};

pub(super) const MOST_MEMBERS: usize = u16::MAX as usize;
/// What nitroarc and knarc look for in the folder that they pack.
const PACKERS_ORDERS: [&str; 2] = [".narcorder", ".knarcorder"];

/// Each name with its place.
pub(super) fn read_order(path: FilePath, setting: &str, files: &dyn Files) -> Result<Vec<(String, Span)>, Diagnostic> {
    let source = files.text(path).map_err(|error| {
        Diagnostic::unreadable(path, &error)
            .help(format!("set '{setting}' in rotom.toml to the file that lists the members"))
    })?;
    placed_names(&source)
}

fn placed_names(source: &Source) -> Result<Vec<(String, Span)>, Diagnostic> {
    if let Some(surplus) = names_in(source).nth(MOST_MEMBERS) {
        return Err(too_many_members().at(source.span_of(surplus)));
    }
    Ok(names_in(source).map(|name| (name.to_owned(), source.span_of(name))).collect())
}

/// The order of the stock packers when they are given no list: the members that a file in `folder`
/// names, and then the others by name.
pub(super) fn sort_as_packed<T>(
    members: &mut [T],
    name_of: impl Fn(&T) -> &'static str,
    folder: Option<FilePath>,
    files: &dyn Files,
    problems: &mut Vec<Diagnostic>,
) {
    let mut orders = folder.into_iter().flat_map(|folder| PACKERS_ORDERS.map(|name| folder.join(name)));
    let order = orders.find_map(|path| match files.text(path) {
        Err(ReadError::Missing) => None,
        Err(error) => Some(Err(Diagnostic::unreadable(path, &error))),
        Ok(source) => Some(placed_names(&source)),
    });
    let listed = order.and_then(|order| order.map_err(|error| problems.push(error)).ok()).unwrap_or_default();
    let mut positions = FxHashMap::default();
    for (position, (name, span)) in listed.iter().enumerate() {
        if positions.insert(name.as_str(), position).is_some() {
            let error = Diagnostic::new(Code::InvalidOrder, format!("'{name}' is listed twice"));
            problems.push(error.at(*span).help("give the second member a source of its own"));
        }
    }
    members.sort_by_cached_key(|member| {
        let name = name_of(member);
        (positions.get(name).copied().unwrap_or(usize::MAX), name)
    });
}

pub(super) fn too_many_members() -> Diagnostic {
    Diagnostic::new(Code::Limit, format!("An archive holds at most {MOST_MEMBERS} members"))
}

/// Blank lines and `#` comments are skipped.
pub(super) fn names_in(order: &Source) -> impl Iterator<Item = &str> {
    let names = order.text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    names.filter(|name| !name.is_empty())
}

/// Whether `name` is one step of a path, so that joining it to a folder stays in that folder.
pub(super) fn is_plain(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\\', ':', '\0'])
}

/// How many digits name a member that is known only by its number.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(transparent)]
pub(crate) struct Digits(u8);

impl Default for Digits {
    fn default() -> Digits {
        Digits(4)
    }
}

impl Digits {
    pub fn name(self, number: u16) -> Symbol {
        Symbol::new(&format!("{number:0width$}", width = usize::from(self.0)))
    }

    /// Only for a name that is spelled as [`Digits::name`] spells it.
    pub fn number(self, name: &str) -> Option<u16> {
        name.parse().ok().filter(|number| self.name(*number) == name)
    }
}

/// The warning for the first of `members` that does not follow the one before it. They are sorted, and
/// come after `first` others.
pub(super) fn first_gap(members: impl Iterator<Item = (u16, FilePath)>, first: usize) -> Option<Diagnostic> {
    let ((number, path), position) = members.zip(first..).find(|((number, _), at)| usize::from(*number) != *at)?;
    let message = format!("There is no member {position}, so number {number} is packed as member {position}");
    let help = format!("give it the number {position}, or add the members that come before it");
    Some(Diagnostic::new(Code::NumberGap, message).in_file(path).help(help))
}

/// The error is a warning about `path`, whose name is no such number.
pub(super) fn number_of(name: &str, digits: Digits, path: FilePath, code: Code) -> Result<u16, Diagnostic> {
    digits.number(name).ok_or_else(|| {
        let message = format!("This file's name is not a number such as {}, so it is not built", digits.name(12));
        let warning = Diagnostic::new(code, message);
        warning.in_file(path).help("name it after the member that it is to be, or move it out of this folder")
    })
}
