//! The fixtures, changed into the shapes that the decomps had earlier.

use super::members;
use crate::support::Tree;

const SCRIPTS: &str = "build/res/field/scripts/scr_seq.narc";
const LIGHTHOUSE: &str = "res/field/scripts/scripts_lighthouse";
const LIGHTHOUSE_BUILT: &str = "build/res/field/scripts/scr_seq.narc.p/scripts_lighthouse";

/// A script that needs the tree's roles, its table of maps, and its table of shared scripts.
pub fn probe(shared_label: &str) -> String {
    let test = "if 0x8000 == 1 then\n Message \"The tide is in.\"\n endif";
    format!("script Main #1:\n {test}\n SetVar 0x4040, CommonScripts::{shared_label}\n End\n")
}

/// What a script of these lines assembles to, in place of the lighthouse's.
fn assemble(tree: &Tree, lines: &str) -> Vec<u8> {
    tree.write(&format!("{LIGHTHOUSE}.s"), lines).ok(&["--only", "scripts"]);
    tree.bytes(LIGHTHOUSE_BUILT)
}

#[test]
fn a_tree_from_before_the_range_gets_one_message_and_no_output() {
    let tree = Tree::fixture("platinum");
    let order = tree.text("generated/text_banks.txt");
    let before = tree.remove("generated").contents();
    insta::assert_snapshot!(tree.run(&[]).expect(2).stderr);
    assert_eq!(tree.contents(), before);

    let tree = Tree::fixture("platinum");
    tree.remove("generated/text_banks.txt").write("res/text/banks.txt", order);
    tree.write("rotom.toml", "text.order = 'res/text/banks.txt'").ok(&["--only", "text"]);
}

#[test]
fn a_tree_with_no_macros_yet_is_still_recognised() {
    Tree::fixture("platinum").remove("asm").run(&[]).expect(2).says("'families.field.macros'").says("February 2025");
    Tree::fixture("heartgold").remove("asm").run(&[]).expect(2).says("'asm/macros/script.inc'").says("October 2024");
}

#[test]
fn the_index_is_named_as_the_game_includes_it() {
    let tree = Tree::fixture("platinum");
    tree.replace("src/script_manager.c", "scr_seq.naix", "scr_seq.naix.h").ok(&[]);
    assert!(tree.text("build/res/field/scripts/scr_seq.naix.h").contains("#define scripts_lighthouse "));
    assert!(!tree.exists("build/res/field/scripts/scr_seq.naix"));
}

#[test]
fn knarc_indexes_are_enums() {
    let tree = Tree::fixture("heartgold");
    tree.write("files/fielddata/script/scr_seq/.knarcignore", "*.s\n").ok(&[]);
    assert!(tree.text("files/fielddata/script/scr_seq.naix").contains("NARC_scr_seq_scr_seq_0001_T01_bin = 1,"));
    assert!(tree.text("files/msgdata/msg.naix").contains("NARC_msg_msg_0000_bin = 0,"));
}

#[test]
fn the_longer_include_path_is_only_for_trees_that_had_it() {
    let (tree, lines) =
        (Tree::fixture("platinum"), "#include \"bank/lighthouse.h\"\n.byte Lighthouse_Text_StairsBehindMe\n");
    tree.write(&format!("{LIGHTHOUSE}.s"), lines).fails(&[]).says("missing-include");
    tree.write("res/meson.build", "arguments = ['-i', '.' / 'res' / 'text', '-i', '.' / 'res']\n");
    assert_eq!(assemble(&tree, lines), [1]);
}

#[test]
fn a_data_section_gets_no_final_padding() {
    let tree = Tree::fixture("platinum");
    assert_eq!(assemble(&tree, ".data\n.balign 4, 0\n.byte 1\n"), [1]);
    assert_eq!(assemble(&tree, ".balign 4, 0\n.byte 1\n"), [1, 0, 0, 0]);
}

