//! Files of tests in the editor.

use super::{each, platinum};

const TESTS: &str = "rotom-tests/pearl.rotom";

#[test]
fn steps_are_completed_checked_and_formatted() {
    let (_tree, mut editor) = platinum();
    let text = "test \"A\":\nenter   MAP_HEADER_LIGHTHOUSE\ntalk LOCALID_KEEPER\nexpect said \"lamp\"\ngive ITEM_POTION\nendtest\n";
    editor.set(TESTS, text).wait_for_codes(TESTS, &[]);
    let mut offered = |marked: &str| each(&editor.ask("completion", TESTS, marked)["items"], "label");
    assert_eq!(offered("talk |LOCALID"), ["LOCALID_KEEPER", "LOCALID_ROTOM"]);
    assert!(offered("enter   |MAP").iter().all(|name| name.starts_with("MAP_HEADER_")));
    assert_eq!(offered("expect sa|id")[0], "said");
    assert_eq!(offered("ta|lk")[0], "talk");
    assert!(offered("give |ITEM").contains(&"SPECIES_ROTOM".into()));

    let edits = editor.ask("formatting", TESTS, "");
    assert!(editor.with_edits(TESTS, &edits).contains(":\n    enter MAP_HEADER_LIGHTHOUSE\n    talk"));
    editor.edit(TESTS, "ITEM_POTION", "ITEM_POTON").wait_for_codes(TESTS, &["undefined-symbol"]);
    editor.edit(TESTS, "ITEM_POTON", "FLAG_MET_HARBOR_MASTER").wait_for_codes(TESTS, &["invalid-test"]);
}
