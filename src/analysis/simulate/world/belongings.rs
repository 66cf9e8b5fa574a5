//! The Bag, the money, the badges and the party.

use std::collections::{BTreeMap, BTreeSet};

use super::{Handler, Items, Rules};
use crate::analysis::decode::Instruction;
use crate::analysis::simulate::interpreter::Interpreter;
use crate::analysis::simulate::{Access, Stop, Subject};

const PARTY_SIZE: usize = 6;

#[derive(Clone, Debug, Default)]
pub(crate) struct Belongings {
    /// How many of each item, and never 0.
    pub bag: BTreeMap<u16, u16>,
    pub money: u32,
    pub badges: BTreeSet<u16>,
    pub party: Vec<Pokemon>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pokemon {
    pub species: u16,
    pub is_egg: bool,
}

/// A command on the player's belongings, with the values of its operands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transaction {
    pub handler: Handler,
    /// The item, the badge, the species or the party's slot.
    pub subject: u16,
    /// Of the item, or of money.
    pub amount: u32,
}

impl Transaction {
    /// None for any other command, and for one that lacks the handler's operands.
    pub(in crate::analysis::simulate) fn of(
        instruction: &Instruction,
        rules: &Rules,
        interpreter: &mut Interpreter,
    ) -> Result<Option<Transaction>, Stop> {
        let Some(handler) = rules.handler(instruction.command) else { return Ok(None) };
        use Handler::*;
        let (has_subject, has_amount) = match handler {
            AddItem | RemoveItem | ItemFits | HasItem => (true, true),
            AddMoney | RemoveMoney | HasMoney => (false, true),
            CountItem | PocketOfItem | IsMachine | IsPlate | GiveBadge | HasBadge => (true, false),
            GivePokemon | GiveEgg | SpeciesInSlot | HasHatched | HasSpeciesOrItsEgg => (true, false),
            CountBadges | CountParty | CountHatched | CountEggs | FirstHatched => (false, false),
            _ => return Ok(None),
        };
        let mut inputs = interpreter.inputs(instruction)?.into_iter();
        let mut take = |is_there| if is_there { inputs.next() } else { Some(0) };
        let operands = take(has_subject).zip(take(has_amount));
        Ok(operands.map(|(subject, amount)| Transaction { handler, subject: subject as u16, amount }))
    }

    /// Whether there is room for a gift is left out, since a search tries a full Bag by itself.
    pub(super) fn accesses(self) -> impl Iterator<Item = (Access, Subject)> {
        use Handler::*;
        let (item, enough) = (Subject::Item(self.subject), Access::ReadUpTo(self.amount));
        let (subject, accesses) = match self.handler {
            AddItem => (item, [Some(Access::Adjust), None]),
            RemoveItem => (item, [Some(enough), Some(Access::Adjust)]),
            HasItem => (item, [Some(enough), None]),
            CountItem => (item, [Some(Access::Read), None]),
            AddMoney | RemoveMoney => (Subject::Money, [Some(Access::Adjust), None]),
            HasMoney => (Subject::Money, [Some(enough), None]),
            GiveBadge => (Subject::Badges, [Some(Access::Adjust), None]),
            HasBadge | CountBadges => (Subject::Badges, [Some(Access::Read), None]),
            GivePokemon | GiveEgg => (Subject::Party, [Some(Access::Adjust), None]),
            ItemFits | PocketOfItem | IsMachine | IsPlate => (item, [None, None]),
            _ => (Subject::Party, [Some(Access::Read), None]),
        };
        accesses.into_iter().flatten().map(move |access| (access, subject))
    }
}

impl Belongings {
    pub fn of_new_game(rules: &Rules) -> Belongings {
        Belongings { money: rules.starting_money, ..Belongings::default() }
    }

    /// Gives the command's result. None where it has none, or where the decomp does not tell it.
    pub fn perform(
        &mut self,
        transaction: Transaction,
        rules: &Rules,
        items: &dyn Items,
        is_bag_full: bool,
    ) -> Option<u16> {
        let Transaction { handler, subject, amount } = transaction;
        let held = u32::from(self.bag.get(&subject).copied().unwrap_or(0));
        let hatched = || self.party.iter().filter(|member| !member.is_egg);
        // The engine looks for the item's slot first, so it lacks even 0 of an item that has none.
        let has_item = held > 0 && held >= amount;
        Some(match handler {
            Handler::ItemFits | Handler::AddItem => {
                let fits = !is_bag_full && self.has_room(subject, held + amount, rules, items);
                if fits && handler == Handler::AddItem {
                    self.hold(subject, held + amount);
                }
                fits.into()
            }
            Handler::HasItem | Handler::RemoveItem => {
                if has_item && handler == Handler::RemoveItem {
                    self.hold(subject, held - amount);
                }
                has_item.into()
            }
            Handler::CountItem => held as u16,
            Handler::PocketOfItem => items.pocket(subject)?,
            Handler::IsMachine => (items.pocket(subject)? == rules.machine_pocket).into(),
            Handler::IsPlate => rules.plates.as_ref()?.contains(&subject).into(),
            Handler::AddMoney => {
                self.money = self.money.saturating_add(amount).min(rules.most_money);
                return None;
            }
            Handler::RemoveMoney => {
                self.money = self.money.saturating_sub(amount);
                return None;
            }
            Handler::HasMoney => (self.money >= amount).into(),
            Handler::GiveBadge => {
                self.badges.insert(subject);
                return None;
            }
            Handler::HasBadge => self.badges.contains(&subject).into(),
            Handler::CountBadges => self.badges.len() as u16,
            Handler::GivePokemon | Handler::GiveEgg => {
                let fits = self.party.len() < PARTY_SIZE;
                self.party.extend(fits.then_some(Pokemon { species: subject, is_egg: handler == Handler::GiveEgg }));
                fits.into()
            }
            Handler::CountParty => self.party.len() as u16,
            Handler::CountHatched => hatched().count() as u16,
            Handler::CountEggs => (self.party.len() - hatched().count()) as u16,
            Handler::FirstHatched => self.party.iter().position(|member| !member.is_egg).unwrap_or(0) as u16,
            Handler::SpeciesInSlot => {
                self.party.get(usize::from(subject)).filter(|member| !member.is_egg).map_or(0, |member| member.species)
            }
            Handler::HasHatched => hatched().any(|member| member.species == subject).into(),
            Handler::HasSpeciesOrItsEgg => self.party.iter().any(|member| member.species == subject).into(),
            _ => return None,
        })
    }

    /// An item has one slot at most, so more than that holds does not fit, however empty the pocket.
    fn has_room(&self, item: u16, total: u32, rules: &Rules, items: &dyn Items) -> bool {
        let pocket = items.pocket(item);
        if self.bag.contains_key(&item) {
            let most = if pocket == Some(rules.machine_pocket) { rules.most_of_machine } else { rules.most_of_item };
            return total <= most.into();
        }
        let size = pocket.and_then(|pocket| *rules.pocket_sizes.get(usize::from(pocket))?);
        size.is_none_or(|size| {
            self.bag.len() < size || self.bag.keys().filter(|other| items.pocket(**other) == pocket).count() < size
        })
    }

    fn hold(&mut self, item: u16, count: u32) {
        match count {
            0 => self.bag.remove(&item),
            _ => self.bag.insert(item, count as u16),
        };
    }
}
