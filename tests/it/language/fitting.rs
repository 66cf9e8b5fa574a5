//! Menus and text that cannot be seen whole.

use crate::support::Tree;

const CAFE: &str = "res/field/scripts/scripts_saltmarsh_cafe";
const HOUSE: &str = "files/fielddata/script/scr_seq/scr_seq_0002_T01R0101";

fn with_body(game: &str, body: &str) -> Tree {
    let (tree, stem) = (Tree::fixture(game), if game == "platinum" { CAFE } else { HOUSE });
    let source = format!("script Main #[1-2]:\n    {body}\nD:\n    End\n");
    tree.remove(&format!("{stem}.s")).write(&format!("{stem}.rotom"), source);
    tree
}

const TWO: &str = r#"Menu("Buy a Super Potion" -> D, "Nothing" -> D)"#;

#[test]
fn a_menu_that_leaves_the_screen_is_reported() {
    let four = r#"Menu("Buy a Super Potion" -> D, "b" -> D, "c" -> D, "d" -> D)"#;
    for (menu, status, edge) in [
        (format!("{TWO}.position(20, 1)"), 1, "off the right"),
        (format!("{four}.columns(4)"), 1, "off the side"),
        (format!("{TWO}.position(5, 1).anchor(right)"), 1, "off the left"),
        (format!("{TWO}.position(2, 22)"), 0, "off the bottom"),
        (format!("{TWO}.width(2)"), 0, "and the menu holds 4"),
        (r#"Menu("Two\nlines" -> D, "b" -> D)"#.into(), 0, "has 2 lines, and the menu has room for 1"),
    ] {
        with_body("platinum", &menu).run(&[]).expect(status).says(edge);
    }
}

#[test]
fn the_place_that_the_help_gives_is_the_last_that_fits() {
    let said = with_body("platinum", &format!("{TWO}.position(20, 1)")).fails(&[]).stderr;
    let most: u8 = said.split_once("x of at most ").unwrap().1.split(',').next().unwrap().parse().unwrap();
    with_body("platinum", &format!("{TWO}.position({most}, 1)")).ok(&["--deny-warnings"]);
    with_body("platinum", &format!("{TWO}.position({}, 1)", most + 1)).run(&[]).says("menu-off-screen");
    with_body("platinum", &format!("{TWO}.position(31, 1).anchor(right)")).ok(&["--deny-warnings"]);
}

#[test]
fn check_measures_the_named_entries_of_a_menu_in_assembly() {
    let tree = Tree::fixture("platinum");
    let source = "#include \"macros/scrcmd.inc\"\n#include \"res/text/bank/saltmarsh_cafe.h\"\nScriptEntry Main\n\
                  ScriptEntry Main\nScriptEntryEnd\nMain:\nInitLocalTextMenu 28, 1, 0, VAR_RESULT\n\
                  AddMenuEntryImm SaltmarshCafe_Text_ComeAgain, 0\nShowMenu\nEnd\n";
    tree.write(&format!("{CAFE}.s"), source).ok(&["check"]).says("warning[menu-off-screen]");
}

#[test]
fn a_touch_button_shrinks_as_the_menu_grows() {
    let menu = |others: usize| format!("Menu(\"Buy a Super Potion for 700\" -> D{})", ", \"b\" -> D".repeat(others));
    assert!(!with_body("heartgold", &menu(3)).ok(&[]).stderr.contains("line-too-long"));
    with_body("heartgold", &menu(4)).ok(&[]).says("its button holds 104");
    with_body("heartgold", &menu(5)).ok(&[]).says("its button holds 96");
}

#[test]
fn text_that_is_drawn_at_once_has_one_page() {
    let long =
        "format(\"Saltmarsh Town, where the nets are fresh and dry all year round, come what may, rain or shine\")";
    for body in [format!("ShowMapSign {long}"), format!("MessageInstant {long}"), r#"MessageInstant "One\rTwo""#.into()]
    {
        let tree = with_body("platinum", &body);
        tree.ok(&[]).says("warning[too-many-lines]: The player never sees this line");
        tree.ok(&["preview", &format!("{CAFE}.rotom")]).says("1 cut off");
    }
    with_body("platinum", &format!("Message {long}\nMessageInstant \"One\\nTwo\\r\"")).ok(&["--deny-warnings"]);
}

#[test]
fn a_binary_whose_menu_leaves_the_screen_can_be_decompiled() {
    const BINARY: &str = "build/res/field/scripts/scr_seq.narc.p/scripts_saltmarsh_cafe";
    let tree = Tree::fixture("platinum");
    let source = "#include \"macros/scrcmd.inc\"\n#include \"res/text/bank/saltmarsh_cafe.h\"\nScriptEntry Main\n\
                  ScriptEntry Main\nScriptEntryEnd\nMain:\nInitLocalTextMenu 31, 1, 0, VAR_RESULT\n\
                  AddMenuEntryImm SaltmarshCafe_Text_ComeAgain, 0\nShowMenu\nEnd\n";
    tree.write(&format!("{CAFE}.s"), source).ok(&[]);
    let bytes = tree.bytes(BINARY);
    tree.ok(&["decompile", BINARY, "-o", "out.rotom"]);
    let text = tree.text("out.rotom");
    assert!(text.contains("allow(menu-off-screen)"), "{text}");
    tree.remove(&format!("{CAFE}.s")).write(&format!("{CAFE}.rotom"), text).ok(&["--deny-warnings"]);
    assert_eq!(tree.bytes(BINARY), bytes);
}
