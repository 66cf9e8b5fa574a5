//! The scripts that a map's events file names.

use std::cell::LazyCell;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::analysis::lint::Event;
use crate::base::diagnostic::{Diagnostic, parse_json};
use crate::base::expr::Token;
use crate::base::game::ScriptId;
use crate::base::source::{FilePath, Files, ReadError};
use crate::languages::asm::Assembler;
use crate::workspace::build::Disk;

#[derive(Deserialize)]
struct Events<'a> {
    /// HeartGold's, with the names of the map's slots.
    header: Option<String>,
    #[serde(borrow, default, alias = "bgs")]
    bg_events: Vec<Entry<'a>>,
    #[serde(borrow, default, alias = "objects")]
    object_events: Vec<Entry<'a>>,
    #[serde(borrow, default, alias = "coords")]
    coord_events: Vec<Entry<'a>>,
}

#[derive(Deserialize)]
struct Entry<'a> {
    /// Platinum's: a number, or a trainer, whose slot is generated.
    #[serde(borrow)]
    script: Option<&'a RawValue>,
    /// HeartGold's: an expression for the assembler.
    #[serde(borrow, rename = "scriptId")]
    expression: Option<&'a RawValue>,
}

/// Older trees keep their events in binary files, and so have none here. A name without a value is
/// left for the tree's own build to report.
pub(super) fn read(disk: &Disk<'_>, path: FilePath) -> Result<Vec<Event>, Diagnostic> {
    let source = match disk.text(path) {
        Err(ReadError::Missing) => return Ok(Vec::new()),
        other => other.map_err(|error| Diagnostic::unreadable(path, &error))?,
    };
    let events: Events<'_> = parse_json(&source)?;
    let assembler = LazyCell::new(|| {
        let mut assembler = Assembler::new(&disk.project.field().environment, disk);
        assembler.include_prelude();
        if let Some(header) = &events.header {
            assembler.include(header, true, source.span(0..0));
        }
        assembler
    });
    let event = |entry: &Entry<'_>| {
        let written = entry.script.or(entry.expression)?.get();
        let (text, span) = (written.trim_matches('"'), source.span_of(written));
        let id = Token::parse_number(text)
            .or_else(|| entry.expression.and_then(|_| assembler.expression(text, span).ok()))?;
        Some(Event { script: ScriptId(id.try_into().ok()?), span })
    };
    Ok([&events.bg_events, &events.object_events, &events.coord_events]
        .into_iter()
        .flatten()
        .filter_map(event)
        .collect())
}
