//! A map's events, and what scripts say about them: warps, triggers, objects and sprites.

mod capacity;
mod input;
mod objects;
mod triggers;
mod warps;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(crate) use input::{MapData, MapEvents, ObjectEvent, Placed, SignEvent, SpecialIds, TriggerEvent, WarpEvent};

use super::decoded::Decoded;
use super::findings::{Finding, Findings};
use super::{Focus, World};
use crate::base::game::MapId;
use crate::base::source::FilePath;

/// The maps of a world, by their ids.
struct Atlas<'w> {
    world: &'w World<'w>,
    maps: FxHashMap<MapId, &'w MapData>,
    by_events: FxHashMap<FilePath, Vec<&'w MapData>>,
}

impl<'w> Atlas<'w> {
    fn new(world: &'w World<'w>) -> Atlas<'w> {
        let mut atlas = Atlas { world, maps: FxHashMap::default(), by_events: FxHashMap::default() };
        for map in world.maps.iter().filter_map(|map| map.data.as_ref()) {
            atlas.maps.insert(map.id, map);
            map.events.as_ref().inspect(|events| atlas.by_events.entry(events.path).or_default().push(map));
        }
        atlas
    }

    /// Several maps can share one events file.
    fn maps_with(&self, events: &MapEvents) -> &[&'w MapData] {
        self.by_events.get(&events.path).map_or(&[], Vec::as_slice)
    }

    fn map(&self, id: MapId) -> Option<&'w MapData> {
        self.maps.get(&id).copied()
    }

    /// A row that could not be read leaves a gap among the ids, so only an id past them all is surely no map.
    fn is_past_the_end(&self, id: MapId) -> bool {
        self.map(id).is_none() && !self.maps.is_empty() && self.maps.keys().all(|known| *known < id)
    }
}

pub(super) fn check(decoded: &Decoded<'_>, focus: &Focus) -> Vec<Finding> {
    let world = decoded.world;
    let atlas = Atlas::new(world);
    let in_events = focus.maps.par_iter().filter_map(|map| world.maps[*map].data.as_ref()).flat_map_iter(|map| {
        let Some(events) = map.events.as_deref() else { return Vec::new() };
        let mut warnings = warps::check_events(&atlas, events);
        warnings.extend(triggers::check(&atlas, events));
        warnings.extend(capacity::check_size(world, events));
        warnings.extend(capacity::check_sprites(world, map, events));
        warnings
    });
    let starters = objects::Starters::new(decoded, focus);
    let in_scripts = focus.scripts.par_iter().flat_map_iter(|&file| {
        let mut findings = Findings::new(world);
        if let Some(decoded) = decoded.file(file) {
            warps::check_script(&atlas, file, &decoded.script, &mut findings);
            objects::check(&atlas, &starters, file, &decoded.script, &mut findings);
        }
        findings.finish()
    });
    in_events.map(|diagnostic| Finding { diagnostic, line: None }).chain(in_scripts).collect()
}
