//! Whether warps lead to maps, warps and tiles that exist.

use super::{Atlas, MapData, MapEvents, WarpEvent};
use crate::analysis::decode::{Instruction, Script};
use crate::analysis::lint::FileId;
use crate::analysis::lint::findings::Findings;
use crate::analysis::lint::input::Site;
use crate::base::diagnostic::{Code, Diagnostic, counted};
use crate::base::game::{MapId, VarId};
use crate::formats::matrix::{Cell, Tile};
use crate::languages::commands::Role;

/// As a warp's target, this stands for the place that a script or a lift has stored.
const STORED_PLACE: u16 = 0x100;

/// Why `tile` is no part of `map`, with the map that it is part of. None if it is, or may be.
fn foreign<'w>(atlas: &Atlas<'w>, map: &MapData, tile: Tile) -> Option<(String, Option<&'w MapData>)> {
    let matrix = map.matrix.as_ref().filter(|_| !map.is_arranged_by_engine)?;
    match matrix.cell_at(tile) {
        Cell::Outside => {
            let (width, length) = matrix.size_in_tiles();
            Some((format!("The tile {tile} is outside {}, whose matrix is {width} by {length} tiles", map.name), None))
        }
        // A map that the matrix does not name at all only borrows its ground.
        Cell::Of(owner) if owner != map.id && matrix.names(map.id) => {
            let owner = atlas.map(owner)?;
            Some((format!("The tile {tile} belongs to {}, and not to {}", owner.name, map.name), Some(owner)))
        }
        Cell::Of(_) | Cell::OfAnyMap => None,
    }
}

/// Why none of `tiles` is part of any map that has these events.
pub(super) fn foreign_to_events(atlas: &Atlas<'_>, events: &MapEvents, tiles: &[Tile]) -> Option<String> {
    let maps = atlas.maps_with(events).iter();
    let reasons = maps.flat_map(|map| tiles.iter().map(|tile| foreign(atlas, map, *tile)));
    Some(reasons.collect::<Option<Vec<_>>>()?.into_iter().next()?.0)
}

pub(super) fn check_events(atlas: &Atlas<'_>, events: &MapEvents) -> Vec<Diagnostic> {
    events
        .warps
        .iter()
        .filter_map(|warp| check_target(atlas, warp).or_else(|| check_place(atlas, events, warp)))
        .collect()
}

fn check_place(atlas: &Atlas<'_>, events: &MapEvents, warp: &WarpEvent) -> Option<Diagnostic> {
    let tile = warp.tile?;
    let warning = Diagnostic::new(Code::WrongMap, foreign_to_events(atlas, events, &[tile.value])?).at(tile.span);
    Some(
        warning
            .label("so the player cannot take this warp")
            .help("correct the position, or move the warp to the events of the map that is there"),
    )
}

fn check_target(atlas: &Atlas<'_>, warp: &WarpEvent) -> Option<Diagnostic> {
    let (map, index) = (warp.to_map?, warp.to_warp.filter(|index| index.value != STORED_PLACE)?);
    if atlas.is_past_the_end(map.value) {
        let warning =
            Diagnostic::new(Code::MissingWarp, format!("This warp leads to map {}, which does not exist", map.value));
        return Some(warning.at(map.span).help("name a map that has a row in the table of map headers"));
    }
    let target = atlas.map(map.value)?;
    let events = target.events.as_ref().filter(|events| usize::from(index.value) >= events.warps.len())?;
    let has = counted(events.warps.len(), "warp");
    let summary = format!("There is no warp {} in {}, which has {has}", index.value, target.name);
    let help = format!("warps count from 0; correct the number, or add the warp to {}", events.path);
    Some(Diagnostic::new(Code::MissingWarp, summary).at(index.span).help(help))
}

/// The operand at `index`, unless it is a variable.
pub(super) fn literal(instruction: &Instruction<'_>, index: usize) -> Option<u16> {
    let (operand, value) = instruction.operands().nth(index)?;
    u16::try_from(value).ok().filter(|value| !operand.reads_variable() || *value < VarId::FIRST.0)
}

pub(super) fn check_script(atlas: &Atlas<'_>, file: FileId, script: &Script<'_>, findings: &mut Findings<'_>) {
    for warp in script.instructions.values().filter(|instruction| instruction.role() == Some(Role::Warp)) {
        let Some(id) = literal(warp, 0).map(MapId) else { continue };
        let site = Site { file, offset: warp.offset_of(0) };
        if atlas.is_past_the_end(id) {
            findings.report_operand(Code::MissingWarp, site, &format!("There is no map {id}"), |warning| {
                warning.help("name a map that has a row in the table of map headers")
            });
        }
        // Every engine's warp ends with the column, the row and the direction.
        let from_end = |back: usize| literal(warp, warp.values.len().checked_sub(back)?);
        let tile = from_end(3).zip(from_end(2)).map(|(x, z)| Tile { x, z });
        let Some((summary, owner)) = atlas.map(id).zip(tile).and_then(|(map, tile)| foreign(atlas, map, tile)) else {
            continue;
        };
        findings.report_operand(Code::WrongMap, site, &summary, |warning| match owner {
            Some(owner) => warning.help(format!("warp to {}, or correct the position", owner.name)),
            None => warning.help("correct the position, or the map"),
        });
    }
}
