//! Each lint on assembly, and what must not set it off.

use insta::assert_snapshot;

use super::{CAFE, codes, finds, report, reports, with_script};

const COMMON: &str = "res/field/scripts/scripts_common.s";

#[test]
fn locks_and_boxes() {
    assert_snapshot!(reports(&[
        "LockAll | Message HELLO | ShowYesNoMenu VAR_RESULT | GoToIfEq VAR_RESULT, MENU_NO, Refuse | CloseMessage
         | ReleaseAll | End | Refuse: | End",
        "Message HELLO | CloseMessage | CallIfSet FLAG_MET_HARBOR_MASTER, Greet | CloseMessage | End
         | Greet: | Message HELLO | Return",
    ]));
}

#[test]
fn a_dispatch_falls_through_only_with_a_known_value() {
    let dispatch = |source: &str, cases: &[u16]| {
        let cases: String = cases.iter().map(|case| format!("GoToIfEq VAR_RESULT, {case}, Done |")).collect();
        format!("LockAll | {source} | {cases} End | Done: | ReleaseAll | End")
    };
    let menu = |b: u8| {
        format!("InitLocalTextMenu 1, 1, 0, VAR_RESULT, {b} | AddMenuEntryImm 1, 3 | AddMenuEntryImm 2, 5 | ShowMenu")
    };
    for (source, cases) in [
        ("ShowYesNoMenu VAR_RESULT", &[0, 1][..]),
        ("CheckItem 1, 1, VAR_RESULT", &[0, 1]),
        ("GetPlayerDir VAR_0x8004 | SetVar VAR_RESULT, VAR_0x8004", &[0, 1, 2, 3]),
        ("GetRandom VAR_RESULT, 3 | AddVar VAR_RESULT, 10", &[10, 11, 12]),
        (&menu(0), &[3, 5]),
        (&menu(1), &[3, 5, 0xFFFE]),
    ] {
        finds(&dispatch(source, cases), &[]);
        finds(&dispatch(source, &cases[..cases.len() - 1]), &["unreleased-lock"]);
    }
    finds(&dispatch("GetPartyCount VAR_RESULT", &[1, 2]), &[]);
    finds(&dispatch("GetPartyCount VAR_RESULT", &[1]), &["unreleased-lock"]);
}

#[test]
fn a_default_case_with_dialogue_is_checked() {
    let cases = "LockAll | GoToIfEq VAR_CAFE_VISITS, 0, Done | GoToIfEq VAR_CAFE_VISITS, 1, Done";
    finds(&format!("{cases} | Message HELLO | CloseMessage | End | Done: | ReleaseAll | End"), &["unreleased-lock"]);
}

#[test]
fn conditional_calls_may_list_every_value() {
    let calls =
        "CallIfEq VAR_CAFE_VISITS, 0, First | CallIfEq VAR_CAFE_VISITS, 1, Other | CallIfEq VAR_CAFE_VISITS, 2, Other";
    let script =
        |first| format!("{calls} | CloseMessage | End | First: | {first} | Return | Other: | Message HELLO | Return");
    finds(&script("Message HELLO"), &[]);
    finds(&script("FacePlayer"), &["no-open-message"]);
}

#[test]
fn two_tests_of_one_thing_agree() {
    for test in ["CallIfSet FLAG_MET_HARBOR_MASTER,", "CallIfGe VAR_CAFE_VISITS, 3,"] {
        let script = |between| {
            format!(
                "{test} Lock | {between} | {test} Free | End | Lock: | LockAll | Return | Free: | ReleaseAll | Return"
            )
        };
        finds(&script("FacePlayer"), &[]);
        finds(&script("ClearFlag FLAG_MET_HARBOR_MASTER | SubVar VAR_CAFE_VISITS, 1"), &["unreleased-lock"]);
    }
    // Only a path that takes both jumps stays locked, and the first rules out the second.
    finds(
        "LockAll | SetVar VAR_0x8000, 0 | SetVar VAR_0x8001, 1 | GoToIfSet FLAG_MET_HARBOR_MASTER, Met
         | SetVar VAR_0x8000, 1 | SetVar VAR_0x8001, 0 | GoTo Met | Met: | GoToIfEq VAR_0x8000, 0, Free
         | GoToIfEq VAR_0x8001, 0, Free | End | Free: | ReleaseAll | End",
        &[],
    );
}

