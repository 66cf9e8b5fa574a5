//! What the lints know of the maps besides their scripts: ids, matrices and sprites.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::View;
use crate::analysis::lint::{MapData, MapEvents, SpecialIds};
use crate::base::expr::Token;
use crate::base::game::{MapId, ObjectId, SpriteId};
use crate::base::source::{FilePath, Files, Pattern, Symbol};
use crate::formats::matrix::Matrix;
use crate::formats::narc;
use crate::languages::asm::Symbols;
use crate::workspace::project::{Project, settings};

/// Ends a list of preloaded sprites.
const NO_SPRITE: u16 = 0xFFFF;

/// The constants that every script has.
struct Constants(Symbols);

impl Constants {
    /// Of a number or a name.
    fn value(&self, text: &str) -> Option<u16> {
        self.0.value_of(text)?.try_into().ok()
    }

    /// Of each pattern that is a number, and of each name that a pattern fits.
    fn values(&self, patterns: &[Pattern]) -> impl Iterator<Item = u16> {
        let (wild, plain): (Vec<_>, Vec<_>) = patterns.iter().partition(|pattern| pattern.has_name());
        let names = (!wild.is_empty()).then(|| self.0.constant_names()).into_iter().flatten();
        let fitting = names.filter(move |name| wild.iter().any(|pattern| pattern.name_in(name.as_str()).is_some()));
        let plain = plain.into_iter().filter_map(|pattern| self.value(&pattern.spell("")));
        plain.chain(fitting.filter_map(|name| self.value(name.as_str())))
    }
}

/// All of it but the events. Finding it means reading every matrix, and a search of every constant.
pub(super) struct Geography {
    /// For each row of the table of maps.
    maps: Vec<Option<MapData>>,
    special_ids: SpecialIds,
}

impl Geography {
    fn read(project: &Project, files: &dyn Files) -> Geography {
        let (settings, constants) = (&project.settings.maps, Constants(project.field().environment.symbols([], files)));
        let tables = project.maps.tables(files);
        let names = tables.maps.iter().filter_map(|map| map.name).map(Symbol::as_str);
        let ids: FxHashMap<_, _> = names.filter_map(|name| Some((name, MapId(constants.value(name)?)))).collect();
        let engine_maps: Vec<_> = constants.values(&settings.engine_maps).map(MapId).collect();

        let archives = [settings.matrix_archive, settings.sprites_archive].map(|path| Archive::read(files, path));
        let [matrix_members, sprite_lists] = archives.each_ref().map(Archive::members);
        let mut matrices = FxHashMap::default();
        let maps = tables.maps.iter().map(|map| {
            let list = map.sprites.and_then(|list| sprite_lists.get(usize::from(constants.value(list.as_str())?)));
            let sprites = |list: &&[u8]| {
                let ids = list.as_chunks().0.iter().map(|id| u16::from_le_bytes(*id));
                ids.take_while(|id| *id != NO_SPRITE).map(SpriteId).collect()
            };
            let matrix = map.matrix.and_then(|written| {
                let read = || read_matrix(files, settings, written.as_str(), &matrix_members, &ids).map(Arc::new);
                matrices.entry(written).or_insert_with(read).clone()
            });
            let id = *ids.get(map.name?.as_str())?;
            Some(MapData {
                id,
                is_arranged_by_engine: engine_maps.contains(&id),
                name: map.name?,
                events: None,
                matrix,
                preloaded_sprites: list.map(sprites),
            })
        });
        let special_ids = SpecialIds {
            objects: constants.values(&settings.engine_objects).map(ObjectId).collect(),
            untextured_sprites: constants.values(&settings.untextured_sprites).map(SpriteId).collect(),
            changing_sprites: constants.values(&settings.changing_sprites).map(SpriteId).collect(),
        };
        Geography { maps: maps.collect(), special_ids }
    }
}

/// `events` has those of each row of the table of maps. A map whose id is not known has no data.
pub(super) fn gather(
    View { project, disk, geography, .. }: &View<'_>,
    events: impl Iterator<Item = Option<Arc<MapEvents>>>,
) -> (Vec<Option<MapData>>, SpecialIds) {
    let geography = geography.get(disk, |files| Geography::read(project, files));
    let maps = geography.maps.iter().zip(events).map(|(map, events)| Some(MapData { events, ..map.clone()? }));
    (maps.collect(), geography.special_ids.clone())
}

/// One that the tree has already built. It has no members when it is missing or damaged.
struct Archive(Option<(FilePath, Arc<[u8]>)>);

impl Archive {
    fn read(files: &dyn Files, path: Option<FilePath>) -> Archive {
        Archive(path.and_then(|path| Some((path, files.bytes(path).ok()?))))
    }

    fn members(&self) -> Vec<&[u8]> {
        self.0.as_ref().and_then(|(path, bytes)| narc::unpack(*path, bytes).ok()).unwrap_or_default()
    }
}

/// `written` is how the map table names the matrix: by a symbol, or in older trees by its number.
fn read_matrix(
    files: &dyn Files,
    settings: &settings::Maps,
    written: &str,
    archived: &[&[u8]],
    ids: &FxHashMap<&str, MapId>,
) -> Option<Matrix> {
    let path = match Token::parse_number(written).and_then(|number| usize::try_from(number).ok()) {
        Some(number) if !archived.is_empty() => return Matrix::from_bytes(archived.get(number)?),
        Some(number) => {
            let pattern = settings.matrices.as_ref()?;
            pattern.candidates(files).into_iter().filter(|path| pattern.name_in(path.as_str()).is_some()).nth(number)?
        }
        None => settings.matrices.as_ref()?.path(settings.matrix_symbol.as_ref()?.name_in(written)?),
    };
    if path.extension() != "json" {
        return Matrix::from_bytes(&files.bytes(path).ok()?);
    }
    let map_id = |cell: &str| ids.get(cell).copied().or_else(|| cell.parse().ok().map(MapId));
    Matrix::from_json(&files.text(path).ok()?.text, map_id)
}
