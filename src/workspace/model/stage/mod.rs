//! The game as a test plays it. Each map and script is compiled when it is first needed, for all tests at once.

mod items;
mod rules;

use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Loaded, Texts, View};
use crate::analysis::decode::{Fault, Instruction, Problem, Step, Table};
use crate::analysis::decompile::{self, Class};
use crate::analysis::lint::MapEvents;
use crate::analysis::simulate::world::{Bytecode, Items, Map, Object, Rules, Scenery, Sign, Trigger};
use crate::analysis::simulate::{BankRef, FileNumber, Message, Place};
use crate::base::diagnostic::{Code, Diagnostic, Report};
use crate::base::game::{FlagId, MapId, ScriptId, Slot, VarId};
use crate::base::source::Symbol;
use crate::formats::bytecode::{self, InitScript};
use crate::languages::commands::Commands;
use crate::workspace::build::{Detail, Disk, compile_files};
use crate::workspace::index::scan_file;
use crate::workspace::project::{self, MapTables};
use items::ItemData;
use rules::Constants;

pub(crate) struct Stage<'a> {
    pub disk: &'a Disk<'a>,
    view: &'a View<'a>,
    commands: &'a Commands,
    constants: Constants,
    rules: Rules,
    items: ItemData,
    tables: Arc<MapTables>,
    maps: FxHashMap<MapId, MapSlot>,
    /// One for each script with each bank that it is loaded with.
    files: Vec<FileSlot<'a>>,
    /// The file of each range of shared scripts, by its first id.
    shared: Vec<(ScriptId, FileNumber)>,
    texts: RwLock<Texts<'a>>,
    names: OnceLock<decompile::Names>,
    /// The errors of the game's own files.
    problems: Mutex<Vec<Report>>,
}

struct MapSlot {
    /// Its position in the table of maps.
    row: usize,
    file: FileNumber,
    loaded: OnceLock<Option<Map>>,
}

struct FileSlot<'a> {
    script: Symbol,
    bank: Symbol,
    loaded: OnceLock<Option<(Loaded, Bytecode<'a>)>>,
}

/// Not `get_or_init`, since compiling uses the pool, whose threads take up other tests while they wait.
fn once<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}

