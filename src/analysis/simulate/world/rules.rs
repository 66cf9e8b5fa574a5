//! What the engine's handlers do to the world, and the limits that they keep.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::base::game::{FlagId, Opcode, ScriptId, VarId};
use crate::base::source::Symbol;
use crate::languages::commands::{Command, Role};

/// What a command does. Its operands are taken in binary order, with its results left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Handler {
    /// The next four take an item and a count.
    AddItem,
    RemoveItem,
    ItemFits,
    HasItem,
    CountItem,
    PocketOfItem,
    /// Whether the item is a TM or an HM.
    IsMachine,
    IsPlate,
    AddMoney,
    RemoveMoney,
    HasMoney,
    GiveBadge,
    HasBadge,
    CountBadges,
    /// Its first operand is the species.
    GivePokemon,
    GiveEgg,
    CountParty,
    CountHatched,
    CountEggs,
    FirstHatched,
    /// 0 for an egg.
    SpeciesInSlot,
    HasHatched,
    HasSpeciesOrItsEgg,
    /// The player picks a starter, which goes to the starter's variable.
    PickStarter,
    /// The player picks a starter, which joins the party.
    TakeStarter,
    SetStarter,
    GetStarter,
    /// These three name a flag. Any other name is a switch that only they can see.
    TurnsOn(Symbol),
    TurnsOff(Symbol),
    IsOn(Symbol),
    /// Mode 1 turns it on, and mode 2 asks.
    NationalDex,
    /// The game crashes if the object that it names first is not on the map.
    NeedsObject,
    /// The same, and its second operand says whether the object comes along to other maps.
    KeepsObject,
    /// How the trainer who is spoken to moves, as the map's events have it.
    MovementOfTrainer,
    CurrentMap,
    /// The trainer whose script the event started.
    CurrentTrainer,
    /// A battle after which the map comes back even if it is lost.
    Battle,
    LostBattle,
    /// Its result for a player who presses nothing but A, and uses no item.
    Gives(u16),
    /// Only the game knows its result, which is below this number.
    GivesBelow(u16),
}

impl Handler {
    /// Whether a test's `given` can ever stand in for it.
    pub fn may_ask(self) -> bool {
        use Handler::*;
        matches!(
            self,
            NeedsObject
                | MovementOfTrainer
                | PocketOfItem
                | IsMachine
                | IsPlate
                | CurrentMap
                | CurrentTrainer
                | LostBattle
                | GivesBelow(_)
        )
    }
}

pub(crate) struct Rules {
    pub handlers: FxHashMap<Opcode, Handler>,
    /// Of the names that handlers turn on and off, those that are flags.
    pub flags: FxHashMap<Symbol, FlagId>,
    /// How many different items each pocket holds, by the pocket's number.
    pub pocket_sizes: Vec<Option<usize>>,
    pub machine_pocket: u16,
    pub most_of_item: u16,
    pub most_of_machine: u16,
    pub plates: Option<RangeInclusive<u16>>,
    pub starting_money: u32,
    pub most_money: u32,
    pub starters: Vec<(u16, Symbol)>,
    pub starter_variable: Option<VarId>,
    /// A blackout turns it off.
    pub partner: Option<Symbol>,
    pub new_game: Option<ScriptId>,
    /// The first id of each range whose slots are the trainers, in rising order.
    pub trainer_scripts: Vec<ScriptId>,
}

impl Rules {
    pub fn handler(&self, command: &Command) -> Option<Handler> {
        match command.role {
            Some(Role::AddItem) => Some(Handler::AddItem),
            Some(Role::RemoveItem) => Some(Handler::RemoveItem),
            _ => self.handlers.get(&command.opcode).copied(),
        }
    }
}
