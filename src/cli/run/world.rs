//! `--world` and `--give`: the player's belongings before and after a run.

use serde_json::{Map, Value, json};

use super::given;
use super::names::Names;
use crate::analysis::decompile::Class;
use crate::analysis::simulate::world::{Belongings, Handler, Scenery, Transaction};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Symbol;
use crate::workspace::model::Stage;

pub(super) fn belongings(gifts: &[String], stage: &Stage<'_>, names: &Names) -> Result<Belongings, Diagnostic> {
    let mut belongings = Belongings::of_new_game(stage.rules());
    for gift in gifts {
        let invalid = |cause: &str| Diagnostic::new(Code::InvalidSetting, format!("Invalid '--give {gift}': {cause}"));
        let (name, count) =
            gift.split_once('=').map_or((gift.trim(), "1"), |(name, count)| (name.trim(), count.trim()));
        let count = given::value(count, names).ok_or_else(|| invalid("the count is not a number"))?;
        let (handler, subject, amount, times) = match (names.classify(Symbol::new(name)), given::value(name, names)) {
            (Some((Class::Item, item)), _) => (Handler::AddItem, item, count, 1),
            (_, Some(species)) if name.starts_with("SPECIES_") => (Handler::GivePokemon, species, 1, count),
            _ => {
                return Err(invalid("it names no item and no species")
                    .suggest(name, names.all().into_iter().map(Symbol::as_str)));
            }
        };
        let transaction = Transaction { handler, subject, amount: amount.into() };
        if (0..times).any(|_| belongings.perform(transaction, stage.rules(), stage, false) == Some(0)) {
            return Err(invalid("there is no room for it"));
        }
    }
    Ok(belongings)
}

/// The text has what differs from before the run, and the JSON all that the player has.
pub(super) struct Summary {
    pub text: String,
    pub json: Value,
}

impl Summary {
    pub fn new(before: &Belongings, after: &Belongings, names: &Names) -> Summary {
        let count = |belongings: &Belongings, item: &u16| belongings.bag.get(item).copied().unwrap_or(0);
        let items = before.bag.keys().filter(|item| !after.bag.contains_key(item)).chain(after.bag.keys());
        let items = items.filter(|item| count(before, item) != count(after, item));
        let mut lines: Vec<_> =
            items.map(|item| format!("{} of {}", count(after, item), names.spell(Class::Item, *item))).collect();
        lines.extend((before.money != after.money).then(|| format!("${}", after.money)));
        lines.extend(after.badges.difference(&before.badges).map(|badge| format!("badge {badge}")));
        let joined = after.party.iter().skip(before.party.len());
        lines.extend(joined.map(|member| {
            format!("{} of species {}", if member.is_egg { "an egg" } else { "a Pokémon" }, member.species)
        }));
        let list = String::from_iter(lines.iter().map(|line| format!("  {line}\n")));
        let bag: Map<_, _> =
            after.bag.iter().map(|(item, count)| (names.spell(Class::Item, *item), json!(count))).collect();
        let party: Vec<_> =
            after.party.iter().map(|member| json!({"species": member.species, "egg": member.is_egg})).collect();
        Summary {
            text: if lines.is_empty() { list } else { format!("The player now has:\n{list}") },
            json: json!({"bag": bag, "money": after.money, "badges": after.badges, "party": party}),
        }
    }
}
