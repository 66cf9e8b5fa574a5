//! A map's events with the values of their fields, and the scripts that they start.

use std::cell::LazyCell;
use std::sync::Arc;

use super::{Scan, Start};
use crate::analysis::lint::{MapEvents, ObjectEvent, Placed, SignEvent, TriggerEvent, WarpEvent};
use crate::base::diagnostic::Diagnostic;
use crate::base::expr::Token;
use crate::base::game::{FlagId, MapId, ObjectId, ScriptId, SpriteId};
use crate::base::source::{FilePath, Files, ReadError, Source, Span, Symbol, is_identifier};
use crate::formats::events::{Event, Events};
use crate::formats::matrix::Tile;
use crate::languages::asm::Assembler;
use crate::workspace::project::Project;

/// Older trees keep their events in binary files, so a missing file has none.
pub(super) fn scan(
    path: FilePath,
    text: &Result<Arc<Source>, ReadError>,
    project: &Project,
    files: &dyn Files,
) -> Scan {
    let scan = match text {
        Ok(source) => read(source, project, files),
        Err(ReadError::Missing) => Ok(Scan::default()),
        Err(error) => Err(Diagnostic::unreadable(path, error)),
    };
    scan.unwrap_or_else(|error| Scan { error: Some(error), ..Scan::default() })
}

/// A name without a value is left for the tree's own build to report.
fn read(source: &Source, project: &Project, files: &dyn Files) -> Result<Scan, Diagnostic> {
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
    let row_field = project.settings.maps.row_field.as_deref().unwrap_or("z");
    let trainer_scripts = &project.settings.world.trainer_scripts;
    let reader =
        Reader { source, row_field, trainer_scripts, evaluate: &|text, span| symbols.expression(text, span).ok() };
    let objects = events.objects.iter().enumerate();
    let resolved = MapEvents {
        path: source.path,
        signs: events.signs.iter().map(|sign| reader.sign(sign)).collect(),
        objects: objects.map(|(position, object)| reader.object(object, position)).collect(),
        warps: events.warps.iter().map(|warp| reader.warp(warp)).collect(),
        triggers: events.triggers.iter().map(|trigger| reader.trigger(trigger)).collect(),
    };
    Ok(Scan { starts: events.all().filter_map(start).collect(), events: Some(Arc::new(resolved)), ..Scan::default() })
}

/// The script of an object that only stands in for one of a neighbouring map.
const STAND_IN: u16 = 0xFFFF;
/// The type of a sign that is a hidden item.
const HIDDEN_ITEM: u16 = 2;

struct Reader<'a> {
    source: &'a Source,
    row_field: &'a str,
    trainer_scripts: &'a [ScriptId],
    evaluate: &'a dyn Fn(&str, Span) -> Option<i64>,
}

impl Reader<'_> {
    /// `names` are those that the field has in one tree or another.
    fn field<T>(&self, event: &Event<'_>, names: &[&str], typed: fn(u16) -> T) -> Option<Placed<T>> {
        let field = names.iter().find_map(|name| event.field(name))?;
        let span = field.span(self.source);
        let value = Token::parse_number(field.text()).or_else(|| (self.evaluate)(field.text(), span))?;
        Some(Placed { value: typed(value.try_into().ok()?), span })
    }

    fn number(&self, event: &Event<'_>, names: &[&str]) -> Option<Placed<u16>> {
        self.field(event, names, |number| number)
    }

    fn tile(&self, event: &Event<'_>) -> Option<Placed<Tile>> {
        let (x, z) = (self.number(event, &["x"])?, self.number(event, &[self.row_field])?);
        Some(Placed { value: Tile { x: x.value, z: z.value }, span: x.span })
    }

    fn script(&self, event: &Event<'_>) -> Option<ScriptId> {
        let number = self.number(event, &["script", "scriptId"])?.value;
        if event.field("script").is_none_or(|field| !field.text().starts_with("TRAINER_")) {
            return Some(ScriptId(number));
        }
        let is_partner = self.number(event, &["double_battle_id"]).is_some_and(|position| position.value == 2);
        Some(ScriptId(self.trainer_scripts.get(usize::from(is_partner))?.0.checked_add(number)?.checked_sub(1)?))
    }

    fn sign(&self, event: &Event<'_>) -> SignEvent {
        SignEvent {
            tile: self.tile(event).map(|tile| tile.value),
            script: self.script(event),
            is_hidden_item: self.number(event, &["type"]).is_some_and(|kind| kind.value == HIDDEN_ITEM),
        }
    }

    fn object(&self, event: &Event<'_>, position: usize) -> ObjectEvent {
        // HeartGold's "id" is an expression. Platinum's only names the object's position.
        let id = match event.field("scriptId").map(|_| "id").or(event.field("clone_id").map(|_| "clone_id")) {
            Some(name) => self.field(event, &[name], ObjectId).map(|id| id.value),
            None => position.try_into().ok().map(ObjectId),
        };
        let script = ["script", "scriptId"].into_iter().find_map(|name| event.field(name));
        ObjectEvent {
            id,
            name: event.field("id").map(|id| id.text()).filter(|id| is_identifier(id)).map(Symbol::new),
            script: self.script(event),
            movement: self.number(event, &["movement_type", "movement"]).map(|movement| movement.value),
            sprite: self.field(event, &["graphics_id", "spriteId"], SpriteId),
            hide_flag: self.field(event, &["hidden_flag", "eventFlag", "flag"], FlagId),
            is_stand_in: script.and_then(|script| Token::parse_number(script.text())) == Some(STAND_IN.into()),
        }
    }

    fn warp(&self, event: &Event<'_>) -> WarpEvent {
        WarpEvent {
            tile: self.tile(event),
            to_map: self.field(event, &["dest_header_id", "header"], MapId),
            to_warp: self.number(event, &["dest_warp_id", "anchor"]),
        }
    }

    fn trigger(&self, event: &Event<'_>) -> TriggerEvent {
        TriggerEvent {
            tile: self.tile(event),
            width: self.number(event, &["width", "w"]),
            length: self.number(event, &["length", "h"]),
            variable: self.number(event, &["var"]),
            value: self.number(event, &["value", "val"]).map(|value| value.value),
            script: self.script(event),
        }
    }
}
