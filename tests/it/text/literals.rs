//! The numbers and the text that a script's strings get.

use insta::assert_snapshot;

use super::*;

#[test]
fn a_string_reuses_an_equal_message_or_joins_the_end() {
    let tree = LIGHTHOUSE.tree();
    let source = tree.bytes(LIGHTHOUSE.bank);
    tree.ok(&[]);
    let header = tree.bytes("build/res/text/bank/lighthouse.h");
    let strings = ["Second", "I can't say that I blame you.", "First", "Second", r"Bzzzt!{PAUSE, 0, 15} Kekeke!\r"];
    LIGHTHOUSE.say(&tree, &strings).ok(&[]);
    assert_eq!(LIGHTHOUSE.shown(&tree), [6, 2, 7, 6, 3]);
    assert_eq!(messages(&tree, LIGHTHOUSE.built_bank)[5..], [&" ".repeat(20), "Second", "First"]);
    assert_eq!(tree.bytes(LIGHTHOUSE.bank), source);
    assert_eq!(tree.bytes("build/res/text/bank/lighthouse.h"), header);
}

#[test]
fn a_string_takes_both_tools_spellings() {
    let tree = VILLAGE.tree();
    let strings = [
        r#"\"It's[''][,,][M][F][PK][MN]"#,
        "{STRVAR_1 3, 1, 0}{STRVAR_1, 3, 1, 0}{COLOR 2}{COLOR, 0, 2}",
        r"\x012B{012C}",
        "One\r\n        two\\n\r\n        three",
        "Cafe\u{301}",
    ];
    VILLAGE.say(&tree, &strings).ok(&[]);
    let built = units(&tree, VILLAGE.built_bank).split_off(8);
    let quotes = [0x1B4, 0x133, 0x158, 0x1B3, 0x157, 0x1B5, 0x1B6, 0x1BB, 0x1BC, 0x1E0, 0x1E1, 0xFFFF];
    assert_eq!(built[0], quotes);
    let (name, color): (&[u16], &[u16]) = (&[0xFFFE, 0x103, 2, 1, 0], &[0xFFFE, 0xFF00, 1, 2]);
    assert_eq!(built[1], [name, name, color, color, &[0xFFFF]].concat());
    assert_eq!(messages(&tree, VILLAGE.built_bank)[10..], ["AB", r"One two\nthree", "Café"]);
}

#[test]
fn format_breaks_at_the_edge_of_the_box() {
    let tree = LIGHTHOUSE.tree();
    let long = r"aaaa bbbb cccc  dddd eeee {STRVAR_1 3, 0, 0} ffff\rgggg hhhh iiii";
    LIGHTHOUSE.write(&tree, &format!("    Message format(\"{long}\")"));
    // Two words of 24 px and a space of 4 px, exactly.
    tree.write("rotom.toml", "[text.box]\nwidth = 52\n").ok(&[]);
    let wrapped = r"aaaa bbbb\ncccc\fdddd eeee\f{STRVAR_1 3, 0, 0}\fffff\rgggg hhhh\niiii";
    assert_eq!(messages(&tree, LIGHTHOUSE.built_bank)[6], wrapped);
}

#[test]
fn strings_that_will_not_show_as_written() {
    let tree = LIGHTHOUSE.tree();
    let strings = [
        "This line goes on for a good deal longer than the box does.",
        "Well met, {STRVAR_1 3, 0, 0} and {STRVAR_1 1, 1, 0}, and welcome!",
        r"One\nTwo\nThree",
        r#"A \"quotation\" in quotes"#,
    ];
    assert_snapshot!(LIGHTHOUSE.say(&tree, &strings).ok(&["-q"]).stderr);
}

