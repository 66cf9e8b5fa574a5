//! How wide each glyph of the message font is.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::diagnostic::{Code, Diagnostic, parse_json};
use crate::base::source::{FilePath, Files};

/// The engine draws a question mark for a code that the font lacks.
const QUESTION_MARK: u16 = 0x01AC;

#[derive(Clone)]
pub(crate) struct Font {
    widths: Vec<u8>,
}

/// The parts of a font file in the game's own format.
pub(super) struct BinaryFont<'a> {
    pub widths: &'a [u8],
    pub tiles: &'a [u8],
    /// A glyph's size in tiles of 8 by 8 pixels.
    pub columns: usize,
    pub rows: usize,
}

impl Font {
    /// Reads the JSON beside Platinum's font picture, or a font in the game's own format.
    pub fn load(files: &dyn Files, path: FilePath) -> Result<Font, Diagnostic> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Metadata {
            glyph_widths: Vec<u8>,
        }
        let unreadable = |error| Diagnostic::unreadable(path, &error);
        let widths = if is_metadata(path) {
            parse_json::<Metadata>(&*files.text(path).map_err(unreadable)?)?.glyph_widths
        } else {
            BinaryFont::parse(path, &files.bytes(path).map_err(unreadable)?)?.widths.to_vec()
        };
        Ok(Font { widths })
    }

    /// Platinum's widths, for a project that has no font of its own.
    pub fn retail() -> &'static Font {
        static RETAIL: LazyLock<Font> = LazyLock::new(|| Font { widths: chatot::default_glyph_widths().to_vec() });
        &RETAIL
    }

    /// The position in the font of the glyph that is drawn for `code`.
    pub(super) fn glyph(&self, code: u16) -> usize {
        let position = usize::from(code).checked_sub(1).filter(|position| *position < self.widths.len());
        position.unwrap_or(usize::from(QUESTION_MARK) - 1)
    }

    pub(super) fn width(&self, code: u16) -> u32 {
        self.widths.get(self.glyph(code)).copied().unwrap_or_default().into()
    }
}

pub(super) fn is_metadata(path: FilePath) -> bool {
    path.extension().eq_ignore_ascii_case("json")
}

impl BinaryFont<'_> {
    pub fn parse(path: FilePath, bytes: &[u8]) -> Result<BinaryFont<'_>, Diagnostic> {
        let damaged = |offset: usize, what: &str| {
            Diagnostic::new(Code::InvalidFont, format!("Damaged font at offset {offset:#x}: {what}")).in_file(path)
        };
        let Some([tiles, widths, count, [_, _, columns, rows]]) = bytes.as_chunks::<4>().0.first_chunk() else {
            return Err(damaged(bytes.len(), "the header is cut short"));
        };
        let [tiles, widths, count] = [tiles, widths, count].map(|word| u32::from_le_bytes(*word) as usize);
        let widths = bytes.get(widths..).and_then(|rest| rest.get(..count));
        Ok(BinaryFont {
            widths: widths.ok_or_else(|| damaged(4, "the table of widths lies outside the file"))?,
            tiles: bytes.get(tiles..).ok_or_else(|| damaged(0, "the glyphs lie outside the file"))?,
            columns: usize::from(*columns),
            rows: usize::from(*rows),
        })
    }
}
