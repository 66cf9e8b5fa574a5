//! Init scripts: the table that tells when a map runs which script.

use super::{Offset, Width, destination, read, read_u16};
use crate::base::game::{ScriptId, VarId};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct InitScript {
    pub entries: Vec<InitEntry>,
    /// The frame table, which follows the entries.
    pub rows: Vec<InitRow>,
    /// Just past the last terminator. Only zeros follow.
    pub end: Offset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct InitEntry {
    pub offset: Offset,
    pub trigger: Trigger,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trigger {
    FrameTable,
    Transition(ScriptId),
    Resume(ScriptId),
    Load(ScriptId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct InitRow {
    pub offset: Offset,
    pub variable: VarId,
    /// From 0x4000 up, a variable.
    pub value: u16,
    pub script: ScriptId,
}

impl InitScript {
    /// Each script that it starts, with the offset at which the id is stored.
    pub fn script_ids(&self) -> Vec<(ScriptId, Offset)> {
        let entries = self.entries.iter().filter_map(|entry| match entry.trigger {
            Trigger::Transition(id) | Trigger::Resume(id) | Trigger::Load(id) => Some((id, Offset(entry.offset.0 + 1))),
            Trigger::FrameTable => None,
        });
        entries.chain(self.rows.iter().map(|row| (row.script, Offset(row.offset.0 + 4)))).collect()
    }

    /// None unless all of `bytes` is an init script. Nothing else marks one, and no file with a
    /// jump table and code passes for one.
    pub fn read(bytes: &[u8]) -> Option<InitScript> {
        let mut script = InitScript::default();
        let (mut at, mut table) = (0, None);
        while *bytes.get(at)? != 0 {
            let operand = read(bytes, at + 1, Width::U32)?;
            let id = || u16::try_from(operand).ok().map(ScriptId);
            let trigger = match bytes[at] {
                1 if table.is_none() => {
                    table = Some(destination(at + 5, operand));
                    Trigger::FrameTable
                }
                2 => Trigger::Transition(id()?),
                3 => Trigger::Resume(id()?),
                4 => Trigger::Load(id()?),
                _ => return None,
            };
            script.entries.push(InitEntry { offset: Offset::new(at), trigger });
            at += 5;
        }
        at += 1;
        if let Some(table) = table {
            if bytes.get(at..table.index())?.iter().any(|byte| *byte != 0) {
                return None;
            }
            at = table.index();
            while let variable @ 1.. = read_u16(bytes, at)? {
                let (value, id) = (read_u16(bytes, at + 2)?, ScriptId(read_u16(bytes, at + 4)?));
                script.rows.push(InitRow { offset: Offset::new(at), variable: VarId(variable), value, script: id });
                at += 6;
            }
            at += 2;
        }
        script.end = Offset::new(at);
        bytes[at..].iter().all(|byte| *byte == 0).then_some(script)
    }
}
