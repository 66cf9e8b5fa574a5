//! What a play needs to know of the game, none of which changes while it goes on.

use std::sync::{Arc, OnceLock};

use super::Rules;
use crate::analysis::decode::{Action, Fault, Instruction, Problem, Step, Table};
use crate::analysis::simulate::{FileNumber, Message, Place, Subject};
use crate::base::game::{FlagId, MapId, ObjectId, ScriptId, Slot, VarId};
use crate::base::source::Symbol;
use crate::formats::bytecode::{InitRow, Offset};
use crate::formats::matrix::Tile;
use crate::languages::commands::Commands;

pub(crate) trait Items {
    /// None where the decomp does not tell.
    fn pocket(&self, item: u16) -> Option<u16>;
}

/// Files are known by the numbers that [`Scenery::locate`] gives.
pub(crate) trait Scenery: Items {
    fn commands(&self) -> &Commands;

    fn rules(&self) -> &Rules;

    /// None for a map that does not exist, or whose files have errors.
    fn map(&self, id: MapId) -> Option<&Map>;

    /// The file and the slot that the game starts for `id` while the player is on `map`.
    fn locate(&self, id: ScriptId, map: Option<MapId>) -> Option<(FileNumber, Slot)>;

    /// None for a file that has errors.
    fn table(&self, file: FileNumber) -> Option<Result<&Table, Fault>>;

    /// In a file that has a table.
    fn instruction(&self, place: Place) -> Result<&Instruction<'_>, Fault>;

    /// The list that starts here. None if it runs off the file.
    fn movements(&self, place: Place) -> Option<Vec<Step>>;

    /// False only where the bank is known, and too short.
    fn has_message(&self, message: Message) -> bool;
}

/// A compiled file, which decodes each instruction once.
pub(crate) struct Bytecode<'a> {
    commands: &'a Commands,
    bytes: Arc<[u8]>,
    pub table: Result<Table, Fault>,
    /// By offset.
    decoded: Vec<OnceLock<Box<Result<Instruction<'a>, Fault>>>>,
}

impl<'a> Bytecode<'a> {
    pub fn new(commands: &'a Commands, bytes: Arc<[u8]>) -> Bytecode<'a> {
        let decoded = std::iter::repeat_with(OnceLock::new).take(bytes.len()).collect();
        Bytecode { commands, table: Table::read(&bytes), bytes, decoded }
    }

    pub fn movements(&self, offset: Offset) -> Option<Vec<Step>> {
        Some(Action::read(&self.bytes, offset).ok()?.steps(&self.bytes).collect())
    }

    pub fn instruction(&self, offset: Offset) -> Result<&Instruction<'a>, Fault> {
        let slot = self.decoded.get(offset.index()).ok_or(Fault { offset, problem: Problem::FallsOffEnd })?;
        let decoded = slot.get_or_init(|| Box::new(Instruction::read(self.commands, &self.bytes, offset)));
        (**decoded).as_ref().map_err(|fault| *fault)
    }
}

pub(crate) struct Map {
    pub name: Symbol,
    pub on_transition: Option<ScriptId>,
    pub on_load: Option<ScriptId>,
    pub on_resume: Option<ScriptId>,
    pub frame_table: Vec<InitRow>,
    pub objects: Vec<Object>,
    pub triggers: Vec<Trigger>,
    pub signs: Vec<Sign>,
}

pub(crate) struct Object {
    pub id: ObjectId,
    pub name: Option<Symbol>,
    pub hide_flag: FlagId,
    pub movement: Option<u16>,
    /// None for one that has nothing to say.
    pub script: Option<ScriptId>,
}

pub(crate) struct Trigger {
    /// Its north-west corner.
    pub tile: Tile,
    pub width: u16,
    pub length: u16,
    /// It fires while this has the value. A number that is no variable stands for itself.
    pub variable: VarId,
    pub value: u16,
    pub script: ScriptId,
}

pub(crate) struct Sign {
    pub tile: Tile,
    pub script: ScriptId,
    pub hidden_item: Option<HiddenItem>,
}

#[derive(Clone, Copy)]
pub(crate) struct HiddenItem {
    pub item: u16,
    pub count: u16,
    /// Set once it has been found.
    pub flag: FlagId,
}

impl Map {
    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.objects.iter().find(|object| object.id == id)
    }
}

impl Object {
    pub fn subject(&self) -> Subject {
        if self.hide_flag == FlagId::NONE { Subject::Object(self.id) } else { Subject::Flag(self.hide_flag) }
    }
}

impl Trigger {
    pub fn covers(&self, tile: Tile) -> bool {
        let within = |at: u16, first: u16, size: u16| at.checked_sub(first).is_some_and(|distance| distance < size);
        within(tile.x, self.tile.x, self.width) && within(tile.z, self.tile.z, self.length)
    }

    /// No more than a cell of the world has, however large the events file says that it is.
    pub fn tiles(&self) -> impl Iterator<Item = Tile> {
        let Tile { x, z } = self.tile;
        (z..z.saturating_add(self.length))
            .flat_map(move |z| (x..x.saturating_add(self.width)).map(move |x| Tile { x, z }))
            .take(32 * 32)
    }
}
