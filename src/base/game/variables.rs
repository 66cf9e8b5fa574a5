//! Which numbers are variables.

use std::fmt;
use std::ops::RangeInclusive;

use super::{Game, VarId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Variables {
    /// Kept in the save file.
    pub saved: RangeInclusive<u16>,
    /// Lost when the script ends.
    pub local: RangeInclusive<u16>,
}

impl Variables {
    pub fn retail(game: Game) -> Variables {
        let last_saved = if game == Game::HeartGold { 0x416F } else { 0x411F };
        Variables { saved: VarId::FIRST.0..=last_saved, local: 0x8000..=0x800D }
    }

    /// The ranges that a tree's headers give, and the retail ones where they are silent.
    pub fn read(game: Game, constant: impl Fn(&str) -> Option<i64>) -> Variables {
        let retail = Variables::retail(game);
        let bound = |name: &str| u16::try_from(constant(name)?).ok();
        let counted =
            |first: &str, count: &str| Some(bound(first)?..=bound(first)?.checked_add(bound(count)?.checked_sub(1)?)?);
        let (saved, local) = match game {
            Game::HeartGold => (counted("VAR_BASE", "NUM_VARS"), counted("SPECIAL_VAR_BASE", "NUM_SPECIAL_VARS")),
            // `VARS_END` is one past the last, but `SCRIPT_LOCAL_VARS_END` is the last.
            Game::Platinum | Game::DiamondPearl => (
                bound("VARS_START").zip(bound("VARS_END")).map(|(first, end)| first..=end.saturating_sub(1)),
                bound("SCRIPT_LOCAL_VARS_START").zip(bound("SCRIPT_LOCAL_VARS_END")).map(|(first, last)| first..=last),
            ),
        };
        Variables { saved: saved.unwrap_or(retail.saved), local: local.unwrap_or(retail.local) }
    }

    /// The variable with this number, if there is one.
    pub fn get(&self, number: i64) -> Option<VarId> {
        u16::try_from(number).ok().filter(|id| self.saved.contains(id) || self.local.contains(id)).map(VarId)
    }
}

impl fmt::Display for Variables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c, d] =
            [self.saved.start(), self.saved.end(), self.local.start(), self.local.end()].map(|id| VarId(*id));
        write!(f, "{a} to {b} and {c} to {d}")
    }
}
