//! `--inline-text` and `--readable`, and dropping the text that they leave behind.

use super::{CAUSEWAY, PLATINUM, archives, lines};
use crate::support::{Tree, repository};

const LIGHTHOUSE: &str = "res/field/scripts/scripts_lighthouse.rotom";
const BANK: &str = "res/text/lighthouse.json";
const BLESSING: &str = "Lighthouse_Text_StairsBehindMe";

#[test]
fn strings_keep_the_bytes_and_the_banks_sources() {
    for name in ["platinum", "heartgold"] {
        let tree = Tree::fixture(name);
        let built = archives(&tree);
        let banks = || {
            Vec::from_iter(
                tree.contents().into_iter().filter(|(path, _)| path.contains("res/text/") || path.ends_with(".gmm")),
            )
        };
        let before = banks();
        tree.ok(&["convert", "--inline-text", "--deny-warnings"]).says("messages inlined");
        assert!(archives(&tree) == built && banks() == before, "{name}");
    }
}

#[test]
fn a_message_stays_a_name_where_a_string_would_change_its_id_or_lose_its_translation() {
    let tree = Tree::fixture("platinum");
    let messages = r#"{"key": 1, "messages": [
        {"id": "First", "en_US": "Ahoy."},
        {"id": "Second", "en_US": "Ahoy."},
        {"id": "Translated", "en_US": "Tea?", "fr_FR": "Du thé ?"}]}"#;
    let script = "#include \"macros/scrcmd.inc\" | #include \"res/text/bank/causeway.h\" | ScriptEntry A | ScriptEntry A \
        | ScriptEntryEnd | A: | Message First | Message Second | Message Translated | End | .balign 4, 0";
    tree.write("res/text/causeway.json", messages).write(&format!("{CAUSEWAY}.s"), lines(script));
    let built = archives(&tree);
    tree.ok(&["convert", "--inline-text", &format!("{CAUSEWAY}.s")]).says("1 of 3 messages inlined");
    let expected = "    Message \"Ahoy.\"\n    Message Second // \"Ahoy.\"\n    Message Translated // \"Tea?\"\n";
    assert!(tree.text(&format!("{CAUSEWAY}.rotom")).contains(expected) && archives(&tree) == built);
}

#[test]
fn the_manual_shows_what_becomes_of_the_fixture() {
    let page = std::fs::read_to_string(repository().join("docs/readable.md")).unwrap().replace("\r\n", "\n");
    let block = |language: &str| page.split_once(&format!("```{language}\n")).unwrap().1.split("```").next().unwrap();
    let tree = Tree::fixture("platinum");
    let text = |path: &str| tree.text(path).replace("\r\n", "\n");
    assert!(text(&LIGHTHOUSE.replace(".rotom", ".s")).contains(block("asm")));
    tree.ok(&["convert", "--readable", "--deny-warnings"]).says("7 proved");
    assert!(text(LIGHTHOUSE).contains(block("rotom")), "{}", text(LIGHTHOUSE));
}

#[test]
fn readable_scripts_are_formatted_and_pass_what_passed_before() {
    for name in ["platinum", "heartgold"] {
        let tree = Tree::fixture(name);
        let said = tree.ok(&["convert", "--readable", "--deny-warnings"]).stderr;
        assert!(!said.contains("not-proved"), "{said}");
        tree.ok(&["fmt", "--check"]);
        tree.ok(&["check", "--deny-warnings"]);
        tree.ok(&["convert", "--to", "asm", "--deny-warnings"]);
    }
}

#[test]
fn comments_move_with_their_code() {
    let tree = Tree::fixture("platinum");
    let asm = LIGHTHOUSE.replace(".rotom", ".s");
    tree.replace(
        &asm,
        "    Message Lighthouse_Text_CannotBlameYou",
        "    // He sighs.\n    Message Lighthouse_Text_CannotBlameYou // Sadly.",
    );
    tree.ok(&["convert", "--readable", &asm]);
    let text = tree.text(LIGHTHOUSE);
    let moved = Vec::from_iter(text.lines().skip_while(|line| !line.contains("He sighs")).take(2));
    assert!(
        moved[0].starts_with("        //") && moved[1].contains("Message \"") && moved[1].ends_with("// Sadly."),
        "{text}"
    );
}

#[test]
fn a_script_that_cannot_be_proved_keeps_its_bytes() {
    let tree = Tree::fixture("platinum");
    let script = "#include \"macros/scrcmd.inc\" | ScriptEntry A | ScriptEntry A | ScriptEntryEnd | A: | LockAll \
        | CallIfSet FLAG_LIGHTHOUSE_LAMP_LIT, A | ReleaseAll | Return | .balign 4, 0";
    let built = archives(tree.write(&format!("{CAUSEWAY}.s"), lines(script)));
    tree.ok(&["convert", "--readable", &format!("{CAUSEWAY}.s")]).says("note[not-proved]").says("0 proved");
    assert!(tree.exists(&format!("{CAUSEWAY}.rotom")) && archives(&tree) == built);
}

#[test]
fn a_binary_decompiles_readably() {
    let tree = Tree::fixture("platinum");
    tree.ok(&[]);
    tree.ok(&[
        "decompile",
        "--readable",
        &format!("build/{PLATINUM}/scr_seq.narc.p/scripts_lighthouse"),
        "-o",
        "out.rotom",
    ]);
    let text = tree.text("out.rotom");
    assert!(text.contains("Confirm(\"Something has moved") && !text.contains("GoTo"), "{text}");
}

