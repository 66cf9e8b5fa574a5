//! The keys that a makefile gives the banks, as in `folder/bank.bin: FLAGS += -k 0x1234`.

use rustc_hash::FxHashMap;

use crate::base::source::{FilePath, Source, Span};
use crate::formats::text::leading_number;

/// Variables name variables no deeper than this, unless they do so in a circle.
const MAX_DEPTH: usize = 16;

pub(crate) enum Key {
    Known(u16),
    /// Only running make would tell what is written here.
    Unknown(Span),
}

/// A makefile's assignments, by the banks that they are for. Each list is in the order of the file.
#[derive(Default)]
pub(super) struct Keys {
    by_name: FxHashMap<String, Vec<Assignment>>,
    /// With what the bank's name starts and ends with.
    by_pattern: Vec<(String, String, Assignment)>,
    /// Those for no target, or for a list that is not spelled out.
    general: Vec<Assignment>,
}

#[derive(Clone)]
struct Assignment {
    variable: String,
    value: String,
    /// `?=`, which gives way to any other.
    is_default: bool,
    /// The word after the last `-k`.
    key: Option<(String, Span)>,
}

impl Keys {
    pub fn read(source: &Source) -> Keys {
        // Blanks of the same length keep every offset.
        let joined = Source { path: source.path, text: source.text.replace("\\\n", "  ") };
        let mut keys = Keys::default();
        for line in joined.text.lines().filter_map(|line| line.split('#').next()) {
            let (left, value) = line.split_once('=').unwrap_or(("", line));
            let name = left.trim_end_matches([':', '+', '?', '!']);
            let (targets, variable) = name.rsplit_once(':').unwrap_or(("", name));
            let (mut words, mut key) = (words(value), None);
            while let Some(word) = words.find(|word| *word == "-k").and_then(|_| words.next()) {
                key = Some((word.to_owned(), joined.span_of(word)));
            }
            let assignment = Assignment {
                variable: variable.split_whitespace().next_back().unwrap_or_default().to_owned(),
                // `!=` runs a command.
                value: if left.ends_with('!') { String::new() } else { value.trim().to_owned() },
                is_default: left.ends_with('?'),
                key,
            };
            keys.add(targets, assignment);
        }
        keys
    }

    fn add(&mut self, targets: &str, assignment: Assignment) {
        if targets.trim().is_empty() {
            return self.general.push(assignment);
        }
        for target in words(targets) {
            let name = FilePath::new(target).stem();
            match name.split_once(['*', '%']) {
                _ if name.contains(['$', ')', '}']) => self.general.push(assignment.clone()),
                Some((start, end)) => self.by_pattern.push((start.into(), end.into(), assignment.clone())),
                None => self.by_name.entry(name.into()).or_default().push(assignment.clone()),
            }
        }
    }

    /// The one that counts most comes first.
    fn assignments_for<'k>(&'k self, bank: &'k str) -> impl Iterator<Item = &'k Assignment> {
        let named = self.by_name.get(bank).into_iter().flatten().rev();
        let patterns = self.by_pattern.iter().rev();
        let matching = patterns.filter(move |(start, end, _)| bank.starts_with(start) && bank.ends_with(end));
        named.chain(matching.map(|(_, _, assignment)| assignment)).chain(self.general.iter().rev())
    }

    pub fn of(&self, bank: &str) -> Option<Key> {
        let (written, place) = self.assignments_for(bank).find_map(|assignment| assignment.key.as_ref())?;
        let mut value = written.as_str();
        for _ in 0..MAX_DEPTH {
            let Some(name) = value.strip_prefix("$(").or_else(|| value.strip_prefix("${")) else { break };
            let name = name.strip_suffix([')', '}']).unwrap_or(name);
            let definitions = || self.assignments_for(bank).filter(|assignment| assignment.variable == name);
            let found = definitions().find(|assignment| !assignment.is_default).or_else(|| definitions().last());
            value = found.map_or("", |assignment| &assignment.value);
        }
        let number = leading_number(value, 0).filter(|_| !value.contains('$'));
        Some(number.map_or(Key::Unknown(*place), |number| Key::Known(number as u16)))
    }
}

/// Splits at the blanks that are outside any `$(…)`.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let is_gap = move |letter: char| {
        depth = depth.saturating_add_signed(isize::from("({".contains(letter)) - isize::from(")}".contains(letter)));
        depth == 0 && letter.is_whitespace()
    };
    text.split(is_gap).filter(|word| !word.is_empty())
}
