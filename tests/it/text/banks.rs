//! From a bank's source to its bytes and its header.

use unicode_normalization::UnicodeNormalization;

use super::*;

#[test]
fn a_bank_is_a_table_and_encrypted_text() {
    let tree = with_json(&["A", ""]);
    tree.ok(&[]);
    let row = |offset: u32, length: u32, mask: u32| [offset, length].map(|word| (word ^ mask).to_le_bytes());
    let text = [0x012B ^ 0x1BD3, 0xFFFF ^ 0x6510, 0xFFFF ^ 0x37A6_u16].map(u16::to_le_bytes);
    let (first, second) = (row(20, 2, 0x678A_678A), row(24, 1, 0xCF14_CF14));
    let expected = [&[2, 0, 0xD2, 0x04], first.as_flattened(), second.as_flattened(), text.as_flattened()];
    assert_eq!(tree.bytes(JSON_BUILT), expected.concat());
}

#[test]
fn json_takes_strings_arrays_and_filler() {
    let tree = with_json_file(
        r#"{ "messages": [
            { "id": "One", "en_US": ["a\n", "b\r", "c\f", "d"] },
            { "en_US": "a\\nb \u00e9\/", "id": "Two", "comment": "not for the game" },
            { "id": "Three", "garbage": 3 },
            { "id": "Four", "garbage": 0 }
        ], "key": 77 }"#,
    );
    tree.ok(&[]);
    let bank = read_bank(&tree, JSON_BUILT);
    assert_eq!(bank.messages, [r"a\nb\rc\fd", r"a\nb é/", "   ", ""]);
    assert_eq!(bank.key, 77);
}

#[test]
fn gmm_is_read_as_the_decomps_read_it() {
    let tree = with_gmm(&[r" a\nb ", "R &amp; D & Co", "&#233;&#xE9;", "<![CDATA[&amp;]]>", "   ", "&#32;"]);
    let filler = r#"<!-- <row id="not"> --><row id='filler'><attribute name="window_context_name">garbage</attribute>
        <language name="English">ignored</language><language name="日本語">Xあ</language></row></body>"#;
    tree.replace(GMM, "</body>", filler).ok(&[]);
    assert_eq!(messages(&tree, GMM_BUILT), [r" a\nb ", "R & D & Co", "éé", "&amp;", "", " ", "    "]);
}

#[test]
fn a_gmm_key_comes_from_the_bank_or_the_makefile_or_is_zero() {
    let tree = with_gmm(&["a"]);
    let key = || {
        tree.ok(&[]);
        read_bank(&tree, GMM_BUILT).key
    };
    assert_eq!(key(), 0xBEEF);
    tree.replace("files/msgdata/msg.mk", GMM_BUILT, "other.bin");
    assert_eq!(key(), 0);
    tree.replace(GMM, "\t<row", "\t<key value=\"4321\" />\n\t<row");
    assert_eq!(key(), 4321);
}

#[test]
fn control_codes_are_the_same_in_both_formats() {
    let texts = ["{STRVAR_1 3, 1, 0}", "{COLOR 2}A", "{YESNO}", "{CURSOR_X 300}", "{25BC}"];
    let expected: [&[u16]; 5] = [
        &[0xFFFE, 0x0103, 2, 1, 0, 0xFFFF],
        &[0xFFFE, 0xFF00, 1, 2, 0x012B, 0xFFFF],
        &[0xFFFE, 0x0200, 0, 0xFFFF],
        &[0xFFFE, 0x0203, 1, 300, 0xFFFF],
        &[0x25BC, 0xFFFF],
    ];
    for (tree, built) in [(with_json(&texts), JSON_BUILT), (with_gmm(&texts), GMM_BUILT)] {
        tree.ok(&[]);
        assert_eq!(units(&tree, built), expected);
    }
}

#[test]
fn the_charmap_is_the_trees_own() {
    let tree = with_json(&["ĉ{SHAKE 4}[OK]"]);
    tree.fails(&[]);
    tree.append("tools/msgenc/charmap.txt", "01F0=ĉ\n0210={SHAKE}\n01F1=[OK]\n").ok(&[]);
    assert_eq!(units(&tree, JSON_BUILT), [[0x01F0, 0xFFFE, 0x0210, 1, 4, 0x01F1, 0xFFFF]]);
}

