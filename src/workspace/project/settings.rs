//! Every key of `rotom.toml`. A layout is a preset of the same keys.

use std::collections::BTreeMap;
use std::num::NonZeroU8;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Pattern;
use super::derive::Rule;
use super::order::Digits;
use crate::analysis::simulate::world::Handler;
use crate::base::diagnostic::Lints;
use crate::base::game::{Game, ScriptId};
use crate::base::source::{FilePath, Symbol};
use crate::formats::narc::IndexStyle;
use crate::formats::text::{BankFormat, Metrics};
use crate::languages::asm::Dialect;

/// The family whose scripts are the games' event scripts, and the only one that Rotom compiles to.
pub(crate) const FIELD: &str = "field";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    #[serde(rename = "format_version")]
    _format_version: FormatVersion,
    pub project: About,
    pub workspace: Workspace,
    pub paths: Paths,
    pub database: Database,
    pub commands: crate::languages::commands::Settings,
    pub assembler: Assembler,
    pub families: BTreeMap<String, Family>,
    pub text: Text,
    pub maps: Maps,
    pub story: Story,
    pub world: World,
    pub derive: BTreeMap<String, Derive>,
    pub verify: Verify,
    pub lints: Lints,
}

impl Settings {
    pub fn out_dir(&self) -> FilePath {
        self.paths.out_dir.unwrap_or_else(FilePath::root)
    }

    /// An output's path as it would be with the tree itself as the output folder.
    pub fn in_tree(&self, output: FilePath) -> &'static str {
        output.inside(self.out_dir()).unwrap_or(output.as_str())
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "u32")]
struct FormatVersion;

