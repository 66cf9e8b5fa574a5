//! Mistakes in adding a script or a bank, which would build and then misbehave in the game.

use rustc_hash::FxHashMap;

use super::{Project, ScriptEntry};
use crate::analysis::decode::Table;
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::expr::Token;
use crate::base::source::{FilePath, Files};
use crate::formats::bytecode::Program;
use crate::formats::headers::tokens_of;

/// Fewer digits than this are part of a name, as in `route_1`.
const LEAST_DIGITS: usize = 3;

/// `scr_seq_0842_T20` in its parts: `scr_seq_`, `0842` and `_T20`.
fn split_at_number(name: &str) -> Option<(&str, &str, &str)> {
    let (prefix, rest) = name.split_at(name.find(|letter: char| letter.is_ascii_digit())?);
    let (digits, suffix) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len()));
    (digits.len() >= LEAST_DIGITS).then_some((prefix, digits, suffix))
}

/// For an archive that is sorted by name, with each member's name and source in that order. Where
/// names carry the member's number, one that sorts among them, or is missing, moves all after it off theirs.
pub(crate) fn shifted_members<'m>(members: impl Iterator<Item = (&'m str, FilePath)>) -> Vec<Diagnostic> {
    let members = Vec::from_iter(members);
    let middle = members.get(members.len() / 2).and_then(|(name, _)| split_at_number(name));
    let Some((prefix, digits, _)) = middle else { return Vec::new() };
    let number_of = |name: &str| {
        let (_, own, _) =
            split_at_number(name).filter(|(own, number, _)| *own == prefix && number.len() == digits.len())?;
        own.parse::<usize>().ok()
    };
    let numbers: Vec<_> = members.iter().map(|(name, _)| number_of(name)).collect();
    let last = numbers.iter().rposition(Option::is_some).unwrap_or_default();
    if numbers.iter().flatten().count() * 2 <= members.len() {
        return Vec::new();
    }
    let free = format!("{prefix}{:01$}", numbers[last].unwrap_or_default().saturating_add(1), digits.len());
    let warning = |position: usize| {
        let (name, source) = members[position];
        let cause = match numbers[position] {
            None => format!("'{name}' sorts before '{}'", members[position + 1].0),
            own if own == numbers[position + 1] => {
                format!("'{name}' and '{}' have the same number", members[position + 1].0)
            }
            _ => return None,
        };
        let message = format!("{cause}, which moves {} of the archive", counted(last - position, "member"));
        Some(shifted(message, source).help(format!("start the name of the new file with '{free}'")))
    };
    // Names that skip more numbers than they use were never meant to be positions.
    let is_dense = numbers[last].is_some_and(|highest| highest < members.len() + members.len() / 2);
    let gap = |position: usize| {
        let expected = position.checked_sub(1).map_or(Some(0), |before| Some(numbers[before]? + 1))?;
        numbers[position].filter(|own| is_dense && *own > expected)?;
        let (missing, moved) =
            (format!("{prefix}{expected:0width$}", width = digits.len()), counted(last + 1 - position, "member"));
        let message = format!("No name starts with '{missing}', which moves {moved} of the archive");
        Some(
            shifted(message, members[position].1)
                .help(format!("restore '{missing}', or put an empty one in its place")),
        )
    };
    (0..last).filter_map(warning).chain((0..=last).filter_map(gap)).collect()
}

fn shifted(message: String, source: FilePath) -> Diagnostic {
    let warning = Diagnostic::new(Code::ShiftedMembers, message).in_file(source);
    warning.note("members are sorted by name, and the game refers to some by their number")
}

/// Events name a script through a header that is kept by hand, which has to follow the jump table.
pub(super) fn check_slot_header(
    project: &Project,
    script: &ScriptEntry,
    program: &Program,
    files: &dyn Files,
) -> Option<Vec<Diagnostic>> {
    let (header, symbol) =
        project.settings.maps.slot_header.as_ref().zip(project.settings.maps.slot_symbol.as_ref())?;
    let map = split_at_number(script.name)?.2.strip_prefix('_')?;
    let slots = Table::read(&program.bytes).ok().filter(|table| table.markers > 0)?.entries;
    let header = files.text(header.path(map)).ok()?;
    let offsets: FxHashMap<&str, _> = program.labels.iter().map(|label| (label.name.as_str(), label.offset)).collect();

    let (mut problems, mut is_named) = (Vec::new(), vec![false; slots.len()]);
    let disagrees = |message: String| Diagnostic::new(Code::SlotHeader, message);
    for tokens in tokens_of(&header, None).windows(3).filter(|tokens| tokens[0].is_name("define")) {
        let (name, value) = (tokens[1].text.as_str(), &tokens[2]);
        let Some(label) = symbol.name_in(name) else { continue };
        let written = Token::parse_number(value.text.as_str()).and_then(|index| usize::try_from(index).ok());
        let offset = offsets.get(label);
        let actual =
            written.filter(|index| slots.get(*index) == offset).or(slots.iter().position(|slot| Some(slot) == offset));
        let index = actual.or(written).filter(|index| *index < slots.len());
        index.into_iter().for_each(|index| is_named[index] = true);
        match (written, actual) {
            (Some(written), Some(actual)) if written != actual && offset.is_some() => problems.push(
                disagrees(format!("'{label}' is entry {actual} of '{}', not {written}", script.source.name()))
                    .at(value.span)
                    .note("entries count from 0, so an event that names this runs another script")
                    .help(format!("write: #define {name} {actual}")),
            ),
            (Some(written), _) if index.is_none() => problems.push(
                disagrees(format!("'{}' has no entry {written}", script.source.name()))
                    .at(value.span)
                    .help(format!("give '{label}' a slot in the script, or remove this line")),
            ),
            _ => {}
        }
    }
    let has_name = |offset| slots.iter().zip(&is_named).any(|(slot, is_named)| *is_named && *slot == offset);
    for (index, &offset) in slots.iter().enumerate().filter(|(index, offset)| !is_named[*index] && !has_name(**offset))
    {
        let Some(label) = program.label_at(offset) else { continue };
        problems.push(
            disagrees(format!("'{}' has no name in '{}', so no event can run it", label.name, header.path.name()))
                .at(label.span)
                .help(format!(
                    "add this line to {}: #define {} {index}",
                    header.path,
                    symbol.spell(label.name.as_str())
                )),
        );
    }
    Some(problems)
}
