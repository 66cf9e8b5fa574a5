//! A DSPRE project folder as a layout.

use serde_json::{Value, json};

use super::{database, lines, saved};
use crate::support::Tree;

const LEVEL_SCRIPT: [u8; 8] = [2, 1, 0, 0, 0, 0, 0, 0];
const PLATINUM_MAP_TABLE: usize = 0xE601C;
const BANK: &str = "expanded/textArchives/0007.json";

fn bank(texts: &[&str]) -> String {
    let message = |(index, text)| json!({"id": format!("msg_{index:05}"), "en_US": text});
    format!("{:#}", json!({"key": 99, "messages": Vec::from_iter(texts.iter().enumerate().map(message))}))
}

fn messages(tree: &Tree, path: &str) -> Vec<String> {
    let bank: Value = serde_json::from_str(&tree.text(path)).unwrap();
    bank["messages"].as_array().unwrap().iter().map(|it| it["en_US"].as_str().unwrap().to_owned()).collect()
}

fn map_header(script: u8, bank: u8) -> [u8; 24] {
    let mut header = [0; 24];
    (header[4], header[6], header[8]) = (script, 4, bank);
    header
}

/// Platinum, unpacked by ndstool. Its first map runs script 3, with level script 4 and bank 7.
fn project() -> Tree {
    let tree = Tree::empty();
    tree.write("header.bin", "POKEMON PL\0\0CPUE01")
        .write("arm9.bin", [&vec![0xEE; PLATINUM_MAP_TABLE][..], &map_header(3, 7), &map_header(5, 2)].concat())
        .write("data/msgdata/pl_msg.narc", "")
        .write("data/fielddata/maptable/mapname.bin", [0; 32])
        .write(".rotom/command_database/platinum_v2.json", database())
        .write("unpacked/scripts/0003", "old")
        .write("unpacked/scripts/0004", LEVEL_SCRIPT)
        .write("expanded/scripts/.database_hash", "0")
        .write("expanded/scripts/0003.script", saved(["Script 1:; Message 0; End", "", ""]))
        .write("expanded/scripts/0004.script", saved(["", "", ""]))
        .write("unpacked/scripts/0005", "no source")
        .write(BANK, bank(&["Ahoy, {STRVAR_1, 3, 0, 0}!\\nIt's late."]))
        .write("unpacked/textArchives/0002", "no source");
    tree
}

fn as_rotom(tree: &Tree, body: &str) {
    if tree.exists("expanded/scripts/0003.script") {
        tree.remove("expanded/scripts/0003.script");
    }
    tree.write("expanded/scripts/0003.rotom", lines(&format!("script Main #1:; {body}; End")));
}

/// Builds, and returns the code of script 3.
#[track_caller]
fn code(tree: &Tree) -> Vec<u8> {
    tree.ok(&["build", "--deny-warnings"]);
    tree.bytes("unpacked/scripts/0003")[6..].to_vec()
}

#[test]
fn scripts_and_banks_are_built_and_all_else_is_left() {
    let tree = project();
    let mut expected = tree.contents();
    assert_eq!(code(&tree), [44, 0, 0, 2, 0, 0]);

    let charmap = chatot::get_default_charmap();
    let built = tree.bytes("unpacked/textArchives/0007");
    let decoded = chatot::decode::decode_archive(charmap, &mut std::io::Cursor::new(&built), false).unwrap();
    assert_eq!((decoded.key, decoded.messages), (99, vec!["Ahoy, {STRVAR_1, 3, 0, 0}!\\nIt’s late.".to_owned()]));

    expected
        .extend(["unpacked/scripts/0003", "unpacked/textArchives/0007"].map(|path| (path.into(), tree.bytes(path))));
    expected.insert(".rotom-backup/.gitignore".into(), b"*\n".into());
    expected.insert(".rotom-backup/unpacked/scripts/0003".into(), b"old".into());
    assert_eq!(tree.contents(), expected);
    tree.ok(&["build"]).says("Up to date");
}

#[test]
fn the_binaries_are_never_removed() {
    let tree = project();
    tree.ok(&["build"]);
    let built = tree.contents();
    tree.ok(&["clean"]);
    assert_eq!(tree.contents(), built);
    tree.ok(&["build"]);
    tree.remove(BANK).remove("expanded/scripts/0003.script").ok(&["build"]);
    assert_eq!(tree.contents().len(), built.len() - 2);
}

