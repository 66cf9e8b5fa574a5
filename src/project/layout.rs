//! The presets, and telling from a tree's files which one it needs.

use std::path::Path;

use serde::Deserialize;
use toml::{Table, Value};

use crate::game::Game;
use crate::source::FilePath;

const BASE: &str = include_str!("presets/base.toml");

/// In the order in which they are tried.
const PRESETS: [(&str, &str); 3] = [
    ("pokeplatinum", include_str!("presets/pokeplatinum.toml")),
    ("pokeheartgold", include_str!("presets/pokeheartgold.toml")),
    ("dspre", include_str!("presets/dspre.toml")),
];

#[derive(Deserialize)]
pub(super) struct Layout {
    #[serde(skip)]
    pub name: &'static str,
    /// Paths that such a tree has, all of them.
    #[serde(default)]
    recognise: Vec<FilePath>,
    #[serde(default)]
    variant: Vec<Variant>,
    #[serde(flatten)]
    settings: Table,
}

/// Settings for trees of another age, which apply when every given test holds.
#[derive(Deserialize)]
struct Variant {
    has: Option<FilePath>,
    lacks: Option<FilePath>,
    /// Text in the file named by `has`.
    containing: Option<String>,
    /// The game that `rotom.toml` names, else the one that the settings so far do.
    game: Option<Game>,
    #[serde(flatten)]
    settings: Table,
}

impl Layout {
    pub fn names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|(name, _)| *name).chain(["none"])
    }

    pub fn named(name: &str) -> Option<Layout> {
        let (name, text) = PRESETS.into_iter().chain([("none", "")]).find(|(known, _)| *known == name)?;
        Some(Layout { name, ..toml::from_str(text).expect("presets are valid") })
    }

    pub fn detect(root: &Path) -> Option<Layout> {
        let mut layouts = PRESETS.iter().filter_map(|(name, _)| Layout::named(name));
        layouts.find(|layout| layout.recognise.iter().all(|path| path.on_disk(root).exists()))
    }

    pub fn settings(self, root: &Path, written: &Table) -> Table {
        let mut settings: Table = toml::from_str(BASE).expect("presets are valid");
        merge(&mut settings, self.settings);
        for variant in self.variant.into_iter().filter(|variant| variant.applies(root)) {
            if variant.game.is_none() || variant.game == game_in(written).or_else(|| game_in(&settings)) {
                merge(&mut settings, variant.settings);
            }
        }
        settings
    }
}

fn game_in(settings: &Table) -> Option<Game> {
    settings.get("workspace")?.get("game_family")?.as_str()?.parse().ok()
}

impl Variant {
    fn applies(&self, root: &Path) -> bool {
        let has = |path: FilePath| match &self.containing {
            Some(text) => {
                std::fs::read(path.on_disk(root)).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text))
            }
            None => path.on_disk(root).exists(),
        };
        self.has.is_none_or(has) && self.lacks.is_none_or(|path| !path.on_disk(root).exists())
    }
}

/// Tables merge key by key. An empty string takes a setting away, and any other value replaces it.
pub(super) fn merge(settings: &mut Table, over: Table) {
    for (key, value) in over {
        match (settings.get_mut(&key), value) {
            (Some(Value::Table(inner)), Value::Table(over)) => merge(inner, over),
            (_, Value::String(text)) if text.is_empty() => drop(settings.remove(&key)),
            (_, value) => drop(settings.insert(key, value)),
        }
    }
}
