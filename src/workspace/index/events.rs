//! The scripts that a map's events start.

use std::cell::LazyCell;
use std::sync::Arc;

use super::{Scan, Start};
use crate::base::diagnostic::Diagnostic;
use crate::base::expr::Token;
use crate::base::game::ScriptId;
use crate::base::source::{FilePath, Files, ReadError, Source};
use crate::formats::events::{Event, Events};
use crate::languages::asm::Assembler;
use crate::workspace::project::Project;

/// Older trees keep their events in binary files, so a missing file has none.
pub(super) fn starts(
    path: FilePath,
    text: &Result<Arc<Source>, ReadError>,
    project: &Project,
    files: &dyn Files,
) -> Scan {
    let starts = match text {
        Ok(source) => read(source, project, files),
        Err(ReadError::Missing) => Ok(Vec::new()),
        Err(error) => Err(Diagnostic::unreadable(path, error)),
    };
    Scan { error: starts.as_ref().err().cloned(), starts: starts.unwrap_or_default(), names: Vec::new() }
}

/// A name without a value is left for the tree's own build to report.
fn read(source: &Source, project: &Project, files: &dyn Files) -> Result<Vec<Start>, Diagnostic> {
    let events = Events::parse(source)?;
    let symbols = LazyCell::new(|| {
        let mut assembler = Assembler::new(&project.field().environment, files);
        assembler.include_prelude();
        if let Some(header) = &events.header {
            assembler.include(header, true, source.span(0..0));
        }
        assembler.into_symbols()
    });
    let start = |event: &Event<'_>| {
        // Platinum writes a number, or a trainer, whose slot is generated. HeartGold writes an expression.
        let expression = event.field("scriptId");
        let field = event.field("script").or(expression)?;
        let (text, span) = (field.text(), field.span(source));
        let id = Token::parse_number(text).or_else(|| expression.and_then(|_| symbols.expression(text, span).ok()))?;
        Some(Start { script: ScriptId(id.try_into().ok()?), span })
    };
    Ok(events.all().filter_map(start).collect())
}