fn unused(tree: &Tree, more: &[&str]) -> Vec<String> {
    let listed = tree.ok(&[&["free", "messages"], more].concat()).stdout;
    listed.lines().map(|line| line.split(": ").nth(1).unwrap().to_owned()).collect()
}

#[test]
fn the_message_of_an_edited_string_can_be_dropped() {
    let tree = Tree::fixture("platinum");
    tree.ok(&["convert", "--inline-text"]);
    assert_eq!(unused(&tree, &[BANK]), [""; 0]);
    let (before, scripts) = (tree.text(BANK), format!("build/{PLATINUM}/scr_seq.narc"));
    for (old, new) in [("Bless you.", "Thank you."), ("Thank you.", "Many thanks.")] {
        tree.replace(LIGHTHOUSE, old, new).ok(&[]);
        assert_eq!((unused(&tree, &[BANK]), tree.text(BANK)), (vec![BLESSING.to_owned()], before.clone()));
    }

    let built = archives(&tree);
    assert_eq!(unused(&tree, &[BANK, "--drop"]), [BLESSING]);
    assert!(!tree.text(BANK).contains("Bless you.") && tree.text(&format!(".rotom-backup/{BANK}")) == before);
    assert_eq!(archives(&tree)[scripts.as_str()], built[scripts.as_str()]);
    assert_eq!(unused(&tree, &[BANK]), [""; 0]);
}

#[test]
fn a_message_is_not_free_while_anything_may_use_it() {
    let users = [
        ("src/keeper.c", format!("int id = {BLESSING};\n")),
        ("src/keeper.c", "int bank = TEXT_BANK_LIGHTHOUSE;\n".into()),
        (LIGHTHOUSE, "script ByNumber #3:\n    Message 1\n    End\n".into()),
        (LIGHTHOUSE, "script Computed #3:\n    GetRandom VAR_RESULT, 2\n    MessageVar VAR_RESULT\n    End\n".into()),
    ];
    for (path, text) in users {
        let tree = Tree::fixture("platinum");
        tree.ok(&["convert", "--inline-text"]);
        tree.replace(LIGHTHOUSE, "Bless you.", "Thank you.");
        if tree.exists(path) {
            tree.append(path, &text)
        } else {
            tree.write(path, &text)
        };
        assert_eq!(unused(&tree, &[BANK]), [""; 0], "{text}");
    }
    let tree = Tree::fixture("platinum");
    tree.append(&format!("{CAUSEWAY}.s"), "    Nonsense\n").fails(&["free", "messages"]).says("does not compile");
    tree.fails(&["free", "messages", "res/text/lighthose.json"]).says("is not a text bank");
    tree.run(&["free", "flags", "--drop"]).expect(2);
}

#[test]
fn a_row_of_a_gmm_bank_is_dropped() {
    let (tree, bank) = (Tree::fixture("heartgold"), "files/msgdata/msg/msg_0001_T01.gmm");
    let row = "<row id=\"spare\" index=\"99\">\r\n<attribute name=\"window_context_name\">used</attribute>\r\n\
        <language name=\"English\">Nobody says this.</language>\r\n</row>\r\n</body>";
    tree.replace(bank, "</body>", row);
    assert!(unused(&tree, &[bank, "--drop"]).contains(&"spare".to_owned()));
    assert!(tree.text(bank).contains("garbage</attribute>\r\n<language name=\"English\"></language>\r\n</row>"));
    archives(&tree);
}

#[test]
fn a_direction_is_named_for_as_long_as_its_variable_holds_one() {
    let tree = Tree::fixture("platinum");
    let tests = "GoToIfEq VAR_0x8004, 1, South | GoToIfEq VAR_0x8004, 3, East | End";
    let script = format!(
        "#include \"macros/scrcmd.inc\" | ScriptEntry A | ScriptEntry B | ScriptEntryEnd \
        | A: | GetPlayerDir VAR_0x8004 | GoToIfSet FLAG_LIGHTHOUSE_LAMP_LIT, On | WaitButton | On: | {tests} \
        | B: | GetPlayerDir VAR_0x8004 | GetRandom VAR_0x8004, 9 | {tests} \
        | South: | LockAll | End | East: | ReleaseAll | End | .balign 4, 0"
    );
    tree.write(&format!("{CAUSEWAY}.s"), lines(&script)).ok(&["convert", "--readable", &format!("{CAUSEWAY}.s")]);
    let text = tree.text(&format!("{CAUSEWAY}.rotom"));
    assert_eq!([text.matches("case DIR_EAST:").count(), text.matches("case 3:").count()], [1, 1], "{text}");
}

#[test]
fn no_conversion_hides_what_check_has_found() {
    const SCRIPT: &str = "res/field/scripts/scripts_lighthouse.s";
    for style in [&[][..], &["--readable"]] {
        let tree = Tree::fixture("platinum");
        tree.replace(SCRIPT, "    PlaySE SE_CONFIRM_sseq_3\n", "    SetFlag 0x3FF0\n    SetFlag VAR_CAFE_VISITS\n");
        let finds_both = || _ = tree.ok(&["check"]).says("[flag-out-of-range]").says("[not-a-flag]");
        finds_both();
        tree.ok(&[&["convert", SCRIPT], style].concat());
        finds_both();
    }
}
