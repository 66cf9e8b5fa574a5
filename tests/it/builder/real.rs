//! The retail games, against the SHA-1 lists of their own trees.

use super::rebuild;
use crate::support::Tree;

fn is_listed(tree: &Tree, output: &str, list: &str, name: &str) -> bool {
    let hash = sha1_smol::Sha1::from(tree.bytes(output)).digest().to_string();
    tree.text(list).lines().any(|line| line.starts_with(&hash) && line.ends_with(name))
}

fn builds_once_and_the_same_unshared(tree: &Tree) {
    assert_eq!(tree.ok(&["-q"]).stderr, "");
    assert_eq!(rebuild(tree, &[]), (vec![], vec![]));
    tree.ok(&["verify"]);
    // Reading the macro file for each of a thousand scripts takes minutes in a debug build.
    if !cfg!(debug_assertions) {
        let (rebuilt, written) = rebuild(tree.write("rotom.toml", "assembler.unshared = true"), &["--deny-warnings"]);
        assert!(rebuilt.len() > 1000 && written.is_empty());
    }
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_platinum_has_the_retail_scripts() {
    let tree = Tree::real("pokeplatinum");
    builds_once_and_the_same_unshared(&tree);
    assert!(is_listed(&tree, super::SCRIPT_ARCHIVE, "platinum.us/filesys.sha1", "scr_seq.narc"));
    tree.append("res/field/scripts/scripts_twinleaf_town.s", "    .long 0\n");
    tree.fails(&["verify"]).says("scr_seq.narc' differs").says("Could not compare");
}

#[test]
#[ignore = "needs ROTOM_DECOMPS"]
fn real_heartgold_has_the_retail_archives() {
    let tree = Tree::real("pokeheartgold");
    builds_once_and_the_same_unshared(&tree);
    assert!(is_listed(&tree, "files/fielddata/script/scr_seq.narc", "heartgold.us/filesystem.sha1", "files/a/0/1/2"));
    assert!(is_listed(&tree, "files/msgdata/msg.narc", "heartgold.us/filesystem.sha1", "files/a/0/2/7"));
    tree.append("files/fielddata/script/scr_seq/scr_seq_0003.s", "\t.word 0\n");
    tree.fails(&["verify"]).says("scr_seq.narc' differs").says("scr_seq_0003.bin' differs");
}
