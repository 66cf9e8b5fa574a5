//! Messages drawn as the game would draw them: a band for each, with its pages side by side.

use std::io::Write;
use std::ops::Range;

use super::codes::{self, Break, Piece, Text};
use super::glyphs::{CELL, Glyphs, Shade};
use super::layout::{Effect, LINE_HEIGHT, Line, TextBox};
use crate::base::diagnostic::{Code, Diagnostic};

/// A dot is one pixel of the game's screen.
const MOST_DOTS: u64 = 1 << 28;
const LONGEST_CAPTION: usize = 120;
const SCALE: usize = 2;
const PAGES_ACROSS: usize = 3;
const GAP: u32 = 6;
/// Between a box's frame and its text.
const PADDING: u32 = 4;
/// Right of the text, where the game shows that it waits.
const ARROW_ROOM: u32 = 10;
/// How much is drawn of what the game would not show.
const MOST_LOST_WIDTH: u32 = 160;
const MOST_LOST_ROWS: u32 = 4;

const COLOR: u16 = 0xFF00;
const SIZE: u16 = 0xFF01;
/// From here on, the argument of `COLOR` stores a colour or swaps with the stored one.
const STORED_COLORS: u16 = 100;

#[derive(Clone, Copy)]
enum Paint {
    Ground,
    Paper,
    Frame,
    Lost,
    Placeholder,
    Ink,
    Shadow,
    Red,
    RedShadow,
    Blue,
    BlueShadow,
}

/// In the order of [`Paint`].
const PALETTE: [u32; 11] =
    [0xDDE3EA, 0xFFFFFF, 0x50688C, 0xFFD25A, 0xC4CCDC, 0x52525A, 0xB4B4BC, 0xEE2010, 0xFFACBD, 0x0073FF, 0x7BBDEE];

#[derive(Clone, Copy, Default)]
struct Style {
    color: u16,
    tall: bool,
}

struct Band<'a> {
    caption: Vec<u16>,
    text: &'a Text,
    text_box: TextBox<'a>,
    pages: Vec<Vec<Line>>,
    /// Of a page, with what lies below its box.
    page_height: u32,
    pages_across: usize,
}

impl<'a> Band<'a> {
    fn new(caption: &str, text: &'a Text, text_box: TextBox<'a>) -> Band<'a> {
        let (pages, charmap) = (text_box.pages(text), text_box.charmap);
        let rows = pages.iter().flatten().filter(|line| line.too_low).map(|line| line.row + 1).max();
        let rows = rows.unwrap_or_default().clamp(text_box.rows(), text_box.rows() + MOST_LOST_ROWS);
        let caption =
            caption.chars().take(LONGEST_CAPTION).filter_map(|glyph| charmap.code(glyph).or(charmap.code(' ')));
        let page_height = rows * LINE_HEIGHT + 2 * PADDING;
        Band { caption: caption.collect(), text, text_box, pages, page_height, pages_across: PAGES_ACROSS }
    }

    /// With what lies right of the box.
    fn page_width(&self) -> u32 {
        let (widest, edge) = (self.pages.iter().flatten().map(|line| line.width).max(), self.text_box.width());
        widest.unwrap_or_default().clamp(edge + ARROW_ROOM, edge + MOST_LOST_WIDTH) + 2 * PADDING
    }

    fn width(&self) -> u32 {
        let caption = self.caption.iter().map(|code| self.text_box.font.width(*code)).sum::<u32>() + GAP;
        GAP + caption.max(self.pages.len().min(self.pages_across) as u32 * (self.page_width() + GAP))
    }

    fn height(&self) -> u32 {
        let rows = self.pages.len().div_ceil(self.pages_across) as u32;
        rows.saturating_mul(self.page_height + GAP).saturating_add(LINE_HEIGHT)
    }
}

