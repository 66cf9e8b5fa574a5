//! The `[commands]` table of `rotom.toml`.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;

use super::Role;
use super::kinds::KindSources;
use crate::base::game::EngineSettings;
use crate::base::source::{FilePath, Span};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// None warns wherever the two would give different bytes.
    pub prefer: Option<Prefer>,
    /// The name of the command that has each role.
    pub roles: BTreeMap<Role, String>,
    pub custom: BTreeMap<String, Custom>,
    /// Where the tree defines each kind of constant.
    pub kinds: KindSources,
    /// C files with the commands' handlers and the number of flags. Those that exist are read.
    pub engine_sources: Vec<FilePath>,
    /// Where the engine differs from the retail one.
    pub engine: EngineSettings,
    /// By dotted key. Whether a name is wrong shows only once the macros have been read.
    #[serde(skip)]
    pub(super) places: BTreeMap<String, Span>,
}

impl Settings {
    pub fn locate(&mut self, place_of: impl Fn(&[&str]) -> Span) {
        let roles = self.roles.keys().map(|role| ["commands", "roles", role.key()]);
        let keys = roles.chain(self.custom.keys().map(|name| ["commands", "custom", name]));
        self.places = keys.map(|keys| (keys.join("."), place_of(&keys))).collect();
    }
}

/// Whose meaning a name has when the tree's macros and the database both define it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Prefer {
    Tree,
    Database,
}

/// What a hack's own command does, or a retail one whose handler it changed.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Custom {
    /// All that is known of it, as in a row of the tables of facts. The other keys come after it.
    pub facts: Option<String>,
    /// The variable that it writes, which makes it usable as a condition.
    pub result: Option<ParameterName>,
    /// The message that it shows, which makes it take a string literal.
    pub text: Option<ParameterName>,
    /// The bank of that message, when it is not the script's own.
    pub bank: Option<ParameterName>,
    /// A label of movements. Any other label is taken for code.
    pub action: Option<ParameterName>,
    pub ends: Option<bool>,
    pub waits: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "a parameter's name, or its position counted from 1")]
pub(crate) enum ParameterName {
    Position(usize),
    Name(String),
}

impl fmt::Display for ParameterName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ParameterName::Position(position) => position.fmt(f),
            ParameterName::Name(name) => name.fmt(f),
        }
    }
}