impl<'a> Stage<'a> {
    pub fn new(view: &'a View<'a>, commands: &'a Commands) -> Result<Stage<'a>, Diagnostic> {
        let (disk, tables) = (&view.disk, view.project.maps.tables(&view.disk));
        let constants = Constants::read(disk);
        let (mut files, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut file_of = |script, bank| {
            *numbers.entry((script, bank)).or_insert_with(|| {
                files.push(FileSlot { script, bank, loaded: OnceLock::new() });
                FileNumber(files.len() - 1)
            })
        };
        let shared = tables.shared.iter().map(|range| (range.first, file_of(range.script, range.bank))).collect();
        let maps = tables.maps.iter().enumerate().filter_map(|(row, map)| {
            let id = MapId(constants.value(map.name?.as_str())?);
            Some((id, MapSlot { row, file: file_of(map.script, map.bank), loaded: OnceLock::new() }))
        });
        let maps = maps.collect();
        let rules = rules::read(disk, commands, &constants, &tables)?;
        let (items, names, problems) = Default::default();
        let texts = RwLock::new(Texts::new(disk));
        Ok(Stage { disk, view, commands, constants, rules, items, tables, maps, files, shared, texts, names, problems })
    }

    /// The errors of the game's files that have been needed so far.
    pub fn problems(&self) -> Vec<Report> {
        let mut problems = self.problems.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Report::tidy(&mut problems);
        problems
    }

    fn report(&self, reports: &[Report]) {
        let errors = reports.iter().filter(|report| report.is_error()).cloned();
        self.problems.lock().unwrap_or_else(PoisonError::into_inner).extend(errors);
    }

    /// None for a map that does not exist.
    pub fn map_name(&self, id: MapId) -> Option<Symbol> {
        self.tables.maps[self.maps.get(&id)?.row].name
    }

    pub fn name(&self, class: Class, number: u16) -> String {
        let list = || decompile::Names::new(&self.constants.symbols(), self.commands, &FxHashSet::default());
        match self.names.get_or_init(list).get(class, number) {
            Some(name) => name.to_string(),
            None if class == Class::Variable => VarId(number).to_string(),
            None => number.to_string(),
        }
    }

    pub fn is_shared(&self, file: FileNumber) -> bool {
        self.shared.iter().any(|(_, shared)| *shared == file)
    }

    /// None for a number that is no file's, and for a file that has errors.
    pub fn script(&self, file: FileNumber) -> Option<&Loaded> {
        self.file(file).map(|(script, _)| script)
    }

    fn file(&self, number: FileNumber) -> Option<&(Loaded, Bytecode<'a>)> {
        let FileSlot { script, bank, loaded } = self.files.get(number.0)?;
        let load = || {
            let path = self.disk.project.field().script_named(script.as_str(), self.disk)?.source;
            let mut keep = |name, built| self.texts.write().unwrap_or_else(PoisonError::into_inner).put(name, built);
            let script =
                Loaded::compile(self.disk, path, number, Some(*bank), &|reports| self.report(reports), &mut keep)?;
            let code = Bytecode::new(self.commands, script.file.bytes.clone());
            Some((script, code))
        };
        once(loaded, load).as_ref()
    }

    fn with_bank<T>(
        &self,
        bank: BankRef,
        read: impl FnOnce(&Texts<'a>, Symbol) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let texts = self.texts.read().unwrap_or_else(PoisonError::into_inner);
        let own = |file: FileNumber| {
            self.files
                .get(file.0)
                .map(|file| file.bank)
                .ok_or_else(|| Diagnostic::new(Code::NoBank, "A test has no text bank"))
        };
        read(&texts, texts.name(bank, own)?)
    }

    /// On one line, as a bank spells it.
    pub fn text(&self, message: Message) -> Result<String, Diagnostic> {
        self.with_bank(message.bank, |texts, bank| texts.spelled(bank, message.id))
    }

    fn load_map(&self, row: &project::Map) -> Option<Map> {
        let scan = row.events.map(|path| scan_file(self.disk, self.view.scans, path)).unwrap_or_default();
        if let Some(error) = &scan.error {
            self.report(&[Report::new(error, self.disk)]);
            return None;
        }
        let init = self.init_script(row)?;
        let first =
            |pick: fn(bytecode::Trigger) -> Option<ScriptId>| init.entries.iter().find_map(|entry| pick(entry.trigger));
        let ends_early = self.commands.engine().frame_table_ends_at_zero_byte;
        let events = scan.events.as_deref();
        Some(Map {
            name: row.name?,
            on_transition: first(
                |trigger| if let bytecode::Trigger::Transition(id) = trigger { Some(id) } else { None },
            ),
            on_load: first(|trigger| if let bytecode::Trigger::Load(id) = trigger { Some(id) } else { None }),
            on_resume: first(|trigger| if let bytecode::Trigger::Resume(id) = trigger { Some(id) } else { None }),
            frame_table: init
                .rows
                .iter()
                .copied()
                .take_while(|row| !ends_early || row.variable.0 & 0xFF != 0)
                .collect(),
            objects: events.map_or(Vec::new(), objects),
            triggers: events.map_or(Vec::new(), triggers),
            signs: events.map_or(Vec::new(), |events| self.signs(events)),
        })
    }

    /// None where it has errors.
    fn init_script(&self, map: &project::Map) -> Option<InitScript> {
        let entry = map.init.and_then(|name| self.disk.project.field().script_named(name.as_str(), self.disk));
        let Some(entry) = entry else { return Some(InitScript::default()) };
        let compiled = compile_files(self.disk, &[entry.source], Detail::Bytes);
        self.report(&compiled.reports);
        let bytes = compiled.wanted().next()?.job.bytes.clone()?;
        Some(InitScript::read(&bytes).unwrap_or_default())
    }

    /// A hidden item that the engine's table lacks is left out, since its script cannot be played without it.
    fn signs(&self, events: &MapEvents) -> Vec<Sign> {
        let signs = events.signs.iter().filter_map(|sign| {
            let script = sign.script.filter(|script| script.0 != 0)?;
            let hidden = || {
                let (_, slot) = script.locate(&self.shared, |(first, _)| *first)?;
                self.items.hidden(slot, self.disk, &self.constants)
            };
            Some(Sign {
                tile: sign.tile?,
                script,
                hidden_item: if sign.is_hidden_item { Some(hidden()?) } else { None },
            })
        });
        signs.collect()
    }
}

fn objects(events: &MapEvents) -> Vec<Object> {
    let objects = events.objects.iter().filter(|object| !object.is_stand_in).filter_map(|object| {
        let hide_flag = object.hide_flag.map_or(FlagId::NONE, |flag| flag.value);
        Some(Object {
            id: object.id?,
            name: object.name,
            hide_flag,
            movement: object.movement,
            script: object.script.filter(|script| script.0 != 0),
        })
    });
    objects.collect()
}

fn triggers(events: &MapEvents) -> Vec<Trigger> {
    let triggers = events.triggers.iter().filter_map(|trigger| {
        Some(Trigger {
            tile: trigger.tile?.value,
            width: trigger.width?.value,
            length: trigger.length?.value,
            variable: VarId(trigger.variable?.value),
            value: trigger.value?,
            script: trigger.script.filter(|script| script.0 != 0)?,
        })
    });
    triggers.collect()
}

impl Items for Stage<'_> {
    fn pocket(&self, item: u16) -> Option<u16> {
        self.items.pocket(item, || self.name(Class::Item, item), self.disk, &self.constants)
    }
}

impl Scenery for Stage<'_> {
    fn commands(&self) -> &Commands {
        self.commands
    }

    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn map(&self, id: MapId) -> Option<&Map> {
        let slot = self.maps.get(&id)?;
        once(&slot.loaded, || self.load_map(&self.tables.maps[slot.row])).as_ref()
    }

    fn locate(&self, id: ScriptId, map: Option<MapId>) -> Option<(FileNumber, Slot)> {
        let (range, slot) = id.locate(&self.shared, |(first, _)| *first)?;
        Some((range.map(|(_, file)| *file).or_else(|| Some(self.maps.get(&map?)?.file))?, slot))
    }

    fn table(&self, file: FileNumber) -> Option<Result<&Table, Fault>> {
        Some(self.file(file)?.1.table.as_ref().map_err(|fault| *fault))
    }

    fn instruction(&self, place: Place) -> Result<&Instruction<'_>, Fault> {
        let (_, code) = self.file(place.file).ok_or(Fault { offset: place.offset, problem: Problem::FallsOffEnd })?;
        code.instruction(place.offset)
    }

    fn movements(&self, place: Place) -> Option<Vec<Step>> {
        self.file(place.file)?.1.movements(place.offset)
    }

    fn has_message(&self, message: Message) -> bool {
        let found = self.with_bank(message.bank, |texts, bank| texts.message(bank, message.id));
        !found.is_err_and(|error| error.code == Code::MessageOutOfRange)
    }
}
