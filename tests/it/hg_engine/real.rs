//! hg-engine itself, with pokeheartgold's archives in place of the ROM's.

use super::*;

fn sha1(bytes: &[u8]) -> String {
    sha1_smol::Sha1::from(bytes).digest().to_string()
}

/// `list` is as `sha1sum` prints it. Gives the number of its files.
pub(super) fn check_hashes(tree: &Tree, list: &str) -> usize {
    let rows = list.lines().map(|line| line.split_once("  ").unwrap());
    rows.map(|(hash, path)| assert_eq!(sha1(&tree.bytes(path)), hash, "{path}")).count()
}

fn with_retail_archives() -> Tree {
    let (tree, decomp) = (Tree::real("hg-engine"), Tree::real("pokeheartgold"));
    decomp.ok(&[]);
    let archives = ["files/fielddata/script/scr_seq.narc", "files/msgdata/msg.narc"].map(|path| decomp.bytes(path));
    // Route 29, as the first map.
    unpack_rom(&tree, &archives[0], &archives[1], &[(225, 373)]);
    tree
}

/// The hash is that of the stock tools' own list, in the form of `sha1sum` and sorted by path.
#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_every_output_has_the_stock_bytes() {
    let tree = Tree::real("hg-engine");
    let run = tree.ok(&["--all-families"]);
    assert_eq!(run.stderr.matches("warning[missing-argument]").count(), 7, "{}", run.stderr);
    let unlisted = ["build/narc/a010.narc", "build/narc/a061.narc"];
    let built =
        tree.contents().into_iter().filter(|(path, _)| path.starts_with("build/") && !unlisted.contains(&&**path));
    let list: Vec<_> = built.map(|(path, bytes)| format!("{}  {path}\n", sha1(&bytes))).collect();
    assert_eq!((list.len(), &*sha1(list.concat().as_bytes())), (2875, "14328670f57917fcfd87f669492294a0305efef0"));
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_a_map_script_changes_only_its_member_and_its_bank() {
    let tree = with_retail_archives();
    tree.ok(&[]);
    let (scripts, text) = (tree.bytes(SCRIPTS), tree.bytes(TEXT));
    assert_eq!(differences(&tree.bytes(ROM_SCRIPTS), &scripts), [3]);
    let body = "LockAll; Message \"A gift from far away.\"; GiveItemNoCheck ITEM_CANARI_BREAD, 1; ReleaseAll";
    tree.write("data/scripts/225_route_29.rotom", map_script(body)).ok(&[]);
    assert_eq!(differences(&scripts, &tree.bytes(SCRIPTS)), [225]);
    assert_eq!(differences(&text, &tree.bytes(TEXT)), [373]);
    let (old, new) = (messages(narc_members(&text)[373]), messages(&member(&tree, TEXT, 373)));
    assert_eq!(new, [old, vec!["A gift from far away.".into()]].concat());
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_every_script_of_the_rom_decompiles_to_the_trees_commands_and_back() {
    let tree = with_retail_archives();
    tree.ok(&["decompile"]).says("Decompiled 963 scripts");
    tree.ok(&[]);
    assert_eq!(tree.path("build/a012").read_dir().unwrap().count(), 965);
    assert_eq!(differences(&tree.bytes(ROM_SCRIPTS), &tree.bytes(SCRIPTS)), [3]);
}
