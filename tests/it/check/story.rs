//! Scenes that wait for something that nothing in the game does.

use super::{CAFE, codes, report, with_script};
use crate::support::Tree;

const NOTHING: [&str; 0] = [];
const TESTS_FLAG: &str = "GoToIfSet FLAG_UNUSED_0x0045, Later | End | Later: | End";
const TESTS_VALUE: &str = "GoToIfEq VAR_UNUSED_0x4043, 3, Later | End | Later: | End";
const TOWN: &str = "res/field/scripts/scripts_saltmarsh_town.s";

/// The engine has no part in its story.
fn story(body: &str) -> Tree {
    let tree = with_script(body);
    tree.remove("src/story.c");
    tree
}

fn in_town(tree: &Tree, lines: &str) {
    tree.replace(TOWN, "    PlaySE", &format!("    {}\n    PlaySE", lines.replace(" | ", "\n    ")));
}

#[test]
fn what_is_waited_for_and_never_done_is_found() {
    let tree = story(&format!(
        "GoToIfGe VAR_SALTMARSH_STATE, 3, Later | GoToIfEq VAR_SALTMARSH_STATE, 2, Later | {TESTS_FLAG}"
    ));
    tree.replace("res/field/scripts/scripts_init_saltmarsh_town.s", "STATE, 0, 5", "STATE, 7, 5");
    let trigger = r#""coord_events": [{"script": 1, "x": 1, "z": 1, "y": 0, "width": 1, "length": 1,
        "var": "VAR_LIGHTHOUSE_STATE", "value": 2}]"#;
    tree.replace("res/field/events/events_causeway.json", "\"coord_events\": []", trigger);
    tree.replace("res/field/scripts/scripts_boathouse.rotom", "SetFlag FLAG_PEARL", "ClearFlag FLAG_PEARL");
    insta::assert_snapshot!(report(&tree));
}

#[test]
fn heartgold_has_the_same_lints() {
    let tree = Tree::fixture("heartgold");
    let script = "files/fielddata/script/scr_seq/scr_seq_0001_T01.s";
    tree.replace(
        script,
        "GoToIfSet FLAG_MET_ORCHARD_KEEPER,",
        "GoToIfSet FLAG_UNK_068, _AnyLuck\n\tGoToIfSet FLAG_MET_ORCHARD_KEEPER,",
    );
    tree.replace("files/fielddata/script/scr_seq/scr_seq_0005_T01_hdr.s", "VILLAGE, 0,", "VILLAGE, 2,");
    assert_eq!(codes(&tree), ["flag-never-set", "value-never-given"]);
    tree.write("asm/overlay.s", "\tmov r1, #0x1a\n\tlsl r1, r1, #2\n\tbl Save_VarsFlags_SetFlagInArray\n");
    tree.append("asm/overlay.s", "\tldr r1, _02200000 ; =0x00004070\n\tbl GetVarPointer\n");
    assert_eq!(codes(&tree), NOTHING);
    tree.remove("asm/overlay.s").write("files/a/1/8/2", [0x3D, 0, 0x70, 0x40, 2, 0]);
    assert_eq!(codes(&tree), ["flag-never-set"]);
}

#[test]
fn all_who_wait_for_one_thing_make_one_finding() {
    let tree = story(TESTS_FLAG);
    in_town(&tree, "CallIfSet FLAG_UNUSED_0x0045, SaltmarshTown_OpenHarbor");
    assert_eq!(codes(&tree), ["flag-never-set"]);
    for file in [CAFE, TOWN] {
        tree.ok(&["check", file]).says(file).says("2 places wait for this");
    }
}

#[test]
fn any_way_of_doing_it_in_a_script_counts() {
    let cases = [
        (TESTS_FLAG, "SetFlag 0x45", true),
        (TESTS_FLAG, "SetVar VAR_0x8002, 0x45 | SetFlagFromVar VAR_0x8002", true),
        (TESTS_FLAG, "SetVar VAR_0x8002, FLAG_UNUSED_0x0045", true),
        (TESTS_FLAG, "ClearFlag FLAG_UNUSED_0x0045", false),
        (TESTS_VALUE, "SetVar 0x4043, 3", true),
        (TESTS_VALUE, "AddVar VAR_UNUSED_0x4043, 1", true),
        (TESTS_VALUE, "GetPlayerDir VAR_UNUSED_0x4043", true),
        (TESTS_VALUE, "SetVar VAR_UNUSED_0x4043, VAR_RESULT", true),
        (TESTS_VALUE, "SetVar VAR_UNUSED_0x4043, 4", false),
    ];
    for (test, lines, does_it) in cases {
        let tree = story(test);
        in_town(&tree, lines);
        assert_eq!(codes(&tree).is_empty(), does_it, "{lines}");
    }
    assert_eq!(
        codes(&story(&format!("{TESTS_FLAG} | Unreached: | SetFlag FLAG_UNUSED_0x0045 | End"))),
        ["flag-never-set"]
    );
}

#[test]
fn what_the_engine_may_do_counts() {
    let cases = [
        (TESTS_FLAG, "VarsFlags_SetFlag(Get(a, b), FLAG_UNUSED_0x0045);", true),
        (TESTS_FLAG, "VarsFlags_SetFlag(Get(a, b),\r\n    0x45);", true),
        (TESTS_FLAG, "const u16 table[] = { FLAG_UNUSED_0x0045 };", true),
        (TESTS_FLAG, "Mark(FLAG_MET_HARBOR_MASTER + badge);", true),
        (TESTS_FLAG, "Mark(FLAG_MET_HARBOR_MASTER + 4);", true),
        (TESTS_FLAG, "Mark(FLAG_MET_HARBOR_MASTER + 3);", false),
        (TESTS_FLAG, "VarsFlags_CheckFlag(Get(a), FLAG_UNUSED_0x0045);", false),
        (TESTS_FLAG, "// FLAG_UNUSED_0x0045\nint MY_FLAG_UNUSED_0x0045;", false),
        (TESTS_VALUE, "*FieldSystem_GetVarPointer(field, VAR_UNUSED_0x4043) = 3;", true),
        (TESTS_VALUE, "FieldSystem_TryGetVar(field, VAR_UNUSED_0x4043);", false),
    ];
    for (test, code, does_it) in cases {
        assert_eq!(codes(story(test).write("src/deep/quest.c", code)).is_empty(), does_it, "{code}");
    }
    assert_eq!(codes(&story(&TESTS_FLAG.replace("UNUSED_0x0045", "OBTAINED_HIDDEN_CAUSEWAY_NUGGET"))), NOTHING);
}

#[test]
fn nothing_is_said_while_a_script_that_may_do_it_does_not_compile() {
    let tree = story(TESTS_FLAG);
    in_town(&tree, "SetFlag FLAG_UNUSED_0x0045 | Nonsense");
    assert_eq!(tree.ok(&["check", "--quiet", CAFE]).stderr, "");
}
