//! Each form of menu builder, against the commands that it stands for.

use super::{Script, main_script};

const TARGETS: &str = "A:; LockAll; End; B:; ReleaseAll; End; C:; End";

fn dispatch(targets: &str) -> String {
    let jump = |(index, target)| format!("CompareVarToValue 0x800C, {index}; GoToIf 1, {target}; ");
    targets.chars().enumerate().map(jump).collect()
}

/// `commands` show the menu. `targets` has a letter for each entry, then maybe a blank and the cancel target.
#[track_caller]
fn check(script: &Script, menu: &str, commands: &str, targets: &str) {
    let (entries, cancel) =
        targets.split_once(' ').map_or((targets, String::new()), |(a, b)| (a, format!("GoTo {b}; ")));
    script.same(&format!("{menu}; {TARGETS}"), &format!("{commands}; {}{cancel}{TARGETS}", dispatch(entries)));
}

/// The forms of Diamond/Pearl and Platinum, whose macros and database order some arguments differently.
pub(super) fn top_screen_forms(script: &Script) {
    let is_macro = script.preamble.is_some();
    let init = |kind: &str, place: &str, cancel: u8| match is_macro {
        true => format!("Init{kind}Menu {place}, 0x800C, {cancel}"),
        false => format!("Init{kind}Menu {place}, {cancel}, 0x800C"),
    };
    let row = |text: u8, hover: u8, value: u8| match is_macro {
        true => format!("AddListMenuEntry {text}, {value}, {hover}"),
        false => format!("AddListMenuEntry {text}, {hover}, {value}"),
    };
    let (entries, rows) =
        ("AddMenuEntryImm 3, 0; AddMenuEntryImm 4, 1", format!("{}; {}", row(3, 255, 0), row(4, 255, 1)));
    for (builder, bank) in [("Menu", "Local"), ("MenuGlobal", "Global")] {
        for (style, kind, added, show) in
            [(".scrollable(false)", "Text", entries, "ShowMenu"), (".scrollable()", "TextList", &rows, "ShowListMenu")]
        {
            let (menu, kind) = (format!("{builder}(3 -> A, 4 -> B){style}"), format!("{bank}{kind}"));
            let plain = init(&kind, "1, 1, 0", 0);
            let cancellable = init(&kind, "1, 1, 0", 1);
            check(script, &menu, &format!("{plain}; {added}; {show}"), "AB");
            let moved = format!("Message 2; {}; {added}; {show}", init(&kind, "20, 5, 1", 0));
            check(script, &format!("{menu}.position(20, 5).cursor(1).prompt(2)"), &moved, "AB");
            check(script, &format!("{menu}.cancel(C)"), &format!("{cancellable}; {added}; {show}"), "AB C");
            let labelled = format!("{builder}(3 -> A){style}.cancel(4 -> B)");
            check(script, &labelled, &format!("{cancellable}; {added}; {show}"), "AB B");
        }
    }
    let (normal, list) = (init("LocalText", "1, 1, 0", 0), init("LocalTextList", "1, 1, 0", 0));
    check(script, "Menu(3 -> A, 4 -> B)", &format!("{normal}; {entries}; ShowMenu"), "AB");
    check(script, "Menu(3 -> A, 4 -> B).columns(2)", &format!("{normal}; {entries}; ShowMenuMultiColumn 2"), "AB");
    check(script, "Menu(3 -> A, 4 -> B).scrollable(true)", &format!("{list}; {rows}; ShowListMenu"), "AB");
    check(
        script,
        "MenuGlobal(256 -> A)",
        &format!("{}; AddMenuEntry 256, 0; ShowMenu", init("GlobalText", "1, 1, 0", 0)),
        "A",
    );
    let helped = format!("{}; {}; ShowListMenu", row(3, 255, 0), row(4, 5, 1));
    check(script, "Menu(3 -> A, (4, 5) -> B)", &format!("OpenMessage; {list}; {helped}"), "AB");
    let commands = format!("Message 2; {}; {helped}", init("LocalTextList", "1, 1, 0", 1));
    check(script, "Menu(3 -> A).cancel((4, 5) -> B).prompt(2)", &commands, "AB B");
}

pub(super) fn platinum_forms(script: &Script) {
    top_screen_forms(script);
    for (modifiers, commands) in [
        (".width(12)", "InitLocalTextListMenu 1, 1, 0, 0x800C, 0; AddListMenuEntry 3, 0; ShowListMenuSetWidth 12"),
        (".anchor(left)", "InitLocalTextMenu 1, 1, 0, 0x800C, 0; AddMenuEntryImm 3, 0; ShowMenu"),
        (
            ".anchor(right).position(31, 2)",
            "InitLocalTextMenu 31, 2, 0, 0x800C, 0; SetMenuXOriginToRight; AddMenuEntryImm 3, 0; ShowMenu",
        ),
        (
            ".anchor(right).position(31, 2).scrollable()",
            "InitLocalTextListMenu 31, 2, 0, 0x800C, 0; SetMenuXOriginToRight; AddListMenuEntry 3, 0; ShowListMenu",
        ),
    ] {
        check(script, &format!("Menu(3 -> A){modifiers}"), commands, "A");
    }
}