#[test]
fn warps_and_battles_release() {
    let [wild, trainer] = ["StartWildBattle 1, 5", "StartTrainerBattle 1"]
        .map(|battle| format!("{battle} | CheckWonBattle VAR_RESULT | GoToIfEq VAR_RESULT, FALSE, Lost"));
    let lost = "Lost: | BlackOutFromBattle | End";
    for command in ["Warp 0, 1, 1, 0", &wild, &trainer, "BlackOutFromBattle"] {
        finds(&format!("LockAll | {command} | End | {lost}"), &[]);
        finds(&format!("{command} | LockAll | End | {lost}"), &["unreleased-lock"]);
    }
}

#[test]
fn shared_scripts_are_followed() {
    finds("Common_MessageBagIsFull | WaitButton | CloseMessage | End", &[]);
    finds("Common_HandleSignpostInput | CloseMessage | End", &["no-open-message"]);
    let tree = with_script("Common_MessageBagIsFull | End");
    let left_open = report(&tree);
    tree.replace(COMMON, "NoRoom\n    ReturnCommonScript", "NoRoom");
    let stranded = tree.ok(&["check", "--message-format", "short", "--quiet"]).stderr;
    assert!(stranded.contains("scripts_common.s:71:5: warning[stranded-caller]"), "{stranded}");
    assert_snapshot!(left_open + &report(&with_script("CallCommonScript 2045 | End")));
    let tree = with_script("Common_HandleSignpostInput | End");
    tree.replace(COMMON, "WaitForSignpostDone", "Common_MessageBagIsFull");
    assert_eq!(codes(&tree), ["call-depth"]);
}

#[test]
fn code_that_does_not_end() {
    assert_snapshot!(reports(&[
        "FacePlayer",
        "ApplyMovement 0, Walk | WaitMovement | .balign 4, 0 | Walk: | WalkNormalWest | EndMovement",
        "LockAll | ReleaseAll | Other: | FacePlayer | End",
        "GoTo Walk | Walk: | WalkNormalWest | EndMovement",
    ]));
    finds("", &["falls-off-end"]);
    finds("LockAll | ReleaseAll | Done: | End", &[]);
    finds("FacePlayer | .balign 8, 0 | End | FacePlayer", &[]);
    finds("Message HELLO | .balign 4, 0 | CloseMessage | End", &["falls-off-end"]);
}

#[test]
fn signs_of_a_forgotten_end() {
    let skip = "GoToIfSet FLAG_RECEIVED_WELCOME_POTION, Other";
    finds(&format!("{skip} | ClearFlag 70 | Other: | SetFlag 71 | SetFlag 70 | End"), &["falls-off-end"]);
    finds(&format!("{skip} | ClearFlag 70 | Other: | SetFlag 71 | End"), &[]);
    let stacked = with_script("Second: | FacePlayer | End");
    assert_eq!(codes(stacked.replace(CAFE, "Main\n    ScriptEntryEnd", "Second\n    ScriptEntryEnd")), [""; 0]);
    finds("Call Turn | Turn: | FacePlayer | Return", &["falls-off-end"]);
    finds("Call Twice | Call Turn | End | Twice: | FacePlayer | Turn: | FacePlayer | Return", &[]);
    for body in [
        "| Second: | FacePlayer | End",
        "FacePlayer | Second: | FacePlayer | End",
        "Common_HandleSignpostInput | Second: | FacePlayer | End",
    ] {
        let tree = with_script(body);
        assert_eq!(codes(&tree), [""; 0]);
        assert_eq!(
            codes(tree.replace(CAFE, "Main\n    ScriptEntryEnd", "Second\n    ScriptEntryEnd")),
            ["falls-off-end"]
        );
    }
}

#[test]
fn movements() {
    assert_snapshot!(reports(&[
        "ApplyMovement 0, Main | WaitMovement | End",
        "ApplyMovement 0, Walk | WaitMovement | End | .byte 0 | Walk: | WalkNormalWest | EndMovement",
        "ApplyMovement 0, Walk | WaitMovement | End | Walk: | .balign 4, 0 | WalkNormalWest | EndMovement",
        "ApplyMovement 0, Walk | WaitMovement | End | Walk: | WalkNormalWest | Turn: | FaceEast | EndMovement",
    ]));
    finds("ApplyMovement 0, Walk | WaitMovement | End | Walk: | WalkNormalWest", &["unterminated-movement"]);
    finds("ApplyMovement 0, Walk | WaitMovement | End | Walk: | WalkNormalWest | End", &["unterminated-movement"]);
    finds("ApplyMovement 0, Walk | WaitMovement | End | Walk: | .short 12 | .short 1 | .short 254, 0", &[]);
}

