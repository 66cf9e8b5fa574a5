//! Banks that the engine indexes by a list, such as the items: whether they keep step with it.

use std::ops::Range;

use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::source::Symbol;
use crate::formats::text::Bank;

/// How far from its own row a name is looked for.
const FARTHEST_SLIP: usize = 64;

pub(crate) struct List {
    /// By value, from 0. None for a value that has no name.
    entries: Vec<Option<ListEntry>>,
}

pub(crate) struct ListEntry {
    constant: Symbol,
    /// What a text that names the entry spells, as [`Letters`] has it.
    stem: String,
}

impl ListEntry {
    /// `name` is the constant without its prefix.
    pub fn new(constant: Symbol, name: &str) -> ListEntry {
        let mut stem = Letters::of(name).letters;
        // "Berry" is to be found in "Berries", and "Scarf" in "Scarves".
        if stem.len() > 4 && stem.ends_with(['Y', 'F']) {
            stem.pop();
        }
        ListEntry { constant, stem }
    }
}

/// A text's letters and digits in upper case, without its `{...}` codes.
struct Letters {
    letters: String,
    word_starts: Vec<usize>,
}

impl Letters {
    fn of(text: &str) -> Letters {
        let (mut letters, mut word_starts) = (String::new(), Vec::new());
        let (mut in_code, mut in_word, mut in_escape) = (false, false, false);
        for character in text.chars().map(|character| if character == 'é' { 'e' } else { character }) {
            in_code = character == '{' || (in_code && character != '}');
            let is_letter = character.is_ascii_alphanumeric() && !in_code && !in_escape;
            if is_letter {
                word_starts.extend((!in_word).then_some(letters.len()));
                letters.push(character.to_ascii_uppercase());
            }
            (in_word, in_escape) = (is_letter, character == '\\');
        }
        Letters { letters, word_starts }
    }

    fn names(&self, entry: &ListEntry) -> bool {
        !entry.stem.is_empty() && self.word_starts.iter().any(|start| self.letters[*start..].starts_with(&entry.stem))
    }
}

/// A row that does not name the entry that the game shows it for, but one nearby.
#[derive(Clone, Copy)]
struct Stray {
    row: usize,
    shown_for: usize,
    named: usize,
}

impl Stray {
    /// One stray row may be chance. Two that have slipped equally far, or changed places, are not.
    fn confirms(self, other: Stray) -> bool {
        self.named + other.shown_for == other.named + self.shown_for
            || (self.named, self.shown_for) == (other.shown_for, other.named)
    }
}

impl List {
    pub fn new(entries: Vec<Option<ListEntry>>) -> List {
        List { entries }
    }

    fn entry(&self, value: usize) -> Option<&ListEntry> {
        self.entries.get(value)?.as_ref()
    }

    fn name(&self, value: usize) -> String {
        self.entry(value).map_or(format!("number {value}"), |entry| entry.constant.to_string())
    }

    /// Whether the bank has `rows` rows for each entry.
    pub fn check_count(&self, bank: &Bank, rows: usize) -> Option<Diagnostic> {
        let (has, needs) = (bank.messages.len(), self.entries.len().saturating_mul(rows));
        let last = self.name(self.entries.len().checked_sub(1)?);
        let each = if rows == 1 { "one".into() } else { rows.to_string() };
        let summary = format!("This bank has {}, and needs {needs}: {each} for each up to {last}", counted(has, "row"));
        let warning = Diagnostic::new(Code::BankOutOfStep, summary);
        if has < needs {
            let lacking = self.name(has / rows);
            let warning = match bank.messages.last() {
                Some(message) => warning.at(message.id_span).label(format!("the bank ends here, short of {lacking}")),
                None => warning.in_file(bank.path),
            };
            return Some(warning.help("add the missing rows, each at its place in the list"));
        }
        // Filler may hold the places of entries to come.
        let surplus = bank.messages[needs..].iter().find(|message| !message.filler)?;
        let warning = warning.at(surplus.id_span).label("nothing in the list has this row");
        Some(warning.help("add the missing constant to the list, or remove the row that is too many"))
    }

    /// For a bank whose rows each hold their entry's name. One warning for each run of rows that
    /// hold another's.
    pub fn check_names(&self, bank: &Bank, rows: usize) -> Vec<Diagnostic> {
        let texts: Vec<_> = bank.messages.iter().map(|message| Letters::of(&message.text)).collect();
        let (mut runs, mut run) = (Vec::new(), Vec::new());
        for value in 0..self.entries.len().min(texts.len().div_ceil(rows)) {
            let own_rows = value * rows..texts.len().min((value + 1) * rows);
            match self.stray_among(&texts, own_rows.clone(), value) {
                Some(stray) => run.push(stray),
                None if self.is_settled(&texts[own_rows], value, run.last()) => runs.push(std::mem::take(&mut run)),
                None => {}
            }
        }
        runs.push(run);
        let confirmed = runs.iter().filter_map(|run| {
            let first = run.windows(2).position(|pair| pair[0].confirms(pair[1]))?;
            Some(self.slipped(bank, run[first], run[run.len() - 1]))
        });
        confirmed.collect()
    }

    fn stray_among(&self, texts: &[Letters], mut rows: Range<usize>, value: usize) -> Option<Stray> {
        let names = |row: usize, value: usize| self.entry(value).is_some_and(|entry| texts[row].names(entry));
        rows.find_map(|row| {
            let nearby = (1..=FARTHEST_SLIP).flat_map(|distance| [value.checked_sub(distance), Some(value + distance)]);
            let named = (!names(row, value)).then(|| nearby.flatten().find(|other| names(row, *other)))??;
            Some(Stray { row, shown_for: value, named })
        })
    }

    /// Whether these rows end a run. "Super Potion" names the Potion too, and so may be part of one.
    fn is_settled(&self, texts: &[Letters], value: usize, last: Option<&Stray>) -> bool {
        let names = |value| self.entry(value).is_some_and(|entry| texts.iter().any(|text| text.names(entry)));
        let slipped = last.and_then(|last| (value + last.named).checked_sub(last.shown_for));
        names(value) && !slipped.is_some_and(names)
    }

    fn slipped(&self, bank: &Bank, first: Stray, last: Stray) -> Diagnostic {
        let (named, shown_for) = (self.name(first.named), self.name(first.shown_for));
        let help = match first.named > first.shown_for {
            true => format!("a row is missing here or above; give {shown_for} its text, in the order of the list"),
            false => "a row is too many here or above; put the rows in the order of the list".into(),
        };
        Diagnostic::new(Code::BankOutOfStep, format!("This text names {named}, but the game shows it for {shown_for}"))
            .at(bank.messages[first.row].text_span)
            .also(bank.messages[last.row].text_span, format!("and so on, down to {}", self.name(last.shown_for)))
            .help(help)
    }
}
