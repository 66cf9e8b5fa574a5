//! What the engine reads for one opcode.

use std::collections::BTreeMap;

use super::traits::Trait;
use super::{Role, TextPlace, ValueKind};
use crate::base::game::{MessageId, Opcode, VarId};
use crate::base::source::Symbol;
use crate::formats::bytecode::Width;

#[derive(Clone, Debug)]
pub(crate) struct Command {
    pub opcode: Opcode,
    /// The macro or database entry that emits it and nothing else.
    pub name: Symbol,
    pub role: Option<Role>,
    /// A retail game has it, or `rotom.toml` describes it. Else its kinds are only guesses.
    pub is_known: bool,
    /// It may give up the rest of the frame. Assumed of a command that no retail game has.
    pub waits: bool,
    /// It prints in the dialog box, opening it if need be.
    pub opens_message: bool,
    /// It leaves the map, as a warp or a battle does, and the script need not release what it locked.
    pub releases: bool,
    /// With this first operand it restarts the console.
    pub resets: Option<u32>,
    /// Nothing after it runs.
    pub ends: bool,
    /// It draws its whole text in one frame, so the player can never turn a page.
    pub is_instant: bool,
    /// The variables that its handler writes though no operand names them.
    pub overwrites: Vec<VarId>,
    pub(super) traits: Vec<Trait>,
    /// The command that does the same with another kind of argument.
    pub(super) instead: Option<Opcode>,
    /// What is known of it, as `rotom.toml` would say it.
    pub(super) facts: &'static str,
    /// Those for one mode come first. Never empty.
    pub layouts: Vec<Layout>,
}

impl Command {
    /// One of which nothing is known but its operands.
    pub(super) fn new(opcode: Opcode, name: Symbol, layouts: Vec<Layout>) -> Command {
        Command {
            opcode,
            name,
            role: None,
            is_known: false,
            waits: true,
            opens_message: false,
            releases: false,
            resets: None,
            ends: false,
            is_instant: false,
            overwrites: Vec::new(),
            traits: Vec::new(),
            instead: None,
            facts: "",
            layouts,
        }
    }

    /// The operands that follow a first operand of this value.
    pub fn layout(&self, first: Option<u32>) -> Option<&Layout> {
        self.layouts.iter().find(|layout| layout.mode.is_none() || layout.mode == first)
    }

    /// The operands of a command that has no modes, as every command with a role is.
    pub fn operands(&self) -> &[Operand] {
        self.layout(None).map_or(&[], |layout| &layout.operands)
    }

    pub fn is(&self, role: Role) -> bool {
        self.role == Some(role)
    }

    /// Whether the text at this place is drawn within one frame, as an entry's help always is.
    pub fn draws_at_once(&self, place: TextPlace) -> bool {
        self.is_instant || place == TextPlace::Hover
    }

    /// What to put in `rotom.toml` for a hack whose handler no longer cuts a message's id to a byte.
    pub fn widening_note(&self) -> String {
        let words = self.facts.split(' ').filter(|word| !word.starts_with("instead="));
        let facts = words.collect::<Vec<_>>().join(" ");
        let facts = facts.replace("textvar", "textflex").replace("entryvar", "entry16").replace("hovervar", "hover16");
        format!(
            "if your hack's handler takes wider ids, say so in rotom.toml:\n[commands.custom.{}]\nfacts = \"{facts}\"",
            self.name
        )
    }

    pub(super) fn shows_dialog(&self) -> bool {
        self.operands().iter().any(|operand| matches!(operand.kind, Kind::Text(Text { place: TextPlace::Dialog, .. })))
    }

    /// How Rotom writes it with these operands: a name, and which operand each argument is. Where
    /// its own macro cannot give these values, the name is `CMD_n`, which takes them all in order.
    pub fn spell(&self, values: &[u32]) -> (Symbol, Vec<usize>) {
        let named = self.layouts.iter().find_map(|layout| layout.spell(values));
        named.unwrap_or_else(|| (super::built_in::numbered(self.opcode.0), (0..values.len()).collect()))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// The value of the first operand that selects this layout. None for any other value.
    pub mode: Option<u32>,
    /// The macro or entry whose arguments the origins count. None if it picks its opcode by them.
    pub(super) spelling: Option<Symbol>,
    /// In binary order.
    pub operands: Vec<Operand>,
}

impl Layout {
    pub fn widths(&self) -> impl Iterator<Item = Width> {
        self.operands.iter().map(|operand| operand.width)
    }

