//! A bank as the game reads it: a table and the messages, both encrypted.

use super::codes::{END, Text};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::FilePath;

const HEADER_BYTES: usize = 4;
const ROW_BYTES: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct EncodedBank {
    pub key: u16,
    /// At most 65,535.
    pub messages: Vec<Text>,
}

impl EncodedBank {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut offset = HEADER_BYTES + ROW_BYTES * self.messages.len();
        let mut out = vec![0; offset + self.messages.iter().map(|text| 2 * (text.0.len() + 1)).sum::<usize>()];
        out[..2].copy_from_slice(&(self.messages.len() as u16).to_le_bytes());
        out[2..4].copy_from_slice(&self.key.to_le_bytes());
        for (index, text) in self.messages.iter().enumerate() {
            let (row, length) = (HEADER_BYTES + ROW_BYTES * index, text.0.len() + 1);
            let row_words = [offset, length].map(|word| (word as u32 ^ table_mask(self.key, index)).to_le_bytes());
            out[row..row + ROW_BYTES].copy_from_slice(row_words.as_flattened());
            let slots = out[offset..].as_chunks_mut().0;
            for (position, (slot, unit)) in slots.iter_mut().zip(&text.0).enumerate() {
                *slot = (unit ^ text_mask(index, position)).to_le_bytes();
            }
            slots[length - 1] = (END ^ text_mask(index, length - 1)).to_le_bytes();
            offset += 2 * length;
        }
        out
    }

    /// `path` only names the bank in an error.
    pub fn from_bytes(path: FilePath, bytes: &[u8]) -> Result<EncodedBank, Diagnostic> {
        let damaged = |offset: usize, what: String| {
            Diagnostic::new(Code::InvalidBank, format!("Damaged text bank at offset {offset:#x}: {what}")).in_file(path)
        };
        let word = |offset: usize| match bytes.get(offset..).and_then(<[u8]>::first_chunk) {
            Some(word) => Ok(u32::from_le_bytes(*word)),
            None => Err(damaged(bytes.len(), "the table is cut short".into())),
        };
        let header = word(0)?;
        let mut bank = EncodedBank { key: (header >> 16) as u16, messages: Vec::new() };
        // Without this, rows that all name the same text could ask for gigabytes.
        let mut units_left = bytes.len() / 2;
        for index in 0..usize::from(header as u16) {
            let (row, mask) = (HEADER_BYTES + ROW_BYTES * index, table_mask(bank.key, index));
            let (offset, length) = ((word(row)? ^ mask) as usize, (word(row + 4)? ^ mask) as usize);
            let stored = bytes.get(offset..).and_then(|rest| rest.as_chunks().0.get(..length));
            let stored = stored.filter(|_| length <= units_left);
            let stored = stored.ok_or_else(|| damaged(row, format!("message {index} does not fit in the file")))?;
            units_left -= length;
            let units = stored.iter().enumerate().map(|(at, unit)| u16::from_le_bytes(*unit) ^ text_mask(index, at));
            let mut units: Vec<u16> = units.collect();
            units.pop_if(|last| *last == END);
            bank.messages.push(Text(units));
        }
        Ok(bank)
    }
}

fn table_mask(key: u16, index: usize) -> u32 {
    u32::from(key.wrapping_mul(765).wrapping_mul((index + 1) as u16)) * 0x1_0001
}

fn text_mask(index: usize, position: usize) -> u16 {
    let first = ((index + 1) as u32).wrapping_mul(596_947) as u16;
    first.wrapping_add((position as u16).wrapping_mul(18_749))
}
