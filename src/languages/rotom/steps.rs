//! What a file of tests compiles to, besides its bytes.
//!
//! Each test is a script, so its assignments, conditions, loops and procs are those of any other. A step is
//! compiled as the test of a flag that no game has, and whoever plays the test carries out the step in its place.
//! A step with a condition is followed by that condition's code, which is reached if the flag is taken to be
//! set, and ends at a [`StepKind::Verdict`]. So the condition can be asked at any later time, and in any state.

use crate::base::game::{FlagId, MapId, ObjectId};
use crate::base::source::{Span, Symbol};
use crate::formats::matrix::Tile;

/// The flag of a file's first step. Real flags end far below it.
pub(super) const FIRST_STEP: FlagId = FlagId(0x8000);

#[derive(Default)]
pub(crate) struct Tests {
    /// The name and the header of the test in each slot.
    pub headers: Vec<(String, Span)>,
    pub steps: Vec<Step>,
}

impl Tests {
    pub fn step(&self, flag: FlagId) -> Option<&Step> {
        self.steps.get(usize::from(flag.0.checked_sub(FIRST_STEP.0)?))
    }
}

pub(crate) struct Step {
    pub kind: StepKind,
    pub span: Span,
    /// For a step in a proc: the line of the test that calls it.
    pub call: Option<Span>,
}

pub(crate) enum StepKind {
    Enter(MapId),
    Talk(ObjectName),
    StepOn(Tile),
    Read(Tile),
    Choose(Answer),
    Battle {
        is_won: bool,
    },
    Given {
        command: Symbol,
        values: Vec<u16>,
    },
    GiveItem {
        item: u16,
        count: u16,
    },
    GivePokemon(u16),
    Money(u32),
    Bag {
        is_full: bool,
    },
    /// These three have a condition.
    Expect,
    Wall(Barrier),
    Explore(Vec<MapId>),
    Verdict(bool),
    /// These four are conditions.
    Said(String),
    Offered(String),
    At(MapId),
    Present(ObjectName),
}

/// Maps give one name to different objects, so a name is looked up on the map where the player is.
#[derive(Clone, Copy)]
pub(crate) enum ObjectName {
    Name(Symbol),
    Id(ObjectId),
}

pub(crate) enum Answer {
    Text(String),
    /// Counted from 0.
    Entry(usize),
    Species(u16),
    Cancel,
}

pub(crate) enum Barrier {
    Enter(Vec<MapId>),
    Leave(Vec<MapId>),
    Talk(MapId, ObjectName),
    StepOn(MapId, Tile),
    Read(MapId, Tile),
}
