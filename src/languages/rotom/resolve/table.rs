//! The jump table: which script stands in which slot.

use rustc_hash::FxHashSet;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::Slot;
use crate::languages::rotom::reporter::Reporter;
use crate::languages::rotom::syntax::{Name, Slots, Statement, StatementKind};
use crate::languages::rotom::typed::Label;

const MAX_SLOT: u32 = u16::MAX as u32;

/// Those in every branch of an `#if`.
fn headers(file: &[Statement]) -> Vec<(Name, Slots)> {
    let mut found = Vec::new();
    for statement in file {
        match &statement.kind {
            StatementKind::Script { name, slots } => found.extend(slots.iter().map(|range| (*name, *range))),
            StatementKind::Conditional(branches) => found.extend(branches.iter().flat_map(|it| headers(&it.body))),
            _ => {}
        }
    }
    found
}

/// Each slot that a header names, with its script, in source order. Compiling reports any mistakes.
pub(crate) fn slots(file: &[Statement]) -> Vec<(Name, Slot)> {
    let each = |(name, range): (Name, Slots)| {
        (range.first.max(1)..=range.last.min(MAX_SLOT)).map(move |slot| (name, Slot(slot as u16)))
    };
    let mut seen = FxHashSet::default();
    let all = headers(file).into_iter().flat_map(each).take(MAX_SLOT as usize);
    all.filter(|(name, slot)| seen.insert((name.symbol, *slot))).collect()
}

/// The script of every slot from 1 up. A gap takes the script of the next slot.
pub(super) fn entries(headers: &[(Name, Slots)], reporter: &mut Reporter) -> Vec<Label> {
    let mut table: Vec<Option<(Name, Slots)>> = Vec::new();
    for &(name, range) in headers {
        let Slots { first, last, at } = range;
        let invalid = |message: &str| Diagnostic::new(Code::InvalidSlot, message);
        let problem = if first == 0 {
            invalid("There is no slot 0").help("slots count from 1")
        } else if first.max(last) > MAX_SLOT {
            Diagnostic::new(Code::Limit, format!("Slots end at {MAX_SLOT}")).help("use a smaller number")
        } else if first > last {
            invalid("This range of slots runs backwards").help(format!("write '{last}-{first}'"))
        } else {
            table.resize(table.len().max(last as usize), None);
            let taken = (first..=last).find_map(|slot| Some((slot, table[slot as usize - 1].replace((name, range))?)));
            let Some((slot, (other, earlier))) = taken else { continue };
            Diagnostic::new(Code::DuplicateSlot, format!("Slot {slot} already belongs to '{}'", other.symbol))
                .also(reporter.span(earlier.at), "given here")
                .help(format!("give each slot one script; the first one free at the end is {}", table.len() + 1))
        };
        reporter.report_at(problem, at);
    }
    let mut entries = Vec::with_capacity(table.len());
    for (index, (name, range)) in table.into_iter().enumerate().filter_map(|(index, entry)| Some((index, entry?))) {
        let first_missing = entries.len() + 1;
        if first_missing <= index {
            let gap = if first_missing == index {
                format!("slot {index}")
            } else {
                format!("slots {first_missing} to {index}")
            };
            let warning = Diagnostic::new(Code::SlotGap, format!("No script has {gap}"))
                .note(format!("an event that names it runs '{}'", name.symbol))
                .help(format!("renumber, or claim the gap with '#[{first_missing}-{}]'", range.last));
            reporter.report_at(warning, range.at);
        }
        entries.resize(index + 1, Label { name: name.symbol, span: reporter.span(name.at) });
    }
    entries
}
