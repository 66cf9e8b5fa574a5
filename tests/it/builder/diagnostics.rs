//! What mistakes in assembly, headers and lists look like.

use insta::assert_snapshot;

use super::{LIGHTHOUSE, LIGHTHOUSE_BANK, complaints, lone_script};
use crate::support::Tree;

#[test]
fn one_run_reports_every_mistake_in_a_script() {
    let tree = Tree::fixture("platinum");
    tree.replace(LIGHTHOUSE, "LockAll", "LokAll")
        .replace(LIGHTHOUSE, "Message Lighthouse_Text_WillYouLook", "Message Lighthouse_Text_WilYouLook")
        .replace(LIGHTHOUSE, "ShowYesNoMenu VAR_RESULT", "ShowYesNoMenu")
        .replace(LIGHTHOUSE, "Message Lighthouse_Text_StairsBehindMe", "Message 300")
        .replace(LIGHTHOUSE, "GetPlayerDir VAR_0x8004", "GetPlayerDir VAR_0x8004, 2")
        .replace(LIGHTHOUSE, "SetVar VAR_LIGHTHOUSE_STATE, 1", "SetVar VAR_LIGHTHOUSE_STATE, ONE")
        .replace(LIGHTHOUSE, "Lighthouse_Lost:", "Lighthouse_Refuse:");
    assert_snapshot!(complaints(&tree));
}

#[test]
fn a_missing_include_hides_the_names_that_it_would_define() {
    let tree = Tree::fixture("platinum");
    assert_snapshot!(complaints(tree.replace(LIGHTHOUSE, "bank/lighthouse.h", "bank/lighthose.h")));
}

#[test]
fn a_mistake_that_every_script_includes_is_reported_once() {
    let tree = Tree::fixture("platinum");
    tree.append("include/constants/menu.h", "#error not ready\n#defin A 1\nenum { ONE TWO };\n#if 1 +\n#endif\n");
    assert_snapshot!(complaints(&tree));
}

#[test]
fn a_broken_origin_is_blamed_and_not_the_header_made_from_it() {
    let tree = Tree::fixture("platinum");
    tree.replace(LIGHTHOUSE_BANK, "\"garbage\": 20", "\"garbage\": 20,")
        .append("generated/species.txt", "SPECIES_NEW,\n");
    assert_snapshot!(complaints(&tree));
}

#[test]
fn the_lists_of_members_are_checked() {
    let tree = Tree::fixture("platinum");
    tree.replace("res/field/scripts/scripts.order", "scripts_causeway", "scripts_causway");
    tree.write("res/field/scripts/scripts_lighthouse.rotom", "script Keeper #1:\n    End\n");
    assert_snapshot!(complaints(&tree));
}

#[test]
fn unclosed_blocks_are_shown_where_they_open() {
    let sources = [".macro Open\n", ".if 1\n", "#ifdef A\n", "/* a\n", ".byte 1 / 0\n", ".byte (1\n", ".balign 3\n"];
    assert_snapshot!(sources.map(|source| complaints(&lone_script("gnu", source))).concat());
}

#[test]
fn every_format_tells_the_same() {
    let tree = lone_script("gnu", ".set COUNT, 1\n\t.byte CONT\n");
    let run = |format| tree.fails(&["-q", "--message-format", format]);
    let json = run("json").stdout;
    assert_snapshot!([run("short").stderr, run("github").stderr, json.lines().next().unwrap().to_owned()].concat());
    assert!(tree.fails(&["--color", "always"]).stderr.contains('\u{1b}'));
}

#[test]
fn dialogue_in_assembly_is_pointed_to_the_bank() {
    for text in ["Hello", "Hello there", "Well, hello!"] {
        let tree = Tree::fixture("platinum");
        tree.append(LIGHTHOUSE, &format!("    Message \"{text}\"\n")).fails(&[]).says("put the text in the bank");
    }
}

#[test]
fn a_converted_script_is_found_by_its_old_name() {
    let tree = Tree::fixture("platinum");
    tree.ok(&["convert", LIGHTHOUSE]);
    for command in [&["compile", "-o", "out.bin"][..], &["run"], &["preview"]] {
        tree.fails(&[command, &[LIGHTHOUSE]].concat())
            .says("did you mean 'res/field/scripts/scripts_lighthouse.rotom'");
    }
}