#[test]
fn pokedex_sizes_follow_the_lists() {
    let tree = Tree::fixture("platinum");
    let lines = "#include \"res/pokemon/pokedex_sizes.h\"\n.byte NATIONAL_DEX_COUNT, SINNOH_DEX_COUNT\n";
    tree.write("tools/scripts/make_shinzukan.py", "").write("res/pokemon/sinnoh_pokedex.json", r#"["A", "B", "C"]"#);
    let [national, regional] = assemble(&tree, lines)[..] else { panic!() };
    assert_eq!((usize::from(national) + 3, regional), (tree.text("generated/species.txt").lines().count(), 2));
    tree.append("generated/species.txt", "SPECIES_NEW\nSPECIES_ALIAS = SPECIES_NEW\n");
    assert_eq!(assemble(&tree, lines), [national + 1, 2]);
}

#[test]
fn events_that_share_a_guard_hide_each_other() {
    let tree = Tree::fixture("platinum");
    tree.write("res/field/events/first.json", r#"{"object_events": [{"id": "CAT"}]}"#);
    tree.write("res/field/events/second.json", r#"{"object_events": [{}, {"id": "CAT"}]}"#);
    let lines = "#include \"res/field/events/first.h\"\n#include \"res/field/events/second.h\"\n.byte CAT\n";
    assert_eq!(assemble(&tree, lines), [1]);
    tree.write("tools/datagen/datagen_events.cpp", "\"#ifndef POKEPLATINUM_GENERATED_OBJECT_EVENTS_H\"");
    assert_eq!(assemble(&tree, lines), [0]);
}

fn gmm(key: u16, ids: &[&str]) -> String {
    let row = |id: &&str| format!("<row id=\"{id}\"><language name=\"English\">Hello</language></row>");
    format!("<body language=\"English\"><key value=\"{key}\"/>{}</body>", ids.iter().map(row).collect::<String>())
}

#[test]
fn gmm_banks_carry_their_keys_and_generated_ones_are_beside_them() {
    let tree = Tree::fixture("platinum");
    tree.remove("res/field/scripts").write("res/field/scripts/scripts.order", "");
    tree.write("res/text/meson.build", "generated = ['species_name.gmm']\n");
    tree.write("generated/text_banks.txt", "TEXT_BANK_NPC_TRAINER_MESSAGES\nTEXT_BANK_SPECIES_NAME\n");
    tree.write("res/text/npc_trainer_messages.gmm", gmm(0x1234, &["Twice", "Once", "Twice"]));
    tree.fails(&["--only", "text"]).says("missing-generated-banks");
    tree.write("build/res/text/species_name.gmm", gmm(7, &["Only"])).ok(&["--only", "text"]);
    let heads: Vec<_> = members(&tree, "build/res/text/pl_msg.narc").iter().map(|bank| bank[..4].to_vec()).collect();
    assert_eq!(heads, [[3, 0, 0x34, 0x12], [1, 0, 7, 0]]);
    assert!(tree.text("build/res/text/bank/npc_trainer_messages.h").contains("#define Twice 2\n"));
    tree.ok(&["--only", "text"]).says("warning[duplicate-message-id]");
}

#[test]
fn a_misspelling_passes_only_where_stock_gives_what_was_meant() {
    let (script, tool) = ("res/field/scripts/scripts_lighthouse.s", "tools/scripts/make_script_bin.sh");
    let tree = Tree::fixture("platinum");
    tree.replace(script, "Text_WillYouLook", "Text_WilYouLook").write(tool, "arm-none-eabi-ld\n");
    tree.fails(&["verify"]).says("error[undefined-symbol]");
    tree.write(tool, "\n").ok(&["verify"]).says("warning[undefined-symbol]");
    tree.replace(script, "Text_Buzz", "Text_Buz").fails(&["verify"]).says("error[undefined-symbol]");
}

#[test]
fn shared_scripts_are_found_in_a_chain_of_branches() {
    let tree = Tree::fixture("platinum");
    let common = tree.text("res/field/scripts/scripts_common.s");
    let label = common.lines().find_map(|line| line.trim().strip_prefix("ScriptEntry ")).unwrap();
    tree.remove(&format!("{LIGHTHOUSE}.s")).write(&format!("{LIGHTHOUSE}.rotom"), probe(label)).ok(&[]);
    let with_table = members(&tree, SCRIPTS);
    let chain = "u16 Load(Context *context, u16 id) {
        if (id >= SCRIPT_ID_OFFSET_HIDDEN_ITEMS) {
            Open(context, scripts_hidden_items, TEXT_BANK_HIDDEN_ITEMS);
        } else if (id >= 2000) {
            Open(context, scripts_common, TEXT_BANK_COMMON_STRINGS);
            id -= 2000;
        } else if (id >= 1) {
            OpenMap(context);
        } else {
            Open(context, scripts_lighthouse, TEXT_BANK_CAUSEWAY);
        }
    }";
    tree.write("src/script_manager.c", chain).ok(&[]);
    assert_eq!(members(&tree, SCRIPTS), with_table);
}

#[test]
fn maps_with_fields_in_snake_case_have_banks() {
    let (tree, script) = (Tree::fixture("heartgold"), "files/fielddata/script/scr_seq/scr_seq_0002_T01R0101");
    let maps =
        tree.text("src/data/map_headers.h").replace("scriptsBank", "scripts_bank").replace("msgBank", "msg_bank");
    tree.write("src/data/map_headers.h", maps).remove(&format!("{script}.s"));
    tree.write(&format!("{script}.rotom"), "script Main #1:\n Message \"Mind the press.\"\n End\n");
    tree.fails(&[]).says("no-bank");
    tree.write("include/map_header.h", "struct MAP_HEADER { u16 scripts_bank; };\n").ok(&[]);
}

#[test]
fn a_packers_own_order_file_comes_before_the_names() {
    let archives = [
        ("files/fielddata/script/scr_seq", ".narcorder", "scr_seq_0002_T01R0101.bin"),
        ("files/msgdata/msg", ".knarcorder", "msg_0001_T01.bin"),
    ];
    for (folder, order, first) in archives {
        let (tree, archive, order) =
            (Tree::fixture("heartgold"), format!("{folder}.narc"), format!("{folder}/{order}"));
        tree.ok(&[]);
        let mut expected = members(&tree, &archive);
        let moved = expected.iter().position(|member| *member == tree.bytes(&format!("{folder}/{first}"))).unwrap();
        assert!(moved > 0);
        expected[..=moved].rotate_right(1);
        tree.write(&order, format!("{first}\r\n")).ok(&[]);
        assert!(members(&tree, &archive) == expected, "{order}");
        tree.append(&order, first).fails(&[]).says("is listed twice");
        tree.write(&order, String::from_iter((0..=u16::MAX).map(|number| format!("{number}\n"))));
        tree.fails(&[]).says("at most 65535 members");
        std::fs::File::create(tree.path(&order)).unwrap().set_len(1 << 30).unwrap();
        tree.fails(&[]).says(&format!("'{order}' is larger than the limit"));
    }
}
