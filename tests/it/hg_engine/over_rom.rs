//! Map scripts and their strings, laid over the archives of the user's ROM.

use super::*;

const FERRY: &str = "data/scripts/2_005.rotom";

fn changed(tree: &Tree) -> (Vec<usize>, Vec<usize>) {
    (differences(&tree.bytes(ROM_SCRIPTS), &tree.bytes(SCRIPTS)), differences(&tree.bytes(ROM_TEXT), &tree.bytes(TEXT)))
}

fn rom_files(tree: &Tree) -> Vec<(String, Vec<u8>)> {
    tree.contents().into_iter().filter(|(path, _)| path.starts_with("base/")).collect()
}

#[test]
fn a_map_script_changes_its_own_member_and_bank_and_gives_them_back() {
    let tree = with_rom();
    let rom = rom_files(&tree);
    tree.ok(&["--deny-warnings"]);
    let own = (vec![3], vec![40, 42]);
    assert_eq!(changed(&tree), own);

    for text in ["Take this.", "Take that."] {
        let body = format!("Message \"{text}\"; giveitem ITEM_BRASS_COMPASS, 1; SetFlag FLAG_GOT_COMPASS");
        tree.write(FERRY, map_script(&body)).ok(&["--deny-warnings"]);
        assert_eq!(changed(&tree), (vec![3, 5], vec![7, 40, 42]));
        assert_eq!(member(&tree, SCRIPTS, 5)[6..21], [45, 0, 1, 125, 0, 0x8C, 0x0A, 1, 0, 0x0C, 0x80, 30, 0, 1, 1]);
        assert_eq!(messages(&member(&tree, TEXT, 7)), ["A", text]);
    }
    tree.remove(FERRY).ok(&[]);
    assert_eq!(changed(&tree), own);
    assert!(!tree.exists("build/a012/2_005") && !tree.exists("build/text/7_007"));
    tree.ok(&["clean"]);
    assert_eq!(rom_files(&tree), rom);
}

#[test]
fn a_string_joins_a_bank_of_the_tree_or_reuses_a_message() {
    let tree = with_rom();
    unpack_rom(&tree, &narc_of(&[ROM_SCRIPT; 6]), &narc_of(&[ROM_BANK; 42]), &[(5, 40)]);
    let source = tree.bytes("data/text/040.txt");
    tree.write("data/scripts/005_quay.rotom", map_script("Message \"The ferry waits.\"; Message \"It left.\""));
    tree.write("rotom.toml", "text.write_back = true").ok(&["--deny-warnings"]);
    assert_eq!(member(&tree, SCRIPTS, 5)[6..12], [45, 0, 0, 45, 0, 4]);
    assert_eq!(messages(&member(&tree, TEXT, 40))[4..], ["It left."]);
    assert_eq!(tree.bytes("data/text/040.txt"), source);
}

#[test]
fn another_rom_is_noticed() {
    let tree = with_rom();
    tree.write(FERRY, map_script("Message \"New\"")).ok(&[]);
    unpack_rom(&tree, &narc_of(&[b"other"; 7]), &narc_of(&[ROM_BANK; 42]), &[(4, 40), (5, 8)]);
    tree.ok(&[]);
    assert_eq!(changed(&tree), (vec![3, 5], vec![8, 40, 42]));
    tree.write(ROM_SCRIPTS, "junk").fails(&[]).says("invalid-archive");
}

#[test]
fn with_no_rom_a_script_is_still_checked_and_all_else_is_built() {
    let tree = Tree::fixture("hg-engine");
    tree.write(FERRY, map_script("Message \"Waits for its bank\""));
    tree.ok(&["--deny-warnings"]).says("missing-rom");
    assert!(tree.exists("build/a012/2_003") && !tree.exists("build/a012/2_005"));
    tree.write(FERRY, map_script("Message \"Typo\"; SetFlag FLAG_GOT_COMPAS"))
        .fails(&["check"])
        .says("FLAG_GOT_COMPASS");
}

#[test]
fn a_script_with_no_known_bank_says_how_to_name_one() {
    let tree = with_rom();
    tree.remove("base/arm9.bin").write(FERRY, map_script("Message \"Lost\"")).fails(&[]).says("[maps.banks]: 005");
    for names in ["005 = '009'", "5 = '9'"] {
        tree.write("rotom.toml", format!("[maps.banks]\n{names}")).ok(&[]);
        assert_eq!(messages(&member(&tree, TEXT, 9)), ["A", "Lost"]);
    }
}

