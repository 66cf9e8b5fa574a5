//! What no macro states: what the retail engines do with each command's operands.
//!
//! A row is `opcode names (operands) traits role`. The names are those that the command's macro
//! has had, and serve only to find it in a tree. Operands are in binary order; `|` separates the
//! layouts of a command whose first operand is a mode, and `=` lists the modes (none: all others).
//! A command that only takes plain numbers and returns at once has no row.

use super::{Command, Kind, Layout, Role, Text, TextBank, TextPlace};
use crate::base::game::{Game, MessageId, Opcode, VarId};
use crate::formats::bytecode::Width;

pub(super) const GAMES: [Game; 3] = [Game::Platinum, Game::HeartGold, Game::DiamondPearl];

#[derive(Clone)]
pub(super) struct Fact {
    pub opcode: Opcode,
    names: &'static str,
    operands: &'static str,
    pub waits: bool,
    pub opens_message: bool,
    releases: bool,
    resets: Option<u32>,
    pub role: Option<Role>,
}

pub(super) fn facts(game: Game) -> Vec<Fact> {
    let table = match game {
        Game::DiamondPearl => include_str!("facts/diamond.txt"),
        Game::Platinum => include_str!("facts/platinum.txt"),
        Game::HeartGold => include_str!("facts/heartgold.txt"),
    };
    table.lines().filter(|line| !line.starts_with('#')).map(|line| Fact::parse(line).expect("a valid row")).collect()
}

/// The first opcode that the retail game does not have.
pub(super) fn first_custom(game: Game) -> Opcode {
    match game {
        Game::DiamondPearl => Opcode(721),
        Game::Platinum => Opcode(840),
        Game::HeartGold => Opcode(853),
    }
}

impl Fact {
    fn parse(line: &'static str) -> Option<Fact> {
        let (opcode, rest) = line.split_once(' ')?;
        let (names, rest) = rest.split_once('(')?;
        let (operands, traits) = rest.split_once(')')?;
        let opcode = Opcode(opcode.parse().ok()?);
        let mut fact = Fact {
            opcode,
            names,
            operands,
            waits: false,
            opens_message: false,
            releases: false,
            resets: None,
            role: None,
        };
        for word in traits.split_ascii_whitespace() {
            match word {
                "waits" => fact.waits = true,
                "opens" => fact.opens_message = true,
                "releases" => fact.releases = true,
                _ if let Some(mode) = word.strip_prefix("resets=") => fact.resets = Some(mode.parse().ok()?),
                role => fact.role = Some(Role::from_key(role)?),
            }
        }
        Some(fact)
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.names.split_ascii_whitespace()
    }

    pub fn has_modes(&self) -> bool {
        self.operands.contains('=')
    }

    /// None for a mode in which the other operands, if any, are plain.
    pub fn operands(&self, mode: Option<u32>) -> Option<impl Iterator<Item = (Width, Kind)>> {
        let layout = self.operands.split('|').find(|layout| match layout.split_once('=') {
            None => true,
            Some((_, rest)) => rest
                .split(' ')
                .take(1)
                .flat_map(|modes| modes.split(','))
                .any(|listed| mode.is_some_and(|mode| listed.parse() == Ok(mode))),
        })?;
        Some(layout.split_ascii_whitespace().map(operand))
    }

    pub fn modes(&self) -> impl Iterator<Item = u32> {
        let lists = self.operands.split_ascii_whitespace().filter_map(|word| Some(word.split_once('=')?.1));
        lists.flat_map(|list| list.split(',')).filter_map(|mode| mode.parse().ok())
    }

    /// For messages about a command that has no modes.
    pub fn widths(&self) -> String {
        describe_widths(self.operands(None).into_iter().flatten().map(|(width, _)| width))
    }

    /// Gives a command that [fits](Fact::fits) all that this row knows.
    pub fn describe(&self, command: &mut Command) {
        (command.role, command.is_known, command.waits) = (self.role, true, self.waits);
        (command.releases, command.resets) = (self.releases, self.resets);
        command.ends = matches!(self.role, Some(Role::End | Role::Return | Role::Jump));
        for mode in self.modes() {
            if let Some(general) = command.layout(Some(mode)).filter(|layout| layout.mode.is_none()) {
                command.layouts.insert(0, Layout { mode: Some(mode), ..general.clone() });
            }
        }
        for layout in &mut command.layouts {
            let known: Vec<_> = self.operands(layout.mode).into_iter().flatten().collect();
            if known.iter().map(|(width, _)| *width).eq(layout.widths()) {
                for (operand, (_, kind)) in layout.operands.iter_mut().zip(known) {
                    if kind.is_relative() || !operand.kind.is_relative() {
                        operand.kind = kind;
                    }
                }
            }
        }
        command.opens_message = self.opens_message || command.shows_dialog();
    }

