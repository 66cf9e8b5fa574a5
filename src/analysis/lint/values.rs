//! The values that a variable or a flag can hold at one point of a script.

use std::cmp::Ordering;

use super::input::Site;
use crate::base::game::Condition;

/// More than any menu has. Past it a variable can hold anything.
const MOST_KNOWN: usize = 64;
/// Sums are followed only this far, so that a counter in a loop settles.
const MOST_SUMS: usize = 8;
/// In the order of their values.
pub(super) const FACINGS: [&str; 4] = ["north", "south", "west", "east"];

/// A value that the script itself, or the player's choice, is sure to bring about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Known {
    pub value: u16,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// It is written here.
    Operand(Site),
    Answer,
    Facing,
    Flag,
    Cancel,
    /// Whether a gift would fit.
    Room,
    /// Whether a gift did fit.
    Gift,
    /// Of any other command.
    Result,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Values {
    /// In rising order.
    known: Vec<Known>,
    /// What no test has ruled out of a value that came from elsewhere: sorted, inclusive ranges
    /// with gaps between them.
    open: Vec<(u16, u16)>,
}

impl Values {
    pub fn any() -> Values {
        Values { known: Vec::new(), open: vec![(0, u16::MAX)] }
    }

    pub fn of(values: impl IntoIterator<Item = u16>, origin: Origin) -> Values {
        let known = values.into_iter().take(MOST_KNOWN + 1).map(|value| Known { value, origin }).collect();
        Values { known, open: Vec::new() }.tidied()
    }

    pub fn known(&self) -> &[Known] {
        &self.known
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty() && self.open.is_empty()
    }

    /// Whether there is a choice of values, and none of them is known to come about.
    pub fn is_open(&self) -> bool {
        self.known.is_empty() && self.only().is_none()
    }

    /// The one value that is possible, if there is just one.
    pub fn only(&self) -> Option<u16> {
        match (self.known.as_slice(), self.open.as_slice()) {
            ([only], []) => Some(only.value),
            ([], [(first, last)]) if first == last => Some(*first),
            _ => None,
        }
    }

    /// Those for which `condition` holds against `right`.
    pub fn passing(&self, condition: Condition, right: u16) -> Values {
        let known = self.known.iter().filter(|known| condition.holds(known.value.cmp(&right))).copied().collect();
        let parts = [
            (Ordering::Less, right.checked_sub(1).map(|last| (0, last))),
            (Ordering::Equal, Some((right, right))),
            (Ordering::Greater, right.checked_add(1).map(|first| (first, u16::MAX))),
        ];
        let parts = parts.into_iter().filter(|(outcome, _)| condition.holds(*outcome)).filter_map(|(_, part)| part);
        let overlaps =
            parts.flat_map(|(from, to)| self.open.iter().map(move |range| (range.0.max(from), range.1.min(to))));
        Values { known, open: overlaps.filter(|(first, last)| first <= last).collect() }.tidied()
    }

    /// Each with `amount` added, as the engine's 16 bits do.
    pub fn plus(&self, amount: u16) -> Values {
        if !self.open.is_empty() || self.known.len() > MOST_SUMS {
            return Values::any();
        }
        Values::of(self.known.iter().map(|known| known.value.wrapping_add(amount)), Origin::Result)
    }

    /// Each known value as `convert` gives it. A value from elsewhere can still be anything.
    pub fn filter_map(&self, convert: impl Fn(u16) -> Option<u16>) -> Values {
        let known = self.known.iter().filter_map(|known| Some(Known { value: convert(known.value)?, ..*known }));
        let open = if self.open.is_empty() { Vec::new() } else { Values::any().open };
        Values { known: known.collect(), open }.tidied()
    }

    /// Whether `other` added any.
    pub fn join(&mut self, other: &Values) -> bool {
        if self == other {
            return false;
        }
        let (known, open) = ([&self.known[..], &other.known].concat(), [&self.open[..], &other.open].concat());
        let mut joined = Values { known, open }.tidied();
        // A full set must not start to fill again, or a loop would never settle.
        if joined.known.len() < self.known.len() {
            joined.known.clone_from(&self.known);
        }
        std::mem::replace(self, joined) != *self
    }

    fn tidied(mut self) -> Values {
        self.known.sort_by_key(|known| known.value);
        self.known.dedup_by_key(|known| known.value);
        if self.known.len() > MOST_KNOWN {
            return Values::any();
        }
        self.open.sort_unstable();
        self.open.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(values: &Values, value: u16) -> bool {
        !values.passing(Condition::Equal, value).is_empty()
    }

    #[test]
    fn a_test_and_its_inverse_split_the_values() {
        const EDGES: [u16; 6] = [0, 1, 2, 7, u16::MAX - 1, u16::MAX];
        for all in [Values::any(), Values::of(EDGES, Origin::Result)] {
            for (condition, right) in Condition::ALL.into_iter().flat_map(|test| EDGES.map(|right| (test, right))) {
                let mut passing = all.passing(condition, right);
                for value in EDGES {
                    assert_eq!(holds(&passing, value), condition.holds(value.cmp(&right)));
                }
                passing.join(&all.passing(condition.inverse(), right));
                assert_eq!(passing, all);
            }
        }
    }

    #[test]
    fn joining_settles() {
        let mut values = Values::default();
        let changes = (0..1000).filter(|value| values.join(&Values::of([*value], Origin::Result))).count();
        assert_eq!(changes, MOST_KNOWN + 1);
        assert!(holds(&values, 999));
    }
}