#[test]
fn message_ids() {
    assert_snapshot!(reports(&[
        "Message 9 | CloseMessage | End",
        "SetVar VAR_0x8004, Lighthouse_Text_Buzz | MessageVar VAR_0x8004 | WaitButton | CloseMessage | End",
        "InitGlobalTextMenu 1, 1, 0, VAR_RESULT | AddMenuEntryImm SaltmarshCafe_Text_Water, 0
         | AddMenuEntryImm SaltmarshCafe_Text_Lemonade, 1 | ShowMenu | End",
    ]));
    finds("Message 8 | CloseMessage | End", &[]);
    finds(
        "GetRandom VAR_RESULT, 3 | AddVar VAR_RESULT, 7 | MessageVar VAR_RESULT | CloseMessage | End",
        &["message-out-of-range"],
    );
    finds(
        "#include \"generated/text_banks.h\" | MessageFromBank TEXT_BANK_LIGHTHOUSE, Lighthouse_Text_Buzz | WaitButton | CloseMessage | End",
        &[],
    );
    finds(
        "#include \"generated/text_banks.h\" | MessageFromBank TEXT_BANK_LIGHTHOUSE, 8 | CloseMessage | End",
        &["message-out-of-range"],
    );
    finds(
        "InitLocalTextListMenu 1, 1, 0, VAR_RESULT | AddListMenuEntry MenuEntries_Text_Exit, 0 | ShowListMenu | End",
        &["wrong-bank"],
    );
}

#[test]
fn variables() {
    assert_snapshot!(reports(&[
        "AddVar FLAG_MET_HARBOR_MASTER, 1 | CompareVarToValue 7, 1 | BufferNumber 0, 20000 | End"
    ]));
    finds("BufferNumber 0, 16383 | BufferNumber 0, VAR_UNUSED_0x411F | End", &[]);
}

#[test]
fn calls_nest_nineteen_deep() {
    let nest = |depth: usize| {
        let routines: String = (1..depth).map(|level| format!("R{level}: | Call R{} | Return |", level + 1)).collect();
        format!("Call R1 | End | {routines} R{depth}: | Return")
    };
    finds(&nest(19), &[]);
    finds(&nest(20), &["call-depth"]);
    let ask = "Call Ask | End | Ask: | ShowYesNoMenu VAR_RESULT | CallIfEq VAR_RESULT, MENU_NO, Ask";
    assert_snapshot!(reports(&[&format!("{ask} | Return")]));
    finds(&format!("{ask} | End"), &[]);
}

#[test]
fn loops() {
    assert_snapshot!(reports(&[
        "Again: | AddVar VAR_0x8001, 1 | GoToIfLt VAR_0x8000, 5, Again | End",
        "Again: | FacePlayer | GoTo Again",
    ]));
    finds(
        "Again: | SetVar VAR_0x8000, 0 | AddVar VAR_0x8000, 1 | GoToIfLt VAR_0x8000, 5, Again | End",
        &["endless-loop"],
    );
    finds("SetVar VAR_0x8000, 0 | Again: | AddVar VAR_0x8000, 1 | GoToIfLt VAR_0x8000, 5000, Again | End", &[]);
    finds("Again: | Call Pause | GoTo Again | Pause: | WaitTime 1, VAR_RESULT | Return", &[]);
    finds("Again: | Call Step | GoToIfLt VAR_0x8000, 5, Again | End | Step: | AddVar VAR_0x8000, 1 | Return", &[]);
}

#[test]
fn many_paths_are_pooled_and_too_many_are_refused() {
    let diamonds: String = (100..160).map(|flag| format!("CallIfSet {flag}, Turn |")).collect();
    finds(&format!("LockAll | {diamonds} End | Turn: | FacePlayer | Return"), &["unreleased-lock"]);
    let calls = |level: usize| format!("R{level}: | {} Return |", format!("Call R{} |", level + 1).repeat(4));
    finds(&format!("{} R18: | Return", (0..18).map(calls).collect::<String>()), &["too-many-paths"]);
}
