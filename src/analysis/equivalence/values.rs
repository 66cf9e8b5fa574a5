//! Values that are known or only named, and the numbers that an unknown one can be.

use std::cmp::Ordering;

use crate::base::game::Condition;

/// Two equal terms stand for the same number on every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Known(u32),
    Unknown(Unknown),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Unknown(pub usize);

/// Inclusive ranges in rising order, with a gap between each two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ValueSet(Vec<(u32, u32)>);

const HIGHEST: u32 = u16::MAX as u32;

impl ValueSet {
    pub fn any() -> ValueSet {
        ValueSet::up_to(HIGHEST)
    }

    pub fn up_to(highest: u32) -> ValueSet {
        ValueSet(vec![(0, highest)])
    }

    pub fn of(values: impl IntoIterator<Item = u32>) -> ValueSet {
        ValueSet::from_ranges(values.into_iter().map(|value| (value, value)).collect())
    }

    fn from_ranges(mut ranges: Vec<(u32, u32)>) -> ValueSet {
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            kept.1 = if touches { kept.1.max(next.1) } else { kept.1 };
            touches
        });
        ValueSet(ranges)
    }

    pub fn union(&self, other: &ValueSet) -> ValueSet {
        ValueSet::from_ranges([&self.0[..], &other.0].concat())
    }

    pub fn only(&self) -> Option<u32> {
        if let [(first, last)] = self.0[..] { (first == last).then_some(first) } else { None }
    }

    pub fn contains(&self, value: u32) -> bool {
        self.0.iter().any(|(first, last)| (*first..=*last).contains(&value))
    }

    pub fn highest(&self) -> u32 {
        self.0.last().map_or(0, |(_, last)| *last)
    }

    /// How its values can compare with `pivot`.
    pub fn against(&self, pivot: u32) -> Orderings {
        Orderings::those(|ordering| match ordering {
            Ordering::Less => self.0.first().is_some_and(|(first, _)| *first < pivot),
            Ordering::Equal => self.contains(pivot),
            Ordering::Greater => self.highest() > pivot,
        })
    }

    /// The values that compare with `pivot` in one of these ways.
    pub fn narrowed(&self, orderings: Orderings, pivot: u32) -> ValueSet {
        let parts = [
            (Ordering::Less, pivot.checked_sub(1).map(|last| (0, last))),
            (Ordering::Equal, Some((pivot, pivot))),
            (Ordering::Greater, pivot.checked_add(1).map(|first| (first, u32::MAX))),
        ];
        let parts = parts.into_iter().filter_map(|(ordering, part)| part.filter(|_| orderings.has(ordering)));
        let overlaps = parts.flat_map(|part| self.0.iter().map(move |own| (own.0.max(part.0), own.1.min(part.1))));
        ValueSet::from_ranges(overlaps.filter(|(first, last)| first <= last).collect())
    }
}

/// A set of the three ways in which one number can compare with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Orderings([bool; 3]);

impl Orderings {
    pub const ALL: Orderings = Orderings([true; 3]);
    pub const NONE: Orderings = Orderings([false; 3]);

    pub fn those(test: impl FnMut(Ordering) -> bool) -> Orderings {
        Orderings([Ordering::Less, Ordering::Equal, Ordering::Greater].map(test))
    }

    pub fn meeting(condition: Condition) -> Orderings {
        Orderings::those(|ordering| condition.holds(ordering))
    }

    pub fn has(self, ordering: Ordering) -> bool {
        self.0[(ordering as isize + 1) as usize]
    }

    pub fn intersection(self, other: Orderings) -> Orderings {
        Orderings::those(|ordering| self.has(ordering) && other.has(ordering))
    }

    pub fn union(self, other: Orderings) -> Orderings {
        Orderings::those(|ordering| self.has(ordering) || other.has(ordering))
    }

    /// With the two numbers exchanged.
    pub fn swapped(self) -> Orderings {
        Orderings::those(|ordering| self.has(ordering.reverse()))
    }
}
