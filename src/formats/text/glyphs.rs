//! What each glyph of the message font looks like.

use std::io::Cursor;

use super::font::{BinaryFont, is_metadata};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::{FilePath, Files};

/// The side of a glyph's cell, in pixels.
pub(super) const CELL: usize = 16;
const TILE: usize = 8;
const TILE_BYTES: usize = 16;
const SHEET_WIDTH: usize = 256;
const MOST_GLYPHS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shade {
    Clear,
    Ink,
    Shadow,
}

impl Shade {
    /// From the two bits that a font has for a pixel.
    fn of(value: u8) -> Shade {
        match value {
            1 => Shade::Ink,
            2 => Shade::Shadow,
            _ => Shade::Clear,
        }
    }
}

type Cell = [[Shade; CELL]; CELL];

pub(crate) struct Glyphs(Vec<Cell>);

impl Glyphs {
    /// `path` is what [`Font::load`](super::Font::load) takes.
    pub fn load(files: &dyn Files, path: FilePath) -> Result<Glyphs, Diagnostic> {
        let read = |path| files.bytes(path).map_err(|error| Diagnostic::unreadable(path, &error));
        if !is_metadata(path) {
            return Ok(Glyphs::from_tiles(&BinaryFont::parse(path, &read(path)?)?));
        }
        let sheet = path.with_extension("png");
        Glyphs::from_sheet(&read(sheet)?).map_err(|cause| {
            Diagnostic::new(Code::InvalidFont, format!("Cannot use this picture as a font: {cause}")).in_file(sheet)
        })
    }

    fn from_tiles(font: &BinaryFont) -> Glyphs {
        let glyph_bytes = (TILE_BYTES * font.columns * font.rows).max(1);
        let cell = |tiles: &[u8]| {
            cell_of(|x, y| {
                let tile = TILE_BYTES * (y / TILE * font.columns + x / TILE);
                // A row of a tile is a little-endian word with its leftmost pixel in the top bits.
                let byte = tiles.get(tile + 2 * (y % TILE) + usize::from(x % TILE < 4));
                byte.filter(|_| x / TILE < font.columns).map_or(0, |byte| byte >> (6 - 2 * (x % 4)) & 3)
            })
        };
        Glyphs(font.tiles.chunks_exact(glyph_bytes).take(font.widths.len().min(MOST_GLYPHS)).map(cell).collect())
    }

    fn from_sheet(bytes: &[u8]) -> Result<Glyphs, String> {
        const PER_ROW: usize = SHEET_WIDTH / CELL;
        let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().map_err(|error| error.to_string())?;
        let info = reader.info();
        let (count, depth) = (info.height as usize / CELL * PER_ROW, info.bit_depth as usize);
        if info.color_type != png::ColorType::Indexed {
            return Err("it has no palette; save it with indexed colours".into());
        }
        if info.width as usize != SHEET_WIDTH || count > MOST_GLYPHS {
            return Err(format!("it must be {SHEET_WIDTH} pixels wide, with at most {MOST_GLYPHS} glyphs"));
        }
        let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let line_bytes = reader.next_frame(&mut pixels).map_err(|error| error.to_string())?.line_size;
        let cell = |glyph: usize| {
            cell_of(|x, y| {
                let bit = (glyph % PER_ROW * CELL + x) * depth;
                let byte = pixels.get((glyph / PER_ROW * CELL + y) * line_bytes + bit / 8);
                byte.map_or(0, |byte| (byte << (bit % 8)) >> (8 - depth))
            })
        };
        Ok(Glyphs((0..count).map(cell).collect()))
    }

    pub(super) fn shade(&self, glyph: usize, x: usize, y: usize) -> Shade {
        self.0.get(glyph).and_then(|cell| cell.get(y)?.get(x)).copied().unwrap_or(Shade::Clear)
    }
}

fn cell_of(value: impl Fn(usize, usize) -> u8) -> Cell {
    std::array::from_fn(|y| std::array::from_fn(|x| Shade::of(value(x, y))))
}
