//! A map's events file: its objects, signs, triggers and warps, with the place of every field.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::base::diagnostic::{Diagnostic, parse_json};
use crate::base::source::{Source, Span};

/// Platinum's names for the lists, with HeartGold's as aliases.
#[derive(Deserialize)]
pub(crate) struct Events<'a> {
    /// The header that HeartGold's file names, in which the map's slots and objects are defined.
    pub header: Option<String>,
    #[serde(borrow, default, rename = "bg_events", alias = "bgs")]
    pub signs: Vec<Event<'a>>,
    #[serde(borrow, default, rename = "object_events", alias = "objects")]
    pub objects: Vec<Event<'a>>,
    #[serde(borrow, default, rename = "warp_events", alias = "warps")]
    pub warps: Vec<Event<'a>>,
    #[serde(borrow, default, rename = "coord_events", alias = "coords")]
    pub triggers: Vec<Event<'a>>,
}

#[derive(Deserialize)]
pub(crate) struct Event<'a>(#[serde(borrow)] BTreeMap<&'a str, &'a RawValue>);

/// A field's value as the file spells it: a number, or a string that holds a name or an expression.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a>(&'a str);

impl<'a> Events<'a> {
    pub fn parse(source: &'a Source) -> Result<Events<'a>, Diagnostic> {
        parse_json(source)
    }

    pub fn all(&self) -> impl Iterator<Item = &Event<'a>> {
        [&self.signs, &self.objects, &self.warps, &self.triggers].into_iter().flatten()
    }
}

impl<'a> Event<'a> {
    /// None when it is absent or `null`.
    pub fn field(&self, name: &str) -> Option<Field<'a>> {
        self.0.get(name).map(|value| Field(value.get())).filter(|field| field.0 != "null")
    }
}

impl<'a> Field<'a> {
    /// With the quotes of a string.
    pub fn written(self) -> &'a str {
        self.0
    }

    pub fn text(self) -> &'a str {
        self.0.trim_matches('"')
    }

    /// `source` is the text that was parsed.
    pub fn span(self, source: &Source) -> Span {
        source.span_of(self.0)
    }
}
