//! The numbers that scripts are made of, each with its own type.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $format:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(transparent)]
        pub(crate) struct $name(pub u16);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, $format, self.0)
            }
        }
    };
}

id!(VarId, "{:#06X}");
id!(FlagId, "{}");
id!(TrainerId, "{}");
id!(MapId, "{}");
id!(SpriteId, "{}");
id!(
    /// An object's number on its map.
    ObjectId,
    "{}"
);
id!(Opcode, "{}");
id!(MovementId, "{}");
id!(
    /// A message's position in its bank.
    MessageId,
    "{}"
);
id!(
    /// A bank's position in the text archive.
    BankId,
    "{}"
);
id!(
    /// What events and `CallCommonScript` name: a slot of the map's own file, or of a shared file
    /// from [`ScriptId::FIRST_SHARED`] up.
    ScriptId,
    "{}"
);
id!(
    /// A place in a jump table, counted from 1.
    Slot,
    "{}"
);

impl VarId {
    /// An operand that takes a value or a variable is read as a variable from here up.
    pub const FIRST: VarId = VarId(0x4000);
    /// Variables from here up are not saved, and last only as long as a script.
    pub const FIRST_LOCAL: VarId = VarId(0x8000);
    pub const RESULT: VarId = VarId(0x800C);
    /// It holds the object that the player talks to.
    pub const LAST_TALKED: VarId = VarId(0x800D);
}

impl ObjectId {
    pub const PLAYER: ObjectId = ObjectId(0xFF);
}

impl FlagId {
    /// Stands for "no flag": the engine neither sets it nor finds it set.
    pub const NONE: FlagId = FlagId(0);
}

impl MovementId {
    pub const END: MovementId = MovementId(0xFE);
}

impl ScriptId {
    pub const FIRST_SHARED: ScriptId = ScriptId(2000);

    /// The range of shared scripts that this id is in, or None for the map's own file, and the slot
    /// there. `ranges` are in rising order of their `first` id.
    pub fn locate<R>(self, ranges: &[R], first: impl Fn(&R) -> ScriptId) -> Option<(Option<&R>, Slot)> {
        match ranges.iter().rfind(|range| first(range) <= self) {
            Some(range) => Some((Some(range), Slot((self.0 - first(range).0).saturating_add(1)))),
            None => (1..ScriptId::FIRST_SHARED.0).contains(&self.0).then_some((None, Slot(self.0))),
        }
    }
}

impl Slot {
    /// Counted from 0. None for slot 0, which does not exist.
    pub fn index(self) -> Option<usize> {
        usize::from(self.0).checked_sub(1)
    }
}
