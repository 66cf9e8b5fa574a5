//! The jump table at the start of a script file.

use super::{Fault, Problem, destination, read, read_u16};
use crate::base::game::Slot;
use crate::formats::bytecode::{Offset, TABLE_END, Width};

#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    /// Where each slot starts, from slot 1.
    pub entries: Vec<Offset>,
    /// How many end markers follow. A few retail files have none, and one has two.
    pub markers: usize,
    /// Just past the markers.
    pub end: Offset,
}

impl Table {
    /// The table ends at its marker, or where the first code that it points to begins.
    pub fn read(bytes: &[u8]) -> Result<Table, Fault> {
        let mut table = Table::default();
        let (mut at, mut first_code) = (0, bytes.len());
        while at < first_code {
            let fault = |problem| Fault { offset: Offset::new(at), problem };
            let target = read(bytes, at, Width::U32).map(|distance| destination(at + 4, distance));
            let inside = target.filter(|target| (at + 4..=bytes.len()).contains(&target.index()));
            // In a file of over 64 KiB an entry can begin with the marker's two bytes.
            if read_u16(bytes, at) == Some(TABLE_END) && (inside.is_none() || at + 4 > first_code) {
                break;
            }
            target.ok_or(fault(Problem::TableCutOff))?;
            let slot = u16::try_from(table.entries.len() + 1).map_err(|_| fault(Problem::TooManySlots))?;
            let target = inside.filter(|_| at + 4 <= first_code).ok_or(fault(Problem::SlotOutside(Slot(slot))))?;
            first_code = first_code.min(target.index());
            table.entries.push(target);
            at += 4;
        }
        while at + 2 <= first_code && read_u16(bytes, at) == Some(TABLE_END) {
            table.markers += 1;
            at += 2;
        }
        table.end = Offset::new(at);
        Ok(table)
    }

    pub fn entry(&self, slot: Slot) -> Option<Offset> {
        self.entries.get(slot.index()?).copied()
    }

    pub fn slots(&self) -> impl Iterator<Item = (Slot, Offset)> {
        (1..=u16::MAX).map(Slot).zip(self.entries.iter().copied())
    }
}