impl TryFrom<u32> for FormatVersion {
    type Error = &'static str;
    fn try_from(version: u32) -> Result<FormatVersion, &'static str> {
        (version == 1).then_some(FormatVersion).ok_or("this rotom-build reads version 1 only; install a newer one")
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct About {
    #[serde(rename = "name")]
    _name: Option<String>,
    /// Applied before the settings are read.
    #[serde(rename = "root")]
    _root: Option<String>,
    pub layout: Option<String>,
    /// The tree's own, which `init` hooks into.
    pub build_system: Option<BuildSystem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum BuildSystem {
    Make,
    /// A makefile that builds archives, and then copies them into an unpacked ROM.
    MakeOverRom,
    Meson,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Workspace {
    /// What the reference compiler calls the layout.
    pub project_type: Option<String>,
    pub game_family: Option<Game>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Paths {
    /// What `{out}` stands for in every other setting.
    pub out_dir: Option<FilePath>,
    pub source_roots: Vec<Pattern>,
    pub binary_roots: Vec<Pattern>,
    pub include_roots: Vec<FilePath>,
    /// Its files of the form `{"1": "NAME"}` define constants.
    pub database_dir: Option<FilePath>,
    #[serde(rename = "cache_dir")]
    _cache_dir: Option<IgnoredAny>,
    #[serde(rename = "status_dir")]
    _status_dir: Option<IgnoredAny>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Database {
    pub default_file: Option<FilePath>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Assembler {
    pub dialect: Dialect,
    pub include_path: Vec<FilePath>,
    /// Where a Rotom script finds a constant whose header it does not include.
    pub constant_folders: Vec<FilePath>,
    /// Headers that the macro file does not include, whose names `decompile` is to write too.
    pub decompile_headers: Vec<FilePath>,
    /// What the stock build passes.
    pub game_defines: Vec<String>,
    pub defines: Vec<String>,
    /// Defining one name of a group drops the others from `game_defines`.
    pub exclusive_defines: Vec<Vec<String>>,
    /// The stock build does not link, so an unknown name is 0 there. See [`crate::languages::asm::Settings`].
    pub unlinked: bool,
    /// Reads the macro file anew for each script. Slow, and never a different result.
    pub unshared: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Family {
    pub enabled: bool,
    /// In place of the assembler's.
    pub dialect: Option<Dialect>,
    /// Without the extension, which tells the language.
    pub sources: Vec<Pattern>,
    /// Members that are checked in already built, used where there is no source.
    pub binaries: Vec<Pattern>,
    /// armips sources that say themselves which members they create or change.
    pub patches: Vec<Pattern>,
    /// An archive from the ROM, whose members stay where there is no source. The first that exists is used.
    /// With this, a source is known by the number in its name.
    pub base: Vec<FilePath>,
    pub macros: Option<FilePath>,
    /// Headers that most scripts include before the macro file. Only speed depends on this.
    pub shared_headers: Vec<FilePath>,
    /// Files that only the tree's own build can make. While one is missing, the family is skipped.
    pub requires: Vec<FilePath>,
    /// Without one, members are sorted by the name of their file.
    pub order: Option<FilePath>,
    /// A build file that names the sources in quotes. Those that `order` lacks come last.
    pub declared_in: Option<FilePath>,
    /// Paired with `sources` by position; the first serves all when the lengths differ.
    pub outputs: Vec<Pattern>,
    /// The outputs are under version control: replaced atomically and never removed.
    pub tracked: bool,
    /// Another program writes the outputs too, so one that we did not write is copied before it is replaced.
    pub edited_elsewhere: bool,
    /// A member's name is its number, in four digits. A source of another name is not built.
    pub numbered: bool,
    pub archive: Option<FilePath>,
    pub index: Option<FilePath>,
    pub index_style: Option<IndexStyle>,
    /// The archive's path in the tree's SHA-1 lists.
    pub listed_as: Option<FilePath>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Text {
    pub sources: Vec<Pattern>,
    /// Where a bank that has no source is, already built. With this, a bank's name is its number
    /// in four digits, and an output is never removed.
    pub binaries: Option<Pattern>,
    /// As a family's. With this, a bank's name is its number, and a generated bank wins over a written one.
    pub base: Vec<FilePath>,
    /// From a prefix to the bank whose messages, spelled as DSPRE does, are constants with it.
    pub names: BTreeMap<String, String>,
    /// By the source's extension when not given.
    pub format: Option<BankFormat>,
    /// Where the tree's own generators put the banks that are not checked in.
    pub generated: Vec<Pattern>,
    /// Build files that name each such bank, in quotes.
    pub generated_by: Vec<FilePath>,
    pub trainer_names: Option<TrainerNames>,
    /// One symbol a line. Without it, banks are sorted by the name of their file.
    pub order: Option<FilePath>,
    /// How C and the order file name a bank.
    pub symbol: Option<Pattern>,
    /// A makefile with a `-k` flag for each bank.
    pub keys: Option<FilePath>,
    /// From a bank to its key, in place of the makefile's.
    pub bank_keys: BTreeMap<String, u16>,
    /// A bank's key is the checksum of this path.
    pub key_of_path: Option<Pattern>,
    pub charmap: Option<FilePath>,
    pub font: Option<FilePath>,
    /// The fonts of menus on the top screen and on the touch screen. The dialog font stands in for a missing one.
    pub menu_font: Option<FilePath>,
    pub touch_font: Option<FilePath>,
    #[serde(rename = "box")]
    pub metrics: Metrics,
    /// By bank, where the engine shows it in another box than the dialog box.
    pub boxes: BTreeMap<String, BankBox>,
    /// By bank, where the engine indexes it by a list of constants.
    pub lists: BTreeMap<String, BankRows>,
    /// From a kind of placeholder to the bank of the names that can stand there.
    pub placeholders: BTreeMap<PlaceholderKind, String>,
    /// By generated bank, the files in which its messages are written.
    pub written_in: BTreeMap<String, WrittenIn>,
    pub menu_bank: Option<String>,
    /// Folders of code that names messages. A literal never takes the place of filler named there.
    pub used_in: Vec<FilePath>,
    /// A script may use an id that two messages have. It names the later.
    pub repeated_ids: bool,
    /// An entry with both a text and filler is filler.
    pub filler_wins: bool,
    pub write_back: bool,
    pub output: Option<Pattern>,
    pub header: Option<Pattern>,
    pub archive: Option<FilePath>,
    pub index: Option<FilePath>,
    pub index_style: Option<IndexStyle>,
    pub listed_as: Option<FilePath>,
}

/// What it does not give is as in the dialog box.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BankBox {
    /// In pixels.
    pub width: Option<u16>,
    pub lines: Option<NonZeroU8>,
    /// The most characters of a message.
    pub length: Option<usize>,
    pub font: Option<FilePath>,
    /// The box can scroll and clear, as the dialog box can.
    pub pages: bool,
    /// The screen that has the box, for a warning to name.
    pub shown_in: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BankRows {
    /// The header with the list, as a script would include it.
    pub header: String,
    /// The list's first constant. The others follow it, and start with the same word.
    pub first: String,
    /// How many rows each constant has, if more than one.
    pub rows: Option<NonZeroU8>,
    /// Each row holds the name of its constant.
    #[serde(default)]
    pub has_names: bool,
}

/// The first number in a placeholder, as 8 is in `{STRVAR_1 8, 0, 0}`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct PlaceholderKind(pub u8);

impl TryFrom<String> for PlaceholderKind {
    type Error = &'static str;
    fn try_from(key: String) -> Result<PlaceholderKind, &'static str> {
        let kind = key.parse().ok().filter(|kind| usize::from(*kind) < Metrics::NAME_KINDS);
        kind.map(PlaceholderKind).ok_or("a placeholder for a name has a number from 0 to 31")
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WrittenIn {
    pub files: Pattern,
    /// A key of each file's outermost object.
    pub field: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TrainerNames {
    pub bank: String,
    pub from: FilePath,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Maps {
    /// Those that exist are read.
    pub tables: Vec<FilePath>,
    /// With none, a row is told by its symbols: the script, then the init script, and the bank.
    pub script_field: String,
    pub init_field: String,
    pub bank_field: String,
    pub events_field: String,
    pub script_symbol: Option<Pattern>,
    pub events_symbol: Option<Pattern>,
    pub events: Option<Pattern>,
    /// The field of an event that counts tiles from north to south, if it is not `z`.
    pub row_field: Option<String>,
    pub matrix_field: String,
    pub matrix_symbol: Option<Pattern>,
    /// JSON, or the game's own format. A matrix that is given by number is at that place among them.
    pub matrices: Option<Pattern>,
    /// Serves in place of `matrices` where it exists.
    pub matrix_archive: Option<FilePath>,
    /// The field with the number of a list in `sprites_archive`: the sprites that are loaded with the map.
    pub sprites_field: String,
    pub sprites_archive: Option<FilePath>,
    /// Numbers, constants or patterns of constants. [`crate::analysis::lint::SpecialIds`] explains them,
    /// and `MapData::is_arranged_by_engine` the maps.
    pub engine_objects: Vec<Pattern>,
    pub engine_maps: Vec<Pattern>,
    pub untextured_sprites: Vec<Pattern>,
    pub changing_sprites: Vec<Pattern>,
    /// The header that names the slots of a script called `…_NNNN_{name}`, and how it spells a label.
    pub slot_header: Option<Pattern>,
    pub slot_symbol: Option<Pattern>,
    /// C files with rows of (first id, script, bank).
    pub shared_tables: Vec<FilePath>,
    pub shared_constants: Vec<FilePath>,
    /// The folder that the ROM is unpacked in, if that is not the project's own.
    pub rom: Option<FilePath>,
    /// The archive that DSPRE's "dynamic headers" patch moves the map table to.
    pub header_archive: Option<FilePath>,
    /// Of the names of scripts and banks that are known by their numbers.
    pub digits: Digits,
    /// For an unpacked ROM: where the map table is in the ARM9 binary, by game code.
    pub rom_offsets: BTreeMap<String, usize>,
    /// Rows of (first id, script, bank), for numbered scripts and banks.
    pub shared: Vec<[u16; 3]>,
    /// The name of such a script or bank, around its four digits.
    pub numbered: Option<Pattern>,
    /// From a script to its bank, whatever the tables say.
    pub banks: BTreeMap<String, String>,
}

/// A file that the tree's build would generate, made in memory.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Derive {
    pub rule: Rule,
    pub file: Pattern,
    /// The rule applies where the first of these exists.
    pub from: Vec<Pattern>,
    /// For an order of moves: the name of the script in each move's folder.
    pub member: Option<String>,
    /// An include guard, where the tree's generator gives several headers the same one.
    pub guard: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Verify {
    pub lists: Vec<FilePath>,
}

/// The game around the scripts, as tests play it. A string is a number, or the name of a constant.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct World {
    /// Files of the engine whose plain `#define`s the other keys may name.
    pub constants: Vec<FilePath>,
    pub new_game_script: Option<ScriptId>,
    /// The script of the first trainer, and that of its partner in a double battle.
    pub trainer_scripts: Vec<ScriptId>,
    /// A table of all items, or a file for each. Those that exist are read.
    pub items: Vec<Pattern>,
    pub hidden_items: Vec<FilePath>,
    /// By the number of the pocket.
    pub pocket_sizes: Vec<String>,
    pub machine_pocket: String,
    pub most_of_item: String,
    pub most_of_machine: String,
    /// The first and the last.
    pub plates: Vec<String>,
    pub starting_money: u32,
    pub most_money: String,
    /// The first three species that this file names are the starters.
    pub starters: Option<FilePath>,
    pub starter_variable: String,
    /// The flag that is set while someone walks with the player.
    pub partner: Option<Symbol>,
    /// By a command's name, or by its opcode in the retail game.
    pub commands: BTreeMap<String, Handler>,
}

/// How the engine itself uses flags and variables.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Story {
    /// The folders of its source.
    pub code: Vec<FilePath>,
    /// Files that have no source, and in which any two bytes may be the number of a variable.
    pub binaries: Vec<FilePath>,
    /// The functions whose second argument is a flag, which they test or clear.
    pub flag_readers: Vec<String>,
    pub flag_writers: Vec<String>,
    pub variable_readers: Vec<String>,
    pub variable_writers: Vec<String>,
    pub ranges: BTreeMap<String, StoryRange>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoryRange {
    pub of: StateKind,
    /// The first and the last, as expressions. The first pair that has values in the tree counts.
    pub bounds: Vec<[String; 2]>,
    /// The story lints leave them alone, as they must where the engine writes them.
    #[serde(default)]
    pub unchecked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum StateKind {
    Flags,
    Variables,
}
