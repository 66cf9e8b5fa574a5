//! A message as the game stores it.

use serde::{Deserialize, Serialize};

pub(super) const END: u16 = 0xFFFF;
/// Followed by the command, the number of arguments, and the arguments.
pub(super) const COMMAND: u16 = 0xFFFE;
/// What follows is packed nine bits to a character.
pub(super) const TRAINER_NAME: u16 = 0xF100;

pub(super) const PACKED_BITS: u32 = 9;
const BITS_PER_UNIT: u32 = 15;
pub(super) const PACKED_END: u16 = (1 << PACKED_BITS) - 1;

/// A message's code units, without the terminator. Two spellings of one message are equal here.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Text(pub(super) Vec<u16>);

impl Text {
    /// How much of a buffer of the game's it takes, less the terminator.
    pub fn length(&self) -> usize {
        self.0.len()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Break {
    /// `\n`: go to the next line.
    Line = 0xE000,
    /// `\r`: wait for a button, then clear the box.
    Clear = 0x25BC,
    /// `\f`: wait for a button, then scroll by a line.
    Scroll = 0x25BD,
}

impl Break {
    pub(super) const ALL: [Break; 3] = [Break::Line, Break::Clear, Break::Scroll];

    pub(super) fn of(unit: u16) -> Option<Break> {
        Break::ALL.into_iter().find(|kind| *kind as u16 == unit)
    }

    pub fn escape(self) -> &'static str {
        match self {
            Break::Line => "\\n",
            Break::Clear => "\\r",
            Break::Scroll => "\\f",
        }
    }

    pub(super) fn control(self) -> char {
        match self {
            Break::Line => '\n',
            Break::Clear => '\r',
            Break::Scroll => '\x0C',
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Piece<'a> {
    Glyph(u16),
    Break(Break),
    Command { code: u16, arguments: &'a [u16] },
    TrainerName(&'a [u16]),
}

/// Each piece with the units that it takes. A command that is cut short is read as glyphs.
pub(super) fn pieces(units: &[u16]) -> impl Iterator<Item = (std::ops::Range<usize>, Piece<'_>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (piece, length) = match units[at..] {
            [] => return None,
            [COMMAND, code, count, ref rest @ ..] if usize::from(count) <= rest.len() => {
                (Piece::Command { code, arguments: &rest[..count.into()] }, 3 + usize::from(count))
            }
            [TRAINER_NAME, ref packed @ ..] => (Piece::TrainerName(packed), 1 + packed.len()),
            [unit, ..] => (Break::of(unit).map_or(Piece::Glyph(unit), Piece::Break), 1),
        };
        at += length;
        Some((at - length..at, piece))
    })
}

/// Packs a trainer's name, one character at a time.
#[derive(Default)]
pub(super) struct NamePacker {
    pending: u32,
    bits: u32,
}

impl NamePacker {
    /// Gives the unit that this character fills, if it fills one.
    pub fn push(&mut self, code: u16) -> Option<u16> {
        self.pending |= u32::from(code & PACKED_END) << self.bits;
        self.bits += PACKED_BITS;
        self.bits = self.bits.checked_sub(BITS_PER_UNIT)?;
        let unit = self.pending as u16 & 0x7FFF;
        self.pending >>= BITS_PER_UNIT;
        Some(unit)
    }

    /// The unit that is partly filled, padded with ones.
    pub fn rest(self) -> Option<u16> {
        (self.bits > 0).then_some((self.pending | 0xFFFF << self.bits) as u16 & 0x7FFF)
    }
}

pub(super) fn pack_name(codes: &[u16]) -> Vec<u16> {
    let mut packer = NamePacker::default();
    let full: Vec<u16> = codes.iter().filter_map(|code| packer.push(*code)).collect();
    full.into_iter().chain(packer.rest()).collect()
}

pub(super) fn unpack_name(packed: &[u16]) -> Vec<u16> {
    let (mut codes, mut pending, mut bits) = (Vec::new(), 0u32, 0);
    for &unit in packed {
        pending |= u32::from(unit & 0x7FFF) << bits;
        bits += BITS_PER_UNIT;
        while bits >= PACKED_BITS {
            codes.push(pending as u16 & PACKED_END);
            pending >>= PACKED_BITS;
            bits -= PACKED_BITS;
        }
    }
    codes.into_iter().take_while(|code| *code != PACKED_END).collect()
}
