//! Banks that the decomps' own encoder accepts, odd as they are.

use super::*;

const MAKEFILE: &str = "files/msgdata/msg.mk";

fn allow<'a>(tree: &'a Tree, codes: &[&str]) -> &'a Tree {
    tree.write("rotom.toml", codes.iter().fold("[lints]\n".to_owned(), |all, code| all + code + " = 'allow'\n"))
}

#[test]
fn a_repeated_id_is_an_error_only_where_it_is_used() {
    let tree = with_json(&["One", "Two", "Same", "Same"]);
    tree.replace(JSON, "Text_1", "Text_0").replace(JSON, "Text_3", "Text_2");
    tree.ok(&[]).says("warning[duplicate-message-id]");
    assert_eq!(messages(&tree, JSON_BUILT), ["One", "Two", "Same", "Same"]);

    let script = "res/field/scripts/scripts_hidden_items.s";
    tree.replace(script, "    ScriptEntry Main", "#include \"res/text/bank/hidden_items.h\"\n    ScriptEntry Main");
    tree.replace(script, "    End", "    Message Text_2 // Not Text_0.\n    End").ok(&[]);
    tree.replace(script, "Message Text_2", "Message Text_0");
    tree.fails(&["--message-format", "short"]).says("scripts_hidden_items.s:6:13: error[duplicate-message-id]");
    allow(&tree, &["duplicate-message-id"]).ok(&[]);
    assert_eq!(tree.bytes("build/res/field/scripts/scr_seq.narc.p/scripts_hidden_items")[8], 1);
}

#[test]
fn rotom_does_not_guess_at_a_repeated_id_either() {
    let tree = LIGHTHOUSE.tree();
    let twice = r#""messages": [{ "id": "Twice", "en_US": "a" }, { "id": "Twice", "en_US": "b" },"#;
    tree.replace(LIGHTHOUSE.bank, "\"messages\": [", twice);
    LIGHTHOUSE.write(&tree, "    Message Twice").fails(&[]).says("error[duplicate-message-id]");
    LIGHTHOUSE.write(&tree, "    Message Twice // allow(duplicate-message-id)").ok(&[]);
    assert_eq!(LIGHTHOUSE.shown(&tree), [1]);
}

#[test]
fn oddities_that_play_are_warnings() {
    let tree = with_json_file(
        r#"{ "key": 65543, "messages": [
            { "id": "Two words", "en_US": "a" },
            { "id": "Padded ", "en_US": "b", "en_US": "lost" },
            { "id": "Zero", "en_US": "{COLOR 0x0}" }
        ] }"#,
    );
    tree.append("tools/msgenc/charmap.txt", "01F0=\n");
    tree.ok(&[]).says("warning[invalid-message-id]").says("two texts").says("The key is not");
    let bank = read_bank(&tree, JSON_BUILT);
    assert_eq!((bank.key, bank.messages), (7, ["a", "b", "{COLOR 0}"].map(String::from).to_vec()));
    assert!(tree.text("build/res/text/bank/hidden_items.h").contains("#define Padded 1\n"));

    let tree = with_gmm_rows(
        r#"<row id="a"/><row id="b"><language name="English">One</language>
        <language name="English">Two</language></row>"#,
    );
    tree.ok(&[]).says("warning[invalid-bank]");
    assert_eq!(messages(&tree, GMM_BUILT), ["", "One"]);
}

