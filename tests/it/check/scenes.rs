//! The lints on what a scene opens, shows, gives and waits for, and what must not set them off.

use insta::assert_snapshot;

use super::{CAFE, CAFE_BANK, codes, finds, report, reports, with_script};
use crate::support::Tree;

const CAFE_INIT: &str = "res/field/scripts/scripts_init_saltmarsh_cafe.s";
const MACROS: &str = "asm/macros/scrcmd.inc";
const PRESS: &str = "files/fielddata/script/scr_seq/scr_seq_0002_T01R0101.s";
const WALK: &str = ".balign 4, 0 | Walk: | WalkNormalWest | EndMovement";
const NOTHING: [&str; 0] = [];

/// As [`with_script`], with more of the retail commands.
fn with_commands(body: &str) -> Tree {
    let tree = with_script(body);
    for (name, words) in [
        ("AddFreeCamera", "102, 1, 1"),
        ("RestoreCamera", "103"),
        ("ShowMoney", "114, 1, 1"),
        ("HideMoney", "115"),
        ("UpdateMoneyDisplay", "116"),
        ("ShowCoins", "117, 1, 1"),
        ("HideCoins", "118"),
        ("ReturnToField", "161"),
        ("OpenRegionMap", "170"),
        ("GetCurrentMapID", "513, VAR_0x8004"),
        ("GetBattleResult", "788, VAR_RESULT"),
    ] {
        tree.append(MACROS, &format!("\n.macro {name}\n.short {words}\n.endm\n"));
    }
    tree
}

#[track_caller]
fn finds_with_commands(body: &str, expected: &[&str]) {
    assert_eq!(codes(&with_commands(body)), expected, "{body}");
}

/// The HeartGold fixture, with `body` as the script of its cider press.
fn in_heartgold(body: &str) -> Vec<String> {
    let tree = Tree::fixture("heartgold");
    super::leave_the_story_to_the_engine(&tree);
    let source = tree.text(PRESS);
    let (head, _) = source.split_once("\tPlaySE").unwrap();
    codes(tree.write(PRESS, format!("{head}\t{}\n", body.replace(" | ", "\n\t"))))
}

/// `body` as the café's script, which `entry` of its init script starts.
fn started_by(entry: &str, body: &str) -> Tree {
    let tree = with_script(body);
    let init = match entry.strip_prefix("row ") {
        Some(row) => format!(
            "InitScriptEntry_OnFrameTable Rows\nInitScriptEntryEnd\nRows:\nInitScriptGoToIfEqual {row}, 1\nInitScriptFrameTableEnd"
        ),
        None => format!("InitScriptEntry_{entry} 1\nInitScriptEntryEnd"),
    };
    tree.write(CAFE_INIT, format!("#include \"macros/scrcmd.inc\"\n{init}\nInitScriptEnd\n"));
    tree
}

#[test]
fn whatever_is_opened_is_closed_once() {
    for (open, close) in [("ShowMoney", "HideMoney"), ("ShowCoins", "HideCoins"), ("AddFreeCamera", "RestoreCamera")] {
        finds_with_commands(&format!("{open} | {close} | {open} | {close} | End"), &[]);
        finds_with_commands(&format!("{open} | GoToIfSet 100, Out | {close} | Out: | End"), &["left-open"]);
        finds_with_commands(&format!("{open} | {close} | {close} | End"), &["not-open"]);
        finds_with_commands(&format!("{open} | {open} | {close} | End"), &["opened-twice"]);
    }
    finds_with_commands("UpdateMoneyDisplay | End", &["not-open"]);
    finds("OpenMessage | Message HELLO | CloseMessage | OpenMessage | CloseMessage | End", &[]);
    finds(
        "Again: | OpenMessage | ShowYesNoMenu VAR_RESULT | GoToIfEq VAR_RESULT, 0, Again | CloseMessage | End",
        &["opened-twice"],
    );
    let bodies = ["ShowCoins | Message HELLO | OpenMessage | CloseMessage | HideMoney | End", "OpenRegionMap | End"];
    assert_snapshot!(bodies.map(|body| report(&with_commands(body))).concat());
}