    /// Whether a command with these layouts can be the one that this row describes.
    pub fn fits(&self, layouts: &[Layout]) -> bool {
        let same = |mode, layout: &Layout| {
            self.operands(mode).is_some_and(|operands| operands.map(|(width, _)| width).eq(layout.widths()))
        };
        if !self.has_modes() {
            return layouts.iter().all(|layout| same(None, layout));
        }
        self.modes().any(|mode| {
            let layout = layouts.iter().find(|layout| layout.mode.is_none_or(|own| own == mode));
            layout.is_some_and(|layout| same(Some(mode), layout))
        })
    }
}

pub(super) fn describe_widths(widths: impl Iterator<Item = Width>) -> String {
    let widths: Vec<_> = widths.map(|width| format!("u{}", 8 * width.bytes())).collect();
    if widths.is_empty() { "no operands".into() } else { format!("the operands {}", widths.join(", ")) }
}

fn operand(word: &str) -> (Width, Kind) {
    use TextBank::{Local, Menu, Operand};
    use TextPlace::{Dialog, Entry, Hover, Sign};
    const BYTE: u16 = u8::MAX as u16;
    const VALUE: u16 = VarId::FIRST.0 - 1;
    let text = |reach, flexible, bank, place| Kind::Text(Text { reach: MessageId(reach), flexible, bank, place });
    match word.split_once('=').map_or(word, |(kind, _)| kind) {
        "u8" => (Width::U8, Kind::Plain),
        "u16" => (Width::U16, Kind::Plain),
        "u32" => (Width::U32, Kind::Plain),
        "flex" => (Width::U16, Kind::Flexible),
        "in" => (Width::U16, Kind::Read),
        "out" => (Width::U16, Kind::Write),
        "bool" => (Width::U16, Kind::Boolean),
        "inout" => (Width::U16, Kind::Update),
        "code" => (Width::U32, Kind::Code),
        "action" => (Width::U32, Kind::Action),
        "condition" => (Width::U8, Kind::Condition),
        "flag" => (Width::U16, Kind::Flag),
        "script" => (Width::U16, Kind::Script),
        "bank" => (Width::U16, Kind::Bank),
        "banktext" => (Width::U16, text(VALUE, true, Operand, Dialog)),
        "text8" => (Width::U8, text(BYTE, false, Local, Dialog)),
        "text16" => (Width::U16, text(u16::MAX, false, Local, Dialog)),
        "textvar" => (Width::U16, text(BYTE, true, Local, Dialog)),
        "sign8" => (Width::U8, text(BYTE, false, Local, Sign)),
        "entry8" => (Width::U8, text(BYTE, false, Menu, Entry)),
        "entry16" => (Width::U16, text(VALUE, true, Menu, Entry)),
        "entryvar" => (Width::U16, text(BYTE, true, Menu, Entry)),
        "hover16" => (Width::U16, text(VALUE, true, Menu, Hover)),
        // 255 means none.
        "hovervar" => (Width::U16, text(BYTE - 1, true, Menu, Hover)),
        other => unreachable!("'{other}' is not a kind of operand"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_parses_and_every_role_has_one() {
        let mut unused = Role::KEYS.to_vec();
        for game in GAMES {
            let facts = facts(game);
            assert!(facts.is_sorted_by(|a, b| a.opcode < b.opcode));
            for fact in &facts {
                assert!(fact.opcode < first_custom(game));
                let modes = fact.modes().map(Some).chain((!fact.has_modes()).then_some(None));
                assert!(modes.into_iter().all(|mode| fact.operands(mode).is_some_and(|all| all.count() < 16)));
                unused.retain(|key| Some(*key) != fact.role.map(Role::key));
            }
        }
        assert!(unused.is_empty(), "{unused:?}");
    }
}
