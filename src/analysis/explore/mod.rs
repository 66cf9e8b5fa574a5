//! Tries every order of play on some maps, to learn whether a goal can always still be reached.
//!
//! It is a breadth-first search over the moments at which the game waits. States that differ only in what no script
//! reads are one. What scripts read is learnt by playing them, so the search is repeated until it learns nothing new.

mod footprints;
mod graph;
mod guesses;
mod round;

use crate::analysis::simulate::world::{Given, Input, Move, Scenery, State, Wait, Witness};
use crate::analysis::simulate::{Access, Place, Subject};
use crate::base::diagnostic::Diagnostic;
use crate::base::game::MapId;
use footprints::{Footprints, MoveId};
use round::Round;

/// Something that a wall can keep the player from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Way {
    Enter(MapId),
    Leave(MapId),
    On(MapId, Move),
}

#[derive(Clone, Copy)]
pub(crate) enum Condition {
    Goal,
    /// The wall at this position lets the player through.
    Opens(usize),
}

pub(crate) type Judge<'a> = &'a dyn Fn(Condition, &State, &mut dyn Witness) -> Result<bool, Diagnostic>;

pub(crate) struct Search<'a> {
    pub scenery: &'a dyn Scenery,
    pub start: State,
    pub wait: Wait,
    /// Each of a command's values is tried wherever its result is needed.
    pub given: &'a Given,
    pub maps: &'a [MapId],
    pub walls: Vec<&'a [Way]>,
    pub holds: Judge<'a>,
    pub most_states: usize,
}

pub(crate) struct Explored {
    pub verdict: Verdict,
    pub states: usize,
    /// Where each gift is given that can be had without end, and a play that ends by taking it.
    pub endless_gifts: Vec<(Place, Vec<Input>)>,
}

/// Each play is a shortest one.
pub(crate) enum Verdict {
    Proved,
    /// With the play that gets furthest.
    Unreachable(Vec<Input>),
    DeadEnd(Vec<Input>),
    /// After this play a script never lets the player do anything again.
    Hangs(Vec<Input>),
    /// The last input of this play makes a script fail, or need a result for which there is nothing to try.
    Stops(Vec<Input>),
    Unfinished,
}

impl Search<'_> {
    /// `witness` is told of every instruction that is carried out. The error is that of a condition.
    pub fn run(mut self, witness: &mut dyn Witness) -> Result<Explored, Diagnostic> {
        self.start.share(self.scenery.commands().engine());
        let mut footprints = Footprints::new(self.start.belongings.money);
        footprints.note(MoveId::STORY, Access::Read, Subject::Warp);
        // A blackout takes the player nowhere that walking would not, unless a wall is in the way.
        if self.walls.iter().copied().flatten().any(|way| matches!(way, Way::Leave(_))) {
            footprints.note(MoveId::STORY, Access::Read, Subject::BlackOut);
        }
        loop {
            footprints.has_grown = false;
            let explored = Round::new(&self, &mut footprints, witness).run()?;
            if !footprints.has_grown || matches!(explored.verdict, Verdict::Unfinished) {
                return Ok(explored);
            }
        }
    }
}