pub(super) fn heartgold_forms(script: &Script) {
    let touch = |init: &str, hover: u8| {
        format!(
            "TouchscreenMenuHide; {init}, 0x800C; MenuItemAdd 3, 255, 0; MenuItemAdd 4, {hover}, 1; MenuExec; TouchscreenMenuShow"
        )
    };
    let top = |init: &str| format!("{init}, 0x800C; ScrCmd_066 3, 0; ScrCmd_066 4, 1; ScrCmd_067");
    let cancellable = "MenuInit 1, 1, 0, 1";
    for (menu, commands, targets) in [
        ("Menu(3 -> A, 4 -> B)", touch("MenuInit 1, 1, 0, 0", 255), "AB"),
        (
            "MenuGlobal(3 -> A, 4 -> B).prompt(2)",
            format!("NPCMsg 2; {}", touch("MenuInitStdGmm 1, 1, 0, 0", 255)),
            "AB",
        ),
        ("Menu(3 -> A, (4, 5) -> B)", format!("OpenMsg; {}", touch("MenuInit 1, 1, 0, 0", 5)), "AB"),
        ("Menu(3 -> A).cancel(4 -> B)", touch(cancellable, 255), "AB B"),
        ("Menu(3 -> A).cancel((4, 5) -> B)", format!("OpenMsg; {}", touch(cancellable, 5)), "AB B"),
        ("Menu(3 -> A, 4 -> B).cancel(B)", touch(cancellable, 255), "AB B"),
        (
            "Menu(3 -> A, 4 -> B).position(2, 3) // allow(menu-position-ignored)",
            touch("MenuInit 2, 3, 0, 0", 255),
            "AB",
        ),
        ("Menu(3 -> A, 4 -> B).cancel(C) // allow(menu-on-top-screen)", top("ScrCmd_065 1, 1, 0, 1"), "AB C"),
        ("MenuGlobal(3 -> A, 4 -> B).cursor(1) // allow(menu-on-top-screen)", top("ScrCmd_064 1, 1, 1, 0"), "AB"),
        (
            "Menu((3, 4) -> A) // allow(menu-on-top-screen)",
            "OpenMsg; ScrCmd_069 1, 1, 0, 0, 0x800C; ScrCmd_070 3, 4, 0; ScrCmd_071".to_owned(),
            "A",
        ),
    ] {
        check(script, menu, &commands, targets);
    }
}

#[test]
fn diamond_menus_equal_database_commands() {
    top_screen_forms(&Script::diamond());
}

#[test]
fn platinum_menus_equal_macros() {
    platinum_forms(&Script::platinum());
}

#[test]
fn heartgold_menus_equal_macros() {
    heartgold_forms(&Script::heartgold());
}

#[test]
fn a_touch_screen_that_the_author_took_is_theirs_to_give_back() {
    let script = Script::heartgold();
    let shown = "MenuInit 1, 1, 0, 0, 0x800C; MenuItemAdd 3, 255, 0; MenuItemAdd 4, 255, 1; MenuExec";
    let whole = format!("TouchscreenMenuHide; {shown}; TouchscreenMenuShow");
    for (before, commands) in [
        ("TouchscreenMenuHide; GoTo Ask; Ask:", shown),
        ("TouchscreenMenuHide; TouchscreenMenuShow", &whole),
        ("GoToIfSet 100, Ask; TouchscreenMenuHide; Ask:", &whole),
        ("TouchscreenMenuHide; Call Undo; GoTo Ask; Undo:; TouchscreenMenuShow; Return; Ask:", &whole),
    ] {
        check(&script, &format!("{before}; Menu(3 -> A, 4 -> B)"), &format!("{before}; {commands}"), "AB");
    }
}

#[test]
fn what_a_game_cannot_show_is_reported() {
    let games = [Script::diamond(), Script::platinum(), Script::heartgold()];
    let (error, tall, top, scroll) = ("invalid-menu", "menu-too-tall", "menu-on-top-screen", "menu-must-scroll");
    for (count, modifiers, expected) in [
        (0, "", [error, error, error]),
        (8, ".prompt(0)", ["", "", ""]),
        (9, ".prompt(0)", [tall, tall, top]),
        (11, "", ["", "", top]),
        (12, "", [tall, tall, top]),
        (28, ".scrollable()", ["", "", "menu-on-top-screen invalid-menu"]),
        (28, ".cancel(0 -> A)", [error, error, error]),
        (3, ".columns(2)", [error, error, error]),
        (3, ".columns(2).cancel(0 -> A)", ["", "", error]),
        (2, ".columns(2).cancel((0, 1) -> A)", [error, error, error]),
        (2, ".width(9)", [error, "", error]),
        (2, ".width(9).scrollable(false)", [error, scroll, "invalid-menu invalid-menu"]),
        (2, ".cancel((0, 1) -> A).scrollable(false)", [scroll, scroll, error]),
        (2, ".anchor(right)", [error, error, error]),
        (
            2,
            ".anchor(right).position(31, 1).columns(2)",
            [error, error, "invalid-menu menu-position-ignored invalid-menu"],
        ),
        (2, ".cursor(2)", [error, error, "menu-on-top-screen invalid-menu"]),
        (2, ".cancel(Walk)", ["invalid-target", "invalid-target", "menu-on-top-screen invalid-target"]),
    ] {
        let menu = format!("Menu({}){modifiers}; A:; End; action Walk:; EndMovement", "0 -> A, ".repeat(count));
        let found = games.each_ref().map(|game| game.codes(&main_script(&menu)).join(" "));
        assert_eq!(found, expected, "{count} entries{modifiers}");
    }
}
