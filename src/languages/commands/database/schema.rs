//! The shape of a `*_v2.json` file. Keys that are not named here are prose.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::source::Symbol;
use crate::formats::bytecode::Width;

#[derive(Deserialize)]
pub(super) struct Document {
    #[serde(default)]
    pub meta: Meta,
    /// Absent from the older format.
    pub commands: Option<BTreeMap<Symbol, Entry>>,
    #[serde(default)]
    pub sounds: BTreeMap<i64, Sound>,
    #[serde(default)]
    pub flags: BTreeMap<Symbol, Id>,
    #[serde(default)]
    pub vars: BTreeMap<Symbol, Id>,
    #[serde(default)]
    pub overworld_directions: BTreeMap<i64, Symbol>,
    #[serde(default)]
    pub special_overworlds: BTreeMap<i64, Symbol>,
}

#[derive(Default, Deserialize)]
pub(super) struct Meta {
    pub version: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Sound {
    pub name: Symbol,
}

#[derive(Deserialize)]
pub(super) struct Id {
    pub id: i64,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum EntryType {
    ScriptCmd,
    Movement,
    Macro,
    /// The parts of init scripts, which Rotom writes as JSON.
    #[serde(alias = "levelscript_macro")]
    LevelscriptCmd,
}

#[derive(Deserialize)]
pub(super) struct Entry {
    #[serde(rename = "type")]
    pub kind: EntryType,
    pub id: Option<u16>,
    pub legacy_name: Option<Symbol>,
    pub params: Option<Vec<Param>>,
    #[serde(default)]
    pub variants: Vec<Variant>,
    pub expansion: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub(super) struct Variant {
    pub params: Option<Vec<Param>>,
    pub condition: Option<String>,
    pub emit_args: Option<Vec<String>>,
    pub expansion: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub(super) struct Param {
    pub name: Symbol,
    #[serde(rename = "type")]
    pub kind: ParamType,
    pub default: Option<Scalar>,
    #[serde(rename = "const")]
    pub constant: Option<Scalar>,
    #[serde(default)]
    pub optional: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ParamType {
    U8,
    #[serde(alias = "flag", alias = "map_id", alias = "trainer_id", alias = "item", alias = "species")]
    #[serde(alias = "script_id", alias = "movement_id")]
    U16,
    #[serde(alias = "fx32")]
    U32,
    Var,
    Flex,
    Label,
    MsgId,
}

impl ParamType {
    pub fn width(self) -> Width {
        match self {
            ParamType::U8 => Width::U8,
            ParamType::U16 | ParamType::Var | ParamType::Flex | ParamType::MsgId => Width::U16,
            ParamType::U32 | ParamType::Label => Width::U32,
        }
    }
}

/// The published files quote their numbers; one edited by hand may not.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a number or a string")]
pub(super) enum Scalar {
    Number(i64),
    Text(String),
}

impl Scalar {
    pub fn text(&self) -> String {
        match self {
            Scalar::Number(number) => number.to_string(),
            Scalar::Text(text) => text.trim().to_owned(),
        }
    }
}
