//! Finding the retail game's commands among those of a tree that may have renamed, inserted or
//! deleted some.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::facts::{Fact, GAMES, facts, first_custom};
use super::tree::MOST_PROBED_TOKENS;
use super::{Command, Commands, Role, Table};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::{Game, Opcode};
use crate::base::source::{FilePath, Span, Symbol};
use crate::languages::asm::{Argument, Assembler};

/// From a retail opcode to the one that the same command has here.
pub(super) type Renumbering = BTreeMap<Opcode, Opcode>;

impl Command {
    /// Whether its operands are known from the engine's handler, and not just guessed from its macro.
    pub fn has_facts(&self) -> bool {
        !self.facts.is_empty()
    }
}

impl Commands {
    /// Another game that has a command of this name, and the role that it has there.
    pub fn in_another_game(&self, name: Symbol) -> Option<(Game, Option<Role>)> {
        let is_named = |fact: &Fact| fact.names().any(|known| known.eq_ignore_ascii_case(name.as_str()));
        let mut others = GAMES.into_iter().filter(|game| *game != self.game);
        others.find_map(|game| Some((game, facts(game).into_iter().find(is_named)?.role)))
    }

    /// Gives each retail command its facts and its role. `fresh` makes an assembler that has read the prelude.
    pub(super) fn recognise<'a>(&mut self, fresh: impl Fn() -> Assembler<'a>) -> Renumbering {
        let facts = facts(self.game);
        let anchors = by_name(&facts, &self.table);
        let mut renumbering: Renumbering = anchors.iter().map(|(here, retail)| (*retail, *here)).collect();
        for &here in self.table.keys().filter(|here| !anchors.contains_key(here)) {
            if let Some(retail) = by_position(here, &anchors).filter(|retail| *retail < first_custom(self.game)) {
                renumbering.entry(retail).or_insert(here);
            }
        }
        for (retail, here) in &renumbering {
            let Some(command) = self.table.get_mut(here) else { continue };
            match facts.binary_search_by_key(retail, |fact| fact.opcode).map(|row| &facts[row]) {
                Err(_) => (command.is_known, command.waits) = (true, false),
                Ok(fact) if fact.fits(&command.layouts) => {
                    fact.describe(command);
                    command.instead = fact.instead.and_then(|other| renumbering.get(&other)).copied();
                    if let Some(role) = fact.role {
                        self.roles.entry(role).or_insert(*here);
                    }
                }
                Ok(_) => {}
            }
        }
        for fact in &facts {
            if let Some(role) = fact.role.filter(|role| !self.roles.contains_key(role)) {
                self.broken_roles.extend(mistake_in_macro(fact, fresh()).map(|mistake| (role, mistake)));
            }
        }
        renumbering
    }

    /// The row of this game's command with that role, else of another game's.
    pub(super) fn fact_of(&self, role: Role) -> Fact {
        let mut all = std::iter::once(self.game).chain(GAMES).flat_map(facts);
        all.find(|fact| fact.role == Some(role)).expect("some game has each role")
    }

    pub(super) fn unbound(&self, role: Role) -> Diagnostic {
        if let Some(mistake) = self.broken_roles.get(&role) {
            return mistake.clone();
        }
        let key = role.key();
        let error = Diagnostic::new(Code::UnboundRole, format!("No command is known to have the role '{key}'"));
        let error = error.help(format!("name it in rotom.toml: commands.roles.{key} = \"NAME\""));
        let Some(fact) = facts(self.game).into_iter().find(|fact| fact.role == Some(role)) else {
            return error.note(format!("{} has no such command", self.game));
        };
        let name = fact.names().next().map_or(String::new(), |name| format!("'{name}', "));
        error.note(format!("in {} it is {name}opcode {}, with {}", self.game, fact.opcode, fact.widths()))
    }
}

/// Why the tree's macro for `fact` was not recognised, if that is because it does not assemble.
fn mistake_in_macro(fact: &Fact, mut assembler: Assembler) -> Option<Diagnostic> {
    let definition = fact.names().find_map(|name| assembler.find_macro(Symbol::new(name)))?.clone();
    let nowhere = Span::new(FilePath::root(), 0..0);
    assembler.allow(MOST_PROBED_TOKENS);
    assembler.call(definition.name, &vec![Argument::Number(1, nowhere); definition.parameters.len()], nowhere).ok()?;
    let mut mistake = assembler.finish().1.into_iter().find(|found| found.is_error() && found.reach.calls > 0)?;
    (mistake.statement, mistake.reach.example) = (None, None);
    Some(mistake)
}

fn shift((here, retail): (&Opcode, &Opcode)) -> i32 {
    i32::from(here.0) - i32::from(retail.0)
}

/// The retail opcode of each command that has one of its known names.
fn by_name(facts: &[Fact], table: &Table) -> BTreeMap<Opcode, Opcode> {
    // Older trees write the same names in snake case.
    let plain = |name: &str| name.replace('_', "").to_ascii_lowercase();
    let named: FxHashMap<_, _> = table.values().map(|command| (plain(command.name.as_str()), command)).collect();
    let (mut anchors, mut last_shift) = (BTreeMap::new(), 0);
    let mut in_order = Vec::new();
    for fact in facts {
        // Some names have moved from one command to another, so the nearest bearer is taken.
        let found = (fact.names().filter_map(|name| named.get(&plain(name))))
            .filter(|command| !anchors.contains_key(&command.opcode) && fact.fits(&command.layouts))
            .min_by_key(|command| shift((&command.opcode, &fact.opcode)).abs_diff(last_shift));
        if let Some(command) = found {
            last_shift = shift((&command.opcode, &fact.opcode));
            anchors.insert(command.opcode, fact.opcode);
            in_order.push((fact, command.opcode, last_shift));
        }
    }
    // One name out of step, while its place is taken by a command that fits, once meant another command.
    for window in in_order.windows(3) {
        let [(.., before), (fact, here, own), (.., after)] = *window else { continue };
        let expected =
            u16::try_from(i32::from(fact.opcode.0) + before).ok().and_then(|opcode| table.get(&Opcode(opcode)));
        if before == after
            && own != before
            && fact.role.is_none()
            && expected.is_some_and(|command| fact.fits(&command.layouts))
        {
            anchors.remove(&here);
        }
    }
    anchors
}

/// A command between two that have moved equally far has moved with them.
fn by_position(here: Opcode, anchors: &BTreeMap<Opcode, Opcode>) -> Option<Opcode> {
    let before = anchors.range(..here).next_back().map_or(0, shift);
    let after = anchors.range(here..).next().map_or(0, shift);
    u16::try_from(i32::from(here.0) - before).ok().filter(|_| before == after).map(Opcode)
}
