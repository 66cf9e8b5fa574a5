//! Which numbers are variables.

use std::fmt;
use std::ops::RangeInclusive;

use super::{Engine, VarId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Variables {
    /// Kept in the save file.
    pub saved: RangeInclusive<u16>,
    /// Lost when the script ends.
    pub local: RangeInclusive<u16>,
}

impl Variables {
    /// The ranges that a tree's headers give, and the engine's where they are silent.
    pub fn read(engine: &Engine, constant: impl Fn(&str) -> Option<i64>) -> Variables {
        let bound = |name: &str| u16::try_from(constant(name)?).ok();
        let counted =
            |first: &str, count: &str| Some(bound(first)?..=bound(first)?.checked_add(bound(count)?.checked_sub(1)?)?);
        // `VARS_END` is one past the last in a tree with no `NUM_VARS`, but `SCRIPT_LOCAL_VARS_END` is the last.
        let saved = || Some(bound("VARS_START")?..=bound("VARS_END")?.saturating_sub(1));
        let local = || Some(bound("SCRIPT_LOCAL_VARS_START")?..=bound("SCRIPT_LOCAL_VARS_END")?);
        Variables {
            saved: counted("VAR_BASE", "NUM_VARS")
                .or_else(saved)
                .unwrap_or(VarId::FIRST.0..=engine.last_saved_variable.0),
            local: local().or(counted("SPECIAL_VAR_BASE", "NUM_SPECIAL_VARS")).unwrap_or(0x8000..=0x800D),
        }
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
