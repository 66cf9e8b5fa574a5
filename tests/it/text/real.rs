//! Text in copies of the real trees.

use super::*;

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_heartgold_maps_can_add_to_the_bank_that_most_share() {
    let tree = Tree::real("pokeheartgold");
    let map = Map {
        script: "files/fielddata/script/scr_seq/scr_seq_0139_EVERYWHERE",
        built_script: "files/fielddata/script/scr_seq/scr_seq_0139_EVERYWHERE.bin",
        ..ORCHARD
    };
    let original = tree.bytes(map.bank);
    set_write_back(map.write(&tree, "    SimpleNPCMsg \"Hi\""), true).ok(&["--deny-warnings"]);
    assert_eq!(messages(&tree, map.built_bank)[1404..], ["Hi"]);
    let shows_it = [440, 3, 1404].map(u16::to_le_bytes).concat();
    assert!(map.code(&tree).windows(6).any(|command| command == shows_it));
    assert!(tree.text(map.bank).contains(">Hi<"));
    map.say(&tree, &[]).ok(&[]);
    assert!(tree.bytes(map.bank) == original);
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_platinum_takes_a_new_entry_in_a_global_list() {
    let tree = Tree::real("pokeplatinum");
    let map = Map {
        script: "res/field/scripts/scripts_twinleaf_town",
        bank: "res/text/menu_entries.json",
        built_script: "build/res/field/scripts/scr_seq.narc.p/scripts_twinleaf_town",
        built_bank: "build/res/text/pl_msg.narc.p/menu_entries",
        ..LIGHTHOUSE
    };
    tree.ok(&[]);
    let (original, before) = (tree.bytes(map.bank), messages(&tree, map.built_bank));
    let menus = "    MenuGlobal(\"SAIL\" -> Next).scrollable(true)\nNext:\n    MenuGlobal(\"ROW\" -> Done)\nDone:";
    set_write_back(map.write(&tree, menus), true).ok(&["--deny-warnings"]);
    let after = messages(&tree, map.built_bank);
    let changed: Vec<usize> = (0..280).filter(|number| after[*number] != before[*number]).collect();
    let [sail] = changed[..] else { panic!("changed {changed:?}") };
    assert!(sail < 255 && before[sail].trim().is_empty());
    assert_eq!([&after[sail], &after[280]], ["SAIL", "ROW"]);
    for entry in [[70, sail as u16], [669, 280]] {
        assert!(map.code(&tree).windows(4).any(|command| command == entry.map(u16::to_le_bytes).concat()));
    }
    map.say(&tree, &[]).ok(&[]);
    assert!(tree.bytes(map.bank) == original);
}

/// DSPRE's banks are what chatot makes of the game's.
#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_banks_come_back_the_same_through_chatot() {
    let (game, project) = (Tree::real("pokeheartgold"), Tree::empty());
    game.ok(&["--only", "text"]);
    let archive = game.bytes("files/msgdata/msg.narc");
    for (number, bank) in crate::support::narc_members(&archive).into_iter().enumerate() {
        project.write(&format!("retail/{number:04}"), bank);
    }
    let text = "sources = ['text/{name}.json']\nformat = 'chatot'\noutput = 'out/{name}'\narchive = 'out.narc'";
    project.write("rotom.toml", format!("[project]\nlayout = 'none'\n[text]\n{text}\n"));
    std::fs::create_dir(project.path("text")).unwrap();
    chatot::decode::decode_archives(
        chatot::get_default_charmap(),
        &chatot::BinarySource { archive: None, archive_dir: Some(project.path("retail")) },
        &chatot::TextSource { txt: None, text_dir: Some(project.path("text")) },
        &chatot::Settings { json: true, lang: "en_US".into(), newer_only: false, msgenc_format: false },
    )
    .unwrap();
    project.ok(&["--deny-warnings"]);
    assert!(project.bytes("out.narc") == archive);
}