    fn spell(&self, values: &[u32]) -> Option<(Symbol, Vec<usize>)> {
        if values.len() != self.operands.len() || self.mode.is_some_and(|mode| values.first() != Some(&mode)) {
            return None;
        }
        let mut arguments = BTreeMap::new();
        for (index, operand) in self.operands.iter().enumerate() {
            let expected = match operand.origin {
                Origin::Argument(argument) => values[*arguments.entry(argument).or_insert(index)],
                Origin::Fixed(value) => value,
                Origin::Computed => return None,
            };
            if expected != values[index] {
                return None;
            }
        }
        let has_no_gap = arguments.keys().copied().eq(0..arguments.len());
        Some((self.spelling.filter(|_| has_no_gap)?, arguments.into_values().collect()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Operand {
    pub width: Width,
    pub kind: Kind,
    pub origin: Origin,
    /// What the handler takes the value for, or for a result what it writes, where that is known.
    pub holds: Option<ValueKind>,
}

impl Operand {
    pub(super) fn new(width: Width, kind: Kind, origin: Origin) -> Operand {
        Operand { width, kind, origin, holds: None }
    }

    pub(super) fn fixed(value: u16) -> Operand {
        Operand::new(Width::U16, Kind::Plain, Origin::Fixed(value.into()))
    }

    /// The kind of constant that belongs here. None where any may.
    pub fn takes(self) -> Option<ValueKind> {
        match self.kind {
            Kind::Flag => Some(ValueKind::Flag),
            Kind::Script => Some(ValueKind::Script),
            Kind::Text(_) => Some(ValueKind::Message),
            kind if kind.needs_variable() => Some(ValueKind::Variable),
            _ => self.holds,
        }
    }

    /// Whether the engine takes a variable's number for that variable.
    pub fn reads_variable(self) -> bool {
        self.kind.is_flexible() || self.kind.needs_variable()
    }

    pub(super) fn argument(&self) -> Option<usize> {
        match self.origin {
            Origin::Argument(index) => Some(index),
            Origin::Fixed(_) | Origin::Computed => None,
        }
    }
}

/// Where the command's own macro or database entry gets an operand from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The argument at this position, unchanged.
    Argument(usize),
    Fixed(u32),
    /// Arithmetic on the arguments.
    Computed,
}

/// What the engine does with an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Plain,
    /// A value below 0x4000, else the variable that holds it.
    Flexible,
    /// A variable that is read.
    Read,
    /// A variable that is written.
    Write,
    /// A variable that is set to 0 or 1.
    Boolean,
    /// A variable that is read and written.
    Update,
    /// The distance to code.
    Code,
    /// The distance to movements.
    Action,
    Condition,
    Flag,
    /// A [`ScriptId`](crate::base::game::ScriptId).
    Script,
    /// A text bank, as a value or a variable.
    Bank,
    Text(Text),
}

impl Kind {
    pub fn is_result(self) -> bool {
        matches!(self, Kind::Write | Kind::Boolean)
    }

    pub fn is_written(self) -> bool {
        self.is_result() || self == Kind::Update
    }

    /// Whether anything but a variable makes the engine follow a stray pointer.
    pub fn needs_variable(self) -> bool {
        self.is_written() || self == Kind::Read
    }

    pub fn is_flexible(self) -> bool {
        matches!(self, Kind::Flexible | Kind::Bank | Kind::Text(Text { flexible: true, .. }))
    }

    pub fn is_relative(self) -> bool {
        matches!(self, Kind::Code | Kind::Action)
    }
}

/// An operand that names a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Text {
    /// The highest id that gets through. Some wide operands are cut to a byte.
    pub reach: MessageId,
    /// From 0x4000 up it is a variable that holds the id.
    pub flexible: bool,
    pub bank: TextBank,
    pub place: TextPlace,
}

impl Text {
    /// Whether the handler reads 16 bits and keeps only 8.
    pub fn is_cut(self) -> bool {
        self.flexible && self.reach <= MessageId(u8::MAX.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextBank {
    /// The one that the game loads with the script.
    Local,
    /// The one that the command's [`Kind::Bank`] operand names.
    Operand,
    /// The one that the menu was opened with.
    Menu,
}