#[test]
fn an_entry_with_both_text_and_filler_is_read_as_the_trees_encoder_reads_it() {
    let tree = with_json_file(r#"{ "key": 1, "messages": [{ "id": "Both", "garbage": 2, "en_US": "Text" }] }"#);
    tree.ok(&[]);
    assert_eq!(messages(&tree, JSON_BUILT), ["Text"]);
    tree.write("tools/msgenc/meson.build", "dependencies: [rapidjson_dep]\n").ok(&[]).says("never shown");
    assert_eq!(messages(&tree, JSON_BUILT), ["  "]);
}

#[test]
fn garbled_control_codes_get_the_stock_bytes_once_allowed() {
    let texts =
        ["{COLOUR 1}", "{BOLD}", "{COLOR 0x10}", "{STRVAR_1, 3, 0, 0}", "{STRVAR_1 3 0 0}", "{COLOR 1 A{COLOR 0}A"];
    let tree = with_gmm(&texts);
    tree.fails(&[]).says("unknown-control-code = \"allow\"");
    allow(&tree, &["unknown-control-code", "invalid-control-code"]).ok(&[]);
    let expected: [&[u16]; 6] = [
        &[1, 0xFFFF],
        &[0xB, 0xFFFF],
        &[0xFFFE, 0xFF00, 1, 0, 0xFFFF],
        &[3, 0xFFFF],
        &[0xFFFE, 0x0103, 0, 0xFFFF],
        &[0xFFFE, 0xFF00, 1, 1, 0x012B, 0xFFFF],
    ];
    assert_eq!(units(&tree, GMM_BUILT), expected);
    // The stock encoder fails on this one, so there are no bytes to give.
    tree.replace(GMM, "{BOLD}", "{TYPO}").fails(&[]).says("error[unknown-control-code]");
}

#[test]
fn text_that_the_stock_build_drops_is_dropped_once_allowed() {
    let tree = with_gmm_rows(
        r#"<row id="a"><language name="English">Cut<!-- here --> off</language></row>
<Row id="b" index="1"><language name="English">Not a row</language></Row>
<row id="c"><language name="english">Another language</language></row>"#,
    );
    tree.fails(&[]).says("error[invalid-bank]");
    allow(&tree, &["invalid-bank"]).ok(&[]);
    assert_eq!(messages(&tree, GMM_BUILT), ["Cut", ""]);
}

#[test]
fn a_hack_may_generate_a_bank_beside_the_others() {
    let tree = Tree::fixture("platinum");
    tree.append("generated/text_banks.txt", "TEXT_BANK_QUESTS\n")
        .append("res/text/meson.build", "ours = 'quests.json'\n");
    tree.write("build/res/text/quests.json", r#"{ "key": 1, "messages": [{ "id": "Quest", "en_US": "Go" }] }"#);
    tree.ok(&["--only", "text"]);
    assert_eq!(messages(&tree, "build/res/text/pl_msg.narc.p/quests"), ["Go"]);
}

#[test]
fn a_key_is_followed_through_the_makefiles_variables() {
    let tree = with_gmm(&["a"]);
    let others = tree.text(MAKEFILE).replace(GMM_BUILT, "other.bin");
    for (lines, key) in [
        ("KEY := 0x1234\nBANK: MSGENCFLAGS += -k $(KEY)", 0x1234),
        ("BANK: MSGENCFLAGS += \\\n  -k ${KEY} # Why not.\nKEY = $(OTHER)\nOTHER ?= 77\nOTHER ?= 78", 77),
        ("KEY = 1\n$(DIR)/msg_09*.bin: KEY = 2\n$(DIR)/msg_09%.bin: MSGENCFLAGS = -e -k $(KEY)", 2),
        ("BANK: MSGENCFLAGS += -k 5 -k 0x10006", 6),
        ("$(MSGFILE_BIN): MSGENCFLAGS = -k 9", 9),
    ] {
        let said = tree.write(MAKEFILE, format!("{others}{}\n", lines.replace("BANK", GMM_BUILT))).ok(&[]).stderr;
        assert!(read_bank(&tree, GMM_BUILT).key == key && !said.contains("warning"), "{lines}\n{said}");
    }
}

#[test]
fn a_key_that_only_make_knows_is_zero_unless_it_is_given() {
    for key in ["$(shell echo 5)", "$(KEY)\nKEY != echo 5", "$(KEY)\nKEY = $(KEY)"] {
        let tree = with_gmm(&["a"]);
        tree.replace(MAKEFILE, "0xBEEF", key).ok(&[]).says("warning[missing-key]").says("[text.bank_keys]");
        assert_eq!(read_bank(&tree, GMM_BUILT).key, 0);
        assert!(!tree.write("rotom.toml", "[text.bank_keys]\nmsg_0900 = 5\n").ok(&[]).stderr.contains("warning"));
        assert_eq!(read_bank(&tree, GMM_BUILT).key, 5);
    }
}
