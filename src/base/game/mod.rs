//! Plain facts about the games and their script engine.

mod condition;
mod engine;
mod ids;
mod variables;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub(crate) use condition::Condition;
pub(crate) use engine::{Engine, EngineSettings};
pub(crate) use ids::{
    BankId, FlagId, MapId, MessageId, MovementId, ObjectId, Opcode, ScriptId, Slot, SpriteId, TrainerId, VarId,
};
pub(crate) use variables::Variables;

/// Returns that the engine remembers. It loses one more without a word.
pub(crate) const CALL_DEPTH: usize = 19;
/// The size of a menu's array, which the engine does not check.
pub(crate) const MENU_ENTRIES: usize = 28;
/// The result of a menu that was left with B.
pub(crate) const MENU_CANCELLED: u16 = 0xFFFE;
/// The hover text of a list entry that has none.
pub(crate) const NO_HOVER: MessageId = MessageId(255);
/// Signposts of the types below this have a map or an arrow beside the text.
pub(crate) const PLAIN_SIGNPOST: u32 = 2;
/// The results of a yes/no menu.
pub(crate) const YES: u16 = 0;
pub(crate) const NO: u16 = 1;

/// What choosing a list's entry gives. The engine keeps a byte of the entry's value, and takes one
/// such byte for a heading, which cannot be chosen.
pub(crate) fn list_result(value: u16) -> Option<u16> {
    const HEADING: u16 = 0xFA;
    Some(value & 0xFF).filter(|result| *result != HEADING)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) enum Game {
    DiamondPearl,
    Platinum,
    HeartGold,
}

impl Game {
    pub fn name(self) -> &'static str {
        match self {
            Game::DiamondPearl => "Diamond/Pearl",
            Game::Platinum => "Platinum",
            Game::HeartGold => "HeartGold/SoulSilver",
        }
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}

impl FromStr for Game {
    type Err = String;

    /// Case, spaces and punctuation do not matter.
    fn from_str(name: &str) -> Result<Game, String> {
        let letters: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
        match letters.to_ascii_lowercase().as_str() {
            "dp" | "diamond" | "pearl" | "diamondpearl" => Ok(Game::DiamondPearl),
            "pt" | "platinum" => Ok(Game::Platinum),
            "hgss" | "heartgold" | "soulsilver" | "heartgoldsoulsilver" => Ok(Game::HeartGold),
            _ => Err(format!("unknown game '{name}', expected 'Platinum', 'HGSS' or 'DP'")),
        }
    }
}

impl TryFrom<String> for Game {
    type Error = String;
    fn try_from(name: String) -> Result<Game, String> {
        name.parse()
    }
}

/// The spelling of `game_family` in `rotom.toml`.
impl From<Game> for String {
    fn from(game: Game) -> String {
        match game {
            Game::DiamondPearl => "DP",
            Game::Platinum => "Platinum",
            Game::HeartGold => "HGSS",
        }
        .into()
    }
}
