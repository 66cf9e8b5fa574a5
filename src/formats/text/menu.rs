//! Whether a menu fits the screen, and its entries their window or buttons.

use super::codes::Text;
use super::layout::TextBox;
use crate::base::diagnostic::{Code, Diagnostic, Level};
use crate::base::source::Span;

/// Windows are placed and sized in tiles.
const TILE_PIXELS: u32 = 8;
const SCREEN_COLUMNS: i64 = 32;
const SCREEN_ROWS: i64 = 24;
const TILES_PER_ENTRY: i64 = 2;
/// Left of each entry, for the cursor.
const CURSOR_PIXELS: u32 = 12;
/// A longer list scrolls.
const LIST_ENTRIES_SHOWN: usize = 8;

/// A menu as the commands that start and show it lay it out. Places and widths are in tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MenuLayout {
    /// A window on the top screen, which grows to fit its entries unless it is given a width.
    /// `y` is its top, where that is known.
    Window { x: u8, y: Option<u8>, is_anchored_right: bool, columns: u8, is_list: bool, width: Option<u8> },
    /// Buttons on the touch screen, whose size depends only on how many there are.
    Buttons,
}

/// An entry's text, and where to point if it does not fit.
pub(crate) type MenuLabel<'a> = (&'a Text, Span);

impl MenuLayout {
    /// `font` holds the font of this kind of menu. An entry whose text is not known is None.
    pub fn check(self, labels: &[Option<MenuLabel<'_>>], font: &TextBox<'_>, menu: Span) -> Vec<Diagnostic> {
        let (room, lines, mut problems) = match self {
            MenuLayout::Buttons => match labels.len() {
                ..=4 => (Some(224), 1, Vec::new()),
                5 => (Some(104), 2, Vec::new()),
                _ => (Some(96), 2, Vec::new()),
            },
            MenuLayout::Window { width, .. } => {
                let room = width.map(|tiles| (u32::from(tiles) * TILE_PIXELS).saturating_sub(CURSOR_PIXELS));
                (room, 1, Vec::from_iter(self.off_screen(labels, font, menu)))
            }
        };
        let holder = if self == MenuLayout::Buttons { "its button" } else { "the menu" };
        for (text, span) in labels.iter().flatten() {
            let shown: Vec<_> = font.lines(text).into_iter().map(|line| line.width).collect();
            let widest = shown.iter().copied().max().unwrap_or(0);
            if shown.iter().skip(lines).any(|width| *width > 0) {
                let message = format!("This entry has {} lines, and {holder} has room for {lines}", shown.len());
                problems.push(Diagnostic::new(Code::TooManyLines, message).at(*span).help("remove the line break"));
            } else if let Some(room) = room.filter(|room| widest > *room) {
                let help = match self {
                    MenuLayout::Buttons if lines > 1 => "shorten it, break it with \\n, or offer at most four entries",
                    MenuLayout::Buttons => "shorten it",
                    MenuLayout::Window { .. } => "shorten it, or make the menu wider",
                };
                let message = format!("This entry is {widest} px wide, and {holder} holds {room}");
                problems.push(Diagnostic::new(Code::LineTooLong, message).at(*span).help(help));
            }
        }
        problems
    }

    fn off_screen(self, labels: &[Option<MenuLabel<'_>>], font: &TextBox<'_>, menu: Span) -> Option<Diagnostic> {
        let MenuLayout::Window { x, y, is_anchored_right, columns, is_list, width } = self else { return None };
        // A placeholder may well be short, so only the text around it counts.
        let font = font.without_placeholders();
        let measured = labels
            .iter()
            .flatten()
            .map(|(text, span)| (font.lines(text).iter().map(|line| line.width).max().unwrap_or(0), Some(*span)));
        let (pixels, widest) = measured.max_by_key(|(pixels, _)| *pixels).unwrap_or((0, None));
        let columns = columns.max(1);
        let grown = i64::from((pixels + CURSOR_PIXELS).div_ceil(TILE_PIXELS)) * i64::from(columns);
        let tiles = width.map_or(grown, i64::from);
        let rows = if is_list { labels.len().min(LIST_ENTRIES_SHOWN) } else { labels.len().div_ceil(columns.into()) };
        let (left, top) = (i64::from(x) - if is_anchored_right { tiles } else { 0 }, y.map_or(1, i64::from));
        // The frame takes one more tile on each side.
        let (past_right, past_bottom) =
            (left + tiles + 1 - SCREEN_COLUMNS, top + rows as i64 * TILES_PER_ENTRY + 1 - SCREEN_ROWS);
        let (edge, help) = if tiles + 2 > SCREEN_COLUMNS {
            ("side", "shorten the entries, or use fewer columns".to_owned())
        } else if left < 1 {
            ("left", format!("give it an x of at least {}", i64::from(x) + 1 - left))
        } else if past_right > 0 {
            ("right", format!("give it an x of at most {}, or shorten its entries", i64::from(x) - past_right))
        } else if top < 1 {
            ("top", "give it a y of at least 1".to_owned())
        } else if past_bottom > 0 && past_bottom < top {
            ("bottom", format!("give it a y of at most {}, or use fewer entries", top - past_bottom))
        } else {
            // One that is too tall wherever it stands has a warning of its own.
            return None;
        };
        let problem = Diagnostic::new(Code::MenuOffScreen, format!("This menu runs off the {edge} of the screen"))
            .at(menu)
            .note(format!(
                "it is {tiles} tiles wide and {} high, and the screen is 32 by 24",
                rows as i64 * TILES_PER_ENTRY
            ))
            .help(help);
        // The game writes a tile past the edge into whatever follows the screen's buffer.
        let is_corrupting = left < 0 || past_right > 1;
        let problem = if is_corrupting { problem.with_level(Level::Error).with_stock_bytes() } else { problem };
        Some(match widest.filter(|_| width.is_none() && !matches!(edge, "top" | "bottom")) {
            Some(span) => problem.also(span, "its widest entry"),
            None => problem,
        })
    }
}