#[test]
fn a_level_script_in_json_takes_over_from_its_placeholder() {
    let tree = project();
    tree.write("expanded/scripts/0004.json", r#"{"header_entries": [{"type": "on_load", "script_id": 1}]}"#);
    tree.ok(&["build", "--deny-warnings"]);
    assert_eq!(tree.bytes("unpacked/scripts/0004"), [4, 1, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn a_placeholder_that_gains_a_script_is_built() {
    let tree = project();
    tree.ok(&["build"]);
    tree.append("expanded/scripts/0004.script", "Script 1:\nEnd\n").ok(&["build"]);
    assert_eq!(tree.bytes("unpacked/scripts/0004"), [2, 0, 0, 0, 0x13, 0xFD, 2, 0]);
}

#[test]
fn heartgold_has_its_own_table_and_header_layout() {
    let tree = project();
    let database = r#"{"meta": {"version": "HeartGold/SoulSilver"}, "commands": {
        "End": {"type": "script_cmd", "id": 2, "params": []},
        "NPCMsg": {"type": "script_cmd", "id": 45, "params": [{"name": "text_slot", "type": "u8"}]}}}"#;
    let mut header = map_header(6, 7);
    header.rotate_right(2);
    tree.remove("data/msgdata")
        .write("data/a/0/1/2", "")
        .write("header.bin", "POKEMON SS\0\0IPGS01")
        .write("arm9.bin", [&vec![0xEE; 0xF6BD0][..], &header, &header].concat())
        .write(".rotom/command_database/hgss_v2.json", database);
    tree.write("expanded/scripts/0006.rotom", lines("script Main #1:; NPCMsg \"Found\"; End"));
    code(&tree);
    assert_eq!(messages(&tree, BANK)[1..], ["Found"]);
}

#[test]
fn a_stray_copy_does_not_join_the_archives() {
    let tree = project();
    tree.write("expanded/scripts/0003 - Copy.script", tree.bytes("expanded/scripts/0003.script"));
    tree.write("expanded/textArchives/7.json", bank(&["Stray"]));
    tree.ok(&["build"]).says("unlisted-script").says("unlisted-bank");
    assert!(!tree.exists("unpacked/scripts/0003 - Copy") && !tree.exists("unpacked/textArchives/7"));
}

#[test]
fn literals_are_written_back_to_the_maps_bank() {
    let tree = project();
    for text in ["Mind the step.", "Mind the gap."] {
        as_rotom(&tree, &format!("Message \"{text}\""));
        assert_eq!(code(&tree)[..3], [44, 0, 1]);
        assert_eq!(messages(&tree, BANK)[1..], [text]);
    }
}

#[test]
fn a_bank_keeps_its_number_when_others_are_not_expanded() {
    let tree = project();
    tree.write(BANK, bank(&["Full"; 256]));
    as_rotom(&tree, "Message \"One more\"");
    assert_eq!(code(&tree)[..6], [0xFB, 1, 7, 0, 0, 1]);
}

#[test]
fn the_map_table_is_found_in_each_kind_of_folder() {
    let ds_rom = project();
    for (from, to) in [("data", "files"), ("arm9.bin", "arm9/arm9.bin")] {
        std::fs::create_dir_all(ds_rom.path("arm9")).unwrap();
        std::fs::rename(ds_rom.path(from), ds_rom.path(to)).unwrap();
    }
    ds_rom.remove("header.bin").write("header.yaml", "title: POKEMON PL\r\ngamecode: CPUE\r\n");
    let patched = project();
    patched.write("arm9.bin", "").write("unpacked/dynamicHeaders/0000", map_header(3, 7));
    let by_hand = project();
    by_hand.write("arm9.bin", "").write("rotom.toml", "[maps.banks]\n0003 = '0007'");
    for tree in [ds_rom, patched, by_hand] {
        as_rotom(&tree, "Message \"Found\"");
        code(&tree);
        assert_eq!(messages(&tree, BANK)[1..], ["Found"]);
    }
}

#[test]
fn a_literal_is_refused_where_its_bank_is_unknown_or_only_a_binary() {
    let tree = project();
    as_rotom(&tree, "Message \"Lost\"");
    tree.write("unpacked/dynamicHeaders/0000", map_header(3, 2)).fails(&["build"]).says("DSPRE's text editor");
    tree.write("unpacked/dynamicHeaders/0001", map_header(3, 7)).fails(&["build"]).says("one loads '0002'");
    let compressed = vec![0xEE; 2 * PLATINUM_MAP_TABLE];
    tree.remove("unpacked/dynamicHeaders").write("arm9.bin", compressed).fails(&["build"]).says("[maps.banks]");
    assert_eq!(tree.text("unpacked/textArchives/0002"), "no source");
}

#[test]
fn a_shared_script_is_named_by_its_range_or_its_number() {
    let tree = project();
    tree.write("expanded/scripts/0211.script", saved(["Script 1:; End; Script 2:; LocalScript; End", "", ""]));
    as_rotom(&tree, "CallCommonScript CommonScripts::script_2; CallCommonScript 0211::script_1");
    assert_eq!(code(&tree)[..8], [20, 0, 0xD1, 7, 20, 0, 0xD0, 7]);
}

#[test]
fn names_come_from_the_games_own_text() {
    let tree = project();
    let items = "expanded/textArchives/0392.json";
    tree.write(items, bank(&["None", "???", "???", "Café Pass", "Capt.’s Log-Book"]))
        .write("expanded/textArchives/0412.json", bank(&["-----", "GULL♀"]))
        .write(".rotom/command_database/extra.json", r#"{"9": "PIER_WIDTH"}"#);
    let script = "Script 1:; Warp ITEM_??? item_cafe_pass ITEM_CAPTS_LOG_BOOK SPECIES_GULL_F PIER_WIDTH // allow(wrong-kind); End";
    tree.write("expanded/scripts/0003.script", saved([script, "", ""]));
    assert_eq!(code(&tree)[2..12], [1, 0, 3, 0, 4, 0, 1, 0, 9, 0]);

    tree.write(items, bank(&["None", "Café Pass", "???", "Capt.’s Log-Book"]));
    assert_eq!(code(&tree)[2..8], [2, 0, 1, 0, 3, 0]);
    tree.remove(items).remove("unpacked/scripts/0003");
    assert_eq!(code(&tree)[2..8], [2, 0, 1, 0, 3, 0]);
}

#[test]
fn the_reference_tools_settings_serve() {
    let tree = project();
    let settings = "format_version = 1; [project]; name = 'pier'; [workspace]; project_type = 'dspre'; \
        game_family = 'Platinum'; [paths]; database_dir = 'db'; cache_dir = '.rotom/cache'; status_dir = '.rotom/status'; \
        source_roots = ['expanded/scripts']; include_roots = []; binary_roots = ['unpacked/scripts']; \
        [database]; default_file = 'db/platinum_v2.json'";
    tree.remove(".rotom").remove("data").write("rotom.toml", lines(settings));
    tree.fails(&["build"]).says("scrcmd-database");
    tree.write("db/platinum_v2.json", database());
    assert_eq!(code(&tree), [44, 0, 0, 2, 0, 0]);
    assert_eq!(tree.bytes("unpacked/scripts/0004"), LEVEL_SCRIPT);
}

#[test]
fn converting_gives_the_specifications_rotom_and_the_same_bytes() {
    let tree = project();
    let sections = [
        "Script 1: // the pier; \tCheckTrainerFlag TRAINER_ODO_042; \tJumpIf LESS/EQUAL Function#1; \
         \tMovement Overworld.2 Action#1; \tCall Script#3; End; ; Script 2:; \tUseScript_#1; ; \
         // Shared by both; Script 3:; \tPlayFanfare SEQ_SE_CONFIRM; Return; ",
        "Function 1:; \tGiveItem 17 1 0x800C // a gift; \tUseScript_#3; ; Function 2:; \tUseScript_#3; ",
        "Action 1:; \tWalkNorth8 0x2; \t00A0 0x1; End; ",
    ];
    tree.write("expanded/scripts/0003.script", saved(sections));
    let before = code(&tree);
    tree.ok(&["convert", "--flat"]);
    insta::assert_snapshot!(tree.text("expanded/scripts/0003.rotom"));
    assert_eq!(code(tree.remove("unpacked/scripts/0003")), before);
    assert_eq!(tree.bytes("unpacked/scripts/0004"), LEVEL_SCRIPT);
    assert!(tree.exists("rotom.toml") && !tree.exists("expanded/scripts/0003.script"));
}
