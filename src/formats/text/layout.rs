//! Where the game puts each part of a message. It never wraps: what passes the box's edge is lost.

use std::num::NonZeroU8;
use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use super::bank::Bank;
use super::charmap::Charmap;
use super::codes::{self, Break, Piece, Text};
use super::font::Font;
use super::spell;

pub(super) const LINE_HEIGHT: u32 = 16;
const SIGNPOST_PICTURE: u16 = 56;
const CURSOR_X: u16 = 0x0203;
const CURSOR_Y: u16 = 0x0204;
/// The first argument of a `STRVAR_*` code says what will stand there.
const PLAYER_NAME: u8 = 3;
const NUMBERS_BY_DIGITS: RangeInclusive<u8> = 50..=55;

/// The size of the dialog box, and what a placeholder is taken to need. Widths are in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Metrics {
    #[serde(rename = "width")]
    pub box_width: u16,
    #[serde(rename = "lines")]
    pub box_lines: NonZeroU8,
    pub player_name_width: u16,
    pub digit_width: u16,
    pub placeholder_width: u16,
    /// By kind of placeholder, where the names that can stand there are known. Else 0.
    #[serde(skip)]
    widest_names: [u16; Metrics::NAME_KINDS],
    /// The text is drawn within one frame, so the player can never scroll or clear it.
    #[serde(skip)]
    is_instant: bool,
}

impl Metrics {
    /// The kinds of placeholder below this stand for names.
    pub const NAME_KINDS: usize = 32;

    /// Counts each placeholder of this kind at `width`, if it is a kind that holds a name.
    pub fn set_placeholder_width(&mut self, kind: u8, width: u32) {
        if let Some(widest) = self.widest_names.get_mut(usize::from(kind)) {
            *widest = width.try_into().unwrap_or(u16::MAX);
        }
    }
}

