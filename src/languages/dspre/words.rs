//! What single words mean: numbers, the names of blocks, and named values.

use crate::base::game::{Condition, MovementId, Opcode};
use crate::base::source::{Span, Symbol};
use crate::languages::commands::Commands;
use crate::languages::rotom::syntax::{Expr, ExprKind, Name, Radix, is_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum BlockKind {
    Script,
    Function,
    Action,
}

impl BlockKind {
    pub fn named(word: &str) -> Option<BlockKind> {
        let all = [BlockKind::Script, BlockKind::Function, BlockKind::Action];
        all.into_iter().find(|kind| word.eq_ignore_ascii_case(kind.word()))
    }

    pub fn word(self) -> &'static str {
        ["Script", "Function", "Action"][self as usize]
    }
}

/// A script, function or action, which DSPRE knows only by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BlockId {
    pub kind: BlockKind,
    pub number: u32,
}

impl BlockId {
    /// `Function#3`, or `Function_#3` as older versions wrote it.
    pub fn referred_to(word: &str) -> Option<BlockId> {
        let (kind, number) = word.split_once('#')?;
        Some(BlockId { kind: BlockKind::named(kind.trim_end_matches('_'))?, number: unsigned(number)? })
    }

    /// Its name in Rotom.
    pub fn name_at(self, span: Span) -> Name {
        let symbol = Symbol::new(&format!("{}_{}", ["script", "func", "action"][self.kind as usize], self.number));
        Name { symbol, at: span.into() }
    }
}

impl std::fmt::Display for BlockId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} {}", self.kind.word(), self.number)
    }
}

pub(super) fn after_prefix<'a>(word: &'a str, prefix: &str) -> Option<&'a str> {
    word.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

/// Decimal, or hexadecimal after `0x`.
pub(super) fn number(word: &str) -> Option<(i64, Radix)> {
    let (sign, magnitude) = word.strip_prefix('-').map_or((1, word), |magnitude| (-1, magnitude));
    let (digits, base, radix) =
        after_prefix(magnitude, "0x").map_or((magnitude, 10, Radix::Decimal), |hex| (hex, 16, Radix::Hex(0)));
    let value = i64::from_str_radix(digits, base).ok().filter(|_| !digits.starts_with(['+', '-']))?;
    Some((sign * value, radix))
}

pub(super) fn unsigned<T: TryFrom<i64>>(word: &str) -> Option<T> {
    number(word).and_then(|(value, _)| value.try_into().ok())
}

/// A number, with or without a descriptor such as `Overworld.`, or the name of one.
pub(super) fn value(word: &str, commands: &Commands) -> Option<ExprKind> {
    let described = word.split_once(['.', '#']).filter(|(descriptor, _)| is_name(descriptor));
    if let Some((value, radix)) = number(described.map_or(word, |(_, digits)| digits)) {
        return Some(Expr::number(value, radix).kind);
    }
    if let Some(truth) = [false, true].into_iter().find(|truth| word.eq_ignore_ascii_case(&truth.to_string())) {
        return Some(ExprKind::Bool(truth));
    }
    let name = spelling(word, commands);
    is_name(&name).then(|| ExprKind::Name(Symbol::new(&name)))
}

/// DSPRE ignores the case of the values that it names, and Rotom does not.
fn spelling(word: &str, commands: &Commands) -> String {
    const WORDS: [&str; 8] = ["Player", "Camera", "Partner", "Following", "Up", "Down", "Left", "Right"];
    const FAMILIES: [&str; 5] = ["SPECIES_", "ITEM_", "MOVE_", "TRAINER_", "SEQ_"];
    let is_defined = |name: &str| commands.constant(Symbol::new(name)).is_some();
    // A few sounds have small letters in their names, and so may a decomp's constants.
    let is_misspelled = |family: &&str| match word.starts_with(family) {
        true => !is_defined(word) && is_defined(&word.to_uppercase()),
        false => after_prefix(word, family).is_some(),
    };
    let known = Condition::from_name(word).map(Condition::name);
    match known.or_else(|| WORDS.into_iter().find(|known| known.eq_ignore_ascii_case(word))) {
        Some(known) => known.into(),
        None if FAMILIES.iter().any(is_misspelled) => word.to_uppercase(),
        None => word.into(),
    }
}

/// A trainer's name ends in its number, of three digits or more.
pub(super) fn trainer(word: &str) -> Option<u16> {
    let name = after_prefix(word, "TRAINER_")?;
    let numbered = || name.rsplit_once('_').filter(|(_, digits)| digits.len() >= 3)?.1.parse().ok();
    if name.eq_ignore_ascii_case("NONE") { Some(0) } else { numbered() }
}

/// A command given by number. DSPRE reads `CMD_n` as decimal, but writes it in three hex digits.
pub(super) fn opcode(word: &str) -> Option<Opcode> {
    let Some(digits) = after_prefix(word, "CMD_") else { return unsigned(word).map(Opcode) };
    let is_hex = digits.len() == 3 && (digits.starts_with('0') || digits.contains(char::is_alphabetic));
    u16::from_str_radix(digits, if is_hex { 16 } else { 10 }).ok().map(Opcode)
}

/// A movement given by number, which is always hexadecimal.
pub(super) fn movement(word: &str) -> Option<MovementId> {
    u16::from_str_radix(after_prefix(word, "0x").unwrap_or(word), 16).ok().map(MovementId)
}
