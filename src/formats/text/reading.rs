//! What a message asks of the script that shows it.

use super::charmap::Charmap;
use super::codes::{self, Break, Piece, Text};
use super::spell;

/// The control code that holds the text still for some frames.
const PAUSE: u16 = 0x0201;
/// `STRVAR_1`, less its kind.
const PLACEHOLDER: u16 = 0x0100;

impl Text {
    /// The text buffer that each placeholder reads.
    pub fn buffers<'a>(&'a self, charmap: &'a Charmap) -> impl Iterator<Item = u16> {
        codes::pieces(&self.0).filter_map(|(_, piece)| match piece {
            Piece::Command { code, arguments: [buffer, ..] } => spell::variable(code, charmap).map(|_| *buffer),
            _ => None,
        })
    }

    /// With nothing left of each `STRVAR_1` but its place. The game reads only its buffer, and not its kind.
    pub fn with_blank_placeholders(&self, charmap: &Charmap) -> Text {
        let units = codes::pieces(&self.0).flat_map(|(range, piece)| match piece {
            Piece::Command { code, arguments: [_, ..] }
                if code & 0xFF00 == PLACEHOLDER && spell::variable(code, charmap).is_some() =>
            {
                &[codes::COMMAND, PLACEHOLDER, 1, 0][..]
            }
            _ => &self.0[range],
        });
        Text(units.copied().collect())
    }

    /// Whether it ends in words that no button or pause follows, so that the script has to wait.
    pub fn ends_unread(&self, charmap: &Charmap) -> bool {
        codes::pieces(&self.0).fold(false, |is_unread, (_, piece)| match piece {
            Piece::Break(Break::Clear | Break::Scroll) | Piece::Command { code: PAUSE, .. } => false,
            Piece::Break(Break::Line) => is_unread,
            Piece::Command { code, .. } => is_unread || spell::variable(code, charmap).is_some(),
            Piece::Glyph(glyph) => is_unread || Some(glyph) != charmap.code(' '),
            Piece::TrainerName(_) => true,
        })
    }
}