#[test]
fn a_hack_says_what_its_own_commands_open() {
    let tree = with_script("ShowTokens | End");
    tree.append(MACROS, "\n.macro ShowTokens\n.short 900\n.endm\n.macro HideTokens\n.short 901\n.endm\n");
    let facts = "ShowTokens.facts = '() opens=points'\nHideTokens.facts = '() closes=points'";
    tree.write("rotom.toml", format!("[commands.custom]\n{facts}\n"))
        .ok(&["check"])
        .says("put 'HideTokens' before this");
}

#[test]
fn the_screen_is_faded_back_in() {
    let out = "FadeScreenOut | WaitFadeScreen";
    finds(&format!("{out} | Warp 0, 1, 1, 0 | FadeScreenIn | WaitFadeScreen | End"), &[]);
    finds(&format!("{out} | Warp 0, 1, 1, 0 | End"), &["left-open"]);
    finds(&format!("{out} | BlackOutFromBattle | End"), &[]);
    finds("FadeScreenIn | WaitFadeScreen | End", &[]);
}

#[test]
fn the_touch_screen_is_taken_and_given_back() {
    let ask = "GetMenuChoice VAR_SPECIAL_RESULT";
    assert_eq!(in_heartgold(&format!("TouchscreenMenuHide | {ask} | TouchscreenMenuShow | End")), NOTHING);
    assert_eq!(in_heartgold(&format!("TouchscreenMenuHide | {ask} | End")), ["left-open"]);
    assert_eq!(in_heartgold(&format!("{ask} | End")), ["not-open"]);
}

#[test]
fn a_movement_is_waited_for() {
    finds(&format!("LockAll | ApplyMovement 0, Walk | ReleaseAll | End | {WALK}"), &["unfinished-movement"]);
    finds(&format!("ApplyMovement 0, Walk | WaitTime 30, VAR_RESULT | End | {WALK}"), &[]);
}

#[test]
fn the_map_is_brought_back() {
    finds_with_commands("OpenRegionMap | ReturnToField | Message HELLO | CloseMessage | End", &[]);
    finds_with_commands("OpenRegionMap | FadeScreenIn | ReturnToField | End", &["map-not-restored"]);
}

#[test]
fn a_battle_can_be_lost() {
    let after = |test: &str, lost: &str| {
        format!("StartTrainerBattle 1 | {test} | Message HELLO | CloseMessage | End | Lost: | {lost} | End")
    };
    let won = "CheckWonBattle VAR_RESULT | GoToIfEq VAR_RESULT, FALSE, Lost";
    finds_with_commands(&after(won, "BlackOutFromBattle"), &[]);
    finds_with_commands(&after(won, "ReturnToField | FadeScreenIn"), &[]);
    finds_with_commands(&after("GetBattleResult | GoToIfEq VAR_RESULT, 2, Lost", "BlackOutFromBattle"), &[]);
    finds_with_commands(&after(won, "ReleaseAll"), &["unhandled-loss"]);
    finds_with_commands(&after(&won.replace("FALSE", "TRUE"), "BlackOutFromBattle"), &["unhandled-loss"]);
    assert_snapshot!(reports(&["StartWildBattle 1, 5 | SetFlag 100 | End"]));
    assert_eq!(in_heartgold("TrainerBattle 1, 0, 0, 0 | End"), ["unhandled-loss"]);
    assert_eq!(in_heartgold("TrainerBattle 1, 0, 1, 0 | End"), NOTHING);
}

