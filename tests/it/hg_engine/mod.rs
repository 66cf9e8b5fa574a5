//! hg-engine: a tree of patches for the user's own ROM.

mod armips;
mod hook;
mod over_rom;
mod real;
mod tree;

use crate::support::{Tree, lines, narc_members, narc_of};

const ROM_SCRIPTS: &str = "base/root/a/0/1/2";
const ROM_TEXT: &str = "base/root/a/0/2/7";
const SCRIPTS: &str = "build/narc/scr_seq.narc";
const TEXT: &str = "build/narc/msg_data.narc";
const MAP_TABLE: usize = 0xF6BE0;

/// A script with one slot: `SetFlag 0x100`, `Message 0`, `End`.
const ROM_SCRIPT: [u8; 15] = [2, 0, 0, 0, 0x13, 0xFD, 30, 0, 0, 1, 45, 0, 0, 2, 0];

/// A bank with the one message "A" under key 0, as the game stores it.
const ROM_BANK: [u8; 16] = [1, 0, 0, 0, 12, 0, 0, 0, 2, 0, 0, 0, 0xF8, 0x1A, 0xEF, 0x9A];

/// What ndstool leaves of a ROM. Map `n` runs the script and loads the bank that `maps[n]` gives.
fn unpack_rom(tree: &Tree, scripts: &[u8], text: &[u8], maps: &[(u16, u16)]) {
    let header = |(script, bank): &(u16, u16)| {
        [&[0; 6][..], &script.to_le_bytes(), &[0; 2], &bank.to_le_bytes(), &[0; 12]].concat()
    };
    tree.write(ROM_SCRIPTS, scripts)
        .write(ROM_TEXT, text)
        .write("base/header.bin", "POKEMON HG\0\0IPKE01")
        .write("base/arm9.bin", [vec![0; MAP_TABLE], maps.iter().flat_map(header).collect()].concat())
        .write("base/root/fielddata/maptable/mapname.bin", vec![0; 16 * maps.len()]);
}

/// The fixture, with a ROM of 6 scripts and 42 banks. `MAP_FERRY` runs script 5 with bank 7.
fn with_rom() -> Tree {
    let tree = Tree::fixture("hg-engine");
    unpack_rom(&tree, &narc_of(&[ROM_SCRIPT; 6]), &narc_of(&[ROM_BANK; 42]), &[(4, 40), (5, 7)]);
    tree
}

fn map_script(body: &str) -> String {
    lines(&format!("script Main #1:; {body}; End"))
}

fn member(tree: &Tree, archive: &str, number: usize) -> Vec<u8> {
    narc_members(&tree.bytes(archive))[number].to_vec()
}

/// The numbers of the members that only one archive has, or that differ.
fn differences(one: &[u8], other: &[u8]) -> Vec<usize> {
    let (one, other) = (narc_members(one), narc_members(other));
    (0..one.len().max(other.len())).filter(|number| one.get(*number) != other.get(*number)).collect()
}

fn messages(bank: &[u8]) -> Vec<String> {
    let charmap = chatot::get_default_charmap();
    chatot::decode::decode_archive(charmap, &mut std::io::Cursor::new(bank), false).unwrap().messages
}