impl Glyphs {
    /// A PNG of these messages, each under its caption and in its box.
    pub fn draw<'a>(
        &self,
        messages: impl IntoIterator<Item = (&'a str, &'a Text, TextBox<'a>)>,
    ) -> Result<Vec<u8>, Diagnostic> {
        let bands: Vec<_> =
            messages.into_iter().map(|(caption, text, within)| Band::new(caption, text, within)).collect();
        self.draw_bands(&bands)
    }

    /// A PNG of one message with each page under the last, for a narrow place.
    pub fn draw_column(&self, text: &Text, text_box: TextBox<'_>) -> Result<Vec<u8>, Diagnostic> {
        self.draw_bands(&[Band { pages_across: 1, ..Band::new("", text, text_box) }])
    }

    fn draw_bands(&self, bands: &[Band<'_>]) -> Result<Vec<u8>, Diagnostic> {
        let Some(width) = bands.iter().map(Band::width).max() else {
            return Err(Diagnostic::new(Code::CannotDraw, "There is no message to draw"));
        };
        let height: u64 = bands.iter().map(|band| u64::from(band.height())).sum();
        if u64::from(width) * height > MOST_DOTS {
            let error =
                Diagnostic::new(Code::Limit, format!("The picture would be past the limit of {MOST_DOTS} dots"));
            return Err(error.help("preview a script, which draws only the messages that it shows"));
        }
        encode(width, height as u32, bands.iter().map(|band| Canvas::of(band, self, width).pixels))
            .map_err(|error| Diagnostic::new(Code::CannotDraw, format!("Cannot make the picture: {error}")))
    }
}

/// The mark by which our pictures are told from a game's graphics.
const SOFTWARE: &str = "rotom-build";

pub(crate) fn is_preview(file: &[u8]) -> bool {
    let picture = png::Decoder::new(std::io::Cursor::new(file)).read_info();
    picture.is_ok_and(|picture| picture.info().uncompressed_latin1_text.iter().any(|chunk| chunk.text == SOFTWARE))
}

/// Takes the picture a strip at a time: a whole bank's would be hundreds of megabytes.
fn encode(width: u32, height: u32, strips: impl Iterator<Item = Vec<u8>>) -> Result<Vec<u8>, png::EncodingError> {
    let mut out = Vec::new();
    let mut encoder = png::Encoder::new(&mut out, width * SCALE as u32, height * SCALE as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::Four);
    encoder.set_filter(png::Filter::Up);
    encoder.set_palette(PALETTE.iter().flat_map(|color| color.to_be_bytes().into_iter().skip(1)).collect::<Vec<_>>());
    encoder.add_text_chunk("Software".into(), SOFTWARE.into())?;
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer()?;
    for mut strip in strips {
        // At four bits a pixel, a byte is one dot at twice its width.
        strip.iter_mut().for_each(|dot| *dot *= 0x11);
        for row in strip.chunks(width as usize).flat_map(|row| [row; SCALE]) {
            stream.write_all(row)?;
        }
    }
    stream.finish()?;
    writer.finish()?;
    Ok(out)
}

struct Canvas<'a> {
    text_box: &'a TextBox<'a>,
    glyphs: &'a Glyphs,
    width: u32,
    pixels: Vec<u8>,
    /// Nothing is drawn from here to the right, or from here down.
    clip: (u32, u32),
}

