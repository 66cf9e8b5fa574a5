//! The presets, and telling from a tree's files which one it needs.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;

use serde::Deserialize;
use toml::{Table, Value};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::Game;
use crate::base::source::{FilePath, Input};

const BASE: &str = include_str!("presets/base.toml");

/// A preset that ends in variants with a game's shared scripts, each of which applies when its `$test` holds.
macro_rules! with_shared {
    ($preset:literal $(, $test:literal => $shared:literal)*) => {
        concat!(include_str!($preset) $(, "\n[[variant]]\n", $test, "\n", include_str!($shared))*)
    };
}

/// In the order in which they are tried.
const PRESETS: [(&str, &str); 5] = [
    ("pokeplatinum", include_str!("presets/pokeplatinum.toml")),
    ("pokeheartgold", include_str!("presets/pokeheartgold.toml")),
    ("pokediamond", with_shared!("presets/pokediamond.toml", "" => "presets/diamond_shared.toml")),
    ("hg-engine", with_shared!("presets/hg-engine.toml", "" => "presets/heartgold_shared.toml")),
    (
        "dspre",
        with_shared!(
            "presets/dspre.toml",
            "game = 'DP'" => "presets/diamond_shared.toml",
            "game = 'HGSS'" => "presets/heartgold_shared.toml"
        ),
    ),
];

/// The keys before a preset's first table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Layout {
    #[serde(skip)]
    pub name: &'static str,
    /// The tables of the preset, which are parsed only for the layout in use.
    #[serde(skip)]
    tables: &'static str,
    /// Paths that such a tree has, all of them.
    #[serde(default)]
    recognise: Vec<FilePath>,
    /// Paths that even the oldest has, so that it can be told what it lacks.
    or_recognise: Option<Vec<FilePath>>,
    supported_from: Option<String>,
    /// Settings that name a file without which a build would only be a flood of errors.
    #[serde(default)]
    needs: Vec<String>,
}

#[derive(Deserialize)]
struct Tables {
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
        let (head, tables) = text.split_at(text.find("\n[").unwrap_or(text.len()));
        Some(Layout { name, tables, ..toml::from_str(head).expect("presets are valid") })
    }

    pub fn detect(root: &Path) -> Option<Layout> {
        let has_all = |paths: &Vec<FilePath>| paths.iter().all(|path| is_there(*path, root));
        let mut layouts = PRESETS.iter().filter_map(|(name, _)| Layout::named(name));
        layouts.find(|layout| has_all(&layout.recognise) || layout.or_recognise.as_ref().is_some_and(has_all))
    }

    /// All that detecting a layout and choosing its variants can look at.
    pub fn evidence() -> Vec<Input> {
        let mut inputs = BTreeSet::new();
        for layout in Layout::names().filter_map(Layout::named) {
            let paths = layout.recognise.iter().chain(layout.or_recognise.iter().flatten());
            inputs.extend(paths.copied().map(Input::Presence));
            for variant in toml::from_str::<Tables>(layout.tables).expect("presets are valid").variant {
                let has = if variant.containing.is_some() { Input::Content } else { Input::Presence };
                inputs.extend(variant.has.map(has).into_iter().chain(variant.lacks.map(Input::Presence)));
            }
        }
        inputs.into_iter().collect()
    }

    pub fn settings(&self, root: &Path, written: &Table) -> Table {
        let mut settings: Table = toml::from_str(BASE).expect("presets are valid");
        let tables: Tables = toml::from_str(self.tables).expect("presets are valid");
        merge(&mut settings, tables.settings);
        for variant in tables.variant.into_iter().filter(|variant| variant.applies(root)) {
            if variant.game.is_none() || variant.game == game_in(written).or_else(|| game_in(&settings)) {
                merge(&mut settings, variant.settings);
            }
        }
        settings
    }

    /// The one message for a tree that is too old, or of another shape. What the user has `written` is theirs to get right.
    pub fn check(&self, root: &Path, preset: &Table, written: &Table) -> Result<(), Diagnostic> {
        let needed = self.needs.iter().filter(|key| lookup(written, key).is_none());
        let paths = needed.filter_map(|key| Some((key, FilePath::new(lookup(preset, key)?.as_str()?))));
        let (keys, paths): (Vec<_>, Vec<_>) = paths
            .filter(|(_, path)| is_absent(*path, root))
            .map(|(key, path)| (format!("'{key}'"), format!("'{path}'")))
            .unzip();
        if keys.is_empty() {
            return Ok(());
        }
        let (name, from) = (self.name, self.supported_from.as_deref().unwrap_or("its start"));
        Err(Diagnostic::new(Code::UnsupportedTree, format!("This {name} tree has no {}", paths.join(" and no ")))
            .note(format!("{name} is supported from {from} on"))
            .help(format!(
                "merge a newer {name}, or set {} in rotom.toml to what this tree has instead",
                keys.join(" and ")
            )))
    }
}

/// A link that leads nowhere counts, at the path or above it, so that the build reports it as that.
fn is_there(path: FilePath, root: &Path) -> bool {
    let is_dangling = |step: &Path| step.is_symlink() && !step.exists();
    let path = path.on_disk(root);
    path.exists() || path.ancestors().take_while(|step| *step != root).any(is_dangling)
}

/// What is in a folder that cannot be entered is not known to be absent.
fn is_absent(path: FilePath, root: &Path) -> bool {
    !is_there(path, root)
        && path.on_disk(root).metadata().is_err_and(|error| error.kind() != ErrorKind::PermissionDenied)
}

fn lookup<'t>(settings: &'t Table, dotted_key: &str) -> Option<&'t Value> {
    let mut keys = dotted_key.split('.');
    let first = settings.get(keys.next()?)?;
    keys.try_fold(first, |value, key| value.get(key))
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
            None => !is_absent(path, root),
        };
        self.has.is_none_or(has) && self.lacks.is_none_or(|path| is_absent(path, root))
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