#[test]
fn headers_that_dspre_moved_to_an_archive_are_read() {
    let tree = with_rom();
    let header = [&[0; 6][..], &[5, 0, 0, 0, 11, 0], &[0; 12]].concat();
    tree.write("base/root/a/0/5/0", narc_of(&[header])).write(FERRY, map_script("Message \"Moved\"")).ok(&[]);
    assert_eq!(changed(&tree).1, [11, 40, 42]);
}

#[test]
fn a_source_is_known_by_the_number_in_its_name() {
    let tree = with_rom();
    let names =
        ["data/scripts/0.rotom", "data/scripts/0001_pier.rotom", ".rotom/scripts/2_002.rotom", "data/scripts/6.rotom"];
    names.iter().for_each(|name| _ = tree.write(name, map_script("LockAll; ReleaseAll")));
    tree.ok(&["--deny-warnings"]);
    assert_eq!(changed(&tree).0, [0, 1, 2, 3, 6]);

    tree.write("data/scripts/pier.rotom", "").ok(&[]).says("unlisted-script");
    tree.write("data/scripts/9.rotom", map_script("LockAll")).ok(&[]).says("number-gap").says("as member 7");
    tree.write("data/scripts/3.rotom", map_script("LockAll")).fails(&[]).says("duplicate-source");
}

#[test]
fn the_reference_tools_settings_serve() {
    let tree = with_rom();
    let settings = "format_version = 1; [project]; name = 'ferry'; [workspace]; project_type = 'hge'; \
        game_family = 'HGSS'; [paths]; database_dir = '.rotom/command_database'; cache_dir = 'c'; status_dir = 's'; \
        source_roots = ['.rotom/scripts']; binary_roots = ['build/a012']; \
        include_roots = ['include', 'armips/include', 'asm/include']";
    tree.write("rotom.toml", lines(settings))
        .write(".rotom/scripts/2_005.rotom", map_script("callstd CommonScripts::greet"));
    tree.ok(&["--deny-warnings"]);
    assert_eq!(tree.bytes("build/a012/2_005")[6..10], [20, 0, 0xD0, 7]);
    assert_eq!(changed(&tree).0, [3, 5]);
}

#[test]
fn decompile_gives_a_maps_script_to_start_from() {
    let tree = with_rom();
    tree.ok(&["decompile", "--map", "MAP_FERRY"]);
    insta::assert_snapshot!(tree.text(FERRY));
    tree.ok(&["decompile", "--script", "1"]);
    tree.ok(&["--deny-warnings"]);
    assert!(tree.exists("build/a012/2_001") && tree.exists("build/a012/2_005"));
    assert_eq!(changed(&tree), (vec![3], vec![40, 42]));

    tree.fails(&["decompile", "--script", "3"]).says("scr_seq_00003_commonscript.s");
    tree.fails(&["decompile", "--script", "6"]).says("has 6 scripts");
    tree.fails(&["decompile", "--map", "MAP_FERY"]).says("from 0 to 1");
}

#[test]
fn check_knows_the_length_of_a_bank_in_the_rom() {
    let tree = with_rom();
    tree.write(FERRY, map_script("Message 1; WaitButton; CloseMessage")).run(&["check"]).says("message-out-of-range");
}

#[test]
fn patches_change_the_roms_members_in_the_order_of_their_names() {
    let tree = with_rom();
    let first = r#".macro poke, file, at, old, new
        .if readu16(file, at) != old
            .error "Not the expected script"
        .endif
        .open file, 0 :: .org at :: .halfword new :: .close
        .endmacro
        poke "build/a012/2_001", 8, 0x100, 0x200
        poke "build/a012/2_002", 8, 0x100, 0x300"#;
    let second = r#".open "build/a012/2_001", 0
        .org 6 :: .halfword 22 :: .word added - . - 4
        .org filesize("build/a012/2_001") :: .align 4, 0xEE
        added: .halfword readu16("build/a012/2_001", 8), readu16("build/a012/2_002", 8)
        .close"#;
    tree.write("armips/scr_seq/a.s", first).write("armips/scr_seq/b.s", second).ok(&["--deny-warnings"]);
    assert_eq!(member(&tree, SCRIPTS, 1)[6..], [22, 0, 4, 0, 0, 0, 0, 2, 0, 0xEE, 0, 2, 0, 3]);
    assert_eq!(member(&tree, SCRIPTS, 2)[6..10], [30, 0, 0, 3]);

    tree.replace("armips/scr_seq/a.s", "0x300", "0x400").ok(&[]);
    assert_eq!(member(&tree, SCRIPTS, 1)[18..], [0, 4]);
    tree.replace("armips/scr_seq/a.s", "8, 0x100", "8, 0x101").fails(&[]).says("Not the expected script");
    tree.remove("base").ok(&[]).says("missing-rom");
}