impl Default for Metrics {
    fn default() -> Metrics {
        let box_lines = NonZeroU8::MIN.saturating_add(1);
        Metrics {
            box_width: 216,
            box_lines,
            player_name_width: 42,
            digit_width: 6,
            placeholder_width: 60,
            widest_names: [0; Metrics::NAME_KINDS],
            is_instant: false,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TextBox<'a> {
    pub charmap: &'a Charmap,
    pub font: &'a Font,
    pub metrics: Metrics,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Line {
    /// To the right edge of the last thing that shows, placeholders counted. Zero when nothing does.
    pub width: u32,
    /// From zero at the top of the box.
    pub row: u32,
    pub too_wide: bool,
    /// Whether it has something to show and lies below the box, or on a page that cannot be turned to.
    pub too_low: bool,
    pub has_placeholder: bool,
    /// None for the last line.
    pub end: Option<Break>,
    pub(super) units: Range<usize>,
    /// The first unit that is not wholly inside the box's width.
    pub(super) first_lost: Option<usize>,
}

/// How many pixels the names in a bank take, such as those of the items.
pub(crate) struct NameWidths {
    pub widest: u32,
    /// Empty where the names' numbers are not known.
    pub by_number: Vec<u32>,
}

impl NameWidths {
    /// None for a bank with no names.
    pub fn of(bank: &Bank, text_box: &TextBox<'_>) -> Option<NameWidths> {
        let width = |number| text_box.lines(&bank.text(number, text_box.charmap))[0].width;
        let by_number: Vec<_> = (0..bank.messages.len()).map(width).collect();
        Some(NameWidths { widest: *by_number.iter().max()?, by_number })
    }
}

/// What a piece of a line does.
pub(super) enum Effect {
    Shows { width: u32 },
    Blank { width: u32 },
    MoveTo { x: u32 },
    Nothing,
}

impl Effect {
    pub fn after(&self, x: u32) -> u32 {
        match *self {
            Effect::Shows { width } | Effect::Blank { width } => x.saturating_add(width),
            Effect::MoveTo { x } => x,
            Effect::Nothing => x,
        }
    }
}

impl TextBox<'_> {
    pub fn width(&self) -> u32 {
        self.metrics.box_width.into()
    }

    pub fn rows(&self) -> u32 {
        self.metrics.box_lines.get().into()
    }

    pub fn lines(&self, text: &Text) -> Vec<Line> {
        let start = |at: usize, row: u32| Line {
            width: 0,
            row,
            too_wide: false,
            too_low: false,
            has_placeholder: false,
            end: None,
            units: at..at,
            first_lost: None,
        };
        let (mut lines, mut line, mut x) = (Vec::new(), start(0, 0), 0);
        let mut is_unreachable = false;
        for (range, piece) in codes::pieces(&text.0) {
            if let Piece::Break(kind) = piece {
                let next = start(range.end, row_after(line.row, kind));
                lines.push(Line { end: Some(kind), ..std::mem::replace(&mut line, next) });
                x = 0;
                is_unreachable |= self.metrics.is_instant && kind != Break::Line;
                continue;
            }
            if let Piece::Command { code: CURSOR_Y, arguments: [y, ..] } = piece {
                line.row = u32::from(*y) / LINE_HEIGHT;
            }
            let effect = self.effect(piece);
            x = effect.after(x);
            line.units.end = range.end;
            if let Effect::Shows { .. } = effect {
                line.width = line.width.max(x);
                line.has_placeholder |= matches!(piece, Piece::Command { .. });
                line.too_low |= line.row >= self.rows() || is_unreachable;
                if x > self.width() && !line.too_wide {
                    (line.too_wide, line.first_lost) = (true, Some(range.start));
                }
            }
        }
        lines.push(line);
        lines
    }

    /// What the box holds each time the game waits for a button, and at the end. A line that has
    /// scrolled up comes again, in its new row.
    pub fn pages(&self, text: &Text) -> Vec<Vec<Line>> {
        let (mut pages, mut page) = (Vec::new(), Vec::<Line>::new());
        for line in self.lines(text) {
            let end = line.end;
            if end.is_some() || line.width > 0 || (pages.is_empty() && page.is_empty()) {
                page.push(line);
            }
            match end {
                Some(Break::Line) => {}
                Some(Break::Scroll) => {
                    let stays = page.iter().filter(|line| (1..self.rows()).contains(&line.row));
                    let scrolled = stays.map(|line| Line { row: line.row - 1, end: None, ..line.clone() });
                    let scrolled = scrolled.take(self.rows() as usize).collect();
                    pages.push(std::mem::replace(&mut page, scrolled));
                }
                Some(Break::Clear) | None => pages.extend((!page.is_empty()).then(|| std::mem::take(&mut page))),
            }
        }
        pages
    }

    /// One line of `text` without its break: what the box's width holds, and what it cuts off.
    pub fn spelled(&self, text: &Text, line: &Line) -> [String; 2] {
        let cut = line.first_lost.unwrap_or(line.units.end);
        [line.units.start..cut, cut..line.units.end].map(|part| Text(text.0[part].to_vec()).spelled(self.charmap))
    }

    /// The kind of each placeholder in one line of `text`.
    pub fn placeholder_kinds(&self, text: &Text, line: &Line) -> Vec<u8> {
        let kinds = codes::pieces(&text.0[line.units.clone()]).filter_map(|(_, piece)| match piece {
            Piece::Command { code, .. } => Some(spell::variable(code, self.charmap)?.1),
            _ => None,
        });
        kinds.collect()
    }

    /// The box of a signpost that has a map or an arrow in it.
    pub fn beside_picture(mut self) -> Self {
        self.metrics.box_width = self.metrics.box_width.saturating_sub(SIGNPOST_PICTURE);
        self
    }

    /// The same box for a command that draws all of its text at once.
    pub fn instant(mut self) -> Self {
        self.metrics.is_instant = true;
        self
    }

    pub(super) fn is_instant(&self) -> bool {
        self.metrics.is_instant
    }

    pub(super) fn without_placeholders(mut self) -> Self {
        self.metrics = Metrics { player_name_width: 0, digit_width: 0, placeholder_width: 0, ..self.metrics };
        self
    }

    pub(super) fn effect(&self, piece: Piece) -> Effect {
        match piece {
            Piece::Glyph(code) if Some(code) == self.charmap.code(' ') => {
                Effect::Blank { width: self.font.width(code) }
            }
            Piece::Glyph(code) => Effect::Shows { width: self.font.width(code) },
            Piece::TrainerName(packed) => {
                Effect::Shows { width: codes::unpack_name(packed).into_iter().map(|code| self.font.width(code)).sum() }
            }
            Piece::Command { code: CURSOR_X, arguments: [x, ..] } => Effect::MoveTo { x: u32::from(*x) },
            Piece::Command { code, .. } => match spell::variable(code, self.charmap) {
                Some((_, kind)) => Effect::Shows { width: self.placeholder_width(kind) },
                None => Effect::Nothing,
            },
            Piece::Break(_) => Effect::Nothing,
        }
    }

    fn placeholder_width(&self, kind: u8) -> u32 {
        if let Some(widest @ 1..) = self.metrics.widest_names.get(usize::from(kind)) {
            return (*widest).into();
        }
        match kind {
            PLAYER_NAME => self.metrics.player_name_width.into(),
            _ if NUMBERS_BY_DIGITS.contains(&kind) => {
                u32::from(self.metrics.digit_width) * u32::from(kind - NUMBERS_BY_DIGITS.start() + 1)
            }
            _ => self.metrics.placeholder_width.into(),
        }
    }
}

pub(super) fn row_after(row: u32, kind: Break) -> u32 {
    match kind {
        Break::Line => row + 1,
        Break::Scroll => row,
        Break::Clear => 0,
    }
}