#[test]
fn strings_that_cannot_be_stored() {
    let tree = LIGHTHOUSE.tree();
    let word = format!("    Message format(\"a {}\")", "W".repeat(40));
    let lines = [r#"    Message "1 < 2""#, r#"    Message "C:\\ \q""#, r#"    Message "{TYPO}""#, &word];
    assert_snapshot!(LIGHTHOUSE.write(&tree, &lines.join("\n")).fails(&["-q"]).stderr);
}

#[test]
fn a_bank_may_hold_nothing_but_strings() {
    let empty = [(LIGHTHOUSE, "{ \"key\": 5, \"messages\": [] }\n"), (VILLAGE, "<body language=\"English\"/>\n")];
    for (map, source) in empty {
        for write_back in [false, true] {
            let tree = map.tree();
            set_write_back(&tree, write_back).write(map.bank, source);
            map.say(&tree, &["One", "Two"]).ok(&[]);
            assert_eq!(map.shown(&tree), [0, 1]);
            assert_eq!(tree.text(map.bank).contains("Two"), write_back);
            tree.ok(&["--force"]);
            assert_eq!(messages(&tree, map.built_bank), ["One", "Two"]);
        }
    }
}

#[test]
fn past_255_a_message_names_its_bank() {
    let tree = ORCHARD.tree();
    ORCHARD.write(&tree, "    NPCMsg \"Far\"\n    NPCMsg \"Crate 255\"\n    NPCMsg \"Crate 256\"").ok(&[]);
    let far = |id: u16| [440, 3, id].map(u16::to_le_bytes).concat();
    assert!(ORCHARD.code(&tree).starts_with(&[far(260), vec![45, 0, 255], far(256)].concat()));
    assert_eq!(messages(&tree, ORCHARD.built_bank)[260..], ["Far"]);
}

#[test]
fn a_command_with_no_wide_form_takes_filler_that_nothing_names() {
    let tree = ORCHARD.tree();
    // It lists the slots of the script that is replaced.
    tree.write("files/fielddata/script/scr_seq/event_R01.h", "#define _EV_Main 0\n");
    let sign = |text: &str| format!("    TrainerTipsEx 2, \"{text}\"\n");
    ORCHARD.write(&tree, &(sign("North") + &sign("South"))).ok(&[]);
    let built = messages(&tree, ORCHARD.built_bank);
    assert_eq!((&built[4..6], built.len()), (&["North", "South"].map(String::from)[..], 260));

    tree.replace(&format!("{}.s", SHED.script), "msg_0003_00003", "msg_0003_00004");
    assert_snapshot!(tree.fails(&["-q"]).stderr);
    ORCHARD.write(&tree, &sign("North")).ok(&[]);
    assert_eq!(messages(&tree, ORCHARD.built_bank)[4..6], [&" ".repeat(10), "North"]);
}

#[test]
fn the_last_small_numbers_go_to_the_strings_that_need_them() {
    let tree = VILLAGE.tree();
    let talk: String = (8..256).map(|number| format!("    NPCMsg \"Line {number}\"\n")).collect();
    VILLAGE.write(&tree, &(talk + "    TrainerTipsEx 2, \"Sign\"")).ok(&[]);
    let built = messages(&tree, VILLAGE.built_bank);
    assert_eq!([&built[4], &built[8], &built[256]], ["        ", "Sign", "Line 255"]);
}

#[test]
fn scripts_that_share_a_bank_get_the_same_numbers_on_any_threads() {
    let build = |threads: &str| {
        let tree = ORCHARD.tree();
        // The earlier script is the slower to compile.
        let many: Vec<String> = (0..200).map(|number| format!("Path {number}")).collect();
        ORCHARD.say(&tree, &many.iter().map(String::as_str).collect::<Vec<_>>());
        SHED.say(&tree, &["Shed", "Path 7"]).ok(&["-j", threads]);
        tree
    };
    let one = build("1");
    let built = messages(&one, ORCHARD.built_bank);
    assert_eq!([&built[260], &built[459], &built[460]], ["Path 0", "Path 199", "Shed"]);
    assert_eq!(built.len(), 461);
    for _ in 0..4 {
        assert!(build("8").contents() == one.contents());
    }
}

#[test]
fn a_string_in_one_script_renumbers_the_other() {
    let tree = ORCHARD.tree();
    SHED.say(&tree, &["Shed"]).ok(&[]);
    assert_eq!(SHED.code(&tree)[4..6], 260u16.to_le_bytes());
    ORCHARD.say(&tree, &["Path"]).ok(&[]);
    assert_eq!(SHED.code(&tree)[4..6], 261u16.to_le_bytes());
}

fn edit_300_times(map: &Map, write_back: bool) {
    let tree = map.tree();
    set_write_back(&tree, write_back);
    let lengths = |edit: usize| {
        let text = format!("Edit {edit:03}");
        map.say(&tree, &["Before", &text, "After"]).ok(&[]);
        let built = messages(&tree, map.built_bank);
        assert_eq!(built[usize::from(map.shown(&tree)[1])], text);
        assert_eq!(tree.text(map.bank).contains(&text), write_back);
        (built.len(), tree.bytes(map.bank).len())
    };
    let first = lengths(0);
    assert!((1..=300).all(|edit| lengths(edit) == first));
}

#[test]
fn editing_a_string_leaves_the_bank_the_same_length() {
    edit_300_times(&VILLAGE, false);
}

#[test]
fn editing_a_string_that_is_written_back_leaves_the_bank_the_same_length() {
    edit_300_times(&VILLAGE, true);
}
