//! What no macro states: what the retail engines do with each command's operands.
//!
//! A row is `opcode names (operands) traits role`. The names are those that the command's macro
//! has had, and serve only to find it in a tree. Operands are in binary order; `|` separates the
//! layouts of a command whose first operand is a mode, and `=` lists the modes (none: all others).
//! `docs/commands.md` lists the words, since `rotom.toml` can give a row from its `(` on.
//! `instead=N` names the retail command that does the same with another kind of argument.
//! A command that only takes plain numbers of no known kind and returns at once has no row.

use super::traits::Trait;
use super::{Command, Kind, Layout, Role, Text, TextBank, TextPlace, ValueKind};
use crate::base::expr::Token;
use crate::base::game::{Game, MessageId, Opcode, VarId};
use crate::formats::bytecode::Width;

pub(super) const GAMES: [Game; 3] = [Game::Platinum, Game::HeartGold, Game::DiamondPearl];

type OperandFact = (Width, Kind, Option<ValueKind>);

#[derive(Clone)]
pub(super) struct Fact {
    pub opcode: Opcode,
    names: &'static str,
    /// The row from its operands on.
    description: &'static str,
    operands: &'static str,
    pub waits: bool,
    pub opens_message: bool,
    releases: bool,
    resets: Option<u32>,
    is_instant: bool,
    overwrites: Vec<VarId>,
    traits: Vec<Trait>,
    pub instead: Option<Opcode>,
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
        let (names, description) = rest.split_at(rest.find('(')?);
        Some(Fact { names, ..Fact::described(Opcode(opcode.parse().ok()?), description).ok()? })
    }

    /// From `(operands) traits role`. The error is the part that means nothing.
    pub fn described(opcode: Opcode, description: &'static str) -> Result<Fact, &'static str> {
        let parts = description.trim().strip_prefix('(').and_then(|rest| rest.split_once(')'));
        let (operands, traits) = parts.ok_or(description)?;
        let mut fact = Fact {
            opcode,
            names: "",
            description,
            operands,
            waits: false,
            opens_message: false,
            releases: false,
            resets: None,
            is_instant: false,
            overwrites: Vec::new(),
            traits: Vec::new(),
            instead: None,
            role: None,
        };
        for word in traits.split_ascii_whitespace() {
            fact.add_trait(word).ok_or(word)?;
        }
        Ok(fact)
    }

    fn add_trait(&mut self, word: &str) -> Option<()> {
        let number = |text: &str| u16::try_from(Token::parse_number(text)?).ok();
        match word.split_once('=').unwrap_or((word, "")) {
            ("waits", "") => self.waits = true,
            ("opens", "") => self.opens_message = true,
            ("releases", "") => self.releases = true,
            ("instant", "") => self.is_instant = true,
            ("resets", mode) => self.resets = Some(number(mode)?.into()),
            ("instead", opcode) => self.instead = Some(Opcode(number(opcode)?)),
            ("overwrites", list) => {
                self.overwrites = list.split(',').map(|id| number(id).map(VarId)).collect::<Option<_>>()?
            }
            (word, argument) if let Some(found) = Trait::named(word, argument) => {
                self.waits |= found == Trait::Yields;
                self.traits.push(found);
            }
            _ => self.role = Some(Role::from_key(word)?),
        }
        Some(())
    }

    /// The first word among the operands that means nothing.
    pub fn unknown_operand(&self) -> Option<&'static str> {
        self.operands.split([' ', '|']).find(|word| !word.is_empty() && operand(word).is_none())
    }

    /// Whether code that knows the operands of `other` can work with these. Only widths may differ.
    pub fn has_operands_like(&self, other: &Fact) -> bool {
        let shape = |fact: &Fact| {
            let sort =
                |(_, kind, _): OperandFact| (kind.is_relative(), kind.is_written(), matches!(kind, Kind::Text(_)));
            fact.operands(None).map(|operands| operands.map(sort).collect::<Vec<_>>())
        };
        !self.has_modes() && shape(self) == shape(other)
    }

    pub fn description(&self) -> &'static str {
        self.description
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.names.split_ascii_whitespace()
    }

    pub fn has_modes(&self) -> bool {
        self.operands.contains('=')
    }

    /// None for a mode in which the other operands, if any, are plain.
    pub fn operands(&self, mode: Option<u32>) -> Option<impl Iterator<Item = OperandFact>> {
        let layout = self.operands.split('|').find(|layout| match layout.split_once('=') {
            None => true,
            Some((_, rest)) => rest
                .split(' ')
                .take(1)
                .flat_map(|modes| modes.split(','))
                .any(|listed| mode.is_some_and(|mode| listed.parse() == Ok(mode))),
        })?;
        Some(layout.split_ascii_whitespace().filter_map(operand))
    }

    pub fn modes(&self) -> impl Iterator<Item = u32> {
        let lists = self.operands.split_ascii_whitespace().filter_map(|word| Some(word.split_once('=')?.1));
        lists.flat_map(|list| list.split(',')).filter_map(|mode| mode.parse().ok())
    }

    /// For messages about a command that has no modes.
    pub fn widths(&self) -> String {
        describe_widths(self.operands(None).into_iter().flatten().map(|(width, ..)| width))
    }

    /// Gives a command that [fits](Fact::fits) all that this row knows.
    pub fn describe(&self, command: &mut Command) {
        (command.role, command.is_known, command.waits) = (self.role, true, self.waits);
        (command.releases, command.resets) = (self.releases, self.resets);
        (command.is_instant, command.facts) = (self.is_instant, self.description);
        command.overwrites.clone_from(&self.overwrites);
        command.traits.clone_from(&self.traits);
        command.ends = matches!(self.role, Some(Role::End | Role::Return | Role::Jump));
        for mode in self.modes() {
            if let Some(general) = command.layout(Some(mode)).filter(|layout| layout.mode.is_none()) {
                command.layouts.insert(0, Layout { mode: Some(mode), ..general.clone() });
            }
        }
        for layout in &mut command.layouts {
            let known: Vec<_> = self.operands(layout.mode).into_iter().flatten().collect();
            if known.iter().map(|(width, ..)| *width).eq(layout.widths()) {
                // Beside an item or a map, the other values are counts and coordinates.
                let is_value = |kind: Kind| matches!(kind, Kind::Plain | Kind::Flexible);
                let names_a_thing = known.iter().any(|(_, kind, holds)| is_value(*kind) && holds.is_some());
                for (operand, (_, kind, holds)) in layout.operands.iter_mut().zip(known) {
                    operand.holds = holds.or((names_a_thing && is_value(kind)).then_some(ValueKind::Number));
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
            self.operands(mode).is_some_and(|operands| operands.map(|(width, ..)| width).eq(layout.widths()))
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

fn operand(word: &str) -> Option<OperandFact> {
    use TextBank::{Local, Menu, Operand};
    use TextPlace::{Dialog, Entry, Hover, Sign};
    const BYTE: u16 = u8::MAX as u16;
    const VALUE: u16 = VarId::FIRST.0 - 1;
    let text = |reach, flexible, bank, place| Kind::Text(Text { reach: MessageId(reach), flexible, bank, place });
    let word = word.split_once('=').map_or(word, |(kind, _)| kind);
    let (word, holds) = match word.split_once(':') {
        Some((word, holds)) => (word, Some(ValueKind::named(holds)?)),
        None => (word, None),
    };
    let (width, kind) = match word {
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
        "textflex" => (Width::U16, text(VALUE, true, Local, Dialog)),
        "sign8" => (Width::U8, text(BYTE, false, Local, Sign)),
        "entry8" => (Width::U8, text(BYTE, false, Menu, Entry)),
        "entry16" => (Width::U16, text(VALUE, true, Menu, Entry)),
        "entryvar" => (Width::U16, text(BYTE, true, Menu, Entry)),
        "hover16" => (Width::U16, text(VALUE, true, Menu, Hover)),
        // 255 means none.
        "hovervar" => (Width::U16, text(BYTE - 1, true, Menu, Hover)),
        _ => return None,
    };
    Some((width, kind, holds))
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
                assert_eq!(fact.unknown_operand(), None);
                let modes = fact.modes().map(Some).chain((!fact.has_modes()).then_some(None));
                assert!(modes.into_iter().all(|mode| fact.operands(mode).is_some_and(|all| all.count() < 16)));
                unused.retain(|key| Some(*key) != fact.role.map(Role::key));
            }
        }
        assert!(unused.is_empty(), "{unused:?}");
    }
}
