//! What a game's script engine can do. Code asks this record, and never which game it is.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{BankId, FlagId, Game, TrainerId, VarId};

const PRESETS: &str = include_str!("engines.toml");

macro_rules! engine {
    ($($(#[$doc:meta])* $key:ident: $type:ty,)*) => {
        #[derive(Clone, Debug)]
        pub(crate) struct Engine {
            $($(#[$doc])* pub $key: $type,)*
        }

        /// The `[commands.engine]` table of `rotom.toml`, or of a preset.
        #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct EngineSettings {
            $($key: Option<$type>,)*
        }

        impl Engine {
            /// Takes each key from the first layer that has it.
            fn from_layers(layers: &[&EngineSettings]) -> Engine {
                Engine {
                    $($key: layers.iter().find_map(|layer| layer.$key.as_ref()).cloned().expect("the presets have every key"),)*
                }
            }
        }
    };
}

engine! {
    /// For a tree whose headers do not give the range of the saved variables.
    last_saved_variable: VarId,
    /// Flags and saved variables up to these are cleared when the player leaves the map.
    last_map_flag: FlagId,
    last_map_variable: VarId,
    /// The flag of trainer 0.
    first_trainer_flag: FlagId,
    /// How many shared scripts can run inside one another.
    shared_depth: u8,
    /// The bank that global menus take their entries from.
    menu_bank: BankId,
    /// How many buffers a message's placeholders can name.
    text_buffers: u16,
    /// The most characters of a message.
    message_length: usize,
    /// The most characters of a menu's entry.
    entry_length: usize,
    /// The most characters of an entry's help text.
    help_length: usize,
    /// The most bytes of an init script.
    init_script_bytes: usize,
    /// The first and last of each run of items that always fit in the Bag: the HMs and the key items.
    unique_items: Vec<[u16; 2]>,
    /// The most bytes of a map's events.
    events_bytes: usize,
    /// How many different sprites can be loaded at once, those that come with the map included.
    sprite_textures: usize,
    /// Only the low byte of a row's variable is tested for the end of the frame table.
    frame_table_ends_at_zero_byte: bool,
    /// Rotom's menus go on the touch screen where they fit.
    touch_menus: bool,
    /// Rotom's menus take `.scrollable`.
    scrolling_menus: bool,
    /// Rotom's menus take `.columns`.
    menu_columns: bool,
    /// Rotom's menus take `.width`.
    menu_width: bool,
    /// Rotom's menus take `.anchor`.
    menu_anchor: bool,
    /// The opcode in a name such as `ScrCmd_064` is decimal, and not hexadecimal.
    decimal_placeholders: bool,
    /// Where a map's header in the ROM has the numbers of its script, its init script and its bank.
    map_header_scripts: u8,
}

impl Engine {
    /// What `settings` say, else what the tree's headers define as a `constant`, else the retail game's.
    pub fn new(game: Game, settings: &EngineSettings, constant: impl Fn(&str) -> Option<i64>) -> Engine {
        let presets: BTreeMap<String, EngineSettings> = toml::from_str(PRESETS).expect("the presets are valid");
        let first_trainer_flag = ["TRAINER_DEFEATED_FLAGS_START", "TRAINER_FLAG_BASE"]
            .into_iter()
            .find_map(|name| constant(name)?.try_into().ok().map(FlagId));
        let tree = EngineSettings { first_trainer_flag, ..EngineSettings::default() };
        Engine::from_layers(&[settings, &tree, &presets[&String::from(game)], &presets["all"]])
    }

    pub fn trainer_flag(&self, trainer: TrainerId) -> FlagId {
        FlagId(self.first_trainer_flag.0.wrapping_add(trainer.0))
    }
}