#[test]
fn text_stays_until_it_is_read() {
    let bare = "Message SaltmarshCafe_Text_TooPoor";
    for between in ["WaitButton", "ShowYesNoMenu VAR_RESULT", "WaitTime 30, VAR_RESULT", "WaitFanfare"] {
        finds(&format!("{bare} | {between} | Message HELLO | CloseMessage | End"), &[]);
    }
    finds(&format!("{bare} | CloseMessageWithoutErasing | End"), &[]);
    finds("MessageAutoScroll SaltmarshCafe_Text_TooPoor | CloseMessage | End", &[]);
    finds(&format!("{bare} | GetRandom VAR_RESULT, 2 | Message HELLO | CloseMessage | End"), &["unread-message"]);
    assert_snapshot!(reports(&[
        &format!("{bare} | CloseMessage | End"),
        "Common_MessageBagIsFull | CloseMessage | End"
    ]));
}

#[test]
fn a_placeholder_needs_its_buffer() {
    let show = "Message SaltmarshCafe_Text_Enjoy | WaitButton | CloseMessage | End";
    finds(&format!("BufferNumber 0, 1 | {show}"), &[]);
    finds(&format!("BufferNumber 1, 1 | {show}"), &["empty-buffer"]);
    finds(&format!("GoToIfSet 100, Show | BufferNumber 0, 1 | Show: | {show}"), &["empty-buffer"]);
    let cases = "CallIfEq VAR_CAFE_VISITS, 0, Fill | CallIfEq VAR_CAFE_VISITS, 1, Fill";
    finds(&format!("{cases} | {show} | Fill: | BufferNumber 0, 1 | Return"), &[]);
    let tree = with_script(&format!("BufferNumber 9, 1 | {show}"));
    assert_snapshot!(report(&with_script(show)) + &report(tree.replace(CAFE_BANK, "51, 0, 0", "51, 9, 0")));
    assert_eq!(codes(tree.write("rotom.toml", "commands.engine.text_buffers = 10\n")), NOTHING);
}

#[test]
fn a_jump_tests_the_comparison_before_it() {
    let (ask, done) = ("HasItem 1, 1, VAR_SPECIAL_RESULT", "Done: | End");
    let stale = ["stale-comparison"];
    assert_eq!(in_heartgold(&format!("{ask} | GoToIfEq Done | {done}")), stale);
    assert_eq!(in_heartgold(&format!("GoToIfEq Done | {done}")), stale);
    assert_eq!(in_heartgold(&format!("Compare 0x4001, 1 | GoToIfEq Done | GoToIfLt Done | {done}")), NOTHING);
    let call = |body| format!("Compare 0x4001, 1 | CallIfEq Sub | GoToIfLt Done | {done} | Sub: | {body} | Return");
    assert_eq!(in_heartgold(&call("FacePlayer")), NOTHING);
    assert_eq!(in_heartgold(&call("CheckFlag 100")), stale);
    assert_eq!(in_heartgold(&format!("Call Sub | GoToIfEq Done | {done} | Sub: | CheckFlag 100 | Return")), NOTHING);
    assert_snapshot!(reports(&["CheckFlag 100 | CheckItem 1, 1, VAR_RESULT | GoToIf 1, Done | Done: | End"]));
}

