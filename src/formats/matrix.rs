//! A map matrix: the grid of cells that one or more maps are laid out on.

use std::fmt;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::base::game::MapId;

/// The side of a cell, in tiles.
const CELL_TILES: usize = 32;

/// A position in a matrix, counted from its north-west corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tile {
    pub x: u16,
    pub z: u16,
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.z)
    }
}

#[derive(Debug)]
pub(crate) struct Matrix {
    columns: usize,
    rows: usize,
    /// Row by row. Empty in a matrix that belongs wholly to whichever map uses it.
    owners: Vec<MapId>,
}

pub(crate) enum Cell {
    Outside,
    Of(MapId),
    OfAnyMap,
}

/// A matrix that cannot be read is None. The tree's own build reports what is wrong with it.
impl Matrix {
    /// `map_id` gives the value of a cell's name or number.
    pub fn from_json(text: &str, map_id: impl Fn(&str) -> Option<MapId>) -> Option<Matrix> {
        #[derive(Deserialize)]
        struct File<'a> {
            #[serde(borrow, default)]
            headers: Vec<Vec<&'a RawValue>>,
            maps: Vec<Vec<IgnoredAny>>,
        }
        let file: File<'_> = serde_json::from_str(text).ok()?;
        let owners = file.headers.iter().flatten().map(|owner| map_id(owner.get().trim_matches('"')));
        Some(Matrix {
            columns: file.maps.first()?.len(),
            rows: file.maps.len(),
            owners: owners.collect::<Option<_>>()?,
        })
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Matrix> {
        let ([columns, rows, has_owners, _has_altitudes, name_length], rest) = bytes.split_first_chunk()?;
        let (columns, rows) = (usize::from(*columns), usize::from(*rows));
        let count = if *has_owners == 0 { 0 } else { columns * rows };
        let owners = rest.get(usize::from(*name_length)..)?.as_chunks().0.get(..count)?;
        Some(Matrix { columns, rows, owners: owners.iter().map(|owner| MapId(u16::from_le_bytes(*owner))).collect() })
    }

    pub fn cell_at(&self, tile: Tile) -> Cell {
        let (column, row) = (usize::from(tile.x) / CELL_TILES, usize::from(tile.z) / CELL_TILES);
        if column >= self.columns || row >= self.rows {
            return Cell::Outside;
        }
        self.owners.get(row * self.columns + column).map_or(Cell::OfAnyMap, |owner| Cell::Of(*owner))
    }

    pub fn names(&self, map: MapId) -> bool {
        self.owners.contains(&map)
    }

    pub fn size_in_tiles(&self) -> (usize, usize) {
        (self.columns * CELL_TILES, self.rows * CELL_TILES)
    }
}