impl<'a> Canvas<'a> {
    fn of(band: &'a Band<'a>, glyphs: &'a Glyphs, width: u32) -> Canvas<'a> {
        let pixels = vec![Paint::Ground as u8; width as usize * band.height() as usize];
        let mut canvas = Canvas { text_box: &band.text_box, glyphs, width, pixels, clip: (width, band.height()) };
        canvas.band(band);
        canvas
    }

    fn band(&mut self, band: &Band) {
        self.word(&band.caption, GAP, 0, Style::default());
        let (styles, page_width) = (styles(band.text), band.page_width());
        for (index, page) in band.pages.iter().enumerate() {
            let left = GAP + (index % band.pages_across) as u32 * (page_width + GAP);
            let top = LINE_HEIGHT + (index / band.pages_across) as u32 * (band.page_height + GAP);
            self.clip = (left + page_width, top + band.page_height);
            let (x, y) = (left + PADDING, top + PADDING);
            let (right, bottom) = (x + self.text_box.width(), y + self.text_box.rows() * LINE_HEIGHT);
            self.fill(left..right + ARROW_ROOM + PADDING, top..bottom + PADDING, Paint::Frame);
            self.fill(left + 1..right + ARROW_ROOM + PADDING - 1, top + 1..bottom + PADDING - 1, Paint::Paper);
            if page.last().is_some_and(|line| matches!(line.end, Some(Break::Clear | Break::Scroll))) {
                for step in 0..4 {
                    let row = bottom - 6 + step;
                    self.fill(right + 3 + step..right + ARROW_ROOM - step, row..row + 1, Paint::Frame);
                }
            }
            for line in page {
                let y = y + line.row * LINE_HEIGHT;
                let lost = if line.too_low { x } else { right }..x.saturating_add(line.width);
                self.fill(lost, y..y + LINE_HEIGHT, Paint::Lost);
                self.line(&band.text.0[line.units.clone()], &styles[line.units.clone()], x, y);
            }
        }
    }

    fn line(&mut self, units: &[u16], styles: &[Style], left: u32, y: u32) {
        let mut offset = 0;
        for (range, piece) in codes::pieces(units) {
            let (x, effect) = (left.saturating_add(offset), self.text_box.effect(piece));
            offset = effect.after(offset);
            match (piece, effect) {
                _ if x >= self.clip.0 => {}
                (Piece::Glyph(code), _) => self.word(&[code], x, y, styles[range.start]),
                (Piece::TrainerName(packed), _) => self.word(&codes::unpack_name(packed), x, y, styles[range.start]),
                (_, Effect::Shows { width }) => {
                    self.fill(x..x + width - width.min(1), y + 3..y + 13, Paint::Placeholder)
                }
                _ => {}
            }
        }
    }

    fn word(&mut self, codes: &[u16], mut left: u32, top: u32, style: Style) {
        let (ink, shadow) = match style.color {
            1 => (Paint::Red, Paint::RedShadow),
            2 => (Paint::Blue, Paint::BlueShadow),
            _ => (Paint::Ink, Paint::Shadow),
        };
        let dot_height = 1 + u32::from(style.tall);
        for &code in codes {
            let (glyph, width) = (self.text_box.font.glyph(code), self.text_box.font.width(code));
            for (x, y) in (0..width.min(CELL as u32)).flat_map(|x| (0..CELL as u32).map(move |y| (x, y))) {
                let paint = match self.glyphs.shade(glyph, x as usize, y as usize) {
                    Shade::Clear => continue,
                    Shade::Ink => ink,
                    Shade::Shadow => shadow,
                };
                self.fill(left + x..left + x + 1, top + y * dot_height..top + (y + 1) * dot_height, paint);
            }
            left = (left + width).min(self.clip.0);
        }
    }

    fn fill(&mut self, across: Range<u32>, down: Range<u32>, paint: Paint) {
        let end = across.end.min(self.clip.0) as usize;
        let start = end.min(across.start as usize);
        for y in down.start..down.end.min(self.clip.1) {
            self.pixels[y as usize * self.width as usize..][start..end].fill(paint as u8);
        }
    }
}

/// The style in force at each unit. It lasts across lines and pages.
fn styles(text: &Text) -> Vec<Style> {
    let (mut styles, mut style) = (Vec::new(), Style::default());
    for (range, piece) in codes::pieces(&text.0) {
        match piece {
            Piece::Command { code: COLOR, arguments: &[color @ ..STORED_COLORS, ..] } => style.color = color,
            Piece::Command { code: SIZE, arguments: &[percent @ (100 | 200), ..] } => style.tall = percent == 200,
            _ => {}
        }
        styles.resize(range.end, style);
    }
    styles
}
