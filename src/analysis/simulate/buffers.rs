//! Filling in a message's placeholders.

use std::collections::BTreeMap;

use crate::analysis::decode::Instruction;
use crate::base::effect::Effect;
use crate::base::game::VarId;
use crate::languages::commands::Role;

/// What the script has put in the slots that a message's placeholders name.
#[derive(Clone, Default)]
pub(crate) struct Buffers(BTreeMap<u32, String>);

impl Buffers {
    pub fn note(&mut self, instruction: &Instruction, values: &[u32], item_name: impl Fn(u16) -> String) {
        let content = match (instruction.role(), values) {
            (Some(Role::BufferPlayerName), _) => Some("<player>".into()),
            (Some(Role::BufferRivalName), _) => Some("<rival>".into()),
            (Some(Role::BufferSpeciesName), &[_, species, ..]) if species < VarId::FIRST.0.into() => {
                Some(format!("<species {species}>"))
            }
            (Some(Role::BufferMoveName), &[_, id]) if id < VarId::FIRST.0.into() => Some(format!("<move {id}>")),
            // A variable's number is left where its value is unknown.
            (_, &[_, value]) if value == instruction.values[1] && value >= VarId::FIRST.0.into() => None,
            (Some(Role::BufferNumber), [_, value]) => Some(value.to_string()),
            (Some(Role::BufferItemName), &[_, item]) => Some(format!("<{}>", item_name(item as u16))),
            _ => None,
        };
        let fills = |effect: &Effect<_>| matches!(effect, Effect::FillBuffer(Some(_)));
        let fills_one = instruction.effects.iter().any(fills)
            || !instruction.command.is_known && instruction.command.name.folded().as_str().starts_with("buffer");
        match (values.first(), content) {
            (Some(slot), Some(content)) => _ = self.0.insert(*slot, content),
            (Some(slot), None) if fills_one => _ = self.0.remove(slot),
            _ if instruction.has(Effect::FillBuffer(None)) => self.0.clear(),
            _ => {}
        }
    }

    /// Replaces each `{STRVAR_n kind, slot, ...}` whose content is known.
    pub fn fill(&self, text: &str) -> String {
        let content = |inside: &str| self.0.get(&inside.strip_prefix("STRVAR_")?.split(", ").nth(1)?.parse().ok()?);
        let mut parts = text.split('{');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part.split_once('}').and_then(|(inside, rest)| Some((content(inside)?, rest))) {
                Some((content, rest)) => filled.extend([content, rest]),
                None => filled.extend(["{", part]),
            }
        }
        filled
    }
}