#[test]
fn a_gift_is_given_once_and_not_lost() {
    let gift = |middle: &str| format!("GoToIfSet 100, Done | {middle} | Done: | End");
    let (give, room) = ("AddItem ITEM_POTION, 1, VAR_RESULT", "GoToIfCannotFitItem ITEM_POTION, 1, VAR_RESULT, Done");
    let if_given = "GoToIfEq VAR_RESULT, FALSE, Done";
    for (middle, expected) in [
        (format!("{room} | {give} | SetFlag 100"), &[][..]),
        (format!("{give} | {if_given} | SetFlag 100"), &[]),
        ("AddItem 450, 1, VAR_RESULT | SetFlag 100".into(), &[]),
        (format!("GoToIfNotEnoughMoney 100, Done | RemoveMoney 100 | {give}"), &[]),
        (format!("{room} | {give} | SetVar VAR_CAFE_VISITS, 1"), &[]),
        (format!("{give} | SetFlag 100"), &["lost-gift"]),
        (format!("SetFlag 100 | {give} | {if_given}"), &["lost-gift"]),
        (format!("CanFitItem ITEM_POTION, 1, VAR_RESULT | {give} | SetFlag 100"), &["lost-gift"]),
        ("GivePokemon 1, 5, 0, VAR_RESULT | SetFlag 100".into(), &["lost-gift"]),
        (format!("{room} | {give}"), &["repeatable-gift"]),
        (format!("{room} | {give} | SetFlag 101"), &["repeatable-gift"]),
        (format!("GoToIfSet 64, Done | {room} | {give} | SetFlag 64"), &["repeatable-gift"]),
        (format!("{room} | {give} | SetVar VAR_MAP_LOCAL_0x00, 1"), &["repeatable-gift"]),
    ] {
        finds(&gift(&middle), expected);
    }
    let shared = "SetVar VAR_0x8004, ITEM_POTION | Common_GiveItemQuantity | WaitButton | CloseMessage";
    assert_snapshot!(reports(&[&gift(&format!("{shared} | SetFlag 100")), &gift(give)]));
}

#[test]
fn a_script_that_runs_while_the_map_loads_has_no_task() {
    for entry in ["OnTransition", "OnLoad", "OnResume"] {
        assert_eq!(codes(&started_by(entry, "GetRandom VAR_RESULT, 2 | End")), ["wrong-trigger"]);
    }
    let called = |body: &str| {
        codes(&started_by("OnTransition", &format!("CallIfSet 100, Sub | End | Sub: | {body} | Return | {WALK}")))
    };
    assert_eq!(called("GetRandom VAR_CAFE_VISITS, 2 | SetFlag 101 | RemoveObject 0"), NOTHING);
    for body in [
        "SetVar VAR_CAFE_VISITS, VAR_0x8004",
        "Message HELLO | CloseMessage",
        "WaitButton",
        "FacePlayer",
        "LockAll | ReleaseAll",
        "BufferPlayerName 0",
        "ApplyMovement 0, Walk | WaitMovement",
        "Common_HandleSignpostInput",
    ] {
        assert_eq!(called(body), ["wrong-trigger"], "{body}");
    }
    let tree = started_by("OnLoad", "End");
    let rotom = "script Enter #1:\n    if GetPlayerGender() == 1 then\n        SetFlag 100\n    endif\n    End\nscript Other #2:\n    End\n";
    // The compiler gives the result a variable of the map, but cannot do so for one that the author names.
    let path = CAFE.replace(".s", ".rotom");
    assert_eq!(codes(tree.remove(CAFE).write(&path, rotom)), NOTHING);
    let named = rotom.replace("if GetPlayerGender()", "GetPlayerGender VAR_RESULT\n    if VAR_RESULT");
    let found = codes(tree.write(&path, named));
    assert!(!found.is_empty() && found.iter().all(|code| code == "wrong-trigger"), "{found:?}");
    assert_snapshot!(report(&started_by("OnResume", "SetVar VAR_RESULT, 1 | End")));
}

#[test]
fn a_frame_script_changes_its_row() {
    let frame = |body: &str| started_by("row VAR_CAFE_VISITS, 2", body);
    for body in [
        "SetVar VAR_CAFE_VISITS, 3 | End",
        "Call Next | End | Next: | AddVar VAR_CAFE_VISITS, 1 | Return",
        "Warp 0, 1, 1, 0 | End",
        "GoToIfNe VAR_CAFE_VISITS, 2, Done | SetVar VAR_CAFE_VISITS, 0 | Done: | End",
    ] {
        assert_eq!(codes(&frame(body)), NOTHING, "{body}");
    }
    let battle = "StartTrainerBattle 1 | CheckWonBattle VAR_RESULT | GoToIfEq VAR_RESULT, 0, Lost | End | Lost: | BlackOutFromBattle | End";
    for body in ["SetVar VAR_CAFE_VISITS, 2 | End", "SetVar VAR_SALTMARSH_STATE, 3 | End", battle] {
        assert_eq!(codes(&frame(body)), ["endless-frame-script"], "{body}");
    }
    assert_snapshot!(report(&frame("GoToIfSet 100, Skip | SetVar VAR_CAFE_VISITS, 3 | End | Skip: | End")));
}

