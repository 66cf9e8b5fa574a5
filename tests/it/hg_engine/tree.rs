//! What builds with no ROM: battle scripts, animations, the tree's own field scripts and its text.

use super::{SCRIPTS, TEXT, messages};
use crate::support::{Tree, narc_members};

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

/// The list has the hashes of what armips, GNU as, msgenc and narcpy make of the fixture.
#[test]
fn the_tree_builds_with_no_settings_and_no_rom() {
    let tree = Tree::fixture("hg-engine");
    let run = tree.ok(&["--deny-warnings"]).says("missing-rom").says("base/root/a/0/1/2").says("base/root/a/0/2/7");
    assert!(!tree.exists(SCRIPTS) && !tree.exists(TEXT), "{run:?}");
    let built = tree.contents().into_keys().filter(|path| path.starts_with("build/"));
    assert_eq!(super::real::check_hashes(&tree, &tree.text("stock.sha1")), built.count());
    tree.ok(&[]).says("Up to date");
    tree.ok(&["check", "--deny-warnings"]);
    tree.ok(&["clean"]);
    assert!(!tree.exists("build"));
}

#[test]
fn a_custom_script_is_packed_last() {
    let tree = Tree::fixture("hg-engine");
    tree.ok(&[]);
    let archive = tree.bytes("build/narc/a000.narc");
    let members: Vec<_> = narc_members(&archive).into_iter().map(words).collect();
    assert_eq!(members, [vec![224], vec![14, 15, 224], vec![14, 3, 224]]);
}

#[test]
fn an_edit_to_a_header_rebuilds_its_users() {
    let tree = Tree::fixture("hg-engine");
    tree.ok(&[]);
    tree.replace("include/constants/item.h", "2700", "2701").ok(&[]).says("Built 6 of 10 scripts");
    assert_eq!(words(&tree.bytes("build/move/battle_eff_seq/0_effect_script_0000_HIT"))[1], 2701);
    tree.replace("armips/include/constants.s", "SIDE_USER, 0", "SIDE_USER, 4").ok(&[]).says("Built 1 of 10 scripts");
    assert_eq!(words(&tree.bytes("build/move/move_anim/0_001"))[3], 5);
}

#[test]
fn a_battle_script_that_leaves_out_an_argument_gets_the_stock_bytes_and_a_warning() {
    let tree = Tree::fixture("hg-engine");
    tree.replace("data/battle_scripts/subscripts/subscript_0000_START.s", "Wait 1", "Wait");
    tree.ok(&[]).says("warning[missing-argument]");
    assert_eq!(words(&tree.bytes("build/move/battle_sub_seq/1_subscript_0000_START")), [14, 224]);
}

#[test]
fn an_animation_that_creates_another_ones_file_is_refused() {
    let tree = Tree::fixture("hg-engine");
    tree.write("armips/move/move_anim/002.s", tree.bytes("armips/move/move_anim/000.s"));
    tree.fails(&[]).says("wrong-output").says("002.s:6:9").says(".create \"build/move/move_anim/0_002\", 0");
}

#[test]
fn the_outputs_can_go_elsewhere_with_the_same_bytes() {
    let (here, there) = (super::with_rom(), super::with_rom());
    here.ok(&[]);
    there.ok(&["--out-dir", "out"]);
    for archive in [SCRIPTS, TEXT, "build/narc/a010.narc"] {
        assert_eq!(here.bytes(archive), there.bytes(&format!("out/{archive}")));
    }
}

#[test]
fn lines_are_counted_as_the_trees_encoder_counts_them() {
    let tree = Tree::fixture("hg-engine");
    let built = |text: &str| {
        let run = tree.write("data/text/042.txt", text).ok(&[]);
        (messages(&tree.bytes("build/text/7_042")), run.stderr.contains("lost-line"))
    };
    let texts = |texts: &[&str]| Vec::from_iter(texts.iter().map(|text| text.to_string()));
    assert_eq!(built("\u{FEFF}A\r\n\r\nB"), (texts(&["A", "", "B"]), false));
    assert_eq!(built("A\n \nB\n\n"), (texts(&["A", " ", "B"]), false));
    assert_eq!(built("A\n\nB\n"), (texts(&["A", "B"]), true));
    assert_eq!(built("A\n\n\nB\n"), (texts(&["A", "", "B"]), true));
    tree.write("data/text/042.txt", "Fine\r\nNot ¤ fine\r\n").fails(&[]).says("data/text/042.txt:2:5");
}

#[test]
fn a_generated_bank_wins_over_one_that_is_checked_in() {
    let tree = Tree::fixture("hg-engine");
    tree.ok(&[]);
    tree.write("build/rawtext/042.txt", "Generated\n").ok(&[]);
    assert_eq!(messages(&tree.bytes("build/text/7_042")), ["Generated"]);
}
