//! `preview --png`.

use super::*;

const SHEET: &str = "res/fonts/font_message.png";
const TILES: &str = "res/fonts/font.bin";
/// The position of `A` in a font.
const GLYPH: usize = 0x12A;
const INK: u32 = 0x52525A;
const RED: u32 = 0xEE2010;
const LOST: u32 = 0xFFD25A;
/// Where the first page's text starts, in the game's pixels.
const ORIGIN: (usize, usize) = (10, 20);
/// The only ink of the only glyph that has any, in two of its four tiles.
const DOTS: [(usize, usize); 3] = [(0, 0), (5, 1), (2, 9)];

fn sheet(depth: png::BitDepth) -> Vec<u8> {
    let bits = depth as usize;
    let mut pixels = vec![0; 256 * 512 * bits / 8];
    for (x, y) in DOTS {
        let bit = ((GLYPH / 16 * 16 + y) * 256 + GLYPH % 16 * 16 + x) * bits;
        pixels[bit / 8] |= 1 << (8 - bits - bit % 8);
    }
    let mut out = Vec::new();
    let mut encoder = png::Encoder::new(&mut out, 256, 512);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(depth);
    encoder.set_palette(vec![0; 12]);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    out
}

/// The same font in the game's own format.
fn tiles() -> Vec<u8> {
    let mut rows = vec![0u16; 509 * 32];
    for (x, y) in DOTS {
        rows[GLYPH * 32 + y / 8 * 16 + y % 8] |= 0x4000 >> (2 * x);
    }
    let header = [16, 16 + 509 * 64, 509, 0x0202_1010].map(u32::to_le_bytes).concat();
    header.into_iter().chain(rows.into_iter().flat_map(u16::to_le_bytes)).chain([6; 509]).collect()
}

/// Draws the bank, and gives the game's pixels of one colour that are below the first caption.
fn drawn(tree: &Tree, color: u32) -> Vec<(usize, usize)> {
    tree.ok(&["preview", BANK, "--png", "out.png"]).says("drawn in out.png");
    let mut decoder = png::Decoder::new(std::io::Cursor::new(tree.bytes("out.png")));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    let found = pixels.chunks(3).enumerate().filter(|(_, pixel)| **pixel == color.to_be_bytes()[1..]);
    let places = found.map(|(at, _)| (at % width, at / width)).filter(|(x, y)| x % 2 == 0 && y % 2 == 0);
    places.filter_map(|(x, y)| Some(((x / 2).checked_sub(ORIGIN.0)?, (y / 2).checked_sub(ORIGIN.1)?))).collect()
}

fn dots_at(left: usize, top: usize) -> Vec<(usize, usize)> {
    DOTS.map(|(x, y)| (left + x, top + y)).to_vec()
}

#[test]
fn glyphs_come_from_the_trees_font_in_either_form() {
    let tree = with_texts(&[r"BA\n{COLOR 1}{CURSOR_X 50}A"]);
    let check = |tree: &Tree| assert_eq!((drawn(tree, INK), drawn(tree, RED)), (dots_at(6, 0), dots_at(50, 16)));
    check(tree.write(SHEET, sheet(png::BitDepth::Two)));
    check(tree.write(SHEET, sheet(png::BitDepth::Eight)));
    check(tree.remove(SHEET).write(TILES, tiles()).write("rotom.toml", format!("[text]\nfont = '{TILES}'\n")));
}

#[test]
fn what_the_game_would_lose_is_marked() {
    let corners = |text: &str| {
        let lost = drawn(&with_texts(&[text]), LOST);
        lost.first().copied().zip(lost.last().copied())
    };
    assert_eq!(corners(r"{CURSOR_X 210}A\nA"), None);
    assert_eq!(corners(r"{CURSOR_X 210}AA"), Some(((216, 0), (221, 15))));
    assert_eq!(corners(r"A\nA\nAA"), Some(((0, 32), (11, 47))));
}

#[test]
fn text_far_outside_the_box_is_drawn_in_part() {
    let (wide, deep) = ("{STRVAR_1 1, 0, 0}W".repeat(2000), r"A\n".repeat(2000));
    let tree = with_texts(&[&wide, &deep, "{CURSOR_X 65535}{CURSOR_Y 65535}{SIZE 200}A"]);
    assert!(drawn(&tree, LOST).iter().all(|&(x, y)| x < 400 && y < 400));
    with_texts(&[&r"A\r".repeat(40_000)]).fails(&["preview", BANK, "--png", "out.png"]).says("[limit]");
}

#[test]
fn a_picture_replaces_no_source() {
    let tree = with_texts(&["A"]);
    let before = tree.contents();
    tree.run(&["preview", BANK, "--png", SCRIPT]).expect(2).says("ends in .png");
    tree.run(&["preview", BANK, "--png", SHEET]).expect(2).says("the font itself");
    assert!(tree.contents() == before);
}

#[test]
fn a_damaged_font_is_named() {
    let tree = with_texts(&["A"]);
    let fails = |tree: &Tree| tree.fails(&["preview", BANK, "--png", "out.png"]).says("[invalid-font]");
    fails(tree.write(SHEET, &tree.bytes(SHEET)[..100])).says(SHEET);
    fails(tree.write(TILES, &tiles()[..100]).write("rotom.toml", format!("[text]\nfont = '{TILES}'\n"))).says(TILES);
    assert!(!tree.exists("out.png"));
}

#[test]
fn a_picture_that_is_no_preview_is_copied_before_it_is_replaced() {
    let (tree, art) = (with_texts(&["A"]), sheet(png::BitDepth::Eight));
    tree.write(SHEET, &art).write("art.png", &art);
    tree.ok(&["preview", BANK, "--png", "art.png"]).says(".rotom-backup/art.png");
    assert_eq!(tree.bytes(".rotom-backup/art.png"), art);
    tree.remove(".rotom-backup").replace(BANK, "\"A\"", "\"AA\"").ok(&["preview", BANK, "--png", "art.png"]);
    assert!(!tree.exists(".rotom-backup"));
}
