//! Triggers on the ground that can never start their script.

use std::ops::Range;

use super::{Atlas, MapEvents, TriggerEvent};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::game::VarId;
use crate::formats::matrix::Tile;

pub(super) fn check(atlas: &Atlas<'_>, events: &MapEvents) -> Vec<Diagnostic> {
    let triggers = events.triggers.iter().enumerate();
    let warnings = triggers.filter_map(|(index, trigger)| {
        check_variable(atlas, trigger)
            .or_else(|| check_size(trigger))
            .or_else(|| check_covered(trigger, &events.triggers[..index]))
            .or_else(|| check_place(atlas, events, trigger))
    });
    warnings.collect()
}

fn dead(summary: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::DeadTrigger, summary)
}

fn check_variable(atlas: &Atlas<'_>, trigger: &TriggerEvent) -> Option<Diagnostic> {
    let (variable, value) = (trigger.variable?, trigger.value?);
    let saved = &atlas.world.commands.variables().saved;
    let warning = if variable.value < VarId::FIRST.0 {
        // A number stands for itself, so a trigger with 0 and 0 always fires.
        let note = format!("the game compares the number {} itself with {value}", variable.value);
        (variable.value != value).then(|| dead("This is no variable, so the trigger never fires").note(note))?
    } else {
        let summary = "This is no saved variable, so the trigger tests stray memory";
        (!saved.contains(&variable.value)).then(|| Diagnostic::new(Code::NotAVariable, summary))?
    };
    Some(warning.at(variable.span).help("name a saved variable; to go by a flag, test it in the trigger's script"))
}

fn check_size(trigger: &TriggerEvent) -> Option<Diagnostic> {
    let side = [trigger.width?, trigger.length?].into_iter().find(|side| side.value == 0)?;
    Some(dead("This trigger covers no tile, so it never fires").at(side.span).help("make it at least 1"))
}

/// Its columns and its rows.
fn area(trigger: &TriggerEvent) -> Option<[Range<u32>; 2]> {
    let corner = trigger.tile?.value;
    let side = |from: u16, length: u16| u32::from(from)..u32::from(from) + u32::from(length);
    Some([side(corner.x, trigger.width?.value), side(corner.z, trigger.length?.value)])
}

/// Of the triggers on a tile, the game starts only the first whose test holds.
fn check_covered(trigger: &TriggerEvent, earlier: &[TriggerEvent]) -> Option<Diagnostic> {
    let test = |trigger: &TriggerEvent| Some((trigger.variable?.value, trigger.value?));
    let (own_test, own_area) = (test(trigger)?, area(trigger)?);
    let covers = |area: [Range<u32>; 2]| {
        area.iter().zip(&own_area).all(|(outer, inner)| outer.start <= inner.start && inner.end <= outer.end)
    };
    let rival = earlier.iter().find(|other| test(other) == Some(own_test) && area(other).is_some_and(covers))?;
    let warning = dead("An earlier trigger has the same test on all of these tiles, so this one never fires");
    let warning = warning.at(trigger.tile?.span).also(rival.tile?.span, "this one fires in its place");
    Some(warning.help("move one of them, or give it another value"))
}

fn check_place(atlas: &Atlas<'_>, events: &MapEvents, trigger: &TriggerEvent) -> Option<Diagnostic> {
    let (corner, [columns, rows]) = (trigger.tile?, area(trigger)?);
    let last = Tile { x: (columns.end - 1).try_into().ok()?, z: (rows.end - 1).try_into().ok()? };
    let corners = [corner.value, last, Tile { x: last.x, ..corner.value }, Tile { z: last.z, ..corner.value }];
    let summary = super::warps::foreign_to_events(atlas, events, &corners)?;
    let warning = Diagnostic::new(Code::WrongMap, summary).at(corner.span).label("so the trigger never fires");
    Some(warning.help("correct the position, or move the trigger to the events of the map that is there"))
}
