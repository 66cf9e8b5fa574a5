//! The size of one little-endian number.

use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Width {
    U8,
    U16,
    U32,
}

impl Width {
    pub fn bytes(self) -> usize {
        match self {
            Width::U8 => 1,
            Width::U16 => 2,
            Width::U32 => 4,
        }
    }

    /// The values that it holds, read as signed or as unsigned.
    pub fn range(self) -> RangeInclusive<i64> {
        let bits = 8 * self.bytes();
        -(1 << (bits - 1))..=(1 << bits) - 1
    }

    /// The unsigned number at the start of `bytes`, if there are enough.
    pub fn read(self, bytes: &[u8]) -> Option<u32> {
        Some(bytes.get(..self.bytes())?.iter().rev().fold(0, |value, byte| value << 8 | u32::from(*byte)))
    }
}