#[test]
fn a_trainer_name_is_packed_nine_bits_to_a_character() {
    let tree = with_gmm(&["{TRNAME}", "{TRNAME}A", "{TRNAME}AB", "{TRNAME}AAAAA"]);
    tree.ok(&[]);
    let expected: [&[u16]; 4] = [
        &[0xF100, 0xFFFF],
        &[0xF100, 0x7F2B, 0xFFFF],
        &[0xF100, 0x592B, 0x7FFC, 0xFFFF],
        &[0xF100, 0x572B, 0x395C, 0x4AE5, 0xFFFF],
    ];
    assert_eq!(units(&tree, GMM_BUILT), expected);
}

#[test]
fn trainer_names_follow_the_trainers_file() {
    let tree = Tree::fixture("heartgold");
    tree.ok(&[]);
    tree.replace("files/poketool/trainer/trainers.json", "Wren", "Jo & Al").ok(&[]);
    assert_eq!(messages(&tree, "files/msgdata/msg/msg_0729.bin")[1], "{TRNAME}Jo & Al");
}

#[test]
fn a_header_has_the_ids_and_no_text() {
    let (json, gmm) = (with_json(&["One", "Two"]), with_gmm(&["One", "Two"]));
    gmm.replace(GMM, " id=\"row_1\"", "");
    let headers = || {
        json.ok(&[]);
        gmm.ok(&[]);
        json.text("build/res/text/bank/hidden_items.h") + &gmm.text("files/msgdata/msg/msg_0900.h")
    };
    let before = headers();
    insta::assert_snapshot!(before);
    json.replace(JSON, "Two", "Reworded");
    gmm.replace(GMM, "Two", "Reworded");
    assert_eq!(headers(), before);
}

#[test]
fn how_a_file_was_saved_changes_no_byte() {
    let ways: [fn(&str) -> String; 6] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{FEFF}{text}"),
        |text| text.nfd().collect(),
        |text| text.trim_end().to_owned(),
        |text| text.replace('\n', " \t\n"),
        |text| format!("\u{FEFF}{}", text.nfd().collect::<String>().replace('\n', "\r\n")),
    ];
    let texts = ["Crème brûlée, señor", r"Two\nlines "];
    let json = (with_json(&texts), [JSON, "tools/msgenc/charmap.txt"], JSON_BUILT);
    for (tree, inputs, built) in [json, (with_gmm(&texts), [GMM, "charmap.txt"], GMM_BUILT)] {
        tree.ok(&[]);
        assert_eq!(messages(&tree, built), texts);
        let (clean, originals) = (tree.bytes(built), inputs.map(|path| tree.text(path)));
        for way in ways {
            for (path, original) in inputs.iter().zip(&originals) {
                tree.write(path, way(original));
            }
            tree.remove(built).ok(&[]);
            assert_eq!(tree.bytes(built), clean);
        }
    }
}

#[test]
fn chatots_banks_have_their_own_spelling() {
    let tree = Tree::empty();
    let settings = "sources = ['{name}.json']\nformat = 'chatot'\noutput = 'out/{name}'";
    tree.write("rotom.toml", format!("[project]\nlayout = 'none'\n[text]\n{settings}\n"));
    let bank = r#"{ "key": 9, "messages": [
        { "id": "msg_0000_00000", "en_US": ["It's {STRVAR_1, 3, 0, 0}\\n", "{COLOR, 0, 1}[M]\\x012B"], "fr_FR": "Non" },
        { "id": "msg_0000_00001", "en_US": "{TRAINER_NAME:Wren}" }
    ] }"#;
    tree.write("0000.json", bank).ok(&[]);
    assert_eq!(messages(&tree, "out/0000"), [r"It’s {STRVAR_1 3, 0, 0}\n{COLOR 1}♂A", "{TRNAME}Wren"]);
    tree.replace("0000.json", "{COLOR, 0, 1}", "{COLOR 1}").fails(&[]).says("write {COLOR, 0, 1}");
}
