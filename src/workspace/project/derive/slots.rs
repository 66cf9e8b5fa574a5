//! The two jump tables that grow with the game's data.

use super::list;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::expr::{self, Kind, Syntax};
use crate::base::source::Source;
use crate::formats::headers::tokens_of;

const MOST_SLOTS: i64 = 1 << 16;

pub(super) fn trainers(list: &Source) -> Result<String, Diagnostic> {
    let mut trainers = list::counted(list)?;
    trainers.pop_if(|(name, _)| name.starts_with("MAX_"));
    Ok("ScriptEntry Battles_Trainer\n".repeat(trainers.len())
        + "ScriptEntry Battles_ApproachingTrainer\nScriptEntryEnd\n")
}

/// One slot for each flag up to the highest that a hidden item uses.
pub(super) fn hidden_items(table: &Source, flags: Option<&Source>) -> Result<String, Diagnostic> {
    const FIRST_FLAG: &str = "HIDDEN_ITEM_FLAGS_START";
    let flags: rustc_hash::FxHashMap<_, _> = flags.map(list::counted).transpose()?.into_iter().flatten().collect();
    let tokens = tokens_of(table, None);
    let (mut slots, mut terms) = (0, Vec::new());
    for (at, pair) in tokens.windows(2).enumerate() {
        if !pair[1].is_name("HIDDEN_ITEM_ENTRY") || pair[0].is_name("define") {
            continue;
        }
        let call = tokens[at + 2..]
            .split(|token| token.kind == Kind::Close || token.is_name("HIDDEN_ITEM_ENTRY"))
            .next()
            .unwrap_or_default();
        let flag = call.split(|token| token.kind == Kind::Comma).nth(3).unwrap_or_default();
        expr::parse(flag, Syntax::C, pair[1].span, &mut terms)?;
        let value = expr::evaluate(&terms, Syntax::C, |name| flags.get(name.as_str()).copied());
        let index = value.map_err(expr::Fault::diagnostic)?.saturating_sub(flags.get(FIRST_FLAG).copied().unwrap_or(0));
        if !(0..MOST_SLOTS).contains(&index) {
            let error = Diagnostic::new(Code::ValueOutOfRange, "This is not a hidden item's flag").at(flag[0].span);
            return Err(error.help(format!("use a flag from {FIRST_FLAG} on")));
        }
        slots = slots.max(index as usize + 1);
    }
    Ok("ScriptEntry HiddenItems_Item\n".repeat(slots) + "ScriptEntryEnd\n")
}