#[test]
fn the_engines_limits_hold_for_assembly_and_banks() {
    let rows =
        |count| format!("row {}VAR_CAFE_VISITS, 0", "VAR_CAFE_VISITS, 0, 1\nInitScriptGoToIfEqual ".repeat(count));
    assert_eq!(codes(&started_by(&rows(39), "SetVar VAR_CAFE_VISITS, 1 | End")), NOTHING);
    assert_eq!(codes(&started_by(&rows(40), "SetVar VAR_CAFE_VISITS, 1 | End")), ["init-script-too-long"]);
    finds("WaitTime 0, VAR_RESULT | End", &["zero-wait"]);
    for (pages, expected) in [(511, &[][..]), (512, &["message-too-long"])] {
        let tree = with_script("Message SaltmarshCafe_Text_Water | CloseMessage | End");
        assert_eq!(codes(tree.replace(CAFE_BANK, "\"Water\"", &format!("\"{}\"", "a\\r".repeat(pages)))), expected);
    }
    let tree = with_script("InitLocalTextMenu 1, 1, 0, VAR_RESULT | AddMenuEntryImm 1, 0 | ShowMenu | End");
    assert_eq!(
        codes(tree.replace(CAFE_BANK, "\"Water\"", &format!("\"{}\"", ".".repeat(80)))),
        ["menu-off-screen", "message-too-long"]
    );
    let tree = started_by("row VAR_MAP_LOCAL_0x00, 0", "SetVar VAR_MAP_LOCAL_0x00, 1 | End");
    assert_eq!(codes(tree.write("rotom.toml", "workspace.game_family = 'DP'\n")), ["skipped-init-row"]);
    assert_eq!(codes(tree.write("rotom.toml", "commands.engine.frame_table_ends_at_zero_byte = false\n")), NOTHING);
}

#[test]
fn values_are_those_of_the_engine() {
    let release = |test: &str| format!("LockAll | {test} Free | End | Free: | ReleaseAll | End");
    finds(&release("SetFlag 0 | GoToIfSet 0,"), &["unreleased-lock"]);
    finds(&release("SetTrainerFlag 5 | GoToIfSet 0x555,"), &[]);
    finds(&release("SetFlag 0x555 | ClearTrainerFlag 5 | GoToIfSet 0x555,"), &["unreleased-lock"]);
    let list = "InitLocalTextListMenu 1, 1, 0, VAR_RESULT, FALSE | AddListMenuEntry 1, LIST_MENU_BUILDER_HEADER";
    finds(&release(&format!("{list} | AddListMenuEntry 2, 0x107 | ShowListMenu | GoToIfEq VAR_RESULT, 7,")), &[]);
    let tree = with_script(&release("SetVar VAR_0x8004, 1 | Scroll | GoToIfEq VAR_0x8004, 1,"));
    tree.append(MACROS, "\n.macro Scroll\n.short 61\n.byte 1, 1, 0, 1, 1, 0\n.endm\n");
    assert_eq!(codes(&tree), ["unreleased-lock"]);
    // A test of a copy tells of the original, and the map is the same when it is asked for again.
    for again in [
        "SetVar VAR_0x8005, VAR_0x8004 | CallIfEq VAR_0x8005, 3, Lock",
        "CallIfEq VAR_0x8004, 3, Lock | GetCurrentMapID",
    ] {
        let routines = "Lock: | LockAll | Return | Free: | ReleaseAll | Return";
        finds_with_commands(
            &format!("GetCurrentMapID | {again} | CallIfEq VAR_0x8004, 3, Free | End | {routines}"),
            &[],
        );
    }
}
