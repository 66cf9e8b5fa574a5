//! What a constant stands for, which is told by where the tree defines it.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Commands;
use crate::base::source::{FilePath, Files, Pattern, Span, Symbol};
use crate::languages::asm::Symbols;

/// What a constant names, or what an operand takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ValueKind {
    Variable,
    Flag,
    Item,
    Species,
    Move,
    Trainer,
    Map,
    SoundEffect,
    /// A short tune that pauses the music.
    Jingle,
    Music,
    /// A person or thing on a map.
    Object,
    Message,
    Script,
    /// A count, a price or a coordinate. No constant has this kind.
    Number,
}

impl ValueKind {
    /// By its name in `rotom.toml` and in the tables of facts.
    pub(super) fn named(name: &str) -> Option<ValueKind> {
        ValueKind::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(name)).ok()
    }

    /// As it stands in a sentence.
    pub fn noun(self) -> &'static str {
        match self {
            ValueKind::Variable => "a variable",
            ValueKind::Flag => "a flag",
            ValueKind::Item => "an item",
            ValueKind::Species => "a species",
            ValueKind::Move => "a move",
            ValueKind::Trainer => "a trainer",
            ValueKind::Map => "a map",
            ValueKind::SoundEffect => "a sound effect",
            ValueKind::Jingle => "a jingle",
            ValueKind::Music => "music",
            ValueKind::Object => "an object",
            ValueKind::Message => "a message",
            ValueKind::Script => "a script id",
            ValueKind::Number => "a number",
        }
    }
}

/// Where the tree defines constants of one kind.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct KindSource {
    file: Pattern,
    /// For a file that defines several kinds. Of those that fit a name, the longest decides.
    #[serde(default)]
    prefix: String,
    /// Words in the comment after the definition. They decide before any prefix.
    #[serde(default)]
    comment: String,
}

pub(super) type KindSources = BTreeMap<ValueKind, Vec<KindSource>>;

/// For the constants of a command database and of a DSPRE project, which no header defines.
const PREFIXES: [(&str, ValueKind); 8] = [
    ("VAR_", ValueKind::Variable),
    ("FLAG_", ValueKind::Flag),
    ("ITEM_", ValueKind::Item),
    ("SPECIES_", ValueKind::Species),
    ("MOVE_", ValueKind::Move),
    ("TRAINER_", ValueKind::Trainer),
    ("SEQ_SE_", ValueKind::SoundEffect),
    ("SEQ_ME_", ValueKind::Jingle),
];

impl Commands {
    /// The kind of a constant that the assembler or these commands know. One that is defined as
    /// another name has the kind of that.
    pub fn constant_kind(&self, name: Symbol, value: i64, symbols: &Symbols, files: &dyn Files) -> Option<ValueKind> {
        symbols.alias_chain(name).find_map(|name| match symbols.place_of(name) {
            Some(definition) => self.kind_by_definition(name, value, definition, files),
            None if self.is_flag(name) => Some(ValueKind::Flag),
            None => PREFIXES.iter().find(|(prefix, _)| name.as_str().starts_with(prefix)).map(|(_, kind)| *kind),
        })
    }

    /// The C headers of this kind that every script shares.
    pub fn headers_of(&self, kind: ValueKind) -> impl Iterator<Item = FilePath> {
        let shared = self.kinds.get(&kind).into_iter().flatten().filter(|source| !source.file.has_name());
        shared.map(|source| source.file.path("")).filter(|path| path.extension() == "h")
    }

    /// The kind of a constant that is defined at `definition`.
    pub fn kind_by_definition(
        &self,
        name: Symbol,
        value: i64,
        definition: Span,
        files: &dyn Files,
    ) -> Option<ValueKind> {
        let has_comment = |words: &str| {
            let Ok(source) = files.text(definition.file) else { return false };
            let rest = source.text.get(definition.range().end..).and_then(|rest| rest.lines().next());
            rest.and_then(|rest| rest.split_once("//")).is_some_and(|(_, comment)| comment.contains(words))
        };
        let sources = self.kinds.iter().flat_map(|(kind, sources)| sources.iter().map(move |source| (*kind, source)));
        let fitting = sources.filter(|(kind, KindSource { file, prefix, comment })| {
            // One list holds both flags and variables, and with no prefix only the number tells them apart.
            let needs_range = *kind == ValueKind::Variable && prefix.is_empty();
            file.name_in(definition.file.as_str()).is_some()
                && (prefix.is_empty() || name.as_str().starts_with(prefix))
                && (!needs_range || self.variables.get(value).is_some())
                && (comment.is_empty() || has_comment(comment))
        });
        let best =
            fitting.min_by_key(|(_, source)| (source.comment.is_empty(), std::cmp::Reverse(source.prefix.len())));
        best.map(|(kind, _)| kind)
    }

    /// Whether this header is one that defines flags, variables or trainers, who each have a flag.
    pub fn may_define_state(&self, header: FilePath) -> bool {
        let kinds = [ValueKind::Flag, ValueKind::Variable, ValueKind::Trainer];
        let mut sources = kinds.iter().filter_map(|kind| self.kinds.get(kind)).flatten();
        sources.any(|source| source.file.name_in(header.as_str()).is_some())
    }

    /// Whether a constant of this kind is right where `wanted` is taken.
    pub fn kind_fits(&self, kind: ValueKind, wanted: ValueKind) -> bool {
        match (kind, wanted) {
            (ValueKind::Jingle, ValueKind::Music) => true,
            // Some trees name their jingles like their music.
            (ValueKind::Music, ValueKind::Jingle) => self.kinds.get(&ValueKind::Jingle).is_none_or(Vec::is_empty),
            _ => kind == wanted,
        }
    }
}
