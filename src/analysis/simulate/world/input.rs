//! What the player can do, what the game waits for, and how a play can fail.

use crate::analysis::simulate::{Choice, Halt, Menu, Message, Place, Question, Stop};
use crate::base::game::{MapId, ObjectId, ScriptId, VarId};
use crate::formats::matrix::Tile;

/// What a player who is free to move can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Move {
    Enter(MapId),
    Talk(ObjectId),
    Step(Tile),
    Read(Tile),
}

/// What a waiting script can be told.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reply {
    Choose(Choice),
    Battle { is_won: bool },
    Starter(u16),
    Result(Question, u16),
    Bag { is_full: bool },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Input {
    Move(Move),
    Reply(Reply),
}

/// What the game is waiting for.
#[derive(Clone, Debug)]
pub(crate) enum Wait {
    Move,
    Menu(Place, Menu),
    Battle(Place),
    Starter(Place),
    /// The place is where the script needs it. A frame table or a trigger has none.
    Result(Option<Place>, Question),
    Bag,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Failure {
    Halt(Halt),
    /// An event or an init script names a script that cannot be started.
    CannotStart(ScriptId, Stop),
    /// The script at this place leaves its row of the frame table true.
    FrameLoop(Place, VarId),
    NoMessage(Place, Message),
    /// The command follows a null pointer, since this object is not on the map.
    NoObject(Place, ObjectId),
    /// With the command that leads there, if one does.
    NoMap(Option<Place>, MapId),
    /// The move needs a map, or an object or an event that the map does not have now.
    Impossible(Move),
}

/// Why an instruction has not been carried out.
pub(crate) enum Pause {
    Wait(Wait),
    Fail(Failure),
}

impl From<Failure> for Pause {
    fn from(failure: Failure) -> Pause {
        Pause::Fail(failure)
    }
}
