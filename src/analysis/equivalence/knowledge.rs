//! What is known of the two versions' variables, flags and buffers, and of how they relate.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::values::{Orderings, Term, Unknown, ValueSet};
use super::{Cause, Version};
use crate::analysis::decode::Stored;
use crate::base::effect::Value;
use crate::base::game::{Condition, FlagId, VarId};

/// A buffer's text is described by the command that filled it and by that command's other operands.
pub(super) const BUFFER_PARTS: u8 = 4;

/// Something of which each version has its own copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Variable(VarId),
    Flag(FlagId),
    Buffer {
        number: u16,
        part: u8,
    },
    /// The operands of the last comparison.
    Left,
    Right,
    /// The names of the player and the rival.
    Names,
}

impl Place {
    fn values(self) -> ValueSet {
        if matches!(self, Place::Flag(_)) { ValueSet::up_to(1) } else { ValueSet::any() }
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Place::Left | Place::Right)
    }

    pub fn is_buffer(self) -> bool {
        matches!(self, Place::Buffer { .. })
    }

    fn as_cause(self) -> Cause {
        match self {
            Place::Variable(variable) => Cause::Variable(variable),
            Place::Flag(flag) => Cause::Flag(flag),
            Place::Buffer { number, .. } => Cause::Buffer(number),
            Place::Left | Place::Right => Cause::Comparison,
            Place::Names => Cause::Text,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Knowledge {
    /// What each version has there. A place that is not listed holds one unknown value in both.
    places: BTreeMap<Place, [Term; 2]>,
    /// By [`Unknown`].
    values: Vec<ValueSet>,
    /// How the lower-numbered of two unknowns compares with the other.
    relations: BTreeMap<[Unknown; 2], Orderings>,
    /// What each version gets for each entry that the open menu may have. None is one unknown value in both.
    pub menu_results: BTreeSet<Option<[u16; 2]>>,
}

impl Knowledge {
    /// What it costs to copy or to join.
    pub fn size(&self) -> usize {
        1 + self.places.len()
    }

    pub fn fresh(&mut self, values: ValueSet) -> Term {
        self.values.push(values);
        self.resolved(Term::Unknown(Unknown(self.values.len() - 1)))
    }

    fn resolved(&self, term: Term) -> Term {
        match term {
            Term::Unknown(unknown) => self.values[unknown.0].only().map_or(term, Term::Known),
            Term::Known(_) => term,
        }
    }

    pub fn values_of(&self, term: Term) -> ValueSet {
        match term {
            Term::Known(value) => ValueSet::of([value]),
            Term::Unknown(unknown) => self.values[unknown.0].clone(),
        }
    }

    fn pair(&mut self, place: Place) -> [Term; 2] {
        let pair = self.places.get(&place).copied().unwrap_or_else(|| {
            let pair = [self.fresh(place.values()); 2];
            self.places.insert(place, pair);
            pair
        });
        pair.map(|term| self.resolved(term))
    }

    pub fn get(&mut self, version: Version, place: Place) -> Term {
        self.pair(place)[version as usize]
    }

    pub fn value(&mut self, version: Version, value: Value<Stored>) -> Term {
        match value {
            Value::Literal(literal) => Term::Known(literal.word().into()),
            Value::Variable(variable) => self.get(version, Place::Variable(variable.variable())),
        }
    }

    pub fn set(&mut self, version: Version, place: Place, term: Term) {
        let mut pair = self.pair(place);
        pair[version as usize] = term;
        self.places.insert(place, pair);
    }

    /// Gives each version's place the same new value.
    pub fn set_both(&mut self, places: [Place; 2], values: ValueSet) {
        let term = self.fresh(values);
        Version::BOTH.into_iter().zip(places).for_each(|(version, place)| self.set(version, place, term));
    }

    /// Fails at the first of these places that may differ between the versions.
    pub fn require_equal(&self, matters: impl Fn(Place) -> bool) -> Result<(), Cause> {
        let differs = |[old, new]: &[Term; 2]| self.resolved(*old) != self.resolved(*new);
        let found = self.places.iter().find(|(place, pair)| differs(pair) && matters(**place));
        found.map_or(Ok(()), |(place, _)| Err(place.as_cause()))
    }

    /// The game may have changed these places, in the same way for both versions, or may have left them.
    pub fn forget(&mut self, is_affected: impl Fn(Place) -> bool) {
        for place in Vec::from_iter(self.places.keys().copied().filter(|place| is_affected(*place))) {
            let [old, new] = self.pair(place);
            self.places.remove(&place);
            if old != new {
                let pair = [(); 2].map(|()| self.fresh(place.values()));
                self.places.insert(place, pair);
            }
        }
    }

    fn orderings(&self, left: Term, right: Term) -> Orderings {
        match (self.resolved(left), self.resolved(right)) {
            (Term::Known(left), Term::Known(right)) => Orderings::those(|ordering| ordering == left.cmp(&right)),
            (Term::Unknown(left), Term::Known(right)) => self.values[left.0].against(right),
            (Term::Unknown(left), Term::Unknown(right)) if left == right => Orderings::meeting(Condition::Equal),
            (Term::Unknown(left), Term::Unknown(right)) if left < right => {
                self.relations.get(&[left, right]).copied().unwrap_or(Orderings::ALL)
            }
            _ => self.orderings(right, left).swapped(),
        }
    }

    /// None where it may go either way.
    pub fn decide(&self, left: Term, condition: Condition, right: Term) -> Option<bool> {
        let possible = self.orderings(left, right);
        let can = |condition| possible.intersection(Orderings::meeting(condition)) != Orderings::NONE;
        (can(condition) != can(condition.inverse())).then(|| can(condition))
    }

    /// The condition has to be one that [`Knowledge::decide`] leaves open.
    pub fn assume(&mut self, left: Term, condition: Condition, right: Term) {
        let orderings = self.orderings(left, right).intersection(Orderings::meeting(condition));
        match (self.resolved(left), self.resolved(right)) {
            (Term::Known(_), Term::Known(_)) => {}
            (Term::Unknown(left), Term::Known(right)) => {
                self.values[left.0] = self.values[left.0].narrowed(orderings, right);
            }
            (Term::Unknown(left), Term::Unknown(right)) if left <= right => {
                self.relations.insert([left, right], orderings);
            }
            _ => self.assume(right, condition.swapped(), left),
        }
    }

    /// What holds on both paths, in a form that is equal for equal knowledge.
    pub fn join(mut self, mut other: Knowledge) -> Knowledge {
        let places: BTreeSet<Place> = self.places.keys().chain(other.places.keys()).copied().collect();
        // Two places hold one value after the join only if they do on each path, so a pair of terms names a value.
        let mut origins = |place: Place| {
            let (ours, theirs) = (self.pair(place), other.pair(place));
            (place, [[ours[0], theirs[0]], [ours[1], theirs[1]]])
        };
        let places: Vec<_> = places.into_iter().map(&mut origins).collect();
        let mut uses: FxHashMap<[Term; 2], usize> = FxHashMap::default();
        places.iter().flat_map(|(_, pair)| pair).for_each(|origin| *uses.entry(*origin).or_default() += 1);

        let compared = |relations: &BTreeMap<[Unknown; 2], Orderings>, term: Term| matches!(term, Term::Unknown(unknown) if relations.keys().any(|pair| pair.contains(&unknown)));
        let related = uses.keys().filter(|it| compared(&self.relations, it[0]) || compared(&other.relations, it[1]));
        let related: Vec<[Term; 2]> = related.copied().collect();
        let between = |left: [Term; 2], right: [Term; 2]| {
            self.orderings(left[0], right[0]).union(other.orderings(left[1], right[1]))
        };

        let mut joined = Knowledge { menu_results: &self.menu_results | &other.menu_results, ..Knowledge::default() };
        let mut terms: FxHashMap<[Term; 2], Term> = FxHashMap::default();
        let values = |origin: [Term; 2]| self.values_of(origin[0]).union(&other.values_of(origin[1]));
        for (place, [old, new]) in places {
            let is_related =
                || related.contains(&old) && related.iter().any(|it| *it != old && between(old, *it) != Orderings::ALL);
            if old == new && uses[&old] == 2 && values(old) == place.values() && !is_related() {
                continue;
            }
            let pair = [old, new].map(|origin| {
                *terms.entry(origin).or_insert_with(|| match origin {
                    [known @ Term::Known(_), same] if known == same => known,
                    _ => joined.fresh(values(origin)),
                })
            });
            joined.places.insert(place, pair);
        }
        for (&left, &right) in related.iter().flat_map(|left| related.iter().map(move |right| (left, right))) {
            if let (Some(&Term::Unknown(first)), Some(&Term::Unknown(second))) = (terms.get(&left), terms.get(&right))
                && first < second
                && between(left, right) != Orderings::ALL
            {
                joined.relations.insert([first, second], between(left, right));
            }
        }
        joined
    }
}
