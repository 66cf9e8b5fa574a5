//! What each move has been seen to read and write, and from that, which orders of play can differ.
//!
//! The *story* is every move that can change what the goal, a wall or an arrival reads, directly or through
//! another such move. The rest fall into *errands*, such as picking up one item ball: groups of moves that share
//! nothing with each other. No errand can change the story or another errand, so a search loses nothing by taking
//! at most one in each play. Ten item balls then make eleven times the states, and not a thousand times.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::simulate::world::Move;
use crate::analysis::simulate::{Access, Subject};
use crate::base::game::MapId;

/// An amount is told apart up to this many times the most that a script asks for, so that an endless gift ends.
const AMOUNT_MARGIN: u32 = 12;

/// A move on one map.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MoveId(usize);

impl MoveId {
    /// Stands for the conditions, for every arrival, and for a script that was under way at the start.
    pub const STORY: MoveId = MoveId(0);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Story,
    /// Known by one of its moves.
    Errand(MoveId),
    /// It shares nothing with any errand, and changes nothing that is read.
    Aside,
}

#[derive(Default)]
struct Footprint {
    reads: FxHashSet<Subject>,
    writes: FxHashSet<Subject>,
    gives: bool,
}

pub(super) struct Footprints {
    ids: FxHashMap<(MapId, Move), MoveId>,
    footprints: Vec<Footprint>,
    /// Whatever some move reads, with the amount from which more makes no difference.
    read: FxHashMap<Subject, u32>,
    /// Empty when it has to be worked out again.
    parts: Vec<Part>,
    starting_money: u32,
    /// A search that saw this happen may have merged states that differ, and has to be made again.
    pub has_grown: bool,
}

impl Footprints {
    pub fn new(starting_money: u32) -> Footprints {
        let (ids, read, parts) = Default::default();
        Footprints { ids, footprints: vec![Footprint::default()], read, parts, starting_money, has_grown: false }
    }

    pub fn id(&mut self, map: Option<MapId>, next: Move) -> MoveId {
        let Some(map) = map.filter(|_| !matches!(next, Move::Enter(_))) else { return MoveId::STORY };
        *self.ids.entry((map, next)).or_insert_with(|| {
            self.footprints.push(Footprint::default());
            MoveId(self.footprints.len() - 1)
        })
    }

    pub fn note(&mut self, id: MoveId, access: Access, subject: Subject) {
        let footprint = &mut self.footprints[id.0];
        let enough = match access {
            Access::Write | Access::Adjust => None,
            Access::Read => Some(u32::MAX),
            Access::ReadUpTo(amount) => {
                let start = if subject == Subject::Money { self.starting_money } else { 0 };
                Some(amount.max(1).saturating_mul(AMOUNT_MARGIN).saturating_add(start))
            }
        };
        let mut is_new =
            if enough.is_some() { footprint.reads.insert(subject) } else { footprint.writes.insert(subject) };
        if let Some(enough) = enough.filter(|enough| self.read.get(&subject).is_none_or(|old| old < enough)) {
            self.read.insert(subject, enough);
            is_new = true;
        }
        if is_new {
            self.has_grown = true;
            self.parts.clear();
        }
    }

    pub fn note_gift(&mut self, id: MoveId) {
        self.has_grown |= !std::mem::replace(&mut self.footprints[id.0].gives, true);
    }

    pub fn gives(&self, id: MoveId) -> bool {
        self.footprints[id.0].gives
    }

    /// None for what nothing reads.
    pub fn enough(&self, subject: Subject) -> Option<u32> {
        self.read.get(&subject).copied()
    }

    pub fn part(&mut self, id: MoveId) -> Part {
        if self.parts.is_empty() {
            self.parts = self.divide();
        }
        self.parts.get(id.0).copied().unwrap_or(Part::Aside)
    }

    fn divide(&self) -> Vec<Part> {
        let mut writers: FxHashMap<Subject, Vec<usize>> = FxHashMap::default();
        for (index, footprint) in self.footprints.iter().enumerate() {
            let read_by_some = footprint.writes.iter().filter(|subject| self.read.contains_key(subject));
            read_by_some.for_each(|subject| writers.entry(*subject).or_default().push(index));
        }
        let mut parts = vec![Part::Aside; self.footprints.len()];
        let mut waiting = vec![MoveId::STORY.0];
        while let Some(index) = waiting.pop() {
            if std::mem::replace(&mut parts[index], Part::Story) != Part::Story {
                waiting.extend(
                    self.footprints[index].reads.iter().filter_map(|subject| writers.remove(subject)).flatten(),
                );
            }
        }
        writers.retain(|_, writers| writers.iter().any(|writer| parts[*writer] != Part::Story));
        let shared = |index: usize| {
            let Footprint { reads, writes, .. } = &self.footprints[index];
            reads.iter().chain(writes).filter(|subject| writers.contains_key(subject))
        };
        let mut users: FxHashMap<Subject, Vec<usize>> = FxHashMap::default();
        for index in (0..parts.len()).filter(|index| parts[*index] != Part::Story) {
            shared(index).for_each(|subject| users.entry(*subject).or_default().push(index));
        }
        for first in (0..parts.len()).filter(|index| shared(*index).next().is_some()) {
            waiting.push(first);
            while let Some(index) = waiting.pop() {
                if parts[index] == Part::Aside {
                    parts[index] = Part::Errand(MoveId(first));
                    waiting.extend(shared(index).filter_map(|subject| users.remove(subject)).flatten());
                }
            }
        }
        parts
    }
}
