//! Each step that is easy to forget when adding to a tree is reported with the line to add.

use super::{GOLD_BANK, GOLD_SCRIPTS, ROTOM_SCRIPT};
use crate::support::Tree;

const TALKING_SCRIPT: &str = "script Greeter #1:\n    Message \"Mind the gap.\"\n    End\n";

/// A warm build has to say the same as a cold one.
fn messages(tree: &Tree) -> String {
    let cold = tree.run(&["-q"]).stderr;
    assert_eq!(tree.run(&["-q"]).stderr, cold);
    cold
}

fn gold_script(name: &str) -> String {
    format!("{GOLD_SCRIPTS}/{name}")
}

#[test]
fn a_new_platinum_map_is_led_step_by_step() {
    let tree = Tree::fixture("platinum");
    let mut steps = vec![messages(tree.write("res/field/scripts/scripts_pier.rotom", TALKING_SCRIPT))];
    steps.push(messages(tree.append("res/field/scripts/scripts.order", "scripts_pier\n")));
    let map = "[MAP_HEADER_PIER] = { .scriptsArchiveID = scripts_pier, .msgArchiveID = TEXT_BANK_PIER },\n    [MAP_";
    steps.push(messages(tree.replace("include/data/map_headers.h", "[MAP_", map)));
    steps.push(messages(tree.write("res/text/pier.json", "{\"key\": 7, \"messages\": []}")));
    insta::assert_snapshot!(steps.join("----\n"));
    tree.append("generated/text_banks.txt", "TEXT_BANK_PIER\n").ok(&["--deny-warnings"]);
    tree.ok(&["preview", "res/field/scripts/scripts_pier.rotom"]).says("Mind the gap.");
}

#[test]
fn a_new_gmm_bank_needs_a_key() {
    let tree = Tree::fixture("heartgold");
    tree.write("files/msgdata/msg/msg_0730_PIER.gmm", "<body language=\"English\"></body>");
    insta::assert_snapshot!(messages(&tree));
    tree.append("files/msgdata/msg.mk", "files/msgdata/msg/msg_0730_PIER.bin: MSGENCFLAGS += -k 0x1234\n");
    tree.ok(&["--deny-warnings"]);
}

#[test]
fn a_name_that_sorts_among_the_others_is_reported() {
    let tree = Tree::fixture("heartgold");
    for name in ["scr_seq_0003_PIER.rotom", "pier.rotom"] {
        tree.write(&gold_script(name), ROTOM_SCRIPT);
    }
    tree.write("files/msgdata/msg/msg_0001_PIER.gmm", tree.bytes(GOLD_BANK));
    tree.append("files/msgdata/msg.mk", "files/msgdata/msg/msg_0001_PIER.bin: MSGENCFLAGS += -k 1\n");
    insta::assert_snapshot!(messages(&tree));
}

#[test]
fn a_missing_number_is_reported() {
    let tree = Tree::fixture("heartgold");
    tree.remove(&gold_script("scr_seq_0006_T01R0101_hdr.s"));
    tree.ok(&[]).says("No name starts with 'scr_seq_0006', which moves 2 members");
}

#[test]
fn a_name_that_sorts_last_is_fine() {
    let tree = Tree::fixture("heartgold");
    for name in ["scr_seq_0009_PIER.rotom", "scr_seq_0500.rotom", "scr_seq_quay.rotom"] {
        tree.write(&gold_script(name), ROTOM_SCRIPT);
    }
    tree.ok(&["--deny-warnings"]);
}

#[test]
fn a_slot_header_follows_an_assembly_script() {
    let (tree, script) = (Tree::fixture("heartgold"), gold_script("scr_seq_0001_T01.s"));
    tree.replace(&script, "\tScrDef scr_seq_T01_004\n", "\tScrDef scr_seq_T01_new\n\tScrDef scr_seq_T01_004\n");
    tree.append(&script, "scr_seq_T01_new:\n\tEnd\n");
    insta::assert_snapshot!(messages(&tree));
    tree.replace(&gold_script("event_T01.h"), "_004 4", "_004 5\n#define _EV_scr_seq_T01_new 4");
    tree.ok(&["--deny-warnings"]);
}

#[test]
fn a_slot_header_follows_a_rotom_script_that_does_not_include_it() {
    let (tree, header) = (Tree::fixture("heartgold"), gold_script("event_PIER.h"));
    tree.write(&gold_script("scr_seq_0009_PIER.rotom"), "script Greeter #1:\n    End\nscript Sign #[2-3]:\n    End\n");
    tree.write(&header, "#define _EV_Greeter 0\n#define _EV_Sign 2\n").ok(&["--deny-warnings"]);
    tree.write(&header, "#define _EV_Greeter 1\n#define _EV_Sign 1\n#define _EV_Gone 3\n");
    insta::assert_snapshot!(messages(&tree));
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_trees_need_no_guidance() {
    for name in ["pokeheartgold", "pokeheartgold-2025-06", "pokediamond"] {
        Tree::real(name).ok(&["--all-families", "--deny-warnings"]);
    }
}
